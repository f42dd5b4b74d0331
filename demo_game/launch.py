"""Opening a window, or saying why none can open. This module can be imported without arcade."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from cavegen import Cave, CavegenError

if TYPE_CHECKING:
    import arcade

_DRIVER_ADVICE = (
    "Update your graphics driver or, on Debian and Ubuntu, install Mesa: "
    "sudo apt install libgl1 libglx-mesa0 libgl1-mesa-dri libglu1-mesa fontconfig."
)


def open_window(
    title: str, size: tuple[int, int] = (1280, 720), min_size: tuple[int, int] = (640, 400)
) -> "arcade.Window":
    """A resizable window. Call this before importing any module that imports arcade."""
    for package in ("arcade", "tcod"):
        if not find_spec(package):
            raise CavegenError(f'This needs {package}, which is not installed. Type: pip install "cavegen[demo]"')
    try:
        import arcade

        window = arcade.Window(*size, title, resizable=True, antialiasing=False, vsync=True)
    except Exception as error:  # pyglet's errors differ by system, and their modules may be what fails to load
        if type(error).__name__ == "NoSuchDisplayException":
            raise CavegenError(
                "There is no display to open a window on. Run this on a desktop, or connect with ssh -X. "
                "To see a cave with no window, type: cavegen generate"
            ) from None
        cause = str(error).rstrip(".") or type(error).__name__
        raise CavegenError(f"Cannot open a window with OpenGL 3.3 ({cause}). {_DRIVER_ADVICE}") from error
    window.set_minimum_size(*min_size)
    return window


def walk(cave: Cave, window: "arcade.Window") -> None:
    """Play a cave in a window that is already open. Escape comes back to the view that it shows now."""
    from demo_game.rules.levels import Descent
    from demo_game.view import GameView

    window.show_view(GameView(Descent.from_cave(cave), back=window.current_view))
