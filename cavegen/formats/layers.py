"""What the tilemap readers share: which layer and tiles are the walls, and what their names mean."""

import re
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavegen.core.errors import CavegenError
from cavegen.core.grid import Cells
from cavegen.formats.options import LoadOptions
from cavegen.render.autotile import grown

TileNumbers = NDArray[np.uint32]

WALLS = "walls"  # the layer that we write
TERRAIN = "terrain"  # the property of a tile, or the IntGrid, that tells a cell's terrain
RECORD = "cavegen"  # the property that holds the record
_WALL_NAME = re.compile(r"(walls?|collisions?|colliders?|solids?|obstacles?)[ _-]?(layer|tiles)?", re.IGNORECASE)
_FLOOR_NAME = re.compile(r"(floors?|walkable)[ _-]?(layer|tiles)?", re.IGNORECASE)
USUAL_TERRAINS = {
    "rock": "wall solid collision collider obstacle rock stone dirt earth brick block cliff bedrock",
    "floor": "floor air empty walkable background",
    "ladder": "ladder",
    "platform": "oneway onewayplatform jumpthrough semisolid",
    **{name: name for name in ("bridge", "lava", "chasm", "ore", "crystal")},
}
_MEANINGS = {word: terrain for terrain, words in USUAL_TERRAINS.items() for word in words.split()}
_DECOR_WORDS = {"art", "back", "background", "bg", "deco", "decor", "decoration", "detail", "overlay", "shadow", "top"}
_RANGES = r"(?: *[0-9]{1,10}(?:(?:-|\.\.)[0-9]{1,10})? *(?:,|$))+"
_MOST_LISTED = 40


class Choice(NamedTuple):
    """What the user typed for `layer`: a name, perhaps with the numbers of the wall tiles, as in `ground=1,4-9`."""

    name: str | None = None
    wall: tuple[tuple[int, int], ...] = ()
    floor: tuple[tuple[int, int], ...] = ()
    invert: bool = False  # whether wall and floor are then to be swapped, which is left to the reader

    @classmethod
    def of(cls, options: LoadOptions) -> "Choice":
        """Read the options."""
        name, equals, numbers = (options.layer or "").rpartition("=")
        if not (equals and re.fullmatch(_RANGES, numbers)):
            name, numbers = options.layer or "", options.wall or ""
        return cls(name.strip() or None, _ranges(numbers), _ranges(options.floor or ""), options.invert)

    def or_stored(self, layer: str | None) -> "Choice":
        """This choice or, if the user made none, one that was stored."""
        is_made = self.name or self.wall or self.floor
        return self if is_made or not layer else self.of(LoadOptions(layer, invert=self.invert))

    def typed(self, label: str) -> str:
        """What to type for `layer` to make this choice of wall tiles in a layer."""
        return "=".join([label, *filter(None, [",".join(f"{low}-{high}" for low, high in self.wall)])])

    def walls_in(self, numbers: TileNumbers, label: str, path: Path, terrains: Mapping[int, str]) -> Cells:
        """The cells that hold a wall tile: all tiles, unless the user or their `terrains` say otherwise."""
        if self.wall or self.floor:
            return self.are_walls(numbers)
        open_tiles = [number for number, name in terrains.items() if name in ("floor", "ladder", "platform", "bridge")]
        walls = numbers.astype(np.bool_) & ~np.isin(numbers, open_tiles) if open_tiles else numbers.astype(np.bool_)
        is_told = self.name or names_walls(label)
        if not is_told and (doubt := doubt_about(np.where(walls, numbers, 0), terrains)):
            used = np.unique(numbers[numbers > 0]).tolist()
            raise CavegenError(
                f"{path}: the layer {label!r} {doubt}, so it is unclear which are walls. Name their numbers, as in "
                f'--layer "{label}={used[0]}", or take them all with --layer "{label}". It holds {listed(used)}.'
            )
        if not self.name and _FLOOR_NAME.fullmatch(label.rpartition("/")[2].strip()) and walls.any() and not terrains:
            raise CavegenError(
                f"{path}: the tiles of the layer {label!r} may be wall or floor. If they are wall, add "
                f'--layer "{label}". If they are the floor, and the rest is rock, add --invert as well.'
            )
        return walls

    def are_walls(self, numbers: TileNumbers) -> Cells:
        """Which of these tiles are walls, going by the numbers that the user gave. An empty cell is floor."""
        chosen = np.zeros(numbers.shape, np.bool_)
        for low, high in self.wall or self.floor:
            chosen |= (numbers >= low) & (numbers <= high)
        return chosen if self.wall else ~chosen & (numbers > 0)


def _ranges(text: str) -> tuple[tuple[int, int], ...]:
    if text and not re.fullmatch(_RANGES, text):
        raise CavegenError(f"The tiles of a tilemap go by their numbers, as in --wall 1,4-9; not by {text!r}.")
    ends = (sorted(map(int, part.replace("..", "-").split("-"))) for part in text.split(",") if part.strip())
    return tuple((pair[0], pair[-1]) for pair in ends)


def doubt_about(numbers: TileNumbers, terrains: Mapping[int, str]) -> str | None:
    """Why a layer may hold floor too. A floor keeps away from the void and the map's edge, as no mass of rock does."""
    kinds, places, totals = np.unique(numbers, return_inverse=True, return_counts=True)
    unknown = np.array([kind > 0 and kind not in terrains for kind in kinds.tolist()])
    if np.count_nonzero(kinds) < 2 or not unknown.any():
        return None
    if kinds[0] or totals[0] * 10 < numbers.size:
        return f"has a tile in {'' if kinds[0] else 'nearly '}every cell"
    places, outer = places.reshape(numbers.shape), grown(np.pad(numbers, 1) == 0, False)[1:-1, 1:-1]
    exposed = np.bincount(places[outer], minlength=len(kinds))
    rim = np.concatenate([places[0], places[-1], places[:, 0], places[:, -1]])
    for share in (2, 50):  # thick rock is seldom exposed either, and only the second tells a floor from it
        inner = unknown & (exposed * share < totals)
        area = totals[inner].sum()
        enclosed = inner[rim].sum() * 10 <= len(rim) and area * 9 >= totals[1:].sum()
        # A small drawing with no ruling tile is a prop, such as a house.
        prop = totals[1:].sum() * 20 < numbers.size and totals[inner].max(initial=0) * 2 <= area
        if enclosed and not prop and exposed[inner].sum() * 6 <= area:
            return "has tiles that may be a floor within walls"
    # However little floor there is, it lies in one stretch, where the variants of a rock are scattered.
    pairs = [places[1:][places[1:] == places[:-1]], places[:, 1:][places[:, 1:] == places[:, :-1]]]
    joins = np.bincount(np.concatenate(pairs), minlength=len(kinds))
    stretches = unknown & (exposed * 50 < totals) & (totals >= 4) & (joins * 4 >= totals * 3)
    return "has tiles that may be a floor within walls" if stretches.any() and not prop else None


def check_no_more_walls(label: str, walls: Cells, others: Iterable[tuple[str, Cells]], path: Path) -> None:
    """Refuse a layer that nobody named, if others that may be walls too block more cells."""
    if more := [other for other, cells in others if cells.shape != walls.shape or (cells & ~walls).any()]:
        raise CavegenError(
            f"{path} has walls in the layer {label!r}, and perhaps more in {listed(more)}. Merge them in the editor, "
            f'or read one alone, as in --layer "{label}" (layer= in Python).'
        )


def hints_at_walls(label: str) -> bool:
    """Whether a layer may hold walls, going by any word of its name: "Walls 2" may, but not "wall shadows"."""
    words = {word.lower().removesuffix("s") for word in re.findall("[A-Z]?[a-z]+|[A-Z]+", label.rpartition("/")[2])}
    return any(map(names_walls, words)) and not words & _DECOR_WORDS


def names_walls(label: str) -> bool:
    """Whether the last part of `group/layer` is a usual name for walls."""
    return bool(_WALL_NAME.fullmatch(label.rpartition("/")[2].strip()))


def terrain_called(name: str) -> str | None:
    """The terrain that someone's name for a tile surely means: "Stone_Walls" is rock, and "one way" a platform."""
    words = re.findall("[A-Z]?[a-z]+|[A-Z]+", name)
    guesses = (word.lower() for word in ("".join(words), *words[-1:]))
    return next(filter(None, (_MEANINGS.get(word.removesuffix("s")) for word in guesses)), None)


def matching(labels: Sequence[str], name: str) -> list[int]:
    """The places of the labels that a typed name fits best: whole, then without groups, then in any letter case."""
    for fold in (str, str.casefold):
        whole = [place for place, label in enumerate(labels) if fold(label) == fold(name)]
        if found := whole or [place for place, label in enumerate(labels) if fold(label).endswith("/" + fold(name))]:
            return found
    return []


def pick_layer(labels: Sequence[str], name: str | None, path: Path, likely: Sequence[int] = ()) -> int:
    """The place of the wall layer: the one named, or else the only one that is called walls, is `likely`, or exists."""
    if not labels:
        raise CavegenError(f"{path} has no layer of tiles, so it holds no walls.")
    if name:
        found = matching(labels, name)
        problem = f"{path} has {'several layers' if found else 'no layer of tiles'} called {name!r}."
    else:
        found = [place for place, label in enumerate(labels) if names_walls(label)] or [*(likely or range(len(labels)))]
        problem = f"It is unclear which layer of {path} holds the walls."
    if len(found) != 1:
        raise CavegenError(f"{problem} Pick one with --layer (layer= in Python): {listed(labels)}.")
    return found[0]


def listed(items: Sequence[object]) -> str:
    """Items for a message, but not thousands."""
    more = f" and {len(items) - _MOST_LISTED:,} more" if len(items) > _MOST_LISTED else ""
    return ", ".join(map(repr, items[:_MOST_LISTED])) + more


def distinct(names: Iterable[str], joint: str) -> list[str]:
    """The names, with a number after each that has come before in any letter case."""
    numbers: dict[str, int] = {}
    result = []
    for name in names:
        unique = name
        while unique.lower() in numbers:
            numbers[name.lower()] += 1
            unique = f"{name}{joint}{numbers[name.lower()]}"
        numbers[unique.lower()] = 1
        result.append(unique)
    return result


def as_grid(numbers: list[int] | bytes, width: int, height: int) -> TileNumbers:
    """A layer's numbers, listed or as little-endian bytes, in rows."""
    flat = np.frombuffer(numbers, "<u4") if isinstance(numbers, bytes) else np.asarray(array("I", numbers), np.uint32)
    if flat.size != width * height:
        amount = "more" if flat.size > width * height else f"only {flat.size:,}"
        raise ValueError(f"a layer of {width}x{height} cells holds {amount}")
    return flat.reshape(height, width)


def commonest(numbers: NDArray[np.integer], otherwise: int) -> int:
    """The number that occurs most, if there is any."""
    kinds, counts = np.unique(numbers, return_counts=True)
    return int(kinds[counts.argmax()]) if kinds.size else otherwise


@contextmanager
def parsing(path: Path, kind: str, *errors: type[Exception]) -> Iterator[None]:
    """Turn whatever a damaged file raises into one message."""
    damage: tuple[type[Exception], ...] = (ValueError, OverflowError, RecursionError, *errors)
    try:
        yield
    except CavegenError:
        raise
    except damage as error:
        raise CavegenError(f"{path} is not a valid {kind}: {error}. Save it again from its editor.") from None
