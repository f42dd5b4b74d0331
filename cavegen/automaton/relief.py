"""A landscape of smooth hills, and the cells that lie between two of its levels.

Heights are kept for every fourth cell each way and blended in between, so a landscape costs a sixteenth of what noise
for every cell would. It repeats with a wrapping map, and is the same through any window of an endless world.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from cavegen.core.grid import Grid
from cavegen.core.kernels import choose, inline, kernel
from cavegen.core.kernels.words import Int64s, Word, Words, lanes
from cavegen.core.seeds import GOLDEN, fold, mix

Heights = NDArray[np.uint16]
Octave = tuple[int, int, int]  # the width and height of its hills, in cells, and its weight

STEP = 4  # cells from one height to the next
PEAK = 1 << 12  # heights lie below this
TOP = PEAK * STEP * STEP - 1  # and the levels of cells, which are finer, below this
ENDLESS = 1 << 36  # the cells after which the landscape of an endless world repeats
FEWEST_PROBES, MOST_PROBES = 1024, 4096  # cells in a sample of a map
_OUTSIDE = np.uint16(TOP)
_POINT = 24  # places among the hills are fixed-point numbers with so many bits of fraction
_BAND = 16  # rows of heights that are cut at once: few enough to stay in cache
_TO_HEIGHT, _TO_PHASE = np.uint64(48), np.uint64(64 - _POINT)


def lattice_shape(grid: Grid) -> tuple[int, int]:
    """The shape of the heights under a grid."""
    return (grid.height - 1) // STEP + 2, (grid.width + 15) // 16 * 4 + 4


def hills(grid: Grid, key: np.uint64, octaves: tuple[Octave, ...], grain: int, x: int = 0, y: int = 0) -> Heights:
    """The heights under a grid whose first cell is at (x, y): x a multiple of 64, and y of `STEP`.

    `grain` is the weight, among those of the octaves, of a roughness that differs from each height to the next.
    """
    rows, columns = lattice_shape(grid)
    heights, periods = np.empty((rows, columns), np.uint16), (grid.width, grid.height) if grid.wrap else (0, 0)
    scratch = np.empty((3, columns + 2), np.int32), np.empty((2, columns), np.uint16)
    terms, grain = _terms(octaves, grain, periods)
    make = choose(_make_hills, len(octaves) * (40 * rows + heights.size / 50))
    make(heights, key, terms, grain, x % ENDLESS, y % ENDLESS, _counting(columns + 2), *scratch)
    return heights


def between(grid: Grid, heights: Heights, low: int, high: int, within: Words) -> Words:
    """The cells of `within` whose levels are at least `low` and below `high`."""
    cells, low = grid.empty(), max(low, 0)
    if high > low:
        select = choose(_select, 300 + 5 * grid.height + heights.size / 20)
        select(heights, low, min(high, TOP) - low, np.empty(_BAND * heights.shape[1], np.uint8), cells.view(np.uint8))
        cells &= within
    return cells


def levels_in(grid: Grid, heights: Heights, within: Words) -> Heights:
    """A sorted sample of the levels of the cells of `within`. It is never empty."""
    probes = _probes(grid)
    levels = np.empty(probes.shape[1], np.uint16)
    choose(_probe, 50)(heights.ravel(), heights.shape[1], within.ravel().view(np.uint8), probes, levels)
    levels.sort()
    return levels[: levels.searchsorted(_OUTSIDE) or 1]


@lru_cache(maxsize=8)
def _probes(grid: Grid) -> NDArray[np.uint32]:
    """Evenly strewn cells. Each has a byte and a bit, a height before it, and its way from there across and down."""
    turns = np.arange(min(max(grid.width * grid.height >> 6, FEWEST_PROBES), MOST_PROBES), dtype=np.int64)
    x, y = (turns * int(GOLDEN >> np.uint64(32)) & 0xFFFFFFFF) * grid.width >> 32, turns * grid.height // len(turns)
    corners = y // STEP * lattice_shape(grid)[1] + x // STEP
    return np.array([y * grid.pitch + x >> 3, x & 7, corners, x % STEP, y % STEP], np.uint32)


@lru_cache(maxsize=64)
def _terms(octaves: tuple[Octave, ...], grain: int, periods: tuple[int, int]) -> tuple[Int64s, int]:
    """A row for each octave: the hills in a period and the pace over them, across and then down, and its height.

    Apart from those, the height of the grain.
    """
    if grain and any(periods):  # grain itself would not repeat with the map
        octaves, grain = (*octaves, (STEP, STEP, grain)), 0
    terms, whole = [], grain + sum(octave[2] for octave in octaves)
    for *sizes, weight in octaves:
        for size, period in zip(sizes, (period or ENDLESS for period in periods), strict=True):
            count = (period * ((1 << _POINT) // max(size, STEP)) + (1 << _POINT - 1)) >> _POINT
            count = max(1, min(count, period // STEP))
            terms += [count, min((count << _POINT) // period, (1 << _POINT) // STEP)]
        terms.append(PEAK * weight // whole)
    return np.array(terms, np.int64).reshape(-1, 5), PEAK * grain // whole


@lru_cache(maxsize=8)
def _counting(count: int) -> Int64s:
    return np.arange(count, dtype=np.int64)


@kernel
def _make_hills(
    heights: Heights, key: Word, terms: Int64s, grain: int, x: int, y: int, counting: Int64s,
    scratch: NDArray[np.int32], lines: Heights,
) -> None:  # fmt: skip
    """Value noise. Each line of hilltops is blended along x once, and a row blends the two lines it lies between."""
    rows, columns = heights.shape
    for row in range(rows):
        out, row_key = heights[row], fold(key, np.uint64((y // STEP + row) % (ENDLESS // STEP)))
        fours = out.view(np.uint64)
        for i in lanes(len(fours)):
            fours[i] = mix(row_key + np.uint64((x // 16 + counting[i]) & ENDLESS // 16 - 1) * GOLDEN)
        for i in lanes(columns):
            out[i] = _part_of(out[i], np.uint16(grain))
    for octave in range(len(terms)):
        own, down, pace = mix(key + np.uint64(octave)), terms[octave, 2], terms[octave, 3]
        top = y * pace + np.int64(own >> _TO_PHASE)
        known = (top >> _POINT) - 1
        for row in range(rows):
            place = top + row * STEP * pace
            line = place >> _POINT
            while known <= line:
                known += 1
                _blend_line(lines[known & 1], fold(own, np.uint64(known % down)), terms[octave], x, counting, scratch)
            upper, lower, out = lines[line & 1], lines[line + 1 & 1], heights[row]
            near = np.uint16(_ease(place) * terms[octave, 4] >> 8)
            far = np.uint16(terms[octave, 4] - near)
            for i in lanes(columns):
                out[i] += np.uint16(_part_of(upper[i], far) + _part_of(lower[i], near))


@kernel
def _blend_line(line: Heights, key: Word, terms: Int64s, x: int, counting: Int64s, scratch: NDArray[np.int32]) -> None:
    """Each line has its hills in other places, so that no lattice shows."""
    before, eased, tops = scratch[0], scratch[1], scratch[2]
    across, pace = terms[0], terms[1]
    left = x * pace + np.int64(key >> _TO_PHASE)
    first, start, stride = (left >> _POINT) % across, left & (1 << _POINT) - 1, STEP * pace
    for i in lanes(len(line)):
        place = start + counting[i] * stride
        before[i], eased[i] = place >> _POINT, _ease(place)
    count = before[len(line) - 1] + 2
    for i in lanes(count):
        hill = (first + counting[i]) % across if first + count > across else first + counting[i]
        tops[i] = np.int32(mix(key + np.uint64(hill) * GOLDEN) >> _TO_HEIGHT)
    after = tops[1:]
    for i in lanes(len(line)):
        hill = np.uint32(before[i])
        line[i] = np.uint16(tops[hill] * (256 - eased[i]) + after[hill] * eased[i] >> 8)


@inline
def _part_of(part: Word, whole: Word) -> Word:
    """So many 65536ths of a number. Vector units do this for many at once."""
    return np.uint16(np.uint32(np.uint32(part) * np.uint32(whole)) >> 16)


@inline
def _ease(place: Word) -> Word:
    """The fraction of a place, from 0 to 256, slowed at both ends so that hills are round."""
    part = np.int32(place >> _POINT - 8 & 255)
    return np.int32(part * part * (768 - 2 * part)) >> 16


@kernel
def _probe(
    heights: Heights, columns: int, within: NDArray[np.uint8], probes: NDArray[np.uint32], levels: Heights
) -> None:
    places, bits, corners, across, down = probes[0], probes[1], probes[2], probes[3], probes[4]
    after, below, below_after = heights[1:], heights[columns:], heights[columns + 1 :]
    for i in lanes(len(levels)):
        at, right, left = corners[i], across[i], np.uint32(STEP - across[i])
        upper, lower = heights[at] * left + after[at] * right, below[at] * left + below_after[at] * right
        outside = np.uint16(~within[places[i]] >> bits[i] & np.uint32(1))
        levels[i] = np.uint16(upper * np.uint32(STEP - down[i]) + lower * down[i]) | outside * _OUTSIDE


@kernel
def _select(heights: Heights, low: int, span: int, nibbles: NDArray[np.uint8], cells: NDArray[np.uint8]) -> None:
    """All sums wrap at 16 bits, so one comparison tests both bounds, and a vector holds many of them."""
    columns, flat, pairs = heights.shape[1], heights.reshape(heights.size), nibbles.view(np.uint16)
    least, reach = np.uint16(low), np.uint16(span)
    for top in range(0, len(heights) - 1, _BAND):
        band = min(_BAND, len(heights) - 1 - top)
        upper, lower = flat[top * columns :], flat[(top + 1) * columns :]
        upper_next, lower_next = upper[1:], lower[1:]
        for part in range(STEP):
            near, far = np.uint16(part), np.uint16(STEP - part)
            for i in lanes(band * columns - 1):
                left = upper[i] * far + lower[i] * near
                slope, level = upper_next[i] * far + lower_next[i] * near - left, left * np.uint16(STEP) - least
                nibbles[i] = (
                    np.uint8(np.uint16(level) < reach)
                    | np.uint8(np.uint16(level + slope) < reach) << 1
                    | np.uint8(np.uint16(level + slope + slope) < reach) << 2
                    | np.uint8(np.uint16(level + slope + slope + slope) < reach) << 3
                )
            for row in range(min(band, (len(cells) - part + STEP - 1) // STEP - top)):
                source, target = pairs[row * columns >> 1 :], cells[(top + row) * STEP + part]
                for i in lanes((columns >> 1) - 2):
                    target[i] = np.uint8((source[i] | source[i] >> 4) & 255)
