"""Keeps solid things out of the way, by looking only at what is round each.

A solid thing takes away a square of positions. If those round that square are still in one piece, then so is the whole
cave. Every thing also keeps one position for itself, under whose body no solid thing may be put later.
"""

import numpy as np
from numpy.typing import NDArray

from cavegen.connect.bitmaps import Geometry, bit_at
from cavegen.core.kernels import inline, itemwise, kernel

Ways = NDArray[np.uint8]  # for each cell in reading order, these two flags:
STAND = 1  # a body gets to this position
RESERVED = 2  # no solid thing may stand on this cell


@kernel
def make_way(ways: Ways, geometry: Geometry, passage: int, x: int, y: int, solid: bool) -> bool:
    """Whether a thing can be got at here, and cuts nothing off. If so, it is noted."""
    if solid and (ways[y * geometry[0] + x] & RESERVED or _arcs_round(ways, geometry, passage, x, y) != 1):
        return False
    return reserve_stand(ways, geometry, passage, x, y, solid)


@itemwise
def reserve_stand(ways: Ways, geometry: Geometry, passage: int, x: int, y: int, solid: bool) -> bool:
    """Keep a position over a thing or, if it is solid, at its side. False if there is none."""
    if solid:
        flag_square(ways, geometry, passage, x - passage + 1, y - passage + 1, 0, STAND)
    for step in range(4 * passage + 4 if solid else passage * passage):
        dx, dy = _round_square(step, passage) if solid else (-(step % passage), -(step // passage))
        if (not solid or step % (passage + 1)) and _is_stand(ways, geometry, x + dx, y + dy):
            flag_square(ways, geometry, passage, x + dx, y + dy, RESERVED, 0)
            return True
    return False


@kernel
def _arcs_round(ways: Ways, geometry: Geometry, passage: int, x: int, y: int) -> int:
    """Into how many pieces the positions fall that lie round those over a cell. A corner alone touches none of them."""
    ring, arcs, whole = 4 * passage + 4, 0, True
    for step in range(ring):
        dx, dy = _round_square(step, passage)
        if not _is_stand(ways, geometry, x + dx, y + dy):
            whole = False
            continue
        next_x, next_y = _round_square((step + 1) % ring, passage)
        last_x, last_y = _round_square((step + ring - 1) % ring, passage)
        if not _is_stand(ways, geometry, x + next_x, y + next_y):
            arcs += step % (passage + 1) > 0 or _is_stand(ways, geometry, x + last_x, y + last_y)
    return 1 if whole else arcs


@inline
def _round_square(step: int, passage: int) -> tuple[int, int]:
    """The way from a cell to each position round those that cover it, clockwise from the top-left corner."""
    side, along = divmod(step, passage + 1)
    if side < 2:
        return (along - passage, -passage) if side == 0 else (1, along - passage)
    return (1 - along, 1) if side == 2 else (-passage, 1 - along)


@inline
def _cell_at(geometry: Geometry, x: int, y: int) -> int:
    """The number of a cell, in reading order; -1 beyond an edge that does not wrap."""
    width, height, _, wrap = geometry
    return bit_at((width, height, width, wrap), x, y)


@inline
def _is_stand(ways: Ways, geometry: Geometry, x: int, y: int) -> bool:
    cell = _cell_at(geometry, x, y)
    return cell >= 0 and bool(ways[cell] & STAND)


@itemwise
def flag_square(ways: Ways, geometry: Geometry, side: int, left: int, top: int, raised: int, lowered: int) -> None:
    """Raise some flags and lower others, in a square of cells."""
    for y in range(top, top + side):
        for x in range(left, left + side):
            cell = _cell_at(geometry, x, y)
            if cell >= 0:
                ways[cell] = (ways[cell] | raised) & ~lowered
