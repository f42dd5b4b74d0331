"""Flood fill, as union-find over runs of set cells.

A run's number is how many runs start before it, so finding it is one population count, and only the runs outside
the main region are ever listed.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cavegen.automaton.grid import Grid
from cavegen.kernels import choose, inline, itemwise
from cavegen.kernels.threads import in_bands
from cavegen.kernels.words import ALL, LAST_BIT, ONE, ZERO, Words, below, lowest_bit, popcount

Numbers = NDArray[np.uint32]
Runs = NDArray[np.int64]  # a row for each run, in reading order
FIRST_BIT, LENGTH, REGION = range(3)


class Regions:
    """The parts of a packed map that are joined side to side, numbered in the reading order of their first cells."""

    def __init__(self, grid: Grid, words: Words) -> None:
        self.grid, self.words = grid, words
        flat = words.ravel()
        self.starts, self.before = np.empty_like(flat), np.empty(len(flat) + 1, np.uint32)
        self.cells = choose(_number_runs, 8 * len(flat))(flat, self.starts, self.before)
        runs = int(self.before[-1])
        self.labels = np.empty(runs, np.uint32)
        self._link(flat, runs)
        sizes = np.empty(runs, np.uint32)
        # The main region has the most runs, which makes it the cheapest to leave out.
        self.count, self.main, main_runs = choose(_number_regions, runs / 3)(self.labels, sizes)
        self._minor_count = runs - main_runs

    @cached_property
    def minor_runs(self) -> Runs:
        """The runs outside the main region."""
        runs = np.empty((self._minor_count, 3), np.int64)
        list_runs = choose(_list_runs, len(self.labels) / 10 + 3 * len(runs))
        list_runs(self.words.ravel(), self.starts, self.before, self.labels, self.main, runs)
        return runs

    def areas(self) -> NDArray[np.int64]:
        """How many cells each region has."""
        areas = np.zeros(self.count, np.int64)
        if self.count:
            choose(_sum_areas, self._minor_count / 3)(self.minor_runs, self.main, self.cells, areas)
        return areas

    def keep(self, kept: NDArray[np.bool_]) -> Words:
        """The packed map of the regions for which `kept` is true."""
        with_main = bool(self.count and kept[self.main])
        words = self.words.copy() if with_main else self.grid.empty()
        choose(_flip_runs, 2 * self._minor_count)(words.ravel(), self.minor_runs, kept, not with_main)
        return words

    def only(self, region: int) -> Words:
        """The packed map of one region."""
        kept = np.zeros(self.count, np.bool_)
        kept[region] = True
        return self.keep(kept)

    def at(self, bit: int) -> int:
        """The region of a set cell."""
        return int(self.labels[run_at(self.starts, self.before, bit)])

    def _link(self, flat: Words, runs: int) -> None:
        grid, stride = self.grid, self.grid.stride
        arrays = (flat, self.starts, self.before, self.labels)
        link = choose(_link_rows, 2 * len(flat) + 3 * runs)
        plane = grid.height * stride
        for base in range(0, len(flat), plane):

            def link_band(top: int, bottom: int, base: int = base) -> None:
                link(*arrays, base + top * stride, base + bottom * stride, stride, True)

            for seam in in_bands(link_band, grid.height, 4 * plane):
                link(*arrays, base + (seam - 1) * stride, base + (seam + 1) * stride, stride, False)
        if len(flat) > plane:
            link(*arrays, 0, len(flat), plane, False)
        if grid.wrap:
            link(*arrays, 0, plane, plane - stride, False)
            choose(_link_sides, 2 * grid.height)(*arrays, grid.width)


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
def _number_runs(words: Words, starts: Words, before: Numbers) -> int:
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
    return cells


@itemwise
def _link_rows(
    words: Words, starts: Words, before: Numbers, parents: Numbers, start: int, stop: int, gap: int, fresh: bool
) -> None:
    """Unite the runs that overlap between words `gap` apart, within `start` to `stop`."""
    if fresh:
        for run in range(before[start], before[stop]):
            parents[run] = run
    carry = ZERO
    for i in range(start + gap, stop):
        both = words[i] & words[i - gap]
        overlaps = both & ~(both << ONE | carry)
        carry = both >> LAST_BIT
        upper_starts, lower_starts = starts[i - gap], starts[i]
        upper_base, lower_base = before[i - gap] - 1, before[i] - 1
        while overlaps:
            rest = overlaps - ONE
            through = overlaps ^ rest
            overlaps &= rest
            upper = upper_base + popcount(upper_starts & through)
            lower = lower_base + popcount(lower_starts & through)
            if parents[lower] == lower:
                parents[lower] = parents[upper]
            else:
                _unite(parents, upper, lower)


@itemwise
def _link_sides(words: Words, starts: Words, before: Numbers, parents: Numbers, width: int) -> None:
    for first in range(0, len(words), width // 64 + 1):
        last = 64 * first + width - 1
        if words[first] & words[last >> 6] >> np.uint64(last & 63) & ONE:
            _unite(parents, int(before[first]), run_at(starts, before, last))


@itemwise
def _number_regions(parents: Numbers, sizes: Numbers) -> tuple[int, int, int]:
    """Replace parents by region numbers. Returns their count, the one with most runs, and how many it has."""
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
    return regions, main, most


@itemwise
def _list_runs(words: Words, starts: Words, before: Numbers, labels: Numbers, main: int, runs: Runs) -> None:
    run = word = 0
    for listed in range(len(runs)):
        while labels[run] == main:
            run += 1
        while before[word + 1] <= run:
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
        runs[listed, LENGTH] = 64 * (last - word) + lowest_bit(gaps) - offset
        runs[listed, REGION] = labels[run]
        run += 1


@itemwise
def _sum_areas(runs: Runs, main: int, cells: int, areas: NDArray[np.int64]) -> None:
    for run in range(len(runs)):
        areas[runs[run, REGION]] += runs[run, LENGTH]
        cells -= runs[run, LENGTH]
    areas[main] = cells


@itemwise
def _flip_runs(words: Words, runs: Runs, kept: NDArray[np.bool_], which: bool) -> None:
    for run in range(len(runs)):
        if kept[runs[run, REGION]] == which:
            start = runs[run, FIRST_BIT]
            stop = start + runs[run, LENGTH]
            words[start >> 6] ^= below(start & 63)
            words[stop >> 6] ^= below(stop & 63)
            for word in range(start >> 6, stop >> 6):
                words[word] ^= ALL
