"""The kinds of place that things take in a side view, where they must lie within a jumper's reach."""

from collections.abc import Iterator, Sequence

import numpy as np

from cavegen.connect.placement import FreeFloor, Place
from cavegen.connect.walking import Distances
from cavegen.core.grid import Cells, Point
from cavegen.core.kernels.words import Words
from cavegen.core.lazy import lazy
from cavegen.jumping.course import Course
from cavegen.jumping.travel import Travel
from cavegen.making.land.shapes import settles
from cavegen.making.ways import solid_cells
from cavegen.model.draft import Draft
from cavegen.model.layers import without
from cavegen.model.things import Scatter


def fixed_solids(draft: Draft) -> list[Point]:
    """The cells of the solid things that were given their place."""
    return solid_cells((*draft.plot.things, *(draft.placed.things or ())))


def course_past_solids(draft: Draft) -> Course:
    """A course in which the solid things that were given their place count as rock."""
    course = draft.course()
    solids = course.guarded(draft.grid.words_of(fixed_solids(draft)))
    for plane in course.cells:
        plane &= ~solids
    return course


def waded_pools(draft: Draft) -> list[str]:
    """The names of the level pools that the body can enter."""
    names = {part.name for part in draft.asked.terrain if settles(draft.asked, part)}
    return [cover.name for cover in draft.covers if cover.name in names and cover.footing == "open"]


def dry_cells(draft: Draft) -> Words:
    """The floor outside the pools that the body can enter."""
    pools = waded_pools(draft)
    return without(draft.floor.words, (cover for cover in draft.covers if cover.name in pools))


class Footholds:
    """The ground of a side view, the air just above it, and its ceilings. No thing is put on a ladder or a platform."""

    def __init__(self, draft: Draft) -> None:
        grid, travel = draft.grid, draft.travel
        self.draft, course = draft, travel.course
        bare = draft.floor.words & ~course.on_map(course.ladders | course.platforms)
        if fixed_solids(draft):
            bare &= Travel(course_past_solids(draft), draft.floor).handy | grid.shifted(draft.rock_words, 0, -1)
        self.handy = grid.unpack(travel.handy & bare)
        self.ground = self.handy & grid.unpack(course.on_map(course.grid.shifted(course.bearing, 0, 1)))
        self._ceiling = bare & grid.shifted(draft.rock_words, 0, -1)

    def distance(self, rules: Sequence[Scatter]) -> Distances:
        """The jumper's steps from spawn and, to a ceiling that it never touches, a walker's."""
        draft = self.draft
        if not any(rule.where == "ceiling" or rule.at for rule in rules):
            return draft.distance
        return np.where(draft.distance < 0, draft.floor.kept_distance_from(draft.spawn), draft.distance)

    def places(self, rule: Scatter, floor: FreeFloor) -> Iterator[Place]:
        """The kinds of place that suit a rule, best first. Only "open" prefers the air to the ground."""
        if waded_pools(self.draft) and not rule.within:
            dry = self.draft.grid.unpack(dry_cells(self.draft))
            yield from (place._replace(cells=place.cells & dry) for place in self._wet_or_dry(rule, floor))
        yield from self._wet_or_dry(rule, floor)

    def _wet_or_dry(self, rule: Scatter, floor: FreeFloor) -> Iterator[Place]:
        if rule.solid:
            yield Place(self._roomy)
            return
        if rule.where == "ceiling":
            yield Place(self.draft.grid.unpack(self._ceiling))
            return
        if rule.where == "open":
            yield Place(next(floor.places("open")).cells & self.handy)
        elif rule.where in ("dead_end", "wall"):
            sides = np.roll(floor.walls, 1, axis=1) | np.roll(floor.walls, -1, axis=1)
            for place in floor.places("dead_end") if rule.where == "dead_end" else ():
                if place.depth:
                    yield Place(self.ground, place.depth)
            yield Place(self.ground & sides)
        yield Place(self.ground)
        if rule.where != "ground" or rule.required:
            yield Place(self.handy)

    @lazy
    def _roomy(self) -> Cells:
        return self.ground & self.draft.grid.unpack(self.draft.travel.roomy)
