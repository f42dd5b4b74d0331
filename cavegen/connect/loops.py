"""Finds the places where a short tunnel would save the most walking."""

from itertools import product

import numpy as np

from cavegen.connect.bitmaps import Bitmap, Geometry, bit_at, bitmap, cell_at
from cavegen.connect.walking import Distances
from cavegen.core.grid import Grid
from cavegen.core.kernels import choose, itemwise, kernel
from cavegen.core.kernels.threads import in_bands
from cavegen.core.kernels.words import Int32s, Int64s, Words, lowest_bit, unchecked

LONGEST_GAP = 14  # cells of rock that a shortcut may cross
LEAST_DETOUR = 3  # the way round must be this many times as long as the way through
SCORE_SCALE, GAP_HANDICAP = 16, 4  # a gap scores the steps that it saves, for each cell of its length plus a few


def shortcuts(
    grid: Grid, positions: Words, allowed: Words, distance: Distances, passage: int, most: int
) -> list[tuple[int, int]]:
    """Up to `most` pairs of positions' bits, best first and well apart, that face each other across rock.

    The walk between two positions is at least the difference of their distances from any one, so one walk rates all.
    """
    reach = LONGEST_GAP + passage
    down, across = -(-grid.height // (2 * reach)), -(-grid.width // (2 * reach))
    scores, ends = np.zeros(down * across, np.int64), np.empty((down * across, 2), np.int64)
    steps = np.pad(distance, [(0, min(reach, side)) for side in grid.shape], "wrap") if grid.wrap else distance
    rate = choose(_rate_gaps, distance.size / 8)
    rock, halves = bitmap(allowed & ~positions), np.frombuffer(positions, np.int32)  # half words are quick when plain
    maps = (halves, rock, steps.ravel(), np.arange(steps.shape[1]) // (2 * reach), grid.geometry)
    in_bands(lambda top, bottom: rate(*maps, reach, top, bottom, scores, ends), down, 8 * positions.size)
    chosen: list[tuple[int, int]] = []
    barred: set[tuple[int, int]] = set()
    for square in (-scores).argsort(kind="stable")[: 9 * most].tolist():  # each that is chosen bars 8 more
        row, column = divmod(square, across)
        if len(chosen) == most or not scores[square]:
            break
        if (row, column) not in barred:
            chosen.append(tuple(ends[square].tolist()))
            barred.update(product(range(row - 1, row + 2), range(column - 1, column + 2)))
    return chosen


@itemwise
def _rate_gaps(
    positions: Int32s, rock: Bitmap, distance: Distances, squares: Int64s, geometry: Geometry,
    reach: int, top: int, bottom: int, best: Int64s, ends: Int64s,
) -> None:  # fmt: skip
    """Look down and then right from each shore. Keep the `best` score of each square in some rows, and its `ends`.

    `squares` gives the column of squares for each column of `distance`.
    """
    (width, height, pitch, _), columns = geometry, len(squares)
    side, across, stride = 2 * reach, (width - 1) // (2 * reach) + 1, pitch >> 5
    rows = len(distance) // columns  # more than the map has, if it wraps
    halves, steps, square_of, scores = unchecked(positions), unchecked(distance), unchecked(squares), unchecked(best)
    for dx in range(2):
        step = 1 if dx else columns
        for y in range(top * side, bottom * side if bottom * side < height else height):
            first_square = y // side * across
            for word in range(y * stride, (y + 1) * stride):
                beyond = halves[word] >> 1 & 0x7FFFFFFF if dx else halves[word + stride] if y + 1 < height else 0
                shore = halves[word] & ~beyond & 0xFFFFFFFF
                while shore:
                    x = 32 * (word - y * stride) + lowest_bit(shore)
                    shore &= shore - 1
                    # The look goes through whatever has no distance. Only a gap that would win is checked.
                    near, room = y * columns + x, columns - 1 - x if dx else rows - 1 - y
                    far, gap, longest = near + 2 * step, 2, room if room < reach else reach
                    while gap <= longest and steps[far] < 0:
                        far, gap = far + step, gap + 1
                    if gap > longest:
                        continue
                    square = first_square + square_of[x]
                    saved = abs(steps[far] - steps[near]) - gap
                    merit, effort = (saved >= LEAST_DETOUR * gap) * saved * SCORE_SCALE, gap + GAP_HANDICAP
                    if merit >= (scores[square] + 1) * effort and _is_rock(rock, geometry, x, y, dx, gap):
                        scores[square], ends[square, 0] = merit // effort, y * pitch + x
                        ends[square, 1] = bit_at(geometry, x + gap * dx, y + gap * (1 - dx))


@kernel
def _is_rock(rock: Bitmap, geometry: Geometry, x: int, y: int, dx: int, gap: int) -> bool:
    """Whether all within a gap may be dug."""
    along = 1
    while along < gap and cell_at(rock, geometry, x + along * dx, y + along * (1 - dx)):
        along += 1
    return along == gap
