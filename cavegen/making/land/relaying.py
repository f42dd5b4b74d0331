"""Two stages that keep terrain at its share, although later stages dig through it for things or for a jumper.

The first has them dig before any terrain is laid, so that little is left to dig. The second lays a side view's terrain
again if it has suffered all the same.
"""

from contextlib import suppress

from cavegen.core.errors import UnluckyError
from cavegen.core.grid import count
from cavegen.making.clearing import clear_the_way
from cavegen.making.jumps import aid_jumper
from cavegen.making.land.amounts import even_out
from cavegen.making.land.terrain import TOLERANCE, miss, with_terrain
from cavegen.model.draft import Draft

MOST_LAYINGS, LAID_CELLS = 6, 1 << 20  # on a large map luck evens out, and two are enough
LEAST_BID, MOST_BID = 20, 300  # percent of its share


def rough_out(draft: Draft) -> Draft:
    """Give a cave the floor that it would have without its terrain. Shares are of that floor."""
    recipe = draft.asked
    if not recipe.terrain or recipe.connect != "tunnel":
        return draft
    if not recipe.jump:
        return clear_the_way(draft)
    if any(rule.required or rule.at for rule in recipe.things) or any(draft.plot) or "ladder" not in recipe.jump.aids:
        # On a copy, whose walks and moves are then let go. Otherwise ladders do it all, and move no wall.
        draft = draft.with_floor(aid_jumper(clear_the_way(draft.with_floor(draft.floor.words))).floor.words)
    return draft.replace(unlaid=draft)


def lay_again(draft: Draft) -> Draft:
    """Lay a side view's terrain anew, with more of what fell short, until each has its share."""
    if (bare := draft.unlaid) is None:
        return draft
    best, bids = draft, {due.name: 100 for due in draft.dues}
    for number in range(1, min(max(LAID_CELLS // (draft.width * draft.height), 2), MOST_LAYINGS)):
        if max(_misses(best), default=0) <= TOLERANCE:
            break
        for due, got in zip(draft.dues, amounts(draft), strict=True):
            if got and miss(got, due.cells) > TOLERANCE:
                bids[due.name] = min(max(bids[due.name] * 2 * due.cells // (due.cells + got), LEAST_BID), MOST_BID)
        with suppress(UnluckyError):
            laid = with_terrain(bare.replace(stand_in=f"{bare.key_seed}, laying {number}"), may_cut=True, bids=bids)
            draft = even_out(aid_jumper(clear_the_way(laid.replace(stand_in=bare.stand_in))))
            best = min(best, draft, key=lambda tried: sum(percent**2 for percent in _misses(tried)))
    return best.replace(unlaid=None)


def amounts(draft: Draft) -> list[int]:
    """How many cells each terrain covers of those that count toward its share."""
    return [count(draft.cells_of(due.name) & due.area) for due in draft.dues]


def _misses(draft: Draft) -> list[int]:
    return [miss(got, due.cells) for due, got in zip(draft.dues, amounts(draft), strict=True)]
