"""Which part of a map shows in which part of the window."""

from dataclasses import dataclass
from typing import NamedTuple


class Viewport(NamedTuple):
    """A rectangle of the window, in arcade's coordinates: y runs up."""

    left: float
    bottom: float
    width: float
    height: float


@dataclass
class Camera:
    """The point `(x, y)` of the map, in cells with y running down, lies in the middle of the viewport."""

    viewport: Viewport
    x: float = 0.0
    y: float = 0.0
    scale: float = 16.0  # pixels a cell

    def fit(self, width: float, height: float) -> None:
        """Show the whole of a map of this size, as large as can be."""
        self.x, self.y = width / 2, height / 2
        self.scale = min(self.viewport.width / width, self.viewport.height / height)

    def to_window(self, x: float, y: float) -> tuple[float, float]:
        """Where a point of the map is drawn."""
        left, bottom, width, height = self.viewport
        return left + width / 2 + (x - self.x) * self.scale, bottom + height / 2 - (y - self.y) * self.scale

    def to_map(self, x: float, y: float) -> tuple[float, float]:
        """The point of the map under a point of the window. Its floor is the cell."""
        left, bottom, width, height = self.viewport
        return self.x + (x - left - width / 2) / self.scale, self.y - (y - bottom - height / 2) / self.scale
