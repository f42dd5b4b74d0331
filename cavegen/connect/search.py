"""The search for tunnels: groups of positions grow into the rock at once, cheapest step first, until they meet.

A group stops growing once it is joined to the main one, and no cell is claimed twice, so the work follows the size
of what is cut off and never exceeds that of the map. Each row starts a little later than the one before, so that on
a large map the work is a band that moves over it and stays in cache.

Cells go through the search in batches, one short loop after another, in which the CPU has almost no branch to guess.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavegen.connect.bitmaps import INDEX, Bitmap, Geometry, cell_at
from cavegen.connect.buckets import CHUNK, COSTS, Buckets, clear, pop_chunk, push
from cavegen.connect.labelling import FIRST_BIT, LENGTH, REGION, RunTable, find_root
from cavegen.core.grid import Grid
from cavegen.core.kernels import inline, itemwise, kernel
from cavegen.core.kernels.words import (
    UNSIGNED,
    Int32s,
    Int64s,
    UInt32s,
    Words,
    is_compiled,
    lanes,
    unchecked,
    unpack_rows,
)

Sides = tuple[int, int, int, int]

SWEEP_WIDTH = 2048  # on a map this wide or wider, each row starts one unit of cost after the last
VEINS = 128  # the side of the tile of noise that veins are read from
LONGEST_STRAIGHT = 3  # steps; each one more costs BEND
BEND = 60

# A cell's claim is the number of its group. Cells are numbered row by row, with a rim all round the map.
UNCLAIMED, CLOSED, FIRST_GROUP = range(3)  # closed are the rim, what may not be dug, and positions that do not grow
GROUP_BITS = 28  # above them, a claim to rock holds ROCK plus the direction that led there: right, left, down or up
GROUP, ROCK = (1 << GROUP_BITS) - 1, 4
# An item of a batch or of the queue is a cell times 32, plus a heading: a direction, plus 4 for each repeat of it.
AT_REST = 16  # the heading of a position
BATCH = CHUNK  # it must hold a chunk of the queue
CELL, SIZE, OWNER, DUE = range(4)  # of a run that is lined up: its first cell, length, group, and the cost of its turn


class Veins(NamedTuple):
    """How the rock steers a body."""

    noise: NDArray[np.int8]  # a tile, VEINS a side
    hardness: NDArray[np.int8]  # another, which is soft where the noise is near zero
    x: int  # where the map starts on them
    y: int
    passage: int
    turns: Int32s  # see `turns_for`


class Ground(NamedTuple):
    """The map that is searched."""

    positions: Bitmap  # where a body fits already
    hollow: Bitmap  # cells that cost next to nothing to cross
    veins: Veins


class Groups(NamedTuple):
    """What is to be joined. A region's group is its number plus FIRST_GROUP."""

    runs: Int32s  # their positions, as `line_up` gives them
    apart: int  # how many must be joined to the main group
    main: int  # the group that all must reach
    goals: Int64s  # if given, each region reaches it at one cell alone, and meets no other


class Progress(NamedTuple):
    """What the search fills in."""

    claims: Int32s
    parents: UInt32s  # union-find over the groups
    meetings: Int32s  # each time that two groups met, the cell on either side
    batch: Int64s
    reached: Int64s  # the rock that a batch claimed: its cell times 128, the heading before times 4, and the direction


@lru_cache(maxsize=32)
def turns_for(pitch: int, passage: int) -> Int32s:
    """Four numbers for each heading and next direction.

    They are the new heading, the cost of going straight, and the bits from a body to each end of its leading side.
    """
    right, down, turns = passage - 1, (passage - 1) * pitch, []
    for heading in range(32):
        for direction, ends in enumerate(((right, right + down), (0, down), (down, down + right), (0, right))):
            repeats = min((heading >> 2) + 1, LONGEST_STRAIGHT) if heading < AT_REST and heading & 3 == direction else 0
            turns += [4 * repeats + direction, BEND * (repeats == LONGEST_STRAIGHT), *ends]
    return np.array(turns, np.int32)


def progress_for(grid: Grid, groups: int) -> Progress:
    """Room for a search that joins so many groups to the main one. The caller sets the claims that are closed."""
    return Progress(
        np.empty((grid.height + 2) * (grid.width + 1), np.int32), np.empty(FIRST_GROUP + groups + 1, np.uint32),
        np.empty((groups, 2), np.int32), np.empty(BATCH, np.int64), np.empty(4 * BATCH + 1, np.int64),
    )  # fmt: skip


@inline
def cell_of(bit: int, geometry: Geometry) -> int:
    """The number of the cell at a bit of a packed map."""
    width, _, pitch, _ = geometry
    return bit + width + 1 - (bit & UNSIGNED) // (pitch & INDEX) * (pitch - width - 1)


@inline
def sides_of(cell: int, geometry: Geometry) -> Sides:
    """The cells in each direction from one."""
    width, height, _, wrap = geometry
    right, left, down, up = cell + 1, cell - 1, cell + width + 1, cell - width - 1
    if wrap:
        y, x = divmod(up, width + 1)
        right, left = right - (x == width - 1) * width, left + (x == 0) * width
        down, up = x + width + 1 if y == height - 1 else down, up + (y == 0) * height * (width + 1)
    return right, left, down, up


@itemwise
def line_up(runs: RunTable, start: int, geometry: Geometry, lined_up: Int32s) -> None:
    """Order runs outward from the bit `start`. The earlier of two that are as far goes first."""
    bits_per_cost, after, due = geometry[2] * (SWEEP_WIDTH // geometry[0] or 1), 0, 0
    while after < len(runs) and runs[after, FIRST_BIT] < start:
        after += 1
    before = after - 1
    for turn in range(len(runs)):
        if before >= 0 and (after == len(runs) or runs[before, FIRST_BIT] + runs[after, FIRST_BIT] >= 2 * start):
            run, before = before & INDEX, before - 1
        else:
            run, after = after & INDEX, after + 1
        bit = runs[run, FIRST_BIT]
        if abs(bit - start) >= (due + 1) * bits_per_cost:
            due = abs(bit - start) // bits_per_cost
        lined_up[turn, CELL], lined_up[turn, SIZE] = cell_of(bit, geometry), runs[run, LENGTH]
        lined_up[turn, OWNER], lined_up[turn, DUE] = runs[run, REGION] + FIRST_GROUP, due


@kernel
def close_cells(claims: Int32s, positions: Words, allowed: Words, spare: Words, geometry: Geometry) -> None:
    """Set the claims that a search starts from, as many rows at a time as `spare` holds."""
    row, stride = geometry[0] + 1, geometry[2] >> 6
    for first in range(0, len(positions), len(spare)):
        own, free = positions[first : first + len(spare)], allowed[first:]
        for i in lanes(len(own)):
            spare[i] = own[i] | ~free[i]
        unpack_rows(spare[: len(own)], stride, claims[(first // stride + 1) * row :], row, 0)
    for i in lanes(row):
        claims[i] = claims[-row:][i] = CLOSED


@itemwise
def search(ground: Ground, groups: Groups, progress: Progress, queue: Buckets, geometry: Geometry) -> int:
    """Returns how many meetings there were; -1 if the queue ran out of room."""
    clear(queue)
    _begin(groups, progress)
    tops, runs, apart = queue.tops, groups.runs, groups.apart
    met = cost = busy_at = run = begun = 0
    while met < apart and (run < len(runs) or cost < busy_at + COSTS):
        if tops[cost & COSTS - 1]:
            size = _batch_from_queue(progress, queue, cost, groups.main)
        elif run < len(runs) and runs[run, DUE] <= cost:
            size, run, begun = _batch_from_runs(progress, groups, geometry[0] + 1, cost, run, begun)
        else:
            cost += 1
            continue
        if size:
            size, met = _grow(ground, groups, progress, geometry, size, met)
            if size and not _enqueue(ground, queue, geometry, progress.reached, size, cost):
                return -1
            busy_at = cost
    return met


@inline
def _begin(groups: Groups, progress: Progress) -> None:
    """Each group stands alone, and claims its runs."""
    runs, claims, eager = groups.runs, unchecked(progress.claims), is_compiled()
    for group in range(FIRST_GROUP + groups.apart + 1):
        progress.parents[group] = group
    for run in range(len(runs)):
        first, group = runs[run, CELL], runs[run, OWNER]
        last = first + runs[run, SIZE] - 1
        while eager and first <= last:  # eight cells a turn, so that the CPU guesses right where most runs end
            for cell in range(8):
                claims[min(first + cell, last)] = group
            first += 8
        for cell in range(first, last + 1):
            claims[cell] = group


@inline
def _batch_from_queue(progress: Progress, queue: Buckets, cost: int, main: int) -> int:
    """Fill the batch with rock that is due, less most of that whose group has stopped. Returns the batch's size."""
    claims, parents, batch = unchecked(progress.claims), unchecked(progress.parents), unchecked(progress.batch)
    pool, size = unchecked(queue.pool), 0
    for place in pop_chunk(queue.tops, pool, cost):
        batch[size] = item = pool[place]
        size += parents[parents[claims[item >> 5] & GROUP]] != main
    return size


@inline
def _batch_from_runs(
    progress: Progress, groups: Groups, row: int, cost: int, first_run: int, begun: int
) -> tuple[int, int, int]:
    """Fill the batch with the shores of the runs that are due. So many cells of the first are `begun`.

    Returns the batch's size, and the next `first_run` and `begun`.
    """
    claims, parents, batch = unchecked(progress.claims), unchecked(progress.parents), unchecked(progress.batch)
    runs, main, size = groups.runs, groups.main, 0
    for run in range(first_run & INDEX, len(runs)):
        if runs[run, DUE] > cost:
            return size, run, 0
        first, own = runs[run, CELL], runs[run, OWNER]
        if parents[own] != main:
            last = first + runs[run, SIZE] - 1
            for cell in range(first + begun, last + 1):
                if size == BATCH:
                    return size, run, cell - first
                batch[size] = 32 * cell + AT_REST
                size += (claims[cell - row] != own) | (claims[cell + row] != own) | (cell == first) | (cell == last)
        begun = 0
    return size, len(runs), 0


@inline
def _grow(
    ground: Ground, groups: Groups, progress: Progress, geometry: Geometry, size: int, met: int
) -> tuple[int, int]:
    """Claim the rock round each cell of the batch. Returns how many cells were reached, and the new `met`."""
    claims, parents, batch = unchecked(progress.claims), unchecked(progress.parents), unchecked(progress.batch)
    reached, main = unchecked(progress.reached), groups.main
    row, wrap, eager, count = geometry[0] + 1, geometry[3], is_compiled(), 0
    for place in range(size):
        cell, heading = batch[place] >> 5, batch[place] & 31
        group = parents[claims[cell] & GROUP] & GROUP
        if parents[group] != group:
            group = find_root(parents, claims[cell] & GROUP)
        if group == main:
            continue
        sides = sides_of(cell, geometry) if wrap else (cell + 1, cell - 1, cell + row, cell - row)
        parents[UNCLAIMED] = group
        if (
            parents[claims[sides[0]] & GROUP] != group
            or parents[claims[sides[1]] & GROUP] != group
            or parents[claims[sides[2]] & GROUP] != group
            or parents[claims[sides[3]] & GROUP] != group
        ):
            sides, met = _meet(ground, groups, progress, geometry, cell, heading, sides, group, met)
        direction = 0
        for side in sides:
            claim = claims[side]
            if eager or claim == UNCLAIMED:  # compiled, writing in vain is quicker than asking
                claims[side] = claim | (claim == UNCLAIMED) * (group + (ROCK + direction << GROUP_BITS))
                reached[count] = 128 * side + 4 * heading + direction
                count += claim == UNCLAIMED
            direction += 1  # noqa: SIM113 - enumerate would not be unrolled
    return count, met


@kernel
def _meet(
    ground: Ground, groups: Groups, progress: Progress, geometry: Geometry, cell: int, heading: int,
    sides: Sides, group: int, met: int,
) -> tuple[Sides, int]:  # fmt: skip
    """Join the groups beside a cell. Returns the sides on which it may still grow, and the new `met`.

    It stops at the main group. The cell itself, which is claimed already, stands for the sides that come after.
    """
    claims, parents, goals = unchecked(progress.claims), unchecked(progress.parents), groups.goals
    for direction in range(4):
        side = sides[direction]
        other = claims[side] & GROUP
        if len(goals):
            other = groups.main if side == goals[group - FIRST_GROUP] and heading != AT_REST else group
        elif other == CLOSED:
            y, x = divmod(side, geometry[0] + 1)
            other = groups.main if cell_at(ground.positions, geometry, x, y - 1) else group
        else:
            other = find_root(parents, other or group)
        if other != group:
            progress.meetings[met, 0], progress.meetings[met, 1], parents[group] = cell, side, other
            group, met = other, met + 1
            if group == groups.main:
                right, left, down, _ = sides
                return (right, left if direction > 1 else cell, down if direction > 2 else cell, cell), met
    return sides, met


@inline
def _enqueue(ground: Ground, queue: Buckets, geometry: Geometry, reached: Int64s, count: int, cost: int) -> bool:
    """Queue the cells that were reached. Returns whether there was room.

    Moving a body into a cell costs the rock along its leading side, times how hard it is there.
    """
    _, hollow, (_, tile, vein_x, vein_y, passage, turns) = ground
    hollow, tile, turns, reached = unchecked(hollow), unchecked(tile), unchecked(turns), unchecked(reached)
    row, pitch, two_ends = geometry[0] + 1 & INDEX, geometry[2], passage <= 2 and not geometry[3]
    tops, pool = unchecked(queue.tops), unchecked(queue.pool)
    for place in range(count):
        cell, turn = reached[place] >> 7, 4 * (reached[place] & 127)
        y, x = divmod(cell - row & INDEX, row)
        hardness = tile[(y + vein_y) % VEINS * VEINS + (x + vein_x) % VEINS] + turns[turn + 1]
        if two_ends:  # they are all that the side has
            first, last = y * pitch + x + turns[turn + 2], y * pitch + x + turns[turn + 3]
            solid = 2 - (hollow[first >> 3] >> (first & 7) & 1)
            step = hardness * (solid - (hollow[last >> 3] >> (last & 7) & 1)) >> 1
        else:
            step = hardness * _rock_ahead(hollow, geometry, passage, x, y, turns[turn] & 3) // passage
        if not push(tops, pool, len(queue.pool), cost + 1 + step, 32 * cell + turns[turn]):
            return False
    return True


@inline
def _rock_ahead(hollow: Bitmap, geometry: Geometry, passage: int, x: int, y: int, direction: int) -> int:
    """How many cells are rock on the leading side of a body."""
    width, height, pitch, _ = geometry
    x, y, solid = x + (direction == 0) * (passage - 1), y + (direction == 2) * (passage - 1), passage
    for _ in range(passage):
        x, y = x - width if x >= width else x, y - height if y >= height else y
        solid -= hollow[y * pitch + x >> 3] >> (x & 7) & 1
        x, y = x + (direction >> 1), y + (direction < 2)
    return solid
