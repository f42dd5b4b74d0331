"""The starting noise. Each cell has a 12-bit hash of key, x and y, and is wall if that is below its threshold."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cavegen.core.grid import Grid, grid_of
from cavegen.core.kernels import choose, inline, kernel
from cavegen.core.kernels.threads import in_bands
from cavegen.core.kernels.words import ZERO, Word, Words, below, lanes, spread
from cavegen.core.seeds import GOLDEN, fold, mix

BITS = 12
CERTAIN = 1 << BITS  # the threshold of a chance of 1
Thresholds = NDArray[np.int16]

_A, _B, _C = np.uint64(24), np.uint64(16), np.uint64(37)
# Times this, the lowest bits of a word's eight bytes all land in its highest byte.
_LOWEST_BITS, _GATHER, _HIGHEST_BYTE = np.uint64(0x0101010101010101), np.uint64(0x0102040810204080), np.uint64(56)
_NEVER, _ALWAYS = np.int16(0), np.int16(CERTAIN)
_UN_A, _UN_C = np.uint64(64 - 24), np.uint64(64 - 37)


def random_walls(grid: Grid, key: np.uint64, threshold: int | Thresholds, x: int = 0, y: int = 0) -> Words:
    """The packed fill of a grid whose first cell is at (x, y), with x a multiple of 64.

    `threshold` is one number, or one for each cell. Those must fit 16 bits, and are clipped to what a chance can be.
    """
    words = np.empty(grid.word_shape, np.uint64)
    if len(grid.shape) == 3:
        for z, layer_key in enumerate(fold(key, np.arange(grid.shape[0], dtype=np.uint64))):
            layer_threshold = threshold if isinstance(threshold, int) else threshold[z]
            words[z] = random_walls(grid_of(grid.shape[1:]), layer_key, layer_threshold, x, y)
        return words
    column, row = x // 64, (y + 2**63) % 2**64 - 2**63
    if isinstance(threshold, int):
        fill = choose(fill_evenly, 300 + 2 * words.size)

        def fill_band(top: int, bottom: int) -> None:
            fill(words, key, column, row, top, bottom, threshold, grid.width)

        in_bands(fill_band, grid.height, 2 * words.size)
        return words
    padded = np.zeros((grid.height, grid.pitch), np.int16)
    padded[:, : grid.width] = threshold
    halves, planes = np.empty((2, padded.size), np.uint8), np.empty((BITS + 1, words.size), np.uint64)
    choose(_fill_unevenly, 300 + 2 * words.size)(words, key, column, row, padded.ravel(), halves, planes)
    return words


@kernel
def _number_words(words: Words, key: Word, column: int, row: int, top: int) -> None:
    """Give each word a number that stands for its key and place."""
    first = words[:, 0]
    for y in range(len(first)):
        first[y] = top + y
    for i in lanes(len(first)):
        first[i] = fold(key, np.uint64(np.int64(row)) + first[i]) + np.uint64(np.int64(column)) * GOLDEN
    for y in range(len(first)):
        number = first[y]
        for x in range(1, words.shape[1]):
            words[y, x] = number = number + GOLDEN


@inline
def _hashed_below(number: Word, threshold: Any) -> Word:
    """Compare 64 hashes with their thresholds, a bit plane at a time from the lowest.

    The planes come from xoroshiro128+, which needs no multiplication and so vectorises on any CPU.
    """
    first = mix(number)
    second = first * GOLDEN ^ number
    less = first & ZERO
    for bit in range(BITS):
        plane = first + second
        less = (plane & less) | (threshold[bit] & (plane | less))
        second = second ^ first
        first = (first << _A | first >> _UN_A) ^ second ^ second << _B
        second = second << _C | second >> _UN_C
    return less | threshold[BITS]


@kernel
def _fill_unevenly(
    words: Words, key: Word, column: int, row: int, thresholds: NDArray[np.int16], halves: NDArray[np.uint8],
    planes: Words,
) -> None:  # fmt: skip
    """The thresholds are split into their low and high bytes, and then packed, a plane for each bit."""
    _number_words(words, key, column, row, 0)
    low, high = halves[0], halves[1]
    for i in lanes(len(thresholds)):
        low[i] = clipped = np.minimum(np.maximum(thresholds[i], _NEVER), _ALWAYS)
        high[i] = clipped >> 8
    for bit in range(BITS + 1):
        half, plane, shift = halves[bit >> 3].view(np.uint64), planes[bit].view(np.uint8), np.uint64(bit & 7)
        for i in lanes(len(half)):
            plane[i] = (half[i] >> shift & _LOWEST_BITS) * _GATHER >> _HIGHEST_BYTE
    flat = words.reshape(words.size)
    for i in lanes(len(flat)):
        flat[i] = _hashed_below(flat[i], planes[:, i])


@kernel
def fill_evenly(
    rows: Words, key: Word, column: int, row: int, top: int, bottom: int, threshold: int, width: int
) -> None:
    """Fill rows `top` to `bottom` with one chance. The map's first word is at `column` and `row`."""
    words = rows[top:bottom]
    _number_words(words, key, column, row, top)
    t = threshold
    planes = (
        spread(t, 0), spread(t, 1), spread(t, 2), spread(t, 3), spread(t, 4), spread(t, 5), spread(t, 6),
        spread(t, 7), spread(t, 8), spread(t, 9), spread(t, 10), spread(t, 11), spread(t, 12),
    )  # fmt: skip
    flat = words.reshape(words.size)
    for i in lanes(len(flat)):
        flat[i] = _hashed_below(flat[i], planes)
    last = words[:, -1]
    for i in lanes(len(last)):
        last[i] &= below(width & 63)
