import pickle
from itertools import pairwise, product

import numpy as np
import pytest
from reference import drawn, moved, positions_of, walk

import cavegen
from cavegen import Cave, CavegenError


@pytest.mark.parametrize(("passage", "edges"), list(product([1, 2, 3], ["alive", "wrap"])))
def test_distances_and_routes_equal_a_plain_walk(passage, edges):
    cave, wrap = cavegen.generate(width=70, height=45, passage=passage, edges=edges, seed=passage), edges == "wrap"
    positions = positions_of(cave.walls, passage, wrap)
    steps = walk(positions, cave.spawn, wrap)
    covering = np.array([moved(steps + 1, back, wrap) for back in product(range(0, -passage, -1), repeat=2)])
    assert np.array_equal(cave.distance, np.ma.masked_equal(covering, 0).min(axis=0).filled(0) - 1)
    assert cave.distance.dtype == np.int32
    route = cave.route(cave.spawn, cave.exit)
    assert (route[0], route[-1], len(route) - 1) == (cave.spawn, cave.exit, steps[cave.exit[::-1]])
    assert all(positions[y, x] for x, y in route)
    assert {((a[0] - b[0]) % 70, (a[1] - b[1]) % 45) for a, b in pairwise(route)} <= {(0, 1), (1, 0), (0, 44), (69, 0)}


@pytest.mark.parametrize("mode", ["plain", "compiled"])
@pytest.mark.parametrize(("width", "edges"), list(product([504, 511, 512, 519], ["dead", "wrap"])))
def test_a_walk_over_padded_rows_equals_a_plain_one(width, edges, mode):
    with cavegen.kernel_mode(mode):
        cave = cavegen.generate(width=width, height=12, fill=0.4, passage=1, border=0, edges=edges, seed=1)
        assert np.array_equal(cave.distance, walk(~cave.walls, cave.spawn, edges == "wrap"))
        assert cave.distance[cave.exit[::-1]] == cave.distance.max()


def test_a_wide_frontier_is_walked():
    cave = Cave(np.zeros((3000, 3000), bool), spawn=(1500, 1500))
    y, x = np.ogrid[-1500:1500, -1500:1500]
    assert np.array_equal(cave.distance, abs(x) + abs(y))


def test_a_map_in_pieces():
    cave = Cave(drawn("..#..../###...."))
    assert cave.spawn[0] >= 3
    assert cave.distance[0, 0] == cave.distance[0, 2] == -1
    assert cave.route((0, 0), (3, 0)) == []
    assert cave.distance_from((0, 0))[0, :3].tolist() == [0, 1, -1]
    assert (cave.metrics.regions, cave.metrics.path, cave.metrics.open, cave.metrics.dug) == (2, 4, 10 / 14, 0)
    with pytest.raises(CavegenError, match="No body can stand"):
        cave.route((2, 0), (3, 0))


def test_a_cave_cannot_be_changed():
    walls = drawn("#./..")
    cave = Cave(walls)
    walls[:] = True
    assert str(cave) == "#.\n.."
    assert [cave.is_wall(*point) for point in [(0, 0), (1, 0), (-1, 1), (2, 1), (1, 2)]] == [1, 0, 1, 1, 1]
    for copy in (cave, pickle.loads(pickle.dumps(cave))):
        with pytest.raises(ValueError, match="read-only"):
            copy.walls[0, 0] = False


def test_solid_rock_has_no_spawn():
    with pytest.raises(CavegenError, match="no floor"):
        Cave([[1]]).spawn  # noqa: B018


def test_repair_keeps_and_joins_what_was_placed():
    walls = drawn("##########/#.....####/#.....##.#/#.....####/#.....####/##########")
    cave = cavegen.repair(Cave(walls, spawn=(1, 1), things=[("key", 8, 2)]))
    assert (cave.spawn, cave.things) == ((1, 1), (("key", 8, 2),))
    assert cave.distance[2, 8] > 0
    with pytest.raises(CavegenError, match="must lie on floor"):
        Cave(walls, exit=(0, 0))


def test_stages_lead_to_the_cave():
    made = cavegen.stages("classic", seed=42)
    assert made.names == ("fill", "step 1", "step 2", "step 3", "step 4", "step 5", "repair")
    assert np.array_equal(made[3], cavegen.evolve(made[0], "B5678/S45678", 3, "alive"))
    cave = cavegen.generate("classic", seed=42)
    assert np.array_equal(made[-1], cave.walls)
    assert cave.metrics.dug == (made[-2] & ~made[-1]).mean()
    with pytest.raises(CavegenError, match="past the limit"):
        cavegen.stages(width=4096, height=4096, steps=100_000)


@pytest.mark.parametrize("name", cavegen.__all__)
def test_every_public_name_is_described(name):
    assert getattr(cavegen, name).__doc__


def test_repair_keeps_a_spawn_that_lies_across_the_seam():
    walls = np.ones((20, 20), bool)
    walls[5:12, 5:12] = walls[np.ix_([-1, 0], [-1, 0])] = False
    for seed in range(10):
        assert cavegen.repair(Cave(walls, passage=2, wrap=True, spawn=(19, 19)), seed=seed).spawn == (19, 19)


def test_a_walk_may_start_from_any_cell_of_a_body():
    cave = Cave(drawn(".##./####/.##."), passage=2, wrap=True)
    assert cave.route((0, 0), (3, 0)) == [(3, 2)]
    with pytest.raises(CavegenError, match="No body can stand"):
        Cave(np.ones((9, 9, 9), bool), passage=256).distance_from((1, 1, 10**30))


def test_numpy_numbers_in_a_recipe_are_saved(tmp_path):
    parts = {"noise": cavegen.Noise(scale=np.float64(9)), "then": [cavegen.Phase(steps=np.int64(3))]}
    cave = cavegen.generate(seed=1, **parts)
    cave.save(tmp_path / "cave.json")
    assert cavegen.load(tmp_path / "cave.json").recipe == cave.recipe


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Cave([[0]]).is_wall(0.5, 0), "whole numbers"),
        (lambda: Cave([[0]], things=[5]), "list of"),
        (lambda: Cave([[[0]]], things=[("gem", 0, 0, 0)]), "flat maps"),
        (lambda: Cave([[0]], recipe="cavern"), "Recipe.load"),
        (lambda: Cave([[0]]).save(None), "file's name"),
        (lambda: cavegen.load(b"cave.json"), "file's name"),
        (lambda: cavegen.Recipe().save(5), "file's name"),
        (lambda: cavegen.Recipe(seed=1.5), "A seed is"),
        (lambda: cavegen.generate(**{"noise": 3, "noise.scale": 5}), "must be a table"),
        (lambda: cavegen.evolve(np.zeros((1, 2**21), bool), "R500,C0,M1,S1..2,B1..2,NM"), "long and thin"),
    ],
)
def test_a_wrong_argument_is_explained(mistake, message):
    with pytest.raises(CavegenError, match=message):
        mistake()
