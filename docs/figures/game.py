"""Takes the screenshots of game.md, with the tests' bot at the keys. With no display, run it under xvfb-run."""

import math
import sys
from pathlib import Path

from PIL import Image, ImageOps

from demo_game.launch import open_window
from demo_game.rules.levels import Descent, modes_beside, tour
from demo_game.rules.session import Session

DOCS = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(DOCS.parent / "tests"))
window = open_window("cavegen")

import arcade  # noqa: E402
from bot import FRAME, AtOnce, finish, solution, steer  # noqa: E402

from demo_game.view import GameView  # noqa: E402


def start(seed, mode=0, depth=1, title=False):
    modes = modes_beside(Descent(tour(), seed))
    view = GameView(Session(modes[mode].descent, AtOnce()), modes=modes if title else ())
    window.show_view(view)
    view.on_update(FRAME)
    while view.session.game.depth < depth:
        finish(view.session.game)
        view.on_update(FRAME)
    return view, view.session.game


def walk(game, goal, until=lambda: False):
    for frame, keys in enumerate(steer(game, goal)):
        game.health = max(game.health, 4)
        game.update(FRAME, *keys)
        if frame % 4 == 0:
            game.look()
        if until():
            break


def to_last_door(game):
    """Fetch the keys, and stop before the door of the last."""
    while game.goal != game.exit:
        walk(game, game.goal)
    door = [door for door in game.terrain.shut if door.key][-1]
    walk(game, game.exit, lambda: math.dist(game.place, door.cells[1]) < 4)


def pounced_on(seed, depth, after):
    """Walk on for some seconds, and then until a creature rears."""
    view, game = start(seed, depth=depth)

    def is_time():
        return game.seconds_at_depth > after and any(item.leap and item.rest > 0 for item in game.items)

    while not is_time() and not game.at_exit:
        walk(game, game.goal, is_time)
    return view


def at_a_door(seed, depth):
    view, game = start(seed, depth=depth)
    to_last_door(game)
    return view


def in_the_air(seed):
    view, game = start(seed, mode=1)
    walk(game, game.exit, lambda: game.seconds_at_depth > 9 and not (game.body.grounded or game.body.climbing))
    for _ in range(8):
        game.update(FRAME)
    return view


def at_a_lock(seed):
    view, game = start(seed, depth=3)
    to_last_door(game)
    chest = min((i for i in game.items if i.kind == "chest"), key=lambda i: math.dist((i.x, i.y), game.place))
    walk(game, (chest.x, chest.y))
    while not game.puzzle:
        view.act("use")
        view.on_update(0.2)
    for slide in solution(game.puzzle)[:-5]:
        view.act(slide)
        view.on_update(0.8)
    return view


def shot(view):
    game = view.session.game
    game.events.clear()
    game.shield = game.swing = 0
    game.update = lambda *_: None  # hold still, while the light fades in and the camera catches up
    view.on_update(6)
    view.on_draw()
    return arcade.get_image().convert("RGB")


shot(pounced_on(13, depth=4, after=6)).save(DOCS / "images" / "game.png", optimize=True)
shot(in_the_air(2)).save(DOCS / "images" / "game-shafts.png", optimize=True)
sheet = Image.new("RGB", (1284, 724))
scenes = (lambda: start(4, title=True)[0], lambda: at_a_door(2, 2), lambda: pounced_on(1, 3, 5), lambda: at_a_lock(2))
for index, scene in enumerate(scenes):
    sheet.paste(shot(scene()).reduce(2), (index % 2 * 644, index // 2 * 364))
ImageOps.posterize(sheet, 6).save(DOCS / "images" / "game-depths.png", optimize=True)
