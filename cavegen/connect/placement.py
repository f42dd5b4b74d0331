"""Scatters things over the floor that a player can reach.

Each rule visits the cells in its own shuffled order and takes the first that suit it, so a few things cost little
on any map. Things of two rules keep the smaller of their spacings.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cavegen.connect.bodies import positions_in
from cavegen.connect.margins import shrunk
from cavegen.connect.picking import FAR, WINDOW, keep_clear, keep_summits, pick, shuffle
from cavegen.connect.solids import RESERVED, STAND, flag_square, reserve_stand
from cavegen.connect.walking import Distances
from cavegen.core.grid import Cells, Point, grid_of
from cavegen.core.kernels import choose
from cavegen.core.kernels.words import Int64s, UInt32s, Words
from cavegen.core.lazy import lazy
from cavegen.core.seeds import fold

Salts = tuple[int, int, int]  # they decide a shuffled order
_FIRST_BATCH, _LARGEST_BATCH = 1 << 13, 1 << 17
_NO_WAYS, _NO_CHAMBERS = np.empty(0, np.uint8), (np.empty(0, np.int32), np.empty(0, np.int64))


class Place(NamedTuple):
    """A kind of place: some cells, and how deep a dead end each must be."""

    cells: Cells
    depth: int = 0


class Wish(NamedTuple):
    """How many things are wanted, how many steps from spawn, and how far from other things."""

    things: int
    nearest: int = 0
    farthest: int = FAR
    spacing: int = 1
    solid: bool = False
    chambers: Distances | None = None  # the number of each cell's chamber,
    quotas: Int64s | None = None  # and how many more things each may take; this is counted down


def salts_for(key: np.uint64, orders: int) -> list[Salts]:
    """The salts of so many shuffled orders. Asking for more changes none of the first."""
    keys = fold(key, np.arange(orders, dtype=np.uint64))
    return [(a, b, c) for a, b, c in fold(keys[:, None], np.arange(3, dtype=np.uint64)).astype(np.uint32).tolist()]


class FreeFloor:
    """The kinds of place that a map offers, and what has been taken of them."""

    def __init__(self, walls: Cells, positions: Cells, distance: Distances, passage: int, wrap: bool) -> None:
        self.walls, self.positions, self.distance, self.passage = walls, positions, distance, passage
        self.grid = grid_of(walls.shape, wrap)
        self._floor = self.grid.invert(self.grid.pack(walls))
        self._nook = 2 * min(passage, 4) + 3  # the depth of the shallowest dead end
        self._closeness = np.zeros(walls.size, np.int32)
        self._scratch = np.zeros(2 * WINDOW * WINDOW, np.int32)
        self._ways = _NO_WAYS

    def mind_solids(self, stands: Words, doors: Sequence[Point], ends: Sequence[Point]) -> None:
        """From now on, keep all things within reach of these positions, and the positions of each zone in one piece."""
        self._ways, passage = self.grid.unpack(stands).view(np.uint8).ravel(), self.passage
        flag, terms = choose(flag_square, passage**2), (self._ways, self.grid.geometry)
        for x, y in doors:  # a body stands on each side of a shut door
            flag(*terms, passage, x - passage + 1, y - passage + 1, 0, STAND)
            flag(*terms, 2 * passage + 1, x - passage, y - passage, RESERVED, 0)
        for x, y in ends:
            flag(*terms, passage, x, y, RESERVED, 0)

    def note(self, point: Point, spacing: int, solid: bool) -> None:
        """Make room for a thing that stands already."""
        x, y = point
        spacing = max(spacing, 1)
        choose(keep_clear, spacing**2)(self._closeness, self.grid.geometry, x, y, spacing)
        if len(self._ways):
            choose(reserve_stand, self.passage**2)(self._ways, self.grid.geometry, self.passage, x, y, solid)

    def occupy(self, corner: Point, side: int = 1) -> None:
        """Keep things off a square of cells."""
        (x, y), cells = corner, self._closeness.reshape(self.grid.shape)
        for top in (y, y - self.grid.height)[: 1 + self.grid.wrap]:
            for left in (x, x - self.grid.width)[: 1 + self.grid.wrap]:
                cells[max(top, 0) : max(top + side, 0), max(left, 0) : max(left + side, 0)] = FAR

    def places(self, where: str) -> Iterator[Place]:
        """The kinds of place that suit a rule, best first. Each is worked out when its turn comes."""
        if where == "dead_end":
            summits = self._summits(self._along_walls)
            yield from (Place(summits, 2 * self._nook), Place(summits, self._nook), Place(self._along_walls))
        elif where == "open":
            yield from (Place(self._clear(radius)) for radius in (min(self.passage, 3) + 1, 1))
        else:
            yield Place(self._along_walls if where == "wall" else self.positions)
        yield Place(~self.walls)

    def take(self, places: Iterator[Place], wish: Wish, salts: Salts) -> list[Point]:
        """Take as many of the wished cells as there are, from one kind of place after another."""
        taken: list[Point] = []
        bits = max(self.walls.size - 1, 3).bit_length()
        while len(taken) < wish.things and (place := next(places, None)):
            start, batch, suits = 0, _FIRST_BATCH, np.zeros(1 << bits, np.bool_)  # spots run past the map's end
            suits[: self.walls.size] = place.cells.ravel()
            while len(taken) < wish.things and start < 1 << bits:
                spots = np.arange(start, min(start + batch, 1 << bits), dtype=np.uint32)
                choose(shuffle, 10)(spots, bits, salts)
                taken += self._pick(spots, Place(suits, place.depth), wish, wish.things - len(taken))
                start, batch = start + batch, min(2 * batch, _LARGEST_BATCH)
        return taken

    def take_at(self, point: Point, wish: Wish) -> list[Point]:
        """Take this one cell, if it is free and can be reached."""
        if not (wish.things and 0 <= point[0] < self.grid.width and 0 <= point[1] < self.grid.height):
            return []
        spots = np.array([point[1] * self.grid.width + point[0]], np.uint32)
        if taken := self._pick(spots, Place(~self.walls), Wish(1, solid=wish.solid), 1):
            self.note(point, wish.spacing, wish.solid)
        return taken

    def take_closest(self, wish: Wish, area: Cells | None) -> list[Point]:
        """Take the one free cell that is closest to the wished distances, with its spacing if it can be had."""
        steps, spacing = self.distance.ravel(), max(wish.spacing, 1)
        for gap in (spacing, 1) if wish.things else ():
            free = (steps >= 0) & (self._closeness <= FAR - gap) & (True if area is None else area.ravel())
            spots = np.flatnonzero(free).astype(np.uint32)
            miss = np.maximum(wish.nearest - steps[spots], steps[spots] - wish.farthest)
            # With no solid thing about, any free cell will do, so only the best need be found.
            order = np.argsort(miss, kind="stable") if len(self._ways) or not len(miss) else [miss.argmin()]
            if taken := self._pick(spots[order], Place(free), Wish(1, solid=wish.solid), 1):
                self.note(taken[0], spacing, wish.solid)
                return taken
        return []

    def _pick(self, spots: UInt32s, place: Place, wish: Wish, most: int) -> list[Point]:
        spacing = max(wish.spacing, 1)
        chambers = (
            _NO_CHAMBERS if wish.chambers is None or wish.quotas is None else (wish.chambers.ravel(), wish.quotas)
        )
        picked = choose(pick, min(most * spacing**2, self.walls.size) + len(spots) / 20)(
            spots, place.cells.ravel(), self.distance.ravel(), self._closeness, self._scratch, self._ways, *chambers,
            self.grid.geometry, wish.nearest, wish.farthest, spacing, place.depth, self._nook + 1, most,
            self.passage, wish.solid,
        )  # fmt: skip
        return [(spot % self.grid.width, spot // self.grid.width) for spot in spots[:picked].tolist()]

    @lazy
    def _along_walls(self) -> Cells:
        inland = shrunk(self.grid, self._floor, corners=False) & self.grid.interior(0 if self.grid.wrap else 1)
        return self.grid.unpack(self._floor ^ inland)

    def _clear(self, radius: int) -> Cells:
        """The cells with no wall so near."""
        corners = positions_in(self.grid, self._floor, 2 * radius + 1)
        return self.grid.unpack(self.grid.shifted(self.grid.shifted(corners, 0, -radius), 1, -radius))

    def _summits(self, cells: Cells) -> Cells:
        """The cells, less most of those from which a step leads farther from spawn: a quick test for dead ends."""
        summits = cells.copy()
        choose(keep_summits, 20 + cells.size / 200)(summits.ravel(), self.distance.ravel(), self.grid.width)
        summits[:, 0], summits[:, -1] = cells[:, 0], cells[:, -1]  # these were compared with another row's end
        return summits
