"""What cavegen reads of a Tiled map, named as in Tiled's JSON. `tmx` and `tmj` both fill it."""

import base64
import sys
import zlib
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta, Struct

from cavegen.core.errors import CavegenError
from cavegen.core.limits import MAX_CELLS, check_size
from cavegen.formats.boxes import Box
from cavegen.formats.layers import TileNumbers, as_grid
from cavegen.formats.tiled.objects import MapObject, Property

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_Pixels = Annotated[int, Meta(ge=1)]


class Chunk(Struct):
    """A rectangle of gids: a list, or text in the layer's encoding."""

    x: int = 0
    y: int = 0
    width: int = 0
    height: int = 0
    data: list[int] | str = ""


class Layer(Chunk, dict=True):
    """A layer of any type."""

    type: str = ""
    id: int = 0
    name: str = ""
    offsetx: float = 0
    offsety: float = 0
    encoding: str = "csv"
    compression: str = ""
    chunks: list[Chunk] = []
    objects: list[MapObject] = []
    layers: "list[Layer]" = []
    properties: list[Property] | dict[str, Any] = []

    def pieces(self, infinite: bool) -> list[tuple[Box, TileNumbers]]:
        """Its gids, with their flips: of each chunk or, in a finite map, all as one. They are decoded once."""
        if "_pieces" not in vars(self):
            if sum(abs(chunk.width * chunk.height) for chunk in self.chunks) > MAX_CELLS:
                raise CavegenError(f"The layer {self.name!r} is past the limit of {MAX_CELLS:,} cells. Split the map.")
            vars(self)["_pieces"] = [
                (Box(chunk.x * infinite, chunk.y * infinite, chunk.width, chunk.height), self._decoded(chunk))
                for chunk in (self.chunks if infinite else [self])
            ]
        return vars(self)["_pieces"]  # type: ignore[no-any-return]

    def _decoded(self, chunk: Chunk) -> TileNumbers:
        check_size(chunk.width, chunk.height)
        numbers: list[int] | bytes
        if isinstance(chunk.data, list):
            numbers = chunk.data
        elif self.encoding == "csv":
            numbers = msgspec.json.decode(f"[{chunk.data.rstrip().removesuffix(',')}]", type=list[int])
        elif self.encoding == "base64":
            numbers = _inflated(base64.b64decode(chunk.data), self.compression, 4 * (chunk.width * chunk.height + 1))
        else:
            raise ValueError(f"a layer has the unknown encoding {self.encoding!r}")
        return as_grid(numbers, chunk.width, chunk.height)

    def packed(self, gids: TileNumbers) -> str:
        """Gids as base64, with this layer's compression."""
        import gzip

        packers: dict[str, Any] = {"zlib": zlib.compress, "zstd": zstd.compress, "": bytes}
        pack = packers.get(self.compression) or (lambda data: gzip.compress(data, mtime=0))
        return base64.b64encode(pack(gids.astype("<u4").tobytes())).decode()


class TiledMap(Struct):
    """A whole map."""

    layers: list[Layer]
    width: int = 0
    height: int = 0
    tilewidth: _Pixels = 1
    tileheight: _Pixels = 1
    orientation: str = "orthogonal"
    infinite: bool = False
    nextlayerid: int = 1
    nextobjectid: int = 1
    properties: list[Property] | dict[str, Any] = []  # a dict before Tiled 1.2
    tilesets: list[Any] = []  # as XML or JSON


class PlacedLayer(NamedTuple):
    """A layer taken out of its groups, with their names in its label and their offsets added to its own."""

    place: int  # among all layers, each group before those in it
    label: str
    layer: Layer
    x: float
    y: float


def flattened(layers: Sequence[Layer], groups: str = "", x: float = 0, y: float = 0) -> Iterator[PlacedLayer]:
    """All layers, from the bottom up. Their places are yet to be counted."""
    for layer in layers:
        placed = PlacedLayer(0, groups + layer.name, layer, x + layer.offsetx, y + layer.offsety)
        yield placed
        # Only the end of a long label is kept, or one long name would be copied for each layer below it.
        yield from flattened(layer.layers, placed.label[-200:] + "/", placed.x, placed.y)


def _inflated(data: bytes, compression: str, most: int) -> bytes:
    if not compression:
        return data
    try:
        if compression == "zstd":
            return zstd.ZstdDecompressor().decompress(data, most)
        if compression in ("zlib", "gzip"):
            return zlib.decompressobj(32 + zlib.MAX_WBITS).decompress(data, most)  # 32 takes either header
    except (zlib.error, zstd.ZstdError) as error:
        raise ValueError(f"a layer cannot be unpacked ({error})") from None
    raise ValueError(f"a layer has the unknown compression {compression!r}")
