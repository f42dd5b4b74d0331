"""The run of caves that a seed stands for. This is where the game calls on cavegen to make them."""

import copy
import random
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field, replace

import cavegen
from cavegen import Cave, CavegenError, Recipe, Thing
from demo_game.rules.endless import NEEDED, keys_around, make_block, world_of
from demo_game.rules.motion import Point
from demo_game.rules.terrain import Block, Key
from demo_game.rules.things import scatter_things

TOUR = ("cavern", "tunnels", "halls", "chasms", "grotto")  # for a player who names no recipe
LAST_DEPTH = 5
_LOOKS = ("stone", "moss", "sand", "ice", "crystal", "lava")
_PLAIN_CELLS = 1 << 18  # up to here, making a cave is quicker than compiling the kernels would be


@dataclass(frozen=True)
class CaveLevel:
    """A cave, and all that is slow to work out about it."""

    depth: int
    theme: str
    cave: Cave
    spawn: Point
    exit: Point
    things: list[Thing]
    parts: int  # of floor that are not joined


@dataclass(frozen=True)
class EndlessLevel:
    """An endless world, and the blocks of it that lie around the spawn."""

    theme: str
    recipe: Recipe
    seed: int | str
    spawn: Point
    blocks: dict[Key, Block]


Level = CaveLevel | EndlessLevel


def draw_seed() -> int:
    """A seed that is short enough to read off the screen and type."""
    return random.SystemRandom().randrange(1_000_000)


def kernels_for(cells: int) -> AbstractContextManager[None]:
    """Never wait for the compiler over a small cave."""
    return cavegen.kernel_mode("plain" if cells <= _PLAIN_CELLS else "auto")


@dataclass(frozen=True)
class Descent:
    """A run: the recipes take turns, depth by depth. A `first` cave, if given, stands in at depth 1."""

    recipes: tuple[Recipe, ...]
    seed: int | str = field(default_factory=draw_seed)
    first: Cave | None = None
    first_theme: str | None = None
    endless: bool = False

    def __post_init__(self) -> None:
        if (self.first or self.recipes[0]).depth is not None:
            raise CavegenError("The game walks flat caves, and this one is 3D. Try: cavegen play cavern")
        if self.first and self.first.walls.all():
            raise CavegenError("This map has no floor to stand on. Dig some with: cavegen convert MAP --repair -o NEW")

    @classmethod
    def from_cave(cls, cave: Cave, seed: int | str | None = None, theme: str | None = None) -> "Descent":
        """A run that starts in this cave, and goes on with its recipe if it has one."""
        recipes = (cave.recipe,) if cave.recipe else tuple(map(Recipe.load, TOUR))
        return cls(recipes, next(known for known in (seed, cave.seed, 0) if known is not None), cave, theme)

    def reseeded(self) -> "Descent":
        """Another run of the same recipes."""
        return replace(self, seed=draw_seed(), first=None)

    def level(self, depth: int) -> Level:
        """The level at a depth, from 1. It is the same every time."""
        recipe = self._recipe(depth)
        if self.endless:
            return self._endless_level(recipe)
        if self.first and depth == 1:
            return furnish(self.first, depth, self._theme(depth))
        with kernels_for(recipe.width * recipe.height):
            if depth == 1:
                return furnish(cavegen.generate(recipe, seed=self.seed), depth, self._theme(depth))
            seed = f"{self.seed}-{depth}"
            with suppress(CavegenError):  # only tunnels promise floor for every seed, and a run must go on
                return furnish(cavegen.generate(recipe, seed=seed), depth, self._theme(depth))
            return furnish(cavegen.generate(seed=seed), depth, self._theme(depth))

    def _recipe(self, depth: int) -> Recipe:
        return self.recipes[(depth - 1) % len(self.recipes)]

    def _theme(self, depth: int) -> str:
        """The recipe's own look, unless the run has had that already."""
        used = [self.first_theme or (self.first or self.recipes[0]).theme]
        for deeper in range(2, depth + 1):
            used.append(next(look for look in (self._recipe(deeper).theme, *_LOOKS) if look not in used))
        return used[-1]

    def _endless_level(self, recipe: Recipe) -> EndlessLevel:
        with cavegen.kernel_mode("plain"):
            x, y = (place + recipe.passage / 2 for place in world_of(recipe, self.seed).spawn)
        blocks = {key: make_block(recipe, self.seed, key) for key in keys_around(x, y, NEEDED)}
        return EndlessLevel(self._theme(1), recipe, self.seed, (x, y), blocks)


def furnish(cave: Cave, depth: int, theme: str) -> CaveLevel:
    """Find a cave's two ends, and fill it with things."""
    with kernels_for(cave.width * cave.height):
        if not cave.has_room:  # for the recipe's body; but the player is smaller
            cave = Cave(cave.walls, wrap=cave.wrap, recipe=cave.recipe, seed=cave.seed)
        if not cave.has_room:
            raise CavegenError("This cave has no floor to stand on. Lower --fill, or type --connect tunnel.")
        scratch = copy.copy(cave)  # a cave keeps the large arrays that it works out, and the level has no use for them
        spawn, exit_ = (scratch.to_pixels(end, tile_size=1) for end in (scratch.spawn, scratch.exit))
        return CaveLevel(depth, theme, cave, spawn, exit_, scatter_things(scratch, depth), scratch.metrics.regions)
