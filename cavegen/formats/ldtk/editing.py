"""The two ways to change someone's LDtk project: redraw what differs in the cave that was read, or add a cave."""

import uuid
from collections.abc import Collection, Iterator, Sequence
from itertools import count
from pathlib import Path

import msgspec
import numpy as np

from cavegen.core.errors import CavegenError
from cavegen.core.files import Output
from cavegen.core.grid import Cells
from cavegen.formats.into import Difference, Ledger, ranges_of
from cavegen.formats.layers import TERRAIN, WALLS, Choice, TileNumbers, commonest, distinct, names_walls, terrain_called
from cavegen.formats.ldtk.definitions import OURS, number_in
from cavegen.formats.ldtk.document import Layer, LayerDefinition
from cavegen.formats.ldtk.export import Builder, CellLayer, digest_of_level, grids_of, head_of, unescaped
from cavegen.formats.ldtk.patching import Text, fitted, read
from cavegen.formats.ldtk.reading import OpenLevel, OpenProject
from cavegen.formats.ldtk.settings import Node
from cavegen.formats.level import OBJECT_LAYERS, Level, art_named, image_output, layer_of
from cavegen.formats.options import SaveOptions
from cavegen.formats.spelling import Json
from cavegen.formats.spots import Spot, spots_of
from cavegen.model.draft import Draft
from cavegen.render.autotile import vertex_masks
from cavegen.render.look import Art, look_of

_BESIDE_THEIR_ART = (TERRAIN, "shores", "vein-art", "details", "door-art", "biomes")


class _Editor:
    """Draws a level's grids and spots in the text of a project."""

    def __init__(self, text: Text, level: Level, ledger: Ledger) -> None:
        self.text, self.level, self.uids = text, level, dict(ledger.layers)
        self.builder = Builder(level, text.defs, text.head(), text.world_iid)
        self.has_art = False

    def definition(self, name: str) -> Node | None:
        """That of the layer which the ledger has under this name."""
        return next((each for each in self.text.defs.defs["layers"] if each["uid"] == self.uids.get(name)), None)

    def supply(self, name: str, kind: str, order: Sequence[str], usable: bool = True) -> Node:
        """Our layer of this name. A new one lies just above those before it in `order`, or else below all."""
        layers, known = self.text.defs.defs["layers"], self.definition(name)
        if not (known and usable and known["__type"] == kind and known["gridSize"] == self.level.tile_size):
            lower = [self.definition(each) for each in order[: order.index(name)]]
            place = min((layers.index(each) for each in lower if each), default=len(layers))
            known = self.text.defs.layer(name, kind, self.level.tile_size, 0 if kind == "Entities" else place)
            self.uids[name] = known["uid"]
        self.text.supply_layers(self.builder)
        return known

    def draw(
        self, grid: CellLayer, order: Sequence[str], where: Cells | None = None, shared: Collection[int] = ()
    ) -> None:
        """Draw a grid, or some of its cells. A layer whose tiles other levels have `shared` keeps its tileset."""
        known, text = self.definition(grid.name), self.text
        tileset = text.defs.tileset(self.level) if grid.tiles is not None else {}
        usable = not known or known["uid"] not in shared or known.get("tilesetDefUid") == tileset.get("uid")
        definition = self.supply(grid.name, "Tiles" if grid.values is None else "IntGrid", order, usable)
        self.builder.define(grid, definition)
        definition["doc"] = definition.get("doc") or (OURS if where is None else None)  # 0.1.0 wrote none
        layer, self.has_art = text.layer(definition["uid"]), self.has_art or bool(tileset)
        if where is None or definition is not known:
            text.resize(layer, grid.offset)
            layer["visible"] = grid.visible
        if grid.tiles is None and definition["autoRuleGroups"] and where is None:  # they were for another tiling
            definition["autoRuleGroups"] = []
        if tileset and layer.get("__tilesetDefUid") != tileset["uid"]:
            layer["__tilesetDefUid"], layer["__tilesetRelPath"], where = tileset["uid"], tileset["relPath"], None
        height, width = layer.get("__cHei"), layer.get("__cWid")
        if grid.values is not None:
            values = fitted(self.builder.numbers[grid.name][grid.values], height, width)
            text.store_values(
                layer,
                values if where is None else np.where(fitted(where, height, width), values, read(layer).numbers()),
            )
        if grid.tiles is not None:
            tiles = (grid.tiles if where is None else np.where(where, grid.tiles, -1))[:height, :width]
            text.store_tiles(layer, where, self.builder.tile_texts(grid, tiles, width))

    def add(self, spots: Sequence[Spot], numbers: Iterator[int], earlier: Sequence[tuple[str, str]] = ()) -> list[int]:
        """Add entities, in the project's own layer for them if it has one. Returns their numbers."""
        layers = [each for each in self.text.defs.defs["layers"] if each["__type"] == "Entities"]
        theirs = [each for each in layers if each.get("doc") != OURS and not each.get("requiredTags")]
        for name in dict.fromkeys(map(layer_of, spots)):
            if theirs and not self.definition(name):
                self.uids[name] = theirs[0]["uid"]
            elif not self.definition(name):
                self.supply(name, "Entities", OBJECT_LAYERS)
        holders = {name: self.text.layer(self.uids[name]) for name in map(layer_of, spots)}
        taken = [next(numbers) for _ in spots]
        spots = [spot.scaled(self.level.tile_size) for spot in spots]
        iids = {name: layer.get("iid", "") for name, layer in holders.items()}
        for spot, node in zip(spots, self.builder.entities(spots, taken, iids, earlier, self.has_art), strict=True):
            holders[layer_of(spot)].array("entityInstances").append(Json.of(node))
        return taken

    def outputs(self, back_up: bool | None, note: str = "") -> list[Output]:
        """The project's files, and the tile image if it names that."""
        image = [image_output(self.level.sheet, self.level.image)] if self.has_art else []
        return self.text.outputs(back_up, note) + image


def redrawn(opened: OpenLevel, choice: Choice, cave: Draft, path: Path) -> list[Output]:
    """The project from which a cave was read, with what has changed since. Tiles change only where they must."""
    (before, spots), (walls, _) = opened.read(choice), opened.wall_layer(choice.name)
    changed, (removed, moved, added), needs_tiles, differs = Difference.of(before, spots, cave, bool(opened.record))
    text, art = Text(opened.within, path, opened.place), _art_of(opened, before)
    old, new = (Level(each, path, look_of(each, art or Art(tile_size=walls.grid_size))) for each in (before, cave))
    editor, note = _Editor(text, new, opened.ledger), ""
    if needs_tiles:
        ours = bool(art) and walls is opened.own_layers.get(WALLS)
        by_rules = ours and walls.tileset_uid is not None and not _their_walls(opened.within, opened.ledger, opened)
        lacked = _store_walls(text, opened, walls, choice, (before, cave), changed, by_rules)
        if not art and walls is opened.own_layers.get(WALLS) and "art" in opened.own_layers:
            _retile_corners(text, opened.own_layers["art"], before, cave)
        if ours or lacked or TERRAIN in opened.own_layers or cave.doors:
            editor.uids.setdefault(WALLS, walls.layer_def_uid)
            whole = ours and (by_rules or "floor" in opened.own_layers)
            _redraw_grids(editor, old, changed, by_rules or not whole, whole)
    for place, (x, y) in moved.items():
        layer, at, _ = opened.entities[place]
        _move(
            text.layer(layer.layer_def_uid).array("entityInstances")[at],
            x * walls.grid_size,
            y * walls.grid_size,
            layer,
        )
        note = note if opened.record else f"Moved {spots[place].name!r}, since no body could stand there."
    _remove(text, [opened.entities[place] for place in removed])
    unused = max((end for _, end in opened.ledger.objects), default=0)
    shift = walls.x / walls.grid_size, walls.y / walls.grid_size
    earlier = [(entity.iid, layer.iid) for layer, _, entity in opened.entities]
    numbers = editor.add([spot.scaled(1, *shift) for spot in added], count(unused), earlier)
    if differs and (opened.record or TERRAIN in editor.uids or cave.doors or cave.rooms):
        ledger = msgspec.structs.replace(opened.ledger, objects=opened.ledger.objects + ranges_of(numbers))
        ledger.layers = {name: uid for name, uid in editor.uids.items() if name != WALLS or WALLS in opened.own_layers}
        ledger.walls = None if WALLS in ledger.layers else choice.typed(walls.identifier)
        text.set_fields(editor.builder.fields(ledger, _their_fields(opened)))
    return editor.outputs(None, note)


def _art_of(opened: OpenLevel, cave: Draft) -> Art | None:
    """The built-in art with which cavegen drew the level, if it did."""
    uids = {layer.tileset_uid for layer in opened.own_layers.values()}
    names = [
        each.identifier.replace("_", "-").lower() for each in opened.within.project.defs.tilesets if each.uid in uids
    ]
    return next(filter(None, (art_named(name, cave) for name in names)), None)


def _store_walls(
    text: Text, opened: OpenLevel, walls: Layer, choice: Choice, caves: tuple[Draft, Draft], changed: Cells, by_us: bool
) -> bool:
    """Change the wall layer, and what its rules draw unless that is done `by_us`. Says if it lacks a terrain."""
    (before, cave), layer, old = caves, text.layer(walls.layer_def_uid), walls.numbers()
    if walls.type == "AutoLayer":
        raise CavegenError(f"Rules draw the layer {walls.identifier!r}. Pick the IntGrid that they read with --layer.")
    values = {name: value for value, name in [*opened.terrains_in(walls).items()][::-1]}
    shown = old[: cave.height, : cave.width]
    wall = commonest(shown[before.rock & (shown > 0)], choice.wall[0][0] if choice.wall else values.get("rock", 1))
    wall, new = commonest(shown[before.rock], 0) if choice.invert else wall, old.copy()
    np.copyto(
        new[: cave.height, : cave.width],
        _values_for(cave, values, wall, commonest(shown[before.terrain == 0], 0)),
        where=changed,
    )
    if walls.type == "IntGrid":
        text.store_values(layer, new)
        text.follow_rules(layer, old, [layer] * by_us)
    else:
        _store_numbers(text, walls, new)
    return any(
        cave.terrain_names[number] not in values for number in np.unique(cave.terrain[changed]).tolist() if number > 1
    )


def _store_numbers(text: Text, known: Layer, new: TileNumbers) -> None:
    """Change a layer of plain tiles, with those that it already holds."""
    layer, size, differ = text.layer(known.layer_def_uid), known.grid_size, known.numbers() != new
    models = {tile["t"] + 1: tile for tile in layer.get("gridTiles")}
    places = np.argwhere(differ & np.isin(new, [*models])).tolist()
    tiles = (models[new[y, x]] | {"px": [x * size, y * size], "d": [y * known.width + x]} for y, x in places)
    text.store_tiles(layer, differ, [b",\n".join(map(msgspec.json.encode, tiles))])


def _retile_corners(text: Text, art: Layer, before: Draft, cave: Draft) -> None:
    """A project does not say which shape each of the user's corner tiles shows, but the level does."""
    numbers = art.numbers()
    old, new = (fitted(vertex_masks(each.rock, each.wrap), *numbers.shape) for each in (before, cave))
    for mask in np.unique(new[old != new]).tolist():
        if not (tile := commonest(numbers[(old == mask) & (old == new)], 0)) and mask:
            raise CavegenError(
                f"The new walls need a corner tile that the layer {art.identifier!r} does not use yet. "
                "Name its sheet with --tileset, and have the level drawn anew with --into."
            )
        numbers[(old != new) & (new == mask)] = tile
    _store_numbers(text, art, numbers)


def _values_for(cave: Draft, values: dict[str, int], wall: int, ground: int) -> TileNumbers:
    """A terrain with no value of its own is plain wall or floor."""
    plain = (values.get(cover.name, ground if cover.footing == "open" else wall) for cover in cave.covers)
    return np.array([ground, wall, *plain], np.uint32)[cave.terrain]


def _redraw_grids(editor: _Editor, old: Level, changed: Cells, by_rules: bool, whole: bool) -> None:
    olds, news = ({grid.name: grid for grid in grids_of(level, by_rules)} for level in (old, editor.level))
    for name, grid in (olds | news).items():
        if not (whole or name.startswith(_BESIDE_THEIR_ART)) or (name == WALLS and grid.tiles is None):
            continue
        if name not in news:
            grid = grid._replace(tiles=None if grid.tiles is None else np.full_like(grid.tiles, -1))
        where = changed & (grid.values is not None and name != "biomes")
        if grid.tiles is not None:
            before = olds[name].tiles if name in olds and olds[name].tiles is not None else -1
            where = (grid.tiles != before) | fitted(where, *grid.tiles.shape)
        if where.any() or (old.atlas is not editor.level.atlas and editor.definition(name) and grid.tiles is not None):
            editor.draw(grid, [*(news | olds)], where if editor.definition(name) else None)


def _move(entity: Json, x: float, y: float, layer: Layer) -> None:
    entity["px"] = px = [old + round(way) for old, way in zip(entity.get("px"), (x, y), strict=True)]
    if "__grid" in entity.members:
        entity["__grid"] = [int(place // layer.grid_size) for place in px]
    for key, way in (("__worldX", x), ("__worldY", y)):
        if entity.get(key) is not None:
            entity[key] = entity.get(key) + round(way)


def _remove(text: Text, entities: Sequence[tuple[Layer, int, object]]) -> None:
    for uid in {layer.layer_def_uid for layer, _, _ in entities}:
        items, gone = (
            text.layer(uid).array("entityInstances"),
            {at for layer, at, _ in entities if layer.layer_def_uid == uid},
        )
        items[:] = [item for at, item in enumerate(items) if at not in gone]


def _their_fields(opened: OpenLevel | None) -> list[str]:
    """A field `seed` that holds something else than we left in it is the user's."""
    if not opened:
        return []
    seeds = (each.value for each in opened.level.field_instances if each.identifier == "seed" and each.value)
    return ["seed" for seed in seeds if unescaped(seed) != unescaped(opened.stored.seed)]


def inserted(project: OpenProject, cave: Draft, path: Path, options: SaveOptions) -> list[Output]:
    """The project with a cave in place of the last that cavegen put there, or else as a new level."""
    place = project.own_level()
    opened, text = None if place is None else project.open(place), Text(project, path, place)
    ledger = opened.ledger if opened else Ledger()
    theirs = _their_walls(project, ledger, opened)
    own = opened and opened.own_layers.get(WALLS)
    size = theirs.grid_size if theirs else own.grid_size if own else project.project.default_grid_size
    level = Level(cave, path, options.look_of(cave, size))
    if theirs and level.tile_size != size:
        raise CavegenError(f"The walls of {path} have cells of {size} pixels, but these tiles have {level.tile_size}.")
    edited = bool(opened) and ledger.digest != _digest(text, ledger)
    _fit_level(text, level, opened, project)
    editor = _Editor(text, level, ledger)
    text.supply_layers(editor.builder)
    ours = [each for each in text.level.array("layerInstances") if each.get("layerDefUid") in ledger.layers.values()]
    for layer in text.level.array("layerInstances"):
        if layer in ours and layer.get("__type") != "Entities":
            text.store_tiles(layer, None, ())
        text.resize(layer)
    _draw_all(editor, project, theirs, place, options.tileset is None)
    for layer in ours:
        if layer.get("__type") == "IntGrid" and layer not in text.renumbered:
            text.store_values(layer, np.zeros_like(read(layer).numbers()))
    _remove(text, [each for each in opened.entities if opened.owns(each[2])] if opened else [])
    ledger = Ledger(editor.uids, ranges_of(editor.add(spots_of(cave), count())))
    filled = (text.level.get("pxWid"), text.level.get("pxHei")) == (
        cave.width * level.tile_size,
        cave.height * level.tile_size,
    )
    ledger.box, ledger.digest = None if filled else (0, 0, cave.width, cave.height), _digest(text, ledger)
    text.set_fields(editor.builder.fields(ledger, _their_fields(opened)))
    return editor.outputs(
        None if edited else False, "" if opened else f"The cave is the new level {text.level.get('identifier')!r}."
    )


def _their_walls(project: OpenProject, ledger: Ledger, opened: OpenLevel | None) -> LayerDefinition | None:
    """The project's own IntGrid for walls: one that is called so or has such a value, and best one that rules draw."""
    layers = project.project.defs.layers
    grids = [each for each in layers if each.type == "IntGrid" and each.doc != OURS and each.int_grid_values]
    if opened:
        was_theirs = ledger.digest is not None
        return next((each for each in grids if was_theirs and each.uid == ledger.layers.get(WALLS)), None)

    def merits(grid: LayerDefinition) -> tuple[bool, bool, bool]:
        named = names_walls(grid.identifier) or "rock" in map(terrain_called, grid.value_names.values())
        return named, _is_drawn(grid, layers), names_walls(grid.identifier)

    best = max(grids, key=merits, default=None)
    return best if best and (merits(best)[0] or (merits(best)[1] and len(grids) == 1)) else None


def _is_drawn(grid: LayerDefinition, layers: Sequence[LayerDefinition]) -> bool:
    return any(each.auto_rule_groups and grid.uid in (each.uid, each.auto_source_layer_def_uid) for each in layers)


def _fit_level(text: Text, level: Level, opened: OpenLevel | None, project: OpenProject) -> None:
    """A level does not shrink while the user has put something in it."""
    if not opened:
        uid, name = text.defs.uid(), distinct([*project.labels, "cave"], "_")[-1]
        iid = uuid.uuid5(uuid.NAMESPACE_OID, f"{project.project.iid} {uid}")
        text.add_level(head_of(level, name, str(iid), uid))
        return
    others = (layer for layer in opened.layers if layer.layer_def_uid not in opened.ledger.layers.values())
    keeps = not all(layer.is_empty for layer in others) or not all(opened.owns(each) for *_, each in opened.entities)
    text.set("pxWid", max(level.cave.width * level.tile_size, opened.level.px_wid * keeps))
    text.set("pxHei", max(level.cave.height * level.tile_size, opened.level.px_hei * keeps))


def _draw_all(
    editor: _Editor, project: OpenProject, theirs: LayerDefinition | None, place: int | None, their_art: bool
) -> None:
    text, cave = editor.text, editor.level.cave
    their_art &= bool(theirs and _is_drawn(theirs, project.project.defs.layers))
    grids = grids_of(editor.level, by_rules=their_art or not theirs)
    order = [grid.name for grid in grids]
    others = (layer for at, level in enumerate(project.levels) if at != place for layer in level.layer_instances or ())
    shared = {
        layer.layer_def_uid for layer in others if layer.layer_def_uid in editor.uids.values() and not layer.is_empty
    }
    values: dict[str, int] = {}
    if theirs:
        editor.uids[WALLS], layer = theirs.uid, text.layer(theirs.uid)
        for value, name in [*theirs.value_names.items()][::-1]:
            known = next(
                (each for each in cave.terrain_names[2:] if each.lower() == name.lower()), terrain_called(name)
            )
            values[known or "unknown"] = value
        called = (value for value, name in theirs.value_names.items() if names_walls(name))
        wall = next(called, values.get("rock") or values.get("unknown") or 1)
        text.store_values(layer, fitted(_values_for(cave, values, wall, 0), layer.get("__cHei"), layer.get("__cWid")))
        text.follow_rules(layer, None)
    for grid in grids:
        if grid.name == TERRAIN and their_art and grid.tiles is not None:
            drawn = np.array([name in values for name in cave.terrain_names])[cave.terrain]
            grid = grid._replace(tiles=np.where(drawn, -1, grid.tiles))
        if not (theirs and grid.name == WALLS) and (not their_art or grid.name.startswith(_BESIDE_THEIR_ART)):
            editor.draw(grid, order, shared=shared)


def _digest(text: Text, ledger: Ledger) -> int:
    """Of cavegen's layers and entities, as they now are."""
    layers = {each.get("layerDefUid"): each for each in text.level.array("layerInstances")}
    own = {name: read(layers[uid]) for name, uid in ledger.layers.items() if uid in layers}
    entities = (entity for layer in layers.values() for entity in layer.get("entityInstances", ()))
    iid = text.level.get("iid", "")
    return digest_of_level(
        {name: layer.numbers() for name, layer in own.items() if layer.type != "Entities"},
        [entity for entity in entities if ledger.owns(number_in(entity.get("iid", ""), iid))],
    )
