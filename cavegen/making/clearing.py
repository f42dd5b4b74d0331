"""The stage that digs for the sake of things: a way round those that are solid, and floor for those that must exist."""

from cavegen.automaton.stepping import Pins
from cavegen.connect.bodies import covered_by
from cavegen.connect.margins import grown
from cavegen.connect.regions import Regions
from cavegen.connect.repair import Needs, dig_tunnels
from cavegen.core.errors import CavegenError, UnluckyError
from cavegen.core.grid import count
from cavegen.core.kernels.words import Words
from cavegen.core.seeds import stream_key
from cavegen.making.doors import hang_doors
from cavegen.making.ends import choose_ends
from cavegen.making.footholds import waded_pools
from cavegen.making.jumps import aid_jumper
from cavegen.making.scattering import has_required
from cavegen.making.ways import Errand, errands_of, over, room_to_dig, solid_cells, surely_holds
from cavegen.model.draft import Draft
from cavegen.model.layers import Cover
from cavegen.model.terrain import BRIDGE
from cavegen.model.things import Scatter

WIDENINGS = (1, 1, 1, 2, 3, 4, 8, 16)  # cells at a time. Then all is dug but the pools, and last those too
STEPS = ((0, 1), (0, -1), (1, 1), (1, -1))
LEVEL_STEPS = ((0, 1), *STEPS[2:] * 2)  # upward and sideways, which leaves level ground with air above it


def clear_the_way(draft: Draft) -> Draft:
    """Dig what the things need. Most caves need nothing."""
    recipe, grid, passage = draft.asked, draft.grid, draft.passage
    if recipe.connect != "tunnel" or not (draft.plot.things or draft.plot.secrets or recipe.things):
        return draft
    keys = [door.key for door in draft.doors if door.key]  # a map that is repaired has them already
    for errand in errands_of(grid, passage, draft.plot, draft.known_marks[:2], keys):
        if not _is_done(errand, draft):
            draft = _dug(draft, _way_for(draft, errand))
    required = [rule for rule in recipe.things if rule.required and not rule.at]
    for cells in (*WIDENINGS, 0, None):
        if not _is_cramped(draft) and _holds(draft, required):
            break
        positions = draft.floor.position_words
        pins = draft.pins if cells is None else _sparing_pools(draft)
        allowed = Regions(grid, room_to_dig(grid, pins, passage, draft.border))
        wider = room = allowed.only(allowed.at(grid.first(positions)))
        if cells:
            wider = positions.copy()
            for axis, by in cells * (LEVEL_STEPS if recipe.jump else STEPS):
                wider |= grid.shifted(wider, axis, by) & room
        draft = _dug(draft, covered_by(grid, wider, passage))
    else:
        if recipe.jump and not _holds(draft, required):
            raise UnluckyError(
                "The jumper's ground has no room for all required things. Ask for fewer, or widen the map."
            )
    return draft


def _sparing_pools(draft: Draft) -> Pins:
    """The pins, with terrain that blocks and with the rock that holds a side view's pools."""
    grid, pools = draft.grid, draft.grid.empty()
    for cover in draft.covers:
        if cover.footing == "blocking" or cover.name in waded_pools(draft):
            pools |= cover.cells
    wall = (grown(grid, pools) if draft.asked.jump else pools) & ~draft.floor.words
    return Pins(wall | draft.pins.wall, draft.pins.floor) if draft.pins else Pins(wall, grid.empty())


def _is_done(errand: Errand, draft: Draft) -> bool:
    """In a new cave, solid things should also cut nothing off, but for a corner of a room."""
    try:
        errand.stands_in(regions := errand.regions_of(draft.floor.position_words))
    except CavegenError:
        return False
    if regions.count == 1 or draft.things or not errand.things:
        return True
    cut_off = covered_by(draft.grid, regions.words ^ regions.only(regions.largest), draft.passage)
    return bool(draft.pins and not (cut_off & ~draft.pins.floor).any())


def _way_for(draft: Draft, errand: Errand) -> Words:
    """The floor that repair gives if the barred cells are pinned wall. They may touch rock by a corner."""
    grid, passage, barred = draft.grid, draft.passage, draft.grid.words_of(errand.barred)
    stands = errand.stands_in(errand.regions_of(room_to_dig(grid, draft.pins, passage, draft.border)))
    kept, rim = covered_by(grid, grid.words_of(stands), passage), ~grid.interior(draft.border)
    if draft.pins and (kept & rim).any():  # one stands in an entrance
        kept |= draft.pins.floor & rim & ~barred
    pins = Pins(barred | draft.pins.wall if draft.pins else barred, kept)
    return _playable(draft, draft.floor.words & ~barred, pins, corners=False)


def _dug(draft: Draft, cells: Words) -> Draft:
    """The draft with more floor. What is dug through a pool is bridge, and ore is gone."""
    floor = _playable(draft, draft.floor.words | cells, draft.pins)
    changed, bridged = floor ^ draft.floor.words, draft.grid.empty()
    for cover in draft.covers:
        bridged |= cover.cells & changed if cover.footing == "blocking" else 0
    covers = {cover.name: cover._replace(cells=cover.cells & ~changed) for cover in draft.covers}
    if bridged.any():
        covers[BRIDGE] = Cover(BRIDGE, bridged | covers[BRIDGE].cells if BRIDGE in covers else bridged, "open")
    return draft.with_floor(floor, covers=tuple(covers.values()))


def _playable(draft: Draft, floor: Words, pins: Pins | None, corners: bool = True) -> Words:
    needs = Needs(draft.passage, draft.border, draft.asked.min_region, 0, pins, corners)
    return dig_tunnels(draft.grid, floor, needs, stream_key(draft.key_seed, "clearing"))


def _is_cramped(draft: Draft) -> bool:
    """Whether solid things leave so little of a new cave that spawn and exit would lie close together."""
    if draft.asked.jump or draft.things or not (solids := solid_cells(draft.plot.things)):
        return False
    return count(draft.floor.position_words & ~over(draft.grid, solids, draft.passage)) < (2 * draft.passage) ** 2


def _holds(draft: Draft, required: list[Scatter]) -> bool:
    """A look ahead: whether the later stages would find a place for every thing that must exist."""
    if not required:
        return True
    positions = draft.floor.position_words
    if not draft.asked.jump and surely_holds(draft.grid, positions, draft.passage, draft.plot, required, 0):
        return True
    return has_required(hang_doors(choose_ends(aid_jumper(draft))))
