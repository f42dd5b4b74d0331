"""The extension, in the real Tiled editor. A second script plays the user, and saves what it sees."""

import subprocess
from functools import partial

import numpy as np
import programs
import pytest
from scipy import ndimage
from screen import Screen
from tilemaps import assert_same_cave, assert_same_level, run_tiled, sample_cave, tiled_map, use_plugin

import cavegen


def blank_map(path, infinite=0, height=16, tilesets=""):
    data = "" if infinite else ",".join("0" * 40 * 24)
    path.write_text(
        f'<map version="1.8" orientation="orthogonal" width="40" height="24" tilewidth="16" tileheight="{height}" '
        f'infinite="{infinite}" nextlayerid="2" nextobjectid="1">{tilesets}'
        f'<layer id="1" name="Tile Layer 1" width="40" height="24"><data encoding="csv">{data}</data></layer></map>'
    )


BOTH = pytest.mark.parametrize("editor", ["the system's", "the newest"], indirect=True)


@pytest.fixture
def editor(request, program, tmp_path):
    """`use_plugin`, in the Tiled that the test asks for."""
    if getattr(request, "param", None) == "the newest":
        command, environment = programs.prepare("tiled", tmp_path)
    else:
        command, environment = [program("tiled"), "--new-instance"], programs.offline_home(tmp_path)
    environment["CAVEGEN_KERNELS"] = "plain"  # the maps are small, and each command is a new process

    return partial(use_plugin, command, environment, tmp_path)


def test_generate_fills_the_map_in_one_undo_step(editor, tmp_path):
    blank_map(tmp_path / "map.tmx")
    notes = editor("""
        keep("before");
        cavegen.generate(map, ["grotto", "--seed", "пещера \\"1\\"", "--fill=40%"]); keep("first");
        cavegen.generate(map, ["cavern", "--seed", "7"]); keep("second");
        map.undo(); keep("undone"); map.undo(); notes.left = [map.layerCount, map.tilesets.length, map.properties()];
        map.redo(); keep("redone");
    """)
    assert notes == {"left": [1, 0, {}]}
    first = cavegen.generate("grotto", width=40, height=24, seed='пещера "1"', fill=0.4)
    for name in ("first", "undone", "redone"):
        assert_same_cave(cavegen.load(tmp_path / f"{name}.tmx"), first)
    assert_same_cave(cavegen.load(tmp_path / "second.tmx"), cavegen.generate(width=40, height=24, seed=7))
    text = (tmp_path / "first.tmx").read_text("utf-8")
    assert f'<image source="{next(tmp_path.glob("crystal-*.png")).name}"' in text
    assert "<wangset" in text


def test_generate_keeps_to_a_selection_of_any_shape(editor, tmp_path):
    cave = sample_cave(width=60, height=40)
    cave.save(tmp_path / "map.tmx")
    notes = editor("""
        map.selectedArea.set(Qt.rect(10, 5, 40, 14)); map.selectedArea.add(Qt.rect(10, 19, 16, 16));
        cavegen.generate(map, ["--seed", "3", "--fill", "0.4"]); keep("after"); notes.sets = map.tilesets.length;
    """)
    assert notes == {"sets": 1}
    area = np.zeros((40, 60), bool)
    area[5:19, 10:50] = area[19:35, 10:26] = True
    after = cavegen.load(tmp_path / "after.tmx")
    assert np.array_equal(after.walls[~area], cave.walls[~area])
    assert (after.walls != cave.walls).sum() > 50
    assert ndimage.label(~after.walls)[1] == 1
    assert (tmp_path / "after.tmx").read_text().count('name="spawn"') == 1


@BOTH
def test_generate_in_an_infinite_map(editor, tmp_path):
    blank_map(tmp_path / "map.tmx", infinite=1)
    steps = 'map.selectedArea.set(Qt.rect(-20, -7, 30, 21)); cavegen.generate(map, ["--seed=1"]); keep("after");'
    assert editor(steps) == {}
    assert np.array_equal(
        cavegen.load(tmp_path / "after.tmx").walls, cavegen.generate(width=30, height=21, seed=1).walls
    )


@pytest.mark.parametrize("tiling", ["blob", "corner"])
def test_repair_joins_and_retiles(editor, program, tmp_path, tiling):
    broken = sample_cave(connect="none", fill=0.52, things=[])
    assert broken.metrics.regions > 1
    broken.save(tmp_path / "map.tmx", tiling=tiling)
    assert editor('tiled.trigger("RepairCave"); keep("after"); map.undo(); keep("undone");') == {}
    after = cavegen.load(tmp_path / "after.tmx")
    assert (after.metrics.regions, after.path > 0) == (1, True)
    assert np.array_equal(cavegen.load(tmp_path / "undone.tmx").walls, broken.walls)
    after.save(tmp_path / "fresh.tmx", tiling=tiling)
    for name in ("after", "fresh"):
        run_tiled(tmp_path, program("tmxrasterizer"), tmp_path / f"{name}.tmx", tmp_path / f"{name}.png")
    assert (tmp_path / "after.png").read_bytes() == (tmp_path / "fresh.png").read_bytes()


def test_repair_of_plain_tiles_uses_the_current_layer_and_its_commonest_tile(editor, tmp_path):
    cavegen.Tileset.builtin().image.save(tmp_path / "mine.png")
    tileset = '<tileset firstgid="1" name="mine" tilewidth="16" tileheight="16"><image source="mine.png"/></tileset>'
    blank_map(tmp_path / "map.tmx", tilesets=tileset)
    notes = editor("""
        const edit = map.layerAt(0).edit(), tiles = map.tilesets[0];
        for (let y = 0; y < 24; y++) edit.setTile(20, y, tiles.tile(y ? 5 : 9));
        edit.apply(); map.currentLayer = map.layerAt(0);
        cavegen.repair(map); keep("after");
        notes.tiles = [[0, 0], [20, 0]].map(cell => map.layerAt(0).cellAt(...cell).tileId).concat(map.layerCount);
    """)
    assert notes == {"tiles": [5, 9, 1]}
    assert cavegen.load(tmp_path / "after.tmx", layer="Tile Layer 1").metrics.regions == 1


def test_a_spawn_that_is_a_tile_moves_by_its_alignment(editor, tmp_path):
    sample_cave(things=[]).save(tmp_path / "map.tmx")
    notes = editor("""
        const spawn = layer("things").objectAt(0);
        map.tilesets[0].objectAlignment = Tileset.TopRight;
        spawn.shape = MapObject.Rectangle; spawn.tile = map.tilesets[0].tile(0); spawn.width = spawn.height = 32;
        cavegen.generate(map, ["--seed=7"]); notes.corner = [spawn.x / 16, spawn.y / 16];
    """)
    x, y = cavegen.generate(width=37, height=22, seed=7).spawn
    assert notes == {"corner": [x + 2, y]}


@BOTH
def test_levels_come_with_terrain_doors_and_things_and_replace_each_other(editor, program, tmp_path):
    (tmp_path / "map.tmx").write_text(tiled_map("/".join(["." * 80] * 50), name="decor", tileset=""))
    notes = editor("""
        cavegen.generate(map, ["depths", "--seed=1"]); keep("depths");
        map.selectedArea.set(Qt.rect(10, 10, 50, 30)); cavegen.generate(map, ["depths", "--seed=5"]); keep("rerolled");
        map.selectedArea.set(Qt.rect(0, 0, 0, 0)); cavegen.repair(map);
        cavegen.generate(map, ["shafts", "--seed=2"]); keep("shafts");
        notes.left = [map.tilesets.length, Boolean(layer("decor")), Boolean(layer("doors"))];
        map.undo(); keep("undone");
    """)
    assert notes == {"left": [1, True, False]}
    depths = cavegen.generate("depths", width=80, height=50, seed=1)
    rerolled = cavegen.reroll(cavegen.load(tmp_path / "depths.tmx"), (10, 10, 50, 30), "depths", seed=5)
    shafts = cavegen.generate("shafts", width=80, height=50, seed=2)
    for name, cave in {"depths": depths, "rerolled": rerolled, "shafts": shafts, "undone": rerolled}.items():
        assert_same_level(cavegen.load(tmp_path / f"{name}.tmx"), cave)
    shafts.save(tmp_path / "fresh.tmx")
    for name in ("shafts", "fresh"):
        run_tiled(
            tmp_path,
            program("tmxrasterizer"),
            "--hide-layer",
            "things",
            tmp_path / f"{name}.tmx",
            tmp_path / f"{name}.png",
        )
    assert (tmp_path / "shafts.png").read_bytes() == (tmp_path / "fresh.png").read_bytes()
    depths.save(tmp_path / "depths.tmx", into=True)
    assert not list(tmp_path.glob("*.bak"))  # the ledger has the ids that Tiled gave


@BOTH
def test_a_map_with_corner_tiles_keeps_them_and_a_selection_beside_a_cave_gets_its_own(editor, program, tmp_path):
    sample_cave().save(tmp_path / "map.tmx", tiling="corner")
    notes = editor("""
        cavegen.generate(map, ["--seed=2"]); keep("corner");
        map.resize(Qt.size(80, 22)); map.selectedArea.set(Qt.rect(45, 2, 30, 18));
        cavegen.generate(map, ["--seed=3", "--fill=0.4"]); keep("beside");
    """)
    assert notes == {}
    (first := cavegen.generate(width=37, height=22, seed=2)).save(tmp_path / "fresh.tmx", tiling="corner")
    for name in ("corner", "fresh"):
        run_tiled(tmp_path, program("tmxrasterizer"), tmp_path / f"{name}.tmx", tmp_path / f"{name}.png")
    assert (tmp_path / "corner.png").read_bytes() == (tmp_path / "fresh.png").read_bytes()
    both = cavegen.load(tmp_path / "beside.tmx")
    assert (np.array_equal(both.walls[:, :37], first.walls), both.spawn) == (True, first.spawn)
    assert np.array_equal(both.walls[2:20, 45:75], cavegen.generate(width=30, height=18, seed=3, fill=0.4).walls)


@BOTH
def test_the_real_dialog_and_several_commands_in_a_row(editor, tmp_path):
    """Tiled 1.8 asks for one line, and later ones have a form."""
    blank_map(tmp_path / "map.tmx")

    def answer(number, *keys):
        screen.wait_until((tmp_path / f"{number}.tmx").exists, "the command")
        search = ["xdotool", "search", "--onlyvisible", "--name", "^Generate Cave$"]
        screen.wait_until(
            lambda: not subprocess.run(search, env=screen.env, capture_output=True).returncode, "a dialog"
        )
        screen.xdotool(*search[1:], "windowfocus", "sleep", 0.3)
        has_form = "Dialog" in (tmp_path / "0.tmx").read_text()
        for key in keys[has_form]:
            screen.xdotool(*(("type", "--", key[1:]) if key[0] == "=" else ("key", key)))

    def user():
        answer(0, ["Escape"], ["Escape"])
        form = ["=grotto", "Tab", "=41", "Tab", "Tab", "=5", "Tab", "=-1 x", "Return"]
        answer(1, ['=grotto --fill 41% --death-limit 5 --seed="-1 x"', "Return"], form)
        answer(2, ["=halls --seed 4", "Return"], ["=halls", "Tab", "Tab", "=4", "Return"])

    (tmp_path / "screen.log").touch()
    with Screen(tmp_path) as screen:
        steps = """
            if (typeof Dialog !== "undefined") map.setProperty("has", "Dialog");
            keep("0"); tiled.trigger("GenerateCave"); notes.cancelled = map.layerCount;
            keep("1"); tiled.trigger("GenerateCave");
            for (let round = 0; round < 3; round++) { gc(); tiled.trigger("RepairCave"); }
            keep("2"); tiled.trigger("GenerateCave"); keep("3");
        """
        assert editor(steps, screen, user) == {"cancelled": 1}
    expected = cavegen.generate("grotto", width=40, height=24, fill=0.41, death_limit=5, seed="-1 x")
    assert_same_cave(cavegen.load(tmp_path / "2.tmx"), expected)
    assert_same_cave(cavegen.load(tmp_path / "3.tmx"), cavegen.generate("halls", width=40, height=24, seed=4))


def test_mistakes_are_named_and_change_nothing(editor, tmp_path):
    blank_map(tmp_path / "map.tmx", height=8)
    notes = editor("""
        notes.errors = [["cavrn"], ["--size", "9x9"], ["--colour"], [], null].map(function (words) {
            try { words ? cavegen.generate(map, words) : cavegen.repair(map); } catch (error) { return error.message; }
        });
        notes.modified = map.modified;
    """)
    for message, expected in zip(
        notes["errors"], ("'cavern'", "size out", "--colour", "square", "no walls"), strict=True
    ):
        assert expected in message
        assert "Traceback" not in message
    assert not notes["modified"]


def test_install_spares_an_edited_extension(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.setattr("sys.platform", "linux")
    cli("plugin", "install", "tiled")
    cli("plugin", "install", "Tiled")
    script = tmp_path / "tiled/extensions/cavegen.js"
    script.write_bytes(edited := script.read_bytes() + b"// mine")
    assert "--force" in cli("plugin", "install", "tiled", status=2).stderr
    assert script.read_bytes() == edited
    cli("plugin", "install", "tiled", "--force")
    assert script.read_bytes() != edited


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A Linux user who has nothing installed."""
    for name, value in {"HOME": tmp_path, "XDG_CONFIG_HOME": tmp_path / ".config", "PATH": tmp_path / "bin"}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    monkeypatch.setattr("sys.platform", "linux")
    return tmp_path


@pytest.mark.parametrize(("kind", "folder"), [("Snap", "snap/tiled"), ("Flatpak", ".var/app/org.mapeditor.Tiled")])
def test_install_refuses_a_tiled_that_would_never_run_it(cli, home, kind, folder):
    (home / folder).mkdir(parents=True)
    said = cli("plugin", "install", "tiled", status=2).stderr
    assert (kind in said, str(home / folder) in said, list(home.rglob("*.js"))) == (True, True, [])


def test_install_finds_a_portable_tiled_or_says_that_it_found_none(cli, home):
    assert "No Tiled" in cli("plugin", "install", "tiled").stderr
    (home / "bin").mkdir()
    (home / "bin/tiled").touch(0o755)
    (home / "bin/tiled.ini").touch()
    assert "No Tiled" not in cli("plugin", "install", "tiled").stderr
    assert (home / "bin/extensions/cavegen.js").exists()
