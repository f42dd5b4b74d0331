"""The arcade example, played in a real window."""

from pathlib import Path

import pytest
from screen import Screen
from tilemaps import cells

import cavegen

pytest.importorskip("pytiled_parser", reason="arcade is not installed")  # importing arcade itself may need a display
EXAMPLE = Path(__file__).parent.parent / "examples/arcade_tilemap.py"


def test_walls_guide_the_player_to_the_exit(tmp_path):
    # With no walls, these keys would lead diagonally out of the map.
    walls = cells("##########/#........#/########.#/########.#/##########")
    cavegen.Cave(walls, spawn=(1, 1), exit=(8, 3)).save(tmp_path / "level.tmx")
    with Screen(tmp_path, (960, 540)) as screen:
        screen.start_python(EXAMPLE, "level.tmx")
        screen.xdotool("keydown", "Right", "keydown", "Down")
        assert screen.wait_for_exit() == 0
        assert "You found the exit." in screen.output


def test_with_no_map_it_makes_one(tmp_path):
    with Screen(tmp_path, (960, 540)) as screen:
        screen.start_python(EXAMPLE)
        screen.wait_until(lambda: (screen.shot()[270, 480] == 255).all(), "the player in the middle")
        assert "Traceback" not in screen.output
