"""The layers that pictures and tilemaps share."""

import hashlib
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageSequence
from scipy import ndimage

import cavegen
from cavegen import CavegenError, Thing, Tileset
from cavegen.model.rooms import Door
from cavegen.model.themes import THEMES
from cavegen.render.flat import flat_cells
from cavegen.render.look import Art, Look
from cavegen.render.picture import drawn
from cavegen.render.scene import MARGIN, Scene
from cavegen.render.styles import DOOR_COLORS, flat_color, style_for

TERRAINS = (
    ("water", "blocking"), ("shallows", "open"), ("lava", "blocking"), ("ash", "open"), ("chasm", "blocking"),
    ("grass", "open"), ("mud", "open"), ("ice", "open"), ("ore", "rock"), ("crystal", "blocking"), ("bridge", "open"),
    ("ladder", "open"), ("platform", "open"), ("宝", "rock"),
)  # fmt: skip
NAMES = np.array(["floor", "rock", *(name for name, _ in TERRAINS)])
FOOTINGS = np.array(["open", "rock", *(footing for _, footing in TERRAINS)])
BIOMES = (("high", "moss"), ("middle", None), ("low", "lava"))


def patches(seed, kinds, shape=(56, 64)):
    """Large patches of each number, with single cells strewn among them."""
    random = np.random.default_rng(seed)
    large = ndimage.gaussian_filter(random.random((kinds, *shape)), (0, 5, 5)).argmax(axis=0)
    return np.where(random.random(shape) < 0.04, random.integers(kinds, size=shape), large).astype(np.uint8)


def scene_from(terrain, biome, **fields):
    return Scene(FOOTINGS[terrain] == "rock", terrains=TERRAINS, terrain=terrain, biomes=BIOMES, biome=biome, **fields)


TERRAIN, BIOME = patches(1, len(NAMES)), patches(2, 3)
KINDS = pytest.mark.parametrize(("tiling", "side"), [("blob", False), ("corner", False), ("blob", True)])


def by_name(look):
    return {layer.name: layer for layer in look.layers}


def meaning(look, layer, field):
    return np.array(
        [*(getattr(tile, field) for tile in look.atlas.tiles), type(getattr(look.atlas.tiles[0], field))()]
    )[layer.tiles]


@pytest.mark.parametrize("tiling", ["blob", "corner"])
def test_a_bare_cave_has_the_released_layers_over_the_themes_own_sheet(tiling):
    walls, tileset = TERRAIN < 8, Tileset.builtin("moss", 16, tiling)
    look = Look(Scene(walls, "moss"), Art(tiling=tiling))
    assert look.atlas.sheet == tileset
    assert [*by_name(look)] == ["floor", "walls", "art"][: 2 + (tiling == "corner")]
    assert np.array_equal(look.layers[0].tiles, tileset.floor_tiles(walls))
    assert np.array_equal(look.layers[-1].tiles, tileset.wall_tiles(walls))


@KINDS
def test_the_layers_say_what_is_in_each_cell(tiling, side):
    look = Look(scene_from(TERRAIN, BIOME, side=side), Art(tiling=tiling))
    layers, read = by_name(look), np.full(TERRAIN.shape, "", NAMES.dtype)
    for layer in look.layers:
        if not layer.decor:
            names = meaning(look, layer, "terrain")
            read = np.where(names == "", read, names)
        elif layer.name != "art":
            assert set(meaning(look, layer, "terrain").flat) == {""}
    assert np.array_equal(read, NAMES[TERRAIN])
    assert np.array_equal(meaning(look, layers["walls"], "blocks"), FOOTINGS[TERRAIN] != "open")
    assert np.array_equal(layers["walls"].tiles >= 0, FOOTINGS[TERRAIN] != "open")
    assert np.array_equal(meaning(look, layers["platforms"], "one_way"), NAMES[TERRAIN] == "platform")
    assert np.array_equal(meaning(look, layers["ladders"], "ladder"), NAMES[TERRAIN] == "ladder")
    assert np.array_equal(meaning(look, layers["biomes"], "biome"), np.array([name for name, _ in BIOMES])[BIOME])


def test_the_atlas_begins_with_the_first_themes_tiles_and_has_a_whole_brush_for_each_terrain():
    atlas, first = Look(scene_from(TERRAIN, BIOME), Art()).atlas, Tileset.builtin("moss")
    assert np.array_equal(atlas.sheet.pixels[: first.count], first.pixels[:-1])
    assert np.array_equal(atlas.sheet.pixels[: len(atlas.tiles)], atlas.pixels[:-1])
    assert [brush.name for brush in atlas.brushes] == ["rock", "middle", "low", *NAMES[2:]]
    assert all(len({*brush.masks.values()}) == 47 for brush in atlas.brushes)
    assert Look(scene_from(TERRAIN[:9, :9], BIOME[:9, :9]), Art()).atlas is atlas


@KINDS
def test_a_window_with_its_margin_is_a_piece_of_the_whole_picture(tiling, side):
    art, around = Art(tiling=tiling), np.s_[9:50, 5:47]
    whole = drawn(Look(scene_from(TERRAIN, BIOME, side=side, origin=(-20, 7), margin=MARGIN), art))
    part = drawn(Look(scene_from(TERRAIN[around], BIOME[around], side=side, origin=(-15, 16), margin=MARGIN), art))
    assert np.array_equal(part, whole.crop((16 * 5, 16 * 9, 16 * 5 + part.width, 16 * 9 + part.height)))


def test_the_shapes_of_a_wrapping_map_go_round_its_edges():
    def shapes(shift):
        look = Look(scene_from(*(np.roll(each, shift, (0, 1)) for each in (TERRAIN, BIOME)), wrap=True), Art())
        masks = np.full(len(look.atlas.tiles) + 1, -1)
        for brush in look.atlas.brushes:
            masks[list(brush.masks)] = list(brush.masks.values())
        return [np.roll(masks[by_name(look)[name].tiles], -shift, (0, 1)) for name in ("walls", "terrain", "veins")]

    assert np.array_equal(shapes(0), shapes(17))


def pool(name, radius=7):
    y, x = np.indices((21, 21)) - 10
    terrain = 2 * (x * x + y * y < radius**2).astype(np.uint8)
    scene = Scene(terrain == 1, terrains=((name, "blocking"),), terrain=terrain)
    return np.asarray(drawn(Look(scene, Art())), int).reshape(21, 16, 21, 16, 3).mean(axis=(1, 3))[10]


def test_water_deepens_and_lava_lights_its_shore():
    water, lava = pool("water"), pool("lava")
    assert water[5].sum() > water[6].sum() > water[10].sum() * 1.2
    assert lava[3, 0] - lava[3, 2] > water[3, 0] - water[3, 2] + 10
    assert np.array_equal(lava[2], water[2])


@pytest.mark.parametrize("tiling", ["blob", "corner"])
def test_a_secret_door_cannot_be_told_from_rock(tiling):
    shut = np.zeros((14, 14), bool)
    shut[5:8] = True
    rock, door = shut.copy(), Door("secret", ((6, 7), (7, 7), (8, 7)), None)
    rock[7, 6:9] = False
    hidden, plain = (Look(scene, Art(tiling=tiling)) for scene in (Scene(rock, doors=(door,)), Scene(shut)))
    assert (np.abs(np.asarray(drawn(hidden), int) - drawn(plain)).max(axis=2) > 40).mean() < 0.001
    assert np.array_equal(by_name(hidden)["walls"].tiles >= 0, rock)
    assert np.array_equal(*(flat_cells(look.scene, THEMES["stone"])[0] for look in (hidden, plain)))


@pytest.mark.parametrize("length", range(1, 7))
@pytest.mark.parametrize("step", [(1, 0), (0, 1)])
def test_a_door_fills_its_cells_in_its_keys_colour(length, step):
    cells = tuple((2 + place * step[0], 2 + place * step[1]) for place in range(length))
    key = Thing("key", 0, 0, {"color": "blue"})
    look = Look(Scene(np.zeros((9, 9), bool), doors=(Door("door", cells, key),)), Art())
    assert {(x, y) for y, x in np.argwhere(by_name(look)["doors"].tiles >= 0).tolist()} == {*cells}
    for tile in (look.sprite_tile(key), *(piece.tile for piece in look.doors[0].pieces)):
        red, green, blue, opacity = look.atlas.pixels[tile].reshape(-1, 4).T.astype(int)
        assert ((blue > red + 60) & (blue > green + 40))[opacity > 0].mean() > 0.2


def test_doors_with_no_colour_each_get_one_of_their_own():
    doors = [Door("door", ((x, 0),), Thing("key", x, 1, {"color": "red"} if x == 2 else None)) for x in range(5)]
    colors = [door.color for door in Look(Scene(np.zeros((3, 6), bool), doors=tuple(doors)), Art()).doors]
    assert colors[2] == "red"
    assert len({*colors} & {*DOOR_COLORS}) == 5


@pytest.mark.parametrize(
    ("name", "footing", "kind"),
    [("Deep Water", "blocking", "water"), ("lava_lakes", "blocking", "lava"), ("pits", "blocking", "chasm"),
     ("goo", "blocking", "water"), ("carpet", "open", "powder"), ("unobtainium", "rock", "ore")],
)  # fmt: skip
def test_a_name_picks_its_style(name, footing, kind):
    assert style_for(name, footing).kind == kind


def test_iron_ore_is_grey_and_unknown_names_differ():
    assert style_for("iron ore", "rock") == style_for("iron", "rock") != style_for("ore", "rock")
    assert flat_color("goo", "open") != flat_color("carpet", "open")


def test_the_added_art_changes_only_on_purpose():
    digest = hashlib.sha256()
    for side in (False, True):
        digest.update(drawn(Look(scene_from(TERRAIN, BIOME, side=side), Art())).tobytes())
    assert digest.hexdigest()[:16] == "7b1a62edc267e096"


def test_too_large_an_atlas_is_refused():
    with pytest.raises(CavegenError, match="256 pixels, the art of these terrains"):
        drawn(Look(scene_from(TERRAIN[:3, :3], BIOME[:3, :3]), Art(tile_size=256)))


def lake(**fields):
    return cavegen.generate(seed=2, terrain=[{"name": "water", "share": 0.2, "blocks": True}], **fields)


def test_a_flat_picture_shows_terrain(tmp_path):
    cave = lake(width=9000, height=30)
    cave.save(tmp_path / "a.png")
    blue = (np.asarray(Image.open(tmp_path / "a.png").convert("RGB")) == flat_color("water", "blocking")).all(axis=2)
    assert (blue != cave.mask("water")).sum() < 9


def test_the_gif_grows_the_rock_and_then_lays_the_terrain(tmp_path):
    lake(width=30, height=20).save(tmp_path / "a.gif", tile_size=6)
    frames = [np.asarray(each.convert("RGB"), int) for each in ImageSequence.Iterator(Image.open(tmp_path / "a.gif"))]
    wet = [bool((frame[..., 2] > frame[..., 0] + 70).mean() > 0.02) for frame in frames]
    assert wet == sorted(wet)
    assert wet[-1]
    assert wet.count(False) > 4


def test_an_svg_outlines_each_terrain_and_shows_the_doors(tmp_path):
    cave = lake(width=50, height=40, locks=1, biomes=[{"name": "high", "theme": "moss"}, {"name": "low"}])
    cave.save(tmp_path / "a.svg")
    root = ElementTree.parse(tmp_path / "a.svg").getroot()

    def area(group):
        rings = [ring for path in group for ring in path.get("d").split("Z") if ring]
        points = [np.array(re.findall(r"[\d.]+", ring), float).reshape(-1, 2).T for ring in rings]
        return abs(sum(x @ np.roll(y, 1) - y @ np.roll(x, 1) for x, y in points)) / 2

    assert area(root.find(".//*[@data-name='water']")) == cave.mask("water").sum()
    assert area(root.find(".//*[@id='walls']")) == cave.rock.sum()
    color = root.find(".//*[@class='door']").get("fill")
    assert color == "#" + bytes(DOOR_COLORS[cave.doors[0].color]).hex()
    assert color in [mark.get("fill") for mark in root.find(".//*[@id='marks']")]


@pytest.mark.parametrize("preset", ["cavern", "depths", "shafts"])
def test_a_redrawn_part_is_that_part_of_the_whole_picture(preset):
    cave = cavegen.generate(preset, seed=2)
    look, dug, part = cave.look(), cave.dig([(x, 20) for x in range(12, 40)]), np.s_[3:48, 5:55]
    redrawn = look.redrawn(dug.terrain[part], dug.biome[part], (5, 3), cave.doors)
    assert redrawn.atlas is look.atlas
    whole = np.asarray(drawn(dug.look()).convert("RGB"))[16 * 9 : 16 * 42, 16 * 11 : 16 * 49]
    assert np.array_equal(np.asarray(drawn(redrawn).convert("RGB")), whole)
    assert not look.redrawn(cave.terrain, cave.biome).doors
    for terrain, biome in ((cave.terrain[:12], cave.biome[:12]), (cave.terrain + 99, cave.biome), (5, 5)):
        with pytest.raises(CavegenError, match="terrain and biome"):
            look.redrawn(terrain, biome)


@pytest.mark.parametrize(("liquid", "wooden"), [("water", True), ("magma", False)])
def test_bridges_are_of_stone_in_a_cave_with_lava(liquid, wooden):
    atlas = cavegen.generate(seed=1, terrain=[{"name": liquid, "shape": "river", "blocks": True}]).look().atlas
    red, _, blue, _ = atlas.pixels[[tile.terrain == "bridge" for tile in atlas.tiles] + [False]].mean(axis=(0, 1, 2))
    assert (red > 1.5 * blue) == wooden


def test_the_exit_of_a_side_view_is_an_arch_that_stands_on_the_ground():
    look = cavegen.generate("shafts", seed=1).look()
    doorway = np.asarray(look.sprite("exit"))
    assert np.array_equal(doorway, look.atlas.pixels[look.sprite_tile("exit")])
    assert doorway[-1, 1:-1, 3].all()
    assert not doorway[1, [1, -2], 3].any()
