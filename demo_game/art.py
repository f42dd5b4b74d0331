"""The pictures that the game draws: cavegen's sprites, and a few of its own."""

from functools import lru_cache

import arcade
import numpy as np
from PIL import Image

from cavegen import Tileset

GEMS = ("sapphire", "amethyst", "emerald", "topaz")
_COLORS = {
    ".": "00000000", "#": "181020ff", "y": "f6c844ff", "Y": "c8922aff", "w": "fffbe0ff", "s": "f2c29aff",
    "b": "3f8be0ff", "B": "2a5aa8ff", "n": "7c4a28ff", "r": "e8485cff", "R": "a02848ff", "o": "f2662aff",
    "g": "3a3440ff", "G": "7a7488ff",
}  # fmt: skip
_HERO = """
    .....#####....o.
    ....#yywyy#..oyo
    ...#yyyyyyy#.owo
    ...#YYYYYYYY#.o.
    ...#nsssss##.#n#
    ...#ns#ss#s#.#n#
    ...#ss#ss#s#.#n#
    ....#ssssss##ss#
    ...##bbbbb#bbs#.
    ..#nbbbbbbbb##..
    ..#nbsbbbb##....
    ..#nBsnyny#.....
    ...##BBBBB#.....
"""
_DRAWINGS = {
    "standing": _HERO + "....#B#.#B#..... ....#nn##nn#.... .....##..##.....",
    "striding": _HERO + "...#BB#.#BB##... ..#nn#...#nnn#.. ...##.....###...",
    "passing": _HERO + ".....#BB##...... .....#nnn#...... ......###.......",
    "heart": ".##...##. #rr#.#rr# #rwr#rrr# #rrrrrrR# .#rrrrR#. ..#rrR#.. ...#R#... ....#....",
    "unlit": "....... ....... ....... ....... ....... ..###.. .#ggg#. #GGGGG# .##n##. ..#n#.. ..#n#.. ..#n#.. ...#...",
    "bead": "..##.. .#ww#. #wwww# #wwww# .#ww#. ..##..",
    "dot": ".ww. wwww wwww .ww.",
}


@lru_cache(maxsize=64)
def texture(name: str, tileset: Tileset) -> arcade.Texture:
    """A drawing of the game's, or else the tileset's sprite for this name."""
    if name in _DRAWINGS:
        pixels = [[list(bytes.fromhex(_COLORS[mark])) for mark in row] for row in _DRAWINGS[name].split()]
        image = Image.fromarray(np.array(pixels, np.uint8))
    else:
        image = tileset.sprite(name)
    return arcade.Texture(image, hit_box_algorithm=arcade.hitbox.algo_bounding_box)
