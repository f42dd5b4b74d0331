"""Changes to someone's file that leave the rest of its text as it is, so that version control shows only them."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from cavegen.core.errors import CavegenError
from cavegen.core.lazy import lazy
from cavegen.formats.streaming import json_pieces

_LOOK = 1 << 16  # bytes, at each end of a text, in which to look for space
_BEFORE_ITEM = re.compile(rb"[\s,]*")
_BEFORE_VALUE = re.compile(rb'[\s,]*"(?:[^"\\]|\\.)*"\s*:\s*')


class Json:
    """A JSON value that keeps its spelling. An object or array is only taken apart when a part is asked for."""

    def __init__(self, text: bytes | memoryview, lead: bytes | None = None) -> None:
        self.text = text
        self._lead = lead  # all that stands between the part before and this one; None for a new part
        self._tail = b""

    @classmethod
    def of(cls, value: Any) -> "Json":
        """A new value, in which an iterator stands for text that is JSON already."""
        return cls(b"".join(json_pieces(value)).strip() if _is_nested(value) else msgspec.json.encode(value))

    @property
    def value(self) -> Any:
        """What it says."""
        return msgspec.json.decode(b"".join(self.pieces()))

    @lazy
    def members(self) -> dict[str, "Json"]:
        """The parts of an object."""
        raws = msgspec.json.decode(self.text, type=dict[str, msgspec.Raw])
        return dict(zip(raws, self._parts(raws.values(), _BEFORE_VALUE), strict=True))

    @lazy
    def items(self) -> list["Json"]:
        """The parts of an array. Change the list to change the array."""
        return [*self._parts(msgspec.json.decode(self.text, type=list[msgspec.Raw]), _BEFORE_ITEM)]

    def __getitem__(self, key: str) -> "Json":
        if key not in self.members:
            raise ValueError(f"it lacks {key!r}")
        return self.members[key]

    def __setitem__(self, key: str, value: Any) -> None:
        old, new = self.members.get(key), value if isinstance(value, Json) else Json.of(value)
        if old is None or old.value != new.value:
            new._lead = old._lead if old else None
            self.members[key] = new

    def get(self, key: str, otherwise: Any = None) -> Any:
        """What a member says."""
        return self.members[key].value if key in self.members else otherwise

    def array(self, key: str) -> list["Json"]:
        """The items of a member, which is made if it is missing."""
        return self.members.setdefault(key, Json(b"[]")).items

    def pieces(self) -> Iterator[bytes | memoryview]:
        """Its text as it now is."""
        parts: list[tuple[str | None, Json]]
        if "members" in vars(self):
            parts = [*self.members.items()]
        elif "items" in vars(self):
            parts = [(None, item) for item in self.items]
        else:
            yield self.text
            return
        yield self.text[:1]
        gap = next((_space_at(part._lead) for _, part in parts if part._lead is not None), b"\n")
        for number, (key, part) in enumerate(parts):
            lead = part._lead
            if lead is None:
                lead = gap.replace(b",", b"") + (b"" if key is None else msgspec.json.encode(key) + b": ")
            has_comma = lead.lstrip().startswith(b",")
            yield lead if has_comma == bool(number) else lead.replace(b",", b"", 1) if has_comma else b"," + lead
            yield from part.pieces()
        yield self._tail

    def _parts(self, raws: Iterable[msgspec.Raw], before: re.Pattern[bytes]) -> Iterator["Json"]:
        text, place = memoryview(self.text), 1
        for raw in raws:
            lead = before.match(text, place)
            if not lead:
                break
            place = lead.end() + len(raw)
            yield Json(text[lead.end() : place], bytes(lead[0]))
        self._tail = bytes(text[place:])
        if self._tail.strip() not in (b"]", b"}"):  # then the parts were fewer than the text holds
            raise ValueError("an object has the same key twice")


def _space_at(text: bytes | memoryview) -> bytes:
    """The space and commas with which a text starts."""
    return bytes(next(_BEFORE_ITEM.finditer(text))[0])


def _is_nested(value: Any) -> bool:
    """Such a value gets lines of its own."""
    return isinstance(value, Iterator) or (isinstance(value, dict) and any(map(_is_long, value.values())))


def _is_long(value: Any) -> bool:
    return isinstance(value, Iterator | dict) or (isinstance(value, list) and any(map(_is_long, value)))


def renumbered(text: bytes | memoryview, old: NDArray[Any], new: NDArray[Any]) -> bytes:
    """A text that lists the `old` whole numbers, with the `new` ones in their places."""
    codes = np.frombuffer(text, np.uint8)
    edges = np.flatnonzero(np.diff((codes > 47) & (codes < 58), prepend=False, append=False))
    if len(edges) != 2 * old.size:
        raise ValueError("a layer holds something other than whole numbers")
    changed, text = np.flatnonzero(old != new), bytes(text)
    starts, ends = (edges[2 * changed + side].tolist() for side in (0, 1))
    between = [text[end:start] for end, start in zip([0, *ends], [*starts, None], strict=True)]
    return b"%d".join(between) % tuple(new.ravel()[changed].tolist())


def relisted(text: bytes | memoryview, items: Sequence[Any]) -> bytes:
    """A JSON array with the texts of other items, laid out as its own are."""
    lead = _space_at(text[1:_LOOK]) if bytes(text[:_LOOK]).strip(b"[] \t\r\n") else b"\n"
    tail = (end := bytes(text[-_LOOK:-1]))[len(end.rstrip()) :]
    return b"[%s%s%s]" % (lead, (b"," + lead).join(items), tail) if items else b"[]"


def as_utf8(data: bytes) -> memoryview:
    """A file's text, without the space round it."""
    import webencodings

    if not data.isascii():
        data = webencodings.decode(data, "utf-8")[0].encode()
    return memoryview(data)[_without_space(data)]


def _without_space(data: bytes) -> slice:
    head, tail = data[:_LOOK], data[-_LOOK:]
    return slice(len(head) - len(head.lstrip()), len(data) - len(tail) + len(tail.rstrip()))


def spelled_like(data: bytes, pieces: Iterable[bytes | memoryview], path: Path) -> bytes:
    """What was made of `as_utf8(data)`, with that file's own encoding, line ends and space round it."""
    import webencodings

    if data.isascii() and b"\r" not in data:  # then a long text need not be copied over and over
        inner = _without_space(data)
        return b"".join([data[: inner.start], *pieces, data[inner.stop :]])
    try:
        old, encoding = webencodings.decode(data, "utf-8", "strict")
    except UnicodeError:
        raise CavegenError(f"{path} is not UTF-8, so its text cannot be kept. Save it again from its editor.") from None
    new = b"".join(pieces).decode()
    if "\r\n" in old:
        new = re.sub("\r?\n", "\r\n", new)
    text = old[: len(old) - len(old.lstrip())] + new + old[len(old.rstrip()) :]
    mark = data[: len(data) - len(webencodings.encode(old, encoding))]
    return mark + bytes(webencodings.encode(text, encoding))


def relinked(link: str, old: Path, new: Path) -> str:
    """A relative path from the file `old`, for its copy `new`. It only changes if it would else lead nowhere."""
    target = os.path.join(os.path.realpath(old.parent), link)  # noqa: PTH118
    if not link or not os.path.exists(target) or os.path.exists(new.parent / link):  # noqa: PTH110 - never raises
        return link
    folder = Path(os.path.realpath(new.parent))
    return Path(os.path.relpath(target, folder) if Path(target).drive == folder.drive else target).as_posix()
