"""Each cell's chance of starting as wall, as an integer threshold."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cavegen.automaton.fill import CERTAIN, Thresholds
from cavegen.automaton.noise import FRACTION_BITS, Field
from cavegen.core.errors import CavegenError
from cavegen.core.limits import check_size


def threshold_of(chance: float) -> int:
    """The threshold of one chance. Multiplying by a power of two is exact, so every machine agrees."""
    return round(chance * CERTAIN)


def stored_thresholds(given: ArrayLike) -> NDArray[np.uint16]:
    """The thresholds of a user's array of chances, little-endian."""
    try:
        chances = np.asarray(given)
    except ValueError:
        raise CavegenError("The rows of a fill array must all have the same length.") from None
    if chances.ndim not in (2, 3) or chances.dtype.kind not in "biuf":
        raise CavegenError(f"A fill array is numbers [y, x], not {chances.dtype} of shape {chances.shape}.")
    check_size(*reversed(chances.shape))
    low, high = chances.min(), chances.max()
    if not 0 <= low <= high <= 1:
        raise CavegenError(f"A fill array holds chances from 0 to 1, but this one runs from {low:g} to {high:g}.")
    return np.asarray(np.rint(chances * np.float32(CERTAIN)), "<u2")


def noise_term(noise: Field, strength: float) -> Thresholds:
    """What noise adds to the thresholds. The noise is overwritten."""
    noise *= 2 * threshold_of(strength)  # Perlin noise seldom passes a half, so that counts as its peak
    noise >>= FRACTION_BITS
    return noise.astype(np.int16)


def add_gradient(thresholds: Thresholds, direction: str, strength: float, height: int, top: int) -> None:
    """Add a gradient to the thresholds of the rows from `top` of a map."""
    for slope in _slopes(direction, strength, height, top, *thresholds.shape):
        thresholds += slope


@lru_cache(maxsize=4)
def _slopes(direction: str, strength: float, height: int, top: int, rows: int, width: int) -> list[Thresholds]:
    most = threshold_of(strength) * (-1 if direction in ("up", "left", "inward") else 1)
    down = (2 * np.arange(top, top + rows, dtype=np.int64)[:, None] + 1 - height) * CERTAIN // height
    across = (2 * np.arange(width, dtype=np.int64) + 1 - width) * CERTAIN // width
    if direction in ("outward", "inward"):
        slopes = [2 * place * place // CERTAIN - CERTAIN // 2 for place in (down, across)]
    else:
        slopes = [down if direction in ("down", "up") else across]
    return [(slope * most // CERTAIN).astype(np.int16) for slope in slopes]
