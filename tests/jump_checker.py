"""Checks guarantees 12 to 15 with no code or rule of cavegen's own model.

From every place where a body stands, it flies a hitbox along many real arcs, in small steps of time, and notes where
each comes to rest. scipy then says what can be reached. The player is the weakest that the recipe allows: it barely
clears `reach`, cannot cut a jump short, is caught by every ladder, and cannot drop through a platform.
"""

import numba
import numpy as np
from reference import positions_of
from scipy import ndimage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import breadth_first_order

AIR, ROCK, DEADLY, LADDER, PLATFORM = range(5)
STEPS = 60  # in a level jump
THIN = 1e-6


def cells_of(cave, solid=()):
    """The kind of each cell, with a ring of rock round the map."""
    cells = np.where(cave.rock, ROCK, np.where(cave.walls, DEADLY, AIR)).astype(np.uint8)
    for name, kind in (("ladder", LADDER), ("platform", PLATFORM)):
        if name in cave.terrain_names:
            cells[cave.mask(name)] = kind
    for _, x, y in solid:
        cells[y, x] = ROCK
    return np.pad(cells, 1, constant_values=ROCK)


def places_of(cells, passage):
    """Where a body has something under it, and where it holds a ladder."""
    fits = positions_of((cells == ROCK) | (cells == DEADLY), passage)
    bears = (cells == ROCK) | (cells == PLATFORM)
    ground = np.any([np.roll(bears, (-passage, -x), (0, 1)) for x in range(passage)], axis=0)
    return fits & ground, fits & ~positions_of(cells == LADDER, passage)


@numba.njit(cache=True)
def _touches(cells, kind, left, top, right, bottom):
    for y in range(max(int(top + THIN), 0), min(int(bottom - THIN) + 1, cells.shape[0])):
        for x in range(max(int(left + THIN), 0), min(int(right - THIN) + 1, cells.shape[1])):
            if cells[y, x] == kind:
                return True
    return False


@numba.njit(cache=True)
def _fly(cells, size, run, gravity, left, feet, speed, target, wait, early):
    """Steer for `early`, and for `target` once the feet are above `wait`. Returns where it rests; -1 if it dies."""
    steering = False
    for _ in range(100_000):
        before = (left, feet, speed, steering)
        below = min(feet + speed + gravity / 2, feet + 0.5)
        speed += gravity
        row = np.ceil(feet - THIN)
        if below > row and (
            _touches(cells, ROCK, left, row, left + size, row + 1)
            or _touches(cells, PLATFORM, left, row, left + size, row + 1)
        ):
            below, speed = row, 0.0
            if abs(left - target) < THIN or _touches(cells, ROCK, target, row - size, target + size, row):
                return left, row
            steering = True
        elif _touches(cells, ROCK, left, below - size, left + size, below):
            below, speed = np.ceil(below - size) + size, 0.0
        feet = below
        steering |= feet <= wait + THIN
        moved = left + min(max((target if steering else early) - left, -run), run)
        if _touches(cells, ROCK, moved, feet - size, moved + size, feet):
            moved = np.floor(moved + size) - size if moved > left else np.ceil(moved)
            if speed == 0 and feet == row:
                return moved, feet
        left = moved
        if _touches(cells, DEADLY, left - 0.01, feet - size - 0.01, left + size + 0.01, feet + 0.01):
            break
        if _touches(cells, LADDER, left, feet - size, left + size, feet):
            if speed > 4 * gravity or speed < 0:
                return left, feet
            speed = 0.0  # it is stepping off one, or along one
            if abs(left - target) < THIN or _touches(cells, ROCK, target, feet - size, target + size, feet):
                return left, feet
            feet -= gravity / 2
        if before == (left, feet, speed, steering):
            break  # it is stuck
    return -1.0, -1.0


@numba.njit(cache=True)
def _moves(cells, ground, holds, passage, height, reach, size, apex):
    gravity = 8 * apex / STEPS**2
    run = max(reach - size, 0.3 * passage + 0.5) * 1.04 / STEPS
    jump, width = -gravity * STEPS / 2, cells.shape[1]
    moves = [(0, 0)]
    for y, x in zip(*np.nonzero(ground | holds)):  # noqa: B905
        feet, centre = float(y + passage), x + (passage - size) / 2
        rests = [(-1.0, -1.0)]
        for to in (y - 1, y + 1):
            if holds[y, x] and holds[to, x] and not (to > y and ground[y, x]):
                rests.append((centre, float(to + passage)))
        if holds[y, x] and not ground[y, x] and not holds[y + 1, x]:
            rests.append(_fly(cells, size, run, gravity, centre, feet + 1, 0.0, centre, feet, centre))
        if ground[y, x] and not holds[y, x]:
            rests.append(_fly(cells, size, run, gravity, centre, feet, jump, centre, feet, centre))
        for side in (-1, 1):
            if ground[y, x + side] or holds[y, x + side]:
                rests.append((centre + side, feet))
            else:
                rests.append(_fly(cells, size, run, gravity, centre, feet, 0.0, centre + side, feet, centre + side))
            if not ground[y, x] or holds[y, x]:
                continue
            flush = x + (passage - size) * (side > 0)
            for rise in range(1, height + 1):
                if ground[max(y - rise, 0), x + side]:
                    wait = feet - rise + 0.5
                    rests.append(_fly(cells, size, run, gravity, flush, feet, jump, centre + side, wait, flush))
            brink = x + 1 - 0.01 if side > 0 else x + passage - 1 - size + 0.01
            if not ground[y, x + side] and not _touches(cells, ROCK, brink, feet - size, brink + size, feet):
                for across in range(2, reach + 3):
                    target, early = centre + side * across, flush + side * (across - 1)
                    for rise in range(height + 1):
                        if rise == 0 or ground[max(y - rise, 0), min(max(x + side * across, 0), width - 1)]:
                            rests.append(_fly(cells, size, run, gravity, brink, feet, jump, target, feet - rise, early))
        for left, bottom in rests.copy():  # a short hitbox may rest on a platform where no body fits, and walks off it
            column, row = int(left - (passage - size) / 2 + 0.5), int(bottom + THIN) - passage
            if left >= 0 and bottom % 1 == 0 and not (ground[row, column] or holds[row, column]):
                for target in np.arange(-12, 13) + left:
                    rests.append(_fly(cells, size, run, gravity, left, bottom, 0.0, target, bottom, target))
        for left, bottom in rests:
            if left < 0 or _touches(cells, DEADLY, left, bottom - size, left + size, bottom + 0.01):
                continue
            middle = left - (passage - size) / 2
            for to_y in (int(bottom + THIN) - passage, int(np.ceil(bottom - THIN)) - passage):
                for to_x in (int(middle + THIN), int(np.ceil(middle - THIN))):
                    if holds[to_y, to_x] or (ground[to_y, to_x] and abs(bottom - passage - to_y) < THIN):
                        moves.append((y * width + x, to_y * width + to_x))
    return np.array(moves)


def check_jumper(cave, hitbox=0.9, overshoot=0.1):
    """`hitbox` is a share of the body, and the player jumps `overshoot` cells higher than the recipe's height."""
    passage, jump, things = cave.passage, cave.jump, cave.things
    cells = cells_of(cave, [thing for thing in things if thing.solid])
    ground, holds = places_of(cells, passage)
    stands = ground | holds
    if not any(thing.solid for thing in things):
        assert np.array_equal(stands[1:-1, 1:-1], cave.standing)
    moves = _moves(cells, ground, holds, passage, jump.height, jump.reach, hitbox * passage, jump.height + overshoot)
    graph = coo_array((np.ones(len(moves)), moves.T), shape=(cells.size, cells.size)).tocsr()

    touching = ~positions_of(ndimage.binary_dilation(cells == DEADLY, np.ones((3, 3))), passage)

    def flood(graph, end):
        found = np.zeros(cells.size, bool)
        found[breadth_first_order(graph, (end[1] + 1) * cells.shape[1] + end[0] + 1, return_predecessors=False)] = True
        return found.reshape(cells.shape)

    for end in (cave.spawn, cave.exit):
        assert stands[end[1] + 1, end[0] + 1], f"the body does not stand at {end}"
        traps = np.argwhere(stands & ~touching & ~flood(graph.T, end))[:, ::-1] - 1
        assert not len(traps), f"there is no way to {end} from {traps[:5].tolist()}"
    reached = flood(graph, cave.spawn)
    assert 5 * reached.sum() >= 4 * stands.sum(), f"only {reached.sum()} of {stands.sum()} places are in reach"
    for thing in things:
        x, y = thing.x + 1, thing.y + 1
        assert cells[y - 1, x] == ROCK or _gets(cells, reached, holds, passage, jump.height, x, y, thing.solid), thing


def _gets(cells, reached, holds, passage, height, x, y, solid):
    """Whether a body that stands, or jumps on the spot, covers a cell; or is beside it, if it is solid."""
    for left in range(max(x - passage + 1 - solid, 0), x + 1 + solid):
        for top in np.flatnonzero(reached[:, left]):
            rise = max(top - y - solid, 0)
            clear = not np.isin(cells[max(top - rise, 0) : top, left : left + passage], (ROCK, DEADLY)).any()
            if y < top + passage + solid and rise <= (0 if holds[top, left] else height) and clear:
                return True
    return False
