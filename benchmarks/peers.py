"""The speed baseline: the classic cave job as a skilled user writes it with other libraries.

Each pipeline fills a square map at random, runs B5678/S45678 with walls outside the map, and keeps
the largest 4-connected region of floor. Each returns bool[y, x], True for wall.
"""

import cc3d
import cv2
import numpy as np
from scipy import ndimage

FILL = 0.45
STEPS = 5


def random_walls(size: int, seed: int) -> np.ndarray:
    noise = np.random.default_rng(seed).random((size, size), dtype=np.float32)
    return (noise < FILL).view(np.uint8)


def all_but_largest(labels: np.ndarray, areas: np.ndarray) -> np.ndarray:
    return labels != 1 + int(areas[1:].argmax())


def with_opencv(size: int, seed: int) -> np.ndarray:
    floor = 1 - random_walls(size, seed)
    for _ in range(STEPS):
        # The rule is a majority vote over the 3x3 block; the zero border counts as wall.
        votes = cv2.boxFilter(floor, -1, (3, 3), normalize=False, borderType=cv2.BORDER_CONSTANT)
        floor = cv2.threshold(votes, 4, 1, cv2.THRESH_BINARY)[1]
    _, labels, stats, _ = cv2.connectedComponentsWithStats(floor, connectivity=4)
    return all_but_largest(labels, stats[:, cv2.CC_STAT_AREA])


def with_numpy_cc3d(size: int, seed: int) -> np.ndarray:
    padded = np.pad(random_walls(size, seed), 1, constant_values=1)
    for _ in range(STEPS):
        rows = padded[:, :-2] + padded[:, 1:-1] + padded[:, 2:]
        padded[1:-1, 1:-1] = rows[:-2] + rows[1:-1] + rows[2:] >= 5
    labels = cc3d.connected_components(padded[1:-1, 1:-1] == 0, connectivity=4)
    return all_but_largest(labels, np.bincount(labels.ravel()))


def with_scipy(size: int, seed: int) -> np.ndarray:
    walls = random_walls(size, seed)
    block = np.ones((3, 3), np.uint8)
    for _ in range(STEPS):
        walls = (ndimage.convolve(walls, block, mode="constant", cval=1) >= 5).view(np.uint8)
    labels, _ = ndimage.label(walls == 0)
    return all_but_largest(labels, np.bincount(labels.ravel()))


PIPELINES = {"OpenCV": with_opencv, "numpy + cc3d": with_numpy_cc3d, "scipy.ndimage": with_scipy}
