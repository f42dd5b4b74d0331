"""The kernel of the unbounded plane. It steps tiles with the cave engine's `step_words`.

A tile is `HEIGHT` words, one a row, with its cells in the middle 48 bits. The spare bits at each end take a halo
from the tiles beside it, so a row can be stepped `HALO` times without a look at any other tile. Tiles with their
halos are stacked into one strip, which the engine steps as a map that is one word wide.
"""

import numpy as np
from numpy.typing import NDArray

from cavegen.automaton.moore import step_words
from cavegen.formats.patterns.runs import Numbers
from cavegen.kernels import inline, kernel
from cavegen.kernels.words import ZERO, Word, Words, lanes

WIDTH, HEIGHT, HALO = 48, 64, 8
SPAN = HEIGHT + 2 * HALO  # a tile's rows in the strip
LEAD = 2  # the words at each end of the strip that `step_words` only reads

_ACROSS = np.uint64(WIDTH)
_OWN = np.uint64((1 << WIDTH) - 1 << HALO)
_LEFT_RIM, _RIGHT_RIM = np.uint64((1 << HALO) - 1 << HALO), np.uint64((1 << HALO) - 1 << WIDTH)


@inline
def _gather(tiles: Words, around: Numbers, top: int, rows: int, out: Words) -> None:
    left, middle, right = tiles[around[0], top:], tiles[around[1], top:], tiles[around[2], top:]
    for i in lanes(rows):
        out[i] = left[i] >> _ACROSS | middle[i] | right[i] << _ACROSS


@inline
def _keep(stepped: Words, old: Words, new: Words, rows: int) -> Word:
    """Store rows without their halo, and return the columns in which they changed."""
    changed = ZERO
    for i in range(rows):
        word = stepped[i] & _OWN
        new[i] = word
        changed |= word ^ old[i]
    return changed


@inline
def _wake(awake: NDArray[np.bool_], around: Numbers, changed: Word) -> None:
    if changed != ZERO:
        awake[around[1]] = True
        if changed & _LEFT_RIM != ZERO:
            awake[around[0]] = True
        if changed & _RIGHT_RIM != ZERO:
            awake[around[2]] = True


@kernel
def step_tiles(
    table: int,
    steps: int,
    tiles: Words,
    around: Numbers,
    chosen: Numbers,
    out: Words,
    awake: NDArray[np.bool_],
    scratch: Words,
) -> None:
    """Write the chosen tiles, up to `HALO` steps on, into `out`, and mark in `awake` each tile that sees a change.

    `around[tile]` is the 3x3 block of tiles centred on one. `scratch[4, n]` sets the length of a strip.
    """
    batch = (scratch.shape[1] - 2 * LEAD) // SPAN
    for first in range(0, len(chosen), batch):
        some = chosen[first : first + batch]
        size = len(some) * SPAN + 2 * LEAD
        now, then = scratch[0, :size], scratch[1, :size]
        for place in range(len(some)):
            block, strip = around[some[place]], now[LEAD + place * SPAN :]
            _gather(tiles, block[0], HEIGHT - HALO, HALO, strip)
            _gather(tiles, block[1], 0, HEIGHT, strip[HALO:])
            _gather(tiles, block[2], 0, HALO, strip[HALO + HEIGHT :])
        for _ in range(steps):
            step_words(table, now, 1, then[LEAD : size - LEAD], scratch[2], scratch[3])
            now, then = then, now
        for place in range(len(some)):
            tile, stepped = some[place], now[LEAD + place * SPAN + HALO :]
            block, old, new, rim = around[tile], tiles[tile], out[tile], HEIGHT - HALO
            top = _keep(stepped, old, new, HALO)
            middle = _keep(stepped[HALO:], old[HALO:], new[HALO:], rim - HALO)
            bottom = _keep(stepped[rim:], old[rim:], new[rim:], HALO)
            _wake(awake, block[0], top)
            _wake(awake, block[1], top | middle | bottom)
            _wake(awake, block[2], bottom)
