import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from reference import check_guarantees, drawn

import cavegen
from cavegen.cli import COMMANDS

CAVEGEN = [sys.executable, "-m", "cavegen"]


def test_a_pipe_gets_the_rows_and_nothing_else(cli):
    result = cli("generate")
    seed = result.stderr.removeprefix("Seed ").strip()
    assert result.stdout == f"{cavegen.generate(seed=seed)}\n"


@pytest.mark.parametrize(("width", "height"), [(30, 130), (130, 30)])
def test_both_ends_of_a_long_map_hold_floor(cli, width, height):
    walls = drawn(cli("generate", "classic", "--size", f"{width}x{height}", "--seed", 1).stdout)
    assert walls.shape == (height, width)
    long = walls if height > width else walls.T
    assert max(long[:20].mean(), long[-20:].mean()) < 0.8


def test_options_are_the_recipes_fields(cli):
    typed = (
        "generate strata --size 60X40 --seed deep --fill 47% --birth-limit 6 --death-limit 3 --steps 2 --passage 3 "
        "--border 2 --min-region 9 --extra-tunnels 1 --edges dead --entrances left,top --theme ice "
        "--set noise.scale=30 --set gradient=none -o maps/a.json -o maps/a.TXT"
    )
    cli(*typed.split())
    expected = cavegen.generate(
        "strata", width=60, height=40, seed="deep", fill=0.47, birth_limit=6, death_limit=3, steps=2, passage=3,
        border=2, min_region=9, extra_tunnels=1, edges="dead", entrances=["left", "top"], theme="ice", gradient=None,
        **{"noise.scale": 30},
    )  # fmt: skip
    assert cavegen.load("maps/a.json").recipe == expected.recipe
    assert np.array_equal(cavegen.load("maps/a.TXT").walls, expected.walls)


def test_a_printed_preset_is_a_recipe(cli):
    listing = cli("presets").stdout
    assert all(name in listing for name in cavegen.cave_presets() + cavegen.life_presets())
    Path("mine.toml").write_text(cli("presets", "halls").stdout)
    assert cli("generate", "mine.toml", "--seed", 1).stdout == cli("generate", "halls", "--seed", 1).stdout


def test_a_strangers_map_is_repaired(cli):
    np.savetxt("theirs.csv", np.random.default_rng(1).random((30, 40)) < 0.5, delimiter=";")
    assert json.loads(cli("inspect", "theirs.csv", "--json").stdout)["regions"] > 10
    assert "Repair dug" in cli("convert", "theirs.csv", "--repair", "--passage", 3, "-o", "ours.json").stderr
    check_guarantees(cavegen.load("ours.json"), 3, 1)


@pytest.mark.parametrize(
    "options",
    ["arcade --birth-limit 4 --death-limit 3", "--birth-limit 4 --death-limit 3", "--fill 0.8", "--death-limit 1"],
)
def test_the_advice_on_solid_rock_works(cli, options):
    message = cli("generate", "--seed", 1, *options.split()).stderr
    assert "nearly solid rock" in message
    advice = message.rpartition("type ")[2].strip().removesuffix(".")
    again = cli("generate", "--seed", 1, *options.split(), *advice.split())
    assert again.stderr == ""
    assert drawn(again.stdout).mean() < 0.7


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("generate cavrn", "Did you mean 'cavern'"),
        ("generate --fill 45", "Type 0.45 or 45%"),
        ("generate --size 3x3", "too small"),
        ("generate --size 99999x99999", "past the limit"),
        ("generate --size big", "WIDTHxHEIGHT"),
        ("generate --set bordr=2", "Did you mean 'border'"),
        ("generate --rule B3/S23 --birth-limit 3", "not both"),
        ("generate --fill 1 --connect largest", "nothing to keep"),
        ("generate -o second.bmp", "Unknown map format"),
        ("generate -o second.vox", "cannot hold a 2D map"),
        ("generate --tile-size 0", "tile_size"),
        ("generate --width 40", "Type --size WIDTHxHEIGHT"),
        ("generate --preset halls", "cavegen generate NAME"),
        ("generate cave.png", "type -o cave.png"),
        ("generate glider", "cavegen life glider"),
        ("generate -o -", "drop -o"),
        ("generate --format tiles-csv -o second.png", "every -o"),
        ("life glider --format life105 -o second.gif", "every -o"),
        ("batch --seeds 1..2 --format mask-png -o {seed}.png", "every -o"),
        ("genrate", "Did you mean 'generate'"),
        ("convert kept.txt second.tmx", "type -o second.tmx"),
        ("convert missing.csv", "No such file"),
        ("convert kept.txt --passage 2", "Add --repair"),
    ],
)
def test_a_mistake_gets_one_message_and_harms_nothing(cli, command, message):
    Path("kept.txt").write_text("#.\n")
    result = cli(*command.split()[:1], "-o", "kept.txt", *command.split()[1:], status=2)
    assert message in result.stderr
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("kept.txt", "#.\n")]


@pytest.mark.parametrize(
    ("mine", "command"),
    [
        ("a.txt", "generate --sketch a.txt"),
        ("a.png", "inspect a.png"),
    ],
)
def test_an_output_does_not_replace_an_input_that_holds_more(cli, mine, command):
    cavegen.generate(seed=1).save(mine)
    before = Path(mine).read_bytes()
    assert "would replace" in cli(*command.split(), "-o", Path(mine).resolve(), status=2).stderr
    assert Path(mine).read_bytes() == before


def test_a_plain_map_is_repaired_in_place(cli):
    cli("generate", "--seed", 1, "--connect", "none", "-o", "a.csv")
    cli("convert", "a.csv", "--repair", "-o", "a.csv")
    assert cavegen.load("a.csv").metrics.regions == 1


def test_a_format_with_no_file_is_not_ignored(cli):
    assert "Add -o" in cli("generate", "--format", "json", status=2).stderr


def test_a_lone_seed_is_told_from_a_count(cli):
    assert "type --seeds 1..50" in cli("batch", "--seeds", 50).stderr


def test_unwritable_paths(cli):
    Path("file").touch()
    Path("folder.png").mkdir()
    assert "Cannot write" in cli("generate", "-o", "file/cave.png", status=2).stderr
    assert "a folder" in cli("generate", "-o", "folder.png", status=2).stderr


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_examples_and_fits_a_terminal(cli, name):
    text = cli("help", name).stdout
    assert f"  cavegen {name}" in text.partition("Example")[2]
    assert max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize(
    ("words", "offer"),
    [
        ("gen", "plain,generate"),
        ("generate hal", "plain,halls"),
        ("generate ./mi", "file,./mi"),
        ("studio gos", "plain,gosper-gun"),
        ("generate --theme la", "plain,lava"),
        ("convert --connect l", "plain,largest"),
    ],
)
def test_the_shell_completes(words, offer):
    typed = {"COMP_WORDS": f"cavegen {words}", "COMP_CWORD": str(len(words.split()))}
    offers = subprocess.check_output(CAVEGEN, env=os.environ | typed | {"_CAVEGEN_COMPLETE": "bash_complete"})
    assert offers.decode().split() == [offer]


@pytest.mark.parametrize(("arguments", "heavy"), [("--help", "numpy"), ("generate", "numba")])
def test_small_jobs_import_little(arguments, heavy):
    listing = subprocess.run([sys.executable, "-X", "importtime", *CAVEGEN[1:], arguments], capture_output=True)
    imported = {line.rpartition(b"|")[2].strip().decode() for line in listing.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {heavy, "PIL", "rich", "matplotlib"}


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_terminal_gets_colour_and_ctrl_c_stops_long_work(tmp_path):
    def on_terminal(typed):
        ours, theirs = os.openpty()
        settings = {"TERM": "xterm-256color", "LANG": "C.UTF-8", "COLUMNS": "100", "PATH": os.defpath}
        process = subprocess.Popen(CAVEGEN + typed.split(), stdout=theirs, stderr=theirs, env=settings, cwd=tmp_path)
        os.close(theirs)
        return process, os.fdopen(ours, "rb")

    process, screen = on_terminal("generate --seed 1")
    with screen:
        rows = [screen.readline().decode() for _ in range(25)]
        assert process.wait() == 0
    assert all(row.count("▀") == 80 and "\x1b[38;5" in row for row in rows)

    process, screen = on_terminal("generate --size 4000x4000 --rule B2/S --steps 1000000 -o never.npy")
    with screen:
        shown = b""
        while b"Growing" not in shown:
            shown += screen.read1()
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert not list(tmp_path.iterdir())


def test_a_repair_tells_of_its_aids_and_of_a_format_that_drops_them(cli):
    Path("pit.txt").write_text("########\n" + "#......#\n" * 3 + "####...#\n" * 8 + "########\n")
    repair = ("convert", "pit.txt", "--repair", "--jump")
    told = cli(*repair, "3,4,ladder", "-o", "out.txt", "-o", "out.json").stderr
    assert f"It built {cavegen.load('out.json').mask('ladder').sum()} cells of ladder." in told
    assert "not in it" not in told
    assert "the ladders are not in it" in cli(*repair, "3,4,ladder", "-o", "out.txt").stderr
    assert "ladder" not in cli(*repair, "3,4,none", "-o", "out.txt").stderr
    assert "built" not in cli("convert", "out.json", "--repair", "-o", "again.json").stderr
