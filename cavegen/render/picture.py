"""Whole caves as pictures: in tiles, or in flat colours where tiles would be too small to see."""

from functools import cache
from itertools import chain, product

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cavegen.core.errors import CavegenError, check_choice, check_whole
from cavegen.core.grid import Cells
from cavegen.core.limits import MAX_CELLS
from cavegen.model.draft import Draft
from cavegen.model.themes import THEMES, Color
from cavegen.render.flat import flat_cells
from cavegen.render.layering import TileLayer
from cavegen.render.look import Art, Look, key_names, look_of
from cavegen.render.paint.runs import Pixels
from cavegen.render.paint.sprites import draw_sprite, sprite_for
from cavegen.render.scene import Scene, scene_of
from cavegen.render.sheet import TileSheet

SMALLEST_TILE = 4
_SCALES = (32, 16, 12, 8, 6, 4, 3, 2)
_LONGEST_SIDE = 8192
_BAND_PIXELS = 1 << 16
_SPRITE_COLORS = tuple(product(range(0, 256, 51), repeat=3))


def picture(
    cave: Draft, art: Art | TileSheet | None = None, *, theme: str | None = None, around: Draft | None = None
) -> Image.Image:
    """The cave with its spawn, exit and things. With no art, the larger the map, the smaller its cells."""
    scale = scale_for(cave.width, cave.height)
    if art is None and scale < SMALLEST_TILE:
        image, look = flat(scene_of(cave, around), theme or cave.theme, scale), None
    else:
        art = Art(theme, sheets={"rock": art}) if isinstance(art, TileSheet) else art or Art(theme, scale)
        image = drawn(look := look_of(cave, art, around))
    draw_marks(image, cave, look)
    return image


def scale_for(width: int, height: int, pixels: int = 1 << 23) -> int:
    """The pixels a cell at which a map stays within so many pixels, if any does. Only small maps get more than 16."""
    for scale in _SCALES:
        longest = _LONGEST_SIDE if scale <= 16 else 1280
        if width * height * scale**2 <= pixels and max(width, height) * scale <= longest:
            return scale
    return 1


def flat(scene: Scene, theme: str, scale: int) -> Image.Image:
    """A scene in flat colours at one byte a pixel, with colours to spare for sprites."""
    check_whole("scale", scale, 1, MAX_CELLS)
    check_choice("theme", theme, THEMES)
    kinds, colors = flat_cells(scene, THEMES[theme])
    _check_pixels(kinds.shape, scale)
    return indexed(kinds, (*colors, *_SPRITE_COLORS)[:256], scale)


def indexed(kinds: NDArray[np.uint8], colors: tuple[tuple[int, ...], ...], scale: int = 1) -> Image.Image:
    """A picture in which each cell is a square of `colors[kind]`."""
    image = Image.fromarray(kinds if scale == 1 else kinds.repeat(scale, axis=1).repeat(scale, axis=0))
    image.putpalette(bytes(chain.from_iterable(colors)))
    return image


def drawn(look: Look) -> Image.Image:
    """The visible layers in RGB, as Tiled draws them."""
    size = look.tile_size
    height, width = np.subtract(look.scene.rock.shape, 2 * look.scene.margin).tolist()
    _check_pixels((height, width), size)
    image = Image.new("RGB", (width * size, height * size), look.backdrop)
    # Tiled blends with premultiplied alpha, which rounds differently.
    tiles = np.asarray(Image.fromarray(look.atlas.pixels.reshape(-1, size, 4)).convert("RGBa"))
    for layer in look.layers:
        if layer.visible:
            _lay(image, tiles.reshape(-1, size, size, 4), layer)
    return image


def draw_marks(image: Image.Image, cave: Draft, look: Look | None) -> None:
    """Draw the things, the exit and the spawn on a picture of the whole cave."""
    scale, keys, side = image.width / cave.width, key_names(cave.doors), bool(cave.asked.jump)

    @cache
    def sprite(name: str, size: int) -> tuple[Image.Image, Image.Image]:
        rgba = look.sprite(name, size) if look else Image.fromarray(draw_sprite(sprite_for(name), size, side))
        rgb = rgba.convert("RGB")
        return rgb.quantize(palette=image, dither=Image.Dither.NONE) if image.mode == "P" else rgb, rgba.getchannel("A")

    # A boss looms over the cells round it.
    sizes = {name: max(round(scale), 3) * (1 + (sprite_for(name) == "boss")) for name in {t.name for t in cave.things}}
    marks = [
        (keys.get(thing, thing.name), cave.to_pixels(thing[1:], scale, body=False), sizes[thing.name])
        for thing in cave.things
    ]
    if cave.has_ends:
        # On a large map these two are drawn larger than life, or nobody would find them.
        size = max(round(min(cave.passage, 4) * scale), min(image.size) // 64, 1)
        marks += [
            (name, cave.to_pixels(end, scale), size) for name, end in (("exit", cave.exit), ("spawn", cave.spawn))
        ]
    for name, centre, size in marks:
        left, top = (max(0, min(round(at - size / 2), end - size)) for at, end in zip(centre, image.size, strict=True))
        colors, opacity = sprite(name, size)
        image.paste(colors, (left, top), opacity)


def tinted(image: Image.Image, cells: Cells, color: Color) -> Image.Image:
    """An RGB copy of a picture of a map, with some cells washed in a colour."""
    strength = Image.fromarray(cells * np.uint8(190)).resize(image.size, Image.Resampling.NEAREST)
    return Image.composite(Image.new("RGB", image.size, color), image.convert("RGB"), strength)


def _lay(image: Image.Image, tiles: Pixels, layer: TileLayer) -> None:
    """The tiles are premultiplied by their alpha."""
    size = tiles.shape[1]
    rows = max(1, _BAND_PIXELS // (image.width * size))
    for top in range(0, len(layer.tiles), rows):
        ids = layer.tiles[top : top + rows]
        if (filled := np.flatnonzero((ids >= 0).any(axis=0))).size:
            ids = ids[:, filled[0] : filled[-1] + 1]
            band = Image.frombytes("RGBa", (ids.shape[1] * size, len(ids) * size), tiles[ids].swapaxes(1, 2).tobytes())
            image.paste(band, (int(filled[0]) * size + layer.offset, top * size + layer.offset), band)


def _check_pixels(shape: tuple[int, ...], scale: int) -> None:
    if shape[0] * shape[1] * scale**2 > MAX_CELLS:
        raise CavegenError(
            f"At {scale} pixels a cell the picture would be {shape[1] * scale}x{shape[0] * scale}, past "
            f"the limit of {MAX_CELLS:,} pixels. Choose smaller tiles, or leave the tile size and tileset out."
        )
