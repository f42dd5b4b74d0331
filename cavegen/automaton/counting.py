"""Stepping for every other neighbourhood: any radius and shape, and 3D.

A count for each cell is held as bit planes, lowest first, so adding two counts is a few operations on whole maps.
"""

from collections import defaultdict
from itertools import product, zip_longest

from cavegen.automaton.grid import Grid
from cavegen.automaton.rules import Ranges, Rule
from cavegen.kernels.words import Words, add_bits, pick

Planes = list[Words]


class Tally:
    """Counts the live cells of a map's neighbourhoods, the centre included."""

    def __init__(self, grid: Grid, alive: Words, outside: bool) -> None:
        self.grid, self.alive, self.outside = grid, alive, outside
        # Shifts bring in clear cells, so where the outside is alive it is the dead that get counted.
        self.counted = grid.invert(alive) if outside else alive

    def next_state(self, rule: Rule) -> Words:
        """The map one generation on."""
        born, kept = self.within(rule, rule.birth, tuple((low + 1, high + 1) for low, high in rule.survival))
        state: Words = pick(self.alive, kept, born)
        return state

    def within(self, neighbourhood: Rule, *tests: Ranges) -> list[Words]:
        """For each list of ranges, the cells whose count lies in one of them."""
        planes, cells = self._sum(neighbourhood)
        results = []
        for ranges in tests:
            hits = self.grid.empty()
            for low, high in ranges:
                if self.outside:
                    low, high = cells - high, cells - low
                hits |= self._at_least(planes, low) & ~self._at_least(planes, high + 1 if high < cells else 1 << 62)
            results.append(hits)
        return results

    def _sum(self, neighbourhood: Rule) -> tuple[Planes, int]:
        """Each cell's count, and how many cells the neighbourhood has."""
        grid, radius = self.grid, neighbourhood.radius
        if neighbourhood.shape == "square":
            total, cells = [self.counted], 1
            for axis in grid.axes:
                cells *= 2 * radius + 1
                total = self._line(total, axis, radius)[: cells.bit_length()]
            return total, cells
        rows = defaultdict(list)
        for offsets in product(range(-radius, radius + 1), repeat=len(grid.shape) - 1):
            rows[neighbourhood.reach(*offsets)].append(offsets)
        row, total, cells = [self.counted], [], 0
        for reach in range(radius + 1):
            if reach:
                left, right = (grid.shifted(self.counted, -1, by) for by in (-reach, reach))
                row = _add(row, [left], right)[: (2 * reach + 1).bit_length()]
            for offsets in rows[reach]:
                moved = row
                for axis, by in enumerate(offsets):
                    moved = self._shifted(moved, axis, by)
                cells += 2 * reach + 1
                total = _add(total, moved)[: cells.bit_length()]
        return total, cells

    def _line(self, planes: Planes, axis: int, radius: int) -> Planes:
        """Sums along an axis, `radius` cells each way. Doubling makes the cost grow with the radius's logarithm."""
        total = planes
        for side in (1, -1):
            block, length, reached = planes, 1, 1
            while length <= radius:
                if radius & length:
                    total = _add(total, self._shifted(block, axis, side * reached))
                    reached += length
                if 2 * length <= radius:
                    block = _add(block, self._shifted(block, axis, side * length))
                length *= 2
        return total

    def _shifted(self, planes: Planes, axis: int, by: int) -> Planes:
        return [self.grid.shifted(plane, axis, by) for plane in planes] if by else planes

    def _at_least(self, planes: Planes, least: int) -> Words:
        if least >> len(planes) > 0:
            return self.grid.empty()
        enough = self.grid.interior(0)
        for bit, plane in enumerate(planes if least > 0 else []):
            enough = plane & enough if least >> bit & 1 else plane | enough
        return enough


def _add(first: Planes, second: Planes, carry: Words | None = None) -> Planes:
    total = []
    for pair in zip_longest(first, second):
        terms = [term for term in (*pair, carry) if term is not None]
        if len(terms) == 3:
            digit, carry = add_bits(*terms)
        elif len(terms) == 2:
            digit, carry = terms[0] ^ terms[1], terms[0] & terms[1]
        else:
            digit = terms[0]
        total.append(digit)
    return total if carry is None else [*total, carry]
