"""A map as a jumper meets it: its cells, and what they mean at each position."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavegen.connect.bitmaps import Bitmap, bitmap, set_bit
from cavegen.connect.bodies import positions_in
from cavegen.connect.margins import grown
from cavegen.core.grid import Grid, Point, grid_of
from cavegen.core.kernels import choose, itemwise, kernel
from cavegen.core.kernels.words import ONE, Int32s, Words, lanes
from cavegen.jumping.moves import LOOSE, SHORT_LEFT, SHORT_RIGHT, Flags, Legs, spans_of, too_wide

Bitmaps = tuple[Bitmap, Bitmap, Bitmap, Bitmap]  # floor, deadly terrain, ladders, platforms
GUARD = 2  # rows of rock above and below the map, so that no move needs a test for the edge
_SPREAD = np.unpackbits(np.arange(256, dtype=np.uint8), bitorder="little").view(np.uint64)  # each bit to a byte


class Jumper(NamedTuple):
    """The side of the body, and how high and how far it jumps."""

    passage: int
    height: int
    reach: int

    @property
    def turns_back(self) -> bool:
        """Whether it can get from the top of a stair onto rock above that stair, by a step or by a leap."""
        passage, height, reach = self
        spans = enumerate(spans_of(height, reach, passage).tolist())
        return height > passage or any(span > 1 and (span - 1) * height + rise > passage for rise, span in spans)


class Planes(NamedTuple):
    """The packed positions that have each of the flags of `moves`, from the lowest bit up."""

    fits: Words
    ground: Words
    hold: Words
    deadly: Words

    @property
    def stands(self) -> Words:
        """The places where the body stands."""
        return self.ground | self.hold

    def flags(self) -> Flags:
        """These four flags, in a byte for each spot."""
        flags = np.zeros(8 * self.fits.size, np.uint64)
        fits, ground, hold, deadly = (plane.ravel().view(np.uint8) for plane in self)
        choose(_interleave, self.fits.size / 20)(fits, ground, hold, deadly, _SPREAD, flags)
        return flags.view(np.uint8)


class Course:
    """The packed cells of a map with its guard rows. Builders change them in place. Beyond the map lies rock."""

    def __init__(self, grid: Grid, jumper: Jumper, floor: Words, deadly: Words, ladders: Words, platforms: Words):
        self.map, self.jumper = grid, jumper
        self.grid = grid_of((grid.height + 2 * GUARD, grid.width))
        self.floor, self.deadly, self.ladders, self.platforms = map(self.guarded, (floor, deadly, ladders, platforms))
        self.legs: Legs = (grid.pitch, jumper.height, spans_of(jumper.height, jumper.reach, jumper.passage))

    @property
    def cells(self) -> tuple[Words, Words, Words, Words]:
        """Its floor, deadly terrain, ladders and platforms."""
        return self.floor, self.deadly, self.ladders, self.platforms

    @property
    def bitmaps(self) -> Bitmaps:
        """The same, as kernels change them."""
        return bitmap(self.floor), bitmap(self.deadly), bitmap(self.ladders), bitmap(self.platforms)

    def copy(self) -> "Course":
        """A course with cells of its own."""
        return Course(self.map, self.jumper, *map(self.on_map, self.cells))

    def guarded(self, words: Words) -> Words:
        """A copy of a packed map, with guard rows."""
        cells = self.grid.empty()
        cells[GUARD:-GUARD] = words
        return cells

    @staticmethod
    def on_map(cells: Words) -> Words:
        """A view of packed cells, without their guard rows."""
        return cells[GUARD:-GUARD]

    def spot_of(self, point: Point) -> int:
        """The number of a point."""
        return (point[1] + GUARD) * self.grid.pitch + point[0]

    def point_of(self, spot: int) -> Point:
        """The point of a number."""
        y, x = divmod(int(spot), self.grid.pitch)
        return x, y - GUARD

    def words_at(self, spots: NDArray[np.integer]) -> Words:
        """A packed map with just these spots set."""
        cells = self.grid.empty()
        choose(_set_bits, spots.size / 4)(spots.ravel().astype(np.int32, copy=False), bitmap(cells))
        return cells

    def under(self, spots: Int32s) -> Words:
        """The cells just under the bodies at these spots."""
        passage = self.jumper.passage
        return self.words_at(np.add.outer(spots, passage * self.grid.pitch + np.arange(passage)))

    @property
    def bearing(self) -> Words:
        """The cells that bear weight."""
        return self.grid.invert(self.floor | self.deadly) | self.platforms

    def survey(self) -> Planes:
        """What each position is to the body."""
        grid, passage = self.grid, self.jumper.passage
        fits, none = positions_in(grid, self.floor, passage), grid.empty()
        ground = fits & grid.shifted(self._along(self.bearing, 1), 0, passage)
        hold = fits & self.touching(self.ladders) if np.count_nonzero(self.ladders) else none
        deadly = fits & self.touching(self.grown(self.deadly)) if np.count_nonzero(self.deadly) else none
        return Planes(fits, ground, hold, deadly)

    def flags(self, planes: Planes) -> Flags:
        """A byte for each spot."""
        grid, passage, flags = self.grid, self.jumper.passage, planes.flags()
        if (least := too_wide(passage)) < passage and self.ladders.any():
            holds = grid.shifted(self.bearing, 0, passage) | self._along(self.ladders, 0)
            hole = ~self._along(holds, 1, least)
            firm = grid.shifted(self._along(self._along(self.ladders, 1), 0, least), 0, passage - least)
            doubts = {LOOSE: ~(firm | planes.ground | planes.deadly)}
            for flag, last, first in ((SHORT_RIGHT, 0, 1), (SHORT_LEFT, passage - 1, passage - 1 - least)):
                doubts[flag] = grid.shifted(holds, 1, last) & grid.shifted(hole, 1, first)
            for flag, doubt in doubts.items():
                flags |= np.unpackbits(bitmap(planes.hold & doubt), bitorder="little") * np.uint8(flag)
        return flags

    def overhanging(self) -> Words:
        """The positions with a cell under the body that bears no weight."""
        return self.grid.shifted(self._along(self.floor & ~self.platforms | self.deadly, 1), 0, self.jumper.passage)

    def drop_useless_platforms(self) -> None:
        """Remove those under a ladder, and those where only a short hitbox stands, which might never get off again."""
        grid, passage = self.grid, self.jumper.passage
        self.platforms &= ~self.ladders
        if too_wide(passage) < passage:
            corners = grid.shifted(grid.shifted(positions_in(grid, self.floor, passage), 0, -passage), 1, 1 - passage)
            self.platforms &= self._along(corners, 1)

    def has_hole(self, one: Point, other: Point) -> bool:
        """Whether a narrow hitbox must hop for the step between two positions side by side."""
        (x, y), passage = min(one, other), self.jumper.passage
        if too_wide(passage) == passage:
            return False
        rows = slice(y + GUARD, y + GUARD + passage + 1)
        bears = ~(self.floor[rows][-1] | self.deadly[rows][-1]) | self.platforms[rows][-1]
        holds = int.from_bytes((bears | np.bitwise_or.reduce(self.ladders[rows][:-1])).tobytes(), "little")
        return holds >> x & (2 << too_wide(passage)) - 1 == 1

    def touching(self, cells: Words) -> Words:
        """The positions whose body would cover one of these cells."""
        return self._along(self._along(cells, 0), 1)

    def grown(self, cells: Words) -> Words:
        """These cells, and those that touch them by a side or a corner."""
        return grown(self.grid, cells)

    def _along(self, cells: Words, axis: int, side: int = 0) -> Words:
        reached, passage = 1, side or self.jumper.passage
        while reached < passage:
            step = min(reached, passage - reached)
            cells = cells | self.grid.shifted(cells, axis, step)
            reached += step
        return cells


@itemwise
def _set_bits(spots: Int32s, cells: Bitmap) -> None:
    for spot in spots:
        set_bit(cells, spot)


@kernel
def _interleave(fits: Flags, ground: Flags, hold: Flags, deadly: Flags, spread: Words, flags: Words) -> None:
    for i in lanes(len(flags)):
        flags[i] = spread[fits[i]] | (spread[ground[i]] | (spread[hold[i]] | spread[deadly[i]] << ONE) << ONE) << ONE
