"""A cave in the making. Each stage is a function from one draft to the next. Formats and pictures read the last."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from msgspec import Struct, structs

from cavegen.automaton.stepping import Pins
from cavegen.connect.floor import Floor, read_only
from cavegen.connect.walking import Distances
from cavegen.core.errors import CavegenError, check_kind, unknown
from cavegen.core.grid import Cells, Grid, Point, count
from cavegen.core.kernels.words import Words
from cavegen.core.lazy import lazy
from cavegen.core.seeds import Seed
from cavegen.jumping.course import Course, Jumper
from cavegen.jumping.graph import Graph
from cavegen.jumping.travel import Travel
from cavegen.model.jump import AIDS
from cavegen.model.layers import BARE, Area, Cover, Due, Grounds, LayerNumbers, numbered, without
from cavegen.model.recipe import Recipe
from cavegen.model.rooms import Door, PlacedRoom, Plot
from cavegen.model.themes import ThemeName
from cavegen.model.things import Thing

Value = TypeVar("Value")


class Later(Struct, Generic[Value], frozen=True, eq=False, dict=True):
    """What a stage has put off until somebody asks: the value that `work` gives for the draft as it was then."""

    work: Callable[["Draft"], Value]
    draft: "Draft"

    @lazy
    def value(self) -> Value:
        """The work, done once."""
        return self.work(self.draft)

    def __reduce__(self) -> tuple[object, ...]:
        """Work that is done travels with it, so that another process need not do it again."""
        return Later, (self.work, self.draft), vars(self)


class Marks(NamedTuple):
    """A spawn, an exit and things. Each is None where there is none yet."""

    spawn: Point | None = None
    exit: Point | None = None
    things: tuple[Thing, ...] | None = None

    @property
    def points(self) -> list[Point]:
        """Where each of them is."""
        return [*filter(None, self[:2]), *(thing[1:] for thing in self.things or ())]

    def on(self, floor: Floor) -> "Marks":
        """These marks, less the ends where no body fits and the things that lie in wall."""
        spawn, exit_ = (end if end and floor.fits(end) else None for end in self[:2])
        things = self.things and tuple(thing for thing in self.things if floor.grid.holds(floor.words, thing[1:]))
        return Marks(spawn, exit_, things)


class Draft(Struct, frozen=True, eq=False, dict=True, weakref=True):
    """All that is known of a cave. `replace` gives the next draft, which shares whatever is not named."""

    floor: Floor
    recipe: Recipe | None = None
    seed: Seed | None = None
    origin: tuple[int, int] = (0, 0)  # where its first cell lies, if it is a window of an endless world
    levels: Mapping[str, int] | None = None  # there, how high each terrain and biome stands; None on a map with edges
    design: Recipe | None = None  # the recipe that laid it out, if furnishing or repair has changed its own since
    pins: Pins | None = None  # the cells that the designer holds at wall or at floor
    scaffold: Words | None = None  # those that the layout pinned for its own ends, such as the rock between zones
    natural: Words | None = None  # the floor before repair, if repair has just made this one
    earlier_repair: tuple[int, int] = (0, 0)  # or else, how many cells it dug and filled
    covers: tuple[Cover, ...] = ()
    dues: tuple[Due, ...] = ()  # of the terrains that have just been laid
    grounds: Grounds | None = None  # those of an earlier try, which the shares are then of
    unlaid: "Draft | None" = None  # a side view before they were, until each has its share
    biomes: tuple[Area, ...] = ()
    rooms: tuple[PlacedRoom, ...] = ()
    plot: Plot = Plot()
    door_marks: tuple[Door, ...] | Later[tuple[Door, ...]] = ()
    spawn_mark: Point | Later[Point] | None = None
    exit_mark: Point | Later[Point] | None = None
    thing_marks: tuple[Thing, ...] | Later[tuple[Thing, ...]] | None = None
    placed: Marks = Marks()  # the marks that the user chose: repair digs its way to these
    marks_last: bool | None = None  # whether a repair keeps the others too; None for "if the floor is in one piece"
    stand_in: str | None = None  # what the stages hash in place of a seed that was unlucky
    picky: bool = False  # whether a stage had rather be unlucky than spoil the cave, since other rock will be tried
    source: object = None  # the tilemap that it was read from, which `formats` keeps whole when it is saved again

    def replace(self, **changes: Any) -> "Draft":
        """The draft with some fields changed."""
        return structs.replace(self, **changes)

    def with_floor(self, words: Words, **changes: Any) -> "Draft":
        """The draft with another packed floor, for the same body."""
        return structs.replace(self, floor=Floor(self.floor.grid, words, self.floor.passage), **changes)

    def with_look(self, covers: tuple[Cover, ...]) -> "Draft":
        """The draft with other covers, which change no move of a jumper."""
        known = vars(self.floor).get("_travel")
        if known and known[0] is self.covers:
            vars(self.floor)["_travel"] = covers, *known[1:]
        return self.replace(covers=covers)

    def with_graph(self, covers: tuple[Cover, ...], graph: Graph) -> "Draft":
        """The draft with other covers, whose moves a repair has just looked at. That look serves for routes too."""
        (travel := Travel(graph.course, self.floor)).graph = graph
        vars(self.floor)["_travel"] = covers, self.asked.jump, travel
        return self.replace(covers=covers)

    def design_under(self, recipe: Recipe | None) -> Recipe | None:
        """What `design` is once the draft has another recipe. Its layout can be found again from the first alone."""
        design = self.design or self.asked
        return design if recipe and recipe != design else None

    def with_marks(self, marks: Marks, **changes: Any) -> "Draft":
        """The draft with just these marks. The last stages choose those that are None."""
        return structs.replace(self, spawn_mark=marks.spawn, exit_mark=marks.exit, thing_marks=marks.things, **changes)

    @property
    def asked(self) -> Recipe:
        """The recipe that the stages follow. A map that has none asks for nothing."""
        return self.recipe or _NOTHING_ASKED

    @property
    def key_seed(self) -> Seed:
        """The seed that the stages hash. A map that has none takes 0."""
        return self.stand_in or (0 if self.seed is None else self.seed)

    @property
    def grid(self) -> Grid:
        """The geometry of its packed maps."""
        return self.floor.grid

    @property
    def walls(self) -> Cells:
        """The cells where the body cannot go."""
        return self.floor.walls

    @property
    def width(self) -> int:
        """How many columns the map has."""
        return self.floor.grid.width

    @property
    def height(self) -> int:
        """How many rows the map has."""
        return self.floor.grid.height

    @property
    def depth(self) -> int | None:
        """How many layers a 3D map has; None for a flat one."""
        return self.grid.shape[0] if len(self.grid.shape) == 3 else None

    @property
    def wrap(self) -> bool:
        """Whether each edge joins the opposite one."""
        return self.floor.grid.wrap

    @property
    def passage(self) -> int:
        """The side of the body."""
        return self.floor.passage

    @property
    def border(self) -> int:
        """How many outer cells the recipe keeps as wall. A wrapping map has none."""
        return 0 if self.wrap else self.asked.border

    @property
    def theme(self) -> ThemeName:
        """The name of the art that the recipe asks for."""
        return self.asked.theme

    @property
    def has_ends(self) -> bool:
        """Whether there is a spawn and an exit. A map with no room for a body has none, nor has a piece of a world."""
        return self.spawn_mark is not None and self.floor.has_room

    @property
    def spawn(self) -> Point:
        """Where the player starts."""
        return self._end(self.spawn_mark)

    @property
    def exit(self) -> Point:
        """Where the level ends."""
        return self._end(self.exit_mark)

    @property
    def things(self) -> tuple[Thing, ...]:
        """What stands on the floor."""
        return self.thing_marks.value if isinstance(self.thing_marks, Later) else self.thing_marks or ()

    @property
    def doors(self) -> tuple[Door, ...]:
        """The doors, in the order in which a player meets them."""
        return self.door_marks.value if isinstance(self.door_marks, Later) else self.door_marks

    @property
    def marks(self) -> Marks:
        """The spawn, the exit and the things, with nothing left for later."""
        things = None if self.thing_marks is None else self.things
        return Marks(self.spawn, self.exit, things) if self.has_ends else Marks(things=things or None)

    @property
    def known_marks(self) -> Marks:
        """The marks that were given or stored, and not those that are left for later."""
        marks: Any = (self.spawn_mark, self.exit_mark, self.thing_marks)
        return Marks._make(None if isinstance(mark, Later) else mark for mark in marks)

    @property
    def path(self) -> int:
        """The steps from spawn to exit; -1 if there is no way."""
        return self.ways.steps_between(self.spawn, self.exit)

    @property
    def distance(self) -> Distances:
        """The steps from spawn until the body covers each cell; -1 for no way."""
        return self.ways.kept_distance_from(self.spawn)

    @property
    def ways(self) -> Floor | Travel:
        """What gives its routes and distances: a jumper's in a side view, and otherwise a walker's."""
        return self.travel if self.asked.jump else self.floor

    @property
    def travel(self) -> Travel:
        """What the jumper of a side view can do. Drafts that differ only in their marks share it."""
        covers, jump, travel = vars(self.floor).get("_travel", (None, None, None))
        if covers is not self.covers or jump != self.asked.jump:
            vars(self.floor)["_travel"] = self.covers, self.asked.jump, (travel := Travel(self.course(), self.floor))
        return travel  # type: ignore[no-any-return]

    def course(self) -> Course:
        """A new copy of the cells that matter to a jumper."""
        if not (jump := self.asked.jump):
            raise CavegenError("This cave is no side view. Give its recipe a [jump], or repair it with one.")
        grid, aids = self.grid, {cover.name: cover.cells for cover in self.covers if cover.footing == "open"}
        deadly = grid.invert(self.floor.words | self.rock_words)
        built = (aids.get(name, grid.empty()) for name in AIDS)
        return Course(grid, Jumper(self.passage, jump.height, jump.reach), self.floor.words, deadly, *built)

    @lazy
    def repair_counts(self) -> tuple[int, int]:
        """How many cells repair dug, and how many it filled."""
        if self.natural is None:
            return self.earlier_repair
        return count(self.floor.words & ~self.natural), count(self.natural & ~self.floor.words)

    @lazy
    def rock_words(self) -> Words:
        """The walls that also block sight, packed. They are shared: do not change them."""
        return without(self.grid.invert(self.floor.words), (c for c in self.covers if c.footing == "blocking"))

    @lazy
    def rock(self) -> Cells:
        """The same, unpacked."""
        return read_only(self.grid.unpack(self.rock_words)) if self.covers else self.walls

    @property
    def terrain_names(self) -> tuple[str, ...]:
        """What each number of `terrain` means."""
        return (*BARE, *(cover.name for cover in self.covers))

    @lazy
    def terrain(self) -> LayerNumbers:
        """The number of each cell's terrain."""
        return read_only(numbered(self.grid, map(self.cells_of, self.terrain_names[1:])))

    @property
    def biome_names(self) -> tuple[str, ...]:
        """What each number of `biome` means."""
        return tuple(area.name for area in self.biomes)

    @lazy
    def biome(self) -> LayerNumbers:
        """The number of each cell's biome; 0 everywhere if there are none."""
        return read_only(numbered(self.grid, (area.cells for area in self.biomes[1:])))

    def cells_of(self, name: str) -> Words:
        """The packed cells of a terrain, a biome or the rooms of that name. They may be shared: do not change them."""
        check_kind("The name of a terrain, biome or room", name, str, "text")
        if name in BARE:
            return without(self.floor.words if name == "floor" else self.grid.invert(self.floor.words), self.covers)
        layers: tuple[Area | Cover, ...] = (*self.biomes, *self.covers)
        for layer in layers:
            if layer.name == name:
                return layer.cells
        names = [*self.terrain_names, *self.biome_names, *dict.fromkeys(room.name for room in self.rooms if room.name)]
        if name not in names:
            raise unknown("terrain, biome or room", name, names)
        cells = self.grid.unpack(self.grid.empty())
        for room in self.rooms:
            cells[room.y : room.y + room.height, room.x : room.x + room.width] |= room.name == name
        return self.grid.pack(cells)

    def to_pixels(
        self, point: Sequence[float], tile_size: float = 16, *, y_up: bool = False, body: bool = True
    ) -> tuple[float, float]:
        """The centre of the body at a position or, with `body=False`, of one cell."""
        half = self.passage / 2 if body else 0.5
        x, y = point[0] + half, point[1] + half
        if self.wrap:
            x, y = x % self.width, y % self.height
        return x * tile_size, (self.height - y if y_up else y) * tile_size

    def require_flat(self, what: str) -> None:
        """Refuse, for a 3D cave, what only flat maps have."""
        if self.depth is not None:
            raise CavegenError(f"{what} are for flat maps. Take one layer of this 3D cave: Cave(cave.walls[z]).")

    def _end(self, mark: Point | Later[Point] | None) -> Point:
        if mark is None:
            raise CavegenError("A piece of an endless world has no spawn or exit of its own. See World.spawn.")
        return mark.value if isinstance(mark, Later) else mark


Stage = Callable[[Draft], Draft]
_NOTHING_ASKED = Recipe(connect="none")
