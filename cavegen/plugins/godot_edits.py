"""Answers the Godot add-on: it sends an outline of the open scene, and gets a preview or edits in return."""

import base64
import io
import os
import sys
from collections.abc import Iterator
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Any, Literal

import msgspec
from PIL import Image

from cavegen.api import resolved
from cavegen.core.errors import CavegenError
from cavegen.core.files import put, telling
from cavegen.core.seeds import Seed
from cavegen.formats.boxes import Box
from cavegen.formats.godot.canvas import Canvas
from cavegen.formats.godot.document import Document, Section
from cavegen.formats.godot.editing import insert, redraw
from cavegen.formats.godot.painting import terrains_for
from cavegen.formats.godot.reading import read_cave
from cavegen.formats.godot.scene import parsing_scene
from cavegen.formats.godot.terrains import TerrainId, TileSet
from cavegen.formats.godot.tree import Site, Tree
from cavegen.formats.godot.values import ENCODING, Call, Raw, Tiles
from cavegen.formats.layers import WALLS, Choice, distinct
from cavegen.formats.options import SaveOptions
from cavegen.formats.spots import ENDS
from cavegen.making.pipeline import make
from cavegen.making.repairing import repair_report, repaired_in_editor
from cavegen.making.rerolling import rerolled
from cavegen.model.draft import Draft
from cavegen.model.recipe import Recipe
from cavegen.render.picture import draw_marks, flat, picture
from cavegen.render.scene import scene_of

VERSION = "1"  # of the questions and answers; plugin.cfg has it too
MAX_SIDE = 1024  # the editor would stall on more
_FIELDS = ("width", "height", "fill", "birth_limit", "death_limit")
_DRAWN_CELLS = 10_000  # a larger preview has flat colours
_OPEN = "open_"  # starts the id of a tile set that the editor has


class Question(msgspec.Struct):
    """What the add-on asks. In `terrains` and `scenes`, an empty text chooses none."""

    version: str
    job: Literal["preview", "generate", "repair", "reroll"]
    scene: str
    path: str
    layer: str
    recipe: str
    seed: str
    fields: dict[str, int | float] = {}
    terrains: dict[str, str] = {}
    scenes: dict[str, str] = {}
    area: tuple[int, int, int, int] = (0, 0, 0, 0)


def serve() -> None:
    """For each folder that standard input names, answer its question. It ends when the editor does."""
    signals = os.fdopen(os.dup(1), "wb", buffering=0)
    for stream in (1, 2):  # nobody reads what else is printed, so it would fill its pipe
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    signals.write(b"ready\n")
    for line in sys.stdin.buffer:
        folder = Path(line.decode().rstrip("\r\n"))
        (folder / "answer.json").write_bytes(
            msgspec.json.encode(answer((folder / "question.json").read_bytes(), folder))
        )
        signals.write(b"ready\n")


def answer(text: bytes, folder: Path) -> dict[str, Any]:
    """The answer to a question, whose edits go into the folder."""
    try:
        if (question := msgspec.json.decode(text, type=Question)).version != VERSION:
            raise msgspec.DecodeError(f"it is version {question.version}")
        with telling(lambda note: None), parsing_scene(Path(question.path)):
            return _Job(question).answer(folder)
    except msgspec.DecodeError as error:
        return {"error": f"The add-on is out of date ({error}). Run `cavegen plugin install godot` again."}
    except CavegenError as error:
        return {"error": str(error)}
    except Exception as error:  # the editor waits for an answer, whatever happens
        return {"error": f"cavegen failed, and changed nothing: {error!r}. Please report this."}


def thumbnail(cave: Draft, width: int) -> Image.Image:
    """A cave in flat colours, about so many pixels wide."""
    image = flat(scene_of(cave), cave.theme, max(1, width // max(cave.width, cave.height)))
    draw_marks(image, cave, None)
    return image


def as_text(image: Image.Image) -> str:
    """A picture as the add-on takes it."""
    image.save(file := io.BytesIO(), "PNG", compress_level=1)
    return base64.b64encode(file.getvalue()).decode()


@lru_cache(maxsize=1)
def _cave(recipe: Recipe, seed: Seed) -> Draft:
    """The cave of the preview is kept for the click that follows."""
    return make(recipe, seed)


class _Job:
    def __init__(self, question: Question) -> None:
        self.question, self.tree = question, Tree(Document.parse(question.scene), Path(question.path))
        selected = self.tree.branches[question.layer]
        site = self.tree.site_of(selected)
        self.site = site if WALLS in site.own else Site(selected)
        self.walls = self.site.own[WALLS]
        self.tile_set: TileSet = self.tree.tile_set(self.walls)
        theirs = [] if self.tile_set.is_built_in else [*self.tile_set.painted]
        self.offered = dict(zip(distinct((each.name or "Terrain" for each in theirs), " "), theirs, strict=True))

    def answer(self, folder: Path) -> dict[str, Any]:
        if self.question.job == "preview":
            return self._preview()
        canvas, message = self._generate() if self.question.job == "generate" else self._change()
        put(canvas.images)
        (folder / "edits.tres").write_bytes(b"".join(_edits_of(canvas, folder).pieces()))
        links = (each for each in self.tree.document.sections if each.field("type") == "Texture2D")
        images = [each.field("path") for each in links]
        return {
            "edits": (folder / "edits.tres").as_posix(),
            "images": images,
            "message": " ".join([message, *canvas.notes]),
        }

    def _recipe(self) -> tuple[Recipe, Seed]:
        if not self.question.seed.strip():
            raise CavegenError("Type a seed, which is any number or text, or draw one with the dice.")
        recipe, seed = resolved(self.question.recipe, self.question.seed, {**self.question.fields})
        if recipe.depth:
            raise CavegenError("This recipe is 3D, and a TileMapLayer is flat. Choose another.")
        if max(recipe.width, recipe.height) > MAX_SIDE:
            raise CavegenError(f"In the editor a cave ends at {MAX_SIDE} cells a side. Write a larger one with -o.")
        return recipe, seed

    def _terrains(self, cave: Draft) -> dict[str, TerrainId]:
        found = terrains_for(cave, self.tree, self.site, self.tile_set, any_will_do=True)
        for name, label in self.question.terrains.items():
            if not label:
                found.pop(name, None)
            elif label in self.offered and name in (*cave.terrain_names, *cave.biome_names):
                found[name] = self.offered[label]
        return found

    def _canvas(self, frame: Box) -> Canvas:
        return Canvas(self.tree, self.site, self.tree.path, frame, live=True)

    def _scenes(self, canvas: Canvas) -> dict[str, str]:
        """One that is gone, or that is the open scene itself, cannot be placed."""
        scenes, project = canvas.scenes() | self.question.scenes, self.tree.project or self.tree.path.parent
        files = {name: project / link.removeprefix("res://") for name, link in scenes.items()}
        usable = {name for name, file in files.items() if file.is_file() and file != self.tree.path.resolve()}
        return {name: link if name in usable else "" for name, link in scenes.items()}

    def _preview(self) -> dict[str, Any]:
        recipe, seed = self._recipe()
        cave = _cave(recipe, seed)
        is_small = cave.width * cave.height <= _DRAWN_CELLS
        image = picture(cave, SaveOptions().art_for(cave, 8)) if is_small else thumbnail(cave, 640)
        labels, chosen = {each: label for label, each in self.offered.items()}, self._terrains(cave)
        otherwise = {"floor": "(none)"} | dict.fromkeys(cave.biome_names, "(as the rock)")
        names = ["rock", *([*cave.terrain_names, *cave.biome_names] if "rock" in chosen else [])]
        doors = ["secret door" if door.secret else "door" for door in cave.doors]
        things = [
            *ENDS,
            *sorted({*(rule.name for rule in recipe.things), *(each.name for each in cave.things), *doors}),
        ]
        scenes = self._scenes(self._canvas(Box(0, 0, 1, 1)))
        return {
            "picture": as_text(image),
            "fields": {name: getattr(recipe, name) for name in _FIELDS},
            "offered": [*self.offered],
            "terrains": {
                name: {
                    "name": labels[chosen[name]] if name in chosen else "",
                    "otherwise": otherwise.get(name, "(cavegen's tiles)"),
                }
                for name in names
            },
            "scenes": {name: scenes.get(name, "") for name in things},
        }

    def _generate(self) -> tuple[Canvas, str]:
        cave = _cave(*self._recipe())
        canvas = self._canvas(Box(*(self.site.ledger.box or (0, 0))[:2], cave.width, cave.height))
        art = SaveOptions().art_for(cave, min(self.tile_set.cell[0], 256))
        art = art._replace(tiling="corner" if "art" in self.site.own else art.tiling)
        insert(canvas, cave, art, self.tile_set, self._terrains(cave), self._scenes(canvas))
        return canvas, f"Painted {cave.width}x{cave.height} cells with the seed {cave.seed}."

    def _change(self) -> tuple[Canvas, str]:
        if not self.walls.painted():
            raise CavegenError(f"{self.walls.name} has no tiles yet. Paint some walls, or press Generate.")
        reading = read_cave(self.tree, self.walls, Choice(self.walls.label))
        before, frame = reading.cave, reading.frame
        if before.walls.all():
            raise CavegenError(
                f"Every cell of {self.walls.name} is wall. Erase some, or select the layer of the walls."
            )
        if self.question.job == "repair":
            cave = repaired_in_editor(before)
            changed = cave.asked.jump or (cave.walls != before.walls).any()  # aids move no wall
            message = repair_report(before, cave) if changed else "No wall had to change."
        else:
            x, y, width, height = self.question.area
            recipe, _ = self._recipe()
            _, seed = resolved(Recipe(), None, {})  # a new one each time, so that the user can roll until it pleases
            cave = rerolled(before, (x - frame.x, y - frame.y, width, height), recipe, seed)
            message = f"Rerolled {width}x{height} cells."
        redraw(canvas := self._canvas(frame), reading, cave, renews=True)
        return canvas, message


def _edits_of(canvas: Canvas, folder: Path) -> Document:
    """A resource that lists the changes, which Godot can load on a thread."""
    document = canvas.tree.document
    new = [each for each in document.resources.values() if not each.lines]
    inner = [Call("SubResource", (each.field("id"),)) for each in new if each.kind == "sub_resource"]
    nodes = [*_changed_nodes(canvas.tree, (folder / f"{number}.cells" for number in count()))]
    scenes = {document.resource(node.get("type")) for node in nodes}
    for scene in filter(None, scenes - {*new}):
        new.append(Section("ext_resource", type="PackedScene", path=scene.field("path"), id=scene.field("id")))
    edits = Section("resource")
    for name, value in {"resources": inner, "removed": [each.path for each in canvas.removed], "nodes": nodes}.items():
        edits.set(f"metadata/{name}", value)
    return Document([Section("gd_resource", type="Resource", format=4), *new, edits])


def _changed_nodes(tree: Tree, files: Iterator[Path]) -> Iterator[dict[str, object]]:
    before = {
        child: other.path
        for each in tree.root.walk()
        for other, child in zip(each.children, each.children[1:], strict=False)
    }
    for branch in tree.root.walk():
        section = branch.section
        names = [*section.properties, *(section.changed - section.properties.keys())]
        properties = {name: _as_sent(section, name, files) for name in names if name in section.changed}
        if branch.parent and not section.lines:
            place = {"parent": branch.parent.path, "after": before.get(branch, "")}
            yield {
                "path": branch.path,
                "type": branch.type or section.field("instance"),
                **place,
                "properties": properties,
            }
        elif properties:
            yield {"path": branch.path, "properties": properties}


def _as_sent(section: Section, name: str, files: Iterator[Path]) -> object:
    """A tile set that the editor has goes by its number. Cells go in a file, since Godot parses text slowly."""
    value = section.properties.get(name, "null")
    if isinstance(value, Tiles):
        (file := next(files)).write_bytes(b"".join([ENCODING, *value.records()]))
        return file.as_posix()
    return int(section.get(name)[1][0].removeprefix(_OPEN)) if name == "tile_set" and _OPEN in value else Raw(value)
