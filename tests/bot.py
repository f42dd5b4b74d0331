"""A player who has a map, but can only press the keys: WASD, and E."""

import math
from concurrent.futures import Executor, Future
from functools import cache

from cavegen import Cave
from demo_game.rules.game import State
from demo_game.rules.puzzle import DIRECTIONS

FRAME = 1 / 30


class AtOnce(Executor):
    """A worker that is done before `submit` returns, so that a test need not wait."""

    def submit(self, job, *arguments):
        future = Future()
        try:
            future.set_result(job(*arguments))
        except Exception as error:
            future.set_exception(error)
        return future


def keys_toward(place, goal, slack=0.2):
    """The direction that some of the four keys give."""
    return tuple((want - now > slack) - (want - now < -slack) for now, want in zip(place, goal, strict=True))


def steer(game, goal):
    """Yields the keys to hold in each frame, until the player stands at the goal."""
    cave = game.level.cave
    ends = ((math.floor(x) % cave.width, math.floor(y) % cave.height) for x, y in (game.place, goal))
    way = Cave(cave.walls, wrap=cave.wrap).route(*ends)
    assert way, "no way leads there"
    for point in [*((x + 0.5, y + 0.5) for x, y in way), goal]:
        middle, frames = game.terrain.nearest(point, *game.place), 0
        while game.state is State.WALKING and math.dist(game.place, middle) > 0.45:
            assert (frames := frames + 1) < 60, f"stuck at {game.place}, on the way to {middle}"
            yield keys_toward(game.place, middle)


def walk_to(game, goal):
    for keys in steer(game, goal):
        game.update(FRAME, keys)


@cache
def reachable_boards(size):
    """Every board that slides can reach from the solved one, with the slide that leads back and the board it gives."""
    solved = (*range(1, size * size), 0)
    found, queue = {solved: None}, [solved]
    for board in queue:
        blank = board.index(0)
        for name, (dx, dy) in DIRECTIONS.items():
            column, row = blank % size + dx, blank // size + dy
            if 0 <= column < size and 0 <= row < size:
                moved = list(board)
                moved[blank], moved[row * size + column] = moved[row * size + column], 0
                if (moved := tuple(moved)) not in found:
                    found[moved] = (name, board)
                    queue.append(moved)
    return found


def solution(puzzle):
    """The fewest slides that solve a 2x2 or 3x3 puzzle."""
    board, slides = tuple(puzzle.tiles), []
    while step := reachable_boards(puzzle.size)[board]:
        slide, board = step
        slides.append(slide)
    return slides
