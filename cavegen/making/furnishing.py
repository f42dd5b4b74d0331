"""Putting a recipe's terrain, biome themes and things on anyone's map. It runs the stages that dig nothing."""

from contextlib import suppress
from itertools import pairwise
from typing import Any

from msgspec import structs

from cavegen.automaton.stepping import Pins
from cavegen.connect.bodies import covered_by
from cavegen.connect.floor import Floor
from cavegen.connect.margins import grown
from cavegen.connect.regions import Regions
from cavegen.core.errors import CavegenError
from cavegen.core.grid import Point
from cavegen.core.kernels.words import Words
from cavegen.core.seeds import Seed
from cavegen.making.land.biomes import divide
from cavegen.making.land.terrain import with_terrain
from cavegen.making.repairing import with_design
from cavegen.making.scattering import scattered
from cavegen.making.ways import door_cells, over, solid_cells
from cavegen.model.draft import Draft
from cavegen.model.jump import AIDS
from cavegen.model.recipe import Recipe, fields_in, sides_of
from cavegen.model.terrain import BRIDGE, MAX_TERRAINS, Biome, Terrain, check_names

_LAID_OUT = fields_in("layout", but=("marks",))  # those are part of the sketch
_TAKEN = (*fields_in("terrain"), "theme")


def furnished(draft: Draft, recipe: Recipe, seed: Seed) -> Draft:
    """See `cavegen.furnish`."""
    draft.require_flat("Terrains and things")
    if not draft.floor.in_one_piece:
        raise CavegenError(
            f"Only a playable map can be furnished, and a body of {draft.passage} cells a side cannot get all over "
            "this one. Repair it first: cavegen.repair in Python, or --repair."
        )
    own, grid, marks = _recipe_for(draft, recipe), draft.grid, draft.marks
    _check_names(draft, own, new_biomes=bool(recipe.biomes))
    pins = with_design(draft).pins or Pins(grid.empty(), grid.empty())
    # Ways off the map stay dry, and so do cracks that no body fits.
    cracks = draft.floor.words & ~covered_by(grid, draft.floor.position_words, draft.passage)
    dry = pins.floor | cracks | _quest(draft) | draft.floor.words & ~grid.interior(int(not grid.wrap))
    start = draft.with_marks(marks, door_marks=draft.doors, origin=(0, 0), seed=seed)
    if (barred := _barred(draft, dry)) is not None:  # no way may count on these, so they are cracks too
        cracks |= barred
        dry |= grown(grid, barred, draft.passage) & draft.floor.words
        start = start.with_floor(draft.floor.words & ~cracks)
    start = start.replace(recipe=own.replace(connect="tunnel"), pins=Pins(pins.wall, dry))
    done = with_terrain(divide(start) if recipe.biomes else start, may_cut=False)
    done = done.with_floor(done.floor.words | cracks, natural=None, earlier_repair=draft.repair_counts)
    if own.things and not done.has_ends:  # a window of a world
        raise CavegenError("Things are placed by the walk from spawn. Give this cave one: cave.replace(spawn=...).")
    things = (*(marks.things or ()), *(scattered(done, own.things, marks.things or ()) if own.things else ()))
    # A layout is found again from the seed that made it.
    keeps_seed = draft.seed is not None and any(getattr(own, name) for name in _LAID_OUT)
    return done.replace(
        recipe=own, design=draft.design_under(own), seed=draft.seed if keeps_seed else seed, pins=draft.pins,
        origin=draft.origin, thing_marks=things, marks_last=True,
    )  # fmt: skip


def _barred(draft: Draft, dry: Words) -> Words | None:
    """The cells of the solid things, and the nooks behind them. None if one blocks a way, as a boulder may."""
    grid, solids = draft.grid, solid_cells(draft.things)
    if not (solids and draft.has_ends) or draft.asked.jump:
        return None
    regions = Regions(grid, draft.floor.position_words & ~over(grid, solids, draft.passage))
    if not grid.holds(regions.words, draft.spawn):
        return None
    barred = draft.floor.words & ~covered_by(grid, regions.only(regions.at(draft.spawn)), draft.passage)
    return None if (barred & ~dry & ~grown(grid, grid.words_of(solids), 2 * draft.passage)).any() else barred


def _quest(draft: Draft) -> Words:
    """The floor of a way to each key and to the exit, past the secret doors and the solid things."""
    grid, barred = draft.grid, door_cells(door for door in draft.doors if not door.key) + solid_cells(draft.things)
    if not (barred and draft.has_ends):
        return grid.empty()
    floor = Floor(grid, draft.floor.words & ~grid.words_of(barred), draft.passage)
    stops = (draft.spawn, *(door.key[1:] for door in draft.doors if door.key), draft.exit)
    way: list[Point] = []
    for start, goal in pairwise(stops):
        with suppress(CavegenError):  # an edit has left no body room there
            way += floor.route(start, goal)
    return covered_by(grid, grid.words_of(way), draft.passage)


def skipped_by_furnishing(recipe: Recipe, draft: Draft) -> list[str]:
    """What a recipe asks for that must exist before the rock does, or that would need digging."""
    rooms = {room.name for room in recipe.rooms}
    skipped = [name for name in (*_LAID_OUT, "rim") if getattr(recipe, name)]
    skipped += ["jump"] * (recipe.jump not in (None, draft.asked.jump))
    skipped += ["the biomes' shapes"] * any(biome.own_shape for biome in recipe.biomes)
    skipped += [f"{rule.name} within {rule.within}" for rule in recipe.things if rule.within and rule.within in rooms]
    return skipped + [f"{part.name}, which could trap the jumper" for part in recipe.terrain if _traps(part, draft)]


def _traps(terrain: Terrain, draft: Draft) -> bool:
    return bool(draft.asked.jump and terrain.footing == "blocking")


def _recipe_for(draft: Draft, recipe: Recipe) -> Recipe:
    """The map's own recipe, or a plain one, with the furnishings of another."""
    base = draft.recipe if draft.recipe and draft.recipe.shape == draft.grid.shape else None
    if base is None:
        least = min(draft.grid.shape) - draft.passage
        sides: dict[str, Any] = sides_of(draft.grid.shape)
        base = Recipe(
            **sides, passage=draft.passage, border=min(1, least // 2), edges="wrap" if draft.wrap else "alive"
        )
    fields = {name: getattr(recipe, name) for name in _TAKEN}
    fields["terrain"] = [part for part in recipe.terrain if not _traps(part, draft)]
    fields["biomes"] = [Biome(name=b.name, share=b.share, theme=b.theme) for b in recipe.biomes] or base.biomes
    own = base.replace(**fields, things=(), art=(), passage=draft.passage)
    places = {None, "floor", *own.place_names}
    rooms = {room.name for room in recipe.rooms}
    things = [rule for rule in recipe.things if rule.within in places and rule.within not in rooms]
    own = own.replace(things=things, connect="tunnel" if any(r.at or r.required for r in things) else own.connect)
    return structs.replace(own, art=recipe.art or base.art)


def _check_names(draft: Draft, recipe: Recipe, new_biomes: bool) -> None:
    covers, footings = {cover.name: cover.footing for cover in draft.covers}, recipe.footings
    for name in covers.keys() & footings.keys():
        if covers[name] != footings[name]:
            raise CavegenError(f"This map has {name} already, and it does not block as the recipe's does. Rename one.")
    if len(covers | footings) + 2 > MAX_TERRAINS:
        raise CavegenError(f"A cave holds at most {MAX_TERRAINS} terrains, with floor and rock. List fewer.")
    biomes = [biome.name for biome in recipe.biomes] if new_biomes else draft.biome_names
    rooms = {room.name for room in draft.rooms if room.name}
    check_names([*((covers | footings).keys() - {BRIDGE, *AIDS}), *biomes, *rooms])
