"""Repair for a jumper: look at every move, build what is missing, and look again until nothing is.

The last look is the proof, so a builder need not foresee all that it changes. Each round takes the gentlest cure that
changes anything: aids, then ways of rock, and last the filling of what cannot be reached. All but two cures stop after
`BUILDING_ROUNDS`. Those two, more ladders and less floor, cannot go on for ever.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cavegen.connect.bitmaps import bitmap
from cavegen.core.errors import UnluckyError
from cavegen.core.grid import Point, count
from cavegen.core.kernels import choose
from cavegen.core.kernels.words import Int32s, Words
from cavegen.jumping import aids
from cavegen.jumping.aids import LADDERS, PLATFORMS
from cavegen.jumping.choosing import Goal, climbs_for
from cavegen.jumping.course import Course
from cavegen.jumping.graph import Graph
from cavegen.jumping.masonry import Mason
from cavegen.jumping.moves import DEADLY, STANDS, Bools
from cavegen.jumping.perches import build_perches, find_stands

ENOUGH, AIM = 81, 82  # percent of the places: fewer in reach than the first, and repair builds for the second
BUILDING_ROUNDS, PLANK_ROUNDS = 48, 16
PATIENCE = 18  # building stops early after so many rounds that mend nothing
TRAP_ROUNDS = 4  # ways out of traps come first, since they also bring much in reach
LEAST_KEPT = 70  # percent of the floor
PLATFORM_ROUNDS = 2  # where ladders may be built too. A platform can bar a way down, and a ladder never does


class Terms(NamedTuple):
    """What may be built, and what must be kept."""

    aids: int
    pinned: Words  # floor that stays floor
    solid: Words  # rock that stays rock
    stands: Sequence[Point] = ()  # positions where the jumper must stand, and get to
    things: Sequence[Point] = ()  # cells that it must get to
    wishes: Sequence[Point] = ()  # positions like `stands`, which are given up if need be
    slivers: bool = False  # whether some floor may be too narrow for the body, as at the edges of a pool
    picky: bool = False  # whether to give up, rather than hollow out or fill in the cave


class Faults(NamedTuple):
    """What one look shows. The arrays are by part; see `Graph.labels`."""

    graph: Graph
    home: int
    drains: Int32s
    reached: Bools
    wanted: Bools
    in_reach: int  # places
    traps: Int32s  # the parts, but for home, that no move leaves

    def lacks(self, percent: int) -> int:
        """How many more places must come in reach, to make so many percent."""
        return -(-percent * len(self.graph.spots) // 100) - self.in_reach

    @property
    def unreached(self) -> int:
        """How many wanted parts are out of reach."""
        return int(np.count_nonzero(self.wanted & ~self.reached))

    @property
    def badness(self) -> int:
        """How much is left to mend."""
        return len(self.traps) + max(self.lacks(ENOUGH), 0) + self.unreached

    @property
    def short(self) -> bool:
        """Whether too little is in reach."""
        return self.lacks(ENOUGH) > 0 or self.unreached > 0


def mend(course: Course, terms: Terms, key: np.uint64) -> Graph:
    """The graph of a repaired copy of a course.

    If repair would lose much floor or break a pin, it starts again from one great hall. Last come a map of no rock and
    a map of no floor but what is pinned, on which nothing depends on the seed. Even those must leave a cave.
    """
    least, humble, refusals = count(course.floor) * LEAST_KEPT // 100, terms._replace(wishes=()), []
    climbs, pinned = terms.aids or course.jumper.turns_back, np.count_nonzero(terms.pinned)
    tries = [(terms, Mason.tidy, least)] if climbs or pinned or Mender(course, terms, key).is_done() else []
    if not (climbs and terms.picky):
        tries.append((terms, Mason.open_hall, least))
        tries += [(humble, Mason.open_hall, least)] if terms.wishes else []
    if not terms.picky:
        tries += [(terms, Mason.close_all, least // 4), (humble, Mason.tidy, least // 4)] if pinned else []
        tries.append((humble, Mason.open_all, least // 4))
    for asked, prepare, least_floor in tries:
        mender = Mender(course.copy(), asked, key)
        if prepare is not Mason.tidy or terms.slivers:
            prepare(mender.mason)
        try:
            return mender.run(least_floor)
        except UnluckyError as error:
            refusals.append(error)
    raise refusals[-1]


class Mender:
    """The repair of one course, which it changes in place."""

    def __init__(self, course: Course, terms: Terms, key: np.uint64) -> None:
        self.course, self.terms, self.key = course, terms, key
        self.sizes = (course.grid.pitch, course.jumper.passage, course.jumper.height)
        self.stands = np.array([*map(course.spot_of, (*terms.stands, *terms.wishes))], np.int32)
        self.things = np.array([*map(course.spot_of, terms.things)], np.int32)
        self._mason: Mason | None = None

    @property
    def mason(self) -> Mason:
        """Most repairs with ladders never need one."""
        if self._mason is None:
            course = self.course
            self._mason = Mason(course, course.guarded(self.terms.pinned), ~course.guarded(~self.terms.solid))
        return self._mason

    def run(self, least_floor: int = 0) -> Graph:
        """Go on until no place is a trap and enough are in reach. Returns the graph that shows it."""
        spare = np.empty(64 * self.course.floor.size, np.int32)
        number, best, hopeful = -1, 1 << 60, 0
        while True:
            number += 1
            self.course.drop_useless_platforms()
            graph, before = Graph(self.course, spare), self._state()
            wanted = self._wanted(graph)
            unfit = [spot for spot in wanted.tolist() if not graph.flags[spot] & STANDS or graph.flags[spot] & DEADLY]
            if unfit:
                self._perch(graph, np.array(unfit, np.int32), number)
                if self._state() == before or (number > 2 * BUILDING_ROUNDS and not self.terms.aids & LADDERS):
                    raise self._refusal(unfit[0])
                continue
            if not graph.has_ground or (self._mason and count(self.course.floor) < least_floor):
                raise UnluckyError(
                    "This jumper cannot be given enough ground in this map. Pin or place less, raise jump.height or "
                    'jump.reach, or allow the aid "ladder".'
                )
            faults = self._faults(graph, wanted)
            if not (len(faults.traps) or faults.short):
                if np.count_nonzero(graph.planes.deadly) and self.mason.fill_pockets(graph, faults.home):
                    continue
                break
            if (badness := faults.badness) < best:
                best, hopeful = badness, number
            elif number > hopeful + PATIENCE:
                number = max(number, BUILDING_ROUNDS)
            for cure in (self._build_aids, self._build_ways, self._rebuild_ways, self._clear_obstacles, self._fill):
                cure(faults, number)
                if self._state() != before:
                    break
            else:
                raise self._refusal(graph.spots[self._doomed(faults)][0])
        if self._mason and (pinched := self.mason.pinched()).any():
            raise self._refusal(self.course.grid.bit_of(self.course.grid.first(pinched)))
        return graph

    def is_done(self) -> bool:
        """Whether there is nothing to mend, pins aside."""
        graph = Graph(self.course)
        faults = self._faults(graph, self.stands[:0]) if graph.has_ground else None
        return faults is not None and not (len(faults.traps) or faults.short)

    def _state(self) -> list[bytes]:
        return [cells.tobytes() for cells in self.course.cells]

    def _wanted(self, graph: Graph) -> Int32s:
        if not len(self.things):
            return self.stands
        stands, floor = np.empty(len(self.things), np.int32), bitmap(self.course.floor)
        choose(find_stands, 20 * len(stands))(graph.flags, floor, self.sizes, self.things, stands)
        return np.concatenate([self.stands, stands[stands >= 0]])

    def _faults(self, graph: Graph, wanted: Int32s) -> Faults:
        parts, home = np.zeros(graph.parts, np.bool_), graph.largest
        if len(wanted):
            parts[graph.parts_at(wanted)] = True
        drains = graph.labels(home, forward=False)
        traps = drains[(drains == np.arange(graph.parts, dtype=np.int32)) & (drains != home)]
        reached = graph.labels(home, forward=True) == home
        return Faults(graph, home, drains, reached, parts, int(graph.sizes.dot(reached)), traps)

    def _perch(self, graph: Graph, spots: Int32s, number: int) -> None:
        aid = self._aids_in(number) & PLATFORMS or self._aids_in(number)
        spared = self.course.floor if aid else self.mason.spared
        cells = self.course.bitmaps
        choose(build_perches, 20 * len(spots))(graph.flags, cells, bitmap(spared), self.sizes, aid, spots)
        if not aid:
            for kept in (self.mason.solid, self.mason.kept_rock):
                kept |= self.course.under(spots) & ~self.course.floor
            self.mason.tidy()

    def _aids_in(self, number: int) -> int:
        last = PLATFORM_ROUNDS if self.terms.aids & LADDERS else PLANK_ROUNDS
        return self.terms.aids if number < last else self.terms.aids & LADDERS

    def _build_aids(self, faults: Faults, number: int) -> None:
        graph, home = faults[:2]
        if not (allowed := self._aids_in(number)):
            return
        site = (graph.flags, self.course.bitmaps, self.sizes, allowed)
        tops, feet, upper, lower = graph.crossings
        luck, (prices, gains) = int(self.key) >> 34, np.empty((2, len(tops)), np.int32)
        choose(aids.price, 20 * len(tops))(*site, tops, feet, luck, prices, gains)
        chosen = climbs_for(upper, lower, prices, faults.traps, Goal(home, graph.sizes, faults.wanted, AIM, gains))
        order = chosen[tops[chosen].argsort(kind="stable")]  # lower ledges then share tall ladders
        choose(aids.build, 50 * len(order))(*site, tops[order], feet[order], luck)

    def _build_ways(self, faults: Faults, number: int) -> None:
        graph, home = faults[:2]
        if number >= BUILDING_ROUNDS:
            return
        planks, traps = bool(self.terms.aids & PLATFORMS) and number < PLANK_ROUNDS, faults.traps
        whim = 0 if number < 2 * TRAP_ROUNDS else 2 * number + 1
        if len(traps):
            self.mason.build(graph, traps[np.argsort(graph.sizes[traps], kind="stable")], faults.drains, planks, whim)
        if len(traps) and number >= TRAP_ROUNDS:  # home may be far off. It grows if the large parts join each other
            faults = faults._replace(reached=np.arange(graph.parts) == home, in_reach=int(graph.sizes[home]))
        if faults.short and (not len(traps) or number >= TRAP_ROUNDS):
            groups, missed = np.where(faults.reached, np.int32(home), np.int32(-1)), self._missed(faults)
            groups[missed] = missed
            self.mason.build(graph, missed, groups, planks, whim)

    def _rebuild_ways(self, faults: Faults, number: int) -> None:
        """Earlier ways may be all that hinders a new one. What it breaks of them, later rounds mend."""
        self.mason.forget()
        self._build_ways(faults, number)

    def _missed(self, faults: Faults) -> Int32s:
        """The parts out of reach that are wanted, and enough of the largest others."""
        sizes = faults.graph.sizes
        parts = np.flatnonzero(~faults.reached).astype(np.int32)
        parts = parts[np.argsort(-sizes[parts], kind="stable")]
        lacking = faults.lacks(AIM) if faults.lacks(ENOUGH) > 0 else 0
        missed: Int32s = parts[faults.wanted[parts] | (sizes[parts].cumsum() - sizes[parts] < lacking)]
        return missed

    def _clear_obstacles(self, faults: Faults, number: int) -> None:
        """Once no platform and nothing deadly is in their way, ladders join any places."""
        course, graph = self.course, faults.graph
        if self.terms.aids & LADDERS or (self.terms.pinned.any() and number >= BUILDING_ROUNDS):
            course.deadly &= ~course.grown(course.floor)
            if self.terms.aids & LADDERS and not (graph.flags & DEADLY).any():
                course.platforms[...] = 0

    def _fill(self, faults: Faults, number: int) -> None:
        self.mason.fill(faults.graph, self._doomed(faults))

    def _doomed(self, faults: Faults) -> Bools:
        """The places of the traps or, if there are none, of the parts that should be in reach and are not."""
        parts = np.zeros(faults.graph.parts, np.bool_)
        parts[faults.traps if len(faults.traps) else self._missed(faults)] = True
        doomed: Bools = parts[faults.graph.part]
        return doomed

    def _refusal(self, spot: int) -> UnluckyError:
        return UnluckyError(
            f"What is pinned or placed at {self.course.point_of(spot)} traps the jumper, or is out of its reach. "
            'Pin less round it, raise jump.height or jump.reach, or allow the aid "ladder".'
        )
