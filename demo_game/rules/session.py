"""A sitting at the game: level after level, and the keys that call on cavegen. Nothing here waits for the worker."""

import math
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future, wait
from typing import Any

from cavegen import CavegenError, Look
from demo_game.rules import jobs
from demo_game.rules.game import FULL_HEALTH, Game, State
from demo_game.rules.jobs import Prepared
from demo_game.rules.levels import LAST_DEPTH, CaveLevel, Descent, EndlessLevel
from demo_game.rules.motion import Point
from demo_game.rules.terrain import SIGHT, Box, CaveTerrain, Cells

_MESSAGE_SECONDS = 5.0
_STRAY = 4  # cells from the way, at which it is found anew
_FILM_REACH = (200, 150)  # of a larger cave, only the part around the player is shown


class Session:
    """Runs a descent. `game` is None until the first level is ready."""

    look: Look
    film_box: Box

    def __init__(self, descent: Descent, worker: Executor) -> None:
        self.descent, self.worker = descent, worker
        self.game: Game | None = None
        self.way: list[Point] | None = None  # to the next key or the exit, while it is shown
        self.film: list[tuple[str, Cells]] = []  # of the cave's growth, while it is shown
        self.message, self._message_seconds = "", 0.0
        self._jobs: dict[str, tuple[Future[Any], Callable[[Any], None]]] = {}
        self._export: Future[str] | None = None
        self._goal: Point | None = None  # where the way leads
        self.start(descent)

    @property
    def loading(self) -> bool:
        """Whether play has to wait: for a level to replace this one, or for more of an endless world."""
        return "level" in self._jobs or not (self.game and self.game.terrain.is_ready(*self.game.place))

    @property
    def starting(self) -> bool:
        """Whether a run has been asked for, and is not ready yet."""
        return self._starting and "level" in self._jobs

    @property
    def searching(self) -> bool:
        """Whether a way or a film was asked for and has not come yet. In a huge cave that takes a while."""
        return self.way == [] or "film" in self._jobs

    @property
    def cave_level(self) -> CaveLevel | None:
        """The level being played, unless it is endless."""
        return self.game.level if self.game and isinstance(self.game.level, CaveLevel) else None

    def update(self, seconds: float, direction: Point | None, jump: bool = False) -> None:
        """Let time pass. With no direction, the game is paused."""
        self._message_seconds -= seconds
        if self._message_seconds <= 0:
            self.message = ""
        if (game := self.game) and direction is not None and not self.loading and not self.film:
            game.update(seconds, direction, jump)
            if game.state is State.DESCENDING:
                self._load(self._deeper, game.health, game.score)
            self._follow_way(game)
        self._collect_jobs()

    def say(self, message: str) -> None:
        """Show a message for a while."""
        self.message, self._message_seconds = message, _MESSAGE_SECONDS

    def start(self, descent: Descent) -> None:
        """Start a run. The one in play stays until its first level is ready."""
        self._load(self.worker.submit(jobs.prepare, descent, 1), descent=descent)

    def repair(self) -> None:
        """Join the parts of the cave, and start it afresh."""
        if self.game and (level := self.cave_level) and level.parts > 1:
            self._load(self.worker.submit(jobs.repair, level), *self.game.on_arrival)
            self.say(f"Tunnels now join the {level.parts:,} parts.")
        elif self.cave_level:
            self.say("All of this cave is joined already.")
        else:
            self.say("An endless cave is walked as it is.")

    def toggle_way(self) -> None:
        """Show or hide the way to the next key, or else to the exit."""
        if not self.cave_level:
            self.say("An endless cave has no exit. It grows harder as you go.")
        else:
            self.way = [] if self.way is None else None
            self._jobs.pop("way", None)

    def watch_growth(self) -> None:
        """Replay how the cave was made."""
        if self.game and (level := self.cave_level):
            self.film_box = Box.around(*self.game.place, *_FILM_REACH).moved_into(level.cave.width, level.cave.height)
            film = self.worker.submit(jobs.film_growth, level.cave, self.film_box)
            self._jobs["film"] = (film, lambda frames: setattr(self, "film", frames))
        else:
            self.say("An endless cave is never done growing. Play without --endless to watch one.")

    def export(self) -> None:
        """Save the level with its things or, of an endless one, the part around the player."""
        if game := self.game:
            if isinstance(level := game.level, EndlessLevel):
                near = Box.around(*game.place, SIGHT, SIGHT)
                self._export = self.worker.submit(jobs.export_around, level, near, game.items)
            else:
                self._export = self.worker.submit(jobs.export, level.cave, level.things, level.theme)
            self._jobs["export"] = (self._export, self.say)
            self.say("Saving...")

    def close(self) -> None:
        """Finish an export that is under way, and stop the worker."""
        if self._export:
            wait([self._export])
        self.worker.shutdown()

    def _load(
        self, level: Future[Prepared], health: int = FULL_HEALTH, score: int = 0, descent: Descent | None = None
    ) -> None:
        self._starting = descent is not None
        self._jobs = {name: job for name, job in self._jobs.items() if name == "export"}
        self._jobs["level"] = (level, lambda prepared: self._enter(prepared, health, score, descent or self.descent))

    def _enter(self, prepared: Prepared, health: int, score: int, descent: Descent) -> None:
        self.descent = descent
        level, self.look = prepared
        self.game, self.way, self.film = Game(level, self.worker, health, score), None, []
        if isinstance(level, CaveLevel) and level.depth < LAST_DEPTH:
            self._deeper = self.worker.submit(jobs.prepare, self.descent, level.depth + 1, level.cave.exit)

    def _collect_jobs(self) -> None:
        for name, (job, finish) in list(self._jobs.items()):
            if job.done():
                del self._jobs[name]
                try:
                    finish(job.result())
                except BrokenExecutor:
                    raise CavegenError(
                        "Making the cave failed, perhaps for lack of memory. Try a smaller size."
                    ) from None
                except CavegenError as error:
                    if not self.game:
                        raise
                    self.say(str(error))

    def _follow_way(self, game: Game) -> None:
        """Drop the part of the way that has been walked, or ask for a new one if the player has left it."""
        if self.way is None or "way" in self._jobs or not isinstance(game.terrain, CaveTerrain) or not game.goal:
            return
        gaps = [math.dist(game.terrain.nearest(point, *game.place), game.place) for point in self.way[: 2 * _STRAY]]
        if gaps and min(gaps) < _STRAY and game.goal == self._goal:
            del self.way[: gaps.index(min(gaps))]
        else:
            self._goal = game.goal
            way = self.worker.submit(jobs.find_way, game.terrain.cave, game.terrain.solid, game.place, game.goal)
            self._jobs["way"] = (way, self._show_way)

    def _show_way(self, way: list[Point]) -> None:
        self.way = way or None
        if not way:
            self.say("No way leads on from here. Press R to dig one.")
