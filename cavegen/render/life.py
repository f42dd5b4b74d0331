"""The colours of a simulation, and its pictures."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from PIL import Image

Shades = NDArray[np.uint8]

GRID_SCALE = 5  # from this many pixels a cell, a line parts the cells
OUTSIDE, DEAD, ALIVE, NEWBORN, READY, GRID, YOUNGEST = range(7)
_YOUNG, _OLD = (64, 214, 170), (58, 84, 190)
_AGE_STEPS = np.array([2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64])  # the ages at which a cell takes the next colour
PALETTE: list[tuple[int, int, int]] = [
    (6, 7, 12),
    (17, 21, 34),
    (126, 231, 196),
    (244, 255, 232),
    (255, 138, 61),
    (12, 15, 25),
    *((red, green, blue) for red, green, blue in np.linspace(_YOUNG, _OLD, len(_AGE_STEPS) + 1, dtype=int).tolist()),
]


def shades_of_ages(ages: NDArray[np.int64]) -> Shades:
    """The palette number of each age: white when newborn, then from green to blue."""
    return np.where(ages == 0, NEWBORN, YOUNGEST + np.searchsorted(_AGE_STEPS, ages, "right")).astype(np.uint8)


def picture(shades: Shades, scale: int) -> "Image.Image":
    """An image in the palette, with `scale` pixels to a cell."""
    from PIL import Image

    pixels = shades.repeat(scale, axis=0).repeat(scale, axis=1)
    if scale >= GRID_SCALE:
        pixels[scale - 1 :: scale] = pixels[:, scale - 1 :: scale] = GRID
    image = Image.fromarray(pixels)
    image.putpalette([channel for colour in PALETTE for channel in colour])
    return image
