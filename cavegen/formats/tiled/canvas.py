"""Plans edits to an open Tiled map. A file's text takes them, and so does the plugin in the editor."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec import structs

from cavegen.core.errors import CavegenError
from cavegen.core.files import Output
from cavegen.core.grid import Cells
from cavegen.core.lazy import lazy
from cavegen.core.limits import check_size
from cavegen.formats.boxes import Box
from cavegen.formats.into import Ledger, ranges_of
from cavegen.formats.layers import RECORD, TileNumbers, distinct, terrain_called
from cavegen.formats.level import BUILT_IN, OBJECT_LAYERS, Level, image_output, layer_of, properties_of
from cavegen.formats.record import parse_record
from cavegen.formats.spots import Spot
from cavegen.formats.tiled.document import PlacedLayer
from cavegen.formats.tiled.export import Palette, object_layer, object_of, palette_of, rim_objects, tileset_of
from cavegen.formats.tiled.map_tilesets import TILE_BITS, MapTileset, tileset_of_gid
from cavegen.formats.tiled.markup import Node
from cavegen.formats.tiled.reading import OpenMap, PlacedObject
from cavegen.formats.tiled.tilesets import ROCK_NAMES, has_terrain, sheet_in
from cavegen.model.draft import Draft
from cavegen.render.atlas import Atlas
from cavegen.render.layering import TileLayer
from cavegen.render.sheet import TileSheet

_COMPOSED = re.compile(".*-[0-9a-f]{8}")  # the user's tiles and ours, in one image
_UNKNOWN_SIZE = 1 << 16  # ids to leave to a tileset whose file is missing


class NewLayer(NamedTuple):
    """A layer to put just above or below another or, with none, on top of all."""

    node: Node
    beside: int | None
    above: bool = True


@dataclass
class Edits:
    """Layers go by their places, with the new ones counting on, and objects by their places in their layers."""

    size: tuple[int, int] | None = None
    old_tilesets: list[int] = field(default_factory=list)
    new_tilesets: list[Node] = field(default_factory=list)
    old_layers: list[int] = field(default_factory=list)
    new_layers: list[NewLayer] = field(default_factory=list)
    shown: dict[int, bool] = field(default_factory=dict)
    cells: dict[int, tuple[Box, TileNumbers]] = field(default_factory=dict)  # in a finite map, the whole layer
    removed: list[tuple[int, int]] = field(default_factory=list)
    moved: dict[tuple[int, int], complex] = field(default_factory=dict)  # how far, in pixels
    added: list[tuple[int, Node]] = field(default_factory=list)
    properties: dict[str, str] = field(default_factory=dict)
    images: list[Output] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Canvas:
    """A map to be saved at `path`, with the tools to draw in it. `frame` bounds what is drawn in an infinite one."""

    def __init__(self, opened: OpenMap, path: Path, frame: Box, reuses_ids: bool = False) -> None:
        self.opened, self.path, self.frame, self.edits = opened, path, frame, Edits()
        self.places = {name: placed.place for name, placed in opened.own_layers.items()}
        self.order: list[str] = []  # our layers' names, from the bottom up
        self.shift = 0j  # of our layers, in pixels
        self.spare_tilesets: list[MapTileset] = []
        self.problems: list[str] = []  # why `sheets_for` passed over some of the map's art
        self._ledger = structs.replace(opened.ledger, layers={n: p.layer.id for n, p in opened.own_layers.items()})
        self._layer_ids = count(max([opened.tiled.nextlayerid, *(placed.layer.id + 1 for placed in opened.layers)]))
        unused = max([opened.tiled.nextobjectid, *(each.id + 1 for at in opened.layers for each in at.layer.objects)])
        self._object_ids = opened.ledger.ids(unused) if reuses_ids else count(unused)
        self._own_ids = {each.object.id for each in opened.objects if opened.ledger.owns(each.object.id)}
        self._firstgids: dict[str, int] = {}
        self._palettes: dict[Atlas, Palette] = {}

    def sheets_for(self, cave: Draft) -> dict[str, TileSheet]:
        """The map's own art for the rock, and for each terrain and biome that it has one for."""
        sheets: dict[str, TileSheet] = {}
        problems, size = {}, self.opened.tiled.tilewidth
        for tileset in self.opened.tilesets:
            if BUILT_IN.fullmatch(tileset.name) or _COMPOSED.fullmatch(tileset.name):
                continue
            for name in ("rock", *cave.terrain_names[2:], *cave.biome_names):
                if name not in sheets and (_has_rock(tileset) if name == "rock" else has_terrain(tileset.root, name)):
                    try:
                        sheet = sheet_in(tileset.root, tileset.file, name)
                        if sheet.tile_size != size:
                            raise CavegenError(f"Its tiles are {sheet.tile_size} pixels wide, and the map's {size}.")
                        sheets[name] = replace(sheet, source=_source_of(tileset))
                    except CavegenError as error:
                        problems[name] = f"The terrain for {name} in {tileset.name!r} cannot be used. {error}"
        self.problems = [problem for name, problem in problems.items() if name not in sheets]
        return sheets

    def palette(self, level: Level) -> Palette:
        """The gids of a level's tiles. Those that the map lacks are only added once they are painted."""
        if level.atlas not in self._palettes:
            known = self.tileset_called(level.sheet.name)
            firstgid = known.firstgid if known else max(self._free_gid, *self._firstgids.values(), 0)
            self._firstgids[level.sheet.name] = firstgid + level.sheet.count
            linked = {_source_of(tileset): tileset.firstgid for tileset in self.opened.tilesets}
            self._palettes[level.atlas] = palette_of(level.atlas, firstgid, linked)
        return self._palettes[level.atlas]

    def tileset_called(self, name: str) -> MapTileset | None:
        """One that cavegen put in the map. A baked world's has cut tiles too, but they follow the others."""
        ours = name in self.opened.ledger.tilesets or BUILT_IN.fullmatch(name) or _COMPOSED.fullmatch(name)
        return next((each for each in self.opened.tilesets if ours and each.name in (name, f"{name}-cut")), None)

    def supply_tiles(self, level: Level, painted: TileNumbers) -> None:
        """Give the map a level's tileset, if some of these gids need it."""
        (gids, own), name, tiled = self.palette(level), level.sheet.name, self.opened.tiled
        if (
            not own.size
            or not np.isin(painted, gids[own], kind="table" if painted.max(initial=0) <= TILE_BITS else None).any()
        ):
            return
        self.spare_tilesets = [each for each in self.spare_tilesets if each.name != name]
        if self.tileset_called(name) or any(each["name"] == name for each in self.edits.new_tilesets):
            return
        if tiled.orientation != "orthogonal" or {tiled.tilewidth, tiled.tileheight} != {level.tile_size}:
            raise CavegenError(
                f"These tiles are square and {level.tile_size} pixels wide, but {self.opened.path.name} is "
                f"{tiled.orientation}, with cells of {tiled.tilewidth}x{tiled.tileheight}. Use a map that fits them."
            )
        self.edits.new_tilesets.append(tileset_of(level.atlas, int(gids[own[0]] - own[0]), level.link(level.image)))
        self.edits.images.append(image_output(level.sheet, level.image))
        self._ledger.tilesets = [*self._ledger.tilesets, name]

    def layer(self, name: str, node: Node) -> int:
        """The place of our layer of this name, which is made from the node if the map lacks it."""
        if name not in self.places:
            taken = [placed.layer.name for placed in self.opened.layers]
            label = f"cave {name}" if name.lower() in map(str.lower, taken) else name
            node = node | {"id": next(self._layer_ids), "name": distinct([*taken, label], " ")[-1]}
            if self.shift:
                node |= {
                    f"offset{axis}": node.get(f"offset{axis}", 0) + by
                    for axis, by in zip("xy", _pair(self.shift), strict=True)
                }
            self.edits.new_layers.append(NewLayer(node, *self._neighbour_of(name)))
            self.places[name] = len(self.opened.layers) + len(self.edits.new_layers) - 1
            self._ledger.layers[name] = node["id"]
        return self.places[name]

    def drop_layer(self, name: str) -> None:
        """Take away one of our layers."""
        self.edits.old_layers.append(self.places.pop(name))
        del self._ledger.layers[name]

    def tiles(self, place: int | None, box: Box) -> TileNumbers:
        """What a layer holds within a box, with the edits so far."""
        gids = np.zeros((box.height, box.width), np.uint32)
        if place is not None:
            whole, now = self._whole(place)
            gids[box.window_on(whole)] = now[whole.window_on(box)]
        return gids

    def paint(self, place: int, box: Box, gids: TileNumbers, where: Cells | bool = True) -> None:
        """Set the tiles of a layer within a box."""
        whole, now = self._whole(place)
        inside, part = whole.window_on(box), box.window_on(whole)
        now = now.copy()
        np.copyto(now[inside], gids[part], where=where if isinstance(where, bool) else where[part])
        self.edits.cells[place] = whole, now

    def resize(self, width: int, height: int) -> None:
        """Give a finite map, and each of its layers, another size. Their tiles stay in their cells."""
        check_size(width, height)
        self.edits.size, box = (width, height), Box(0, 0, width, height)
        for placed in self.opened.of_type("tilelayer"):
            self.edits.cells[placed.place] = box, self.opened.gids(placed, box)

    def remove(self, placed: PlacedObject) -> None:
        """Take an object away."""
        self.edits.removed.append((placed.layer.place, placed.place))
        self._own_ids.discard(placed.object.id)

    def move(self, placed: PlacedObject, x: float, y: float) -> None:
        """Move an object by so many cells."""
        self.edits.moved[placed.layer.place, placed.place] = complex(x * self.opened.cell[0], y * self.opened.cell[1])

    def add(self, spots: Sequence[Spot], box: Box, earlier: Sequence[int] = (), place: int | None = None) -> None:
        """Add objects, by default to our layers. Their links count on from the objects with the `earlier` ids."""
        ids = [*earlier, *(next(self._object_ids) for _ in spots)]
        across, down = self.opened.cell
        for spot, number in zip(spots, ids[len(earlier) :], strict=True):
            to = self.layer(layer_of(spot), object_layer(layer_of(spot), [])) if place is None else place
            x, y = _pair(self.shift - self._offset_of(to))
            sized = spot._replace(width=spot.width * across, height=spot.height * down)
            node = object_of(
                sized._replace(x=(spot.x + box.x) * across + x, y=(spot.y + box.y) * down + y), number, ids
            )
            self.edits.added.append((to, node))
            self._own_ids |= {number} if place is None else set()

    def add_rim(self, level: Level, layer: TileLayer, box: Box) -> None:
        """Add the objects that show the last row and column of a layer of corner tiles."""
        name = f"{layer.name}-rim"
        for node in rim_objects(layer, self.palette(level).gids, level.tile_size, self._alignment_of):
            place, number = self.layer(name, object_layer(name, [])), next(self._object_ids)
            at = {"x": node["x"] + box.x * level.tile_size, "y": node["y"] + box.y * level.tile_size}
            self.edits.added.append((place, node | at | {"id": number}))
            self._own_ids.add(number)

    def finish(self, cave: Draft | None, **changes: object) -> Edits:
        """The edits, with the record of a cave if it is to be stored, and these changes to the ledger."""
        opened, spare = self.opened, [each.name for each in self.spare_tilesets]
        self.edits.old_tilesets = [at for at, each in enumerate(opened.tilesets) if each in self.spare_tilesets]
        if cave:
            tilesets = [name for name in self._ledger.tilesets if name not in spare]
            ledger: Ledger = structs.replace(
                self._ledger, objects=ranges_of(self._own_ids), tilesets=tilesets, **changes
            )
            properties, earlier = properties_of(cave, ledger), opened.record and parse_record(opened.record).seed
            if opened.properties.get("seed", earlier) != earlier:  # then it is the user's
                properties.pop("seed", None)
            if RECORD in opened.properties and not opened.record:
                raise CavegenError(
                    f"{opened.path} has a property {RECORD!r} of its own. Rename it: cavegen needs that."
                )
            self.edits.properties = {
                name: text for name, text in properties.items() if opened.properties.get(name) != text
            }
        return self.edits

    def used_tilesets(self, layers: Sequence[PlacedLayer], objects: Sequence[PlacedObject]) -> Iterator[MapTileset]:
        """The tilesets of the tiles in these layers and objects."""
        pieces = (gids for placed in layers for _, gids in placed.layer.pieces(self.opened.infinite))
        used = {gid for gids in pieces for gid in np.unique(gids).tolist()} | {each.object.gid for each in objects}
        return filter(None, (tileset_of_gid(self.opened.tilesets, gid) for gid in used if gid))

    @lazy
    def _free_gid(self) -> int:
        kept = (each for each in self.opened.tilesets if each not in self.spare_tilesets)
        return max((each.firstgid + (each.size or _UNKNOWN_SIZE) for each in kept), default=1)

    def _whole(self, place: int) -> tuple[Box, TileNumbers]:
        if place in self.edits.cells:
            return self.edits.cells[place]
        if place >= len(self.opened.layers):
            size = self.edits.size or (
                self.opened.tiled.width or self.frame.width,
                self.opened.tiled.height or self.frame.height,
            )
            box = self.frame if self.opened.infinite else Box(0, 0, *size)
            return box, np.zeros((box.height, box.width), np.uint32)
        placed = self.opened.layers[place]
        box = self.frame if self.opened.infinite else Box(0, 0, placed.layer.width, placed.layer.height)
        return box, self.opened.gids(placed, box)

    def _neighbour_of(self, name: str) -> tuple[int | None, bool]:
        """Next to our other layers; or else above the map's background, and below all that decorates it."""
        order = [*OBJECT_LAYERS] if name in OBJECT_LAYERS else self.order
        at = order.index(name)
        for others, above in ((reversed(order[:at]), True), (iter(order[at:]), False)):
            if (place := next((self.places[other] for other in others if other in self.places), None)) is not None:
                return place, above
        if name in OBJECT_LAYERS or not self.opened.layers:
            return None, True
        backgrounds = [
            placed.place
            for placed in self.opened.layers
            if placed.layer.type == "imagelayer" or (placed.layer.type == "tilelayer" and self._is_full(placed))
            if any(placed.layer is outermost for outermost in self.opened.tiled.layers)
        ]
        return (backgrounds[-1], True) if backgrounds else (0, False)

    def _is_full(self, placed: PlacedLayer) -> bool:
        pieces = placed.layer.pieces(self.opened.infinite)
        return 2 * sum(int(np.count_nonzero(gids)) for _, gids in pieces) > 1.8 * sum(gids.size for _, gids in pieces)

    def _offset_of(self, place: int) -> complex:
        layers = self.opened.layers
        return complex(layers[place].x, layers[place].y) if place < len(layers) else self.shift

    def _alignment_of(self, gid: int) -> str:
        tileset = tileset_of_gid(self.opened.tilesets, gid) if gid & TILE_BITS < self._free_gid else None
        return tileset.root.get("objectalignment", "") if tileset else ""


def _has_rock(tileset: MapTileset) -> bool:
    """Whether a terrain, a set of them or a class is named like rock. A lone terrain may as well be water."""
    colors = tileset.root.findall("wangsets/wangset/wangcolor")
    names = [each.get("name", "") for each in (*tileset.root.iterfind("wangsets/wangset"), *colors)]
    words = (word for name in names for word in re.findall("[A-Za-z]+", name))
    nameless = len(colors) == 1 and not colors[0].get("name")
    return nameless or "rock" in map(terrain_called, words) or any(has_terrain(tileset.root, n) for n in ROCK_NAMES)


def _source_of(tileset: MapTileset) -> Path:
    """A name for each tileset, though several may lie in one map."""
    return Path(f"{tileset.file}#{tileset.firstgid}")


def _pair(way: complex) -> tuple[float, float]:
    return way.real, way.imag
