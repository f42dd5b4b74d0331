"""The user's own art, as a recipe names it."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from cavegen.core.errors import CavegenError, check_choice, unknown
from cavegen.core.files import as_path, explaining, note_input
from cavegen.model.fields import EVERY_MODE, Field, Part

_Whole = Literal[
    "blob", "corner", "dual-grid", "godot-minimal", "tilesetter-blob", "tilesetter-wang", "nine-and-four", "gamemaker",
    "rpg-maker", "rpg-maker-a2", "rpg-maker-a4", "wall-floor", "floor-wall", "plain",
]  # fmt: skip
_Block = Literal[
    "rpg-maker-a2:1", "rpg-maker-a2:2", "rpg-maker-a2:3", "rpg-maker-a2:4", "rpg-maker-a2:5", "rpg-maker-a2:6",
    "rpg-maker-a2:7", "rpg-maker-a2:8", "rpg-maker-a2:9", "rpg-maker-a2:10", "rpg-maker-a2:11", "rpg-maker-a2:12",
    "rpg-maker-a2:13", "rpg-maker-a2:14", "rpg-maker-a2:15", "rpg-maker-a2:16", "rpg-maker-a2:17", "rpg-maker-a2:18",
    "rpg-maker-a2:19", "rpg-maker-a2:20", "rpg-maker-a2:21", "rpg-maker-a2:22", "rpg-maker-a2:23", "rpg-maker-a2:24",
    "rpg-maker-a2:25", "rpg-maker-a2:26", "rpg-maker-a2:27", "rpg-maker-a2:28", "rpg-maker-a2:29", "rpg-maker-a2:30",
    "rpg-maker-a2:31", "rpg-maker-a2:32", "rpg-maker-a4:1", "rpg-maker-a4:2", "rpg-maker-a4:3", "rpg-maker-a4:4",
    "rpg-maker-a4:5", "rpg-maker-a4:6", "rpg-maker-a4:7", "rpg-maker-a4:8", "rpg-maker-a4:9", "rpg-maker-a4:10",
    "rpg-maker-a4:11", "rpg-maker-a4:12", "rpg-maker-a4:13", "rpg-maker-a4:14", "rpg-maker-a4:15", "rpg-maker-a4:16",
    "rpg-maker-a4:17", "rpg-maker-a4:18", "rpg-maker-a4:19", "rpg-maker-a4:20", "rpg-maker-a4:21", "rpg-maker-a4:22",
    "rpg-maker-a4:23", "rpg-maker-a4:24",
]  # fmt: skip
SheetLayout = Literal[_Whole, _Block]
LAYOUTS: tuple[SheetLayout, ...] = get_args(_Whole)
# These hold so many terrains each: "rpg-maker-a2:5" takes the fifth.
BLOCKS = Counter(block.partition(":")[0] for block in get_args(_Block))
_ALWAYS_KNOWN = ("rock", "floor", "bridge", "ladder", "platform")


def as_layout(value: object) -> str:
    """The one spelling of a layout's name."""
    text = re.sub(r"[\s_]+", "-", value.strip().lower()) if isinstance(value, str) else ""
    name, colon, block = text.partition(":")
    if name not in LAYOUTS:
        raise unknown("layout", value, LAYOUTS)
    if colon and text not in get_args(_Block):
        cure = (
            f"Its blocks count from 1 to {BLOCKS[name]}" if name in BLOCKS else "It holds one terrain: drop the number"
        )
        raise CavegenError(f"The layout {name} has no block {block!r}. {cure}.")
    return text


def _as_file(value: Any) -> str:
    return os.path.abspath(as_path(value))  # noqa: PTH100 - a recipe must mean the same in any working folder


class ArtFile(Part, frozen=True, kw_only=True):
    """A sheet of tiles, and what it draws."""

    name: Annotated[str, Field("The terrain or biome that it draws, or rock.", modes=EVERY_MODE)] = "rock"
    file: Annotated[str, Field("An image or a Tiled .tsx.", modes=EVERY_MODE, metavar="PATH", tidy=_as_file)]
    layout: Annotated[str | None, Field("How an image's tiles lie.", modes=EVERY_MODE, tidy=as_layout)] = None


def check_art(art: Sequence[ArtFile], places: Iterable[str]) -> None:
    """Refuse art for no terrain or biome, or that is not there. No command will then write over its files."""
    names, known = [each.name for each in art], dict.fromkeys([*_ALWAYS_KNOWN, *places])
    for each in art:
        check_choice("terrain or biome for art", each.name, known)
        if names.count(each.name) > 1:
            raise CavegenError(f"The art for {each.name} is given twice. Keep one, or give the other a `name`.")
        with explaining("read", each.file):
            Path(each.file).stat()
        note_input(each.file)


def art_tables(given: object, folder: Path) -> object:
    """A recipe's `art` as a list of tables, with its files in `folder`. It may be one file, or a file for each name."""
    if isinstance(given, str | os.PathLike):
        given = {"rock": given}
    if isinstance(given, Mapping):
        entries = {given.get("name", "rock"): given} if "file" in given else given
        given = [
            {"name": name, **(each if isinstance(each, Mapping) else {"file": each})} for name, each in entries.items()
        ]
    if not isinstance(given, list | tuple):
        return given
    return [
        {**each, "file": folder / as_path(each["file"])} if isinstance(each, Mapping) and "file" in each else each
        for each in given
    ]
