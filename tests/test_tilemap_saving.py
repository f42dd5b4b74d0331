"""What holds for every tilemap format."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image
from tilemaps import AWKWARD, assert_same_cave, awkward_cave, sample_cave

import cavegen
from cavegen import Cave, CavegenError
from cavegen.formats.streaming import decimals, joined

READABLE = pytest.mark.parametrize("suffix", ["tmx", "tmj", "ldtk"])
WRITABLE = pytest.mark.parametrize("suffix", ["tmx", "tmj", "ldtk", "tscn"])


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@READABLE
@pytest.mark.parametrize("options", [{}, {"tiling": "corner", "tile_size": 7}, {"tiling": "corner", "tile_size": 1}])
def test_caves_come_back_whole(tmp_path, suffix, options):
    across_the_edge = Cave([[0, 1, 1, 0], [0, 1, 1, 0], [1, 1, 1, 1]], passage=2, wrap=True)
    placed = Cave(np.zeros((3, 5)), spawn=(4, 2), exit=(0, 1), things=[("key", 2, 2), ("spawn", 4, 2)])
    tall = sample_cave(width=300, height=260, passage=3)
    for cave in (sample_cave(seed=2**70), sample_cave(edges="wrap"), across_the_edge, placed, tall, Cave([[0]])):
        cave.save(tmp_path / f"a.{suffix}", **options)
        assert_same_cave(cavegen.load(tmp_path / f"a.{suffix}"), cave)


@WRITABLE
def test_solid_rock_has_no_spawn(tmp_path, suffix):
    Cave(np.ones((2, 3))).save(tmp_path / f"a.{suffix}")
    if suffix == "tscn":
        assert "Marker2D" not in (tmp_path / "a.tscn").read_text()
    else:
        assert str(cavegen.load(tmp_path / f"a.{suffix}")) == "###\n###"


@READABLE
@pytest.mark.parametrize("text", AWKWARD)
def test_text_stays_text(tmp_path, suffix, text):
    awkward_cave(text).save(tmp_path / f"a.{suffix}")
    assert_same_cave(cavegen.load(tmp_path / f"a.{suffix}"), awkward_cave(text))


@pytest.mark.parametrize(
    ("suffix", "character"), [("tmx", "\x01"), ("tmx", "\uffff"), ("tscn", "\0"), ("tmj", "\ud800"), ("ldtk", "\ud800")]
)
def test_a_character_that_cannot_be_stored_is_named(tmp_path, suffix, character):
    caves = [Cave([[0, 0]], things=[(character, 1, 0)])]
    for cave in caves if character == "\ud800" else [*caves, sample_cave(seed=f"a{character}")]:
        with pytest.raises(CavegenError, match=rf"U\+{ord(character):04X}"):
            cave.save(tmp_path / f"a.{suffix}")
    assert not contents(tmp_path)


@WRITABLE
def test_saving_twice_gives_the_same_bytes(tmp_path, suffix):
    for folder in "ab":
        sample_cave().save(tmp_path / folder / f"level.{suffix}")
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


@pytest.mark.parametrize("suffix", ["tmx", "tmj", "ldtk", "tscn", "svg"])
def test_a_folder_that_cannot_exist_is_refused(tmp_path, suffix):
    with pytest.raises(CavegenError, match="null character"):
        sample_cave().save(tmp_path / f"a\0/map.{suffix}")


def test_a_tileset_that_is_no_file_is_refused(tmp_path):
    with pytest.raises(CavegenError, match="text or a Path"):
        sample_cave().save(tmp_path / "map.tmx", tileset=5)


def test_in_an_svg_a_thing_called_exit_is_not_the_exit(tmp_path):
    Cave(np.zeros((3, 5), bool), things=[("exit", 2, 1)]).save(tmp_path / "map.svg")
    text = (tmp_path / "map.svg").read_text()
    assert (text.count('id="exit"'), text.count('data-name="exit"')) == (1, 1)


def test_maps_saved_at_once_share_one_image(tmp_path):
    names = [f"{number}.{suffix}" for number in range(3) for suffix in ("tmx", "tmj", "ldtk", "tscn")]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: sample_cave(seed=name).save(tmp_path / name), names))
    (image,) = contents(tmp_path).keys() - names
    assert all(image in (tmp_path / name).read_text() for name in names)


@WRITABLE
def test_an_edited_image_is_kept_and_used_if_it_fits(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    sample_cave().save(path)
    (image,) = tmp_path.glob("*.png")
    Image.open(image).rotate(180).save(image)
    before = contents(tmp_path)
    sample_cave().save(path)
    assert contents(tmp_path) == before
    image.write_bytes(b"no picture")
    sample_cave().save(path)
    assert image.read_bytes() == b"no picture"
    assert f"{image.stem}-2.png" in path.read_text()
    assert f"{image.stem}-2.png" in contents(tmp_path)


@WRITABLE
def test_a_failed_export_harms_nothing(tmp_path, suffix, monkeypatch):
    (tmp_path / f"folder.{suffix}").mkdir()
    (tmp_path / f"a.{suffix}").write_bytes(b"old")
    with pytest.raises(CavegenError, match="folder"):
        sample_cave().save(tmp_path / f"folder.{suffix}")

    def full_disk(tileset):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("cavegen.render.sheet.TileSheet.png", property(full_disk))
    with pytest.raises(CavegenError, match="No space"):
        sample_cave().save(tmp_path / f"a.{suffix}")
    assert contents(tmp_path) == {f"a.{suffix}": b"old"}


@pytest.mark.parametrize(("suffix", "shape"), [("tscn", (1, 32768)), ("ldtk", (2500, 2500))])
def test_a_cave_too_large_for_its_format_is_refused(tmp_path, suffix, shape):
    with pytest.raises(CavegenError, match=r"32,767|536,870,888"):
        Cave(np.ones(shape, bool)).save(tmp_path / f"a.{suffix}")


def test_whole_numbers_are_spelled_as_python_spells_them():
    numbers = np.array([0, 7, 999, 1000, 1001, 10**6, 10**6 + 7, 20_000_300, 2**40])
    assert joined(*decimals(numbers), np.full(len(numbers), b" ")).decode().split() == [*map(str, numbers)]
