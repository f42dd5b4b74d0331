"""Whatever a recipe, a rule or a plain map holds, it loads or gets a CavegenError."""

import random
import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cavegen
from cavegen import CavegenError, Recipe
from cavegen.automaton.rules import parse_rule

RICH = Recipe(
    width=24, height=16, steps=2, noise={}, gradient={}, then=[{"steps": 1, "rule": "B3/S23"}], entrances=["top"],
    things=[{"name": "gem"}], rooms=[{"plan": "..\n..", "at": (3, 3)}], sketch="S?\n?E",
)  # fmt: skip
SCRAPS = [
    b"-1",
    b"0",
    b"1e999",
    b"nan",
    b"null",
    b"true",
    b'""',
    b"[]",
    b"{}",
    b"[[]]",
    b"9" * 30,
    b"\0",
    b"\xff",
    b"\n",
]
SCRAPS += [b"9" * 5000, b",", b"[1, 2, 3]", b'"\\ud800"', b"1979-05-27", b"0.5", b'"#"', b"\xc2\xb2"]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-3, 30) | st.floats() | st.sampled_from(["", "top", "?", "a\0.txt", 2**70]),
    lambda values: (
        st.lists(values, max_size=3)
        | st.dictionaries(st.sampled_from(["scale", "plan", "name", "at", "steps", "shape", "data", "rule"]), values)
    ),
    max_leaves=4,
)


def mutated(data, chance):
    tokens = re.findall(rb'"[^"\n]*"|[\w.]+|.', data, re.DOTALL)
    for _ in range(chance.randint(1, 3)):
        place = chance.randrange(len(tokens))
        tokens[place] = chance.choice([b"", chance.choice(tokens), tokens[place] * 2, *chance.sample(SCRAPS, 3)])
    return b"".join(tokens)


@pytest.mark.parametrize("suffix", ["txt", "csv", "grid", "json", "npy", "toml"])
def test_damaged_files(suffix, tmp_path):
    path, chance, loaded = tmp_path / f"file.{suffix}", random.Random(suffix), 0
    (RICH if suffix == "toml" else cavegen.generate(RICH, seed=1)).save(path)
    original = path.read_bytes()
    for _ in range(1000):
        path.write_bytes(mutated(original, chance))
        with suppress(CavegenError):
            cave = cavegen.generate(path, seed=1) if suffix == "toml" else cavegen.load(path)
            assert not cave.has_room or cave.positions[cave.exit[::-1]]
            loaded += 1
    assert 0 < loaded < 1000


@settings(max_examples=1500)
@given(st.dictionaries(st.sampled_from(Recipe.__struct_fields__), VALUES, min_size=1, max_size=2))
def test_any_values_for_fields(fields):
    with suppress(CavegenError):
        cave = cavegen.generate(**{"width": 20, "height": 12, "seed": 1, **fields})
        assert cave.walls.shape == cave.recipe.shape


def test_damaged_rules():
    chance, alphabet = random.Random(1), "BSRCMNV/,.-0123456789 ²٣"
    for _ in range(20_000):
        text = list(chance.choice(["B36/S23V", "R2,C0,M1,S13..25,B13..24,NM", "R3,C2,S0,7-12,B9", "5,34,45,34,58"]))
        for _ in range(chance.randint(1, 3)):
            text[chance.randrange(len(text))] = chance.choice(alphabet) * chance.choice([0, 1, 1, 2, 5000])
        with suppress(CavegenError):
            rule = parse_rule("".join(text))
            assert parse_rule(str(rule)) == rule
