"""Life on the unbounded plane, beside Golly's QuickLife. Run: python benchmarks/life.py

Both sides are timed on stepping alone: bgolly's time to start and to read the file is taken off.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from timing import best_times, header, milliseconds, process, row

import cavegen

ROUNDS = 7
JOBS = [
    ("2048x2048 soup, fill 0.35", cavegen.simulate("life", width=2048, height=2048, edges="plane", seed=1), 1000),
    ("Gosper gun", cavegen.simulate("gosper-gun"), 20_000),
    ("acorn", cavegen.simulate("acorn"), 5206),
]


def ours(start, steps, threads):
    def job(seed):
        os.environ["CAVEGEN_THREADS"] = threads
        simulation = start.copy()
        simulation.step(steps)
        return simulation

    return job


def compare(name, start, steps, folder):
    source, result = folder / "start.rle", folder / "end.rle"
    start.save(source)
    golly = ("bgolly", "-a", "QuickLife", "-q", "-q", "-m")
    process(*golly, steps, "-o", result, source)(0)
    if not (cavegen.simulate(result).cells == ours(start, steps, "")(0).cells).all():
        sys.exit(f"{name}: cavegen and Golly disagree")
    jobs = [ours(start, steps, ""), ours(start, steps, "1"), process(*golly, steps, source), process(*golly, 0, source)]
    threaded, single, whole, loading = best_times(jobs, ROUNDS)
    peer = whole - loading
    times = map(milliseconds, (threaded, single, peer))
    row(name, f"{steps:,}", *times, f"{peer / threaded:.1f}x", f"{peer / single:.1f}x")


def main():
    if not shutil.which("bgolly"):
        sys.exit("This needs bgolly, which comes with Golly.")
    header("pattern", "generations", "cavegen", "one thread", "QuickLife", "speed", "speed, one thread")
    with tempfile.TemporaryDirectory() as folder, cavegen.kernel_mode("compiled"):
        for job in JOBS:
            compare(*job, Path(folder))


if __name__ == "__main__":
    main()
