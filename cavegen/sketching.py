"""Turns a recipe's sketch, rooms and entrances into pinned cells, and into the spawn and exit that they mark."""

from collections.abc import Iterator
from itertools import count as counting
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavegen.automaton.grid import Grid, Point
from cavegen.automaton.hashing import Seed, stream_key
from cavegen.automaton.stepping import Pins
from cavegen.cave import Marks
from cavegen.errors import CavegenError
from cavegen.recipe import Recipe, Room

Drawing = NDArray[np.uint8]
WALL, FLOOR, FREE, SPAWN, EXIT = b"#.?SE"
ROOM_TRIES = 200


class Layout(NamedTuple):
    """What the designer fixed."""

    pins: Pins | None = None
    marks: Marks = Marks()


NOTHING_FIXED = Layout()


def lay_out(grid: Grid, recipe: Recipe, seed: Seed) -> Layout:
    """Draw the sketch, then the entrances, then the rooms."""
    if not (recipe.sketch or recipe.rooms or recipe.entrances):
        return NOTHING_FIXED
    border = 0 if grid.wrap or recipe.connect == "none" else recipe.border
    marks = _scaled(_marks_of(recipe.sketch or "?"), grid)
    inside = marks[border : grid.height - border, border : grid.width - border]
    if recipe.sketch:
        _clear_border(marks, inside, border, coarse=_marks_of(recipe.sketch).shape != grid.shape)
        for mark in (SPAWN, EXIT):
            _shrink_mark(marks, mark)
    for number, side in enumerate(recipe.entrances):
        _cut_entrance(marks, side, recipe.passage, border, int(stream_key(seed, f"entrance {number}")))
    keys = (int(stream_key(seed, f"room {attempt}")) for attempt in counting())
    for room in sorted(recipe.rooms, key=lambda room: room.at is None):
        for _ in range(room.count):
            _stamp(marks, room, recipe.passage, border, keys)
    spawn, exit_ = (_marked_position(marks, mark, recipe.passage, border) for mark in (SPAWN, EXIT))
    return Layout(Pins(grid.pack(marks == WALL), grid.pack((marks != WALL) & (marks != FREE))), Marks(spawn, exit_))


def _marks_of(drawing: str) -> Drawing:
    rows = drawing.split()
    return np.frombuffer("".join(rows).encode(), np.uint8).reshape(len(rows), -1)


def _scaled(marks: Drawing, grid: Grid) -> Drawing:
    height, width = marks.shape
    if height > grid.height or width > grid.width:
        raise CavegenError(
            f"The sketch is {width}x{height}, larger than the map of {grid.width}x{grid.height}. "
            f"Set the size to {width}x{height} or more."
        )
    rows, columns = np.arange(grid.height) * height // grid.height, np.arange(grid.width) * width // grid.width
    scaled: Drawing = marks.take(rows, axis=0).take(columns, axis=1)
    return scaled


def _clear_border(marks: Drawing, inside: Drawing, border: int, coarse: bool) -> None:
    """The border stays wall. A coarse cell merely overlaps it; in a full-size sketch, floor there is a mistake."""
    kept = inside.copy()
    inside[...] = FREE
    opened = (marks != WALL) & (marks != FREE)
    if not coarse and opened.any():
        y, x = np.argwhere(opened)[0]
        raise CavegenError(
            f"The sketch pins floor at ({x}, {y}), in the border of {border}. Move it, set border to 0, "
            "or ask for an entrance on that side."
        )
    for mark in (SPAWN, EXIT):
        if (marks == mark).any() and not (kept == mark).any():
            raise CavegenError(f"The sketch's {chr(mark)} lies wholly in the border of {border}. Move it inward.")
    marks[opened] = FREE
    inside[...] = kept


def _cut_entrance(marks: Drawing, side: str, passage: int, border: int, key: int) -> None:
    """Open the border at a place where no wall is pinned: by pinned floor if there is any, else near the middle."""
    facing = {"top": marks, "bottom": marks[::-1], "left": marks.T, "right": marks.T[::-1]}[side]
    strip = facing[: border + passage, border : facing.shape[1] - border]
    windows = np.lib.stride_tricks.sliding_window_view
    places = np.flatnonzero(~windows((strip == WALL).any(axis=0), passage).any(axis=1))
    if not len(places):
        raise CavegenError(f"Pinned walls leave no gap of {passage} on the {side} side for an entrance. Leave one.")
    beside_floor = places[windows(strip[border] == FLOOR, passage)[places].all(axis=1) & (strip[0, places] == FREE)]
    places = beside_floor if len(beside_floor) else places
    middle = places[len(places) // 4 : len(places) - len(places) // 4]
    opening = strip[:, (first := middle[key % len(middle)]) : first + passage]
    opening[opening == FREE] = FLOOR


def _stamp(marks: Drawing, room: Room, passage: int, border: int, keys: Iterator[int]) -> None:
    plan = _marks_of(room.plan)
    rows, columns = plan.shape
    # A room that lands anywhere keeps a free passage all round, so that its doors can always be reached.
    gap = 0 if room.at else passage
    spare_y, spare_x = (side - size - 2 * (border + gap) for side, size in zip(marks.shape, plan.shape, strict=True))
    x, y = room.at or (border + gap, border + gap)
    if not (0 <= x - border - gap <= spare_x and 0 <= y - border - gap <= spare_y):
        where = f"at {room.at}" if room.at else "with a passage round it"
        raise CavegenError(f"A room of {columns}x{rows} does not fit inside the border {where}. Enlarge the map.")
    if not room.at:
        for _ in range(ROOM_TRIES):
            top, left = divmod(next(keys) % ((spare_x + 1) * (spare_y + 1)), spare_x + 1)
            if (marks[border + top :, border + left :][: rows + 2 * gap, : columns + 2 * gap] == FREE).all():
                break
        else:
            top, left = _free_place(
                marks[border:, border:][: spare_y + rows + 2 * gap, : spare_x + columns + 2 * gap],
                rows + 2 * gap,
                columns + 2 * gap,
                room,
            )
        x, y = x + left, y + top
    under = marks[y : y + rows, x : x + columns]
    marked = (under == SPAWN) | (under == EXIT)
    if (marked & (plan == WALL)).any():
        raise CavegenError(f"A wall of the room at ({x}, {y}) stands on the spawn or the exit. Move one of them.")
    np.copyto(under, plan, where=(plan != FREE) & ~marked)


def _free_place(marks: Drawing, rows: int, columns: int, room: Room) -> tuple[int, int]:
    """The first free rectangle, for when luck has found none."""
    sums = np.pad((marks != FREE).cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))
    free = np.argwhere(
        sums[rows:, columns:] + sums[:-rows, :-columns] == sums[rows:, :-columns] + sums[:-rows, columns:]
    )
    if not len(free):
        raise CavegenError(
            f"There is no free place for all {room.count} copies of a room. Ask for fewer, or enlarge the map."
        )
    return int(free[0, 0]), int(free[0, 1])


def _shrink_mark(marks: Drawing, mark: int) -> Point | None:
    """Turn a block of one mark into floor, but for its middle cell, which is returned."""
    rows, columns = np.divmod(np.flatnonzero(marks == mark), marks.shape[1])
    if not len(rows):
        return None
    top, bottom, left, right = int(rows[0]), int(rows[-1]), int(columns.min()), int(columns.max())
    if len(rows) != (bottom - top + 1) * (right - left + 1):
        raise CavegenError(
            f"{chr(mark)} is marked twice, at ({columns[0]}, {top}) and ({columns[-1]}, {bottom}). Keep one."
        )
    x, y = (left + right) // 2, (top + bottom) // 2
    marks[rows, columns], marks[y, x] = FLOOR, mark
    return x, y


def _marked_position(marks: Drawing, mark: int, passage: int, border: int) -> Point | None:
    """The position whose body is most nearly centred on a mark. That body is pinned to floor."""
    if (middle := _shrink_mark(marks, mark)) is None:
        return None
    x, y = middle
    half = (passage - 1) // 2
    offsets = sorted(np.ndindex(passage, passage), key=lambda offset: abs(offset[0] - half) + abs(offset[1] - half))
    for up, back in offsets:
        if (
            border <= y - up <= len(marks) - border - passage
            and border <= x - back <= marks.shape[1] - border - passage
        ):
            body = marks[y - up : y - up + passage, x - back : x - back + passage]
            if (body != WALL).all():
                body[body == FREE] = FLOOR
                return x - back, y - up
    raise CavegenError(
        f"No body of {passage}x{passage} fits on the {chr(mark)} at ({x}, {y}). Clear the walls round it."
    )
