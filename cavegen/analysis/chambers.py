"""Splits a flat cave into chambers, and finds the passages between them.

Every position climbs the skeleton to a place where the cave is widest. Two such basins are one chamber unless the
neck between them is narrow for both, and then the link at the neck is a passage.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavegen.analysis.skeleton import Bytes, Shape, Skeleton, Widths, beside
from cavegen.connect.labelling import find_root
from cavegen.core.grid import Point
from cavegen.core.kernels import choose, itemwise
from cavegen.core.kernels.words import UInt32s
from cavegen.core.lazy import lazy

Necks = NDArray[np.int32]  # a row for each: the cells at the two ends of a link

CHAMBER_RATIO = 2  # a chamber is this many times as wide as the way to a wider one
CHAMBER_MARGIN = 2  # and this many cells wider, so that a bend in a thin crack is not one


class Chamber(NamedTuple):
    """A chamber's widest position, its width there, and how many cells it has."""

    centre: Point
    width: int
    area: int


class Passage(NamedTuple):
    """A way between two chambers, with its narrowest position. It is a chokepoint if there is no way round it."""

    chambers: tuple[int, int]
    at: Point
    width: int
    chokepoint: bool


class ChamberGraph:
    """A cave's chambers, numbered in the reading order of their centres, and the passages between them."""

    def __init__(self, skeleton: Skeleton, passage: int) -> None:
        links, widths, shape = self._skeleton = skeleton
        self._passage = passage
        self._parents = parents = np.empty(len(links), np.uint32)
        unused = links.copy()
        peaks = np.empty(len(links), np.uint32)  # memory is taken only for the few that are written
        peaks = peaks[: choose(_climb, 2 * len(links))(links, widths, shape, parents, unused, peaks)]
        starts = (unused & 3 != 0).nonzero()[0]
        necks = np.empty((2 * len(starts), 2), np.int32)
        necks = necks[: choose(_list_necks, 2 * len(starts))(starts, unused, shape, necks)]
        sides = widths.take(necks)
        necks = necks.take((~np.minimum(sides[:, 0], sides[:, 1])).argsort(kind="stable"), 0)
        ends = np.empty_like(necks)
        choose(_merge, 5 * len(necks))(necks, widths, parents, ends)
        self.centres = peaks[parents[peaks] == peaks].astype(np.int32)  # as numbers of cells, in reading order
        apart = (ends[:, 0] != ends[:, 1]).nonzero()[0]
        self._necks, self._centres_at_ends = necks.take(apart, 0), ends.take(apart, 0)

    def __len__(self) -> int:
        return len(self.centres)

    def __repr__(self) -> str:
        return f"<ChamberGraph of {len(self)} chambers and {len(self._ends)} passages>"

    @lazy
    def labels(self) -> NDArray[np.int32]:
        """`int32[y, x]`: the number of each cell's chamber; -1 for wall, and for floor that no body covers."""
        width, height, _ = self._skeleton.shape
        labels = np.full((height, width), -1, np.int32)
        labels.flat[self.centres] = np.arange(len(self))
        choose(_label, labels.size)(self._parents, labels.ravel())
        for axis in (0, 1):
            for _ in range(self._passage - 1):
                np.copyto(labels, np.roll(labels, 1, axis), where=labels < 0)
        labels.flags.writeable = False
        return labels

    @lazy
    def chambers(self) -> tuple[Chamber, ...]:
        """The chambers, by number."""
        areas = np.bincount(self.labels.ravel() + 1, minlength=len(self) + 1)[1:]
        widths = self._skeleton.widths[self.centres]
        return tuple(map(Chamber, self._points(self.centres), widths.tolist(), areas.tolist()))

    @lazy
    def passages(self) -> tuple[Passage, ...]:
        """The passages, widest first. Two chambers may share several."""
        widths = self._skeleton.widths[self._necks]
        narrowest = np.where(widths[:, 0] <= widths[:, 1], self._necks[:, 0], self._necks[:, 1])
        pairs = [(first, second) for first, second in self._ends.tolist()]
        return tuple(map(Passage, pairs, self._points(narrowest), widths.min(axis=1).tolist(), self._bridges.tolist()))

    @property
    def chokepoints(self) -> int:
        """How many passages have no way round."""
        return int(self._bridges.sum())

    @lazy
    def _ends(self) -> NDArray[np.intp]:
        return np.sort(np.searchsorted(self.centres, self._centres_at_ends), axis=1)

    @lazy
    def _bridges(self) -> NDArray[np.bool_]:
        bridges = np.zeros(len(self._ends), np.bool_)
        sets, groups = np.arange(len(self), dtype=np.uint32), np.arange(len(self), dtype=np.uint32)
        degrees, edges, parents, ranks = np.zeros((4, len(self)), np.int64)
        find = choose(_find_bridges, 10 * (len(self) + len(bridges)))
        find(self._ends, sets, groups, degrees, edges, parents, ranks, bridges)
        return bridges

    def _points(self, cells: NDArray[np.integer]) -> list[Point]:
        y, x = np.divmod(cells, self._skeleton.shape[0])
        return list(zip(x.tolist(), y.tolist(), strict=True))


@itemwise
def _climb(links: Bytes, widths: Widths, shape: Shape, parents: UInt32s, unused: Bytes, peaks: UInt32s) -> int:
    """Make each cell's parent its widest linked neighbour, the earliest on a tie, and strike that link off.

    Positions with no wider neighbour are listed in `peaks`.
    """
    listed = 0
    for cell in range(len(links)):
        best, way = cell, -1
        if links[cell]:
            for side in range(4):
                near = beside(cell, side, shape) if links[cell] >> side & 1 else cell
                if (widths[near] << 32) - near > (widths[best] << 32) - best:
                    best, way = near, side
        parents[cell] = best
        if way >= 0:
            unused[cell] ^= 1 << way
            unused[best] ^= 1 << (way ^ 2)
        elif widths[cell]:
            peaks[listed] = cell
            listed += 1
    return listed


@itemwise
def _list_necks(starts: NDArray[np.intp], unused: Bytes, shape: Shape, necks: Necks) -> int:
    listed = 0
    for cell in starts:
        for side in range(2):
            if unused[cell] >> side & 1:
                necks[listed, 0], necks[listed, 1] = cell, beside(cell, side, shape)
                listed += 1
    return listed


@itemwise
def _merge(necks: Necks, widths: Widths, parents: UInt32s, ends: Necks) -> None:
    """Unite basins over their necks, which come widest first. Then list the centres that each neck lies between."""
    for neck in range(len(necks)):
        narrowest = min(widths[necks[neck, 0]], widths[necks[neck, 1]])
        greater, lesser = find_root(parents, necks[neck, 0]), find_root(parents, necks[neck, 1])
        if widths[lesser] > widths[greater]:
            greater, lesser = lesser, greater
        if widths[lesser] < max(CHAMBER_RATIO * narrowest, narrowest + CHAMBER_MARGIN):
            parents[lesser] = greater
    for neck in range(len(necks)):
        ends[neck, 0], ends[neck, 1] = find_root(parents, necks[neck, 0]), find_root(parents, necks[neck, 1])


@itemwise
def _label(parents: UInt32s, labels: NDArray[np.int32]) -> None:
    for cell in range(len(labels)):
        labels[cell] = labels[find_root(parents, cell)]


@itemwise
def _find_bridges(
    ends: NDArray[np.intp], sets: UInt32s, groups: UInt32s, degrees: NDArray[np.int64], edges: NDArray[np.int64],
    parents: NDArray[np.int64], ranks: NDArray[np.int64], bridges: NDArray[np.bool_],
) -> None:  # fmt: skip
    """Take a spanning forest for bridges, then strike off those that lie on the cycle of any other edge."""
    for edge in range(len(ends)):
        first, second = find_root(sets, ends[edge, 0]), find_root(sets, ends[edge, 1])
        if first != second:
            sets[max(first, second)] = min(first, second)
            bridges[edge] = True
            for end in range(2):
                degrees[ends[edge, end]] += 1
                edges[ends[edge, end]] ^= edge
                parents[ends[edge, end]] ^= ends[edge, 1 - end]
    # Plucking leaves roots the forest: what remains of a leaf's XORs is its parent, and the edge to it.
    plucked = 0
    for start in range(len(sets)):
        ranks[start] = len(sets)
    for start in range(len(sets)):
        leaf = start
        while degrees[leaf] == 1:
            parent = parents[leaf]
            degrees[leaf], ranks[leaf] = 0, plucked
            plucked += 1
            degrees[parent] -= 1
            edges[parent] ^= edges[leaf]
            parents[parent] ^= leaf
            leaf = parent
    for edge in range(len(ends)):
        if not bridges[edge]:
            first, second = find_root(groups, ends[edge, 0]), find_root(groups, ends[edge, 1])
            while first != second:
                if ranks[first] > ranks[second]:
                    first, second = second, first
                bridges[edges[first]] = False
                groups[first] = parents[first]
                first = find_root(groups, first)
