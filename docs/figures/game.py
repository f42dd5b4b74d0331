"""Takes the screenshots of game.md, with the tests' bot at the keys. With no display, run it under xvfb-run."""

import math
import sys
from pathlib import Path

from PIL import Image, ImageOps

from cavegen import Recipe
from demo_game.launch import open_window
from demo_game.rules.levels import Descent
from demo_game.rules.session import Session

DOCS = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(DOCS.parent / "tests"))
window = open_window("cavegen")

import arcade  # noqa: E402
from bot import FRAME, AtOnce, solution, steer  # noqa: E402

from demo_game.view import GameView  # noqa: E402


def start(preset, seed):
    view = GameView(Session(Descent((Recipe.load(preset),), seed), AtOnce()))
    window.show_view(view)
    view.on_update(FRAME)
    return view, view.session.game


def walk(view, goal):
    game = view.session.game
    for keys in steer(game, goal):
        game.health = max(game.health, 4)
        game.update(FRAME, keys)
        game.look()


def explore(preset, seed, middle):
    """Light the lamps around a point, nearest first, and go there."""
    view, game = start(preset, seed)
    near = [item for item in game.items if item.kind == "light" and math.dist((item.x, item.y), middle) < 32]
    while lamps := [(item.x, item.y) for item in near if not item.burning]:
        walk(view, min(lamps, key=lambda lamp: math.dist(lamp, game.place)))
    walk(view, middle)
    return view


def wait_for_a_creature(view):
    game = view.session.game
    for _ in range(20_000):
        if any(item.hunting and math.dist((item.x, item.y), game.place) < 5 for item in game.items):
            break
        game.update(FRAME)
    return view


def halfway(preset, seed):
    cave = start(preset, seed)[1].level.cave
    way = cave.route(cave.spawn, cave.exit)
    return explore(preset, seed, cave.to_pixels(way[len(way) // 2], tile_size=1))


def at_a_lock(preset, seed):
    chest = next(item for item in start(preset, seed)[1].items if item.kind == "chest")
    view = explore(preset, seed, (chest.x, chest.y))
    view.act("use")
    for slide in solution(view.session.game.puzzle)[:-7]:
        view.act(slide)
        view.on_update(0.8)
    return view


def shot(view):
    game = view.session.game
    game.events.clear()
    game.shield, game.velocity = 0, (0, 0)
    game.update = lambda *_: None  # hold still, while the light fades in and the camera catches up
    view.on_update(5)
    view.on_draw()
    return arcade.get_image().convert("RGB")


shot(wait_for_a_creature(explore("cavern", 3, (60.5, 23.5)))).save(DOCS / "images" / "game.png", optimize=True)
sheet = Image.new("RGB", (1284, 724))
for index, (scene, preset, seed) in enumerate(
    [(halfway, "halls", 5), (halfway, "chasms", 2), (halfway, "grotto", 1), (at_a_lock, "cavern", 2)]
):
    sheet.paste(shot(scene(preset, seed)).reduce(2), (index % 2 * 644, index // 2 * 364))
ImageOps.posterize(sheet, 6).save(DOCS / "images" / "game-depths.png", optimize=True)
