"""Finds a spawn and an exit with room round them, that are at least half the cave's longest walk apart.

The longest walk is not known, but a walk from any one position bounds it both ways, and a few well-chosen walks
bound it closely: the method of Takes and Kosters.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cavegen.analysis.chambers import ChamberGraph
from cavegen.analysis.skeleton import skeleton_of
from cavegen.connect.floor import Floor
from cavegen.connect.walking import Distances, distances_from
from cavegen.core.grid import Point
from cavegen.core.kernels.words import Words

CellNumbers = NDArray[np.intp]  # numbered in reading order
SPAWNS = 4  # chambers that are tried as the spawn
MOST_WALKS, WALKED_CELLS = 24, 1 << 22  # walks to tighten the bounds: many on a small map, and two on a large one
GRAND = 12  # a chamber that is so many cells wide is as good as any


def roomy_ends(
    floor: Floor, choices: Sequence[tuple[Words, Words]], ends: tuple[Point | None, Point | None]
) -> list[Point] | None:
    """The two ends, unless they are given, among the first pair of places that holds two far enough apart."""
    survey = _Survey(floor, floor.grid.words_of([*filter(None, ends)]) if any(ends) else choices[0][0])
    given = [None if end is None else end[1] * floor.grid.width + end[0] for end in ends]
    chosen = int(given[1] is None)
    for places in choices:
        starts = survey.starts(places[0]) if given == [None, None] else [given[1 - chosen] or 0]
        for start, chambers_only in (*((start, True) for start in starts[:-1] or starts), (starts[-1], False)):
            if (other := survey.far_from(start, places[chosen], chambers_only)) is not None:
                return [divmod(cell, floor.grid.width)[::-1] for cell in ((other, start), (start, other))[chosen]]
    return None


def is_far_enough(floor: Floor, steps: int) -> bool:
    """Whether so many steps are surely half the longest walk."""
    return steps >= _Walks(floor, floor.position_words).enough(steps)


def _largest(steps: Distances) -> int:
    return steps.item(steps.argmax())  # on a small map, `max` takes longer to start than this takes


class _Walks:
    """What the walks so far tell of a floor's longest one."""

    def __init__(self, floor: Floor, somewhere: Words) -> None:
        self.grid, self.positions = grid, positions = floor.grid, floor.position_words
        x, y = grid.first(somewhere)
        steps = distances_from(grid, positions, (x, y)).ravel()
        far = int(steps.argmax())
        # For each position, the longest walk from it is at least `least` and at most `most`; -1 where none leads.
        self.least, self.most = steps, steps + steps[far] * (steps >= 0)
        self.spare_walks = min(MOST_WALKS, max(2, WALKED_CELLS // len(steps)))
        self.far = int(self.walk(far).argmax())

    def walk(self, cell: int) -> Distances:
        """The steps from a position to every other."""
        steps = distances_from(self.grid, self.positions, divmod(cell, self.grid.width)[::-1]).ravel()
        np.maximum(self.least, steps, out=self.least)
        np.minimum(self.most, steps + (longest := steps[steps.argmax()]), out=self.most)
        self.least[cell] = longest
        return steps

    def enough(self, doubted: int) -> int:
        """A length that is surely half the longest walk. It looks closer while a `doubted` one may be so too."""
        while self.spare_walks and _largest(self.least) <= 2 * doubted < _largest(self.most):
            self.spare_walks -= 1
            if self.spare_walks & 1:
                self._walk_from_the_middle()
            else:
                self.walk(int(self.most.argmax()))
        return (_largest(self.most) + 1) // 2

    def _walk_from_the_middle(self) -> None:
        self.walk(int(self.least.view(np.uint32).argmin()))  # in which -1 is the largest


class _Survey(_Walks):
    """Also its widths and chambers."""

    def __init__(self, floor: Floor, somewhere: Words) -> None:
        skeleton = skeleton_of(floor.grid, floor.position_words, floor.passage)
        self.widths, self.centres = skeleton.widths, ChamberGraph(skeleton, floor.passage).centres.astype(np.intp)
        super().__init__(floor, somewhere)
        self.walk(self.far)
        self._walk_from_the_middle()

    def starts(self, places: Words) -> list[int]:
        """Where the spawn might be, best first: some chambers, and last the widest of the outlying places."""
        allowed = self.grid.unpack(places).ravel() & (self.least >= 0)
        centres = self.centres[allowed[self.centres]]
        centres = centres[(-self._merit(centres, self.least)).argsort(kind="stable")]
        outlying = allowed & (self.least >= _largest(self.least * allowed) * 3 // 4)
        return [*centres[:SPAWNS].tolist(), self._widest(outlying.nonzero()[0], self.least)]

    def far_from(self, start: int, places: Words, chambers_only: bool) -> int | None:
        """The best chamber, or else the widest place, that is far enough from a position."""
        steps, allowed = self.walk(start), self.grid.unpack(places).ravel()
        if chambers_only:
            centres = self.centres[allowed[self.centres] & (steps[self.centres] > 0)]
            enough = self.enough(int(steps[centres].max(initial=0)))
            centres = centres[steps[centres] >= enough]
            return int(centres[self._merit(centres, steps).argmax()]) if len(centres) else None
        # The farthest position from any other is always far enough.
        cells = np.flatnonzero(allowed & (steps >= min(self.enough(0), _largest(steps))))
        return self._widest(cells, steps) if len(cells) else None

    def _merit(self, cells: CellNumbers, steps: Distances) -> NDArray[np.int64]:
        merit: NDArray[np.int64] = steps[cells].astype(np.int64)
        merit *= np.minimum(self.widths[cells], GRAND) + GRAND // 2
        return merit

    def _widest(self, cells: CellNumbers, steps: Distances) -> int:
        return int(cells[(self.widths[cells].astype(np.int64) << 32 | steps[cells]).argmax()])
