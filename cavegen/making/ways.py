"""Where a body can go once doors are shut and solid things stand in its way."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from cavegen.automaton.stepping import Pins
from cavegen.connect.bodies import covered_by, positions_in
from cavegen.connect.regions import Regions
from cavegen.core.errors import CavegenError
from cavegen.core.grid import Grid, Point, count
from cavegen.core.kernels.words import Words
from cavegen.model.rooms import Door, Gate, PlacedRoom, Plot
from cavegen.model.things import Scatter, Thing


def over(grid: Grid, cells: Sequence[Point], passage: int) -> Words:
    """The top-left cells of the bodies that would cover any of these cells, and some beyond the last that fits."""
    return grid.invert(positions_in(grid, grid.invert(grid.words_of(cells)), passage))


def room_to_dig(grid: Grid, pins: Pins | None, passage: int, border: int) -> Words:
    """The positions that there would be with no rock but the border and the pins."""
    if pins is None:
        return grid.interior(border, passage)
    return positions_in(grid, (grid.interior(border) | pins.floor) & ~pins.wall, passage)


def solid_cells(things: Iterable[Thing]) -> list[Point]:
    """The cells that these things block."""
    return [thing[1:] for thing in things if thing.solid]


def door_cells(gates: Iterable[Gate | Door]) -> list[Point]:
    """The cells that these doors block."""
    return [cell for gate in gates for cell in gate.cells]


def secret_cells(rooms: Iterable[PlacedRoom]) -> list[Point]:
    """The cells of those rooms that are secret."""
    return [(r.x + x, r.y + y) for r in rooms if r.secret for x, y in np.ndindex(r.width, r.height)]


def stands_for(grid: Grid, thing: Thing, passage: int) -> list[Point]:
    """The positions from which a body gets at a thing: over it or, if it is solid, at its side."""
    steps = [(dx, dy) for dy in range(0, -passage, -1) for dx in range(0, -passage, -1)]
    if thing.solid:
        steps = [step for a in range(0, -passage, -1) for b in (1, -passage) for step in ((a, b), (b, a))]
    points = ((thing.x + dx, thing.y + dy) for dx, dy in steps)
    return [(x % grid.width, y % grid.height) for x, y in points] if grid.wrap else [*points]


class Errand(NamedTuple):
    """Positions and things that one body must get to, though some cells are barred."""

    grid: Grid
    passage: int
    barred: list[Point]
    stops: list[tuple[str, Point]]
    things: Sequence[Thing]
    hindrance: str

    def regions_of(self, positions: Words) -> Regions:
        """The positions that are left, and how they hang together."""
        return Regions(self.grid, positions & ~over(self.grid, self.barred, self.passage))

    def stands_in(self, regions: Regions) -> list[Point]:
        """A position for each stop and each thing, all in one of these regions. If there are none, it is an error."""
        grid = self.grid
        stands: list[Point] = []
        first = self.stops[0][1] if self.stops and grid.holds(regions.words, self.stops[0][1]) else None
        region = regions.only(regions.at(first) if first else regions.largest) if regions.count else regions.words
        inside = grid.unpack(region)
        wanted = [(name, point, [point]) for name, point in self.stops]
        for name, point, places in (
            *wanted,
            *((t.name, t[1:], stands_for(grid, t, self.passage)) for t in self.things),
        ):
            on_map = ((x, y) for x, y in places if 0 <= x < grid.width and 0 <= y < grid.height)
            if (stand := next((place for place in on_map if inside[place[::-1]]), None)) is None:
                raise CavegenError(f"No body of {self.passage} can get to the {name} at {point}: {self.hindrance}")
            stands.append(stand)
        return stands


def errands_of(
    grid: Grid, passage: int, plot: Plot, ends: Sequence[Point | None], keys: Sequence[Thing] = ()
) -> list[Errand]:
    """What must stay within reach: everything past the solid things, and the whole quest without a secret door."""
    if not (solids := solid_cells(plot.things)) and (plot.aside or not plot.secrets):
        return []
    stops = [(name, end) for name, end in zip(("spawn", "exit"), ends, strict=True) if end]
    stops = [*(("door", gate.before) for gate in plot.gates + plot.secrets), *stops]
    stops += [("door", gate.after) for gate in plot.gates]
    errands = []
    if solids:
        hindrance = "a solid thing is in the way. Move that, or leave a passage round it."
        inner = [("door", gate.after) for gate in plot.secrets]
        errands.append(Errand(grid, passage, solids, stops + inner, plot.things, hindrance))
    if plot.secrets and not plot.aside:
        hindrance = "a secret door is in the way. Move it, or the secret room."
        errands.append(Errand(grid, passage, solids + door_cells(plot.secrets), stops, keys, hindrance))
    return errands


def lattice(grid: Grid, passage: int) -> Words:
    """Cells with a passage between each and the next. In the open, solid things on all of them bar no way."""
    cells, pitch = np.zeros(grid.shape, np.bool_), passage + 1
    cells[passage : grid.height : pitch, passage : grid.width : pitch] = True
    return grid.pack(cells)


def surely_holds(grid: Grid, positions: Words, passage: int, plot: Plot, rules: Sequence[Scatter], spare: int) -> bool:
    """Whether a cave with these positions holds all things of these rules, wherever its ends and its keys lie."""
    barred = solid_cells(plot.things) + door_cells(plot.gates + plot.secrets)
    floor = covered_by(grid, positions & ~over(grid, barred, passage), passage)
    taken = len(plot.gates) + len(plot.things)
    if sum(rule.counts[-1] for rule in rules) > count(floor) - 2 * passage**2 - taken - spare:
        return False
    if not (solids := sum(rule.counts[-1] for rule in rules if rule.solid)):
        return True
    clear = positions_in(grid, floor, 2 * passage + 1)
    clear = grid.shifted(grid.shifted(clear, 0, -passage), 1, -passage)
    return solids <= count(clear & lattice(grid, passage)) - 2 - taken
