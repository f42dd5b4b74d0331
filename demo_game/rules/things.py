"""What lies and lurks in a cave."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from cavegen import Cave, Scatter, Thing
from demo_game.rules.puzzle import Puzzle

SAFE_STEPS = 18  # no creature starts nearer to the spawn
_CLEAR_OF_EXIT = 4  # cells
_MOST_FLOOR = 100_000  # cells; of a larger cave, only so many nearest to the spawn get things
# A map's own things join the game by their names. Any other name is a gem.
_KINDS = {
    **dict.fromkeys(("chest", "treasure"), "chest"),
    **dict.fromkeys(("creature", "monster", "enemy"), "creature"),
    **dict.fromkeys(("light", "torch"), "light"),
    "potion": "potion",
}


@dataclass(eq=False)
class Item:
    """A "gem", "potion", "chest", "light" or "creature", centred on `(x, y)`."""

    kind: str
    x: float
    y: float
    look: int = 0  # picks a gem's colour, and the phase of an animation
    taken: bool = False
    lock: Puzzle | None = None  # a chest's, once it has been tried
    heading: tuple[int, int] = (0, 0)  # a creature's step in progress
    to_go: float = 0.0  # what is left of that step
    rest: float = 0.0  # seconds until it moves again
    hunting: bool = False
    burning: bool = False  # a light's, once the player has passed by


def scatter_things(cave: Cave, depth: int) -> list[Thing]:
    """The cave's own things, and the game's of each kind that it lacks."""
    within = np.bincount(cave.distance[cave.distance >= 0]).cumsum()  # the cells within each number of steps
    floor = min(int(within[-1]), _MOST_FLOOR)
    rule = partial(Scatter, max_distance=int(within.searchsorted(floor)) if floor == _MOST_FLOOR else None)
    rules = (
        rule(name="chest", count=1 + math.ceil(floor / 1000), where="dead_end", min_distance=6, spacing=10),
        rule(name="creature", count=floor * (3 + depth) // 2000, where="open", min_distance=SAFE_STEPS, spacing=8),
        rule(name="potion", count=floor // 1200, where="wall", min_distance=30, spacing=12),
        rule(name="light", count=floor // 150, where="wall", min_distance=4, spacing=11),
        rule(name="gem", count=floor // 70, min_distance=3, spacing=5),
    )
    present = {item.kind for item in items_of(cave.things)}
    added = cave.scatter(*(lacking for lacking in rules if lacking.name not in present))
    # The exit lies in the deepest dead end, which draws a chest that nobody would have to look for.
    return [*cave.things, *(thing for thing in added if math.dist(thing[1:], cave.exit) > _CLEAR_OF_EXIT)]


def items_of(things: Iterable[Thing]) -> list[Item]:
    """Fresh items, each in the middle of its thing's cell."""
    return [Item(_KINDS.get(name.lower(), "gem"), x + 0.5, y + 0.5, look=7 * x + 13 * y) for name, x, y in things]
