"""Small figures at any size: the spawn, the exit, things, and ornaments for floor and rock.

A figure is strokes on a square of 16 units, painted in order. A stroke is a colour, a shape and its numbers:
`oval x y radius-x radius-y`, `box left top right bottom`, `line width x y x y ...` or `fill x y x y x y ...` (convex,
clockwise). A colour is hexadecimal or a field of the theme, with `+` or `-` for each step lighter or darker.
"""

import hashlib
from functools import reduce
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cavegen.model.themes import THEMES, Theme
from cavegen.render.paint.textures import Canvas, Floats, length, lit, paint, to_rgba
from cavegen.render.styles import DOOR_COLORS, words_of

_GEM = "{0}- fill 5 4 11 4 14 7.5 8 14 2 7.5; {0} fill 5.5 7.5 10.5 7.5 8 14; {0}++ fill 5 4 11 4 13.5 7 2.5 7"
_KEY = (
    "{0} line 2.2 6 7 14 7; {0}- box 10 8 12 12; {0}- box 13 8 15 11; {0} oval 4.6 7.4 3.8 4.2; {0}+++ box 3 4 6 5;"
    "181020 oval 4.5 7.5 1.3 1.6"
)
SPRITES = {
    "spawn": "1f8a4c oval 8 8 7 7; 3fd073 oval 8 7.6 6.2 6; 1f8a4c oval 8 8 5 5; ffffff box 5 4 6 12;"
    "ffffff fill 6 3.8 12 6.5 6 9.2",
    "exit": "6a667e box 1 1 15 15; b4b6c8 box 1 1 15 2; 8d90a8 box 1 2 2 15; 8d90a8 box 14 2 15 15;"
    "0c0814 box 3 3 13 15; 4a3c44 box 5 5 11 6; 7c6458 box 4.6 7 11.4 8; 4a3c44 box 4.6 8 11.4 9;"
    "c8a070 box 4 9 12 11; 6a5048 box 4 11 12 12; ffe2a0 box 3 12 13 14; a87c50 box 3 14 13 15",
    "treasure": "a85f2c line 4 4 6 12 6; 7c4020 box 2 7 14 14; c98240 box 3 4 13 5; f6c844 box 2 8 14 9;"
    "f6c844 box 4 4 5 14; f6c844 box 11 4 12 14; fff0a0 box 7 7 9 11",
    "monster": "a02848 oval 8 11 6.5 3.5; dd4458 oval 8 8.5 5.3 5; ff9a94 line 1 5.5 5.7 7 4.7; ffffff box 5 8 7 11;"
    "ffffff box 9 8 11 11; 201028 box 6 9 7 11; 201028 box 9 9 10 11",
    "light": "7c4a28 box 7 9 9 15; 55505e box 5 9 11 11; f2662a oval 8 6.5 3.2 3; f2662a fill 8.5 0.8 10.8 5.5 5.2 5.5;"
    "ffd34a oval 8 6.8 1.8 2.4; fffbe0 oval 8 7.8 1 1.1",
    "key": "f6c844 line 2 6 8 13.5 8; c8922a box 10 9 11 12; c8922a box 13 9 14 12; f6c844 oval 4.5 8 3.4 3.6;"
    "5a3c1c oval 4.5 8 1.2 1.4",
    "potion": "cfe6f0 box 6 3 10 8; a8703c box 6 2 10 4; cfe6f0 oval 8 10 4.6 4.4; d83a8c oval 8 10.8 3.7 3;"
    "ffffff box 6 9 7 10",
    "sapphire": _GEM.format("3f9bff"),
    "amethyst": _GEM.format("b862f0"),
    "emerald": _GEM.format("2fd6a0"),
    "topaz": _GEM.format("ffa030"),
}
# The sheet of a theme has no place for these. Each stands with the sprite of that sheet which is most like it.
FURTHER_SPRITES = {
    "boss": (
        "monster",
        "f0e4c8 fill 1 1 5.5 4.5 2.5 7.5; f0e4c8 fill 15 1 13.5 7.5 10.5 4.5; 4c1c5c oval 8 11.5 7 3.6;"
        "8030a0 oval 8 8.8 6.2 5.4; b060d0 line 1 5.5 5 8 4.2; ffe040 fill 3.6 6.6 7.2 8.4 7 10 4.2 9.6;"
        "ffe040 fill 12.4 6.6 11.8 9.6 9 10 8.8 8.4; 201028 box 5 11 11 14; ffffff box 5 11 6 13;"
        "ffffff box 10 11 11 13; ffffff box 7 13 9 14",
    ),
    "open chest": (
        "treasure",
        "7c4020 box 2 2 14 8; 3c1c14 box 3 3 13 8; f6c844 box 2 2 14 3; ffd84e oval 8 8.4 4.6 2.2; fffbe0 box 6 7 7 8;"
        "fffbe0 box 9 6 10 7; 7c4020 box 2 9 14 14; f6c844 box 2 9 14 10; f6c844 box 4 9 5 14; f6c844 box 11 9 12 14",
    ),
    **{f"{name} key": ("key", _KEY.format(bytes(color).hex())) for name, color in DOOR_COLORS.items()},
}
# From the side, the exit is a doorway that stands on the ground, with daylight behind it.
_FROM_THE_SIDE = {
    "exit": "77748c box 1 7 15 16; 8d90a8 oval 8 7.6 7 6.6; b4b6c8 oval 7.6 7 6 5.4; 8d90a8 oval 8 8 6 5.4;"
    "77748c box 1 8 15 16; 9a9cb4 box 1 8 4 10; 9a9cb4 box 12 8 15 10; 8d90a8 box 1 11 4 13; 8d90a8 box 12 11 15 13;"
    "8d90a8 box 1 14 4 16; 8d90a8 box 12 14 15 16; d4d6e4 fill 6.6 0.8 9.4 0.8 9 4 7 4; 0c0814 oval 8 8 4.2 4;"
    "0c0814 box 3.8 8 12.2 16; 6a4430 oval 8.4 9 3 3.4; 6a4430 box 5.4 9 11.4 16; e8a850 oval 8.6 9.8 2 2.6;"
    "e8a850 box 6.6 10 10.6 16; ffe9b0 box 7.6 10 9.6 16; c8a070 box 4 15 12 16",
}
_GEMS = ("sapphire", "amethyst", "emerald", "topaz")
_ALSO_CALLED = {
    "treasure": "chest gold coin loot",
    "monster": "enemy enemies bat slime spider rat goblin boss mob",
    "light": "torch torches lamp lantern fire campfire",
    "potion": "health heal flask",
}
_ORNAMENTS = {
    "pebbles": "shade- oval 6 7.8 2 1.4; floor+ oval 6 7 1.7 1.2;"
    "shade oval 10.5 11 1.5 1; floor+ oval 10.5 10.3 1.2 0.8",
    "stone": "shade- oval 8.5 10.5 4 1.8; face+ oval 8 8.8 3.4 2.6; edge+ oval 7.6 7.8 2.6 1.6",
    "crack": "shade line 0.9 3.5 5 6.5 6.5 8 9.5 12 11; shade line 0.8 8 9.5 6.5 12",
    "bones": "shade line 1.4 5.5 11 11 8; e8e0cc line 1.2 5.5 10 10.5 7; e8e0cc line 1.4 4.6 9.4 5.6 11;"
    "e8e0cc line 1.4 10.4 6 11.4 7.6",
    "tuft": "patch-- line 0.9 5 7 6.5 10.5 8.5 10.5 10.5 7.5; patch++ line 0.9 7.5 9.5 7.5 5.5",
    "mushrooms": "shade oval 8 11.5 4 1; e8e0cc box 6 8 7 12; e8e0cc box 10 10 11 12; accent oval 6.5 7.5 2.6 1.6;"
    "accent- oval 10.5 9.5 1.7 1; accent+++ box 5 7 6 8",
    "glint": "accent+ line 0.8 7.5 5.5 7.5 9.5; accent+ line 0.8 5.5 7.5 9.5 7.5",
    "crystals": "shade oval 8 12 4.5 1.3; edge- fill 3.5 7 7.5 10 7 12.5 5 12; edge fill 12.5 6.5 11.5 11.5 9 12.5 9 9;"
    "edge+ fill 8 3 10 6 9.5 12.5 6.5 12.5 6 6; accent fill 8 3 8 12.5 6.5 12.5 6 6",
    "vent": "face line 2.6 4 6 7 7 9 10 12 10; accent line 0.9 4.5 6.2 7 7 9 10 11.5 10",
    "ripples": "shade+ line 0.8 3 6.5 6 5.5 10 6.5; shade+ line 0.8 6 10.5 9 9.5 13 10.5",
    "flowers": "patch-- box 5 7 6 9; patch-- box 10 10 11 12; accent oval 5.5 6.5 1.2 1.2;ff9ab0 oval 10.5 9.5 1.2 1.2",
    "bush": "patch-- oval 8.5 11.5 5 2; 2f6e3e oval 8 8.5 4.6 3.8; 48914a oval 7.5 7.2 3.5 2.5;"
    "7cc45e oval 6.5 6.3 1.6 1",
    "ore": "accent---- oval 6.5 7 1.7 1.3; accent-- oval 6.2 6.6 1 0.8; accent---- oval 10 10 1.2 1;"
    "accent--- box 10 5 11 6",
    "fissure": "rock line 0.8 7 3.5 8.5 7 7 9.5 8 12.5",
    "knob": "rock oval 8.4 9 2.6 1.8; face- oval 8 8.2 2.4 1.6",
    "fossil": "face line 0.9 8 8 9 7 10.5 8.5 9 10.5 6 10 5.5 7 8 5 11 5.5",
    "swell": "edge- line 0.8 4 8.5 6 7.5 8 8.5 10 7.5 12 8.5",
}


def sprites_for(name: str) -> tuple[str, ...]:
    """The sprites that suit a name, the best first: what a word of it asks for, or else a gem."""
    words = words_of(name)
    asked = (sprite for word in words for sprite in SPRITES if word in (sprite, *_ALSO_CALLED.get(sprite, "").split()))
    gem = _GEMS[hashlib.shake_128(name.encode(errors="replace")).digest(1)[0] % len(_GEMS)]
    plain = name if name in SPRITES else next((sprite for sprite in asked if sprite not in ("spawn", "exit")), gem)
    further = (each for each, (like, _) in FURTHER_SPRITES.items() if like == plain and {*each.split()} <= {*words})
    return (*further, plain)


def sprite_for(name: str) -> str:
    """The sprite that suits a name best."""
    return sprites_for(name)[0]


def draw_sprite(name: str, size: int, side: bool = False) -> NDArray[np.uint8]:
    """The RGBA of a sprite, with a dark outline so that it shows on any floor."""
    figure = (side and _FROM_THE_SIDE.get(name)) or SPRITES.get(name) or FURTHER_SPRITES[name][1]
    return draw_figure(figure, size, THEMES["stone"], (24, 16, 32))


def draw_figure(figure: str, size: int, theme: Theme, outline: ArrayLike | None = None) -> NDArray[np.uint8]:
    """The RGBA of any strokes."""
    canvas = Canvas(size)
    picture = np.full((size, size, 3), 0 if outline is None else outline, np.float32)
    outside = _draw(picture, figure, theme, 16 * canvas.x, 16 * canvas.y)
    return to_rgba(picture, outside <= 0 if outline is None else outside < 14 * canvas.line)


def decorate(tile: NDArray[np.uint8], ornament: str, theme: Theme, variant: int) -> NDArray[np.uint8]:
    """An opaque tile with an ornament on it, which each variant moves a little."""
    canvas, picture = Canvas(len(tile)), tile[..., :3].astype(np.float32)
    _draw(
        picture, _ORNAMENTS[ornament], theme, 16 * canvas.x + variant * 2 % 5 - 2, 16 * canvas.y + variant * 3 % 5 - 2
    )
    return to_rgba(picture)


def _draw(picture: Floats, figure: str, theme: Theme, x: Floats, y: Floats) -> Floats:
    """Paint a figure, and return how far outside it each pixel lies."""
    distances = []
    for color, shape, *numbers in map(str.split, figure.split(";")):
        distances.append(_distance(shape, [float(number) for number in numbers], x, y))
        base = color.rstrip("+-")
        rgb = getattr(theme, base, None) or tuple(bytes.fromhex(base))
        paint(picture, distances[-1] <= 0, lit(rgb, 0.15 * (color.count("+") - color.count("-"))))
    return reduce(np.minimum, distances)


def _distance(shape: str, numbers: list[float], x: Floats, y: Floats) -> Floats:
    if shape == "oval":
        centre_x, centre_y, wide, high = numbers
        distance: Floats = (length((x - centre_x) / wide, (y - centre_y) / high) - 1) * min(wide, high)
        return distance
    if shape == "box":
        left, top, right, bottom = numbers
        return np.asarray(np.maximum(np.maximum(left - x, x - right), np.maximum(top - y, y - bottom)))
    width, numbers = (numbers[0], numbers[1:]) if shape == "line" else (0, numbers + numbers[:2])
    distances, inside = [], np.ones((1, 1), np.bool_)
    for (x0, y0), (x1, y1) in pairwise(zip(numbers[::2], numbers[1::2], strict=True)):
        dx, dy = x1 - x0, y1 - y0
        along = (((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy)).clip(0, 1)
        distances.append(length(x - x0 - along * dx, y - y0 - along * dy))
        inside = inside & ((y - y0) * dx >= (x - x0) * dy)
    return np.where(inside & (shape == "fill"), 0, reduce(np.minimum, distances) - width / 2)
