"""The two ways to change someone's Tiled map: redraw what differs in the cave that was read from it, or add a cave."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from cavegen.analysis.outlines import rectangles
from cavegen.core.errors import CavegenError
from cavegen.core.grid import Cells
from cavegen.formats.boxes import Box
from cavegen.formats.into import Difference, digest_of
from cavegen.formats.layers import WALLS, TileNumbers, commonest
from cavegen.formats.level import OBJECT_LAYERS, Level, art_named, layer_of
from cavegen.formats.options import SaveOptions
from cavegen.formats.spots import ENDS, Spot, spots_of
from cavegen.formats.tiled.canvas import Canvas, Edits
from cavegen.formats.tiled.export import tile_layer
from cavegen.formats.tiled.map_tilesets import TILE_BITS, brush_of, local_ids, tileset_of_gid
from cavegen.formats.tiled.markup import NOT_IN_XML
from cavegen.formats.tiled.objects import listed_properties
from cavegen.formats.tiled.reading import OpenMap, PlacedObject, Reading
from cavegen.model.draft import Draft
from cavegen.model.layers import BARE
from cavegen.render.autotile import touched
from cavegen.render.layering import TileLayer
from cavegen.render.look import Art, look_of


def redrawn(opened: OpenMap, reading: Reading, cave: Draft, path: Path) -> Edits:
    """The edits that turn the cave which was read into this one. Tiles change only where they must."""
    canvas, walls = Canvas(opened, path, reading.frame), reading.walls
    canvas.shift = complex(walls.x, walls.y) if walls.layer.type == "tilelayer" else 0j
    changed, (removed, moved, added), needs_tiles, differs = Difference.of(
        reading.cave, reading.spots, cave, bool(opened.record)
    )
    if needs_tiles:
        _retile(canvas, reading, cave, changed)
    for place in removed:
        canvas.remove(opened.objects[place])
    for place, way in moved.items():
        canvas.move(opened.objects[place], *way)
        if not opened.record:
            canvas.edits.notes.append(f"Moved {reading.spots[place].name!r}, since no body could stand there.")
    canvas.add(added, reading.frame, [each.object.id for each in opened.objects])
    needs_record = opened.record or canvas.edits.new_tilesets or cave.doors or cave.rooms
    ours = walls.layer.id in opened.ledger.layers.values()
    theirs = opened.ledger.walls if ours else reading.choice.typed(walls.label)
    return canvas.finish(cave if differs and needs_record else None, walls=theirs)


def _retile(canvas: Canvas, reading: Reading, cave: Draft, changed: Cells) -> None:
    opened, frame = canvas.opened, reading.frame
    named = [gid for names in opened.terrains for gid, name in names.items() if name not in BARE]
    for placed in opened.of_type("tilelayer") if named else ():
        if (placed.x, placed.y) == (reading.walls.x, reading.walls.y):
            gids = canvas.tiles(placed.place, frame)
            if (gone := changed & np.isin(gids & TILE_BITS, named)).any():
                canvas.paint(placed.place, frame, np.zeros_like(gids), gone)
    with suppress(CavegenError):  # the map's own art may lack a shape that the new walls need
        if art := _art_of(canvas, reading):
            return _retile_look(canvas, reading, cave, changed, art, whole=True)
    if reading.walls.layer.type == "tilelayer":
        _retile_walls(canvas, reading, cave, changed)
    else:
        _recut_shapes(canvas, reading, cave)
    if (cave.terrain[changed] >= len(BARE)).any() or cave.doors or reading.cave.doors:
        sheets = {name: sheet for name, sheet in canvas.sheets_for(cave).items() if name in cave.terrain_names[2:]}
        art = Art(tile_size=opened.tiled.tilewidth, sheets=sheets)
        _retile_look(canvas, reading, cave, changed, art, whole=False)
    return None


def _art_of(canvas: Canvas, reading: Reading) -> Art | None:
    """The art with which cavegen drew the walls, if it did."""
    if canvas.places.get(WALLS) != reading.walls.place:
        return None
    cave, gids = reading.cave, canvas.tiles(reading.walls.place, reading.frame)
    tileset = tileset_of_gid(canvas.opened.tilesets, commonest(gids[cave.rock], 0))
    sheets = canvas.sheets_for(cave)
    ours = art_named(
        tileset.name if tileset else "", cave, {name: each for name, each in sheets.items() if name != "rock"}
    )
    return ours or (Art(sheets=sheets) if "rock" in sheets else None)


def _retile_look(canvas: Canvas, reading: Reading, cave: Draft, changed: Cells, art: Art, whole: bool) -> None:
    """Paint where the look differs, but not over tiles of another set. Unless `whole`, only terrains and doors."""
    old, new = (Level(each, canvas.path, look_of(each, _for(each, art)), NOT_IN_XML) for each in (reading.cave, cave))
    olds, news = ({layer.name: layer for layer in level.layers} for level in (old, new))
    canvas.order = [name for layer in (news | olds) for name in (layer, f"{layer}-rim")]
    if not whole and reading.walls.layer.type == "tilelayer":
        canvas.places[WALLS] = reading.walls.place
    for name, layer in (olds | news).items():
        if not whole and (
            name in ("floor", "biomes") or (layer.decor and not name.startswith(("door", "shore", "secret")))
        ):
            continue
        box = reading.frame._replace(width=layer.tiles.shape[1], height=layer.tiles.shape[0])
        before, after = (
            canvas.palette(level).gids[layers[name].tiles] if name in layers else np.zeros(layer.tiles.shape, np.uint32)
            for level, layers in ((old, olds), (new, news))
        )
        now, forced = canvas.tiles(canvas.places.get(name), box), touched(changed, False) if layer.offset else changed
        same_set = now - local_ids(now, _firstgids(canvas)) == before - local_ids(before, _firstgids(canvas))
        where = (forced & (name != "floor")) | (before != after) & (
            (now == 0) | same_set | (before == 0) & (now == after)
        )
        if name == WALLS:  # it tells what is wall, so an empty cell stays so
            where &= changed | (now > 0) if whole else changed & cave.walls & ~cave.rock
        if (where := where & (now != after)).any():
            canvas.supply_tiles(new, after[where])
            canvas.paint(canvas.layer(name, tile_layer(layer, after.shape)), box, after, where)
        rim = canvas.opened.own_layers.get(f"{name}-rim")
        if rim and not (np.array_equal(before[-1], after[-1]) and np.array_equal(before[:, -1], after[:, -1])):
            for each in canvas.opened.objects:
                if each.layer.place == rim.place and _is_rim(each):
                    canvas.remove(each)
            if name in news and not canvas.opened.infinite:
                canvas.add_rim(new, layer, reading.frame)


def _for(cave: Draft, art: Art) -> Art:
    names = {*cave.terrain_names, *cave.biome_names}
    return art._replace(sheets={name: sheet for name, sheet in art.sheets.items() if name in names})


def _retile_walls(canvas: Canvas, reading: Reading, cave: Draft, changed: Cells) -> None:
    """Draw the rock with the map's own terrain, or else with the layer's commonest tile."""
    before, frame, choice, opened = reading.cave, reading.frame, reading.choice, canvas.opened
    now = opened.gids(reading.walls, frame)
    plain = [gid for names in opened.terrains for gid, name in names.items() if name not in BARE]
    wall = commonest(now[before.rock & (now > 0)], choice.wall[0][0] if choice.wall else 0)
    wall = commonest(now[before.rock], 0) if choice.invert else wall
    if not (wall or choice.invert) and (changed & cave.rock).any():
        raise CavegenError(f"The layer {reading.walls.label!r} has no wall tile to draw with. Paint one in it first.")
    ground = commonest(now[~before.walls & ~np.isin(now & TILE_BITS, plain)], 0)
    usable = choice.are_walls if choice.wall or choice.floor else np.bool_
    brush = brush_of(now[before.rock & (not choice.invert)], opened.tilesets, usable, wall, ground)  # type: ignore[arg-type]
    old, new = (brush.paint(each.rock, each.wrap) for each in (before, cave))
    where = changed | (old != new) & cave.rock & np.isin(now & TILE_BITS, brush.gids[:-2] & TILE_BITS)
    canvas.paint(reading.walls.place, frame, new, where & ~(changed & before.rock & cave.rock & (now > 0)))
    for placed in opened.of_type("tilelayer"):  # a floor that ends at the walls goes on into the new tunnels
        if placed.layer.name.lower() in ("floor", "floors", "ground") and placed.place != reading.walls.place:
            floor = opened.gids(placed, frame)
            if floor[~before.walls].all() and (bare := changed & ~cave.walls & (floor == 0)).any():
                canvas.paint(placed.place, frame, np.full_like(floor, commonest(floor[~before.walls], 0)), bare)


def _recut_shapes(canvas: Canvas, reading: Reading, cave: Draft) -> None:
    """A shape that a tunnel cuts becomes rectangles, with its name, class and properties, and so do the new walls."""
    objects = {each.place: each for each in canvas.opened.objects if each.layer.place == reading.walls.place}
    pieces, model = [], Spot("", 0, 0)
    for place, window, cells in canvas.opened.wall_shapes(reading.walls, reading.frame):
        shape = objects[place].object
        model = Spot(shape.name, 0, 0, kind=shape.kind)
        if (cells & ~cave.walls[window]).any():
            canvas.remove(objects[place])
            properties = {each.name: each.value for each in listed_properties(shape.properties)}
            pieces.append(
                (model._replace(properties=properties), cells & cave.walls[window], window[1].start, window[0].start)
            )
    spots = [
        spot._replace(x=left + x + width / 2, y=top + y + height / 2, width=width, height=height)
        for spot, cells, left, top in [*pieces, (model, cave.walls & ~reading.cave.walls, 0, 0)]
        for x, y, width, height in rectangles(cells).tolist()
    ]
    canvas.add(spots, reading.frame, place=reading.walls.place)


def was_edited(opened: OpenMap) -> bool:
    """Whether anybody has changed the layers and objects that cavegen put in a map."""
    ledger, firstgids = opened.ledger, [each.firstgid for each in opened.tilesets]
    layers = {name: placed for name, placed in opened.own_layers.items() if placed.layer.type == "tilelayer"}
    corner = Box(*(ledger.box or (0, 0))[:2], 1, 1)
    box = Box.around([corner, opened.painted([*layers.values()]) or corner])
    spots = zip(opened.objects, opened.spots(box), strict=True)
    return ledger.differs(
        {name: local_ids(opened.gids(placed, box), firstgids) for name, placed in layers.items()},
        (
            spot.scaled(opened.tiled.tilewidth)
            for each, spot in spots
            if ledger.owns(each.object.id) and not _is_rim(each)
        ),
    )


def inserted(
    opened: OpenMap, cave: Draft, path: Path, options: SaveOptions, at: tuple[int, int] | None = None,
    area: Cells | None = None, live: bool = False,
) -> Edits:  # fmt: skip
    """The edits that put a cave in place of cavegen's last one or, given the `area` of it to draw, beside that.

    In the `live` editor, objects cannot be given ids, and the map's own spawn and exit are moved to the new cave.
    """
    tiled, ledger = opened.tiled, opened.ledger
    box = Box(*(at or (ledger.box[:2] if ledger.box and opened.infinite else (0, 0))), cave.width, cave.height)
    ours = [placed for placed in opened.own_layers.values() if placed.layer.type == "tilelayer"]
    theirs = [placed for placed in opened.of_type("tilelayer") if placed.layer.id not in ledger.layers.values()]
    frame = Box.around([box._replace(width=box.width + 1, height=box.height + 1), opened.painted(ours) or box])
    canvas = Canvas(opened, path, frame, reuses_ids=not live)
    if not opened.infinite and not live:
        _fit(canvas, box, may_shrink=bool(opened.record) and not theirs)
    if area is None:
        strangers = [each for each in opened.objects if not ledger.owns(each.object.id)]
        needed = [*canvas.used_tilesets(theirs, strangers)]
        canvas.spare_tilesets = [
            each for each in opened.tilesets if each.name in ledger.tilesets and each not in needed
        ]
    art = options.art_for(cave, tiled.tilewidth)
    level = Level(cave, path, look_of(cave, art._replace(sheets=canvas.sheets_for(cave) | {**art.sheets})), NOT_IN_XML)
    canvas.edits.notes += canvas.problems
    layers = [layer for layer in level.layers if layer.name == WALLS or layer.tiles.max() >= 0]
    spots = spots_of(cave)
    canvas.order = [name for layer in layers for name in (layer.name, f"{layer.name}-rim")]
    if area is None:
        _clear(canvas, layers, spots)
    _replace_objects(canvas, spots, box, area, live)
    cells = {layer.name: _draw(canvas, level, layer, box, area) for layer in layers}
    firstgids = _firstgids(canvas)
    digest = digest_of(
        {name: local_ids(gids, firstgids) for name, gids in cells.items()}, [s.scaled(tiled.tilewidth) for s in spots]
    )
    if area is not None and opened.painted(ours):  # the record and its ledger are the first cave's
        return canvas.finish(None)
    fills = not opened.infinite and box == Box(0, 0, *(canvas.edits.size or (tiled.width, tiled.height)))
    return canvas.finish(cave, box=None if fills else tuple(box), walls=None, guest=bool(theirs), digest=digest)


def _fit(canvas: Canvas, box: Box, may_shrink: bool) -> None:
    tiled, name = canvas.opened.tiled, canvas.opened.path.name
    size = box[2:] if may_shrink else (max(tiled.width, box.width), max(tiled.height, box.height))
    if size != (tiled.width, tiled.height):
        canvas.resize(*size)
    if size != box[2:]:
        canvas.edits.notes.append(f"The cave is smaller than {name}. To fill that, add --size {size[0]}x{size[1]}.")
    elif canvas.edits.size and not may_shrink:
        canvas.edits.notes.append(
            f"{name} grew from {tiled.width}x{tiled.height} to {size[0]}x{size[1]} to hold the cave."
        )


def _clear(canvas: Canvas, layers: list[TileLayer], spots: list[Spot]) -> None:
    """Empty our layers, and drop those that are no longer needed, unless the user has put something in them."""
    opened = canvas.opened
    needed = {*(layer.name for layer in layers), *map(layer_of, spots), OBJECT_LAYERS[0]}
    needed |= {f"{layer.name}-rim" for layer in layers if layer.offset}
    for name, placed in opened.own_layers.items():
        theirs = placed.layer.properties or not all(opened.ledger.owns(each.id) for each in placed.layer.objects)
        if name not in needed and not theirs:
            canvas.drop_layer(name)
        elif placed.layer.type == "tilelayer":
            box = (
                canvas.frame
                if opened.infinite
                else Box(0, 0, *(canvas.edits.size or (placed.layer.width, placed.layer.height)))
            )
            canvas.paint(placed.place, box, np.zeros((box.height, box.width), np.uint32))
    shown = next(layer.visible for layer in layers if layer.name == WALLS)
    if WALLS in canvas.places and shown == ("art" in opened.own_layers):  # the tiling has changed
        canvas.edits.shown[canvas.places[WALLS]] = shown


def _replace_objects(canvas: Canvas, spots: list[Spot], box: Box, area: Cells | None, live: bool) -> None:
    opened = canvas.opened
    ends = {spot.role: spot for spot in spots if spot.role in ENDS}
    ids = {}
    for each, spot in zip(opened.objects, opened.spots(box), strict=True):
        within = area is None or (
            0 <= spot.x < box.width and 0 <= spot.y < box.height and area[int(spot.y), int(spot.x)]
        )
        role, ours = spot.name.strip().lower(), opened.ledger.owns(each.object.id)
        if live and (end := ends.pop(role, None)):  # type: ignore[call-overload]
            ids[end.role] = each.object.id
            if within:
                canvas.move(each, end.x - spot.x, end.y - spot.y)
        elif ours and within:
            canvas.remove(each)
        elif role in ENDS and not ours:
            canvas.edits.notes.append(
                f"{opened.path.name} has its own {role}, which stays. The cave's is in its layer of things."
            )
    kept = sorted(spots, key=lambda spot: spot.role not in ids)  # only ends change places, and nothing links to them
    canvas.add(kept[len(ids) :], box, [*ids.values()])


def _draw(canvas: Canvas, level: Level, layer: TileLayer, box: Box, area: Cells | None) -> TileNumbers:
    gids = canvas.palette(level).gids[layer.tiles]
    canvas.supply_tiles(level, gids)
    where = True if area is None else touched(area, False) if layer.offset else area
    place = canvas.layer(layer.name, tile_layer(layer, gids.shape))
    tiled = canvas.opened.tiled
    width, height = canvas.edits.size or (tiled.width, tiled.height)
    if layer.offset and not canvas.opened.infinite and area is None and (box.width == width or box.height == height):
        canvas.add_rim(level, layer, box)
        gids = gids[:-1, :-1]
    canvas.paint(place, box._replace(width=gids.shape[1], height=gids.shape[0]), gids, where)
    return gids


def _firstgids(canvas: Canvas) -> list[int]:
    kept = (each.firstgid for each in canvas.opened.tilesets if each not in canvas.spare_tilesets)
    return [*kept, *(each["firstgid"] for each in canvas.edits.new_tilesets)]


def _is_rim(each: PlacedObject) -> bool:
    return bool(each.object.gid) and not each.object.name
