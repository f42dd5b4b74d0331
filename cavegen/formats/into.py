"""How cavegen shares a tilemap with a person: the ledger by which it knows its own layers and objects again.

A format's `write_into` replaces what the ledger lists, leaves all else, and asks for a backup if `Ledger.differs`.
"""

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, groupby
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from cavegen.core.errors import CavegenError
from cavegen.core.grid import Cells
from cavegen.formats.record import dump_record
from cavegen.formats.spots import Changes, Link, Spot, changes_between
from cavegen.model.draft import Draft


class Ledger(msgspec.Struct, omit_defaults=True):
    """What cavegen put in a document. It goes by the document's own ids, which outlast renaming and regrouping."""

    layers: dict[str, int | str] = {}  # by our name for each
    objects: list[tuple[int, int]] = []  # ranges of ids, each without its end
    tilesets: list[str] = []
    box: tuple[int, int, int, int] | None = None  # x, y, width and height of the cave, if the map is larger
    walls: str | None = None  # if they are in a layer of the user's: what to type for `layer` to read them
    guest: bool = False  # whether the map had tiles of the user's, which may be a level of their own
    digest: int | None = None  # of all that, as it was written

    def owns(self, number: int) -> bool:
        """Whether the object with this id is cavegen's."""
        return any(first <= number < end for first, end in self.objects)

    def ids(self, unused: int) -> Iterator[int]:
        """Ids for new objects: the old ones first, so that the spawn keeps its own, and then those from `unused` on."""
        last = -1
        for first, end in sorted(self.objects):
            yield from range(max(first, last), min(end, unused))
            last = max(last, end)
        yield from count(unused)

    def differs(self, layers: Mapping[str, NDArray[Any]], spots: Iterable[Spot]) -> bool:
        """Whether cavegen's layers and objects, as they now are, have been edited."""
        return bool(self.layers) and self.digest != digest_of(layers, spots)


class _Holder(msgspec.Struct):
    ledger: Ledger | None = None


def ledger_in(record: str | None) -> Ledger | None:
    """The ledger that a stored record holds, if any."""
    try:
        return msgspec.json.decode(record, type=_Holder).ledger if record else None
    except (msgspec.DecodeError, RecursionError) as error:
        raise CavegenError(f"What cavegen stored in this map is damaged: {error}.") from None


def record_with(cave: Draft, ledger: Ledger | None) -> str:
    """The record of a cave, with the ledger as one more key."""
    record = dump_record(cave)
    return f'{record[:-1]},"ledger":{msgspec.json.encode(ledger).decode()}}}' if ledger else record


def ranges_of(numbers: Iterable[int]) -> list[tuple[int, int]]:
    """Numbers as the ledger's ranges."""
    runs = (list(run) for _, run in groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0]))
    return [(run[0][1], run[-1][1] + 1) for run in runs]


class Difference(NamedTuple):
    """What has become of a cave since it was read from a tilemap."""

    cells: Cells
    objects: Changes
    needs_tiles: bool
    exists: bool

    @classmethod
    def of(cls, before: Draft, spots: Sequence[Spot], after: Draft, recorded: bool) -> "Difference":
        """For the `spots` of the tilemap and `recorded`, see `changes_between`."""
        cells, objects = _changed_cells(before, after), changes_between(spots, after, recorded)
        other_doors = [door[:2] for door in before.doors] != [door[:2] for door in after.doors]
        other_body = (before.passage, before.wrap) != (after.passage, after.wrap)
        return cls(cells, objects, bool(cells.any()) or other_doors, bool(cells.any()) or any(objects) or other_body)


def _changed_cells(before: Draft, after: Draft) -> Cells:
    """The cells that differ between two caves of one size, in being wall or in their terrain."""
    changed: Cells = before.walls != after.walls
    if before.covers or after.covers:
        numbers = {name: number for number, name in enumerate(before.terrain_names)}
        changed |= (
            np.array([numbers.get(name, -1) for name in after.terrain_names], np.int16)[after.terrain] != before.terrain
        )
    return changed


def digest_of(layers: Mapping[str, NDArray[Any]], spots: Iterable[Spot]) -> int:
    """A checksum of cells, 0 for empty, and of spots in pixels. Saving the map again in its editor changes neither."""
    digest = 0
    for name, cells in sorted(layers.items()):
        rows, columns = (np.flatnonzero(cells.any(axis)) for axis in (1, 0))
        if rows.size:  # empty cells to the right and below come and go with the map's size
            painted = np.ascontiguousarray(cells[: rows[-1] + 1, : columns[-1] + 1], "<u4")
            digest = zlib.crc32(painted.data, zlib.crc32(f"{name} {painted.shape}".encode(), digest))
    return zlib.crc32(b"".join(sorted(map(_spelled, spots))), digest)


def _spelled(spot: Spot) -> bytes:
    values = [
        (name, None if isinstance(value, Link) else value if isinstance(value, str) else f"{value:.10g}")
        for name, value in sorted(spot.values.items())
    ]
    return ascii((spot.name, [round(8 * number) for number in spot[1:5]], values)).encode()
