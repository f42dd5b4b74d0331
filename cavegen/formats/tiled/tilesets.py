"""Reads the user's own tiles from a Tiled tileset."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

import numpy as np
from defusedxml import ElementTree
from PIL import Image, ImageColor

from cavegen.core.errors import CavegenError
from cavegen.core.files import read_text
from cavegen.core.images import open_image
from cavegen.render.autotile import BLOB_MASKS, CORNERS, SIDES, blob_of
from cavegen.render.completion import DIAGONALLY, HORIZONTALLY, VERTICALLY, completion_of
from cavegen.render.sheet import TileSheet

MAX_TILES = 1 << 16
_ROCK, _FLOOR = re.compile("(?i)rock|wall|cliff|solid"), re.compile("(?i)floor|ground|grass|dirt|sand")
ROCK_NAMES = ("rock", "wall", "walls")
_USED_PLACES = {"corner": CORNERS, "edge": SIDES, "mixed": 255}
_QUARTER_TURNS = (DIAGONALLY | HORIZONTALLY, HORIZONTALLY | VERTICALLY, DIAGONALLY | VERTICALLY)


def read_tsx(path: Path, terrain: str = "rock") -> TileSheet:
    """The tiles of one terrain in a `.tsx`."""
    return sheet_in(_root_of(path), path, terrain)


def terrains_beside(path: Path, names: Iterable[str]) -> dict[str, TileSheet]:
    """The sheets of those terrains that a `.tsx` has by the very name."""
    root = _root_of(path)
    return {name: sheet_in(root, path, name) for name in names if has_terrain(root, name)}


def has_terrain(root: Element, name: str) -> bool:
    """Whether a `<tileset>` has a terrain, or tiles of a class, of this name."""
    return bool(_tiles_called(root, name)) or any(_same(name, its) for *_, its in _colors(root))


def sheet_in(root: Element, path: Path, terrain: str = "rock") -> TileSheet:
    """The tiles of one terrain in a `<tileset>`, which the file at `path` is or, if it is a map, holds."""
    if root.tag != "tileset":
        raise CavegenError(f"{path} is not a Tiled tileset: it holds a <{root.tag}>.")
    if (grid := root.find("grid")) is not None and grid.get("orientation", "orthogonal") != "orthogonal":
        raise CavegenError(f"The tiles of {path} are {grid.get('orientation')}. cavegen needs orthogonal, square ones.")
    with _explained(path):
        plain = _tiles_called(root, *(ROCK_NAMES if terrain == "rock" else [terrain]))
        marked = None if plain and not _colors_for(root, terrain, surely=True) else _color_for(root, path, terrain)
        sheet = _image_of(root, path)
        sheet = _with_shapes(sheet, *marked) if marked else replace(sheet, masks=dict.fromkeys(plain, 255), ignores=255)
        if not sheet.masks:
            raise CavegenError(f"{path}: no tile is marked with the terrain for {terrain}. Mark its tiles in Tiled.")
        tiles = {int(tile.attrib["id"]): tile for tile in root.iterfind("tile")}
        chances = {tile: float(entry.get("probability", 1)) for tile, entry in tiles.items()}
        if not all(0 <= chance < 1e9 for chance in chances.values()):
            raise ValueError("a probability is out of range")
        sheet = replace(
            sheet,
            grounds=dict.fromkeys(_tiles_called(root, "floor") or sheet.grounds or _floor_terrain(root), 0),
            probabilities={tile: chance for tile, chance in chances.items() if chance != 1},
            sprites={name: tile for tile, entry in tiles.items() if (name := _class_of(entry))},
            turns=turns_of(root),
        )
    for tile in (*sheet.masks, *sheet.grounds, *sheet.sprites.values()):
        if not 0 <= tile < sheet.count:
            raise CavegenError(f"{path} uses tile {tile}, but its image holds {sheet.count}. Was the image cropped?")
    return _with_pillar(sheet, _tiles_called(root, "pillar"))


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except CavegenError:
        raise
    except (ParseError, ValueError, LookupError) as error:
        raise CavegenError(f"{path} is not a sound Tiled tileset ({error}). Open it in Tiled and save it.") from None


def _root_of(path: Path) -> Element:
    with _explained(path):
        root: Element = ElementTree.fromstring(read_text(path).lstrip())
    return root


def _with_shapes(sheet: TileSheet, wang_set: Element, color: int) -> TileSheet:
    masks, bare = _wang_tiles(wang_set, color)
    sheet = replace(sheet, grounds=dict.fromkeys(bare, 0))
    if {*masks.values()} - {0} in ({255}, {CORNERS}):  # only plain tiles, which then serve for every shape
        return replace(sheet, masks={tile: 255 for tile, mask in masks.items() if mask}, ignores=255)
    # Corner art is often marked in a mixed set, with a side as rock where both of its corners are.
    corner_art = {tile: mask & CORNERS for tile, mask in masks.items() if mask & SIDES == sides_between(mask) and mask}
    if wang_set.get("type") == "corner":
        return replace(sheet, masks=masks, tiling="corner")
    if len({*corner_art.values()}) > len({*masks.values()} & {*BLOB_MASKS}):
        return replace(sheet, masks=corner_art, tiling="corner")
    return replace(sheet, masks=masks, ignores=CORNERS * (wang_set.get("type") == "edge"))


def _with_pillar(sheet: TileSheet, named: list[int]) -> TileSheet:
    """Tiled cannot mark a lone pillar. It is the tile of that class, or a spare one like two ends joined."""
    if sheet.tiling != "blob" or sheet.ignores == 255 or 0 in sheet.masks.values():
        return sheet
    joined = [made.pixels for made in completion_of(sheet) if made.mask == 0]
    if joined and not named:
        unlike = np.array([np.abs(tile - joined[0].astype(np.int16)).sum() for tile in sheet.pixels[:-1]])
        likest = int(unlike.argmin())
        spare = likest not in (*sheet.masks, *sheet.grounds, *sheet.sprites.values())
        named = [likest] if spare and unlike[likest] < 0.8 * unlike[list(sheet.masks)].min() else []
    return replace(sheet, masks={**sheet.masks, **dict.fromkeys(named, 0)})


def turns_of(root: Element) -> tuple[int, ...]:
    """As in Tiled's terrain brush, a tile that may be rotated and flipped one way may be flipped both ways."""
    allowed = {
        name for entry in root.iterfind("transformations") for name, value in entry.items() if value in ("1", "true")
    }
    flips = [flip for name, flip in (("hflip", HORIZONTALLY), ("vflip", VERTICALLY)) if name in allowed]
    if "rotate" in allowed:
        return (*flips, *_QUARTER_TURNS, *(range(1, 8) if flips else ()))
    return (*flips, *[sum(flips)] * (len(flips) - 1))


def _class_of(tile: Element) -> str:
    return tile.get("class") or tile.get("type") or ""


def _tiles_called(root: Element, *names: str) -> list[int]:
    return [
        int(tile.attrib["id"]) for tile in root.iterfind("tile") if any(_same(_class_of(tile), name) for name in names)
    ]


def _same(name: str, other: str) -> bool:
    return name.strip().casefold() == other.strip().casefold()


def sides_between(mask: int) -> int:
    """The sides that have rock at both of their corners."""
    return mask >> 1 & (mask << 1 | mask >> 7) & SIDES


def _image_of(root: Element, path: Path) -> TileSheet:
    """The image and its grid. Like Tiled, this counts tiles by the image as it is now."""
    entry = root.find("image")
    if entry is None or not entry.get("source"):
        raise CavegenError(f"{path} has no single image file. cavegen needs a tileset that is based on one.")
    size, margin, spacing = (int(root.get(name, 0)) for name in ("tilewidth", "margin", "spacing"))
    if size != int(root.attrib["tileheight"]):
        raise CavegenError(f"{path} has tiles of {size}x{root.get('tileheight')} pixels. cavegen needs square ones.")
    if size < 1 or min(margin, spacing) < 0:
        raise ValueError("a size is out of range")
    image_path = (path.parent / entry.attrib["source"].replace("\\", "/")).resolve()
    image = open_image(image_path).convert("RGBA")
    if clear := entry.get("trans"):
        pixels = np.array(image)
        pixels[(pixels[..., :3] == ImageColor.getrgb("#" + clear.lstrip("#"))[:3]).all(axis=2)] = 0
        image = Image.fromarray(pixels)
    columns, rows = (max(side - margin + spacing, 0) // (size + spacing) for side in image.size)
    if columns * rows > MAX_TILES:
        raise CavegenError(f"{path} has {columns * rows:,} tiles, past the limit of {MAX_TILES:,}.")
    return TileSheet(
        root.get("name") or path.stem, image, size, columns, columns * rows, margin, spacing, "blob", {}, {},
        source=path.resolve(), image_path=image_path,
    )  # fmt: skip


def _colors(root: Element) -> list[tuple[Element, int, str]]:
    """Each colour's wang set, its number there, and its name."""
    return [
        (wang_set, number, color.get("name", ""))
        for wang_set in root.iterfind("wangsets/wangset")
        for number, color in enumerate(wang_set.iterfind("wangcolor"), 1)
    ]


def _colors_for(root: Element, terrain: str, surely: bool = False) -> list[tuple[Element, int]]:
    """The colours that may stand for a terrain, the likeliest first. Those that do so `surely` have a name to match."""
    colors = _colors(root)
    others = [(wang_set, number) for wang_set, number, name in colors if not _FLOOR.search(name)]
    if terrain == "rock":
        found = [(wang_set, number) for wang_set, number, name in colors if name.lower() in ROCK_NAMES]
        found += [(wang_set, number) for wang_set, number, name in colors if _ROCK.search(name)]
        found += [(wang_set, number) for wang_set, number in others if _ROCK.search(wang_set.get("name", ""))]
    else:
        found = [(wang_set, number) for wang_set, number, name in colors if _same(name, terrain)]
        others = others or [(wang_set, number) for wang_set, number, _ in colors]
    return found + (others if len(others) == 1 and not surely else [])


def _color_for(root: Element, path: Path, terrain: str) -> tuple[Element, int]:
    if found := _colors_for(root, terrain):
        return found[0]
    if names := ", ".join(repr(name) for *_, name in _colors(root)):
        meant = "wall" if terrain == "rock" else terrain
        raise CavegenError(
            f'{path}: which of the terrains {names} is the {meant}? In Tiled, rename that one "{terrain}".'
        )
    raise CavegenError(
        f"{path} has no terrain set (wang set). In Tiled 1.5 or later, add one; or, for plain tiles, give them the "
        + ('classes "wall" and "floor".' if terrain == "rock" else f'class "{terrain}".')
    )


def _floor_terrain(root: Element) -> list[int]:
    """The full tiles of the first terrain that is named like a floor, or is nameless in a set that is."""
    for wang_set in root.iterfind("wangsets/wangset"):
        for number, color in enumerate(wang_set.iterfind("wangcolor"), 1):
            name = color.get("name") or wang_set.get("name", "")
            if _FLOOR.search(name) and not _ROCK.search(name):
                masks, _ = _wang_tiles(wang_set, number)
                return [tile for tile, mask in masks.items() if mask & CORNERS == CORNERS]
    return []


def _wang_tiles(wang_set: Element, rock: int) -> tuple[dict[int, int], list[int]]:
    """The mask of each tile in which rock meets the one colour that it meets most, and the tiles of that alone."""
    used = _USED_PLACES[wang_set.get("type", "mixed")]
    places = [place for place in range(8) if used >> place & 1]
    tiles: dict[int, dict[int, int]] = {}
    for entry in wang_set.iterfind("wangtile"):
        wang_id = entry.attrib["wangid"].split(",")
        tiles[int(entry.attrib["tileid"])] = {place: int(wang_id[place]) for place in places}
    met = Counter(
        color for colors in tiles.values() if rock in colors.values() for color in {*colors.values()} - {rock}
    )
    other = max(met, key=met.__getitem__, default=0)
    masks = {
        tile: sum(1 << place for place, color in colors.items() if color == rock)
        for tile, colors in tiles.items()
        if {*colors.values()} <= {rock, other}
    }
    bare = [tile for tile, mask in masks.items() if not mask and other]
    # An edge set says nothing of corners, so its tiles stand for those whose corners are whole.
    return {
        tile: blob_of(mask | CORNERS) if used == SIDES else mask for tile, mask in masks.items() if tile not in bare
    }, bare
