"""Reads, changes and adds to a Tiled map's file, be it XML or JSON. Text that no edit names stays as it is."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol
from xml.etree.ElementTree import ParseError

import msgspec
import numpy as np

from cavegen.core.files import Output, read_bytes
from cavegen.formats.boxes import Box
from cavegen.formats.layers import Choice, TileNumbers, parsing
from cavegen.formats.options import LoadOptions, SaveOptions
from cavegen.formats.sources import SourceMap
from cavegen.formats.spelling import as_utf8, relinked, spelled_like
from cavegen.formats.tiled.canvas import Edits
from cavegen.formats.tiled.document import Layer, TiledMap
from cavegen.formats.tiled.editing import inserted, redrawn, was_edited
from cavegen.formats.tiled.markup import Node
from cavegen.formats.tiled.reading import OpenMap
from cavegen.model.draft import Draft

Kind = Literal["layers", "objects", "tilesets", "properties", "chunks"]
_CHUNK_SIDE = 16


class Part(Protocol):
    """The map, or a part of it, in the text of its file."""

    def parts(self, kind: Kind) -> Sequence["Part"]:
        """Those of one kind that lie directly within it."""

    def add(self, kind: Kind, node: Node, beside: Any = None, above: bool = True) -> "Part":
        """Put a new part next to another or, with none, last. A node's `data` is an array of gids."""

    def remove(self, kind: Kind, parts: Iterable[Any]) -> None:
        """Take some of its parts away."""

    def get(self, key: str) -> Any:
        """A plain value."""

    def set(self, key: str, value: str | float) -> None:
        """Change or add a plain value."""

    def store(self, old: TileNumbers | None, new: TileNumbers, layer: Layer) -> None:
        """Change the gids of a layer or a chunk, in the layer's encoding. `old` is None if its size changes."""

    def relink(self, change: Callable[[str], str]) -> None:
        """Change each path to another file."""

    def pieces(self) -> Iterator[bytes | memoryview]:
        """Its text."""


class Dialect(NamedTuple):
    """One of Tiled's two ways to spell a map."""

    format: str
    parse: Callable[[memoryview], TiledMap]
    take_apart: Callable[[memoryview], Part]

    def read(self, path: Path, options: LoadOptions) -> Draft:
        """Read the cave in any Tiled map."""
        data = read_bytes(path)
        with parsing_map(path):
            opened = OpenMap(self.parse(as_utf8(data)), path).seen_from(Choice.of(options).name)
            reading = opened.read(Choice.of(options))
            extras = opened.extras(reading)
        where = path.absolute()
        source = SourceMap(self.format, where, {where: data}, options, reading.spots, extras, reading.choice.invert)
        return reading.cave.replace(source=source)

    def rewrite(self, cave: Draft, source: SourceMap, path: Path) -> list[Output]:
        """Write the map that a cave was read from, with what has changed since."""
        data = source.files[source.path]
        with parsing_map(source.path):
            opened = OpenMap(self.parse(as_utf8(data)), source.path).seen_from(Choice.of(source.options).name)
            edits = redrawn(opened, opened.read(Choice.of(source.options)), cave, path)
            return self._outputs(data, opened, edits, path, None)

    def write_into(self, cave: Draft, path: Path, options: SaveOptions) -> list[Output]:
        """Put a cave in a map, in place of the one that cavegen last put there."""
        data = read_bytes(path, as_input=False)
        with parsing_map(path):
            opened = OpenMap(self.parse(as_utf8(data)), path)
            back_up = None if was_edited(opened) else False
            return self._outputs(data, opened, inserted(opened, cave, path, options), path, back_up)

    def _outputs(self, data: bytes, opened: OpenMap, edits: Edits, path: Path, back_up: bool | None) -> list[Output]:
        root = self.take_apart(as_utf8(data))
        if path.absolute().parent != opened.path.absolute().parent:
            root.relink(lambda link: relinked(link, opened.path, path))
        _apply(edits, opened, root)
        text = spelled_like(data, root.pieces(), opened.path)
        return [Output(path, [text], back_up=back_up, note=" ".join(edits.notes)), *edits.images]


def parsing_map(path: Path) -> AbstractContextManager[None]:
    """Turn whatever a damaged map raises into one message."""
    return parsing(path, "Tiled map", ParseError, msgspec.DecodeError)


def _apply(edits: Edits, opened: OpenMap, root: Part) -> None:
    layers = [*_layers_in(root)]
    for key, side in zip(("width", "height"), edits.size or (), strict=False):
        root.set(key, side)
    tilesets = root.parts("tilesets")
    for node in edits.new_tilesets:
        root.add("tilesets", node)
    root.remove("tilesets", [tilesets[place] for place in edits.old_tilesets])
    properties = {each.get("name"): each for each in root.parts("properties")}
    for name, text in edits.properties.items():
        if name in properties:
            properties[name].set("value", text)
        else:
            root.add("properties", {"name": name, "type": "string", "value": text})
    for node, beside, above in edits.new_layers:
        parent, neighbour = (root, None) if beside is None else layers[beside]
        if node["type"] == "tilelayer":
            box, gids = edits.cells[len(layers)]
            node = node | {"width": box.width, "height": box.height}
            node["chunks" if opened.infinite else "data"] = [] if opened.infinite else gids
        layers.append((parent, parent.add("layers", node, neighbour, above)))
        root.set("nextlayerid", node["id"] + 1)
    for place, (box, gids) in edits.cells.items():
        known = opened.layers[place].layer if place < len(opened.layers) else None
        if opened.infinite:
            _store_chunks(layers[place][1], known or Layer(), box, gids)
        elif known and place not in edits.old_layers:
            _store(layers[place][1], known, gids)
    for place, shown in edits.shown.items():
        layers[place][1].set("visible", shown)
    _change_objects(edits, opened, root, [layer for _, layer in layers])
    for place in edits.old_layers:
        layers[place][0].remove("layers", [layers[place][1]])


def _layers_in(parent: Part) -> Iterator[tuple[Part, Part]]:
    for layer in parent.parts("layers"):
        yield parent, layer
        yield from _layers_in(layer)


def _store(part: Part, layer: Layer, gids: TileNumbers) -> None:
    ((_, old),) = layer.pieces(infinite=False)
    if old.shape != gids.shape:
        part.set("width", gids.shape[1])
        part.set("height", gids.shape[0])
    if not np.array_equal(old, gids):
        part.store(old if old.shape == gids.shape else None, gids, layer)


def _store_chunks(part: Part, layer: Layer, box: Box, gids: TileNumbers) -> None:
    """Tiles that lie in no chunk get new ones, on the grid of the old."""
    left_over, boxes = gids.copy(), []
    for chunk, (its, old) in zip(part.parts("chunks"), layer.pieces(infinite=True), strict=True):
        new = old.copy()
        new[its.window_on(box)], left_over[box.window_on(its)] = gids[box.window_on(its)], 0
        boxes.append(its)
        if not np.array_equal(old, new):
            chunk.store(old, new, layer)
    width, height = boxes[0][2:] if boxes else (_CHUNK_SIDE, _CHUNK_SIDE)
    y, x = np.nonzero(left_over)
    rows, columns = (y + box.y) // height, (x + box.x) // width
    for corner in sorted({*zip(rows.tolist(), columns.tolist(), strict=True)}):
        boxes.append(its := Box(corner[1] * width, corner[0] * height, width, height))
        new = np.zeros((height, width), np.uint32)
        new[its.window_on(box)] = gids[box.window_on(its)]
        part.add("chunks", its._asdict()).store(None, new, layer)
    if len(y) and part.get("startx") is not None:
        for key, value in zip(("startx", "starty", "width", "height"), Box.around(boxes), strict=True):
            part.set(key, value)


def _change_objects(edits: Edits, opened: OpenMap, root: Part, layers: Sequence[Part]) -> None:
    objects = {
        place: layers[place].parts("objects") for place in {place for place, _ in (*edits.removed, *edits.moved)}
    }
    for (place, at), way in edits.moved.items():
        old = opened.layers[place].layer.objects[at]
        for key, value in (("x", old.x + way.real), ("y", old.y + way.imag)):
            objects[place][at].set(key, int(value) if value == int(value) else round(value, 6))
    for place, found in objects.items():
        layers[place].remove("objects", [found[at] for layer, at in edits.removed if layer == place])
    for place, node in edits.added:
        layers[place].add("objects", node)
    if (unused := max((node["id"] + 1 for _, node in edits.added), default=0)) > opened.tiled.nextobjectid:
        root.set("nextobjectid", unused)
