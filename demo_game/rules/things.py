"""What lies and lurks in a cave."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from cavegen import Cave, Scatter, Thing
from demo_game.rules.puzzle import Puzzle

SAFE_STEPS = 18  # no creature starts nearer to the spawn
_MOST_FLOOR = 100_000  # cells; a larger cave gets no more things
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


def scatter_things(cave: Cave, depth: int) -> list[Thing]:
    """The cave's own things, and the game's of each kind that it lacks."""
    floor = min(int((cave.distance >= 0).sum()), _MOST_FLOOR)
    rules = (
        Scatter(name="chest", count=math.ceil(floor / 1000), where="dead_end", min_distance=6, spacing=10),
        Scatter(name="creature", count=floor * (2 + depth) // 2000, where="open", min_distance=SAFE_STEPS, spacing=8),
        Scatter(name="potion", count=floor // 1200, where="wall", min_distance=30, spacing=12),
        Scatter(name="gem", count=floor // 80, min_distance=3, spacing=5),
    )
    present = {item.kind for item in items_of(cave.things)}
    return [*cave.things, *cave.scatter(*(rule for rule in rules if rule.name not in present))]


def items_of(things: Iterable[Thing]) -> list[Item]:
    """Fresh items, each in the middle of its thing's cell."""
    return [Item(_KINDS.get(name.lower(), "gem"), x + 0.5, y + 0.5, look=7 * x + 13 * y) for name, x, y in things]
