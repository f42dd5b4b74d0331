"""The one description of how a level looks: layers of tiles over an atlas. Pictures, tilemaps and games all draw it."""

from collections.abc import Iterable, Mapping
from copy import copy
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
from PIL import Image

from cavegen.core.errors import CavegenError, unknown
from cavegen.core.lazy import lazy
from cavegen.model.draft import Draft
from cavegen.model.layers import LayerNumbers
from cavegen.model.rooms import Door
from cavegen.model.themes import THEMES, Color
from cavegen.model.things import Thing
from cavegen.render.atlas import Atlas, check_room
from cavegen.render.autotile import MISSING, shape_masks
from cavegen.render.lay_doors import DoorLook, lay_doors
from cavegen.render.lay_rock import Rocks
from cavegen.render.lay_terrain import Terrains
from cavegen.render.layering import Layering, TileLayer
from cavegen.render.paint.sprites import draw_sprite, sprite_for, sprites_for
from cavegen.render.scene import MARGIN, Scene, scene_of
from cavegen.render.seams import with_cut_tiles
from cavegen.render.sheet import TileSheet, builtin_sheet
from cavegen.render.stock import AtlasNeeds, RockArt, TerrainArt, atlas_for
from cavegen.render.styles import door_colors

_SLOW_TILE_SIZE = 96


class Art(NamedTuple):
    """What to draw with. The user's `sheets` are named for a terrain, a biome, "rock" or "floor"."""

    theme: str | None = None  # by default, the recipe's; a biome's own theme wins over both
    tile_size: int = 16
    tiling: str = "blob"
    sheets: Mapping[str, TileSheet] = MappingProxyType({})


class Look:
    """A scene in some art. All is worked out on first use.

    Each tile depends only on its place and on the cells within `MARGIN` of it.
    """

    def __init__(self, scene: Scene, art: Art) -> None:
        self.scene, self.theme = scene, art.theme or scene.theme
        self._art = _fitted(art, scene)
        self.tile_size = self._art.tile_size
        self.backdrop: Color = THEMES[self.theme].floor  # it shows where a user's sheet has no floor
        self._door_colors = door_colors(scene.doors)
        self._terrains = tuple(TerrainArt(name, footing, art.sheets.get(name)) for name, footing in scene.terrains)

    @lazy
    def atlas(self) -> Atlas:
        """The tiles."""
        if self.tile_size > _SLOW_TILE_SIZE and not self._art.sheets:  # count small ones first, to refuse at once
            check_room(len(Look(self.scene, self._art._replace(tile_size=16)).atlas.tiles), self.tile_size)
        scene, rocks = self.scene, tuple(dict.fromkeys(self._rocks))
        colors = tuple(sorted({color for color in self._door_colors if color}))
        biomes = tuple((name, theme or self.theme) for name, theme in scene.biomes)
        floor = self._art.sheets.get("floor")
        # A map can name the user's own image only while nothing is added to it.
        completed = bool(self._terrains or scene.doors or biomes or floor) or self._lacks_shapes(rocks[0].sheet)
        return atlas_for(AtlasNeeds(rocks, self._terrains, colors, scene.side, completed, biomes, floor))

    @property
    def layers(self) -> tuple[TileLayer, ...]:
        """The tile layers, from the bottom up. Those that would be empty are left out, but for the floor and walls."""
        return self._laid[0]

    @property
    def doors(self) -> tuple[DoorLook, ...]:
        """The look of each of the scene's doors."""
        return self._laid[1]

    def redrawn(
        self, terrain: LayerNumbers, biome: LayerNumbers, origin: tuple[int, int] = (0, 0), doors: Iterable[Door] = ()
    ) -> "Look":
        """Other cells over this same atlas, for a game that draws only what is in view, or that digs.

        The arrays are numbered like the cave's own, and their 6 outer cells are left out. `origin` is the place of
        their top-left cell on the map, and `doors` are those of the cave that are still shut.
        """
        scene, (left, top), _ = self.scene, origin, self.atlas
        if np.ndim(terrain) != 2 or np.shape(terrain) != np.shape(biome) or min(np.shape(terrain)) <= 2 * MARGIN:
            raise CavegenError(f"terrain and biome must have one shape, with more than {2 * MARGIN} cells a side.")
        is_rock = np.array([False, True, *(footing == "rock" for _, footing in scene.terrains)])
        terrain, biome = np.asarray(terrain, np.uint8), np.asarray(biome, np.uint8)
        if terrain.max() >= len(is_rock) or biome.max() >= max(len(scene.biomes), 1):
            raise CavegenError("terrain and biome may hold only the numbers of this cave's own.")
        (height, width), shut, look = terrain.shape, {door.name for door in doors}, copy(self)
        shown, look._door_colors = [], []
        for door, color in zip(scene.doors, self._door_colors, strict=True):
            cells = tuple((x - left, y - top) for x, y in door.cells if 0 <= x - left < width and 0 <= y - top < height)
            if cells and door.name in shut:
                shown.append(door._replace(cells=cells))
                look._door_colors.append(color)
        look.scene = scene._replace(
            rock=is_rock[terrain], wrap=False, origin=origin, margin=MARGIN, doors=tuple(shown),
            terrain=terrain if scene.terrains else None, biome=None if scene.biome is None else biome,
        )  # fmt: skip
        vars(look).pop("_laid", None)
        return look

    def sprite_name(self, mark: Thing | str) -> str:
        """What to ask `sprite` or `sprite_tile` for: a thing's own name, but for a key its door's colour and "key"."""
        return mark if isinstance(mark, str) else key_names(self.scene.doors).get(mark, mark.name)

    def sprite_tile(self, mark: Thing | str) -> int:
        """The tile that shows "spawn", "exit", a thing or any name; -1 if the atlas has none."""
        name, sprites = self.sprite_name(mark), self.atlas.sprites
        return next((sprites[each] for each in (name, *sprites_for(name)) if each in sprites), -1)

    def sprite(self, mark: Thing | str, size: int | None = None) -> Image.Image:
        """An RGBA picture of the same, a tile wide unless `size` says otherwise. There always is one."""
        size, tile = size or self.tile_size, self.sprite_tile(mark)
        if self.atlas.base.image_path and 0 <= tile < self.atlas.base.count:
            return Image.fromarray(self.atlas.pixels[tile]).resize((size, size), Image.Resampling.NEAREST)
        return Image.fromarray(draw_sprite(sprite_for(self.sprite_name(mark)), size, self.scene.side))

    @lazy
    def _laid(self) -> tuple[tuple[TileLayer, ...], tuple[DoorLook, ...]]:
        scene, distinct = self.scene, list(dict.fromkeys(self._rocks))
        layering, numbers = Layering(scene, self.atlas), None
        if scene.biome is not None:
            layering.groups["biomes"] = [self.atlas.tables["biomes", 0][scene.biome]]
            if distinct[1:]:
                numbers = np.array([distinct.index(rock) for rock in self._rocks], np.uint8)[scene.biome]
        rocks = Rocks(layering, [rock.sheet for rock in distinct], numbers)
        rocks.lay_floor()
        rocks.lay_walls()
        if scene.terrain is not None:
            Terrains(layering, self._terrains, scene.terrain).lay()
        doors = tuple(lay_doors(layering, rocks, self._door_colors))
        return tuple(layering.layers()), doors

    @lazy
    def _rocks(self) -> list[RockArt]:
        """The rock of each biome."""
        art, scene = self._art, self.scene
        rocks: dict[TileSheet, RockArt] = {}
        sheets = []
        for name, theme in scene.biomes or [("rock", None)]:
            sheet = art.sheets.get(name) or art.sheets.get("rock")
            if sheet is None:
                sheet = builtin_sheet(theme or self.theme, art.tile_size, art.tiling, scene.side)
            if scene.margin and sheet.tiling == "corner" and not sheet.image_path:
                sheet = with_cut_tiles(sheet)
            rocks.setdefault(sheet, RockArt(name if rocks else "rock", sheet, theme or self.theme))
            sheets.append(sheet)
        return [rocks[sheet] for sheet in sheets]

    def _lacks_shapes(self, sheet: TileSheet) -> bool:
        lacked = sheet.wall_table[:, 0] == MISSING
        return bool(lacked.any() and lacked[shape_masks(self.scene.rock, sheet.tiling, self.scene.wrap)].any())


def look_of(draft: Draft, art: Art | None = None, around: Draft | None = None) -> Look:
    """How a flat draft looks. For `around`, which makes a window of a world fit its neighbours, see `scene_of`."""
    return Look(scene_of(draft, around), art or Art())


def key_names(doors: tuple[Door, ...]) -> dict[Thing, str]:
    """The name of each key's sprite."""
    return {door.key: f"{color} key" for door, color in zip(doors, door_colors(doors), strict=True) if door.key}


def _fitted(art: Art, scene: Scene) -> Art:
    """The art, with the size and the tiling of the user's sheets."""
    rocks = ["rock", *(name for name, _ in scene.biomes)]
    names = [*rocks, "floor", *(name for name, _ in scene.terrains)]
    for name in art.sheets.keys() - names:
        raise unknown("terrain or biome for a sheet", name, names)
    sizes = {sheet.tile_size: name for name, sheet in art.sheets.items()}
    if len(sizes) > 1:
        listed = ", ".join(f"{size} for {name}" for size, name in sizes.items())
        raise CavegenError(f"The sheets have tiles of different sizes ({listed}). Scale them to one size.")
    tilings = {sheet.tiling: name for name, sheet in art.sheets.items() if name in rocks}
    if len(tilings) > 1:
        raise CavegenError(
            f"The sheet for {tilings['blob']} has blob tiles, and that for {tilings['corner']} has corner tiles, so "
            "their rock would not meet. Give all biomes sheets of one kind."
        )
    return art._replace(tile_size=next(iter(sizes), art.tile_size), tiling=next(iter(tilings), art.tiling))
