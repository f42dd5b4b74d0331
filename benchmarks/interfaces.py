"""Each feature of a whole level, through each interface that offers it, at a small size and a large one.

python benchmarks/interfaces.py [PART...] [WIDTHxHEIGHT...] [--only TEXT]

The parts are python, files, command, studio, godot and tiled. The last two need their editors in CAVEGEN_PROGRAMS.
"""

import argparse
import logging
import os
import sys
import tempfile
from functools import cache, partial
from pathlib import Path
from unittest.mock import Mock

from timing import best_times, header, milliseconds, process, row

import cavegen
from cavegen.formats import FORMATS
from cavegen.render.overlays import overlay_picture
from cavegen.studio.cave_panels import CaveEditorWithPanels
from cavegen.studio.document import Document
from cavegen.studio.pins import FLOOR

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

import programs
from scenes import own_project, own_scene, use_addon
from tilemaps import use_plugin

SMALL, LARGE, LARGE_IN_AN_EDITOR = (83, 57), (1003, 771), (307, 211)
ROOT = Path(__file__).resolve().parents[1]
SHEET = ROOT / "docs/images/layout-blob.png"
RECIPES = {
    "terrain": ("volcano", {}),
    "biomes": ("underworld", {}),
    "locks": ("cavern", {"locks": 3}),
    "side view": ("shafts", {}),
    "depths": ("depths", {}),
}
JUMP = {"height": 3, "reach": 4}
TILEMAPS = [name for name, entry in FORMATS.items() if entry.takes_into]


def whole(cave):
    """Do what a cave leaves until it is asked."""
    _ = cave.walls, cave.terrain, cave.things, cave.doors
    return cave


@cache
def made(preset, size, seed=101, **fields):
    cave = whole(cavegen.generate(preset, width=size[0], height=size[1], seed=seed, **fields))
    _ = cave.exit
    return cave


def middle(size):
    return size[0] // 3, size[1] // 3, size[0] // 3, size[1] // 3


def python(size):
    (width, height), level, bare = size, made("depths", size), made("cavern", size)
    rough, line = made("cavern", size, connect="none", fill=0.5).walls, [(x, height // 2) for x in range(width)]
    for name, (preset, fields) in RECIPES.items():
        recipe = cavegen.Recipe.load(preset, width=width, height=height, **fields)
        yield f"generate: {name}", lambda seed, recipe=recipe: whole(cavegen.generate(recipe, seed=seed)).exit
    yield "furnish", lambda seed: whole(cavegen.furnish(bare, "depths", seed=seed))
    yield "replace", lambda _: whole(level.replace(terrain={"mud": level.mask("grass")}))
    yield "dig", lambda _: whole(level.dig(line))
    yield "repair", lambda seed: cavegen.repair(rough, seed=seed).exit
    yield "repair: depths", lambda _: whole(cavegen.repair(level.dig(line[:9]))).exit
    yield "repair: side view", lambda seed: cavegen.repair(rough, jump=JUMP, seed=seed).exit
    yield "reroll", lambda seed: whole(cavegen.reroll(level, middle(size), seed=seed)).exit
    yield "world window", lambda seed: whole(cavegen.World("underworld", seed=seed).cave(-7, 10**9, *size))
    yield "look", lambda _: level.replace().look().layers
    yield "look: own sheet", lambda _: level.replace().look(tileset=SHEET).layers
    for name, cave in {"chambers": level, "zones": level, "jumps": made("shafts", size)}.items():
        yield f"draw {name}", lambda _, name=name, cave=cave: overlay_picture(cave.replace().metrics, name)


def files(size):
    """Each save is of a cave whose tiles are yet to be chosen."""
    level, other = made("depths", size), made("depths", size, 102)
    for name in (*TILEMAPS, "png", "json", "svg"):
        path = f"level.{name}"
        level.save(path)
        yield f"save .{name}", lambda _, path=path: level.replace().save(path)
        if FORMATS[name].reader:
            yield f"load .{name}", lambda _, path=path: whole(cavegen.load(path))
        if name in TILEMAPS:
            dug = cavegen.load(path).dig([(x, size[1] // 2) for x in range(20)])
            yield f"patch .{name}", lambda _, path=path, dug=dug: dug.replace().save(f"dug-{path}")
            yield f"into .{name}", lambda seed, path=path: (other, level)[seed % 2].replace().save(path, into=True)
    yield "save .tmx: own sheet", lambda _: level.replace().save("own.tmx", tileset=SHEET)


def command(size):
    made("cavern", size, connect="none", fill=0.5).save("rough.txt")
    made("depths", size).save("level.tmx")
    made("shafts", size).save("shafts.tmx")
    lines = ["generate cavern", "generate shafts -o side.tmx", f"generate depths --tileset {SHEET.name} -o own.tmx"]
    lines += [f"generate depths {option} new.{name}" for name in ("tmx", "tscn", "ldtk") for option in ("-o", "--into")]
    lines += ["generate depths -o new.png", "convert rough.txt --repair --furnish depths -o furnished.tmx"]
    lines += ["inspect level.tmx --draw zones -o zones.png", "inspect shafts.tmx --draw jumps -o jumps.png"]
    lines += ["bake underworld -o {seed}.world"]
    Path(SHEET.name).write_bytes(SHEET.read_bytes())
    start = partial(process, sys.executable, "-m", "cavegen")
    for line in lines:
        sized = ["--size", "{}x{}".format(*size), "--seed", 7] * line.startswith(("generate", "bake"))
        yield f"`{line}`", lambda seed, line=line, sized=sized: start(*line.format(seed=seed).split(), *sized)(seed)


def studio(size):
    """All but the drawing, which studio.py times."""
    os.environ["CAVEGEN_DRAFTS"], host = "drafts", Mock(compiler=Mock(mode="compiled"), folder=Path())
    for name, (preset, fields) in RECIPES.items():
        editor = CaveEditorWithPanels(host, Document(preset, width=size[0], height=size[1], **fields))

        def shown(editor=editor):
            editor.update(0, Mock())
            editor.maker.wait()
            editor.update(0, Mock())
            editor.show()
            assert editor.preview.recipe is editor.document.recipe, editor.maker.error

        def measured(_, editor=editor):
            editor.measurer.order(editor.preview)
            editor.measurer.wait()

        yield f"new seed: {name}", lambda seed, editor=editor: (editor.document.change(seed=seed), shown())
    yield "brush stroke: depths", lambda seed: (editor.document.paint([(9 + seed, 9)], FLOOR, 3), shown())
    yield "new seed and metrics: depths", lambda seed: (editor.document.change(seed=seed), shown(), measured(seed))


def godot(size):
    """In brackets, the longest that the editor stands still."""
    jobs = {"Generate": ["press", ["Generate"]], "Reroll": ["reroll", middle(size)], "Repair": ["press", ["Repair"]]}
    steps = [["open", "res://level.tscn"], ["select", "Map"], ["recipe", "depths"]]
    steps += [["enter", "width", size[0]], ["enter", "height", size[1]]]
    for seed in range(2):
        steps += [["enter", "Seed", str(seed)], *(["time_step", *job] for job in jobs.values())]
    folder = own_project(Path("game").resolve())
    (folder / "level.tscn").write_text(own_scene())
    for name, (seconds, pause, said) in zip(jobs, use_addon(folder, steps)[len(jobs) :], strict=True):
        assert said.startswith(("Painted", "Rerolled", "No wall", "Repair")), said
        yield f"{name}: depths", f"{milliseconds(seconds)} ({milliseconds(pause)})"


def tiled(size):
    """The editor waits for all of it."""
    made("depths", size).save("map.tmx")
    steps = f"""
        const time = (name, job) => {{ const start = Date.now(); job(); notes[name] = (Date.now() - start) / 1000; }};
        for (const seed of [1, 2]) {{
            time("Generate", () => cavegen.generate(map, ["depths", "--seed=" + seed]));
            time("Repair", () => cavegen.repair(map));
            map.selectedArea.set(Qt.rect{middle(size)});
            time("Reroll", () => cavegen.generate(map, ["depths", "--seed=" + seed]));
            map.selectedArea.set(Qt.rect(0, 0, 0, 0));
        }}"""
    notes = use_plugin(*programs.prepare("tiled", Path.cwd()), Path.cwd(), steps)
    assert "error" not in notes, notes
    return ((f"{name}: depths", milliseconds(seconds)) for name, seconds in notes.items())


PARTS = {part.__name__: part for part in (python, files, command, studio, godot, tiled)}


def column(part, size, only):
    """A part gives jobs to time, or what an editor has timed."""
    rounds = 5 if size[0] * size[1] < 10_000 and part is not command else 2
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        jobs = (each for each in part(size) if only in each[0])
        times = {name: milliseconds(*best_times([job], rounds)) if callable(job) else job for name, job in jobs}
        os.chdir(ROOT)
    return times


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--only", default="", help="time only the rows whose names hold this text")
    asked = parser.parse_args()
    given = [tuple(map(int, word.split("x"))) for word in asked.words if word not in PARTS]
    logging.getLogger("cavegen").setLevel(logging.ERROR)
    for name in [word for word in asked.words if word in PARTS] or PARTS:
        sizes = given or [SMALL, LARGE_IN_AN_EDITOR if name in ("godot", "tiled") else LARGE]
        columns = [column(PARTS[name], size, asked.only) for size in sizes]
        header(name, *("{}x{}".format(*size) for size in sizes))
        for job in columns[0]:
            row(job, *(each[job] for each in columns))


if __name__ == "__main__":
    with cavegen.kernel_mode("compiled"):
        main()
