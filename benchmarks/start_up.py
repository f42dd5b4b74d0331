"""Whole processes: the default cave, beside a process that only imports numpy and scipy.ndimage."""

import os
import sys
import tempfile
from pathlib import Path

from timing import best_times, header, milliseconds, process, row

CAVEGEN = Path(sys.executable).with_name("cavegen")

with tempfile.TemporaryDirectory() as folder:

    def first_run(*arguments):
        """With a compile cache of its own, as just after installing."""
        return lambda seed: process(
            CAVEGEN, *arguments, env=os.environ | {"NUMBA_CACHE_DIR": tempfile.mkdtemp(dir=folder)}
        )(seed)

    jobs = {
        "import numpy, scipy.ndimage": (process(sys.executable, "-c", "import numpy, scipy.ndimage"), ""),
        "cavegen --help": (process(CAVEGEN, "--help"), 0.5),
        "cavegen generate": (process(CAVEGEN, "generate"), 1),
        "cavegen generate, first run": (first_run("generate"), 1),
        "cavegen generate -o cave.png": (process(CAVEGEN, "generate", "-o", f"{folder}/cave.png"), ""),
        "cavegen generate -o cave.tmx": (process(CAVEGEN, "generate", "-o", f"{folder}/cave.tmx"), ""),
        "cavegen generate --size 400x300": (process(CAVEGEN, "generate", "--size", "400x300"), ""),
        "cavegen generate --size 2000x2000": (process(CAVEGEN, "generate", "--size", "2000x2000"), ""),
    }
    times = best_times([job for job, _ in jobs.values()], 10)
    header("Process", "Time", "Share of the first", "Target")
    for (name, (_, target)), time in zip(jobs.items(), times, strict=True):
        row(f"`{name}`", milliseconds(time), f"{time / times[0]:.2f}", target)
    (time,) = best_times([first_run("generate", "--size", "2000x2000")], 1)
    row("`cavegen generate --size 2000x2000`, first run", milliseconds(time), f"{time / times[0]:.0f}", "")
