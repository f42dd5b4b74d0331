"""The stage that makes a side view playable for a jumper, and the choice of ends on its ground."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavegen.connect.bodies import covered_by, positions_in
from cavegen.connect.walking import Distances, distances_from, farthest_from
from cavegen.core.errors import CavegenError, UnluckyError
from cavegen.core.grid import Point, count, same
from cavegen.core.kernels.words import Words
from cavegen.core.seeds import stream_key
from cavegen.jumping.aids import LADDERS, PLATFORMS
from cavegen.jumping.basins import Basins
from cavegen.jumping.course import GUARD
from cavegen.jumping.graph import Graph
from cavegen.jumping.mending import Mender, Needs, mend
from cavegen.jumping.travel import Travel
from cavegen.making.footholds import course_past_solids, dry_cells, fixed_solids, waded_pools
from cavegen.making.land.shapes import settles
from cavegen.making.ways import over
from cavegen.model.draft import Draft, Marks
from cavegen.model.jump import AIDS
from cavegen.model.layers import Cover
from cavegen.model.recipe import Recipe

MANY_PLACES = 8  # for each row and column of the map. With more, there is ground near every end of the cave
SOLID_PASSES = 4
EASY_SHARE, ROOMY_BODIES = 0.12, 600  # so much terrain fits any map with room for so many bodies
VAST_BODIES = 1 << 15  # with room for so many, luck evens out
FEW_PLACES = 8  # with fewer than these off the things, the ends may cover one, so that they can lie apart


def aid_jumper(draft: Draft) -> Draft:
    """Add ladders and platforms, or cut and fill rock, until no pit is a trap and most ledges are in reach."""
    if not draft.asked.jump:
        return draft
    aided: Draft | None = vars(draft).get("_aided")  # the stage before may have looked ahead
    return aided or vars(draft).setdefault("_aided", _aided(draft))


def _aided(draft: Draft) -> Draft:
    draft = _lowered(_crusted(draft))
    needs, key = _needs_of(draft), stream_key(draft.key_seed, "jump")
    draft = _rebuilt(draft, mend(draft.course(), needs, key))
    if _ends_may_be_close(draft):
        for cure in (_with_far_perch, _without_far_air):
            if (walk := _long_walk(draft)).length < walk.least:
                with suppress(UnluckyError):
                    draft = cure(draft, walk, needs, key)
    return _past_solids(draft, needs, key) if fixed_solids(draft) else draft


def asks_much(recipe: Recipe) -> bool:
    """Whether a recipe asks so much of a side view that it may be unlucky on many seeds, yet not on all."""
    if not recipe.jump or recipe.connect != "tunnel":
        return False
    rules, climbs, bodies = (
        recipe.things,
        "ladder" in recipe.jump.aids,
        recipe.width * recipe.height // recipe.passage**2,
    )
    drawn = recipe.sketch or recipe.rooms or recipe.entrances or recipe.spawn or recipe.exit or any(r.at for r in rules)
    marked = {
        name for marks in (recipe.marks, *(room.marks for room in recipe.rooms)) for name in (marks or {}).values()
    }
    if drawn and (not climbs or any(rule.solid and (rule.at or rule.name in marked) for rule in rules)):
        return True
    if bodies >= VAST_BODIES:
        return False
    share, within = sum(part.share for part in recipe.terrain), any(part.within for part in recipe.terrain)
    required = sum(rule.counts[-1] for rule in rules if rule.required)
    crowded = share > EASY_SHARE or 4 * required * (recipe.passage + 1) > recipe.width - 2 * recipe.border
    return crowded or bool(share and (drawn or within or required or not climbs or bodies < ROOMY_BODIES))


def check_ends(draft: Draft) -> Draft:
    """Give up a side view in which no two places are half the longest walk apart."""
    if draft.asked.jump and _ends_may_be_close(draft) and (walk := _long_walk(draft)).length < walk.least:
        from cavegen.analysis.roomy_ends import is_far_enough

        if not is_far_enough(draft.floor, walk.length):
            raise UnluckyError(
                "The jumper's ground spans less than half of this cave, so spawn and exit would lie close together. "
                'Place one of them yourself, raise jump.height or jump.reach, or allow the aid "ladder".'
            )
    return draft


def _ends_may_be_close(draft: Draft) -> bool:
    return not any(draft.placed[:2]) and len(draft.travel.graph.spots) <= MANY_PLACES * (draft.width + draft.height)


def _crusted(draft: Draft) -> Draft:
    """The draft with rock where a deadly pool would leak into what was dug after it."""
    names = {part.name for part in draft.asked.terrain if part.blocks and settles(draft.asked, part)}
    if not names:
        return draft
    leaky = _beside_or_above(draft, draft.floor.words)
    return draft.replace(
        covers=tuple(c._replace(cells=c.cells & ~leaky) if c.name in names else c for c in draft.covers)
    )


def _beside_or_above(draft: Draft, cells: Words) -> Words:
    return draft.grid.shifted(cells, 0, 1) | draft.grid.shifted(cells, 1, 1) | draft.grid.shifted(cells, 1, -1)


def _lowered(draft: Draft) -> Draft:
    """The draft with a drawn S or E let down through the floor that is drawn under it."""
    recipe, ends = draft.asked, [*draft.placed[:2]]
    if not (draft.pins and (recipe.sketch or recipe.rooms) and any(ends)):
        return draft
    course = draft.course()
    drawn = positions_in(draft.grid, draft.pins.floor, draft.passage) & ~course.on_map(course.survey().deadly)
    stands = course.on_map(course.survey().stands)
    for number, given in enumerate((recipe.spawn, recipe.exit)):
        while (end := ends[number]) and not given and not draft.grid.holds(stands, end):
            if not draft.grid.holds(drawn, below := (end[0], end[1] + 1)):
                break
            ends[number] = below
    placed = draft.placed._replace(spawn=ends[0], exit=ends[1])
    return draft.replace(spawn_mark=ends[0], exit_mark=ends[1], placed=placed)


def _needs_of(draft: Draft) -> Needs:
    recipe, grid, passage = draft.asked, draft.grid, draft.passage
    allowed = recipe.jump.aids if recipe.jump else ()
    pinned, solid = draft.pins.floor if draft.pins else grid.empty(), ~grid.interior(recipe.border)
    wishes: list[Point] = []  # the entrances at the sides
    for x in (0, grid.width - passage) if recipe.border and (draft.floor.words & solid).any() else ():
        column = draft.floor.positions[:, x]
        wishes += [(x, y) for y in np.flatnonzero(column & ~np.append(column[1:], False)).tolist()]
    if draft.height > draft.width and "ladder" in allowed and draft.floor.has_room and not any(draft.placed[:2]):
        course = draft.course()
        _, ground, _, deadly = map(course.on_map, course.survey())
        wishes += [grid.first(ground & ~deadly)] if (ground & ~deadly).any() else []  # a descent starts at the top
    return Needs(
        LADDERS * ("ladder" in allowed) | PLATFORMS * ("platform" in allowed),
        pinned & draft.floor.words,
        solid | draft.pins.wall if draft.pins else solid,
        [*filter(None, draft.placed[:2])],
        [thing[1:] for thing in (*draft.plot.things, *(draft.placed.things or ()))],
        wishes,
        any(cover.footing == "blocking" for cover in draft.covers),
        draft.picky and draft.pins is not None,  # without pins, other rock would do no better
    )


def _rebuilt(draft: Draft, graph: Graph) -> Draft:
    """The draft with the cells of a graph's course. A terrain loses the cells that have become something else."""
    floor, deadly, ladders, platforms = (cells[GUARD:-GUARD] for cells in graph.course.cells)
    kept = {"open": floor & ~ladders & ~platforms, "blocking": deadly, "rock": ~floor}
    covers = {cover.name: cover._replace(cells=cover.cells & kept[cover.footing]) for cover in draft.covers}
    for aid, cells in zip(AIDS, (ladders, platforms), strict=True):
        if aid in covers or (draft.asked.jump and aid in draft.asked.jump.aids):
            covers[aid] = Cover(aid, cells, "open")
    if moved := not same(floor, draft.floor.words):
        draft = draft.with_floor(floor)
    for name in waded_pools(draft) if moved or any(cover.name in AIDS for cover in draft.covers) else ():
        room = covers[name].cells | ladders | platforms
        if (covers[name].cells & _beside_or_above(draft, floor & ~room)).any():  # a cut has let some of it run out
            held = Basins(draft.grid, floor, room, np.uint64(0), 1, 0).brimful()
            covers[name] = covers[name]._replace(cells=covers[name].cells & held)
    draft = draft.replace(covers=tuple(covers.values()))
    vars(draft.travel)["graph"] = graph  # the last look of repair serves for routes too
    return draft


def _past_solids(draft: Draft, needs: Needs, key: np.uint64) -> Draft:
    """Repair in turn with the solid things as rock, each to be got at, and without them, until both agree."""
    grid, solids = draft.grid, fixed_solids(draft)
    cells, blocked = grid.words_of(solids), {*solids}
    around = covered_by(grid, over(grid, solids, draft.passage) & draft.floor.position_words, draft.passage)
    past = needs._replace(pinned=needs.pinned & ~cells, solid=needs.solid | cells, slivers=False)
    for _ in range(SOLID_PASSES):
        course = course_past_solids(draft)
        roomy = course.on_map(covered_by(course.grid, course.survey().fits, draft.passage))
        sides = ([(x, y - 1), (x + 1, y), (x - 1, y)] if (x, y) in blocked else [(x, y)] for x, y in needs.things)
        things = [*filter(None, (next((at for at in cells if grid.holds(roomy, at)), None) for cells in sides))]
        mended = mend(course, past._replace(things=things), key).course
        if all((new == old).all() for new, old in zip(mended.cells, course.cells, strict=True)):
            return draft
        reopened = mended.guarded(draft.floor.words & (around | needs.pinned)) & ~mended.floor
        mended.floor |= reopened
        mended.deadly &= ~mended.grown(reopened)
        draft = _rebuilt(draft, mend(mended, needs._replace(slivers=True), key))
    raise UnluckyError(
        f'The solid thing at {solids[0]} or another traps the jumper. Move it, or allow the aid "ladder".'
    )


class _Walk(NamedTuple):
    """The steps of a walker from a start, the place that is farthest from there, and how far guarantee 3 needs it."""

    start: Point
    steps: Distances
    end: Point
    least: int = 0

    @property
    def length(self) -> int:
        return int(self.steps[self.end[::-1]])


def _with_far_perch(draft: Draft, walk: _Walk, needs: Needs, key: np.uint64) -> Draft:
    """The draft with a place to stand at the far end of the cave."""
    grid, free = draft.grid, draft.floor.words if needs.aids else draft.floor.words & ~needs.pinned
    natural = np.where(draft.travel.standing, walk.steps, 0)
    in_the_air = np.where(grid.unpack(grid.shifted(free, 0, draft.passage)), walk.steps, 0)
    far = _argmax(natural if natural.max() >= min(walk.least, in_the_air.max()) else in_the_air)
    wishes = [*needs.wishes, walk.start, far]
    return _rebuilt(draft, Mender(draft.course(), needs._replace(wishes=wishes), key).run())


def _without_far_air(draft: Draft, walk: _Walk, needs: Needs, key: np.uint64) -> Draft:
    """The draft with only the floor in which no walk is twice as long as this one."""
    back = distances_from(draft.grid, draft.floor.position_words, walk.end)
    detour, longest = walk.steps + back, max(walk.least * 5 // 3, walk.steps.max(), back.max())
    near = covered_by(draft.grid, draft.grid.pack((detour >= 0) & (detour <= 2 * walk.length)), draft.passage)
    if (needs.pinned & ~near).any() or 2 * walk.length >= longest:
        return draft
    mender = Mender(course := draft.course(), needs, key)
    course.floor &= course.guarded(near)
    mender.mason.tidy()
    return _rebuilt(draft, mender.run())


def standing_end(draft: Draft, other: Point | None) -> Point:
    """The ground that is the longest walk from the other end or, if there is none yet, a good spawn."""
    if other is None:
        return _long_walk(draft).start
    if other not in draft.placed and other == (walk := _long_walk(draft)).start:
        return walk.end
    return _walk(draft, good_ground(draft), other).end


def _long_walk(draft: Draft) -> _Walk:
    """A walk that is long enough, if there is one: from the first place, or back from its end; on ladders at need."""
    known, walk = vars(draft.travel).get("_walk", (None, None))
    if known == (asked := (draft.plot, draft.things, draft.placed, draft.rooms)):
        return walk  # type: ignore[no-any-return]
    ground = good_ground(draft)
    walk, least = _walk(draft, ground, _first_place(draft, ground)), 0
    if walk.length < walk.steps.max():
        least = (farthest_from(draft.grid, draft.floor.position_words, _argmax(walk.steps)).steps * 3 + 4) // 5
    for attempt in range(3):
        if walk.length < least:
            walk = _walk(draft, _clear(draft, draft.travel.home) if attempt else ground, walk.end)
    vars(draft.travel)["_walk"] = asked, (walk := walk._replace(least=least))
    return walk


def _first_place(draft: Draft, ground: Words) -> Point:
    """The highest ground or, on a wide map, the leftmost; unless a room wants to be near the spawn, or far from it."""
    grid, plot = draft.grid, draft.plot
    if room := plot.near or plot.far:
        steps = distances_from(grid, draft.floor.position_words, draft.floor.position_over(room))
        return _argmax(np.where(grid.unpack(ground), steps.max() + 1 - steps if plot.near else steps + 1, 0))
    return _argmax(grid.unpack(ground).T)[::-1] if grid.width >= 2 * grid.height else grid.first(ground)


def good_ground(draft: Draft) -> Words:
    """The places that suit an end: dry, off the things and out of the secret rooms, as far as that leaves any."""
    ground = _clear(draft, draft.travel.homely)
    dry = ground & positions_in(draft.grid, dry_cells(draft), draft.passage) if draft.asked.terrain else ground
    return dry if count(dry) > 1 else ground


def _clear(draft: Draft, places: Words) -> Words:
    """Those of the places that are off the things and out of the secret rooms, if that leaves any."""
    if not places.any():
        raise CavegenError(f"This map has no ground where a body of {draft.passage} cells a side stands. Repair it.")
    if fixed_solids(draft) and (past := places & Travel(course_past_solids(draft), draft.floor).home).any():
        places = past
    hidden = [(r.x + x, r.y + y) for r in draft.rooms if r.secret for x, y in np.ndindex(r.width, r.height)]
    if hidden and (clear := places & ~over(draft.grid, hidden, draft.passage)).any():
        places = clear
    if taken := [thing[1:] for thing in (*draft.plot.things, *draft.things)]:
        clear = places & ~over(draft.grid, taken, draft.passage)
        if count(clear) >= min(FEW_PLACES, count(places)):
            return clear
    return places


def _walk(draft: Draft, places: Words, start: Point) -> _Walk:
    steps = distances_from(draft.grid, draft.floor.position_words, start)
    cells = np.flatnonzero(draft.grid.unpack(places))
    return _Walk(start, steps, divmod(int(cells[steps.ravel()[cells].argmax()]), draft.width)[::-1])


def _argmax(values: NDArray[np.generic]) -> Point:
    y, x = divmod(int(values.argmax()), int(values.shape[1]))
    return x, y


def standing_marks(draft: Draft, marks: Marks) -> Marks:
    """The marks, less the chosen ends that the jumper cannot use, and the chosen things if one is out of reach."""
    if not draft.asked.jump:
        return marks
    places, things = draft.travel.home, marks.things
    ends = (end if end and (end in draft.placed or draft.grid.holds(places, end)) else None for end in marks[:2])
    if things and not draft.placed.things:
        good = draft.grid.unpack(draft.travel.handy | draft.grid.shifted(draft.rock_words, 0, -1))
        harmless = draft.grid.unpack(draft.travel.roomy)
        chosen = {*things} - {*draft.plot.things}
        things = things if all((harmless if t.solid else good)[t.y, t.x] for t in chosen) else None
    return Marks(next(ends), next(ends), things)
