"""Stepping flat maps by rules of radius 2 or 3, 64 cells a word. Each binary digit of the counts has its own plane."""

from functools import lru_cache

import numpy as np

from cavegen.automaton.rules import Rule
from cavegen.core.grid import Grid
from cavegen.core.kernels import choose, kernel, runs_compiled
from cavegen.core.kernels.threads import in_bands
from cavegen.core.kernels.words import ALL, ZERO, Int64s, Words, add_bits, below, lanes, pick, spread

MOST_RADIUS = 3  # so that a row's count has three digits, and a neighbourhood's six
BAND_WORDS = 2048  # eleven planes of this size stay in a core's cache


def suits_nearby(grid: Grid, rule: Rule) -> bool:
    """Whether `step_nearby` takes this job. As plain Python it would be slower than counting a number a cell."""
    return len(grid.shape) == 2 and not grid.wrap and rule.radius <= MOST_RADIUS and runs_compiled()


def step_nearby(grid: Grid, words: Words, rule: Rule, steps: int, outside: bool) -> Words:
    """The packed map so many generations on."""
    stride = (grid.width + MOST_RADIUS) // 64 + 1  # each row ends in enough spare bits to stand for the outside
    size = (min(grid.height, max(BAND_WORDS // stride, 4 * MOST_RADIUS)) + 2 * MOST_RADIUS) * stride
    step, tables = choose(_step_rows, 300 + words.size), _tables_of(rule)

    def step_band(top: int, bottom: int) -> None:
        planes = np.empty((11, size + 2), np.uint64)
        step(words, result, planes, *tables, grid.width, stride, int(outside), top, bottom)

    for _ in range(steps):
        result = np.empty_like(words)
        in_bands(step_band, grid.height, words.size)
        words = result
    return words


@lru_cache(maxsize=32)
def _tables_of(rule: Rule) -> tuple[Int64s, Int64s]:
    """How far each row of the neighbourhood reaches; and as (alive, least, most), the totals that give a live cell."""
    reaches = [rule.reach(dy) if abs(dy) <= rule.radius else -1 for dy in range(-MOST_RADIUS, MOST_RADIUS + 1)]
    totals = [
        (alive, low + alive, min(high + alive, 62))
        for alive, ranges in enumerate((rule.birth, rule.survival))
        for low, high in ranges
        if low < 62
    ]
    return np.array(reaches, np.int64), np.array(totals, np.int64).reshape(-1, 3)


@kernel
def _step_rows(
    words: Words, result: Words, planes: Words, reaches: Int64s, totals: Int64s, width: int, stride: int, outside: int,
    top: int, bottom: int,
) -> None:  # fmt: skip
    """Planes 0 to 2 count along rows, 3 to 8 add up those rows, and 9 and 10 are the cells before and after."""
    height, band = len(words), (planes.shape[1] - 2) // stride - 2 * MOST_RADIUS
    beyond, last, used = spread(outside, 0), width >> 6, below(width & 63)
    for first in range(top, bottom, band):
        rows = min(band, bottom - first)
        size, padded_size = rows * stride, (rows + 2 * MOST_RADIUS) * stride
        for plane in range(11):
            row = planes[plane]
            for i in lanes(padded_size + 2):
                row[i] = beyond if plane == 9 else ZERO
        for y in range(max(first - MOST_RADIUS, 0), min(first + rows + MOST_RADIUS, height)):
            row, source = planes[9, 1 + (y - first + MOST_RADIUS) * stride :], words[y]
            for i in lanes(last):
                row[i] = source[i]
            row[last] = pick(used, source[last], beyond)
        for reach in range(reaches[MOST_RADIUS] + 1):
            _extend_rows(planes, padded_size, reach)
            for dy in range(len(reaches)):
                if reaches[dy] == reach:
                    _add_rows(planes, size, dy * stride)
        for alive, least, most in totals:
            _mark_totals(planes, size, 1 + MOST_RADIUS * stride, alive, least, most)
        for y in range(rows):
            row, source = result[first + y], planes[10, y * stride :]
            for i in lanes(last):
                row[i] = source[i]
            row[last] = source[last] & used


@kernel
def _extend_rows(planes: Words, size: int, reach: int) -> None:
    """Count the cells so far to the left and to the right too."""
    ones, twos, fours, before, here, after = planes[0], planes[1], planes[2], planes[9], planes[9, 1:], planes[9, 2:]
    near, far, both = np.uint64(reach), np.uint64(64 - reach & 63), ALL if reach else ZERO
    for i in lanes(size):
        left, right = here[i] << near | before[i] >> far & both, (here[i] >> near | after[i] << far) & both
        ones[i], carry = add_bits(ones[i], left, right)
        fours[i] |= twos[i] & carry
        twos[i] ^= carry


@kernel
def _add_rows(planes: Words, size: int, offset: int) -> None:
    """Add the counts of the row that lies at an offset to the totals."""
    ones, twos, fours = planes[0, offset:], planes[1, offset:], planes[2, offset:]
    a, b, c, d, e, f = planes[3], planes[4], planes[5], planes[6], planes[7], planes[8]
    for i in lanes(size):
        a[i], carry = add_bits(a[i], ones[i], ZERO)
        b[i], carry = add_bits(b[i], twos[i], carry)
        c[i], carry = add_bits(c[i], fours[i], carry)
        d[i], carry = add_bits(d[i], ZERO, carry)
        e[i], carry = add_bits(e[i], ZERO, carry)
        f[i] |= carry


@kernel
def _mark_totals(planes: Words, size: int, centre: int, alive: int, least: int, most: int) -> None:
    """Set the cells that are now `alive`, or else dead, and whose totals are in a range."""
    cells, marked = planes[9, centre:], planes[10]
    a, b, c, d, e, f = planes[3], planes[4], planes[5], planes[6], planes[7], planes[8]
    for i in lanes(size):
        enough = too_many = ALL
        digit = 0
        for plane in (a[i], b[i], c[i], d[i], e[i], f[i]):  # adding the complement of a number carries if it is reached
            enough = add_bits(enough, plane, ~spread(least, digit))[1]
            too_many = add_bits(too_many, plane, ~spread(most + 1, digit))[1]
            digit += 1  # noqa: SIM113 - enumerate would not be unrolled
        marked[i] |= enough & ~too_many & (cells[i] ^ ~spread(alive, 0))
