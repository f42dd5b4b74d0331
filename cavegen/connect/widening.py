"""Local digging: widens what is too narrow for a body, and opens floor that touches by a corner alone."""

import numpy as np

from cavegen.connect.bitmaps import Bitmap, Geometry, bit_at, bitmap, cell_at, dig_body, get_bit, set_bit
from cavegen.core.grid import FEW_WORDS, Grid, count
from cavegen.core.kernels import choose, inline, itemwise, kernel
from cavegen.core.kernels.words import LAST_BIT, ONE, ZERO, Int32s, Word, Words, is_compiled, lanes, lowest_bit

FINE_PASSAGE = 8  # up to this, a body may be dug for the sake of one cell
LEAD_SHARE = 4  # a larger one should lead past the cell by this part of its side


def widen(grid: Grid, floor: Words, natural: Words, wanted: Words, allowed: Words, passage: int) -> None:
    """Dig bodies into `floor`, at `allowed` positions and through the least rock, until it holds all `wanted` cells."""
    sums = np.zeros((2 * passage, 2 * passage), np.int32)
    open_cells = bitmap(natural | wanted | floor)
    cover = choose(_cover_cells, wanted.size / 5 + 10 * passage * count(wanted))
    cover(wanted.ravel(), bitmap(floor), open_cells, bitmap(allowed), grid.geometry, passage, sums)


def open_corners(grid: Grid, floor: Words, allowed: Words, passage: int) -> Words | None:
    """Dig until no 2x2 block of `floor`, which bodies must cover, is a checkerboard.

    If some have no `allowed` body to open them, returns their floor cells.
    """
    if floor.size <= FEW_WORDS and not grid.wrap:  # most small maps have none, which one long integer shows at once
        cells = int.from_bytes(floor.tobytes(), "little")
        differs_below = cells ^ cells >> grid.pitch
        if not differs_below & differs_below >> 1 & (cells ^ cells >> 1):
            return None
    stuck = grid.empty()
    arguments = (floor, bitmap(floor), bitmap(allowed), bitmap(stuck), grid.geometry, passage)
    return stuck if choose(_open_corners, 4 * floor.size)(*arguments) else None


@itemwise
def _cover_cells(
    wanted: Words, floor: Bitmap, natural: Bitmap, allowed: Bitmap, geometry: Geometry, passage: int,
    sums: Int32s,
) -> None:  # fmt: skip
    for index in range(len(wanted)):
        word = wanted[index]
        while word:
            bit = 64 * index + lowest_bit(word)
            word &= word - ONE
            if not get_bit(floor, bit):
                y, x = divmod(bit, geometry[2])
                _cover_cell(floor, natural, allowed, geometry, passage, sums, x - passage + 1, y - passage + 1)


@kernel
def _cover_cell(
    floor: Bitmap, natural: Bitmap, allowed: Bitmap, geometry: Geometry, passage: int, sums: Int32s,
    left: int, top: int,
) -> None:  # fmt: skip
    """Dig the most open of the bodies over one cell, the first of which is at (left, top).

    A large body must also lead well past the cell if it can: creeping a cell at a time, each would cost its whole area.
    """
    lead = passage // LEAD_SHARE if passage > FINE_PASSAGE else 0
    for j in range(2 * passage - 1):
        for i in range(2 * passage - 1):
            is_open = cell_at(natural, geometry, left + i, top + j)
            sums[j + 1, i + 1] = is_open + sums[j, i + 1] + sums[j + 1, i] - sums[j, i]
    best, best_x, best_y = -1, 0, 0
    for j in range(passage):
        for i in range(passage):
            room = sums[j + passage, i + passage] - sums[j, i + passage] - sums[j + passage, i] + sums[j, i]
            room += (int(i >= lead) + int(j >= lead)) * passage * passage
            if room > best and cell_at(allowed, geometry, left + i, top + j):
                best, best_x, best_y = room, left + i, top + j
    if best >= 0:
        dig_body(floor, geometry, passage, best_x, best_y)
        dig_body(natural, geometry, passage, best_x, best_y)


@inline
def _checkerboards(upper: Word, lower: Word, upper_after: Word, lower_after: Word) -> Word:
    """The top-left cells of those in a word of two rows, given the bits that come after it, each in its place."""
    right = upper >> ONE | upper_after
    return (upper ^ right) & (upper ^ lower) & (right ^ (lower >> ONE | lower_after))


@inline
def _is_clear(upper: Words, lower: Words) -> bool:
    """Whether two rows that do not wrap have no checkerboard. This loop vectorises."""
    found = _checkerboards(upper[-1], lower[-1], ZERO, ZERO)
    upper_next, lower_next = upper[1:], lower[1:]
    for i in lanes(len(upper_next)):
        found |= _checkerboards(upper[i], lower[i], upper_next[i] << LAST_BIT, lower_next[i] << LAST_BIT)
    return not found


@inline
def _after(row: Words, index: int, geometry: Geometry) -> Word:
    """The cell that follows the last one of a row's word, in the place of that one."""
    last = geometry[0] - 1
    if index < last >> 6:
        return row[index + 1] << LAST_BIT
    return (row[0] & np.uint64(geometry[3])) << np.uint64(last & 63)


@itemwise
def _open_corners(words: Words, floor: Bitmap, allowed: Bitmap, stuck: Bitmap, geometry: Geometry, passage: int) -> int:
    width, height, _, wrap = geometry
    dug, failed = 1, 0
    while dug:
        dug = failed = 0
        for y in range(height - 1 + wrap):
            upper, lower = words[y], words[y + 1 if y + 1 < height else 0]
            if is_compiled() and not wrap and _is_clear(upper, lower):
                continue
            for index in range((width + 63) >> 6):
                after = _after(upper, index, geometry), _after(lower, index, geometry)
                blocks = _checkerboards(upper[index], lower[index], *after)
                while blocks:
                    x = 64 * index + lowest_bit(blocks)
                    blocks &= blocks - ONE
                    if _open_block(floor, allowed, stuck, geometry, passage, x, y):
                        dug += 1
                    else:
                        failed += 1
    return failed


@kernel
def _open_block(
    floor: Bitmap, allowed: Bitmap, stuck: Bitmap, geometry: Geometry, passage: int, x: int, y: int
) -> bool:
    """Each floor cell of a checkerboard is the corner of a body. Moving that body by one cell opens the block."""
    falling = cell_at(floor, geometry, x, y)
    if cell_at(floor, geometry, x + 1, y) == falling or cell_at(floor, geometry, x, y + 1) == falling:
        return True  # digging the block before it has opened it
    best, best_x, best_y = -1, 0, 0
    for lower in range(2):
        right = lower if falling else 1 - lower
        body_x, body_y = x + 1 if right else x + 1 - passage, y + 1 if lower else y + 1 - passage
        for moved_x, moved_y in ((body_x + 1 - 2 * right, body_y), (body_x, body_y + 1 - 2 * lower)):
            if cell_at(allowed, geometry, moved_x, moved_y):
                room = 0
                for row in range(moved_y, moved_y + passage):
                    for column in range(moved_x, moved_x + passage):
                        room += cell_at(floor, geometry, column, row)
                if room > best:
                    best, best_x, best_y = room, moved_x, moved_y
    if best < 0:
        set_bit(stuck, bit_at(geometry, x + 1 - falling, y))
        set_bit(stuck, bit_at(geometry, x + falling, y + 1))
        return False
    dig_body(floor, geometry, passage, best_x, best_y)
    return True
