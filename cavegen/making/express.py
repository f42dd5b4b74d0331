"""Simple recipes in few compiled calls: an even fill and some steps in one, and with the largest region too if asked.

On a map of up to a million cells, passing from stage to stage in Python takes as long as the stages do. This calls
the kernels of the stages up to `connect` back to back instead, and tests hold it equal to them.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from msgspec.structs import asdict

from cavegen.automaton.chances import threshold_of
from cavegen.automaton.fill import fill_evenly
from cavegen.automaton.moore import step_rows, table_of
from cavegen.automaton.stepping import scratch_words
from cavegen.connect.floor import Floor
from cavegen.connect.labelling import QUEUE, label, number_pieces
from cavegen.core.grid import Grid, grid_of
from cavegen.core.kernels import if_compiled, kernel, runs_compiled
from cavegen.core.kernels.words import ZERO, UInt32s, Word, Words, below, lanes
from cavegen.core.seeds import Seed, stream_key
from cavegen.making.connecting import connect
from cavegen.model.draft import Draft
from cavegen.model.recipe import Recipe

MOST_WORDS = 1 << 15  # on larger maps, threads gain more
MOST_STEPS = 32  # with more, it pays to look whether the map has settled
PIECES_A_WORD = 3  # twice what a cave has
_EXPRESS_FIELDS = {
    "width", "height", "fill", "birth_limit", "death_limit", "steps", "edges", "connect", "passage", "border",
    "min_region", "extra_tunnels", "ends", "things", "theme",
}  # fmt: skip
_BARE_FIELDS = _EXPRESS_FIELDS | {"depth", "rule", "pillars", "then", "noise", "gradient"}
_DEFAULTS = asdict(Recipe())


class Express(NamedTuple):
    """A recipe, as the mask and the numbers that the kernels take."""

    grid: Grid
    inside: Words  # the cells within the border
    scratch: int
    numbers: tuple[int, ...]

    def natural(self, seed: Seed) -> Words | None:
        """The floor before repair; None until its kernel is compiled."""
        _, inside, scratch, numbers = self
        natural, spare = np.empty(inside.shape, np.uint64), np.empty(inside.size + 4 * scratch, np.uint64)
        return natural if if_compiled(_grow)(stream_key(seed, "fill"), natural, spare, scratch, *numbers) else None

    def floors(self, seed: Seed) -> tuple[Words, Words] | None:
        """The floor before and after repair; None if it lies in so many pieces that no one region holds most of it."""
        _, inside, scratch, numbers = self
        floors = np.empty(inside.shape, np.uint64), np.empty(inside.shape, np.uint64)
        spare = np.empty(inside.size + max(4 * scratch, inside.size), np.uint64)
        counts = np.empty((3, PIECES_A_WORD * inside.size + QUEUE), np.uint32)
        done = if_compiled(_make)(stream_key(seed, "fill"), inside, *floors, spare, counts, scratch, *numbers)
        return floors if done else None


def express(recipe: Recipe, seed: Seed) -> Draft | None:
    """The draft that `connect` would give, if there is a shortcut to it."""
    if not (way := runs_compiled() and express_for(recipe)):
        return None
    if recipe.connect == "largest" and recipe.passage == 1 and (floors := way.floors(seed)) is not None:
        return Draft(Floor(way.grid, floors[1], 1), recipe, seed, natural=floors[0], marks_last=True)
    natural = way.natural(seed)
    return None if natural is None else connect(Draft(Floor(way.grid, natural, recipe.passage), recipe, seed))


@lru_cache(maxsize=8)
def is_bare(recipe: Recipe) -> bool:
    """Whether a recipe asks for nothing but rock, its repair, and marks that change no cell."""
    return _sets_only(recipe, _BARE_FIELDS) and not any(rule.at or rule.required for rule in recipe.things)


def _sets_only(recipe: Recipe, fields: set[str]) -> bool:
    return all(name in fields or getattr(recipe, name) == default for name, default in _DEFAULTS.items())


@lru_cache(maxsize=8)
def express_for(recipe: Recipe) -> Express | None:
    """The express way to make a recipe's caves, if it has one."""
    if recipe.edges == "wrap" or not (is_bare(recipe) and _sets_only(recipe, _EXPRESS_FIELDS)):
        return None
    grid = grid_of(recipe.shape)
    if not isinstance(recipe.fill, float) or recipe.steps > MOST_STEPS or grid.height * grid.stride > MOST_WORDS:
        return None
    numbers = (threshold_of(recipe.fill), table_of(recipe.as_rule()), recipe.steps, int(recipe.edges == "alive"))
    return Express(grid, grid.interior(recipe.border), scratch_words(grid, recipe.steps), (*numbers, grid.width))


@kernel
def _grow(
    key: Word, floor: Words, spare: Words, scratch: int, threshold: int, table: int, steps: int, outside: int,
    width: int,
) -> bool:  # fmt: skip
    (height, stride), size = floor.shape, floor.size
    walls, cells, last = spare[:size], floor.reshape(size), floor[:, -1]
    fill_evenly(walls.reshape(height, stride), key, 0, 0, 0, height, threshold, width)
    step_rows(table, walls, width, outside, steps, 0, height, cells, spare[size:][: 4 * scratch].reshape(4, scratch))
    for i in lanes(size):
        cells[i] = ~cells[i]
    for i in lanes(height):
        last[i] &= below(width & 63)
    return True


@kernel
def _make(
    key: Word, within: Words, grown: Words, repaired: Words, spare: Words, counts: UInt32s, scratch: int,
    threshold: int, table: int, steps: int, outside: int, width: int,
) -> bool:  # fmt: skip
    (height, stride), size = grown.shape, grown.size
    _grow(key, grown, spare, scratch, threshold, table, steps, outside, width)
    natural, kept, inside, minor = grown.reshape(size), repaired.reshape(size), within.reshape(size), spare[:size]
    for i in lanes(size):
        kept[i], minor[i] = natural[i] & inside[i], ZERO
    strip_words = (height + 1 >> 1) * stride
    starts, before = spare[size : size + strip_words], counts[0, : strip_words + 1]
    cells, pieces = number_pieces(kept, starts, before, height, stride)
    if pieces + QUEUE > counts.shape[1]:
        return False
    geometry = (width, height, 64 * stride, 0)
    minor_cells = label(kept, starts, before, counts[1, :pieces], counts[2], minor, geometry, 1)[2]
    for i in lanes(size):
        kept[i] ^= minor[i]
    return 2 * minor_cells < cells
