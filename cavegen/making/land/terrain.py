"""The stage that lays terrain on a playable floor, and leaves it playable.

A side view's pools come first, since few places hold them. Next comes all that changes where the body can go: what
blocks, and rivers, which cut through rock. Bridges join what those have parted. Shores and the other terrains then
cover cells that are still bare, and move no wall.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cavegen.automaton.stepping import Pins
from cavegen.connect.bodies import covered_by, positions_in
from cavegen.connect.margins import grown, spread
from cavegen.connect.repair import Needs, dig_tunnels
from cavegen.core.errors import CavegenError
from cavegen.core.grid import count
from cavegen.core.kernels.words import Words
from cavegen.core.lazy import lazy
from cavegen.core.seeds import stream_key
from cavegen.jumping.basins import Basins
from cavegen.making.land.bowls import BowlSite, below_or_beside, bowls_for
from cavegen.making.land.flooding import Flood, Settled, receded, settled
from cavegen.making.land.levels import Cut, cut_for
from cavegen.making.land.shapes import settles, shape_of
from cavegen.making.ways import door_cells
from cavegen.model.draft import Draft
from cavegen.model.layers import Cover, Due, Grounds
from cavegen.model.recipe import Recipe
from cavegen.model.terrain import BRIDGE, Footing, Terrain

# Slivers add to a pool and bridges take from it, so it may need several tries to get its share. On a large map luck
# evens out, and few are needed.
MOST_FLOODS, FLOODED_CELLS, TRIES_A_LANDSCAPE = 15, 1 << 20, 3
TOLERANCE, WORLD_TOLERANCE = 20, 5  # percent. What the sample of a world misses, all of that world misses
ABSENT = 1 << 40  # the miss of a terrain that covers nothing


class _Try(NamedTuple):
    """How a terrain that moves walls is laid this time."""

    asked: int  # cells
    cramped: (
        bool  # it fell short. A pool then fills tunnels too and eats into their rock; a waded river keeps out of rock
    )
    number: int = 0

    def after(self, got: int, wanted: int) -> "_Try":
        if got < wanted and not self.cramped and (self.number >= 2 or 2 * got < wanted):
            return _Try(wanted, True, self.number + 1)
        asked = self.asked * wanted // min(max(got, wanted // 3, 1), 3 * wanted)
        return _Try(min(max(asked, wanted // 16, 1), 4 * wanted), self.cramped, self.number + 1)


def miss(got: int, wanted: int) -> int:
    """In percent. To be absent is worse than all else."""
    return 100 * abs(got - wanted) // wanted + ABSENT * (not got) if wanted else 0


class _Plan(NamedTuple):
    """A recipe's terrains, each under the name of its stream of hashes, in the order in which they are laid."""

    settling: dict[str, Terrain]
    flooding: dict[str, Terrain]
    covering: dict[str, Terrain]
    footings: dict[str, Footing]


def lay_terrain(draft: Draft) -> Draft:
    """Cover the floor and the rock as the recipe says."""
    return with_terrain(draft, may_cut=True) if draft.asked.terrain else draft


def grounds_of(draft: Draft) -> Grounds:
    """The sizes of the floor and the rock that a draft's terrains take their shares of."""
    (land := _Land(draft, True, {})).dues()
    return land.ground_sizes


def with_terrain(draft: Draft, may_cut: bool, bids: Mapping[str, int] | None = None) -> Draft:
    """The same, but unless it `may_cut`, all rock stays as it is. Covers that the draft has already are kept.

    `bids` tell, by name, how many percent of its share to lay.
    """
    plan = _plan_of(draft.asked)
    land = _Land(draft, may_cut, bids or {})
    for stream, terrain in plan.settling.items():
        land.settle(stream, terrain)
    if plan.flooding and (draft.floor.has_room or draft.asked.connect == "none"):
        land.flood(plan.flooding)
    land.bare |= land.scaffold
    land.close_pools(plan.settling.values())
    for terrain in (*plan.settling.values(), *plan.flooding.values()):
        land.lay_shore(terrain)
    for stream, terrain in plan.covering.items():
        land.cover(stream, terrain)
        land.lay_shore(terrain)
    footings = plan.footings | {cover.name: cover.footing for cover in draft.covers}
    covers = [Cover(name, land.cells_of(name), footing) for name, footing in footings.items()]
    done = draft.replace(covers=tuple(covers), levels=None if draft.levels is None else land.levels)
    if land.floor is not draft.floor.words or plan.flooding:
        done = done.with_floor(land.floor, natural=None, earlier_repair=draft.repair_counts)
    if not may_cut or draft.levels is not None:  # a world cannot count its cells
        return done
    return done.replace(dues=land.dues())


@lru_cache(maxsize=8)
def _plan_of(recipe: Recipe) -> _Plan:
    """Streams go by name, so that adding one terrain moves no other's landscape. The choosier are laid first."""
    streams: dict[str, Terrain] = {}
    for terrain in recipe.terrain:
        streams[f"terrain {terrain.name} {sum(other.name == terrain.name for other in streams.values())}"] = terrain
    shores = {terrain.shore for terrain in recipe.terrain}
    plan = _Plan({}, {}, {}, recipe.footings)
    order = sorted(streams.items(), key=lambda s: (s[1].shape != "river", s[1].name in shores, not s[1].within))
    for stream, part in order:
        floods = part.footing == "blocking" or (part.shape, part.on) == ("river", "floor")
        (plan.settling if settles(recipe, part) else plan.flooding if floods else plan.covering)[stream] = part
    return plan


class _Land:
    """A map while its terrain is laid."""

    def __init__(self, draft: Draft, may_cut: bool, bids: Mapping[str, int]) -> None:
        self.draft, self.grid, self.may_cut, self.bids = draft, draft.grid, may_cut, bids
        self.floor = self.old = draft.floor.words
        self.levels = dict(draft.levels or {})
        self.laid = {cover.name: cover.cells for cover in draft.covers}
        self.shores: dict[str, Words] = {}
        self.ground_sizes = dict(draft.grounds or {})
        self.spared = _spared(draft)
        self.bare = self.grid.interior(0) if self.spared is None else self.grid.invert(self.spared)
        self.scaffold = self.grid.empty()  # only terrain that moves no wall may lie on it
        if may_cut and draft.scaffold is not None:
            self.scaffold = draft.scaffold & ~self.grid.words_of(door_cells(draft.plot.gates + draft.plot.secrets))
        self.pools = self.grid.empty()  # those that lie level
        self.unpinned = self.bare | self.scaffold
        self.grounds = {"floor": self.old & self.unpinned, "rock": ~self.old & self.unpinned}  # shares are of these

    def dues(self) -> tuple[Due, ...]:
        """What each terrain should cover when the map is finished."""
        dues: dict[str, Due] = {}
        for terrain in self.draft.asked.terrain:
            cells, area = self._share(terrain), self._within(terrain, self.unpinned)
            if other := dues.get(terrain.name):
                cells, area = cells + other.cells, area | other.area
            dues[terrain.name] = Due(terrain.name, cells, area)
        return tuple(due for due in dues.values() if due.cells)

    def cells_of(self, name: str) -> Words:
        """The cells of a terrain so far."""
        return self.laid[name] if name in self.laid else self.grid.empty()

    def settle(self, stream: str, terrain: Terrain) -> None:
        """Lay a level pool. Later terrains spare it and the rock that holds it, and take it for floor meanwhile."""
        room = self._within(terrain, self.floor & (self.bare if terrain.blocks else self.bare | self.scaffold))
        key, wanted = stream_key(self.draft.key_seed, stream), self._wanted(terrain)
        open_ = self.floor | self.grid.invert(self.draft.floor.words | self.draft.rock_words)
        # What is deadly stays a cell below the brim, where the jumper takes off.
        pool = Basins(self.grid, open_, room, key, terrain.size or 18, int(terrain.blocks)).holding(wanted)
        if miss(count(pool), wanted) > TOLERANCE and self.may_cut and self.draft.asked.connect == "tunnel":
            pool = self._with_bowls(terrain, pool, wanted, ~key)
            self.old, self.draft = self.floor, self.draft.with_floor(self.floor)
        self._add(terrain.name, pool)
        self.pools, self.scaffold = self.pools | pool, self.scaffold & ~pool

    def close_pools(self, pools: Iterable[Terrain]) -> None:
        """Take the level pools that block out of the floor. The jumper's repair makes the way over them."""
        for name in {terrain.name for terrain in pools if terrain.blocks}:
            self.floor = self.floor & ~self.laid[name]

    def flood(self, terrains: dict[str, Terrain]) -> None:
        """Lay these, and settle the floor. If one then misses its share, try again with more of it, or less."""
        if self.pools.any():
            held = self.pools | below_or_beside(self.grid, self.pools)
            self.spared = held if self.spared is None else self.spared | held
        wanted = {stream: self._wanted(terrain) for stream, terrain in terrains.items()}
        tries = {stream: _Try(wanted[stream], bool(self.levels.get(f"{stream} cramped"))) for stream in terrains}
        best, most = None, min(max(FLOODED_CELLS // (self.grid.width * self.grid.height), 5), MOST_FLOODS)
        tolerance = TOLERANCE if self.draft.levels is None else WORLD_TOLERANCE
        for _ in range(most):
            cuts, ground = self._flooded(terrains, tries)
            misses = {
                s: 0 if self._level(s, t) is not None else miss(cuts[s].size, wanted[s]) for s, t in terrains.items()
            }
            if best is None or sum(misses.values()) < best[0]:
                best = sum(misses.values()), cuts, ground, dict(tries)
            if not (missed := [stream for stream in terrains if misses[stream] > tolerance]):
                break
            tries |= {stream: tries[stream].after(cuts[stream].size, wanted[stream]) for stream in missed}
        assert best is not None
        _, cuts, (self.floor, bridges), tries = best
        for stream, cut in cuts.items():
            self.levels |= {stream: cut.level, f"{stream} cramped": tries[stream].cramped}
            too_large = cut.size > wanted[stream] and miss(cut.size, wanted[stream]) > tolerance
            recedes = too_large and self.may_cut and self.draft.levels is None and terrains[stream].blocks
            self._add(terrains[stream].name, receded(self.grid, cut.cells, wanted[stream]) if recedes else cut.cells)
        self._add(BRIDGE, bridges & self.bare)

    def cover(self, stream: str, terrain: Terrain) -> None:
        """Lay a terrain that moves no wall. What it has as a shore counts; other shores give way if room is short."""
        ground = self._within(terrain, self.floor if terrain.on == "floor" else ~self.floor)
        room, wanted = ground & self.bare, self._wanted(terrain)
        if terrain.name in self.shores:
            wanted = max(0, wanted - count(self.shores[terrain.name] & ground))
        if short := (size := count(room)) < wanted:
            for name, shore in self.shores.items():
                room |= shore & ground & self.laid[name]
            size = count(room)
        cut = self._cut(stream, terrain, room, wanted, size)
        if short:
            self.laid = {name: cells & ~cut.cells for name, cells in self.laid.items()}
        self.levels[stream] = cut.level
        self._add(terrain.name, cut.cells)

    def lay_shore(self, terrain: Terrain) -> None:
        """Give a terrain its rim, if it has one."""
        if terrain.shore and terrain.name in self.laid:
            ground = self.bare & (self.floor if terrain.on == "floor" else ~self.floor)
            shore = grown(self.grid, self.laid[terrain.name], within=ground)
            self.shores[terrain.shore] = shore | self.shores[terrain.shore] if terrain.shore in self.shores else shore
            self._add(terrain.shore, shore)

    def _with_bowls(self, terrain: Terrain, natural: Words, wanted: int, key: np.uint64) -> Words:
        """A level pool, with bowls for what the hollows do not hold. The floor is joined round them."""
        draft, grid, border = self.draft, self.grid, self.draft.asked.border
        pool = natural if count(natural) < wanted else grid.empty()
        covered = grid.invert(self.bare) | self.scaffold | pool
        fixed = covered | below_or_beside(grid, self.pools | pool)
        free = grid.interior(border) & ~fixed
        site = BowlSite(grid, draft.passage, self.floor, free, fixed & self.floor, self._within(terrain, free))
        bowls = bowls_for(site, wanted - count(pool), terrain.size or 18, int(terrain.blocks), key)
        pins = Pins(fixed & ~self.floor | bowls.wall, covered & self.floor | bowls.floor)
        if bowls.wet.any():
            with suppress(CavegenError):  # they would shut in what is pinned
                self.floor = dig_tunnels(grid, self.floor, Needs(draft.passage, border, 0, 0, pins), key)
                return pool | bowls.wet
        return natural

    def _flooded(self, terrains: dict[str, Terrain], tries: dict[str, _Try]) -> tuple[dict[str, Cut], Settled]:
        draft, grid, recipe, passage = self.draft, self.grid, self.draft.asked, self.draft.passage
        dry, digs = self._dry(terrains), self.may_cut and recipe.connect != "largest"
        free = self.bare & grid.interior(0 if grid.wrap or recipe.connect == "none" else recipe.border)
        if self.spared is not None:
            free &= ~self.spared
        away = free if dry is None else free & ~grown(grid, dry, passage)
        cuts, blocked, wet, in_rock = {}, grid.empty(), grid.empty(), False
        for stream, terrain in terrains.items():
            (asked, cramped, number), blocks = tries[stream], terrain.footing == "blocking"
            room = self._within(terrain, away if blocks else free) & ~wet
            if terrain.shape == "river" and (self.may_cut if blocks else digs and not cramped):
                in_rock = True
            elif blocks and cramped and self.may_cut:
                room, in_rock = room & grown(grid, self.old, passage + 1, corners=False), True
            elif terrain.shape == "pools" and not cramped:
                room &= self._halls
            else:
                room &= self.old
            cuts[stream] = cut = self._cut(stream, terrain, room, asked, count(room), number // TRIES_A_LANDSCAPE)
            wet |= cut.cells
            if blocks:
                blocked |= cut.cells
        cut_rock = wet & ~self.old if digs and in_rock else None
        if recipe.connect == "none":
            ground = Settled((self.old | wet) & ~blocked, grid.empty())
        else:
            ground = settled(draft.floor, Flood(blocked, cut_rock, dry, self._diggable()))
        return self._fitted(terrains, cuts, ground), ground

    def _fitted(self, terrains: dict[str, Terrain], cuts: dict[str, Cut], ground: Settled) -> dict[str, Cut]:
        """The cells of each, now that the floor is settled. What it has lost goes to the pool beside it."""
        walls, fitted = ~ground.floor, {}
        lost = self.old & walls & self.bare
        areas = [terrain.within for terrain in terrains.values() if terrain.footing == "blocking"]
        alone = len(areas) == 1 or (None not in areas and len(set(areas)) == len(areas))
        pools = {s: cuts[s].cells & walls for s, terrain in terrains.items() if terrain.footing == "blocking"}
        for cells in pools.values():
            lost &= ~cells
        for beside in (True, False)[alone:]:
            for stream, cells in pools.items():
                gained = self._within(terrains[stream], lost)
                gained = spread(self.grid, cuts[stream].cells, gained, 8 * self.draft.passage) if beside else gained
                cells |= gained
                lost ^= gained
        for stream, cut in cuts.items():
            cells = pools[stream] if stream in pools else cut.cells & ground.floor & ~ground.bridges
            fitted[stream] = Cut(cut.level, cells, count(cells))
        return fitted

    @lazy
    def _halls(self) -> Words:
        """The floor that is wide enough for a pool to lie on both sides of a bridge."""
        side = min(self.draft.passage + 4, *self.grid.shape)
        squares = covered_by(self.grid, positions_in(self.grid, self.old, side), side)
        return grown(self.grid, squares, 2, corners=False, within=self.old)

    def _dry(self, terrains: dict[str, Terrain]) -> Words | None:
        """The floor that must stay. Where rock may not change, that is also all that no pool could take over."""
        dry = None if self.spared is None else self.spared & self.old
        areas = [terrain.within for terrain in terrains.values() if terrain.footing == "blocking"]
        if self.may_cut or None in areas:
            return dry
        outside = self.old
        for area in areas:
            outside = outside & ~self.draft.cells_of(str(area))
        return outside if dry is None else outside | dry

    def _diggable(self) -> Words | None:
        draft, grid = self.draft, self.grid
        if draft.asked.connect != "tunnel":
            return None
        if not self.may_cut:
            return draft.floor.position_words
        border = draft.border
        if self.spared is None:
            return grid.interior(border, draft.passage)
        return positions_in(grid, grid.interior(border) & ~self.spared | self.old, draft.passage)

    def _wanted(self, terrain: Terrain) -> int:
        return -(-self._share(terrain) * self.bids.get(terrain.name, 100) // 100)

    def _share(self, terrain: Terrain) -> int:
        if (cells := self.ground_sizes.get(ground := (terrain.on, terrain.within))) is None:
            cells = self.ground_sizes[ground] = count(self._within(terrain, self.grounds[str(terrain.on)]))
        return max(round(cells * terrain.share), bool(cells and terrain.share))

    def _within(self, terrain: Terrain, cells: Words) -> Words:
        return cells & self.draft.cells_of(terrain.within) if terrain.within else cells

    def _cut(self, stream: str, terrain: Terrain, room: Words, wanted: int, size: int, again: int = 0) -> Cut:
        shape = shape_of(self.draft, terrain, stream_key(self.draft.key_seed, stream + "+" * again), room, wanted)
        margin = wanted // (6 if self.draft.levels is None else 40)
        return cut_for(shape, wanted, size, self._level(stream, terrain), margin)

    def _level(self, stream: str, terrain: Terrain) -> int | None:
        """The level that an endless world has fixed. Its rivers need none."""
        if self.draft.levels is None:
            return None
        return 0 if terrain.shape == "river" else self.draft.levels.get(stream)

    def _add(self, name: str, cells: Words) -> None:
        self.laid[name] = self.laid[name] | cells if name in self.laid else cells
        self.bare = self.bare & ~cells


def _spared(draft: Draft) -> Words | None:
    """The cells that stay as they are: those pinned or covered already, doors, and what lies under marks."""
    grid, (spawn, exit_, things) = draft.grid, draft.known_marks
    kept = [*(draft.pins or ()), *(cover.cells for cover in draft.covers)]
    if ends := [end for end in (spawn, exit_) if end]:
        kept.append(covered_by(grid, grid.words_of(ends), draft.passage))
    if points := [*(thing[1:] for thing in things or ()), *(cell for door in draft.doors for cell in door.cells)]:
        kept.append(grid.words_of(points))
    spared = None
    for cells in kept:
        spared = cells if spared is None else spared | cells
    return spared
