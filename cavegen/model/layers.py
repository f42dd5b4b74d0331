"""The named layers of a cave: which cells each terrain covers, and which belong to each biome."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavegen.core.grid import Grid
from cavegen.core.kernels.words import Words
from cavegen.model.terrain import BARE as BARE
from cavegen.model.terrain import MAX_TERRAINS as MAX_TERRAINS
from cavegen.model.terrain import Footing as Footing

Grounds = dict[tuple[str | None, str | None], int]  # how many cells a share is of, by a terrain's `on` and `within`
LayerNumbers = NDArray[np.uint8]


class Cover(NamedTuple):
    """The cells of one terrain. Covers never overlap, and their cells are floor exactly if their footing is open."""

    name: str
    cells: Words
    footing: Footing


class Area(NamedTuple):
    """The cells of one biome, rock and floor alike. Areas never overlap, and together they are the whole map."""

    name: str
    cells: Words


class Due(NamedTuple):
    """How many cells a terrain should cover, and the cells that count toward that."""

    name: str
    cells: int
    area: Words


def numbered(grid: Grid, planes: Iterable[Words]) -> LayerNumbers:
    """For each cell, 1 for the first packed map that holds it, 2 for the second, and so on; 0 for none."""
    digits: list[Words] = []  # binary ones, so that at most eight maps are unpacked
    for number, plane in enumerate(planes, 1):
        if number.bit_length() > len(digits):
            digits.append(grid.empty())
        for place, digit in enumerate(digits):
            if number >> place & 1:
                digit |= plane
    numbers = np.zeros(grid.shape, np.uint8)
    for digit in reversed(digits):
        numbers += numbers
        numbers += grid.unpack(digit).view(np.uint8)
    return numbers


def without(words: Words, covers: Iterable[Cover]) -> Words:
    """The cells that none of these terrains covers."""
    for cover in covers:
        words = words & ~cover.cells
    return words
