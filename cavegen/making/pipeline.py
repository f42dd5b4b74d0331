"""The one list of stages. Making a cave runs all of it; repairs, edits and worlds each run a part."""

from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from cavegen.connect.floor import Floor
from cavegen.core.errors import CavegenError
from cavegen.core.grid import grid_of
from cavegen.core.seeds import Seed
from cavegen.making.clearing import clear_the_way
from cavegen.making.connecting import connect
from cavegen.making.doors import hang_doors, keep_doors
from cavegen.making.ends import choose_ends
from cavegen.making.express import express
from cavegen.making.fill import fill
from cavegen.making.growth import grow
from cavegen.making.jumps import aid_jumper
from cavegen.making.land.amounts import even_out
from cavegen.making.land.biomes import divide
from cavegen.making.land.relaying import lay_again, rough_out
from cavegen.making.land.rim import raise_rim
from cavegen.making.land.terrain import lay_terrain
from cavegen.making.layout import lay_out
from cavegen.making.scattering import place_things
from cavegen.model.draft import Draft, Stage
from cavegen.model.recipe import Recipe

TRIES = 5
STAGES: tuple[Stage, ...] = (
    lay_out,
    divide,
    fill,
    grow,
    raise_rim,
    connect,
    rough_out,
    lay_terrain,
    clear_the_way,
    aid_jumper,
    even_out,
    lay_again,
    choose_ends,
    hang_doors,
    place_things,
)


def make(recipe: Recipe, seed: Seed) -> Draft:
    """The cave of a recipe and a seed."""
    if connected := express(recipe, seed):
        return run(_AFTER_EXPRESS, connected)
    if recipe.jump:
        return _lucky(recipe, seed)[1].replace(stand_in=None)
    return run(STAGES, blank(recipe, seed))


def start_of(recipe: Recipe, seed: Seed) -> Draft:
    """The blank draft that the cave of a recipe and a seed comes from."""
    return _lucky(recipe, seed)[0] if recipe.jump else blank(recipe, seed)


def blank(recipe: Recipe, seed: Seed) -> Draft:
    """The draft that the first stage takes."""
    grid = grid_of(recipe.shape, recipe.edges == "wrap")
    return Draft(Floor(grid, grid.empty(), recipe.passage), recipe, seed)


def run(stages: Iterable[Stage], draft: Draft) -> Draft:
    """The draft after each of these stages in turn."""
    for stage in stages:
        draft = stage(draft)
    return draft


def part(first: Stage, last: Stage = STAGES[-1]) -> tuple[Stage, ...]:
    """The stages from one to another, with both."""
    return STAGES[STAGES.index(first) : STAGES.index(last) + 1]


def marked(draft: Draft) -> Draft:
    """The draft with a spawn, an exit and its recipe's things, wherever it has none yet. No cell changes."""
    return run((keep_doors, choose_ends, place_things), draft)


def _may_trap(recipe: Recipe) -> bool:
    """Whether it may hang on the rock, and so on the seed, that a jumper gets to all that the recipe asks for."""
    if not recipe.jump:
        return False
    rules = recipe.things
    drawn = recipe.sketch or recipe.rooms or recipe.entrances or recipe.spawn or recipe.exit or any(r.at for r in rules)
    hindered = "ladder" not in recipe.jump.aids or any(rule.solid for rule in rules)
    required = sum(rule.counts[-1] for rule in rules if rule.required)
    return bool(drawn and hindered) or 4 * required * (recipe.passage + 1) > recipe.width - 2 * recipe.border


def _lucky(recipe: Recipe, seed: Seed) -> tuple[Draft, Draft]:
    """The first draft and the last of a try that works. As with layouts, a try that takes no seed stands behind."""
    if recipe.connect != "tunnel":
        return (first := blank(recipe, seed)), run(STAGES, first)
    if _may_trap(recipe):
        _plain_try(recipe)
    for stand_in in (None, *(f"{seed}, try {number}" for number in range(1, TRIES))):
        with suppress(CavegenError):
            return (first := blank(recipe, seed).replace(stand_in=stand_in)), run(STAGES, first)
    return (first := blank(recipe, seed).replace(stand_in=_plain_try(recipe))), run(STAGES, first)


@lru_cache(maxsize=64)
def _plain_try(recipe: Recipe) -> str:
    """The first try that works with no seed. It alone decides whether the recipe is refused."""
    refusals = []
    for stand_in in (f"try {number}" for number in range(TRIES)):
        try:
            run(STAGES, blank(recipe, 0).replace(stand_in=stand_in))
        except CavegenError as error:
            refusals.append(error)
        else:
            return stand_in
    raise refusals[0]


_AFTER_EXPRESS = part(connect)[1:]
