"""`cavegen puzzle`."""

import time
from random import Random
from typing import TYPE_CHECKING

import click

from cavegen.cli.keys import keyboard

if TYPE_CHECKING:
    from rich.console import RenderableType

    from demo_game.rules.puzzle import Puzzle

_LETTERS = {"w": "up", "a": "left", "s": "down", "d": "right"}
_REDRAW_SECONDS = 0.2


@click.command("puzzle")
@click.option("--size", default=4, metavar="N", help="Tiles a side, from 2 to 10. By default, 4.")
@click.option("--seed", help="A whole number or any text. The same seed gives the same shuffle.")
def command(size: int, seed: str | None) -> None:
    """Play the sliding puzzle in the terminal: put the tiles in order, with the blank last.

    WASD or an arrow slides a tile that way, into the blank. Q gives up. Every shuffle can be solved.

    \b
    Examples:
      cavegen puzzle
      cavegen puzzle --size 3 --seed 42
    """
    from rich.live import Live

    from demo_game.rules.puzzle import DIRECTIONS, Puzzle

    puzzle = Puzzle(size, Random(seed))
    with keyboard() as read_key, Live(_board(puzzle), auto_refresh=False) as live:
        key, then = None, time.monotonic()
        while not puzzle.solved and key not in ("q", "escape"):
            key, now = read_key(_REDRAW_SECONDS), time.monotonic()
            puzzle.tick(now - then)
            then = now
            if (direction := _LETTERS.get(key or "", key)) in DIRECTIONS:
                puzzle.slide(direction)
            live.update(_board(puzzle), refresh=True)


def _board(puzzle: "Puzzle") -> "RenderableType":
    from rich.console import Group
    from rich.panel import Panel
    from rich.text import Text

    tiles = Text(str(puzzle).replace("\n", "\n\n"), style="bold")
    tiles.highlight_regex("_", "dim")
    for tile, wanted in zip(puzzle.tiles, puzzle.goal, strict=True):
        if tile == wanted:
            tiles.highlight_regex(rf"\b{tile}\b", "green")
    hint = Text("WASD or arrows slide a tile into the blank. Q quits.", style="dim")
    return Group(
        Panel.fit(tiles, padding=(int(puzzle.size < 10), 2), border_style="green" if puzzle.solved else "dim"),
        Text(puzzle.progress),
        Text("Solved!", style="bold green") if puzzle.solved else hint,
    )
