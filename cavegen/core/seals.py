"""Tells cavegen's own untouched output from what a person has made or changed, with no file beside it.

A *seal* is a checksum of all the bytes before it. It is the last thing in a file, in a place that readers pass over:
a comment, a key or a chunk. Any edit breaks it, and an editor that saves the file drops it.
"""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

if TYPE_CHECKING:
    from PIL import Image

CAVE_CHUNK = b"caVe"  # where a picture carries its cave
_TAIL = 128  # bytes: room for any seal and what closes the file
_BLOCK = 1 << 22
_MARK = b"cavegen output %08x"
_RECORD_LINE = re.compile(rb"(?m)^.*\brepair_counts\b.*$")


def _png_chunk(name: bytes, content: bytes) -> bytes:
    return len(content).to_bytes(4, "big") + name + content + zlib.crc32(name + content).to_bytes(4, "big")


_PNG_END = _png_chunk(b"IEND", b"")


class _Kind(NamedTuple):
    """How a kind of file starts, what closes it, and what closes it once it is sealed."""

    start: bytes
    closing: bytes
    ending: Callable[[bytes], bytes]
    is_text: bool = True


_KINDS = (
    _Kind(b"\x89PNG", _PNG_END, lambda mark: _png_chunk(b"caVS", mark) + _PNG_END, is_text=False),
    _Kind(b"GIF8", b";", lambda mark: b"!\xfe%c%s\0;" % (len(mark), mark), is_text=False),
    _Kind(b"%PDF", b"", lambda mark: b"%% %s\n%%%%EOF\n" % mark, is_text=False),
    _Kind(b"<", b"", lambda mark: b"<!-- %s -->\n" % mark),
    _Kind(b"{", b"}\n", lambda mark: b', "seal": "%s"}\n' % mark),
    _Kind(b"[gd_", b"", lambda mark: b"; %s\n" % mark),
)


def sealed(pieces: Iterable[bytes | memoryview]) -> Iterator[bytes | memoryview]:
    """The stream of a file that is wholly cavegen's, with a seal if its kind has a place for one."""
    start, waiting, length, checksum = b"", list[bytes | memoryview](), 0, 0
    for piece in pieces:
        waiting.append(piece)
        if (length := length + len(piece)) > _BLOCK >> 6:
            held = b"".join(waiting)
            yield (done := memoryview(held)[:-_TAIL])
            start, waiting, length, checksum = start or held[:_TAIL], [held[-_TAIL:]], 0, zlib.crc32(done, checksum)
    held = b"".join(waiting)
    if (kind := _kind_of(start or held)) and held.endswith(kind.closing):
        held = held.removesuffix(kind.closing)
        held += kind.ending(_MARK % zlib.crc32(held, checksum))
    yield held


def is_untouched(path: Path) -> bool:
    """Whether a file is as cavegen wrote it."""
    with path.open("rb") as file:
        if is_sealed(file):
            return True
        file.seek(max(0, file.seek(0, 2) - len(_PNG_END)))
        return file.read() == _PNG_END and _shows_its_cave(path)


def is_sealed(file: BinaryIO) -> bool:
    """Whether a file's seal is whole. Line ends do not count, since git may have changed them."""
    if not (kind := _kind_of(file.read(_TAIL))):
        return False
    file.seek(0)
    held, checksum = b"", 0
    while block := file.read(_BLOCK):
        held += block.replace(b"\r", b"") if kind.is_text else block
        held, checksum = held[-_TAIL:], zlib.crc32(memoryview(held)[:-_TAIL], checksum)
    body = held[: -len(kind.ending(_MARK % 0))]
    return held == body + kind.ending(_MARK % zlib.crc32(body, checksum))


def resealed(old: bytes, pieces: Iterable[bytes | memoryview]) -> Iterable[bytes | memoryview]:
    """A file's text after cavegen has changed it. If it was wholly cavegen's before, it still is."""
    new, kind = b"".join(pieces), _kind_of(old)
    if (
        kind
        and new.endswith(ending := old[-len(kind.ending(_MARK % 0)) :])
        and b"\r" not in ending
        and is_sealed(BytesIO(old))
    ):
        return sealed([memoryview(new)[: -len(ending)], kind.closing])
    return [new]


def adds_nothing(old: Path, new: Path) -> bool:
    """Whether the new file holds all that the old one does. Release 0.1.0 wrote no seals, and a shorter record."""
    size = old.stat().st_size
    if _is_bare_copy(old, new):
        return True
    if not size or not 0 <= new.stat().st_size - size <= _BLOCK:
        return not size
    before, after = old.read_bytes(), new.read_bytes()
    if before == after or not (kind := _kind_of(before)):
        return before == after
    after = after[: -len(kind.ending(_MARK % 0))] + kind.closing
    if kind.is_text and re.search(rb'version(&quot;|\\?"):1,', before):
        before, after = (_RECORD_LINE.sub(b"", text) for text in (before, after))
    return before == after


def _is_bare_copy(old: Path, new: Path) -> bool:
    """Whether a PNG holds only pixels, and the new one's. Each system's Pillow packs them into different bytes."""
    with old.open("rb") as file:
        if file.read(4) != b"\x89PNG":
            return False
    from PIL.PngImagePlugin import PngImageFile

    try:
        with PngImageFile(old) as before, PngImageFile(new) as after:
            if (before.size, before.mode) != (after.size, after.mode):
                return False
            same = before.tobytes() == after.tobytes() and before.getpalette() == after.getpalette()
            return same and not (before.info or before.private_chunks)
    except Exception:  # Pillow's decoders raise all kinds
        return False


def pixel_checksum(image: "Image.Image") -> int:
    """Of what a picture shows, however it is encoded."""
    checksum, rows = image.width, max(1, _BLOCK // image.width)
    for top in range(0, image.height, rows):
        band = image.crop((0, top, image.width, min(top + rows, image.height)))
        checksum = zlib.crc32(band.convert("RGBA").tobytes(), checksum)
    return checksum


def _kind_of(start: bytes) -> _Kind | None:
    return next((kind for kind in _KINDS if start.startswith(kind.start)), None)


def _shows_its_cave(path: Path) -> bool:
    """A picture with no seal still has, beside its cave, the checksum of its pixels."""
    from PIL.PngImagePlugin import PngImageFile

    try:
        with PngImageFile(path) as image:
            (name, content, *_), *others = image.private_chunks
            plain = name == CAVE_CHUNK and not others and not image.text
            return plain and content[13:17] == pixel_checksum(image).to_bytes(4, "big")
    except Exception:  # Pillow's decoders raise all kinds
        return False
