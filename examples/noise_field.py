"""Shapes a cave with a field from the `noise` package: winding galleries along the lines where the noise is zero.

pip install ".[noise]"
python examples/noise_field.py [SEED]
"""

import random
import sys

import numpy as np
from noise import pnoise2

import cavegen

WIDTH, HEIGHT, SCALE = 160, 100, 36
PERIOD = 256  # of the package's table of gradients

seed = sys.argv[1] if len(sys.argv) > 1 else "42"

# The package's `base` is no seed: it indexes a table unchecked, and crashes when large. So move the window instead.
chance = random.Random(seed)
left, top = chance.uniform(0, PERIOD), chance.uniform(0, PERIOD)
field = np.array([[pnoise2(left + x / SCALE, top + y / SCALE, octaves=2) for x in range(WIDTH)] for y in range(HEIGHT)])

chances = np.clip(0.3 + 2.6 * np.abs(field), 0, 1)
cavegen.generate("classic", fill=chances, seed=seed).save("noise.png")
print("Wrote noise.png")
