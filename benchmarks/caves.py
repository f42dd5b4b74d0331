"""Making caves, beside the fastest pipelines of peers.py. With --chart, it also redraws the chart of the docs."""

import os
import sys
from functools import partial
from pathlib import Path

from peers import PIPELINES
from timing import best_times, header, milliseconds, row

import cavegen

ROUNDS = {64: 400, 256: 150, 1024: 25, 4096: 5}
CHART = Path(__file__).resolve().parents[1] / "docs/images/speed.png"


def classic(size, seed):
    return cavegen.generate("classic", width=size, height=size, connect="largest", passage=1, seed=seed)


def tunnels(size, seed):
    return cavegen.generate("classic", width=size, height=size, seed=seed)


def walls(make, size, seed):
    return make(size, seed).walls


def with_ends(make, size, seed):
    cave = make(size, seed)
    return cave.walls, cave.spawn, cave.exit


JOBS = {
    "classic job": (partial(walls, classic), {64: 3, 256: 8, 1024: 15, 4096: 15}),
    "classic job, spawn and exit": (partial(with_ends, classic), {}),
    "tunnels, passage 2": (partial(walls, tunnels), {256: 3, 1024: 3, 4096: 3}),
    "tunnels, passage 2, spawn and exit": (partial(with_ends, tunnels), {256: 1, 1024: 1, 4096: 1}),
}


def on_threads(threads, job, size, seed):
    os.environ["CAVEGEN_THREADS"] = threads
    job(size, seed)


def measure(size):
    """The peers' times, and each job's on one thread and on all. All take turns in one run."""
    peers = [partial(pipeline, size) for pipeline in PIPELINES.values()]
    ours = [partial(on_threads, threads, job, size) for job, _ in JOBS.values() for threads in ("1", "")]
    times = best_times(peers + ours, ROUNDS[size])
    pairs = zip(times[len(peers) :: 2], times[len(peers) + 1 :: 2], strict=True)
    return dict(zip(PIPELINES, times, strict=False)), dict(zip(JOBS, pairs, strict=True))


def draw_chart(results):
    from matplotlib.figure import Figure

    figure = Figure((10, 2.3), dpi=110, layout="constrained")
    for axes, (size, (peers, ours)) in zip(figure.subplots(1, 4, sharey=True), results.items(), strict=True):
        times = {"cavegen": ours["classic job"][1], **peers}
        bars = axes.barh(list(times), list(times.values()), color=["#e8890c", *["#9aa0ab"] * len(peers)])
        axes.bar_label(bars, [milliseconds(time) for time in times.values()], padding=3)
        axes.set(title=f"{size}x{size}", xticks=[], xlim=(0, 1.45 * max(times.values())), ylim=(len(peers) + 0.6, -0.6))
        axes.spines[["top", "right", "bottom"]].set_visible(False)
        axes.tick_params(length=0)
    figure.savefig(CHART)


if __name__ == "__main__":
    with cavegen.kernel_mode("compiled"):
        results = {size: measure(size) for size in ROUNDS}
    header("Size", *PIPELINES)
    for size, (peers, _) in results.items():
        row(f"{size}x{size}", *map(milliseconds, peers.values()))
    header("Job", "Size", "One thread", "All threads", "Times the best peer: one, all", "Target")
    for name, (_, targets) in JOBS.items():
        for size, (peers, ours) in results.items():
            ratios = ", ".join(f"{min(peers.values()) / time:.1f}" for time in ours[name])
            row(name, f"{size}x{size}", *map(milliseconds, ours[name]), ratios, targets.get(size, ""))
    if "--chart" in sys.argv:
        draw_chart(results)
