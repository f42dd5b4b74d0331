"""The state of one run, and how time and the player's keys change it."""

import math
from concurrent.futures import Executor
from enum import Enum, auto
from random import Random
from typing import NamedTuple

from demo_game.rules.creatures import Scent, move_creature
from demo_game.rules.endless import EndlessTerrain, depth_at
from demo_game.rules.levels import LAST_DEPTH, CaveLevel, Level
from demo_game.rules.motion import Point, slide
from demo_game.rules.puzzle import Puzzle
from demo_game.rules.terrain import CaveTerrain, Terrain
from demo_game.rules.things import Item
from demo_game.rules.torch import LAMP_RADIUS, Torchlight

SPEED = 8.0  # cells a second
FULL_HEALTH = 5
GEM_SCORE, STAIRS_SCORE, CHEST_SCORE_A_TILE = 10, 100, 25
_TICK = 1 / 30  # the longest step of time, so that nothing passes through anything on a slow frame
_LONGEST_FRAME = 0.25  # a longer hitch slows the game, rather than moving it unseen
_AGILITY = 22.0  # how quickly the speed follows the keys
_PICK_UP_REACH, _BITE_REACH, _USE_REACH = 0.95, 0.8, 1.5
_KINDLE_STEPS = 7
_AWAKE_REACH = 24  # farther creatures sleep
_SHIELD_SECONDS, _SATED_SECONDS = 1.5, 3.0


class State(Enum):
    """What the player is doing."""

    WALKING = auto()
    UNLOCKING = auto()
    DESCENDING = auto()
    WON = auto()
    LOST = auto()


class Event(NamedTuple):
    """Something to show and sound: "gem", "potion", "chest", "light", "bite", "stairs", "won" or "lost"."""

    name: str
    x: float
    y: float
    points: int = 0


class Game:
    """A player in a level. Places are in cells, with y running down."""

    def __init__(self, level: Level, worker: Executor, health: int = FULL_HEALTH, score: int = 0) -> None:
        self.level, self.health, self.score = level, health, score
        self.on_arrival = (health, score)
        self.terrain: Terrain = (
            CaveTerrain(level.cave, level.things)
            if isinstance(level, CaveLevel)
            else EndlessTerrain(level.recipe, level.seed, level.blocks, worker)
        )
        self.state = State.WALKING
        self.place, self.velocity = level.spawn, (0.0, 0.0)
        self.shield = 0.0  # seconds for which no bite hurts
        self.seconds_at_depth, self._deepest = 0.0, self.depth
        self.chest: Item | None = None  # the one being unlocked
        self.events: list[Event] = []
        self._random = Random(str(level.spawn))
        self._arrive()

    @property
    def cell(self) -> tuple[int, int]:
        """The cell under the player's middle."""
        return math.floor(self.place[0]), math.floor(self.place[1])

    @property
    def depth(self) -> int:
        """How far down the player is, from 1."""
        return self.level.depth if isinstance(self.level, CaveLevel) else depth_at(self.level.spawn, *self.place)

    @property
    def exit(self) -> Point | None:
        """Where the stairs are. An endless world has none."""
        return self.terrain.nearest(self.level.exit, *self.place) if isinstance(self.level, CaveLevel) else None

    @property
    def puzzle(self) -> Puzzle | None:
        """The lock that the player is working on."""
        return self.chest.lock if self.chest else None

    @property
    def at_exit(self) -> bool:
        """Whether `use` would take the stairs."""
        return self.exit is not None and self._can_touch(self.exit, _USE_REACH) and not self.chest_in_reach

    @property
    def chest_in_reach(self) -> Item | None:
        """The shut chest that `use` would try: the nearest, unless the stairs are nearer still."""
        reach = min(_USE_REACH, math.dist(self.place, self.exit)) if self.exit else _USE_REACH
        chests = [i for i in self._close if i.kind == "chest" and not i.taken and self._can_touch((i.x, i.y), reach)]
        return min(chests, key=lambda chest: math.dist(self.place, (chest.x, chest.y)), default=None)

    def update(self, seconds: float, direction: Point = (0, 0)) -> None:
        """Let time pass, with the keys or the stick held in a direction."""
        if self.puzzle:
            self.puzzle.tick(seconds)
        seconds = min(seconds, _LONGEST_FRAME)
        self.seconds_at_depth += seconds
        ticks = math.ceil(seconds / _TICK)
        for _ in range(ticks):
            if self.state is State.WALKING:
                self._walk(seconds / ticks, direction)
                self._meet_things(seconds / ticks)

    def look(self) -> Torchlight:
        """What the torch lights now. The player remembers it."""
        light = Torchlight(self.terrain, *self.place)
        self.terrain.remember(light.box, light.cells)
        return light

    def use(self) -> None:
        """Take the stairs, try a chest, or step back from its lock: with the reward, if it is solved."""
        if self.chest and self.puzzle:
            if self.puzzle.solved:
                self.health = min(self.health + 1, FULL_HEALTH)
                self._take(self.chest, CHEST_SCORE_A_TILE * (self.puzzle.size**2 - 1))
            self.state, self.chest, self.shield = State.WALKING, None, _SHIELD_SECONDS * self.puzzle.solved
        elif self.state is State.WALKING and self.at_exit:
            self.score += STAIRS_SCORE
            self.state = State.WON if self.depth == LAST_DEPTH else State.DESCENDING
            self.events.append(Event("won" if self.state is State.WON else "stairs", *self.place, STAIRS_SCORE))
        elif self.state is State.WALKING and (chest := self.chest_in_reach):
            size = 3 + (min(self.depth, LAST_DEPTH) - 1) // 2
            chest.lock = chest.lock or Puzzle(size, Random(f"{self.level.spawn}{chest.look}"))
            self.state, self.chest, self.velocity = State.UNLOCKING, chest, (0.0, 0.0)

    def _walk(self, seconds: float, direction: Point) -> None:
        speed, ease = SPEED / max(1.0, math.hypot(*direction)), 1 - math.exp(-_AGILITY * seconds)
        vx, vy = (now + (wanted * speed - now) * ease for now, wanted in zip(self.velocity, direction, strict=True))
        self.velocity = (vx, vy)
        self.place = slide(self.terrain.is_wall, self.place, (vx * seconds, vy * seconds))
        if self.cell != self._scent.cell:
            self._arrive()

    def _arrive(self) -> None:
        if self.depth > self._deepest:
            self.seconds_at_depth, self._deepest = 0.0, self.depth
        self.items = self.terrain.visit(*self.place)
        self._close = [item for item in self.items if math.dist(self.place, (item.x, item.y)) < _AWAKE_REACH]
        self._scent = Scent(self.terrain, *self.cell)
        for item in self._close:
            if item.kind == "light" and not item.burning and self._steps_to((item.x, item.y)) <= _KINDLE_STEPS:
                item.burning, glow = True, Torchlight(self.terrain, item.x, item.y, LAMP_RADIUS)
                self.terrain.remember(glow.box, glow.cells)
                self.events.append(Event("light", item.x, item.y))

    def _meet_things(self, seconds: float) -> None:
        self.shield = max(0.0, self.shield - seconds)
        for item in self._close:
            if item.kind == "creature":
                speed = min(3.4 + 0.5 * self.depth, 0.8 * SPEED)
                move_creature(item, seconds, speed, self._scent, self.terrain, self._random)
                if item.rest <= 0 and not self.shield and self._can_touch((item.x, item.y), _BITE_REACH):
                    self._bitten_by(item)
            elif not item.taken and self._can_touch((item.x, item.y), _PICK_UP_REACH):
                if item.kind == "gem":
                    self._take(item, GEM_SCORE)
                elif item.kind == "potion" and 0 < self.health < FULL_HEALTH:
                    self.health += 1
                    self._take(item, 0)

    def _can_touch(self, point: Point, reach: float) -> bool:
        return math.dist(self.place, point) < reach and self._steps_to(point) <= 3  # so not through a corner of rock

    def _steps_to(self, point: Point) -> float:
        steps = self._scent.steps_from(math.floor(point[0]), math.floor(point[1]))
        return math.inf if steps is None else steps

    def _take(self, item: Item, points: int) -> None:
        item.taken = True
        self.score += points
        self.events.append(Event(item.kind, item.x, item.y, points))

    def _bitten_by(self, creature: Item) -> None:
        self.health -= 1
        self.shield, creature.rest, creature.hunting = _SHIELD_SECONDS, _SATED_SECONDS, False
        self.events.append(Event("bite" if self.health else "lost", *self.place))
        if not self.health:
            self.state = State.LOST
