"""The moves that a jumper is sure to manage. Repair, routes and distances all ask `moves_from`, and nothing else.

A *spot* is the number of a position's bit in a packed map, and `flags` holds a byte for each. The model promises less
than real physics gives. It never jumps off a ladder or through one, never drops through a platform, never steers
during a fall, and cannot make a jump lower by letting go of the key. docs/side-view.md gives the reasons.
"""

from functools import lru_cache
from math import isqrt

import numpy as np
from numpy.typing import NDArray

from cavegen.core.kernels import inline, kernel
from cavegen.core.kernels.words import Int32s

Flags = NDArray[np.uint8]
Bools = NDArray[np.bool_]
Legs = tuple[int, int, Int32s]  # spots from row to row, the height of a jump, and `spans_of` it

FITS = 1  # the body fits
GROUND = 2  # rock or a platform is under it
HOLD = 4  # it covers a ladder
DEADLY = 8  # it touches blocking terrain
SHORT_LEFT, SHORT_RIGHT = 32, 64  # it holds a ladder, too far from the next hold for a narrow hitbox
LOOSE = 128  # it hangs from a ladder's end by so little that a short hitbox falls. No move ends here
STANDS = GROUND | HOLD
AIR = FITS  # and nothing else


@lru_cache(maxsize=16)
def spans_of(height: int, reach: int, passage: int) -> Int32s:
    """For each rise from 0 to `height`, how many positions sideways a jump is sure to carry the body.

    A jump that ends higher has only a part of a level one's time in the air, of which nine tenths are counted. The
    rest of the gap is bridged by the hitbox, which is at least 0.7 of the body wide. The array is shared.
    """
    parts = [1000] + [9 * (1000 + isqrt(10**6 * (height - rise) // height)) // 20 for rise in range(1, height + 1)]
    gaps = [min(reach, (10 * part * reach + 7 * (1000 - part) * passage) // 10_000) for part in parts]
    return np.array([max(1, gap + 2 - passage) for gap in gaps], np.int32)


@inline
def too_wide(passage: int) -> int:
    """The width of the narrowest hole that a hitbox can fall into. From a passage of 4 up, the body cannot."""
    return (7 * passage + 9) // 10


def most_moves(spans: Int32s) -> int:
    """How many moves a place can have."""
    return 2 * (int(spans[0]) + len(spans) + 2)


@inline
def landing(flags: Flags, pitch: int, spot: int) -> int:
    """Where a fall from a spot ends: on ground, on a ladder, or at a deadly spot."""
    while flags[spot] == AIR or flags[spot] & LOOSE:
        spot += pitch
    return spot


@inline
def is_safe(flag: int) -> bool:
    """Whether the body fits, and lives."""
    return flag & (FITS | DEADLY) == FITS


@inline
def is_ledge(flags: Flags, pitch: int, spot: int) -> bool:
    """Whether a jumper that flies past can get onto this spot. An opening just as high as the body is too exact."""
    return flags[spot] & (GROUND | DEADLY) == GROUND and is_safe(flags[spot - pitch])


@inline
def _is_open(flags: Flags, legs: Legs, spot: int, rise: int) -> bool:
    """Whether a jump can come down on a spot, `rise` above its start, past no platform and nothing deadly."""
    pitch, height, _ = legs
    for above in range(height + 2 - rise):
        flag = flags[spot - above * pitch]
        if flag & DEADLY or (flag & GROUND and above > 0 and (above <= height - rise or flag & HOLD)):
            return False
        if not flag & FITS:
            break
    return True


@inline
def moves_from(flags: Flags, legs: Legs, spot: int, ends: Int32s, found: int) -> int:
    """Add to the `found` items of `ends` each place that one move leads to. Returns how many there are now."""
    pitch, height, _ = legs
    here = flags[spot]
    for beside, short in ((spot - 1, SHORT_LEFT), (spot + 1, SHORT_RIGHT)):
        if flags[beside] & FITS and not (here & short and flags[beside] & STANDS):
            end = landing(flags, pitch, beside)
            if not flags[end] & DEADLY or (end == beside and here & DEADLY and flags[end] & STANDS):
                ends[found] = end
                found += 1
    if here & HOLD:
        if flags[spot - pitch] & (HOLD | DEADLY) == HOLD:
            ends[found] = spot - pitch
            found += 1
        end = landing(flags, pitch, spot + pitch)
        if not here & GROUND and is_safe(flags[end]):
            ends[found] = end
            found += 1
        return found
    room, top = 0, spot - pitch  # the air above, as far as a jump may rise
    while room <= height and flags[top] == AIR:
        room += 1
        top -= pitch
    if room < height and flags[top] & FITS:
        return _onto_platform(flags, legs, spot, ends, found)
    if room == height and flags[top] & DEADLY:
        return found
    bump = -1 if flags[top] & FITS or room > height else room  # the rise at which the ceiling stops the body
    for side in (-1, 1):
        end = spot + side
        for rise in range(1, min(room, height) + 1):
            end -= pitch
            if flags[end] & GROUND and (rise == bump or flags[end - pitch] & FITS) and _is_open(flags, legs, end, rise):
                ends[found] = end
                found += 1
        if room > height and flags[spot + side] == AIR:
            found = _leaps(flags, legs, spot, side, ends, found)
    return found


@kernel
def _onto_platform(flags: Flags, legs: Legs, spot: int, ends: Int32s, found: int) -> int:
    """A jump from under platforms ends on the highest that it clears, or on a ladder that catches it."""
    pitch, height, _ = legs
    end = -1
    for rise in range(1, height + 2):
        spot -= pitch
        if flags[spot] & DEADLY:
            return found
        if not flags[spot] & FITS or rise > height:
            break
        if flags[spot] & STANDS and not flags[spot] & LOOSE:
            end = spot
            if flags[spot] & HOLD:
                break
    if end < 0:
        return found
    ends[found] = end
    return found + 1


@kernel
def _leaps(flags: Flags, legs: Legs, spot: int, side: int, ends: Int32s, found: int) -> int:
    """The jumps over a gap. A ceiling would cut them short, so all of the air that they may use must be clear."""
    pitch, height, spans = legs
    for across in range(2, spans[0] + 1):
        spot += side
        for rise in range(height + 2):
            if flags[spot - rise * pitch] != AIR:
                return found
        column = spot + side
        for rise in range(height + 1, -1, -1):  # of the ledges in a column, the highest would catch the body
            end = column - rise * pitch
            if flags[end] & (STANDS | DEADLY) or rise == 0:
                break
        if flags[end] & HOLD and flags[column] & HOLD:
            end, rise = column, 0
        if rise <= height and across <= spans[rise] and is_safe(flags[end]) and is_safe(flags[end - pitch]):
            end = landing(flags, pitch, end)
            if not flags[end] & DEADLY and landing(flags, pitch, spot) > end - side:
                ends[found] = end
                found += 1
    return found
