"""Life beside Golly's QuickLife, and division beside scipy. Run: python benchmarks/life.py

Stepping is timed alone on both sides: bgolly's time to start and to read the file is taken off.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy import ndimage
from timing import best_times, header, milliseconds, process, row

import cavegen

ROUNDS = 7
GOLLY = ("bgolly", "-a", "QuickLife", "-q", "-q", "-m")
SOUP = cavegen.simulate("life", width=2048, height=2048, edges="plane", seed=1)
STEPPING = [  # name, start, generations, and the least speed beside QuickLife
    ("2048x2048 soup, fill 0.35", SOUP, 1000, 6),
    ("Gosper gun", cavegen.simulate("gosper-gun"), 20_000, 1 / 3),
    ("acorn", cavegen.simulate("acorn"), 5206, None),
]
COMMANDS = ["glider --steps 4", "gosper-gun --steps 300", "division --seed 1 --steps 100", "acorn --steps 5206"]
COLONY_STEPS = 20
AROUND = np.array([(dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dx or dy])


def stepped(start, steps, threads=""):
    def job(seed):
        os.environ["CAVEGEN_THREADS"] = threads
        simulation = start.copy()
        simulation.step(steps)
        return simulation

    return job


def stepping(folder):
    header("pattern", "generations", "cavegen", "one thread", "QuickLife", "speed", "speed, one thread", "target")
    source, result = folder / "start.rle", folder / "end.rle"
    for name, start, steps, target in STEPPING:
        start.save(source)
        process(*GOLLY, steps, "-o", result, source)(0)
        if not np.array_equal(cavegen.simulate(result).cells, stepped(start, steps)(0).cells):
            sys.exit(f"{name}: cavegen and Golly disagree")
        jobs = [stepped(start, steps, threads) for threads in ("", "1")]
        jobs += [process(*GOLLY, generations, source) for generations in (steps, 0)]
        threaded, single, whole, loading = best_times(jobs, ROUNDS)
        peer = whole - loading
        verdict = f"{target:.2g}x, {'met' if peer / threaded >= target else 'MISSED'}" if target else "none"
        times = map(milliseconds, (threaded, single, peer))
        row(name, f"{steps:,}", *times, f"{peer / threaded:.1f}x", f"{peer / single:.1f}x", verdict)


def files(folder):
    header("2048x2048 soup", "cavegen reads", "bgolly reads", "cavegen writes", "bgolly writes")
    for suffix in ("rle", "cells", "lif"):
        path = folder / f"soup.{suffix}"
        jobs = [lambda _, path=path: SOUP.save(path), lambda _, path=path: cavegen.simulate(path)]
        jobs.append(process(*GOLLY, 0, path))
        if suffix == "rle":  # the only one of them that bgolly writes
            jobs.append(process(*GOLLY, 0, "-o", folder / "golly.rle", path))
        write, read, peer_read, *both = best_times(jobs, 3)
        row(suffix, *map(milliseconds, (read, peer_read, write)), milliseconds(both[0] - peer_read) if both else "")


def divide_with_scipy(cells, seed):
    """Division on Life on a torus, as one would write it with arrays."""
    random, ages = np.random.default_rng(seed), np.zeros(cells.shape, np.int32)
    for _ in range(COLONY_STEPS):
        counts = ndimage.convolve(cells.view(np.uint8), np.ones((3, 3), np.uint8), mode="wrap") - cells
        mothers = np.argwhere((ages > 5) & (counts == 2))
        around = (mothers[random.random(len(mothers)) < 0.5, None] + AROUND) % cells.shape
        luck = random.random(around.shape[:2]) - cells[around[..., 0], around[..., 1]]
        daughters = around[np.arange(len(around)), luck.argmax(axis=1)]
        after = (counts == 3) | (cells & (counts == 2))
        ages, cells = (ages + 1) * (cells & after), after
        cells[tuple(daughters.T)] = True


def division():
    header(f"division on Life, {COLONY_STEPS} generations", "torus", "plane", "scipy, torus", "speed, torus")
    for side in (256, 1024, 2048):
        starts = [
            cavegen.simulate("division-life", width=side, height=side, edges=e, seed=1) for e in ("wrap", "plane")
        ]
        jobs = [stepped(start, COLONY_STEPS) for start in starts]
        times = best_times([*jobs, lambda seed, cells=starts[0].cells: divide_with_scipy(cells, seed)], 3)
        row(f"{side}x{side}", *map(milliseconds, times), f"{times[2] / times[0]:.1f}x")


def commands():
    header("whole process", "time", "beside importing scipy.ndimage")
    jobs = [process(sys.executable, "-m", "cavegen", "life", *command.split()) for command in COMMANDS]
    *times, peer = best_times([*jobs, process(sys.executable, "-c", "import scipy.ndimage")], 3)
    for command, seconds in zip(COMMANDS, times, strict=True):
        row(f"`cavegen life {command}`", milliseconds(seconds), f"{seconds / peer:.1f} times as long")


def main():
    if not shutil.which("bgolly"):
        sys.exit("This needs bgolly, which comes with Golly.")
    with tempfile.TemporaryDirectory() as folder, cavegen.kernel_mode("compiled"):
        stepping(Path(folder))
        files(Path(folder))
        division()
    commands()


if __name__ == "__main__":
    main()
