"""Finds each room a place, and stamps it there."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import chain, count, islice

import numpy as np

from cavegen.connect import walking
from cavegen.connect.bodies import positions_in
from cavegen.connect.regions import Regions
from cavegen.core.errors import CavegenError
from cavegen.core.grid import Point
from cavegen.core.kernels.words import Words
from cavegen.core.seeds import Dice, Seed, fold, stream_key
from cavegen.making.layout.prefabs import Prefab, check_way_in, moved, prefabs_of
from cavegen.making.layout.sheet import EXIT, FREE, SPAWN, TAKEN, WALL, Bounds, Drawing, Sheet
from cavegen.making.ways import door_cells, over, room_to_dig
from cavegen.model.rooms import Gate, PlacedRoom, Room

Places = Iterator[tuple[int, int]]  # the top row and the left column of a room with the passage round it
ROOM_TRIES = 200
MOST_LED_TO = 8  # near rooms; each way costs a walk over the map
RANKED = 20  # about so many places each way are ranked by their distance
LEEWAY = 8  # a near or far room may miss the best distance by one part in so many


def stamp_fixed(sheet: Sheet, rooms: list[Room]) -> None:
    """Stamp the rooms that have a place, each over what is there."""
    boxes = []
    for room in rooms:
        (x, y), prefabs, border = room.at or (0, 0), prefabs_of(sheet, room), sheet.border
        rows, columns = prefabs[0].plan.marks.shape
        if not (0 <= x - border <= sheet.inside.shape[1] - columns and 0 <= y - border <= len(sheet.inside) - rows):
            raise CavegenError(f"A room of {columns}x{rows} does not fit inside the border at {x, y}. Enlarge the map.")
        facing_inward = (each for each in prefabs if all(_has_space(sheet, moved(gate, x, y)) for gate in each.secrets))
        if (prefab := next(facing_inward, None)) is None:
            raise CavegenError(f"The border or pinned wall stands before the door of the {room.title}. Move the room.")
        under, plan = sheet.marks[y : y + rows, x : x + columns], prefab.plan.marks
        marked = (under == SPAWN) | (under == EXIT)
        if (marked & (plan == WALL)).any():
            raise CavegenError(f"A wall of the room at ({x}, {y}) stands on the spawn or the exit. Move one of them.")
        if any(0 <= a - x < columns and 0 <= b - y < rows for a, b in door_cells(sheet.secrets)):
            raise CavegenError(f"The {room.title} lies on a secret door. Move one of the rooms.")
        np.copyto(under, plan, where=(plan != FREE) & ~marked)
        _note(sheet, room, prefab, x, y)
        boxes.append(Bounds(x, y, x + columns - 1, y + rows - 1))
    if rooms and sheet.recipe.connect != "none" and not sheet.grid.wrap:
        walls = np.ones(sheet.grid.shape, np.bool_)
        walls[sheet.border : sheet.grid.height - sheet.border, sheet.border : sheet.grid.width - sheet.border] = False
        walls |= sheet.marks == WALL
        for room, box in zip(rooms, boxes, strict=True):
            check_way_in(room, walls, ~walls & (sheet.marks != FREE), box, sheet.passage)


def stamp_loose(sheet: Sheet, rooms: list[Room], seed: Seed | None, ranked: bool = True) -> bool:
    """Whether all rooms found a place: at random or, with no seed, in a set way. Unless `ranked`, packed in rows."""
    keys = iter(()) if seed is None else (int(stream_key(seed, f"room {attempt}")) for attempt in count())
    dice, steps = Dice("" if seed is None else seed, "rooms"), None
    near: list[PlacedRoom] = []
    free_places = cache(partial(_free_places, sheet.inside))  # rooms of one shape share a search
    for room in sorted(rooms, key=lambda room: _where(sheet, room) == "anywhere"):
        where = _where(sheet, room)
        if ranked and where != "anywhere" and steps is None:
            steps = _steps_from_spawn(sheet, dice)
        prefabs = prefabs_of(sheet, room)
        searches: dict[tuple[int, ...], Places] = {}  # each goes on where the last copy of that shape left off
        for _ in range(room.count):
            first = dice.below(len(prefabs)) if seed is not None and len(prefabs) > 1 else 0
            for prefab in (*prefabs[first:], *prefabs[:first]):
                rows, columns = shape = tuple(side + 2 * sheet.passage for side in prefab.plan.marks.shape)
                down, across = len(sheet.inside) - rows + 1, sheet.inside.shape[1] - columns + 1
                if min(down, across) < 1:
                    continue
                if shape not in searches:
                    best = () if steps is None or where == "anywhere" else _ranked(sheet, shape, steps, where, dice)
                    searches[shape] = chain(best, free_places(rows, columns))
                tries = (divmod(k % (down * across), across) for k in islice(keys, ROOM_TRIES * (where == "anywhere")))
                if _stamp(sheet, room, prefab, chain(tries, searches[shape])):
                    break
            else:
                return False
            near += sheet.rooms[-1:] if where == "near" else []
    if near and sheet.ends[0]:
        _lead_to(sheet, sheet.ends[0], near[:MOST_LED_TO])
    return True


def _where(sheet: Sheet, room: Room) -> str:
    """Behind locks, a room that holds an end belongs in that end's zone."""
    if sheet.gates and room.where == "anywhere":
        return "near" if "S" in room.plan else "far" if "E" in room.plan else room.where
    return room.where


def _stamp(sheet: Sheet, room: Room, prefab: Prefab, places: Places) -> bool:
    """Stamp a room at the first of these places with a free passage all round, so that its doors can be reached."""
    plan, inside, passage = prefab.plan.marks, sheet.inside, sheet.passage
    rows, columns = (side + 2 * passage for side in plan.shape)
    free = bytes([FREE]) * (rows * columns)
    for top, left in places:
        if (under := inside[top : top + rows, left : left + columns]).tobytes() == free:
            under[passage:-passage, passage:-passage] = np.where(plan == FREE, TAKEN, plan)
            _note(sheet, room, prefab, left + passage + sheet.border, top + passage + sheet.border)
            return True
    return False


def _note(sheet: Sheet, room: Room, prefab: Prefab, x: int, y: int) -> None:
    rows, columns = prefab.plan.marks.shape
    sheet.rooms.append(PlacedRoom(room.name or "", x, y, columns, rows, prefab.turns, prefab.mirrored, room.secret))
    sheet.note_letters(prefab.plan, x, y)
    if prefab.heart:
        sheet.bearings.setdefault(room.where, (x + prefab.heart[0], y + prefab.heart[1]))
    for gate in (moved(gate, x, y) for gate in prefab.secrets):
        sheet.secrets.append(gate)
        for position in gate.approach(sheet.passage):
            sheet.pin_body(position, "way to a secret door")


def _has_space(sheet: Sheet, gate: Gate) -> bool:
    side, fitting = sheet.passage, sheet.grid.interior(sheet.border, sheet.passage)
    return all(
        sheet.grid.holds(fitting, (x, y)) and WALL not in sheet.marks[y : y + side, x : x + side]
        for x, y in gate.approach(side)
    )


def _lead_to(sheet: Sheet, spawn: Point, rooms: list[PlacedRoom]) -> None:
    """Pin floor from a given spawn into each near room. The rock might otherwise make a long way of a short one."""
    grid, side, pins = sheet.grid, sheet.passage, sheet.pins()
    allowed, inner = room_to_dig(grid, pins, side, sheet.border), grid.unpack(positions_in(grid, pins.floor, side))
    for room in rooms if grid.holds(allowed, spawn) else ():
        for y, x in np.argwhere(inner[room.y : room.y + room.height, room.x : room.x + room.width])[:1].tolist():
            for position in walking.route_between(grid, allowed, spawn, (room.x + x, room.y + y)):
                sheet.pin_body(position, "way to a near room")


def _free_places(marks: Drawing, rows: int, columns: int) -> Places:
    """The free rectangles in reading order. Each row of them is worked out when its turn comes."""
    for top in range(len(marks) - rows + 1):
        taken = np.append(0, (marks[top : top + rows] != FREE).any(axis=0).cumsum())
        for left in np.flatnonzero(taken[columns:] == taken[:-columns]).tolist():
            yield top, left


def _steps_from_spawn(sheet: Sheet, dice: Dice) -> walking.Distances:
    """The walk from spawn to each cell if there were no rock but the pins. With no spawn yet, from its likely place."""
    grid, allowed = sheet.grid, room_to_dig(sheet.grid, sheet.pins(), sheet.passage, sheet.border)
    start = sheet.ends[0] or (sheet.dens[0][0] if sheet.dens and sheet.dens[0] else None)
    if start is None or not grid.holds(allowed, start):
        start = _likely_spawn(sheet, allowed, dice)
    return walking.distances_from(grid, allowed, start)


def _likely_spawn(sheet: Sheet, allowed: Words, dice: Dice) -> Point:
    grid = sheet.grid
    if sheet.gates:
        door, start, _ = sheet.gates[0]
        allowed = allowed & ~over(grid, door, sheet.passage)
    elif (exit_ := sheet.ends[1]) and grid.holds(allowed, exit_):
        start = exit_
    else:
        regions = Regions(grid, allowed)
        places = np.flatnonzero(grid.unpack(regions.only(regions.largest)))
        start = divmod(int(places[dice.below(len(places))]), grid.width)[::-1]
    return walking.farthest_from(grid, allowed, start).farthest


def _ranked(sheet: Sheet, shape: tuple[int, ...], steps: walking.Distances, where: str, dice: Dice) -> Places:
    """Places on a grid, by the walk to their middle: the nearest or the farthest first."""
    (rows, columns), (height, width), border = shape, sheet.inside.shape, sheet.border
    down, across = max(1, min(height // RANKED, rows)), max(1, min(width // RANKED, columns))
    middles = steps[border + rows // 2 :, border + columns // 2 :]
    middles = middles[: height - rows + 1 : down, : width - columns + 1 : across]
    luck = fold(np.uint64(dice.below(1 << 30)), np.arange(middles.size, dtype=np.uint64)) >> np.uint64(56)
    scores = luck.view(np.int64) * (int(middles.max()) // LEEWAY)
    scores += middles.ravel() * np.int64(-256 if where == "far" else 256)
    order = np.sort(scores * scores.size + np.arange(scores.size)) % scores.size  # sooner than a stable argsort
    return ((place // middles.shape[1] * down, place % middles.shape[1] * across) for place in order.data)
