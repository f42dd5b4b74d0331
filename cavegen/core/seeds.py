"""Seeds, and the hashes that stand in for a random generator: the same on every system, with no state."""

import hashlib
import os
import re
import struct
from collections.abc import Iterator
from itertools import count
from typing import SupportsIndex

import numpy as np

from cavegen.core.errors import CavegenError, is_whole
from cavegen.core.kernels import inline
from cavegen.core.kernels.words import Word

Seed = int | str

MAX_SEED_DIGITS = 4000  # Python refuses to convert between text and much longer integers
GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_MIX_1, _MIX_2 = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_SHIFT_1, _SHIFT_2, _SHIFT_3 = np.uint64(30), np.uint64(27), np.uint64(31)
_INTEGER = re.compile(rf"0|-?[1-9][0-9]{{0,{MAX_SEED_DIGITS - 1}}}")
_LONG = 10**MAX_SEED_DIGITS


def as_seed(given: SupportsIndex | str | None) -> Seed:
    """The one spelling of a seed: "42" is 42. With none given, one is drawn."""
    if given is None:
        return int.from_bytes(os.urandom(4), "little")
    if isinstance(given, str):
        if re.search("[\ud800-\udfff]", given):
            raise CavegenError(f"The seed {given!r} holds bytes that are not text. Type it as UTF-8.")
        return int(given) if _INTEGER.fullmatch(given) else given
    if type(given) is not int and not is_whole(given):
        raise CavegenError(f"A seed is a whole number or text, not {given!r}.")
    number = given.__index__()
    if abs(number) < _LONG:
        return number
    from decimal import Decimal

    return format(Decimal(number), "f")


def stream_key(seed: Seed, stage: str) -> np.uint64:
    """The key of one stage's own stream of hashes."""
    return np.uint64(int.from_bytes(hashlib.blake2b(f"{stage}:{seed}".encode(), digest_size=8).digest(), "little"))


def as_word(number: int) -> np.uint64:
    """An integer of any sign and size, modulo 2^64."""
    return np.uint64(number & (2**64 - 1))


@inline
def mix(word: Word) -> Word:
    """Scramble a word, or an array of them, one to one: the finaliser of SplitMix64."""
    word = (word ^ word >> _SHIFT_1) * _MIX_1
    word = (word ^ word >> _SHIFT_2) * _MIX_2
    return word ^ word >> _SHIFT_3


@inline
def fold(key: Word, value: Word) -> Word:
    """A key that also depends on `value`. Fold in each coordinate in turn to hash a place."""
    return mix(key + value * GOLDEN)


class Dice:
    """A stage's few large choices, one after another: each is a hash of the seed, the stage and its turn."""

    def __init__(self, seed: Seed, stage: str) -> None:
        self._name, self._throws = f"{stage}:{seed}:".encode(), self._hashes()

    def below(self, limit: int) -> int:
        """A whole number from 0 up to `limit`, without it. `limit` is far below 2^32."""
        return next(self._throws) % limit

    def _hashes(self) -> Iterator[int]:
        for turn in count():
            yield from struct.unpack("<16I", hashlib.blake2b(b"%b%d" % (self._name, turn)).digest())
