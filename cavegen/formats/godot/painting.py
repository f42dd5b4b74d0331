"""A cave in a user's own terrains, with cavegen's tiles for whatever those lack."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np

from cavegen.core.grid import Cells
from cavegen.formats.boxes import Box
from cavegen.formats.godot.nodes import OF_TERRAIN, UNSEEN, Drawing, Node, layer_node
from cavegen.formats.godot.terrains import Brush, TerrainId, TileSet
from cavegen.formats.godot.tree import Site, Tree
from cavegen.formats.godot.values import EMPTY, Tiles
from cavegen.formats.layers import WALLS
from cavegen.formats.level import Level
from cavegen.model.draft import Draft
from cavegen.model.layers import BARE
from cavegen.model.rooms import Door
from cavegen.render.autotile import CORNERS, grown

Ours = Callable[[], tuple[Level, Drawing]]


def terrains_for(
    cave: Draft, tree: Tree, site: Site | None, tile_set: TileSet, any_will_do: bool = False
) -> dict[str, TerrainId]:
    """The user's terrain for each of a cave's names that has one: that which was used last time, or else by name."""
    names, found = [*cave.terrain_names, *cave.biome_names], {}
    for name in names if not tile_set.is_built_in else ():
        key = {"rock": WALLS, "floor": "floor"}.get(name, OF_TERRAIN + name)
        layer = site.layers.get(key) if site and site.is_ours else None
        box = layer.painted() if layer and tree.tile_set(layer) is tile_set else None
        used = tile_set.commonest(layer.codes(box)) if layer and box else None
        if used and name == "rock" and used.name.casefold() in map(str.casefold, names[len(BARE) :]):
            used = None
        if terrain := used or tile_set.named(name, {*names} - {name}, any_will_do):
            found[name] = terrain
    return found


def brushes_of(tile_set: TileSet, terrains: Mapping[str, TerrainId]) -> dict[str, Brush]:
    """The brush for each name."""
    return {name: tile_set.brush(terrain) for name, terrain in terrains.items()}


def is_dual(site: Site, terrain: TerrainId | None) -> bool:
    """Whether the rock was drawn astride the cells, as cavegen draws a sheet of corner tiles."""
    return "art" in site.own and terrain is not None and terrain.places == CORNERS


def painted(cave: Draft, tile_set: TileSet, brushes: Mapping[str, Brush], ours: Ours, dual: bool = False) -> Drawing:
    """The rock lies in the wall layer, and each other terrain in a layer of its own."""
    theirs, offset = tile_set.reference, -complex(*(side // 2 for side in tile_set.cell)) * dual

    def rock_of(cells: Cells) -> Tiles:
        codes = brushes["rock"].paint(cells, cave.wrap, "corner" if dual else "blob").codes
        for number, name in enumerate(cave.biome_names):
            if name in brushes and not dual:
                np.copyto(codes, brushes[name].paint(cells, cave.wrap).codes, where=cave.biome == number)
        return Tiles(codes)

    def door_art(door: Door) -> list[Node]:
        if not door.secret:
            return ours()[1].doors[door]
        shut = cave.rock.copy()
        shut[tuple(np.transpose(door.cells)[::-1])] = True
        codes = rock_of(shut).codes
        codes[codes == rock.codes] = EMPTY
        box = Box.of_set(codes != EMPTY) or Box(0, 0, 1, 1)
        tiles = Tiles(codes[box.y : box.y + box.height, box.x : box.x + box.width], None, box.x, box.y)
        return [layer_node("art", tiles, theirs, False, offset)]

    rock, everywhere = rock_of(cave.rock), np.ones_like(cave.walls)
    floor = [layer_node("floor", brushes["floor"].paint(everywhere, True), theirs, False)] if "floor" in brushes else []
    walls = [layer_node(WALLS, rock, theirs, True)]
    if dual:
        full = Brush.plain(int(brushes["rock"].paint(everywhere[:1, :1], True).codes[0, 0]))
        walls = [layer_node(WALLS, full.paint(cave.rock, True), theirs, True, self_modulate=UNSEEN)]
        walls.append(layer_node("art", rock, theirs, False, offset))
    others = [*_terrain_layers(cave, theirs, brushes, ours)]
    below, above = ([node for in_rock, node in others if in_rock == wanted] for wanted in (False, True))
    return Drawing([*floor, *below, *walls, *above], {door: door_art(door) for door in cave.doors}, tile_set.cell)


def _terrain_layers(
    cave: Draft, theirs: object, brushes: Mapping[str, Brush], ours: Ours
) -> Iterator[tuple[bool, Node]]:
    for number, (name, _, footing) in enumerate(cave.covers, len(BARE)):
        if not (cells := cave.terrain == number).any():
            continue
        if name in brushes:
            # A liquid has no shore toward the rock.
            joined = cells | (grown(cells, cave.wrap) & cave.rock) if footing == "blocking" else cells
            codes, tile_set = np.where(cells, brushes[name].paint(joined, cave.wrap).codes, EMPTY), theirs
        else:
            level, drawing = ours()
            named = np.array([*(tile.terrain == name for tile in level.atlas.tiles), False])
            codes, tile_set = np.full(cells.shape, EMPTY), drawing.layers[0].properties["tile_set"]
            for tiles in (layer.properties["tile_map_data"] for layer in drawing.layers):
                if isinstance(tiles, Tiles) and tiles.cells.shape == cells.shape:
                    np.copyto(codes, tiles.codes, where=named[tiles.cells] & (codes == EMPTY))
        collides = footing == "blocking" or name in ("platform", "ladder")
        yield footing == "rock", layer_node(OF_TERRAIN + name, Tiles(codes), tile_set, collides)
