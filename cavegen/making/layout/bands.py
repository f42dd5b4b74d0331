"""Parts a map into zones, before there is any rock: wandering bands of pinned wall, and a gate from zone to zone.

Zones lie like bricks. Bands that cross the whole map part it into courses, and shorter ones part each course. A band
is a curve with one cell in each column, so whichever way it wanders, nothing passes from one side of it to the other.
The names here are those of level courses; upright ones are made by swapping x and y.
"""

from collections.abc import Iterator
from itertools import accumulate, pairwise
from math import isqrt
from typing import NamedTuple

import numpy as np

from cavegen.core.grid import Point
from cavegen.core.seeds import Dice
from cavegen.making.layout.curves import Curves, bend, draw_band, steer, wander
from cavegen.making.layout.sheet import FLOOR, FREE, WALL, Bounds, Drawing, Sheet
from cavegen.model.rooms import Gate

Brick = tuple[int, int]  # its course, and its place in that course
STRIDE, LONGEST_TRAIL = 3, 10  # cells in a step of a trail, and steps
GATE_TRIES = 6
TIDY_TRIES = 6  # after so many, even zones count for less than finding any way at all


def least_side(passage: int) -> int:
    """The side of the smallest zone that a recipe may ask for."""
    return 2 * passage + 6


def cut_zones(sheet: Sheet, zones: int, dice: Dice, attempt: int) -> bool:
    """Try to draw the bands and their gates. They go round all that is pinned to floor."""
    return _Wall(sheet, zones, dice, loose=attempt >= TIDY_TRIES).build()


class _Bands(NamedTuple):
    """Bands that run side by side. A wrapping map has one more of them, for its seam."""

    curves: Curves
    cuts: list[int]  # where the spaces between them begin and end, if they are taken to be straight
    span: tuple[int, int]  # the part of their length that counts


class _Wall:
    """One try at laying the bricks."""

    def __init__(self, sheet: Sheet, zones: int, dice: Dice, loose: bool) -> None:
        self.sheet, self.zones, self.dice, self.loose = sheet, zones, dice, loose
        self.seam, self.passage = int(sheet.grid.wrap), sheet.passage
        self.swapped = dice.below(2) == 1
        self.marks = sheet.marks.T if self.swapped else sheet.marks
        self.height, self.width = self.marks.shape
        self.bands: list[_Bands] = []  # first those between courses, then those within each
        self.doors: dict[tuple[int, int], list[range]] = {}  # the columns of its doors, by group of bands and band

    def build(self) -> bool:
        counts = self._counts()
        ends = [end and (end[1], end[0]) if self.swapped else end for end in self.sheet.ends]
        boxes = [Bounds(b.top, b.left, b.bottom, b.right) if self.swapped else b for b in self.sheet.kept_clear]
        side = self.passage - 1
        bodies = [Bounds(end[0], end[1], end[0] + side, end[1] + side) for end in ends if end]
        self.bands.append(self._lay(counts, self.height, (0, self.width), boxes, bodies))
        for course, count in enumerate(counts):
            inside = [
                [Bounds(b.top, b.left, b.bottom, b.right) for b in some if self._course_at(b.left, b.top) == course]
                for some in (boxes, bodies)
            ]
            top, bottom = self.bands[0].cuts[course : course + 2]
            self.bands.append(self._lay([1] * count, self.width, (top, bottom), *inside))
        spawn, exit_ = (self._brick_at(*end) if end else None for end in ends)
        if not (chain := self._chain(counts, spawn, exit_)):
            return False
        if self.sheet.recipe.descends and not any(ends) and self._depth_of(chain[0]) > self._depth_of(chain[-1]):
            chain.reverse()
        gates, last = [], ends[0]
        for here, there in pairwise(chain):
            if not (gate := self._gate(here, there, last)):
                return False
            gates.append(gate)
            last = gate.after
        stops = [ends[0], *(point for gate in gates for point in (gate.before, gate.after)), ends[1]]
        if any(stop and self._brick_at(*stop) != chain[number // 2] for number, stop in enumerate(stops)):
            return False
        for number, brick in enumerate(chain):
            self._offer_dens(brick, [stop for stop in stops[2 * number : 2 * number + 2] if stop])
        if not (all(map(self._open, gates)) and self._draw()):
            return False
        for gate in gates:
            upward = gate.before[0] == gate.after[0]
            for by in (-1, 1):
                self._lead_off(self.marks if upward else self.marks.T, gate.cells[0][:: 1 if upward else -1], by)
        return True

    def _counts(self) -> list[int]:
        """How many zones each course has: as many as make them nearly square."""
        fewest = isqrt(self.zones * self.height // self.width)
        courses = min(max(fewest + self.dice.below(3) - 1 if self.loose else fewest, 1), self.zones)
        if not self.loose and courses < self.zones:
            squareness = [self._oblong(number) for number in (courses, courses + 1)]
            courses += self.dice.below(sum(each**4 for each in squareness)) < squareness[0] ** 4
        counts = [self.zones // courses] * courses
        first = self.dice.below(courses)
        for extra in range(self.zones % courses):
            counts[(first + extra) % courses] += 1
        return counts

    def _oblong(self, courses: int) -> int:
        """Ten times a zone's longer side over its shorter."""
        across, down = self.width * courses * courses, self.height * self.zones
        return min(10 * max(across, down) // min(across, down), 100)

    def _lay(
        self, shares: list[int], side: int, span: tuple[int, int], boxes: list[Bounds], bodies: list[Bounds]
    ) -> _Bands:
        """Bands that part `side` cells in these shares, and that bend round the boxes and the bodies."""
        length, whole = self.height if self.bands else self.width, sum(shares)
        narrowest = side * min(shares) // whole
        sway = max(min(narrowest - self.passage - 4, span[1] - span[0], 2 * narrowest // 3) // 2, 0)
        start = sway if self.seam else 0
        cuts = [start + side * share // whole for share in accumulate(shares, initial=0)]
        if self.loose:
            cuts[1:-1] = sorted(cut + self.dice.below(narrowest + 1) - narrowest // 2 for cut in cuts[1:-1])
        curves = np.empty((len(shares) - 1 + self.seam, length), np.int32)
        for curve, cut in zip(curves, cuts[1 - self.seam :], strict=False):
            wander(curve, self.dice, cut, sway, span[1] - span[0], side, bool(self.seam))
        for box in (*boxes, *bodies) if len(curves) else ():
            x, y = (box.left + box.right) // 2, (box.top + box.bottom) // 2
            above = int(np.count_nonzero(curves[:, x] < y))
            if self.loose and box in bodies and self.dice.below(2):
                above = self.dice.below(len(curves) + 1)
            steer(curves, above, box, 2 + self.dice.below(2), self.passage + 4, side)
        return _Bands(curves, cuts, span)

    def _depth_of(self, brick: Brick) -> int:
        """Twice the row of the map in which a brick has its middle."""
        bands, place = (self.bands[1 + brick[0]], brick[1]) if self.swapped else (self.bands[0], brick[0])
        return sum(bands.cuts[place : place + 2])

    def _course_at(self, x: int, y: int) -> int:
        return self._space_at(self.bands[0], x, y)

    def _brick_at(self, x: int, y: int) -> Brick:
        x, y = x % self.width, y % self.height
        course = self._course_at(x, y)
        return course, self._space_at(self.bands[1 + course], y, x)

    def _space_at(self, bands: _Bands, along: int, across: int) -> int:
        above = sum(map(across.__gt__, bands.curves[:, along].tolist()))
        return (above - self.seam) % (len(bands.cuts) - 1)

    def _shared(self, upper: Brick, lower: Brick) -> tuple[int, int]:
        """The columns in which two bricks of neighbouring courses touch."""
        (left, right), (other_left, other_right) = (self.bands[1 + c].cuts[n : n + 2] for c, n in (upper, lower))
        return max(left, other_left), min(right, other_right, self.width)

    def _chain(self, counts: list[int], first: Brick | None, last: Brick | None) -> list[Brick] | None:
        """A way through all bricks, each once."""
        if last and not first:
            chain = self._chain(counts, last, None)
            return chain and chain[::-1]
        bricks = [(course, place) for course, count in enumerate(counts) for place in range(count)]
        beside: dict[Brick, list[Brick]] = {brick: [] for brick in bricks}
        enough = max(self.passage + 6, self.width // max(counts) // (5 if self.loose else 3))  # columns for a gate
        for course, place in bricks:
            for other in [(course, place + 1), *((course + 1, n) for n in range(sum(counts[course + 1 : course + 2])))]:
                left, right = self._shared((course, place), other) if other[0] > course else (0, self.width)
                if other in beside and right - left >= enough:
                    beside[course, place].append(other)
                    beside[other].append((course, place))
        course = self.dice.below(2) * (len(counts) - 1)
        chain, left_over = [], set(bricks)
        choices: list[Iterator[Brick]] = [iter([first or (course, self.dice.below(2) * (counts[course] - 1))])]
        for _ in range(30 * self.zones):
            if (brick := next(choices[-1], None)) is None:
                if not chain:
                    break
                choices.pop()
                left_over.add(chain.pop())
            elif brick != last or len(left_over) == 1:
                chain.append(brick)
                left_over.remove(brick)
                if not left_over:
                    return chain
                # Those with the fewest ways on come first, so that none is left behind.
                ways = [(len(left_over.intersection(beside[b])), self.dice.below(4), b) for b in beside[brick]]
                choices.append(iter([other for *_, other in sorted(ways) if other in left_over]))
        return None

    def _gate(self, here: Brick, there: Brick, last: Point | None) -> Gate | None:
        """A gate between two bricks, well away from the last. Its band runs straight where the door is."""
        first, second = sorted((here, there))
        upright = first[0] == second[0]
        group, band = (1 + first[0], first[1] + self.seam) if upright else (0, first[0] + self.seam)
        curve, passage = self.bands[group].curves[band], self.passage
        start, stop = self.bands[group].span if upright else self._shared(first, second)
        width = passage + (passage > 1) * self.dice.below(2)
        start, stop = max(start, self.sheet.border) + 1, min(stop, len(curve) - self.sheet.border) - width - 1
        if stop < start:
            return None
        start, stop = start + (stop - start) // 6, stop - (stop - start) // 6
        along, across = (last or (0, 0))[:: -1 if upright else 1]
        doors, whole = self.doors.setdefault((group, band), []), curve.copy()
        for _ in range(GATE_TRIES):
            places = [start + self.dice.below(stop - start + 1) for _ in range(1 if self.loose or not last else 3)]
            at = max(places, key=lambda place: abs(place - along) + abs(int(curve[place]) - across))
            level, reach = int(curve[at]), passage + 2
            bend(curve, at - 1, at + width, level, level)
            points = [(x, level + side * reach) for side in (-1, 1) for x in (at - 1, at + width)]
            points += [(at, level - passage), (at, level + 1), *((at + n, level) for n in range(width))]
            points = [(b, a) for a, b in points] if upright else points
            straight = all((curve == whole)[door.start - 1 : door.stop + 1].all() for door in doors)
            if straight and [self._brick_at(*corner) for corner in points[:4]] == [first, first, second, second]:
                doors.append(range(at, at + width))
                return Gate(tuple(points[6:]), *points[4:6][:: 1 if here == first else -1])
            curve[:] = whole
        return None

    def _offer_dens(self, brick: Brick, stops: list[Point]) -> None:
        """Note the corners of a zone that lie farthest off the way, for a key or an end. Even solid rock has those."""
        (top, bottom), (left, right) = self.bands[1 + brick[0]].span, self.bands[1 + brick[0]].cuts[brick[1] :][:2]
        inset_x, inset_y = ((side + self.dice.below(side // 2 + 1)) // 6 for side in (right - left, bottom - top))
        corners = [
            (x % self.width, y % self.height)
            for x in (left + inset_x, right - inset_x - self.passage)
            for y in (top + inset_y, bottom - inset_y - self.passage)
        ]
        self.sheet.dens.append([])
        for _ in range(2 if len(stops) < 2 and len(self.sheet.dens) == 1 else 1):
            x, y = max(corners, key=lambda c: min((c[0] - x) ** 2 + (c[1] - y) ** 2 for x, y in stops))
            stops.append((x, y))
            if self._brick_at(x, y) == brick:
                self.sheet.dens[-1].append((y, x) if self.swapped else (x, y))

    def _draw(self) -> bool:
        between = self.bands[0].curves
        if len(between) > 1 and (between[1:] <= between[:-1]).any():
            return False
        edges = np.empty((len(self.bands), self.width), np.int32)  # of the courses
        edges[1 - self.seam : -1] = between
        edges[-1] = between[0] + self.height if self.seam else self.height - 1
        edges[: 1 - self.seam] = 0
        thickest = min(self.passage, isqrt(self.width * self.height // self.zones) // 16)
        for group, bands in enumerate(self.bands):
            for band, curve in enumerate(bands.curves):
                doors = self.doors.get((group, band), [])
                course = edges[group - 1 : group + 1] if group else edges[:0]
                upright = bool(group) != self.swapped
                if not draw_band(self.sheet, curve, upright, course, doors, thickest, self.dice):
                    return False
        return True

    def _open(self, gate: Gate) -> bool:
        """Pin the floor that leads up to a door on both sides, unless the designer has put something there."""
        (left, top), (right, bottom), reach = gate.cells[0], gate.cells[-1], self.passage + 1
        if gate.before[0] == gate.after[0]:
            top, bottom = top - reach, bottom + reach
        else:
            left, right = left - reach, right + reach
        border = self.sheet.border
        if min(left, top) < border or right >= self.width - border or bottom >= self.height - border:
            return False
        if WALL in (way := self.marks[top : bottom + 1, left : right + 1]).tobytes():
            return False
        things = (thing[:0:-1] if self.swapped else thing[1:] for thing in self.sheet.things)
        if any(left <= x <= right and top <= y <= bottom for x, y in things):
            return False
        way[...] = FLOOR
        self.sheet.gates.append(_swapped(gate) if self.swapped else gate)
        return True

    def _lead_off(self, marks: Drawing, door: Point, by: int) -> None:
        """In a large zone, pin a winding trail on from a door. Repair is slow to join two great caves that miss."""
        side, border = self.passage + STRIDE, self.sheet.border
        x, y = door[0] - 1, door[1] + self.passage + 2 if by > 0 else door[1] - self.passage - 1 - side
        for _ in range(min(isqrt(self.width * self.height // self.zones) // 32 - 1, LONGEST_TRAIL)):
            block = marks[max(y, border) : len(marks) - border, max(x, border) : marks.shape[1] - border][:side, :side]
            if min(x, y) < border or block.size < side * side or WALL in block.tobytes():
                return
            block[block == FREE] = FLOOR
            x, y = x + self.dice.below(2 * STRIDE + 1) - STRIDE, y + by * STRIDE


def _swapped(gate: Gate) -> Gate:
    return Gate(tuple((y, x) for x, y in gate.cells), gate.before[::-1], gate.after[::-1])
