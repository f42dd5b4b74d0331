"""The values in a Godot scene, and how they are spelled."""

import base64
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavegen.formats.streaming import bands

# A tile's source, column, row and alternative, 16 bits each from the lowest, as Godot stores them.
Codes = NDArray[np.int64]

EMPTY = -1
MAX_SIDE = 32767
ENCODING = bytes(2)  # its version, which comes before the cells of a layer
CELL = np.dtype([("x", "<i2"), ("y", "<i2"), ("code", "<i8")])
_PACKED_CELL = np.dtype([("place", "<u4"), ("code", "<i8")])
STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"})
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f"}
_TOKEN = re.compile(rf"[&^]?{STRING}|\w+(?:\[[^\[\]]{{0,200}}\])?\(|[\w.+-]+|[^\s,:]", re.DOTALL)
_WORDS = {"true": True, "false": False, "null": None, "inf_neg": -np.inf}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class Call(NamedTuple):
    """A value such as `Vector2(1, 2)`."""

    name: str
    arguments: tuple[Any, ...]


class Raw(NamedTuple):
    """A value that is spelled already."""

    text: str


class Resource(NamedTuple):
    """A resource to keep within the scene."""

    type: str
    id: str
    properties: Mapping[str, object]


class External(NamedTuple):
    """A resource in a file of its own."""

    type: str
    path: str


class Tiles(NamedTuple):
    """The cells of a layer, from the cell (x, y) on: codes or, with a palette, places in that."""

    cells: NDArray[Any]
    palette: Codes | None = None
    x: int = 0
    y: int = 0

    @property
    def codes(self) -> Codes:
        """The tile in each cell."""
        return self._coded(self.cells)

    def records(self) -> Iterator[bytes]:
        """The cells as Godot stores them, a band at a time."""
        columns = np.arange(self.x, self.x + self.cells.shape[1]).astype(np.uint16)
        for top, band in bands(self.cells):
            rows = np.arange(self.y + top, self.y + top + len(band)).astype(np.uint32) << 16
            codes = self._coded(band)
            filled = np.flatnonzero(codes != EMPTY)
            cells = np.empty(len(filled), _PACKED_CELL)
            cells["place"], cells["code"] = (rows[:, None] | columns).take(filled), codes.take(filled)
            yield cells.tobytes()

    def pieces(self) -> Iterator[bytes]:
        """Their text."""
        yield b'PackedByteArray("'
        pending = ENCODING
        for records in self.records():
            data = pending + records
            yield base64.b64encode(data[:-2])  # whole groups of three bytes, so that the bands join up
            pending = data[-2:]
        yield base64.b64encode(pending) + b'")'

    def _coded(self, cells: NDArray[Any]) -> Codes:
        return cells if self.palette is None else self.palette.take(cells)


def vector(point: complex) -> Call:
    """A point."""
    return Call("Vector2", (point.real, point.imag))


def spelled(value: object) -> str:
    """The text of any value but a resource."""
    match value:
        case str():
            return f'"{value.translate(_ESCAPES)}"'
        case bool():
            return str(value).lower()
        case None:
            return "null"
        case Raw(text):
            return text
        case Tiles():
            return b"".join(value.pieces()).decode()
        case Call(name, arguments):
            return f"{name}({', '.join(spelled(each).removesuffix('.0') for each in arguments)})"
        case dict():
            return "{" + ", ".join(f"{spelled(key)}: {spelled(each)}" for key, each in value.items()) + "}"
        case list() | tuple():
            return f"[{', '.join(map(spelled, value))}]"
    return str(value)


def parsed(text: str) -> Any:
    """The value that a text spells."""
    tokens = iter(_TOKEN.findall(text))
    return _value(next(tokens, ""), tokens)


def numbers_in(value: object, *otherwise: float) -> tuple[float, ...]:
    """The numbers of a vector, which must be as many as those that stand in for a missing one."""
    if value is None:
        return otherwise
    numbers = value.arguments if isinstance(value, Call) else (value,)
    if len(numbers) != len(otherwise) or not all(isinstance(n, int | float) and abs(n) < 1e12 for n in numbers):
        raise ValueError(f"{spelled(value)[:40]} is not {'a vector' if otherwise[1:] else 'a number'}")
    return numbers


def _value(token: str, tokens: Iterator[str]) -> Any:
    if len(token) > 1 and token.endswith('"'):
        return re.sub(r"(?s)\\(u[0-9a-fA-F]{4}|U[0-9a-fA-F]{6}|.)", _unescaped, token.lstrip("&^")[1:-1])
    if token[-1:] in _CLOSERS:
        items = []
        while (inner := next(tokens, "")) != _CLOSERS[token[-1]]:
            items.append(_value(inner, tokens))
        if token == "{":
            return dict(zip(map(str, items[::2]), items[1::2], strict=True))
        return items if token == "[" else Call(token[:-1], tuple(items))
    if re.fullmatch(r"-?\d{1,20}", token):
        return int(token)
    if re.fullmatch(r"-?(\d[\d.e+-]*|inf|nan)", token):
        return float(token)
    if not token.isidentifier():
        raise ValueError(f"a value has {token[:20]!r} where it should not" if token else "a value is cut short")
    return _WORDS.get(token, token)


def _unescaped(found: re.Match[str]) -> str:
    return chr(int(found[1][1:], 16)) if found[1][1:] else _ESCAPED.get(found[1], found[1])
