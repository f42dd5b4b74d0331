"""Guarantees 1 to 7 and 11 to 15 of side views, over random recipes, by checkers that share no code with cavegen."""

import os
import random

import numpy as np
import pytest
from jump_checker import check_jumper
from reference import check_guarantees

import cavegen

TRIALS = int(os.environ.get("CAVEGEN_TRIALS", "1"))
AIDS = ([], ["ladder"], ["platform"], ["ladder", "platform"], ["ladder", "platform"])
TERRAINS = (
    {"name": "lava", "blocks": True, "share": 0.08},
    {"name": "water", "share": 0.15},
    {"name": "ore", "shape": "veins"},
    {"name": "acid", "shape": "river", "blocks": True, "share": 0.05},
    {"name": "thorns", "shape": "patches", "blocks": True, "share": 0.05},
)
THINGS = (
    {"name": "coin", "count": 12},
    {"name": "gem", "count": 3, "where": "dead_end"},
    {"name": "star", "count": 4, "where": "open"},
    {"name": "bat", "count": 4, "where": "ceiling"},
    {"name": "crate", "count": 3, "where": "ground", "solid": True},
    {"name": "key", "count": 2, "required": True, "min_distance": "50%"},
    {"name": "idol", "at": [14, 9]},
    {"name": "block", "at": [20, 15], "solid": True},
)
LAYOUTS = (
    {"entrances": ["left", "right"]},
    {"entrances": ["top", "bottom"]},
    {"spawn": [6, 6]},
    {"sketch": "S???\n????\n???E"},
    {"rooms": [{"plan": "########\n........\n........\n........\n........\n########"}]},
    {"biomes": [{"name": "low"}, {"name": "high", "fill": 0.56}], "rim": 3},
    {"ends": "chambers"},
)


def random_recipe(seed):
    dice = random.Random(seed)
    jump = {"height": dice.choice([1, 2, 3, 3, 4, 6]), "reach": dice.randint(0, 7), "aids": dice.choice(AIDS)}
    fields = {"passage": dice.choice([1, 2, 2, 3, 4]), "jump": jump, "terrain": [], "things": [], "rim": 0}
    small = dice.random() < 0.3
    fields |= {"width": dice.randint(8 if small else 36, 64), "height": dice.randint(8 if small else 28, 44)}
    if not small:
        fields["terrain"] = [terrain for terrain in TERRAINS if dice.random() < 0.2]
        fields["things"] = [rule for rule in THINGS if dice.random() < 0.2]
        fields |= dice.choice([*LAYOUTS, {}, {}])
    return cavegen.Recipe.load(dice.choice(["cavern", "strata", "tunnels", "shafts", "halls", "labyrinth"]), **fields)


def check_pools(cave):
    """Beside and under each cell of a pool is more of it, or rock, or what was built in it."""
    holds = cave.walls | np.isin(np.array(cave.terrain_names)[cave.terrain], ["ladder", "platform"])
    for name in {"water", "lava"} & {*cave.terrain_names}:
        held = np.pad(holds | cave.mask(name), 1, constant_values=True)
        assert (held[1:-1, :-2] & held[1:-1, 2:] & held[2:, 1:-1])[cave.mask(name)].all(), f"the {name} leaks"


def check(seed):
    recipe, dice = random_recipe(seed), random.Random(-seed)
    try:
        cave = cavegen.generate(recipe, seed=seed)
    except cavegen.CavegenError as error:
        # A point in the air can be out of the question for a jumper that has no ladder and cannot turn back.
        points = recipe.sketch or recipe.spawn or any(rule.at for rule in recipe.things)
        if (
            points
            and "ladder" not in recipe.jump.aids
            and recipe.jump.height <= recipe.passage
            and "traps" in str(error)
        ):
            return
        raise
    check_jumper(cave, hitbox=dice.choice([0.7, 0.9]), overshoot=dice.choice([0.1, 0.9]))
    # With no ladder, a weak jumper may have no ground anywhere near a far entrance or a pin.
    pinned = recipe.entrances or recipe.rooms or any(rule.at for rule in recipe.things)
    placed = recipe.spawn or recipe.sketch or (pinned and "ladder" not in recipe.jump.aids)
    check_guarantees(cave, cave.passage, 0 if recipe.entrances else 1, placed=bool(placed))
    check_pools(cave)
    assert {"ladder", "platform"} & {*cave.terrain_names} == {*recipe.jump.aids}
    for rule in recipe.things:
        found = [thing for thing in cave.things if thing.name == rule.name]
        assert len(found) == rule.count or not (rule.required or rule.at)
    route = cave.route(cave.spawn, cave.exit)
    assert (route[0], route[-1], len(route) - 1) == (cave.spawn, cave.exit, cave.path)
    assert cave.positions.T[tuple(np.transpose(route))].all()
    assert (abs(np.diff(route, axis=0)).sum(axis=1) == 1).all()


@pytest.mark.parametrize("batch", range(4 * TRIALS))
def test_random_recipes_keep_every_guarantee(batch):
    for seed in (*range(25 * batch, 25 * batch + 25), (127, 658, 697, 729)[batch % 4]):  # these once showed faults
        check(seed)


def littered(dice):
    """A side view onto which somebody has drawn ladders, platforms and lava at random."""
    size = {"width": dice.randint(24, 60), "height": dice.randint(20, 40), "passage": dice.choice([1, 2, 2, 3, 4, 5])}
    preset, lava = dice.choice(["cavern", "strata", "halls"]), {"name": "lava", "blocks": True, "share": 0.02}
    cave = cavegen.generate(preset, seed=dice.randrange(999), jump={}, terrain=[lava], things=[], **size)
    terrain = cave.terrain.copy()
    for _ in range(dice.randint(3, 30)):
        x, y, length = dice.randrange(cave.width - 2), dice.randrange(cave.height - 2), dice.randint(1, 7)
        name = dice.choice(["ladder", "ladder", "platform", "platform", "lava"])
        stroke = np.s_[y : y + length, x] if name == "ladder" else np.s_[y, x : x + length]
        terrain[1:-1, 1:-1][stroke] = cave.terrain_names.index(name)
    return cave.replace(terrain=terrain)


def check_littered(seed):
    dice = random.Random(seed)
    jump = {"height": dice.choice([1, 2, 3, 4, 6]), "reach": dice.randint(0, 7), "aids": dice.choice(AIDS)}
    cave = cavegen.repair(littered(dice), jump=jump)
    check_jumper(cave, hitbox=(0.7, 0.9)[seed % 2], overshoot=(0.1, 0.9)[seed // 2 % 2])
    check_guarantees(cave, cave.passage, 1, placed=True)


def test_a_map_littered_with_aids_and_lava_is_repaired():
    for seed in range(40 * TRIALS):
        check_littered(seed)
