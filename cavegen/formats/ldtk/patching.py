"""Changes one level in the text of an LDtk project. What no change names stays as it is."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from cavegen.core.files import Output, read_bytes
from cavegen.core.grid import Cells
from cavegen.formats.layers import TileNumbers
from cavegen.formats.ldtk import settings
from cavegen.formats.ldtk.definitions import Definitions
from cavegen.formats.ldtk.document import Layer, LayerDefinition, Tile, TilesetDefinition
from cavegen.formats.ldtk.export import Builder
from cavegen.formats.ldtk.reading import OpenProject
from cavegen.formats.ldtk.rules import Painter
from cavegen.formats.ldtk.settings import Node
from cavegen.formats.spelling import Json, as_utf8, relinked, relisted, renumbered, spelled_like
from cavegen.formats.streaming import comma_rows, json_array
from cavegen.render.autotile import grown

_LINK_KEYS = ("relPath", "__tilesetRelPath", "bgRelPath")
_LONG_KEYS = ("intGridCsv", "intGrid", "autoLayerTiles", "gridTiles", "autoRuleGroups")


class Text:
    """A project that is to be saved at `path`, and the level in it that changes: by default, a new one."""

    def __init__(self, opened: OpenProject, path: Path, place: int | None) -> None:
        self.opened, self.path, self.root = opened, path, Json(as_utf8(opened.files[opened.path]))
        self.files = {
            file: Json(as_utf8(opened.files[file])) for file in [place is not None and opened.file_of(place)] if file
        }
        if path.absolute().parent != opened.path.absolute().parent:
            for json in (self.root, *self.files.values()):
                self._relink(json)
        worlds = self.root.array("worlds") if opened.project.worlds else []
        self.stubs = [(world, stub) for world in (self.root, *worlds) for stub in world.array("levels")]
        self.world, self.stub = self.stubs[place] if place is not None else ((worlds or [self.root])[0], Json(b"{}"))
        self.level = next(iter(self.files.values()), self.stub)
        self.renumbered: list[Json] = []  # the IntGrids that have been given new values
        self._defs = self.root.get("defs", {})
        self.defs = Definitions(self.root.get("defs", {}), opened.project.next_uid)

    @property
    def world_iid(self) -> str:
        """That of the level's world."""
        return str(self.world.get("dummyWorldIid" if self.world is self.root else "iid", ""))

    def head(self, level: Json | None = None) -> Node:
        """What a `Builder` needs to know of a level."""
        keys = {"iid": "", "uid": 0, "pxWid": 0, "pxHei": 0, "worldX": 0, "worldY": 0}
        return {key: (level or self.level).get(key, usual) for key, usual in keys.items()}

    def add_level(self, head: Node) -> None:
        """Make the new level, beside the others."""
        others = [self.head(stub) for world, stub in self.stubs if world is self.world]
        step, linear = self.world.get("worldGridWidth") or 1, str(self.world.get("worldLayout")).startswith("Linear")
        right = max((each["worldX"] + each["pxWid"] + 1 for each in others), default=0)
        head = head | {"worldX": -1 if linear else -(-right // step) * step, "worldY": -linear, "fieldInstances": []}
        self.stub = self.level = Json.of(head | {"layerInstances": []})
        if self.opened.project.external_levels:
            link = f"{self.path.stem}/{head['identifier']}.ldtkl"
            self.stub = Json.of(head | {"layerInstances": None, "externalRelPath": link})
            self.level = self.files[self.path.parent / link] = Json.of(
                {"__header__": settings.HEADER} | head | {"layerInstances": []}
            )
        self.world.array("levels").append(self.stub)

    def set(self, key: str, value: Any) -> None:
        """Set a plain value of the level, in the project and in its own file."""
        for level in {self.level, self.stub}:
            level[key] = value

    def set_fields(self, fields: Sequence[Node]) -> None:
        """Change or add some of the level's fields."""
        for level in {self.level, self.stub}:
            known = {each.get("defUid"): each for each in level.array("fieldInstances")}
            for field in fields:
                if field["defUid"] not in known:
                    level.array("fieldInstances").append(Json.of(field))
                for key in ("__value", "realEditorValues") if field["defUid"] in known else ():
                    known[field["defUid"]][key] = field[key]

    def layer(self, uid: int | str) -> Json:
        """The level's layer with this definition."""
        return {each.get("layerDefUid"): each for each in self.level.array("layerInstances")}[uid]

    def supply_layers(self, builder: Builder) -> None:
        """Give the level a layer for each definition, and the other levels in this file one for each new one."""
        old = {each["uid"] for each in self._defs.get("layers", ())}
        others = [stub for _, stub in self.stubs if stub is not self.stub and stub["layerInstances"].text[:1] == b"["]
        for level in (self.level, *others):
            layers, head = level.array("layerInstances"), self.head(level)
            held = {each.get("layerDefUid") for each in layers}
            for place, definition in enumerate(self.defs.defs["layers"]):
                if definition["uid"] not in held and (level is self.level or definition["uid"] not in old):
                    node = builder.instance(definition, head=head)
                    cells = np.zeros((node["__cHei"], node["__cWid"]), np.uint8)
                    filled = (
                        {"intGridCsv": json_array(comma_rows(cells))}
                        if node["__type"] == "IntGrid" and cells.size
                        else {}
                    )
                    layers.insert(place, Json.of(node | filled))

    def resize(self, layer: Json, offset: int | None = None) -> None:
        """Fit a layer to the level's size, and perhaps to another offset. What it holds stays in its cells."""
        old, size = read(layer), layer.get("__gridSize")
        for axis in "XY" if offset is not None and offset != layer.get("pxOffsetX") else "":
            layer[f"pxOffset{axis}"] = layer[f"__pxTotalOffset{axis}"] = offset
        width, height = (
            -((layer.get(f"pxOffset{axis}", 0) - self.level.get(side)) // size)
            for axis, side in zip("XY", ("pxWid", "pxHei"), strict=True)
        )
        if (width, height) == (old.width, old.height):
            return
        layer["__cWid"], layer["__cHei"] = width, height
        if old.type == "IntGrid":
            layer["intGridCsv"] = json_array(comma_rows(fitted(old.numbers(), height, width)))
        places = [divmod(tile.d[-1], old.width) for tile in old.tiles()]
        tiles = [
            tile | {"d": [*tile["d"][:-1], y * width + x]}
            for tile, (y, x) in zip(layer.get(old.tile_key, []), places, strict=True)
            if x < width and y < height
        ]
        layer[old.tile_key] = _listed(tiles)

    def store_values(self, layer: Json, new: TileNumbers) -> None:
        """Change an IntGrid, in whichever spellings it has."""
        old = read(layer).numbers()
        self.renumbered.append(layer)
        if "intGridCsv" in layer.members:
            layer["intGridCsv"].text = renumbered(layer["intGridCsv"].text, old, new)
        if "intGrid" in layer.members and not np.array_equal(old, new):
            items, differ = layer.array("intGrid"), (old != new).ravel()
            items[:] = [item for item in items if not differ[item.get("coordId")]]
            items += (
                Json.of({"coordId": cell, "v": int(new.flat[cell]) - 1})
                for cell in np.flatnonzero(differ & (new.ravel() > 0)).tolist()
            )

    def store_tiles(self, layer: Json, where: Cells | None, texts: Iterable[bytes], order: Sequence[int] = ()) -> None:
        """Replace the tiles of some cells, or all, with these. They lie in the `order` of their rules."""
        old = read(layer)
        array = layer.members.setdefault(old.tile_key, Json(b"[]"))
        items = msgspec.json.decode(b"".join(json_array(texts)), type=list[msgspec.Raw])
        if where is not None:
            flat, size = fitted(where, old.height, old.width).ravel().tolist(), old.grid_size
            cells = (
                tile.d[-1] if tile.d else tile.px.y // size * old.width + tile.px.x // size for tile in old.tiles()
            )
            olds = zip(msgspec.json.decode(array.text, type=list[msgspec.Raw]), cells, strict=True)
            items = [item for item, cell in olds if not (0 <= cell < len(flat) and flat[cell])] + items
        if ranks := {uid: rank for rank, uid in enumerate(order)}:
            items.sort(key=lambda item: ranks.get(msgspec.json.decode(item, type=Tile).d[0], -1))
        array.text = relisted(array.text, items)

    def follow_rules(self, source: Json, old: TileNumbers | None, skipped: Sequence[Json] = ()) -> None:
        """Redraw the layers whose rules read an IntGrid, where they now give other tiles than for its `old` values."""
        values = read(source).numbers()
        definitions = {each["uid"]: msgspec.convert(each, LayerDefinition) for each in self.defs.defs["layers"]}
        tilesets = {each["uid"]: msgspec.convert(each, TilesetDefinition) for each in self.defs.defs["tilesets"]}
        for layer in self.level.array("layerInstances"):
            its, uid = definitions.get(layer.get("layerDefUid")), source.get("layerDefUid")
            reads = (
                its
                and its.auto_rule_groups
                and uid == (its.uid if its.type == "IntGrid" else its.auto_source_layer_def_uid)
            )
            if not (its and reads and layer.get("__tilesetDefUid") in tilesets) or layer in skipped:
                continue
            known = read(layer)
            earlier = {(tile.d[0], tile.d[1]) for tile in known.tiles() if len(tile.d) > 1}
            painter = Painter(
                its, definitions[uid], tilesets[known.tileset_uid], known.seed, known.optional_rules, earlier
            )
            shown, near = (fitted(each, known.height, known.width) for each in (values, values != old))
            for _ in range(max((rule.size // 2 for rule in painter.rules()), default=0)):
                near = grown(near, False)
            tiles = painter.tiles(shown, near)
            if old is not None:
                before = painter.tiles(fitted(old, known.height, known.width), near)
                near.ravel()[[cell for cell in tiles if tiles[cell] == before[cell]]] = False
            order = [rule.uid for rule in painter.rules()][::-1]
            ranks = {uid: rank for rank, uid in enumerate(order)}
            new = sorted(
                (tile for cell in np.flatnonzero(near).tolist() for tile in tiles[cell]),
                key=lambda tile: ranks[tile["d"][0]],
            )
            if near.any():
                self.store_tiles(
                    layer, None if old is None else near, [b",\n".join(map(msgspec.json.encode, new))], order
                )

    def outputs(self, back_up: bool | None, note: str = "") -> list[Output]:
        """The project's file, and those of its levels that change or that a copy under another name needs."""
        self._store_definitions()
        files, levels = self.opened.files, []
        for place, (_, stub) in enumerate(self.stubs if self.path.absolute() != self.opened.path.absolute() else ()):
            if (file := self.opened.file_of(place)) and (file in files or os.path.isfile(file)):  # noqa: PTH113
                files[file] = files.get(file) or read_bytes(file)
                if file not in self.files:
                    self._relink(self.files.setdefault(file, Json(as_utf8(files[file]))))
                stub["externalRelPath"] = f"{self.path.stem}/{file.name}"
        for file, json in self.files.items():
            target = (
                file
                if self.path.absolute() == self.opened.path.absolute()
                else self.path.parent / self.path.stem / file.name
            )
            kept = back_up is not False or file not in files  # a level's file is not known for a document by its name
            levels.append(Output(target, [spelled_like(files.get(file, b""), json.pieces(), file)], back_up=kept))
        text = spelled_like(files[self.opened.path], self.root.pieces(), self.opened.path)
        return [Output(self.path, [text], back_up=back_up, note=note), *levels]

    def _store_definitions(self) -> None:
        for kind, now in self.defs.defs.items():
            if kind in ("layers", "entities", "tilesets", "levelFields") and now != self._defs.get(kind, []):
                items = self.root.members.setdefault("defs", Json(b"{}")).array(kind)
                known = {item.get("uid"): item for item in items}
                items[:] = [known.get(node["uid"]) or Json.of(node) for node in now]
                for node, item in zip(now, items, strict=True):
                    for key, value in node.items():
                        item[key] = value
        if self.defs.next_uid != self.opened.project.next_uid:
            self.root["nextUid"] = self.defs.next_uid

    def _relink(self, json: Json) -> None:
        if "__value" in json.members and "FilePath" in str(json.get("__type")):
            return self._relink_field(json)
        for key, member in [*json.members.items()]:
            if key in _LINK_KEYS and isinstance(link := member.value, str):
                json[key] = relinked(link, self.opened.path, self.path)
            elif key not in _LONG_KEYS:
                for part in member.items if member.text[:1] == b"[" else [member]:
                    if part.text[:1] == b"{":
                        self._relink(part)
        return None

    def _relink_field(self, field: Json) -> None:
        """A field that names a file, or a list of them, does so for games and again for the editor."""

        def moved(value: Any) -> Any:
            if isinstance(value, list):
                return [*map(moved, value)]
            return relinked(value, self.opened.path, self.path) if isinstance(value, str) else value

        field["__value"] = moved(field.get("__value"))
        for each in field.array("realEditorValues") if field.get("realEditorValues") else ():
            if each.text[:1] == b"{":
                each["params"] = moved(each.get("params"))


def read(layer: Json) -> Layer:
    """A layer as it now is."""
    return msgspec.json.decode(b"".join(layer.pieces()), type=Layer)


def fitted(cells: Any, height: int, width: int) -> Any:
    """An array cut, or filled up with zeros, to a size."""
    return np.pad(
        cells[:height, :width],
        [(0, max(0, side - held)) for side, held in zip((height, width), cells.shape, strict=True)],
    )


def _listed(tiles: Sequence[Node]) -> Iterator[bytes]:
    return json_array([b",\n".join(map(msgspec.json.encode, tiles))])
