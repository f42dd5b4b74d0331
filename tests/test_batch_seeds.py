"""Seeds as text: typed, in file names, and in the table."""

import csv
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cavegen
from cavegen import CavegenError
from cavegen.bulk.batch import run_batch
from cavegen.bulk.seeds import path_for, seeds_of


@pytest.mark.parametrize(
    ("text", "seeds"),
    [
        ("1..3", [1, 2, 3]),
        (" -2 .. 0 ", [-2, -1, 0]),
        ("7, 42,5..7,", [7, 42, 5, 6]),
        ("1\r\n\r\n2\r\n", [1, 2]),
        ("deep mine,level 2", ["deep mine", "level 2"]),
        (f"{2**70}..{2**70 + 1}", [2**70, 2**70 + 1]),
        ([42, "42", "x"], [42, "x"]),
    ],
)
def test_seeds_are_read(text, seeds):
    assert seeds_of(text) == seeds


@pytest.mark.parametrize(
    "text",
    ["", ",", "1-100", "1:100", "1...9", "1..", "..9", "9..1", "1 2 3", "1;2", "1..10,000", f"0..{10**30}", 5, [None]],
)
def test_a_slip_is_not_taken_for_a_seed(text):
    with pytest.raises(CavegenError):
        seeds_of(text)


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(["..", ".", ",", "-", " ", "1", "09", "\n", "٣", "²", "a", "\0", "\udc80"]), max_size=6)
)
def test_any_text_gives_seeds_or_a_message(parts):
    with suppress(CavegenError):
        seeds = seeds_of("".join(parts))
        assert len(set(seeds)) == len(seeds) > 0


@given(st.lists(st.text(min_size=1) | st.integers() | st.text("aA./\\-+ 0", min_size=1, max_size=3), min_size=1))
def test_each_seed_has_a_plain_file_of_its_own_in_the_folder(given_seeds):
    with suppress(CavegenError):
        paths = [path_for("maps/{seed}.txt", seed) for seed in seeds_of(given_seeds)]
        assert len({path.name.lower() for path in paths}) == len(paths)
        assert all(path.parent == Path("maps") and path.name.isascii() and len(path.name) < 80 for path in paths)


def test_awkward_seeds_stay_text_in_the_table_and_in_their_folder(tmp_path):
    cells = {
        "=1+1": "'=1+1", "@SUM(A1)": "'@SUM(A1)", "+x": "'+x", "-x": "'-x", "1/2": "'1/2", "1e5": "'1e5",
        "007": "'007", "March 3": "'March 3", "true": "'true", "../up": "'../up", 2**64: f"'{2**64}", -5: "-5",
        'a,"b";\nc': 'a,"b";\nc', "con": "con", "Mine": "Mine", "mine": "mine", "洞窟": "洞窟", "x" * 500: "x" * 500,
        "{seed}": "'{seed}",
    }  # fmt: skip
    for finished in (0, len(cells)):
        batch = run_batch(cavegen.Recipe(width=20, height=12), list(cells), tmp_path / "maps/{seed}.json")
        assert batch.skipped == finished
        with batch.table.open(encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file))
        assert [row["seed"] for row in rows] == list(cells.values())
        assert [cavegen.load(tmp_path / "maps" / row["file"]).seed for row in rows] == list(cells)
        assert not any(row["file"][0] in "=+-@" or row["file"] == "con.json" for row in rows)
    assert [path.name for path in tmp_path.iterdir()] == ["maps"]


@pytest.mark.parametrize("seed", ["\udc80", "\0", "", 10**5000], ids=["surrogate", "null", "empty", "huge"])
def test_the_strangest_seeds_are_made_or_refused(tmp_path, seed):
    with suppress(CavegenError):
        batch = run_batch(cavegen.Recipe(width=20, height=12), [seed], tmp_path / "{seed}.txt")
        assert batch.kept == seeds_of([seed])
