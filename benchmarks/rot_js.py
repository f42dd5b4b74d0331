"""Generating and connecting a 256x256 cave, beside rot.js. It needs Node.js, and fetches rot-js with npm."""

import subprocess
import tempfile

from timing import best_times, header, milliseconds, row

import cavegen

SIZE, ROUNDS = 256, 5
THEIRS = f"""
const ROT = require("rot-js");
let best = Infinity;
for (let seed = 1; seed <= {ROUNDS}; seed++) {{
    const start = performance.now();
    ROT.RNG.setSeed(seed);
    const map = new ROT.Map.Cellular({SIZE}, {SIZE});
    map.randomize(0.45);
    for (let step = 0; step < 5; step++) map.create();
    map.connect(null, 0);
    best = Math.min(best, performance.now() - start);
}}
console.log(best / 1000);
"""


def ours(seed):
    """The same rule and edges, and like rot.js it joins every pocket."""
    return cavegen.generate("classic", width=SIZE, height=SIZE, edges="dead", passage=1, min_region=1, seed=seed).walls


with tempfile.TemporaryDirectory() as folder:
    subprocess.run(["npm", "install", "--prefix", folder, "rot-js"], check=True, capture_output=True)
    theirs = float(subprocess.check_output(["node", "-e", THEIRS], cwd=folder))
with cavegen.kernel_mode("compiled"):
    (time,) = best_times([ours], ROUNDS + 1)
header("Generate and connect", "rot.js", "cavegen", "Ratio", "Target")
row(f"{SIZE}x{SIZE}", milliseconds(theirs), milliseconds(time), f"{theirs / time:.0f}", 1000)
