"""What lies in the same place for every seed: the sketch, and the ends and things that are given a point."""

import numpy as np

from cavegen.connect.regions import Regions
from cavegen.core.errors import CavegenError
from cavegen.core.grid import Point
from cavegen.making.layout.sheet import EXIT, FLOOR, FREE, SPAWN, TAKEN, WALL, Bounds, Drawing, Sheet, plan_of

MOST_BOXES = 40  # bands are steered round so many pieces of pinned floor; they miss any more by luck alone


def draw_sketch(sheet: Sheet, sketch: str) -> None:
    """Draw the sketch, scaled up to the map."""
    plan = plan_of(sketch, sheet.recipe.marks, sheet.wall_terrains)
    sheet.marks = _scaled(plan.marks, sheet)
    _clear_border(sheet, coarse=plan.marks.shape != sheet.grid.shape)
    for mark in (SPAWN, EXIT):
        _shrink_mark(sheet.marks, mark)
    if plan.names:
        sheet.note_letters(plan, 0, 0, _scaled(plan.letters, sheet))


def draw_points(sheet: Sheet) -> None:
    """Pin floor under the ends and the things that the recipe gives a point."""
    recipe, passage = sheet.recipe, sheet.passage
    for number, (name, point) in enumerate((("spawn", recipe.spawn), ("exit", recipe.exit))):
        if point:
            if not sheet.grid.holds(sheet.grid.interior(sheet.border, passage), point) and not side_of(sheet, point):
                raise _outside(sheet, f"{name} at {point}", 1 if sheet.grid.wrap else passage)
            sheet.pin_body(point, name)
            sheet.ends[number] = point
    sheet.things += [rule.thing_at(*rule.at) for rule in recipe.things if rule.at and rule.counts[-1]]
    names: dict[Point, str] = {}
    for name, x, y in sheet.things:
        if not sheet.grid.holds(sheet.grid.interior(sheet.border), (x, y)):
            raise _outside(sheet, f"{name} at {x, y}", 1)
        if sheet.marks[y, x] == WALL:
            raise CavegenError(f"The {name} at {x, y} stands on pinned wall. Move it, or free that cell.")
        if (x, y) in names:
            raise CavegenError(f"The {names[x, y]} and the {name} are both at {x, y}. Move one of them.")
        names[x, y] = name
        sheet.marks[y, x] = FLOOR if sheet.marks[y, x] == FREE else sheet.marks[y, x]


def side_of(sheet: Sheet, position: Point) -> str | None:
    """The side in whose border a body lies, if the recipe has an entrance there, so that it can stand in that."""
    (x, y), border = position, sheet.border
    room = {"left": x, "top": y, "right": sheet.grid.width - sheet.passage - x}
    room["bottom"] = sheet.grid.height - sheet.passage - y
    sides = [side for side in room if room[side] < border]
    return sides[0] if len(sides) == 1 and room[sides[0]] >= 0 and sides[0] in sheet.recipe.entrances else None


def mark_ends(sheet: Sheet) -> None:
    """Take the ends that the recipe does not give from the S and the E, if those are drawn."""
    drawings = (sheet.recipe.sketch or "", *(room.plan for room in sheet.recipe.rooms))
    for number, mark in enumerate((SPAWN, EXIT)):
        if sheet.ends[number] is None and any(chr(mark) in drawing for drawing in drawings):
            sheet.ends[number] = _marked_position(sheet.marks, mark, sheet.passage, sheet.border)


def box_pinned_floor(sheet: Sheet) -> None:
    """Tell the bands what to go round: the rooms so far, and the pieces of pinned floor outside them."""
    floor = (sheet.marks != FREE) & (sheet.marks != WALL)
    for room in sheet.rooms:
        sheet.kept_clear.append(Bounds(room.x, room.y, room.x + room.width - 1, room.y + room.height - 1))
        floor[room.y : room.y + room.height, room.x : room.x + room.width] = False
    for x, y in filter(None, sheet.ends):
        floor[y : y + sheet.passage, x : x + sheet.passage] = False
    if floor.any():
        pieces = Regions(sheet.grid, sheet.grid.pack(floor))
        for piece in np.argsort(-pieces.areas(), kind="stable")[:MOST_BOXES].tolist():
            cells = sheet.grid.unpack(pieces.only(piece))
            columns, rows = (np.flatnonzero(cells.any(axis=axis)).tolist() for axis in (0, 1))
            sheet.kept_clear.append(Bounds(columns[0], rows[0], columns[-1], rows[-1]))
        sheet.kept_clear.sort()  # regions are numbered in no set order


def _outside(sheet: Sheet, what: str, side: int) -> CavegenError:
    right, bottom = (length - sheet.border - side for length in sheet.grid.shape[::-1])
    return CavegenError(
        f"The {what} lies in the border or off the map. Give a point (x, y) from {sheet.border, sheet.border} to "
        f"{right, bottom}, or enlarge the map."
    )


def _scaled(marks: Drawing, sheet: Sheet) -> Drawing:
    (height, width), grid = marks.shape, sheet.grid
    if height > grid.height or width > grid.width:
        raise CavegenError(
            f"The sketch is {width}x{height}, larger than the map of {grid.width}x{grid.height}. "
            f"Set the size to {width}x{height} or more."
        )
    rows, columns = np.arange(grid.height) * height // grid.height, np.arange(grid.width) * width // grid.width
    scaled: Drawing = marks.take(rows, axis=0).take(columns, axis=1)
    return scaled


def _clear_border(sheet: Sheet, coarse: bool) -> None:
    """The border stays wall. A coarse cell merely overlaps it; in a full-size sketch, floor there is a mistake."""
    marks, inside, border = sheet.marks, sheet.inside, sheet.border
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
                body[(body == FREE) | (body == TAKEN)] = FLOOR
                return x - back, y - up
    raise CavegenError(
        f"No body of {passage}x{passage} fits on the {chr(mark)} at ({x}, {y}). Clear the walls round it."
    )
