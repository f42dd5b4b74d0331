"""What was made, as users see it: a read-only face on a draft."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import TYPE_CHECKING, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cavegen.core.errors import CavegenError, ReadOnlyError, check_whole
from cavegen.core.files import PathLike
from cavegen.core.grid import Cells, Point
from cavegen.core.lazy import lazy
from cavegen.core.seeds import Seed, as_seed
from cavegen.jumping.travel import Move
from cavegen.making import editing
from cavegen.making.pipeline import marked
from cavegen.making.scattering import scattered
from cavegen.model.draft import Draft
from cavegen.model.jump import Jump
from cavegen.model.recipe import FIELDS, Recipe
from cavegen.model.rooms import Door, PlacedRoom
from cavegen.model.themes import ThemeName
from cavegen.model.things import Scatter, Thing

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from cavegen.analysis.metrics import Metrics
    from cavegen.analysis.outlines import Outline
    from cavegen.formats.art import Tileset
    from cavegen.formats.options import SaveFormat, SaveKeywords
    from cavegen.render.look import Look


class Cave:
    """A map that cannot be changed. `Cave(walls)` wraps a copy of any array in which true is wall.

    A *body* is a square of `passage` cells a side, and a *position* is the top-left cell of a place where one fits.
    Points are `(x, y)`, or `(x, y, z)` in 3D. Give `spawn`, `exit` or `things` to place them yourself.

    >>> cave = Cave([[1, 1, 1, 1, 1], [1, 0, 0, 0, 1], [1, 1, 1, 1, 1]], spawn=(1, 1))
    >>> cave.exit, cave.path
    ((3, 1), 2)
    """

    _draft: Draft

    def __init__(
        self,
        walls: ArrayLike,
        *,
        passage: int = 1,
        wrap: bool = False,
        recipe: Recipe | None = None,
        seed: Seed | None = None,
        spawn: Sequence[int] | None = None,
        exit: Sequence[int] | None = None,
        things: Iterable[tuple[str, int, int]] | None = None,
    ) -> None:
        if recipe is not None and not isinstance(recipe, Recipe):
            raise CavegenError(f"A cave's recipe is a Recipe, not {recipe!r}. Make one with Recipe.load.")
        draft = Draft(editing.floor_of(walls, passage, wrap), recipe, None if seed is None else as_seed(seed))
        placed = editing.checked_marks(draft, spawn, exit, things)
        self.__dict__["_draft"] = marked(draft.with_marks(placed, placed=placed))

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise ReadOnlyError(f"A cave cannot be changed, so its {name} cannot be set. `cave.replace` makes a new one.")

    def __delattr__(self, name: str) -> NoReturn:
        self.__setattr__(name, None)

    def __reduce__(self) -> tuple[object, ...]:
        return cave_of, (self._draft,)

    def __repr__(self) -> str:
        return f"<Cave {'x'.join(map(str, reversed(self._draft.grid.shape)))}, seed {self.seed!r}>"

    def __str__(self) -> str:
        from cavegen.formats.text import text_rows

        return text_rows(self.walls, b".#").decode().rstrip()

    @lazy
    def walls(self) -> Cells:
        """`bool[y, x]` (or `[z, y, x]`), true wherever the body cannot go. Like all its arrays, it is read-only."""
        return self._draft.walls

    @property
    def width(self) -> int:
        """How many columns the map has."""
        return self._draft.width

    @property
    def height(self) -> int:
        """How many rows the map has."""
        return self._draft.height

    @property
    def depth(self) -> int | None:
        """How many layers a 3D map has; None for a flat one."""
        return self._draft.depth

    @property
    def wrap(self) -> bool:
        """Whether each edge joins the opposite one."""
        return self._draft.wrap

    @property
    def passage(self) -> int:
        """The side of the body."""
        return self._draft.passage

    @property
    def recipe(self) -> Recipe | None:
        """What it was made from, if that is known."""
        return self._draft.recipe

    @property
    def seed(self) -> Seed | None:
        """The seed that it was made with: the drawn one, if none was given."""
        return self._draft.seed

    @property
    def theme(self) -> ThemeName:
        """The name of the art that the recipe asks for."""
        return self._draft.theme

    @property
    def rock(self) -> Cells:
        """`bool[y, x]`: the walls that also block sight. Ore is among them, and lava is not."""
        return self._draft.rock

    @property
    def terrain(self) -> NDArray[np.uint8]:
        """`uint8[y, x]`: each cell's place in `terrain_names`."""
        return self._draft.terrain

    @property
    def terrain_names(self) -> tuple[str, ...]:
        """The names of the terrains. 0 is "floor" and 1 is "rock"."""
        return self._draft.terrain_names

    @property
    def biome(self) -> NDArray[np.uint8]:
        """`uint8[y, x]`: each cell's place in `biome_names`."""
        return self._draft.biome

    @property
    def biome_names(self) -> tuple[str, ...]:
        """The names of the biomes, in the recipe's order."""
        return self._draft.biome_names

    @property
    def rooms(self) -> tuple[PlacedRoom, ...]:
        """Where each room landed."""
        return self._draft.rooms

    @property
    def doors(self) -> tuple[Door, ...]:
        """The doors, in the order in which a player meets them. Their cells are floor in `walls`."""
        return self._draft.doors

    def mask(self, name: str) -> Cells:
        """`bool[y, x]`: the cells of a terrain, a biome or a named room, as a new array."""
        return self._draft.grid.unpack(self._draft.cells_of(name))

    def is_wall(self, x: int, y: int, z: int | None = None) -> bool:
        """Whether a cell is wall. Outside the map it is, unless the map wraps."""
        floor = self._draft.floor
        grid = floor.grid
        if z is None and len(grid.shape) == 2:
            if type(x) is not int or type(y) is not int:
                x, y = floor.point((x, y))
            if grid.wrap:
                return bool(self.walls[y % grid.height, x % grid.width])
            return not (0 <= x < grid.width and 0 <= y < grid.height) or bool(self.walls[y, x])
        return not grid.holds(floor.words, floor.point((x, y) if z is None else (x, y, z)))

    @property
    def positions(self) -> Cells:
        """`bool[y, x]`, true where a body fits with its top-left cell."""
        return self._draft.floor.positions

    @property
    def has_room(self) -> bool:
        """Whether a body fits anywhere. If not, there is no spawn or exit."""
        return self._draft.floor.has_room

    @property
    def spawn(self) -> Point:
        """Where to start: a position near a corner or, if the exit was placed, the farthest from that."""
        return self._draft.spawn

    @property
    def exit(self) -> Point:
        """The position that is the longest walk from spawn, unless one was placed."""
        return self._draft.exit

    @property
    def path(self) -> int:
        """The steps from spawn to exit; -1 if there is no way."""
        return self._draft.path

    @property
    def things(self) -> tuple[Thing, ...]:
        """What the recipe scatters, or the user placed: `(name, x, y)` each."""
        return self._draft.things

    def scatter(self, *rules: Scatter | Mapping[str, object]) -> tuple[Thing, ...]:
        """Where these rules, each a `Scatter` or a dict of its fields, put their things. The cave is not changed."""
        return scattered(self._draft, FIELDS["things"].checked(rules, "things"))

    @property
    def distance(self) -> NDArray[np.int32]:
        """`int32[y, x]`: the steps from spawn until the body covers each cell; -1 for no way."""
        return self._draft.distance

    def distance_from(self, point: Sequence[int]) -> NDArray[np.int32]:
        """Like `distance`, from a position or from any cell that a body can cover."""
        return self._draft.ways.distance_from(point)

    def route(self, start: Sequence[int], goal: Sequence[int]) -> list[Point]:
        """The positions of a shortest walk, with both ends; empty if there is no way."""
        return self._draft.ways.route(start, goal)

    @property
    def jump(self) -> Jump | None:
        """What the player can do, if this is a side view. Routes and distances are then a jumper's."""
        return self._draft.asked.jump

    @property
    def standing(self) -> Cells:
        """`bool[y, x]`: the positions where the body has ground under it, or holds a ladder. From above, all do."""
        return self._draft.travel.standing if self.jump else self.positions

    def moves(self, start: Sequence[int], goal: Sequence[int]) -> list[Move]:
        """A side view's `route`, as the jumper's moves: each has a `kind`, a `start` and an `end`."""
        return self._draft.travel.moves(start, goal)

    @property
    def repair_counts(self) -> tuple[int, int]:
        """How many cells repair dug, and how many it filled."""
        return self._draft.repair_counts

    @lazy
    def metrics(self) -> "Metrics":
        """Measures of the cave: `open`, `regions`, `path`, `dug` and more."""
        from cavegen.analysis.metrics import Metrics

        return Metrics(self._draft)

    def replace(
        self,
        *,
        walls: ArrayLike | None = None,
        terrain: editing.Painted | None = None,
        spawn: Sequence[int] | None = None,
        exit: Sequence[int] | None = None,
        things: Iterable[tuple[str, int, int]] | None = None,
    ) -> "Cave":
        """A new cave with these parts changed. All else is kept, and nothing is repaired.

        An end stays while a body fits there, and a thing while it is on floor. `terrain` is an array like this cave's
        own, or a dict of names and the cells to paint with each; the walls follow it.

        >>> cave = Cave([[1, 1, 1, 1, 1], [1, 0, 0, 0, 1], [1, 1, 1, 1, 1]], spawn=(1, 1))
        >>> cave.replace(things=[("key", 2, 1)]).things
        (Thing(name='key', x=2, y=1),)
        """
        return cave_of(editing.edited(self._draft, walls, terrain, spawn, exit, things))

    def dig(self, cells: Iterable[Sequence[int]] | NDArray[np.bool_]) -> "Cave":
        """A new cave in which rock and ore are floor at these points, or where this array is true.

        Liquids, doors and the border stay as they are, and nothing is repaired.

        >>> print(Cave([[1, 1, 1, 1, 1], [1, 0, 1, 0, 1], [1, 1, 1, 1, 1]]).dig([(2, 1), (2, 0)]))
        #####
        #...#
        #####
        """
        return cave_of(editing.dug(self._draft, cells))

    def tiles(self, tileset: "Tileset | None" = None) -> NDArray[np.int32]:
        """The autotiled wall layer as tile numbers, -1 for none, in the built-in layout or a tileset's own."""
        from cavegen.formats.art import Tileset

        self._draft.require_flat("Tiles")
        if not isinstance(tileset, Tileset | None):
            raise CavegenError(f"tiles takes a Tileset, not {tileset!r}. Read one with cavegen.Tileset.load.")
        return (tileset or Tileset.builtin(self.theme)).wall_tiles(self.walls, wrap=self.wrap)

    def look(self, *, margin: int = 0, **options: "Unpack[SaveKeywords]") -> "Look":
        """The layers of tiles that pictures and tilemaps show, and their atlas. It takes the options of `save`.

        The `margin` outer cells are left out, and only make the rest fit the windows beside it. See docs/tiles.md.

        >>> [layer.name for layer in Cave([[1, 1, 1], [1, 0, 1], [1, 1, 1]]).look().layers if layer.visible]
        ['floor', 'walls']
        """
        from cavegen.formats.options import SaveOptions
        from cavegen.render.look import Look
        from cavegen.render.scene import scene_of

        self._draft.require_flat("Tiles")
        check_whole("margin", margin, 0, (min(self.width, self.height) - 1) // 2)
        return Look(scene_of(self._draft)._replace(margin=margin), SaveOptions.of(options).art_for(self._draft))

    def outlines(self, smooth: int = 0, *, terrain: str | None = None) -> "list[Outline]":
        """The walls, or one terrain or biome, as closed outlines with their holes, in cells. See docs/geometry.md."""
        from cavegen.analysis.outlines import outlines

        self._draft.require_flat("Outlines")
        return outlines(self.walls if terrain is None else self.mask(terrain), smooth=smooth)

    def rectangles(self, *, terrain: str | None = None) -> NDArray[np.int32]:
        """Few rectangles that cover exactly the walls, or a terrain, as rows of `(x, y, width, height)` in cells."""
        from cavegen.analysis.outlines import rectangles

        self._draft.require_flat("Rectangles")
        return rectangles(self.walls if terrain is None else self.mask(terrain))

    def to_pixels(
        self, point: Sequence[float], tile_size: float = 16, *, y_up: bool = False, body: bool = True
    ) -> tuple[float, float]:
        """The centre of the body at a position or, with `body=False`, of one cell. arcade and Unity want `y_up`."""
        numbers = [*point, tile_size] if isinstance(point, Iterable) else []
        if len(numbers) not in (3, 4) or not all(isinstance(number, Real) for number in numbers):
            raise CavegenError(f"to_pixels takes a point (x, y) and a tile size, not {point!r} and {tile_size!r}.")
        return self._draft.to_pixels(point, tile_size, y_up=y_up, body=body)

    def save(self, path: PathLike, format: "SaveFormat | None" = None, **options: "Unpack[SaveKeywords]") -> None:
        """Write the cave, whole or not at all. The suffix picks the format, unless `format` names one.

        The options are `theme`, `tile_size`, `tiling`, `tileset`, `layout` and `smooth`. With `into=True` the cave is
        added to the tilemap that is there. A cave that came from a tilemap keeps all else of it in the same format.
        """
        from cavegen.formats import save

        save(self._draft, path, format, **options)


def cave_of(draft: Draft) -> Cave:
    """The face of a finished draft."""
    cave = Cave.__new__(Cave)
    cave.__dict__["_draft"] = draft
    return cave


def draft_of(cave: Cave) -> Draft:
    """What is behind a cave's face, for the parts of cavegen that hand it to formats and pictures."""
    return cave._draft
