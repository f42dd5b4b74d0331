"""Turns any floor into one that a body can walk all over.

All of it rests on one fact: if floor is exactly the bodies of one region of positions, then every place where a
body fits on it belongs to that region. So repair only ever keeps or digs whole bodies, and needs no second look.
"""

import numpy as np
from msgspec import Struct, structs

from cavegen.automaton.noise import UNIT, fractal_noise
from cavegen.automaton.stepping import Pins
from cavegen.connect.bodies import covered_by, positions_in, widest_region
from cavegen.connect.loops import shortcuts
from cavegen.connect.regions import Regions
from cavegen.connect.shortcut import joined_at_once
from cavegen.connect.tunnels import Rock, bridge, join
from cavegen.connect.walking import corner_position, distances_from
from cavegen.connect.widening import open_corners, widen
from cavegen.core.errors import CavegenError
from cavegen.core.grid import Grid, count
from cavegen.core.kernels.words import Words

LOOP_ROUNDS = 6  # each costs one walk over the map
CHAMBER_RADIUS = 12


class Needs(Struct, frozen=True):
    """What the repaired map must offer."""

    passage: int
    border: int
    min_region: int
    extra_tunnels: int
    pins: Pins | None = None
    corners: bool = True  # if not, the repair ends once all is joined


def keep_largest(grid: Grid, natural: Words, needs: Needs) -> Words:
    """Fill all but the region whose bodies cover most cells, or the one that holds the pinned floor."""
    passage, pins = needs.passage, needs.pins
    floor = grid.inside(natural, needs.border)
    if pins:
        floor = (floor | pins.floor) & ~pins.wall
    regions = Regions(grid, positions_in(grid, floor, passage))
    if not regions.count:
        or_dig = ', or use connect="tunnel", which digs a chamber' if len(grid.shape) == 2 else ""
        raise CavegenError(
            f'There is no floor where a body of {passage} cells a side fits, so connect="largest" has nothing to keep. '
            f"Lower fill or passage{or_dig}."
        )
    floor = covered_by(grid, regions.only(region_to_keep(regions, passage, pins)), passage)
    if pins and (lost := pins.floor & ~floor).any():
        raise CavegenError(
            f'The pinned floor at {grid.first(lost)} is cut off or too narrow, and connect="largest" only fills. '
            'Use connect="tunnel".'
        )
    return floor


def dig_tunnels(grid: Grid, natural: Words, needs: Needs, key: np.uint64) -> Words:
    """Fill the small pockets, widen and join all the rest, and open the corners."""
    while True:
        rock = _rock_of(grid, natural, needs, key)
        if needs.pins or (floor := joined_at_once(grid, rock, needs.min_region)) is None:
            floor, positions = roomy_floor(grid, rock, needs)
            join(Regions(grid, positions), floor, rock)
        if not needs.corners or (stuck := finish(grid, floor, rock, needs.extra_tunnels)) is None:
            return floor
        # Pinned walls leave no way to open these corners, so they are closed instead.
        pins = needs.pins or Pins(grid.empty(), grid.empty())
        if not (stuck & ~pins.floor).any():
            raise CavegenError(
                f"The pinned floor at {grid.first(stuck)} touches other floor by a corner alone, between pinned walls. "
                "Free or move one of those four cells."
            )
        needs = structs.replace(needs, pins=Pins(pins.wall | stuck & ~pins.floor, pins.floor))


def roomy_floor(grid: Grid, rock: Rock, needs: Needs, within: Words | None = None) -> tuple[Words, Words]:
    """The floor that is worth keeping, made wide enough for a body, and its positions. It may be in pieces.

    Crevices are widened only `within` these cells, if given.
    """
    passage = needs.passage
    roomy = (
        rock.natural.copy() if needs.min_region < 2 else Regions(grid, rock.natural).at_least(needs.min_region, True)
    )
    positions = positions_in(grid, roomy, passage)
    floor = covered_by(grid, positions, passage)
    crevices = roomy & ~floor
    wanted = (
        Regions(grid, crevices).at_least(needs.min_region)
        if count(crevices) >= max(needs.min_region, 1)
        else grid.empty()
    )
    if within is not None:
        wanted &= within
    if needs.pins:
        wanted |= needs.pins.floor
    if not np.count_nonzero(positions) and count(wanted) < max(needs.min_region, 1):
        wanted |= roomy | _chamber(grid, roomy, rock.allowed, rock.key)
    if np.count_nonzero(wanted):
        widen(grid, floor, rock.natural, wanted, rock.allowed, passage)
        positions = positions_in(grid, floor, passage)
    return floor, positions


def finish(grid: Grid, floor: Words, rock: Rock, extra_tunnels: int) -> Words | None:
    """Dig the loops of a floor that is one piece, and open its corners. Returns the corners that cannot be opened."""
    add_loops(grid, floor, rock, extra_tunnels)
    return open_corners(grid, floor, rock.allowed, rock.passage)


def add_loops(grid: Grid, floor: Words, rock: Rock, tunnels: int) -> None:
    """Dig up to so many more tunnels into a floor that is one piece, where they save the most walking."""
    origin = None
    for rounds_left in range(LOOP_ROUNDS, 0, -1):
        if not tunnels:
            return
        positions = positions_in(grid, floor, rock.passage)
        distance = distances_from(grid, positions, origin or corner_position(grid, positions))
        share = -(-tunnels // max(1, rounds_left - 2))
        pairs = shortcuts(grid, positions, rock.allowed, distance, rock.passage, share)
        # Each round measures from the far end of the last, to see the gaps that lay level from there.
        origin = divmod(int(distance.argmax()), grid.width)[::-1]
        del distance  # the search and the next walk each take as much memory again
        tunnels -= bridge(grid, positions, floor, rock, pairs)


def region_to_keep(regions: Regions, passage: int, pins: Pins | None) -> int:
    """The region of positions that holds the pinned floor, or else the widest."""
    grid = regions.grid
    if pins:
        # A body that covers pinned floor is a better guide than size, and one that lies wholly on it is better yet.
        pinned = pins.floor
        for near in (
            positions_in(grid, pinned, passage),
            grid.invert(positions_in(grid, grid.invert(pinned), passage)),
        ):
            if (touching := regions.words & near).any():
                return regions.at(grid.first(touching))
    return widest_region(regions, passage)


def _rock_of(grid: Grid, natural: Words, needs: Needs, key: np.uint64) -> Rock:
    """One region of positions may be dug. Floor that its bodies do not cover is left out."""
    passage, pins = needs.passage, needs.pins
    diggable = grid.interior(needs.border)
    if not pins:
        return Rock(natural & diggable, grid.interior(needs.border, passage), passage, key)
    regions = Regions(grid, positions_in(grid, (diggable | pins.floor) & ~pins.wall, passage))
    if not regions.count:
        raise CavegenError(f"The pinned walls leave no room for a passage of {passage}. Pin less, or enlarge the map.")
    allowed = regions.only(region_to_keep(regions, passage, pins))
    diggable = covered_by(grid, allowed, passage)
    if (lost := pins.floor & ~diggable).any():
        raise CavegenError(
            f"Pinned walls or the border shut in the pinned floor at {grid.first(lost)}: no passage of {passage} can "
            "join it to the rest. Leave a wider way to it, or lower passage."
        )
    return Rock(natural & diggable, allowed, passage, key)


def _chamber(grid: Grid, floor: Words, allowed: Words, key: np.uint64) -> Words:
    """A rough disc of cells round what floor there is, or else in the middle."""
    x, y = grid.first(floor) if floor.any() else (grid.width // 2, grid.height // 2)
    if not floor.any() and not grid.holds(allowed, (x, y)):
        x, y = grid.first(allowed)
    radius = max(2, min(CHAMBER_RADIUS, max(grid.shape) // 8))
    top, left = max(0, y - 2 * radius), max(0, x - 2 * radius)
    cells = np.zeros(grid.shape, np.bool_)
    window = cells[top : y + 2 * radius, left : x + 2 * radius]
    dy, dx = np.ogrid[top - y : top - y + window.shape[0], left - x : left - x + window.shape[1]]
    roughness = fractal_noise(key, window.shape, (radius, radius), 2).astype(np.int64)
    window[...] = (dx * dx + dy * dy) * UNIT <= radius * radius * np.maximum(UNIT // 4, UNIT + 2 * roughness)
    return grid.pack(cells)
