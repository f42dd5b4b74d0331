"""A player who has a map, but can only press the keys: WASD, Space and E."""

import math
from concurrent.futures import Executor, Future
from functools import cache

import numpy as np

from cavegen import Cave, Recipe, Thing
from demo_game.rules.game import SWING_REACH, Game, State
from demo_game.rules.levels import CaveLevel
from demo_game.rules.motion import AGILITY
from demo_game.rules.puzzle import DIRECTIONS
from demo_game.rules.terrain import Box

FRAME = 1 / 60
_THINGS = {"g": "gem", "c": "chest", "C": "chest", "m": "creature", "p": "potion", "l": "light"}
_TERRAINS = {"~": "water", "^": "lava", "$": "ore", "H": "ladder", "=": "platform"}


class AtOnce(Executor):
    """A worker that is done before `submit` returns, so that a test need not wait."""

    def submit(self, job, *arguments):
        future = Future()
        try:
            future.set_result(job(*arguments))
        except Exception as error:
            future.set_exception(error)
        return future


def drawn(*rows, depth=1, jump=None, passage=1):
    """A game on a map with the player at @, the exit at >, and nothing but what is drawn."""
    marks = np.array([list(row) for row in rows])
    spawn, exit_ = (next((tuple(at[::-1] + passage / 2) for at in np.argwhere(marks == end)), (-9, -9)) for end in "@>")
    things = [
        Thing(name, x, y, solid=mark.isupper()) for (y, x), mark in np.ndenumerate(marks) if (name := _THINGS.get(mark))
    ]
    cave = Cave(np.isin(marks, ["#", "$"]), passage=passage, recipe=jump and Recipe(jump=jump, passage=passage))
    cave = cave.replace(terrain={name: marks == mark for mark, name in _TERRAINS.items() if mark in marks})
    return Game(CaveLevel(depth, "stone", cave, spawn, exit_, things, 1), AtOnce())


def hold(game, keys, seconds, jump=False):
    for _ in range(round(seconds / FRAME)):
        game.update(FRAME, keys, jump)


def keys_toward(place, goal, slack=0.2):
    """The direction that some of the four keys give."""
    return tuple((want - now > slack) - (want - now < -slack) for now, want in zip(place, goal, strict=True))


def fend_off(game):
    """Swing the pickaxe as a creature pounces into reach."""
    near = (item for item in game.items if item.leap and not item.taken)
    if any(math.dist((item.x, item.y), game.place) < SWING_REACH + 0.5 for item in near):
        game.strike(game.facing)


def steer(game, goal, careful=True):
    """Yields the arguments of `update`, but for the time, in each frame until the player stands at the goal."""
    for keys in _leap_to(game, goal) if game.level.cave.jump else _walk_to(game, goal):
        if game.state is not State.WALKING:
            return
        if careful:
            fend_off(game)
        yield keys


def walk_to(game, goal, careful=True):
    for keys in steer(game, goal, careful):
        game.update(FRAME, *keys)


def finish(game, careful=True):
    """Fetch each key, and take the stairs."""
    while game.state is State.WALKING and (goal := game.goal) != game.level.exit:
        walk_to(game, goal, careful)
        assert game.goal != goal or game.state is State.LOST, f"the key at {goal} was not taken"
    if game.state is State.WALKING:
        walk_to(game, game.exit, careful)
        game.use()
    return game.state


def _walk_to(game, goal):
    cave = game.level.cave
    ends = ((math.floor(x) % cave.width, math.floor(y) % cave.height) for x, y in (game.place, goal))
    walls = game.terrain.cave.walls | game.terrain.cut("solid", Box(0, 0, cave.width, cave.height))
    for door in game.terrain.shut:
        for x, y in door.cells:
            walls[y, x] = door.key not in (None, *game.keys)
    way = Cave(walls, wrap=cave.wrap).route(*ends)
    assert way, "no way leads there"
    for point in [*((x + 0.5, y + 0.5) for x, y in way), goal]:
        middle, frames = game.terrain.nearest(point, *game.place), 0
        while math.dist(game.place, middle) > 0.45:
            assert (frames := frames + 1) < 120, f"stuck at {game.place}, on the way to {middle}"
            yield (keys_toward(game.place, middle),)


def _leap_to(game, goal):
    """Follow `cave.moves`. Each must end where it says: there is no second try."""
    cave = game.level.cave
    start, end = ((round(x - cave.passage / 2), round(y - cave.passage / 2)) for x, y in (game.place, goal))
    moves = cave.moves(start, end)
    assert moves or start == end, "no way leads there"
    while not (game.body.grounded or game.body.climbing):  # it starts just above the ground
        yield (0, 0), False
    for move, following in zip(moves, [*moves[1:], None], strict=False):
        flowing = following is not None and move.kind == following.kind in ("walk", "climb")
        for frames, keys in enumerate(_keys_for(game.body, cave.passage, move, flowing)):
            assert frames < 600, f"{move} ended at {game.place}"
            yield keys


def _keys_for(body, passage, move, flowing):
    (x, y), (to_x, to_y) = ((column + passage / 2, row + passage) for column, row in (move.start, move.end))
    side, slack, headroom = (to_x > x) - (to_x < x), passage / 2 - body.half[0], passage - 2 * body.half[1]

    def feet():
        return body.place[1] + body.half[1]

    def toward(middle):
        """The body glides on a little when the key comes up."""
        return keys_toward([body.place[0] + body.velocity[0] / AGILITY], [middle], max(slack / 2, 0.075))[0]

    def climbing(row):
        return ((feet() < row - headroom) - (feet() > row + 1e-3)) * body.climbing

    if move.kind == "jump":
        leaps = abs(to_x - x) > 1
        brink = x + side * (passage / 2 + body.half[0] - (passage - 1) - 0.3 if leaps else 0)
        while leaps and (brink - body.place[0] - 2 * body.velocity[0] * FRAME) * side > 0:
            yield (side, 0), False
        yield (toward(to_x) * leaps, 0), True
        while body.velocity[1] < 0:
            short = to_x - side if feet() > to_y else to_x  # or an overhang would stop it
            yield (toward(short), 0), True
    while True:
        across, down = toward(to_x), climbing(to_y)
        there = abs(body.place[0] - to_x) <= (0.5 if flowing and side else slack) and abs(feet() - to_y) < 0.5
        if there and (body.grounded or body.climbing) and (flowing or not (across or down)):
            return
        if move.kind == "climb" and not body.climbing and feet() > to_y + 0.5:
            down = -1
        stepping_off = move.kind in ("walk", "fall") and abs(body.place[0] - to_x) > slack
        yield (across, climbing(y) if stepping_off else down), False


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
