"""Finds the places where a short tunnel would save the most walking."""

import numpy as np
from numpy.typing import NDArray

from cavegen.automaton.grid import Grid, Point
from cavegen.connect.walking import distances_from
from cavegen.kernels.words import Words

LONGEST_GAP = 14  # cells of rock that a shortcut may cross
LEAST_DETOUR = 3  # the way round must be this many times as long as the way through


def shortcuts(
    grid: Grid, positions: Words, allowed: Words, origin: Point, passage: int, most: int
) -> NDArray[np.int64]:
    """Up to `most` pairs of positions' bits, best first and well apart, that face each other across rock.

    The walk between two positions is at least the difference of their distances from `origin`, so one walk rates all.
    """
    distance = distances_from(grid, positions, origin)
    stops = grid.unpack(positions | ~allowed)
    found = []
    for field, ends, steps in ((distance, stops, (grid.pitch, 1)), (distance.T, stops.T, (1, grid.pitch))):
        edge = np.diff(ends.view(np.int8), axis=1)
        line, place = np.nonzero(edge)
        across = (line[:-1] == line[1:]) & (edge[line[:-1], place[:-1]] < 0)
        line, near, far = line[:-1][across], place[:-1][across], place[1:][across] + 1
        before, after, gap = field[line, near], field[line, far], far - near
        saved = np.abs(after - before).astype(np.int64) - gap
        good = (np.minimum(before, after) >= 0) & (gap <= LONGEST_GAP + passage) & (saved >= LEAST_DETOUR * gap)
        bits = [line * steps[0] + end * steps[1] for end in (near, far)]
        found.append(np.stack([saved * 16 // (gap + 4), *bits, before, after], axis=1)[good])
    candidates = np.concatenate(found)
    return _spaced(grid, candidates[np.argsort(-candidates[:, 0], kind="stable")], 2 * (LONGEST_GAP + passage), most)


def _spaced(grid: Grid, candidates: NDArray[np.int64], spacing: int, most: int) -> NDArray[np.int64]:
    """The best candidates, no two of them in the same or neighbouring squares of `spacing` cells."""
    y, x = np.divmod(candidates[:, 1], grid.pitch)
    best_of_square = np.sort(np.unique(y // spacing * grid.width + x // spacing, return_index=True)[1])
    taken: set[tuple[int, int]] = set()
    chosen: list[int] = []
    for index in best_of_square.tolist():
        column, row = int(x[index]) // spacing, int(y[index]) // spacing
        if len(chosen) < most and (column, row) not in taken:
            chosen.append(index)
            taken.update((column + dx, row + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1))
    return candidates[chosen, 1:3]
