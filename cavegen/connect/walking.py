"""Breadth-first walks over positions: distances, routes, and the two ends of a cave."""

import math
from functools import lru_cache
from operator import mul
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from cavegen.connect.bitmaps import Bitmap, Geometry, bitmap, get_bit
from cavegen.core.grid import Grid, Point, count
from cavegen.core.kernels import choose, inline, itemwise
from cavegen.core.kernels.words import Int32s, UInt32s, Words, add_four, is_compiled, popcount, unchecked, unpack_rows

Distances = NDArray[np.int32]
CORNER_REACH = 16  # spawn lies within so many cells of a corner; failing that within twice as many, and so on
# Room for the cells that are equally far; a walk that needs more starts again. One front is read while the next is
# written, which stalls the CPU if they lie a multiple of 4096 bytes apart.
FIRST_FRONT = (1 << 14) + 300
# Rows of about a multiple of this are padded. A slanting front would crowd into a few sets of the CPU's cache.
ALIASED_ROW = 512
_NOT_COUNTED = np.empty(0, np.int32)


class Walk(Struct, frozen=True):
    """The last position that a walk reached, and in how many steps."""

    farthest: Point
    steps: int


def farthest_from(grid: Grid, positions: Words, start: Point) -> Walk:
    """The position that is the longest walk from `start`."""
    return _walk(_maze_of(grid), positions, start, None, _NOT_COUNTED)


def distances_from(grid: Grid, positions: Words, start: Point, passage: int = 1) -> Distances:
    """The steps from `start` until a body of `passage` cells a side covers each cell; -1 where it never does."""
    return measured_walk(grid, positions, start, passage)[1]


def measured_walk(grid: Grid, positions: Words, start: Point, passage: int) -> tuple[Walk, Distances]:
    """What `farthest_from` and `distances_from` give, from one walk."""
    walk, counted = _counted(grid, positions, start, None)
    nearest = counted.view(np.uint32)  # in which -1 is the largest
    del counted  # so that no more than two such arrays exist at once
    for axis in grid.axes:
        reached = 1
        while reached < passage:
            step, old = min(reached, passage - reached), nearest.swapaxes(0, axis)
            new = (nearest := np.empty(grid.shape, np.uint32)).swapaxes(0, axis)
            np.minimum(old[step:], old[:-step], out=new[step:])
            new[:step] = np.minimum(old[:step], old[-step:]) if grid.wrap else old[:step]
            reached += step
    return walk, np.ascontiguousarray(nearest).view(np.int32)


def steps_between(grid: Grid, positions: Words, start: Point, goal: Point) -> int:
    """The length of a shortest walk; -1 if there is none."""
    return int(_counted(grid, positions, start, goal)[1].T[goal])


def route_between(grid: Grid, positions: Words, start: Point, goal: Point) -> list[Point]:
    """A shortest walk, with both its ends; empty if there is none."""
    counted = _counted(grid, positions, goal, start)[1].T
    route = [start] if counted[start] >= 0 else []
    for steps_left in range(int(counted[start]) - 1, -1, -1):
        here = route[-1]
        nearer = []
        for axis, side in enumerate(counted.shape):
            for place in (here[axis] - 1, here[axis] + 1):
                point = (*here[:axis], place % side, *here[axis + 1 :])
                if (grid.wrap or 0 <= place < side) and counted[point] == steps_left:
                    nearer.append(point)
        # Of equally short ways, the one that heads for the goal looks natural.
        route.append(min(nearer, key=lambda point: sum((a - b) ** 2 for a, b in zip(point, goal, strict=True))))
    return route


def corner_position(grid: Grid, positions: Words) -> Point:
    """A position near a corner of the map. Which corner depends on the map, so that caves start in different places."""
    choice, reach, axes = count(positions), CORNER_REACH, len(grid.shape)
    flips = (choice >> axes - 1 & 1, choice >> axes - 2 & 1, choice & 1)
    terms = (bitmap(positions), grid.geometry, grid.shape[0] if axes == 3 else 1, flips)
    while (bit := choose(_nearest_corner, reach**axes / 10)(*terms, reach)) < 0:
        reach *= 2
    return grid.point_of(bit)


@itemwise
def _nearest_corner(positions: Bitmap, geometry: Geometry, depth: int, flips: tuple[int, int, int], reach: int) -> int:
    """The bit of the first position with the least x + y + z, each below `reach`, once the axes are flipped; or -1."""
    width, height, pitch, _ = geometry
    least, found = 3 * reach, -1
    for z in range(reach if reach < depth else depth):
        for y in range(reach if reach < height else height):
            row = ((depth - 1 - z if flips[2] else z) * height + (height - 1 - y if flips[1] else y)) * pitch
            x = 0
            while x < reach and x < width and x + y + z < least:
                bit = row + (width - 1 - x if flips[0] else x)
                if get_bit(positions, bit):
                    least, found = x + y + z, bit
                x += 1
    return found


class _Maze(NamedTuple):
    """How a grid is laid out for a walk: a byte a cell, which is quicker than a bit.

    Each row ends in spare cells, and a spare row (and layer) lies on each side, so a walk needs no test for the edge.
    """

    shape: tuple[int, ...]
    inner: tuple[slice, ...]  # where the map lies in it
    strides: tuple[int, ...]
    moves: tuple[int, ...]
    bundles: Int32s  # four numbers for each set of the first four moves: those moves, and then zeros
    first_cell: int
    cells: int
    geometry: Geometry


@lru_cache(maxsize=32)
def _maze_of(grid: Grid) -> _Maze:
    aliased = grid.width > ALIASED_ROW // 2 and (grid.width + 8) % ALIASED_ROW < 16
    shape = (*(side + 2 for side in grid.shape[:-1]), grid.width + (40 if aliased else 1))
    inner = (*(slice(1, -1) for _ in shape[1:]), slice(grid.width))
    strides = (1, shape[-1], shape[-1] * shape[-2])[: len(shape)]
    moves = tuple(stride * sign for stride in strides for sign in (1, -1))
    chosen = ([move for bit, move in enumerate(moves) if sides >> bit & 1] for sides in range(16))
    bundles = np.array([[*some, 0, 0, 0, 0][:4] for some in chosen], np.int32).ravel()
    return _Maze(shape, inner, strides, moves, bundles, sum(strides[1:]), math.prod(shape), grid.geometry)


def _counted(grid: Grid, positions: Words, start: Point, goal: Point | None) -> tuple[Walk, Distances]:
    """The steps to each position that is reached by the time `goal` is, and -1 elsewhere."""
    counted = np.empty((maze := _maze_of(grid)).shape, np.int32)
    counted.fill(-1)
    return _walk(maze, positions, start, goal, counted.ravel()), counted[maze.inner]


def _walk(maze: _Maze, positions: Words, start: Point, goal: Point | None, counted: Distances) -> Walk:
    shape, _, strides, moves, bundles, first_cell, cells, geometry = maze
    first = sum(map(mul, start, strides), first_cell)
    last = sum(map(mul, goal, strides), first_cell) if goal else -1
    flood, unseen, room, steps = choose(_flood, cells / 4), np.zeros(cells, np.uint8), min(cells, FIRST_FRONT), -1
    while steps < 0:
        fronts = np.empty(2 * room, np.uint32)
        cell, steps = flood(
            positions.ravel(), unseen, geometry, moves, bundles, first_cell, first, last, fronts, counted
        )
        room *= 15
    row, x = divmod(cell - first_cell, shape[-1])
    return Walk((x, row % shape[-2], row // shape[-2])[: len(start)], steps)


@inline
def _wrapped(cell: int, move: int, row_cells: int, geometry: Geometry) -> int:
    """Where a move leads on a map that wraps."""
    width, height, _, _ = geometry
    row, x = divmod(cell + move, row_cells)
    return cell + move - move * (width if x >= width else height if row == 0 or row > height else 0)


@itemwise
def _flood(
    positions: Words, unseen: NDArray[np.uint8], geometry: Geometry, moves: tuple[int, ...], bundles: Int32s,
    first_cell: int, start: int, goal: int, fronts: UInt32s, counted: Distances,
) -> tuple[int, int]:  # fmt: skip
    """Returns the last cell reached and its distance, which is -1 if a front outgrew its half of `fronts`."""
    (_, height, pitch, wrap), row, eager = geometry, moves[2], is_compiled()
    stride, at_once = pitch >> 6, eager and len(moves) == 4 and not wrap
    for z in range(len(positions) // (height * stride)):
        layer = positions[z * height * stride : (z + 1) * height * stride]
        unpack_rows(layer, stride, unseen[first_cell + z * (height + 2) * row :], row, 0)
    now, then, fresh = fronts[: len(fronts) >> 1], fronts[len(fronts) >> 1 :], unchecked(unseen)
    fresh[start], now[0], size, level = 0, start, 1, 0
    while size * len(moves) < len(then):
        front, after, size = now[:size], unchecked(then), 0
        if len(counted):
            for cell in front:
                counted[cell] = level
        if goal >= 0 and not fresh[goal]:
            return goal, level
        for cell in front:
            if at_once:
                right, left, down, up = cell + 1, cell - 1, cell + row, cell - row
                sides = fresh[right] + 2 * fresh[left] + 4 * (fresh[down] + 2 * fresh[up])
                fresh[right] = fresh[left] = fresh[down] = fresh[up] = 0
                add_four(after, size, cell, unchecked(bundles), 4 * sides)
                size += popcount(sides)
                continue
            for move in moves:
                near = _wrapped(cell, move, row, geometry) if wrap else cell + move
                if eager or fresh[near]:  # compiled, writing in vain is quicker than asking
                    after[size] = near
                    size += fresh[near]
                    fresh[near] = 0
        if not size:
            return int(front[-1]), level
        now, then, level = then, now, level + 1
    return start, -1
