from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import cavegen

CAVE = cavegen.generate("classic", width=90, height=60, fill=0.48, seed=5)
rules = st.fixed_dictionaries(
    {
        "count": st.integers(0, 40),
        "where": st.sampled_from(["anywhere", "dead_end", "wall", "open"]),
        "min_distance": st.integers(0, 25),
        "max_distance": st.none() | st.integers(25, 40),
        "spacing": st.integers(0, 7) | st.just(10**6),
    }
)


def drawn(*rows, **settings):
    return cavegen.Cave([[mark == "#" for mark in row] for row in rows], **settings)


def cells(things):
    return [thing[1:] for thing in things]


@given(st.lists(rules, max_size=3), st.integers(0, 999), st.integers(6, 30), st.integers(1, 3), st.booleans())
def test_things_keep_their_promises(rules, seed, width, passage, wrap):
    rules = {f"thing {number}": rule for number, rule in enumerate(rules)}
    named = [{"name": name, **rule} for name, rule in rules.items()]
    edges = "wrap" if wrap else "alive"
    cave = cavegen.generate("classic", width=width, height=17, seed=seed, passage=passage, edges=edges, things=named)
    offsets = list(np.ndindex(passage, passage))
    bodies = {((x + dx) % width, (y + dy) % 17) for x, y in (cave.spawn, cave.exit) for dx, dy in offsets}
    assert len(set(cells(cave.things)) - bodies) == len(cave.things)
    assert all(cave.distance[y, x] >= 0 for x, y in cells(cave.things))
    for name, rule in rules.items():
        steps = [cave.distance[y, x] for other, x, y in cave.things if other == name]
        assert len(steps) <= rule["count"]
        if len(steps) > 1:
            assert rule["min_distance"] <= min(steps) <= max(steps) <= (rule["max_distance"] or 10**6)
    for a, b in combinations(cave.things, 2):
        gaps = [min(gap, side - gap) if wrap else gap for gap, side in ((abs(a.x - b.x), width), (abs(a.y - b.y), 17))]
        alone = [thing.name for thing in cave.things].count(b.name) == 1
        assert alone or max(gaps) >= min(rules[a.name]["spacing"], rules[b.name]["spacing"])
    for name, rule in rules.items():
        full = len(cave.things) + len(bodies) == (cave.distance >= 0).sum()
        assert full or not rule["count"] or name in [thing.name for thing in cave.things]


def test_wall_and_open_places():
    things = CAVE.scatter({"name": "a", "count": 30, "where": "wall"}, {"name": "b", "count": 30, "where": "open"})
    by_wall = ndimage.binary_dilation(CAVE.walls)
    near_wall = ndimage.binary_dilation(CAVE.walls, np.ones((7, 7)))
    assert [by_wall[y, x] for x, y in cells(things[:30])] == [True] * 30
    assert [near_wall[y, x] for x, y in cells(things[30:])] == [False] * 30


def test_dead_ends_are_not_the_far_side_of_a_loop():
    rows = (
        "###############",
        "#.......#######",
        "#.#####.#######",
        "#.#####.......#",
        "#.......#####.#",
        "####.##########",
        "####......#####",
        "###############",
    )
    for seed in range(10):
        cave = drawn(*rows, spawn=(1, 1), exit=(2, 1), seed=seed)
        assert set(cells(cave.scatter({"name": "a", "count": 2, "where": "dead_end"}))) == {(13, 4), (9, 6)}


def test_sealed_pockets_stay_empty_and_every_other_cell_can_be_used():
    cave = drawn("##########", "#.....##.#", "#.....####", "##########", spawn=(1, 1), exit=(5, 2))
    found = cells(cave.scatter({"name": "a", "count": 99, "spacing": 0, "where": "open"}))
    assert sorted(found) == sorted({(x, y) for x in range(1, 6) for y in (1, 2)} - {(1, 1), (5, 2)})


def test_a_rule_that_cannot_be_met_places_one_thing_as_near_as_it_can():
    cave = drawn("#......#", spawn=(1, 0), exit=(6, 0))
    assert cave.scatter({"name": "key", "count": 3, "min_distance": 50}) == (("key", 5, 0),)


def test_things_spread_evenly():
    cave = cavegen.Cave(np.zeros((256, 256), bool), seed=1)
    x, y = np.transpose(cells(cave.scatter({"name": "a", "count": 1600, "spacing": 0})))
    for bins in (x // 64 * 4 + y // 64, x % 4 * 4 + y % 4):
        assert 65 < np.bincount(bins).min() < np.bincount(bins).max() < 135


def test_places_are_pinned_and_later_rules_move_nothing():
    first = {"name": "a", "count": 3}
    room = cavegen.Cave(np.zeros((20, 30), bool), seed=1, spawn=(0, 0), exit=(29, 19))
    assert cells(room.scatter(first)) == [(11, 17), (28, 6), (10, 2)]
    assert room.scatter(first, {"name": "b", "count": 9})[:3] == room.scatter(first)
