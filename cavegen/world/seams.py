"""Where chunks overlap, one's tunnel can touch another's floor by a corner. Neither can see that alone."""

from cavegen.automaton.grid import Cells, grid_of
from cavegen.connect.bodies import covered_by

CORNER_ROUNDS = 6


def opened_corners(cells: Cells, passage: int) -> Cells:
    """The floor with its checkerboards opened.

    All are opened at once, in a fixed number of rounds, so a cell depends only on those within `passage + 1` a round,
    and comes out the same in every window.
    """
    grid = grid_of(cells.shape)
    floor = grid.pack(cells)
    for _ in range(CORNER_ROUNDS):
        right, below = grid.shifted(floor, 1, 1), grid.shifted(floor, 0, 1)
        blocks = (floor ^ right) & (floor ^ below) & (right ^ grid.shifted(right, 0, 1))
        if not blocks.any():
            break
        # The body on the upper floor cell moves one cell sideways, over the wall beside it.
        moved = grid.shifted(blocks & floor, 1, passage - 2) | blocks & right
        floor |= covered_by(grid, grid.shifted(moved, 0, passage - 1), passage)
        cells = grid.unpack(floor)
    return cells
