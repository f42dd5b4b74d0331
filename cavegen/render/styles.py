"""What a terrain looks like, going by its name, and the colours of doors and keys."""

import colorsys
import hashlib
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import cycle
from typing import Literal, NamedTuple

from cavegen.model.layers import Footing
from cavegen.model.rooms import Door
from cavegen.model.themes import Color

# Where two terrains meet, the earlier kind runs on beneath the later.
Kind = Literal[
    "powder", "mud", "grass", "ore", "crystal", "ice", "water", "lava", "chasm", "bridge", "platform", "ladder"
]
LIQUIDS = ("water", "lava", "chasm")
BUILT = ("bridge", "platform", "ladder")


class Style(NamedTuple):
    """How a terrain is painted. See `flat_color` for drawings with no tiles."""

    kind: Kind
    dark: Color
    color: Color
    light: Color
    shallow: bool = False  # it is the rim of a liquid, and never gets deep


def _style(kind: Kind, colors: str, shallow: bool = False) -> Style:
    dark, color, light = ((r, g, b) for r, g, b in map(bytes.fromhex, colors.split()))
    return Style(kind, dark, color, light, shallow)


_STYLES = {
    "water lake river pool pond sea stream flood": _style("water", "173f78 2a76b0 62bcc8"),
    "shallows shallow ford puddle": _style("water", "173f78 2a76b0 62bcc8", shallow=True),
    "acid poison slime ooze swamp sewage": _style("water", "1f5a2c 4a9c34 a4d44e"),
    "tar oil": _style("water", "0e0b16 262034 4a4260"),
    "blood": _style("water", "480c1c 8c1c2c c8483c"),
    "lava magma fire": _style("lava", "a8201a f2661c ffd84e"),
    "chasm pit abyss void hole rift crevasse": _style("chasm", "030208 0b0916 221c30"),
    "ice frost glacier": _style("ice", "6aa8d8 a2d6f0 eefaff"),
    "mud bog clay dirt soil": _style("mud", "3c2a20 5e4430 8a6a48"),
    "grass moss fern lichen weed": _style("grass", "2c5e34 4c8e3e 8cc456"),
    "fungus fungi mushroom mold mould": _style("grass", "3c3468 5e58a0 7ce0d0"),
    "ash cinder soot scorch basalt obsidian": _style("powder", "241e26 3e363c 665c5e"),
    "sand beach dust": _style("powder", "bc9c64 dcc286 f2e2b0"),
    "snow salt web": _style("powder", "b4c8e4 e6f0fa ffffff"),
    "gravel rubble scree pebble shingle": _style("powder", "4e4c58 7a7880 aaa8ac"),
    "ore gold": _style("ore", "96561a e8aa30 fff0a0"),
    "silver iron tin mithril": _style("ore", "565e78 aab4c8 f4faff"),
    "copper rust": _style("ore", "7a3420 d4743c ffc890"),
    "coal": _style("ore", "0c0a12 3a3848 9492a8"),
    "crystal diamond quartz sapphire": _style("crystal", "2468b0 48d0e8 e0fffc"),
    "gem amethyst": _style("crystal", "5a2c9c b068f0 f4dcff"),
    "ruby garnet": _style("crystal", "801c3c e8445c ffd0c8"),
    "emerald jade": _style("crystal", "146850 34d08c d8ffdc"),
}
_BY_WORD = {word: style for words, style in _STYLES.items() for word in words.split()}
# These yield to any other word: a "lava lake" is lava.
_VAGUE = {"lake", "river", "pool", "pond", "sea", "stream", "pit", "hole", "shallow", "ore", "crystal", "gem"}
_WOOD = "4a2a1a 9a6636 cf9c5a"
_BUILT = {"bridge": _style("bridge", _WOOD), "platform": _style("platform", _WOOD), "ladder": _style("ladder", _WOOD)}
STONE_BRIDGE = _style("bridge", "34303f 7f7a8a b8b4c4")  # in a cave with lava, where wood would burn
_UNKNOWN: dict[Footing, Kind] = {"open": "powder", "blocking": "water", "rock": "ore"}

DOOR_COLORS: dict[str, Color] = {
    "red": (232, 62, 62), "blue": (62, 132, 248), "green": (62, 200, 88), "yellow": (250, 212, 56),
    "purple": (170, 92, 240), "orange": (250, 140, 40), "cyan": (64, 220, 224), "pink": (252, 128, 190),
    "white": (236, 236, 244), "black": (72, 68, 88), "brown": (156, 102, 56), "lime": (180, 236, 60),
}  # fmt: skip


def words_of(name: str) -> list[str]:
    """The words of a name, the last first, since a "boss key" is a key; each also without a plural's s."""
    words = reversed(re.findall("[a-z]+", name.lower()))
    return [form for word in words for form in (word, word.removesuffix("s"))]


@lru_cache(maxsize=1024)
def style_for(name: str, footing: Footing) -> Style:
    """The style that a word of the name asks for, or else one that suits the footing, in a hue of the name's own."""
    if name in _BUILT:
        return _BUILT[name]
    words = words_of(name)
    if known := sorted((word for word in words if word in _BY_WORD), key=lambda word: word in _VAGUE):
        style = _BY_WORD[known[0]]
        return style._replace(shallow=True) if style.kind == "water" and "shallow" in words else style
    hue = hashlib.shake_128(name.encode(errors="replace")).digest(1)[0] / 256
    tones = (colorsys.hsv_to_rgb((hue + turn) % 1, *tone) for turn, *tone in _TONES)
    dark, color, light = ((round(red), round(green), round(blue)) for red, green, blue in tones)
    return Style(_UNKNOWN[footing], dark, color, light)


_TONES = ((0.03, 0.6, 96), (0, 0.5, 160), (-0.03, 0.36, 216))  # a turn of hue, saturation and value


def flat_color(name: str, footing: Footing) -> Color:
    """The one colour of a terrain, for the terminal and for maps too large for tiles."""
    style = style_for(name, footing)
    return style.dark if footing == "rock" else style.light if style.shallow else style.color


def door_colors(doors: Sequence[Door]) -> list[str | None]:
    """The colour of each door: its own if that is among `DOOR_COLORS`, or else a free one; None for a secret door."""
    free = cycle([color for color in DOOR_COLORS if color not in {door.color for door in doors}] or DOOR_COLORS)
    return [None if door.secret else door.color if door.color in DOOR_COLORS else next(free) for door in doors]
