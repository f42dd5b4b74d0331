"""The autotiled wall layer as rows of tile ids, -1 for none: what Tiled's own CSV export holds."""

from pathlib import Path

import numpy as np

from cavegen.core.files import Output
from cavegen.formats.layers import WALLS
from cavegen.formats.level import Level
from cavegen.formats.options import SaveOptions
from cavegen.formats.streaming import bands, joined
from cavegen.formats.text import read as read  # its numbers tell what it is
from cavegen.model.draft import Draft


def write(cave: Draft, path: Path, options: SaveOptions) -> list[Output]:
    """Write the ids, and beside them the built-in tile image if it is missing."""
    level = Level(cave, path, options.look_of(cave))
    tiles = next(
        layer.tiles for layer in level.layers if layer.name == (WALLS if level.sheet.tiling == "blob" else "art")
    )
    if level.atlas.base.image_path and not (cave.covers or cave.biomes):  # the ids are then those of the user's sheet
        tiles = level.atlas.base.wall_tiles(cave.walls, wrap=cave.wrap)
    texts = np.array([b"%d" % tile for tile in (*range(level.sheet.count), -1)])
    endings = np.array([b","] * (tiles.shape[1] - 1) + [b"\n"])
    rows = (joined(texts[band], np.broadcast_to(endings, band.shape)) for _, band in bands(tiles))
    return level.outputs(rows)
