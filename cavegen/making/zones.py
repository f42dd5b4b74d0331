"""The zones of a cave: where the body can go while all its doors are shut. They decide where its ends may lie."""

import numpy as np

from cavegen.connect import walking
from cavegen.connect.regions import Regions
from cavegen.core.grid import Point
from cavegen.core.kernels.words import Words
from cavegen.core.lazy import lazy
from cavegen.making.ways import door_cells, over, solid_cells
from cavegen.model.draft import Draft
from cavegen.model.rooms import Door
from cavegen.model.things import Thing

NEARNESS = 3  # a step toward a near room counts for so many away from a far one, or from the first door
LEEWAY = 5  # to lie in a chamber, a spawn may give up one part in so many of what the rooms ask


class Zones:
    """The positions of a draft, parted by the doors and the solid things of its plot."""

    def __init__(self, draft: Draft) -> None:
        self.grid, self.passage, self.plot = grid, passage, plot = draft.grid, draft.passage, draft.plot
        self.things = _things_of(draft)
        barred = solid_cells(self.things) + door_cells((*plot.gates, *plot.secrets, *_secret_doors(draft)))
        self.positions = draft.floor.position_words & ~over(grid, barred, passage)

    def around(self, position: Point | None) -> Words:
        """The zone that holds a position, or else the largest."""
        regions = self._regions
        zone = regions.at(position) if position and self.grid.holds(self.positions, position) else regions.largest
        return regions.only(zone)

    def zone_for(self, end: int, other: Point | None) -> Words:
        """The zone of the spawn (0) or of the exit (1), given the other end if that is known."""
        gates, secrets = self.plot.gates, self.plot.secrets
        return self.around(
            (gates[0].before, gates[-1].after)[end] if gates else secrets[0].before if secrets else other
        )

    def places_for(self, end: int, other: Point | None) -> Words:
        """Those of its positions that cover no thing, if there are any."""
        zone = self.zone_for(end, other)
        return clear if self.things and (clear := zone & self._clear_of_things).any() else zone

    @lazy
    def _regions(self) -> Regions:
        return Regions(self.grid, self.positions)

    @lazy
    def _clear_of_things(self) -> Words:
        return ~over(self.grid, [thing[1:] for thing in self.things], self.passage)


def zones_of(draft: Draft) -> Zones:
    """The draft's zones. They are kept with its floor, which the drafts of later stages share."""
    zones: Zones | None = vars(draft.floor).get("_zones")
    if zones is None or zones.plot is not draft.plot or zones.things is not _things_of(draft):
        vars(draft.floor)["_zones"] = zones = Zones(draft)
    return zones


def steers_ends(draft: Draft) -> bool:
    """Whether the draft has a plot that its ends must suit. A jumper's ends are chosen by other rules."""
    plotted = any(draft.plot) or _secret_doors(draft) or (draft.thing_marks and solid_cells(_things_of(draft)))
    return bool(plotted and not draft.asked.jump and zones_of(draft).positions.any())


def plotted_spawn(draft: Draft) -> Point:
    """A spawn before all doors: near a room that should be near, and far from what should be far."""
    plot, zones = draft.plot, zones_of(draft)
    if plot.gates and not (plot.near or zones.things):
        return walking.farthest_from(draft.grid, zones.positions, plot.gates[0].before).farthest
    return _best(draft, *_spawn_scores(draft))


def spawn_places(draft: Draft) -> Words:
    """The positions that suit the plot nearly as well as `plotted_spawn` does. Locks keep a far room far enough."""
    if not (draft.plot.near or (draft.plot.far and not draft.plot.gates)):
        return zones_of(draft).places_for(0, draft.exit if draft.exit_mark else None)
    places, scores = _spawn_scores(draft)
    among = scores[draft.grid.unpack(places)]
    return places & draft.grid.pack(scores >= (best := int(among.max())) - (best - int(among.min())) // LEEWAY)


def plotted_exit(draft: Draft) -> Point:
    """The position behind all locks, and no secret door, that is the longest walk from spawn."""
    plot, zones = draft.plot, zones_of(draft)
    if plot.gates and not zones.things and (plot.aside or not plot.secrets):  # a secret room could be a short cut
        return walking.farthest_from(draft.grid, zones.positions, plot.gates[-1].after).farthest
    steps = _steps(draft, draft.spawn)
    clear = _best(draft, zones.places_for(1, draft.spawn), steps.copy())
    if not zones.things:
        return clear
    farthest = _best(draft, zones.zone_for(1, draft.spawn), steps)
    # In a small cave, to keep off the things could cost guarantee 3.
    return clear if 10 * steps[clear[::-1]] >= 9 * steps[farthest[::-1]] else farthest


def _spawn_scores(draft: Draft) -> tuple[Words, walking.Distances]:
    """Where the spawn may lie, and how well each place suits."""
    plot, exit_ = draft.plot, draft.exit if draft.exit_mark else None
    places = zones_of(draft).places_for(0, exit_)
    away = plot.gates[0].before if plot.gates else exit_ or plot.far
    if not plot.near:
        return places, _steps(draft, away or walking.corner_position(draft.grid, places))
    if plot.gates:
        places = _far_enough(draft, places)
    outside = draft.grid.unpack(places)
    for room in draft.rooms:
        left, top = (max(place - draft.passage + 1, 0) for place in (room.x, room.y))
        outside[top : room.y + room.height, left : room.x + room.width] = False
    scores = -NEARNESS * _steps(draft, plot.near) + (_steps(draft, away) if away else 0)
    return draft.grid.pack(outside) if outside.any() else places, scores


def _far_enough(draft: Draft, places: Words) -> Words:
    """The places for a spawn that keep guarantee 3: no walk is longer than twice the longest from the first door."""
    steps = _steps(draft, draft.plot.gates[0].before)
    spawns, exits = (draft.grid.unpack(cells) for cells in (places, zones_of(draft).places_for(1, None)))
    least = min(steps.max() - steps.max(where=exits, initial=0), steps.max(where=spawns, initial=0))
    return places & draft.grid.pack(steps >= least)


def _things_of(draft: Draft) -> tuple[Thing, ...]:
    return draft.thing_marks if isinstance(draft.thing_marks, tuple) else draft.plot.things


def _secret_doors(draft: Draft) -> list[Door]:
    """Those that hang already. A file keeps them, though not the plot."""
    return [door for door in draft.door_marks if not door.key] if isinstance(draft.door_marks, tuple) else []


def _steps(draft: Draft, start: Point) -> walking.Distances:
    return walking.distances_from(draft.grid, draft.floor.position_words, draft.floor.position_over(start))


def _best(draft: Draft, places: Words, scores: walking.Distances) -> Point:
    scores[~draft.grid.unpack(places)] = np.iinfo(np.int32).min
    return divmod(int(scores.argmax()), draft.width)[::-1]
