"""How commands show a cave, save it, and report progress."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from cavegen.core.errors import CavegenError
from cavegen.core.files import is_input

if TYPE_CHECKING:
    from cavegen.cave import Cave

Result = TypeVar("Result")
SLOW_CELLS = 1 << 18  # a larger job may have to wait for the compiler


def tell(message: str) -> None:
    """Say something that is not a result."""
    click.echo(message, err=True)


def check_output_names(outputs: Sequence[str], format: str | None, inputs: Iterable[str | None] = ()) -> None:
    """Refuse outputs that would be misnamed, or would replace an input from which they could not be made again."""
    if "-" in outputs:
        raise CavegenError("-o takes a file's name, and - is none. Name a file, or drop -o to print the result.")
    if quoted := [path for path in outputs if path.startswith("'") and path.endswith("'")]:
        raise CavegenError(f"The quotes of {quoted[0]} became part of the name, as cmd.exe has it. Type double quotes.")
    if format and not outputs:
        raise CavegenError("--format says how to write a file. Add -o and the file's name.")
    if format and len({Path(path).suffix.lower() for path in outputs}) > 1:
        raise CavegenError(f"--format {format} would apply to every -o, whatever its suffix. Run the command for each.")
    for path, source in product(outputs, filter(None, inputs)):
        if _same_file(path, source):
            raise CavegenError(f"-o {path} would replace your own {source}, and lose what it holds. Name another file.")


def _same_file(one: str, other: str) -> bool:
    try:
        return Path(one).samefile(other)
    except OSError:  # a new file; the reader or the writer reports anything worse
        return False


def check_outputs(
    outputs: Sequence[str], look: dict[str, Any], dimensions: int, old_map: str | None = None, into: Sequence[str] = ()
) -> None:
    """Refuse, before any work is done, unknown formats and options, and outputs that would replace what was read.

    A recipe or a tileset would go on naming the wrong file. Only `old_map` may be replaced, and it is kept.
    """
    from cavegen.formats import check_writable
    from cavegen.formats.options import SaveOptions
    from cavegen.making.editing import drawn

    options = SaveOptions.of({name: value for name, value in look.items() if name != "format"})
    if options.tileset:
        options.art_for(drawn([[True]]))  # reads all that the tileset names
    read = (path for path in outputs if is_input(path) and not (old_map and _same_file(path, old_map)))
    check_output_names([*outputs, *into], look["format"], read)
    for path in (*outputs, *into):
        check_writable(path, look["format"], dimensions, path in into)


def deliver(cave: "Cave", outputs: Sequence[str], look: dict[str, Any], into: Sequence[str] = ()) -> None:
    """Save the cave to each output or, with none, draw it: in colour on a terminal, and as text in a pipe."""
    for path in (*outputs, *into):
        shared = path in into and os.path.exists(path)  # noqa: PTH110 - never raises
        with working(f"Writing {path}", cave.walls.size):
            cave.save(path, into=path in into, **look)
        tell(f"Put the cave into {path}" if shared else f"Wrote {path}")
    if outputs and not into:
        _tell_of_lost_aids(cave, outputs, look.get("format"))
    if outputs or into:
        return
    if cave.depth is not None:
        tell(f"This is layer {cave.depth // 2} of {cave.depth}. Save the whole cave with -o cave.png, .vox or .glb.")
        cave = type(cave)(cave.walls[cave.depth // 2], recipe=cave.recipe)
    if sys.stdout.isatty():
        from cavegen.cave import draft_of
        from cavegen.render.terminal import can_draw, draw

        if can_draw():
            if (shrink := draw(draft_of(cave), look.get("theme"))) > 1:
                tell(f"Shrunk {shrink} times to fit. Save it with -o cave.png to see every cell.")
            return
    click.echo(str(cave))


def _tell_of_lost_aids(cave: "Cave", outputs: Sequence[str], format: str | None) -> None:
    """A side view cannot be finished without its ladders and platforms, so some output should hold them."""
    from cavegen.formats import check_writable
    from cavegen.model.jump import AIDS

    aids = [f"{aid}s" for aid in AIDS if aid in cave.terrain_names and cave.mask(aid).any()]
    if aids and all(check_writable(path, format, 2).walls_only for path in outputs):
        tell(
            f"{outputs[0]} holds only wall and floor, so the {' and '.join(aids)} are not in it. Save the cave as "
            ".json or as a tilemap, or allow no aids, as in --jump 3,4,none."
        )


@contextmanager
def progress(description: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """A progress bar, on a terminal only. It yields a function that advances it by so many."""
    if not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(description), total=total)
        yield lambda done: bar.advance(task, done)


@contextmanager
def working(description: str, cells: int) -> Iterator[None]:
    """A bar that shows life during one long call on a large map."""
    with progress(description, None) if cells >= SLOW_CELLS else nullcontext():
        yield


def compute(description: str, cells: int, job: Callable[[], Result]) -> Result:
    """Run a job that writes nothing. Compiled code cannot hear Ctrl-C, so a long one runs in a thread of its own."""
    if cells < SLOW_CELLS:
        return job()
    from concurrent.futures import Future
    from threading import Thread

    from cavegen.core.kernels import unhurried
    from cavegen.core.kernels.threads import result_of

    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            with unhurried():
                outcome.set_result(job())
        except Exception as error:
            outcome.set_exception(error)

    with working(description, cells):
        Thread(target=run, daemon=True).start()
        return result_of(outcome)
