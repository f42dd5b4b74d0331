"""The public `Tileset`, and the sheets that a recipe and the options for saving name."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from functools import lru_cache

from cavegen.core.errors import CavegenError
from cavegen.core.files import PathLike, as_path
from cavegen.formats.sheets.fitting import read_image
from cavegen.formats.tiled.tilesets import read_tsx, terrains_beside
from cavegen.model.art import ArtFile, SheetLayout, as_layout
from cavegen.model.layers import BARE
from cavegen.model.themes import ThemeName
from cavegen.render.autotile import Tiling
from cavegen.render.sheet import TileSheet, builtin_sheet

_TILED = (".tsx", ".xml")


class Tileset(TileSheet):
    """Tile art for caves. Make one with `Tileset.builtin` or `Tileset.load`.

    >>> Tileset.builtin("stone", tile_size=8).sprite("exit").size
    (8, 8)
    """

    @staticmethod
    def builtin(theme: ThemeName = "stone", tile_size: int = 16, tiling: Tiling = "blob") -> "Tileset":
        """cavegen's own art. Each tile's edge pixels are repeated into a gutter, so no lines show at any zoom."""
        return as_tileset(builtin_sheet(theme, tile_size, tiling))

    @staticmethod
    def load(path: PathLike, layout: SheetLayout | None = None) -> "Tileset":
        """The user's own art: a Tiled `.tsx`, or an image. Unless its `layout` is named, its pixels must tell it."""
        return as_tileset(read_sheet(path, layout))


def read_sheet(file: PathLike, layout: str | None = None, terrain: str = "rock") -> TileSheet:
    """The sheet in a file. Of a `.tsx` with several terrains, it holds the one that is asked for."""
    path = as_path(file)
    if path.suffix.lower() in (".tsj", ".json"):
        raise CavegenError(f"{path} is a JSON tileset. In Tiled, save it as a .tsx, and name that.")
    if path.suffix.lower() not in _TILED:
        return read_image(path, None if layout is None else as_layout(layout), terrain == "rock")
    if layout is not None:
        raise CavegenError(f"{path} says itself where its tiles lie. Leave the layout out, or name an image.")
    return read_tsx(path, terrain)


def read_sheets(
    art: Iterable[ArtFile],
    given: Mapping[str, TileSheet | PathLike],
    layouts: Mapping[str | None, str],
    terrains: Sequence[str],
) -> dict[str, TileSheet]:
    """The sheets that are given and, for other names, a recipe's `art`. The layout for None is that of any image."""
    files = {each.name: each for each in art}
    sources = {name: each.file for name, each in files.items()} | {**given}
    paths = {name: as_path(source) for name, source in sources.items() if not isinstance(source, TileSheet)}
    images = [name for name, path in paths.items() if path.suffix.lower() not in _TILED]
    for name in layouts.keys() - {*images, *([None] if images else [])}:
        raise CavegenError(
            f"A layout says how the tiles of an image lie, but no image is named{f' for {name}' if name else ''}. "
            "Name one with --tileset, or leave the layout out."
        )
    sheets = {name: source for name, source in sources.items() if isinstance(source, TileSheet)}
    for name, path in paths.items():
        recipes = None if name in given else files[name].layout
        layout = layouts.get(name) or recipes or (layouts.get(None) if name in images else None)
        sheets[name] = read_sheet(path, layout, name if name in terrains else "rock")
    wanted = [name for name in terrains if name not in (*BARE, *sheets)]
    if wanted and "rock" in paths and "rock" not in images:
        sheets |= terrains_beside(paths["rock"], wanted)
    return sheets


@lru_cache(maxsize=16)
def as_tileset(sheet: TileSheet) -> Tileset:
    """The public face of a sheet."""
    return Tileset(**{field.name: getattr(sheet, field.name) for field in fields(sheet)})
