"""The surface of a 3D cave as a closed mesh, by marching cubes over the centres of its cells."""

from functools import cache
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavegen.analysis.outlines import MAX_SMOOTH
from cavegen.core.errors import CavegenError, check_whole
from cavegen.core.grid import Cells
from cavegen.core.kernels import choose, kernel
from cavegen.core.kernels.words import Int64s

MAX_VERTICES = 1 << 24
_SLIDE = 0.4  # how far smoothing may move a vertex toward the centre of a cell: never onto it

# A corner of a cube has bit 0 set for x, 1 for y and 2 for z. An edge is its lower corner and its axis.
Edge = tuple[int, int]
Vectors = NDArray[np.float32]
Sums = NDArray[np.float64]
Bytes = NDArray[np.uint8]
Corners = NDArray[np.int32]


class Mesh(NamedTuple):
    """Vertices as `(x, y, z)` in cells, and triangles that run counter-clockwise when seen from the floor."""

    vertices: NDArray[np.float32]
    normals: NDArray[np.float32]
    triangles: NDArray[np.int32]


def surface_of(walls: Cells, smooth: int = 0) -> Mesh:
    """The mesh between wall and floor. Outside the map is wall, and every edge has exactly two triangles."""
    check_whole("smooth", smooth, 0, MAX_SMOOTH)
    padded = np.pad(walls, 1, constant_values=True)
    rock, strides = padded.ravel(), np.array([1, padded.shape[2], padded.shape[2] * padded.shape[1]])
    count = sum(int(np.count_nonzero(rock[:-stride] != rock[stride:])) for stride in strides)
    if not count:
        raise CavegenError("This map is solid rock, so it has no surface to make a mesh of. Lower fill.")
    if count > MAX_VERTICES:
        raise CavegenError(
            f"This cave's mesh would have {count:,} vertices, past the limit of {MAX_VERTICES:,}. "
            "Make it smaller, or save it as .vox or .npy."
        )
    codes = rock.view(np.uint8)  # which corners are wall, for the cube that starts at each cell
    for axis, stride in enumerate(strides):
        codes = codes[:-stride] | codes[stride:] * np.uint8(1 << (1 << axis))
    cubes = np.flatnonzero(codes + np.uint8(1) > 1)  # neither all floor nor all wall
    codes, (table, counts) = codes[cubes], _cube_table()
    # A vertex lies between two unlike neighbours. Its key is 3 times the lower one's index, plus the axis.
    offsets = 3 * ((table[..., :1] >> np.arange(3) & 1) @ strides) + table[..., 1]
    recent = np.empty(1 << int(3 * strides.sum() + 3).bit_length(), np.int32)
    points, axes = np.empty((count, 3), np.float32), np.empty(count, np.uint8)
    triangles = np.empty((int(np.bincount(codes, minlength=256) @ counts), 3), np.int32)
    choose(_march, 10 * len(cubes))(cubes, codes, strides, offsets, counts, recent, points, axes, triangles)
    if smooth:
        totals, neighbours = np.empty(count), np.empty(count)
        choose(_relax, 5 * smooth * len(triangles))(points, axes, triangles, smooth, totals, neighbours)
    normals = np.zeros_like(points)
    choose(_add_normals, 10 * len(triangles))(points, triangles, normals)
    return Mesh(points, normals, triangles)


@kernel
def _march(
    cubes: Int64s, codes: Bytes, strides: Int64s, offsets: Int64s, counts: Int64s, recent: Corners,
    points: Vectors, axes: Bytes, triangles: Corners,
) -> None:  # fmt: skip
    """From the last cube to the first, so that a cube's vertices all exist, and are among the `recent` by key."""
    vertex, triangle, ring = len(points), len(triangles), len(recent) - 1
    for number in range(len(cubes) - 1, -1, -1):
        cube, code = int(cubes[number]), int(codes[number])
        z, within = divmod(cube, int(strides[2]))
        y, x = divmod(within, int(strides[1]))
        for axis in range(2, -1, -1):
            if (code ^ code >> (1 << axis)) & 1:
                vertex -= 1
                recent[3 * cube + axis & ring], axes[vertex] = vertex, axis
                points[vertex, 0], points[vertex, 1], points[vertex, 2] = x - 0.5, y - 0.5, z - 0.5
                points[vertex, axis] += 0.5
        triangle -= counts[code]
        for slot in range(counts[code]):
            for corner in range(3):
                triangles[triangle + slot, corner] = recent[3 * cube + offsets[code, slot, corner] & ring]


@cache
def _cube_table() -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """For each code, the edges that hold each triangle's vertices, as `[code, triangle, vertex]`; and how many."""
    cubes = [[triangle for loop in _loops(code) for triangle in _fan(loop)] for code in range(256)]
    counts = np.array([len(triangles) for triangles in cubes])
    table = np.zeros((256, counts.max(), 3, 2), np.int64)
    for code in range(1, 255):
        table[code, : counts[code]] = cubes[code]
    return table, counts


def _loops(code: int) -> list[list[Edge]]:
    """The rings in which the surface meets a cube's faces. Floor that touches by an edge alone stays apart."""
    following: dict[Edge, Edge] = {}
    for axis, side in product(range(3), (0, 1)):
        first, second = 1 << (axis + 1) % 3, 1 << (axis + 2) % 3
        ring = [side << axis | corner for corner in (0, first, first | second, second)][:: -1 if side else 1]
        crossings = [
            ((a & b, (a ^ b).bit_length() - 1), code >> a & 1)
            for a, b in pairwise(ring + ring[:1])
            if (code >> a ^ code >> b) & 1
        ]
        for (edge, into_floor), (next_edge, _) in pairwise(crossings + crossings[:1]):
            if into_floor:
                following[edge] = next_edge
    loops = []
    while following:
        loop = [next(iter(following))]
        while (edge := following.pop(loop[-1])) != loop[0]:
            loop.append(edge)
        loops.append(loop)
    return loops


def _fan(loop: list[Edge]) -> list[tuple[Edge, Edge, Edge]]:
    """A ring's triangles, with no diagonal in a face of the cube, where the next cube might have one too."""

    def faces(edge: Edge) -> set[tuple[int, int]]:
        return {(axis, edge[0] >> axis & 1) for axis in range(3) if axis != edge[1]}

    turns = (loop[start:] + loop[:start] for start in range(len(loop)))
    apex, *others = next(turn for turn in turns if not any(faces(turn[0]) & faces(edge) for edge in turn[2:-1]))
    return [(apex, *pair) for pair in pairwise(others)]


@kernel
def _relax(points: Vectors, axes: Bytes, triangles: Corners, rounds: int, totals: Sums, neighbours: Sums) -> None:
    """Move vertices toward their neighbours, each along its own axis only, so that every cell keeps its side."""
    for _ in range(rounds):
        for vertex in range(len(points)):
            totals[vertex] = neighbours[vertex] = 0
        for triangle in range(len(triangles)):
            before = triangles[triangle, 2]
            for corner in range(3):
                vertex = triangles[triangle, corner]
                totals[vertex] += points[before, axes[vertex]]
                neighbours[vertex] += 1
                before = vertex
        for vertex in range(len(points)):
            place = np.float64(points[vertex, axes[vertex]])
            home, moved = np.floor(place + 0.5), (place + 2 * totals[vertex] / neighbours[vertex]) / 3
            points[vertex, axes[vertex]] = min(max(moved, home - _SLIDE), home + _SLIDE)


@kernel
def _add_normals(points: Vectors, triangles: Corners, normals: Vectors) -> None:
    """Each vertex faces as its triangles do, weighted by their areas."""
    for triangle in range(len(triangles)):
        a, b, c = triangles[triangle, 0], triangles[triangle, 1], triangles[triangle, 2]
        bx, by, bz = points[b, 0] - points[a, 0], points[b, 1] - points[a, 1], points[b, 2] - points[a, 2]
        cx, cy, cz = points[c, 0] - points[a, 0], points[c, 1] - points[a, 1], points[c, 2] - points[a, 2]
        x, y, z = by * cz - bz * cy, bz * cx - bx * cz, bx * cy - by * cx
        for corner in range(3):
            vertex = triangles[triangle, corner]
            normals[vertex, 0] += x
            normals[vertex, 1] += y
            normals[vertex, 2] += z
    for vertex in range(len(normals)):
        x, y, z = normals[vertex, 0], normals[vertex, 1], normals[vertex, 2]
        length = np.sqrt(x * x + y * y + z * z)
        normals[vertex, 0], normals[vertex, 1], normals[vertex, 2] = x / length, y / length, z / length
