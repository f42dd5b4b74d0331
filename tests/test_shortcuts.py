"""The engine's fast paths give what its general ones do."""

import random

import numpy as np
import pytest
from reference import footprint, step

import cavegen
from cavegen.automaton import nearby, stepping
from cavegen.connect import repair, shortcut, tunnels, walking
from cavegen.connect.bodies import SMALL_BODY
from cavegen.connect.search import CLOSED, close_cells
from cavegen.core.grid import grid_of
from cavegen.core.kernels import choose
from cavegen.making.connecting import connect
from cavegen.making.express import express, express_for, is_bare
from cavegen.making.pipeline import STAGES, blank, make, part, run
from cavegen.model.presets import cave_presets


def test_joining_at_once_equals_joining_by_stages(monkeypatch):
    chance, floors = random.Random(3), []
    monkeypatch.setattr(
        repair, "joined_at_once", lambda *job: floors.append(shortcut.joined_at_once(*job)) or floors[-1]
    )
    recipes = [
        cavegen.Recipe(
            width=chance.choice([15, 40, 63, 64, 65, 128, 250]), height=chance.choice([15, 33, 50, 250]),
            fill=chance.uniform(0.35, 0.62), steps=chance.choice([0, 2, 5]), border=chance.randrange(3),
            passage=chance.choice([1, 2, 2, 3, SMALL_BODY]), min_region=chance.choice([0, 1, 2, 16, 16, 200]),
        )
        for _ in range(300)
    ]  # fmt: skip
    with cavegen.kernel_mode("compiled"):
        at_once = [cavegen.generate(recipe, seed=seed).walls for seed, recipe in enumerate(recipes)]
        assert 100 < sum(floor is not None for floor in floors) < 300
        monkeypatch.setattr(shortcut, "MOST_WORDS", 0)
        for seed, recipe in enumerate(recipes):
            assert np.array_equal(cavegen.generate(recipe, seed=seed).walls, at_once[seed]), recipe


def test_growing_in_one_call_equals_the_stages():
    chance = random.Random(5)
    with cavegen.kernel_mode("compiled"):
        for seed in range(200):
            recipe = cavegen.Recipe(
                width=chance.choice([9, 63, 64, 65, 130]), height=chance.randint(9, 60), fill=chance.uniform(0.3, 0.6),
                steps=chance.choice([0, 1, 5, 25]), death_limit=chance.choice([3, 4]), passage=chance.randint(1, 3),
                edges=chance.choice(["alive", "dead"]), connect=chance.choice(["tunnel", "none"]),
                extra_tunnels=chance.randrange(2),
            )  # fmt: skip
            assert express_for(recipe).natural(seed) is not None
            quick, staged = express(recipe, seed), run(part(STAGES[0], connect), blank(recipe, seed))
            assert np.array_equal(quick.walls, staged.walls), recipe
            assert (quick.repair_counts, quick.marks_last) == (staged.repair_counts, staged.marks_last)


def test_a_search_that_outgrows_its_queue_starts_again(monkeypatch):
    with cavegen.kernel_mode("compiled"):
        expected = cavegen.generate("tunnels", width=700, height=500, seed=1).walls
        monkeypatch.setattr(tunnels, "FIRST_QUEUE", 1)
        assert np.array_equal(cavegen.generate("tunnels", width=700, height=500, seed=1).walls, expected)


@pytest.mark.parametrize("mode", ["plain", "compiled"])
def test_a_walk_that_outgrows_its_front_starts_again(mode, monkeypatch):
    monkeypatch.setattr(walking, "FIRST_FRONT", 2)
    with cavegen.kernel_mode(mode):
        for shape in ((40, 70), (5, 9, 70)):
            cave = cavegen.Cave(np.zeros(shape, bool), spawn=(0,) * len(shape))
            assert cave.exit == tuple(side - 1 for side in reversed(shape))
            assert np.array_equal(cave.distance, np.indices(shape).sum(axis=0))


def test_a_bare_recipe_misses_nothing_of_the_stages_that_it_skips():
    things = [{"name": "crate", "count": 9, "solid": True}]
    recipes = [cavegen.Recipe.load(name) for name in cave_presets()]
    recipes += [cavegen.Recipe.load(name, ends="chambers", things=things) for name in ("cavern", "chasms")]
    bare = [*filter(is_bare, recipes)]
    assert 20 < len(bare) < len(recipes)
    for seed, recipe in enumerate(bare):
        quick, staged = make(recipe, seed), run(STAGES, blank(recipe, seed))
        assert np.array_equal(quick.walls, staged.walls), recipe
        assert (quick.marks, quick.repair_counts) == (staged.marks, staged.repair_counts), recipe


@pytest.mark.parametrize("mode", ["plain", "compiled"])
@pytest.mark.parametrize("width", [1, 2, 62, 63, 64, 65, 127, 200])
def test_unpacking_a_word_at_a_time_writes_each_cell_and_no_other(mode, width):
    cells = np.random.default_rng(width).random((230, width)) < 0.5
    grid, row = grid_of(cells.shape), width + 1
    words, claims = grid.pack(cells), np.full(233 * row + 64, -1, np.int32)
    maps = (words.ravel(), grid.interior(0).ravel(), np.empty(7 * grid.stride, np.uint64))
    with cavegen.kernel_mode(mode):
        assert np.array_equal(grid.unpack(words), cells)
        assert np.array_equal(grid.unpack(words, inverted=True), ~cells)
        choose(close_cells, 0)(claims[: 232 * row], *maps, grid.geometry)
    assert np.array_equal(claims[: 232 * row].reshape(-1, row), np.pad(cells, ((1, 1), (0, 1)), constant_values=CLOSED))
    assert (claims[232 * row :] == -1).all()


def test_threads_do_not_move_a_loop(monkeypatch):
    found = set()
    for threads in "13":
        monkeypatch.setenv("CAVEGEN_THREADS", threads)
        with cavegen.kernel_mode("compiled"):
            found.add(cavegen.generate("strata", width=1000, height=900, extra_tunnels=200, seed=1).walls.tobytes())
    assert len(found) == 1


@pytest.mark.parametrize("mode", ["plain", "compiled"])
def test_bit_sliced_counting_equals_the_plain_version(mode, monkeypatch):
    monkeypatch.setattr(nearby, "runs_compiled", lambda: True)
    monkeypatch.setattr(nearby, "BAND_WORDS", 16)
    monkeypatch.setattr(stepping, "step_by_counting", None)
    chance = random.Random(mode)
    for width in (1, 2, 60, 61, 62, 63, 64, 65, 127, 128, 130) * 3:
        radius, (letter, shape) = (
            chance.choice([2, 3]),
            chance.choice([("M", "square"), ("N", "diamond"), ("C", "circle")]),
        )
        weights, edges = footprint(radius, shape), chance.choice(["alive", "dead"])
        (low, high), (least, most) = (sorted(chance.choices(range(int(weights.sum()) + 1), k=2)) for _ in "bs")
        start = np.random.default_rng(width).random((chance.randint(1, 40), width)) < np.linspace(0, 1, width)
        with cavegen.kernel_mode(mode):
            stepped = cavegen.evolve(start, f"R{radius},C0,M0,S{least}..{most},B{low}..{high},N{letter}", 1, edges)
        assert np.array_equal(stepped, step(start, range(low, high + 1), range(least, most + 1), edges, weights))
