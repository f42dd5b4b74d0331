"""Creatures hunt by walking distance: one that is near, but behind a wall, does not notice the player."""

from functools import cached_property
from random import Random

import numpy as np
from numpy.typing import NDArray

import cavegen
from demo_game.rules.puzzle import DIRECTIONS
from demo_game.rules.terrain import Box, Terrain
from demo_game.rules.things import Item

NOTICE_STEPS = 12
_PROWL_SPEED = 1.3  # cells a second


class Scent:
    """The walking distance to the player's cell from those around it."""

    def __init__(self, terrain: Terrain, x: int, y: int) -> None:
        self.cell, self._terrain, self._box = (x, y), terrain, Box.around(x, y, NOTICE_STEPS, NOTICE_STEPS)

    def steps_from(self, x: int, y: int) -> int | None:
        """How far a cell is, or None if that is too far to notice."""
        if abs(x - self.cell[0]) + abs(y - self.cell[1]) > NOTICE_STEPS:
            return None
        steps = int(self._steps[y - self._box.top, x - self._box.left])
        return steps if 0 <= steps <= NOTICE_STEPS else None

    @cached_property
    def _steps(self) -> NDArray[np.int32]:
        with cavegen.kernel_mode("plain"):
            return cavegen.Cave(self._terrain.walls(self._box)).distance_from((NOTICE_STEPS, NOTICE_STEPS))


def move_creature(creature: Item, seconds: float, speed: float, scent: Scent, terrain: Terrain, random: Random) -> None:
    """Walk on, from the middle of one floor cell to the middle of the next."""
    if creature.rest > 0:
        creature.rest -= seconds
        return
    if creature.to_go <= 0:
        _choose_step(creature, scent, terrain, random)
    length = min(creature.to_go, seconds * (speed if creature.hunting else _PROWL_SPEED))
    creature.x += creature.heading[0] * length
    creature.y += creature.heading[1] * length
    creature.to_go -= length


def _choose_step(creature: Item, scent: Scent, terrain: Terrain, random: Random) -> None:
    x, y = int(creature.x // 1), int(creature.y // 1)
    ways = [(dx, dy) for dx, dy in DIRECTIONS.values() if not terrain.is_wall(x + dx, y + dy)]
    steps = scent.steps_from(x, y)
    creature.hunting = steps is not None
    if steps is not None:
        ways = [(dx, dy) for dx, dy in ways if scent.steps_from(x + dx, y + dy) == steps - 1]
    elif random.random() < 0.25:
        creature.rest = random.uniform(0.5, 1.5)
    elif creature.heading in ways:
        ways += [creature.heading] * 3
    if ways:
        creature.heading, creature.to_go = random.choice(ways), 1.0
