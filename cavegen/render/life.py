"""The colours of a simulation, and its pictures."""

import numpy as np
from numpy.typing import NDArray

Shades = NDArray[np.uint8]

OUTSIDE, DEAD, ALIVE, NEWBORN, READY, YOUNGEST = range(6)
_YOUNG, _OLD = (64, 214, 170), (58, 84, 190)
_AGE_STEPS = np.array([2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64])  # the ages at which a cell takes the next colour
PALETTE: list[tuple[int, int, int]] = [
    (6, 7, 12),
    (17, 21, 34),
    (126, 231, 196),
    (244, 255, 232),
    (255, 138, 61),
    *((red, green, blue) for red, green, blue in np.linspace(_YOUNG, _OLD, len(_AGE_STEPS) + 1, dtype=int).tolist()),
]


def shades_of_ages(ages: NDArray[np.int64]) -> Shades:
    """The palette number of each age: white when newborn, then from green to blue."""
    return np.where(ages == 0, NEWBORN, YOUNGEST + np.searchsorted(_AGE_STEPS, ages, "right")).astype(np.uint8)
