"""Every place where the body stands, the moves between them, and the *parts* within which it can go to and fro."""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from cavegen.core.grid import count
from cavegen.core.kernels import choose, itemwise
from cavegen.core.kernels.threads import in_bands
from cavegen.core.kernels.words import ONE, Int32s, Words, lowest_bit, unchecked
from cavegen.core.lazy import lazy
from cavegen.jumping.course import Course
from cavegen.jumping.moves import DEADLY, LOOSE, SHORT_LEFT, SHORT_RIGHT, Flags, Legs, most_moves, moves_from

APART = DEADLY | LOOSE | SHORT_LEFT | SHORT_RIGHT  # a place with one of these is a ledge of its own


class Crossings(NamedTuple):
    """The moves from one part to another, sorted by the part that they leave."""

    starts: Int32s  # spots
    ends: Int32s
    leaving: Int32s  # parts
    entering: Int32s


class Graph:
    """Places are numbered in reading order. A move only ever leads to a part of the same number or a lower one.

    Places side by side form a *ledge*, which is walked both ways. Only the moves between ledges are listed.
    """

    def __init__(self, course: Course, spare: Int32s | None = None) -> None:
        """`spare` has a number for each spot. Repair lends the same one to each of its graphs."""
        self.course, self.planes = course, course.survey()
        self.flags, stands = course.flags(self.planes), self.planes.stands
        places = count(stands)
        self.spots, self._ledge = np.empty((2, places), np.int32)
        ledge_at = np.empty(len(self.flags), np.int32) if spare is None else spare  # set only where the body stands
        ledges = choose(_number, 3 * places)(stands.ravel(), self.flags, self.spots, self._ledge, ledge_at)
        firsts, lasts = np.empty((2, ledges), np.int32)
        self._part, *scratch = np.zeros((5, ledges + 1), np.int32)
        starts, ends, targets = self._moves(ledge_at, firsts, lasts)
        self.parts = choose(_split, 5 * ledges)(firsts, lasts, targets, self._part, *scratch)
        self.sizes, counts = np.zeros((2, self.parts + 1), np.int32)
        crossings = np.empty((4, len(ends)), np.int32)
        cross = choose(_cross, 3 * places)
        found = cross(self._ledge, firsts, lasts, starts, ends, targets, self._part, self.sizes, counts, *crossings)
        self.sizes, self.crossings = self.sizes[:-1], Crossings(*crossings[:, :found].copy())

    def _moves(self, ledge_at: Int32s, firsts: Int32s, lasts: Int32s, room: int = 3) -> Int32s:
        """Each move's start, its end and the ledge there. A ledge's moves run from its `firsts` up to its `lasts`.

        Each band of ledges fills its own stretch of the list, with `room` for each place, so threads can share it.
        """
        legs, places, fitted = self.course.legs, len(self.spots), []
        link, most = choose(_link, 12 * places), most_moves(legs[2])
        moves = np.empty((3, room * places + most), np.int32)
        lists = moves[0], moves[1], moves[2]

        def band(*ledges: int) -> None:
            begin, end = (bisect_left(self._ledge.data, ledge) for ledge in ledges)
            stretch = room * begin, room * end - most * (end < places)
            fitted.append(link(self.flags, legs, self.spots[begin:end], ledge_at, firsts, lasts, *lists, *stretch))

        in_bands(band, len(firsts), 4 * places)
        return moves if all(fitted) else self._moves(ledge_at, firsts, lasts, 4 * room)

    @lazy
    def part(self) -> Int32s:
        """The part of each place."""
        return self._part[self._ledge]

    @property
    def has_ground(self) -> bool:
        """Whether there is any place where the body lives."""
        deadly = self.planes.deadly
        return len(self.spots) > (count(deadly & self.planes.stands) if np.count_nonzero(deadly) else 0)

    @lazy
    def largest(self) -> int:
        """The part with most places, of those where the body lives."""
        if self.parts and not np.count_nonzero(self.planes.deadly):
            return int(self.sizes.argmax())
        return int(np.bincount(self.part[self.flags[self.spots] & DEADLY == 0], minlength=1).argmax())

    def place_of(self, spot: int) -> int:
        """The place at a spot; -1 if the body does not stand there."""
        place = int(np.searchsorted(self.spots, np.int32(spot)))
        return place if place < len(self.spots) and self.spots[place] == spot else -1

    def parts_at(self, spots: Int32s) -> Int32s:
        """The parts of the places at these spots."""
        return self._part[self._ledge[np.searchsorted(self.spots, spots)]]

    def labels(self, home: int, forward: bool) -> Int32s:
        """For each part, one that it leads to and that leads nowhere: `home`, if it can get there.

        With `forward`, the moves are reversed: it is `home` for the parts that can be reached from there.
        """
        _, _, leaving, entering = self.crossings
        if forward:
            leaving, entering = entering[::-1].copy(), leaving[::-1].copy()
        labels = np.arange(self.parts, dtype=np.int32)
        choose(_label, len(leaving))(leaving, entering, home, labels)
        return labels


@itemwise
def _number(stands: Words, flags: Flags, spots: Int32s, ledges: Int32s, ledge_at: Int32s) -> int:
    flags, spots, ledges, ledge_at = unchecked(flags), unchecked(spots), unchecked(ledges), unchecked(ledge_at)
    place, ledge, follows = 0, -1, -1
    for index in range(len(stands)):
        word = stands[index]
        while word:
            spots[place] = spot = 64 * index + lowest_bit(word)
            joins = not flags[spot] & APART
            ledge += spot * joins != follows
            ledges[place] = ledge_at[spot] = ledge
            place, follows = place + 1, spot + 1 if joins else -1
            word &= word - ONE
    return ledge + 1


@itemwise
def _link(
    flags: Flags, legs: Legs, spots: Int32s, ledge_at: Int32s, firsts: Int32s, lasts: Int32s,
    starts: Int32s, ends: Int32s, targets: Int32s, found: int, limit: int,
) -> bool:  # fmt: skip
    """List the moves of these places, from item `found` on. Gives up once it is past the `limit`."""
    flags, ledge_at, firsts, lasts = unchecked(flags), unchecked(ledge_at), unchecked(firsts), unchecked(lasts)
    starts, ends, targets, before = unchecked(starts), unchecked(ends), unchecked(targets), -1
    for place in range(len(spots)):
        if found > limit:
            return False
        spot = spots[place]
        ledge = ledge_at[spot]
        firsts[ledge] = firsts[ledge] if ledge == before else found
        before = ledge
        for move in range(found, moves_from(flags, legs, spot, ends, found)):
            end = ends[move]
            starts[found], ends[found], targets[found] = spot, end, ledge_at[end]
            found += targets[found] != ledge
        lasts[ledge] = found
    return True


@itemwise
def _split(
    firsts: Int32s, lasts: Int32s, targets: Int32s, part: Int32s,
    low: Int32s, path: Int32s, cursors: Int32s, waiting: Int32s,
) -> int:  # fmt: skip
    """Tarjan's strongly connected components, without recursion. A ledge's rank is its height on `waiting`."""
    ledges, parts = len(firsts), 0
    firsts, lasts, targets, low = unchecked(firsts), unchecked(lasts), unchecked(targets), unchecked(low)
    path, cursors, waiting = unchecked(path), unchecked(cursors), unchecked(waiting)
    for root in range(ledges):
        if low[root]:
            continue
        depth, waits = 0, 1
        path[0], cursors[0], waiting[1], low[root] = root, firsts[root], root, 1
        while depth >= 0:
            ledge, move = path[depth], cursors[depth]
            least, last, rank = low[ledge], lasts[ledge], 1
            while move < last and rank:
                rank = low[targets[move]]
                least, move = (rank, move + 1) if 0 < rank < least else (least, move + (rank > 0))
            low[ledge], cursors[depth] = least, move
            if move < last:
                ledge, depth, waits = targets[move], depth + 1, waits + 1
                path[depth], cursors[depth], waiting[waits], low[ledge] = ledge, firsts[ledge], ledge, waits
                continue
            depth -= 1
            if waiting[least] == ledge:
                for rank in range(least, waits + 1):
                    part[waiting[rank]], low[waiting[rank]] = parts, ledges + 1
                parts, waits = parts + 1, least - 1
    return parts


@itemwise
def _cross(
    ledges: Int32s, firsts: Int32s, lasts: Int32s, starts: Int32s, ends: Int32s, targets: Int32s, part: Int32s,
    sizes: Int32s, counts: Int32s, froms: Int32s, tos: Int32s, leaving: Int32s, entering: Int32s,
) -> int:  # fmt: skip
    """Count each part's places, and sort the moves between parts by counting. Returns how many there are."""
    starts, ends, targets, part = unchecked(starts), unchecked(ends), unchecked(targets), unchecked(part)
    sizes, froms = unchecked(sizes), unchecked(froms)
    for ledge in ledges:
        sizes[part[ledge]] += 1
    found = 0
    for ledge in range(len(firsts)):
        own = part[ledge]
        for move in range(firsts[ledge], lasts[ledge]):
            other = part[targets[move]]
            starts[found], ends[found], targets[found], froms[found] = starts[move], ends[move], other, own
            found += other != own
    for move in range(found):
        counts[froms[move] + 1] += 1
    for own in range(1, len(counts)):
        counts[own] += counts[own - 1]
    for move in range(found):  # for now, `tos` holds the order
        own = froms[move]
        leaving[counts[own]], tos[counts[own]], entering[counts[own]] = own, move, targets[move]
        counts[own] += 1
    for move in range(found):
        froms[move], tos[move] = starts[tos[move]], ends[tos[move]]
    return found


@itemwise
def _label(leaving: Int32s, entering: Int32s, home: int, labels: Int32s) -> None:
    for move in range(len(leaving)):
        part = leaving[move]
        if labels[part] != home:
            labels[part] = labels[entering[move]]
