"""Draws a map of any size as one quad: a texture holds a number a cell, and the shader looks up its art.

renderer = MapRenderer(window)
renderer.show_look(cave.look())
camera = Camera(Viewport(0, 0, *window.size))
camera.fit(cave.width, cave.height)
renderer.draw(camera)
"""

from collections.abc import Sequence
from contextlib import suppress
from importlib.resources import files
from typing import Any

import arcade
import numpy as np
from arcade.gl import Framebuffer, Program, Texture2D, geometry
from numpy.typing import NDArray
from PIL import Image

from cavegen import CavegenError, Look
from demo_game.camera import Camera, Viewport

Palette = Sequence[Sequence[int]] | NDArray[np.uint8]  # up to 256 colours, each RGB or RGBA

ATLAS_COLUMNS = 64  # as the shader expects
NO_TILE = 0xFFFF  # what -1 becomes in 16 bits
LEAST_GRID_SCALE = 5  # pixels a cell; any closer, and lines would hide the map


class MapRenderer:
    """One map on the graphics card. Give it cells with a `show_` method, as often as every frame."""

    def __init__(self, window: arcade.Window) -> None:
        self.window = window
        self.size = (0, 0)  # in cells
        self.origin = (0, 0)  # the place on the map of the array's top-left cell
        self.max_side: int = window.ctx.info.MAX_TEXTURE_SIZE - 1
        self._quad = geometry.quad_2d_fs()
        self._programs: dict[tuple[bool, ...], Program] = {}
        self._textures: dict[str, Texture2D] = {}
        self._pixels: NDArray[np.uint8] | None = None  # of each tile; None while the map is in flat colours
        self._atlas_holds: tuple[NDArray[np.uint8] | None, int] = (None, 0)
        self._layering: dict[str, object] = {}
        self._canvas: Framebuffer | None = None
        self._flattened = self._tinted = False
        self._light_box: tuple[float, float, float, float] | None = None

    def show_look(self, look: Look, origin: tuple[int, int] = (0, 0)) -> None:
        """Show the visible layers of `cave.look()`. Call it again after changing their tiles."""
        self._place(look.scene.rock[look.scene.inner], origin)
        self._stack(look.atlas.pixels, [layer.tiles for layer in look.layers if layer.visible], look.backdrop)

    def show_flat(self, values: NDArray[Any], palette: Palette, origin: tuple[int, int] = (0, 0)) -> None:
        """Show each cell of a `uint8` or `bool` array in the palette's colour of that number."""
        self._place(values, origin)
        self._pixels = None
        self._upload("values", values.astype(np.uint8, copy=False))
        self._upload("palette", _palette_row(palette))

    def flatten(self) -> None:
        """Merge the tiles into one picture, which is quicker to draw from close by. It lasts until the next `show_`."""
        if self._flattened or self._pixels is None:
            return
        ctx, side, (x, y), (columns, rows) = self.window.ctx, self._pixels.shape[1], self.origin, self.size
        size, overlays = (columns * side, rows * side), (self._tinted, self._light_box)
        if max(size) > self.max_side:
            return
        if not self._canvas or self._canvas.size != size:
            self._canvas = ctx.framebuffer(color_attachments=[ctx.texture(size, filter=(ctx.NEAREST, ctx.NEAREST))])
        self._tinted, self._light_box = False, None
        self._textures.pop("picture", None)
        with self._canvas.activate():
            self.draw_on(size, 1, Camera(Viewport(0, 0, *size), x + columns / 2, y + rows / 2, side))
        self._textures["picture"], self._flattened = self._canvas.color_attachments[0], True
        self._tinted, self._light_box = overlays

    def tint(self, values: NDArray[Any] | None, palette: Palette = ()) -> None:
        """Lay RGBA colours over the map, by a `uint8` array of its shape; make colour 0 clear. None lifts them."""
        self._tinted = values is not None
        if values is not None:
            self._upload("tints", values.astype(np.uint8, copy=False))
            self._upload("tint_palette", _palette_row(palette))

    def light(self, colors: NDArray[np.uint8] | None, box: tuple[float, float, float, float] = (0, 0, 1, 1)) -> None:
        """Multiply the map by a smoothed RGBA picture, in which 128 changes nothing. None turns that off.

        `box` is the picture's left, top, width and height on the map. Its edges continue outward.
        """
        self._light_box = None if colors is None else box
        if colors is not None:
            self._upload("light", colors, smooth=True)

    def draw(self, camera: Camera, grid: Sequence[int] | None = None) -> None:
        """Draw the part of the map that lies in the camera's viewport, with lines of the RGBA colour `grid`."""
        self.draw_on(self.window.size, self.window.get_pixel_ratio(), camera, grid)

    def draw_on(
        self, surface: tuple[int, int], pixel_ratio: float, camera: Camera, grid: Sequence[int] | None = None
    ) -> None:
        """Like `draw`, for an active framebuffer whose size is `surface`."""
        left, bottom, width, height = camera.viewport
        (x, y), (columns, rows) = self.origin, self.size
        (x0, y0), (x1, y1) = camera.to_map(left, bottom + height), camera.to_map(left + width, bottom)
        x0, y0, x1, y1 = max(x0, x), max(y0, y), min(x1, x + columns), min(y1, y + rows)
        if x0 >= x1 or y0 >= y1:
            return
        corners = clip_corners(camera, (x0, y0), (x1, y1), surface)
        uniforms: dict[str, Any] = {"cells": (x0 - x, y0 - y, x1 - x, y1 - y), "corners": corners}
        if self._pixels is not None:
            uniforms |= {"tile_size": self._load_atlas(self._pixels, camera.scale * pixel_ratio), **self._layering}
        if grid and camera.scale >= LEAST_GRID_SCALE:
            uniforms |= {"grid_color": tuple(part / 255 for part in grid), "pixel": 1 / camera.scale}
        if box := self._light_box:
            uniforms["light_box"] = (box[0] - self.origin[0], box[1] - self.origin[1], *box[2:])
        for unit, (name, texture) in enumerate(self._textures.items()):
            texture.use(unit)
            uniforms[name] = unit
        whole = self._flattened and self._pixels is not None and uniforms["tile_size"] == self._pixels.shape[1]
        program = self._program(self._pixels is not None, whole, self._tinted, "grid_color" in uniforms, bool(box))
        for name, value in uniforms.items():
            with suppress(KeyError):  # the compiler drops what a variant does not use
                program[name] = value
        with self.window.ctx.enabled_only():
            self._quad.render(program)

    def _stack(self, pixels: NDArray[np.uint8], layers: Sequence[NDArray[np.int32]], backdrop: Sequence[int]) -> None:
        """Four layers share a texel, and each four lie below the last. Corner tiles have one more row."""
        width, height = self.size
        if len(layers) > 4 and all(len(tiles) == height for tiles in layers):
            layers = _settled(layers)
        stack = np.full((-(-len(layers) // 4), height + 1, width + 1, 4), NO_TILE, np.uint16)
        for number, tiles in enumerate(layers):
            stack[number // 4, : tiles.shape[0], : tiles.shape[1], number % 4] = tiles
        self._upload("layers", stack.reshape(-1, width + 1, 4))
        shifted = sum(1 << number for number, tiles in enumerate(layers) if len(tiles) > height)
        self._pixels = pixels
        self._layering = {"depth": len(stack), "shifted": shifted, "backdrop": tuple(part / 255 for part in backdrop)}

    def _place(self, cells: NDArray[Any], origin: tuple[int, int]) -> None:
        if max(cells.shape) > self.max_side:
            raise CavegenError(f"This graphics card draws at most {self.max_side:,} cells a side. Use a smaller map.")
        self.size, self.origin, self._flattened = (cells.shape[1], cells.shape[0]), origin, False

    def _program(self, *switches: bool) -> Program:
        if switches not in self._programs:
            self._programs[switches] = self.window.ctx.program(
                vertex_shader=shader("map_vertex"),
                fragment_shader=shader("map_fragment"),
                defines={
                    name: str(int(on))
                    for name, on in zip(("TILES", "PICTURE", "TINT", "GRID", "LIGHT"), switches, strict=True)
                },
            )
        return self._programs[switches]

    def _load_atlas(self, pixels: NDArray[np.uint8], pixels_a_cell: float) -> int:
        """Tiles are halved until they are about as large as they are drawn, so that a far view does not shimmer."""
        size = side = int(pixels.shape[1])
        while size % 2 == 0 and size > 1.5 * pixels_a_cell:
            size //= 2
        if self._atlas_holds[0] is not pixels or self._atlas_holds[1] != size:
            self._atlas_holds = (pixels, size)
            tiles = np.pad(pixels, ((0, -len(pixels) % ATLAS_COLUMNS), (0, 0), (0, 0), (0, 0)))
            sheet = tiles.reshape(-1, ATLAS_COLUMNS, side, side, 4).swapaxes(1, 2).reshape(-1, ATLAS_COLUMNS * side, 4)
            self._upload("atlas", np.asarray(Image.fromarray(sheet).reduce(side // size)))
        return size

    def _upload(self, name: str, array: NDArray[Any], smooth: bool = False) -> None:
        """Bytes of `[y, x, 4]` become a texture of colours, and any other array a texture of whole numbers."""
        if max(array.shape) > self.max_side + 1:
            raise CavegenError("This graphics card cannot hold the tiles of so large a map. Use a smaller one.")
        ctx, size, texture = self.window.ctx, (array.shape[1], array.shape[0]), self._textures.get(name)
        if texture is None or texture.size != size:
            components, dtype = 4 if array.ndim == 3 else 1, f"u{array.itemsize}"
            dtype = "f1" if (components, dtype) == (4, "u1") else dtype
            blend, edge = ctx.LINEAR if smooth else ctx.NEAREST, ctx.CLAMP_TO_EDGE
            texture = self._textures[name] = ctx.texture(
                size, components=components, dtype=dtype, filter=(blend, blend), wrap_x=edge, wrap_y=edge
            )
        texture.write(array.tobytes())


def shader(name: str) -> str:
    """The source of one of this package's shaders."""
    return (files("demo_game") / f"{name}.glsl").read_text()


def clip_corners(
    camera: Camera, start: tuple[float, float], end: tuple[float, float], surface: tuple[int, int]
) -> tuple[float, ...]:
    """Where two points of the map are drawn, from -1 to 1: the `corners` that the vertex shader takes."""
    places = (*camera.to_window(*start), *camera.to_window(*end))
    return tuple(2 * place / side - 1 for place, side in zip(places, 2 * surface, strict=True))


def _settled(layers: Sequence[NDArray[np.int32]]) -> list[NDArray[np.int32]]:
    """The same picture in fewer layers, for the shader to look through: each tile sinks onto the one below it."""
    piles, heights = [layers[0].copy()], np.ones(layers[0].size, np.uint8)
    for tiles in layers[1:]:
        places = np.flatnonzero(tiles >= 0)
        levels = heights[places]
        for level in range(1, levels.max(initial=0) + 1):
            if level == len(piles):
                piles.append(np.full_like(tiles, -1))
            resting = places[levels == level]
            piles[level].flat[resting] = tiles.flat[resting]
        heights[places] += 1
    return piles


def _palette_row(palette: Palette) -> NDArray[np.uint8]:
    """Numbers past the palette's end take its last colour."""
    colors = np.array([(*color, 255)[:4] for color in palette], np.uint8)
    return np.pad(colors, ((0, 256 - len(colors)), (0, 0)), mode="edge")[None]
