"""A seeded sample of the trials, and what is promised besides the guarantees, over the same random recipes."""

import os
import random

import numpy as np
import pytest
from pins import whole
from scipy import ndimage
from trials import check_amounts, check_cave, fields_of, outcome, run

import cavegen
from cavegen import Recipe

TRIALS = int(os.environ.get("CAVEGEN_TRIALS", "1"))
ONCE_FAILED = (
    69, 222, 241, 584, 926, 1388, 1465, 2595, 4191, 5263, 6892, 8791, 10830, 11642, 13458, 15467,
    20292, 20347, 23857, 24744, 28407, 28588, 34727, 36404, 36492, 50952, 60520, 61054, 99612, 104200, 130530, 175580,
)  # fmt: skip


def caves(first, many, *once_failed):
    for number in (*range(first, first + many * TRIALS), *once_failed):
        if not isinstance(cave := outcome(Recipe(**fields_of(number)), number), str):
            yield cave


def land_of(cave):
    names = np.array(cave.terrain_names)[cave.terrain]
    return cave.walls.tobytes(), names.tolist(), cave.biome.tobytes(), cave.rooms, [door.cells for door in cave.doors]


def all_of(cave):
    return land_of(cave), cave.spawn, cave.exit, cave.things, cave.doors


def caved_in(cave, column):
    """The cave with a column of rubble, which spares its doors and keys."""
    rubble = np.zeros_like(cave.walls)
    rubble[cave.recipe.border : cave.height - cave.recipe.border, column] = True
    for x, y in (*(door.key[1:] for door in cave.doors if door.key), *(c for d in cave.doors for c in d.cells)):
        rubble[y, x] = False
    return cave.replace(walls=cave.walls | rubble)


@pytest.mark.parametrize("batch", range(4 * TRIALS))
def test_random_recipes_keep_all_guarantees(batch):
    assert [*map(run, range(500 + 40 * batch, 540 + 40 * batch))].count("played") >= 30


def test_things_that_may_not_dig_change_no_map():
    more = [{"name": "barrel", "count": 9, "solid": True}, {"name": "bone", "per": "chamber", "where": "dead_end"}]
    for cave in caves(1000, 30, 2040):
        other = cavegen.generate(cave.recipe, seed=cave.seed, things=[*cave.recipe.things, *more])
        assert (land_of(other), other.spawn, other.exit) == (land_of(cave), cave.spawn, cave.exit), cave


def test_plain_kernels_give_the_same_caves():
    for number in range(1100, 1100 + 12 * TRIALS):
        made = []
        for mode in ("plain", "compiled"):
            with cavegen.kernel_mode(mode):
                cave = outcome(Recipe(**fields_of(number)), number)
                made.append(cave if isinstance(cave, str) else all_of(cave))
        assert made[0] == made[1], number


def test_the_last_of_the_stages_is_the_finished_cave():
    for cave in caves(1500, 30, 136, 147, 233):
        assert np.array_equal(cavegen.stages(cave.recipe, seed=cave.seed)[-1], cave.walls), cave


def test_repair_leaves_a_playable_cave_as_it_is():
    for cave in caves(1200, 30, 1585, 1634, 3486, 5588, 7883):
        assert all_of(cavegen.repair(cave, cave.recipe.connect)) == all_of(cave), cave


def test_a_stored_cave_that_has_caved_in_is_repaired(tmp_path):
    for cave in caves(1300, 30, 1336, 1605, 1897, 2708, 2817, 4591, 5145, 10077, 10134, 12203, 17342, 23865):
        cave.save(tmp_path / "cave.json")
        loaded, dice = cavegen.load(tmp_path / "cave.json"), random.Random(cave.seed)
        assert all_of(loaded) == all_of(cave), cave
        mended = cavegen.repair(caved_in(loaded, dice.randrange(5, cave.width - 5)))
        check_cave(mended, cave.recipe.replace(connect="tunnel"), placed=True)


def test_any_cave_can_be_furnished():
    for cave in caves(1400, 15, 1088, 1510, 1592, 2382, 6179, 7448):
        level = cavegen.furnish(cave, "volcano", seed=1)
        assert (level.spawn, level.exit, level.doors) == (cave.spawn, cave.exit, cave.doors), cave
        assert np.array_equal(level.rock, cave.rock), cave
        assert set(cave.things) <= set(level.things), cave
        check_cave(level, cave.recipe, placed=True)


@pytest.mark.parametrize(
    ("recipe", "seed", "furnishing"),
    [(Recipe(width=40, height=30, locks=3), 1, "depths"), (Recipe(**fields_of(309500)), 2, "volcano")],
    ids=["biomes in bands", "a later try"],
)
def test_a_furnished_cave_keeps_its_locks_through_a_file_and_a_repair(tmp_path, recipe, seed, furnishing):
    level = cavegen.furnish(cavegen.generate(recipe, seed=seed), furnishing, seed=1)
    level.save(tmp_path / "level.json")
    loaded = cavegen.load(tmp_path / "level.json")
    for column in range(5, level.width - 5, 4):
        check_cave(cavegen.repair(caved_in(loaded, column)), recipe, placed=True)


@pytest.mark.parametrize(("seed", "at"), [(0, (30, 20)), (1, (40, 6)), (2, (20, 12))])
@pytest.mark.parametrize("solid", [False, True])
def test_a_side_view_is_furnished_with_a_placed_thing_only_within_reach(seed, at, solid):
    statue = [{"name": "statue", "solid": solid, "at": at}]
    level = cavegen.furnish(cavegen.generate("ledges", seed=seed), "cavern", seed=1, things=statue)
    check_cave(level, level.recipe, placed=True)
    assert all_of(cavegen.repair(level)) == all_of(level)


def test_the_floor_behind_a_boulder_is_furnished_too():
    walls = np.ones((50, 80), bool)
    walls[1:9, 1:9] = walls[4:6, 9:14] = walls[1:49, 14:79] = False
    cave = cavegen.repair(walls).replace(spawn=(2, 2), exit=(70, 40))
    blocked = cave.replace(things=[cavegen.Thing("boulder", 11, 4, solid=True)])
    assert np.array_equal(*(cavegen.furnish(each, "volcano", seed=1).terrain for each in (cave, blocked)))


@pytest.mark.parametrize("preset", ["halls", "tunnels"])
@pytest.mark.parametrize("blocks", [False, True])
def test_a_side_view_has_its_pools_in_a_biome_without_hollows(preset, blocks):
    biomes = [{"name": "high", "share": 0.7}, {"name": "deep", "share": 0.3}]
    pools = [{"name": "pool", "blocks": blocks, "within": "deep"}]
    recipe = Recipe.load(preset, jump={}, biomes=biomes, terrain=pools)
    for seed in range(5):
        check_cave(cave := cavegen.generate(recipe, seed=seed), recipe)
        check_amounts(cave, recipe)


def test_the_rock_between_zones_has_its_share_of_ore():
    recipe = Recipe(fill=0, locks=5, terrain=[{"name": "ore", "shape": "veins"}])
    check_amounts(cavegen.generate(recipe, seed=1), recipe)


def test_zones_keep_their_loops():
    islands = [
        sum(ndimage.label(cavegen.generate(seed=seed, locks=locks).walls, np.ones((3, 3)))[1] - 1 for seed in range(30))
        for locks in (0, 3)
    ]
    assert islands[1] >= 0.75 * islands[0]


@pytest.mark.parametrize("number", ONCE_FAILED)
def test_trials_that_once_failed(number):
    assert run(number) == "played"


@pytest.mark.parametrize("number", [73456, 76119, 85570, 86992])
def test_a_map_too_crowded_for_its_shares_is_refused(number):
    assert "cannot give the terrain" in outcome(Recipe(**fields_of(number)), number)


def test_a_side_view_that_would_be_filled_in_all_but_its_room_is_refused():
    assert "traps the jumper" in outcome(Recipe(**fields_of(10075)), 1)


@pytest.mark.parametrize(
    "fields",
    [
        {"things": [{"name": "coin"}] * 10_001},
        {"rooms": [{"plan": "."}] * 10_001},
        {"things": [{"name": "coin", "properties": dict.fromkeys(map(str, range(257)), 0)}]},
        {"things": [{"name": "coin"}], "width": 2049},
    ],
    ids=["rules", "rooms", "properties", "plots"],
)
def test_a_list_or_a_size_past_its_limit_is_refused(fields):
    with pytest.raises(cavegen.CavegenError, match=r"10,000|256|2048"):
        cavegen.World(**fields).cave(0, 0, 9, 9).things  # noqa: B018


def test_threads_do_not_change_a_level(monkeypatch):
    made = set()
    for threads in "13":
        monkeypatch.setenv("CAVEGEN_THREADS", threads)
        made.add(whole(cavegen.generate("depths", seed=1, width=1500, height=1500, extra_tunnels=2, ends="corners")))
    assert len(made) == 1
