"""A packed floor and the body that walks it. What follows from the two is worked out on first use, and kept."""

from collections.abc import Sequence
from operator import index

import numpy as np
from msgspec import Struct

from cavegen.connect import walking
from cavegen.connect.bodies import positions_in
from cavegen.connect.regions import Regions
from cavegen.core.errors import CavegenError
from cavegen.core.grid import Cells, Grid, Point, count
from cavegen.core.kernels.words import Array, Words
from cavegen.core.lazy import lazy


class Floor(Struct, frozen=True, eq=False, dict=True):
    """The cells where a body of `passage` cells a side may go. Nothing may write to `words` once they are here."""

    grid: Grid
    words: Words
    passage: int

    @lazy
    def walls(self) -> Cells:
        """The cells that are not floor."""
        return read_only(self.grid.unpack(self.words, inverted=True))

    @lazy
    def position_words(self) -> Words:
        """The top-left cells of the places where a body fits."""
        return positions_in(self.grid, self.words, self.passage)

    @lazy
    def positions(self) -> Cells:
        """The same, unpacked."""
        return read_only(self.grid.unpack(self.position_words))

    @lazy
    def has_room(self) -> bool:
        """Whether a body fits anywhere."""
        return count(self.position_words) > 0

    @lazy
    def in_one_piece(self) -> bool:
        """Whether a body can walk from any position to any other."""
        return Regions(self.grid, self.position_words).count == 1

    def fits(self, position: Sequence[int]) -> bool:
        """Whether a body fits with its top-left cell here."""
        return self.grid.holds(self.position_words, position)

    def farthest_from(self, start: Point, measure: bool = False) -> Point:
        """The position that is the longest walk from another. With `measure`, that walk serves `kept_distance_from`."""
        if measure:
            walk, distance = walking.measured_walk(self.grid, self.position_words, start, self.passage)
            vars(self)["_distance"] = start, read_only(distance)
        else:
            walk = walking.farthest_from(self.grid, self.position_words, start)
        self._known_steps[start, walk.farthest] = walk.steps
        return walk.farthest

    def steps_between(self, start: Point, goal: Point) -> int:
        """The length of a shortest walk between two positions; -1 if there is none."""
        if (start, goal) not in self._known_steps:
            self._known_steps[start, goal] = walking.steps_between(self.grid, self.position_words, start, goal)
        return self._known_steps[start, goal]

    def distance_from(self, point: Sequence[int]) -> walking.Distances:
        """The steps from a position, or from a cell that a body can cover, until the body covers each cell."""
        return walking.distances_from(self.grid, self.position_words, self.position_over(point), self.passage)

    def kept_distance_from(self, spawn: Point) -> walking.Distances:
        """The same, but shared by all who ask, and so read-only. Only the latest is kept."""
        known, distance = vars(self).get("_distance", (None, None))
        if known != spawn:
            vars(self)["_distance"] = spawn, (distance := read_only(self.distance_from(spawn)))
        return distance  # type: ignore[no-any-return]

    def route(self, start: Sequence[int], goal: Sequence[int]) -> list[Point]:
        """The positions of a shortest walk, with both ends; empty if there is no way."""
        return walking.route_between(self.grid, self.position_words, *map(self.position_over, (start, goal)))

    def point(self, given: Sequence[int]) -> Point:
        """A user's point as a tuple of ints. It may lie off the map."""
        try:
            point = tuple(map(index, given))
        except TypeError:
            point = ()
        if len(point) != len(self.grid.shape):
            form = "(x, y, z)" if len(self.grid.shape) == 3 else "(x, y)"
            raise CavegenError(f"A point here is whole numbers {form}, not {given!r}.")
        return point

    def position_over(self, given: Sequence[int]) -> Point:
        """The point itself if it is a position, or else the nearest position whose body covers it."""
        if self.fits(point := self.point(given)):
            return point
        near = [
            [at % side for at in range(place, place - self.passage, -1) if self.grid.wrap or 0 <= at < side]
            for place, side in zip(point, reversed(self.grid.shape), strict=True)
        ]
        if not len(found := np.argwhere(self.positions.T[np.ix_(*near)])):
            raise CavegenError(f"No body can stand on {point}: it is wall, too narrow, or off the map.")
        return tuple(places[offset] for places, offset in zip(near, found[0], strict=True))

    @lazy
    def _known_steps(self) -> dict[tuple[Point, Point], int]:
        return {}


def read_only(array: Array) -> Array:
    """A view of a new array that not even `setflags` makes writable again."""
    array.setflags(write=False)
    if isinstance(array.base, np.ndarray):
        array.base.setflags(write=False)
    return array.view()
