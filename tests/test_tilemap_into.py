"""`--into`: a cave goes into someone's file, a second one replaces it, and all else stays."""

import json
import os
import random
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from test_tiled_export import own_tsx
from test_tilemap_levels import HIDDEN, picture_of
from test_tilemap_repair import FURNISHED, assert_tiles_follow_rules
from tilemaps import assert_same_level, assert_sound_project, level_cave, run_tiled, sample_cave, tiled_map

import cavegen
from cavegen import CavegenError

TRIALS = int(os.environ.get("CAVEGEN_TRIALS", "1"))
TILED = [
    "csv.tmx",
    "gzip.tmx",
    "xml-tiles.tmx",
    "infinite-zlib.tmx",
    "groups.tmx",
    "group-array.tmj",
    "infinite-base64.tmj",
]


def backups(folder):
    return sorted(path.name for path in Path(folder).rglob("*.bak*"))


def assert_put_in(path, cave):
    loaded = cavegen.load(path)
    assert_same_level(loaded.replace(things=loaded.things[: len(cave.things)]), cave)  # the user's own come last


@pytest.mark.parametrize("name", [*TILED, "auto-layers-basic.ldtk", "all-features.ldtk"])
def test_a_second_cave_replaces_the_first_and_leaves_no_trace(kit, samples, program, name):
    path, first, second = kit / name, level_cave(), sample_cave(width=44, height=30)
    layer = {"group-array.tmj": "Tile Layer 1=1-8", "groups.tmx": "tile-3", "infinite-zlib.tmx": "Ground"}.get(
        name, "Tile Layer 1"
    )
    old, theirs = path.read_text(), None if name.endswith("ldtk") else cavegen.load(path, layer=layer).walls
    for cave in (first, second, first):
        cave.save(path, into=True)
        assert_put_in(path, cave)
        text = path.read_text()
        cave.save(path, into=True)
        assert path.read_text() == text
    assert backups(kit) == []
    if theirs is None:
        project, before = json.loads(text), json.loads(old)
        assert_sound_project(project, samples)
        for level, earlier in zip(project["levels"], before["levels"], strict=False):
            assert all(each in level["layerInstances"] for each in earlier["layerInstances"])
            assert level | {"layerInstances": 0} == earlier | {"layerInstances": 0}
        assert all(each in project["defs"][kind] for kind, defs in before["defs"].items() for each in defs)
    else:
        assert cavegen.load(path, layer=layer).walls.sum() == theirs.sum()
        kept = [
            line
            for line in old.splitlines()
            if not re.search(r'width"?[=:]|"height"|next|^[\d\s,\]]+$|"data"|^\s*<tile|^\s*[]}{]|^\s*\S{60}', line)
        ]
        assert {line.rstrip(",") for line in kept} <= {line.rstrip(",") for line in text.splitlines()}
        if name != "infinite-base64.tmj":  # whose tileset is missing
            run_tiled(kit, program("tiled"), "--export-map", "tmx", path, kit / "again.tmx")
            assert_put_in(kit / "again.tmx", first)


def test_ldtk_uses_the_projects_own_intgrid_and_rules(kit):
    path, cave = kit / "auto-layers-basic.ldtk", sample_cave()
    path.write_text(re.sub('"worldLayout": "\\w+"', '"worldLayout": "Free"', path.read_text()))
    old = json.loads(path.read_text())
    cave.save(path, into=True)
    project = json.loads(path.read_text())
    assert project["defs"]["tilesets"] == old["defs"]["tilesets"]
    assert not list(kit.glob("*.png"))
    grid = project["levels"][1]["layerInstances"][-1]
    assert (grid["__identifier"], grid["intGridCsv"]) == ("IntGrid_layer", cave.walls.ravel().tolist())
    assert project["levels"][1]["worldX"] >= old["levels"][0]["worldX"] + old["levels"][0]["pxWid"]
    assert_tiles_follow_rules(path.read_text())


@pytest.mark.parametrize("suffix", ["tmx", "tmj"])
def test_tiled_uses_the_maps_own_terrains(program, tmp_path, suffix):
    rock, water = own_tsx(tmp_path / "art"), tmp_path / "art/water.tsx"
    water.write_text(
        rock.read_text().replace('name="rock"', 'name="Water"').replace('<tile id="47" type="floor"/>', "")
    )
    embedded = water.read_text().replace("<tileset", '<tileset firstgid="49"').replace("img/", "art/img/")
    (tmp_path / "a.tmx").write_text(
        tiled_map(
            "/".join(["." * 44] * 30), name="decor", tileset=f'<tileset firstgid="1" source="art/rock.tsx"/>{embedded}'
        )
    )
    path = tmp_path / f"b.{suffix}"
    run_tiled(tmp_path, program("tiled"), "--export-map", {"tmj": "json"}.get(suffix, suffix), tmp_path / "a.tmx", path)
    sample_cave(width=44, height=30, fill=0.4).save(path, into=True)
    assert not list(tmp_path.glob("*.png"))
    (cave := level_cave(biomes=[])).save(path, into=True)
    assert_put_in(path, cave)
    run_tiled(tmp_path, program("tmxrasterizer"), *HIDDEN, path, tmp_path / "seen.png")
    sheets = {"rock": cavegen.Tileset.load(rock), "water": cavegen.Tileset.load(rock)}
    assert (
        np.abs(np.asarray(Image.open(tmp_path / "seen.png").convert("RGB")) - picture_of(cave, sheets=sheets)).max()
        <= 2
    )


def test_a_terrain_that_is_no_rock_or_has_no_image_is_not_drawn_with(cli, tmp_path):
    tsx = own_tsx(tmp_path / "art")
    text = tiled_map("..", name="decor", tileset='<tileset firstgid="1" source="art/rock.tsx"/>')
    for edit, said in ((('<wangcolor name="rock"', '<wangcolor name="road"'), False), (("rock.png", "gone.png"), True)):
        Path("a.tmx").write_text(text)
        tsx.write_text((whole := tsx.read_text()).replace(*edit))
        assert ("cannot be used" in cli("generate", "--size", "20x12", "--into", "a.tmx").stderr) == said
        assert "stone-blob-16" in Path("a.tmx").read_text()
        tsx.write_text(whole)


def test_the_users_layers_objects_and_properties_stay(cli):
    Path("a.tmx").write_text(FURNISHED.replace("name='music'", "name='seed'"))
    said = cli("generate", "--size", "20x12", "--seed", 1, "--into", "a.tmx").stderr
    assert all(words in said for words in ("grew from 10x7 to 20x12", "its own spawn", "Put the cave into a.tmx"))
    assert "--size 20x12" in cli("generate", "--size", "14x10", "--seed", 2, "--theme", "ice", "--into", "a.tmx").stderr
    root = ElementTree.parse("a.tmx").getroot()
    assert [each.get("name") for each in root if "layer" in each.tag] == ["floor", "cave walls", "walls", "decor"]
    assert [each.get("source") or each.get("name") for each in root.iter("tileset")] == ["my.tsx", "ice-blob-16"]
    text = Path("a.tmx").read_text()
    assert FURNISHED[FURNISHED.index("<objectgroup") : -len("</map>\n")] in text
    assert "<property name='seed' value='x.ogg' />" in text
    assert np.array_equal(cavegen.load("a.tmx").walls, cavegen.generate(width=14, height=10, seed=2).walls)
    assert backups(".") == []


def edit_tiled(saved, what):
    layers = {layer["name"]: layer for layer in saved["layers"]}
    mine = {"id": saved["nextobjectid"], "name": "mine", "x": 1, "y": 1}
    saved["nextobjectid"] += 1
    layers["things"]["objects"].append(mine)
    layers["walls"] |= {"name": "Rocks", "opacity": 0.5}
    layers["floor"]["data"][5] += what == "tile"
    layers["things"]["objects"][0]["x"] += what == "object"


def edit_ldtk(project, what):
    layers = {layer["__identifier"]: layer for layer in project["levels"][0]["layerInstances"]}
    entities = layers["things"]["entityInstances"]
    entities.append(entities[-1] | {"iid": "mine"})
    layers["walls"]["intGridCsv"][5] -= what == "tile"
    entities[0]["px"][0] += what == "object"


@pytest.mark.parametrize(("suffix", "edit"), [("tmj", edit_tiled), ("ldtk", edit_ldtk)])
@pytest.mark.parametrize("what", ["nothing of ours", "tile", "object"])
def test_a_backup_is_made_only_if_our_own_part_was_edited(cli, suffix, edit, what):
    cli("generate", "grotto", "--size", "40x24", "--seed", 1, "--into", path := Path(f"a.{suffix}"))
    edit(content := json.loads(path.read_text()), what)
    path.write_text(text := json.dumps(content))
    for seed in (2, 3):
        cli("generate", "--size", "40x24", "--seed", seed, "--into", path)
    assert backups(".") == [f"{path}.bak"] * (what != "nothing of ours")
    assert what == "nothing of ours" or Path(f"{path}.bak").read_text() == text
    assert '"mine"' in path.read_text()
    assert suffix == "ldtk" or '"name": "Rocks"' in path.read_text()
    assert np.array_equal(cavegen.load(path).walls, cavegen.generate(width=40, height=24, seed=3).walls)


@pytest.mark.parametrize("name", ["full.tmx", "full.tmj", "full.ldtk", "corner.tmx"])
def test_a_map_of_the_first_release_takes_a_new_cave(tmp_path, name):
    path = Path(shutil.copy(Path(__file__).parent / "stored/0.1.0/caves" / name, tmp_path))
    (cave := sample_cave()).save(path, into=True)
    text = path.read_text()
    cave.save(path, into=True)
    assert path.read_text() == text
    assert_same_level(cavegen.load(path), cave)
    assert backups(tmp_path) == [f"{name}.bak"]  # it has no ledger to tell whether it was edited


def test_a_layer_added_to_a_map_of_the_first_release_is_the_users_whatever_its_name(tmp_path):
    mine = '<objectgroup id="9" name="rooms"/></map>'
    text = (Path(__file__).parent / "stored/0.1.0/caves/full.tmx").read_text("utf-8")
    (tmp_path / "a.tmx").write_text(text.replace("</map>", mine), "utf-8")
    sample_cave().save(tmp_path / "a.tmx", into=True)
    assert mine in (tmp_path / "a.tmx").read_text("utf-8")


def test_a_later_edit_of_the_cave_still_follows_the_projects_own_rules(kit):
    path = kit / "auto-layers-basic.ldtk"
    (theirs,) = json.loads(path.read_text())["defs"]["layers"]
    level_cave().save(path, into=True)
    (cave := cavegen.reroll(cavegen.load(path), (3, 3, 35, 22), seed=1)).save(path)
    assert_same_level(cavegen.load(path), cave)
    project = json.loads(path.read_text())
    assert theirs in project["defs"]["layers"]
    for level in project["levels"]:  # our own rules only come near what we draw
        level["layerInstances"] = [each for each in level["layerInstances"] if each["layerDefUid"] == theirs["uid"]]
    assert_tiles_follow_rules(json.dumps(project))


def test_a_furnished_level_is_still_the_users(kit):
    path = kit / "auto-layers-basic.ldtk"
    mine = cavegen.furnish(cavegen.repair(cavegen.load(path)), "flooded", seed=1)
    mine.save(path)
    sample_cave().save(path, into=True)
    assert np.array_equal(cavegen.load(path, layer="AutoLayer").terrain, mine.terrain)


def test_a_project_whose_levels_have_files_of_their_own(kit):
    path = kit / "auto-layers-basic.ldtk"
    path.write_text(path.read_text().replace('"externalLevels": false', '"externalLevels": true'))
    for cave in (level_cave(), sample_cave()):
        cave.save(path, into=True)
        assert_same_level(cavegen.load(path), cave)
    assert (backups(kit), (kit / "auto-layers-basic/cave.ldtkl").exists()) == ([], True)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.png", "x", "tmx, tmj"),
        ("a.tmx", "<map", "not a valid Tiled map"),
        ("a.json", '{"walls": ["#"]}', "not a valid Tiled map"),
        ("a.ldtk", "{}", "not a valid LDtk"),
        ("a.tmx", tiled_map("..").replace('tileheight="16"', 'tileheight="8"'), "16x8"),
        ("a.tmx", tiled_map("..").replace("orthogonal", "isometric"), "isometric"),
        (
            "a.tmx",
            tiled_map("..", '<properties><property name="cavegen" type="int" value="1"/></properties>'),
            "Rename",
        ),
    ],
)
def test_a_file_that_cannot_take_a_cave_is_left_alone(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(CavegenError, match=message):
        sample_cave().save(tmp_path / name, into=True)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {name: text}


@pytest.mark.parametrize("trial", range(3 * TRIALS))
def test_any_run_of_caves_and_edits_loads_back(kit, samples, trial):
    chance = random.Random(trial)
    path = (
        kit / [chance.choice(TILED[3:]), "all-features.ldtk", f"new.{chance.choice(['tmx', 'tmj', 'ldtk'])}"][trial % 3]
    )
    for _ in range(3):
        size = {"width": chance.randrange(40, 50), "height": chance.randrange(28, 34), "seed": chance.randrange(99)}
        cave = chance.choice([level_cave, sample_cave])(**size)
        cave.save(path, into=True, tiling=chance.choice(["blob", "blob", "corner"]), theme=chance.choice([None, "ice"]))
        assert_put_in(path, cave)
        if path.suffix == ".ldtk":
            assert_sound_project(json.loads(path.read_text()), samples)
    assert backups(kit) == []
    cave = cavegen.reroll(cavegen.load(path), (5, 5, 25, 18), seed=trial)
    cave.save(path)
    assert_same_level(cavegen.load(path), cave)
