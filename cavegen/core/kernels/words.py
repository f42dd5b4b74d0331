"""Operations on 64-bit words. The compiler swaps those that are not marked `inline` for machine instructions."""

from collections.abc import Iterable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from cavegen.core.kernels.listing import inline

Words = NDArray[np.uint64]
Int32s = NDArray[np.int32]
Int64s = NDArray[np.int64]
UInt32s = NDArray[np.uint32]
Word = Any  # one uint64 or, in a plain loop over `lanes`, an array of them
Array = TypeVar("Array", bound=NDArray[Any])

ZERO = np.uint64(0)
ONE = np.uint64(1)
LAST_BIT = np.uint64(63)
ALL = np.uint64(2**64 - 1)
UNSIGNED = 2**62 - 1  # `index & UNSIGNED` is known not to be negative, which makes indexing and division quicker


def popcount(word: Word) -> int:
    """How many bits are set."""
    return int(word).bit_count()


def lowest_bit(word: Word) -> int:
    """The index of the lowest set bit of a word that is not zero."""
    return (int(word) & -int(word)).bit_length() - 1


def is_compiled() -> bool:
    """Whether the calling kernel runs compiled. It may choose between two ways to the same result by this."""
    return False


def lanes(count: int) -> Iterable[Any]:
    """`range(count)` for a loop whose turns are independent. Plain, it is one turn that numpy does all at once."""
    return (slice(0, count),)


def unchecked(array: Array) -> Array:
    """A flat, contiguous array, for a hot loop that only reads and writes single items at indexes of 0 or more.

    Compiled, it is a bare pointer, which spares each access numba's test for a negative index.
    """
    return array


def add_four(target: UInt32s, place: int, base: int, offsets: Int32s, first: int) -> None:
    """Write `base` plus each of four offsets, from `first` on, to `target` from `place` on. Both are `unchecked`."""
    for lane in range(4):
        target[place + lane] = base + offsets[first + lane]


def unpack_rows(words: Words, stride: int, cells: NDArray[Any], width: int, flip: int) -> None:
    """Cut flat `words` into rows of `stride`, and write the first `width` bits of each to flat `cells`, as 0 or 1.

    With a `flip` of 1, each is inverted. Cells past a row's last word are 0.
    """
    rows = np.unpackbits((~words if flip else words).view(np.uint8).reshape(-1, 8 * stride), 1, width, "little")
    np.asarray(cells)[: rows.size] = rows.ravel()


@inline
def spread(bits: int, index: int) -> Word:
    """A word that is all copies of one bit of `bits`."""
    return ZERO - np.uint64((bits >> index) & 1)


@inline
def below(index: int) -> Word:
    """The bits below `index`, which is 0 to 63."""
    return (ONE << np.uint64(index)) - ONE


@inline
def add_bits(a: Word, b: Word, c: Word) -> tuple[Word, Word]:
    """Add three bits in each of 64 lanes: the ones and the twos of the sums."""
    odd = a ^ b
    return odd ^ c, (a & b) | (odd & c)


@inline
def pick(condition: Word, if_set: Word, if_clear: Word) -> Word:
    """Choose between two bits in each of 64 lanes."""
    return if_clear ^ (condition & (if_set ^ if_clear))
