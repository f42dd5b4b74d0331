"""Runs a rule on a packed map, with whichever kernel suits it."""

from collections.abc import Callable
from functools import cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cavegen.automaton.counting import step_by_counting
from cavegen.automaton.cubic import step_cubic, suits_cubic
from cavegen.automaton.moore import step_rows, step_rows_held, table_of
from cavegen.automaton.nearby import step_nearby, suits_nearby
from cavegen.automaton.rules import Rule, parse_rule
from cavegen.core.errors import check_choice, check_whole
from cavegen.core.grid import Cells, Grid, as_cells, grid_of, same
from cavegen.core.kernels import choose
from cavegen.core.kernels.threads import in_bands
from cavegen.core.kernels.words import Words

EDGES = ("alive", "dead", "wrap")
STRIDE_STEPS = 16  # steps between looks at the whole map
HELD_WORDS, HELD_STEPS = 1 << 15, 32  # beyond these, threads or a look whether the map has settled gain more
BAND_WORDS = 4096  # four arrays of this size stay in a core's cache


class Pins(NamedTuple):
    """Packed maps of the cells that are held at wall and at floor."""

    wall: Words
    floor: Words

    def hold(self, walls: Words) -> Words:
        """The map with these cells put back."""
        return (walls | self.wall) & ~self.floor


def evolve(
    cells: ArrayLike, rule: str = "B3/S23", steps: int = 1, edges: Literal["dead", "alive", "wrap"] = "dead"
) -> Cells:
    """Run a rule on `bool[y, x]` or `bool[z, y, x]` and return a new array; the input is untouched.

    `edges` says what lies outside: "dead", "alive" or "wrap".

    >>> evolve([[0, 0, 0], [1, 1, 1], [0, 0, 0]]).astype(int).tolist()
    [[0, 1, 0], [0, 1, 0], [0, 1, 0]]
    """
    start = as_cells(cells)
    check_whole("steps", steps, 0, 2**63 - 1)
    check_choice("edges", edges, EDGES)
    grid = grid_of(start.shape, edges == "wrap")
    return grid.unpack(advance(grid, grid.pack(start), parse_rule(rule, start.ndim), int(steps), edges == "alive"))


def advance(
    grid: Grid,
    words: Words,
    rule: Rule,
    steps: int,
    outside: bool,
    pillars: int | None = None,
    pins: Pins | None = None,
) -> Words:
    """The packed map `steps` generations on; `outside` is the state beyond the edges of a grid that does not wrap.

    With `pillars`, a cell also comes alive where at most that many of the 21 cells within radius 2 are.
    """
    step, earlier, since = _stepper_for(grid, rule), words, 0
    if pins and pillars is None and step is _step_plane and words.size <= HELD_WORDS and steps <= HELD_STEPS:
        return _step_held(grid, words, rule, steps, outside, pins)
    stride = 1 if step is _step_counting else STRIDE_STEPS  # beside such a step, a look costs nothing
    while steps:
        before, taken = words, min(steps, stride) if pillars is None and pins is None else 1
        words = step(grid, words, rule, taken, outside)
        if pillars is not None:
            words |= _stepper_for(grid, _pillar_rule(pillars))(grid, before, _pillar_rule(pillars), 1, outside)
        if pins is not None:
            words = pins.hold(words)
        steps, since = steps - taken, since + taken
        if since % 2 == 0:  # so that period 2 also counts as settled
            if steps >= since and same(words, earlier):
                steps %= since
            earlier, since = words, 0
    return words


def scratch_words(grid: Grid, steps: int) -> int:
    """How long the scratch of `step_rows` should be."""
    return (min(grid.height, max(BAND_WORDS // grid.stride, 8 * steps)) + 2 * steps + 2) * grid.stride + 2


@cache
def _pillar_rule(most: int) -> Rule:
    return Rule(((0, most),), ((0, most - 1),) if most else (), radius=2, shape="circle")


def _step_plane(grid: Grid, words: Words, rule: Rule, steps: int, outside: bool) -> Words:
    result = np.empty_like(words)
    step = choose(step_rows, steps * (150 + words.size / 8))
    table, source, target = table_of(rule), words.ravel(), result.ravel()

    def step_band(top: int, bottom: int) -> None:
        scratch = np.empty((4, scratch_words(grid, steps)), np.uint64)
        step(table, source, grid.width, int(outside), steps, top, bottom, target, scratch)

    in_bands(step_band, grid.height, words.size * steps // 8)
    return result


def _step_held(grid: Grid, words: Words, rule: Rule, steps: int, outside: bool, pins: Pins) -> Words:
    """All steps in one call, with the pins put back after each."""
    result, scratch = words.copy(), np.empty((4, scratch_words(grid, 1)), np.uint64)
    maps = (result.ravel(), np.empty(words.size, np.uint64), pins.wall.ravel(), pins.floor.ravel(), scratch)
    choose(step_rows_held, steps * (150 + words.size / 8))(table_of(rule), *maps, grid.width, int(outside), steps)
    return result


def _step_torus(grid: Grid, words: Words, rule: Rule, steps: int, outside: bool) -> Words:
    """Nothing travels faster than a cell a step, so a plane with the far side copied all round it gives the same."""
    if grid.width < 64:
        tiled = np.tile(grid.unpack(words), 64 // grid.width + 1)
        wider = grid_of(tiled.shape, True)
        return grid.inside(_step_torus(wider, wider.pack(tiled), rule, steps, outside)[:, :1], 0)
    plane, spill = grid_of((grid.height + 2 * steps, grid.width + 128)), grid.width % 64
    padded = np.empty(plane.word_shape, np.uint64)
    padded[:, 1:-1] = rows = words.take(np.arange(-steps, grid.height + steps), axis=0, mode="wrap")
    padded[:, 0] = rows[:, -2] >> spill | rows[:, -1] << 64 - spill
    padded[:, -2] |= rows[:, 0] << spill
    padded[:, -1] = rows[:, 0] >> 64 - spill
    return grid.inside(_step_plane(plane, padded, rule, steps, outside)[steps:-steps, 1:-1], 0)


def _step_counting(grid: Grid, words: Words, rule: Rule, steps: int, outside: bool) -> Words:
    for _ in range(steps):
        words = step_by_counting(grid, words, rule, outside)
    return words


def _stepper_for(grid: Grid, rule: Rule) -> Callable[[Grid, Words, Rule, int, bool], Words]:
    """The quickest way to run this rule."""
    if rule.radius == 1 and rule.shape == "square" and len(grid.shape) == 2:
        return _step_torus if grid.wrap else _step_plane
    if suits_nearby(grid, rule):
        return step_nearby
    return step_cubic if suits_cubic(grid, rule) else _step_counting
