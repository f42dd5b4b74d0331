"""The floor as a navigation mesh: rectangles that keep clear of the walls, and share whole edges."""

import numpy as np
from numpy.typing import NDArray

from cavegen.analysis.outlines import rectangles
from cavegen.formats.godot.values import Raw, Resource
from cavegen.formats.streaming import decimals, joined
from cavegen.model.draft import Draft

_Numbers = NDArray[np.int64]


def navigation_of(cave: Draft, width: int, height: int) -> Resource:
    """Where the centre of a body of 3/4 of a cell may be, for cells of this size. Doors count as open."""
    free = ~cave.walls
    for thing in cave.things:
        free[thing.y, thing.x] &= not thing.solid
    if min(width, height) >= 3:  # or else no whole pixel is left to keep clear
        # Even lines cross the middles of cells, and odd ones the gaps between those.
        free = free.repeat(2, axis=0).repeat(2, axis=1)
        free = free[1:] & free[:-1]
        free = free[:, 1:] & free[:, :-1]
    x, y, wide, high = rectangles(free).astype(np.int64).T
    span = max(free.shape) + 1
    corners = np.sort(np.concatenate([row * span + column for row in (y, y + high) for column in (x, x + wide)]))
    corners = corners[np.diff(corners, prepend=-1) > 0]
    rows, columns = np.divmod(corners, span)
    points = np.stack([_pixels(columns, width, min(width, height)), _pixels(rows, height, min(width, height))], 1)
    vertices = joined(*decimals(points.ravel()), np.full(points.size, b","))[:-1].decode()
    rings = _rings(corners, span, x, y, x + wide, y + high)
    properties = {"vertices": f"PackedVector2Array({vertices})", "polygons": f"Array[PackedInt32Array]([{rings}])"}
    return Resource("NavigationPolygon", "navigation", {name: Raw(text) for name, text in properties.items()})


def _pixels(lines: _Numbers, size: int, shorter: int) -> _Numbers:
    inset = size * 3 // 8
    return lines * size if shorter < 3 else lines // 2 * size + np.where(lines & 1, size - inset, inset)


def _rings(corners: _Numbers, span: int, left: _Numbers, top: _Numbers, right: _Numbers, bottom: _Numbers) -> str:
    """Godot joins polygons that share an edge from end to end, so each also gets its neighbours' corners."""
    turned = corners % span * span + corners // span
    downward = np.argsort(turned)
    across = (corners, np.arange(len(corners)))
    down = (turned[downward], downward)
    sides = [(across, top, left, right), (down, right, top, bottom)]
    sides += [(across, bottom, right, left), (down, left, bottom, top)]
    owners, numbers = [], []
    for (keys, places), line, start, end in sides:
        first, last = (np.searchsorted(keys, line * span + each) for each in (start, end))
        counts = abs(last - first)
        owners.append(owner := np.repeat(np.arange(len(counts)), counts))
        steps = np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]
        numbers.append(places[first[owner] + steps * np.sign(last - first)[owner]])
    owner = np.concatenate(owners)
    order = np.argsort(owner, kind="stable")
    ends = np.array([b",", b";"]).take(np.diff(owner[order], append=-1) != 0)
    text = joined(*decimals(np.concatenate(numbers)[order]), ends).decode()
    return f"PackedInt32Array({text[:-1].replace(';', '), PackedInt32Array(')})" if text else ""
