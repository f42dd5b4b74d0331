"""The tilesets of someone's map, as far as they can be known with no image: what tiles are called, and wang sets."""

import os
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError

import msgspec
import numpy as np

from cavegen.core.files import read_text
from cavegen.core.grid import Cells
from cavegen.formats.layers import TERRAIN, TileNumbers, terrain_called
from cavegen.formats.tiled.markup import element_of
from cavegen.formats.tiled.tilesets import sides_between, turns_of
from cavegen.render.autotile import CORNERS, FLOOR, SIDES, TileIds, blob_of, look_up, shape_masks, table_of
from cavegen.render.completion import flipped_mask

TILE_BITS = 0x0FFFFFFF  # the rest of a gid are flips
FLIP_SHIFT = 29


class MapTileset(NamedTuple):
    """A tileset of a map. One whose file is missing or damaged says nothing, since the walls do not need it."""

    firstgid: int
    root: Element
    file: Path  # that holds it: its own, or the map's

    @property
    def name(self) -> str:
        """What it is called."""
        return self.root.get("name", "")

    @property
    def size(self) -> int | None:
        """How many ids it takes, if it says."""
        ids = (int(tile.get("id", 0)) + 1 for tile in self.root.iterfind("tile"))
        return max([int(self.root.attrib["tilecount"]), *ids]) if "tilecount" in self.root.attrib else None

    def wang_sets(self) -> Iterator[tuple[Element, dict[int, tuple[int, ...]]]]:
        """Each wang set, and the eight colours of each of its tiles, by gid."""
        for wang_set in self.root.iterfind("wangsets/wangset"):
            entries = ((each.get("tileid", ""), each.get("wangid", "").split(",")) for each in wang_set)
            yield wang_set, {self.firstgid + int(tile): (*map(int, ids),) for tile, ids in entries if len(ids) == 8}


class WallTiles(NamedTuple):
    """The tiles that a map's walls are drawn with."""

    gids: TileNumbers  # with their flips; the last is for the cells that are not wall
    table: TileIds  # for each mask of neighbours, places among the gids

    def paint(self, walls: Cells, wrap: bool) -> TileNumbers:
        """A tile for each cell."""
        return self.gids[look_up(self.table, shape_masks(walls, "blob", wrap), (0, 0))]


def tilesets_of(entries: Sequence[Any], path: Path) -> list[MapTileset]:
    """The tilesets that the map at `path` lists, as XML or JSON."""
    tilesets, read = [], {}
    for entry in entries:
        if not isinstance(entry, dict | Element):
            raise ValueError("a tileset is no object")
        firstgid, source = (str(entry.get(key, usual)) for key, usual in (("firstgid", "1"), ("source", "")))
        file = Path(os.path.realpath(path.parent / source)) if source else path
        if source and file not in read:
            read[file] = tileset_in(file)
        tilesets.append(MapTileset(int(firstgid), read[file] if source else _as_element(entry), file))
    if not all(0 <= tileset.firstgid <= TILE_BITS for tileset in tilesets):
        raise ValueError("a tileset's first gid is out of range")
    return tilesets


def tileset_in(file: Path) -> Element:
    """The tileset in a file of its own."""
    from defusedxml import ElementTree

    with suppress(ValueError, ParseError, msgspec.DecodeError, RecursionError):
        if os.path.isfile(file):  # noqa: PTH113 - never raises
            text = read_text(file).lstrip()
            return _as_element(msgspec.json.decode(text)) if text.startswith("{") else ElementTree.fromstring(text)
    return Element("tileset")


def _as_element(entry: Any) -> Element:
    with suppress(ParseError, TypeError, LookupError):
        return entry if isinstance(entry, Element) else element_of("tileset", entry)
    return Element("tileset")


def tileset_of_gid(tilesets: Sequence[MapTileset], gid: int) -> MapTileset | None:
    """The tileset that holds a tile."""
    place = bisect_right(tilesets, gid & TILE_BITS, key=lambda tileset: tileset.firstgid)
    return tilesets[place - 1] if place else None


def local_ids(gids: TileNumbers, firstgids: Sequence[int]) -> TileNumbers:
    """Gids as they would be if each tile's tileset came first. They stay the same when the map gains another."""
    firsts = np.array(sorted([1, *firstgids]), np.uint32)
    if firsts[-1] == 1:
        return gids
    return gids - (firsts - 1)[np.maximum(np.searchsorted(firsts, gids & TILE_BITS, "right") - 1, 0)]


def terrains_of(tilesets: Sequence[MapTileset], known: Collection[str]) -> tuple[dict[int, str], dict[int, str]]:
    """The terrain of tiles, by gid: as a property or a `known` wang colour states it, and as a class suggests it."""
    stated: dict[int, str] = {}
    suggested: dict[int, str] = {}
    for tileset in tilesets:
        for wang_set, tiles in tileset.wang_sets() if known else ():
            for color, entry in enumerate(wang_set.iterfind("wangcolor"), 1):
                name = next((name for name in known if name.lower() == entry.get("name", "").lower()), None)
                if name and wang_set.get("type") != "corner":
                    alone = len(wang_set.findall("wangcolor")) == 1
                    stated |= {gid: name for gid, colors in tiles.items() if alone or color in colors}
        for tile in tileset.root.iterfind("tile"):
            gid = tileset.firstgid + int(tile.get("id", 0))
            if name := terrain_called(tile.get("class") or tile.get("type") or ""):
                suggested[gid] = name
            if known and (named := tile.find(f"properties/property[@name='{TERRAIN}']")) is not None:
                stated[gid] = named.get("value") or named.text or "floor"
    return stated, suggested


def brush_of(
    used: TileNumbers, tilesets: Sequence[MapTileset], usable: Callable[[TileNumbers], Cells], wall: int, ground: int
) -> WallTiles:
    """The terrain that most of the `used` wall tiles belong to. The tile `wall` stands in for the shapes it lacks."""
    counts = dict(zip(*(each.tolist() for each in np.unique(used & TILE_BITS, return_counts=True)), strict=True))
    sets = [(tileset, *each) for tileset in tilesets for each in tileset.wang_sets()]
    scores = [sum(counts.get(gid, 0) for gid in tiles) for _, _, tiles in sets]
    masks: dict[int, int] = {}
    chances: dict[int, float] = {}
    places = 0
    if 2 * max(scores, default=0) > used.size:
        tileset, wang_set, tiles = sets[scores.index(max(scores))]
        places = {"corner": CORNERS, "edge": SIDES}.get(wang_set.get("type", ""), 255)
        masks = _masks_of({gid: ids for gid, ids in tiles.items() if usable(np.array(gid, np.uint32))}, counts, places)
        masks = _with_turned(masks, turns_of(tileset.root))
        tagged = tileset.root.iterfind("tile[@probability]")
        chances = {tileset.firstgid + int(tile.get("id", 0)): float(tile.attrib["probability"]) for tile in tagged}
    gids = [*masks, wall, ground]
    weights = {place: max(0.0, chances.get(gid & TILE_BITS, 1)) for place, gid in enumerate(masks)}
    held, table = {*masks.values()}, table_of(dict(enumerate(masks.values())), weights, len(masks))
    table[:FLOOR] = table[[_shape_of(mask, places, held) for mask in range(FLOOR)]]
    return WallTiles(np.array(gids, np.uint32), table)


def _masks_of(tiles: dict[int, tuple[int, ...]], counts: dict[int, int], places: int) -> dict[int, int]:
    """The tiles in which the walls' commonest colour meets nothing but the one that it meets most."""
    colors = {gid: [color for place, color in enumerate(ids) if places >> place & 1] for gid, ids in tiles.items()}
    votes: Counter[int] = Counter()
    for gid, own in colors.items():
        for color in filter(None, own):
            votes[color] += counts.get(gid, 0)
    rock = max(votes, key=votes.__getitem__, default=1)
    met: Counter[int] = Counter()
    for gid, own in colors.items():
        met.update(dict.fromkeys({*own} - {rock} if rock in own else (), 1 + len(colors) * counts.get(gid, 0)))
    allowed = {rock, max(met, key=met.__getitem__, default=0)}
    return {
        gid: sum(1 << place for place, color in enumerate(tiles[gid]) if color == rock) & places
        for gid, own in colors.items()
        if {*own} <= allowed and (rock in own or not any(own))
    }


def _with_turned(masks: dict[int, int], turns: Sequence[int]) -> dict[int, int]:
    """Turned and flipped tiles, for the shapes that the tileset lacks."""
    held, turned = {*masks.values()}, dict[int, int]()
    for gid, mask in masks.items():
        shapes = {flipped_mask(mask, flips): flips for flips in sorted(turns, reverse=True)}
        turned |= {gid | flips << FLIP_SHIFT: shape for shape, flips in shapes.items() if shape not in held}
    return masks | turned


def _shape_of(mask: int, places: int, held: set[int]) -> int:
    """Corner art in a mixed set has a side as rock only where both of its corners are."""
    shape = blob_of(mask) & places
    return shape if shape in held else shape & (CORNERS | sides_between(shape))
