"""Which falls get a way back up.

Of two columns of air side by side, the jumper can always walk off the higher ground and fall into the other. So if
every fall could be climbed, it would get everywhere. A tree of the cheapest climbs is grown from the home part, as in
Prim's method, and only the branches that are worth their price are built: first those that empty the traps, and then
those that bring enough in reach.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavegen.core.kernels import choose, itemwise, kernel
from cavegen.core.kernels.words import Int32s, Int64s
from cavegen.jumping.aids import NEVER
from cavegen.jumping.heap import Heap, heap_for, pop, push
from cavegen.jumping.moves import Bools

PRICELESS = 1 << 34
SCALE = 16  # worths are in sixteenths of a cell
# What a place is worth. The least that brings enough in reach is taken.
WORTHS = (5, 6, 8, 10, 12, 14, 17, 20, 24, 30, 40, 56, 90, 200, 1000, 1 << 18)
TRIMMING_WORK = 1 << 18  # every climb is tried for whether it is needed, if that looks at no more moves than this


class Net(NamedTuple):
    """The moves between parts. Each is free from `near` to `far`, and can be taken back once its climb is built."""

    near: Int32s
    far: Int32s
    first_out: Int32s  # for each part, a linked list of the moves of which it is the near end
    next_out: Int32s
    first_in: Int32s  # and of those of which it is the far end
    next_in: Int32s


class Goal(NamedTuple):
    """What the jumper must get to from `home`: the `wanted` parts, and so many `percent` of all places."""

    home: int
    sizes: Int32s
    wanted: Bools
    percent: int
    gains: Int32s  # for each move, the places that its climb adds


class Tree(NamedTuple):
    """The cheapest way to join each part to home, as far as there is one; and the room in which it is grown."""

    order: Int32s  # the parts, as they were joined
    parent: Int32s
    via: Int32s  # the move whose climb joins a part; -1 where the way is free
    prices: Int32s  # of each move
    worths: Int64s  # of each part, with its branch
    heap: Heap


def climbs_for(upper: Int32s, lower: Int32s, prices: Int32s, traps: Int32s, goal: Goal) -> NDArray[np.intp]:
    """Of the moves from `upper` parts to `lower` ones, those whose climb is to be built."""
    parts, moves = len(goal.sizes), len(upper)
    first_out, first_in, queue, order, parent, via = np.empty((6, parts), np.int32)
    next_out, next_in = np.empty((2, moves), np.int32)
    net = Net(upper, lower, first_out, next_out, first_in, next_in)
    back = Net(lower, upper, first_in, next_in, first_out, next_out)  # what is reached here leads to a part there
    tree = Tree(order, parent, via, prices.copy(), np.zeros(parts, np.int64), heap_for(moves))
    built, seen = np.zeros(moves, np.bool_), np.empty(parts, np.bool_)
    choose(_choose, 20 * moves)(net, back, goal, traps, tree, built, seen, queue)
    if len(chosen := built.nonzero()[0]) * moves <= TRIMMING_WORK:
        dearest_first = chosen[(-prices[chosen]).argsort(kind="stable")]
        choose(_trim, 2 * len(chosen) * moves)(net, back, goal, prices, dearest_first, built, seen, queue)
    return built.nonzero()[0]


@itemwise
def _choose(
    net: Net, back: Net, goal: Goal, traps: Int32s, tree: Tree, built: Bools, seen: Bools, queue: Int32s
) -> None:
    _link(net)
    if len(traps):
        for part in traps:
            tree.worths[part] = PRICELESS
        _prune(tree, _grow(back, goal.home, tree), built)
    for move in range(len(built)):
        tree.prices[move] *= not built[move]
    joined, low, high = _grow(net, goal.home, tree), 0, len(WORTHS) - 1
    while True:
        middle = (low + high) // 2
        for move in range(len(built)):
            built[move] = not tree.prices[move]
        for part in range(len(seen)):
            tree.worths[part] = goal.sizes[part] * WORTHS[middle] + goal.wanted[part] * PRICELESS
        _prune(tree, joined, built)
        if low == high:
            return
        low, high = (low, middle) if _reach(net, goal, built, seen, queue) >= 0 else (middle + 1, high)


@kernel
def _link(net: Net) -> None:
    for part in range(len(net.first_out)):
        net.first_out[part] = net.first_in[part] = -1
    for move in range(len(net.near)):
        net.next_out[move], net.first_out[net.near[move]] = net.first_out[net.near[move]], move
        net.next_in[move], net.first_in[net.far[move]] = net.first_in[net.far[move]], move


@kernel
def _grow(net: Net, home: int, tree: Tree) -> int:
    """Returns how many parts are joined."""
    near, far, first_out, next_out, first_in, next_in = net
    order, parent, via, prices, _, heap = tree
    for part in range(len(order)):
        parent[part] = via[part] = -1
    order[0] = parent[home] = home
    done, joined = 0, 1
    while done < joined:
        part = order[done]
        done += 1
        move = first_out[part]
        while move >= 0:
            if parent[far[move]] < 0:
                order[joined], parent[far[move]] = far[move], part
                joined += 1
            move = next_out[move]
        move = first_in[part]
        while move >= 0:
            if prices[move] < NEVER and parent[near[move]] < 0:
                push(heap, prices[move], move)
            move = next_in[move]
        while done == joined and heap[0]:
            move = pop(heap)[1]
            if parent[near[move]] < 0:
                order[joined], parent[near[move]], via[near[move]] = near[move], far[move], move
                joined += 1
    return joined


@kernel
def _prune(tree: Tree, joined: int, built: Bools) -> None:
    """Add to `built` the climbs that pay. It uses the tree's worths up."""
    order, parent, via, prices, worths, _ = tree
    for index in range(joined - 1, 0, -1):
        part = order[index]
        if via[part] >= 0:
            worths[part] -= SCALE * prices[via[part]]
        worths[parent[part]] = min(worths[parent[part]] + max(worths[part], 0), PRICELESS << 8)
    for part in order[1:joined]:
        if worths[parent[part]] < 0:
            worths[part] = -1
        elif worths[part] >= 0 and via[part] >= 0:
            built[via[part]] = True


@kernel
def _flood(net: Net, home: int, built: Bools, seen: Bools, queue: Int32s) -> int:
    """Mark and list the parts that can be reached from home. Returns how many they are."""
    near, far, first_out, next_out, first_in, next_in = net
    for part in range(len(seen)):
        seen[part] = part == home
    queue[0], done, found = home, 0, 1
    while done < found:
        move = first_out[queue[done]]
        while move >= 0:
            if not seen[far[move]]:
                queue[found], seen[far[move]] = far[move], True
                found += 1
            move = next_out[move]
        move = first_in[queue[done]]
        while move >= 0:
            if built[move] and not seen[near[move]]:
                queue[found], seen[near[move]] = near[move], True
                found += 1
            move = next_in[move]
        done += 1
    return found


@kernel
def _reach(net: Net, goal: Goal, built: Bools, seen: Bools, queue: Int32s) -> int:
    """How many of today's places come in reach; -1 if the goal is not met."""
    _flood(net, goal.home, built, seen, queue)
    reached = surplus = 0
    for part in range(len(seen)):
        if goal.wanted[part] and not seen[part]:
            return -1
        reached += goal.sizes[part] * seen[part]
        surplus += goal.sizes[part] * (100 * seen[part] - goal.percent)
    for move in range(len(built)):
        if built[move]:
            surplus += goal.gains[move] * (100 * seen[net.far[move]] - goal.percent)
    return reached if surplus >= 0 else -1


@itemwise
def _trim(
    net: Net, back: Net, goal: Goal, prices: Int32s, moves: NDArray[np.intp], built: Bools, seen: Bools, queue: Int32s
) -> None:
    """Leave out each climb that no trap and no goal needs, unless it is a bargain."""
    safe, reached = _flood(back, goal.home, built, seen, queue), _reach(net, goal, built, seen, queue)
    for move in moves:
        built[move] = False
        left = _reach(net, goal, built, seen, queue)
        needed = left < 0 or (reached - left) * WORTHS[0] >= SCALE * prices[move]
        built[move] = needed or _flood(back, goal.home, built, seen, queue) < safe
        reached = reached if built[move] else left
