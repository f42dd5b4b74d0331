"""Flood fill: the parts of a packed map that are joined side to side."""

import numpy as np
from numpy.typing import NDArray

from cavegen.connect.labelling import (
    QUEUE,
    RunTable,
    flip_runs,
    label,
    link_band,
    list_runs,
    number_pieces,
    piece_at,
    strip_of,
)
from cavegen.core.grid import Grid, Point
from cavegen.core.kernels import choose
from cavegen.core.kernels.threads import band_count, in_bands
from cavegen.core.kernels.words import Int64s, Words
from cavegen.core.lazy import lazy


class Regions:
    """The regions of a map, numbered from 0. Most of a cave is one `main` region, so only the others are listed."""

    def __init__(self, grid: Grid, words: Words) -> None:
        self.grid, self.words = grid, words
        flat, height, stride = words.ravel(), grid.height, grid.stride
        size = len(flat)
        strips = size // (height * stride) * (height + 1 >> 1)
        self.starts = starts = np.empty(strips * stride, np.uint64)
        self.before = before = np.empty(strips * stride + 1, np.uint32)
        self.cells, pieces = choose(number_pieces, 6 * size)(flat, starts, before, height, stride)
        self.labels = labels = np.empty(pieces, np.uint32)
        if (bands := band_count(strips, size)) > 1:
            link, maps = choose(link_band, 3 * pieces), (flat, starts, before, labels)
            in_bands(
                lambda top, end: link(*maps, np.empty(QUEUE, np.uint32), grid.geometry, top, end, False), strips, size
            )
        self._minor = np.zeros(size, np.uint64)
        self.count, self.main, self._minor_cells, self._minor_count = choose(label, size + 4 * pieces)(
            flat, starts, before, labels, np.empty(pieces + QUEUE, np.uint32), self._minor, grid.geometry, bands
        )

    @property
    def minor_runs(self) -> RunTable:
        """The runs of cells outside the main region. They are in reading order."""
        return self._survey[0]

    @property
    def largest(self) -> int:
        """The region with most cells; the first in reading order on a tie."""
        return self.main if 2 * self._minor_cells < max(self.cells, 1) else self.best(self._survey[1])

    def areas(self) -> Int64s:
        """How many cells each region has."""
        return self._survey[1].copy()

    def best(self, scores: Int64s) -> int:
        """The region with the highest score; the first in reading order on a tie."""
        leader = int(scores.argmax())
        tied = scores == scores[leader]
        return leader if np.count_nonzero(tied) == 1 else self.at(self.grid.first(self.keep(tied)))

    def keep(self, kept: NDArray[np.bool_]) -> Words:
        """The packed map of the regions for which `kept` is true."""
        with_main = self.count and kept[self.main]
        words = self.words.copy() if with_main else self.grid.empty()
        choose(flip_runs, 2 * self._minor_count)(words.ravel(), self._survey[0], ~kept if with_main else kept)
        return words

    def only(self, region: int) -> Words:
        """The packed map of one region."""
        if region == self.main:
            return self.words ^ self._minor.reshape(self.words.shape)
        return self.keep(np.arange(self.count) == region)

    def at_least(self, cells: int, spare_largest: bool = False) -> Words:
        """The packed map of the regions with so many cells."""
        kept = self._survey[1] >= cells
        if spare_largest and self.count:
            kept[self.largest] = True
        return self.keep(kept)

    def at(self, point: Point) -> int:
        """The region of a set cell."""
        row, x = divmod(self.grid.bit_of(point), self.grid.pitch)
        bit = strip_of(row, self.grid.height) * self.grid.pitch + x
        return int(self.labels[piece_at(self.starts, self.before, bit)])

    @lazy
    def _survey(self) -> tuple[RunTable, Int64s]:
        """The minor runs and the areas."""
        runs, areas = np.empty((self._minor_count, 3), np.int64), np.zeros(self.count, np.int64)
        survey = choose(list_runs, len(self._minor) / 10 + 5 * len(runs))
        survey(self._minor, self.starts, self.before, self.labels, self.grid.geometry, runs, areas)
        if self.count:
            areas[self.main] = self.cells - self._minor_cells
        return runs, areas
