"""The state of one run, and how time and the player's keys change it."""

import math
from concurrent.futures import Executor
from enum import Enum, auto
from random import Random
from typing import NamedTuple

from cavegen import Door, Thing
from demo_game.rules.creatures import Scent, move_creature
from demo_game.rules.endless import EndlessTerrain, depth_at
from demo_game.rules.jumper import Jumper
from demo_game.rules.levels import LAST_DEPTH, CaveLevel, Level
from demo_game.rules.motion import HALF_WIDTH, SPEED, Point, Walker
from demo_game.rules.puzzle import Puzzle
from demo_game.rules.terrain import ROCK, CaveTerrain, Terrain
from demo_game.rules.things import Item
from demo_game.rules.torch import LAMP_RADIUS, Torchlight

FULL_HEALTH = 5
DIGS, DIGS_A_CHEST = 8, 3  # the cells that the pickaxe can dig at each depth, and those that a chest adds
SCORES = {"gem": 10, "slain": 20, "ore": 30, "secret": 50, "stairs": 100, "boss": 300}
CHEST_SCORE_A_SLIDE = 25
SWING_SECONDS, SWING_REACH = 0.45, 2.2
_STRIKING_SECONDS = 0.3  # the first part of a swing, in which it hits
_WET = ("water", "shallow", "stream", "river", "lake", "pool", "mud")  # in the names of terrains that slow
_WADING_PACE = 0.55
_TICK = 1 / 30  # the longest step of time, so that nothing passes through anything on a slow frame
_LONGEST_FRAME = 0.25  # a longer hitch slows the game, rather than moving it unseen
_PICK_UP_REACH, _BITE_REACH, _USE_REACH, _DOOR_REACH, _SECRET_REACH = 0.95, 0.8, 1.5, 1.8, 1.0
_KINDLE_STEPS = 7
_AWAKE_REACH = 24  # farther creatures sleep
_SHIELD_SECONDS, _SATED_SECONDS, _FEAR_SECONDS = 1.5, 2.0, 1.2
_WOUNDS, _BOSS_WOUNDS = 2, 6


class State(Enum):
    """What the player is doing."""

    WALKING = auto()
    UNLOCKING = auto()
    DESCENDING = auto()
    WON = auto()
    LOST = auto()


class Event(NamedTuple):
    """Something to show and sound, such as "gem", "door", "bite" or "won"."""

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
        self.body = (
            Jumper(self.terrain, level.spawn, level.cave.jump, level.cave.passage)
            if level.cave.jump
            else Walker(self.terrain.stops_player, level.spawn)
        )
        self.state = State.WALKING
        self.facing: Point = (1, 0)
        self.shield = 0.0  # seconds for which nothing hurts
        self.swing = 0.0  # seconds that are left of the pickaxe's
        self.digs = DIGS
        self.keys: list[Thing] = []
        self.farthest = 0  # cells from the spawn
        self.seconds_at_depth, self._deepest = 0.0, self.depth
        self.chest: Item | None = None  # the one being unlocked
        self.events: list[Event] = []
        self._girth = self.body.half[1] - HALF_WIDTH  # a larger body reaches farther
        self._random = Random(str(level.spawn))
        self._arrive()

    @property
    def place(self) -> Point:
        """Where the player's middle is."""
        return self.body.place

    @property
    def cell(self) -> tuple[int, int]:
        """The cell under the player's middle."""
        return math.floor(self.place[0]), math.floor(self.place[1])

    @property
    def depth(self) -> int:
        """How far down the player is, from 1."""
        return self.level.depth if isinstance(self.level, CaveLevel) else depth_at(self.level.spawn, *self.place)

    @property
    def distance(self) -> int:
        """How many cells the player is from the spawn, in a straight line."""
        return round(math.dist(self.place, self.level.spawn))

    @property
    def exit(self) -> Point | None:
        """Where the stairs are. An endless world has none."""
        return self.terrain.nearest(self.level.exit, *self.place) if isinstance(self.level, CaveLevel) else None

    @property
    def goal(self) -> Point | None:
        """Where to go next: to the first key that is missing, or else to the stairs."""
        keys = (door.key for door in self.terrain.shut if door.key and door.key not in self.keys)
        stairs = self.level.exit if isinstance(self.level, CaveLevel) else None
        return next(((key.x + 0.5, key.y + 0.5) for key in keys), stairs)

    @property
    def wading(self) -> bool:
        """Whether water slows the player. It never does in a side view, whose jumps need the full speed."""
        name = self.terrain.names[self.terrain.at("terrain", *self.cell)].lower()
        return isinstance(self.body, Walker) and any(word in name for word in _WET)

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
        reach = min(_USE_REACH, math.dist(self.place, self.exit) - self._girth) if self.exit else _USE_REACH
        chests = [i for i in self._close if i.kind == "chest" and not i.taken and self._can_touch((i.x, i.y), reach)]
        return min(chests, key=lambda chest: math.dist(self.place, (chest.x, chest.y)), default=None)

    @property
    def door_in_reach(self) -> Door | None:
        """A locked door that the player stands at, with no key for it."""
        return next((door for door in self._doors if door.key and self._is_at(door, _DOOR_REACH)), None)

    @property
    def threatened(self) -> bool:
        """Whether a creature is about to pounce."""
        return any(item.leap and not item.taken for item in self._close)

    def update(self, seconds: float, direction: Point = (0, 0), jump: bool = False) -> None:
        """Let time pass, with the keys or the stick held in a direction and, in a side view, perhaps the jump key."""
        if self.puzzle:
            self.puzzle.tick(seconds)
        seconds = min(seconds, _LONGEST_FRAME)
        self.seconds_at_depth += seconds
        ticks = math.ceil(seconds / _TICK)
        for _ in range(ticks):
            if self.state is State.WALKING:
                self._move(seconds / ticks, direction, jump)
                self._meet_things(seconds / ticks)

    def look(self) -> Torchlight:
        """What the torch lights now. The player remembers it."""
        light = Torchlight(self.terrain, *self.place)
        self.terrain.remember(light.box, light.cells)
        return light

    def use(self) -> None:
        """Take the stairs, try a chest, or step back from its lock. Anywhere else, swing the pickaxe."""
        if self.chest and self.puzzle:
            if self.puzzle.solved:
                self.health, self.digs = min(self.health + 1, FULL_HEALTH), self.digs + DIGS_A_CHEST
                self.chest.taken = True
                self._note("chest", (self.chest.x, self.chest.y), CHEST_SCORE_A_SLIDE * self._lock_slides)
            self.state, self.chest, self.shield = State.WALKING, None, _SHIELD_SECONDS * self.puzzle.solved
        elif self.state is State.WALKING and self.at_exit:
            self.state = State.WON if self.depth == LAST_DEPTH else State.DESCENDING
            self._note("won" if self.state is State.WON else "stairs", self.place, SCORES["stairs"])
        elif self.state is State.WALKING and not self.threatened and (chest := self.chest_in_reach):
            chest.lock = chest.lock or Puzzle(3, Random(f"{self.level.spawn}{chest.look}"), self._lock_slides)
            self.state, self.chest, self.body.velocity = State.UNLOCKING, chest, (0.0, 0.0)
        else:
            self.strike(self.facing)

    def strike(self, direction: Point) -> None:
        """Swing the pickaxe. It hits every creature in reach or, if none threatens, digs the rock in a direction."""
        if self.state is not State.WALKING or self.swing:
            return
        self.swing, self.facing = SWING_SECONDS, direction
        self._note("swing", self.place)
        # In a side view, a hole could take away the ledge that the way depends on.
        if not isinstance(self.body, Walker) or self.threatened:
            return
        (x, y), (dx, dy) = self.cell, direction
        across, down = (x + (dx > 0) - (dx < 0), y), (x, y + (dy > 0) - (dy < 0))
        for cell in (across, down) if abs(dx) >= abs(dy) else (down, across):
            if self.terrain.at("rock", *cell):
                self._dig(*cell)
                return

    @property
    def _lock_slides(self) -> int:
        return 2 + 2 * min(self.depth, LAST_DEPTH)

    def _dig(self, x: int, y: int) -> None:
        found, middle = "ore" if self.terrain.at("terrain", x, y) > ROCK else "rock", (x + 0.5, y + 0.5)
        if secret := next((door for door in self._doors if (x, y) in door.cells), None):
            self._open(secret)
        elif self.digs and self.terrain.dig(x, y):
            self.digs -= 1
            self._note(found, middle)
            self._arrive()
        else:
            self._note("hard" if self.digs else "blunt", middle)

    def _move(self, seconds: float, direction: Point, jump: bool) -> None:
        body, self.facing = self.body, direction if any(direction) else self.facing
        if isinstance(body, Walker):
            body.move(seconds, direction, _WADING_PACE if self.wading else 1)
        else:
            jumps = body.jumps
            body.move(seconds, direction, jump)
            if body.jumps > jumps:
                self._note("jump", (body.place[0], body.place[1] + body.half[1]))
            if body.burning:
                self._hurt()
                body.place, body.velocity = body.refuge, (0.0, 0.0)
        if self.cell != self._scent.cell:
            self._arrive()
        for door in self._doors:
            if door.key in (None, *self.keys) and self._is_at(door, _DOOR_REACH if door.key else _SECRET_REACH):
                self._open(door)

    def _arrive(self) -> None:
        self.farthest = max(self.farthest, self.distance)
        if self.depth > self._deepest:
            self.seconds_at_depth, self._deepest, self.digs = 0.0, self.depth, max(self.digs, DIGS)
        self.items = self.terrain.visit(*self.place)
        self._close = [item for item in self.items if math.dist(self.place, (item.x, item.y)) < _AWAKE_REACH]
        self._doors = [door for door in self.terrain.shut if self._is_at(door, 2 * _DOOR_REACH)]
        self._scent = Scent(self.terrain, *self.cell)
        for item in self._close:
            if item.kind == "light" and not item.burning and self._steps_to((item.x, item.y)) <= _KINDLE_STEPS:
                item.burning, glow = True, Torchlight(self.terrain, item.x, item.y, LAMP_RADIUS)
                self.terrain.remember(glow.box, glow.cells)
                self._note("light", (item.x, item.y))

    def _open(self, door: Door) -> None:
        self.terrain.open(door)
        x, y = door.cells[len(door.cells) // 2]
        self._note("secret" if door.secret else "door", (x + 0.5, y + 0.5))
        self._arrive()

    def _meet_things(self, seconds: float) -> None:
        self.shield, self.swing = max(0.0, self.shield - seconds), max(0.0, self.swing - seconds)
        for item in self._close:
            if item.taken or item.kind in ("chest", "light"):
                continue
            if item.kind == "creature":
                self._meet_creature(item, seconds)
            elif self._can_touch((item.x, item.y), _PICK_UP_REACH):
                if item.kind == "potion" and not 0 < self.health < FULL_HEALTH:
                    continue
                item.taken = True
                self.health += item.kind == "potion"
                self.keys += [item.thing] * (item.kind == "key")
                self._note(item.kind, (item.x, item.y))

    def _meet_creature(self, creature: Item, seconds: float) -> None:
        speed = min(3.4 + 0.5 * self.depth, 0.8 * SPEED)
        move_creature(creature, seconds, speed, self._scent, self.terrain, self._random)
        place = (creature.x, creature.y)
        if creature.fear:
            return
        if self.swing > SWING_SECONDS - _STRIKING_SECONDS and self._can_touch(place, SWING_REACH):
            creature.fear, creature.rest, creature.leap, creature.hunting = _FEAR_SECONDS, 0, 0, False
            creature.wounds += 1
            creature.taken = creature.wounds == (_BOSS_WOUNDS if creature.is_boss else _WOUNDS)
            self._note("hit" if not creature.taken else "boss" if creature.is_boss else "slain", place)
        elif (creature.rest <= 0 or creature.leap) and not self.shield and self._can_touch(place, _BITE_REACH):
            creature.rest, creature.leap, creature.hunting = _SATED_SECONDS, 0, False
            self._hurt()

    def _hurt(self) -> None:
        if not self.shield:
            self.health, self.shield = self.health - 1, _SHIELD_SECONDS
            self.state = self.state if self.health else State.LOST
            self._note("bite" if self.health else "lost", self.place)

    def _note(self, name: str, place: Point, points: int | None = None) -> None:
        """Something has happened, which may give points."""
        self.events.append(event := Event(name, *place, SCORES.get(name, 0) if points is None else points))
        self.score += event.points

    def _is_at(self, door: Door, reach: float) -> bool:
        return any(math.dist(self.place, (x + 0.5, y + 0.5)) < reach + self._girth for x, y in door.cells)

    def _can_touch(self, point: Point, reach: float) -> bool:
        """Not through a corner of rock, for which the walk would be far longer than the line."""
        reach += self._girth
        return math.dist(self.place, point) < reach and self._steps_to(point) <= max(3, 2 * reach)

    def _steps_to(self, point: Point) -> float:
        steps = self._scent.steps_from(math.floor(point[0]), math.floor(point[1]))
        return math.inf if steps is None else steps
