"""The stage that pins what must exist before the rock does: a sketch, given points, zones, entrances and rooms.

What the seed decides is tried, checked and, if it does not work, tried again. A layout that takes no seed stands
behind those tries. It alone decides whether a design is possible, so a recipe works for every seed or for none.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from math import isqrt

from cavegen.core.errors import CavegenError
from cavegen.core.grid import grid_of
from cavegen.core.limits import MAX_CELLS
from cavegen.core.seeds import Dice, Seed
from cavegen.making.layout import fixtures
from cavegen.making.layout.bands import cut_zones, least_side
from cavegen.making.layout.checks import Crowded, bar_walled_off, check_sheet, pin_dens
from cavegen.making.layout.doorways import cut_doorways
from cavegen.making.layout.entrances import cut_entrances
from cavegen.making.layout.prefabs import prefabs_of
from cavegen.making.layout.sheet import FREE, Sheet
from cavegen.making.layout.stamping import stamp_fixed, stamp_loose
from cavegen.model.draft import Draft, Marks
from cavegen.model.recipe import Recipe

LUCKY_TRIES = 16
PLAIN_TRIES = 300  # fewer on a large map, where each costs more and there is less to run into
PLAIN_CELLS = 1 << 26
PLAIN_ROOMS = 10_000  # and fewer with many rooms: so many are stamped in all tries together
KEPT_CELLS = 1 << 16


def lay_out(draft: Draft) -> Draft:
    """Draw what has a place, then the zones, then the entrances, then the other rooms."""
    recipe = draft.asked
    drawn = recipe.sketch or recipe.rooms or recipe.entrances or recipe.locks or recipe.spawn or recipe.exit
    if not (drawn or any(rule.at or rule.required for rule in recipe.things)):
        return draft
    try:
        sheet = _sheet_for(recipe, draft.key_seed)
    except Crowded as error:
        if size := _size_that_does(recipe):
            raise CavegenError(f"{error} Ask for fewer, or enlarge the map: {size[0]}x{size[1]} would do.") from None
        or_free = ", pin less, or move the given points farther apart" * _has_fixtures(recipe)
        raise CavegenError(f"{error} Ask for fewer{or_free}.") from None
    pins, ends = sheet.pins(), Marks(*sheet.ends)  # type: ignore[arg-type]
    if not (drawn or sheet.things):
        return draft
    draft = draft.replace(pins=pins, scaffold=sheet.scaffold(pins), covers=sheet.covers())
    return draft.with_marks(ends, placed=ends, rooms=tuple(sheet.rooms), plot=sheet.plot())


def _sheet_for(recipe: Recipe, seed: Seed) -> Sheet:
    plain = _plain_try(recipe)
    fixed = _kept_fixed(recipe) if recipe.width * recipe.height <= KEPT_CELLS else _fixed(recipe)
    for attempt in range(LUCKY_TRIES if _loose_locks(recipe) else 0):
        with suppress(CavegenError):
            return _furnished(_zoned(fixed, seed, attempt), seed)
    with suppress(CavegenError):
        return _furnished(_zoned(fixed, "", plain[0]), seed)
    return _furnished(_zoned(fixed, "", plain[0]), None, plain[1])


def _fixed(recipe: Recipe) -> Sheet:
    sheet = Sheet(recipe, grid_of(recipe.shape, recipe.edges == "wrap"))
    if recipe.sketch:
        fixtures.draw_sketch(sheet, recipe.sketch)
    stamp_fixed(sheet, [room for room in recipe.rooms if room.at and room.count])
    fixtures.draw_points(sheet)
    if recipe.locks or any(room.where != "anywhere" for room in recipe.rooms):
        fixtures.mark_ends(sheet)
    if recipe.terrain:
        sheet.drawn = sheet.grid.pack(sheet.marks != FREE)
    if recipe.doors:
        cut_doorways(sheet, recipe.doors)
    elif recipe.locks and (recipe.sketch or sheet.rooms or sheet.things):
        fixtures.box_pinned_floor(sheet)
    return sheet


_kept_fixed = lru_cache(maxsize=8)(_fixed)


def _loose_locks(recipe: Recipe) -> int:
    """How many doors the layout finds a place for."""
    return recipe.locks - len(recipe.doors)


def _zoned(fixed: Sheet, seed: Seed, attempt: int) -> Sheet:
    sheet, locks = fixed.copy(), _loose_locks(fixed.recipe)
    if locks and not cut_zones(sheet, locks + 1, Dice(seed, f"zones {attempt}"), attempt):
        raise _too_many_locks(sheet.recipe)
    return sheet


def _furnished(sheet: Sheet, seed: Seed | None, ranked: bool = True) -> Sheet:
    recipe = sheet.recipe
    loose = [room for room in recipe.rooms if room.at is None]
    if loose or recipe.entrances or sheet.gates or sheet.secrets:
        bar_walled_off(sheet)
    cut_entrances(sheet, seed)
    if not stamp_loose(sheet, loose, seed, ranked):
        copies = sum(room.count for room in loose)
        if copies > 1:
            raise Crowded(f"There is no free place for all {copies} rooms.")
        title = next(room.title for room in loose if room.count)
        raise Crowded(f"The {title} does not fit inside the border with a passage round it.")
    fixtures.mark_ends(sheet)
    if sheet.gates or sheet.secrets:
        pin_dens(sheet)
    check_sheet(sheet)
    return sheet


@lru_cache(maxsize=64)
def _plain_try(recipe: Recipe) -> tuple[int, bool]:
    """The first try that works with no seed, and whether its rooms can be near or far as asked."""
    fixed, telling = _fixed(recipe), None
    if _loose_locks(recipe):
        rows, columns = (side // least_side(recipe.passage) for side in fixed.inside.shape)
        if rows * columns <= recipe.locks:
            raise _too_many_locks(recipe)
    for room in recipe.rooms:
        if room.count:
            prefabs_of(fixed, room)  # a fault in a plan is no reason to try again
    tries = min(PLAIN_TRIES, max(LUCKY_TRIES, PLAIN_CELLS // fixed.marks.size)) if _loose_locks(recipe) else 1
    tries = min(tries, 1 + PLAIN_ROOMS // max(1, sum(room.count for room in recipe.rooms if not room.at)))
    for attempt in range(tries):
        for ranked in (True, False)[: 1 + any(room.where != "anywhere" for room in recipe.rooms)]:
            zoned = None
            try:
                _furnished(zoned := _zoned(fixed, "", attempt), None, ranked)
            except CavegenError as error:
                telling = error if zoned or not telling else telling  # the later the step, the more it tells
            else:
                return attempt, ranked
    raise telling or _too_many_locks(recipe)


def _has_fixtures(recipe: Recipe) -> bool:
    points = [recipe.spawn, recipe.exit, *(room.at for room in recipe.rooms), *(rule.at for rule in recipe.things)]
    return bool(recipe.sketch) or any(points)


def _too_many_locks(recipe: Recipe) -> Crowded:
    clear = ", clear of what is pinned" * _has_fixtures(recipe)
    return Crowded(
        f"A map of {recipe.width}x{recipe.height} has no room for locks = {recipe.locks} at passage {recipe.passage}. "
        f"Each lock needs a zone behind it, with a band of rock between{clear}."
    )


def _size_that_does(recipe: Recipe) -> tuple[int, int] | None:
    """A larger size at which the design is possible, and not much larger than need be."""
    for width, height in _larger_sizes(recipe):
        with suppress(CavegenError):
            _plain_try(recipe.replace(width=width, height=height, fill=0.5))
            return width, height
    return None


def _larger_sizes(recipe: Recipe) -> Iterator[tuple[int, int]]:
    margin, passage = 0 if recipe.edges == "wrap" else 2 * recipe.border, recipe.passage
    plans = [(room.count, room.plan.split()) for room in recipe.rooms if room.count and not room.at]
    area = sum(copies * (len(rows) + passage) * (len(rows[0]) + passage) for copies, rows in plans)
    area = max(area, (recipe.locks + 1) * least_side(passage) ** 2 * bool(recipe.locks))
    area = max(area, sum(r.counts[-1] * (passage + 1 if r.solid else 1) ** 2 for r in recipe.things if r.required))
    least = least_side(passage) * bool(recipe.locks)
    width = max(recipe.width - margin, least, *(len(rows[0]) + 2 * passage for _, rows in plans), 1)
    height = max(recipe.height - margin, least, *(len(rows) + 2 * passage for _, rows in plans), 1)
    if width * height < area:
        width, height = isqrt(area * width // height) + 1, isqrt(area * height // width) + 1
    for step in range(12):
        if (width + margin) * (height + margin) <= MAX_CELLS:
            yield width + margin, height + margin
        width, height = (side + side * (2 + step) // 24 + 1 for side in (width, height))
