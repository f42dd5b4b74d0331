"""Whatever is wrong in a whole level, a drawing or a sheet, it is read or gets a CavegenError, and nothing is lost."""

import os
import random
import re
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scenes import TWO_ROOMS, own_project, own_scene
from tilemaps import level_cave, sample_cave

import cavegen
from cavegen import CavegenError, Tileset
from cavegen.formats import FORMATS
from cavegen.model.art import LAYOUTS

TRIALS = int(os.environ.get("CAVEGEN_TRIALS", "1"))
ODD = ["", "0", "1", "-1", "2.5", "70", "1e308", "null", "true", "x", '"x"', "9" * 9, "9" * 30, "[]", "{}"]


def damaged(text, chance, count):
    """Texts with one or two words changed. Tiles and rules are most of a file, so each kind of place has one lot."""
    tokens, kinds = re.findall(r"-?\w+|\W", text), {}
    for place, token in enumerate(tokens):
        if token[-1].isalnum():
            kinds.setdefault(re.sub(r"\d", "", "".join(tokens[max(0, place - 6) : place]))[-40:], []).append(place)
    lots = [*kinds.values()]
    for _ in range(count):
        changed = list(tokens)
        for _ in range(chance.randint(1, 2)):
            changed[chance.choice(chance.choice(lots))] = chance.choice([*ODD, tokens[chance.choice(lots)[0]]])
        yield "".join(changed)


def use(cave, folder, chance):
    """A cave that was read is sound, so all else takes it."""
    assert not any(cave.is_wall(x, y) for _, x, y in cave.things)
    assert not any(cave.is_wall(x, y) for door in cave.doors for x, y in door.cells)
    assert not cave.has_room or cave.positions[cave.exit[::-1]]
    cave.save(folder / f"other.{chance.choice(['tmx', 'tscn', 'ldtk', 'json', 'svg', 'png'])}", tile_size=4)


@pytest.mark.parametrize("trial", range(TRIALS))
@pytest.mark.parametrize("name", ["json", "tmx", "tmj", "tscn", "ldtk"])
def test_a_damaged_level_is_read_changed_and_added_to_or_else_refused(tmp_path, name, trial):
    chance, path, small = random.Random(f"{name} {trial}"), tmp_path / f"a.{name}", sample_cave(width=9, height=8)
    steps = [
        lambda: use(cavegen.load(path), tmp_path, chance),
        lambda: cavegen.repair(cavegen.load(path), passage=3).save(path),
        *[lambda: small.save(path, into=True)] * FORMATS[name].takes_into,
    ]
    taken = 0
    for cave, count in ((level_cave(), 8), (small, 12)):
        cave.save(path, tile_size=4, tiling=chance.choice(["blob", "corner"]))
        for text in damaged(path.read_text("utf-8"), chance, count):
            for step in steps:
                path.write_text(text, "utf-8")
                try:
                    step()
                    taken += 1
                except CavegenError:
                    assert path.read_text("utf-8") == text
    assert taken


@pytest.mark.parametrize("trial", range(TRIALS))
def test_a_scene_with_a_damaged_tile_set(tmp_path, trial):
    chance, path, tile_set = random.Random(trial), own_project(tmp_path) / "a.tscn", tmp_path / "own.tres"
    for text in damaged(tile_set.read_text(), chance, 25):
        tile_set.write_text(text)
        path.write_text(own_scene(TWO_ROOMS))
        with suppress(CavegenError):
            cavegen.repair(cavegen.load(path), min_region=0).save(path)
        with suppress(CavegenError):
            sample_cave(width=12, height=10).save(path, into=True)
        assert 'name="Camera"' in path.read_text()


@pytest.mark.parametrize("trial", range(TRIALS))
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "The vault\nxxxxx\nx@+>x\nxxxxx\n"),
        ("a.tsv", "\t0\t1\t2\n0\t1\t1\t1\n1\t1\t0\t1\n"),
        ("a.csv", "7,7,7\n7,-1,5\n7,7,7\n"),
        ("a.cve", "2 3\n1 1 1\n1 0 1\n"),
        ("a.map", "type octile\nheight 2\nwidth 3\nmap\n@@T\n@.G\n"),
        ("a.json", '[[1, 1, 1], [1, 0, 2], ["#", ".", true]]'),
    ],
)
def test_a_damaged_drawing_with_any_options(tmp_path, name, text, trial):
    chance, loaded = random.Random(f"{name} {trial}"), 0
    for changed in damaged(text, chance, 200):
        (tmp_path / name).write_text(changed)
        options = {key: chance.choice([None, None, "x", "+,", "1", "5..9", "9" * 30, "-"]) for key in ("wall", "floor")}
        with suppress(CavegenError):
            cave = cavegen.load(tmp_path / name, invert=chance.random() < 0.3, **options)
            assert not cave.has_room or cave.positions[cave.exit[::-1]]
            loaded += 1
    assert loaded < 200


@pytest.mark.parametrize("trial", range(TRIALS))
def test_any_image_is_a_mask_and_a_sheet_or_is_refused(tmp_path, trial):
    chance, dice, path = random.Random(trial), np.random.default_rng(trial), tmp_path / "a.png"
    cave, taken = sample_cave(width=12, height=10), 0
    for _ in range(100):
        rows, columns = chance.choice([(1, 1), (1, 2), (3, 2), (4, 4), (6, 8), (4, 12), (5, 11), (3, 5), (12, 16)])
        side, colors = chance.choice([1, 2, 3, 8]), dice.integers(0, 2, (chance.randint(1, 3), 4), np.uint8) * 255
        pixels = colors[dice.integers(0, len(colors), (rows * side, columns * side))]
        Image.fromarray(pixels).convert(chance.choice(["1", "L", "LA", "P", "RGB", "RGBA"])).save(path)
        with suppress(CavegenError):
            wall, cell_size = chance.choice([None, "black", "clear", "#f00"]), chance.choice([None, side, 5])
            assert cavegen.load(path, wall=wall, cell_size=cell_size).width == columns * side // (cell_size or 1)
            taken += 1
        with suppress(CavegenError):
            tileset = Tileset.load(Path(path), chance.choice([None, *LAYOUTS]))
            assert cave.look(tileset=tileset).layers[0].tiles.max() < tileset.count * 2 + 47
            taken += 1
    assert 0 < taken < 200
