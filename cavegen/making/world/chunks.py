"""One chunk of an endless cave: a function of recipe, seed and place alone.

Cores tile the plane. A chunk is a core and a margin, and joins all floor that touches its core. Ways round through
the margin count, so few tunnels are dug just because a core ends. It shares a gate with each of its four neighbours.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavegen.automaton.relief import STEP
from cavegen.automaton.stepping import Pins
from cavegen.connect.bitmaps import bitmap, dig_body
from cavegen.connect.bodies import covered_by
from cavegen.connect.floor import Floor
from cavegen.connect.labelling import FIRST_BIT, LENGTH, REGION
from cavegen.connect.regions import Regions
from cavegen.connect.repair import Needs, finish, roomy_floor
from cavegen.connect.tunnels import Rock, join
from cavegen.core.errors import CavegenError
from cavegen.core.grid import Cells, Grid, Point, grid_of
from cavegen.core.kernels.words import Words
from cavegen.core.seeds import Seed, stream_key
from cavegen.making.growth import grow
from cavegen.making.land.biomes import divide, recipes_of
from cavegen.making.land.terrain import lay_terrain
from cavegen.making.pipeline import part, run
from cavegen.model.draft import Draft
from cavegen.model.fields import check_mode
from cavegen.model.recipe import Recipe
from cavegen.model.rock import Chances

LEAST_STEP = 503  # a prime, so that borders keep in step neither with the veins of the rock nor with a noise's lattice
LEAST_MARGIN = 32
ZIGZAG = 139  # cells from one tooth of a border to the next
MOST_REGION, MOST_PASSAGE, MOST_REACH = 500, 32, 1000


class Chunking(NamedTuple):
    """Chunk (i, j) has the middle of its core at (i * step, j * step)."""

    step: int
    margin: int

    @classmethod
    def of(cls, recipe: Recipe) -> "Chunking":
        """The chunks that suit a recipe. What has no meaning without edges is refused."""
        check_mode(recipe, "world")
        for refused, name, cure in (
            (recipe.connect == "largest", 'connect="largest"', 'Use connect="tunnel".'),
            (isinstance(recipe.fill, Chances), "an array fill", "Use one chance, with noise if you like."),
            (recipe.edges == "wrap", 'edges="wrap"', 'Use edges="alive".'),
        ):
            if refused:
                raise CavegenError(f"An endless world has no edges, so {name} has no meaning in it. {cure}")
        if _reach(recipe) > MOST_REACH:
            raise CavegenError(f"In an endless world, steps times radius may come to {MOST_REACH}. Take fewer steps.")
        if recipe.min_region > MOST_REGION or recipe.passage > MOST_PASSAGE:
            raise CavegenError(f"An endless world takes min_region up to {MOST_REGION}, and passage to {MOST_PASSAGE}.")
        # A pocket that touches the core must be seen whole, or two chunks could disagree on filling it.
        margin = max(LEAST_MARGIN, recipe.min_region + 2 * recipe.passage, 8 * recipe.passage)
        return cls(max(LEAST_STEP, 4 * margin + 1), margin)

    @property
    def size(self) -> int:
        """The side of a chunk."""
        return self.step + 2 * self.margin

    def start_of(self, number: int) -> int:
        """Along either axis, the first cell of a chunk."""
        return number * self.step - self.size // 2

    def meeting(self, start: int, length: int) -> range:
        """Along either axis, the chunks that meet a span."""
        first = self.start_of(0)
        return range((start - first - self.size) // self.step + 1, (start + length - 1 - first) // self.step + 1)


class Setting(NamedTuple):
    """All that decides a world."""

    recipe: Recipe
    seed: Seed
    levels: Mapping[str, int]

    def blank(self, x: int, y: int, width: int, height: int) -> Draft:
        """The empty draft of a window, begun earlier so as to be in step with the words and heights of the plane."""
        grid = grid_of((height + y % STEP, width + x % 64))
        floor, origin = Floor(grid, grid.empty(), self.recipe.passage), (x - x % 64, y - y % STEP)
        return Draft(floor, self.recipe, self.seed, origin=origin, levels=self.levels)


def natural_floor(setting: Setting, x: int, y: int, window: Grid) -> Words:
    """The automaton's floor in a window at (x, y). It is grown with so much room all round that no edge is felt."""
    reach = _reach(setting.recipe)
    blank = setting.blank(x - reach, y - reach, window.width + 2 * reach, window.height + 2 * reach)
    grown = run(part(divide, grow), blank)
    return grown.grid.cropped(grown.floor.words, x - grown.origin[0], y - grown.origin[1], window)


def chunk_of(setting: Setting, chunking: Chunking, column: int, row: int) -> Draft:
    """The floor that one chunk keeps and digs, which is the bodies of one region of positions, and its terrain."""
    x, y, grid = chunking.start_of(column), chunking.start_of(row), grid_of((chunking.size, chunking.size))
    floor, gates = natural_floor(setting, x, y, grid), grid.empty()
    if setting.recipe.connect != "none":
        floor, gates = _connected(setting, grid, floor, chunking, column, row)
    blank = setting.blank(x, y, grid.width, grid.height)

    def in_step(words: Words) -> Words:
        moved = blank.grid.empty()
        moved[y % STEP :, : grid.stride] = words
        return blank.grid.shifted(moved, 1, -(x % 64))

    draft = blank.with_floor(in_step(floor))
    if not setting.recipe.terrain:
        return draft
    own = in_step(grid.interior(setting.recipe.passage))
    draft = draft.with_floor(draft.floor.words & own, pins=Pins(blank.grid.invert(own), in_step(gates)))
    done = lay_terrain(divide(draft))
    return blank.with_floor(done.floor.words, covers=done.covers)


def _connected(
    setting: Setting, grid: Grid, natural: Words, chunking: Chunking, column: int, row: int
) -> tuple[Words, Words]:
    """What `connect` is to a map with edges. Returns the floor, and the gates in it."""
    (recipe, seed, _), margin, passage = setting, chunking.margin, setting.recipe.passage
    x, y = chunking.start_of(column), chunking.start_of(row)
    gates = list(_gates(grid.unpack(natural), seed, chunking, passage, column, row))
    pins = Pins(grid.empty(), grid.empty())
    for gate in gates:
        dig_body(bitmap(pins.floor), grid.geometry, passage, *gate)
    # Leaving the rim unused keeps the ways within `chunk_size` even of a body that just overhangs the chunk.
    needs = Needs(passage, passage, recipe.min_region, recipe.extra_tunnels, pins)
    diggable, core = grid.interior(passage), grid.interior(margin - passage)
    allowed = grid.interior(passage, passage)
    rock = Rock(natural & diggable, allowed, passage, stream_key(seed, "tunnels"), x, y)
    regions = Regions(grid, roomy_floor(grid, rock, needs, core)[1])
    positions = regions.keep(_owned(regions, chunking, rock, gates))
    floor = covered_by(grid, positions, passage)
    join(Regions(grid, positions), floor, rock)
    finish(grid, floor, rock, recipe.extra_tunnels)
    return floor, pins.floor


def _gates(floor: Cells, seed: Seed, chunking: Chunking, passage: int, column: int, row: int) -> Iterator[Point]:
    """A position on each side of the core, where there is least to dig. The chunk beyond picks the same one."""
    step, margin = chunking
    for far in (0, 1):
        edge = margin + far * step
        for turned, name in ((False, f"top {column} {row + far}"), (True, f"left {column + far} {row}")):
            strip = (floor.T if turned else floor)[edge : edge + passage, margin : margin + step]
            room = np.convolve(strip.sum(axis=0), np.ones(passage, np.int64), "valid")
            best = np.flatnonzero(room == room.max())
            place = margin + int(best[int(stream_key(seed, f"gate {name}")) % len(best)])
            yield (edge, place) if turned else (place, edge)


def _owned(regions: Regions, chunking: Chunking, rock: Rock, gates: list[Point]) -> NDArray[np.bool_]:
    """The regions that this chunk must join: those that reach its core.

    One that is small enough for every such chunk to see it whole is left to the chunk that holds its middle,
    or it would get a tunnel from each, and the borders would show as bands of more floor. Few tunnels run between
    the small regions of different chunks, so for these the border zigzags: no line of rock can show along it.
    """
    (step, margin), runs = chunking, regions.minor_runs
    y, x = np.divmod(runs[:, FIRST_BIT], regions.grid.pitch)
    low, high = np.full((2, regions.count), chunking.size), np.zeros((2, regions.count), np.int64)
    for axis, (first, last) in enumerate(((y, y), (x, x + runs[:, LENGTH] - 1))):
        np.minimum.at(low[axis], runs[:, REGION], first)
        np.maximum.at(high[axis], runs[:, REGION], last)
    small = (high - low < margin - 3 * rock.passage).all(axis=0)
    middle, swing = (low + high)[:, small] // 2, margin * 3 // 8
    along = (middle[::-1] + np.array([[rock.x % ZIGZAG], [rock.y % ZIGZAG]])) % ZIGZAG
    low[:, small] = high[:, small] = middle + abs(2 * along - ZIGZAG) * 2 * swing // ZIGZAG - swing
    owned: NDArray[np.bool_] = np.all((low < margin + step) & (high >= margin), axis=0)
    owned[[regions.main, *map(regions.at, gates)]] = True
    return owned


def _reach(recipe: Recipe) -> int:
    """How far a starting cell can make itself felt."""
    return max(
        sum(phase.steps * max(phase.as_rule().radius, 1 if phase.pillars is None else 2) for phase in own.phases)
        for own in recipes_of(recipe)
    )
