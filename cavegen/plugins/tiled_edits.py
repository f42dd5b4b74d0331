"""Answers the Tiled extension: from a copy of the open map to the edits that generate or repair a cave in it."""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from cavegen.api import resolved
from cavegen.connect.regions import Regions
from cavegen.core.errors import CavegenError
from cavegen.core.files import Output, put, read_bytes
from cavegen.core.grid import Cells
from cavegen.formats.boxes import Box
from cavegen.formats.layers import WALLS, Choice, names_walls
from cavegen.formats.options import SaveOptions
from cavegen.formats.text import text_rows
from cavegen.formats.tiled.canvas import Edits
from cavegen.formats.tiled.editing import inserted, redrawn
from cavegen.formats.tiled.map_tilesets import FLIP_SHIFT, TILE_BITS
from cavegen.formats.tiled.markup import Node, spelled
from cavegen.formats.tiled.patching import parsing_map
from cavegen.formats.tiled.reading import OpenMap, Reading
from cavegen.formats.tiled.tmx import parse
from cavegen.making.pipeline import make
from cavegen.making.repairing import repair_report, repaired_in_editor
from cavegen.making.rerolling import rerolled
from cavegen.model.recipe import Recipe
from cavegen.render.autotile import grown


class Request(msgspec.Struct):
    """What the extension says of the open map."""

    copy: str  # a .tmx that it has just written, in a folder for temporary files
    path: str  # empty if the map was never saved
    current_layer: int
    selection: list[tuple[int, int, int, int]]  # rectangles


def generate_in(request: Request, source: str, overrides: dict[str, Any]) -> Node:
    """Grow the selection again or, if nothing is there yet or nothing is selected, fill it or the map with a cave."""
    opened = _opened(request)
    if {"width", "height"} & overrides.keys() or Recipe.load(source).depth or overrides.get("depth"):
        raise CavegenError("In Tiled a cave is flat, and as large as the map or the selection. Leave the size out.")
    whole = Box(0, 0, opened.tiled.width, opened.tiled.height)
    if opened.infinite:
        whole = Box(*opened.ledger.box) if opened.ledger.box else opened.painted(opened.of_type("tilelayer")) or whole
    if reading := request.selection and _surroundings(opened, request):
        recipe, seed = resolved(source, None, overrides)
        cave = rerolled(reading.cave, _selected(request, reading.frame), recipe, seed)
        return _answer(
            request, opened, redrawn(opened, reading, cave, _path(request)), f"Rerolled with the seed {seed}."
        )
    box = Box.around(request.selection) if request.selection else whole
    area = _selected(request, box) if request.selection else None
    if area is not None and not area.all():  # its outside and its rim are pinned to wall
        overrides = overrides | {"sketch": text_rows(~grown(~np.pad(area, 1), False)[1:-1, 1:-1], b"#?").decode()}
    cave = make(*resolved(source, None, overrides | {"width": box.width, "height": box.height}))
    options = SaveOptions(tiling="corner" if "art" in opened.own_layers else "blob")
    edits = inserted(opened, cave, _path(request), options, box[:2], area, live=True)
    return _answer(request, opened, edits, f"Generated a cave with the seed {cave.seed}.")


def repair_in(request: Request) -> Node:
    """Make the whole map playable. What shows in the editor stays where it is."""
    opened = _opened(request)
    if not (reading := _read(opened, request)):
        raise CavegenError(f'There are no walls to repair. Select the layer that holds them, or call it "{WALLS}".')
    if reading.cave.walls.all() and not names_walls(reading.walls.label):
        raise CavegenError(
            f'{reading.walls.label!r} has a tile in every cell. Put the walls in a layer called "{WALLS}".'
        )
    cave = repaired_in_editor(reading.cave)
    message = repair_report(reading.cave, cave)
    return _answer(request, opened, redrawn(opened, reading, cave, _path(request)), message)


def _opened(request: Request) -> OpenMap:
    copy = Path(request.copy)
    with parsing_map(copy):
        return OpenMap(parse(read_bytes(copy)), copy)


def _path(request: Request) -> Path:
    return Path(request.path or request.copy)


def _read(opened: OpenMap, request: Request) -> Reading | None:
    """The cave in the layer that is called walls, or else in the current one; None if that holds nothing."""
    layers = [*opened.of_type("tilelayer"), *opened.of_type("objectgroup")]
    named = [each for each in layers if names_walls(each.label)]
    current = [
        each
        for each in layers
        if each.layer.id == request.current_layer and (each in named or each.layer.type == "tilelayer")
    ]
    own = opened.own_layers.get(WALLS)
    chosen = next(iter([own] if own else current if current and current[0] in named else named or current), None)
    if not chosen or not (chosen.layer.objects or opened.painted([chosen] * (chosen.layer.type == "tilelayer"))):
        return None
    return opened.read(Choice(None if chosen is own else chosen.label))


def _surroundings(opened: OpenMap, request: Request) -> Reading | None:
    """The cave that the selection is a part of; None if it lies in the void beside one, or on bare ground."""
    reading = _read(opened, request)
    if not reading or (reading.cave.walls.all() and not names_walls(reading.walls.label)):
        return None
    cave, area = reading.cave, _selected(request, reading.frame)
    if (area & cave.walls).any() or not area.any():
        return reading if area.any() else None
    regions = Regions(cave.grid, cave.floor.words)
    hall = regions.only(regions.at(cave.grid.first(cave.grid.pack(area))))
    on_rim = np.count_nonzero(cave.grid.unpack(hall & ~cave.grid.interior(1)))
    return reading if 2 * on_rim < cave.width + cave.height else None


def _selected(request: Request, frame: Box) -> Cells:
    area = np.zeros((frame.height, frame.width), np.bool_)
    for rectangle in request.selection:
        area[frame.window_on(Box(*rectangle))] = True
    return area


def _answer(request: Request, opened: OpenMap, edits: Edits, message: str) -> Node:
    """The edits in the terms of Tiled's scripts, where a tile is its tileset's place, its id and its flips."""
    if edits.images and not request.path:
        raise CavegenError("Save the map first, so that the tile image can be put beside it.")
    files = [
        Output(Path(f"{request.copy}.{number}.tsx"), spelled("tileset", _standing_alone(node, _path(request))))
        for number, node in enumerate(edits.new_tilesets)
    ]
    put([*files, *edits.images])
    firstgids = [each.firstgid for each in opened.tilesets] + [node["firstgid"] for node in edits.new_tilesets]
    kept = {first: place for place, first in enumerate(firstgids) if place not in edits.old_tilesets}

    def tile_of(gid: int) -> list[int] | None:
        first = max((first for first in kept if first <= gid & TILE_BITS), default=0)
        return [kept[first], (gid & TILE_BITS) - first, gid >> FLIP_SHIFT] if first else None

    cells = []
    for place, (box, gids) in edits.cells.items():
        # A gid may stand for another tile once a tileset is gone.
        stale = opened.gids(opened.layers[place], box) if place < len(opened.layers) else 0
        y, x = np.nonzero((gids != stale) | (gids > 0) & bool(edits.old_tilesets))
        used, choices = np.unique(gids[y, x], return_inverse=True)
        tiles = [*map(tile_of, used.tolist())]
        cells.append(
            {
                "layer": place,
                "x": (x + box.x).tolist(),
                "y": (y + box.y).tolist(),
                "tiles": tiles,
                "choices": choices.tolist(),
            }
        )
    return {
        "old_tilesets": edits.old_tilesets,
        "new_tilesets": [str(file.path) for file in files],
        "old_layers": edits.old_layers,
        "new_layers": edits.new_layers,
        "shown": [*edits.shown.items()],
        "cells": cells,
        "removed": edits.removed,
        "moved": [(*where, way.real, way.imag) for where, way in edits.moved.items()],
        "added": [(place, node | {"tile": tile_of(node.get("gid", 0))}) for place, node in edits.added],
        "properties": edits.properties,
        "message": " ".join([message, *edits.notes]),
    }


def _standing_alone(tileset: Node, path: Path) -> Node:
    """A tileset for a file of its own in another folder."""
    image = (path.parent.resolve() / tileset["image"]).as_posix()
    return {key: value for key, value in tileset.items() if key != "firstgid"} | {"image": image}
