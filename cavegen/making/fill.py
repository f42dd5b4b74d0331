"""The stage that fills a map, or any window of the plane, with the noise that the automaton starts from."""

import numpy as np

from cavegen.automaton.chances import add_gradient, noise_term, threshold_of
from cavegen.automaton.fill import Thresholds, random_walls
from cavegen.automaton.noise import fractal_noise
from cavegen.core.grid import Grid, grid_of
from cavegen.core.kernels.words import Words
from cavegen.core.seeds import Seed, stream_key
from cavegen.making.land.biomes import blended
from cavegen.model.draft import Draft
from cavegen.model.recipe import Recipe
from cavegen.model.rock import Chances

BAND_CELLS = 1 << 21  # thresholds take 16 times the room of packed cells, so they are made a band at a time


def fill(draft: Draft) -> Draft:
    """Make each cell that is not pinned wall or floor, by the recipe's chance."""
    walls = blended(draft, lambda recipe: _first_walls(draft.grid, recipe, draft.key_seed, *draft.origin))
    return draft.with_floor(draft.grid.invert(draft.pins.hold(walls) if draft.pins else walls))


def _first_walls(grid: Grid, recipe: Recipe, seed: Seed, x: int, y: int) -> Words:
    """The walls before the first step, for a grid whose first cell is at (x, y)."""
    key = stream_key(seed, "fill")
    if not (isinstance(recipe.fill, Chances) or recipe.noise or recipe.gradient):
        return random_walls(grid, key, threshold_of(recipe.fill), x, y)
    rows = max(1, BAND_CELLS // grid.width) if recipe.depth is None else recipe.depth
    bands = []
    for top in range(0, grid.shape[0], rows):
        band = grid_of((min(rows, grid.shape[0] - top), *grid.shape[1:]))
        bands.append(random_walls(band, key, _thresholds(band.shape, recipe, seed, x, y + top), x, y + top))
    return np.concatenate(bands)


def _thresholds(shape: tuple[int, ...], recipe: Recipe, seed: Seed, x: int, y: int) -> Thresholds:
    if noise := recipe.noise:
        scale = (noise.scale * max(1, noise.stretch), noise.scale / min(1, noise.stretch))
        tile = recipe.shape if recipe.edges == "wrap" else None
        field = fractal_noise(stream_key(seed, "noise"), shape, scale, noise.octaves, tile, x, y)
        thresholds = noise_term(field, noise.strength)
    else:
        thresholds = np.zeros(shape, np.int16)
    if isinstance(recipe.fill, Chances):
        thresholds += np.frombuffer(recipe.fill.data, "<i2").reshape(recipe.shape)[y : y + shape[0]]
    else:
        thresholds += threshold_of(recipe.fill)
    if slope := recipe.gradient:
        add_gradient(thresholds, slope.direction, slope.strength, recipe.height, y)
    return thresholds
