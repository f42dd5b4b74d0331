"""One table from a format's name to its reader and writer. A format's module is imported when first used."""

import os
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

from cavegen.core.errors import CavegenError, unknown
from cavegen.core.files import Output, PathLike, as_path, note_input, put, read_bytes, release_input
from cavegen.core.seals import resealed, sealed

if TYPE_CHECKING:
    from cavegen.formats.options import LoadOptions, SaveOptions
    from cavegen.formats.sources import SourceMap
    from cavegen.model.draft import Draft


class Format(NamedTuple):
    """A format's module, the names of its functions, and the maps that it can hold."""

    module: str
    reader: str | None = "read"
    writer: str | None = "write"
    dimensions: tuple[int, ...] = (2,)
    heeds: tuple[str, ...] = ("wall", "floor")  # the options that its reader takes
    is_picture: bool = False  # a picture is always sealed; a tilemap's writer knows whether its file is wholly ours
    walls_only: bool = False  # whether it stores nothing but wall and floor
    takes_into: bool = False  # whether its module has a `write_into`
    module_in_3d: str | None = None  # if another module writes 3D caves


_IN_PIXELS = ("wall", "floor", "cell_size")
FORMATS = {
    "png": Format("png", dimensions=(2, 3), heeds=_IN_PIXELS, is_picture=True, module_in_3d="voxels.cutaway"),
    "mask-png": Format("png", writer="write_mask", heeds=_IN_PIXELS, is_picture=True, walls_only=True),
    "gif": Format("gif", reader=None, is_picture=True),
    "svg": Format("svg", reader=None, is_picture=True),
    "txt": Format("text", walls_only=True),
    "csv": Format("text", writer="write_csv", walls_only=True),
    **dict.fromkeys(("tsv", "cve", "map"), Format("text", writer=None)),
    "grid": Format("text", reader="read_grid", writer="write_grid", walls_only=True),
    **dict.fromkeys(("rle", "cells", "lif", "life"), Format("patterns", writer=None, heeds=())),
    "tiles-csv": Format("tiles_csv"),
    "json": Format("cave_json", dimensions=(2, 3)),
    "npy": Format("npy", dimensions=(2, 3), walls_only=True),
    "tmx": Format("tiled.tmx", takes_into=True),
    "tmj": Format("tiled.tmj", takes_into=True),
    "tscn": Format("godot.scene", takes_into=True),
    "ldtk": Format("ldtk.project", takes_into=True),
    "vox": Format("voxels.vox", reader=None, dimensions=(3,)),
    "glb": Format("voxels.glb", reader=None, dimensions=(3,)),
}


def read(path: PathLike, format: str | None, options: "LoadOptions") -> "Draft":
    """Read a map: see `cavegen.load`."""
    from cavegen.formats.loading import finished

    chosen = _format(path, format, "reader")
    cave: Draft = getattr(import_module(f"cavegen.formats.{chosen.module}"), str(chosen.reader))(Path(path), options)
    note_input(path)
    release_input(path)
    return finished(cave, Path(path), options, chosen.heeds)


def outputs_of(cave: "Draft", path: PathLike, format: str | None, options: "SaveOptions") -> list[Output]:
    """The files that hold a map, its own first. Nothing is written until they are `put`."""
    chosen, path = check_writable(path, format, len(cave.grid.shape), options.into), Path(path)
    name = chosen.module
    source = cast("SourceMap | None", cave.source)
    if source and not format and path.suffix.lower() == source.path.suffix.lower() == ".json":
        name = source.format  # Tiled's maps go by that suffix too
    module = import_module(f"cavegen.formats.{name}")
    if options.into and os.path.exists(path):  # noqa: PTH110 - never raises
        own, *others = module.write_into(cave, path, options)
        return [own._replace(data=resealed(read_bytes(path, as_input=False), own.data)), *others]
    if source and source.format == name and source.can_rewrite and options == type(options)():
        own, *others = module.rewrite(cave, source, path)
        return [own._replace(data=resealed(source.files[source.path], own.data)), *others]
    own, *others = getattr(module, str(chosen.writer))(cave, path, options)
    own = own._replace(note=source.note_for(path, name)) if source else own
    return [own._replace(data=sealed(own.data)) if chosen.is_picture else own, *others]


def save(cave: "Draft", path: PathLike, format: str | None = None, **options: object) -> None:
    """Write a map: see `Cave.save`."""
    from cavegen.formats.options import SaveOptions

    put(outputs_of(cave, path, format, SaveOptions.of(options)))


def check_writable(path: PathLike, format: str | None, dimensions: int, into: bool = False) -> Format:
    """The format in which a flat or 3D map would be written. Call it early, to refuse before the work is done."""
    is_tiled = into and not format and as_path(path).suffix.lower() == ".json"
    chosen = _format(path, "tmj" if is_tiled else format, "writer")
    if into and not chosen.takes_into:
        others = ", ".join(name for name, entry in FORMATS.items() if entry.takes_into)
        raise CavegenError(f"A cave cannot be put into {path}, only into an editor's file: {others}. Write it with -o.")
    if dimensions not in chosen.dimensions:
        others = ", ".join(name for name, entry in FORMATS.items() if entry.writer and dimensions in entry.dimensions)
        raise CavegenError(f"{path} cannot hold a {dimensions}D map. Choose from: {others}.")
    return chosen._replace(module=chosen.module_in_3d) if dimensions == 3 and chosen.module_in_3d else chosen


def _format(path: PathLike, name: str | None, role: str) -> Format:
    able = [key for key, entry in FORMATS.items() if getattr(entry, role)]
    suffix = as_path(path).suffix
    if not isinstance(name, str | None):
        raise CavegenError(f"A format is a name such as 'png', not {name!r}.")
    name = (name or suffix).lower().removeprefix(".")
    if not name:
        raise CavegenError(f"{path} has no suffix to tell its format. Add one, or name a format: {', '.join(able)}.")
    if name in FORMATS and name not in able:
        if FORMATS[name].module == "patterns":
            raise CavegenError(
                f"{path} would be a pattern, which has a rule, and a map has none. "
                f"Use `cavegen life SOURCE -o {path}` or, in Python, simulate(...).save(...)."
            )
        verb = "read" if role == "reader" else "write"
        raise CavegenError(f"cavegen cannot {verb} {name} files such as {path}. It can {verb}: {', '.join(able)}.")
    if name not in able:
        raise unknown("map format", name, able)
    return FORMATS[name]
