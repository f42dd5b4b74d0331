"""What is always on screen: health, score, seed, the minimap, and a line of advice."""

import math

import arcade
import numpy as np

from cavegen import THEMES
from demo_game import art
from demo_game.camera import Camera, Viewport
from demo_game.pen import FAINT, GOLD, GREEN, INK, NIGHT, PANEL, TEXT, TITLE, Pen
from demo_game.renderer import MapRenderer
from demo_game.rules.game import FULL_HEALTH, Game
from demo_game.rules.levels import LAST_DEPTH
from demo_game.rules.session import Session
from demo_game.rules.terrain import SIGHT, Box

_EDGE = 16  # pixels from the window's
_BAND = 30  # pixels high, along the bottom
_MINIMAP_REACH = (SIGHT - 4, SIGHT * 5 // 8)
_SCORE_SIZE = 18
_TITLE_SECONDS = 2.5
_NOTICED = 12  # the brightness, of 255, at which a cell is put on the minimap


class Hud:
    """The head-up display."""

    def __init__(self, window: arcade.Window, pen: Pen, can_go_back: bool) -> None:
        self._window, self._pen, self._minimap = window, pen, MapRenderer(window)
        self._keys = "Esc back    " * can_go_back + "H help    F way    G grow    N new"
        self._mapped_at: tuple[Game, tuple[int, int]] | None = None

    def draw(self, session: Session, game: Game, advise: bool) -> None:
        """Draw it all, but for the advice if a card is to lie on top."""
        pen, (width, height) = self._pen, self._window.size
        self._draw_minimap(session, game)
        pen.panel(_EDGE + 88, height - _EDGE - 34, 182, 74)
        for index in range(FULL_HEALTH):
            color = (255, 255, 255) if index < game.health else (70, 90, 110, 200)
            pen.sprite(art.texture("heart", session.tileset), _EDGE + 24 + 32 * index, height - 35, (3, 3), color)
        pen.sprite(art.texture("topaz", session.tileset), _EDGE + 24, height - 68, (2, 2))
        pen.flush()
        pen.text(f"{game.score:,}", _EDGE + 44, height - 67, _SCORE_SIZE, GOLD, "left")
        arcade.draw_lbwh_rectangle_filled(0, 0, width, _BAND, PANEL)
        depth = f"Depth {game.depth}" + (f" of {LAST_DEPTH}" if game.exit else ", endless")
        pen.text(f"{depth}     Seed {session.descent.seed!s:.{width // 30}}", _EDGE, _BAND / 2, TEXT, INK, "left")
        pen.text(self._keys, width - _EDGE, _BAND / 2, TEXT, FAINT, "right")
        if game.depth > 1 and game.seconds_at_depth < _TITLE_SECONDS and advise:
            pen.panel(width / 2, height * 0.7, 220, 56)
            pen.text(f"Depth {game.depth}", width / 2, height * 0.7 + 3, TITLE, GOLD)
        if advice := session.message or (advise and _advice(session, game)):
            pen.notice(advice, width / 2, 72, width - 120)

    def _draw_minimap(self, session: Session, game: Game) -> None:
        level, box = session.cave_level, Box.around(*game.place, *_MINIMAP_REACH)
        if level and not level.cave.wrap:  # keep within the map, and show all of a small one
            across, down = min(box.width, level.cave.width), min(box.height, level.cave.height)
            left, top = min(box.left, level.cave.width - across), min(box.top, level.cave.height - down)
            box = Box(max(left, 0), max(top, 0), across, down)
        scale = min(self._window.width / 5 / box.width, self._window.height / 4 / box.height, 8)
        scale = math.floor(scale) or scale
        width, height = box.width * scale, box.height * scale
        viewport = Viewport(self._window.width - _EDGE - width, self._window.height - _EDGE - height, width, height)
        camera = Camera(viewport, box.left + box.width / 2, box.top + box.height / 2, scale)
        self._pen.panel(viewport.left + width / 2, viewport.bottom + height / 2, width + 6, height + 6, NIGHT)

        if self._mapped_at != (game, game.cell):
            self._mapped_at, theme = (game, game.cell), THEMES[game.level.theme]
            self._known = game.terrain.seen(box) >= _NOTICED
            colors = [NIGHT, [part * 3 // 4 for part in theme.floor], [part * 2 // 3 for part in theme.face]]
            self._minimap.show_flat(self._known * (game.terrain.walls(box) + np.uint8(1)), colors, box[:2])
        self._minimap.draw(camera)

        marks = [((item.x, item.y), GOLD) for item in game.items if item.kind == "chest" and not item.taken]
        for (x, y), color in [*marks, *([(game.exit, GREEN)] if game.exit else []), (game.place, (255, 255, 255))]:
            column, row = math.floor(x) - box.left, math.floor(y) - box.top
            if 0 <= column < box.width and 0 <= row < box.height and self._known[row, column]:
                for size, shade in ((2, NIGHT), (1.5, color)):
                    self._pen.sprite(art.texture("dot", session.tileset), *camera.to_window(x, y), (size, size), shade)


def _advice(session: Session, game: Game) -> str:
    level = session.cave_level
    if session.loading:
        return "Digging..."
    if session.searching:
        return "Surveying the cave..."
    if game.at_exit:
        return "E: " + ("leave the caves" if game.depth == LAST_DEPTH else "take the stairs down")
    if game.chest_in_reach:
        return "E: try the lock"
    if level and level.parts > 1:
        return f"This map is in {level.parts:,} parts that are not joined. R digs tunnels between them."
    if game.depth == 1 and math.dist(game.place, game.level.spawn) < 3:
        return "Walk with WASD or the arrows. Gather gems" + (", and find the stairs down." if level else ".")
    return ""
