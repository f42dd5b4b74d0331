"""The real Godot loads each kind of scene that we write, and runs the add-on."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import programs
import pytest
from PIL import Image
from scenes import CLIFF, TWO_ROOMS, cells_in, complaints, own_project, own_scene, use_addon
from screen import Screen
from tilemaps import AWKWARD, assert_same_level, awkward_cave, cells, level_cave, sample_cave

import cavegen
from cavegen import CavegenError
from cavegen.plugins.godot_install import install
from cavegen.render.picture import drawn

KINDS = ("plain", "corner", "level", "level-corner", "side", "wrapping", "own-sheet", "text", "into", "repaired")
SEED = '$(touch x) `y` "z" \\ %PATH% 洞'


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    """For each kind: the cave, the options of its look, what Godot found, and the project."""
    folder = own_project(tmp_path_factory.mktemp("godot") / "game")
    sheet = {"tileset": folder.parent / "sheet.png", "layout": "blob"}
    colors = np.arange(48).reshape(6, 8, 1) * [5, 3, 2] + [0, 40, 0]
    Image.fromarray(colors.astype(np.uint8).repeat(16, 0).repeat(16, 1)).save(sheet["tileset"])
    caves = {
        "plain": (sample_cave(), {}),
        "corner": (sample_cave(), {"tiling": "corner", "tile_size": 9}),
        "level": (level_cave(), {}),
        "level-corner": (level_cave(seed=4), {"tiling": "corner", "tile_size": 8}),
        "side": (cavegen.generate("shafts", seed=2, width=32, height=40), {"tile_size": 8}),
        "wrapping": (sample_cave(edges="wrap", border=1), {}),
        "own-sheet": (sample_cave(), sheet),
        "text": (awkward_cave("".join(AWKWARD)), {}),
    }
    for name, (cave, options) in caves.items():
        cave.save(folder / f"{name}.tscn", **options)
    (folder / "into.tscn").write_text(own_scene())
    level_cave().save(folder / "into.tscn", into=True)
    sample_cave(connect="none", fill=0.52).save(folder / "repaired.tscn")
    (repaired := cavegen.repair(cavegen.load(folder / "repaired.tscn"), connect="tunnel")).save(
        folder / "repaired.tscn"
    )
    caves |= {"into": (level_cave(), {}), "repaired": (repaired, {})}
    jobs = [
        {"name": name, "width": cave.width, "height": cave.height, "tile": options.get("tile_size", 16)}
        | {"terrain": {"plain": 0, "into": CLIFF}.get(name, -1), "lit": name in KINDS[:2]}
        for name, (cave, options) in caves.items()
    ]
    (folder / "jobs.json").write_text(json.dumps(jobs))
    shutil.copy(Path(__file__).with_name("scene_check.gd"), folder)
    programs.run("godot", folder.parent, "--headless", "--path", folder, "--import")
    flags = "--rendering-driver opengl3 --audio-driver Dummy --resolution 64x64 --quit-after 20000 -s scene_check.gd"
    with Screen(folder) as screen:
        output = programs.run("godot", folder.parent, "--path", folder, *flags.split(), DISPLAY=screen.display).stdout
    assert not complaints(output), output
    results = json.loads((folder / "results.json").read_text("utf-8"))
    return {name: (*caves[name], results[name], folder) for name in caves}


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind not in ("into", "own-sheet")])
def test_godot_draws_our_picture(seen, kind):
    cave, options, _, folder = seen[kind]
    theirs = np.asarray(Image.open(folder / f"{kind}.shot").convert("RGB"), int)
    errors = np.abs(theirs - drawn(cave.look(**options)))
    # Godot's importer recolours pixels that are nearly clear, and it blends with other rounding.
    assert errors.max() <= 12
    assert errors.mean() < 0.3


@pytest.mark.parametrize("kind", KINDS)
def test_walls_doors_and_solid_things_block_and_an_agent_gets_to_the_exit(seen, kind):
    cave, _, found, _ = seen[kind]
    blocked = cave.walls.copy()
    for x, y in (cell for door in cave.doors for cell in door.cells):
        blocked[y, x] = True
    for thing in cave.things:
        blocked[thing.y, thing.x] |= thing.solid
    assert np.array_equal(np.reshape(found["blocked"], blocked.shape), blocked)
    x, y = (int(place + 0.1) for place in cave.to_pixels(cave.spawn, 1))
    walls = np.flatnonzero(cave.walls[y - 1 : y + 1].any(axis=0))
    assert found["stops"] == pytest.approx([walls[walls < x].max() + 1, walls[walls > x].min()], abs=0.05)
    assert found["left"] < 1 or cave.wrap  # whose way may lead over the edge


@pytest.mark.parametrize("kind", KINDS)
def test_tiles_and_nodes_say_what_they_are(seen, kind):
    cave, _, found, _ = seen[kind]
    assert found["shapes"]
    assert found["keys"] == [[door.key.x, door.key.y] for door in cave.doors if door.key]
    assert found["things"] == [[thing.name, thing.properties.get("gold", 0)] for thing in cave.things]
    named = {f"{x},{y}": cave.terrain_names[number] for (y, x), number in np.ndenumerate(cave.terrain) if number}
    assert found["terrains"] == named or kind == "into"


@pytest.mark.parametrize("kind", KINDS[:2])
def test_rock_casts_shadows(seen, kind):
    cave, options, _, folder = seen[kind]
    size = options.get("tile_size", 16)
    lit = np.asarray(Image.open(folder / f"{kind}-lit.shot").convert("L"))[size // 2 :: size, size // 2 :: size] > 8
    floor, lamp = np.argwhere(~cave.walls), np.array(cave.to_pixels(cave.spawn, 1)[::-1])
    rays = (lamp + (floor + 0.5 - lamp) * np.linspace(0, 1, 400)[:, None, None]).astype(int)
    in_sight = ~cave.walls[rays[..., 0], rays[..., 1]].any(axis=0)
    assert 0.05 < in_sight.mean() < 0.9
    assert (lit[~cave.walls] == in_sight).mean() > 0.97


def test_the_addon_generates_repairs_undoes_saves_and_reopens(tmp_path):
    folder = own_project(tmp_path / "my $game")
    (folder / "level.tscn").write_text(own_scene(TWO_ROOMS, '\n[node name="Bare" type="TileMapLayer" parent="."]\n'))
    level_cave().recipe.save(folder / "mine.toml")
    steps = [
        *(["open", "res://level.tscn"], ["select", "Map"], ["save", "start"]),
        *(["press", "Repair"], ["save", "repaired"], ["undo"], ["save", "unrepaired"]),
        *(["recipe", "res://mine.toml"], ["enter", "Seed", SEED], ["enter", "chest", "res://chest.tscn"]),
        *(["enter", "lava", "Cliff"], ["press", "Generate"], ["save", "own"]),
        *(
            ["recipe", "cavern"],
            ["enter", "width", 30],
            ["enter", "fill", 0.4],
            ["press", "Generate"],
            ["save", "next"],
        ),
        *(["undo"], ["save", "back"], ["undo"], ["save", "undone"]),
        *(["select", "Bare"], ["press", "Repair"], ["recipe", "res://mine.toml"], ["press", "Generate"]),
        *(["undo"], ["redo"], ["save", "ours"], ["reopen"], ["select", "Bare/Floor"], ["save", "reopened"]),
        *(["reroll", 8, 6, 24, 18], ["save", "rerolled"], ["recipe", "res://gone.toml"], ["press", "Generate"]),
        *(["setting", "cavegen/python", str(tmp_path / "gone")], ["press", "Generate"]),
        *(["setting", "cavegen/python", shutil.which("false")], ["press", "Generate"]),
    ]
    dug, painted, _, empty, _, rerolled, no_recipe, no_python, no_cavegen = use_addon(folder, steps)

    def text(name):
        """Godot adds uids, and lists cells in any order."""
        bare = re.sub(' uid="[^"]*"', "", (folder / f"{name}.saved").read_text("utf-8"))
        return re.sub(r'(?<=PackedByteArray\(")[^"]*', lambda found: str(sorted(cells_in(found[0]).items())), bare)

    def cave_in(name, **options):
        return cavegen.load(folder / f"{name}.saved", format="tscn", **options)

    assert dug.startswith("Repair dug")
    assert np.array_equal(cave_in("repaired").walls, cavegen.repair(cells(TWO_ROOMS)).walls)
    assert text("start") == text("unrepaired") == text("undone")
    assert painted == f"Painted 44x30 cells with the seed {SEED}."
    for name in ("own", "back", "ours", "reopened"):
        assert_same_level(cave_in(name), level_cave(seed=SEED))
    assert text("own").count("instance=ExtResource") == 2
    assert np.array_equal(cave_in("next").walls, cavegen.generate(seed=SEED, width=30, fill=0.4).walls)
    assert "Doors" not in text("next")
    assert rerolled.startswith("Rerolled")
    changed = cave_in("rerolled").walls != cave_in("ours").walls
    assert changed.sum() == changed[6:24, 8:32].sum() > 0
    assert "press Generate" in empty
    assert "gone.toml" in no_recipe
    assert all("cavegen plugin install godot" in message for message in (no_python, no_cavegen))
    assert not [*folder.glob(".godot/cavegen_[0-9]*"), *folder.glob("x")]
    # Godot has saved it in its own way, which is no edit.
    sample_cave().save(shutil.copy(folder / "reopened.saved", folder / "again.tscn"), into=True)
    assert not [*folder.glob("*.bak*")]


def test_installing_keeps_the_project_and_edits_to_the_addon(tmp_path):
    with pytest.raises(CavegenError, match=r"holds project\.godot"):
        install(tmp_path)
    text = b'config_version=5\r\n\r\n[editor_plugins]\r\n\r\nenabled=PackedStringArray(%s"res://a.cfg")\r\n\r\n[z]\r\n'
    (tmp_path / "project.godot").write_bytes(text % b"")
    script = install(tmp_path) / "panel.gd"
    script.write_text("mine")
    with pytest.raises(CavegenError, match="--force"):
        install(tmp_path)
    install(tmp_path, force=True)
    assert (tmp_path / "project.godot").read_bytes() == text % b'"res://addons/cavegen/plugin.cfg", '
    assert [each.read_text() for each in tmp_path.rglob("*.bak*")] == ["mine"]
