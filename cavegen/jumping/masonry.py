"""Changes to the rock for a jumper, and the tidying that keeps the floor made of whole bodies."""

import numpy as np

from cavegen.connect.bitmaps import bitmap
from cavegen.connect.bodies import covered_by, positions_in
from cavegen.connect.regions import Regions
from cavegen.connect.widening import open_corners
from cavegen.core.kernels import choose, itemwise
from cavegen.core.kernels.words import Int32s, Words
from cavegen.jumping.bearings import bearings_of
from cavegen.jumping.course import Course
from cavegen.jumping.graph import Graph
from cavegen.jumping.heap import heap_for
from cavegen.jumping.moves import AIR, Bools, Flags
from cavegen.jumping.stairs import BARRED, MEMORY, Search, Worksite, build_ways, strides_of

SEARCH_ROOM = 1 << 14  # how many spots a search may see, besides its starts and its share of the map


class Mason:
    """Works on a course, and never fills `pinned` floor nor cuts `solid` rock."""

    def __init__(self, course: Course, pinned: Words, solid: Words) -> None:
        self.course, self.grid, self.passage = course, course.grid, course.jumper.passage
        whole = self._bodies_in(pinned)
        near = positions_in(self.grid, course.floor, self.passage) & course.touching(pinned & ~whole)
        self.spared = whole | covered_by(self.grid, near, self.passage)  # whole bodies over the pins
        self.solid = solid & self.grid.invert(course.floor)
        self.forget()

    def forget(self) -> None:
        """From now on, keep only what is pinned."""
        self.ways, self.kept_open, self.kept_rock = self.grid.empty(), self.spared.copy(), self.solid.copy()

    def build(self, graph: Graph, parts: Int32s, groups: Int32s, planks: bool, whim: int) -> None:
        """Build a way from each of these parts, in turn, to a place of another group. Group -1 is no goal."""
        course = self.course
        barred = ~positions_in(self.grid, self.grid.invert(self.kept_rock), self.passage)
        flags = graph.flags | np.unpackbits(bitmap(barred), bitorder="little") * np.uint8(BARRED)
        cells = (*course.bitmaps, bitmap(self.ways), bitmap(self.kept_open), bitmap(self.kept_rock))
        strides = strides_of(self.passage, course.jumper.height, course.legs[2])
        site = Worksite(flags, *cells, self.grid.pitch, self.passage, course.jumper.height, planks, whim, strides)
        room = SEARCH_ROOM + 64 * int(graph.sizes[parts].max()) + len(flags) // 16 // len(parts)
        prices, before, props, group_at = (np.zeros(len(flags), np.int32) for _ in range(4))
        group_at[graph.spots] = groups[graph.part] + 1
        seen, near = np.empty(room, np.int32), np.empty(2 * MEMORY, np.int32)
        bearings = bearings_of(self.grid.pitch, self.grid.height, graph.spots, group_at)
        search = Search(prices, before, props, seen, near, heap_for(room), bearings)
        firsts = np.append(0, graph.sizes.cumsum()).astype(np.int32)
        joined = np.zeros(graph.parts, np.uint8)
        choose(build_ways, 30_000 * len(parts))(
            site, search, graph.spots[np.argsort(graph.part, kind="stable")], firsts, parts, group_at, joined
        )
        pinched = (corners & self.kept_open for corners in self._corners(course.floor))
        if all(cells.any() for cells in pinched):  # to fill these corners would undo a way
            self._open_corners()
        self.tidy()

    def _open_corners(self) -> None:
        floor, kept = self.course.floor, self.course.grown(self.course.deadly) & ~self.course.floor | self.kept_rock
        open_corners(self.grid, floor, positions_in(self.grid, self.grid.invert(kept), self.passage), self.passage)

    def fill(self, graph: Graph, doomed: Bools) -> None:
        """Fill these places and the air above them. If other bodies cover all of that, raise their ground instead."""
        course, spots = self.course, graph.spots[doomed]
        air = np.zeros(len(graph.flags), np.bool_)
        choose(_mark_columns, 3 * len(spots))(graph.flags, self.grid.pitch, spots, air)
        others = positions_in(self.grid, course.floor, self.passage) & ~course.words_at(np.flatnonzero(air))
        floor = covered_by(self.grid, others, self.passage) | self.spared
        if (floor == course.floor).all():
            floor &= ~course.words_at(spots + (self.passage - 1) * (self.grid.pitch + 1)) | self.spared
        if (floor == course.floor).all():
            floor &= ~course.words_at(spots + (self.passage - 1) * self.grid.pitch) | self.spared
        course.floor = floor
        self.tidy()

    def fill_pockets(self, graph: Graph, home: int) -> bool:
        """Fill air that deadly terrain has shut in, or give it ground if it is pinned. Tells whether there was any."""
        course, regions = self.course, Regions(self.grid, graph.planes.fits)
        if regions.count == 1:
            return False
        cave = regions.only(regions.at(self.grid.point_of(graph.spots[graph.part == home][0])))
        course.floor = covered_by(self.grid, cave, self.passage) | self.spared
        course.deadly &= ~course.grown(covered_by(self.grid, regions.words & ~cave, self.passage) & self.spared)
        self.tidy()
        return True

    def open_hall(self) -> None:
        """Cut one hall, from the highest floor of each column down to a ground of easy slopes.

        A jumper that cannot turn back above its own way has no other shape of cave.
        """
        grid, slope = self.grid, min(self.course.jumper.height, 2)
        open_ = grid.unpack(positions_in(grid, self.course.floor, self.passage))
        rows, climb = np.arange(grid.height, dtype=np.int32)[:, None], slope * np.arange(grid.width)
        used = open_.any(axis=0)
        ground = np.where(used, grid.height - 1 - open_[::-1].argmax(axis=0), 0)
        ground = np.maximum.accumulate(ground + climb) - climb
        ground = np.maximum.accumulate((ground - climb)[::-1])[::-1] + climb
        self._open(grid.pack(used & (rows >= np.minimum(open_.argmax(axis=0), ground - slope)) & (rows <= ground)))

    def open_all(self) -> None:
        """Cut all that is not pinned."""
        self._open(self.grid.interior(0))

    def close_all(self) -> None:
        """Fill all that is not pinned."""
        self.course.floor = self.spared.copy()
        self._open(self.grid.empty())

    def _open(self, positions: Words) -> None:
        course, allowed = self.course, positions_in(self.grid, self.grid.invert(self.kept_rock), self.passage)
        course.floor |= covered_by(self.grid, positions & allowed, self.passage)
        course.deadly &= ~course.grown(course.floor)
        self.tidy()

    def tidy(self) -> None:
        """Fill the floor that no body covers, and the gaps where rock touches rock by a corner alone."""
        course, floor = self.course, self._bodies_in(self.course.floor)
        while True:
            corners = self._corners(floor)
            choices = (cells & ~kept for kept in (self.kept_open, self.spared) for cells in corners)
            if (filled := next((cells for cells in choices if cells.any()), None)) is None:
                break
            floor = self._bodies_in(floor & ~filled)
        course.floor = floor.copy()
        for cells in (course.ladders, course.platforms, self.ways, self.kept_open):
            cells &= floor

    def pinched(self) -> Words:
        """The pinned cells that tidying had to leave at such a corner."""
        return self._corners(self.course.floor)[0]

    def _corners(self, floor: Words) -> tuple[Words, Words]:
        """The lower and the upper floor cell of each 2x2 checkerboard."""
        shifted, above = self.grid.shifted, self.grid.shifted(floor, 0, -1)
        lower, upper = self.grid.empty(), self.grid.empty()
        for side in (1, -1):
            cells = floor & ~above & ~shifted(floor, 1, side) & shifted(above, 1, side)
            lower |= cells
            upper |= shifted(shifted(cells, 0, 1), 1, -side)
        return lower, upper

    def _bodies_in(self, cells: Words) -> Words:
        return covered_by(self.grid, positions_in(self.grid, cells, self.passage), self.passage)


@itemwise
def _mark_columns(flags: Flags, pitch: int, spots: Int32s, marks: Bools) -> None:
    for spot in spots:
        marks[spot] = True
        while flags[spot - pitch] == AIR:
            spot -= pitch
            marks[spot] = True
