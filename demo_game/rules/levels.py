"""The run of caves that a seed stands for. This is where the game calls on cavegen to make them."""

import random
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import cavegen
from cavegen import Cave, CavegenError, Recipe, ThemeName, Thing
from demo_game.rules.endless import NEEDED, keys_around, make_block, world_of
from demo_game.rules.motion import Point
from demo_game.rules.terrain import Block, Key
from demo_game.rules.things import guards_of, scatter_things

TOUR = {"mine": 1, "flooded": 1, "glacier": 1, "volcano": 2, "depths": 2}  # presets, and how many locks each gets
LAST_DEPTH = 5
_LOOKS: tuple[ThemeName, ...] = ("stone", "moss", "sand", "ice", "crystal", "lava")
_PLOT_SIZE = (60, 40)  # a smaller tour has no locks and no rooms


@dataclass(frozen=True)
class CaveLevel:
    """A cave, and all that is slow to work out about it."""

    depth: int
    theme: ThemeName
    cave: Cave
    spawn: Point
    exit: Point
    things: list[Thing]
    parts: int  # of floor that are not joined


@dataclass(frozen=True)
class EndlessLevel:
    """An endless world, and the blocks of it that lie around the spawn."""

    theme: ThemeName
    recipe: Recipe
    seed: int | str
    spawn: Point
    blocks: dict[Key, Block]

    @property
    def cave(self) -> Cave:
        """One piece of the world, which has the terrains and the art of all."""
        return next(iter(self.blocks.values())).cave


Level = CaveLevel | EndlessLevel


def draw_seed() -> int:
    """A seed that is short enough to read off the screen and type."""
    return random.SystemRandom().randrange(1_000_000)


def tour(**overrides: object) -> tuple[Recipe, ...]:
    """The recipes for a player who names none. Each has locked doors, and the secret room of the last."""
    recipes = [Recipe.load(name, **overrides) for name in TOUR]
    if recipes[0].width < _PLOT_SIZE[0] or recipes[0].height < _PLOT_SIZE[1]:
        return tuple(recipe.replace(locks=0, rooms=()) for recipe in recipes)
    secrets = [room for room in recipes[-1].rooms if room.secret]
    return tuple(r.replace(locks=n, rooms=r.rooms or secrets) for r, n in zip(recipes, TOUR.values(), strict=True))


def endless_recipe(**overrides: object) -> Recipe:
    """The world for a player who names none. The game scatters its things, and more creatures farther out."""
    return Recipe.load("underworld", things=(), **overrides)


@dataclass(frozen=True)
class Descent:
    """A run: the recipes take turns, depth by depth. A `first` cave, if given, stands in at depth 1."""

    recipes: tuple[Recipe, ...]
    seed: int | str = field(default_factory=draw_seed)
    first: Cave | None = None
    first_theme: ThemeName | None = None
    endless: bool = False

    def __post_init__(self) -> None:
        if (self.first or self.recipes[0]).depth is not None:
            raise CavegenError("The game walks flat caves, and this one is 3D. Try: cavegen play cavern")
        if self.first and self.first.walls.all():
            raise CavegenError("This map has no floor to stand on. Dig some with: cavegen convert MAP --repair -o NEW")

    @classmethod
    def from_cave(cls, cave: Cave, seed: int | str | None = None, theme: ThemeName | None = None) -> "Descent":
        """A run that starts in this cave, and goes on with its recipe if it has one."""
        recipes = (cave.recipe,) if cave.recipe else tour()
        return cls(recipes, next(known for known in (seed, cave.seed, 0) if known is not None), cave, theme)

    def reseeded(self) -> "Descent":
        """Another run of the same recipes."""
        return replace(self, seed=draw_seed(), first=None)

    def level(self, depth: int, under: tuple[int, ...] | None = None) -> Level:
        """The level at a depth, from 1: the cave that `cavegen generate --levels` makes there, and things in it.

        It starts `under` the exit of the level above. If that is not given, the levels above are made to find it.
        """
        recipe, theme = self._recipe(depth), self._theme(depth)
        if self.endless:
            return self._endless_level(recipe)
        if self.first and depth == 1:
            return furnish(self.first, depth, theme)
        recipe = recipe.replace(exit=recipe.exit if depth == LAST_DEPTH else None)
        if depth == 1:
            return furnish(cavegen.generate(recipe, seed=self.seed), depth, theme, guarded=True)
        if under is None and isinstance(above := self.level(depth - 1), CaveLevel):
            under = above.cave.exit
        seed = f"{self.seed}-{depth}"
        # A side view starts at its top again. Not every recipe takes a spawn or has floor, and a run must go on.
        for spawn in (recipe.spawn,) if recipe.jump else (under, recipe.spawn):
            with suppress(CavegenError):
                return furnish(cavegen.generate(recipe, seed=seed, spawn=spawn), depth, theme, guarded=True)
        return furnish(cavegen.generate(seed=seed), depth, theme, guarded=True)

    def _recipe(self, depth: int) -> Recipe:
        return self.recipes[(depth - 1) % len(self.recipes)]

    def _theme(self, depth: int) -> ThemeName:
        """The recipe's own look, unless the run has had that already."""
        used = [self.first_theme or (self.first or self.recipes[0]).theme]
        for deeper in range(2, depth + 1):
            used.append(next(look for look in (self._recipe(deeper).theme, *_LOOKS) if look not in used))
        return used[-1]

    def _endless_level(self, recipe: Recipe) -> EndlessLevel:
        x, y = (place + recipe.passage / 2 for place in world_of(recipe, self.seed).spawn)
        blocks = {key: make_block(recipe, self.seed, key) for key in keys_around(x, y, NEEDED)}
        return EndlessLevel(self._theme(1), recipe, self.seed, (x, y), blocks)


class Mode(NamedTuple):
    """A way to play that the title screen offers."""

    name: str
    summary: str
    descent: Descent


def modes_beside(descent: Descent) -> tuple[Mode, ...]:
    """A run, and then the side view and the endless cave of the same seed."""
    return (
        Mode("The descent", "Five caves of keys and doors", descent),
        Mode("The shafts", "Run, jump and climb", Descent((Recipe.load("shafts"),), descent.seed)),
        Mode("The endless cave", "How far can you get?", Descent((endless_recipe(),), descent.seed, endless=True)),
    )


def furnish(cave: Cave, depth: int, theme: ThemeName, guarded: bool = False) -> CaveLevel:
    """Find a cave's two ends, and fill it with things."""
    if not cave.has_room:  # for the recipe's body; but the player is smaller
        cave = Cave(cave.walls, wrap=cave.wrap, recipe=cave.recipe, seed=cave.seed)
    if not cave.has_room:
        raise CavegenError("This cave has no floor to stand on. Lower --fill, or type --connect tunnel.")
    spawn, exit_ = (cave.to_pixels(end, tile_size=1) for end in (cave.spawn, cave.exit))
    guards = guards_of(cave, depth) if guarded and not cave.jump else []
    # In somebody's own map, a solid thing may stand where the player starts.
    own = (Thing(*t, t.properties) if _is_under(t, cave.spawn, cave.passage) else t for t in cave.things)
    things = [*own, *scatter_things(cave, depth, cave.things), *guards]
    parts = cave.metrics.regions
    # Digging nothing gives the cave without the large arrays that it has worked out, which the level has no use for.
    return CaveLevel(depth, theme, cave.dig([]), spawn, exit_, things, parts)


def _is_under(thing: Thing, position: tuple[int, ...], passage: int) -> bool:
    return 0 <= thing.x - position[0] < passage and 0 <= thing.y - position[1] < passage
