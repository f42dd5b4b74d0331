"""The sections of a Godot scene or resource. One that is not changed keeps its text."""

import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from typing import Any

from cavegen.formats.godot.values import STRING, Call, External, Resource, Tiles, parsed, spelled

_LINE = re.compile(rf'[ \t]*;.*?(?:\n|$)|[^"\n]*(?:{STRING}[^"\n]*)*(?:\n|$)', re.DOTALL)
_NUMBERS = re.compile(r"([\w/]+) = (?=(Array\[)?Packed(Byte|Int32|Vector2)Array)")
_SHORT = re.compile(r'([\w/:]+) = ([\w.+-]{1,40}(?:\([\w., +-]{0,200}\))?|"[\w -]{0,40}")\n')
_NEEDS_QUOTES = re.compile("[^!#-:<>-Z^-~]")
_STRING = re.compile(STRING, re.DOTALL)
_HEADING = re.compile(r"\s*\[(\w+)(.*)\]\s*", re.DOTALL)
_FIELD = re.compile(rf'\s*(\w+)\s*=\s*({STRING}|\w*[\[(](?:{STRING}|[^"\])])*[\])]|[^\s"]+)', re.DOTALL)
_NO_VALUE = re.compile(r"\s*(;|\Z)")
_PROPERTY = re.compile(rf'\s*({STRING}|[^\s="]+)\s*=\s*', re.DOTALL)
_REFERENCE = re.compile(r'(Sub|Ext)Resource\(\s*"?([^")\s]*)')
_TILE_SETS = ("TileSet", "TileSetAtlasSource")
_LEFT_OUT = ("Vector2i(0, 0)", "Vector2i(16, 16)")  # the defaults of margins and sizes
_CHECKSUM = "metadata/_cavegen_checksum"
_ORDER = ("gd_scene", "gd_resource", "ext_resource", "sub_resource", "node", "resource")


class Section:
    """A heading with its `fields`, and the `properties` below it, all as they are spelled."""

    def __init__(self, kind: str, **fields: object) -> None:
        self.kind, self.fields = kind, {name: spelled(value) for name, value in fields.items() if value is not None}
        self.properties: dict[str, str | Tiles] = {}
        self.lines: list[str] = []  # as they were read; none if it is new
        self.changed: set[str] = set()  # the names of properties

    def field(self, name: str) -> Any:
        """What a field of the heading says, or None."""
        return parsed(self.fields[name]) if name in self.fields else None

    def get(self, name: str, otherwise: Any = None) -> Any:
        """What a property says."""
        return parsed(self.text_of(name)) if name in self.properties else otherwise

    def text_of(self, name: str) -> str:
        """How a property is spelled."""
        return value if isinstance(value := self.properties.get(name, ""), str) else spelled(value)

    def set(self, name: str, value: object) -> None:
        """Give a property any value but a resource, or with None take it away."""
        new = value if value is None or isinstance(value, Tiles) else spelled(value)
        if isinstance(new, Tiles) or self.properties.get(name) != new:
            self.changed.add(name)
        if new is None:
            self.properties.pop(name, None)
        else:
            self.properties[name] = new

    def checksum(self) -> int:
        """A digest of a tile set's values, less all that Godot changes when it merely saves them."""
        values = (
            f"{name}={text}".replace("/polygon_0", "")
            for name in self.properties
            if name != _CHECKSUM and (text := self.text_of(name)) not in _LEFT_OUT
        )
        return zlib.crc32(_REFERENCE.sub("", "".join(sorted(values))).encode())

    def references(self) -> Iterator[tuple[str, str]]:
        """The kind and id of each resource that it uses."""
        for text in (*self.fields.values(), *self.properties.values()):
            if isinstance(text, str) and not text.startswith(("Packed", "Array[Packed")) and "Resource(" in text:
                yield from ((f"{kind.lower()}_resource", name) for kind, name in _REFERENCE.findall(text))

    def pieces(self) -> Iterator[bytes]:
        """Its text, with the empty line that follows it."""
        if self.lines and not self.changed:
            yield "".join(self.lines).encode()
            return
        yield f"[{' '.join([self.kind, *(f'{name}={text}' for name, text in self.fields.items())])}]\n".encode()
        for name, value in self.properties.items():
            yield f"{spelled(name) if _NEEDS_QUOTES.search(name) else name} = ".encode()
            yield from value.pieces() if isinstance(value, Tiles) else [value.encode()]
            yield b"\n"
        yield "".join(["\n", *(line for line in self.lines if line.lstrip().startswith(";"))]).encode()


class Document:
    """A `.tscn` or `.tres` file."""

    def __init__(self, sections: Iterable[Section], preamble: str = "", ending: str = "") -> None:
        self.sections, self._preamble, self._ending = [*sections], preamble, ending
        self.resources = {(each.kind, str(each.field("id"))): each for each in self.sections if "id" in each.fields}
        self._used = self._in_use()
        self._stored: dict[int, tuple[Resource, Call]] = {}  # each is held, so that its id stays its own

    @classmethod
    def parse(cls, text: str) -> "Document":
        """Take a text apart. Raises `ValueError` if it is damaged."""
        sections = [Section("")]
        for line in _statements(text.replace("\r\n", "\n") if "\r" in text else text):
            if isinstance(line, tuple):
                sections[-1].properties[line[0]] = line[1]
                sections[-1].lines += [f"{line[0]} = ", line[1], "\n"]
                continue
            if heading := _HEADING.fullmatch(line):
                sections.append(Section(heading[1]))
                place = 0
                while field := _FIELD.match(heading[2], place):
                    sections[-1].fields[field[1]], place = field[2], field.end()
            elif not _NO_VALUE.match(line):
                if not (named := _PROPERTY.match(line)):
                    raise ValueError(f"the line {line.strip()[:40]!r} means nothing")
                name = parsed(named[1]) if named[1].startswith('"') else named[1]
                sections[-1].properties[name] = line[named.end() :].rstrip()
            sections[-1].lines.append(line)
        if not sections[1:] or sections[1].kind not in _ORDER[:2]:
            raise ValueError("it does not start with [gd_scene]")
        last, ending = sections[-1].lines, ""
        while _NO_VALUE.match(last[-1]) and last[-2].endswith("\n"):  # a seal stays at the end
            ending = last.pop() + ending
        last.append("\n" if last[-1].endswith("\n") else "\n\n")
        return cls(sections[1:], "".join(sections[0].lines), ending.lstrip())

    def resource(self, reference: object) -> Section | None:
        """The section that a `SubResource` or an `ExtResource` names."""
        if not isinstance(reference, Call) or not reference.arguments:
            return None
        return self.resources.get((f"{reference.name[:3].lower()}_resource", str(reference.arguments[0])))

    def fill(self, section: Section, properties: Mapping[str, object]) -> Section:
        """Set a section's properties, and store the resources among them."""
        for name, value in properties.items():
            section.set(name, self.stored(value))
        return section

    def stored(self, value: object) -> object:
        """A value as it can be spelled: a resource is added, unless it is there, and referred to."""
        if not isinstance(value, Resource | External):
            return value
        if isinstance(value, External):
            return self._link(value)
        if id(value) not in self._stored:
            self._stored[id(value)] = value, self._embed(value)
        return self._stored[id(value)][1]

    def drops_edited_tiles(self) -> bool:
        """Whether it no longer uses a tile set that is not as cavegen wrote it."""
        dropped = (each for each in self._unused() if each.kind == "sub_resource" and each.field("type") in _TILE_SETS)
        return any(each.get(_CHECKSUM) != each.checksum() for each in dropped)

    def pieces(self) -> Iterator[bytes]:
        """Its text, without the resources that it once used and now does not."""
        unused = self._unused()
        kept = [each for each in self.sections if each not in unused]
        kept.sort(key=lambda each: _ORDER.index(each.kind) if each.kind in _ORDER else len(_ORDER))
        header = kept[0]
        if header.field("format") == 3 and any("tile_map_data" in each.changed for each in kept):
            header.fields["format"] = "4"  # which spells bytes as base64
            header.changed.add("format")
        yield self._preamble.encode()
        for section in kept:
            yield from section.pieces()
        yield self._ending.encode()

    def _link(self, file: External) -> Call:
        links = (each for each in self.resources.values() if each.kind == "ext_resource")
        section = next((each for each in links if each.field("path") == file.path), None)
        stem = "image" if file.type == "Texture2D" else "scene"
        section = section or self._add(Section("ext_resource", type=file.type, path=file.path), stem)
        return Call("ExtResource", (section.field("id"),))

    def _embed(self, resource: Resource) -> Call:
        section = self.fill(Section("sub_resource", type=resource.type), resource.properties)
        if resource.type in _TILE_SETS:
            section.set(_CHECKSUM, section.checksum())
        twins = (each for (_, name), each in self.resources.items() if name.startswith(resource.id))
        twin = next((each for each in twins if each.properties == section.properties), None)
        return Call("SubResource", ((twin or self._add(section, resource.id)).field("id"),))

    def _add(self, section: Section, stem: str) -> Section:
        names = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
        name = next(name for name in names if (section.kind, name) not in self.resources)
        self.resources[section.kind, name], section.fields["id"] = section, spelled(name)
        self.sections.append(section)
        return section

    def _unused(self) -> set[Section]:
        return {self.resources[key] for key in self._used - self._in_use() if key in self.resources}

    def _in_use(self) -> set[tuple[str, str]]:
        waiting = [key for each in self.sections if "id" not in each.fields for key in each.references()]
        used = set()
        while waiting:
            if (key := waiting.pop()) not in used:
                used.add(key)
                waiting += self.resources[key].references() if key in self.resources else ()
        return used


def _statements(text: str) -> Iterator[str | tuple[str, str]]:
    """The lines, but a value that runs over several is one. A list of numbers may be huge, so it is split at once."""
    start = place = depth = 0
    while place < len(text):
        if not depth and (short := _SHORT.match(text, place)):  # as are the thousands of lines of a tile set
            yield short[1], short[2]
            start = place = short.end()
            continue
        named = not depth and _NUMBERS.match(text, place)
        if named and (end := text.find("\n", place)) > 0 and text[end - 1] == ")":
            yield named[1], text[named.end() : end]
            start = place = end + 1
            continue
        if not (line := _LINE.match(text, place)):
            raise ValueError("a text lacks its closing quote")
        bare = "" if line[0].lstrip().startswith(";") else _STRING.sub("", line[0]) if '"' in line[0] else line[0]
        depth += sum(map(bare.count, "([{")) - sum(map(bare.count, ")]}"))
        place = line.end()
        if depth <= 0:
            yield text[start:place]
            start, depth = place, 0
    if depth:
        raise ValueError("a bracket is never closed")
