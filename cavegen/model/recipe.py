"""What to make. Each field is declared here, once; docs/recipes.md describes them at length."""

import math
import os
from collections.abc import Callable, Mapping
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec.structs import asdict, force_setattr

from cavegen.core.errors import CavegenError, check_choice, unknown
from cavegen.core.files import PathLike, as_path, write_bytes
from cavegen.core.limits import MAX_CELLS, MAX_PASSAGE, check_size
from cavegen.model.art import ArtFile, check_art
from cavegen.model.fields import EVERY_MODE, FLAT_MODES, Field, Mode, built, check_mode, fields_of, plain_fields
from cavegen.model.jump import Jump, as_jump
from cavegen.model.overrides import override
from cavegen.model.presets import cave_presets, preset_path
from cavegen.model.recipe_files import names_file, read_table, toml_of, with_files_found
from cavegen.model.rock import Chances, Gradient, Noise, Phase, as_fill
from cavegen.model.rooms import MAX_LOCKS, Room, spelled, tidy_drawing, tidy_marks
from cavegen.model.terrain import BARE, Biome, Footing, Terrain, check_land, check_names, footings_of, usual_footing
from cavegen.model.themes import ThemeName
from cavegen.model.things import DRAWN_MODES, Scatter, check_places

Connection = Literal["tunnel", "largest", "none"]
AXES = ("width", "height", "depth")
_RULE_FIELDS = ("birth_limit", "death_limit", "rule")


def _as_side(value: object) -> int:
    """Its range is left to `check_size`, which can speak of the whole map."""
    if isinstance(value, bool) or not isinstance(value, int):
        raise CavegenError(f"width, height and depth must be whole numbers, not {value!r}.")
    return value


def _as_seed(value: Any) -> int | str:
    from cavegen.core.seeds import as_seed

    return as_seed(value)


_side = partial(Field, low=1, high=MAX_CELLS, group="size", metavar=None, tidy=_as_side)


class Recipe(Phase, frozen=True, kw_only=True, cache_hash=True):
    """Everything that decides a cave, but for the seed. Its own steps and limits are the first phase.

    >>> Recipe.load("classic", fill="47%").fill
    0.47
    """

    # fmt: off
    width: Annotated[int, _side("How many columns the map has.", modes=EVERY_MODE)] = 80
    height: Annotated[int, _side("How many rows the map has.", modes=EVERY_MODE)] = 50
    depth: Annotated[int | None, _side("How many layers a 3D cave has.", modes=("3d",))] = None
    fill: Annotated[float | Chances, Field(
        "The chance that a cell starts as wall: 0.45 or 45%.", 0, 1,
        modes=EVERY_MODE, group="fill", usual="0.40..0.56:0.02", metavar="CHANCE", tidy=as_fill,
    )] = 0.48
    noise: Annotated[Noise | None, Field("Noise in the chance of wall.", modes=FLAT_MODES, group="fill")] = None
    gradient: Annotated[Gradient | None, Field("A slope in that chance.", modes=DRAWN_MODES, group="fill")] = None
    then: Annotated[tuple[Phase, ...], Field("Further phases.", modes=EVERY_MODE, group="automaton")] = ()
    edges: Annotated[Literal["alive", "dead", "wrap"], Field(
        "Outside the map lies wall, floor, or its other side.",
        modes=EVERY_MODE, group="automaton", usual="alive,dead,wrap",
    )] = "alive"
    connect: Annotated[Connection, Field(
        "How to make the cave one piece.", modes=EVERY_MODE, group="repair", usual="none,largest,tunnel",
    )] = "tunnel"
    passage: Annotated[int, Field(
        "The width, in cells, of a body that reaches all floor.", 1, MAX_PASSAGE,
        modes=EVERY_MODE, group="repair", usual="1..4",
    )] = 2
    border: Annotated[int, Field("How many outer cells are wall.", 0, MAX_CELLS, modes=EVERY_MODE, group="repair")] = 1
    min_region: Annotated[int, Field(
        "Pockets of fewer floor cells are filled, not joined.", 0, MAX_CELLS,
        modes=EVERY_MODE, group="repair", usual="0,8,16,32,64,128",
    )] = 16
    extra_tunnels: Annotated[int, Field(
        "How many more tunnels to dig, to make loops.", 0, MAX_CELLS, modes=FLAT_MODES, group="repair", usual="0..7",
    )] = 0
    jump: Annotated[Jump | None, Field(
        "Make it a side view, for a player who jumps so high and far: 3,4 or 3,4,ladder or 3,4,none.",
        modes=("side",), group="repair", metavar="HEIGHT,REACH[,AIDS]", tidy=as_jump,
    )] = None
    sketch: Annotated[str | None, Field(
        "A .txt or .png that pins cells to wall or floor.",
        modes=DRAWN_MODES, group="layout", metavar="PATH", tidy=partial(tidy_drawing, "sketch"),
    )] = None
    marks: Annotated[Mapping[str, str] | None, Field(
        "The terrain or thing that each other letter of the sketch stands for.",
        modes=DRAWN_MODES, group="layout", metavar=None, tidy=tidy_marks,
    )] = None
    rooms: Annotated[tuple[Room, ...], Field("Prefabs to stamp into the map.", modes=DRAWN_MODES, group="layout")] = ()
    entrances: Annotated[tuple[Literal["top", "right", "bottom", "left"], ...], Field(
        "Openings in the border, such as left,right.", modes=("side",), group="layout", metavar="SIDES",
    )] = ()
    locks: Annotated[int, Field(
        "How many locked doors lie between spawn and exit.", 0, MAX_LOCKS,
        modes=("wrap",), group="layout", usual="0..5",
    )] = 0
    doors: Annotated[tuple[tuple[int, int], ...], Field(
        "The cell of each locked door, in the order of play.", group="layout", metavar=None,
    )] = ()
    spawn: Annotated[tuple[int, int] | None, Field("Where to start.", modes=DRAWN_MODES, group="layout")] = None
    exit: Annotated[tuple[int, int] | None, Field("Where the level ends.", modes=DRAWN_MODES, group="layout")] = None
    rim: Annotated[int, Field(
        "Rock thickens unevenly toward the border, by up to so many cells.", 0, 4096,
        modes=FLAT_MODES, group="fill", usual="0,3,5,8",
    )] = 0
    biomes: Annotated[tuple[Biome, ...], Field("Parts with their own shape.", modes=FLAT_MODES, group="terrain")] = ()
    biome_layout: Annotated[Literal["patches", "bands"], Field(
        "Biomes lie in patches, or in bands by depth.", modes=FLAT_MODES, group="terrain", usual="patches,bands",
    )] = "patches"
    biome_size: Annotated[int, Field(
        "About how many cells across a patch of a biome is.", 8, 65536,
        modes=FLAT_MODES, group="terrain", usual="24,48,96",
    )] = 56
    terrain: Annotated[tuple[Terrain, ...], Field("Water, ore and the like.", modes=FLAT_MODES, group="terrain")] = ()
    ends: Annotated[Literal["corners", "chambers"], Field(
        "Where spawn and exit lie.", modes=FLAT_MODES, group="things", usual="corners,chambers",
    )] = "corners"
    things: Annotated[tuple[Scatter, ...], Field("Rules that place things.", modes=FLAT_MODES, group="things")] = ()
    theme: Annotated[ThemeName, Field("The art of pictures and tilemaps.", modes=EVERY_MODE, group="look")] = "stone"
    art: Annotated[tuple[ArtFile, ...], Field("Your own sheets of tiles.", modes=EVERY_MODE, group="look")] = ()
    seed: Annotated[int | str | None, Field(
        "A whole number or any text. With none, one is drawn.",
        modes=EVERY_MODE, group="size", usual="1..12", metavar="TEXT", tidy=_as_seed,
    )] = None
    # fmt: on

    @staticmethod
    def load(source: "RecipeSource" = "cavern", **overrides: object) -> "Recipe":
        """The recipe of a preset, a TOML file or another recipe, with any of its fields overridden."""
        # Games ask for the same recipe again and again. Files may change, and arrays and dicts cannot be keys.
        fixed = isinstance(source, Recipe) or (isinstance(source, str) and source in cave_presets())
        if fixed and not ("art" in overrides or ("sketch" in overrides and names_file(overrides["sketch"]))):
            try:
                return _remembered(source, **overrides)
            except TypeError:
                pass
        return _overridden(source, **overrides)

    def replace(self, **overrides: object) -> "Recipe":
        """A copy with some fields changed. Limits or a rule apply to every phase, and `steps` to the first."""
        return Recipe.load(self, **overrides)

    def save(self, path: PathLike) -> None:
        """Write the recipe as TOML."""
        write_bytes(path, toml_of(plain_fields(self), as_path(path).parent).encode())

    @property
    def phases(self) -> tuple[Phase, ...]:
        """All phases, in order."""
        return (self, *self.then)

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the cave's arrays."""
        return (self.height, self.width) if self.depth is None else (self.depth, self.height, self.width)

    @property
    def modes(self) -> tuple[Mode, ...]:
        """The ways in which its map differs from a flat one with edges, seen from above."""
        differs: dict[Mode, bool] = {
            "3d": self.depth is not None,
            "wrap": self.edges == "wrap",
            "side": bool(self.jump),
        }
        return tuple(mode for mode in differs if differs[mode])

    @property
    def place_names(self) -> tuple[str, ...]:
        """The names of its terrains, with shores and bridge, of its biomes, and of its rooms."""
        rooms = dict.fromkeys(room.name for room in self.rooms if room.name)
        return (*self.footings, *(biome.name for biome in self.biomes), *rooms)

    @property
    def footings(self) -> dict[str, Footing]:
        """Its terrains, each with its footing. A mark that has the name of a usual terrain is one too."""
        footings, things = footings_of(self.terrain), {rule.name for rule in self.things}
        for marks in (self.marks if self.sketch else None, *(room.marks for room in self.rooms)):
            for name in (marks or {}).values():
                if name not in footings and name not in things and (footing := usual_footing(name)):
                    footings[name] = footing
        return footings

    @property
    def descends(self) -> bool:
        """Whether its biomes lie one below the other, so that a level should lead from the first to the last."""
        return self.biome_layout == "bands" and len(self.biomes) > 1 and self.edges != "wrap"

    def shaped_as(self, biome: Biome) -> "Recipe":
        """The recipe of nothing but one biome's rock."""
        fields = {name: getattr(self, name) for name in _ROCK_FIELDS}
        try:
            return _overridden(Recipe(**fields, connect="none"), **biome.own_shape)
        except CavegenError as error:
            raise CavegenError(f"In the biome {biome.name}: {error}") from None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_size(*reversed(self.shape))
        for phase in self.phases:
            phase.as_rule(len(self.shape))
        self._check_fill()
        self._check_room()
        for mode in self.modes:
            check_mode(self, mode)
        if self.terrain or self.biomes:
            check_land(self.terrain, self.biomes)
            for biome in self.biomes:
                self.shaped_as(biome)
        self._check_plot()
        if self.jump and self.connect == "none":
            raise CavegenError('jump needs a repair, so connect cannot be "none". Use "tunnel", or leave jump out.')
        if self.depth is not None and self.connect == "tunnel":
            raise CavegenError('A 3D cave takes connect="largest" or "none". Start from the preset caverns-3d.')

    def _check_plot(self) -> None:
        if self.sketch:
            force_setattr(self, "sketch", spelled("sketch", self.sketch, self.marks))
        if rooms := {room.name for room in self.rooms if room.name}:
            check_names([*rooms, *(name for name in self.place_names[: -len(rooms)] if name in rooms)])
        if self.doors:
            if self.locks not in (0, len(self.doors)) or len(self.doors) > MAX_LOCKS:
                raise CavegenError(
                    f"doors places {len(self.doors)}, so locks cannot be another number, and is at most {MAX_LOCKS}. "
                    "Add or remove a door, or remove them all to have locks choose their places."
                )
            force_setattr(self, "locks", len(self.doors))
        check_places(self.things, bool(self.jump))
        for rule in self.things:
            if rule.within is not None:
                check_choice("terrain, biome or room", rule.within, (BARE[0], *self.place_names))
                if self.footings.get(rule.within, "open") != "open":
                    raise CavegenError(f"Things stand on floor, so none can lie within {rule.within}. Try its shore.")
        digging = [name for name in ("locks", "spawn", "exit") if getattr(self, name)]
        digging += [f"things.{name}" for name in ("at", "required") for rule in self.things if getattr(rule, name)]
        if digging and self.connect != "tunnel":
            raise CavegenError(f'{digging[0]} may dig, so it needs connect="tunnel", not "{self.connect}".')

    def _check_fill(self) -> None:
        fill = self.fill
        if isinstance(fill, Chances) and (fill.shape != self.shape or len(fill.data) != 2 * math.prod(self.shape)):
            raise CavegenError(
                f"The fill array has shape {fill.shape}, but the map's is {self.shape}: rows come first."
            )

    def _check_room(self) -> None:
        border = 0 if self.edges == "wrap" else self.border
        least = self.passage + 2 * border
        if self.connect != "none" and min(self.shape) < least:
            raise CavegenError(
                f"A map of {'x'.join(map(str, reversed(self.shape)))} is too small for border {border} and passage "
                f"{self.passage}: each side needs {least} cells. Enlarge it, or lower passage or border."
            )


RecipeSource = Recipe | PathLike
FIELDS = fields_of(Recipe)
GROUPS = ("size", "fill", "automaton", "repair", "layout", "terrain", "things", "look")  # in the stages' order
OPTION_FIELDS = tuple(
    name
    for group in GROUPS
    for name, field in FIELDS.items()
    if field.group == group and field.metavar is not None and (field.metavar or not field.holds_part)
)


def fields_in(*groups: str, but: tuple[str, ...] = ()) -> tuple[str, ...]:
    """The names of the fields that are declared in these groups, less some."""
    return tuple(name for name, field in FIELDS.items() if field.group in groups and name not in but)


_ROCK_FIELDS = (*AXES, *fields_in("fill", "automaton", but=("rim",)))


def sides_of(shape: tuple[int, ...]) -> dict[str, int]:
    """The fields `width`, `height` and perhaps `depth` of a map whose arrays have this shape."""
    return dict(zip(AXES, reversed(shape), strict=False))


def _base(source: RecipeSource) -> Recipe:
    if isinstance(source, Recipe):
        return source
    if not isinstance(source, str | os.PathLike):
        raise CavegenError(f"Give a preset's name, a TOML file or a Recipe, not {type(source).__name__}.")
    if isinstance(source, str) and source.lower() in cave_presets():
        return _preset(source.lower())
    if Path(source).suffix.lower() == ".toml":
        return _read(Path(source))
    if os.path.isfile(source):  # noqa: PTH113 - this one does not raise for a name that is too long
        raise CavegenError(f"{source} is not a recipe, which ends in .toml. To read a map, use `convert` or `load`.")
    raise unknown("preset", str(source), cave_presets())


@cache
def _preset(name: str) -> Recipe:
    return _read(preset_path(name))


def _read(path: Path) -> Recipe:
    fields = read_table(path)
    try:
        return _with_art_checked(built(Recipe, fields))
    except (ValueError, RecursionError) as error:
        raise CavegenError(f"{path}: {error}") from None


def _overridden(source: RecipeSource, /, **overrides: Any) -> Recipe:
    recipe = _base(source)
    if not overrides:
        return recipe
    fields = asdict(recipe)
    for name, value in with_files_found(overrides, marks=recipe.marks).items():
        override(Recipe, fields, name, value)
    if recipe.things and "things" not in overrides and overrides.keys() & {"terrain", "biomes"}:
        fields["things"] = _things_with_a_place(recipe, fields)
    if "doors" in overrides and "locks" not in overrides and (recipe.doors or _points(fields["doors"])):
        fields["locks"] = 0  # it follows the doors
    if "fill" in overrides:
        fields["fill"] = fill = as_fill(fields["fill"])
        if isinstance(fill, Chances):
            fields |= {name: side for name, side in sides_of(fill.shape).items() if name not in overrides}
    if given := {name: overrides[name] for name in _RULE_FIELDS if overrides.get(name) is not None}:
        cleared = dict.fromkeys(_RULE_FIELDS if "rule" in given else ("rule",))
        fields |= cleared | given
        if "then" not in overrides:
            fields["then"] = [asdict(phase) | cleared | given for phase in recipe.then]
    return _with_art_checked(built(Recipe, fields)) if "art" in overrides else built(Recipe, fields)


def _points(given: object) -> object:
    return FIELDS["doors"].checked(given, "doors")


def _things_with_a_place(recipe: Recipe, fields: dict[str, Any]) -> list[Scatter]:
    """Whoever takes away a terrain or a biome takes away the things within it."""
    terrain, biomes, things = (FIELDS[name].checked(fields[name], name) for name in ("terrain", "biomes", "things"))
    gone = {*footings_of(recipe.terrain), *(biome.name for biome in recipe.biomes)}
    gone -= {*footings_of(terrain), *(biome.name for biome in biomes)}
    return [rule for rule in things if rule.within not in gone]


def _with_art_checked(recipe: Recipe) -> Recipe:
    """Only where art is named, for later changes may take away a terrain and leave its sheet idle."""
    check_art(recipe.art, [*recipe.footings, *(biome.name for biome in recipe.biomes)])
    return recipe


_remembered: Callable[..., Recipe] = lru_cache(maxsize=256, typed=True)(_overridden)
