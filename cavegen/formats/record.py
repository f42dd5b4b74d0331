"""What a saved cave holds besides its walls. JSON, PNG and the tilemaps all store this one record."""

import zlib
from typing import Any

import msgspec
from numpy.typing import ArrayLike

from cavegen.core.errors import CavegenError
from cavegen.core.seeds import as_seed
from cavegen.formats.record_layers import Spelled, numbers_in, spelled
from cavegen.making.editing import floor_of
from cavegen.making.pipeline import marked
from cavegen.model.draft import Draft, Marks
from cavegen.model.fields import built, plain_fields
from cavegen.model.layers import BARE, MAX_TERRAINS, Area, Cover, Footing
from cavegen.model.recipe import Recipe
from cavegen.model.rooms import Door, PlacedRoom
from cavegen.model.things import Thing

VERSION = 2  # version 1 ends with the checksum


class Details(msgspec.Struct, omit_defaults=True):
    """What a thing has besides its name and place. `thing` is its number in the record's `things`."""

    thing: int
    properties: dict[str, Any] = {}
    solid: bool = False


class StoredDoor(msgspec.Struct):
    """A door. Its key is spelled as among the record's `things`."""

    name: str
    cells: tuple[tuple[int, int], ...]
    key: tuple[str, int, int] | None = None


class Record(msgspec.Struct, kw_only=True):
    """The stored fields. `placed` names those of spawn, exit and things that the user chose."""

    version: int = VERSION
    seed: str | None = None
    recipe: dict[str, Any] | None = None
    passage: int = 1
    wrap: bool = False
    spawn: tuple[int, ...] | None = None
    exit: tuple[int, ...] | None = None
    things: tuple[tuple[str, int, int], ...] | None = None
    placed: tuple[str, ...] = Marks._fields
    repair_counts: tuple[int, int] = (0, 0)
    checksum: int | None = None  # of the walls, to tell whether they were edited
    width: int | None = None
    height: int | None = None
    origin: tuple[int, int] = (0, 0)
    details: tuple[Details, ...] = ()
    doors: tuple[StoredDoor, ...] = ()
    rooms: tuple[dict[str, Any], ...] = ()
    terrain_names: tuple[str, ...] = BARE
    footings: tuple[Footing, ...] = ("open", "rock")  # one for each name
    biome_names: tuple[str, ...] = ()
    terrain: Spelled | None = None
    biome: Spelled | None = None
    design: dict[str, Any] | None = None  # see `Draft`

    def whole_things(self) -> tuple[Thing, ...]:
        """The things, with their properties."""
        things = [Thing(*thing) for thing in self.things or ()]
        for details in self.details:
            if not 0 <= details.thing < len(things):
                raise CavegenError(f"The stored details name thing {details.thing}, but there is none of that number.")
            name, x, y = things[details.thing]
            things[details.thing] = Thing(name, x, y, details.properties, details.solid)
        return tuple(things)


def record_of(cave: Draft, as_rows: bool = False) -> Record:
    """The record of a cave. `as_rows` spells its terrain and biomes for people to read."""
    details = ((number, thing.properties, thing.solid) for number, thing in enumerate(cave.things))
    return Record(
        seed=None if cave.seed is None else str(cave.seed),
        recipe=_stored(cave.recipe) if cave.recipe else None,
        passage=cave.passage,
        wrap=cave.wrap,
        spawn=cave.spawn if cave.has_ends else None,
        exit=cave.exit if cave.has_ends else None,
        things=cave.things,
        placed=tuple(name for name, mark in zip(Marks._fields, cave.placed, strict=True) if mark is not None),
        repair_counts=cave.repair_counts,
        checksum=_checksum(cave),
        width=cave.width,
        height=cave.height,
        origin=cave.origin,
        details=tuple(Details(number, _plain(own), solid) for number, own, solid in details if own or solid),
        doors=tuple(StoredDoor(door.name, door.cells, door.key) for door in cave.doors),
        rooms=tuple(room._asdict() for room in cave.rooms),
        terrain_names=cave.terrain_names,
        footings=("open", "rock", *(cover.footing for cover in cave.covers)),
        biome_names=cave.biome_names,
        terrain=spelled(cave.terrain, as_rows) if cave.covers else None,
        biome=spelled(cave.biome, as_rows) if cave.biomes else None,
        design=_stored(cave.design) if cave.design else None,
    )


def dump_record(cave: Draft) -> str:
    """The record of a cave, as one line of JSON."""
    return msgspec.json.encode(record_of(cave)).decode()


def parse_record(text: str | bytes) -> Record:
    """Read a record, or the record's fields of a larger JSON object."""
    try:
        version = msgspec.json.decode(text, type=_Versioned, strict=False).version
        if version > VERSION:
            raise CavegenError(f"This cave was saved in format {version}, by a newer cavegen. Upgrade to open it.")
        return msgspec.json.decode(text, type=Record, strict=False)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise CavegenError(f"The stored recipe, seed, spawn and exit are damaged: {error}.") from None


def restore(walls: ArrayLike, record: Record | str | None, shown: Marks = Marks()) -> Draft:  # noqa: B008
    """The cave of these walls and a stored record. Marks that an edit has left in rock are chosen afresh.

    `shown` is for files that also show marks to the user, who may have moved them: those that it holds win.
    """
    if not isinstance(record, Record):
        record = parse_record(record) if record else Record()
    recipe, design = (None if fields is None else built(Recipe, fields) for fields in (record.recipe, record.design))
    seed = None if record.seed is None else as_seed(record.seed)
    cave = Draft(floor_of(walls, record.passage, record.wrap), recipe, seed, design=design)
    for end in filter(None, (record.spawn, record.exit)):
        if len(end) != len(cave.grid.shape):
            raise CavegenError(f"The stored spawn or exit, {list(end)}, is not a point of this map.")
    things = None if record.things is None or cave.depth else record.whole_things()
    if things and shown.things:
        shown = shown._replace(things=_completed(shown.things, things))
    saved = Marks(record.spawn, record.exit, things)
    latest: list[Any] = [old if new is None else new for old, new in zip(saved, shown, strict=True)]
    stored = Marks(*latest).on(cave.floor)
    chosen: list[Any] = [
        kept if name in record.placed or new not in (None, old) else None
        for name, kept, old, new in zip(Marks._fields, stored, saved, shown, strict=True)
    ]
    if cave.grid.shape == (record.height, record.width):  # or else nobody can say where its layers now lie
        cave = _with_layers(cave, record, stored.things or ())
    repair = record.repair_counts if record.checksum == _checksum(cave) else (0, 0)
    return marked(cave.with_marks(stored, placed=Marks(*chosen), earlier_repair=repair, marks_last=any(latest) or None))


def _with_layers(cave: Draft, record: Record, things: tuple[Thing, ...]) -> Draft:
    """A cell that an edit has turned from wall to floor, or back, loses its terrain, and a buried door is gone."""
    grid, floor = cave.grid, cave.floor.words
    names = (*record.terrain_names, *record.biome_names)
    if (
        record.terrain_names[: len(BARE)] != BARE
        or len(record.footings) != len(record.terrain_names)
        or len(set(names)) < len(names)
        or max(len(record.footings), len(record.biome_names)) > MAX_TERRAINS
    ):
        raise CavegenError("The stored terrains or biomes are damaged: one lacks its own name or a footing.")
    covers, biomes = [], []
    if record.terrain is not None:
        numbers = numbers_in(record.terrain, grid, len(record.footings), "terrain")
        for number, footing in enumerate(record.footings[len(BARE) :], len(BARE)):
            cells = grid.pack(numbers == number) & (floor if footing == "open" else ~floor)
            covers.append(Cover(names[number], cells, footing))
    if record.biome is not None:
        numbers = numbers_in(record.biome, grid, len(record.biome_names), "biome")
        biomes = [Area(name, grid.pack(numbers == number)) for number, name in enumerate(record.biome_names)]
    doors = (
        Door(door.name, door.cells, door.key and _key_among(things, Thing(*door.key), door.name))
        for door in record.doors
        if door.cells and all(grid.holds(floor, cell) for cell in door.cells)
    )
    rooms = tuple(map(_room, record.rooms))
    return cave.replace(
        covers=tuple(covers), biomes=tuple(biomes), door_marks=tuple(doors), rooms=rooms, origin=record.origin
    )


def _room(fields: dict[str, Any]) -> PlacedRoom:
    try:
        return msgspec.convert(tuple(PlacedRoom(**fields)), PlacedRoom)
    except (TypeError, msgspec.ValidationError) as error:
        raise CavegenError(f"The stored room {fields} is damaged: {error}.") from None


def _key_among(things: tuple[Thing, ...], key: Thing, door: str) -> Thing:
    """The key where it was stored or, if the user has moved it, a thing of its name that opens no other door."""
    namesakes = [t for t in things if t.name == key.name and t.properties.get("opens", door) == door]
    return next((thing for thing in namesakes if thing == key), namesakes[0] if namesakes else key)


def _completed(shown: tuple[Thing, ...], saved: tuple[Thing, ...]) -> tuple[Thing, ...]:
    """Things that a file shows by name and place alone get their details back, unless they were moved."""
    twins = {thing: thing for thing in saved}
    return tuple(thing if thing.properties or thing.solid else twins.get(thing, thing) for thing in shown)


def _plain(properties: dict[str, object]) -> dict[str, Any]:
    try:
        plain: dict[str, Any] = msgspec.to_builtins(properties, str_keys=True)
    except (TypeError, RecursionError):
        raise CavegenError(
            f"A file cannot hold the properties {properties!r}. Use text, numbers, truth values, lists and dicts."
        ) from None
    return plain


class _Versioned(msgspec.Struct):
    version: int = VERSION


def _checksum(cave: Draft) -> int:
    return zlib.crc32(cave.floor.words.data, cave.width)


def _stored(recipe: Recipe) -> dict[str, Any]:
    """The paths of the recipe's art would mean nothing on another machine, and tell where its maker keeps files."""
    return {name: value for name, value in plain_fields(recipe).items() if name != "art"}
