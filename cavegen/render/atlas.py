"""Lays the built-in tiles out on one sheet."""

from typing import Any

import numpy as np
from PIL import Image

from cavegen.render.autotile import BLOB_MASKS, CORNER_MASKS
from cavegen.render.sprites import SPRITES, draw_sprite
from cavegen.render.themes import THEMES

COLUMNS = 16


def paint_atlas(theme_name: str, size: int, tiling: str) -> dict[str, Any]:
    """The fields of a built-in `Tileset`."""
    theme = THEMES[theme_name]
    masks = BLOB_MASKS if tiling == "blob" else CORNER_MASKS[1:]
    colors = [theme.rock if mask == masks[-1] else theme.edge for mask in masks] + [theme.floor]
    tiles = [np.full((size, size, 4), (*color, 255), np.uint8) for color in colors]
    tiles += [draw_sprite(name, size) for name in SPRITES]
    tiles += [np.zeros_like(tiles[0])] * (-len(tiles) % COLUMNS)
    framed = np.pad(np.stack(tiles), ((0, 0), (1, 1), (1, 1), (0, 0)), mode="edge")
    sheet = framed.reshape(-1, COLUMNS, size + 2, size + 2, 4).swapaxes(1, 2).reshape(-1, COLUMNS * (size + 2), 4)
    return dict(
        name=f"{theme_name}-{tiling}-{size}",
        image=Image.fromarray(sheet),
        tile_size=size,
        columns=COLUMNS,
        count=len(tiles),
        margin=1,
        spacing=2,
        tiling=tiling,
        masks=dict(enumerate(masks)),
        grounds={len(masks): 0},
        sprites={n: len(colors) + i for i, n in enumerate(SPRITES)},
    )
