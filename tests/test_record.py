"""A saved cave loads back whole: terrain, biomes, rooms, doors, and things with their properties."""

import json

import numpy as np
import pytest

import cavegen
from cavegen import CavegenError, Thing
from cavegen.cave import cave_of, draft_of
from cavegen.model.draft import Draft
from cavegen.model.layers import Area
from cavegen.model.rooms import Door, PlacedRoom


def level():
    walls = np.ones((6, 70), bool)
    walls[1:-1, 1:-1] = False
    y, x = np.indices(walls.shape)
    key = Thing("red key", 3, 2, {"color": "red"})
    things = [("bat", 2, 2), key, Thing("chest", 4, 4, {"gold": 50, "loot": ["é", 0.5, True]}, solid=True)]
    terrain = {"water": (x == 66) & ~walls, "lava": (x == 9) & (y == 1), "ore": y == 0}
    draft = draft_of(cavegen.Cave(walls, spawn=(1, 1), things=things).replace(terrain=terrain))
    return cave_of(
        draft.replace(
            biomes=(Area("high", draft.grid.pack(x < 30)), Area("deep", draft.grid.pack(x >= 30))),
            rooms=(PlacedRoom("throne", 40, 1, 5, 4, turns=1, mirrored=True),),
            door_marks=(Door("red", ((20, 1), (20, 2)), key), Door("hidden", ((50, 3),), None)),
            origin=(-5, 7),
        )
    )


def facts(cave):
    return {
        **{name: getattr(cave, name).tolist() for name in ("walls", "rock", "terrain", "biome")},
        **{name: getattr(cave, name) for name in ("terrain_names", "biome_names", "rooms", "doors", "spawn", "exit")},
        "things": [(*thing, thing.properties, thing.solid) for thing in cave.things],
        "keys": [door.key and door.key.properties for door in cave.doors],
        "origin": draft_of(cave).origin,
    }


def edited(tmp_path, change):
    level().save(path := tmp_path / "a.json")
    change(content := json.loads(path.read_text()))
    path.write_text(json.dumps(content))
    return cavegen.load(path)


@pytest.mark.parametrize("suffix", ["json", "png", "tmx", "tmj", "ldtk"])
def test_a_level_loads_back_whole(suffix, tmp_path):
    level().save(tmp_path / f"a.{suffix}", tile_size=8)
    assert facts(cavegen.load(tmp_path / f"a.{suffix}")) == facts(level())


@pytest.mark.parametrize("preset", cavegen.cave_presets())
def test_every_preset_loads_back_whole(preset, tmp_path):
    (cave := cavegen.generate(preset, seed=1)).save(tmp_path / "a.json")
    assert facts(again := cavegen.load(tmp_path / "a.json")) == facts(cave)
    assert again.recipe == cave.recipe


def test_no_field_of_the_draft_is_forgotten():
    stored = "floor recipe seed design origin earlier_repair covers biomes rooms placed"
    stored += " door_marks spawn_mark exit_mark thing_marks"
    worked_out_again = "pins plot natural marks_last levels scaffold dues grounds unlaid stand_in picky"
    of_the_file_itself = "source"
    assert set(Draft.__struct_fields__) == {*stored.split(), *worked_out_again.split(), of_the_file_itself}


def test_json_spells_layers_for_a_game_to_read(tmp_path):
    level().save(tmp_path / "a.json")
    content = json.loads((tmp_path / "a.json").read_text())
    assert content["version"] == 2
    assert content["terrain_names"][content["terrain"][1][9]] == "lava"
    assert content["biome_names"][content["biome"][0][30]] == "deep"
    assert content["things"] == [["bat", 2, 2], ["red key", 3, 2], ["chest", 4, 4]]


def test_edited_walls_win_over_terrain_and_doors(tmp_path):
    def wall_up(content):
        content["walls"][1] = "#" * 9 + "." + "#" * 60

    cave = edited(tmp_path, wall_up)
    assert cave.terrain[1].tolist() == [1] * 9 + [0] + [1] * 60
    assert [door.name for door in cave.doors] == ["hidden"]


@pytest.mark.parametrize(
    "damage",
    [
        {"terrain": [[0]]},
        {"terrain": "not base64"},
        {"terrain": [[9] * 70] * 6},
        {"biome": [[-1] * 70] * 6},
        {"footings": ["open"]},
        {"biome_names": ["lava", "deep"]},
        {"details": [{"thing": 3}]},
        {"rooms": [{"name": "hall"}]},
        {"rooms": [{"name": "hall", "x": "1", "y": 1, "width": 1, "height": 1}]},
    ],
)
def test_a_damaged_record_is_refused(damage, tmp_path):
    with pytest.raises(CavegenError, match="stored"):
        edited(tmp_path, lambda content: content.update(damage))


def test_properties_that_no_file_can_hold_are_refused(tmp_path):
    with pytest.raises(CavegenError, match="properties"):
        cavegen.Cave([[0, 0]], things=[Thing("pet", 0, 0, {"brain": print})]).save(tmp_path / "a.json")
