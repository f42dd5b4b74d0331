"""Digs tunnels between positions, along the soft veins of the rock, so that they wander as if water had cut them."""

from functools import cache

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from cavegen.automaton.noise import UNIT, fractal_noise
from cavegen.connect.bitmaps import INDEX, Bitmap, Geometry, bitmap, cell_at, dig_body
from cavegen.connect.buckets import buckets_for
from cavegen.connect.labelling import RunTable
from cavegen.connect.regions import Regions
from cavegen.connect.search import (
    FIRST_GROUP,
    GROUP,
    GROUP_BITS,
    VEINS,
    Ground,
    Groups,
    Veins,
    cell_of,
    close_cells,
    line_up,
    progress_for,
    search,
    sides_of,
    turns_for,
)
from cavegen.core.grid import Grid
from cavegen.core.kernels import choose, inline, itemwise, kernel_mode
from cavegen.core.kernels.words import Int32s, Words

MANY_RUNS = 2000  # with more, the search sweeps outward from the main region, so that what is joined soon stops growing
SOFTEST, HARDEST = 4, 36
SWELL = 6  # a long tunnel is wider where the noise is above this
FIRST_QUEUE = 1 << 17  # entries; a search that needs more starts again
BAND_WORDS = 1 << 12
_NO_GOALS = np.empty(0, np.int64)


class Rock(Struct, frozen=True):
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
        runs = _lined_up(regions.grid, regions.minor_runs, regions)
        groups = Groups(runs, regions.count - 1, regions.main + FIRST_GROUP, _NO_GOALS)
        grid, positions = regions.grid, regions.words
        del regions  # the search takes four bytes a cell, and needs none of these tables beside them
        _dig(grid, positions, floor, rock, groups)


def bridge(grid: Grid, positions: Words, floor: Words, rock: Rock, pairs: list[tuple[int, int]]) -> int:
    """Dig between each pair of positions' bits, unless another pair's search bars the way. Returns how many."""
    if not (pairs := sorted(pairs)):
        return 0
    runs = np.array([(near, 1, number) for number, (near, _) in enumerate(pairs)], np.int64)
    goals = np.array([cell_of(far, grid.geometry) for _, far in pairs], np.int64)
    return _dig(
        grid, positions, floor, rock, Groups(_lined_up(grid, runs), len(pairs), len(pairs) + FIRST_GROUP, goals)
    )


def veins_of(grid: Grid, rock: Rock) -> Veins:
    """The veins that a map's key picks."""
    (y, x), turns = divmod(int(rock.key), VEINS), turns_for(grid.pitch, rock.passage)
    return Veins(*_tiles(), (x + rock.x) % VEINS, (y + rock.y) % VEINS, rock.passage, turns)


def _lined_up(grid: Grid, runs: RunTable, regions: Regions | None = None) -> Int32s:
    """The runs in the order of their turns, which take far less memory. The sweep may start from the main region."""
    start = grid.bit_of(grid.first(regions.only(regions.main))) if regions and len(runs) > MANY_RUNS else 0
    lined_up = np.empty((len(runs), 4), np.int32)
    choose(line_up, len(runs))(runs, start, grid.geometry, lined_up)
    return lined_up


def _dig(grid: Grid, positions: Words, floor: Words, rock: Rock, groups: Groups) -> int:
    """Join groups to the main one. Returns how many tunnels were dug."""
    ground = Ground(bitmap(positions), bitmap(rock.natural | floor), veins_of(grid, rock))
    progress = progress_for(grid, groups.apart)
    band = np.empty((BAND_WORDS // grid.stride + 1) * grid.stride, np.uint64)
    claims, close = progress.claims, choose(close_cells, 20 + positions.size / 20)
    find, room, met = choose(search, 200 * groups.apart + 15 * len(groups.runs)), min(len(claims), FIRST_QUEUE), -1
    while met < 0:
        close(claims, positions.ravel(), rock.allowed.ravel(), band, grid.geometry)
        met, room = find(ground, groups, progress, buckets_for(room), grid.geometry), 8 * room
    dig = choose(dig_meetings, 30 * met)
    dig(bitmap(floor), bitmap(rock.allowed), ground, claims, progress.meetings[:met], grid.geometry)
    return met


@cache
def _tiles() -> tuple[NDArray[np.int8], NDArray[np.int8]]:
    """Smooth noise from about -30 to 30, and the hardness of rock, which is least along its winding lines of zero."""
    with kernel_mode("plain"):
        noise = fractal_noise(np.uint64(1), (VEINS, VEINS), (9, 9), 2, tile=(VEINS, VEINS)).ravel() * 80 // UNIT
    return noise.astype(np.int8), np.minimum(SOFTEST + 2 * abs(noise), HARDEST).astype(np.int8)


@itemwise
def dig_meetings(
    floor: Bitmap, allowed: Bitmap, ground: Ground, claims: Int32s, meetings: Int32s, geometry: Geometry
) -> None:
    """Dig from each meeting back to both its regions. A tunnel may swell, except near its ends."""
    noise, _, vein_x, vein_y, passage, _ = ground.veins
    for meeting in range(len(meetings)):
        this = other = 0  # the lengths of the two halves
        for half in range(2):
            cell, this, other = meetings[meeting, half], other, 0
            while claims[cell] > GROUP:
                cell, other = _cell_before(claims, geometry, cell), other + 1
        for half in range(2):
            cell = meetings[meeting, half]
            for step in range(this):
                y, x = divmod(cell - geometry[0] - 1 & INDEX, geometry[0] + 1 & INDEX)
                swell = noise[(x + vein_y & VEINS - 1) * VEINS + (y + vein_x & VEINS - 1)]
                # One side gives way where the noise is high and the other where it is low, so the walls differ.
                shift = ((swell > SWELL) - (swell < -SWELL)) * (step + other > passage and this - 1 - step > passage)
                for body in range(3 if shift else 1):
                    body_x, body_y = x + shift * (body & 1), y + shift * (body >> 1)
                    if cell_at(allowed, geometry, body_x, body_y):
                        dig_body(floor, geometry, passage, body_x, body_y)
                cell = _cell_before(claims, geometry, cell)
            this, other = other, this


@inline
def _cell_before(claims: Int32s, geometry: Geometry, cell: int) -> int:
    """The cell from which the search came to this one."""
    back: int = claims[cell & INDEX] >> GROUP_BITS & 3 ^ 1
    if geometry[3]:
        return sides_of(cell, geometry)[back]
    return cell + (1 - 2 * (back & 1)) * (1 + (back >> 1) * geometry[0])  # choosing from a tuple would take a branch
