"""Ways made of rock alone: steps that are cut into it, and stones that are set in the air.

A way is a chain of *strides*, each of which can be taken in both directions. A stride needs its air clear, and a
*prop*, a cell of rock, under each end. The search prices what must be cut and filled for that, and what it builds is
then kept, so that no later way undoes it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavegen.connect.bitmaps import Bitmap, clear_bit, get_bit, set_bit
from cavegen.core.kernels import inline, itemwise, kernel
from cavegen.core.kernels.words import Int32s
from cavegen.jumping.bearings import Bearings, blocks_to_other
from cavegen.jumping.heap import Heap, pop, push
from cavegen.jumping.moves import DEADLY, FITS, GROUND, HOLD, STANDS, Flags

BARRED = 16  # a flag: the body would cover a cell that must stay rock
CUT, FILL, CRUST = 4, 9, 14  # prices: of a position to dig, of a prop to set, and of one beside deadly terrain
PULL = 20  # the price that the search expects for each block that still lies between a spot and its goal
MEMORY = 24  # how many of its own strides a way looks back on, so as not to cross itself
Bounds = tuple[int, int, int, int]  # left, top, right and bottom, inclusive


class Worksite(NamedTuple):
    """What ways are built in."""

    flags: Flags
    floor: Bitmap
    deadly: Bitmap
    ladders: Bitmap
    platforms: Bitmap
    ways: Bitmap  # the air of those built so far
    kept_open: Bitmap  # that, and what is pinned
    kept_rock: Bitmap
    pitch: int
    passage: int
    height: int
    planks: bool  # whether new props are platforms, and not rock
    whim: int  # if not 0, prices vary by a hash of it, so that a way that failed is not simply built again
    strides: Int32s  # pairs of how far across and how far up


class Search(NamedTuple):
    """The room that a search works in."""

    prices: Int32s  # for each spot; 0 for one not seen yet
    before: Int32s
    props: Int32s  # the prop under the spot before
    seen: Int32s
    near: Int32s  # the props of the latest strides, as x and y
    heap: Heap
    bearings: Bearings


def strides_of(passage: int, height: int, spans: Int32s) -> Int32s:
    """Steps, the highest of which can turn back above the last, and leaps, for a jumper that cannot step so high."""
    rises = sorted({0, 1, min(height, 2), min(height, passage + 1)})
    leaps = {(min(across, int(spans[rise])), rise) for rise in rises for across in (2, passage + 2) if spans[rise] > 1}
    strides = [(1, rise) for rise in rises] + sorted(leaps)
    mirrored = [(side * x, up) for x, y in strides for side in (1, -1) for up in ((y, -y) if y else (0,))]
    return np.array(mirrored, np.int32).ravel()


@itemwise
def build_ways(
    site: Worksite, search: Search, spots: Int32s, firsts: Int32s, parts: Int32s, group_at: Int32s,
    joined: NDArray[np.uint8],
) -> None:  # fmt: skip
    """Build a way from each of `parts` to the nearest place of another group, unless one has come to it meanwhile.

    A part's `spots` begin at its item of `firsts`. `group_at` holds one more than the group of each place, by spot.
    """
    for part in parts:
        if not joined[part]:
            end, seen = _search(site, search, spots, firsts[part], firsts[part + 1], part + 1, group_at)
            if end >= 0:
                joined[group_at[end] - 1] = 1
                _build(site, search, end)
            for item in range(seen):
                search.prices[search.seen[item]] = 0


@kernel
def _search(
    site: Worksite, search: Search, starts: Int32s, first: int, last: int, own: int, group_at: Int32s
) -> tuple[int, int]:
    """Returns the place that was found, or -1, and how many spots were seen."""
    prices, before, props, heap = search.prices, search.before, search.props, search.heap
    pitch, strides, seen = site.pitch, site.strides, 0
    heap[0], most = 0, min(len(search.seen), len(heap) - 2) - len(strides)
    for index in range(first, last):
        spot = starts[index]
        if not site.flags[spot] & BARRED:
            prices[spot], before[spot], search.seen[seen] = 1, -1, spot
            seen += 1
            push(heap, 1 + PULL * blocks_to_other(search.bearings, spot, own), spot)
    while heap[0] and seen < most:
        price, spot = pop(heap)
        price -= PULL * blocks_to_other(search.bearings, spot, own)
        if price != prices[spot]:
            continue
        if group_at[spot] and group_at[spot] != own and not site.flags[spot] & DEADLY:
            return spot, seen
        free, near = _recall(site, search, spot)
        for stride in range(0, len(strides), 2):
            across, rise = strides[stride], strides[stride + 1]
            end = spot + across - rise * pitch
            total = price + 1 + abs(across) + ((end * site.whim & 0xFFFFFF) * 0x9E3779B1 >> 20 & 7)
            if not (0 <= spot % pitch + across < pitch and 0 <= end < len(prices)) or 0 < prices[end] <= total:
                continue
            prop = -1 if site.flags[end] & BARRED else _prop(site, spot, end, free)
            if prop < 0:
                continue
            total += 0 if _bears(site, prop) else FILL
            clearing = -1 if 0 < prices[end] <= total else _clearing(site, search, spot, end, near)
            if clearing < 0:
                continue
            if not 0 < prices[end] <= total + clearing and _prop(site, end, spot, -1) >= 0:
                prices[end], before[end], props[end], search.seen[seen] = total + clearing, spot, prop, end
                seen += 1
                push(heap, total + clearing + PULL * blocks_to_other(search.bearings, end, own), end)
    return -1, seen


@kernel
def _recall(site: Worksite, search: Search, spot: int) -> tuple[int, int]:
    """A bit for each of the `_under` cells that the way so far leaves free, and how many props are now in `near`."""
    free, near, later = 3, 0, spot
    left, right = _under(site, spot, 0), _under(site, spot, 1)
    while near < MEMORY and search.before[later] >= 0:
        earlier = search.before[later]
        search.near[2 * near + 1], search.near[2 * near] = divmod(search.props[later], site.pitch)
        if abs(later // site.pitch - spot // site.pitch) <= site.passage + 2 * site.height + 2:
            low, high = _air(site, earlier, later)
            free &= ~(_covers(site, low, high, left) | 2 * _covers(site, low, high, right))
        near, later = near + 1, earlier
    return free, near


@inline
def _under(site: Worksite, spot: int, end: int) -> int:
    """The cell under the left or the right end of a body."""
    return spot + site.passage * site.pitch + end * (site.passage - 1)


@kernel
def _prop(site: Worksite, spot: int, other: int, free: int) -> int:
    """The best `free` cell for a body to stand on, clear of a stride to or from `other`; -1 if there is none."""
    best = -1
    low, high = _air(site, spot, other)
    behind = int(other % site.pitch < spot % site.pitch)  # a prop there is least in the way of the next strides
    for end in (behind, 1 - behind):
        cell = _under(site, spot, end)
        if free >> end & 1 and not _covers(site, low, high, cell):
            if _bears(site, cell):
                return cell
            if best < 0 and _is_free(site, cell):
                best = cell
    return best


@inline
def _bears(site: Worksite, cell: int) -> bool:
    return get_bit(site.floor, cell) == get_bit(site.platforms, cell)


@kernel
def _is_free(site: Worksite, cell: int) -> bool:
    """Whether a prop may be set here. One of rock must not pinch the cells that are kept open."""
    if get_bit(site.ways if site.planks else site.kept_open, cell) or get_bit(site.ladders, cell):
        return False
    if site.planks and get_bit(site.floor, cell):
        return True
    for side in (-1, 1):
        for row in (-site.pitch, site.pitch):
            between = get_bit(site.kept_open, cell + side) and get_bit(site.kept_open, cell + row)
            if between and not get_bit(site.floor, cell + side + row):
                return False
    return True


@kernel
def _air(site: Worksite, one: int, other: int) -> tuple[Bounds, Bounds]:
    """The positions that a stride needs clear: those from its lower end on, and those above its upper end."""
    (top, high), (bottom, low) = divmod(min(one, other), site.pitch), divmod(max(one, other), site.pitch)
    if abs(high - low) == 1:
        return (low, top, low, bottom), (high, top - (top < bottom), high, top)
    apex, beside = top - site.height - 1, high + (1 if low > high else -1)
    return (min(low, beside), apex, max(low, beside), bottom), (high, apex, high, top)


@inline
def _covers(site: Worksite, low: Bounds, high: Bounds, cell: int) -> int:
    y, x = divmod(cell, site.pitch)
    return int(_holds(low, site.passage, x, y) or _holds(high, site.passage, x, y))


@inline
def _holds(box: Bounds, passage: int, x: int, y: int) -> bool:
    return box[0] <= x < box[2] + passage and box[1] <= y < box[3] + passage


@kernel
def _clearing(site: Worksite, search: Search, spot: int, end: int, near: int) -> int:
    """The price of the air of a stride; -1 if it cannot be had."""
    price, flags, pitch = 0, site.flags, site.pitch
    low, high = _air(site, spot, end)
    if high[1] < 0:
        return -1
    for left, top, right, bottom in (low, high):
        for row in range(top * pitch, (bottom + 1) * pitch, pitch):
            for at in range(row + left, row + right + 1):
                flag = flags[at]
                if flag & BARRED or (abs(end - spot) > 1 and _is_on_aid(site, at)):
                    return -1
                if at != spot:
                    price += CRUST if flag & DEADLY else 0 if flag & FITS else CUT
    apex = max(spot, end) // pitch - site.height
    if abs(end - spot) > 1 and (_is_caught(site, spot, apex) or _is_caught(site, end, apex)):
        return -1
    for item in range(0, 2 * near, 2):
        x, y = search.near[item], search.near[item + 1]
        if _holds(low, site.passage, x, y) or _holds(high, site.passage, x, y):
            return -1
    return price


@inline
def _is_caught(site: Worksite, spot: int, apex: int) -> bool:
    """Whether a jump that passes a spot, on its way up to the row `apex`, ends on a platform or a ladder above."""
    for above in range(spot - site.pitch, max(apex, 0) * site.pitch - 1, -site.pitch):
        if site.flags[above] & (FITS | STANDS) != FITS:
            return _is_on_aid(site, above)
    return False


@inline
def _is_on_aid(site: Worksite, spot: int) -> bool:
    return bool(site.flags[spot] & HOLD or (site.flags[spot] & GROUND and site.flags[spot + site.pitch] & FITS))


@kernel
def _build(site: Worksite, search: Search, end: int) -> None:
    last = _prop(site, end, search.before[end], _recall(site, search, end)[0])
    spot = end
    while search.before[spot] >= 0:
        for box in _air(site, search.before[spot], spot):
            _clear(site, box)
        lowest = max(spot, search.before[spot]) // site.pitch
        _shelter(site, spot, lowest)
        _shelter(site, search.before[spot], lowest)
        spot = search.before[spot]
    spot, prop = end, last
    while spot >= 0:
        if prop >= 0 and not get_bit(site.ways, prop):
            new = not _bears(site, prop)
            _set_prop(site, prop)
            if new:
                _widen(site, prop)
        spot, prop = search.before[spot], search.props[spot]


@kernel
def _shelter(site: Worksite, spot: int, lowest: int) -> None:
    """No jump is cut short, so deadly terrain turns to rock as high above a spot as one from the `lowest` row goes."""
    pitch, x = site.pitch, spot % site.pitch
    for row in range(spot // pitch - 1, max(lowest - site.height - 2, 0), -1):
        for cell in range((row - 1) * pitch + max(x - 1, 0), (row - 1) * pitch + x + site.passage + 1):
            clear_bit(site.deadly, cell)
        if not site.flags[row * pitch + x] & FITS:
            break


@kernel
def _widen(site: Worksite, prop: int) -> None:
    """A single cell in the air looks lost. It reaches to rock that is near, or else gets a second cell."""
    for length in (1, 2, 0):
        for side in (-1, 1):
            fits = _is_free(site, prop + side) and (length < 2 or _is_free(site, prop + 2 * side))
            if fits and (length == 0 or not get_bit(site.floor, prop + (length + 1) * side)):
                for step in range(1, max(length, 1) + 1):
                    if not _bears(site, prop + step * side):
                        _set_prop(site, prop + step * side)
                return


@kernel
def _set_prop(site: Worksite, cell: int) -> None:
    """Make a cell bear weight for good."""
    if get_bit(site.floor, cell) and (site.planks or get_bit(site.platforms, cell)):
        set_bit(site.platforms, cell)
    else:
        clear_bit(site.floor, cell)
        clear_bit(site.deadly, cell)
    set_bit(site.kept_rock, cell)
    y, x = divmod(cell, site.pitch)
    for row in range(max(0, y - site.passage + 1), y + 1):
        for column in range(max(0, x - site.passage + 1), x + 1):
            site.flags[row * site.pitch + column] |= BARRED


@kernel
def _clear(site: Worksite, box: Bounds) -> None:
    """Make the bodies in a box floor for good. Deadly terrain that would touch them turns to rock."""
    left, top, right, bottom = box
    for y in range(top - 1, bottom + site.passage + 1):
        for x in range(max(left - 1, 0), right + site.passage + 1):
            cell = y * site.pitch + x
            clear_bit(site.deadly, cell)
            if _holds(box, site.passage, x, y) and not get_bit(site.kept_rock, cell):
                set_bit(site.floor, cell)
                set_bit(site.ways, cell)
                set_bit(site.kept_open, cell)
            if _holds(box, 1, x, y):
                site.flags[cell] = site.flags[cell] & (GROUND | HOLD | BARRED) | FITS
