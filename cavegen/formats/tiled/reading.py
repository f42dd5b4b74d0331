"""The cave in a Tiled map."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cavegen.core.errors import CavegenError
from cavegen.core.grid import Cells
from cavegen.core.lazy import lazy
from cavegen.core.limits import MAX_CELLS, check_size
from cavegen.formats.boxes import Box
from cavegen.formats.into import Ledger, ledger_in, ranges_of
from cavegen.formats.layers import (
    RECORD,
    WALLS,
    Choice,
    TileNumbers,
    check_no_more_walls,
    distinct,
    hints_at_walls,
    listed,
    matching,
    names_walls,
    pick_layer,
)
from cavegen.formats.level import FIRST_LAYERS, THINGS
from cavegen.formats.record import parse_record
from cavegen.formats.shown import cave_with, stored_footings
from cavegen.formats.spots import ENDS, LARGEST_THING, Link, Role, Spot
from cavegen.formats.tiled.document import PlacedLayer, TiledMap, flattened
from cavegen.formats.tiled.map_tilesets import TILE_BITS, terrains_of, tilesets_of
from cavegen.formats.tiled.objects import MapObject, cells_under, follow_links, listed_properties
from cavegen.model.draft import Draft
from cavegen.model.layers import BARE


class PlacedObject(NamedTuple):
    """An object, with its layer and its place in that."""

    layer: PlacedLayer
    place: int
    object: MapObject


class Reading(NamedTuple):
    """A cave, and where in the map it was found."""

    cave: Draft
    spots: list[Spot]  # one for each of the map's `objects`
    walls: PlacedLayer
    frame: Box
    choice: Choice


class OpenMap:
    """A Tiled map that lies at `path`."""

    def __init__(self, tiled: TiledMap, path: Path) -> None:
        if tiled.orientation not in ("orthogonal", "isometric"):
            raise CavegenError(f"{path} is a {tiled.orientation} map. cavegen reads only grids of rows and columns.")
        self.tiled, self.path = tiled, path
        self.layers = [placed._replace(place=place) for place, placed in enumerate(flattened(tiled.layers))]
        self.infinite = tiled.infinite or any(placed.layer.chunks for placed in self.layers)
        self.tilesets = tilesets_of(tiled.tilesets, path)
        self.properties = {each.name: each.value for each in listed_properties(tiled.properties)}
        self.record = value if isinstance(value := self.properties.get(RECORD), str) else None
        self.guests: set[int] = set()  # the places of layers that are passed over
        # The pixels of an object that make a cell, across and down.
        self.cell = (tiled.tileheight if tiled.orientation == "isometric" else tiled.tilewidth, tiled.tileheight)

    def seen_from(self, layer: str | None) -> "OpenMap":
        """The map as it is or, to read the user's own layer beside a cave that was put in, without that cave."""
        if not (layer and self.ledger.guest) or self.wall_layer(layer).layer.id in self.ledger.layers.values():
            return self
        host = OpenMap(self.tiled, self.path)
        host.record, host.objects = None, [each for each in self.objects if not self.ledger.owns(each.object.id)]
        host.ledger, host.guests = Ledger(), {placed.place for placed in self.own_layers.values()}
        return host

    def of_type(self, kind: str) -> list[PlacedLayer]:
        """The layers of one type, from the bottom up, each with a label of its own."""
        found = [placed for placed in self.layers if placed.layer.type == kind and placed.place not in self.guests]
        labels = distinct((placed.label or "unnamed" for placed in found), " #")
        return [placed._replace(label=label) for placed, label in zip(found, labels, strict=True)]

    @lazy
    def ledger(self) -> Ledger:
        """What is cavegen's here. A map that it wrote with no ledger is known by its names."""
        if (stored := ledger_in(self.record)) or not self.record:
            return stored or Ledger()
        ours = {placed.layer.name: placed.layer for placed in self.layers if placed.label in FIRST_LAYERS}
        names = {*ENDS, *(thing[0] for thing in parse_record(self.record).things or ())}
        objects = (each.id for each in ours[THINGS].objects if each.name in names) if THINGS in ours else ()
        return Ledger({name: layer.id for name, layer in ours.items() if layer.id}, ranges_of(objects))

    @lazy
    def own_layers(self) -> dict[str, PlacedLayer]:
        """Those that cavegen made, by its name for each."""
        by_id: dict[int | str, PlacedLayer] = {placed.layer.id: placed for placed in self.layers}
        return {name: by_id[number] for name, number in self.ledger.layers.items() if number in by_id}

    @lazy
    def objects(self) -> list[PlacedObject]:
        """All objects. cavegen's own come first, so that its spawn counts before any other."""
        groups = self.of_type("objectgroup")
        found = [PlacedObject(placed, *each) for placed in groups for each in enumerate(placed.layer.objects)]
        follow_links((each.object for each in found), self.tilesets, self.path)
        return sorted(found, key=lambda each: not self.ledger.owns(each.object.id))

    @lazy
    def terrains(self) -> tuple[dict[int, str], dict[int, str]]:
        """See `terrains_of`."""
        names = parse_record(self.record).terrain_names[len(BARE) :] if self.record else ()
        return terrains_of(self.tilesets, names)

    def painted(self, layers: Sequence[PlacedLayer]) -> Box | None:
        """The box that the tiles of these layers fill."""
        pieces = (piece for placed in layers for piece in placed.layer.pieces(self.infinite))
        boxes = [found for box, gids in pieces if (found := Box.of_set(gids, box.x, box.y))]
        return Box.around(boxes) if boxes else None

    def gids(self, placed: PlacedLayer, frame: Box) -> TileNumbers:
        """The tiles of a layer within a box, with their flips. The array may be shared: do not change it."""
        check_size(frame.width, frame.height)
        pieces = placed.layer.pieces(self.infinite)
        if len(pieces) == 1 and pieces[0][0] == frame:
            return pieces[0][1]
        gids = np.zeros((frame.height, frame.width), np.uint32)
        for box, part in pieces:
            if (window := gids[frame.window_on(box)]).size:
                window[...] = part[box.window_on(frame)]
        return gids

    def read(self, choice: Choice) -> Reading:
        """The cave whose walls are in the named layer, or in the only likely one."""
        choice = choice.or_stored(self.ledger.walls)
        chosen = self.wall_layer(choice.name)
        frame = self._frame_of(chosen)
        stated, suggested = self.terrains
        if chosen.layer.type == "tilelayer":
            tiles, names = self.gids(chosen, frame) & np.uint32(TILE_BITS), suggested | stated
            if chosen.place in (own.place for own in self.own_layers.values()):
                choice = choice._replace(name=choice.name or chosen.label, invert=False)
            footings = stored_footings(self.record)
            passed = {gid: "floor" for gid, name in stated.items() if footings.get(name, "open") == "open"}
            walls = choice.walls_in(tiles, chosen.label, self.path, names | passed)
            self._check_not_ground(walls, chosen, choice)
            walls = walls != choice.invert
        else:
            choice = choice._replace(invert=False)
            check_size(frame.width, frame.height)
            walls = np.zeros((frame.height, frame.width), np.bool_)
            for _, window, cells in self.wall_shapes(chosen, frame):
                walls[window] |= cells
        if not (choice.name or choice.invert):
            check_no_more_walls(chosen.label, walls, self._other_walls(chosen, frame), self.path)
        spots = self.spots(frame, chosen)
        cave, spots = cave_with(walls, self.record, spots, self._strokes(chosen, frame, walls))
        return Reading(cave, spots, chosen, frame, choice)

    def wall_layer(self, name: str | None) -> PlacedLayer:
        """The layer of that name or, with none, the one that surely holds the walls: as tiles, or else as objects."""
        layers = self.of_type("tilelayer")
        labels = [placed.label for placed in layers]
        if not name and (own := self.own_layers.get(WALLS)) and own.layer.type == "tilelayer":
            return own
        if not (matching(labels, name) if name else any(map(names_walls, labels))):
            groups = self.of_type("objectgroup")
            if name and matching([placed.label for placed in groups], name):
                layers = groups
            elif not name:
                layers = [placed for placed in groups if self._wall_objects(placed, named=False)] or layers
        return layers[pick_layer([placed.label for placed in layers], name, self.path)]

    def wall_shapes(self, placed: PlacedLayer, frame: Box) -> Iterator[tuple[int, tuple[slice, slice], Cells]]:
        """For each object of a layer that is wall: its place, a window on the frame, and the cells that it covers."""
        area = 0
        for place, each in self._wall_objects(placed, named=True):
            corners = each.outline() + complex(placed.x, placed.y)
            corners = corners.real / self.cell[0] + 1j * corners.imag / self.cell[1] - complex(frame.x, frame.y)
            window, cells = cells_under(corners, not each.polyline, frame.width, frame.height)
            if (area := area + cells.size) > 4 * MAX_CELLS:
                raise CavegenError(f"The shapes of {self.path} cover more than {4 * MAX_CELLS:,} cells. Merge them.")
            yield place, window, cells

    def spots(self, frame: Box, walls: PlacedLayer | None = None) -> list[Spot]:
        """Each of `objects` in the cells of a frame, which moves with a layer of wall tiles."""
        places = {str(each.object.id): Link(place) for place, each in enumerate(self.objects) if each.object.id}
        is_tiled = walls and walls.layer.type == "tilelayer"
        shift = complex(walls.x, walls.y) if walls and is_tiled else 0
        shapes = {(walls.place, at) for at, _ in self._wall_objects(walls, named=True)} if walls else ()
        spots = []
        for layer, place, each in self.objects:
            centre = complex(layer.x, layer.y) - shift + self._centre(each)
            x, y = centre.real / self.cell[0] - frame.x, centre.imag / self.cell[1] - frame.y
            width, height = each.width / self.cell[0], each.height / self.cell[1]
            entries = listed_properties(each.properties)
            properties = {entry.name: entry.value for entry in entries}
            properties |= {entry.name: places.get(str(entry.value)) for entry in entries if entry.type == "object"}
            role = self._role_of(each, max(width, height))
            name = each.name if role == "room" else each.name or each.kind
            if (layer.place, place) in shapes or (
                role == "other" and name.strip().lower() not in ENDS and not _is_box(each)
            ):
                name, role, each = "", "other", MapObject()
            properties = {key: value for key, value in properties.items() if value is not None}
            spots.append(Spot(name, x, y, width, height, each.kind, properties, role))
        return spots

    def extras(self, reading: Reading) -> Mapping[str, Sequence[object]]:
        """What the map holds besides the cave and its named objects."""
        ours = {reading.walls.place, *(placed.place for placed in self.own_layers.values())}
        drawn = (*self.of_type("tilelayer"), *self.of_type("imagelayer"))
        lost = [
            each.object.name or each.object.id
            for each, spot in zip(self.objects, reading.spots, strict=True)
            if not spot.name and each.layer.place not in ours
        ]
        return {
            "layers": [placed.label for placed in drawn if placed.place not in ours],
            "tilesets": [] if self.record else [each.name or each.file.name for each in self.tilesets],
            "properties": [name for name in self.properties if not (self.record and name in (RECORD, "seed"))],
            "properties of the layers": [placed.label for placed in self.layers if placed.layer.properties],
            "shapes": lost,
        }

    def _frame_of(self, chosen: PlacedLayer) -> Box:
        tiled = chosen.layer.type == "tilelayer"
        if (
            self.ledger.box
            and tiled
            and Box.around([self.ledger.box, self.painted([chosen]) or self.ledger.box]) == self.ledger.box
        ):
            return Box(*self.ledger.box)
        if self.infinite and (box := self.painted(self.of_type("tilelayer"))):
            return box
        if self.infinite and tiled:
            raise CavegenError(f"{self.path} is an infinite map with no tiles, so it holds no walls.")
        sized = chosen.layer if tiled else self.tiled
        return Box(0, 0, sized.width, sized.height)

    def _wall_objects(self, placed: PlacedLayer, named: bool) -> list[tuple[int, MapObject]]:
        """The shapes that are called walls or lie in a layer that is; or else, if the user `named` the layer, all."""
        objects = ((each.place, each.object) for each in self._objects_by_layer.get(placed.place, ()))
        shapes = [(at, each) for at, each in objects if each.is_shape and each.name.strip().lower() not in ENDS]
        called = [(at, each) for at, each in shapes if names_walls(each.kind) or names_walls(each.name)]
        return shapes if names_walls(placed.label) or (named and not called) else called

    @lazy
    def _objects_by_layer(self) -> dict[int, list[PlacedObject]]:
        groups: dict[int, list[PlacedObject]] = {}
        for each in self.objects:
            groups.setdefault(each.layer.place, []).append(each)
        return groups

    def _other_walls(self, chosen: PlacedLayer, frame: Box) -> Iterator[tuple[str, Cells]]:
        for placed in self.of_type("tilelayer"):
            if placed.place != chosen.place and hints_at_walls(placed.label):
                yield placed.label, self.gids(placed, frame) > 0
        for placed in self.of_type("objectgroup"):
            if placed.place != chosen.place and self._wall_objects(placed, named=hints_at_walls(placed.label)):
                covered = np.zeros((frame.height, frame.width), np.bool_)
                for _, window, cells in self.wall_shapes(placed, frame):
                    covered[window] |= cells
                yield placed.label, covered

    def _check_not_ground(self, walls: Cells, chosen: PlacedLayer, choice: Choice) -> None:
        groups = [placed.label for placed in self.of_type("objectgroup") if self._wall_objects(placed, named=True)]
        if groups and not (choice.name or choice.wall or choice.floor or names_walls(chosen.label)) and walls.all():
            raise CavegenError(
                f"{self.path}: the layer {chosen.label!r} has a tile in every cell, so the walls may be shapes. "
                f"Pick their layer with --layer (layer= in Python): {listed([*groups, chosen.label])}."
            )

    def _strokes(self, chosen: PlacedLayer, frame: Box, walls: Cells) -> Iterator[tuple[str, Cells]]:
        """The terrains in the wall layer, and then those in the others, where they cannot turn rock into lava."""
        stated, suggested = self.terrains
        footings = stored_footings(self.record)
        harmless = {gid: name for gid, name in suggested.items() if footings.get(name, "open") == "open"}
        others = (each for each in self.of_type("tilelayer") if (each.x, each.y) == (chosen.x, chosen.y))
        for placed in sorted(others, key=lambda each: each.place != chosen.place):
            named = (suggested if placed.place == chosen.place else harmless) | stated
            if not (
                named := {gid: name for gid, name in sorted(named.items()) if name not in BARE and gid <= TILE_BITS}
            ):
                continue
            tiles, names = self.gids(placed, frame) & np.uint32(TILE_BITS), [*dict.fromkeys(named.values())]
            places = np.flatnonzero(np.isin(tiles, [*named]))
            numbers = np.array([*map(names.index, named.values())])[np.searchsorted([*named], tiles.ravel()[places])]
            for number in np.unique(numbers).tolist():
                cells = np.zeros_like(walls)
                cells.ravel()[places[numbers == number]] = True
                beneath = chosen.layer.type == "tilelayer" and placed.place != chosen.place
                beneath &= footings.get(names[number]) == "blocking"
                yield names[number], cells & ~walls if beneath else cells

    def _role_of(self, each: MapObject, side: float) -> Role:
        if self.record and each.kind in ("door", "room") and each.width and each.height and not each.gid:
            return "door" if each.kind == "door" else "room"
        small = _is_box(each) and side <= LARGEST_THING
        return "thing" if (each.name or each.kind) and (each.point or each.gid or small) else "other"

    def _centre(self, each: MapObject) -> complex:
        if self.tiled.orientation != "isometric":
            way = each.turned(each.to_centre)
        elif each.gid:  # it stands on the near corner of its cell
            way = -complex(self.tiled.tileheight, self.tiled.tileheight) / 2
        else:  # a shape is turned as it shows on the screen: as a diamond, and squashed
            diamond, squash = each.to_centre * (1 + 1j), self.tiled.tileheight / self.tiled.tilewidth
            shown = each.turned(complex(diamond.real, diamond.imag * squash))
            way = complex(shown.real, shown.imag / squash) / (1 + 1j)
        # Rounded, so that a centre on the edge of a cell stays there after a quarter turn.
        return complex(each.x + round(way.real, 6), each.y + round(way.imag, 6))


def _is_box(each: MapObject) -> bool:
    return not (each.polygon or each.polyline or each.text)
