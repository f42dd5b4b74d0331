"""What is laid over the game: help, the pause, the ending, a chest's lock, and the film of a cave's growth."""

import math
from collections.abc import Sequence

import arcade

from cavegen import THEMES, Tileset
from demo_game.camera import Camera, Viewport
from demo_game.pen import FAINT, GOLD, GREEN, INK, NIGHT, RED, TEXT, TITLE, Color, Pen
from demo_game.renderer import MapRenderer
from demo_game.rules.game import Game, State
from demo_game.rules.puzzle import BLANK, Puzzle
from demo_game.rules.terrain import Cells

_HELP = (
    ("WASD, arrows", "walk"),
    ("E, Space", "try a chest, or take the stairs"),
    ("+  -  wheel", "zoom"),
    ("F", "find the way to the exit"),
    ("G", "watch this cave grow from noise"),
    ("N", "make a new cave"),
    ("R", "join the parts of a broken map"),
    ("X", "export the cave for Tiled"),
    ("M", "mute"),
)
_LINE = 25  # pixels


def draw_card(
    pen: Pen, window: arcade.Window, title: str, rows: Sequence[tuple[str, str]], color: Color = GOLD
) -> None:
    """A titled table in the middle of the window."""
    x, height = window.width / 2, 96 + _LINE * len(rows)
    top = (window.height + height) / 2
    pen.panel(x, window.height / 2, 480, height)
    pen.text(title, x, top - 36, TITLE, color)
    split = x - 3 * (max(len(right) for _, right in rows) - max(len(left) for left, _ in rows))
    for index, (left, right) in enumerate(rows):
        pen.text(left, split - 10, top - 84 - _LINE * index, TEXT, GOLD, "right")
        pen.text(right, split + 10, top - 84 - _LINE * index, TEXT, INK, "left")


def draw_help(pen: Pen, window: arcade.Window, game: Game, can_go_back: bool) -> None:
    """The aim and the keys."""
    last = [("P", "pause"), ("Esc", "go back")] if can_go_back else [("P, Esc", "pause")]
    draw_card(pen, window, "Find the stairs" if game.exit else "Gather gems", [*_HELP, *last])


def draw_ending(pen: Pen, window: arcade.Window, game: Game) -> None:
    """The score, and how to go on."""
    rows = [(f"{game.score:,}", f"points, at depth {game.depth}"), ("", "")]
    rows += [("R", "try these caves again"), ("N", "try new caves"), ("Q", "quit")]
    won = game.state is State.WON
    draw_card(pen, window, "Daylight at last!" if won else "Your torch goes out", rows, GREEN if won else RED)


class LockScreen:
    """A sliding puzzle whose tiles glide to their places."""

    def __init__(self, window: arcade.Window, pen: Pen, puzzle: Puzzle) -> None:
        self._window, self._pen, self.puzzle = window, pen, puzzle
        self._drawn_at = self._places()

    def update(self, seconds: float) -> None:
        """Move each tile toward its place."""
        ease = 1 - math.exp(-28 * seconds)
        for tile, place in self._places().items():
            self._drawn_at[tile] += (place - self._drawn_at[tile]) * ease

    def tile_at(self, x: float, y: float) -> tuple[int, int]:
        """The column and row under a point of the window, which may be off the board."""
        column, row = self._camera().to_map(x, y)
        return math.floor(column), math.floor(row)

    def draw(self) -> None:
        """Draw the board, with tiles that are home in green."""
        pen, puzzle, camera = self._pen, self.puzzle, self._camera()
        x, y, side = self._window.width / 2, self._window.height / 2, camera.scale * puzzle.size
        pen.panel(x, y, max(side + 60, 440), side + 150)
        pen.text("Unlocked!" if puzzle.solved else "A sliding lock", x, y + side / 2 + 42, TITLE, GOLD)
        pen.panel(x, y, side + 10, side + 10, NIGHT)
        for tile, wanted in zip(puzzle.tiles, puzzle.goal, strict=True):
            at = camera.to_window(self._drawn_at[tile].real + 0.5, self._drawn_at[tile].imag + 0.5)
            if tile != BLANK:
                colors = ((46, 104, 72), GREEN) if tile == wanted else ((124, 74, 40), (201, 130, 64))
                pen.panel(*at, camera.scale - 8, camera.scale - 8, *colors)
                pen.text(str(tile), at[0] + 2, at[1] + 3, TITLE)
            elif not puzzle.solved:
                pen.text("_", *at, TITLE, FAINT)
        pen.text(puzzle.progress, x, y - side / 2 - 26)
        hint = "E takes the treasure" if puzzle.solved else "Slide with the keys or the mouse. E walks away."
        pen.text(hint, x, y - side / 2 - 52, TEXT, GREEN if puzzle.solved else FAINT)

    def _places(self) -> dict[int, complex]:
        size = self.puzzle.size
        return {tile: complex(place % size, place // size) for place, tile in enumerate(self.puzzle.tiles)}

    def _camera(self) -> Camera:
        size, scale = self.puzzle.size, min(96, (self._window.height - 170) // self.puzzle.size)
        return Camera(Viewport(0, 0, *self._window.size), size / 2, size / 2, scale)


class Film:
    """Plays the stages of a cave's making: in flat colours, then in art with what repair changed marked."""

    def __init__(self, window: arcade.Window, pen: Pen) -> None:
        self._window, self._pen, self._renderer = window, pen, MapRenderer(window)
        self.seconds = 0.0

    def draw(self, frames: list[tuple[str, Cells]], tileset: Tileset, theme: str) -> None:
        """Draw the frame that is due. The first steps change most, so they are shown longest."""
        index = min(int(max(self.seconds - 0.5, 0) ** 2 + self.seconds), len(frames) - 1)
        name, walls = frames[index]
        self._renderer.tint(None)
        if index < len(frames) - 1:
            self._renderer.show_flat(walls, [THEMES[theme].floor, THEMES[theme].rock])
        else:
            self._renderer.show_tiles(walls, tileset)
            if name == "repair":
                changes = (walls != frames[-2][1]) * (1 + walls)
                self._renderer.tint(changes, [(0, 0, 0, 0), (*GREEN, 150), (*RED, 110)])
                name = "repair: dug in green, filled in red"
        width, height = self._window.size
        camera = Camera(Viewport(16, 48, width - 32, height - 64))
        camera.fit(walls.shape[1], walls.shape[0])
        self._renderer.draw(camera)
        self._pen.text("Random fill" if index == 0 else name.capitalize(), 16, 24, TEXT, GOLD, "left")
        self._pen.text("Any key goes back", width - 16, 24, TEXT, FAINT, "right")
