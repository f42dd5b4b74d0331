"""Paints what somebody built: bridges, ladders, platforms and doors."""

from functools import partial

import numpy as np

from cavegen.model.themes import THEMES, Color
from cavegen.render.autotile import BLOB_MASKS, NE, NW, SE, SW, E, N, S, W
from cavegen.render.paint.runs import Painter, Pixels, Run, variants
from cavegen.render.paint.sprites import draw_figure
from cavegen.render.paint.textures import Canvas, Floats, chances, lit, paint, ramp, to_rgba, wash
from cavegen.render.styles import STONE_BRIDGE, Style

# In these figures, shade, face and edge stand for dark, middle and light wood, and accent for a door's colour.
_WOOD = THEMES["stone"]._replace(shade=(74, 42, 26), face=(154, 102, 54), edge=(207, 156, 90))
_INK = (36, 22, 22)
_RAILS = {
    N: "shade box -1 0 17 3; edge box -1 1 17 2",
    S: "shade box -1 12 17 16; edge box -1 12 17 13; face box -1 13 17 14",
    W: "shade box 0 -1 3 17; edge box 1 -1 2 17",
    E: "shade box 13 -1 16 17; edge box 14 -1 15 17",
}
_POSTS = {N: (8, 2), S: (8, 13), W: (2, 8), E: (14, 8), NE: (14, 2), NW: (2, 2), SE: (14, 14), SW: (2, 14)}
_BRACKETS = {W: "face- line 2 0 13 8 5; face box 0 5 1.5 15", E: "face- line 2 16 13 8 5; face box 14.5 5 16 15"}
# Where in a piece of a door its lock lies, if anywhere. That of a door of even length is astride two pieces.
LOCK_PLACES = (None, 0, 8, 16)
_JAMBS = {E: (8, -0.6, 16.6, 16.6), W: (-0.6, -0.6, 8, 16.6), S: (0, 7, 16, 16.6), N: (0, -0.6, 16, 9)}


def built_painter(style: Style, north_south: bool = False) -> Painter:
    """The blob tiles of a bridge, a ladder or a platform. A bridge's planks lie across the way that it leads."""
    if style.kind == "bridge":
        return variants(partial(_bridge, style, north_south), BLOB_MASKS, 1, 3)
    figure = _ladder if style.kind == "ladder" else _platform

    def tiles(canvas: Canvas, masks: tuple[int, ...]) -> Pixels:
        drawn = {text: draw_figure(text, canvas.size, _WOOD, _INK) for text in {*map(figure, masks)}}
        return np.stack([drawn[figure(mask)] for mask in masks])

    return variants(tiles, BLOB_MASKS, 1, 1)


def paint_brackets(size: int) -> Run:
    """What holds a platform to the rock in the directions of its mask."""
    figures = {**_BRACKETS, W | E: ";".join(_BRACKETS.values())}
    return Run.of([draw_figure(figure, size, _WOOD, _INK) for figure in figures.values()], list(figures))


def paint_bridge_shadow(size: int) -> Run:
    """What falls on the cell south of a bridge."""
    canvas = Canvas(size)
    return Run.of([wash((14, 10, 26), 0.4 * (canvas.y < 0.3) + 0 * canvas.x)], [N])


def paint_door(color: Color, size: int) -> Run:
    """A piece for each of `LOCK_PLACES` of a door from west to east, and then of one from north to south."""
    colors = _WOOD._replace(accent=color)
    return Run.of([draw_figure(draw(lock), size, colors) for draw in (_gate, _gate_end_on) for lock in LOCK_PLACES])


def paint_jambs(size: int) -> Run:
    """The masonry that joins rock to a door in the direction of its mask."""
    return Run.of([draw_figure(_jamb(*box), size, _WOOD) for box in _JAMBS.values()], list(_JAMBS))


def _bridge(style: Style, north_south: bool, canvas: Canvas, masks: tuple[int, ...]) -> Pixels:
    way, across = np.broadcast_arrays(*((canvas.y, canvas.x) if north_south else (canvas.x, canvas.y)))
    deck = (
        _slabs(style, canvas, way, across)
        if style == STONE_BRIDGE
        else _planks(style, canvas, way, across, north_south)
    )
    colors = _WOOD._replace(shade=style.dark, face=style.color, edge=style.light)
    tiles = np.stack([to_rgba(deck)] * len(masks))
    for tile, mask in zip(tiles, masks, strict=True):
        strokes = [rail for side, rail in _RAILS.items() if not mask & side]
        for place, (x, y) in _POSTS.items():
            sides = (place >> 1 | place << 1 | place >> 7) & 255
            if not mask & place and (place in _RAILS or mask & sides == sides):
                strokes.append(f"shade- box {x - 2} {y - 2} {x + 2} {y + 3}; edge+ box {x - 1} {y - 1} {x + 1} {y + 1}")
        if strokes:
            rails = draw_figure(";".join(strokes), canvas.size, colors)
            np.copyto(tile, rails, where=rails[..., 3:] > 0)
    return tiles


def _planks(style: Style, canvas: Canvas, way: Floats, across: Floats, north_south: bool) -> Floats:
    plank, within = np.divmod(way * 4, 1)
    tone = 0.9 + 0.16 * chances("planks", 4)[plank.astype(int)]
    grain = canvas.noise("grain", *((3, 16) if north_south else (16, 3)))
    deck = ramp(style.dark, style.color, tone + 0.1 * grain + 0.28 * (within < 0.25), 10)
    paint(deck, within > 1 - 3.6 * canvas.line, lit(style.dark, 0.06))
    paint(deck, (abs(across - 0.5) < canvas.line) & (abs(within - 0.4) < 0.14) & (plank % 2 == 0), style.dark)
    return deck


def _slabs(style: Style, canvas: Canvas, way: Floats, across: Floats) -> Floats:
    """Two courses to a tile, the second set off by half a slab."""
    course, along = np.divmod(way * 2, 1)
    slab, aside = np.divmod(across * 2 + course / 2, 1)
    tone = 0.86 + 0.14 * chances("slabs", 2, 2)[course.astype(int), slab.astype(int) % 2]
    light = 0.2 * (np.minimum(along, aside) < 2 * canvas.line)
    deck = ramp(style.dark, style.color, tone + light + 0.09 * canvas.noise("pits", 7, 7), 10)
    paint(deck, np.maximum(along, aside) > 1 - 2 * canvas.line, lit(style.dark, 0.06))
    return deck


def _ladder(mask: int) -> str:
    top = -2 if mask & N else 1
    rungs = (f"face box 4 {y} 12 {y + 2}; edge box 4 {y} 12 {y + 1}" for y in (3, 11))
    return ";".join([*rungs, *(f"face box {x} {top} {x + 2} 18; edge box {x} {top} {x + 1} 18" for x in (2, 12))])


def _platform(mask: int) -> str:
    left, right = -2 if mask & W else 1, 18 if mask & E else 15
    strokes = [f"face- box {x} 4 {x + 2} 7" for x, side in ((3, W), (11, E)) if not mask & side]
    return ";".join([
        *strokes, f"face box {left} 0 {right} 4; edge+ box {left} 0 {right} 1; face- box {left} 3 {right} 4",
        "shade box 7 1 8 4; shade box 4 2 5 3; shade box 10 2 11 3",
    ])  # fmt: skip


def _gate(lock: int | None) -> str:
    strokes = ["1c1424 box -1 1 17 16; accent---- box -1 2 17 15; accent++ box -1 2 17 4"]
    strokes += [f"accent{'-' * (1 + x % 8 // 4)} box {x} 4 {x + 3} 14" for x in range(0, 16, 4)]
    strokes += [
        f"3a3648 box -1 {y} 17 {y + 2}; b4b6c8 box 3 {y} 4 {y + 1}; b4b6c8 box 11 {y} 12 {y + 1}" for y in (5, 11)
    ]
    return ";".join(strokes + ([] if lock is None else [_lock(lock, 9)]))


def _gate_end_on(lock: int | None) -> str:
    strokes = ["1c1424 box 1 -1 15 17; accent---- box 2 -1 14 17; accent++ box 2 -1 4 17"]
    strokes += ["accent- box 4 -1 7 17; accent-- box 8 -1 10 17; accent- box 11 -1 13 17"]
    strokes += ["3a3648 box 2 7 14 10; b4b6c8 box 5 8 6 9; b4b6c8 box 11 8 12 9"]
    return ";".join(strokes + ([] if lock is None else [_lock(8, lock)]))


def _jamb(left: float, top: float, right: float, bottom: float) -> str:
    outline = f"1c1424 box {left} {top} {right} {bottom}"
    left, top, right, bottom = max(left, 0) + 1, max(top, 0) + 1, min(right, 16) - 1, min(bottom, 16) - 1
    return (
        f"{outline}; 625c74 box {left} {top} {right} {bottom}; 8d90a8 box {left} {top} {right} {bottom - 3};"
        f"c4c6d4 box {left} {top} {right} {top + 1}; 77748c box {left + 2} {top + 2} {right - 2} {bottom - 4}"
    )


def _lock(x: int, y: int) -> str:
    return (
        f"1c1424 oval {x} {y} 5.2 5.2; accent+ oval {x} {y} 4.2 4.2; accent+++++ oval {x - 1.6} {y - 2.4} 1.3 0.8;"
        f"1c1424 oval {x} {y - 0.6} 1.6 1.6; 1c1424 box {x - 1} {y} {x + 1} {y + 3}"
    )
