"""What the benchmarks share: jobs that take turns, so that noise hits all alike, and Markdown tables."""

import os
import subprocess
import time

os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # a timed process needs bytecode, as an installed package has


def best_times(jobs, rounds):
    """Each job's best time in seconds. A job takes the round's number, to use as a seed."""
    best = [float("inf")] * len(jobs)
    for seed in range(rounds):
        for index, job in enumerate(jobs):
            start = time.perf_counter()
            job(seed)
            best[index] = min(best[index], time.perf_counter() - start)
    return best


def process(*command, **options):
    """A job that runs a whole process."""
    return lambda seed: subprocess.run([str(word) for word in command], check=True, capture_output=True, **options)


def milliseconds(seconds):
    return f"{seconds * 1e3:.3g} ms" if seconds < 1 else f"{seconds:.3g} s"


def header(*titles):
    print()
    row(*titles)
    row(*["---"] * len(titles))


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)
