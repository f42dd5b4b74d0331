"""The choices that a reader or a writer may use."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict

from cavegen.core.errors import CavegenError, check_choice, check_whole
from cavegen.core.files import PathLike
from cavegen.model.art import SheetLayout
from cavegen.model.themes import THEMES, ThemeName

if TYPE_CHECKING:
    from cavegen.model.draft import Draft
    from cavegen.model.recipe import Recipe
    from cavegen.render.look import Art, Look
    from cavegen.render.sheet import TileSheet

_Both = Literal["png", "mask-png", "txt", "csv", "tiles-csv", "grid", "json", "npy", "tmx", "tmj", "tscn", "ldtk"]
LoadFormat = Literal[_Both, "tsv", "cve", "map", "rle", "cells", "lif", "life"]
SaveFormat = Literal[_Both, "gif", "svg", "vox", "glb"]

MAX_CELL_SIZE = 4096


class LoadOptions(NamedTuple):
    """How to read a map that could mean several things."""

    layer: str | None = None  # of a tilemap: the one that holds the walls
    wall: str | None = None  # the symbols that are wall, or numbers with commas between them
    floor: str | None = None
    invert: bool = False  # swap wall and floor, once all else is settled
    cell_size: int | None = None  # pixels a cell
    hints: bool = True  # not the user's to give: whether to say so when the border is all floor

    @classmethod
    def of(cls, given: Mapping[str, object]) -> "LoadOptions":
        """Check a user's options. One that is None takes its default."""
        values: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
        for name, value in values.items():
            if name in ("wall", "floor") and not isinstance(value, str):
                items = list(value) if isinstance(value, Iterable) else [value]
                if all(isinstance(item, str | Integral) for item in items):
                    value = values[name] = ("" if all(isinstance(i, str) for i in items) else ",").join(map(str, items))
            if name == "cell_size":
                check_whole(name, value, 1, MAX_CELL_SIZE)
            elif not isinstance(value, bool if name == "invert" else str) or value == "":
                raise CavegenError(f"{name} must be {'True or False' if name == 'invert' else 'text'}, not {value!r}.")
        return cls(**values)


class SaveKeywords(TypedDict, total=False):
    """The options of a save, as a caller gives them."""

    theme: ThemeName | None
    tile_size: int | None
    tiling: Literal["blob", "corner"] | None
    tileset: "TileSheet | PathLike | Mapping[str, TileSheet | PathLike] | None"
    layout: SheetLayout | Mapping[str, SheetLayout] | None
    smooth: int | None
    into: bool


class SaveOptions(NamedTuple):
    """How a saved cave looks. Formats with no look ignore them."""

    theme: str | None = None  # by default, the recipe's
    tile_size: int | None = None  # by default, the format's
    tiling: str = "blob"
    # The user's own art, in place of the three above: for the rock, or by the name of a terrain or biome.
    tileset: "TileSheet | PathLike | Mapping[str, TileSheet | PathLike] | None" = None
    layout: str | Mapping[str | None, str] | None = None  # of all its images, or by name; None is for the others
    smooth: int = 0
    into: bool = False  # put it in the tilemap that is there, and keep all else that this holds
    around: "Draft | None" = None  # not the user's to give: what surrounds a window of a world. See `scene_of`

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "SaveOptions":
        """Check a user's options. One that is None takes its default."""
        for name in given:
            check_choice("option for saving", name, cls._fields[:-1])
        options = cls(**{name: value for name, value in given.items() if value is not None})
        check_choice("theme", "stone" if options.theme is None else options.theme, THEMES)
        check_choice("tiling", options.tiling, ("blob", "corner"))
        if not isinstance(options.into, bool):
            raise CavegenError(f"into must be True or False, not {options.into!r}. The file's name comes first.")
        if options.tile_size is not None:
            check_whole("tile_size", options.tile_size, 1, 256)
        check_whole("smooth", options.smooth, 0, 2**31)  # each format that smooths has its own, lower limit
        return options

    def art_for(self, cave: "Draft", tile_size: int = 16) -> "Art":
        """What to draw a cave with. `tile_size` is the format's default."""
        from cavegen.render.look import Art

        sheets = self.sheets_for(cave.asked, cave.terrain_names, cave.biome_names)
        return Art(self.theme, self.tile_size or tile_size, self.tiling, sheets)

    def sheets_for(self, recipe: "Recipe", terrains: Sequence[str], biomes: Sequence[str]) -> "dict[str, TileSheet]":
        """The user's sheets, by name, for a cave with these terrains and biomes."""
        from cavegen.formats.art import read_sheets

        given, layout = self.tileset, self.layout
        return read_sheets(
            [each for each in recipe.art if each.name in (*terrains, *biomes)],
            given if isinstance(given, Mapping) else {} if given is None else {"rock": given},
            layout if isinstance(layout, Mapping) else {} if layout is None else {None: layout},
            terrains,
        )

    def look_of(self, cave: "Draft", tile_size: int = 16) -> "Look":
        """The cave in that art."""
        from cavegen.render.look import look_of

        return look_of(cave, self.art_for(cave, tile_size), self.around)
