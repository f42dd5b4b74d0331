"""A cave as every tilemap writer sees it: layers of tiles, objects in pixels, properties and a tile image."""

import os
import re
import unicodedata
import zlib
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import BinaryIO

from PIL.PngImagePlugin import PngImageFile

from cavegen.core.errors import CavegenError
from cavegen.core.files import Output, explaining
from cavegen.core.images import open_image
from cavegen.core.lazy import lazy
from cavegen.core.seals import sealed
from cavegen.formats.into import Ledger, record_with
from cavegen.formats.layers import RECORD
from cavegen.formats.sources import SourceMap
from cavegen.formats.spots import Spot, carried_over, spots_of
from cavegen.model.draft import Draft
from cavegen.model.themes import THEMES
from cavegen.render.layering import TileLayer
from cavegen.render.look import Art, Look, look_of
from cavegen.render.sheet import TileSheet

THINGS, DOORS, ROOMS = OBJECT_LAYERS = ("things", "doors", "rooms")
FIRST_LAYERS = ("floor", "walls", "art", THINGS)  # all that a map with no ledger can have had from cavegen
# The name of a tile image of ours: its theme, tiling and tile size.
BUILT_IN = re.compile(rf"({'|'.join(THEMES)})(?:-side)?-(blob|corner)-(\d+)(?:-cut)?(?:-[0-9a-f]{{8}})?")


class Level:
    """A cave on its way to the tilemap at `path`. `unfit` lists, as in a regex class, what the format cannot hold.

    If the engine only finds images `within` a folder, the user's image is copied from anywhere else.
    """

    def __init__(self, cave: Draft, path: Path, look: Look, unfit: str = "", within: Path | None = None) -> None:
        self.cave, self.path, self.look, self.atlas = cave, path, look, look.atlas
        self.tile_size, self._unfit, self._within = look.tile_size, unfit, within
        check_texts(cave, path, unfit)
        _check_text("name", self.atlas.base.name, path, unfit)

    @property
    def sheet(self) -> TileSheet:
        """The one image of all its tiles. `atlas.tiles` says what each means, and `atlas.brushes` are the terrains."""
        return self.atlas.sheet

    @lazy
    def layers(self) -> list[TileLayer]:
        """The tile layers, from the bottom up. The name "doors" is left to the objects."""
        return [layer._replace(name=layer.name.replace(DOORS, "door-art")) for layer in self.look.layers]

    @lazy
    def spots(self) -> list[Spot]:
        """The objects: spawn and exit, things, doors, rooms, and what else the tilemap held that the cave came from."""
        if not isinstance(source := self.cave.source, SourceMap):
            return spots_of(self.cave, self.tile_size)
        spots = [spot.scaled(self.tile_size) for spot in carried_over(source.spots, self.cave)]
        for spot in spots:
            for text in (spot.name, spot.kind, *spot.properties, *spot.properties.values()):
                _check_text("text", str(text), self.path, self._unfit)
        return spots

    def properties(self, ledger: Ledger | None) -> dict[str, str]:
        """The seed, for people and games, and the whole record, for cavegen."""
        return properties_of(self.cave, ledger)

    @lazy
    def image(self) -> Path:
        """The tile image that the map names."""
        return image_for(self.sheet, self.path.parent, self._within)

    def link(self, target: Path) -> str:
        """The way from the map to another file, so that the two can be moved together."""
        with explaining("write", self.path):
            folder = Path(os.path.realpath(self.path.parent))
            target = Path(os.path.realpath(target.parent), target.name)
        relative = Path(os.path.relpath(target, folder)) if target.drive == folder.drive else target
        return _check_text("path", relative.as_posix(), self.path, self._unfit)

    def outputs(self, pieces: Iterable[bytes], with_image: bool = True) -> list[Output]:
        """The map and, for where it is missing, the tile image."""
        return [Output(self.path, sealed(pieces)), *([image_output(self.sheet, self.image)] if with_image else [])]


def art_named(name: str, cave: Draft, sheets: Mapping[str, TileSheet] = {}) -> Art | None:
    """The art with which a cave was drawn, if its tile image has a name of ours. It may have had these `sheets`."""
    if not (found := BUILT_IN.fullmatch(name)):
        return None
    arts = [Art(theme, int(found[3]), found[2], own) for own in ({}, sheets) for theme in (None, found[1])]
    return next((art for art in arts if look_of(cave, art).atlas.sheet.name == name.removesuffix("-cut")), arts[1])


def layer_of(spot: Spot) -> str:
    """The name of the object layer that holds a spot."""
    return {"door": DOORS, "room": ROOMS}.get(spot.role, THINGS)


def properties_of(cave: Draft, ledger: Ledger | None) -> dict[str, str]:
    """See `Level.properties`."""
    return ({} if cave.seed is None else {"seed": str(cave.seed)}) | {RECORD: record_with(cave, ledger)}


def check_texts(cave: Draft, path: Path, unfit: str) -> None:
    """Refuse a seed, a name or a property that the file cannot hold. For `unfit`, see `Level`."""
    rules = cave.recipe.things if cave.recipe else ()
    named = (*cave.things, *cave.doors, *cave.rooms, *cave.covers, *cave.biomes)
    for name in {*(each[0] for each in named), *(rule.name for rule in rules)}:
        _check_text("name", str(name), path, unfit)
    for text in {str(each) for thing in cave.things for pair in thing.properties.items() for each in pair}:
        _check_text("property", text, path, unfit)
    _check_text("seed", str(cave.seed), path, unfit)


def _check_text(kind: str, text: str, path: Path, unfit: str) -> str:
    if found := re.search(f"[{unfit}\ud800-\udfff]", text):
        character = f"U+{ord(found[0]):04X} {unicodedata.name(found[0], '')}".strip()
        raise CavegenError(
            f"The {kind} {text!r} holds the character {character}, which {path.name} cannot store. "
            "Remove it, or choose another format."
        )
    return text


def image_for(sheet: TileSheet, folder: Path, within: Path | None = None) -> Path:
    """The user's own image, or a place in `folder` that all maps with these tiles share."""
    outside = within and sheet.image_path and not sheet.image_path.is_relative_to(within)
    stem = _side_image_stem(sheet, bool(outside))
    if stem is None:
        return Path(sheet.image_path or "")
    paths = (folder / (f"{stem}.png" if number == 1 else f"{stem}-{number}.png") for number in count(1))
    return next(path for path in paths if not os.path.lexists(path) or _image_size(path) == sheet.image.size)


def can_hold(path: Path, image: BinaryIO) -> bool:
    """Whether a tile image may go by this name: it is free, or holds that image, repainted or not."""
    return not os.path.lexists(path) or _image_size(path) == _image_size(image)


def image_output(sheet: TileSheet, path: Path) -> Output:
    """The tile image, to be written unless it is there: the user may have repainted it."""
    return Output(path, (tiles.png for tiles in [sheet]), if_missing=True)


@lru_cache(maxsize=16)
def _side_image_stem(sheet: TileSheet, copied: bool) -> str | None:
    """It ends in a digest, so that maps never share an image whose tiles lie elsewhere. None if none is needed."""
    if sheet.image_path is None:
        layout = (sheet.columns, dict(sheet.masks), dict(sheet.grounds), dict(sheet.sprites))
        return f"{sheet.name}-{zlib.crc32(repr(layout).encode()) & 0xFFFF:04x}"
    # Not every engine reads a GIF or a BMP, or knows that Tiled takes one colour for clear. Those need a plain copy.
    own, pixels = open_image(sheet.image_path), sheet.image.tobytes()
    if not copied and own.format in ("PNG", "JPEG") and own.convert("RGBA").tobytes() == pixels:
        return None
    return f"{sheet.image_path.stem}-{zlib.crc32(pixels):08x}"


def _image_size(path: Path | BinaryIO) -> tuple[int, ...] | None:
    try:
        with PngImageFile(path) as image:
            return tuple(image.size)
    except (OSError, ValueError, SyntaxError):  # the last is how Pillow says that it is no PNG
        return None
