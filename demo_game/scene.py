"""Draws the cave around the player: rock, light, things and sparks. Its cost is that of the window, not of the map."""

import math
import random
from dataclasses import dataclass

import arcade
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cavegen import Tileset
from demo_game import art
from demo_game.camera import Camera, Viewport
from demo_game.pen import GOLD, GREEN, RED, TEXT, Color, Pen
from demo_game.renderer import MapRenderer
from demo_game.rules.game import Event, Game, State
from demo_game.rules.motion import Point
from demo_game.rules.terrain import SIGHT, Box
from demo_game.rules.things import Item
from demo_game.rules.torch import DETAIL, Torchlight

_CELLS_DOWN = 22  # how many the window shows at first
_MARGIN = 10  # cells of rock art beyond the window, so that it is seldom renewed
_WIDEST_VIEW = 2 * (SIGHT - _MARGIN - 4)
_MEMORY_TINT = np.array([0.30, 0.34, 0.50])
_TORCH_TINT, _EMBER_TINT = np.array([1.28, 1.17, 0.98]), np.array([1.05, 0.78, 0.62])
_LEVELS = 64  # of memory, and of torchlight
_SPARK_SECONDS = 0.8
_WAY_DOTS = 40


def _light_colors() -> NDArray[np.uint32]:
    """The colour of the light as packed RGBA, by `[memory, torch]`. Memory is cold and dim; a flame reddens afar."""
    share = np.linspace(0, 1, _LEVELS)[:, None]
    remembered = (np.minimum(share * 3, 1) * _MEMORY_TINT)[:, None]
    flame = share * (_EMBER_TINT + (_TORCH_TINT - _EMBER_TINT) * share)
    rgb = (128 * (flame + remembered * (1 - share))).astype(np.uint8)
    return np.pad(rgb, ((0, 0), (0, 0), (0, 1))).view(np.uint32).ravel()


@dataclass
class _Burst:
    event: Event
    age: float = 0.0


class Scene:
    """The camera, and all that it looks at."""

    def __init__(self, window: arcade.Window, pen: Pen) -> None:
        self._window, self._pen, self._renderer = window, pen, MapRenderer(window)
        self._camera = Camera(Viewport(0, 0, *window.size))
        self._colors = _light_colors()
        self._zoom = self._wanted_zoom = 1.0
        self._time, self._facing = 0.0, 1

    def enter(self, game: Game, tileset: Tileset) -> None:
        """Look at a new level, fading in."""
        self._game, self._tileset, self._time = game, tileset, 0.0
        self._camera.x, self._camera.y = game.place
        self._patch = Box(0, 0, 0, 0)
        self._bursts: list[_Burst] = []

    def zoom(self, notches: float) -> None:
        """Move closer or, by a negative number, away."""
        self._wanted_zoom = min(max(self._wanted_zoom * 1.25**notches, self._farthest_zoom), 3.0)

    def show(self, event: Event) -> None:
        """Throw sparks where something happened."""
        self._bursts.append(_Burst(event))

    def update(self, seconds: float) -> None:
        """Ease the camera after the player, and age the sparks."""
        self._time += seconds
        ease, camera, (x, y) = 1 - math.exp(-7 * seconds), self._camera, self._game.place
        camera.x, camera.y = camera.x + (x - camera.x) * ease, camera.y + (y - camera.y) * ease
        self._zoom += (self._wanted_zoom - self._zoom) * ease
        if abs(self._game.velocity[0]) > 0.5:
            self._facing = 1 if self._game.velocity[0] > 0 else -1
        for burst in self._bursts:
            burst.age += seconds
        self._bursts = [burst for burst in self._bursts if burst.age < _SPARK_SECONDS]

    def draw(self, way: list[Point] | None) -> None:
        """Draw a frame, with dots along the way to the exit if that is shown."""
        game, camera, (width, height) = self._game, self._camera, self._window.size
        camera.viewport = Viewport(0, 0, width, height)
        camera.scale = self._usual_scale * max(self._zoom, self._farthest_zoom)
        view = Box.around(camera.x, camera.y, *(math.ceil(side / camera.scale / 2) + 1 for side in (width, height)))
        if not self._patch.holds(view):
            self._patch = patch = Box.around(camera.x, camera.y, view.width // 2 + _MARGIN, view.height // 2 + _MARGIN)
            self._renderer.show_tiles(game.terrain.walls(patch), self._tileset, origin=patch[:2])
        self._torch, self._view, self._seen = game.look(), view, game.terrain.seen(view)
        self._renderer.light(self._light_picture(self._torch), view)
        self._renderer.draw(camera)

        if game.exit:
            self._put_lit("exit", *game.exit, size=1.5)
        for index, point in enumerate((way or [])[1:_WAY_DOTS], 1):
            pulse = 0.5 + 0.5 * math.sin(0.6 * (len(way or []) - index) + 8 * self._time)
            self._put("dot", *game.terrain.nearest(point, *game.place), 1, (*GREEN, int(110 + 145 * pulse)))
        for item in game.items:
            self._put_item(item)
        self._put_hero()
        for burst in self._bursts:
            self._put_sparks(burst)
        self._pen.flush()
        for burst in self._bursts:
            if burst.event.points:
                x, y = camera.to_window(burst.event.x, burst.event.y - 0.9 - burst.age)
                self._pen.text(f"+{burst.event.points}", x, y, TEXT, GOLD)

    @property
    def _usual_scale(self) -> float:
        """A whole number of pixels for each of the art's."""
        return 16 * max(1, round(self._window.height / _CELLS_DOWN / 16))

    @property
    def _farthest_zoom(self) -> float:
        return float(max(self._window.size)) / _WIDEST_VIEW / self._usual_scale

    def _light_picture(self, torch: Torchlight) -> NDArray[np.uint8]:
        view, size = self._view, (self._view.width * DETAIL, self._view.height * DETAIL)
        flicker = min(2.5 * self._time, 0.97 + 0.018 * math.sin(9 * self._time) + 0.012 * math.sin(23 * self._time))
        flame = Image.new("L", size)
        corner = ((torch.box.left - view.left) * DETAIL, (torch.box.top - view.top) * DETAIL)
        flame.paste(Image.fromarray((torch.fine * (flicker * (_LEVELS - 1))).astype(np.uint8)), corner)
        memory = Image.fromarray(self._seen // (256 // _LEVELS)).resize(size, Image.Resampling.BILINEAR)
        packed = self._colors.take(np.asarray(memory) * np.uint16(_LEVELS) + np.asarray(flame))
        return np.asarray(packed[..., None]).view(np.uint8)

    def _put(
        self, name: str, x: float, y: float, size: float, color: Color, stretch: tuple[float, float] = (1, 1)
    ) -> None:
        scale = size * self._camera.scale / self._tileset.tile_size
        place = self._camera.to_window(x, y)
        self._pen.sprite(art.texture(name, self._tileset), *place, (scale * stretch[0], scale * stretch[1]), color)

    def _put_lit(self, name: str, x: float, y: float, size: float = 1, lift: float = 0) -> None:
        """A thing that stays put: bright in the torchlight, dim in memory."""
        column, row = math.floor(x) - self._view.left, math.floor(y) - self._view.top
        if 0 <= column < self._view.width and 0 <= row < self._view.height and (seen := int(self._seen[row, column])):
            shade = int(min(255, 125 + 260 * self._torch.at(x, y)))
            self._put(name, x, y - lift, size, (shade, shade, max(shade, 160), min(255, 5 * seen)))

    def _put_item(self, item: Item) -> None:
        wave = math.sin(3 * self._time + item.look)
        if item.taken:
            return
        if item.kind == "gem":
            self._put_lit(art.GEMS[item.look % len(art.GEMS)], item.x, item.y, lift=0.08 * wave)
        elif item.kind != "creature":
            self._put_lit(item.kind, item.x, item.y, size=1.25 if item.kind == "chest" else 1)
        elif (light := self._torch.at(item.x, item.y)) > 0.02:
            hop = abs(math.sin(9 * self._time + item.look)) if item.hunting else 0.3 + 0.3 * wave
            shade, opacity = 255 if item.hunting else 190, int(min(255, 1200 * light))
            squash = (1.1 - 0.2 * hop, 0.9 + 0.2 * hop)
            self._put("monster", item.x, item.y - 0.25 * hop, 1.25, (shade, shade, shade, opacity), squash)

    def _put_hero(self) -> None:
        game = self._game
        moving = game.state is State.WALKING and math.hypot(*game.velocity) > 1
        pose = ("striding", "passing")[int(9 * self._time) % 2] if moving else "standing"
        blinking = game.shield > 0 and int(12 * game.shield) % 2
        color = (255, 150, 150, 140) if blinking or game.state is State.LOST else (255, 255, 255)
        self._put(pose, game.place[0], game.place[1] - 0.35 - 0.06 * (pose == "passing"), 1.5, color, (self._facing, 1))

    def _put_sparks(self, burst: _Burst) -> None:
        name, x, y, _ = burst.event
        done, scatter = burst.age / _SPARK_SECONDS, random.Random(x + y)
        color = {"bite": RED, "lost": RED, "potion": GREEN}.get(name, GOLD)
        for _ in range(24 if name == "chest" else 9):
            angle, reach = scatter.uniform(0, math.tau), scatter.uniform(0.6, 1.8) * (1 - (1 - done) ** 3)
            self._put("dot", x + reach * math.cos(angle), y + reach * math.sin(angle), 0.6 * (1 - done), color)
