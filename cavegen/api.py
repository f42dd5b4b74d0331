"""The calls that give a cave: from a recipe, from anyone's map, and from a file."""

from collections.abc import Iterable, Mapping

from numpy.typing import ArrayLike

from cavegen.cave import Cave, cave_of, draft_of
from cavegen.core.errors import CavegenError
from cavegen.core.files import PathLike
from cavegen.core.seeds import Seed, as_seed
from cavegen.formats import read
from cavegen.formats.options import LoadFormat, LoadOptions
from cavegen.making.editing import drawn, floor_of
from cavegen.making.furnishing import furnished
from cavegen.making.history import Stages
from cavegen.making.pipeline import make
from cavegen.making.repairing import repaired
from cavegen.model.draft import Draft
from cavegen.model.jump import Jump
from cavegen.model.recipe import Connection, Recipe, RecipeSource


def generate(recipe: RecipeSource = "cavern", *, seed: Seed | None = None, **overrides: object) -> Cave:
    """Make a cave from a preset's name, a TOML file or a `Recipe`. Any recipe field can be overridden by keyword.

    With no seed, one is drawn: see `cave.seed`.

    >>> print(generate("cavern", width=20, height=8, seed=1))
    ####################
    ##########....##..##
    ##########.........#
    ##########.........#
    ##########.........#
    ###########........#
    ###############...##
    ####################
    """
    return cave_of(make(*resolved(recipe, seed, overrides)))


def stages(recipe: RecipeSource = "cavern", *, seed: Seed | None = None, **overrides: object) -> Stages:
    """The map after the fill, after each step, and after each later stage that does anything.

    The last is the finished cave. It takes what `generate` takes.

    >>> stages("cavern", steps=2).names
    ('fill', 'step 1', 'step 2', 'repair')
    """
    return Stages(*resolved(recipe, seed, overrides))


def repair(
    walls: ArrayLike | Cave,
    connect: Connection = "tunnel",
    passage: int | None = None,
    border: int | None = None,
    min_region: int | None = None,
    *,
    extra_tunnels: int = 0,
    jump: Jump | Mapping[str, object] | None = None,
    wrap: bool | None = None,
    seed: Seed | None = None,
) -> Cave:
    """Make any map playable: an array in which true is wall, or a `Cave`.

    Passage 2, border 1 and min_region 16 apply unless given here or by the cave's own recipe. Its sketch and entrances
    hold, and tunnels lead to a spawn, exit or things that the user placed. `seed` picks how tunnels wander. With
    `jump`, such as `{"height": 3, "reach": 4}`, it becomes a side view that a jumper can finish.

    >>> print(repair([[1, 1, 1, 1, 1], [1, 0, 1, 0, 1], [1, 1, 1, 1, 1]], passage=1, min_region=0))
    #####
    #...#
    #####
    """
    draft = draft_of(walls) if isinstance(walls, Cave) else Draft(floor_of(walls), marks_last=False)
    given = dict(connect=connect, passage=passage, border=border, min_region=min_region, extra_tunnels=extra_tunnels)  # noqa: C408
    return cave_of(repaired(draft, {**given, "jump": jump}, wrap, None if seed is None else as_seed(seed)))


def furnish(
    cave: Cave | ArrayLike, recipe: RecipeSource = "depths", *, seed: Seed | None = None, **overrides: object
) -> Cave:
    """Put a recipe's terrain, biome themes and things on a playable map, which stays playable.

    Nothing is dug, and the map keeps its spawn, exit, things and terrain. What must exist before the rock does is
    skipped: locks, rooms and what is within them, the rim, and the biomes' shapes.

    >>> cave = generate("cavern", seed=1)
    >>> bool((furnish(cave, "depths", seed=1).rock == cave.walls).all())
    True
    """
    draft = draft_of(cave) if isinstance(cave, Cave) else drawn(cave)
    return cave_of(furnished(draft, *resolved(recipe, seed, overrides)))


def reroll(
    cave: Cave, area: ArrayLike, recipe: RecipeSource | None = None, *, seed: Seed | None = None, **overrides: object
) -> Cave:
    """Grow a part of a cave again: `(x, y, width, height)`, or an array that is true there.

    The new part meets every passage that leads into it, so the level stays joined. Liquids, doors, rooms, the ends and
    things stay where they are. The recipe, by default the cave's own, gives only the shape of the rock.

    >>> cave = generate("cavern", seed=1)
    >>> new = reroll(cave, (20, 10, 30, 20), seed=2)
    >>> new.metrics.regions, bool((new.walls[:10] == cave.walls[:10]).all())
    (1, True)
    """
    from cavegen.making.rerolling import rerolled

    if not isinstance(cave, Cave):
        raise CavegenError(f"reroll takes a Cave, not {type(cave).__name__}. Wrap an array in Cave(walls).")
    recipe = (cave.recipe or "cavern") if recipe is None else recipe
    return cave_of(rerolled(draft_of(cave), area, *resolved(recipe, seed, overrides)))


def load(
    path: PathLike,
    format: LoadFormat | None = None,
    *,
    layer: str | None = None,
    wall: str | int | Iterable[int] | None = None,
    floor: str | int | Iterable[int] | None = None,
    invert: bool = False,
    cell_size: int | None = None,
) -> Cave:
    """Read a map exactly as it is stored. The suffix picks the format, unless `format` names one.

    `layer` says which layer of a tilemap holds the walls. `wall` and `floor` list the symbols or the numbers that mean
    each, `invert` swaps the two, and `cell_size` is how many pixels of a drawing make one cell.

    >>> generate("cavern", width=30, height=20, seed=1).save("level.txt")
    >>> load("level.txt").walls.shape
    (20, 30)
    """
    given = {"layer": layer, "wall": wall, "floor": floor, "invert": invert, "cell_size": cell_size}
    return cave_of(read(path, format, LoadOptions.of(given)))


def resolved(source: RecipeSource, seed: Seed | None, overrides: dict[str, object]) -> tuple[Recipe, Seed]:
    """The recipe that a call asks for, and apart from it the seed: the call's, the recipe's own, or a drawn one."""
    recipe = Recipe.load(source, **overrides)
    seed = as_seed(recipe.seed if seed is None else seed)
    return recipe if recipe.seed is None else recipe.replace(seed=None), seed
