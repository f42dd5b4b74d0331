"""Rooms as they are stamped: each way that a plan may lie, and the doors of a secret one."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cavegen.connect.bodies import covered_by, positions_in
from cavegen.connect.regions import Regions
from cavegen.core.errors import CavegenError
from cavegen.core.grid import Cells, Point, grid_of
from cavegen.making.layout.sheet import FLOOR, FREE, WALL, Bounds, Drawing, Plan, Sheet, plan_of
from cavegen.model.recipe import Recipe
from cavegen.model.rooms import Gate, PlacedRoom, Room


class Prefab(NamedTuple):
    """One way for a room to lie. Its points count from its top-left cell."""

    plan: Plan
    turns: int
    mirrored: bool
    secrets: tuple[Gate, ...]
    heart: Point | None  # the cell of its floor that is nearest to its middle


def prefabs_of(sheet: Sheet, room: Room) -> tuple[Prefab, ...]:
    """The ways in which a room may lie, first as it is drawn. A secret room with no door has one for each side."""
    return _prefabs(room, sheet.wall_terrains, sheet.passage, sheet.recipe.connect != "none")


def within_walls(recipe: Recipe, placed: PlacedRoom) -> Cells:
    """The cells of a room's rectangle, less the free ones that lie outside its wall."""
    for room in recipe.rooms:
        if room.name == placed.name and "#" in room.plan:
            marks = _lying(plan_of(room.plan, room.marks, ()).marks, placed.turns, placed.mirrored)
            if marks.shape == (placed.height, placed.width):
                inside = ~_outside(np.pad(marks, 1, constant_values=FREE))[1:-1, 1:-1]
                return inside if (inside & (marks != WALL)).any() else np.ones_like(inside)
    return np.ones((placed.height, placed.width), np.bool_)


def check_way_in(room: Room, walls: Cells, floor: Cells, box: Bounds, passage: int) -> None:
    """Refuse a room, in this box of a map, whose floor a body cannot leave. Repair would fill all the rest."""
    grid, inside = grid_of(walls.shape), np.zeros_like(walls)
    inside[box.top : box.bottom + 1, box.left : box.right + 1] = True
    regions = Regions(grid, positions_in(grid, grid.pack(~walls), passage))
    leaving = regions.words & ~positions_in(grid, grid.pack(inside), passage)
    open_to_map, wanted = grid.empty(), grid.pack(floor & inside)
    if not leaving.any():  # the room is all that there is
        return
    while leaving.any():
        open_to_map |= regions.only(regions.at(grid.first(leaving)))
        leaving &= ~open_to_map
    if (lost := wanted & ~covered_by(grid, open_to_map, passage)).any():
        x, y = grid.first(lost)
        spot = str((x, y)) if room.at else f"{x - box.left, y - box.top} of the plan"
        if np.array_equal(lost, wanted):
            or_secret = "" if room.secret else ", or make it secret: secret = true"
            raise CavegenError(
                f"The {room.title} has no door, so its floor at {spot} is shut in. Give it one, a gap of at least "
                f"{passage} cells in its wall{or_secret}."
            )
        raise CavegenError(
            f"In the {room.title}, no passage of {passage} leads to the floor at {spot}. "
            "Leave a wider way to it, or lower passage."
        )


@lru_cache(maxsize=64)
def _prefabs(room: Room, wall_terrains: frozenset[str], passage: int, walked: bool) -> tuple[Prefab, ...]:
    marks, letters, names = plan_of(room.plan, room.marks, wall_terrains)
    prefabs = []
    for opened in _with_a_door(room, marks, letters, passage) if room.secret else [marks]:
        if walked and not room.at:
            padded = np.pad(opened, passage, constant_values=FREE)
            box = Bounds(passage, passage, passage + marks.shape[1] - 1, passage + len(marks) - 1)
            check_way_in(room, padded == WALL, (padded != WALL) & (padded != FREE), box, passage)
        for mirrored in (False, True)[: 1 + room.mirror]:
            for turns in range(4 if room.turn else 1):
                plan = Plan(_lying(opened, turns, mirrored), _lying(letters, turns, mirrored), names)
                secrets = tuple(_secret_doors(room, plan.marks, passage)) if room.secret else ()
                prefabs.append(Prefab(plan, turns, mirrored, secrets, _heart(plan.marks)))
    return tuple(prefabs)


def _lying(cells: Drawing, turns: int, mirrored: bool) -> Drawing:
    return np.rot90(cells[:, ::-1] if mirrored else cells, -turns).copy()


def _heart(marks: Drawing) -> Point | None:
    if not len(floor := np.argwhere((marks != WALL) & (marks != FREE))):
        return None
    y, x = floor[abs(2 * floor + 1 - marks.shape).sum(axis=1).argmin()].tolist()
    return x, y


def _outside(padded: Drawing) -> Cells:
    """The free cells that are joined to the corner."""
    grid = grid_of(padded.shape)
    regions = Regions(grid, grid.pack(padded == FREE))
    return grid.unpack(regions.only(regions.at((0, 0))))


def _beside(cells: Cells, corners: bool = False) -> Cells:
    """These cells and those that touch them. None of them may lie at an edge whose opposite one matters."""
    wide = cells | np.roll(cells, 1, 1) | np.roll(cells, -1, 1)
    source = wide if corners else cells
    return wide | np.roll(source, 1, 0) | np.roll(source, -1, 0)


def _with_a_door(room: Room, marks: Drawing, letters: Drawing, passage: int) -> list[Drawing]:
    """The plan if it has a gap. If not, copies with one cut through the thinnest wall of each side, near its middle."""
    padded = np.pad(marks, passage, constant_values=FREE)
    outside, rock = _outside(padded), (padded == WALL) & (np.pad(letters, passage) == 0)
    if (_beside(outside) & ~outside & (padded != WALL)).any():
        return [marks]
    plans, bare = [], (padded == FLOOR) & (np.pad(letters, passage) == 0)
    for turns in range(4):
        out, wall, floor = (np.rot90(cells, turns) for cells in (outside, rock, bare))
        for depth in range(1, len(out) - 2 * passage + 1):
            places = _blocks(out, passage, passage)[: -passage - depth, 1:-1]
            places = places & _blocks(wall, depth, passage + 2)[passage:-passage]
            places &= _blocks(floor, passage, passage)[passage + depth :, 1:-1]
            if len(found := np.argwhere(places)):
                y, x = found[abs(2 * found[:, 1] + passage + 2 - out.shape[1]).argmin()]
                opened = padded.copy()
                np.rot90(opened, turns)[y + passage : y + passage + depth, x + 1 : x + 1 + passage] = FLOOR
                plans.append(opened[passage:-passage, passage:-passage])
                break
    if not plans:
        raise CavegenError(f"The secret {room.title} has no place for a door. Leave a gap of {passage} in its wall.")
    return plans


def _blocks(cells: Cells, rows: int, columns: int) -> Cells:
    """The top-left cells of the rectangles of this size that are all set."""
    tall = sliding_window_view(cells, rows, axis=0).all(axis=-1)
    return np.asarray(sliding_window_view(tall, columns, axis=1).all(axis=-1))


def _secret_doors(room: Room, marks: Drawing, passage: int) -> Iterator[Gate]:
    """A door in each gap of the room's wall."""
    padded = np.pad(marks, passage, constant_values=FREE)
    grid, outside = grid_of(padded.shape), _outside(padded)
    within = (padded != WALL) & ~outside
    doors = within & _beside(outside)
    within &= ~doors
    problem = CavegenError(
        f"No door can seal the secret {room.title}. Draw a wall all round it, with gaps of floor that are straight, "
        f"at least {passage} cells wide, and free for {passage} cells on both sides."
    )
    if (within & _beside(outside, corners=True)).any():
        raise problem
    gaps = Regions(grid, grid.pack(doors))
    lines = sorted(np.argwhere(grid.unpack(gaps.only(gap)))[:, ::-1].tolist() for gap in range(gaps.count))
    outer, inner = (positions_in(grid, grid.pack(cells), passage) for cells in (outside, within))
    for line in lines:
        (left, top), (right, bottom) = line[0], line[-1]
        sides = [((left, top - passage), (left, top + 1))] * (top == bottom and right - left + 1 == len(line))
        sides += [((left - passage, top), (left + 1, top))] * (left == right and bottom - top + 1 == len(line))
        ways = [
            (a, b) for pair in sides for a, b in (pair, pair[::-1]) if grid.holds(outer, a) and grid.holds(inner, b)
        ]
        gate = Gate(tuple(map(tuple, line)), *ways[0]) if len(line) >= passage and ways else None
        if not (gate and all(grid.holds(outer, position) for position in gate.approach(passage))):
            raise problem
        yield moved(gate, -passage, -passage)


def moved(gate: Gate, right: int, down: int) -> Gate:
    """The same gate elsewhere."""
    before, after, *cells = ((x + right, y + down) for x, y in (gate.before, gate.after, *gate.cells))
    return Gate(tuple(cells), before, after)
