"""The commonest repair of a small map, in one compiled call: fill the pockets, and join all the rest.

On such a map, going from kernel to kernel in Python takes longer than the kernels do. This calls those of
`roomy_floor` and `join` back to back, and a test holds it equal to them. Whatever is rare, it leaves to them.
"""

import threading
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavegen.connect.bitmaps import Geometry
from cavegen.connect.bodies import SMALL_BODY, cover_flat, fit_flat
from cavegen.connect.buckets import Buckets, buckets_for
from cavegen.connect.labelling import QUEUE, RunTable, flip_runs, label, list_runs, number_pieces
from cavegen.connect.search import (
    FIRST_GROUP,
    Ground,
    Groups,
    Progress,
    Veins,
    close_cells,
    line_up,
    progress_for,
    search,
)
from cavegen.connect.tunnels import MANY_RUNS, Rock, dig_meetings, veins_of
from cavegen.core.grid import Grid
from cavegen.core.kernels import if_compiled, kernel, runs_compiled
from cavegen.core.kernels.words import ZERO, Int32s, Int64s, UInt32s, Words, lanes, lowest_bit, popcount

MOST_WORDS = 1 << 12  # on larger maps there is little to gain


class _Labels(NamedTuple):
    """What `Regions` allocates, with room for any map of one size."""

    starts: Words
    before: UInt32s
    labels: UInt32s
    scratch: UInt32s
    minor: Words
    runs: RunTable
    lined_up: Int32s
    areas: Int64s
    small: NDArray[np.bool_]


def joined_at_once(grid: Grid, rock: Rock, min_region: int) -> Words | None:
    """The floor of a map with no pins, after `roomy_floor` and `join`; None if there is no shortcut to it."""
    if grid.wrap or rock.passage > SMALL_BODY or rock.natural.size > MOST_WORDS or not runs_compiled():
        return None
    floor, room = np.empty(grid.word_shape, np.uint64), _room_for(grid, threading.get_ident())
    natural, allowed, veins = rock.natural.ravel(), rock.allowed.ravel(), veins_of(grid, rock)
    done = if_compiled(_fill_and_join)(natural, allowed, floor.ravel(), veins, min_region, grid.geometry, *room)
    return floor if done else None


@lru_cache(maxsize=8)
def _room_for(grid: Grid, thread: int) -> tuple[Words, _Labels, Progress, Buckets]:
    """Each thread keeps its own. Few maps touch more than a little of it."""
    size, strips = grid.height * grid.stride, (grid.height + 1 >> 1) * grid.stride
    most = grid.height * (grid.width + 1) // 2  # runs, and so regions
    labels = _Labels(
        np.empty(strips, np.uint64), np.empty(strips + 1, np.uint32), np.empty(64 * strips, np.uint32),
        np.empty(64 * strips + QUEUE, np.uint32), np.empty(size, np.uint64),
        np.empty((most, 3), np.int64), np.empty((most, 4), np.int32),
        np.empty(most, np.int64), np.empty(most, np.bool_),
    )  # fmt: skip
    return np.empty((2, size), np.uint64), labels, progress_for(grid, most), buckets_for(2 * most)


@kernel
def _fill_and_join(
    natural: Words, allowed: Words, floor: Words, veins: Veins, min_region: int, geometry: Geometry, spare: Words,
    labels: _Labels, progress: Progress, queue: Buckets,
) -> bool:  # fmt: skip
    roomy, positions, stride, passage = spare[0], spare[1], geometry[2] >> 6, veins.passage
    for i in lanes(len(roomy)):
        roomy[i] = natural[i]
    if min_region > 1:
        regions, main, runs = _survey(roomy, labels, geometry, min_region)
        if not regions or labels.small[main]:
            return False
        flip_runs(roomy, labels.runs[:runs], labels.small)
    fit_flat(roomy, positions, stride, passage)
    cover_flat(positions, floor, labels.minor, stride, passage)
    uncovered = 0
    for i in lanes(len(roomy)):
        roomy[i] &= ~floor[i]
        uncovered += popcount(roomy[i])
    for crevice in range(_survey(roomy, labels, geometry, min_region)[0] if 0 < uncovered >= min_region else 0):
        if not labels.small[crevice]:
            return False
    regions, main, runs = _survey(positions, labels, geometry, min_region)
    if regions < 2:
        return regions == 1
    word = 0
    while positions[word] == labels.minor[word]:
        word += 1
    start = 64 * word + lowest_bit(positions[word] ^ labels.minor[word]) if runs > MANY_RUNS else 0
    close_cells(progress.claims, positions, allowed, roomy, geometry)
    ground = Ground(positions.view(np.uint8), natural.view(np.uint8), veins)
    line_up(labels.runs[:runs], start, geometry, labels.lined_up)
    groups = Groups(labels.lined_up[:runs], regions - 1, main + FIRST_GROUP, labels.areas[:0])
    met = search(ground, groups, progress, queue, geometry)
    dig_meetings(
        floor.view(np.uint8), allowed.view(np.uint8), ground, progress.claims, progress.meetings[:met], geometry
    )
    return True


@kernel
def _survey(words: Words, room: _Labels, geometry: Geometry, min_region: int) -> tuple[int, int, int]:
    """List a map's minor runs, and which regions are small. Returns the regions, the main one, and the runs."""
    starts, before, labels, scratch, minor, runs, _, areas, small = room
    cells, pieces = number_pieces(words, starts, before, geometry[1], geometry[2] >> 6)
    for i in lanes(len(minor)):
        minor[i] = ZERO
    regions, main, minor_cells, count = label(words, starts, before, labels[:pieces], scratch, minor, geometry, 1)
    for region in range(regions):
        areas[region] = (region == main) * (cells - minor_cells)
    list_runs(minor, starts, before, labels, geometry, runs[:count], areas)
    for region in range(regions):
        small[region] = areas[region] < min_region
    return regions, main, count
