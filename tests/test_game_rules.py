"""The rules of the game, with no window."""

import math
import os
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from bot import FRAME, AtOnce, drawn, fend_off, finish, hold, solution, walk_to

import cavegen
from cavegen import Cave, Recipe
from demo_game.lighting import Lighting
from demo_game.rules.game import DIGS, FULL_HEALTH, SCORES, Game, State
from demo_game.rules.levels import LAST_DEPTH, TOUR, Descent, furnish, tour
from demo_game.rules.motion import HALF_WIDTH, SPEED
from demo_game.rules.terrain import Box, CaveTerrain
from demo_game.rules.things import SAFE_STEPS

PRESETS = [name for name in cavegen.cave_presets() if Recipe.load(name).depth is None]
TRIALS = float(os.environ.get("CAVEGEN_TRIALS", 1))
RUNS = round(5 * TRIALS)
KEYS = [(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)]


def game_of(preset, seed, **overrides):
    return Game(Descent((Recipe.load(preset, **overrides),), seed).level(1), AtOnce())


def finish_run(seed, careful):
    """The game that the default run ends with."""
    descent, health, under = Descent(tour(), seed), FULL_HEALTH, None
    for depth, locks in enumerate(TOUR.values(), 1):
        game = Game(descent.level(depth, under), AtOnce(), health)
        cave = game.level.cave
        assert under in (None, cave.spawn)
        assert [door.secret for door in cave.doors].count(False) == locks == len(cave.doors) - 1
        if finish(game, careful) is not State.DESCENDING:
            break
        health, under = game.health, cave.exit
    return game


def touches_rock(cave, x, y):
    columns, rows = (range(math.floor(at - HALF_WIDTH), math.floor(at + HALF_WIDTH) + 1) for at in (x, y))
    return any(cave.is_wall(column, row) for column in columns for row in rows)


@pytest.mark.parametrize("seed", range(RUNS))
def test_the_bot_wins_the_default_run(seed):
    assert finish_run(seed, careful=True).state is State.WON


def test_the_shortest_way_cannot_be_walked_without_care():
    assert [finish_run(seed, careful=False).state for seed in range(4)] == [State.LOST] * 4


@pytest.mark.parametrize("preset", PRESETS)
def test_the_bot_finishes_every_preset(preset):
    for seed in range(round(2 * TRIALS)):
        assert finish(game_of(preset, seed)) is State.DESCENDING, seed


@pytest.mark.parametrize(
    "overrides",
    [
        {"passage": 1},
        {"passage": 5},
        {"edges": "wrap"},
        {"edges": "wrap", "width": 5, "height": 4},
        {"edges": "wrap", "passage": 1, "fill": 0.6},
        {"width": 4, "height": 4},
        {"width": 3, "height": 3, "passage": 1},
        {"width": 300, "height": 5},
        {"width": 5, "height": 300},
        {"fill": 1.0},
        {"fill": 0.0, "border": 0, "edges": "dead"},
        {"entrances": ["left", "right"]},
        {"connect": "largest"},
        {"connect": "none", "steps": 0, "fill": 0.3},
    ],
    ids=str,
)
def test_the_bot_finishes_odd_caves(overrides):
    for seed in range(3):
        assert finish(game_of("cavern", seed, **overrides)) is State.DESCENDING, seed


@pytest.mark.parametrize("seed", range(30))
def test_random_input_at_random_frame_times_never_enters_or_skips_rock(seed):
    """Raw noise is full of pockets that touch by a corner, and the player must never get into another."""
    random, wrap = Random(seed), seed % 3 == 0
    cave = Cave(np.random.default_rng(seed).random((17, 23)) < 0.25 + seed / 120, wrap=wrap)
    level = furnish(cave, LAST_DEPTH, "stone")
    game, cells = Game(level, AtOnce(), health=10**6), set()
    for _ in range(150):
        keys = random.choice([*KEYS, (random.uniform(-3, 3), random.uniform(-3, 3))])
        for _ in range(random.randint(1, 5)):
            game.update(random.choice([0, 1e-9, 1 / 240, 1 / 60, random.random() / 4, random.random() * 100]), keys)
            assert not touches_rock(cave, *game.place)
            assert cave.distance[game.cell[1] % 17, game.cell[0] % 23] >= 0
            assert not any(cave.is_wall(math.floor(item.x), math.floor(item.y)) for item in game.items)
            cells.add(game.cell)
    assert len(cells) > 5


@pytest.mark.parametrize("rate", [5, 30, 144, 1000])
def test_speed_is_the_same_at_any_frame_rate_and_on_the_diagonal(rate):
    for keys in [(1, 0), (1, 1)]:
        game = drawn("@" + "." * 19, *["." * 20] * 19)
        for _ in range(rate):
            game.update(1 / rate, keys)
        assert math.dist(game.place, (0.5, 0.5)) == pytest.approx(SPEED, rel=0.05)


def test_the_player_slides_along_a_wall_and_eases_into_a_gap():
    game = drawn("@......#...", "...........", ".......#...")
    hold(game, (1, -1), 1.5)
    assert game.place == pytest.approx((7 - HALF_WIDTH, HALF_WIDTH), abs=1e-3)
    hold(game, (1, 0), 1)
    assert game.cell == (10, 1)


def test_rock_blocks_the_torch_and_what_was_seen_is_remembered():
    game = drawn("@" + "." * 39, "#" * 40, "." * 40)
    light = game.look()
    assert light.cells[-light.box.top, 5 - light.box.left] > 150
    hold(game, (1, 0), 6)
    game.look()
    seen = game.terrain.cut("seen", Box(0, 0, 40, 3))
    assert (seen[0, 5] > 150, seen[0, 20], seen[0, 39] > 150) == (True, 0, True)
    assert seen[2, 3:12].max() < 12


def test_a_lamp_is_lit_by_walking_near_it_and_shows_its_surroundings():
    game = drawn("@...........l...", "################", "l...............")
    assert not any(item.burning for item in game.items)
    hold(game, (1, 0), 1)
    assert [item.burning for item in game.items] == [True, False]
    assert game.terrain.cut("seen", Box(15, 0, 1, 1)).item() > 100


def test_gems_score_once_and_a_potion_waits_until_it_is_needed():
    game = drawn("@.g.p.")
    hold(game, (1, 0), 1)
    assert (game.score, [item.taken for item in game.items]) == (10, [True, False])
    game.health = 2
    hold(game, (-1, 0), 1)
    assert (game.score, game.health) == (10, 3)


def test_nothing_is_taken_through_a_corner():
    game = drawn("@#", "#g")
    hold(game, (1, 1), 1)
    assert game.score == 0


def test_creatures_hunt_by_walking_distance():
    walled_off = drawn("@" + "." * 20, "#" * 20 + ".", "m" + "." * 20)
    hold(walled_off, (0, 0), 5)
    assert (walled_off.health, walled_off.items[0].hunting) == (FULL_HEALTH, False)
    round_a_corner = drawn("@....", "####.", "m....")
    hold(round_a_corner, (0, 0), 3)
    assert round_a_corner.health == FULL_HEALTH - 1


def test_five_bites_end_the_run():
    game = drawn("@.m.m")
    hold(game, (0, 0), 30)
    assert (game.state, game.health) == (State.LOST, 0)
    assert [event.name for event in game.events] == ["bite"] * 4 + ["lost"]
    hold(game, (1, 0), 1)
    assert game.place == (0.5, 0.5)


def test_a_lock_can_be_left_and_keeps_its_tiles_until_it_is_solved():
    game = drawn("@c..m")
    game.use()
    puzzle = game.puzzle
    puzzle.slide(solution(puzzle)[0])
    hold(game, (1, 0), 5)
    assert (game.place, game.health, puzzle.seconds) == ((0.5, 0.5), FULL_HEALTH, pytest.approx(5))
    game.use()
    assert (game.state, game.score) == (State.WALKING, 0)
    game.use()
    assert game.puzzle is puzzle
    assert all(map(puzzle.slide, solution(puzzle)))
    game.use()
    assert (game.state, game.score, game.chest_in_reach) == (State.WALKING, 100, None)


def test_a_lock_takes_four_slides_at_first_and_more_further_down():
    for x in range(1, 30):
        games = [drawn("." * x + "@c", depth=depth) for depth in (1, 3, LAST_DEPTH)]
        for game in games:
            game.use()
        first, middle, last = (len(solution(game.puzzle)) for game in games)
        assert (first, middle > first, first < last <= 12) == (4, True, True)


def test_water_slows():
    dry, wet = drawn("@" + "." * 20), drawn("@" + "~" * 20)
    for game in (dry, wet):
        hold(game, (1, 0), 1.5)
    assert (dry.wading, wet.wading) == (False, True)
    assert wet.place[0] / dry.place[0] == pytest.approx(0.6, abs=0.05)


def test_lava_bars_the_way_but_not_the_light():
    game = drawn("@.^^...")
    hold(game, (1, 0), 1)
    game.look()
    assert (game.cell, game.terrain.at("seen", 6, 0) > 150) == ((1, 0), True)


def test_lava_glows_where_no_torch_shines():
    brightness = []
    for pool in "^~":
        lighting = Lighting(drawn("@#" + "." * 20 + pool * 4, *["##" + "." * 20 + pool * 4] * 3))
        lighting.survey(Box(-5, -5, 40, 20))
        lighting.picture(Box(0, 0, 26, 4), seconds=1)
        brightness.append([lighting.flame_at(x, 2) for x in (24, 21, 12)])
    (on, beside, far), water = brightness
    assert (on > beside > 0.1, far, water) == (True, 0, [0, 0, 0])


def test_the_pickaxe_digs_ore_and_rock_until_it_is_blunt():
    game = drawn("#" * 16, "#@$" + "#" * 13, "#" * 16)
    for _ in range(12):
        game.use()
        hold(game, (1, 0), 0.5)
    assert (game.cell, game.digs, game.score) == ((1 + DIGS, 1), 0, SCORES["ore"])
    assert str(game.terrain.cave) == str(game.level.cave.dig([(2 + x, 1) for x in range(DIGS)]))
    assert game.events[-1].name == "blunt"


@pytest.mark.parametrize("direction", [(-1, 0), (0, -1), (1, 0)])
def test_the_border_and_lava_are_not_dug_and_cost_nothing(direction):
    game = drawn("####", "#@^#", "####")
    game.strike(direction)
    assert (game.digs, str(game.terrain.cave)) == (DIGS, str(game.level.cave))


def test_a_swing_in_time_fends_off_a_creature_and_the_second_slays_it():
    game = drawn("@........m........")
    for _ in range(600):
        fend_off(game)
        game.update(FRAME)
    assert [event.name for event in game.events if event.name != "swing"] == ["hit", "slain"]
    assert (game.health, game.digs) == (FULL_HEALTH, DIGS)


def test_a_creature_rears_before_it_pounces():
    game, warned = drawn("@........m"), 0
    while game.health == FULL_HEALTH:
        game.update(FRAME)
        warned += FRAME * game.threatened
    assert 0.5 < warned < 1


def peaceful(seed):
    level = Descent(tour(), seed).level(1)
    return Game(replace(level, things=[thing for thing in level.things if thing.name == "key"]), AtOnce())


def test_a_door_stays_shut_until_its_key_is_fetched():
    game = peaceful(1)
    door = next(door for door in game.terrain.shut if door.key)
    route = game.level.cave.route(game.level.cave.spawn, door.cells[0])
    walk_to(game, game.level.cave.to_pixels(route[-3], 1))
    for keys in KEYS:
        hold(game, keys, 0.2)
        game.strike(keys)
    assert door in game.terrain.shut
    assert all(game.terrain.is_wall(*cell) for cell in door.cells)
    assert finish(game) is State.DESCENDING
    assert (game.keys, door in game.terrain.shut) == ([door.key], False)


def test_a_secret_door_hides_its_room_until_the_player_walks_into_it():
    game = peaceful(1)
    door = next(door for door in game.terrain.shut if door.secret)
    assert all(game.terrain.at("rock", *cell) for cell in door.cells)
    walk_to(game, game.goal)
    walk_to(game, next((x + 0.5, y + 0.5) for name, x, y in game.level.cave.things if name == "treasure"))
    assert (door in game.terrain.shut, game.score) == (False, SCORES["secret"])


@pytest.mark.parametrize(("x", "state"), [(1.2, State.UNLOCKING), (1.8, State.DESCENDING)])
def test_use_picks_the_nearer_of_a_chest_and_the_stairs(x, state):
    game = drawn("c@>")
    game.body.place = (x, 0.5)
    game.use()
    assert game.state is state


def test_a_seed_gives_one_run_with_a_new_look_at_each_depth():
    runs = [Descent(tour(), seed) for seed in (42, "42", 43)]
    first, again, other = ([run.level(depth) for depth in range(1, LAST_DEPTH + 1)] for run in runs)
    assert [(str(level.cave), level.things) for level in first] == [(str(level.cave), level.things) for level in again]
    assert len({str(level.cave) for level in first + other}) == 2 * LAST_DEPTH
    assert len({level.theme for level in first}) == LAST_DEPTH
    assert str(first[0].cave) == str(cavegen.generate(tour()[0], seed=42))


def test_a_level_holds_every_kind_of_thing_and_no_creature_near_the_spawn():
    level = game_of("cavern", 1).level
    assert {thing.name for thing in level.things} == {"gem", "chest", "creature", "potion", "light"}
    assert min(level.cave.distance[y, x] for name, x, y in level.things if name == "creature") >= SAFE_STEPS


def test_a_huge_cave_is_not_empty_where_the_player_starts():
    game = game_of("cavern", 1, width=2048, height=2048)
    assert sum(item.kind == "gem" for item in game.items) > 10


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize("box", [Box(-9, -7, 30, 20), Box(2, 1, 3, 2), Box(5, 3, 4, 9), Box(-50, 40, 3, 3)])
def test_terrain_is_the_cave_wherever_it_is_cut(wrap, box):
    cave = Cave(np.random.default_rng(0).random((5, 7)) < 0.5, wrap=wrap)
    expected = [[cave.is_wall(box.left + x, box.top + y) for x in range(box.width)] for y in range(box.height)]
    assert CaveTerrain(cave, []).cut("walls", box).tolist() == expected


@pytest.mark.parametrize("jump", [None, {"height": 3, "reach": 4}])
def test_a_solid_chest_stops_the_player_and_can_be_tried_from_its_side(jump):
    solid, loose = (drawn("########", f"#@..{mark}..#", "########", jump=jump) for mark in "Cc")
    for game in (solid, loose):
        hold(game, (1, 0), 2)
    assert 3.5 < solid.place[0] < 3.65
    assert solid.chest_in_reach
    assert loose.place[0] > 6


def test_a_solid_thing_does_not_hold_a_player_who_starts_on_it():
    cave = Cave(np.pad(np.zeros((1, 6)), 1, constant_values=1), spawn=(1, 1))
    game = Game(furnish(cave.replace(things=[cavegen.Thing("chest", 1, 1, solid=True)]), 1, "stone"), AtOnce())
    hold(game, (1, 0), 1)
    assert game.place[0] > 6
