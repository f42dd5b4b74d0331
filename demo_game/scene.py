"""Draws the cave around the player: rock, light, things and sparks. Its cost is that of the window, not of the map."""

import math
import random
from dataclasses import dataclass

import arcade

from cavegen import Tileset
from demo_game import art
from demo_game.camera import Camera, Viewport
from demo_game.lighting import Lighting
from demo_game.magnifier import Magnifier
from demo_game.pen import GOLD, GREEN, RED, TEXT, Color, Pen
from demo_game.renderer import MapRenderer
from demo_game.rules.game import Event, Game, State
from demo_game.rules.motion import Point
from demo_game.rules.terrain import SIGHT, Box
from demo_game.rules.things import Item

_CELLS_DOWN = 22  # how many the window shows at first
_MARGIN = 10  # cells of rock art beyond the window, so that it is seldom renewed
_WIDEST_VIEW = 2 * (SIGHT - _MARGIN - 4)
_SPARK_SECONDS, _SHAKE_SECONDS = 0.8, 0.3
_WAY_DOTS = 40


@dataclass
class _Burst:
    event: Event
    age: float = 0.0


class Scene:
    """The camera, and all that it looks at."""

    def __init__(self, window: arcade.Window, pen: Pen) -> None:
        self._window, self._pen, self._renderer = window, pen, MapRenderer(window)
        self._camera = Camera(Viewport(0, 0, *window.size))
        self._magnifier = Magnifier(window)
        self._zoom = self._wanted_zoom = 1.0
        self._time, self._facing = 0.0, 1

    def enter(self, game: Game, tileset: Tileset) -> None:
        """Look at a new level, fading in."""
        self._game, self._tileset, self._time = game, tileset, 0.0
        self._camera.x, self._camera.y = game.place
        self._patch, self._lighting = Box(0, 0, 0, 0), Lighting(game)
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
            if burst.event.name in ("bite", "lost") and burst.age < _SHAKE_SECONDS:
                camera.x += 20 * seconds * math.cos(60 * burst.age) * (1 - burst.age / _SHAKE_SECONDS)
        self._bursts = [burst for burst in self._bursts if burst.age < _SPARK_SECONDS]

    def draw(self, way: list[Point] | None) -> None:
        """Draw a frame, with dots along the way to the exit if that is shown."""
        game, camera, (width, height) = self._game, self._camera, self._window.size
        camera.viewport = Viewport(0, 0, width, height)
        camera.scale = self._usual_scale * max(self._zoom, self._farthest_zoom)
        view = Box.around(camera.x, camera.y, *(math.ceil(side / camera.scale / 2) for side in (width, height)))
        if not self._patch.holds(view):
            self._patch = patch = Box.around(camera.x, camera.y, view.width // 2 + _MARGIN, view.height // 2 + _MARGIN)
            self._renderer.show_tiles(game.terrain.walls(patch), self._tileset, origin=patch[:2])
        self._renderer.light(self._lighting.picture(view, self._time), view)
        self._magnifier.draw(self._renderer, camera, self._lighting.known_part(), self._tileset.tile_size)

        if game.exit:
            self._put_lit("exit", *game.exit, size=1.5)
        self._put_way(way or [])
        for item in game.items:
            if not item.taken and view.covers(item.x, item.y):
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

    def _put(
        self, name: str, x: float, y: float, size: float, color: Color, stretch: tuple[float, float] = (1, 1)
    ) -> None:
        scale = size * self._camera.scale / self._tileset.tile_size
        place = self._camera.to_window(x, y)
        self._pen.sprite(art.texture(name, self._tileset), *place, (scale * stretch[0], scale * stretch[1]), color)

    def _put_way(self, way: list[Point]) -> None:
        points = [self._game.terrain.nearest(point, *self._game.place) for point in way[:_WAY_DOTS]]
        for index in range(1, len(points) - 1):
            x, y = (sum(parts) / 3 for parts in zip(*points[index - 1 : index + 2], strict=True))  # rounds corners
            pulse = 0.5 + 0.5 * math.sin(0.6 * (len(way) - index) + 8 * self._time)
            self._put("bead", x, y, 0.75 + 0.25 * pulse, (*GREEN, int(170 + 85 * pulse)))

    def _put_lit(self, name: str, x: float, y: float, size: float = 1, lift: float = 0) -> None:
        """A thing that stays put: bright in the torchlight, dim in memory."""
        if seen := self._lighting.seen_at(x, y):
            shade = int(min(255, 135 + 260 * self._lighting.flame_at(x, y)))
            self._put(name, x, y - lift, size, (shade, shade, max(shade, 170), min(255, 5 * seen)))

    def _put_item(self, item: Item) -> None:
        wave = math.sin(3 * self._time + item.look)
        if item.kind == "gem":
            self._put_lit(art.GEMS[item.look % len(art.GEMS)], item.x, item.y, lift=0.08 * wave)
        elif item.kind == "light":
            flicker = 0.05 * math.sin(14 * self._time + item.look)
            self._put_lit("light" if item.burning else "unlit", item.x, item.y, 1.25 + flicker * item.burning, 0.3)
        elif item.kind != "creature":
            self._put_lit(item.kind, item.x, item.y, size=1.25 if item.kind == "chest" else 1)
        elif (light := self._lighting.flame_at(item.x, item.y)) > 0.02:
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
        color = {"bite": RED, "lost": RED, "potion": GREEN, "light": (255, 150, 60)}.get(name, GOLD)
        for _ in range(24 if name == "chest" else 9):
            angle, reach = scatter.uniform(0, math.tau), scatter.uniform(0.6, 1.8) * (1 - (1 - done) ** 3)
            self._put("dot", x + reach * math.cos(angle), y + reach * math.sin(angle), 0.6 * (1 - done), color)
