"""About how far each spot is from the places of other groups than one's own. It steers the search for a way.

The map is cut into blocks. Each block notes its two nearest groups, since one of them may be the searcher's.
"""

from typing import NamedTuple

import numpy as np

from cavegen.core.kernels import choose, inline, itemwise
from cavegen.core.kernels.words import Int32s

BLOCK_BITS = 2
NOWHERE = 1 << 16  # blocks


class Bearings(NamedTuple):
    """For each block, the nearest group and the next, and how many blocks away each is."""

    nearest: Int32s
    near: Int32s
    second: Int32s
    far: Int32s
    pitch: int


def bearings_of(pitch: int, rows: int, spots: Int32s, group_at: Int32s) -> Bearings:
    """Those of the places at these spots. Group 0 is none."""
    nearest, near, second, far = np.full((4, _block_of(pitch, (rows + (1 << BLOCK_BITS)) * pitch)), NOWHERE, np.int32)
    nearest[:] = second[:] = 0
    choose(_sweep, 8 * len(near))(bearings := Bearings(nearest, near, second, far, pitch), spots, group_at)
    return bearings


@inline
def blocks_to_other(bearings: Bearings, spot: int, own: int) -> int:
    """How far the nearest place is whose group is not `own`."""
    block = _block_of(bearings.pitch, spot)
    return bearings.far[block] if bearings.nearest[block] == own else bearings.near[block]  # type: ignore[no-any-return]


@inline
def _block_of(pitch: int, spot: int) -> int:
    return (spot // pitch >> BLOCK_BITS) * (pitch >> BLOCK_BITS) + (spot % pitch >> BLOCK_BITS)


@itemwise
def _sweep(bearings: Bearings, spots: Int32s, group_at: Int32s) -> None:
    """Each block learns from those above it and to its left, and then from those below it and to its right."""
    nearest, near, second, far, pitch = bearings
    for spot in spots:
        if group_at[spot]:
            _offer(bearings, _block_of(pitch, spot), group_at[spot], 0)
    blocks, width = len(near), pitch >> BLOCK_BITS
    for way in (1, -1):
        for count in range(1, blocks):
            block = count if way > 0 else blocks - 1 - count
            for back in (1 if count % width else 0, width if count >= width else 0):
                other = block - way * back
                _offer(bearings, block, nearest[other], near[other] + 1)
                _offer(bearings, block, second[other], far[other] + 1)


@inline
def _offer(bearings: Bearings, block: int, group: int, distance: int) -> None:
    nearest, near, second, far, _ = bearings
    if distance < near[block]:
        if group != nearest[block]:
            second[block], far[block] = nearest[block], near[block]
        nearest[block], near[block] = group, distance
    elif distance < far[block] and group != nearest[block]:
        second[block], far[block] = group, distance
