"""A level as an LDtk project. The editor reads the plain fields and games the `__` ones, so both are written."""

import re
import uuid
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavegen.formats.into import Ledger, digest_of
from cavegen.formats.layers import RECORD, TERRAIN, WALLS
from cavegen.formats.ldtk import settings
from cavegen.formats.ldtk.definitions import NAME_FIELD, Definitions, hex_of, identifier_of, iid_of, tile_id
from cavegen.formats.ldtk.reading import terrain_identifiers
from cavegen.formats.ldtk.settings import Node
from cavegen.formats.level import OBJECT_LAYERS, THINGS, Level, layer_of
from cavegen.formats.spots import ENDS, Link, Spot, Value
from cavegen.formats.streaming import bands, comma_rows, decimals, joined, json_array, without_last
from cavegen.model.themes import THEMES, Color
from cavegen.render.autotile import BLOB_MASKS, TileIds, blob_of, neighbour_masks
from cavegen.render.sheet import TileSheet
from cavegen.render.styles import flat_color

_SHAPE_NUMBERS = np.array([BLOB_MASKS.index(blob_of(mask)) for mask in range(256)], np.uint8)
_TERRAIN_LAYERS = ("terrain", "veins", "platforms", "ladders")
_ABOVE_TERRAIN = ("vein-art", "details", "door-art", "biomes")


class CellLayer(NamedTuple):
    """A layer of cells: an IntGrid if it has `values`, whose `tiles` then follow rules; or else one of plain tiles."""

    name: str
    tiles: TileIds | None = None
    values: NDArray[np.uint8] | None = None  # 0, or a place among the `colors` counted from 1
    colors: Mapping[str, Color] = {}
    visible: bool = True
    offset: int = 0


def grids_of(level: Level, by_rules: bool = True) -> list[CellLayer]:
    """A level's layers, from the bottom up. `walls` is 1 in all that blocks, and `terrain` tells what that is."""
    cave, grids = level.cave, []
    by_rules &= level.atlas.base.tiling == "blob"
    terrain_tiles = np.full(cave.walls.shape, -1, np.int32) if by_rules and cave.covers else None
    for layer in level.layers:
        if terrain_tiles is not None and layer.name in (WALLS, *_TERRAIN_LAYERS):
            np.copyto(terrain_tiles, layer.tiles, where=(layer.tiles >= 0) & ~(cave.rock & (layer.name == WALLS)))
        if layer.name == WALLS:
            rock = np.where(cave.rock, layer.tiles, -1) if terrain_tiles is not None else layer.tiles
            colors = {"wall": THEMES[level.look.theme].edge}
            grids.append(CellLayer(WALLS, rock if by_rules else None, cave.walls.view(np.uint8), colors, by_rules))
            grids += [CellLayer("rock", layer.tiles)] if layer.visible and not by_rules else []
        elif layer.name == "biomes":
            colors = {identifier_of(name): flat_color(name, "open") for name in cave.biome_names}
            grids += (
                [CellLayer("biomes", None, cave.biome + 1, colors, False)] if len(colors) == len(cave.biomes) else []
            )
        elif terrain_tiles is None or layer.name not in _TERRAIN_LAYERS:
            grids.append(CellLayer(layer.name.replace(TERRAIN, "terrain-art"), layer.tiles, offset=layer.offset))
    if cave.covers:
        shades = (flat_color(cover.name, cover.footing) for cover in cave.covers)
        colors = dict(zip(terrain_identifiers(cave.terrain_names), shades, strict=True))
        above = next((place for place, grid in enumerate(grids) if grid.name.startswith(_ABOVE_TERRAIN)), len(grids))
        grids.insert(above, CellLayer(TERRAIN, terrain_tiles, np.maximum(cave.terrain, 1) - 1, colors, by_rules))
    return grids


class Builder:
    """Makes the parts of one level, and has the project define what they need."""

    def __init__(self, level: Level, defs: Definitions, head: Node, world: str) -> None:
        self.level, self.defs, self.head, self.world = level, defs, head, world
        self.numbers: dict[str, NDArray[np.uint32]] = {}  # of each IntGrid's values, with 0 first
        self._rule_uids: dict[str, NDArray[np.int64]] = {}  # by value and shape

    def define(self, grid: CellLayer, layer: Node) -> None:
        """Bring the definition of one of our layers up to date."""
        level = self.level
        if grid.values is not None:
            self.numbers[grid.name] = np.array([0, *self.defs.set_values(layer, grid.colors)], np.uint32)
        if grid.tiles is not None and grid.values is None:
            layer["tilesetDefUid"] = self.defs.tileset(level)["uid"]
        elif grid.tiles is not None:
            names = ["rock"] if grid.name == WALLS else level.cave.terrain_names[2:]
            brushes = {brush.terrain: brush for brush in level.atlas.brushes[::-1] if brush.tiling == "blob"}
            stand_in = level.atlas.brushes[0]._replace(table=np.full_like(level.atlas.brushes[0].table, -1))
            values = self.numbers[grid.name][1:].tolist()
            wanted = {
                value: brushes.get(name, stand_in)._replace(name=name)
                for value, name in zip(values, names, strict=True)
            }
            uids = self.defs.set_rules(layer, self.defs.tileset(level), level.sheet, wanted)
            self._rule_uids[grid.name] = np.array([[0] * len(BLOB_MASKS), *(uids[value] for value in values)])

    def instance(self, layer: Node, offset: int = 0, head: Node | None = None) -> Node:
        """An empty layer of this level, or of the one with that `head`."""
        head, uid = head or self.head, layer.get("tilesetDefUid")
        image = next((each.get("relPath") for each in self.defs.defs["tilesets"] if each["uid"] == uid), None)
        return {
            "__identifier": layer["identifier"],
            "__type": layer["__type"],
            "__cWid": -((offset - head["pxWid"]) // layer["gridSize"]),
            "__cHei": -((offset - head["pxHei"]) // layer["gridSize"]),
            "__gridSize": layer["gridSize"],
            "__tilesetDefUid": uid,
            "__tilesetRelPath": image,
            "__pxTotalOffsetX": offset + layer.get("pxOffsetX", 0),
            "__pxTotalOffsetY": offset + layer.get("pxOffsetY", 0),
            "pxOffsetX": offset,
            "pxOffsetY": offset,
            "iid": iid_of(head["iid"], "layer", layer["uid"]),
            "levelId": head["uid"],
            "layerDefUid": layer["uid"],
            "visible": True,
            **settings.LAYER_INSTANCE,
            "__opacity": layer.get("displayOpacity", 1),
        }

    def tile_texts(self, grid: CellLayer, tiles: TileIds, width: int) -> Iterator[bytes]:
        """Some of a grid's tiles, for a layer so many cells wide. The editor places each by `d`: its rule and cell."""
        size, texts, rules = self.level.tile_size, _tile_texts(self.level.sheet), None
        lefts = np.array([b'{"px":[%d,' % (x * size) for x in range(tiles.shape[1])])
        tops = np.array([b"%d" % (y * size) for y in range(len(tiles))])
        if grid.values is not None:
            rules = np.array([b"%d," % uid for uid in self._rule_uids[grid.name].ravel().tolist()])
            shapes = np.zeros(tiles.shape, np.uint8)
            for value in range(1, len(grid.colors) + 1):
                own = self.level.cave.rock if grid.name == WALLS else grid.values == value
                np.copyto(shapes, _SHAPE_NUMBERS[neighbour_masks(own, self.level.cave.wrap)], where=own)

        def text_of(top: int, band: TileIds) -> bytes:
            y, x = np.nonzero(band >= 0)
            ids, y = band[y, x], y + top
            rule = (
                []
                if rules is None or grid.values is None
                else [rules[grid.values[y, x].astype(int) * len(BLOB_MASKS) + shapes[y, x]]]
            )
            cells = decimals(y * width + x)
            return joined(lefts[x], tops[y], texts[ids], *rule, *cells, np.full(len(x), b'],"a":1},\n'))

        return without_last((text_of(*band) for band in bands(tiles)), b",\n")

    def entities(
        self, spots: Sequence[Spot], numbers: Sequence[int], layers: Mapping[str, str],
        earlier: Sequence[tuple[str, str]] = (), with_pictures: bool = True,
    ) -> list[Node]:  # fmt: skip
        """Spots in pixels. `layers` holds our layers' iids, and `earlier` those of other entities and their layers."""
        iids = [
            *earlier,
            *(
                (iid_of(self.head["iid"], "entity", number), layers[layer_of(spot)])
                for spot, number in zip(spots, numbers, strict=True)
            ),
        ]
        kinds = self.defs.entities(spots, self.level, with_pictures)
        return [self._entity(*each, iids) for each in zip(spots, kinds, iids[len(earlier) :], strict=True)]

    def fields(self, ledger: Ledger, others: Collection[str] = ()) -> list[Node]:
        """The level's own fields, but for those that are the `others`'."""
        texts = self.level.properties(ledger)
        texts[RECORD] = _safe_in_editor(texts[RECORD])
        known = self.defs.defs["levelFields"]
        return [
            _field(self.defs.field(known, name, text, name == RECORD), text)
            for name, text in texts.items()
            if name not in others
        ]

    def _entity(self, spot: Spot, kind: Node, own: tuple[str, str], iids: Sequence[tuple[str, str]]) -> Node:
        size, pivot = self.level.tile_size, [kind.get("pivotX", 0), kind.get("pivotY", 0)]
        resized = kind.get("resizableX") and spot.width and spot.height and spot.role not in ENDS
        width, height = (round(spot.width), round(spot.height)) if resized else (kind["width"], kind["height"])
        x, y = int(spot.x + (pivot[0] - 0.5) * width), int(spot.y + (pivot[1] - 0.5) * height)
        values: dict[int, Any] = {
            self.defs.field(kind["fieldDefs"], *each)["uid"]: each[1] for each in spot.values.items()
        }
        for uid, value in values.items():
            if isinstance(value, Link):
                values[uid] = dict(zip(("entityIid", "layerIid"), iids[value.spot], strict=True))
                values[uid] |= {"levelIid": self.head["iid"], "worldIid": self.world}
        values |= {each["uid"]: spot.name for each in kind["fieldDefs"] if each["identifier"] == NAME_FIELD}
        return {
            "__identifier": kind["identifier"],
            "__grid": [x // size, y // size],
            "__pivot": pivot,
            "__tags": kind.get("tags", []),
            "__tile": kind.get("tileRect"),
            "__smartColor": kind.get("color"),
            "__worldX": self.head["worldX"] + x,
            "__worldY": self.head["worldY"] + y,
            "iid": own[0],
            "width": width,
            "height": height,
            "defUid": kind["uid"],
            "px": [x, y],
            "fieldInstances": [_field(each, values.get(each["uid"])) for each in kind["fieldDefs"]],
        }


def head_of(level: Level, identifier: str, iid: str, uid: int) -> Node:
    """A level, without its fields and layers."""
    size = {"pxWid": level.cave.width * level.tile_size, "pxHei": level.cave.height * level.tile_size}
    background = hex_of(level.look.backdrop)
    return {"identifier": identifier, "iid": iid, "uid": uid, **size, "__bgColor": background, **settings.LEVEL}


def digest_of_level(grids: Mapping[str, NDArray[Any]], entities: Sequence[Node]) -> int:
    """The ledger's checksum of IntGrid values or tile numbers, and of entities."""
    spots = (
        Spot(
            each["__identifier"].lower(),
            each["px"][0],
            each["px"][1],
            each["width"],
            each["height"],
            "",
            _values_in(each),
        )
        for each in entities
    )
    return digest_of(grids, spots)


def _values_in(entity: Node) -> dict[str, object]:
    return {str(each["defUid"]): unescaped(each["__value"]) for each in entity["fieldInstances"] if each["__value"]}


def unescaped(value: object) -> object:
    """A value without the line ends and backslashes that the editor spells in a way of its own."""
    return re.sub(r"\\+n|\n|\\+", " ", value) if isinstance(value, str) else value


def tile_numbers(sheet: TileSheet, tiles: TileIds) -> NDArray[np.uint32]:
    """What a reader finds in a layer of these tiles."""
    return _numbers_of(sheet).take(tiles)


@lru_cache(maxsize=16)
def _numbers_of(sheet: TileSheet) -> NDArray[np.uint32]:
    return np.array([*(tile_id(sheet, tile) + 1 for tile in range(sheet.count)), 0], np.uint32)


def project_of(level: Level) -> Node:
    """A project of one level, in which iterators of text stand for the long arrays."""
    base = str(uuid.uuid5(uuid.NAMESPACE_OID, level.properties(None)[RECORD]))  # the record has the walls' checksum
    defs = Definitions({"layers": [], "entities": [], "tilesets": [], "enums": [], "externalEnums": []}, 1)
    head, size = head_of(level, "cave", base, defs.uid()), level.tile_size
    builder = Builder(level, defs, head, iid_of(base, "world", 0))
    layers: dict[str, Node] = {}
    cells: dict[str, NDArray[Any]] = {}
    for grid in grids_of(level):
        builder.define(grid, layer := defs.layer(grid.name, "Tiles" if grid.values is None else "IntGrid", size, 0))
        node = layers[grid.name] = builder.instance(layer, grid.offset) | {"visible": grid.visible}
        if grid.values is not None:
            cells[grid.name] = grid.values
            node["intGridCsv"] = json_array(comma_rows(grid.values))
        if grid.tiles is not None:
            tiles = grid.tiles[: node["__cHei"], : node["__cWid"]]
            cells.setdefault(grid.name, tile_numbers(level.sheet, tiles))
            node["gridTiles" if grid.values is None else "autoLayerTiles"] = json_array(
                builder.tile_texts(grid, tiles, node["__cWid"])
            )
    for name in OBJECT_LAYERS[::-1]:
        if name == THINGS or name in map(layer_of, level.spots):
            layers[name] = builder.instance(defs.layer(name, "Entities", size, 0)) | {"entityInstances": []}
    entities = builder.entities(
        level.spots, range(len(level.spots)), {name: each["iid"] for name, each in layers.items()}
    )
    for spot, entity in zip(level.spots, entities, strict=True):
        layers[layer_of(spot)]["entityInstances"].append(entity)
    uids: dict[str, int | str] = {name: each["layerDefUid"] for name, each in layers.items()}
    fields = builder.fields(Ledger(uids, [(0, len(entities))], digest=digest_of_level(cells, entities)))
    return {
        "__header__": settings.HEADER,
        "iid": iid_of(base, "project", 0),
        "dummyWorldIid": builder.world,
        "nextUid": defs.next_uid,
        **settings.PROJECT,
        **dict.fromkeys(("defaultGridSize", "defaultEntityWidth", "defaultEntityHeight"), size),
        **dict.fromkeys(("worldGridWidth", "defaultLevelWidth"), head["pxWid"]),
        **dict.fromkeys(("worldGridHeight", "defaultLevelHeight"), head["pxHei"]),
        "defaultLevelBgColor": head["__bgColor"],
        "defs": defs.defs,
        "levels": [head | {"fieldInstances": fields, "layerInstances": [*layers.values()][::-1]}],
    }


@lru_cache(maxsize=16)
def _tile_texts(sheet: TileSheet) -> NDArray[np.bytes_]:
    text = b'],"src":[%d,%d],"f":0,"t":%d,"d":['
    return np.array([text % (*sheet.box(tile)[:2], tile_id(sheet, tile)) for tile in range(sheet.count)])


def _field(kind: Node, value: Value | Node | None) -> Node:
    """The editor reads `realEditorValues`. With none there, the field has its default."""
    inner = value["entityIid"] if isinstance(value, dict) else value
    spelled = (
        []
        if value is None
        else [{"id": f"V_{'String' if isinstance(inner, str) else kind['__type']}", "params": [inner]}]
    )
    if value is None and (default := kind.get("defaultOverride")) and not kind.get("isArray"):
        value = f"#{default['params'][0]:06X}" if kind["__type"] == "Color" else default["params"][0]
    return {
        "__identifier": kind["identifier"],
        "__type": kind["__type"],
        "__value": [] if kind.get("isArray") else value,
        "__tile": None,
        "defUid": kind["uid"],
        "realEditorValues": spelled,
    }


def _safe_in_editor(json: str) -> str:
    """The same JSON without the two escapes that the editor would undo in a text field."""
    return re.sub(r"\\([\\n])", lambda found: r"\u000a" if found[1] == "n" else r"\u005c", json)
