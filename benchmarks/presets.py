"""The levels that people wait for, with spawn, exit and things, beside the peers of peers.py.

Seeds differ in how much there is to dig, so a time here is the median over seeds, not the best.
"""

import statistics
import time
from functools import partial

from caves import classic, walls
from peers import default_level, with_opencv
from scipy import ndimage
from timing import header, milliseconds, row

import cavegen

PRESETS = (
    "arcade", "brogue", "brogue-lakes", "cavern", "chasms", "classic", "grotto", "halls", "islands", "johnson",
    "labyrinth", "lague", "roguebasin", "rotjs", "school21", "strata", "tunnels", "tutsplus",
)  # fmt: skip
SEEDS = {77: 101, 253: 41, 1021: 9}
TARGETS, LEAST, LIKE_FOR_LIKE = {77: 0.7, 253: 1.0, 1021: 1.2}, 0.25, 10
CLASSIC_TARGETS = {253: 10, 1021: 18, 4093: 20}


def level(preset, size, seed):
    cave = cavegen.generate(preset, width=size, height=size, seed=seed)
    return cave.walls, cave.spawn, cave.exit, cave.things


def race(peer, ours, size):
    """The peer's time and cavegen's. They take turns, so each starts with the other's data in the CPU's caches."""
    times = {partial(peer, size): [], partial(ours, size): []}
    for seed in range(SEEDS.get(size, 5)):
        for job, taken in times.items():
            start = time.perf_counter()
            job(seed)
            taken.append(time.perf_counter() - start)
    return [statistics.median(taken) for taken in times.values()]


def check_peer():
    """The peer really does the job: a 2x2 body can walk all over its cave, from spawn to exit."""
    for seed in range(20):
        walls, spawn, exit_ = default_level(77, seed)
        positions = ~(walls[:-1, :-1] | walls[1:, :-1] | walls[:-1, 1:] | walls[1:, 1:])
        assert ndimage.label(positions)[1] == 1
        assert positions[spawn[::-1]] & positions[exit_[::-1]] & (spawn != exit_)


if __name__ == "__main__":
    check_peer()
    cavegen.warm_up()
    header("Size", "OpenCV and tcod", "cavegen", "Times as fast", "Target")
    for size in SEEDS:
        theirs, ours = race(default_level, partial(level, "cavern"), size)
        row(f"{size}x{size}", milliseconds(theirs), milliseconds(ours), f"{theirs / ours:.1f}", LIKE_FOR_LIKE)
    header("Size", "OpenCV's classic job", "cavegen's", "Times as fast", "Target")
    for size, target in CLASSIC_TARGETS.items():
        theirs, ours = race(with_opencv, partial(walls, classic), size)
        row(f"{size}x{size}", milliseconds(theirs), milliseconds(ours), f"{theirs / ours:.1f}", target)
    header("Time, and times as fast as OpenCV's classic job", *(f"{size}x{size}" for size in SEEDS))
    ratios = []
    for preset in PRESETS:
        times = [race(with_opencv, partial(level, preset), size) for size in SEEDS]
        ratios.append([theirs / ours for theirs, ours in times])
        row(f"`{preset}`", *(f"{milliseconds(ours)} ({theirs / ours:.2f})" for theirs, ours in times))
    for name, summary, targets in (
        ("Geometric mean", statistics.geometric_mean, TARGETS.values()),
        ("Least", min, [LEAST] * 3),
    ):
        row(
            name,
            *(
                f"{summary(column):.2f}, for a target of {target}"
                for column, target in zip(zip(*ratios, strict=True), targets, strict=True)
            ),
        )
