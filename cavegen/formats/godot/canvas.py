"""Puts cavegen's nodes in a scene's tree, and takes them out. A file takes the result, and so does the editor."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

from cavegen.core.errors import CavegenError
from cavegen.core.files import Output
from cavegen.formats.boxes import Box
from cavegen.formats.godot.document import Section
from cavegen.formats.godot.nodes import MARK, NAVIGATION, Drawing, Node, drawing_of
from cavegen.formats.godot.painting import Ours
from cavegen.formats.godot.tile_sets import tile_set_of
from cavegen.formats.godot.tree import DATA, Branch, Site, Tree, project_of
from cavegen.formats.godot.values import MAX_SIDE, External, Resource, Tiles, numbers_in, vector
from cavegen.formats.into import Ledger
from cavegen.formats.layers import RECORD, WALLS, distinct
from cavegen.formats.level import Level, check_texts, image_output, properties_of
from cavegen.formats.record import parse_record
from cavegen.model.draft import Draft
from cavegen.render.look import Art, look_of

UNFIT = "\x00"
_NEAREST = 1  # the texture filter that keeps pixels crisp
_FIRST_SETTINGS = ("visible", "collision_enabled", "occlusion_enabled", "collision_layer", "show_behind_parent")


class Canvas:
    """A site in a scene that is to be saved at `path`. The cave lies in the cells of `frame`."""

    def __init__(self, tree: Tree, site: Site, path: Path, frame: Box, live: bool = False) -> None:
        if max(frame.x + frame.width, frame.y + frame.height) > MAX_SIDE:
            raise CavegenError(
                f"A Godot tile map ends at {MAX_SIDE:,} cells a side. Make the cave smaller, or split it."
            )
        self.tree, self.site, self.path, self.frame = tree, site, path, frame
        self.removed: list[Branch] = []
        self.notes: list[str] = []
        self._live, self._project = live, project_of(path)
        self._images: dict[str, Output] = {}
        self._used: set[object] = set()
        self._names: dict[Branch, set[str]] = {}
        links = (each for each in tree.document.sections if each.kind in ("connection", "editable"))
        self._connected = {str(each.field(end)) for each in links for end in ("from", "to", "path")}

    @property
    def images(self) -> list[Output]:
        """The tile images that the new nodes need."""
        return [output for name, output in self._images.items() if name in self._used]

    def level(self, cave: Draft, art: Art, around: Draft | None = None) -> tuple[Level, Drawing]:
        """A cave in cavegen's tiles. A tile set that the scene has for them stays, with the user's changes to it."""
        level = Level(cave, self.path, look_of(cave, art, around), UNFIT, self._project)  # no image outside it is found
        known = (self.tree.tile_set(layer) for layer in self.tree.layers)
        if same := next((each for each in known if each.name == level.sheet.name and each.is_built_in), None):
            return level, drawing_of(level, same.reference)
        inside = self._live and self._project
        link = f"res://{level.image.resolve().relative_to(inside).as_posix()}" if inside else level.link(level.image)
        self._images[level.sheet.name] = image_output(level.sheet, level.image)
        return level, drawing_of(level, tile_set_of(level.atlas, link))

    def ours(self, cave: Draft, art: Art, cell: tuple[int, int]) -> Ours:
        """The same, in the size of the user's cells and only if it is called for."""

        @cache
        def fitted() -> tuple[Level, Drawing]:
            if cell[0] != cell[1] or cell[0] > 256:
                raise CavegenError(
                    f"cavegen has no tiles of {cell[0]}x{cell[1]} pixels. Give your tile set a terrain for each of the "
                    "recipe's, and use no locks; or use square tiles of up to 256 pixels."
                )
            return self.level(cave, art._replace(tile_size=cell[0]))

        return fitted

    def put(self, nodes: Sequence[Node], cell: tuple[int, int], order: Sequence[str] = ()) -> None:
        """Add the nodes, or change those that are there. `order` has all keys, if these are only some."""
        order = [*(order or (node.key for node in nodes))]
        top, own = [key for key in order if "/" not in key], self.site.own
        for node in nodes:
            if node.key in own and not self._is_kind(own[node.key], node):
                self.remove([node.key], keeps_layers=False)
            parent = own.get(node.parent, self.site.holder)
            is_new = node.key not in own
            branch = own[node.key] = self._new(node, parent, top) if is_new else own[node.key]
            properties = self._placed(node, branch, cell)
            if is_new:
                behind = parent is own.get(WALLS) and node.key in top[: top.index(WALLS)]
                properties |= {"show_behind_parent": behind or None}
            else:
                properties = {
                    name: v for name, v in properties.items() if v is not None and name not in _FIRST_SETTINGS
                }
                stale = (n for n in branch.section.properties if n.startswith("metadata/") and n[9:10] != "_")
                properties = dict.fromkeys(stale if "metadata/name" in properties else ()) | properties
            if isinstance(tiles := properties.get(DATA), Tiles) and branch.data != DATA:
                branch.store(tiles)
                continue
            if isinstance(tile_set := properties.get("tile_set"), Resource):
                self._used.add(tile_set.properties["resource_name"])
            self.tree.document.fill(
                branch.section, properties | ({} if branch is self.site.holder else {MARK: node.key})
            )

    def remove(self, keys: Iterable[str], keeps_layers: bool = True) -> None:
        """Take our nodes away. One that the user has built on stays, as the user's own or as an empty layer."""
        own = self.site.own
        marked = {branch: key for key, branch in own.items()}
        for key in [*keys]:
            if not (branch := own.get(key)):
                continue
            built_on = any(
                each not in marked or each.path in self._connected or "script" in each.section.properties
                for each in branch.walk()
            )
            if built_on and branch.is_layer and keeps_layers:
                branch.section.set(DATA, None)
            elif not built_on or "metadata/name" in branch.section.properties or not keeps_layers:
                for each in branch.walk():
                    if own.pop(marked.get(each, ""), None) and built_on:
                        each.section.set(MARK, None)
                if built_on:
                    self.notes.append(f"{branch.label} has parts of yours, so it stays where it was.")
                else:
                    self.cut(branch)

    def cut(self, branch: Branch) -> None:
        """Take any node away."""
        if branch.parent and branch in branch.parent.children:
            branch.parent.children.remove(branch)
            self._names.get(branch.parent, set()).discard(branch.name.lower())
            self.removed.append(branch)

    def move(self, branch: Branch, way: complex) -> None:
        """Move any node by so many of the wall layer's pixels."""
        walls = self.site.own[WALLS]
        point = walls.to_scene(walls.from_scene(branch.to_scene(0)) + way)
        branch.section.set("position", vector(branch.parent.from_scene(point) if branch.parent else point))

    def scenes(self) -> dict[str, str]:
        """The user's scenes that stand for things, by name."""
        found = {}
        for key, branch in self.site.own.items():
            if scene := self.tree.document.resource(branch.section.field("instance")):
                door = key.startswith("Doors/") and ("secret door" if branch.section.get("metadata/secret") else "door")
                found[door or str(branch.section.get("metadata/name"))] = str(scene.field("path"))
        return found

    def finish(self, cave: Draft, walls: str | None = None, keeps_digest: bool = False) -> None:
        """Store the record. For `walls`, see `Ledger`."""
        check_texts(cave, self.path, UNFIT)
        site, section = self.site, self.site.holder.section
        if f"metadata/{RECORD}" in section.properties and not site.record:
            raise CavegenError(
                f"{site.holder.label} has metadata {RECORD!r} of its own. Rename it: cavegen needs that."
            )
        ledger = Ledger(box=self.frame, walls=walls, digest=site.ledger.digest if keeps_digest else site.digest())
        properties: Mapping[str, str] = properties_of(cave, ledger)
        earlier = site.record and parse_record(site.record).seed
        for name, text in properties.items():
            if name == RECORD or section.get("metadata/seed", earlier) == earlier:  # or else it is the user's
                section.set(f"metadata/{name}", text)

    def sharpen(self) -> None:
        """Keep cavegen's pixel art crisp, unless the user has chosen a filter."""
        if "texture_filter" not in self.site.holder.section.properties:
            self.site.holder.section.set("texture_filter", _NEAREST)

    def _is_kind(self, branch: Branch, node: Node) -> bool:
        scene = self.tree.document.resource(branch.section.field("instance"))
        if isinstance(node.type, External):
            return bool(scene and scene.field("path") == node.type.path)
        return branch.is_layer if DATA in node.properties else not scene

    def _new(self, node: Node, parent: Branch, top: Sequence[str]) -> Branch:
        if parent not in self._names:
            self._names[parent] = {child.name.lower() for child in parent.children}
        taken = self._names[parent]
        name = distinct([*taken, node.name], "")[-1] if node.name.lower() in taken else node.name
        taken.add(name.lower())
        scene = self.tree.document.stored(node.type) if isinstance(node.type, External) else None
        section = Section("node", name=name, type=None if scene else node.type, parent=parent.path, instance=scene)
        place = None
        if node.key in top:
            earlier = (self.site.own.get(key) for key in reversed(top[: top.index(node.key)]))
            place = next((parent.children.index(each) + 1 for each in earlier if each in parent.children), 0)
        return self.tree.add(Branch(section, parent, f"{parent.path}/{name}".removeprefix("./")), place)

    def _placed(self, node: Node, branch: Branch, cell: tuple[int, int]) -> dict[str, object]:
        """A node's properties, moved from the cave's own cells to where it lies in the scene."""
        properties, frame = dict(node.properties), self.frame
        if isinstance(tiles := properties.get(DATA), Tiles) and not node.parent:
            properties[DATA] = tiles._replace(x=tiles.x + frame.x, y=tiles.y + frame.y)
        elif node.key == NAVIGATION or "metadata/name" in properties:
            point = complex(*numbers_in(properties.get("position"), 0, 0)) + complex(
                frame.x * cell[0], frame.y * cell[1]
            )
            assert branch.parent
            properties["position"] = vector(branch.parent.from_scene(self.site.own[WALLS].to_scene(point)))
        return properties
