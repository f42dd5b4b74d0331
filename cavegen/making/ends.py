"""The stage that chooses a spawn and an exit. Both cost a look at the whole map, so they wait until somebody asks."""

from functools import partial

import numpy as np

from cavegen.connect import walking
from cavegen.connect.bodies import positions_in
from cavegen.connect.regions import Regions
from cavegen.core.errors import CavegenError
from cavegen.core.grid import Point
from cavegen.core.kernels.words import Words
from cavegen.making.standing import good_ground, standing_end
from cavegen.making.zones import plotted_exit, plotted_spawn, spawn_places, steers_ends, zones_of
from cavegen.model.draft import Draft, Later


def choose_ends(draft: Draft) -> Draft:
    """Give the draft whichever of its ends it lacks."""
    if draft.asked.ends == "corners":
        return _far_apart(draft)
    both = Later(_in_chambers, draft)
    spawn, exit_ = (Later(partial(_one_of, both, end), draft) for end in (0, 1))
    return draft.replace(spawn_mark=draft.spawn_mark or spawn, exit_mark=draft.exit_mark or exit_)


def _one_of(both: Later[list[Point]], end: int, _: Draft) -> Point:
    return both.value[end]


def _in_chambers(draft: Draft) -> list[Point]:
    """Both ends, where there is room round them; among bands, in the first and the last if that can be had."""
    from cavegen.analysis.roomy_ends import roomy_ends

    plain = _far_apart(draft)
    spawn = plain.spawn if draft.spawn_mark or not draft.floor.has_room else None
    exit_ = draft.exit if draft.exit_mark else None
    if steers_ends(draft):
        places = spawn_places(draft), zones_of(draft).places_for(1, spawn)
    else:
        anywhere = good_ground(draft) if draft.asked.jump else _walkable(draft, spawn or exit_)
        places = anywhere, anywhere
    choices = [places]
    if draft.asked.descends and draft.biomes:
        top, bottom = places[0] & draft.biomes[0].cells, places[1] & draft.biomes[-1].cells
        choices.insert(0, (top if top.any() else places[0], bottom if bottom.any() else places[1]))
    found = roomy_ends(draft.floor, choices, (spawn, exit_)) if places[0].any() else None
    return found or [plain.spawn, plain.exit]


def _far_apart(draft: Draft) -> Draft:
    if draft.spawn_mark is None:
        draft = draft.replace(spawn_mark=Later(_spawn, draft))
    return draft.replace(exit_mark=Later(_exit, draft)) if draft.exit_mark is None else draft


def _spawn(draft: Draft) -> Point:
    """A position near a corner or, if the exit is known, the farthest from that."""
    if steers_ends(draft):
        return plotted_spawn(draft)
    if draft.exit_mark:
        return _far_from(draft, draft.exit)
    if not draft.floor.has_room:
        raise CavegenError(f"This map has no floor where a body of {draft.passage} cells a side fits. Repair it.")
    if draft.asked.jump:
        return standing_end(draft, None)
    return walking.corner_position(draft.grid, _walkable(draft, None))


def _walkable(draft: Draft, known: Point | None) -> Words:
    """The positions that are joined to a known one, or else those of the largest region. None covers a thing."""
    positions = draft.floor.position_words
    if draft.natural is None:  # not repaired, so perhaps in pieces
        regions = Regions(draft.grid, positions)
        positions = regions.only(regions.largest if known is None else regions.at(known))
    return clear if draft.things and (clear := positions & _clear_of_things(draft)).any() else positions


def _exit(draft: Draft) -> Point:
    return plotted_exit(draft) if steers_ends(draft) else _far_from(draft, draft.spawn)


def _far_from(draft: Draft, start: Point) -> Point:
    """The position that is the longest walk from another, among those whose body covers no thing."""
    if draft.asked.jump:
        return standing_end(draft, start)
    grid, farthest = draft.grid, draft.floor.farthest_from(start, measure=bool(draft.asked.things))
    if not draft.things or grid.holds(clear := _clear_of_things(draft), farthest):
        return farthest
    steps = np.where(grid.unpack(clear), walking.distances_from(grid, draft.floor.position_words, start), 0)
    return divmod(int(steps.argmax()), grid.width)[::-1] if steps.any() else farthest


def _clear_of_things(draft: Draft) -> Words:
    free = draft.floor.words & ~draft.grid.words_of([thing[1:] for thing in draft.things])
    return positions_in(draft.grid, free, draft.passage)
