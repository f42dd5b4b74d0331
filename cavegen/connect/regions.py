"""Flood fill, as union-find over runs of set cells.

A run's number is how many runs start before it, so finding it is one population count, and only the runs outside
the main region are ever listed.
"""

import numpy as np
from numpy.typing import NDArray

from cavegen.automaton.grid import Grid
from cavegen.connect.bitmaps import Geometry
from cavegen.kernels import choose, inline, itemwise, kernel
from cavegen.kernels.threads import band_count, in_bands
from cavegen.kernels.words import ALL, LAST_BIT, ONE, UNSIGNED, ZERO, Words, below, lowest_bit, popcount
from cavegen.lazy import lazy

Numbers = NDArray[np.uint32]
Runs = NDArray[np.int64]  # a row for each run, in reading order
FIRST_BIT, LENGTH, REGION = range(3)


class Regions:
    """The parts of a packed map that are joined side to side, numbered in the reading order of their first cells."""

    def __init__(self, grid: Grid, words: Words) -> None:
        self.grid, self.words = grid, words
        flat = words.ravel()
        self.starts, self.before = np.empty(len(flat), np.uint64), np.empty(len(flat) + 1, np.uint32)
        self.cells, runs = choose(_number_runs, 8 * len(flat))(flat, self.starts, self.before)
        self.labels = np.empty(runs, np.uint32)
        arrays = (flat, self.starts, self.before, self.labels)
        rows, stride = len(flat) // grid.stride, grid.stride
        bands = band_count(rows, 2 * len(flat)) if len(grid.shape) == 2 else 1
        if bands > 1:
            link = choose(_link_rows, 3 * runs)
            in_bands(
                lambda top, bottom: link(*arrays, top * stride, bottom * stride, stride, True), rows, 2 * len(flat)
            )
        label = choose(_label, 2 * len(flat) + 3 * runs)
        # The main region has the most runs, which makes it the cheapest to leave out.
        self.count, self.main, self._minor_count = label(*arrays, np.empty(runs, np.uint32), grid.geometry, bands)

    @property
    def minor_runs(self) -> Runs:
        """The runs outside the main region."""
        return self._survey[0]

    @property
    def largest(self) -> int:
        """The region with most cells; the first on a tie."""
        return self._survey[2]

    def areas(self) -> NDArray[np.int64]:
        """How many cells each region has."""
        return self._survey[1].copy()

    def keep(self, kept: NDArray[np.bool_]) -> Words:
        """The packed map of the regions for which `kept` is true."""
        return self._select(kept.astype(np.int64), 1, -1)

    def only(self, region: int) -> Words:
        """The packed map of one region."""
        return self._select(self._survey[1], self.cells + 1, region)

    def at_least(self, cells: int, spared: int = -1) -> Words:
        """The packed map of the regions with so many cells, and of the `spared` region."""
        return self._select(self._survey[1], cells, spared)

    def at(self, bit: int) -> int:
        """The region of a set cell."""
        return int(self.labels[run_at(self.starts, self.before, bit)])

    @lazy
    def _survey(self) -> tuple[Runs, NDArray[np.int64], int]:
        runs, areas = np.empty((self._minor_count, 3), np.int64), np.zeros(self.count, np.int64)
        survey = choose(_list_runs, len(self.labels) / 10 + 4 * len(runs))
        arrays = (self.words.ravel(), self.starts, self.before, self.labels)
        return runs, areas, survey(*arrays, self.main, self.cells, runs, areas)

    def _select(self, scores: NDArray[np.int64], least: int, spared: int) -> Words:
        with_main = bool(self.count and (self.main == spared or scores[self.main] >= least))
        words = self.words.copy() if with_main else self.grid.empty()
        flip = choose(_flip_runs, 2 * self._minor_count)
        flip(words.ravel(), self._survey[0], scores, least, spared, not with_main)
        return words


@inline
def find_root(parents: Numbers, item: int) -> int:
    """The root of an item's set, halving the path to it."""
    while parents[item] != item:
        parents[item] = parents[parents[item]]
        item = parents[item]
    return item


@inline
def run_at(starts: Words, before: Numbers, bit: int) -> int:
    """The number of the run that holds a set cell."""
    return int(before[bit >> 6]) + popcount(starts[bit >> 6] << np.uint64(63 - (bit & 63))) - 1


@inline
def _unite(parents: Numbers, first: int, second: int) -> None:
    """Roots are the earliest runs of their sets, so a parent always comes before its child."""
    first, second = find_root(parents, first), find_root(parents, second)
    parents[max(first, second)] = min(first, second)


@itemwise
def _number_runs(words: Words, starts: Words, before: Numbers) -> tuple[int, int]:
    runs = cells = 0
    carry = ZERO
    for i in range(len(words)):
        word = words[i]
        starts[i] = first_cells = word & ~(word << ONE | carry)
        carry = word >> LAST_BIT
        before[i] = runs
        runs += popcount(first_cells)
        cells += popcount(word)
    before[len(words)] = runs
    return cells, runs


@itemwise
def _link_rows(
    words: Words, starts: Words, before: Numbers, parents: Numbers, start: int, stop: int, gap: int, fresh: bool
) -> None:
    """Unite the runs that overlap between words `gap` apart, within `start` to `stop`."""
    if fresh:
        for run in range(int(before[start]), int(before[stop])):
            parents[run & UNSIGNED] = run
    carry = ZERO
    for word in range(start, stop - gap):
        above, here = word & UNSIGNED, (word + gap) & UNSIGNED
        both = words[above] & words[here]
        overlaps = both & ~(both << ONE | carry)
        carry = both >> LAST_BIT
        upper_starts, lower_starts = starts[above], starts[here]
        upper_base, lower_base = before[above] - 1, before[here] - 1
        while overlaps:
            rest = overlaps - ONE
            through = overlaps ^ rest
            overlaps &= rest
            upper = (upper_base + popcount(upper_starts & through)) & UNSIGNED
            lower = (lower_base + popcount(lower_starts & through)) & UNSIGNED
            if parents[lower] == lower:
                parents[lower] = parents[upper]
            else:
                _unite(parents, upper, lower)


@itemwise
def _label(
    words: Words, starts: Words, before: Numbers, parents: Numbers, sizes: Numbers, geometry: Geometry, bands: int
) -> tuple[int, int, int]:
    """Make the links that threads have not, then number the regions."""
    width, height, pitch, wrap = geometry
    stride = pitch // 64
    plane = height * stride
    for first in range(0, len(words) if bands == 1 else 0, plane):
        _link_rows(words, starts, before, parents, first, first + plane, stride, True)
    for band in range(1, bands):
        seam = height * band // bands * stride
        _link_rows(words, starts, before, parents, seam - stride, seam + stride, stride, False)
    # What lies a whole gap apart: the layers of a 3D map, or the first and last rows of one that wraps.
    _link_rows(words, starts, before, parents, 0, len(words), plane - wrap * stride, False)
    for first in range(0, wrap * len(words), stride):
        last = 64 * first + width - 1
        if words[first] & words[last >> 6] >> np.uint64(last & 63) & ONE:
            _unite(parents, int(before[first]), run_at(starts, before, last))
    return _number_regions(parents, sizes)


@kernel
def _number_regions(parents: Numbers, sizes: Numbers) -> tuple[int, int, int]:
    """Replace parents by region numbers. Returns their count, the one with most runs, and the others' runs."""
    regions = 0
    for run in range(len(parents)):
        parent = parents[run]
        if parent == run:
            parents[run] = regions
            sizes[regions] = 1
            regions += 1
        else:
            parents[run] = region = parents[parent]
            sizes[region] += 1
    main = most = 0
    for region in range(regions):
        if sizes[region] > most:
            main, most = region, int(sizes[region])
    return regions, main, len(parents) - most


@itemwise
def _list_runs(
    words: Words, starts: Words, before: Numbers, labels: Numbers, main: int, cells: int, runs: Runs,
    areas: NDArray[np.int64],
) -> int:  # fmt: skip
    """Fill in the minor runs and all areas, and return the largest region."""
    run = word = 0
    for listed in range(len(runs)):
        while labels[run & UNSIGNED] == main:
            run += 1
        while before[(word + 1) & UNSIGNED] <= run:
            word += 1
        later = starts[word]
        for _ in range(run - before[word]):
            later &= later - ONE
        offset = lowest_bit(later)
        last, gaps = word, ~(words[word] | below(offset))
        while not gaps:
            last += 1
            gaps = ~words[last]
        runs[listed, FIRST_BIT] = 64 * word + offset
        runs[listed, LENGTH] = length = 64 * (last - word) + lowest_bit(gaps) - offset
        runs[listed, REGION] = labels[run]
        areas[labels[run]] += length
        cells -= length
        run += 1
    largest = 0
    for region in range(len(areas)):
        if region == main:
            areas[main] = cells
        if areas[region] > areas[largest]:
            largest = region
    return largest


@itemwise
def _flip_runs(words: Words, runs: Runs, scores: NDArray[np.int64], least: int, spared: int, kept: bool) -> None:
    for run in range(len(runs)):
        if (scores[runs[run, REGION]] >= least or runs[run, REGION] == spared) == kept:
            start = runs[run, FIRST_BIT]
            stop = start + runs[run, LENGTH]
            words[start >> 6] ^= below(start & 63)
            words[stop >> 6] ^= below(stop & 63)
            for word in range(start >> 6, stop >> 6):
                words[word] ^= ALL
