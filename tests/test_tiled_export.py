"""Our Tiled maps, as Tiled, tmxrasterizer, pytmx and arcade see them."""

import json
import subprocess
import sys

import numpy as np
import pytest
import pytmx
from pictures import tiled
from PIL import Image
from programs import offline_home
from tilemaps import AWKWARD, assert_same_cave, awkward_cave, run_tiled, sample_cave

import cavegen
from cavegen import Tileset

SUFFIXES = ["tmx", "tmj"]
# Prints what arcade loads, and saves what it draws: exactly, and at an odd zoom half a pixel off over two colours.
ARCADE = """
import json, sys, arcade
from arcade.gl import NEAREST
window = arcade.Window(592, 352, visible=False, antialiasing=False)
found = {}
for path in sys.argv[1:]:
    level = arcade.load_tilemap(path, layer_options={"art": {"offset": (-8, 8)}})
    found[path] = {
        "walls": [wall.position for wall in level.sprite_lists["walls"]],
        "boxes": list({wall.right - wall.left for wall in level.sprite_lists["walls"]}),
        "points": [[each.name, *each.shape] for each in level.object_lists["things"]],
        "seed": level.properties["seed"],
    }
    for name, zoom, shift, sampling in (
        ("exact", 1, 0, (NEAREST, NEAREST)), ("magenta", 1.37, 0.5, None), ("green", 1.37, 0.5, None)
    ):
        with arcade.Camera2D(zoom=zoom, position=(296 + shift, 176 + shift)).activate():
            window.clear(color=(0, 255, 0) if name == "green" else (255, 0, 255))
            arcade.Scene.from_tilemap(level).draw(filter=sampling)
        arcade.get_image().convert("RGB").save(f"{path}.{name}.png")
print(json.dumps(found))
"""


def picture_of(cave, tileset):
    return np.asarray(tiled(cave.walls, tileset, cave.wrap, cave.theme))


def rasterized(program, path, cave, size=16):
    out = path.with_name("raster.png")
    run_tiled(path.parent, program("tmxrasterizer"), "--hide-layer", "things", path, out)
    return np.asarray(Image.open(out).convert("RGB"))[-cave.height * size :, -cave.width * size :]


def in_arcade(program, *paths):
    pytest.importorskip("arcade")
    command = [program("xvfb-run"), "-a", sys.executable, "-c", ARCADE, *map(str, paths)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE, timeout=120).stdout)


def own_tsx(folder, image_attributes=""):
    """A plain 8x6 blob sheet in `img`, and a .tsx for it."""
    from cavegen.render.autotile import BLOB_MASKS

    (folder / "img").mkdir(parents=True)
    colors = np.arange(48).reshape(6, 8, 1) * [5, 3, 2] + [0, 40, 0]
    Image.fromarray(colors.astype(np.uint8).repeat(16, 0).repeat(16, 1)).save(folder / "img/rock.png")
    wang = "".join(
        f'<wangtile tileid="{tile}" wangid="{",".join(str(mask >> place & 1) for place in range(8))}"/>'
        for tile, mask in enumerate(BLOB_MASKS)
    )
    (folder / "rock.tsx").write_text(
        '<tileset version="1.8" name="rock" tilewidth="16" tileheight="16" tilecount="48" columns="8">'
        f'<image source="img/rock.png" width="128" height="96" {image_attributes}/><tile id="47" type="floor"/>'
        '<wangsets><wangset name="cave" type="mixed" tile="0">'
        f'<wangcolor name="rock" color="#ff0000" tile="0" probability="1"/>{wang}</wangset></wangsets></tileset>'
    )
    return folder / "rock.tsx"


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(
    ("tiling", "size", "edges"), [("blob", 16, "alive"), ("corner", 15, "alive"), ("blob", 8, "wrap")]
)
def test_tiled_reads_the_same_cells_and_draws_the_same_picture(program, tmp_path, suffix, tiling, size, edges):
    cave, tileset, path = sample_cave(edges=edges), Tileset.builtin("moss", size, tiling), tmp_path / f"a.{suffix}"
    cave.save(path, tileset=tileset)
    assert np.array_equal(rasterized(program, path, cave, size), picture_of(cave, tileset))
    run_tiled(tmp_path, program("tiled"), "--export-map", "json", path, tmp_path / "again.tmj")
    assert_same_cave(cavegen.load(tmp_path / "again.tmj"), cave)
    again = json.loads((tmp_path / "again.tmj").read_text("utf-8"))
    layers = {layer["name"]: layer for layer in again["layers"]}
    tiles = cave.tiles(tileset)[: cave.height, : cave.width]  # importers shear a layer that is larger than its map
    assert layers["walls" if tiling == "blob" else "art"]["data"] == (tiles + 1).ravel().tolist()
    assert {(each["width"], each["height"]) for each in layers.values() if "data" in each} == {(37, 22)}
    assert layers["walls"]["visible"] == (tiling == "blob")
    (saved,) = again["tilesets"]
    assert (saved["margin"], saved["spacing"]) == (1, 2)
    assert {gid - 1 for gid in layers["walls"]["data"] if gid} <= {
        t["id"] for t in saved["tiles"] if "objectgroup" in t
    }
    wang = {each["tileid"]: each["wangid"] for each in saved["wangsets"][0]["wangtiles"]}
    assert len({*map(tuple, wang.values())}) == (46 if tiling == "blob" else 15)


def test_wang_ids_describe_each_tiles_neighbours(tmp_path):
    cave = sample_cave(steps=1, connect="none")
    cave.save(tmp_path / "a.tmj")
    saved = json.loads((tmp_path / "a.tmj").read_text())
    wang = {each["tileid"] + 1: each["wangid"] for each in saved["tilesets"][0]["wangsets"][0]["wangtiles"]}
    around = [(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)]
    for cell, gid in enumerate(saved["layers"][1]["data"]):
        y, x = divmod(cell, cave.width)
        rock = [cave.is_wall(x + a, y + b) and cave.is_wall(x + a, y) and cave.is_wall(x, y + b) for a, b in around]
        assert wang.get(gid) == (rock if cave.is_wall(x, y) else None)


def test_no_rim_runs_along_the_edge(tmp_path):
    sample_cave(border=2).save(tmp_path / "a.tmj")
    gids = np.reshape(json.loads((tmp_path / "a.tmj").read_text())["layers"][1]["data"], (22, 37))
    ring = np.concatenate([gids[0], gids[-1], gids[:, 0], gids[:, -1]])
    assert {Tileset.builtin().masks[gid - 1] for gid in ring} == {255}
    cavegen.Cave([[1, 1, 0]] * 3, wrap=True).save(tmp_path / "a.tmj")
    first = json.loads((tmp_path / "a.tmj").read_text())["layers"][1]["data"][0]
    assert Tileset.builtin().masks[first - 1] == 1 + 2 + 4 + 8 + 16  # the floor across the edge lies to its west


@pytest.mark.parametrize("tiling", ["blob", "corner"])
def test_pytmx_finds_walls_spawn_and_exit(tmp_path, tiling):
    cave = sample_cave(passage=3)
    cave.save(tmp_path / "a.tmx", tiling=tiling)
    level = pytmx.TiledMap(str(tmp_path / "a.tmx"))
    assert np.array_equal(np.array(level.get_layer_by_name("walls").data) > 0, cave.walls)
    for name in ("spawn", "exit"):
        point = level.get_object_by_name(name)
        assert [point.x, point.y] == [(place + 1.5) * 16 for place in getattr(cave, name)]
    things = [(each.name, each.x // 16, each.y // 16) for each in level.get_layer_by_name("things")][2:]
    assert (things, level.properties["seed"]) == (list(cave.things), "5")


def test_arcade_finds_the_cave_and_draws_it_without_seams(program, tmp_path):
    cave = sample_cave(seed=AWKWARD[2] + AWKWARD[3])
    paths = {tmp_path / f"{tiling}.{suffix}": tiling for tiling in ("blob", "corner") for suffix in SUFFIXES}
    for path, tiling in paths.items():
        cave.save(path, tiling=tiling)
    for (path, tiling), found in zip(paths.items(), in_arcade(program, *paths).values(), strict=True):
        walls = [[(x + 0.5) * 16, (cave.height - y - 0.5) * 16] for y, x in np.argwhere(cave.walls)]
        assert (found["walls"], found["boxes"], found["seed"]) == (walls, [16], cave.seed)
        ends = [[name, *cave.to_pixels(getattr(cave, name), y_up=True)] for name in ("spawn", "exit")]
        assert found["points"][:2] == ends
        ours = picture_of(cave, Tileset.builtin(tiling=tiling)).astype(int)
        assert np.abs(np.asarray(Image.open(f"{path}.exact.png")) - ours).max() <= 1
        assert np.array_equal(Image.open(f"{path}.magenta.png"), Image.open(f"{path}.green.png"))  # none shows through


def test_own_tileset_is_found_after_the_game_folder_moves(program, cli, tmp_path):
    tileset = Tileset.load(own_tsx(tmp_path / "game/art"))
    outputs = ["-o", "game/maps/one.tmx", "-o", "game/maps/one.tmj"]
    cli("generate", "--size", "37x22", "--seed", 1, "--tileset", "game/art/rock.tsx", *outputs)
    maps = (tmp_path / "game").rename(tmp_path / "moved") / "maps"
    assert sorted(path.name for path in maps.iterdir()) == ["one.tmj", "one.tmx"]
    cave = cavegen.load(maps / "one.tmx")
    in_arcade(program, maps / "one.tmx", maps / "one.tmj")
    for suffix in SUFFIXES:
        assert np.array_equal(rasterized(program, maps / f"one.{suffix}", cave), picture_of(cave, tileset))
        assert np.array_equal(Image.open(maps / f"one.{suffix}.exact.png"), picture_of(cave, tileset))
    assert (maps / pytmx.TiledMap(str(maps / "one.tmx")).tilesets[0].source).samefile(maps / "../art/img/rock.png")


def test_a_colour_key_reaches_formats_that_have_none(tmp_path):
    sample_cave().save(tmp_path / "a.tscn", tileset=own_tsx(tmp_path / "art", 'trans="002800"'))
    (copy,) = tmp_path.glob("rock-*.png")
    assert f'path="{copy.name}"' in (tmp_path / "a.tscn").read_text()
    assert Image.open(copy).getpixel((0, 0))[3] == 0


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_text_stays_text_in_tiled(program, tmp_path, suffix):
    cave = awkward_cave("".join(AWKWARD))
    cave.save(tmp_path / f"a.{suffix}")
    run_tiled(tmp_path, program("tiled"), "--export-map", "tmx", tmp_path / f"a.{suffix}", tmp_path / "again.tmx")
    assert_same_cave(cavegen.load(tmp_path / "again.tmx"), cave)


def test_the_extension_does_not_disturb_command_line_exports(program, cli, tmp_path):
    cli("plugin", "install", "tiled", "--folder", "config/tiled/extensions")
    sample_cave().save("a.tmx")
    command = [program("tiled"), "--export-map", "json", "a.tmx", "a.tmj"]
    result = subprocess.run(command, env=offline_home(tmp_path), capture_output=True, text=True, check=True)
    assert "cavegen.js" not in result.stderr
