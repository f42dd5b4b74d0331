"""The stage that brings each terrain back to its share, after digging and building have eaten into it.

It moves no wall, and adds nothing deadly where a jumper could touch it. Most caves need nothing from it.
"""

import numpy as np

from cavegen.connect.margins import grown
from cavegen.core.grid import Grid, count
from cavegen.core.kernels.words import Words
from cavegen.core.seeds import fold, stream_key
from cavegen.jumping.basins import Basins
from cavegen.making.land.bowls import below_or_beside
from cavegen.making.land.flooding import first_cells, receded
from cavegen.making.land.shapes import settles
from cavegen.making.ways import door_cells
from cavegen.model.draft import Draft
from cavegen.model.jump import AIDS
from cavegen.model.layers import Cover, Due, without

LEAST, MOST = 80, 120  # percent of its share
TIDES = 4
GROWTH_STEPS, SPRING_CELLS = 4, 40  # it grows so far from where it lies; then it springs up anew, in pieces so large


def even_out(draft: Draft) -> Draft:
    """Let each terrain that has too little grow, and each that has too much recede."""
    for due in draft.dues:
        cover = next(cover for cover in draft.covers if cover.name == due.name)
        own, parts = cover.cells & due.area, [part for part in draft.asked.terrain if part.name == due.name]
        level, percent = any(settles(draft.asked, part) for part in parts), 100 * count(own) // due.cells
        if percent < LEAST:
            wanted, room = due.cells - count(own), _room(draft, cover, due)
            if not (own.any() or room.any() or (level and cover.footing == "open")):
                room = _room_of_others(draft, cover, due)
                wanted = min(wanted, count(room) // 2)
            key = stream_key(draft.key_seed, f"more {due.name}")
            if level and cover.footing == "open":
                cells = cover.cells | _higher_tide(draft, cover, room, wanted, key)
            else:
                cells = cover.cells | _growth(draft.grid, own, room, wanted, key, level)
        elif percent > MOST and _may_recede(draft, cover, level):
            cells = cover.cells ^ own | receded(draft.grid, own, due.cells)
        else:
            continue
        covers = (c._replace(cells=cells if c is cover else c.cells & ~cells) for c in draft.covers)
        draft = draft.with_look(tuple(covers))
    return draft


def _may_recede(draft: Draft, cover: Cover, level: bool) -> bool:
    """A level pool would leak, and rock in place of lava would be new ground, which might trap a jumper."""
    return not (level or (draft.asked.jump and cover.footing == "blocking") or _is_shore(draft, cover.name))


def _is_shore(draft: Draft, name: str) -> bool:
    return any(part.shore == name for part in draft.asked.terrain)


def _room(draft: Draft, cover: Cover, due: Due) -> Words:
    """The cells that a terrain may take: bare ones and shores, of its own footing."""
    grid, floor, listed = draft.grid, draft.floor.words, {part.name for part in draft.asked.terrain}
    taken = (other for other in draft.covers if other.name in listed or not _is_shore(draft, other.name))
    room = without(due.area & (floor if cover.footing == "open" else ~floor), taken)
    if cover.footing != "blocking":
        return room & ~grid.words_of(door_cells(draft.plot.gates + draft.plot.secrets))
    room &= grid.interior(draft.border)
    if draft.asked.jump:
        room &= ~grown(grid, floor)
    return room & ~draft.pins.wall if draft.pins else room


def _room_of_others(draft: Draft, cover: Cover, due: Due) -> Words:
    """The cells of the terrains like it, which must share them rather than leave one absent."""
    kin = {part.name for part in draft.asked.terrain if part.footing == cover.footing}
    return due.area & ~without(due.area, (other for other in draft.covers if other.name in kin))


def _growth(grid: Grid, cells: Words, room: Words, wanted: int, key: np.uint64, level: bool) -> Words:
    """So many cells of the room, or all of it. What lies `level` does not grow upward."""
    added = grid.empty()
    while wanted > 0 and room.any():
        for _ in range(GROWTH_STEPS):
            near = below_or_beside(grid, cells | added) if level else grown(grid, cells | added, corners=False)
            ring = first_cells(near & room, wanted)
            added, room, wanted = added | ring, room & ~ring, wanted - count(ring)
        if wanted > 0 and room.any():
            words = np.flatnonzero(room)
            words = words[np.argsort(fold(key, words.astype(np.uint64)), kind="stable")[: wanted // SPRING_CELLS + 1]]
            springs = grid.empty()
            springs.flat[words] = room.flat[words] & -room.flat[words]
            added, room, wanted = added | springs, room & ~springs, wanted - len(words)
    return added


def _higher_tide(draft: Draft, cover: Cover, room: Words, wanted: int, key: np.uint64) -> Words:
    """More of a level pool. It stands round the ladders and platforms."""
    holding = room | cover.cells
    for aid in (other for other in draft.covers if other.name in AIDS):
        holding |= aid.cells
    basins, asked = Basins(draft.grid, draft.grid.invert(draft.rock_words), holding, key, 1, 0), wanted
    for _ in range(TIDES):  # some of what a tide fills is wet already
        pool = basins.holding(asked) & room
        asked += wanted - count(pool)
    return pool if count(pool) < 2 * wanted or not cover.cells.any() else draft.grid.empty()
