"""The player's body in a side view. Its physics follow from the recipe's `jump`, so it can finish every such cave.

Lengths are in cells, and y runs down.
"""

import math

from cavegen import Jump
from demo_game.rules.motion import AGILITY, Point
from demo_game.rules.terrain import Box, Terrain

COYOTE_SECONDS = 0.1  # a jump still works for so long after running off an edge
EARLY_SECONDS = 0.12  # and one that is pressed so long before landing is kept
_SPARE_HEIGHT, _SPARE_REACH = 0.45, 0.8  # beyond what the recipe asks for, but short of another cell
_SLOWEST_RUN = 4.0  # cells a second; a farther jump than the recipe's does no harm
_LET_GO = 3.0  # gravity grows by this while the body rises with the key up
_TICK, _STRIDE = 1 / 120, 0.25
_PUSHED = 0.6  # of a stick, to count as up or down
_HELPED = 0.5  # it may leave a ladder so much too low for a ledge
_GAP = 1e-6


class Jumper:
    """Runs, jumps, climbs ladders and drops through platforms. `place` is its middle."""

    def __init__(self, terrain: Terrain, place: Point, jump: Jump, passage: int) -> None:
        self._terrain, self.place, self.velocity = terrain, place, (0.0, 0.0)
        self.half = (0.375 * passage, 0.425 * passage)  # cavegen's promise is for 0.7 to 0.9 of its body
        apex = jump.height + _SPARE_HEIGHT
        rising = max(0.25, 0.26 * math.sqrt(apex / passage))  # seconds
        self.gravity, self.jump_speed = 2 * apex / rising**2, 2 * apex / rising
        self.run_speed = max((jump.reach + _SPARE_REACH) / (2 * rising), _SLOWEST_RUN)
        self.climb_speed = 3.0 + 1.5 * passage
        self.grounded = self.climbing = False
        self.jumps = 0
        self.stepped = 0.0  # how far its picture lags below it, after it has walked up a step
        self.refuge = place  # where it last stood well clear of lava
        self._highest_step = 1.1 if passage > 1 else _HELPED  # that it gets onto with no jump
        self._widest_hold = passage / 2 - 0.4
        self._coyote = self._wish = 0.0
        self._held = (False, False)  # the jump key, and up

    @property
    def burning(self) -> bool:
        """Whether it touches terrain that is wall but no rock, such as lava."""
        return self._is_deadly(self._box(*self.place))

    def move(self, seconds: float, direction: Point, jump: bool) -> None:
        """Let time pass with these keys held. Up jumps too, where there is no ladder to climb."""
        across, climb = max(-1, min(direction[0], 1)), (direction[1] > _PUSHED) - (direction[1] < -_PUSHED)
        if (jump and not self._held[0]) or (climb < 0 and not self._held[1] and not self._holds_ladder(*self.place)):
            self._wish = EARLY_SECONDS
        self._held = (jump, climb < 0)
        ticks = math.ceil(seconds / min(_TICK, _STRIDE / max(self.run_speed, 1.5 * self.jump_speed)))
        for _ in range(ticks):
            self._tick(seconds / ticks, across, climb, jump)
        self.stepped *= math.exp(-AGILITY * seconds)
        left, top, width, height = self._box(*self.place)
        if self.grounded and not self._is_deadly(Box(left - 1, top, width + 2, height + 2)):
            self.refuge = self.place

    def _tick(self, seconds: float, across: float, climb: int, jump: bool) -> None:
        vx, vy = self.velocity
        catches = (climb and vy >= -self.climb_speed) or (vy > 0 and not jump)
        was_climbing, self.climbing = self.climbing, bool(self.climbing or catches) and self._holds_ladder(*self.place)
        if was_climbing and not self.climbing and climb <= 0:
            self._step_onto_platform()
        self._coyote = COYOTE_SECONDS if self.grounded or self.climbing else self._coyote - seconds
        if self._wish > 0 and self._coyote > 0:
            vy, self._wish, self._coyote, self.climbing = -self.jump_speed, 0, 0, False
            self.jumps += 1
        self._wish -= seconds
        if self.climbing:
            before = vy = climb * self.climb_speed
            across = across or self._pull_to_ladder()
            if climb < 0 and not self._holds_ladder(self.place[0], self.place[1] + vy * seconds):
                before = vy = 0
        else:
            weight = _LET_GO if vy < 0 and not any(self._held) else 1
            before, vy = vy, min(vy + weight * self.gravity * seconds, 1.5 * self.jump_speed)
        vx += (across * self.run_speed - vx) * (1 - math.exp(-AGILITY * seconds))
        vx *= self._run(vx * seconds, pushing=across * vx > 0)
        vy *= self._rise_or_fall((before + vy) / 2 * seconds, dropping=climb > 0)
        self.velocity, self.climbing = (vx, vy), self.climbing and not self.grounded

    def _pull_to_ladder(self) -> float:
        """A slight push sideways, while the body holds a ladder by its very edge."""
        cells = (Box(x, y, 1, 1) for x, y in self._box(*self.place).keys(1, 1))
        offset = min((cell.left + 0.5 - self.place[0] for cell in cells if self._covers("ladder", cell)), key=abs)
        return math.copysign(0.25, offset) * (abs(offset) > self._widest_hold)

    def _step_onto_platform(self) -> None:
        """A player who leaves a ladder with the feet a little too low for a platform is helped onto it."""
        (x, y), (left, top, width, height), lift = self.place, self._box(*self.place), self._lift
        at_feet = self._covers("platform", Box(left, top + height - 1, width, 1))
        if at_feet and lift < _HELPED and not self._is_stopped(self._box(x, y - lift)):
            self.place, self.stepped = (x, y - lift), self.stepped + lift

    @property
    def _lift(self) -> float:
        """How far it must rise to have its feet on the next row up."""
        return (self.place[1] + self.half[1]) % 1 + _GAP

    def _run(self, length: float, pushing: bool) -> bool:
        """Move sideways, and say whether the way was free."""
        (x, y), lift = self.place, self._lift
        steps = pushing and (self.grounded or self.climbing) and lift < self._highest_step
        if not self._is_stopped(self._box(x + length, y)):
            self.place = (x + length, y)
        elif steps and not self._is_stopped(self._box(x + length, y - lift)):
            self.place, self.stepped = (x + length, y - lift), self.stepped + lift
        else:
            self.place = (_touching(x, length, self.half[0]), y)
            return False
        return True

    def _rise_or_fall(self, length: float, dropping: bool) -> bool:
        """Move up or down, and say whether the way was free."""
        (x, y), now = self.place, self._box(*self.place)
        box = self._box(x, y + length)
        entered = Box(box.left, now.top + now.height, box.width, box.top + box.height - now.top - now.height)
        lands = entered.height > 0 and not dropping and self._covers("platform", entered)
        free = not (lands or self._is_stopped(box))
        self.place = (x, y + length if free else _touching(y, length, self.half[1]))
        self.grounded = length > 0 and not free
        return free

    def _box(self, x: float, y: float) -> Box:
        """The cells that the body touches with its middle at a point."""
        left, top = math.floor(x - self.half[0]), math.floor(y - self.half[1])
        return Box(left, top, math.floor(x + self.half[0]) - left + 1, math.floor(y + self.half[1]) - top + 1)

    def _is_stopped(self, box: Box) -> bool:
        return any(self._terrain.at("rock", x, y) or self._terrain.at("solid", x, y) for x, y in box.keys(1, 1))

    def _covers(self, name: str, box: Box) -> bool:
        return any(self._terrain.names[self._terrain.at("terrain", x, y)] == name for x, y in box.keys(1, 1))

    def _holds_ladder(self, x: float, y: float) -> bool:
        return self._covers("ladder", self._box(x, y))

    def _is_deadly(self, box: Box) -> bool:
        return any(self._terrain.is_wall(x, y) and not self._terrain.at("rock", x, y) for x, y in box.keys(1, 1))


def _touching(middle: float, length: float, half: float) -> float:
    """Where the middle is when the leading side of the body lies against the next cell."""
    return math.floor(middle + half) + 1 - half - _GAP if length > 0 else math.floor(middle - half) + half + _GAP
