"""Finds out when a simulation has died, stopped, or begun to repeat itself."""

from collections.abc import Hashable
from typing import NamedTuple

from cavegen.automaton.rules import Rule
from cavegen.life.colony import Colony, Space


class Outcome(NamedTuple):
    """What a simulation has become: "extinct", "still life", "oscillator", "spaceship" or "not settled"."""

    kind: str = "not settled"
    period: int | None = None
    displacement: tuple[int, int] | None = None  # how far a spaceship moves in one period

    def __str__(self) -> str:
        if self.kind == "spaceship":
            return f"spaceship of period {self.period}, moving by {self.displacement}"
        return f"oscillator of period {self.period}" if self.kind == "oscillator" else self.kind

    @property
    def settled(self) -> bool:
        """Whether nothing new will ever happen."""
        return self.kind != "not settled"


class Watcher:
    """Looks at each generation in turn, and remembers a fingerprint of it. A match is always proved cell for cell."""

    def __init__(self, space: Space, rule: Rule, colony: Colony | None) -> None:
        self._space, self._rule = space, rule
        self._colony = colony if colony and colony.division.chance else None
        self._seen: dict[Hashable, int] = {}
        self._clock = 0
        self._fooled = False  # by two shapes with one fingerprint; from then on, whole shapes are hashed
        self._will_divide = False

    def look(self) -> Outcome:
        """What the generations so far prove."""
        space = self._space
        self._clock += 1
        if not self._rule.births_from_nothing and space.edges != "alive" and not space.population:
            return Outcome("extinct")
        if self._colony and len(self._colony.ready()):
            self._seen.clear()
            self._will_divide = False
            return Outcome()
        fingerprint = hash(space.shape()) if self._fooled else space.fingerprint()[0]
        period = self._clock - self._seen.get(fingerprint, self._clock)
        self._seen[fingerprint] = self._clock
        if not period or self._will_divide:
            return Outcome()
        later = space.copy()
        later.step(self._rule, period)
        if later.shape() != space.shape():
            self._fooled = True
            return Outcome()
        self._will_divide = self._ever_ready(period)
        return Outcome() if self._will_divide else _named(space, later, period)

    def _ever_ready(self, period: int) -> bool:
        """The cells repeat, so a cell that will ever divide is ready once all have had time to grow old enough."""
        if not self._colony:
            return False
        probe = self._colony.copy()
        for _ in range(probe.division.age + 1 + period):
            probe.step(self._rule, 0)
            if len(probe.ready()):
                return True
        return False


def _named(space: Space, later: Space, period: int) -> Outcome:
    (_, x, y), (_, later_x, later_y) = space.fingerprint(), later.fingerprint()
    dx, dy = later_x - x, later_y - y
    if space.edges == "wrap":  # the shorter way round
        dx, dy = ((move + side // 2) % side - side // 2 for move, side in zip((dx, dy), space.box[2:], strict=True))
    if dx or dy:
        return Outcome("spaceship", period, (dx, dy))
    if period > 1:
        return Outcome("oscillator", period)
    return Outcome("still life", 1) if space.population else Outcome("extinct")
