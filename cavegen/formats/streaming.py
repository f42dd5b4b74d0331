"""Millions of numbers as text, a band at a time, and JSON documents with such text inside."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

_BAND_CELLS = 1 << 16
_GAP = b'"\\/"'  # valid JSON that msgspec never writes, whatever the text


def bands(grid: NDArray[Any]) -> Iterator[tuple[int, NDArray[Any]]]:
    """A few rows at a time, each band with the number of its first row."""
    step = max(1, _BAND_CELLS // grid.shape[1])
    return ((top, grid[top : top + step]) for top in range(0, len(grid), step))


def joined(*columns: NDArray[np.bytes_]) -> bytes:
    """For each place in turn, the texts of all the columns."""
    return np.rec.fromarrays(list(columns)).tobytes().translate(None, b"\0")


def decimals(numbers: NDArray[Any]) -> list[NDArray[np.bytes_]]:
    """Columns for `joined` that spell whole numbers, three digits in each. numpy's own conversion is far slower."""
    columns, table = list[NDArray[np.bytes_]](), _groups_of_digits()
    while not columns or numbers.any():
        higher = numbers // 1000
        kind = np.where(higher > 0, 1000, 2000 * (numbers == 0) * bool(columns))
        columns.append(table.take(numbers - 1000 * higher + kind))
        numbers = higher
    return columns[::-1]


@cache
def _groups_of_digits() -> NDArray[np.bytes_]:
    """Those that start a number, those within one, and none."""
    return np.array([form % number for form in (b"%d", b"%03d") for number in range(1000)] + [b""], "S4")


def without_last(pieces: Iterable[bytes], ending: bytes) -> Iterator[bytes]:
    """The pieces, less the separator after the last item."""
    held = b""
    for piece in filter(None, pieces):
        yield held
        held = piece
    yield held.removesuffix(ending)


def comma_rows(grid: NDArray[Any], numbers: NDArray[Any] | None = None) -> Iterator[bytes]:
    """Whole numbers, or those of `numbers` at these places, with commas between them and a row to a line."""
    if numbers is None and grid.max() > _BAND_CELLS:
        numbers, grid = np.unique(grid, return_inverse=True)
    texts = [b"%d," % number for number in (range(int(grid.max()) + 1) if numbers is None else numbers.tolist())]
    table = np.array(texts, f"S{1 << (max(map(len, texts)) - 1).bit_length()}")  # numpy copies whole words fastest

    def lines(band: NDArray[Any]) -> bytes:
        cells = np.full((len(band), band.shape[1] + 1), b"\n", table.dtype)
        cells[:, :-1] = table.take(band)
        return cells.tobytes().translate(None, b"\0")

    return without_last((lines(band) for _, band in bands(grid)), b",\n")


def json_array(items: Iterable[bytes]) -> Iterator[bytes]:
    """The text of some items, in brackets."""
    yield b"[\n"
    yield from items
    yield b"]"


def json_pieces(document: Any) -> Iterator[bytes]:
    """A document as indented JSON. An iterator in it stands for text that is JSON already."""
    streams: list[Iterable[bytes]] = []

    def leave_gap(stream: Iterable[bytes]) -> msgspec.Raw:
        streams.append(stream)
        return msgspec.Raw(_GAP)

    text = msgspec.json.format(msgspec.json.encode(document, enc_hook=leave_gap), indent=1)
    for piece, stream in zip(text.split(_GAP), [*streams, [b"\n"]], strict=True):
        yield piece
        yield from stream
