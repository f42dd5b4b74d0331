"""The nodes of a scene as a tree, and the places in it where a cave may lie."""

import binascii
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cavegen.core.errors import CavegenError
from cavegen.core.files import read_text
from cavegen.core.lazy import lazy
from cavegen.core.limits import check_size
from cavegen.formats.boxes import Box
from cavegen.formats.godot.document import Document, Section
from cavegen.formats.godot.nodes import LAYER, MARK
from cavegen.formats.godot.terrains import TileSet
from cavegen.formats.godot.values import CELL, EMPTY, Call, Codes, Raw, Tiles, numbers_in, parsed
from cavegen.formats.into import Ledger, ledger_in
from cavegen.formats.layers import RECORD, WALLS

DATA = "tile_map_data"
_BAND = 1 << 16  # cells: few enough to stay in the CPU's cache
_RELEASED = re.compile(r"(Floor|Walls|Art)|spawn|exit|Things(/[^/]+)?")  # the nodes of release 0.1.0 had no marks


class Branch:
    """A node. Each layer of the older `TileMap` counts as one more, whose cells are in the property `data`."""

    def __init__(self, section: Section, parent: "Branch | None", path: str, data: str = DATA) -> None:
        self.section, self.parent, self.path, self.data = section, parent, path, data
        self.name, self.type = path.rpartition("/")[2], str(section.field("type") or "")
        self.children: list[Branch] = []
        self._decoded = "", np.empty(0, CELL)  # the last text of its cells
        self.is_layer = self.type == LAYER or data in section.properties

    def walk(self) -> Iterator["Branch"]:
        """It and all beneath it, in the order of the file."""
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def label(self) -> str:
        """What a user calls it."""
        return str(self.section.field("name")) if self.path == "." else self.path

    @property
    def record(self) -> str | None:
        """What cavegen stored on it, if it holds a cave."""
        return value if isinstance(value := self.section.get(f"metadata/{RECORD}"), str) else None

    def to_scene(self, point: complex) -> complex:
        """Where one of its own points lies in the whole scene."""
        position, (width, height), turn = self._placement()
        point = position + turn * complex(point.real * width, point.imag * height)
        return self.parent.to_scene(point) if self.parent else point

    def from_scene(self, point: complex) -> complex:
        """The other way round."""
        position, (width, height), turn = self._placement()
        point = ((self.parent.from_scene(point) if self.parent else point) - position) / turn
        return complex(round(point.real / (width or 1), 3), round(point.imag / (height or 1), 3))

    def records(self) -> Iterator[NDArray[np.void]]:
        """The cells of a layer, some at a time."""
        if isinstance(value := self.section.properties.get(self.data, ""), Tiles):
            yield from (np.frombuffer(band, CELL) for band in value.records())
        elif value:
            if self._decoded[0] is not value:
                self._decoded = value, _cells_in(value, self.data == DATA)
            cells = self._decoded[1]
            for band in (cells[start : start + _BAND] for start in range(0, len(cells), _BAND)):
                yield band if band["code"].min() >= 0 else band[band["code"] >= 0]

    def painted(self) -> Box | None:
        """The box that a layer's tiles fill."""
        ends = [
            [int(f(cells[axis])) for f in (np.min, np.max) for axis in "xy"] for cells in self.records() if len(cells)
        ]
        return Box.around((x, y, right + 1 - x, bottom + 1 - y) for x, y, right, bottom in ends) if ends else None

    def codes(self, box: Box) -> Codes:
        """A layer's tiles within a box."""
        kinds, places = self.kinds(box)
        return kinds[places]

    def kinds(self, box: Box) -> tuple[Codes, NDArray[np.int32]]:
        """The tiles that a layer uses, in order after `EMPTY`; and for each cell of a box, a place among those."""
        check_size(box.width, box.height)
        kinds = np.unique(np.concatenate([[EMPTY], *(np.unique(cells["code"]) for cells in self.records())]))
        places = np.zeros((box.height, box.width), np.int32)
        for cells in self.records():
            x, y = cells["x"].astype(np.int32) - box.x, cells["y"].astype(np.int32) - box.y
            inside = (x >= 0) & (x < box.width) & (y >= 0) & (y < box.height)
            places[y[inside], x[inside]] = np.searchsorted(kinds, cells["code"][inside])
        return kinds, places

    def store(self, tiles: Tiles) -> None:
        """Give a layer other cells."""
        if self.data == DATA:
            self.section.set(DATA, tiles)
        else:
            numbers = np.frombuffer(b"".join(tiles.records()), "<i4").tolist()
            self.section.set(self.data, Raw(f"PackedInt32Array({', '.join(map(str, numbers))})"))

    def _placement(self) -> tuple[complex, tuple[float, ...], complex]:
        if self.type.endswith("3D"):
            return 0, (1, 1), 1
        section = self.section
        turn = complex(np.exp(1j * numbers_in(section.get("rotation"), 0)[0]))
        return complex(*numbers_in(section.get("position"), 0, 0)), numbers_in(section.get("scale"), 1, 1), turn


class Site:
    """The node that holds a cave or is to hold it, and cavegen's `own` nodes beneath that, by their keys."""

    def __init__(self, holder: Branch) -> None:
        self.holder, self.record = holder, holder.record
        stored = ledger_in(self.record)
        self.ledger = stored or Ledger()
        self.own = {WALLS: holder} if holder.is_layer else {}
        waiting = holder.children[::-1] if self.record else []
        while waiting:
            if (branch := waiting.pop()).record:
                continue
            waiting += branch.children[::-1]
            key = branch.section.get(MARK)
            if not stored and (old := _RELEASED.fullmatch(branch.path.removeprefix(f"{holder.path}/"))):
                key = key or (old[0].lower() if old[1] else old[0])
            if isinstance(key, str):  # the copy that a person makes of a node is that person's
                self.own.setdefault(key, branch)

    @property
    def is_ours(self) -> bool:
        """Whether cavegen made its walls."""
        return bool(self.record) and not self.ledger.walls

    @property
    def layers(self) -> dict[str, Branch]:
        """Our layers, but for those of doors."""
        return {key: branch for key, branch in self.own.items() if branch.is_layer and not key.startswith("Doors/")}

    def digest(self) -> int:
        """A checksum of our cells and objects. Saving the scene again in Godot does not change it."""
        parts: list[object] = []
        for key, branch in sorted(self.own.items()):
            total = 0
            for cells in branch.records() if branch.is_layer else ():
                mixed = (cells["code"] * 0x2545F4914F6CDD1D + cells["x"] + (cells["y"].astype(np.int64) << 20)) ** 3
                total += int((mixed ^ mixed >> 29).sum())
            names = (
                [] if branch.is_layer else sorted(filter(re.compile("metadata/[^_]").match, branch.section.properties))
            )
            position = () if branch.is_layer else numbers_in(branch.section.get("position"), 0, 0)
            parts.append((key, total % (1 << 64), _steady([position, *([n, branch.section.get(n)] for n in names)])))
        return zlib.crc32(ascii(parts).encode())


class Tree:
    """A scene that lies at `path`."""

    def __init__(self, document: Document, path: Path) -> None:
        self.document, self.path = document, path
        self.branches: dict[str, Branch] = {}
        self._tile_sets: dict[str, TileSet] = {}
        if document.sections[0].field("format") in (1, 2):
            raise CavegenError(f"{path} is a scene of Godot 3. Open it in Godot 4 and save it, and then try again.")
        for section in (each for each in document.sections if each.kind == "node"):
            above = section.field("parent")
            if (above is None) != (not self.branches):
                raise ValueError("its first node, and no other, must be the root")
            place = "." if above is None else f"{above}/{section.field('name')}".removeprefix("./")
            while above is not None and above not in self.branches:  # it lies within an instance of another scene
                above = str(above).rpartition("/")[0] or "."
            self.add(Branch(section, None if above is None else self.branches[above], place))
        if not self.branches:
            raise ValueError("it has no node")
        self.root = self.branches["."]

    def add(self, branch: Branch, place: int | None = None) -> Branch:
        """Put a node among its parent's children: by default, last."""
        self.branches[branch.path] = branch
        if branch.parent:
            branch.parent.children.insert(len(branch.parent.children) if place is None else place, branch)
        return branch

    @lazy
    def project(self) -> Path | None:
        """The folder that `res://` stands for."""
        return project_of(self.path)

    @lazy
    def layers(self) -> list[Branch]:
        """All tile layers."""
        layers = []
        for branch in self.root.walk():
            layers += [branch] * branch.is_layer
            for data in filter(re.compile(r"layer_\d+/tile_data").fullmatch, branch.section.properties):
                name = branch.section.get(data.replace("tile_data", "name")) or data.partition("/")[0]
                layers.append(Branch(branch.section, branch.parent, f"{branch.label}/{name}", data))
        return layers

    @lazy
    def sites(self) -> list[Site]:
        """The caves that cavegen put here."""
        return [Site(branch) for branch in self.root.walk() if branch.record]

    def site_of(self, layer: Branch) -> Site:
        """The cave that a layer is a part of, or else the layer by itself."""
        return next((site for site in self.sites if layer in site.own.values()), None) or Site(layer)

    def tile_set(self, layer: Branch) -> TileSet:
        """A layer's tile set, which may lie in a file of its own."""
        text = layer.section.text_of("tile_set")
        if text not in self._tile_sets:
            document = self.document
            section = document.resource(parsed(text)) if text else None
            if section and section.kind == "ext_resource":
                document = self._file(str(section.field("path")))
                section = document.sections[-1]
            self._tile_sets[text] = TileSet(section or Section(""), document, Raw(text) if text else None)
        return self._tile_sets[text]

    def flattened(self) -> Document:
        """The document, with the nodes as they now are."""
        others = (each for each in self.document.sections if each.kind != "node")
        self.document.sections = [*others, *(branch.section for branch in self.root.walk())]
        return self.document

    def _file(self, link: str) -> Document:
        """One that is missing or damaged says nothing, since the walls do not need it."""
        file = (self.project or self.path.parent) / link[6:] if link.startswith("res://") else self.path.parent / link
        with suppress(ValueError):
            if os.path.isfile(file):  # noqa: PTH113 - never raises
                return Document.parse(read_text(file))
        return Document([Section("resource")])


def project_of(path: Path) -> Path | None:
    """The folder of the Godot project that a file lies in."""
    folders = Path(os.path.realpath(path)).parents
    return next((folder for folder in folders if os.path.isfile(folder / "project.godot")), None)  # noqa: PTH113


def _cells_in(text: str, has_version: bool) -> NDArray[np.void]:
    if start := text.find('"', 0, 40) + 1:
        data = binascii.a2b_base64(text[start:])  # which passes over what closes it
    else:
        inner = text.partition("(")[2].rstrip(")").strip()
        data = np.array(inner.split(",") if inner else [], np.int64).astype("u1" if has_version else "<u4").tobytes()
    return np.frombuffer(memoryview(data)[2 * has_version :], CELL)


def _steady(value: object) -> object:
    """Godot keeps some numbers in 32 bits, and sorts a dictionary."""
    if isinstance(value, dict):
        return [(name, _steady(each)) for name, each in sorted(value.items())]
    if isinstance(value, list | tuple | Call):
        return [*map(_steady, value)]
    return f"{value + 0.0:.6g}" if isinstance(value, int | float) else value
