"""Where a square (or cubic) body fits, and which cells it can cover."""

from collections.abc import Callable
from typing import Any

import numpy as np

from cavegen.connect.bitmaps import Bitmap, Geometry, bitmap, clear_bit, get_bit, set_bit
from cavegen.connect.labelling import FIRST_BIT, LENGTH, REGION, RunTable
from cavegen.connect.regions import Regions
from cavegen.core.grid import KEPT_MASK_WORDS, Grid, count
from cavegen.core.kernels import choose, itemwise, kernel
from cavegen.core.kernels.words import Int64s, Words, lanes

SMALL_BODY = 9  # up to this side, shifting a map by every cell of the body is quicker than doubling the shift


def positions_in(grid: Grid, floor: Words, passage: int) -> Words:
    """The top-left cells of the places where a body fits."""
    if not 1 < passage <= SMALL_BODY or grid.wrap or floor.ndim > 2:
        return boxes_in(grid, floor, (passage,) * len(grid.shape))
    positions = np.empty(floor.shape, np.uint64)
    choose(fit_flat, 20 + floor.size / 50)(floor.ravel(), positions.ravel(), grid.stride, passage)
    return positions


def boxes_in(grid: Grid, cells: Words, shape: tuple[int, ...]) -> Words:
    """The top-left cells of the places where a box of this shape fits."""
    return _over_box(grid, cells, shape, 1, np.bitwise_and)


def covered_by(grid: Grid, positions: Words, passage: int) -> Words:
    """The cells of the bodies at these positions."""
    small = 1 < passage <= SMALL_BODY and not grid.wrap and positions.ndim == 2 and positions.size <= KEPT_MASK_WORDS
    if not small or np.count_nonzero(positions & ~grid.interior(0, passage)):
        return _over_box(grid, positions, (passage,) * len(grid.shape), -1, np.bitwise_or)
    floor, wide = np.empty(positions.shape, np.uint64), np.empty(positions.size, np.uint64)
    choose(cover_flat, 20 + floor.size / 50)(positions.ravel(), floor.ravel(), wide, grid.stride, passage)
    return floor


def widest_region(regions: Regions, passage: int) -> int:
    """The region of positions whose bodies cover most cells; the first in reading order on a tie."""
    if passage == 1 or regions.count == 1:
        return regions.largest
    grid, runs, areas = regions.grid, regions.minor_runs, regions.areas()
    layers = passage ** (len(grid.shape) - 2)
    # Bodies cover at least their positions, and at most what each run would cover alone.
    most = np.bincount(runs[:, REGION], (runs[:, LENGTH] + passage - 1) * passage * layers, regions.count)
    runs = runs[most[runs[:, REGION]] >= areas[regions.largest]]
    if len(runs):
        runs = runs[np.argsort(runs[:, REGION], kind="stable")]
        cover = choose(_count_covers, int(runs[:, LENGTH].sum()) * passage * layers * 2)
        cover(runs, bitmap(grid.empty()), grid.geometry, passage, layers, areas)
        areas[regions.main] = count(covered_by(grid, regions.only(regions.main), passage))
    return regions.best(areas)


def _over_box(grid: Grid, words: Words, shape: tuple[int, ...], side: int, combine: Callable[..., Any]) -> Words:
    for axis, length in enumerate(shape):
        reached = 1
        while reached < length:
            step = min(reached, length - reached)
            moved = grid.shifted(words, axis, side * step)
            words = combine(moved, words, out=moved)
            reached += step
    return words


@kernel
def fit_flat(floor: Words, positions: Words, stride: int, passage: int) -> None:
    """`positions_in` for a small body, on a flat map that does not wrap."""
    rows = len(floor) - (passage - 1) * stride
    for i in lanes(len(floor)):
        positions[i] = floor[i]
    for dx in range(1, passage):
        after, near, far = floor[1:], np.uint64(dx), np.uint64(64 - dx)
        for i in lanes(len(after)):
            positions[i] &= floor[i] >> near | after[i] << far
        positions[-1] &= floor[-1] >> near
    below, bottom = positions[stride:], positions[rows if rows > 0 else 0 :]
    for _ in range(1, passage):
        for i in lanes(len(below)):
            positions[i] &= below[i]
    for i in lanes(len(bottom)):
        bottom[i] = 0


@kernel
def cover_flat(positions: Words, floor: Words, wide: Words, stride: int, passage: int) -> None:
    """`covered_by` for a small body that fits on the map at each position. The map is flat, and does not wrap."""
    after, later = wide[1:], positions[1:]
    for i in lanes(len(floor)):
        wide[i] = floor[i] = positions[i]
    for dx in range(1, passage):
        near, far = np.uint64(dx), np.uint64(64 - dx)
        wide[0] |= positions[0] << near
        for i in lanes(len(after)):
            after[i] |= later[i] << near | positions[i] >> far
    for dy in range(passage):
        row = floor[dy * stride :]
        for i in lanes(len(row)):
            row[i] |= wide[i]


@itemwise
def _count_covers(runs: RunTable, marks: Bitmap, geometry: Geometry, passage: int, layers: int, areas: Int64s) -> None:
    """Set `areas` to the cells covered, for each region among `runs`, which are sorted by region."""
    first = 0
    for last in range(len(runs)):
        if last + 1 == len(runs) or runs[last + 1, REGION] != runs[last, REGION]:
            areas[runs[last, REGION]] = _mark_bodies(runs, first, last, marks, geometry, passage, layers, 1)
            _mark_bodies(runs, first, last, marks, geometry, passage, layers, 0)
            first = last + 1


@kernel
def _mark_bodies(
    runs: RunTable, first: int, last: int, marks: Bitmap, geometry: Geometry, passage: int, layers: int, value: int
) -> int:
    width, height, pitch, _ = geometry
    changed = 0
    for run in range(first, last + 1):
        row, left = divmod(runs[run, FIRST_BIT], pitch)
        z, top = divmod(row, height)
        for line in range(passage * layers):
            start = ((z + line // passage) * height + (top + line % passage) % height) * pitch
            for x in range(left, left + runs[run, LENGTH] + passage - 1):
                bit = start + (x if x < width else x - width)
                changed += get_bit(marks, bit) ^ value
                if value:
                    set_bit(marks, bit)
                else:
                    clear_bit(marks, bit)
    return changed
