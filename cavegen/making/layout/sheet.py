"""The sheet that a layout is drawn on: a byte for each cell, and lists of what stands there."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavegen.automaton.stepping import Pins
from cavegen.core.errors import CavegenError
from cavegen.core.grid import Grid, Point
from cavegen.core.kernels.words import Words
from cavegen.model.layers import Cover
from cavegen.model.recipe import Recipe
from cavegen.model.rooms import Gate, PlacedRoom, Plot
from cavegen.model.things import Thing

Drawing = NDArray[np.uint8]
WALL, FLOOR, FREE, SPAWN, EXIT = b"#.?SE"
TAKEN = ord("x")  # for the automaton too, but no place for an entrance or a room
_DRAWN_ON = frozenset((list, dict, np.ndarray))
FIRST_LETTER = 128  # a drawing's own marks are numbered from here


class Bounds(NamedTuple):
    """A rectangle of cells, with both its ends."""

    left: int
    top: int
    right: int
    bottom: int


class Plan(NamedTuple):
    """A drawing as pins, and the numbers of the letters that were on it; 0 for none."""

    marks: Drawing
    letters: Drawing
    names: tuple[str, ...]


def plan_of(drawing: str, meanings: Mapping[str, str] | None, walls: Collection[str]) -> Plan:
    """Rows of text as a plan. A letter pins wall if it stands for one of the terrains in `walls`, or else floor."""
    meanings, rows = meanings or {}, drawing.split()
    text = "".join(rows).translate({ord(letter): FIRST_LETTER + number for number, letter in enumerate(meanings)})
    codes = np.frombuffer(text.encode("latin-1"), np.uint8).reshape(len(rows), -1)
    if not meanings:
        return Plan(codes, np.zeros_like(codes), ())
    pins, names = np.arange(256, dtype=np.uint8), tuple(meanings.values())
    for code, name in enumerate(names, FIRST_LETTER):
        pins[code] = WALL if name in walls else FLOOR
    return Plan(pins[codes], np.where(codes < FIRST_LETTER, 0, codes - (FIRST_LETTER - 1)).astype(np.uint8), names)


class Sheet:
    """A layout in the making."""

    def __init__(self, recipe: Recipe, grid: Grid) -> None:
        self.recipe, self.grid, self.passage = recipe, grid, recipe.passage
        self.border = 0 if grid.wrap or recipe.connect == "none" else recipe.border
        self.marks: Drawing = np.full(grid.shape, FREE, np.uint8)
        self.footings = recipe.footings
        self.wall_terrains = frozenset(name for name, footing in self.footings.items() if footing != "open")
        self.ends: list[Point | None] = [None, None]
        self.things: list[Thing] = []
        self.strokes: list[tuple[str, NDArray[np.intp]]] = []  # a terrain, and cells of it in reading order
        self.rooms: list[PlacedRoom] = []
        self.gates: list[Gate] = []
        self.secrets: list[Gate] = []
        self.dens: list[list[Point]] = []  # for each zone, positions that become floor if they are free
        self.within_reach: Words | None = None  # the cells that the pins leave a way to, if not all
        self.drawn: Words | None = None  # the cells that are pinned for every seed, if terrain must know them
        self.kept_clear: list[Bounds] = []  # what bands go round
        self.bearings: dict[str, Point] = {}  # a cell of the first "near" room, and of the first "far" one

    def copy(self) -> "Sheet":
        """A sheet that can be drawn on without harm to this one."""
        other = Sheet.__new__(Sheet)
        other.__dict__ = {name: v.copy() if type(v) in _DRAWN_ON else v for name, v in vars(self).items()}
        return other

    @property
    def inside(self) -> Drawing:
        """A view of the cells within the border."""
        return self.marks[self.border : self.grid.height - self.border, self.border : self.grid.width - self.border]

    def pins(self) -> Pins:
        """The cells that are held at wall and at floor."""
        wall = self.grid.pack(self.marks == WALL)
        if not (self.recipe.sketch or self.rooms):  # which alone can bring an S or an E
            return Pins(wall, self.grid.pack(self.marks == FLOOR))
        return Pins(wall, self.grid.pack((self.marks != FREE) & (self.marks != TAKEN)) ^ wall)

    def scaffold(self, pins: Pins) -> Words | None:
        """The pinned cells that the designer did not draw."""
        if self.drawn is None:
            return None
        rooms = np.zeros(self.grid.shape, np.bool_)
        for room in self.rooms:
            rooms[room.y : room.y + room.height, room.x : room.x + room.width] = True
        return (pins.wall | pins.floor) & ~(self.drawn | self.grid.pack(rooms))

    def plot(self) -> Plot:
        """What the later stages put in place."""
        near, far, dens = self.bearings.get("near"), self.bearings.get("far"), tuple((None, *d)[-1] for d in self.dens)
        around_ends = any(self.ends) and any(room.secret and room.at for room in self.recipe.rooms)
        aside = bool(self.secrets) and len(self.secrets) == sum(room.secret for room in self.rooms) and not around_ends
        return Plot(tuple(self.gates), tuple(self.secrets), tuple(self.things), near, far, dens, aside)

    def covers(self) -> tuple[Cover, ...]:
        """The terrains that letters stand for, where no later stamp has drawn over them."""
        if not self.strokes:
            return ()
        names = [*dict.fromkeys(name for name, _ in self.strokes)]
        numbers, walls = np.zeros(self.grid.shape, np.uint8), self.marks == WALL
        for name, cells in self.strokes:
            numbers.flat[cells] = names.index(name) + 1
        covers = []
        for number, name in enumerate(names, 1):
            footing = self.footings[name]
            words = self.grid.pack((numbers == number) & (walls == (footing != "open")))
            covers.append(Cover(name, self.grid.inside(words, self.border), footing))
        return tuple(covers)

    def note_letters(self, plan: Plan, x: int, y: int, shown: NDArray[np.uint8] | None = None) -> None:
        """List the things and terrains of a plan that lies at (x, y). `shown` is its letters, if it is scaled up."""
        for number, name in enumerate(plan.names, 1):
            if name in self.footings:
                rows, columns = ((plan.letters if shown is None else shown) == number).nonzero()
                self.strokes.append((name, (rows + y) * self.grid.width + columns + x))
                continue
            rule = next((rule for rule in self.recipe.things if rule.name == name), None)
            for row, column in zip(*(places.tolist() for places in (plan.letters == number).nonzero()), strict=True):
                at = (x + column, y + row) if shown is None else self._middle_of_block(plan, column, row)
                self.things.append(rule.thing_at(*at) if rule else Thing(name, *at))

    def pin_body(self, position: Point, what: str) -> None:
        """Pin floor under a body that the recipe places."""
        (x, y), side = position, self.passage
        for top in (y, y - self.grid.height)[: 1 + self.grid.wrap]:
            for left in (x, x - self.grid.width)[: 1 + self.grid.wrap]:
                body = self.marks[max(top, 0) : max(top + side, 0), max(left, 0) : max(left + side, 0)]
                if WALL in body.tobytes():
                    raise CavegenError(f"The {what} at {position} stands on pinned wall. Move it, or free those cells.")
                body[(body == FREE) | (body == TAKEN)] = FLOOR

    def _middle_of_block(self, plan: Plan, column: int, row: int) -> tuple[int, int]:
        """The middle of the cells that one cell of a sketch becomes, less those in the border."""
        x, y = (
            (max(-(-place * side // coarse), self.border) + min(-(-(place + 1) * side // coarse), side - self.border))
            // 2
            for place, coarse, side in zip((column, row), plan.marks.shape[::-1], self.grid.shape[::-1], strict=True)
        )
        return x, y


def facing(cells: NDArray[Any], side: str) -> NDArray[Any]:
    """A view in which a side is the top."""
    return {"top": cells, "bottom": cells[::-1], "left": cells.T, "right": cells.T[::-1]}[side]
