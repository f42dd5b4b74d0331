"""What a cell costs under many recipes and shapes, in an endless world, and the memory of the largest map."""

import subprocess
import sys
from functools import partial

from timing import best_times, header, milliseconds, row

import cavegen

SIZES = ((81, 53), (777, 601), (2501, 1899), (31, 150_001))
RECIPES = {
    **{name: (name, {}) for name in ("classic", "cavern", "roguebasin", "halls", "brogue", "strata", "tunnels")},
    "classic, fill 0.52": ("classic", {"fill": 0.52}),
    "classic, fill 0.70": ("classic", {"fill": 0.70}),
    "cavern, passage 5": ("cavern", {"passage": 5}),
    "cavern, wrapped": ("cavern", {"edges": "wrap"}),
    "radius 10": ("cavern", {"rule": "R10,C0,M1,S221..441,B221..440,NM", "fill": 0.5, "steps": 4}),
}
LARGEST = """
import resource, sys, time, cavegen
start = time.perf_counter()
cave = cavegen.generate(sys.argv[1], width=16384, height=16384, seed=1)
cave.walls, cave.spawn, cave.exit
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20)
"""


def make(preset, fields, width, height, seed):
    return cavegen.generate(preset, width=width, height=height, seed=seed, **fields).walls


def window(preset, side, seed):
    return cavegen.World(preset, seed).window(-side // 2, -side // 2, side, side)


with cavegen.kernel_mode("compiled"):
    header("Nanoseconds a cell", *(f"{width}x{height}" for width, height in SIZES))
    for name, recipe in RECIPES.items():
        times = [best_times([partial(make, *recipe, *size)], 3)[0] / (size[0] * size[1]) for size in SIZES]
        row(name, *(f"{time * 1e9:.1f}" for time in times))

    header("4096x4096 of", "One map", "Endless world", "Ratio", "Target")
    for preset in ("classic", "cavern", "brogue"):
        whole, endless = best_times([partial(make, preset, {}, 4096, 4096), partial(window, preset, 4096)], 3)
        row(preset, milliseconds(whole), milliseconds(endless), f"{endless / whole:.1f}", 3)

header("16384x16384 with spawn and exit", "Time", "Peak memory", "Target")
for preset in ("classic", "cavern", "brogue"):
    seconds, gibibytes = map(float, subprocess.check_output([sys.executable, "-c", LARGEST, preset]).split())
    row(preset, milliseconds(seconds), f"{gibibytes:.2f} GiB", "2 GiB")
