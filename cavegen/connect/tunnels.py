"""Digs tunnels between positions, along the soft veins of the rock, so that they wander as if water had cut them.

Each search grows outward from one group of regions, cheapest step first, until it meets another. The smallest groups
go first and the main region never searches, so the work follows the size of what is cut off, not of the map.
A large group does not search from all its runs at once, which would repeat that work at every merger. It goes round
them in batches, and takes the first tunnel that is no dearer than its others have been.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavegen.automaton.noise import UNIT, fractal_noise
from cavegen.connect.bitmaps import Geometry, bit_at, bitmap, cell_at, clear_bit, dig_body, get_bit, set_bit
from cavegen.connect.regions import FIRST_BIT, LENGTH, REGION, Regions, Runs, find_root, run_at
from cavegen.kernels import choose, inline, itemwise, kernel, kernel_mode
from cavegen.kernels.words import Words

Table = NDArray[np.int32]
X, Y, PARENT, NEXT, HEADING = range(5)  # the columns of a search's nodes
TAIL, SIZE, BUDGET = range(3)  # the columns of a group: its ring of runs, their number, and what it may spend
COSTS = 128  # more than any one step costs, so a ring of this many buckets is the priority queue
VEINS = 128  # the side of the tile of noise that veins are read from
SOFTEST, HARDEST = 4, 36
LONGEST_STRAIGHT = 3  # steps; each one more costs BEND
BEND = 60
SWELL = 6  # a long tunnel is wider where the noise is above this
BATCH, FEW_RUNS = 24, 1024  # of more than a few runs, a search starts from one batch at a time
FIRST_BUDGET, UNLIMITED = 24, 1 << 40
NOTHING, FULL = -1, -2


class Rock(NamedTuple):
    """What tunnels are dug through. They keep to the `allowed` positions, which must be one region."""

    natural: Words  # floor that costs next to nothing to cross
    allowed: Words
    passage: int
    key: np.uint64
    x: int = 0  # where the map lies in an endless world, so that the veins of all chunks agree
    y: int = 0


def join(regions: Regions, floor: Words, rock: Rock) -> None:
    """Dig bodies into `floor` until the regions of positions are one."""
    if regions.count > 1:
        runs = regions.minor_runs
        parents = np.arange(regions.count, dtype=np.uint32)
        groups, chain = np.zeros((regions.count, 3), np.int64), np.empty(len(runs), np.int64)
        choose(_chain_runs, len(runs))(runs, chain, groups)
        work = choose(_join_groups, 2000 * regions.count + 40 * len(runs))
        _with_room(work, regions, floor, rock, runs, chain, parents, groups, regions.main)


def bridge(regions: Regions, floor: Words, rock: Rock, pairs: Runs) -> None:
    """Dig a tunnel for each pair of positions' bits. Allowed places that are not positions must lie between them."""
    runs = np.stack([pairs[:, 0], np.ones(len(pairs), np.int64), pairs[:, 1]], axis=1)
    chain, parents = np.zeros(len(runs), np.int64), np.zeros(1, np.uint32)
    _with_room(choose(_bridge_pairs, 3000 * len(runs)), regions, floor, rock, runs, chain, parents)


def _with_room(work: Any, regions: Regions, floor: Words, rock: Rock, *rest: Any) -> None:
    """Run a digging kernel, and resume it with more nodes whenever a search runs out of them."""
    # With a passage of 1 the positions are the floor itself, which is about to change.
    positions = regions.words.copy() if regions.words is floor else regions.words
    maps = (bitmap(floor), bitmap(rock.natural | floor), bitmap(rock.allowed.copy()), bitmap(positions))
    shift_y, shift_x = divmod(int(rock.key), VEINS)
    veins = (_veins(), (shift_x + rock.x) % VEINS, (shift_y + rock.y) % VEINS, rock.passage)
    numbering = (regions.starts, regions.before, regions.labels)
    buckets, room = np.empty(COSTS, np.int32), 1 << 12
    while not work(maps, regions.grid.geometry, veins, numbering, np.empty((room, 5), np.int32), buckets, *rest):
        room *= 4


@cache
def _veins() -> NDArray[np.int8]:
    """A tile of smooth noise, from about -30 to 30. Rock is softest along the winding lines where it is zero."""
    with kernel_mode("plain"):
        noise = fractal_noise(np.uint64(1), (VEINS, VEINS), (9, 9), 2, tile=(VEINS, VEINS))
    return (noise * 80 // UNIT).astype(np.int8).ravel()


@inline
def _vein_at(veins: Any, x: int, y: int) -> int:
    tile, shift_x, shift_y, _ = veins
    return int(tile[((y + shift_y) & (VEINS - 1)) * VEINS + ((x + shift_x) & (VEINS - 1))])


@itemwise
def _chain_runs(runs: Runs, chain: Runs, groups: Runs) -> None:
    for run in range(len(runs)):
        region = runs[run, REGION]
        tail = groups[region, TAIL] if groups[region, SIZE] else run
        chain[run] = run
        chain[run], chain[tail] = chain[tail], run
        groups[region, TAIL], groups[region, BUDGET] = run, FIRST_BUDGET
        groups[region, SIZE] += 1


@itemwise
def _join_groups(
    maps: Any, geometry: Geometry, veins: Any, numbering: Any, nodes: Table, buckets: Table,
    runs: Runs, chain: Runs, parents: Any, groups: Runs, main: int,
) -> bool:  # fmt: skip
    batch = BATCH if len(runs) > FEW_RUNS else FEW_RUNS
    largest, waiting = 4, True
    while waiting:
        waiting = False
        for group in range(len(parents)):
            if group == main or parents[group] != group:
                continue
            waiting = True
            size = groups[group, SIZE]
            if size > largest:
                continue
            tail, budget = groups[group, TAIL], groups[group, BUDGET]
            met, cost, tried = NOTHING, 0, 0
            while met == NOTHING:
                if tried >= size:
                    budget, tried = 2 * budget, 0
                search = (chain[tail], min(size, batch), budget if size > batch else UNLIMITED, group, -1)
                met, cost = _tunnel(maps, geometry, veins, numbering, nodes, buckets, runs, chain, parents, search)
                for _ in range(min(size, batch)):
                    tail, tried = chain[tail], tried + 1
            if met == FULL:
                return False
            parents[group] = met
            if met != main:
                chain[tail], chain[groups[met, TAIL]] = chain[groups[met, TAIL]], chain[tail]
                groups[met, SIZE] += size
                groups[met, BUDGET] = max(FIRST_BUDGET, (groups[met, BUDGET] + cost) // 2)
        largest *= 2
    return True


@itemwise
def _bridge_pairs(
    maps: Any, geometry: Geometry, veins: Any, numbering: Any, nodes: Table, buckets: Table,
    runs: Runs, chain: Runs, parents: Any,
) -> bool:  # fmt: skip
    """Each run is one position, and in place of a region it holds the bit of the position to reach."""
    for run in range(len(runs)):
        if runs[run, LENGTH]:
            search = (run, 1, UNLIMITED, 0, runs[run, REGION])
            if _tunnel(maps, geometry, veins, numbering, nodes, buckets, runs, chain, parents, search)[0] == FULL:
                return False
            runs[run, LENGTH] = 0
    return True


@kernel
def _tunnel(
    maps: Any, geometry: Geometry, veins: Any, numbering: Any, nodes: Table, buckets: Table,
    runs: Runs, chain: Runs, parents: Any, search: tuple[Any, ...],
) -> tuple[int, int]:  # fmt: skip
    """Dig from some runs of a group, within a budget, to the `goal` bit or, with -1, to any other group.

    Returns the group met, or NOTHING, or FULL if the nodes ran out; and the cost.
    """
    run, sources, budget, group, goal = search
    _, natural, unseen, positions = maps
    starts, before, labels = numbering
    pitch = geometry[2]
    for bucket in range(COSTS):
        buckets[bucket] = -1
    used = cost = left = x = y = heading = 0
    node, met = -1, NOTHING
    while met == NOTHING:
        if left:
            x, left = x + 1, left - 1
            if left and 0 < y < geometry[1] - 1:  # most of a run is inland, and two bits tell
                here = y * pitch + x
                if get_bit(positions, here - pitch) & get_bit(positions, here + pitch):
                    continue
        elif sources:
            y, x = divmod(runs[run, FIRST_BIT], pitch)
            left, run, sources = runs[run, LENGTH] - 1, chain[run], sources - 1
        else:
            while cost <= budget and buckets[cost % COSTS] < 0:
                cost += 1
            if cost > budget:
                break
            node = buckets[cost % COSTS]
            x, y, buckets[cost % COSTS] = nodes[node, X], nodes[node, Y], nodes[node, NEXT]
            heading = nodes[node, HEADING]
        if used + 4 > len(nodes):
            met = FULL
            break
        for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1)):
            bit = bit_at(geometry, x + dx, y + dy)
            if bit < 0:
                continue
            if get_bit(positions, bit):
                if node >= 0 and goal < 0:
                    other = find_root(parents, int(labels[run_at(starts, before, bit)]))
                    met = met if other == group else other
                elif bit == goal:
                    met = group
            elif get_bit(unseen, bit):
                clear_bit(unseen, bit)
                next_x, next_y = (x + dx, y + dy) if not geometry[3] else (bit % pitch, bit // pitch)
                # A heading is the direction in its low 3 bits, and above them the steps taken that way in a row.
                direction = (dx + 2 * dy) & 7
                nodes[used, HEADING] = ahead = heading + 8 if heading & 7 == direction else direction
                straight = ahead >> 3 >= LONGEST_STRAIGHT
                bucket = (cost + _step_cost(natural, geometry, veins, next_x, next_y, dx, dy, straight)) % COSTS
                nodes[used, X], nodes[used, Y], nodes[used, PARENT] = next_x, next_y, node
                nodes[used, NEXT], buckets[bucket] = buckets[bucket], used
                used += 1
    for seen in range(used):
        set_bit(unseen, nodes[seen, Y] * pitch + nodes[seen, X])
    if met >= 0:
        _dig_path(maps, geometry, veins, nodes, node)
    return met, cost


@inline
def _step_cost(natural: Any, geometry: Geometry, veins: Any, x: int, y: int, dx: int, dy: int, straight: bool) -> int:
    """The cost of moving a body into (x, y): the rock along its leading side, times how hard it is there."""
    passage = veins[3]
    front_x, front_y = x + max(dx, 0) * (passage - 1), y + max(dy, 0) * (passage - 1)
    solid = passage
    for along in range(passage):
        solid -= get_bit(natural, bit_at(geometry, front_x + along * abs(dy), front_y + along * abs(dx)))
    hardness = min(SOFTEST + 2 * abs(_vein_at(veins, x, y)), HARDEST) + BEND * straight
    return 1 + hardness * solid // passage  # type: ignore[no-any-return]


@kernel
def _dig_path(maps: Any, geometry: Geometry, veins: Any, nodes: Table, last: int) -> None:
    floor, natural, allowed, _ = maps
    passage = veins[3]
    length, node = 0, last
    while node >= 0:
        length, node = length + 1, nodes[node, PARENT]
    node = last
    for step in range(length):
        x, y, node = nodes[node, X], nodes[node, Y], nodes[node, PARENT]
        swell = _vein_at(veins, y, x) if passage < step < length - 1 - passage else 0
        for dx, dy in ((0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)):
            # One side gives way where the noise is high and the other where it is low, so the walls differ.
            if dx == dy or (swell * (dx + dy) > SWELL and cell_at(allowed, geometry, x + dx, y + dy)):
                dig_body(floor, geometry, passage, x + dx, y + dy)
                dig_body(natural, geometry, passage, x + dx, y + dy)
