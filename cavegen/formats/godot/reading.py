"""The cave in a Godot scene."""

from collections.abc import Iterator, Mapping, Sequence
from posixpath import normpath
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavegen.core.errors import CavegenError
from cavegen.core.grid import Cells
from cavegen.formats.boxes import Box
from cavegen.formats.godot.nodes import OF_TERRAIN, OUR_METADATA
from cavegen.formats.godot.terrains import UNFLIPPED, TileSet
from cavegen.formats.godot.tree import Branch, Site, Tree
from cavegen.formats.godot.values import EMPTY, Call, numbers_in
from cavegen.formats.layers import WALLS, Choice, pick_layer, terrain_called
from cavegen.formats.record import Record, parse_record
from cavegen.formats.shown import cave_with, stored_footings
from cavegen.formats.spots import ENDS, Link, Role, Spot, is_usual_name
from cavegen.model.draft import Draft
from cavegen.model.layers import BARE

_ROLES: dict[str, Role] = {"Doors": "door", "Rooms": "room"}


class Reading(NamedTuple):
    """A cave, and where in the scene it was found."""

    cave: Draft
    spots: list[Spot]  # one for each of the `objects`
    objects: list[Branch]
    site: Site
    frame: Box
    choice: Choice


def wall_layer(tree: Tree, name: str | None) -> Branch:
    """The layer of that name or, with none, the one that surely holds the walls."""
    ours = [site.own[WALLS] for site in tree.sites if WALLS in site.own]
    layers = ours if ours and not name else [each for each in tree.layers if name or each.painted()]
    solid = [] if name or ours else [at for at, each in enumerate(layers) if _collides(tree, each)]
    return layers[pick_layer([each.label for each in layers], name, tree.path, solid)]


def read_cave(tree: Tree, layer: Branch, choice: Choice) -> Reading:
    """The cave whose walls are in a layer."""
    site, tile_set = tree.site_of(layer), tree.tile_set(layer)
    site = site if site.own.get(WALLS) is layer else Site(layer)
    if not tile_set.is_square:
        raise CavegenError(f"The tiles of {layer.label!r} are not rectangles. cavegen reads only rows and columns.")
    released = [each.painted() for key, each in site.layers.items() if key == "floor" and not site.ledger.box]
    if not (boxes := [*filter(None, (layer.painted(), site.ledger.box, *released))]):
        raise CavegenError(f"The layer {layer.label!r} of {tree.path.name} has no tiles, so it holds no walls.")
    frame, choice = Box.around(boxes), choice.or_stored(site.ledger.walls)
    kinds, places = layer.kinds(frame)
    kinds[1:] &= UNFLIPPED
    known = sorted({*tile_set.tiles, *kinds.tolist(), EMPTY})
    numbers = np.searchsorted(known, kinds).astype(np.uint32)
    meanings, footings = _meanings(tile_set, kinds.tolist(), site), stored_footings(site.record)
    passed = ["floor" if name and footings.get(name, "open") == "open" else name for name in meanings]
    names = {number: name for number, name in zip(numbers.tolist(), passed, strict=True) if name}
    named = choice._replace(name=choice.name or layer.label) if site.is_ours else choice
    walls = named.walls_in(numbers[places], layer.label, tree.path, names)
    objects = [*_objects(tree, site)]
    spots = _spots(objects, site, frame, tile_set.cell)
    if (order := _stored_order(spots, site)) != sorted(order):
        objects = [objects[place] for place in order]
        spots = _spots(objects, site, frame, tile_set.cell)
    strokes = [*_strokes(meanings, places), *_other_strokes(tree, site, frame)]
    cave, spots = cave_with(walls, site.record, spots, strokes)
    return Reading(cave, spots, objects, site, frame, choice)


def extras(tree: Tree, reading: Reading) -> Mapping[str, Sequence[object]]:
    """What the scene holds besides the cave and its named objects."""
    known = {each.section for each in (tree.root, *reading.site.own.values(), *reading.objects)}
    return {"nodes": [each.label for each in tree.root.walk() if each.section not in known]}


def _collides(tree: Tree, layer: Branch) -> bool:
    codes = {code for cells in layer.records() for code in np.unique(cells["code"]).tolist()}
    return layer.section.get("collision_enabled", True) and any(tree.tile_set(layer).facts(c).solid for c in codes)


def _meanings(tile_set: TileSet, codes: Sequence[int], site: Site) -> list[str]:
    """The terrain of each tile of the wall layer. Where some tiles collide, the others are floor."""
    all_facts, footings = [tile_set.facts(code) for code in codes], stored_footings(site.record)
    some_collide = any(facts.solid for facts in all_facts)
    meanings = []
    for facts in all_facts:
        called = facts.called if facts.called in footings else terrain_called(facts.called)
        if site.is_ours:
            meanings.append(facts.called if facts.called in footings else "rock")
        elif facts.one_way and not facts.solid:
            meanings.append("platform")
        else:
            called = called or terrain_called(facts.terrain.name if facts.terrain else "")
            solid = facts.solid or (facts.terrain and tile_set.painted[facts.terrain])
            if some_collide and called in (None, *BARE):
                called = "rock" if solid else "floor"
            meanings.append(called or "")
    return ["" if code == EMPTY else meaning for code, meaning in zip(codes, meanings, strict=True)]


def _strokes(meanings: Sequence[str], places: NDArray[np.int32]) -> Iterator[tuple[str, Cells]]:
    for name in dict.fromkeys(meanings):
        if name and name not in BARE:
            yield name, np.array([meaning == name for meaning in meanings])[places]


def _other_strokes(tree: Tree, site: Site, frame: Box) -> Iterator[tuple[str, Cells]]:
    """The terrains in our other layers."""
    for key, layer in site.layers.items():
        if key.startswith(OF_TERRAIN):
            yield key.removeprefix(OF_TERRAIN), layer.codes(frame) != EMPTY
        elif key.startswith(("terrain", "veins", "platforms", "ladders")):
            kinds, places = layer.kinds(frame)
            meanings = [tree.tile_set(layer).facts(code).called for code in kinds.tolist()]
            yield from _strokes(meanings, places)


def _objects(tree: Tree, site: Site) -> Iterator[Branch]:
    """Ours first, so that our spawn counts before any other. Beside a cave of ours, a scene's other nodes stay out."""
    ours = [each for each in site.own.values() if "metadata/name" in each.section.properties]
    yield from ours
    passed = {*ours, *(other.holder for other in tree.sites if other.holder is not site.holder)}
    waiting = (site.holder if site.is_ours else tree.root).children[::-1]
    while waiting:
        if (branch := waiting.pop()) in passed or not (branch.type or "2D").endswith(("2D", "Node", "MapLayer")):
            continue
        section = branch.section
        is_end = not branch.is_layer and any(is_usual_name(branch.name, role) for role in ENDS)
        is_placed = branch.type == "Marker2D" or ("instance" in section.fields and "position" in section.properties)
        if (is_end or is_placed) and not section.text_of("position").startswith("Vector3"):
            yield branch
        else:
            waiting += branch.children[::-1]


def _stored_order(spots: Sequence[Spot], site: Site) -> list[int]:
    """Nodes keep their places from one cave to the next, so only the record knows the order of things and doors."""
    record = parse_record(site.record) if site.record else Record()
    doors = (door.name for door in record.doors)
    rooms = ((room.get("name"), room.get("x"), room.get("y")) for room in record.rooms)
    ranks = {
        mark: rank
        for rank, mark in enumerate([*(ENDS if site.is_ours else ()), *(record.things or ()), *doors, *rooms])
    }

    def rank_of(place: int) -> int:
        name, x, y, width, height = spots[place][:5]
        return ranks.get((name, (x - width / 2) // 1, (y - height / 2) // 1), ranks.get(name, len(ranks)))

    return sorted(range(len(spots)), key=rank_of)


def _spots(objects: Sequence[Branch], site: Site, frame: Box, cell: tuple[int, int]) -> list[Spot]:
    places = {branch.path: Link(place) for place, branch in enumerate(objects)}
    keys = {branch: key for key, branch in site.own.items()}
    spots = []
    for branch in objects:
        section = branch.section
        centre = site.own[WALLS].from_scene(branch.to_scene(0))
        names = [name[9:] for name in section.properties if name.startswith("metadata/") and name[9:10] != "_"]
        said = {name: section.get(f"metadata/{name}") for name in names}
        properties = {name: value for name, value in said.items() if name not in OUR_METADATA}
        properties |= more if isinstance(more := said.get("properties"), dict) else {}
        for name, value in [*properties.items()]:
            if isinstance(value, Call):
                is_path = value.name == "NodePath" and value.arguments
                properties[name] = places.get(normpath(f"{branch.path}/{value.arguments[0]}")) if is_path else None
        size = said.get("size") if branch in keys else None
        width, height = numbers_in(size if isinstance(size, Call) else None, 0, 0)
        role = _ROLES.get(keys.get(branch, "").partition("/")[0], "thing") if "/" in keys.get(branch, "") else "thing"
        properties = {name: value for name, value in properties.items() if value is not None}
        x, y = centre.real / cell[0] - frame.x, centre.imag / cell[1] - frame.y
        name, kind = str(said.get("name", branch.name)), "" if role == "thing" else role
        spots.append(Spot(name, x, y, width / cell[0], height / cell[1], kind, properties, role))
    return spots
