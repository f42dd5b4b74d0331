"""Paints what lies on the floor or runs through the rock: grass, mud, ice, sand, ore and crystal."""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from cavegen.model.themes import THEMES
from cavegen.render.autotile import BLOB_MASKS
from cavegen.render.paint.rock import Insets, depths_of
from cavegen.render.paint.runs import Painter, Pixels, variants
from cavegen.render.paint.sprites import draw_figure
from cavegen.render.paint.textures import (
    Canvas,
    Floats,
    blend,
    chances,
    laid_over,
    lit,
    paint,
    ramp,
    stepped,
    to_rgba,
    wash,
)
from cavegen.render.styles import Style

_ON_FLOOR, _IN_ROCK = Insets(0.17, 0.17, 0.17), Insets(0.3, 0.32, 0.36)
# In these figures, shade, face and edge stand for the style's dark, middle and light colours.
_NUGGET = "shade oval {0} {1} {2} {3}; face oval {4} {5} {6} {7}; edge oval {8} {9} 0.8 0.6"
_NUGGETS = (
    ((6, 6, 2.6), (10.5, 10, 1.9)), ((9.5, 5.5, 2.1), (5.5, 9.5, 2.1), (11, 10.5, 1.3)), ((8, 8.5, 2.9),),
    ((5, 5.5, 1.4), (9.5, 8, 2.4)), ((10.5, 6, 1.6), (6.5, 9, 1.9)), ((7, 6, 1.7), (8.5, 10.5, 1.4)),
)  # fmt: skip
_SHARD = (
    "shade fill {0} {1} {2} {3} {4} {5} {6} {5} {7} {3}; face fill {0} {1} {8} {5} {6} {5} {7} {3};"
    "edge line 0.8 {0} {9} {10} {3}"
)
_SHARDS = (
    ((4, 6, 6.5), (12, 5.5, 9.5), (8, 1.5, 8)), ((11, 3, 9), (5, 5, 7)), ((6, 2.5, 7), (11.5, 7, 9.5)),
    ((8.5, 5, 8),), ((4.5, 7.5, 6), (9.5, 2.5, 8.5)), ((7, 6.5, 7.5), (11.5, 8, 10.5)),
)  # fmt: skip
_GLINT = "ffffff line 0.7 {0} {2} {0} {3}; ffffff line 0.7 {4} {1} {5} {1}"


def cover_painter(style: Style, in_rock: bool) -> Painter:
    """The blob tiles of a terrain that is neither liquid nor built; or of any terrain, as a vein in the rock."""
    if style.kind in ("ore", "crystal"):
        return variants(partial(_studded, style, in_rock), BLOB_MASKS, 3, 12)

    def tiles(canvas: Canvas, masks: tuple[int, ...]) -> Pixels:
        inside = depths_of(masks, canvas.size, _IN_ROCK if in_rock else _ON_FLOOR)
        return _COVERS.get(style.kind, _powder)(style, canvas, inside + 0.11 * canvas.noise("edge", 3, 3))

    return variants(tiles, BLOB_MASKS, 2, 8)


def _powder(style: Style, canvas: Canvas, inside: Floats) -> Pixels:
    grain = canvas.noise("grain", 11, 11)
    picture = np.empty((*inside.shape, 3), np.float32)
    picture[:] = style.color
    paint(picture, canvas.noise("drifts", 2, 5) * canvas.middle > 0.25, blend(style.color, style.dark, 0.3))
    paint(picture, grain > 0.72, blend(style.color, style.light, 0.7))
    paint(picture, grain < -0.74, blend(style.color, style.dark, 0.6))
    return to_rgba(
        picture, stepped((inside + 0.13 + 0.13 * canvas.noise("scatter", 12, 12)) / 0.3, 3) * (inside > -0.2)
    )


def _grass(style: Style, canvas: Canvas, inside: Floats) -> Pixels:
    blades = canvas.noise("blades", 13, 5)
    inside = inside + 0.14 * blades
    tone = 0.72 + 0.2 * canvas.noise("lush", 2, 2) + 0.28 * inside.clip(0, 0.5)
    picture = ramp(style.dark, style.color, tone, 6)
    paint(picture, blades < -0.55, blend(style.dark, style.color, 0.35))
    paint(picture, blades > 0.5, blend(style.color, style.light, 0.45))
    paint(picture, blades > 0.74, style.light)
    paint(picture, inside < 0.03, blend(style.dark, style.color, 0.3))
    return laid_over(to_rgba(picture, inside > -0.04), wash(style.dark, 0.22 * (inside > -0.13)))


def _mud(style: Style, canvas: Canvas, inside: Floats) -> Pixels:
    wet = canvas.noise("wet", 2, 3) * canvas.middle + 0.5 * (inside.clip(0, 0.5) - 0.5)
    picture = ramp(style.color, style.light, 0.45 - 0.7 * inside.clip(0, 0.5) + 0.2 * canvas.noise("clods", 6, 7), 5)
    paint(picture, wet > 0.2, blend(style.color, style.dark, 0.3))
    paint(picture, wet > 0.36, blend(style.color, style.dark, 0.7))
    paint(picture, (wet > 0.42) & (canvas.noise("gloss", 4, 14) > 0.4), lit(style.light, 0.15))
    return to_rgba(picture, stepped((inside + 0.14 + 0.06 * canvas.noise("splashes", 9, 9)) / 0.24, 3))


def _ice(style: Style, canvas: Canvas, inside: Floats) -> Pixels:
    floes = canvas.stones("floes", 2, 2)
    picture = ramp(style.dark, style.color, 1.1 - 0.55 * inside.clip(0, 0.7) + 0.1 * floes.tone, 8)
    sheen = ((canvas.x + canvas.y + canvas.variant * 0.37) * 1.5 % 1 < 0.16) & (canvas.middle > 0.35)
    paint(picture, sheen & (canvas.variant % 2 == 0), blend(picture, style.light, 0.55))
    paint(
        picture,
        (floes.gap < 0.3 * canvas.line) & (canvas.noise("whole", 2, 2) * canvas.middle > 0.28),
        blend(picture, style.light, 0.6),
    )
    paint(picture, inside < 1.5 * canvas.line, style.light)
    paint(picture, inside <= 0, style.dark)
    return to_rgba(picture, np.where(inside > 0, 0.94, 0.55 * (inside > -0.1)))


def _studded(style: Style, in_rock: bool, canvas: Canvas, masks: tuple[int, ...]) -> Pixels:
    """Nuggets or shards on a flecked bed, which joins the cells of a vein."""
    inside = depths_of(masks, canvas.size, _IN_ROCK if in_rock else _ON_FLOOR) + 0.12 * canvas.noise("edge", 4, 4)
    flecks = (canvas.noise("flecks", 10, 10) > 0.6) & (inside > 0)
    bed = laid_over(wash(style.color, 0.7 * flecks), wash(style.dark, 0.24 * stepped(inside / 0.2 + 0.5, 2)))
    studs = _studs(style, canvas.size)
    lots = np.rint(127 * chances(f"studs {canvas.variant}", 256, 4)).astype(int)[list(masks)]
    return laid_over(
        np.stack([_moved(studs[which % 6][:, :: flip % 2 * 2 - 1], x, y) for which, flip, x, y in lots]), bed
    )


@lru_cache(maxsize=1)
def _studs(style: Style, size: int) -> list[Pixels]:
    colors = THEMES["stone"]._replace(shade=style.dark, face=style.color, edge=style.light)
    figures = _crystals if style.kind == "crystal" else _nuggets
    return [draw_figure(figures(index), size, colors, outline=lit(style.dark, -0.7)) for index in range(6)]


def _moved(figure: Pixels, *lots: int) -> Pixels:
    """A figure somewhere in its tile, so that those of many tiles form no rows."""
    for axis, lot in enumerate(lots):
        filled = np.flatnonzero(figure[..., 3].any(axis=1 - axis))
        least, most = (0.7 * np.array([-filled[0], len(figure) - 1 - filled[-1]])).astype(int)
        figure = np.roll(figure, least + lot % (most - least + 1), axis)
    return figure


def _nuggets(index: int) -> str:
    strokes = [
        _NUGGET.format(x, y, r, 0.8 * r, x - 0.2 * r, y - 0.2 * r, 0.75 * r, 0.55 * r, x - 0.35 * r, y - 0.35 * r)
        for x, y, r in _NUGGETS[index]
    ]
    x, y, _ = _NUGGETS[index][0]
    x, y = int(x) - 0.5, int(y) - 0.5
    return ";".join(strokes + [_GLINT.format(x, y, y - 2, y + 2, x - 2, x + 2)] * (index == 2))


def _crystals(index: int) -> str:
    return ";".join(
        _SHARD.format(x, y, x + 2, y + 2.6, foot + 1.4, 12.5, foot - 1.4, x - 2, foot, y + 1, x - 0.9)
        for x, y, foot in _SHARDS[index]
    )


_COVERS: dict[str, Callable[[Style, Canvas, Floats], Pixels]] = {"grass": _grass, "mud": _mud, "ice": _ice}
