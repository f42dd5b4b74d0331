"""The stage that places the recipe's things, once somebody asks for them.

Required things are placed first, and then the others, each rule in its turn. When too few cells suit a rule, `where`
gives way. After that a required rule gives up its spacing, its distances and its place, and any other its count.
"""

from collections.abc import Iterator, Sequence
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from cavegen.connect.picking import FAR
from cavegen.connect.placement import FreeFloor, Place, Salts, Wish, salts_for
from cavegen.connect.regions import Regions
from cavegen.core.grid import Cells, Point
from cavegen.core.lazy import lazy
from cavegen.core.seeds import stream_key
from cavegen.making.footholds import Footholds
from cavegen.making.layout.prefabs import within_walls
from cavegen.making.ways import lattice, over, solid_cells
from cavegen.model.draft import Draft, Later
from cavegen.model.things import Scatter, Thing, check_places, steps_of


def place_things(draft: Draft) -> Draft:
    """Give the draft its marked things, its keys and its recipe's things, unless it has things already."""
    if draft.thing_marks is not None or not (draft.asked.things or draft.plot.things or draft.door_marks):
        return draft
    return draft.replace(thing_marks=Later(_all_things, draft))


def scattered(draft: Draft, rules: Sequence[Scatter], standing: Sequence[Thing] = ()) -> tuple[Thing, ...]:
    """Where some rules put their things, among others that stand already."""
    draft.require_flat("Things")
    check_places(rules, bool(draft.asked.jump))
    placed = _Scattering(draft, rules, standing).placed()
    return tuple(rule.thing_at(x, y) for rule, points in zip(rules, placed, strict=True) for x, y in points)


def has_required(draft: Draft) -> bool:
    """Whether the floor holds all that the recipe requires."""
    scattering = _Scattering(draft, draft.asked.things, _standing(draft))
    return scattering.place_required(orderly=False) or scattering.place_required(orderly=True)


def _all_things(draft: Draft) -> tuple[Thing, ...]:
    if not draft.has_ends:
        return ()
    standing = _standing(draft)
    return standing + scattered(draft, draft.asked.things, standing) if draft.asked.things else standing


def _standing(draft: Draft) -> tuple[Thing, ...]:
    things = (*draft.plot.things, *(door.key for door in draft.doors if door.key))
    return tuple(thing for thing in things if draft.grid.holds(draft.floor.words, thing[1:]))


class _Scattering:
    """Some rules, and the floor that they share."""

    def __init__(self, draft: Draft, rules: Sequence[Scatter], standing: Sequence[Thing]) -> None:
        self.draft, self.rules, self.standing = draft, rules, standing
        self.salts = salts_for(stream_key(draft.key_seed or 0, "things"), len(rules))
        self.points: list[list[Point]] = [[] for _ in rules]

    def placed(self) -> list[list[Point]]:
        """The points of each rule."""
        if not self.place_required(orderly=False):
            self.place_required(orderly=True)
        for number, rule in enumerate(self.rules):
            if not (rule.required or rule.at):
                wish, area = self._wish(number), self._area(rule)
                self.points[number] = self.floor.take(self._places(rule, area), wish, self.salts[number])
                self.points[number] = self.points[number] or self.floor.take_closest(
                    wish, self._last_resort(rule, area)
                )
        return self.points

    def place_required(self, orderly: bool) -> bool:
        """Start afresh with the things that must exist. If `orderly`, solid ones keep to a lattice, to fit more."""
        self.floor, whole = self._free_floor(), True
        numbers = [number for number, rule in enumerate(self.rules) if rule.at or rule.required]
        for number in sorted(numbers, key=lambda n: (not self.rules[n].at, not self.rules[n].solid)):
            rule, wish = self.rules[number], self._wish(number)
            if rule.at:
                self.points[number] = self._take_at(rule, rule.at, wish)
                continue
            cells = self.draft.grid.unpack(lattice(self.draft.grid, self.draft.passage)) if orderly else None
            self.points[number] = self._insist(rule, wish, self.salts[number], cells if rule.solid else None)
            whole &= len(self.points[number]) >= self._count(number)
        return whole

    def _free_floor(self) -> FreeFloor:
        draft, floor = self.draft, self.draft.floor
        distance = self._footholds.distance(self.rules) if draft.asked.jump else draft.distance
        free = FreeFloor(floor.walls, floor.positions, distance, floor.passage, draft.wrap)
        doors = [cell for door in draft.doors for cell in door.cells]
        if any(rule.solid for rule in self.rules) or any(thing.solid for thing in self.standing):
            stands, solids = floor.position_words, solid_cells(self.standing)
            regions = Regions(draft.grid, stands & ~over(draft.grid, solids, draft.passage) if solids else stands)
            free.mind_solids(regions.only(regions.at(draft.spawn)), doors, (draft.spawn, draft.exit))
        for end in (draft.spawn, draft.exit):
            free.occupy(end, draft.passage)
        for cell in doors:
            free.occupy(cell)
        spacings = {rule.at: rule.spacing for rule in self.rules if rule.at}
        for thing in self.standing:
            free.note(thing[1:], spacings.get(thing[1:], 1), thing.solid)
        return free

    def _take_at(self, rule: Scatter, point: Point, wish: Wish) -> list[Point]:
        """A new cave has the thing already. Any other gets it only if the player can get there."""
        cells, (x, y) = self._last_resort(rule, None), point
        suits = cells is None or bool(cells[y : y + 1, x : x + 1].any())
        return self.floor.take_at(point, wish._replace(things=rule.counts[-1] * suits))

    def _insist(self, rule: Scatter, wish: Wish, salts: Salts, cells: Cells | None) -> list[Point]:
        points: list[Point] = []
        for area, eased in self._concessions(rule, wish):
            if cells is not None:
                area = cells if area is None else area & cells
            places = self._places(rule, area)
            points += self.floor.take(places, eased._replace(things=wish.things - len(points)), salts)
            if len(points) == wish.things:
                break
        return points

    def _concessions(self, rule: Scatter, wish: Wish) -> Iterator[tuple[Cells | None, Wish]]:
        """What a required rule settles for, step by step."""
        area, slack = self._area(rule), 2
        yield area, wish
        while wish.spacing > 1:
            yield area, (wish := wish._replace(spacing=wish.spacing // 2))
        while wish.nearest > 0 or wish.farthest < self._longest:
            nearest = min(wish.nearest, self._longest) - slack
            yield area, (wish := wish._replace(nearest=max(nearest, 0), farthest=wish.farthest + slack))
            slack *= 2
        if wish.quotas is not None:
            yield area, (wish := wish._replace(chambers=None, quotas=None))
        if area is not None:
            yield self._in_plain_sight, wish
            yield None, wish

    def _count(self, number: int) -> int:
        counts = self.rules[number].counts
        return counts[self.salts[number][0] % len(counts)]

    def _wish(self, number: int) -> Wish:
        rule = self.rules[number]
        nearest, farthest = rule.min_distance, FAR if rule.max_distance is None else rule.max_distance
        if isinstance(nearest, str) or isinstance(farthest, str):
            nearest, farthest = steps_of(nearest, self._longest, at_least=True), steps_of(farthest, self._longest)
        wish = Wish(self._count(number), nearest, farthest, rule.spacing, rule.solid)
        if not rule.per:
            return wish
        chambers, counts = self._chambers, rule.counts
        luck = np.array(salts_for(np.uint64(self.salts[number][1]), int(chambers.max()) + 1), np.int64)[:, 0]
        quotas = counts.start + luck % len(counts)
        if (area := self._area(rule)) is not None:
            quotas[np.bincount(chambers[area & (chambers >= 0)], minlength=len(quotas)) == 0] = 0
        return wish._replace(things=max(int(quotas.sum()), wish.things), chambers=chambers, quotas=quotas)

    def _places(self, rule: Scatter, area: Cells | None) -> Iterator[Place]:
        places = self._footholds.places(rule, self.floor) if self.draft.asked.jump else self.floor.places(rule.where)
        return places if area is None else (place._replace(cells=place.cells & area) for place in places)

    def _last_resort(self, rule: Scatter, area: Cells | None) -> Cells | None:
        """Any cell of the area will do, unless a jumper must get to it."""
        return [*self._places(rule, area)][-1].cells if self.draft.asked.jump else area

    @lazy
    def _footholds(self) -> Footholds:
        return Footholds(self.draft)

    def _area(self, rule: Scatter) -> Cells | None:
        """The cells that a rule keeps to; None for all."""
        if rule.within is None:
            return self._in_plain_sight
        draft, name = self.draft, rule.within
        rooms = [room for room in draft.rooms if room.name == name]
        if rooms or (name in draft.asked.place_names and name not in (*draft.terrain_names, *draft.biome_names)):
            cells, insides = np.zeros(draft.grid.shape, np.bool_), cache(partial(within_walls, draft.asked))
            for room in rooms:  # the recipe may name a place that this cave lacks
                there = cells[room.y : room.y + room.height, room.x : room.x + room.width]
                there |= insides(room._replace(x=0, y=0))[: len(there), : there.shape[1]]
            return cells
        cells = draft.grid.unpack(draft.cells_of(name))
        return cells if self._in_plain_sight is None else cells & self._in_plain_sight

    @lazy
    def _in_plain_sight(self) -> Cells | None:
        if not (secret := [room for room in self.draft.rooms if room.secret]):
            return None
        cells = np.ones(self.draft.grid.shape, np.bool_)
        for room in secret:
            cells[room.y : room.y + room.height, room.x : room.x + room.width] = False
        return cells

    @lazy
    def _longest(self) -> int:
        return int(self.draft.distance.max())

    @lazy
    def _chambers(self) -> NDArray[np.int32]:
        from cavegen.analysis.metrics import Metrics

        return Metrics(self.draft).graph.labels
