"""Stocks an atlas with the tiles that a kind of cave needs: the user's where there are any, and else built-in ones."""

import zlib
from collections.abc import Mapping
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from cavegen.model.layers import Footing
from cavegen.model.themes import THEMES, Color
from cavegen.render.atlas import Atlas, Brush, Key, SourceTile, Tile
from cavegen.render.autotile import CORNER_MASKS, CORNERS, FLOOR, TileIds, Tiling, blob_of, shape_table, table_of
from cavegen.render.completion import completion_of
from cavegen.render.paint import built, liquids
from cavegen.render.paint.covers import cover_painter
from cavegen.render.paint.runs import Painter, Run, at_size
from cavegen.render.paint.side import paint_dripstones
from cavegen.render.paint.sprites import FURTHER_SPRITES, SPRITES, draw_sprite
from cavegen.render.paint.textures import wash
from cavegen.render.paint.theme import fringes_of
from cavegen.render.sheet import TileSheet
from cavegen.render.styles import BUILT, DOOR_COLORS, LIQUIDS, STONE_BRIDGE, Style, flat_color, style_for

_ROCK_BRUSH = (255, 140, 58)


class RockArt(NamedTuple):
    """One kind of rock, with its floor. All biomes that look alike share one."""

    name: str
    sheet: TileSheet
    theme: str


class TerrainArt(NamedTuple):
    """A terrain, and the user's sheet for it if there is one."""

    name: str
    footing: Footing
    sheet: TileSheet | None

    @property
    def style(self) -> Style:
        """How the built-in art paints it."""
        return style_for(self.name, self.footing)

    @property
    def is_liquid(self) -> bool:
        """Whether it has a shore and depths. In the rock, any terrain is a vein."""
        return self.style.kind in LIQUIDS and self.footing != "rock"

    @property
    def runs_on(self) -> bool:
        """Whether it is also drawn beneath the edges of rock and of later terrains."""
        return self.footing != "rock" and self.style.kind not in (*BUILT, "ore", "crystal")

    def is_kin(self, other: "TerrainArt") -> bool:
        """Whether the two are one body with one shore, as water and its shallows are."""
        painted = self.is_liquid and other.is_liquid and not (self.sheet or other.sheet)
        return painted and self.style._replace(shallow=False) == other.style._replace(shallow=False)


class AtlasNeeds(NamedTuple):
    """All that decides an atlas."""

    rocks: tuple[RockArt, ...]
    terrains: tuple[TerrainArt, ...] = ()
    door_colors: tuple[str, ...] = ()
    side: bool = False
    completed: bool = False  # whether the shapes that a user's sheets lack are made
    biomes: tuple[tuple[str, str], ...] = ()  # the name and theme of each
    floor: TileSheet | None = None  # the user's, whose whole tiles take the place of every rock's floor


@lru_cache(maxsize=8)
def atlas_for(needs: AtlasNeeds) -> Atlas:
    """The atlas. Do not change it: it is shared."""
    atlas = Atlas(needs.rocks[0].sheet)
    for number, rock in enumerate(needs.rocks):
        _add_rock(atlas, number, rock, needs)
    if needs.floor:
        _add_floor(atlas, needs.floor, len(needs.rocks))
    if needs.biomes:
        _add_biomes(atlas, needs.biomes)
    for number, terrain in enumerate(needs.terrains, 2):
        if terrain.sheet:
            _add_own_terrain(atlas, number, terrain, terrain.sheet)
        else:
            _add_terrain(atlas, number, terrain, needs)
    for color in needs.door_colors:
        _add_painted(atlas, ("door", color), partial(built.paint_door, DOOR_COLORS[color]))
    if needs.door_colors:
        _add_painted(atlas, ("jambs", 0), built.paint_jambs)
    atlas.sprites |= atlas.base.sprites
    if needs.terrains or needs.door_colors:
        names = [name for name in (*SPRITES, *FURTHER_SPRITES) if _lacks_sprite(atlas.base, name)]
        run = at_size(
            lambda size: Run.of([draw_sprite(name, size, needs.side) for name in names]), atlas.base.tile_size
        )
        atlas.sprites |= {name: tile for tile, name in enumerate(names, _add_decor(atlas, " ".join(names), run))}
    return atlas


def _lacks_sprite(sheet: TileSheet, name: str) -> bool:
    """A user's monster serves for a boss too, but each key keeps its colour."""
    return name not in sheet.sprites and (not sheet.image_path or sheet.sprite_tile(name) < 0 or name.endswith(" key"))


def _add_rock(atlas: Atlas, number: int, rock: RockArt, needs: AtlasNeeds) -> None:
    sheet = rock.sheet
    solid = Tile("rock", blocks=True, opaque=True)
    first, masks = _add_sheet(atlas, sheet, solid, needs.completed, grounds=Tile("floor"))
    _add_brush(atlas, ("rock", number), rock.name, "rock", _ROCK_BRUSH, masks, sheet.tiling, sheet.ignores)
    atlas.tables["floor", number] = np.where(sheet.floor_table < 0, -1, sheet.floor_table + first).astype(np.int32)
    if sheet.image_path:
        return
    if number:
        shapes = sorted({*sheet.masks.values()})
        atlas.tables["floor fringe", number] = _add_fringes(atlas, sheet, sheet.floor_table, list(CORNER_MASKS))
        table = atlas.tables["rock fringe", number] = _add_fringes(atlas, sheet, sheet.wall_table, shapes)
        if sheet.tiling == "blob":
            table[:FLOOR] = table[[blob_of(mask) for mask in range(FLOOR)]]
    if needs.side:
        run = at_size(lambda size: paint_dripstones(THEMES[rock.theme], size), sheet.tile_size)
        masks = dict(enumerate(run.masks, _add_decor(atlas, "dripstones", run)))
        table = atlas.tables["dripstones", number] = table_of(masks, {})
        table[:, np.arange(table.shape[1]) % 5 > 1] = -1  # three places in five stay bare


def _add_floor(atlas: Atlas, sheet: TileSheet, rocks: int) -> None:
    first, _ = _add_sheet(atlas, sheet, Tile(), completed=False, grounds=Tile())
    tiles = first + sheet.wall_table[255 if sheet.tiling == "blob" else CORNERS]
    for tile in {*tiles.tolist()}:
        atlas.tiles[tile] = atlas.tiles[tile]._replace(terrain="floor")
    for number in range(rocks):
        atlas.tables["floor", number] = np.tile(tiles, (FLOOR + 1, 1))
        atlas.tables.pop(("floor fringe", number), None)


def _add_biomes(atlas: Atlas, biomes: tuple[tuple[str, str], ...]) -> None:
    """A veil in each biome's colour, for whoever unhides the layer."""
    veil = np.full((atlas.base.tile_size,) * 2, 0.5)
    pixels = np.stack([wash(THEMES[theme].edge, veil) for _, theme in biomes])
    first = atlas.add(repr(biomes), pixels, [Tile(biome=name) for name, _ in biomes])
    atlas.tables["biomes", 0] = np.arange(first, first + len(biomes), dtype=np.int32)


def _add_fringes(atlas: Atlas, sheet: TileSheet, table: TileIds, masks: list[int]) -> TileIds:
    """A table from a tile's mask, and the corners that the fringe covers, to the fringe."""
    run = Run.of(fringes_of(sheet.pixels[table[masks, 0]]))
    fringes = np.full((FLOOR + 1, CORNERS + 1), -1, np.int32)
    fringes[np.ix_(masks, CORNER_MASKS[1:])] = np.reshape(run.masks, (len(masks), -1)) + _add_decor(
        atlas, "fringes", run
    )
    return fringes


def _add_sheet(
    atlas: Atlas, sheet: TileSheet, wall: Tile, completed: bool, grounds: Tile
) -> tuple[int, dict[int, int]]:
    """Add all its tiles. Returns the first one's id, and the mask of each wall tile by its new id."""

    def wall_tile(mask: int) -> Tile:
        return (
            wall if sheet.tiling == "blob" or mask == CORNERS else Tile(wall.terrain if wall.terrain == "rock" else "")
        )

    def known(tile: Tile, number: int, flips: int = 0) -> Tile:
        source = SourceTile(sheet.source, number, flips) if sheet.source else None
        return tile._replace(probability=sheet.probabilities.get(number, 1), source=source)

    tiles = [
        known(
            wall_tile(sheet.masks[tile]) if tile in sheet.masks else grounds if tile in sheet.grounds else Tile(), tile
        )
        for tile in range(sheet.count)
    ]
    # A user's pixels count toward the name, or maps would go on showing a copy that is out of date.
    label = f"{sheet.name} {zlib.crc32(sheet.pixels.data) if sheet.image_path else ''}"
    first = atlas.add(label, sheet.pixels[:-1], tiles)
    masks = {first + tile: mask for tile, mask in sheet.masks.items()}
    if completed and sheet.image_path and (made := completion_of(sheet)):
        tiles = [known(wall_tile(mask), *turned) if turned else wall_tile(mask) for mask, _, turned in made]
        start = atlas.add("completion", np.stack([each.pixels for each in made]), tiles)
        masks |= dict(enumerate((each.mask for each in made), start))
    return first, masks


def _add_own_terrain(atlas: Atlas, number: int, terrain: TerrainArt, sheet: TileSheet) -> None:
    tile, color = _tile_of(terrain), flat_color(terrain.name, terrain.footing)
    blob = sheet.tiling == "blob"
    _, masks = _add_sheet(atlas, sheet, tile if blob else Tile(), completed=True, grounds=Tile())
    key: Key = ("cells" if blob else "corners", number)
    _add_brush(atlas, key, terrain.name, terrain.name, color, masks, sheet.tiling, sheet.ignores)
    if blob:
        _add_copies_beneath(atlas, number, sheet.ignores)
    else:  # corner tiles lie astride the cells, so a clear tile tells a game what is in each
        clear = atlas.add(f"{terrain.name} cells", np.zeros_like(sheet.pixels[:1]), [tile])
        atlas.tables["cells", number] = shape_table({clear: 255}, {}, "blob", 255)


def _add_terrain(atlas: Atlas, number: int, terrain: TerrainArt, needs: AtlasNeeds) -> None:
    style, tile, side = terrain.style, _tile_of(terrain), needs.side
    if style.kind == "bridge" and any(other.style.kind == "lava" for other in needs.terrains):
        style = STONE_BRIDGE
    if terrain.is_liquid:
        painter = liquids.shore_painter(style, side)
    else:
        painter = built.built_painter(style) if style.kind in BUILT else cover_painter(style, terrain.footing == "rock")
    masks = _add_painted(atlas, ("cells", number), painter, tile)
    _add_brush(atlas, ("cells", number), terrain.name, terrain.name, flat_color(*terrain[:2]), masks, "blob", 0)
    if style.kind == "bridge":
        masks = _add_painted(atlas, ("turned", number), built.built_painter(style, north_south=True), tile)
        atlas.tables["turned", number] = shape_table(masks, {}, "blob", 0)
        _add_painted(atlas, ("trim", number), built.paint_bridge_shadow)
    elif style.kind == "platform":
        _add_painted(atlas, ("trim", number), built.paint_brackets)
    elif terrain.runs_on:
        _add_copies_beneath(atlas, number, 0)
    if terrain.is_liquid and not style.shallow:
        _add_painted(atlas, ("deep", number), liquids.depth_painter(style, side, 0), tile)
    if terrain.is_liquid and not style.shallow and terrain.footing == "blocking":  # what is waded stays lighter
        _add_painted(atlas, ("deeper", number), liquids.depth_painter(style, side, 1), tile)
    if terrain.is_liquid and style.kind == "lava":
        _add_painted(atlas, ("trim", number), liquids.glow_painter(style))


def _add_copies_beneath(atlas: Atlas, number: int, ignores: int) -> None:
    """A terrain runs on beneath the ragged edge of rock and of later terrains, but there it is only decor."""
    firsts = {mask: tile for tile, mask in reversed([*atlas.brushes[-1].masks.items()])}
    first = _add_decor(atlas, "beneath", Run.of([atlas.pixels_of(tile) for tile in firsts.values()]))
    atlas.tables["beneath", number] = shape_table(dict(enumerate(firsts, first)), {}, "blob", ignores)


def _add_painted(atlas: Atlas, key: Key, painter: Painter, tile: Tile | None = None) -> dict[int, int]:
    run, tile = at_size(painter, atlas.base.tile_size), tile or Tile()
    masks = dict(enumerate(run.masks, atlas.add(f"{key} {tile}", run.pixels, [tile] * len(run.masks))))
    atlas.tables[key] = table_of(masks, {})
    return masks


def _add_decor(atlas: Atlas, label: str, run: Run) -> int:
    return atlas.add(label, run.pixels, [Tile()] * len(run.masks))


def _add_brush(
    atlas: Atlas, key: Key, name: str, terrain: str, color: Color, masks: Mapping[int, int],
    tiling: Tiling, ignores: int,
) -> None:  # fmt: skip
    table = shape_table(masks, {tile: atlas.tiles[tile].probability for tile in masks}, tiling, ignores)
    atlas.tables[key] = table
    atlas.brushes.append(
        Brush(name, terrain, tiling, color, masks, int(table[255 if tiling == "blob" else CORNERS, 0]), table)
    )


def _tile_of(terrain: TerrainArt) -> Tile:
    name, footing, _ = terrain
    return Tile(name, footing != "open", one_way=name == "platform", ladder=name == "ladder", opaque=footing == "rock")
