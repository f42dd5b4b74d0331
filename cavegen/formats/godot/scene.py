"""Scenes for Godot 4.3 and later: written afresh, read, changed, and added to."""

from contextlib import AbstractContextManager
from pathlib import Path

from cavegen.core.errors import CavegenError
from cavegen.core.files import Output, explaining, read_bytes
from cavegen.core.seals import sealed
from cavegen.formats.boxes import Box
from cavegen.formats.godot.canvas import Canvas
from cavegen.formats.godot.document import Document, Section
from cavegen.formats.godot.editing import insert, redraw
from cavegen.formats.godot.painting import terrains_for
from cavegen.formats.godot.reading import extras, read_cave, wall_layer
from cavegen.formats.godot.tree import Branch, Site, Tree
from cavegen.formats.godot.values import spelled
from cavegen.formats.layers import WALLS, Choice, distinct, parsing
from cavegen.formats.level import BUILT_IN
from cavegen.formats.options import LoadOptions, SaveOptions
from cavegen.formats.sources import SourceMap
from cavegen.formats.spelling import as_utf8, relinked, spelled_like
from cavegen.model.draft import Draft

_BACKGROUNDS = ("ParallaxBackground", "Parallax2D", "ColorRect", "TextureRect", "TileMapLayer", "TileMap")


def write(cave: Draft, path: Path, options: SaveOptions) -> list[Output]:
    """Write a scene that needs nothing but the tile image, which it finds by a relative path."""
    tree = Tree(Document([Section("gd_scene", format=4), Section("node", name="Cave", type="Node2D")]), path)
    with explaining("write", path):
        canvas = Canvas(tree, Site(tree.root), path, Box(0, 0, cave.width, cave.height))
    insert(canvas, cave, options.art_for(cave), around=options.around)
    return [Output(path, sealed(tree.flattened().pieces())), *canvas.images]


def read(path: Path, options: LoadOptions) -> Draft:
    """Read the cave in any scene with a tile map."""
    data = read_bytes(path)
    with parsing_scene(path):
        tree, choice = tree_of(data, path), Choice.of(options)
        reading = read_cave(tree, wall_layer(tree, choice.name), choice)
    where, others = path.absolute(), extras(tree, reading)
    source = SourceMap("godot.scene", where, {where: data}, options, reading.spots, others)
    return reading.cave.replace(source=source)


def rewrite(cave: Draft, source: SourceMap, path: Path) -> list[Output]:
    """Write the scene that a cave was read from, with what has changed since."""
    data = source.files[source.path]
    with parsing_scene(source.path):
        tree, choice = tree_of(data, source.path), Choice.of(source.options)
        reading = read_cave(tree, wall_layer(tree, choice.name), choice)
        links = [each for each in tree.document.resources.values() if each.kind == "ext_resource"]
        redraw(canvas := Canvas(tree, reading.site, path, reading.frame), reading, cave)
        for link in links:
            if (moved := relinked(old := str(link.field("path")), source.path, path)) != old:
                link.fields["path"] = spelled(moved)
                link.changed.add("path")
        if path.resolve() != source.path.resolve() and "uid" in (header := tree.document.sections[0]).fields:
            del header.fields["uid"]  # no two scenes may share one
            header.changed.add("uid")
        return _outputs(data, canvas, None)


def write_into(cave: Draft, path: Path, options: SaveOptions) -> list[Output]:
    """Put a cave in a scene, in place of the one that cavegen last put there."""
    data = read_bytes(path, as_input=False)
    with parsing_scene(path):
        tree = tree_of(data, path)
        site = _site_in(tree)
        back_up = None if site.record and site.ledger.digest != site.digest() else False
        canvas = Canvas(tree, site, path, Box(*(site.ledger.box or (0, 0))[:2], cave.width, cave.height))
        tile_sets = [tree.tile_set(layer) for layer in (*filter(None, [site.own.get(WALLS)]), *tree.layers)]
        tile_sets = [each for each in tile_sets if each.reference and each.is_square]
        art = options.art_for(cave, tile_sets[0].cell[0] if tile_sets else 16)
        if tile_sets and (name := BUILT_IN.fullmatch(tile_sets[0].name)) and site.record:
            art, tile_sets = art._replace(tiling="corner" if name[2] == "corner" else art.tiling), []
        wants_ours = options.theme or options.tile_size or "rock" in art.sheets
        choices = ((each, terrains_for(cave, tree, site, each)) for each in ([] if wants_ours else tile_sets))
        insert(canvas, cave, art, *next((choice for choice in choices if "rock" in choice[1]), (None, {})))
        return _outputs(data, canvas, back_up)


def tree_of(data: bytes, path: Path) -> Tree:
    """The nodes in a file's text."""
    return Tree(Document.parse(str(as_utf8(data), "utf-8")), path)


def parsing_scene(path: Path) -> AbstractContextManager[None]:
    """Turn whatever a damaged scene raises into one message."""
    return parsing(path, "Godot scene", TypeError)


def _site_in(tree: Tree) -> Site:
    """A new cave lies above the scene's background, and below all that moves."""
    ours = [site for site in tree.sites if site.is_ours]
    if ours[1:]:
        names = ", ".join(site.holder.label for site in ours)
        raise CavegenError(f"{tree.path} holds several caves ({names}). Select one in Godot, and use the add-on.")
    if ours:
        return ours[0]
    if tree.root.type.endswith("3D"):
        raise CavegenError(f"{tree.path} is a 3D scene. Put a flat cave in a 2D one.")
    children = tree.root.children
    name = distinct([*(child.name for child in children), "Cave"], "")[-1]
    place = next((at for at, child in enumerate(children) if child.type not in _BACKGROUNDS), None)
    return Site(tree.add(Branch(Section("node", name=name, type="Node2D", parent="."), tree.root, name), place))


def _outputs(data: bytes, canvas: Canvas, back_up: bool | None) -> list[Output]:
    document = canvas.tree.flattened()
    if back_up is False and document.drops_edited_tiles():
        back_up = None
    text = spelled_like(data, [b"".join(document.pieces()).rstrip()], canvas.tree.path)
    return [Output(canvas.path, [text], back_up=back_up, note=" ".join(canvas.notes)), *canvas.images]
