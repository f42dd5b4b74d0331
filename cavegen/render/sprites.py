"""Small figures: the spawn, the exit and things."""

import numpy as np
from numpy.typing import NDArray

SPRITES = ("spawn", "exit", "treasure", "monster", "light", "key", "potion", "gem")


def sprite_for(name: str) -> str:
    """The built-in sprite that suits a thing's name."""
    return name if name in SPRITES else "gem"


def draw_sprite(name: str, size: int) -> NDArray[np.uint8]:
    """A sprite's RGBA."""
    y, x = (np.indices((size, size)) + 0.5) / size - 0.5
    color = np.array([30 * SPRITES.index(name), 200, 90, 255], np.uint8)
    return color * (x * x + y * y < 0.16)[..., None]
