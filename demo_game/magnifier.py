"""Draws a map at the size of its art, and then enlarges it: at twice the size, that shades a quarter of the pixels."""

import arcade
from arcade.gl import Framebuffer, geometry

from demo_game.camera import Camera, Viewport
from demo_game.renderer import MapRenderer, clip_corners, shader
from demo_game.rules.terrain import Box

_SPARE = 128  # pixels, so that the canvas is seldom outgrown


class Magnifier:
    """A picture off screen, and the means to show it."""

    def __init__(self, window: arcade.Window) -> None:
        self._window, self._quad = window, geometry.quad_2d_fs()
        self._program = window.ctx.program(vertex_shader=shader("map_vertex"), fragment_shader=shader("magnify"))
        self._canvas: Framebuffer | None = None

    def draw(self, renderer: MapRenderer, camera: Camera, box: Box, tile_size: int) -> None:
        """Clear the window to black, and draw a box of the renderer's map where the camera puts it."""
        window, ctx = self._window, self._window.ctx
        if camera.scale * window.get_pixel_ratio() <= tile_size:
            window.clear(arcade.color.BLACK)
            renderer.draw(camera)
            return
        renderer.flatten()
        width, height = (box.width * tile_size, box.height * tile_size)
        if not self._canvas or self._canvas.width < width or self._canvas.height < height:
            size = (width + _SPARE, height + _SPARE)
            self._canvas = ctx.framebuffer(color_attachments=[ctx.texture(size, filter=(ctx.NEAREST, ctx.NEAREST))])
        middle = (box.left + box.width / 2, box.top + box.height / 2)
        with self._canvas.activate():
            renderer.draw_on(self._canvas.size, 1, Camera(Viewport(0, 0, width, height), *middle, tile_size))
        window.clear(arcade.color.BLACK)  # only now, or a driver may clear on each change of target
        self._canvas.color_attachments[0].use(0)
        self._program["cells"] = (0, height, width, 0)
        self._program["corners"] = clip_corners(
            camera, box[:2], (box.left + box.width, box.top + box.height), window.size
        )
        with ctx.enabled_only():
            self._quad.render(self._program)
        ctx.flush()  # so that this is drawn while Python gets on with the sprites
