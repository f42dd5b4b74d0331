"""Making caves, beside the fastest pipelines of peers.py. With --chart, it also redraws the chart of the docs."""

import os
import sys
from functools import partial
from pathlib import Path

from peers import PIPELINES
from timing import best_times, header, milliseconds, row

import cavegen

ROUNDS = {64: 400, 256: 150, 1024: 20, 4096: 3}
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


def measure(size):
    """The peers' times, and each job's on one thread, on all, and in a loop of its own.

    A job takes turns with the peers, so it always starts with their data in the CPU's caches, not its own.
    """
    peers, ours = [partial(pipeline, size) for pipeline in PIPELINES.values()], {}
    fastest = [float("inf")] * len(peers)
    for name, (job, _) in JOBS.items():
        ours[name] = []
        for threads in ("1", ""):
            os.environ["CAVEGEN_THREADS"] = threads
            *theirs, time = best_times([*peers, partial(job, size)], ROUNDS[size])
            fastest = list(map(min, fastest, theirs))
            ours[name].append(time)
        ours[name] += best_times([partial(job, size)], ROUNDS[size])
    return dict(zip(PIPELINES, fastest, strict=True)), ours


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
    header("Job", "Size", "One thread", "All threads", "In a loop", "Times the best peer", "Target")
    for name, (_, targets) in JOBS.items():
        for size, (peers, ours) in results.items():
            ratios = ", ".join(f"{min(peers.values()) / time:.1f}" for time in ours[name])
            row(name, f"{size}x{size}", *map(milliseconds, ours[name]), ratios, targets.get(size, ""))
    if "--chart" in sys.argv:
        draw_chart(results)
