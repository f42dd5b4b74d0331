"""Bowls of rock for a side view's pools, where the cave has too few hollows to hold them."""

from math import isqrt
from typing import NamedTuple

import numpy as np

from cavegen.connect.bodies import boxes_in
from cavegen.connect.margins import grown
from cavegen.core.grid import Cells, Grid
from cavegen.core.kernels.words import Words
from cavegen.core.seeds import fold

SITES_A_BOWL, LEAST_SITES = 12, 128  # how many places are tried


class Bowls(NamedTuple):
    """The liquid, the cells that must be floor with it and above it, and the rock that holds it."""

    wet: Words
    floor: Words
    wall: Words


class BowlSite(NamedTuple):
    """The map that bowls are built on."""

    grid: Grid
    passage: int
    floor: Words
    free: Words  # the cells that may become floor
    kept: Words  # the floor that may not become rock
    room: Words  # the cells that the liquid may cover


def bowls_for(site: BowlSite, wanted: int, width: int, freeboard: int, key: np.uint64) -> Bowls:
    """Bowls that hold about so many cells: as wide as asked and sunk in the ground, while there are places for that."""
    grid, passage = site.grid, site.passage
    floor, kept, room = map(grid.unpack, (site.floor, site.kept, site.room))
    wet, hollow, brimful = np.zeros((3, *grid.shape), np.bool_)
    air, width, built = passage + freeboard, min(width, grid.width // 2), False
    while wanted > 0 and width:
        width = max(min(width, isqrt(4 * wanted), wanted), passage)
        bowl = _bowl(width, max(min(width // 3, wanted // width), 1), passage)
        depth, cells = len(bowl), int(bowl.sum())
        lowest = np.roll(floor, -depth, axis=0)
        grounded = np.roll(floor, 1, axis=0) & ~np.roll(lowest, -(width // 2), axis=1)
        airy = grid.shifted(boxes_in(grid, site.free & ~grid.pack(kept), (air + depth, width)), 0, -air)
        fitting = grid.unpack(boxes_in(grid, site.room, (depth, width)) & airy)
        for sites in (room & grounded, room):
            spots, tries = np.flatnonzero(sites), SITES_A_BOWL * (wanted // cells + 1) + LEAST_SITES
            spots = spots[:: len(spots) // (4 * tries) + 1]
            order = np.argsort(fold(key, spots.astype(np.uint64)), kind="stable")
            spots = spots[order[:tries]]
            for spot in spots[fitting.ravel()[spots]].tolist():
                if 4 * wanted < 3 * cells and built:
                    break
                y, x = divmod(spot, grid.width)
                if not kept[y - air : y + depth + 1, max(x - 1, 0) : x + width + 1].any():
                    wet[y : y + depth, x : x + width], brimful[y - freeboard : y, x : x + width] = bowl, True
                    hollow[y - air : y, x : x + width] = True
                    kept[max(y - air - 1, 0) : y + depth + 2, max(x - 2, 0) : x + width + 2] = True
                    wanted, built = wanted - cells, True
        width = 2 * width // 3 if width > passage else 0
    held, floor_words = grid.pack(wet | brimful), grid.pack(wet | hollow)
    wall = below_or_beside(grid, held | grid.shifted(held, 0, -1)) & grown(grid, held)
    return Bowls(grid.pack(wet), floor_words, wall & ~floor_words)


def _bowl(width: int, depth: int, passage: int) -> Cells:
    """Its sides curve in, and its bottom is as wide as the body."""
    insets = np.arange(depth)[:, None] ** 2 * (width - passage) // (2 * depth * depth)
    return (insets <= np.arange(width)) & (np.arange(width) < width - insets)


def below_or_beside(grid: Grid, cells: Words) -> Words:
    """The cells that a liquid in these would run to."""
    return grid.shifted(cells, 0, -1) | grid.shifted(cells, 1, 1) | grid.shifted(cells, 1, -1)
