"""Maps packed 64 cells to a word.

Bit `x % 64` of `words[y, x // 64]` is cell (x, y). Each row ends in at least one spare bit, always clear, so the
whole array can be read as one string of bits in which no run of cells crosses from a row into the next.
"""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cavegen.core.errors import CavegenError
from cavegen.core.kernels import choose, if_compiled, kernel, runs_compiled
from cavegen.core.kernels.words import ONE, Word, Words, lanes, popcount, unpack_rows
from cavegen.core.limits import check_size

Cells = NDArray[np.bool_]
Point = tuple[int, ...]
FEW_POINTS = 64  # are set quicker one by one
KEPT_MASK_WORDS = 1 << 15
FEW_WORDS = 200  # Python handles so many sooner, as one integer, than numpy does
LARGE_CELLS = 1 << 15
_BYTE, _TRUTH = np.dtype(np.uint8), np.dtype(np.bool_)  # a view is made sooner from these than from the types


class Grid:
    """The geometry of packed maps of one shape, `(height, width)` or `(depth, height, width)`. Use `grid_of`."""

    def __init__(self, shape: tuple[int, ...], wrap: bool) -> None:
        self.shape = shape
        self.wrap = wrap
        self.height, self.width = shape[-2:]
        self.stride = self.width // 64 + 1
        self.pitch = 64 * self.stride
        self.word_shape = (*shape[:-1], self.stride)
        self.axes = range(len(shape))
        self.geometry = (self.width, self.height, self.pitch, int(wrap))
        self._masks: dict[tuple[int, int], Words] = {}
        if self.width * self.height > LARGE_CELLS:
            _keep_freed_memory()

    def empty(self) -> Words:
        """A packed map with no cell set."""
        return np.zeros(self.word_shape, np.uint64)

    def pack(self, cells: NDArray[np.bool_ | np.uint8]) -> Words:
        """Pack cells of this shape; any value but 0 is set."""
        words = self.empty()
        words.view(_BYTE)[..., : (self.width + 7) // 8] = np.packbits(cells, -1, "little")
        return words

    def unpack(self, words: Words, inverted: bool = False) -> Cells:
        """The cells of a packed map, or those that are not set, as a new array."""
        if runs_compiled():
            cells = np.empty((*words.shape[:-1], self.width), _TRUTH)
            if if_compiled(_unpack)(words.ravel(), words.shape[-1], cells.ravel(), self.width, int(inverted)):
                return cells
        return np.unpackbits((~words if inverted else words).view(_BYTE), -1, self.width, "little").view(_TRUTH)

    def words_of(self, points: Sequence[Sequence[int]]) -> Words:
        """A packed map with just these points set. They must lie on it."""
        if len(points) <= FEW_POINTS:
            cells = (words := self.empty()).ravel().view(np.uint8).data
            for bit in map(self.bit_of, points):
                cells[bit >> 3] |= 1 << (bit & 7)
            return words
        words, bits = self.empty(), np.array([*map(self.bit_of, points)], np.int64)
        np.bitwise_or.at(words.ravel().view(np.uint8), bits >> 3, (1 << (bits & 7)).astype(np.uint8))
        return words

    def invert(self, words: Words) -> Words:
        """The cells that are not set."""
        if words.size <= KEPT_MASK_WORDS:
            return words ^ self.interior(0)
        inverse = ~words
        inverse[..., -1] &= _columns(self.stride, 0, self.width)[-1]
        return inverse

    def inside(self, words: Words, border: int) -> Words:
        """A copy without the outer `border` cells."""
        return words & self.interior(border)

    def interior(self, border: int, passage: int = 1) -> Words:
        """The cells inside a border or, with `passage`, the positions there. The array is shared: do not change it."""
        if (mask := self._masks.get((border, passage))) is None:
            far = border + (0 if self.wrap else passage - 1)
            mask = self.empty()
            rows = tuple(slice(border, max(0, side - far)) for side in self.shape[:-1])
            mask[rows] = _columns(self.stride, border, self.width - far)
            if mask.size <= KEPT_MASK_WORDS:
                self._masks[border, passage] = mask
        return mask

    def shifted(self, words: Words, axis: int, by: int) -> Words:
        """A map whose cell `i` along an array axis is cell `i + by` of `words`: clear beyond an edge, or wrapped."""
        if not self.wrap:
            return self._slid(words, axis, by)
        by %= self.shape[axis]
        return self._slid(words, axis, by) | self._slid(words, axis, by - self.shape[axis])

    def cropped(self, words: Words, left: int, top: int, part: "Grid") -> Words:
        """The part of a flat map whose top-left cell is (left, top), as a map of its own."""
        return part.inside(self._slid(words, 1, left)[top : top + part.height, : part.stride], 0)

    def point_of(self, bit: int) -> Point:
        """The point `(x, y)` or `(x, y, z)` of a bit's index in the packed array."""
        row, x = divmod(int(bit), self.pitch)
        return (x, row) if len(self.shape) == 2 else (x, row % self.height, row // self.height)

    def bit_of(self, point: Sequence[int]) -> int:
        """The index of a point's bit in the packed array."""
        row = point[1] if len(point) == 2 else point[1] + point[2] * self.height
        return row * self.pitch + point[0]

    def holds(self, words: Words, point: Sequence[int]) -> bool:
        """Whether a point lies on the map and is set."""
        for place, side in zip(point, reversed(self.shape), strict=True):
            if not 0 <= place < side:
                return False
        word, bit = divmod(self.bit_of(point), 64)
        return bool(words.item(word) >> bit & 1)

    def first(self, words: Words) -> Point:
        """The first set cell in reading order. There must be one."""
        index = int(words.astype(np.bool_).argmax())
        word = words.item(index)
        return self.point_of(64 * index + (word & -word).bit_length() - 1)

    def _slid(self, words: Words, axis: int, by: int) -> Words:
        moved = self.empty()
        if abs(by) >= self.shape[axis]:
            return moved
        if axis != len(self.shape) - 1:
            source, target = (words, moved) if axis == 0 else (words.swapaxes(0, axis), moved.swapaxes(0, axis))
            if by > 0:
                target[:-by] = source[by:]
            else:
                target[-by:] = source[: by or None]
            return moved
        last = _columns(self.stride, 0, self.width)[-1]
        choose(_slide_bits, 10 + words.size / 200)(words.ravel(), moved.ravel(), by, self.stride, last)
        if abs(by) > self.pitch - self.width:  # far enough to bring in cells of another row
            moved &= _columns(self.stride, max(0, -by), self.width - max(0, by))
        return moved


@kernel
def _slide_bits(source: Words, target: Words, by: int, stride: int, last: Word) -> None:
    """Bit `i` of `target`, which is clear, takes bit `i + by` of `source`. The last word of each row is masked."""
    skip, near, far = abs(by) >> 6, np.uint64(abs(by) & 63), np.uint64(~abs(by) & 63)
    if by > 0:
        here, after = source[skip:], source[skip + 1 :]
        for i in lanes(len(after)):
            target[i] = here[i] >> near | after[i] << ONE << far
        target[len(after)] = source[-1] >> near
    else:
        here, after = source[1:], target[skip + 1 :]
        for i in lanes(len(after)):
            after[i] = here[i] << near | source[i] >> ONE >> far
        target[skip] = source[0] << near
    ends = target[stride - 1 :: stride]
    for i in lanes(len(ends)):
        ends[i] &= last


@lru_cache(maxsize=32)
def grid_of(shape: tuple[int, ...], wrap: bool = False) -> Grid:
    """The grid for arrays of this shape."""
    return Grid(shape, wrap)


def count(words: Words) -> int:
    """How many cells are set."""
    if runs_compiled() and (cells := if_compiled(_count)(words.ravel())) is not None:
        return cells
    if words.size <= FEW_WORDS:
        return int.from_bytes(words.tobytes(), "little").bit_count()
    return int(np.bitwise_count(words).sum())


@kernel
def _count(words: Words) -> int:
    cells = 0
    for index in range(len(words)):
        cells += popcount(words[index])
    return cells


@kernel
def _unpack(words: Words, stride: int, cells: Cells, width: int, flip: int) -> bool:
    unpack_rows(words, stride, cells, width, flip)
    return True


def same(words: Words, others: Words) -> bool:
    """Whether two packed maps of one grid have the same cells."""
    return words.tobytes() == others.tobytes() if words.size <= KEPT_MASK_WORDS // 8 else np.array_equal(words, others)


def as_cells(given: ArrayLike, name: str = "cells") -> Cells:
    """A user's array of truth values or of 0 and 1 as `bool[y, x]` or `bool[z, y, x]`, copied only if need be."""
    try:
        cells = np.asarray(given)
    except ValueError:
        raise CavegenError(f"The rows of {name} must all have the same length.") from None
    if cells.ndim not in (2, 3):
        raise CavegenError(f"{name} must be an array [y, x] or [z, y, x], not one of shape {cells.shape}.")
    check_size(*reversed(cells.shape))
    if cells.dtype != np.bool_ and (cells.dtype.kind not in "iuf" or not ((cells == 0) | (cells == 1)).all()):
        raise CavegenError(f"{name} must hold only True and False, or 1 and 0. Compare first, as in `array > 0`.")
    return cells.astype(np.bool_, copy=False)


@cache
def _keep_freed_memory() -> None:
    """Free one block, untouched, of the largest size that glibc learns from. It then keeps up to 62 MB for reuse.

    Otherwise each stage hands its arrays back to the system, and the next spends a third of its time on page faults.
    """
    np.empty(31 << 20, np.uint8)


@lru_cache(maxsize=256)
def _columns(stride: int, start: int, stop: int) -> Words:
    """One packed row with the columns from `start` up to `stop` set."""
    bits = max(0, (1 << max(stop, 0)) - (1 << start))
    return np.frombuffer(bits.to_bytes(8 * stride, "little"), np.uint64)
