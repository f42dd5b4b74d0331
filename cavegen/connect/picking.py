"""The kernels of placement: visit cells in a shuffled order, and take the first that suit."""

import numpy as np
from numpy.typing import NDArray

from cavegen.connect.bitmaps import INDEX, Geometry
from cavegen.connect.solids import Ways, make_way
from cavegen.core.kernels import itemwise, kernel
from cavegen.core.kernels.words import Int32s, Int64s, lanes

Spots = NDArray[np.uint32]  # cells, numbered in reading order
# A map of closeness holds FAR less the distance, in x or y, to the nearest thing that wants a cell kept clear; or 0.
FAR = 1 << 29
DEEPEST = 22  # the most steps that a test for a dead end may take
WINDOW = 2 * DEEPEST + 1  # the side of the square of cells that it may reach


@kernel
def shuffle(spots: Spots, bits: int, salts: tuple[int, int, int]) -> None:
    """Replace each number by another of so many bits. Every operation is one to one, so none comes twice."""
    for i in lanes(len(spots)):
        spot = spots[i]
        for salt in salts:
            spot = (spot + salt) * 0x9E3779B1 & (1 << bits) - 1
            spot ^= spot >> bits // 2
        spots[i] = spot


@kernel
def keep_summits(cells: NDArray[np.bool_], distance: Int32s, width: int) -> None:
    """Clear the cells that lie beside one which is farther from spawn. The first and the last row are left alone."""
    inner, here = cells[width:], distance[width:]
    right, left, down = distance[width + 1 :], distance[width - 1 :], distance[2 * width :]
    for i in lanes(len(down)):
        inner[i] = inner[i] & (here[i] >= np.maximum(np.maximum(right[i], left[i]), np.maximum(down[i], distance[i])))


@itemwise
def pick(
    spots: Spots, suits: NDArray[np.bool_], distance: Int32s, closeness: Int32s, scratch: Int32s,
    ways: Ways, chambers: Int32s, quotas: Int64s, geometry: Geometry, nearest: int, farthest: int,
    spacing: int, depth: int, mouth: int, most: int, passage: int, solid: bool,
) -> int:  # fmt: skip
    """Move the first `most` spots that can be taken to the front of `spots`, and return how many there are.

    With a `depth`, each must be a dead end so deep, whose way out is at most `mouth` cells wide.
    `ways` is empty unless there are solid things, and `chambers` unless each takes only its quota.
    """
    picked = 0
    for spot in spots:
        if suits[spot] and nearest <= distance[spot] <= farthest and closeness[spot] <= FAR - spacing:
            y, x = divmod(spot, geometry[0])
            if len(chambers) and (chambers[spot] < 0 or quotas[chambers[spot]] == 0):
                continue
            if depth and not _is_dead_end(distance, scratch, geometry, x, y, depth, mouth):
                continue
            if len(ways) and not make_way(ways, geometry, passage, x, y, solid):
                continue
            if len(chambers):
                quotas[chambers[spot]] -= 1
            keep_clear(closeness, geometry, x, y, spacing)
            spots[picked] = spot
            picked += 1
            if picked == most:
                break
    return picked


@itemwise
def keep_clear(closeness: Int32s, geometry: Geometry, x: int, y: int, spacing: int) -> None:
    """Note a thing in the cells that are less than `spacing` from it in both x and y."""
    width, height, _, wrap = geometry
    left, right = min(spacing - 1, width >> 1 if wrap else x), min(spacing, (width >> 1) + 1 if wrap else width - x)
    up, down = min(spacing - 1, height >> 1 if wrap else y), min(spacing, (height >> 1) + 1 if wrap else height - y)
    for dy in range(-up, down):
        row, rise = (y + dy) % height * width + x, abs(dy)
        for dx in range(-left, right):
            cell = row + (x + dx) % width - x if wrap else row + dx & INDEX
            close = FAR - (dx if dx > rise else -dx if -dx > rise else rise)
            closeness[cell] = close if close > closeness[cell] else closeness[cell]


@kernel
def _is_dead_end(distance: Int32s, scratch: Int32s, geometry: Geometry, x: int, y: int, depth: int, mouth: int) -> bool:
    """Whether `depth` steps find nothing farther from spawn, and only one way out, a narrow one.

    `scratch` holds, for each place in a window round the cell, the last test that saw it; then a queue of places.
    """
    width, height, _, wrap = geometry
    steps, first = distance[y * width + x], WINDOW * WINDOW
    scratch[first // 2] = test = scratch[first // 2] + 1
    scratch[first], last = first // 2, first + 1
    for _ in range(depth):
        front, first = range(first, last), last
        for item in front:
            here = scratch[item]
            for place in (here + 1, here - 1, here + WINDOW, here - WINDOW):
                if scratch[place] != test:
                    scratch[place] = test
                    column, row = x + place % WINDOW - DEEPEST, y + place // WINDOW - DEEPEST
                    if wrap:
                        column, row = column % width, row % height
                    there = distance[row * width + column] if 0 <= column < width and 0 <= row < height else -1
                    if there > steps:
                        return False
                    scratch[last] = place
                    last += there >= 0
    return last - first <= mouth and _in_one_piece(scratch, first, last)


@kernel
def _in_one_piece(places: Int32s, first: int, last: int) -> bool:
    """Whether these places of a window are joined by sides or corners. Those found so far are moved to the front."""
    joined = first + 1
    for item in range(first, last):
        if item == joined:
            return False
        for other in range(joined, last):
            place, known = places[other], places[item]
            if abs(place % WINDOW - known % WINDOW) <= 1 and abs(place // WINDOW - known // WINDOW) <= 1:
                places[other], places[joined] = places[joined], place
                joined += 1
    return True
