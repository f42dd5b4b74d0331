"""A priority queue of numbers, for costs that only ever rise by small whole steps.

There is a bucket for each cost, in a ring, and each bucket is a stack. A stack is a chain of chunks from one pool,
and the first place of a chunk says where the stack went on before it.
"""

from typing import NamedTuple

import numpy as np

from cavegen.core.kernels import inline
from cavegen.core.kernels.words import Int64s

COSTS = 128  # more than any one step costs
CHUNK = 128
_FREE, _USED = COSTS, COSTS + 1  # after the buckets' tops: a chain of spare chunks, and the last chunk ever taken


class Buckets(NamedTuple):
    """A queue. An empty bucket has a top of 0."""

    tops: Int64s  # for each bucket, the place in `pool` after its last item
    pool: Int64s


def buckets_for(items: int) -> Buckets:
    """A queue with room for at least so many items. `clear` it before use."""
    return Buckets(np.empty(_USED + 1, np.int64), np.empty((items // (CHUNK - 1) + 2 * COSTS) * CHUNK, np.int64))


@inline
def clear(queue: Buckets) -> None:
    """Empty a queue."""
    for place in range(len(queue.tops)):
        queue.tops[place] = 0


@inline
def push(tops: Int64s, pool: Int64s, room: int, cost: int, item: int) -> bool:
    """Add an item. Returns whether it fitted the pool, whose length is `room`."""
    bucket = cost & COSTS - 1
    top = tops[bucket]
    if not top & CHUNK - 1:
        chunk = tops[_FREE]
        if chunk:
            tops[_FREE] = pool[chunk]
        else:
            chunk = tops[_USED] = tops[_USED] + CHUNK
            if chunk == room:
                return False
        pool[chunk], top = top, chunk + 1
    pool[top], tops[bucket] = item, top + 1
    return True


@inline
def pop_chunk(tops: Int64s, pool: Int64s, cost: int) -> range:
    """Take the newest items of a bucket that has some. Returns their places in `pool`, good until the next push."""
    top = tops[cost & COSTS - 1]
    chunk = top - 1 & -CHUNK
    tops[cost & COSTS - 1], pool[chunk], tops[_FREE] = pool[chunk], tops[_FREE], chunk
    return range(top - 1, chunk, -1)
