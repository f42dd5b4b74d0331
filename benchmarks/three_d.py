"""The classic job in 3D beside scipy.ndimage with cc3d, and the time that each export takes."""

import tempfile
from functools import partial
from pathlib import Path

import cc3d
import numpy as np
from scipy import ndimage
from timing import best_times, header, milliseconds, row

import cavegen

FILL, STEPS = 0.5, 5  # with limits 14 and 13: a majority vote in each 3x3x3 block


def with_cavegen(side, seed):
    sides = {"width": side, "height": side, "depth": side}
    rule = {"fill": FILL, "birth_limit": 14, "death_limit": 13, "steps": STEPS}
    return cavegen.generate("caverns-3d", seed=seed, passage=1, border=0, **sides, **rule).walls


def scipy_counts(walls):
    return ndimage.convolve(walls, np.ones((3, 3, 3), np.uint8), mode="constant", cval=1)


def numpy_counts(walls):
    padded = np.pad(walls, 1, constant_values=1)
    layers = padded[:-2] + padded[1:-1] + padded[2:]
    rows = layers[:, :-2] + layers[:, 1:-1] + layers[:, 2:]
    return rows[..., :-2] + rows[..., 1:-1] + rows[..., 2:]


def finish(counts, walls):
    for _ in range(STEPS):
        walls = counts(walls.view(np.uint8)) >= 14
    labels = cc3d.connected_components(~walls, connectivity=6)
    return labels != 1 + int(np.bincount(labels.ravel())[1:].argmax())


def with_peer(counts, side, seed):
    return finish(counts, np.random.default_rng(seed).random((side,) * 3, np.float32) < FILL)


def check_that_the_jobs_agree():
    first = cavegen.stages("caverns-3d", width=48, height=48, depth=48, fill=FILL, seed=0)[0]
    for counts in (scipy_counts, numpy_counts):
        assert np.array_equal(finish(counts, first), with_cavegen(48, 0))


def main():
    check_that_the_jobs_agree()
    header("size", "cavegen", "scipy.ndimage + cc3d", "ratio", "numpy + cc3d", "ratio")
    for side, rounds in ((64, 20), (128, 5), (256, 3)):
        peers = [partial(with_peer, counts, side) for counts in (scipy_counts, numpy_counts)]
        ours, *others = best_times([partial(with_cavegen, side), *peers], rounds)
        cells = [cell for seconds in others for cell in (milliseconds(seconds), f"{seconds / ours:.0f}x")]
        row(f"{side}x{side}x{side}", milliseconds(ours), *cells)

    suffixes = (".npy", ".vox", ".glb", ".png")
    header("saving caverns-3d", *suffixes)
    with tempfile.TemporaryDirectory() as folder:
        for width, height, depth in ((96, 96, 48), (256, 256, 256)):
            cave = cavegen.generate("caverns-3d", width=width, height=height, depth=depth, seed=1)
            jobs = [lambda _, cave=cave, suffix=suffix: cave.save(Path(folder, "cave" + suffix)) for suffix in suffixes]
            row(f"{width}x{height}x{depth}", *map(milliseconds, best_times(jobs, 2)))


if __name__ == "__main__":
    with cavegen.kernel_mode("compiled"):
        main()
