import csv
import json
from typing import get_args

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis.extra.numpy import array_shapes, arrays
from reference import check_guarantees, drawn

import cavegen
from cavegen import Cave, CavegenError
from cavegen.formats import FORMATS
from cavegen.formats.options import LoadFormat, SaveFormat

WALLS = drawn("####/#..#/##.#")


@settings(max_examples=40)
@given(walls=arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=70)))
@pytest.mark.parametrize("suffix", ["txt", "csv", "grid", "json", "npy"])
def test_any_map_loads_as_it_was_saved(suffix, tmp_path_factory, walls):
    path = tmp_path_factory.getbasetemp() / f"any.{suffix}"
    Cave(walls).save(path)
    assert np.array_equal(cavegen.load(path).walls, walls)


def test_other_libraries_read_our_files(tmp_path):
    cave = cavegen.generate("grotto", width=41, height=30, seed=2**70)
    for suffix in ("csv", "npy", "json"):
        cave.save(tmp_path / f"cave.{suffix}")
    assert np.array_equal(np.loadtxt(tmp_path / "cave.csv", delimiter=","), cave.walls)
    assert np.array_equal(np.load(tmp_path / "cave.npy"), cave.walls)
    stored = json.loads((tmp_path / "cave.json").read_text())
    assert (stored["version"], stored["seed"], stored["recipe"]["fill"]) == (2, str(2**70), 0.44)
    assert (stored["walls"], stored["spawn"], stored["exit"]) == (str(cave).split(), [*cave.spawn], [*cave.exit])


def test_json_keeps_the_whole_cave(tmp_path):
    cave = cavegen.generate("grotto", edges="wrap", passage=3, seed='a "b"\n')
    cave.save(tmp_path / "cave.json")
    loaded = cavegen.load(tmp_path / "cave.json")
    for name in ("recipe", "seed", "spawn", "exit", "things", "passage", "wrap", "repair_counts", "path"):
        assert getattr(loaded, name) == getattr(cave, name)


def test_a_file_of_the_first_format_opens(tmp_path):
    (tmp_path / "old.json").write_text(
        '{"format": "cavegen", "width": 6, "height": 4, "version": 1, "seed": "7", "passage": 2, "wrap": false,'
        '"recipe": {"steps": 5, "birth_limit": 5, "death_limit": 4, "width": 6, "height": 4, "fill": 0.25},'
        '"spawn": [3, 1], "exit": [1, 1], "things": [["gem", 2, 2]], "placed": [], "repair_counts": [0, 0],'
        '"checksum": 0, "walls": ["######", "#....#", "#....#", "######"]}'
    )
    cave = cavegen.load(tmp_path / "old.json")
    assert (cave.seed, cave.spawn, cave.exit, cave.things) == (7, (3, 1), (1, 1), (("gem", 2, 2),))
    assert (cave.recipe.fill, cave.passage, cave.path) == (0.25, 2, 2)


def test_an_edit_that_buries_the_spawn_moves_it(tmp_path):
    cave = cavegen.generate(seed=1)
    cave.save(tmp_path / "cave.json")
    stored, (x, y) = json.loads((tmp_path / "cave.json").read_text()), cave.spawn
    stored["walls"][y] = stored["walls"][y][:x] + "#" + stored["walls"][y][x + 1 :]
    (tmp_path / "cave.json").write_text(json.dumps(stored))
    edited = cavegen.load(tmp_path / "cave.json")
    assert edited.walls[y, x]
    assert edited.positions[edited.spawn[::-1]]


@pytest.mark.parametrize("suffix", ["txt", "CSV"])
@pytest.mark.parametrize(
    "data",
    [
        b"####\r\n#..#\r\n##.#",
        b"####\r#..#\r##.#\r\x1a",
        b"\n  ####  \n\n  #..#\n  ##.#\n\n\n",
        b"####\n#  #\n## #\n",
        b"Level 1: the deep\n\n1111\n1001\n1101\n",
        b"sep=;\n1;1;1;1;\n1;0;0;1;\n;;;;\n1;1;0;1;\n",
        b"1,0;1,0;1,0;1,0\n1,0;0,0;0,0;1,0\n1,0;1,0;0,0;1,0\n",
        b'My map,,,\n"1","1","1","1"\n"1","0","0","1"\n"1","1","0","1"\n',
        b",,1,1,1,1\n,,1,0,0,1\n,,1,1,0,1\n",
        b",0,1,2,3\n0,1,1,1,1\n1,1,0,0,1\n2,1,1,0,1\n",
        b"A,B,C,D\nTRUE,TRUE,TRUE,TRUE\nTrue,False,False,True\ntrue,true,false,true\n",
        b"1.0e+00 1E+00 1.00 1\n1 0.0e+00 0E+00 1\n1 1 -0 1\n",
        b"1, 1, 1, 1\n1, 0, 0, 1\n1, 1, 0, 1\nDrawn by me\n",
        "1\t1\t1\t1\r\n1\t0\t0\t1\r\n1\t1\t0\t1\r\n".encode("utf-16"),
        "Höhle\n####\n#..#\n##.#".encode("cp1252"),
        "####\n#..#\n##.#".encode("utf-8-sig"),
        b"3 4 \n1 1 1 1 \n1 0 0 1 \n1 1 0 1",
    ],
)
def test_text_as_people_save_it(data, suffix, tmp_path):
    (tmp_path / f"map.{suffix}").write_bytes(data)
    assert np.array_equal(cavegen.load(tmp_path / f"map.{suffix}").walls, WALLS)


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.txt", "####\n#.#\n####", "line 2 has 3 cells, but line 1 has 4"),
        ("a.txt", "####\n#o.#\n####", "line 2, cell 2 is 'o'"),
        ("a.txt", "#o##\n#..#\n####", "line 1, cell 2 is 'o'"),
        ("a.csv", "1,1,1\n1,2,1", "line 2, cell 2 is '2'"),
        ("a.csv", "1,1,1\n1,,1", "line 2, cell 2 is empty"),
        ("a.csv", "1,1,\n,1,1", "line 2, cell 1 is empty"),
        ("a.txt", "#####\n#...#\n#^^^#", "line 3, cell 2 is '\\^'"),
        ("a.txt", "XXXX\n....\nXXXX", "line 1, cell 1 is 'X'"),
        ("a.csv", "1,exit,1\n1,0,1", "line 1, cell 2 is 'exit'"),
        ("a.csv", "1,1,1\n1,0,1\n1,1,spawn", "line 3, cell 3 is 'spawn'"),
        ("a.json", '["#.#", "", "###"]', "lists 3 rows, but they draw 2"),
        ("a.csv", "", "holds no map"),
        ("a.cve", "2 3\n1 0 1\n0 1", "header says 2 rows of 3, but 5"),
        ("a.cve", "999999999 999999999\n1", "header says"),
        ("a.json", '{"version": 3, "walls": ["#"]}', "newer cavegen"),
        ("a.json", '{"tiles": []}', "not a cave"),
        ("a.json", "[[0, 1], [1]]", "same length"),
        ("a.json", "[" * 100_000, "not valid JSON"),
        ("a.npy", "hello", "not a numpy array"),
        ("a.bmp", "", "Unknown map format"),
        ("a.svg", "", "cannot read svg"),
        ("a", "", "no suffix"),
    ],
    ids=range(22),
)
def test_bad_files_name_their_fault(name, data, message, tmp_path):
    (tmp_path / name).write_text(data)
    with pytest.raises(CavegenError, match=message):
        cavegen.load(tmp_path / name)


def test_arrays_of_objects_or_of_absurd_size_are_refused(tmp_path):
    np.save(tmp_path / "objects.npy", np.array([[object()]]))
    with (tmp_path / "huge.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "|b1", "fortran_order": False, "shape": (10**6, 10**6)})
    for name in ("objects.npy", "huge.npy"):
        with pytest.raises(CavegenError, match="not a numpy array"):
            cavegen.load(tmp_path / name)


def test_published_caves_load_and_are_repaired(samples):
    with (samples / "patterns/SOURCES.tsv").open() as file:
        header, *rows = csv.reader(file, delimiter="\t")
    column = next(index for index, title in enumerate(header) if "pop" in title)
    counts = {row[0]: int(row[column]) for row in rows if row[0].endswith((".cve", ".grid"))}
    assert len(counts) == 9
    for name, walls in counts.items():
        cave = cavegen.load(samples / "patterns" / name)
        assert (cave.walls.sum(), cave.passage, cave.recipe) == (walls, 1, None)
        if cave.width > 1:
            check_guarantees(cavegen.repair(cave), 2, 1)
    assert cavegen.load(samples / "patterns/cave-25-rows-50-columns.cve").walls.shape == (25, 50)
    with pytest.raises(CavegenError, match="a maze, not a cave"):
        cavegen.load(samples / "patterns/maze-not-cave.txt")


@pytest.mark.parametrize(
    ("name", "data", "expected"),
    [
        ("a.txt", "## ##\n     \n## ##\n", "##.##/...../##.##"),
        ("a.txt", "#  #\n#  #\n", "#..#/#..#"),
        ("a.txt", "  ##\n\n####\n", "..##/####"),
        ("a.txt", "# # \n # #\n", "#.#./.#.#"),
        ("a.txt", "# # #\n# # #\n", "###/###"),
        ("a.txt", "Cave\n####\n#..#\nMine\n", "####/#..#"),
        ("a.grid", "ooo\no1o\nooo\n", ".../.#./..."),
        ("a.json", '[["#", "#"], ["#", "."]]', "##/#."),
    ],
)
def test_no_row_or_cell_is_lost(name, data, expected, tmp_path):
    (tmp_path / name).write_text(data)
    assert np.array_equal(cavegen.load(tmp_path / name).walls, drawn(expected))


def test_a_3d_map_one_cell_wide_stays_3d(tmp_path):
    Cave(WALLS[..., None]).save(tmp_path / "thin.json")
    assert cavegen.load(tmp_path / "thin.json").walls.shape == (3, 4, 1)


def test_the_types_of_formats_name_those_of_the_table():
    assert {*get_args(LoadFormat)} == {name for name, entry in FORMATS.items() if entry.reader}
    assert {*get_args(SaveFormat)} == {name for name, entry in FORMATS.items() if entry.writer}
