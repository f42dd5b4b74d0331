"""The shapes of terrain. Each is a landscape, and a way to cut cells out of it at a level."""

from collections.abc import Callable

import numpy as np

from cavegen.automaton.relief import TOP, between, hills, levels_in
from cavegen.connect.margins import grown, shrunk
from cavegen.core.grid import count
from cavegen.core.kernels.words import Words
from cavegen.making.land.levels import SAMPLES, Shape
from cavegen.making.land.rivers import river
from cavegen.model.draft import Draft
from cavegen.model.recipe import Recipe
from cavegen.model.terrain import Terrain

# It takes the draft, the terrain, a key, the cells that it may cover, and how many of them are wanted.
Shaper = Callable[[Draft, Terrain, np.uint64, Words, int], Shape]

MIDDLE = TOP // 2


def shape_of(draft: Draft, terrain: Terrain, key: np.uint64, room: Words, wanted: int) -> Shape:
    """How a terrain spreads over the cells that it may cover."""
    return _SHAPERS[terrain.shape](draft, terrain, key, room, wanted)


def settles(recipe: Recipe, terrain: Terrain) -> bool:
    """Whether a terrain is a liquid under gravity."""
    return bool(recipe.jump) and (terrain.shape, terrain.on) == ("pools", "floor")


def _pools(draft: Draft, terrain: Terrain, key: np.uint64, room: Words, wanted: int) -> Shape:
    """The hollows of a smooth landscape, less the puddles and threads at their edges."""
    grid, size = draft.grid, terrain.size or 18
    heights = hills(grid, key, ((size, size, 12), (size * 4 // 9, size * 4 // 9, 5)), 1, *draft.origin)

    def tidy(cells: Words) -> Words:
        return grown(grid, shrunk(grid, cells, corners=False), 2, corners=False, within=cells)

    return Shape(lambda level: between(grid, heights, 0, level, room), levels_in(grid, heights, room), tidy)


def _patches(draft: Draft, terrain: Terrain, key: np.uint64, room: Words, wanted: int) -> Shape:
    """The hollows of a rough landscape."""
    size = terrain.size or 10
    heights = hills(draft.grid, key, ((size, size, 4),), 3, *draft.origin)
    return Shape(lambda level: between(draft.grid, heights, 0, level, room), levels_in(draft.grid, heights, room))


def _veins(draft: Draft, terrain: Terrain, key: np.uint64, room: Words, wanted: int) -> Shape:
    """The shoreline of one landscape, in the hollows of another.

    Veins grow longer with the level until they are whole, at `MIDDLE`. After that they grow wider.
    """
    grid, size = draft.grid, terrain.size or 10
    course = hills(grid, key, ((size, size, 5),), 1, *draft.origin)
    lodes = hills(grid, ~key, ((size, size, 1),), 0, *draft.origin)
    low = between(grid, course, 0, MIDDLE, grid.interior(0))
    lines = grown(grid, low, within=room & ~low)

    def cells_at(level: int) -> Words:
        if level <= MIDDLE:
            return between(grid, lodes, 0, 2 * level, lines)
        return lines | between(grid, course, 2 * MIDDLE - level, level + 1, room)

    part = SAMPLES * count(lines) // max(count(room), 1)
    short = levels_in(grid, lodes, lines) // np.uint16(2)
    wide = MIDDLE + np.arange(SAMPLES - part, dtype=np.uint16) * np.uint16(MIDDLE // 2 // SAMPLES)
    return Shape(cells_at, np.concatenate([short[np.arange(part) * len(short) // max(part, 1)], wide]))


_SHAPERS: dict[str, Shaper] = {"pools": _pools, "river": river, "patches": _patches, "veins": _veins}
