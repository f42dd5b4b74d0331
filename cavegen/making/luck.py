"""What a cave may lack on unlucky rock: the checks for it, and which recipes are prone to it."""

from typing import NamedTuple

from cavegen.connect.floor import Floor
from cavegen.core.errors import UnluckyError
from cavegen.making.land.relaying import amounts
from cavegen.making.land.terrain import miss
from cavegen.making.standing import ends_may_be_close, long_walk
from cavegen.making.ways import door_cells
from cavegen.model.draft import Draft
from cavegen.model.layers import Due
from cavegen.model.recipe import Recipe

EASY_SHARE, ROOMY_BODIES = 0.12, 600  # so much terrain fits any map with room for so many bodies
VAST_BODIES = 1 << 15  # with room for so many, luck evens out
ZONE_BODIES = 100  # with room for fewer between one door and the next, the way leaves little for terrain that blocks
MOST_MISS = 25  # percent, or else one cell


class Miss(NamedTuple):
    """A terrain that covers too much or too little."""

    percent: int
    got: int
    due: Due


def check_marks(draft: Draft) -> Draft:
    """Give up a cave whose ends lie close together or on two sides of a secret room, or that has buried a thing."""
    if not may_be_unlucky(draft.asked) or draft.asked.connect != "tunnel":
        return draft
    if not draft.asked.jump:
        if not any(draft.placed[:2]) and not _is_far_enough(draft, draft.path):
            raise UnluckyError("The locks leave spawn and exit close together. Ask for fewer, or make the map larger.")
        return draft
    for name, x, y in draft.plot.things:
        if not draft.grid.holds(draft.floor.words, (x, y)):
            raise UnluckyError(f"The pools leave no floor for the {name} at {x, y}. Move it, or lower their shares.")
    close = ends_may_be_close(draft) and 3 * (walk := long_walk(draft)).length < 4 * walk.least  # that is an estimate
    if close and not _is_far_enough(draft, walk.length):
        raise UnluckyError(
            "The jumper's ground spans less than half of this cave, so spawn and exit would lie close together. "
            'Place one of them yourself, raise jump.height or jump.reach, or allow the aid "ladder".'
        )
    if secret := door_cells(draft.plot.secrets):
        shut = Floor(draft.grid, draft.floor.words & ~draft.grid.words_of(secret), draft.passage)
        if not (shut.fits(draft.spawn) and shut.fits(draft.exit)) or shut.steps_between(draft.spawn, draft.exit) < 0:
            raise UnluckyError(f"The only way to the exit leads through the secret door at {secret[0]}. Move its room.")
    return draft


def worst_miss(draft: Draft) -> Miss | None:
    """The terrain that is farthest from its share, if that is too far. Without tunnels, the rock is as it is."""
    if draft.asked.connect != "tunnel":
        return None
    misses = (Miss(miss(got, due.cells), got, due) for due, got in zip(draft.dues, amounts(draft), strict=True))
    too_far = (m for m in misses if not m.got or (m.percent > MOST_MISS and abs(m.got - m.due.cells) > 1))
    return max(too_far, key=lambda missed: missed.percent, default=None)


def check_shares(draft: Draft) -> None:
    """Give up a cave in which a terrain misses its share."""
    if missed := worst_miss(draft):
        fewer = "require fewer things" if draft.asked.jump else "ask for fewer locks or a smaller passage"
        raise UnluckyError(
            f"This map cannot give the terrain {missed.due.name!r} its share: it covers {missed.got:,} cells, not "
            f"{missed.due.cells:,}. Lower the terrains' shares, {fewer}, or make the map larger."
        )


def may_be_unlucky(recipe: Recipe) -> bool:
    """Whether the rock of some seeds may not do for a recipe."""
    return bool(recipe.jump) or asks_much(recipe)


def asks_much(recipe: Recipe) -> bool:
    """Whether a recipe asks so much that it may be unlucky on many seeds, yet not on all."""
    if recipe.connect != "tunnel":
        return False
    bodies = recipe.width * recipe.height // recipe.passage**2
    if not recipe.jump:
        blocked = sum(part.share for part in recipe.terrain if part.footing == "blocking")
        return bool(recipe.locks) and blocked > EASY_SHARE and bodies < ZONE_BODIES * (recipe.locks + 1)
    rules, climbs = recipe.things, "ladder" in recipe.jump.aids
    drawn = recipe.sketch or recipe.rooms or recipe.entrances or recipe.spawn or recipe.exit or any(r.at for r in rules)
    if drawn and (not climbs or _fixes_solids(recipe)):
        return True
    if bodies >= VAST_BODIES:
        return False
    share, within = sum(part.share for part in recipe.terrain), any(part.within for part in recipe.terrain)
    required = sum(rule.counts[-1] for rule in rules if rule.required)
    crowded = share > EASY_SHARE or 4 * required * (recipe.passage + 1) > recipe.width - 2 * recipe.border
    return crowded or bool(share and (drawn or within or required or not climbs or bodies < ROOMY_BODIES))


def _is_far_enough(draft: Draft, steps: int) -> bool:
    from cavegen.analysis.roomy_ends import is_far_enough

    return is_far_enough(draft.floor, steps)


def _fixes_solids(recipe: Recipe) -> bool:
    drawings = (recipe.marks, *(room.marks for room in recipe.rooms))
    marked = {name for marks in drawings if marks for name in marks.values()}
    return any(rule.solid and (rule.at or rule.name in marked) for rule in recipe.things)
