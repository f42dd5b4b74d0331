"""Saving one map of an endless world, so that its tiles fit those of the maps around it."""

from pathlib import Path

from numpy.typing import ArrayLike

from cavegen.automaton.grid import Cells
from cavegen.automaton.hashing import Seed
from cavegen.cave import Cave
from cavegen.formats.options import SaveOptions
from cavegen.recipe import Recipe
from cavegen.render.autotile import TileIds
from cavegen.render.tileset import Tileset


def save_among_neighbours(
    around: Cells, origin: tuple[int, int], recipe: Recipe, seed: Seed, options: SaveOptions, path: Path
) -> None:
    """Save the window `around`, whose top-left cell is `origin`, less its outer ring of cells."""
    part = _Part(around[1:-1, 1:-1], passage=recipe.passage, recipe=recipe, seed=seed, things=())
    part.save(path, tileset=_TilesInPlace(options.tiles_for(part), around, origin))


class _Part(Cave):
    """A part of a world has no spawn or exit of its own."""

    @property
    def has_room(self) -> bool:
        return False


class _TilesInPlace(Tileset):
    """A tileset for one map, which sees the cells beyond its edges where any other would take them for rock."""

    _plain: Tileset
    _around: Cells
    _origin: tuple[int, int]

    def __init__(self, plain: Tileset, around: Cells, origin: tuple[int, int]) -> None:
        vars(self).update(vars(plain), png=plain.png, _plain=plain, _around=around, _origin=origin)

    # It has the same tiles as the plain one, so the writers can reuse the text that they have cached for those.
    def __eq__(self, other: object) -> bool:
        return self._plain is getattr(other, "_plain", other)

    def __hash__(self) -> int:
        return hash(self._plain)

    def wall_tiles(self, walls: ArrayLike, wrap: bool = False, origin: tuple[int, int] = (0, 0)) -> TileIds:
        return self._plain.wall_tiles(self._around, origin=self._origin)[1:-1, 1:-1]

    def floor_tiles(self, walls: ArrayLike, wrap: bool = False, origin: tuple[int, int] = (0, 0)) -> TileIds:
        return self._plain.floor_tiles(self._around, origin=self._origin)[1:-1, 1:-1]
