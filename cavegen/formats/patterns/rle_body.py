"""The body of an RLE file, read and written as whole arrays: a soup has millions of items."""

import re

import numpy as np

from cavegen.errors import CavegenError
from cavegen.formats.patterns.runs import Runs
from cavegen.limits import MAX_CELLS

_MOST_DIGITS = len(str(MAX_CELLS))
_LINE = re.compile(r".{0,69}\D")
_LIVE = "oApqrstuvwxy"


def parse(body: str) -> Runs:
    """The live cells of a body, without its final `!`."""
    body = "".join(body.split())
    if stray := re.search(f"[^0-9b.${_LIVE}]", body):
        if "O" in body and re.fullmatch("[0-9BO$]*", body):  # typed in capitals
            return parse(body.lower())
        kind = "a third state, but the rule has two" if "A" < stray[0] <= "X" else "not b, o, $ or a count"
        raise CavegenError(f"The body holds {stray[0]!r}, which is {kind}.")
    if state := re.search("[p-y]A", body):
        raise CavegenError(f"The body holds {state[0]!r}, which is a third state, but the rule has two.")
    if body[-1:].isdigit():
        raise CavegenError("The body ends in a count with no b, o or $ after it. The file may be cut short.")
    text = np.frombuffer(body.encode(), np.uint8)
    places = np.flatnonzero((text < ord("0")) | (text > ord("9")))
    tags, digits = text[places], np.diff(places, prepend=-1) - 1
    counts = (digits == 0).astype(np.int64)
    for power in range(min(digits.max(initial=0), _MOST_DIGITS)):
        longer = np.flatnonzero(digits > power)
        counts[longer] += (text[places[longer] - 1 - power].astype(np.int64) - ord("0")) * 10**power
    breaks, live = tags == ord("$"), (tags >= ord("A")) & (tags != ord("b"))
    if digits.max(initial=0) > _MOST_DIGITS or max(counts.max(initial=0), counts[live].sum()) > MAX_CELLS:
        raise CavegenError(f"The counts in the body are past the limit of {MAX_CELLS:,} cells.")
    if not counts.all():
        raise CavegenError("The body holds a count of 0, which programs read in different ways. Remove it.")
    ends = np.cumsum(np.where(breaks, 0, counts))
    x = ends - counts - np.maximum.accumulate(np.where(breaks, ends, 0))
    return Runs.of(x[live], np.cumsum(np.where(breaks, counts, 0))[live], counts[live])


def text_of(runs: Runs) -> str:
    """The body of cells that lie right of and below (0, 0), in lines of at most 70 characters."""
    down = np.diff(runs.y, prepend=0)
    gap = runs.x - np.where(down, 0, np.append(0, runs.x + runs.length)[:-1])
    counts = np.column_stack((down, gap, runs.length)).ravel()
    tags, counts = np.tile(np.frombuffer(b"$bo", np.uint8), len(down))[counts > 0], counts[counts > 0]
    digits = np.searchsorted([2, *10 ** np.arange(1, _MOST_DIGITS)], counts, "right")
    places = np.cumsum(digits + 1) - 1
    text = np.empty(len(places) + digits.sum(), np.uint8)
    text[places] = tags
    for power in range(digits.max(initial=0)):
        longer = np.flatnonzero(digits > power)
        text[places[longer] - 1 - power] = counts[longer] // 10**power % 10 + ord("0")
    return "\n".join(_LINE.findall(text.tobytes().decode() + "!"))
