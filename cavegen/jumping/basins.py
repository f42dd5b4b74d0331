"""Where liquid settles in a cave that is seen from the side.

A *basin* is a piece of the floor at or below some row. Filled up to that row it is level, and cannot leak. The rows are
joined from the bottom up, and each cell gets the height of the tide that first fills its basin so far.
"""

import numpy as np
from numpy.typing import NDArray

from cavegen.connect.bitmaps import Bitmap, bitmap, set_bit
from cavegen.connect.labelling import find_root
from cavegen.core.grid import Grid, count
from cavegen.core.kernels import choose, itemwise
from cavegen.core.kernels.words import LAST_BIT, ONE, ZERO, Int32s, Words, lowest_bit

DRY = 2**31 - 1  # the tide of a cell that none fills
PUDDLE = 30  # counted into each basin's cells, so that a tide fills few basins well rather than all with a film


class Basins:
    """The runs of floor in each row, and the tide that fills each. Only basins that lie wholly in `room` ever fill.

    The larger the `spread`, the fewer basins take it all. They stop `freeboard` rows below their brim.
    """

    def __init__(self, grid: Grid, floor: Words, room: Words, key: np.uint64, spread: int, freeboard: int) -> None:
        self.grid, most = grid, count(floor & ~grid.shifted(floor, 1, -1))
        self.starts, self.ends, self.tides, slowness, basin, above, volumes = np.zeros((7, most), np.int32)
        rows, luck, runs = np.zeros(grid.height + 1, np.int32), int(key) >> 34, (self.starts, self.ends)
        choose(_list_runs, 4 * most)(floor.ravel(), grid.stride, *runs, rows)
        choose(_rate_runs, 4 * most)((floor & ~room).ravel(), *runs, luck, min(spread, 255), slowness)
        choose(_rise, 5 * most)(*runs, rows, grid.pitch, freeboard, slowness, basin, above, volumes, self.tides)

    def holding(self, cells: int) -> Words:
        """What the tide fills that comes nearest to so many cells; and some, if any basin holds any."""
        order = self.tides.argsort()
        tides, held = self.tides[order], (self.ends - self.starts)[order].cumsum()
        if not (cells and (wet := int(tides.searchsorted(np.int32(DRY))))):
            return self.grid.empty()
        tide = tides[min(int(held.searchsorted(cells)), wet - 1)]
        low, high = tides.searchsorted(tide), tides.searchsorted(tide, "right")
        return self._cells_of(order[: low if low and cells - held[low - 1] < held[high - 1] - cells else high])

    def brimful(self) -> Words:
        """What the highest tide fills."""
        return self._cells_of(np.flatnonzero(self.tides < DRY))

    def _cells_of(self, runs: NDArray[np.intp]) -> Words:
        cells = self.grid.empty()
        choose(_fill_runs, 5 * len(runs))(self.starts[runs], self.ends[runs], bitmap(cells))
        return cells


@itemwise
def _list_runs(floor: Words, stride: int, starts: Int32s, ends: Int32s, rows: Int32s) -> None:
    """`rows` gets the number of each row's first run. No run goes past the spare bit at the end of a row."""
    edges, carry = 0, ZERO
    for index in range(len(floor)):
        word, carry = floor[index] ^ (floor[index] << ONE | carry), floor[index] >> LAST_BIT
        while word:
            (ends if edges & 1 else starts)[edges >> 1] = 64 * index + lowest_bit(word)
            edges, word = edges + 1, word & word - ONE
        rows[index // stride + 1] = edges >> 1


@itemwise
def _rate_runs(barred: Words, starts: Int32s, ends: Int32s, luck: int, spread: int, slowness: Int32s) -> None:
    """How slowly each run would fill on its own: by luck, or never if it has a barred cell."""
    for run in range(len(starts)):
        slowness[run] = (1 + (((starts[run] ^ luck) * 0x9E3779B1 >> 12 & 0xFFFFFFF) * 0x9E3779B1 >> 24) % spread) ** 2
    run = 0
    for index in range(len(barred)):
        word = barred[index]
        while word:
            while ends[run] <= 64 * index + lowest_bit(word):
                run += 1
            slowness[run], word = DRY, word & word - ONE


@itemwise
def _fill_runs(starts: Int32s, ends: Int32s, cells: Bitmap) -> None:
    for run in range(len(starts)):
        for bit in range(starts[run], ends[run]):
            set_bit(cells, bit)


@itemwise
def _rise(
    starts: Int32s, ends: Int32s, rows: Int32s, pitch: int, freeboard: int,
    slowness: Int32s, basin: Int32s, above: Int32s, volumes: Int32s, tides: Int32s,
) -> None:  # fmt: skip
    """Runs are joined in a union-find forest. A basin fills as readily as its luckiest hollow, unless one is dry."""
    height = len(rows) - 1
    for run in range(len(starts)):
        basin[run], above[run], volumes[run] = run, run, ends[run] - starts[run]
    for y in range(height - 1, -1 - freeboard, -1):
        below = rows[max(y, 0) + 1]
        last = rows[y + 2] if 0 <= y < height - 1 else below
        for run in range(rows[max(y, 0)], rows[max(y + 1, 0)]):
            while below < last and ends[below] - pitch <= starts[run]:
                below += 1
            other = below
            while other < last and starts[other] - pitch < ends[run]:
                root = find_root(basin, other)
                if root != run:
                    basin[root] = above[root] = run
                    volumes[run] += volumes[root]
                    own = slowness[root] if other == below and slowness[run] < DRY else slowness[run]
                    slowness[run] = DRY if max(own, slowness[root]) == DRY else min(own, slowness[root])
                other += 1
        if y + freeboard < height:
            for run in range(rows[y + freeboard], rows[y + freeboard + 1]):
                root = find_root(basin, run)
                tides[run] = min((volumes[root] + PUDDLE) * slowness[root], DRY - (slowness[root] < DRY))
    for y in range(height):  # the rows under one that fills do so just before it, so a tide adds little at a time
        for run in range(rows[y + 1] - 1, rows[y] - 1, -1):
            over = tides[above[run]]
            tides[run] = min(tides[run], max(over - (above[run] < rows[y] and over < DRY), 0))
