"""A jumper's routes and distances. Both count the cells that the body moves through, in the air too."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from cavegen.connect.bodies import covered_by
from cavegen.connect.floor import Floor, read_only
from cavegen.connect.walking import Distances
from cavegen.core.grid import Cells, Point, count
from cavegen.core.kernels import choose, inline, itemwise, kernel
from cavegen.core.kernels.words import Int32s, Words
from cavegen.core.lazy import lazy
from cavegen.jumping.course import GUARD, Course
from cavegen.jumping.graph import Graph
from cavegen.jumping.heap import Heap, heap_for, pop, push
from cavegen.jumping.moves import (
    DEADLY,
    HOLD,
    STANDS,
    Bools,
    Flags,
    Legs,
    is_safe,
    landing,
    most_moves,
    moves_from,
)

FAR = 2**31 - 1


class Move(NamedTuple):
    """One move of a jumper, from a position where the body stands to the next.

    A "walk" is one step sideways and a "climb" one step on a ladder. A "fall" is a step off an edge, and then straight
    down. A "jump" goes up, across and perhaps down.
    """

    kind: Literal["walk", "climb", "fall", "jump"]
    start: Point
    end: Point

    @property
    def positions(self) -> list[Point]:
        """Every position that the body passes, with both ends."""
        pitch = max(self.start[0], self.end[0]) + 2
        start, end = ((y + 1) * pitch + x for x, y in (self.start, self.end))
        spots = (_along(pitch, start, end, step) for step in range(_length(pitch, start, end) + 1))
        return [(spot % pitch, spot // pitch - 1) for spot in spots]


class Travel:
    """Answers about a finished map. Those that a `Floor` gives for a walker have the same names here."""

    def __init__(self, course: Course, floor: Floor) -> None:
        # The caller's floor holds on to this object. With a twin there is no cycle, so both are freed at once.
        floor = Floor(floor.grid, floor.words, floor.passage)
        self.course, self._point, self._position_over = course, floor.point, floor.position_over
        self._kept: tuple[Point, Distances] | None = None
        self._latest: tuple[int, Int32s, Int32s] | None = None

    @lazy
    def graph(self) -> Graph:
        """Its places and moves."""
        return Graph(self.course)

    @lazy
    def standing(self) -> Cells:
        """The positions where the body stands."""
        return read_only(self.course.map.unpack(self.course.on_map(self.course.survey().stands)))

    @lazy
    def home(self) -> Words:
        """The places of the largest part. From each of them the jumper gets to every other."""
        return self.course.on_map(self.course.words_at(self.graph.spots[self.graph.part == self.graph.largest]))

    @lazy
    def homely(self) -> Words:
        """Those of them that are off the ladders, with ground under all of the body, as far as that leaves two."""
        course, (_, ground, hold, _) = self.course, self.graph.planes
        level = self.home & course.on_map(ground & ~hold)
        firm = level & ~course.on_map(course.overhanging())
        return firm if count(firm) > 1 else level if level.any() else self.home

    @lazy
    def handy(self) -> Words:
        """The cells that the jumper covers where it stands, or by a jump on the spot, in reach of the largest part."""
        graph, grid, (fits, _, hold, deadly) = self.graph, self.course.grid, self.graph.planes
        in_reach = graph.labels(graph.largest, forward=True) == graph.largest
        reached = self.course.words_at(graph.spots[in_reach[graph.part]])
        air, (passage, height, _) = reached & ~hold, self.course.jumper
        for rise in range(1, height + 2) if deadly.any() else ():
            air &= ~grid.shifted(deadly, 0, -rise)
        for _ in range(height):
            air = grid.shifted(air, 0, 1) & fits & ~hold
            reached |= air
        return self.course.on_map(covered_by(grid, reached & ~deadly, passage))

    @lazy
    def roomy(self) -> Words:
        """The cells where a solid thing bars no move: on level rock that goes on at both sides, under clear air."""
        grid, (passage, height, _) = self.course.grid, self.course.jumper
        fits, ground, hold, deadly = self.graph.planes
        air, level = fits & ~(ground | hold | deadly), ground & ~(hold | deadly)
        for rise in range(1, height + 3):
            level &= grid.shifted(air if rise <= 2 else air | ~fits, 0, -rise)
        cells = grid.shifted(self.course.bearing & ~self.course.platforms, 0, passage)
        for across in range(-passage, 2):
            cells &= grid.shifted(level, 1, across)
        return self.course.on_map(grid.shifted(cells, 0, 1 - passage)) & self.handy

    def reached(self, start: Point) -> Cells:
        """The places to which the jumper can get from a position."""
        return self._places(self._search(self.course.spot_of(start))[0] < FAR)

    def traps(self, goal: Point) -> Cells:
        """The places from which it cannot get to a position."""
        graph = self.graph
        home = graph.part[place] if (place := graph.place_of(self.course.spot_of(goal))) >= 0 else graph.parts
        return self._places(graph.labels(int(home), forward=False)[graph.part] != home)

    def _places(self, chosen: Bools) -> Cells:
        return self.course.map.unpack(self.course.on_map(self.course.words_at(self.graph.spots[chosen])))

    def positions_from(self, start: Point) -> Int32s:
        """`[y, x]`: the steps to each position, or `FAR`."""
        return self._painted(start, -1)[0].reshape(-1, self.course.grid.pitch)[GUARD:-GUARD, : self.course.map.width]

    def steps_between(self, start: Point, goal: Point) -> int:
        """The length of a shortest way; -1 if there is none."""
        return len(self.route(start, goal)) - 1

    def kept_distance_from(self, spawn: Point) -> Distances:
        """The same as `distance_from`, but shared by all who ask, and so read-only."""
        if (kept := self._kept) is None or kept[0] != spawn:
            self._kept = kept = spawn, read_only(self.distance_from(spawn))
        return kept[1]

    def distance_from(self, point: Sequence[int]) -> Distances:
        """The steps from a position, or a cell that a body covers, until the body covers each cell; -1 for no way."""
        steps = np.ascontiguousarray(self.positions_from(self._position_over(point)))
        for lines in (steps, steps.T):
            reached, passage = 1, self.course.jumper.passage
            while reached < passage:
                shift = min(reached, passage - reached)
                np.minimum(lines[shift:], lines[:-shift], out=lines[shift:])
                reached += shift
        steps[steps == FAR] = -1
        return steps

    def moves(self, start: Sequence[int], goal: Sequence[int]) -> list[Move]:
        """The moves of a shortest way. If the body cannot stand at `goal`, the last move passes over that cell."""
        stops, _ = self._stops(start, goal)
        return [self._move(*pair) for pair in pairwise(stops)]

    def route(self, start: Sequence[int], goal: Sequence[int]) -> list[Point]:
        """Every position on that way, with both ends; empty if there is none."""
        stops, last = self._stops(start, goal)
        route = [*map(self.course.point_of, stops[:1])]
        for pair in pairwise(stops):
            route += self._move(*pair).positions[1:]
        while route and route[-1] != self.course.point_of(last):
            route.pop()
        return route

    @lazy
    def _moves(self) -> tuple[Int32s, Int32s]:
        """Where each place's moves begin in a list of all moves, and the place to which each of those leads."""
        graph, legs = self.graph, self.course.legs
        firsts, scratch = np.zeros(len(graph.spots) + 1, np.int32), np.empty(most_moves(legs[2]), np.int32)
        list_moves = choose(_list_moves, 20 * len(firsts))
        list_moves(graph.flags, legs, graph.spots, firsts, scratch, False)
        ends = np.empty(firsts[-1], np.int32)
        list_moves(graph.flags, legs, graph.spots, firsts, ends, True)
        place_at = np.empty(len(graph.flags), np.int32)
        place_at[graph.spots] = np.arange(len(graph.spots), dtype=np.int32)
        return firsts, place_at[ends]

    def _move(self, start: int, end: int) -> Move:
        (x, y), (to_x, to_y) = ends = self.course.point_of(start), self.course.point_of(end)
        if x == to_x and abs(y - to_y) == 1 and self.graph.flags[start] & HOLD and self.graph.flags[end] & STANDS:
            return Move("climb", *ends)
        jumps = to_y < y or abs(x - to_x) > 1 or (to_y == y and self.course.has_hole(*ends))
        return Move("jump" if jumps else "fall" if to_y > y else "walk", *ends)

    def _stops(self, origin: Sequence[int], target: Sequence[int]) -> tuple[list[int], int]:
        """The spots at which the moves to a goal start and end, and the one on the last move that serves as goal."""
        graph, course = self.graph, self.course
        start = self._position_over(origin)
        self._position_over(target)  # refuses a cell that no body covers
        goal = self._point(target)
        first, last, stops = course.spot_of(start), course.spot_of(goal), []
        if (place := graph.place_of(last)) < 0:
            top, left = (max(0, at - course.jumper.passage + 1) for at in reversed(goal))
            near = self.positions_from(start)[top : goal[1] + 1, left : goal[0] + 1]
            if near[-1, -1] == FAR:
                y, x = divmod(int(near.argmin()), near.shape[1])
                last = course.spot_of((left + x, top + y))
            if (place := graph.place_of(last)) < 0:
                place, end = self._painted(start, last)[1:]
                if end < 0:
                    return [], last
                stops.append(end)
        steps, came = self._search(first)
        if place >= 0 and steps[place] == FAR:
            return [], last
        while place >= 0:
            stops.append(int(graph.spots[place]))
            place = came[place]
        return [first] * (stops[-1] != first) + stops[::-1], last

    def _search(self, spot: int) -> tuple[Int32s, Int32s]:
        """The steps to each place, and the place before it. A body that starts in the air falls first."""
        if (latest := self._latest) is None or latest[0] != spot:
            graph, pitch = self.graph, self.course.grid.pitch
            steps, came = np.full(len(graph.spots), FAR, np.int32), np.full(len(graph.spots), -1, np.int32)
            ground = landing(graph.flags, pitch, spot)
            if (place := graph.place_of(ground)) >= 0:
                steps[place], heap = (ground - spot) // pitch, heap_for(len(steps) + len(self._moves[1]))
                choose(_shortest, 8 * len(steps))(graph.spots, *self._moves, pitch, place, heap, steps, came)
            self._latest = latest = (spot, steps, came)
        return latest[1:]

    def _painted(self, start: Point, goal: int) -> tuple[Int32s, int, int]:
        graph, spot = self.graph, self.course.spot_of(start)
        painted, steps = np.full(len(graph.flags), FAR, np.int32), self._search(spot)[0]
        arrays = (graph.spots, *self._moves, steps, painted)
        place, end = choose(_paint, 15 * len(steps))(graph.flags, self.course.legs, *arrays, spot, goal)
        return painted, place, end


@inline
def _rise(pitch: int, start: int, end: int) -> int:
    """A move goes so far up, then across, then down."""
    return max(start // pitch - end // pitch, 1 if abs(end % pitch - start % pitch) > 1 else 0)


@inline
def _length(pitch: int, start: int, end: int) -> int:
    return 2 * _rise(pitch, start, end) + abs(end % pitch - start % pitch) + end // pitch - start // pitch


@inline
def _along(pitch: int, start: int, end: int, step: int) -> int:
    rise, across = _rise(pitch, start, end), end % pitch - start % pitch
    aside = min(max(step - rise, 0), abs(across))
    return start + (aside if across > 0 else -aside) + (step - aside - 2 * min(step, rise)) * pitch


@itemwise
def _list_moves(flags: Flags, legs: Legs, spots: Int32s, firsts: Int32s, ends: Int32s, keep: bool) -> None:
    """Unless told to `keep` the moves, it only counts them."""
    for place in range(len(spots)):
        first = firsts[place] * keep
        firsts[place + 1] = firsts[place] + moves_from(flags, legs, spots[place], ends, first) - first


@itemwise
def _shortest(
    spots: Int32s, firsts: Int32s, ends: Int32s, pitch: int, place: int, heap: Heap, steps: Int32s, came: Int32s
) -> None:
    push(heap, steps[place], place)
    while heap[0]:
        so_far, place = pop(heap)
        if so_far == steps[place]:
            for move in range(firsts[place], firsts[place + 1]):
                end = ends[move]
                total = so_far + _length(pitch, spots[place], spots[end]) if steps[end] > so_far + 1 else FAR
                if total < steps[end]:
                    steps[end], came[end] = total, place
                    push(heap, total, end)


@itemwise
def _paint(
    flags: Flags, legs: Legs, spots: Int32s, firsts: Int32s, ends: Int32s, steps: Int32s, painted: Int32s,
    start: int, goal: int,
) -> tuple[int, int]:  # fmt: skip
    """Note the steps to each spot of every move, and of a jump on the spot. Returns the best move through `goal`."""
    pitch, height, _ = legs
    best = (-1, landing(flags, pitch, start))
    if not _paint_move(painted, pitch, start, best[1], 0, goal):
        best = (-1, -1)
    for place in range(len(spots)):
        if steps[place] == FAR:
            continue
        spot = apex = spots[place]
        painted[spot] = min(painted[spot], steps[place])
        for move in range(firsts[place], firsts[place + 1]):
            end = spots[ends[move]]
            if abs(end - spot) > 1 and _paint_move(painted, pitch, spot, end, steps[place], goal):
                best = (place, end)
        while not flags[apex] & HOLD and apex > spot - height * pitch and is_safe(flags[apex - pitch]):
            apex -= pitch
        if not flags[apex - pitch] & DEADLY and _paint_move(painted, pitch, spot, apex, steps[place], goal):
            best = (place, apex)
    return best


@kernel
def _paint_move(painted: Int32s, pitch: int, start: int, end: int, so_far: int, goal: int) -> bool:
    """Returns whether it is the best way to `goal` so far."""
    best = False
    for step in range(_length(pitch, start, end) + 1):
        spot = _along(pitch, start, end, step)
        if so_far + step < painted[spot]:
            painted[spot] = so_far + step
            best |= spot == goal
    return best
