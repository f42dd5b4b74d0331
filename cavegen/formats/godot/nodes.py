"""A level as the nodes of a scene: tile layers, markers, doors, rooms and navigation."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cavegen.formats.godot.navigation import navigation_of
from cavegen.formats.godot.tile_sets import occluder_of, palette_of
from cavegen.formats.godot.values import Call, External, Resource, Tiles, vector
from cavegen.formats.layers import WALLS, distinct
from cavegen.formats.level import OBJECT_LAYERS, Level, layer_of
from cavegen.formats.spots import ENDS, Link, Spot
from cavegen.model.draft import Draft
from cavegen.model.rooms import Door
from cavegen.render.layering import Piece

MARK = "metadata/_cavegen"  # holds a node's key. Godot's inspector hides what starts with an underscore
LAYER = "TileMapLayer"
NAVIGATION = "navigation"
OF_TERRAIN = "only "  # starts the key of a layer that holds one terrain
OUR_METADATA = ("name", "size", "properties", "cavegen")  # no property of a thing takes these names
UNSEEN = Call("Color", (1, 1, 1, 0))
_ABOVE_DOORS = ("vein", "platforms", "ladders", "details", "biomes")
_GROUPS = [name.title() for name in OBJECT_LAYERS]


class Node(NamedTuple):
    """A node, with the `key` by which cavegen knows it again, and that of its parent: empty for the cave itself."""

    key: str
    name: str
    type: str | External
    parent: str
    properties: Mapping[str, object]  # None for one that it must not have


class Drawing(NamedTuple):
    """The tile layers of a cave from the bottom up, and those that show each door, in the cave's own pixels."""

    layers: list[Node]
    doors: dict[Door, list[Node]]
    cell: tuple[int, int]


def layer_node(key: str, tiles: Tiles, tile_set: object, collides: bool, offset: complex = 0, **more: object) -> Node:
    """A layer. One that does not collide casts no shadow either."""
    properties = {"position": vector(offset) if offset else None, **more, "tile_map_data": tiles, "tile_set": tile_set}
    quiet = None if collides else False
    name = re.sub(r"[\W_]", "", key.removeprefix(OF_TERRAIN).title()) or "Layer"
    return Node(key, name, LAYER, "", properties | {"collision_enabled": quiet, "occlusion_enabled": quiet})


def drawing_of(level: Level, tile_set: object) -> Drawing:
    """A level in the tiles of its own atlas. Each door takes its tiles with it, so that freeing the node opens it."""
    palette, layers = palette_of(level.atlas), []
    for layer in level.layers:
        if not layer.name.startswith(("door-art", "secrets")):
            # Hidden walls would cast no shadows, so they are clear instead.
            hiding, value = ("self_modulate", UNSEEN) if layer.name == WALLS else ("visible", False)
            hidden = {} if layer.visible else {hiding: value}
            collides, offset = layer.collides or layer.name == "ladders", complex(layer.offset, layer.offset)
            layers.append(layer_node(layer.name, Tiles(layer.tiles, palette), tile_set, collides, offset, **hidden))
    doors = {
        look.door: [
            layer_node("art", tiles._replace(palette=palette), tile_set, False, complex(look.offset, look.offset))
            for tiles in _stacked(look.pieces)
        ]
        for look in level.look.doors
    }
    return Drawing(layers, doors, (level.tile_size, level.tile_size))


def nodes_of(cave: Draft, drawing: Drawing, spots: Sequence[Spot], scenes: Mapping[str, str] = {}) -> list[Node]:
    """All the nodes, in order. Spots are in pixels, and `scenes` has the path of the user's scene for some names."""
    objects = [*object_nodes(spots, keys_for(spots), drawing, scenes)]
    groups = {name: [node for node in objects if node.key.partition("/")[0] == name] for name in _GROUPS}
    things, doors, rooms = ([group_node(name), *nodes] if nodes else [] for name, nodes in groups.items())
    at = next((at for at, layer in enumerate(drawing.layers) if layer.key.startswith(_ABOVE_DOORS)), None)
    below, above = drawing.layers[:at], drawing.layers[at:] if at else []
    ends = [node for node in objects if node.key in ENDS]
    return [
        *below,
        *doors,
        *above,
        navigation_node(cave, drawing.cell),
        *ends,
        *(things or [group_node(_GROUPS[0])]),
        *rooms,
    ]


def group_node(name: str) -> Node:
    """What holds the things, the doors or the rooms."""
    return Node(name, name, "Node2D", "", {})


def navigation_node(cave: Draft, cell: tuple[int, int]) -> Node:
    """Where agents may walk. It works when hidden, and the editor would draw it over the art."""
    properties = {"visible": False, "navigation_polygon": navigation_of(cave, *cell)}
    return Node(NAVIGATION, "Navigation", "NavigationRegion2D", "", properties)


def keys_for(spots: Iterable[Spot], taken: Sequence[str] = ()) -> list[str]:
    """The key of each spot, which is also its node's path in a new scene."""
    paths = (
        spot.role if spot.role in ENDS else f"{layer_of(spot).title()}/{_as_name(spot.name)}"  #
        for spot in spots
    )
    return distinct([*taken, *paths], "")[len(taken) :]


def object_nodes(
    spots: Sequence[Spot], keys: Sequence[str], drawing: Drawing, scenes: Mapping[str, str]
) -> Iterator[Node]:
    """The nodes of some spots, whose keys are the last of these. A link counts among all the keys."""
    for spot, key in zip(spots, keys[len(keys) - len(spots) :], strict=True):
        centre, (parent, _, name) = complex(spot.x, spot.y), key.rpartition("/")
        properties = {"position": vector(centre), **_metadata(spot, keys, key)}
        if scene := scenes.get(scene_name(spot)):
            yield Node(key, name, External("PackedScene", scene), parent, properties)
        elif spot.role == "door":
            yield Node(key, name, "StaticBody2D", parent, properties)
            yield from _parts_of_door(
                spot, key, drawing.doors.get(spot.mark, []) if isinstance(spot.mark, Door) else []
            )
        elif spot.role == "room":
            yield Node(key, name, "Area2D", parent, {"collision_layer": 0, **properties})
            yield _shape(spot, key)
        else:
            yield Node(key, name, "Marker2D", parent, properties)
            if spot.properties.get("solid") is True:
                yield Node(f"{key}/Body", "Body", "StaticBody2D", key, {})
                yield _shape(spot._replace(width=drawing.cell[0], height=drawing.cell[1]), f"{key}/Body")


def scene_name(spot: Spot) -> str:
    """The name under which the user chooses a scene for a spot."""
    return spot.name if spot.role != "door" else "secret door" if spot.properties.get("secret") else "door"


def _parts_of_door(spot: Spot, key: str, art: Sequence[Node]) -> Iterator[Node]:
    for layer, name in zip(art, distinct(["Art"] * len(art), ""), strict=True):
        offset = layer.properties["position"]
        position = vector((complex(*offset.arguments) if isinstance(offset, Call) else 0) - complex(spot.x, spot.y))
        yield Node(f"{key}/{name}", name, LAYER, key, {**layer.properties, "position": position})
    yield _shape(spot, key)
    shadow = {"self_modulate": UNSEEN, "occluder": occluder_of(spot.width, spot.height)}
    yield Node(f"{key}/Shadow", "Shadow", "LightOccluder2D", key, shadow)


def _shape(spot: Spot, key: str) -> Node:
    size = {"size": vector(complex(spot.width, spot.height))}
    shape = Resource("RectangleShape2D", f"box_{spot.width:.0f}x{spot.height:.0f}", size)
    return Node(f"{key}/Shape", "Shape", "CollisionShape2D", key, {"visible": False, "shape": shape})


def _metadata(spot: Spot, keys: Sequence[str], key: str) -> dict[str, object]:
    """A property whose name Godot would refuse goes in the dictionary `properties`."""
    plain: dict[str, object] = {"name": spot.name}
    others: dict[str, object] = {}
    if spot.width or spot.height:
        plain["size"] = vector(complex(spot.width, spot.height))
    for name, value in spot.values.items():
        fits = re.fullmatch("[A-Za-z][A-Za-z0-9_]*", name) and name not in OUR_METADATA
        path = isinstance(value, Link) and Call("NodePath", ("../" * (key.count("/") + 1) + keys[value.spot],))
        (plain if fits else others)[name] = path or value
    return {f"metadata/{name}": value for name, value in (plain | ({"properties": others} if others else {})).items()}


def _as_name(text: str) -> str:
    return re.sub(r"[^\w -]", "_", text).strip() or "thing"


def _stacked(pieces: Sequence[Piece]) -> Iterator[Tiles]:
    """As many small layers as there are pieces on one cell."""
    while pieces:
        (left, top, _), (right, bottom, _) = np.min(pieces, axis=0).tolist(), np.max(pieces, axis=0).tolist()
        cells, later = np.full((bottom + 1 - top, right + 1 - left), -1, np.int32), []
        for piece in pieces:
            if cells[piece.y - top, piece.x - left] < 0:
                cells[piece.y - top, piece.x - left] = piece.tile
            else:
                later.append(piece)
        yield Tiles(cells, None, left, top)
        pieces = later
