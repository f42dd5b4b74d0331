"""The two ways to change a scene: put a cave in it, or redraw what differs in the cave that was read from it."""

from collections.abc import Iterator, Mapping

import numpy as np

from cavegen.core.errors import CavegenError
from cavegen.core.grid import Cells
from cavegen.formats.boxes import Box
from cavegen.formats.godot.canvas import Canvas
from cavegen.formats.godot.nodes import (
    NAVIGATION,
    Drawing,
    Node,
    group_node,
    keys_for,
    navigation_node,
    nodes_of,
    object_nodes,
)
from cavegen.formats.godot.painting import brushes_of, is_dual, painted, terrains_for
from cavegen.formats.godot.reading import Reading
from cavegen.formats.godot.terrains import UNFLIPPED, Brush, TerrainId, TileSet
from cavegen.formats.godot.tree import DATA
from cavegen.formats.godot.values import EMPTY, Codes, Tiles
from cavegen.formats.into import Difference
from cavegen.formats.layers import WALLS, commonest
from cavegen.formats.level import art_named
from cavegen.formats.spots import Spot, spots_of
from cavegen.model.draft import Draft
from cavegen.render.autotile import touched
from cavegen.render.look import Art


def insert(
    canvas: Canvas, cave: Draft, art: Art, tile_set: TileSet | None = None, terrains: Mapping[str, TerrainId] = {},
    scenes: Mapping[str, str] = {}, around: Draft | None = None,
) -> None:  # fmt: skip
    """Put a cave in place of cavegen's last one: in the user's `terrains` if those have rock, and else in `art`."""
    site = canvas.site
    if tile_set and "rock" in terrains:
        if not tile_set.is_square:
            raise CavegenError("The tiles of this tile set are not rectangles. cavegen paints only rows and columns.")
        ours, dual = canvas.ours(cave, art, tile_set.cell), is_dual(site, terrains["rock"])
        drawing = painted(cave, tile_set, brushes_of(tile_set, terrains), ours, dual)
        spots = [_in_pixels(spot, drawing.cell) for spot in spots_of(cave)]
        for name in ("rock", *(cover.name for cover in cave.covers if cover.footing == "blocking")):
            if name in terrains and not tile_set.painted[terrains[name]]:
                canvas.notes.append(
                    f"The {name} should block: give the tiles of {terrains[name].name!r} a collision shape."
                )
    else:
        level, drawing = canvas.level(cave, art, around)
        spots = level.spots
        canvas.sharpen()
    nodes = nodes_of(cave, drawing, spots, canvas.scenes() | {**scenes})
    if "art" in site.own and WALLS in site.own:
        canvas.tree.document.fill(site.own[WALLS].section, {"visible": None, "self_modulate": None})
    wanted = {node.key for node in nodes}
    canvas.remove([key for key in site.own if key not in wanted])
    canvas.put(nodes, drawing.cell)
    canvas.finish(cave)


def redraw(canvas: Canvas, reading: Reading, cave: Draft, renews: bool = False) -> None:
    """Turn the cave that was read into this one. Tiles change only where they must.

    If it `renews`, navigation catches up with the user's own edits even when the two caves are the same.
    """
    site, was_ours = canvas.site, canvas.site.ledger.digest == canvas.site.digest()
    changed, (removed, moved, added), _, differs = Difference.of(reading.cave, reading.spots, cave, bool(site.record))
    if not differs and not (renews and NAVIGATION in site.own and not was_ours):
        return
    old, new, keeps_tiles = _drawings(canvas, reading, cave)
    order = [node.key for node in new.layers]
    canvas.put([*_repainted(canvas, reading, changed, old, new, keeps_tiles)], new.cell, order)
    keys = {branch: key for key, branch in site.own.items()}
    for branch in (reading.objects[place] for place in removed):
        canvas.remove([keys[branch]]) if branch in keys else canvas.cut(branch)
    for place, (x, y) in moved.items():
        canvas.move(reading.objects[place], complex(x * new.cell[0], y * new.cell[1]))
        if reading.objects[place] not in keys:
            canvas.notes.append(f"Moved {reading.objects[place].label}, since no body could stand there.")
    known = [keys.get(branch, branch.path) for branch in reading.objects]
    paths = [*known, *keys_for(added, [key for key in known if "/" in key])]
    nodes = [*object_nodes([_in_pixels(spot, new.cell) for spot in added], paths, new, canvas.scenes())]
    for spot, key in zip(reading.spots, known, strict=True):  # the rock round a secret door may have changed
        if spot.mark in new.doors and f"{key}/Art" in site.own:
            canvas.remove([each for each in site.own if each.startswith(f"{key}/Art")][1:])
            parts = object_nodes([_in_pixels(spot._replace(properties={}), new.cell)], [key], new, {})
            nodes += [node for node in parts if DATA in node.properties]
    groups = [group_node(name) for name in dict.fromkeys(n.parent for n in nodes) if name and "/" not in name]
    navigation = [navigation_node(cave, new.cell)] if NAVIGATION in site.own else []
    nodes = [*navigation, *groups, *nodes]
    canvas.put(nodes, new.cell, [*dict.fromkeys([*order, *site.own, *(node.key for node in nodes)])])
    if site.record or len(site.own) > 1:
        theirs = None if site.is_ours else reading.choice.typed(site.holder.label)
        canvas.finish(cave, theirs, keeps_digest=not was_ours)


def _drawings(canvas: Canvas, reading: Reading, cave: Draft) -> tuple[Drawing, Drawing, bool]:
    """The cave before and after, in the art that it has; and whether the scene's tiles are still in that art."""
    before, site, tree = reading.cave, canvas.site, canvas.tree
    layer = site.own[WALLS]
    tile_set = tree.tile_set(layer)
    if site.is_ours and (art := art_named(tile_set.name, before)):
        (_, old), (level, new) = (canvas.level(each, art) for each in (before, cave))
        return old, new, level.sheet.name == tile_set.name
    terrains = terrains_for(cave, tree, site, tile_set)
    rock = site.own.get("art", layer).codes(reading.frame)[before.rock]
    terrains = {name: each for name, each in terrains.items() if name != "floor" or name in site.own}
    brushes, terrain = brushes_of(tile_set, terrains), tile_set.commonest(rock)
    if not terrain and not (rock != EMPTY).any() and cave.rock.any():
        raise CavegenError(f"The layer {layer.label!r} has no wall tile to draw with. Paint one in it first.")
    brushes["rock"] = tile_set.brush(terrain) if terrain else Brush.plain(commonest(rock, EMPTY))
    old, new = (
        painted(each, tile_set, brushes, canvas.ours(each, Art(), tile_set.cell), is_dual(site, terrain))
        for each in (before, cave)
    )
    return old, new, True


def _repainted(
    canvas: Canvas, reading: Reading, changed: Cells, old: Drawing, new: Drawing, keeps_tiles: bool
) -> Iterator[Node]:
    """The layers that change. A tile that the user has brought from elsewhere stays, unless its cell has changed."""
    frame, layers = reading.frame, canvas.site.layers
    olds, news = ({node.key: node for node in drawing.layers} for drawing in (old, new))
    for key in dict.fromkeys([*news, *olds, *layers]):
        node = news.get(key) or olds.get(key) or Node(key, key, "", "", {DATA: Tiles(np.full(changed.shape, EMPTY))})
        before, after = (_codes_of(each.get(key), node) for each in (olds, news))
        box = frame._replace(width=after.shape[1], height=after.shape[0])
        whole = Box.around([box, (layers[key].painted() if key in layers else None) or box])
        codes = layers[key].codes(whole) if key in layers else np.full(after.shape, EMPTY)
        now = codes[whole.window_on(box)]
        forced = (changed if after.shape == changed.shape else touched(changed, False)) & (
            key not in ("floor", "biomes")
        )
        where = before != after
        ours = np.union1d(*(_used_in(each.get(key)) for each in (olds, news)))
        where[where] = np.isin(now[where] & UNFLIPPED, ours) | (now[where] == EMPTY) & (key != WALLS)
        where |= forced
        if key == WALLS and not canvas.site.is_ours:  # a floor in the same layer goes on into the new tunnels
            after = np.where(changed & (after == EMPTY), commonest(now[~reading.cave.walls], EMPTY), after)
        tile_set = node.properties.get("tile_set")
        if not keeps_tiles or (
            key in layers and key in news and canvas.tree.tile_set(layers[key]).reference != tile_set
        ):
            where = np.ones_like(where)
        if (where & (now != after)).any() or (where.all() and key in layers):
            now[where] = after[where]
            tiles = Tiles(codes, None, whole.x - frame.x, whole.y - frame.y)
            yield node._replace(
                properties={**node.properties, DATA: tiles, "tile_set": tile_set if key in news else None}
            )


def _codes_of(node: Node | None, like: Node) -> Codes:
    tiles = (node or like).properties[DATA]
    assert isinstance(tiles, Tiles)
    return tiles.codes if node else np.full(tiles.cells.shape, EMPTY)


def _used_in(node: Node | None) -> Codes:
    tiles = node.properties[DATA] if node else None
    if not isinstance(tiles, Tiles):
        return np.array([EMPTY])
    if tiles.palette is None:
        return np.unique(tiles.cells)
    return tiles.palette[np.flatnonzero(np.bincount(tiles.cells.ravel() + 1)) - 1]


def _in_pixels(spot: Spot, cell: tuple[int, int]) -> Spot:
    return spot._replace(
        x=spot.x * cell[0], y=spot.y * cell[1], width=spot.width * cell[0], height=spot.height * cell[1]
    )
