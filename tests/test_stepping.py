import random

import numpy as np
import pytest
from reference import block_counts, drawn, footprint, step

import cavegen
from cavegen import CavegenError, evolve
from cavegen.automaton.rules import parse_rule

EDGES = ["alive", "dead", "wrap"]


def random_counts(chance, most):
    return [count for count in range(most + 1) if chance.random() < 0.45]


def spelled(birth, survival):
    return f"B{''.join(map(str, birth))}/S{''.join(map(str, survival))}"


@pytest.mark.parametrize("edges", EDGES)
@pytest.mark.parametrize("width", [1, 2, 62, 63, 64, 65, 127, 128, 129, 192])
def test_a_thousand_generations_equal_the_plain_version(width, edges):
    chance = random.Random(f"{width} {edges}")
    for birth, survival in [([3], [2, 3]), (random_counts(chance, 8), random_counts(chance, 8))]:
        start = expected = np.random.default_rng(width).random((chance.choice([1, 3, 11, 20]), width)) < 0.4
        rule, cells, generation = spelled(birth, survival), start, 0
        for stride in [1, 1, 2, 15, 16, 17, 48, 900]:
            for _ in range(stride):
                expected = step(expected, birth, survival, edges)
            cells, generation = evolve(cells, rule, stride, edges), generation + stride
            assert np.array_equal(cells, expected), f"{rule} at generation {generation}"
        assert np.array_equal(evolve(start, rule, 1000, edges), expected)


@pytest.mark.parametrize("mode", ["plain", "compiled"])
def test_random_rules_equal_the_plain_version(mode):
    chance = random.Random(mode)
    for number in range(150):
        diamond = number % 3 == 0
        birth, survival = (random_counts(chance, 4 if diamond else 8) for _ in "bs")
        edges, weights = chance.choice(EDGES), footprint(1, "diamond" if diamond else "square")
        start = expected = np.random.default_rng(number).random((chance.randint(1, 30), chance.randint(1, 140))) < 0.5
        for _ in range(5):
            expected = step(expected, birth, survival, edges, weights)
        with cavegen.kernel_mode(mode):
            assert np.array_equal(evolve(start, spelled(birth, survival) + "V" * diamond, 5, edges), expected)


@pytest.mark.parametrize("edges", EDGES)
@pytest.mark.parametrize(("letter", "shape"), [("M", "square"), ("N", "diamond"), ("C", "circle")])
@pytest.mark.parametrize("radius", [2, 3, 7, 8, 12])
def test_larger_radii_equal_the_plain_version(radius, letter, shape, edges):
    weights = footprint(radius, shape)
    most = int(weights.sum())
    low, high = most * 9 // 20, most * 6 // 10
    for size in [(5, 70), (40, 3), (33, 64)]:
        start = expected = np.random.default_rng(radius).random(size) < 0.5
        for _ in range(3):
            expected = step(expected, range(low, high + 1), range(low - 2, high), edges, weights)
        # With M1 the centre counts, so survival is one higher.
        rule = f"R{radius},C0,M1,S{low - 1}..{high},B{low}..{high},N{letter}"
        assert np.array_equal(evolve(start, rule, 3, edges), expected)


@pytest.mark.parametrize("edges", EDGES)
@pytest.mark.parametrize("rule", ["B3/S23", "R2,C0,M0,S8..14,B9..12,NM"])
def test_bands_and_threads_leave_no_trace(rule, edges, monkeypatch):
    monkeypatch.setenv("CAVEGEN_THREADS", "3")
    start = expected = np.random.default_rng(1).random((1501, 2100)) < 0.4
    birth, survival, radius, steps = ([3], [2, 3], 1, 17) if rule[0] == "B" else (range(9, 13), range(8, 15), 2, 2)
    for _ in range(steps):
        expected = step(expected, birth, survival, edges, footprint(radius))
    assert np.array_equal(evolve(start, rule, steps, edges), expected)


def test_limits_are_inclusive_minimums():
    for birth, death in [(5, 4), (0, 9), (9, 0), (3, 8), (100, 2)]:
        first, second = cavegen.stages(birth_limit=birth, death_limit=death, steps=1, connect="none", seed=1)
        assert np.array_equal(second, step(first, range(birth, 9), range(death, 9), "alive"))


def test_roguebasin_is_the_articles_two_phases():
    made = cavegen.stages("roguebasin", connect="none", seed=5)
    walls = made[0]
    for number in range(7):
        crowded = block_counts(walls, footprint(), "alive") >= 5
        walls = crowded | (block_counts(walls, footprint(2, "circle"), "alive") <= 2) if number < 4 else crowded
        assert np.array_equal(made[number + 1], walls)
    assert np.array_equal(cavegen.generate("roguebasin", connect="none", seed=5).walls, walls)


def test_the_input_is_untouched_and_a_settled_map_ends_early():
    blinker = drawn("...../...../.###./...../.....")
    assert np.array_equal(evolve(blinker, steps=10**15 + 1), blinker.T)
    assert not np.shares_memory(evolve(blinker, steps=0), blinker)
    assert blinker[2, 1]


@pytest.mark.parametrize(
    ("text", "same"),
    [
        *((text, "B3/S23") for text in ["b3/s23", "B3S23", "S23/B3", "B3/23", "23/3", "B3/S32", "Life", " B3 / S23 "]),
        *((text, "B2/S") for text in ["/2", "B2"]),
        ("3/23", "B23/S3"),
        ("b2/s013v", "B2/S013V"),
        ("R5,C0,M1,S34..58,B34..45,NM", "R5,C2,S33-57,B34-45"),
        ("5,34,45,34,58", "R5,C2,S33-57,B34-45"),
        ("R1,C0,M0,S2..3,B3..3,NM", "B3/S23"),
    ],
)
def test_spellings_of_one_rule(text, same):
    assert parse_rule(text) == parse_rule(same) == parse_rule(str(parse_rule(text)))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("B2/S34H", "hexagonal"), ("345/2/4", "Generations"), ("B2/S345/C4", "Generations"), ("B2-a/S12", "Hensel"),
        ("MAPAAAA", "MAP"), ("W30", "one-dimensional"), ("WireWorld", "named table"), ("B9/S", "8 neighbours"),
        ("B5/S1V", "4 neighbours"), ("R2,C3,M1,S1..2,B3..4,NM", "Generations"), ("R2,C0,M1,S1..2,B3..4,NH", "NH"),
        ("R501,C0,M1,S1..2,B3..4,NM", "radius"), ("R2,C0,M1,S5..2,B3..4,NM", "backwards"), ("3", "Cannot read"),
    ],
)  # fmt: skip
def test_other_rules_are_refused_by_name(text, cause):
    with pytest.raises(CavegenError, match=cause):
        evolve([[0]], text)


@pytest.mark.parametrize(
    "arguments", [([0, 1],), ([[0, 2]],), ([[0], [0, 1]],), ([["#"]],), ([[0]], "B3/S23", -1), ([[0]], None)]
)
def test_bad_arguments_are_refused(arguments):
    with pytest.raises(CavegenError):
        evolve(*arguments)


def test_a_blinker_counts_as_settled_under_any_neighbourhood():
    empty = np.zeros((5, 9), bool)
    assert cavegen.evolve(empty, "B0/SV", 10**18 + 1).all()
    assert not cavegen.evolve(empty, "B0/SV", 10**18).any()
