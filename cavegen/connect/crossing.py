"""Bridges: spans as wide as the body, that join the pieces into which pools and rivers cut the floor.

Most pieces face another along a row or a column. One pass over the banks finds those spans, and the cheapest are built
first, as in Kruskal's method. Each group of pieces that is still apart then looks straight out from its banks. Only if
it sees no other does it look sideways from those lines, and so on, so a bridge has as few bends as it can: the line
search of Mikami and Tabuchi. Each round they look farther, so few ever search a whole lake.
"""

from typing import NamedTuple

import numpy as np

from cavegen.connect.bitmaps import INDEX, Bitmap, Geometry, bit_at, bitmap, cell_at, clear_bit, get_bit, set_bit
from cavegen.connect.labelling import find_root, piece_at
from cavegen.connect.margins import grown
from cavegen.connect.regions import Regions
from cavegen.core.grid import count
from cavegen.core.kernels import choose, inline, itemwise, kernel
from cavegen.core.kernels.words import ONE, Int32s, UInt32s, Words, lowest_bit, unchecked

X, Y, BEFORE, COST, AXIS = range(5)  # a step of a search: its position, the step before, the cost so far, and its axis
GROUP, NEXT = 2, 3  # a bank has a position, a group, and the next bank of that group
FACED, LATER = range(2)  # a sight, back from a bank along an axis, has the group that it faces and the next sight
FIRST, LAST, BANKS, ROUND = range(4)  # a group of pieces has a list of banks, and a round in which one last joined it
NONE, FULL = -1, -2
BESIDE_ROCK, BEND = 1, 16  # the extra cost of a step for each side that touches rock, and that of a bend
STRAIGHT_REACH = 40  # a span that costs so much is left to the search, which may find a cheaper one with a bend
FIRST_REACH, FIRST_BANKS = 56, 256  # the dearest bridge of the first round, and the largest group that looks in it
PATIENCE = 40  # once it has found a way, a group tries so many more of its banks for a better one


class _Maps(NamedTuple):
    kept: Bitmap
    gaps: Bitmap
    allowed: Bitmap
    seen: Bitmap  # the gaps that a search has crossed sideways, and after them those that it has crossed up or down
    built: Bitmap
    starts: Words
    before: UInt32s
    labels: UInt32s


class _Tables(NamedTuple):
    banks: Int32s
    sights: Int32s  # two for each bank
    due: Int32s  # for each cost, the first of the sights that may be so cheap
    latest: Int32s  # for each column, two numbers of its last bank so far: the row where its sight ends, and its group
    groups: Int32s
    parents: UInt32s  # union-find over the groups
    steps: Int32s


def spans(regions: Regions, kept: Words, allowed: Words) -> Words:
    """The positions of bridges that join the regions which are `kept`, over positions that are `allowed`."""
    grid = regions.grid
    gaps = allowed & ~kept
    banks = grown(grid, gaps, corners=False, within=kept)
    total, room = count(banks), min(1 << 20, 4 * grid.width * grid.height)
    while True:
        built, seen = grid.empty(), np.zeros(2 * gaps.size, np.uint64)
        numbering = regions.starts, regions.before, regions.labels
        maps = _Maps(bitmap(kept), bitmap(gaps), bitmap(allowed), bitmap(seen), bitmap(built), *numbering)
        tables = _Tables(
            np.empty((total, 4), np.int32), np.empty((2 * total, 2), np.int32), np.empty(STRAIGHT_REACH, np.int32),
            np.zeros(2 * grid.width, np.int32), np.zeros((regions.count, 4), np.int32),
            np.arange(regions.count, dtype=np.uint32), np.empty((room, 5), np.int32),
        )  # fmt: skip
        if choose(_build_all, banks.size / 5 + 10 * total)(banks.ravel(), maps, grid.geometry, tables, regions.main):
            return built
        room *= 8


@inline
def _region_at(maps: _Maps, pitch: int, x: int, y: int) -> int:
    return int(maps.labels[piece_at(maps.starts, maps.before, (y >> 1) * pitch + x)])


@inline
def _step_cost(allowed: Bitmap, geometry: Geometry, x: int, y: int, axis: int) -> int:
    beside = cell_at(allowed, geometry, x + axis, y + 1 - axis) + cell_at(allowed, geometry, x - axis, y - 1 + axis)
    return 1 + BESIDE_ROCK * (2 - beside)


@itemwise
def _build_all(bank_words: Words, maps: _Maps, geometry: Geometry, tables: _Tables, main: int) -> bool:
    """Build until all is joined that can be. False if `steps` ran out."""
    banks, _, _, _, groups, parents, steps = tables
    _list_banks(bank_words, maps, geometry[2], tables)
    _build_straight(maps, geometry, tables)
    apart, main = 1, find_root(parents, main)  # by now it is most of the floor, and only waits to be found
    for bank in range(len(banks)):
        group = banks[bank, GROUP] & INDEX
        group = main if parents[group] == main else find_root(parents, group)
        if group != main:
            if not groups[group, BANKS]:
                groups[group, FIRST], groups[group, LAST], apart = NONE, bank, apart + 1
            banks[bank, NEXT], groups[group, FIRST] = groups[group, FIRST], bank
            groups[group, BANKS] += 1
    reach, turn, hopeful = FIRST_REACH, 0, True
    while hopeful and apart > 1:
        hopeful = False
        for group in range(len(groups)):
            if parents[group] != group or not groups[group, BANKS] or apart == 1:
                continue
            if groups[group, ROUND] == turn + 1 or groups[group, BANKS] > FIRST_BANKS << min(turn, 20):
                hopeful = True  # a large group waits, for the others find it sooner than it finds them
                continue
            other = _build_from(maps, geometry, banks, parents, steps, group, groups[group, FIRST], reach)
            if other == FULL:
                return False
            hopeful = hopeful or other != NONE
            if other != NONE and other != group:
                parents[group], groups[other, ROUND], apart = other, turn + 1, apart - 1
                if other != main:
                    banks[groups[group, LAST], NEXT], groups[other, FIRST] = groups[other, FIRST], groups[group, FIRST]
                    groups[other, BANKS] += groups[group, BANKS]
        reach, turn = min(2 * reach, 1 << 30), turn + 1
    return True


@kernel
def _list_banks(bank_words: Words, maps: _Maps, pitch: int, tables: _Tables) -> None:
    """List the banks in reading order. Where the last in a row or a column was another piece's, that is a sight."""
    banks, sights, due, latest = tables.banks, tables.sights, unchecked(tables.due), unchecked(tables.latest)
    starts, before, labels = unchecked(maps.starts), unchecked(maps.before), unchecked(maps.labels)
    for cost in range(STRAIGHT_REACH):
        due[cost] = NONE
    bank, stride = 0, pitch >> 6
    for y in range(len(bank_words) // stride):
        row_end = row_group = 0
        for column in range(stride):
            word = bank_words[y * stride + column & INDEX]
            while word:
                x = 64 * column + lowest_bit(word)
                banks[bank, X], banks[bank, Y] = x, y
                banks[bank, GROUP] = group = int(labels[piece_at(starts, before, (y >> 1) * pitch + x)])
                for axis in range(2):
                    spare, faced = (latest[2 * x] - y, latest[2 * x + 1]) if axis else (row_end - x, row_group)
                    length = (STRAIGHT_REACH - spare) * ((spare > 0) & (faced != group))  # 0 is never due
                    sight = 2 * bank + axis
                    sights[sight, FACED], sights[sight, LATER], due[length] = faced, due[length], sight
                row_end, latest[2 * x] = x + 1 + STRAIGHT_REACH, y + 1 + STRAIGHT_REACH
                row_group = latest[2 * x + 1] = group
                word, bank = word & (word - ONE), bank + 1 & INDEX


@kernel
def _build_straight(maps: _Maps, geometry: Geometry, tables: _Tables) -> None:
    """A sight is looked at only when its length is due. If it costs more than that, it waits for its turn again."""
    (banks, sights, due, _, _, parents, _), pitch = tables, geometry[2]
    for cost in range(1, STRAIGHT_REACH):
        while due[cost] != NONE:
            sight = due[cost]
            due[cost], bank, axis = sights[sight, LATER], sight >> 1, sight & 1
            group, other = find_root(parents, banks[bank, GROUP]), find_root(parents, sights[sight, FACED])
            if group == other:
                continue
            x, y, spent = banks[bank, X] - 1 + axis, banks[bank, Y] - axis, 0
            while get_bit(maps.gaps, y * pitch + x):
                x, y, spent = x - 1 + axis, y - axis, spent + _step_cost(maps.allowed, geometry, x, y, axis)
            if not (spent and get_bit(maps.kept, y * pitch + x)) or spent >= STRAIGHT_REACH:
                continue
            if spent > cost:
                sights[sight, LATER], due[spent] = due[spent], sight
                continue
            parents[max(group, other)], stride = min(group, other), pitch if axis else 1
            for bit in range(y * pitch + x + stride, banks[bank, Y] * pitch + banks[bank, X], stride):
                set_bit(maps.built, bit)


@kernel
def _build_from(
    maps: _Maps, geometry: Geometry, banks: Int32s, parents: UInt32s, steps: Int32s, group: int, bank: int, least: int
) -> int:
    """Build a bridge that costs less than `least` from a group to another, and return that one.

    It returns the group itself if only the cost stood in the way, and NONE if there is no way at all.
    """
    kept, gaps, allowed, seen, pitch = maps.kept, maps.gaps, maps.allowed, maps.seen, geometry[2]
    plane, other, last, taken, turned, level_end, patience = 8 * len(gaps), NONE, NONE, 0, 0, 0, PATIENCE
    while patience and taken < len(steps):
        if bank != NONE:
            origin, cost, taken = taken, 0, taken + 1
            steps[origin, X], steps[origin, Y], steps[origin, BEFORE] = banks[bank, X], banks[bank, Y], NONE
            steps[origin, AXIS], bank = NONE, banks[bank, NEXT]
        elif turned == taken or (turned == level_end and last != NONE):
            break
        else:
            level_end = taken if turned == level_end else level_end
            origin, turned = turned, turned + 1
            if steps[origin, AXIS] == NONE:
                continue
            cost = steps[origin, COST] + BEND
            if cost >= least:
                other = group if other == NONE else other
                continue
        patience -= last != NONE
        for way in range(4):
            axis, step, x, y, spent = way & 1, origin, int(steps[origin, X]), int(steps[origin, Y]), cost
            dx, dy = (1 - (way & 2)) * (1 - axis), (1 - (way & 2)) * axis
            while axis != steps[origin, AXIS] and taken < len(steps):
                bit = bit_at(geometry, x + dx, y + dy)
                if bit < 0:
                    break
                x, y = (bit % pitch, bit // pitch) if geometry[3] else (x + dx, y + dy)
                if not get_bit(gaps, bit):
                    if spent < least and steps[step, BEFORE] != NONE and get_bit(kept, bit):
                        found = find_root(parents, _region_at(maps, pitch, x, y))
                        if found != group:
                            other, last, least = found, step, spent
                    break
                if get_bit(seen, bit + axis * plane):
                    break
                spent += _step_cost(allowed, geometry, x, y, axis)
                if spent >= least:
                    other = group if other == NONE else other
                    break
                steps[taken, X], steps[taken, Y], steps[taken, BEFORE] = x, y, step
                steps[taken, COST], steps[taken, AXIS] = spent, axis
                set_bit(seen, bit + axis * plane)
                step, taken = taken, taken + 1
    while last != NONE and steps[last, BEFORE] != NONE:
        set_bit(maps.built, steps[last, Y] * pitch + steps[last, X])
        last = steps[last, BEFORE]
    for step in range(taken):
        clear_bit(seen, steps[step, Y] * pitch + steps[step, X] + (steps[step, AXIS] & 1) * plane)
    return FULL if taken == len(steps) else other
