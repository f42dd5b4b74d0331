"""Makes the shapes that a user's sheet lacks out of those that it has, where that cannot go wrong."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cavegen.render.autotile import CORNERS, NE, NW, SE, SW, N, S
from cavegen.render.paint.runs import Pixels
from cavegen.render.sheet import TileSheet

# As in the three highest bits of a Tiled gid. The diagonal flip swaps x and y, and comes first.
DIAGONALLY, VERTICALLY, HORIZONTALLY = FLIPS = (1, 2, 4)
_MIRRORED_SUMS = {
    DIAGONALLY: 6,
    VERTICALLY: 4,
    HORIZONTALLY: 0,
}  # a flip takes direction d, clockwise from N, to sum - d


class Made(NamedTuple):
    """A new tile. One that is only turned names the sheet's tile, and its flips."""

    mask: int
    pixels: Pixels
    turned: tuple[int, int] | None = None


@lru_cache(maxsize=32)
def completion_of(sheet: TileSheet) -> tuple[Made, ...]:
    """Turned tiles, if the sheet allows that; a pillar from two ends; and the diagonals from two inner corners."""
    made, held = [], {*sheet.masks.values()}
    for tile, mask in sheet.masks.items():
        turned = {flipped_mask(mask, flips): flips for flips in reversed(sheet.turns)}
        made += [
            Made(shape, flipped(sheet.pixels[tile], flips), (tile, flips))
            for shape, flips in turned.items()
            if shape not in held
        ]
    tiles = {mask: sheet.pixels[tile] for tile, mask in reversed([*sheet.masks.items()])}
    return (*made, *_spliced(tiles | {each.mask: each.pixels for each in made}, sheet))


def flipped(pixels: Pixels, flips: int) -> Pixels:
    """A tile, turned by a sum of `FLIPS`."""
    pixels = pixels.swapaxes(0, 1) if flips & DIAGONALLY else pixels
    return pixels[:: -1 if flips & VERTICALLY else 1, :: -1 if flips & HORIZONTALLY else 1]


def flipped_mask(mask: int, flips: int) -> int:
    """The shape of a tile after some of `FLIPS`."""
    for flip in FLIPS:
        if flips & flip:
            mask = sum(1 << (_MIRRORED_SUMS[flip] - place) % 8 for place in range(8) if mask >> place & 1)
    return mask


def _spliced(tiles: dict[int, Pixels], sheet: TileSheet) -> Iterator[Made]:
    """Each edge of a spliced tile comes whole from one that has the same edge, so it meets the same neighbours."""
    y, x = np.indices((sheet.tile_size,) * 2)
    splices = [(0, S, N, 2 * y < sheet.tile_size)] if sheet.ignores != 255 else []
    if sheet.tiling == "corner":
        splices = [
            (NE | SW, CORNERS ^ NW, CORNERS ^ SE, x + y < sheet.tile_size),
            (NW | SE, CORNERS ^ NE, CORNERS ^ SW, x > y),
        ]
    for mask, first, second, where in splices:
        if mask not in tiles and first in tiles and second in tiles:
            yield Made(mask, np.where(where[..., None], tiles[first], tiles[second]))
