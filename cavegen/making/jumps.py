"""The stage that makes a side view playable for a jumper."""

from contextlib import suppress
from weakref import WeakKeyDictionary

import numpy as np

from cavegen.connect.bodies import covered_by, positions_in
from cavegen.connect.walking import distances_from
from cavegen.core.errors import UnluckyError
from cavegen.core.grid import Point, same
from cavegen.core.kernels.words import Words
from cavegen.core.seeds import stream_key
from cavegen.jumping.aids import LADDERS, PLATFORMS
from cavegen.jumping.basins import Basins
from cavegen.jumping.course import Course
from cavegen.jumping.graph import Graph
from cavegen.jumping.mending import Mender, Terms, mend
from cavegen.making.footholds import course_past_solids, fixed_solids, waded_pools
from cavegen.making.land.shapes import settles
from cavegen.making.standing import Stretch, ends_may_be_close, long_walk, point_of_most
from cavegen.making.ways import over
from cavegen.model.draft import Draft
from cavegen.model.jump import AIDS
from cavegen.model.layers import Cover
from cavegen.model.terrain import BRIDGE

SOLID_PASSES = 4
_AIDED: WeakKeyDictionary[Draft, Draft] = WeakKeyDictionary()  # the stage before may have looked ahead


def aid_jumper(draft: Draft) -> Draft:
    """Add ladders and platforms, or cut and fill rock, until no pit is a trap and most ledges are in reach."""
    if not draft.asked.jump:
        return draft
    if draft not in _AIDED:
        _AIDED[draft] = _aided(draft)
    return _AIDED[draft]


def _aided(draft: Draft) -> Draft:
    draft = _lowered(_crusted(draft))
    terms, key = _terms_of(draft), stream_key(draft.key_seed, "jump")
    draft = _rebuilt(draft, mend(draft.course(), terms, key))
    if ends_may_be_close(draft):
        for cure in (_with_far_perch, _without_far_air):
            if (walk := long_walk(draft)).length < walk.least:
                with suppress(UnluckyError):
                    draft = cure(draft, walk, terms, key)
    return _past_solids(draft, terms, key) if fixed_solids(draft) else draft


def _crusted(draft: Draft) -> Draft:
    """The draft with rock where a deadly pool would leak into what was dug after it."""
    names = {part.name for part in draft.asked.terrain if part.blocks and settles(draft.asked, part)}
    if not names:
        return draft
    leaky = _leaking_into(draft, draft.floor.words)
    return draft.replace(
        covers=tuple(c._replace(cells=c.cells & ~leaky) if c.name in names else c for c in draft.covers)
    )


def _leaking_into(draft: Draft, cells: Words) -> Words:
    """The cells from which a liquid would run into these: those above them or beside them."""
    return draft.grid.shifted(cells, 0, 1) | draft.grid.shifted(cells, 1, 1) | draft.grid.shifted(cells, 1, -1)


def _lowered(draft: Draft) -> Draft:
    """The draft with a drawn S or E let down through the floor that is drawn under it."""
    recipe, ends = draft.asked, [*draft.placed[:2]]
    if not (draft.pins and (recipe.sketch or recipe.rooms) and any(ends)):
        return draft
    planes = draft.course().survey()
    drawn = positions_in(draft.grid, draft.pins.floor, draft.passage) & ~Course.on_map(planes.deadly)
    stands = Course.on_map(planes.stands)
    for number, given in enumerate((recipe.spawn, recipe.exit)):
        while (end := ends[number]) and not given and not draft.grid.holds(stands, end):
            if not draft.grid.holds(drawn, below := (end[0], end[1] + 1)):
                break
            ends[number] = below
    placed = draft.placed._replace(spawn=ends[0], exit=ends[1])
    return draft.replace(spawn_mark=ends[0], exit_mark=ends[1], placed=placed)


def _terms_of(draft: Draft) -> Terms:
    recipe, grid, passage = draft.asked, draft.grid, draft.passage
    allowed = recipe.jump.aids if recipe.jump else ()
    pinned, solid = draft.pins.floor if draft.pins else grid.empty(), ~grid.interior(recipe.border)
    wishes: list[Point] = []  # the entrances at the sides
    for x in (0, grid.width - passage) if recipe.border and np.count_nonzero(draft.floor.words & solid) else ():
        column = draft.floor.positions[:, x]
        wishes += [(x, y) for y in np.flatnonzero(column & ~np.append(column[1:], False)).tolist()]
    started = any(draft.placed[:2]) or any(cover.name in AIDS for cover in draft.covers)
    if draft.height > draft.width and "ladder" in allowed and draft.floor.has_room and not started:
        planes = (course := draft.course()).survey()
        if np.count_nonzero(ground := Course.on_map(planes.ground & ~planes.deadly & ~course.overhanging())):
            wishes.append(grid.first(ground))  # a descent starts at the top
    return Terms(
        aids=LADDERS * ("ladder" in allowed) | PLATFORMS * ("platform" in allowed),
        pinned=pinned & draft.floor.words,
        solid=solid | draft.pins.wall if draft.pins else solid,
        stands=[*filter(None, draft.placed[:2])],
        things=[thing[1:] for thing in (*draft.plot.things, *(draft.placed.things or ()))],
        wishes=wishes,
        slivers=any(cover.footing == "blocking" for cover in draft.covers),
        picky=draft.picky and draft.pins is not None,  # without pins, other rock would do no better
    )


def _rebuilt(draft: Draft, graph: Graph) -> Draft:
    """The draft with the cells of a graph's course. A terrain loses the cells that have become something else."""
    floor, deadly, ladders, platforms = map(Course.on_map, graph.course.cells)
    kept = {"open": floor & ~ladders & ~platforms, "blocking": deadly, "rock": ~floor}
    covers = {cover.name: cover._replace(cells=cover.cells & kept[cover.footing]) for cover in draft.covers}
    if BRIDGE in covers:  # seen from the side, it is only a gap in a river
        covers[BRIDGE] = covers[BRIDGE]._replace(cells=draft.grid.empty())
    for aid, cells in zip(AIDS, (ladders, platforms), strict=True):
        if aid in covers or (draft.asked.jump and aid in draft.asked.jump.aids):
            covers[aid] = Cover(aid, cells, "open")
    if moved := not same(floor, draft.floor.words):
        draft = draft.with_floor(floor)
    for name in waded_pools(draft) if moved or any(cover.name in AIDS for cover in draft.covers) else ():
        room = covers[name].cells | ladders | platforms
        if (covers[name].cells & _leaking_into(draft, floor & ~room)).any():  # a cut has let some of it run out
            held = Basins(draft.grid, floor, room, np.uint64(0), 1, 0).brimful()
            covers[name] = covers[name]._replace(cells=covers[name].cells & held)
    return draft.with_graph(tuple(covers.values()), graph)


def _past_solids(draft: Draft, terms: Terms, key: np.uint64) -> Draft:
    """Repair in turn with the solid things as rock, each to be got at, and without them, until both agree."""
    grid, solids = draft.grid, fixed_solids(draft)
    cells, blocked = grid.words_of(solids), {*solids}
    around = covered_by(grid, over(grid, solids, draft.passage) & draft.floor.position_words, draft.passage)
    past = terms._replace(pinned=terms.pinned & ~cells, solid=terms.solid | cells, slivers=False)
    for _ in range(SOLID_PASSES):
        course = course_past_solids(draft)
        roomy = course.on_map(covered_by(course.grid, course.survey().fits, draft.passage))
        things: list[Point] = []
        for x, y in terms.things:  # a solid one is got at from above or from a side
            sides = [(x, y - 1), (x + 1, y), (x - 1, y)] if (x, y) in blocked else [(x, y)]
            things += [side for side in sides if grid.holds(roomy, side)][:1]
        mended = mend(course, past._replace(things=things), key).course
        if all((new == old).all() for new, old in zip(mended.cells, course.cells, strict=True)):
            return draft
        reopened = mended.guarded(draft.floor.words & (around | terms.pinned)) & ~mended.floor
        mended.floor |= reopened
        mended.deadly &= ~mended.grown(reopened)
        draft = _rebuilt(draft, mend(mended, terms._replace(slivers=True), key))
    raise UnluckyError(
        f'The solid thing at {solids[0]} or another traps the jumper. Move it, or allow the aid "ladder".'
    )


def _with_far_perch(draft: Draft, walk: Stretch, terms: Terms, key: np.uint64) -> Draft:
    """The draft with a place to stand at the far end of the cave."""
    grid, free = draft.grid, draft.floor.words if terms.aids else draft.floor.words & ~terms.pinned
    natural = np.where(draft.travel.standing, walk.steps, 0)
    in_the_air = np.where(grid.unpack(grid.shifted(free, 0, draft.passage)), walk.steps, 0)
    far = point_of_most(natural if natural.max() >= min(walk.least, in_the_air.max()) else in_the_air)
    wishes = [*terms.wishes, walk.start, far]
    return _rebuilt(draft, Mender(draft.course(), terms._replace(wishes=wishes), key).run())


def _without_far_air(draft: Draft, walk: Stretch, terms: Terms, key: np.uint64) -> Draft:
    """The draft with only the floor in which no walk is twice as long as this one."""
    back = distances_from(draft.grid, draft.floor.position_words, walk.end)
    detour, longest = walk.steps + back, max(walk.least * 5 // 3, walk.steps.max(), back.max())
    near = covered_by(draft.grid, draft.grid.pack((detour >= 0) & (detour <= 2 * walk.length)), draft.passage)
    if (terms.pinned & ~near).any() or 2 * walk.length >= longest:
        return draft
    mender = Mender(course := draft.course(), terms, key)
    course.floor &= course.guarded(near)
    mender.mason.tidy()
    return _rebuilt(draft, mender.run())
