"""Where the ends of a side view stand."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from cavegen.connect.bodies import positions_in
from cavegen.connect.walking import Distances, distances_from, farthest_from
from cavegen.core.errors import CavegenError
from cavegen.core.grid import Point, count
from cavegen.core.kernels.words import Words
from cavegen.jumping.travel import Travel
from cavegen.making.footholds import course_past_solids, dry_cells, fixed_solids
from cavegen.making.ways import over, secret_cells, solid_cells
from cavegen.model.draft import Draft, Marks

MANY_PLACES = 8  # for each row and column of the map. With more, there is ground near every end of the cave
FEW_PLACES = 8  # with fewer than these off the things, the ends may cover one, so that they can lie apart


class Stretch(NamedTuple):
    """The steps of a walker from a start, the place that is farthest from there, and how far guarantee 3 needs it."""

    start: Point
    steps: Distances
    end: Point
    least: int = 0

    @property
    def length(self) -> int:
        """The steps from start to end."""
        return int(self.steps[self.end[::-1]])


# The latest on each map, with the marks that steered it. Several stages ask for it.
_LONG_WALKS: WeakKeyDictionary[Travel, tuple[object, Stretch]] = WeakKeyDictionary()


def ends_may_be_close(draft: Draft) -> bool:
    """Whether cavegen chooses both ends, among so few places that all might lie in one part of the cave."""
    return not any(draft.placed[:2]) and len(draft.travel.graph.spots) <= MANY_PLACES * (draft.width + draft.height)


def standing_end(draft: Draft, other: Point | None) -> Point:
    """The ground that is the longest walk from the other end or, if there is none yet, a good spawn."""
    if other is None:
        return long_walk(draft).start
    if other not in draft.placed and other == (walk := long_walk(draft)).start:
        return walk.end
    return _walk(draft, good_ground(draft), other).end


def long_walk(draft: Draft) -> Stretch:
    """A walk that is long enough, if there is one: from the first place, or back from its end; on ladders at need."""
    marks = (draft.plot, draft.things, draft.placed, draft.rooms)
    if (known := _LONG_WALKS.get(draft.travel)) and known[0] == marks:
        return known[1]
    ground = good_ground(draft)
    walk, least = _walk(draft, ground, _first_place(draft, ground)), 0
    if walk.length < walk.steps[(far := point_of_most(walk.steps))[::-1]]:
        least = (farthest_from(draft.grid, draft.floor.position_words, far).steps * 3 + 4) // 5
    for attempt in range(3):
        if walk.length < least:
            walk = _walk(draft, _clear(draft, draft.travel.home) if attempt else ground, walk.end)
    walk = walk._replace(least=least)
    _LONG_WALKS[draft.travel] = marks, walk
    return walk


def _first_place(draft: Draft, ground: Words) -> Point:
    """The highest ground or, on a wide map, the leftmost; unless a room wants to be near the spawn, or far from it."""
    grid, plot = draft.grid, draft.plot
    if (room := plot.near or plot.far) and grid.holds(draft.floor.words, room):  # an edit may have buried it
        steps = distances_from(grid, draft.floor.position_words, draft.floor.position_over(room))
        return point_of_most(np.where(grid.unpack(ground), steps.max() + 1 - steps if plot.near else steps + 1, 0))
    return point_of_most(grid.unpack(ground).T)[::-1] if grid.width >= 2 * grid.height else grid.first(ground)


def good_ground(draft: Draft) -> Words:
    """The places that suit an end: dry, off the things and out of the secret rooms, as far as that leaves any."""
    ground = _clear(draft, draft.travel.homely)
    dry = ground & positions_in(draft.grid, dry_cells(draft), draft.passage) if draft.asked.terrain else ground
    return dry if count(dry) > 1 else ground


def _clear(draft: Draft, places: Words) -> Words:
    """Those of the places that are off the things and out of the secret rooms, if that leaves any."""
    if not np.count_nonzero(places):
        raise CavegenError(f"This map has no ground where a body of {draft.passage} cells a side stands. Repair it.")
    if fixed_solids(draft) and (past := places & Travel(course_past_solids(draft), draft.floor).home).any():
        places = past
    for barred in (solid_cells(draft.things), secret_cells(draft.rooms)):
        if barred and (clear := places & ~over(draft.grid, barred, draft.passage)).any():
            places = clear
    if taken := [thing[1:] for thing in (*draft.plot.things, *draft.things)]:
        clear = places & ~over(draft.grid, taken, draft.passage)
        if count(clear) >= min(FEW_PLACES, count(places)):
            return clear
    return places


def _walk(draft: Draft, places: Words, start: Point) -> Stretch:
    steps = distances_from(draft.grid, draft.floor.position_words, start)
    cells = draft.grid.unpack(places).ravel().nonzero()[0]
    return Stretch(start, steps, divmod(int(cells[steps.ravel()[cells].argmax()]), draft.width)[::-1])


def point_of_most(values: NDArray[np.generic]) -> Point:
    """The first point that has the largest value."""
    y, x = divmod(int(values.argmax()), int(values.shape[1]))
    return x, y


def standing_marks(draft: Draft, marks: Marks, scatters_again: bool) -> Marks:
    """The marks, less the chosen ones that the jumper cannot use. Where the recipe `scatters_again`, all things go."""
    if not draft.asked.jump:
        return marks
    places, things = draft.travel.home, marks.things
    spawn, exit_ = (
        end if end and (end in draft.placed or draft.grid.holds(places, end)) else None for end in marks[:2]
    )
    if things and not draft.placed.things:
        good = draft.grid.unpack(draft.travel.handy | draft.grid.shifted(draft.rock_words, 0, -1))
        harmless = draft.grid.unpack(draft.travel.roomy)
        chosen = {*things} - {*draft.plot.things}
        if lost := {t for t in chosen if not (harmless if t.solid else good)[t.y, t.x]}:
            things = None if scatters_again else tuple(thing for thing in things if thing not in lost)
    return Marks(spawn, exit_, things)
