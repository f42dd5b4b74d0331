"""The curves that bands of rock follow. A curve holds a row for each column."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cavegen.core.kernels import choose, inline, itemwise
from cavegen.core.seeds import Dice
from cavegen.making.layout.sheet import FREE, WALL, Bounds, Drawing, Sheet

Curves = NDArray[np.int32]
FINEST = 4  # columns from one bend to the next
LUMPS = 5  # and from one swelling of a band to the next


def wander(curve: Curves, dice: Dice, middle: int, sway: int, reach: int, side: int, closed: bool) -> None:
    """Fill a curve that strays up to about `sway` from `middle`, within `side` rows, in bends up to `reach` long.

    The ends of a `closed` one meet.
    """
    longest = max(FINEST, 2 * reach // 3 if not closed else min(reach, len(curve)) // 2)
    choose(_wander, 3 * len(curve))(curve, dice.below(1 << 30), middle, sway, longest, side, closed)


def steer(curves: Curves, above: int, box: Bounds, gap: int, apart: int, side: int) -> None:
    """Bend the first so many curves to pass above a box, and the others below it, each `apart` from the next."""
    for number, curve in enumerate(curves):
        if number < above:
            bend(curve, box.left - 1, box.right + 1, 0, max(box.top - gap - apart * (above - 1 - number), 0))
        else:
            bend(curve, box.left - 1, box.right + 1, min(box.bottom + gap + apart * (number - above), side - 1), side)


def bend(curve: Curves, first: int, last: int, least: int, most: int) -> None:
    """Hold a curve between two rows from one column to another. Beyond those it may stray a row with each column."""
    choose(_bend, len(curve) / 2)(curve, first, last, least, most)


def draw_band(
    sheet: Sheet, curve: Curves, upright: bool, course: Curves, doors: Sequence[range], thickest: int, dice: Dice
) -> bool:
    """Pin wall along a curve, but for its doors, unless it runs into pinned floor.

    If `course` holds two curves, which run the other way, it is drawn only between them.
    """
    swell = np.full(len(curve), thickest, np.int32)
    for door in doors:  # it tapers toward a door, as rock does toward a narrows
        for away in range(min(thickest, len(curve))):
            for column in (door.start - 1 - away, door.stop + away):
                swell[column % len(curve)] = min(swell[column % len(curve)], away)
    for door in doors:
        swell[door.start : door.stop] = -1
    height, width = sheet.marks.shape
    steps = (width, 1, width) if upright else (1, width, height)
    draw = choose(_draw_band, (3 + thickest) * len(curve))
    return draw(sheet.marks.ravel(), curve, swell, course, steps, int(sheet.grid.wrap), dice.below(1 << 30))


@inline
def _noise(salt: int, place: int) -> int:
    """A number from 0 to 255. No product passes 63 bits, so it is the same compiled or not."""
    number = (salt + place * 0x3779B1) * 0x2C1B3C6D & 0xFFFFFFFF
    number = (number ^ number >> 15) * 0x297A2D39 & 0xFFFFFFFF
    return (number ^ number >> 13) * 0x2C1B3C6D >> 24 & 255


@itemwise
def _wander(curve: Curves, salt: int, middle: int, sway: int, longest: int, side: int, closed: bool) -> None:
    """Sum zigzags, each with bends half as long as the last, and nearly half as wide."""
    length, reach = len(curve), 10 * sway
    for x in range(length):
        curve[x] = 16 * middle + 8
    while True:
        bends = max(1, length // longest)
        start, level = 0, reach * (2 * _noise(salt, 0) - 255) // 255
        for bend in range(1, bends + 1):
            stop = length * bend // bends
            following = reach * (2 * _noise(salt, bend % bends if closed else bend) - 255) // 255
            for x in range(start, stop):
                curve[x] += level + (following - level) * (x - start) // (stop - start)
            start, level = stop, following
        if longest <= FINEST:
            break
        longest, reach, salt = max(longest // 2, FINEST), reach * 9 // 16, _noise(salt, -1) + salt // 2
    for x in range(length):
        curve[x] = min(max(curve[x] >> 4, 0), side - 1)


@itemwise
def _bend(curve: Curves, first: int, last: int, least: int, most: int) -> None:
    for x in range(len(curve)):
        slack = first - x if x < first else x - last if x > last else 0
        if curve[x] < least - slack:
            curve[x] = least - slack
        elif curve[x] > most + slack:
            curve[x] = most + slack


@itemwise
def _draw_band(
    marks: Drawing, curve: Curves, swell: Curves, course: Curves, steps: tuple[int, int, int], wrap: int, salt: int
) -> bool:
    along, across, side = steps
    length = len(curve)
    for x in range(length):
        level = curve[x]
        if swell[x] < 0:
            continue
        # Reaching to the level of the column before leaves no way through by a corner.
        before = curve[x - 1 if x else wrap * (length - 1)]
        low, high = min(level, before), max(level, before)
        lump, part = divmod(x, LUMPS)
        up = _noise(salt, lump) * (LUMPS - part) + _noise(salt, lump + 1) * part
        down = _noise(salt, -2 - lump) * (LUMPS - part) + _noise(salt, -3 - lump) * part
        most = swell[x] + 1
        for row in range(low - 1 - up * most // (256 * LUMPS), high + 1 + down * most // (256 * LUMPS)):
            y = row % side if wrap else row
            if 0 <= y < side and (not len(course) or (x - course[0, y]) % length <= course[1, y] - course[0, y]):
                cell = x * along + y * across
                if marks[cell] == FREE:
                    marks[cell] = WALL
                elif marks[cell] != WALL and low <= row <= high:
                    return False
    return True
