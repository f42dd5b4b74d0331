"""A sheet of tiles, and the choice of a tile for each cell of a cave."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from cavegen.analysis.outlines import as_map
from cavegen.core.errors import CavegenError, check_choice, check_kind, check_whole, is_whole
from cavegen.core.images import encoded
from cavegen.core.lazy import lazy
from cavegen.model.themes import THEMES
from cavegen.render import autotile
from cavegen.render.autotile import CORNERS, MISSING, TileIds, Tiling
from cavegen.render.paint.runs import Pixels, Run, at_size
from cavegen.render.paint.sprites import SPRITES, draw_sprite, sprite_for, sprites_for
from cavegen.render.paint.theme import painters_of

TILINGS = ("blob", "corner")
MAX_TILE_SIZE = 256
COLUMNS = 24
_DIRECTIONS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")


def _check_origin(origin: object) -> None:
    if not (isinstance(origin, tuple | list) and len(origin) == 2 and all(map(is_whole, origin))):
        raise CavegenError(f"origin must be a point (x, y), not {origin!r}.")


@dataclass(frozen=True, eq=False, repr=False)
class TileSheet:
    """One image of tiles: the shapes of a rock or of another terrain, and perhaps a floor and sprites.

    Tile ids count from 0 along the rows of `image`. A mask has a bit for rock in each direction, in the order of a
    Tiled wangid: N 1, NE 2, E 4, SE 8, S 16, SW 32, W 64, NW 128. With corner tiling only the corners' bits are used.
    """

    name: str
    image: Image.Image  # the atlas, in RGBA; shared, so draw only on a copy
    tile_size: int
    columns: int
    count: int
    margin: int  # pixels round the atlas
    spacing: int  # pixels between tiles
    tiling: Tiling
    masks: Mapping[int, int]  # the mask of each wall tile, by id
    grounds: Mapping[int, int]  # the floor tiles; all but the built-in ones have the mask 0, for bare ground
    probabilities: Mapping[int, float] = field(default_factory=dict)  # beside tiles of the same mask; 1 if absent
    sprites: Mapping[str, int] = field(default_factory=dict)
    source: Path | None = None  # the user's .tsx, as an absolute path
    image_path: Path | None = None  # the user's image, likewise
    ignores: int = 0  # the directions that its blob tiles do not tell apart: the corners for a set of edges
    turns: tuple[int, ...] = ()  # the ways in which its tiles may be turned, each a sum of `FLIPS`

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r}: {self.count} {self.tiling} tiles of {self.tile_size} pixels>"

    # Equal sheets share what is cached for them, though each was read anew or came from another process.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, TileSheet) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    @lazy
    def digest(self) -> str:
        """Of its pixels, and of all else that it says."""
        said = repr([self.image.size, *(getattr(self, each.name) for each in fields(self) if each.name != "image")])
        return hashlib.sha256(said.encode(errors="replace") + self.image.tobytes()).hexdigest()

    def wall_tiles(self, walls: ArrayLike, wrap: bool = False, origin: tuple[int, int] = (0, 0)) -> TileIds:
        """The id of the wall tile at each `[y, x]`, or -1.

        Blob tiles lie in exactly the wall cells. Corner tiles lie half a cell up and left, with one more row and
        column. The outside counts as rock, so give a window of an endless world, whose top-left cell is `origin`,
        one spare cell on each side.
        """
        _check_origin(origin)
        masks = autotile.shape_masks(as_map(walls), self.tiling, wrap)
        tiles = autotile.look_up(self.wall_table, masks, origin)
        if MISSING in self.wall_table[:, 0] and MISSING in tiles:
            raise self.lacking(masks[tiles == MISSING])
        return tiles

    def floor_tiles(self, walls: ArrayLike, wrap: bool = False, origin: tuple[int, int] = (0, 0)) -> TileIds:
        """The id of the floor tile in each cell, under walls too; all -1 if the set has no floor."""
        _check_origin(origin)
        return autotile.look_up(self.floor_table, autotile.ground_masks(as_map(walls), wrap, origin), origin)

    @lazy
    def solid(self) -> frozenset[int]:
        """The tiles that block their whole square: every blob wall tile, but only the corner tiles of full rock."""
        return frozenset(tile for tile, mask in self.masks.items() if self.tiling == "blob" or mask == CORNERS)

    @property
    def full_tile(self) -> int:
        """A solid tile of enclosed rock, for the hidden layer of wall cells that goes with corner tiling."""
        return int(self.wall_table[255 if self.tiling == "blob" else CORNERS, 0])

    def box(self, tile: int) -> tuple[int, int, int, int]:
        """The left, top, right and bottom of a tile in `image`."""
        check_whole("tile", tile, 0, 2**31)
        top, left = (self.margin + line * (self.tile_size + self.spacing) for line in divmod(tile, self.columns))
        return left, top, left + self.tile_size, top + self.tile_size

    @lazy
    def pixels(self) -> NDArray[np.uint8]:
        """Each tile's RGBA, as `[id, y, x, channel]`. A clear tile comes last, so that -1 draws nothing."""
        atlas = np.asarray(self.image)
        tiles = [atlas[top:bottom, left:right] for left, top, right, bottom in map(self.box, range(self.count))]
        return np.stack([*tiles, np.zeros_like(tiles[0])])

    @lazy
    def png(self) -> bytes:
        """`image` as a PNG file."""
        return encoded(self.image, compress_level=4)

    def sprite_tile(self, name: str) -> int:
        """The tile that shows "spawn", "exit" or a thing of this name; -1 if the set has none."""
        check_kind("A sprite's name", name, str, "text")
        return next((self.sprites[each] for each in (name, *sprites_for(name)) if each in self.sprites), -1)

    def sprite(self, name: str, size: int | None = None) -> Image.Image:
        """An RGBA picture of "spawn", "exit" or a thing of any name, a tile wide unless `size` says otherwise."""
        size, tile = self.tile_size if size is None else size, self.sprite_tile(name)
        check_whole("size", size, 1, 1 << 14)
        if self.image_path and tile >= 0:
            return self.image.crop(self.box(tile)).resize((size, size), Image.Resampling.NEAREST)
        return Image.fromarray(draw_sprite(sprite_for(name), size))

    @lazy
    def wall_table(self) -> TileIds:
        """The wall tiles by mask and lot."""
        return autotile.shape_table(self.masks, self.probabilities, self.tiling, self.ignores)

    @lazy
    def floor_table(self) -> TileIds:
        """The floor tiles by mask and lot. Bare ground stands in for the masks that the sheet lacks."""
        table = autotile.table_of(self.grounds, self.probabilities)
        table[table[:, 0] < 0] = table[0]
        return table

    def lacking(self, masks: NDArray[np.integer], completed: TileIds | None = None) -> CavegenError:
        """The error for a cave that needs these masks, which the sheet lacks even in its `completed` table, if any."""
        shape_of = autotile.blob_of if self.tiling == "blob" else autotile.CORNERS.__and__
        absent = np.flatnonzero((self.wall_table if completed is None else completed)[:256, 0] == MISSING)
        needed = {*map(shape_of, np.unique(masks).tolist())}
        others = {mask for mask in absent.tolist() if mask == shape_of(mask)} - needed
        where = "in the neighbours" if self.tiling == "blob" else "at the corners"
        return CavegenError(
            f"The tiles of {self.source or self.image_path} lack {len(needed)} of the shapes that this cave needs, "
            f"those with rock {where}: {_names_of(needed)}. "
            + f"Other caves may also need {_names_of(others)}. " * bool(others)
            + (
                "This format cannot turn or flip tiles. Draw the shapes, or save a tilemap or a picture."
                if self.turns and completed is None
                else "Draw them and mark them in Tiled, or let the tileset's properties allow flipping and rotating."
            )
        )


def builtin_sheet(theme: str = "stone", tile_size: int = 16, tiling: str = "blob", side: bool = False) -> TileSheet:
    """The rock and floor of a theme, seen from above or from the `side`. Ids mean the same in all of one tiling."""
    check_choice("theme", theme, THEMES)
    check_whole("tile_size", tile_size, 1, MAX_TILE_SIZE)
    check_choice("tiling", tiling, TILINGS)
    return _builtin(theme, int(tile_size), tiling, side)


def packed(name: str, tiles: Pixels, columns: int, tiling: Tiling) -> TileSheet:
    """A sheet of tiles whose edge pixels are repeated into a gutter, so that no lines show at any zoom."""
    size, spare = tiles.shape[1], -len(tiles) % columns
    words = np.ascontiguousarray(tiles).view(np.uint32)[..., 0]  # numpy moves whole pixels faster than their bytes
    framed = np.pad(np.pad(words, ((0, spare), (0, 0), (0, 0))), ((0, 0), (1, 1), (1, 1)), mode="edge")
    rows = framed.reshape(-1, columns, size + 2, size + 2).swapaxes(1, 2).reshape(-1, columns * (size + 2), 1)
    return TileSheet(name, Image.fromarray(rows.view(np.uint8)), size, columns, len(framed), 1, 2, tiling, {}, {})


@lru_cache(maxsize=32)
def _builtin(theme: str, tile_size: int, tiling: Tiling, side: bool) -> TileSheet:
    walls, grounds = (at_size(paint, tile_size) for paint in painters_of(THEMES[theme], tiling, side))
    sprites = at_size(lambda size: Run.of([draw_sprite(name, size, side) for name in SPRITES]), tile_size)
    pixels = np.concatenate([walls.pixels, grounds.pixels, sprites.pixels])
    chances = (*walls.chances, *grounds.chances)
    return replace(
        packed(f"{theme}{'-side' * side}-{tiling}-{tile_size}", pixels, COLUMNS, tiling),
        masks=dict(enumerate(walls.masks)),
        grounds=dict(enumerate(grounds.masks, len(walls.masks))),
        probabilities={tile: chance for tile, chance in enumerate(chances) if chance != 1},
        sprites={name: tile for tile, name in enumerate(SPRITES, len(chances))},
    )


def _names_of(shapes: set[int]) -> str:
    names = ("+".join(name for place, name in enumerate(_DIRECTIONS) if mask >> place & 1) for mask in sorted(shapes))
    return ", ".join(name or "none (a lone pillar)" for name in names)
