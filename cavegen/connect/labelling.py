"""The kernels of flood fill: union-find over pieces of floor.

Rows are taken two at a time, as strips, and a piece is a joined part of one strip. So there are half as many pieces
as runs of cells, and half as many rows to link. Pieces are never listed: a piece's number is how many start before
it, which is one population count.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cavegen.connect.bitmaps import Geometry
from cavegen.core.kernels import inline, itemwise, kernel
from cavegen.core.kernels.words import (
    ALL,
    LAST_BIT,
    ONE,
    UNSIGNED,
    ZERO,
    Int32s,
    Int64s,
    UInt32s,
    Words,
    below,
    lowest_bit,
    popcount,
    unchecked,
)

RunTable = NDArray[np.int64]  # a row for each run of cells
FIRST_BIT, LENGTH, REGION = range(3)
QUEUE = 256  # numbers of scratch for linking; one word adds at most 64


@inline
def find_root(parents: UInt32s | Int32s, item: int) -> int:
    """The root of an item's set, halving the path to it."""
    while parents[item] != item:
        parents[item] = parents[parents[item]]
        item = parents[item]
    return item


@inline
def piece_at(starts: Words, before: UInt32s, bit: int) -> int:
    """The number of the piece that holds a column of a strip, given as a bit of `starts`."""
    return int(before[bit >> 6]) + popcount(starts[bit >> 6] << np.uint64(63 - (bit & 63))) - 1


@inline
def strip_of(row: int, height: int) -> int:
    """The strip of a row. The layers of a 3D map follow each other, and each starts a new strip."""
    return row // height * ((height + 1) >> 1) + (row % height >> 1)


@inline
def _rows_of(strip: int, height: int) -> tuple[int, int]:
    """A strip's two rows. Where a layer ends in a single row, that is both."""
    layer, place = divmod(strip, (height + 1) >> 1)
    return layer * height + 2 * place, layer * height + min(2 * place + 1, height - 1)


@inline
def _unite(parents: UInt32s, first: int, second: int) -> None:
    """Roots are the earliest pieces of their sets, so a parent always comes before its child."""
    first, second = find_root(parents, first), find_root(parents, second)
    parents[max(first, second)] = min(first, second)


@itemwise
def number_pieces(words: Words, starts: Words, before: UInt32s, height: int, stride: int) -> tuple[int, int]:
    """Mark where pieces start, and count those before each word. Returns the numbers of cells and of pieces."""
    pieces = cells = 0
    for strip in range(len(starts) // stride):
        upper_row, lower_row = _rows_of(strip, height)
        upper_carry = lower_carry = ZERO
        for column in range(stride):
            here = (strip * stride + column) & UNSIGNED
            upper = words[(upper_row * stride + column) & UNSIGNED]
            lower = words[(lower_row * stride + column) & UNSIGNED]
            continued = upper & (upper << ONE | upper_carry) | lower & (lower << ONE | lower_carry)
            upper_carry, lower_carry = upper >> LAST_BIT, lower >> LAST_BIT
            starts[here] = first_columns = (upper | lower) & ~continued
            before[here] = pieces
            pieces += popcount(first_columns)
            cells += popcount(upper) + (lower_row - upper_row) * popcount(lower)
    before[len(starts)] = pieces
    return cells, pieces


@inline
def _link_rows(maps: Any, stride: int, upper_row: int, lower_row: int, upper_strip: int, lower_strip: int) -> None:
    """Unite the pieces that overlap between two rows.

    Most overlaps just hand a parent down. The rest are queued without a branch, which the CPU could not predict.
    """
    words, starts, before = unchecked(maps[0]), unchecked(maps[1]), unchecked(maps[2])
    parents, queue, carry, waiting = unchecked(maps[3]), unchecked(maps[4]), ZERO, 0
    for column in range(stride):
        both = words[upper_row * stride + column] & words[lower_row * stride + column]
        overlaps = both & ~(both << ONE | carry)
        carry = both >> LAST_BIT
        above, here = upper_strip * stride + column, lower_strip * stride + column
        upper_starts, lower_starts = starts[above], starts[here]
        upper_base, lower_base = before[above] - 1, before[here] - 1
        while overlaps:
            rest = overlaps - ONE
            through = overlaps ^ rest
            overlaps &= rest
            lower = lower_base + popcount(lower_starts & through)
            old, new = parents[lower], parents[upper_base + popcount(upper_starts & through)]
            parents[lower] = queue[waiting] = new
            queue[waiting + 1] = old
            waiting += 2 * ((old != lower) & (old != new))
        if waiting >= QUEUE // 2 or column == stride - 1:
            for pair in range(0, waiting, 2):
                _unite(parents, queue[pair], queue[pair + 1])
            waiting = 0


@itemwise
def link_band(
    words: Words, starts: Words, before: UInt32s, parents: UInt32s, queue: UInt32s, geometry: Geometry, first: int,
    last: int, seam: bool,
) -> None:  # fmt: skip
    """Link the strips from `first` to `last` to each other or, for the `seam`, to the strips before them."""
    height, stride = geometry[1], geometry[2] >> 6
    maps, layer = (words, starts, before, parents, queue), (height + 1) >> 1
    if not seam:
        for piece in range(int(before[first * stride]), int(before[last * stride])):
            parents[piece & UNSIGNED] = piece
    for strip in range(first, min(last, first + layer) if seam else last):
        upper_row, lower_row = _rows_of(strip, height)
        if upper_row % height and (strip == first) == seam:
            _link_rows(maps, stride, upper_row - 1, upper_row, strip - 1, strip)
        if strip >= layer and (strip - layer < first) == seam:
            for row in range(upper_row, lower_row + 1):
                _link_rows(maps, stride, row - height, row, strip - layer, strip)


@itemwise
def label(
    words: Words, starts: Words, before: UInt32s, parents: UInt32s, scratch: UInt32s, minor: Words,
    geometry: Geometry, bands: int,
) -> tuple[int, int, int, int]:  # fmt: skip
    """Make the links that threads have not, replace parents by region numbers, and copy minor regions to `minor`.

    Returns the number of regions, the main one, and the numbers of cells and of runs in the others.
    """
    width, height, pitch, wrap = geometry
    stride = pitch >> 6
    strips = len(starts) // stride
    for band in range(bands > 1, bands):
        first, last = strips * band // bands, strips * (band + 1) // bands
        link_band(words, starts, before, parents, scratch, geometry, first, last, bands > 1)
    if wrap:
        _link_rows((words, starts, before, parents, scratch), stride, 0, height - 1, 0, strips - 1)
        for row in range(height):
            if words[row * stride] & words[row * stride + (width - 1 >> 6)] >> np.uint64(width - 1 & 63) & ONE:
                left = (row >> 1) * pitch
                _unite(parents, int(before[left >> 6]), piece_at(starts, before, left + width - 1))
    regions, main = _number_regions(parents, scratch)
    numbering = unchecked(words), unchecked(starts), unchecked(before)
    cells, runs = _copy_minor(*numbering, parents, main, unchecked(minor), height, stride)
    return regions, main, cells, runs


@kernel
def _number_regions(labels: UInt32s, scratch: UInt32s) -> tuple[int, int]:
    """The main region is the one with most pieces, which makes it the cheapest to leave out of all further work."""
    parents, sizes, regions = unchecked(labels), unchecked(scratch), 0
    for piece in range(len(labels)):
        parent = parents[piece]
        if parent == piece:
            parents[piece] = regions
            sizes[regions] = 1
            regions += 1
        else:
            parents[piece] = region = parents[parent]
            sizes[region] += 1
    main = 0
    for region in range(regions):
        if sizes[region] > sizes[main]:
            main = region
    return regions, main


@kernel
def _copy_minor(
    words: Words, starts: Words, before: UInt32s, labels: UInt32s, main: int, minor: Words, height: int, stride: int
) -> tuple[int, int]:
    cells = runs = word = end = passed = row_end = upper_start = lower_start = 0
    later = lower_mask = ZERO
    for piece in range(len(labels)):
        if labels[piece] == main:
            continue
        if piece >= end:
            while before[word + 1] <= piece:
                word += 1
            later, passed, end = starts[word], before[word], before[word + 1]
            if word >= row_end:
                strip = word // stride
                upper_row, lower_row = _rows_of(strip, height)
                row_end, lower_mask = (strip + 1) * stride, ALL if lower_row > upper_row else ZERO
                upper_start, lower_start = (upper_row - strip) * stride, (lower_row - strip) * stride
        for _ in range(piece - passed):
            later &= later - ONE
        # The piece holds every cell of its strip from its start up to the next one.
        span, upper_carry, lower_carry = later | ZERO - later, ZERO, ZERO
        ends = later = later & (later - ONE)
        passed = piece + 1
        for here in range(word, row_end):
            if here > word:
                span, ends = ALL, starts[here]
            span &= ~ends & (ends - ONE)
            above, under = upper_start + here, lower_start + here
            upper, lower = words[above] & span, words[under] & span & lower_mask
            minor[above] |= upper
            minor[under] |= lower
            cells += popcount(upper) + popcount(lower)
            runs += popcount(upper & ~(upper << ONE | upper_carry)) + popcount(lower & ~(lower << ONE | lower_carry))
            if ends:
                break
            upper_carry, lower_carry = upper >> LAST_BIT, lower >> LAST_BIT
    return cells, runs


@itemwise
def list_runs(
    minor: Words, starts: Words, before: UInt32s, labels: UInt32s, geometry: Geometry, runs: RunTable,
    areas: Int64s,
) -> None:  # fmt: skip
    """Fill in the runs of `minor`, and add their lengths to their regions' areas."""
    _, height, pitch, _ = geometry
    stride, begun, edges = pitch >> 6, 0, 0
    for row in range(len(minor) // stride):
        carry = ZERO
        for word in range(row * stride, (row + 1) * stride):
            cells = minor[word & UNSIGNED]
            if not (cells or carry):
                continue
            changes, carry = cells ^ (cells << ONE | carry), cells >> LAST_BIT
            while changes:  # a run's start and its end, by turns
                runs[edges >> 1 & UNSIGNED, edges & 1] = 64 * word + lowest_bit(changes)
                changes, edges = changes & (changes - ONE), edges + 1
        to_strip = (strip_of(row, height) - row) * pitch if edges > 2 * begun else 0
        for run in range(begun & UNSIGNED, edges >> 1):
            first = runs[run, FIRST_BIT]
            runs[run, LENGTH] = length = runs[run, LENGTH] - first
            runs[run, REGION] = region = labels[piece_at(starts, before, first + to_strip & UNSIGNED) & UNSIGNED]
            areas[region] += length
        begun = edges >> 1


@itemwise
def flip_runs(words: Words, runs: RunTable, chosen: NDArray[np.bool_]) -> None:
    """Invert the cells of the runs whose regions are chosen."""
    for run in range(len(runs)):
        if chosen[runs[run, REGION]]:
            start = runs[run, FIRST_BIT]
            stop = start + runs[run, LENGTH]
            words[start >> 6] ^= below(start & 63)
            words[stop >> 6] ^= below(stop & 63)
            for word in range(start >> 6, stop >> 6):
                words[word] ^= ALL
