"""Slow work, and the second process that does it so that no frame has to wait."""

import logging
import multiprocessing
import os
import re
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import suppress
from itertools import count
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

import cavegen
from cavegen import Cave, CavegenError, Look, ThemeName, Thing
from demo_game.rules.endless import world_of
from demo_game.rules.levels import CaveLevel, Descent, EndlessLevel, Level, furnish
from demo_game.rules.motion import Point
from demo_game.rules.terrain import Box, Cells
from demo_game.rules.things import Item

Prepared = tuple[Level, Look]
Result = TypeVar("Result")

_FILM_STEPS = 40
# The worker must not end while it sends a result, or the game would wait for the rest of that forever.
_between_jobs = threading.Lock()
_LAST_WORDS_SECONDS = 5


class Worker(ProcessPoolExecutor):
    """One process, which ends as soon as this is shut down or the game dies.

    A thread would not do: uncompiled kernels hold the interpreter's lock, which each OpenGL call has to win back.
    """

    def __init__(self) -> None:
        far_end, self._lifeline = multiprocessing.Pipe(duplex=False)
        super().__init__(1, multiprocessing.get_context("spawn"), _serve_while_open, (far_end,))

    def submit(self, job: Callable[..., Result], /, *arguments: Any) -> Future[Result]:  # type: ignore[override]
        """Have the process do a job."""
        return super().submit(_run_job, job, *arguments)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Stop at once, whatever the process is doing."""
        self._lifeline.close()
        super().shutdown(wait)


def _serve_while_open(lifeline: Any) -> None:
    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        _between_jobs.acquire(timeout=_LAST_WORDS_SECONDS)
        os._exit(0)

    _between_jobs.acquire()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _run_job(job: Callable[..., Result], *arguments: Any) -> Result:
    _between_jobs.release()
    try:
        return job(*arguments)
    finally:
        _between_jobs.acquire()


def prepare(descent: Descent, depth: int, under: tuple[int, ...] | None = None) -> Prepared:
    """A level and its art."""
    return _with_art(descent.level(depth, under))


def repair(level: CaveLevel) -> Prepared:
    """The level with all its floor joined, and its art."""
    joined = cavegen.repair(level.cave, passage=level.cave.passage, border=0, min_region=0)
    return _with_art(furnish(joined, level.depth, level.theme))


def _with_art(level: Level) -> Prepared:
    look = level.cave.look(theme=level.theme)
    look.atlas.pixels  # noqa: B018 - painted here, and not in the window's process
    return level, look


def find_way(cave: Cave, solid: Cells, start: Point, goal: Point) -> list[Point]:
    """Points along a shortest way: for a jumper, or else for a body as small as the player's, round what is `solid`."""
    if cave.jump:
        places = np.argwhere(cave.standing)[:, ::-1]
        ends = [places[np.hypot(*(places + cave.passage / 2 - end).T).argmin()].tolist() for end in (start, goal)]
    else:
        cave = Cave(cave.walls | solid, wrap=cave.wrap)
        ends = [[int(x // 1) % cave.width, int(y // 1) % cave.height] for x, y in (start, goal)]
    return [cave.to_pixels(position, tile_size=1) for position in cave.route(*ends)]


def film_growth(cave: Cave, box: Box) -> list[tuple[str, Cells]]:
    """The name of each stage of a cave's making, and its walls within a box."""
    stages = cavegen.stages(cave.recipe, seed=cave.seed) if cave.recipe and cave.seed is not None else None
    if stages is None or not np.array_equal(stages[-1], cave.walls):
        raise CavegenError("This map did not grow from a recipe as it is. Press N for one that did.")
    part, names = Box(0, 0, cave.width, cave.height).part_in(box), stages.names
    picked = [at for at, name in enumerate(names) if at < _FILM_STEPS or not name.startswith("step")]
    return [(names[at], stages[at][part].copy()) for at in picked]


def export_around(level: EndlessLevel, box: Box, items: list[Item]) -> str:
    """`export` a box of an endless world."""
    cave = world_of(level.recipe, level.seed).cave(*box)
    inside = (item.thing for item in items if box.covers(*item.thing[1:]))
    return export(cave, [Thing(t.name, t.x - box.left, t.y - box.top, t.properties) for t in inside], level.theme)


def export(cave: Cave, things: list[Thing], theme: ThemeName) -> str:
    """Save a level for Tiled in the current folder, under a name that is not taken. Returns what to tell the player."""
    stem = "cave" if cave.seed is None else "cave-" + re.sub(r"[^\w-]+", "_", str(cave.seed))[:40]
    paths = (Path(f"{stem}.tmx" if number == 1 else f"{stem}_{number}.tmx") for number in count(1))
    path = next(path for path in paths if not path.exists())
    log, notes = logging.getLogger("cavegen"), BufferingHandler(capacity=100)  # it names each backup that is made
    log.addHandler(notes)
    try:
        cave.replace(things=things).save(path, theme=theme)
    finally:
        log.removeHandler(notes)
    return " ".join([f"Saved {path} in the current folder.", *(note.getMessage() for note in notes.buffer)])
