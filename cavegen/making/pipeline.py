"""The one list of stages. Making a cave runs all of it; repairs, edits and worlds each run a part."""

from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from cavegen.connect.floor import Floor
from cavegen.core.errors import UnluckyError
from cavegen.core.grid import grid_of
from cavegen.core.seeds import Seed
from cavegen.making.clearing import clear_the_way
from cavegen.making.connecting import connect
from cavegen.making.doors import hang_doors, keep_doors
from cavegen.making.ends import choose_ends
from cavegen.making.express import express, is_bare
from cavegen.making.fill import fill
from cavegen.making.growth import grow
from cavegen.making.jumps import aid_jumper
from cavegen.making.land.amounts import even_out
from cavegen.making.land.biomes import divide
from cavegen.making.land.relaying import lay_again, rough_out
from cavegen.making.land.rim import raise_rim
from cavegen.making.land.terrain import ABSENT, grounds_of, lay_terrain
from cavegen.making.layout import lay_out
from cavegen.making.luck import asks_much, check_marks, check_shares, may_be_unlucky, worst_miss
from cavegen.making.scattering import place_things
from cavegen.model.draft import Draft, Stage
from cavegen.model.recipe import Recipe

TRIES, PICKY_TRIES, SEEDLESS_TRIES = 24, 12, 4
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
    check_marks,
    hang_doors,
    place_things,
)


def make(recipe: Recipe, seed: Seed) -> Draft:
    """The cave of a recipe and a seed."""
    if is_bare(recipe):  # on a small map, even the stages that do nothing would add a tenth to the time
        return place_things(choose_ends(express(recipe, seed) or connect(grow(fill(blank(recipe, seed))))))
    if not may_be_unlucky(recipe):
        return run(STAGES, blank(recipe, seed))
    return _lucky(recipe, seed)[1].replace(stand_in=None, picky=False, grounds=None)


def start_of(recipe: Recipe, seed: Seed) -> Draft:
    """The blank draft that the cave of a recipe and a seed comes from."""
    return _lucky(recipe, seed)[0] if may_be_unlucky(recipe) else blank(recipe, seed)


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


def _lucky(recipe: Recipe, seed: Seed) -> tuple[Draft, Draft]:
    """The first draft and the last of the first try that lacks nothing, or else of the one that is nearest its shares.

    As with layouts, tries that take no seed stand behind. They alone decide whether the recipe is refused.
    """
    if asks_much(recipe):
        _seedless(recipe)
    start, nearest, least = blank(recipe, seed), None, ABSENT
    for number in range(TRIES):
        first = start.replace(stand_in=f"{seed}, try {number}" if number else None, picky=number < PICKY_TRIES)
        bare = None
        with suppress(UnluckyError):
            last = run(part(lay_terrain), bare := run(part(lay_out, rough_out), first))
            if not (missed := worst_miss(last)):
                return first, last
            if missed.percent < least:
                nearest, least = (first, last), missed.percent
        if bare and not start.grounds:  # or else a try with little floor would be the easiest to pass
            start = start.replace(grounds=grounds_of(bare))
    return nearest or ((first := blank(recipe, seed).replace(stand_in=_seedless(recipe))), run(STAGES, first))


@lru_cache(maxsize=64)
def _seedless(recipe: Recipe) -> str:
    """What the first such try that works hashes. Two must work, since one may be a fluke that few seeds repeat."""
    refusals: list[UnluckyError] = []
    lucky: list[str] = []
    while len(lucky) < 2:
        stand_in = f"try {len(refusals) + len(lucky)}"
        try:
            check_shares(run(STAGES, blank(recipe, 0).replace(stand_in=stand_in)))
            lucky.append(stand_in)
        except UnluckyError as error:
            refusals.append(error)
            if len(refusals) == SEEDLESS_TRIES * (1 + len(lucky)):
                raise refusals[0] from None
    return lucky[0]
