"""Caves a second in a batch, and cells a second in a bake, on two cores beside one. Whole commands are timed."""

import os
import sys
import tempfile

from timing import best_times, header, milliseconds, process, row

TARGET = 1.7
ONE_THREAD = os.environ | {"CAVEGEN_THREADS": "1"}  # or the one worker would use both cores
JOBS = (
    ("batch cavern --seeds 1..10000 -o {seed}.tmx", 10000, "caves"),
    ("batch cavern --seeds 1..4000 --size 400x300 -o {seed}.npy", 4000, "caves"),
    ("bake cavern --seed 1 --size 8192x16384 -o deep.npy", 8192 * 16384 / 1e6, "million cells"),
    ("bake cavern --seed 1 --size 4096x4096 -o deep.world", 4096**2 / 1e6, "million cells"),
)


def on_cores(command, workers):
    def job(seed):
        with tempfile.TemporaryDirectory() as folder:
            arguments = (*command.split(), "--workers", workers)
            process(sys.executable, "-m", "cavegen", *arguments, cwd=folder, env=ONE_THREAD)(seed)

    return job


def main():
    for warm_up in ("batch --seeds 1..9 --size 999x999", "bake --size 2048x2048 -o deep.npy"):  # fills numba's cache
        on_cores(warm_up, 1)(0)
    header("cavegen ...", "one core", "two cores", "a second on two", "ratio", "target")
    for command, amount, unit in JOBS:
        one, two = best_times([on_cores(command, workers) for workers in (1, 2)], 1)
        figures = (milliseconds(one), milliseconds(two), f"{amount / two:.3g} {unit}", f"{one / two:.2f}x")
        row(f"`{command}`", *figures, f"{TARGET}x" if unit == "caves" else "")


if __name__ == "__main__":
    main()
