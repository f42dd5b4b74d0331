"""The `cavegen` command. Each subcommand is the `command` of one module, imported only when it runs."""

import atexit
import errno
import gc
import io
import os
import sys
from functools import partial
from importlib import import_module
from itertools import pairwise
from typing import Any

import click

from cavegen import __version__
from cavegen.core.errors import CavegenError, unknown

COMMANDS = {
    "generate": "Make a cave, and draw it or save it.",
    "convert": "Save a map in another format, repaired if you like.",
    "inspect": "Measure a map.",
    "presets": "List the presets, or print one to copy and edit.",
    "play": "Walk through caves in the demo game.",
    "studio": "Make a level with sliders and brushes, or watch a simulation.",
    "sweep": "See what one or two fields of a recipe do.",
    "tune": "Find the recipe that meets your targets.",
    "batch": "Make many caves, on every core or on a cluster.",
    "bake": "Write a region of an endless world to disk.",
    "life": "Run Life, the Gosper gun, cell division or any pattern.",
    "puzzle": "Play the sliding puzzle in the terminal.",
    "plugin": "Install cavegen into an editor.",
    "warm-up": "Compile now, so that large jobs are fast from the start.",
}
# Most objects are made by imports and stay to the end, so Python's usual 700 would search them in vain.
_OBJECTS_BETWEEN_COLLECTIONS = 10_000


class _Mistake(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)  # or Python would search them all once more as it ends
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):  # redirected, it has Windows' code page, which lacks most letters
                stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
        # On Windows click would expand ~, * and %NAME% in every argument, and so change a seed.
        return super().main(*args, **kwargs, windows_expand_args=False)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if sys.platform == "win32":  # whose shells leave a path in the home folder for the program to find
            args = [
                os.path.expanduser(word) if word.startswith(("~/", "~\\")) and "--seed" not in before else word  # noqa: PTH111
                for before, word in pairwise(["", *args])
            ]
        return super().parse_args(ctx, args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"cavegen.cli.{cmd_name.replace('-', '_')}").command if cmd_name in COMMANDS else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] == "help":
            if len(args) == 1:
                click.echo(ctx.get_help())
                ctx.exit()
            args = [*args[1:], "--help"]
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            raise unknown("command", args[0], COMMANDS)
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        from cavegen.core.files import one_command

        try:
            with one_command(partial(click.echo, err=True)):
                return super().invoke(ctx)
        except CavegenError as error:
            raise _Mistake(str(error)) from None
        except click.NoSuchOption as error:
            if error.ctx and (cure := _cure_for(error.option_name, error.ctx.command)):
                raise _Mistake(f"There is no option {error.option_name}. {cure}") from None
            raise
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EFBIG):
                raise
            sys.stdout = io.StringIO()  # or Python would try the rest again as it exits
            raise _Mistake(f"The output is cut short: {error.strerror}.") from None
        except MemoryError:
            raise _Mistake("There is not enough memory for this job. Try a smaller size.") from None
        except KeyboardInterrupt:
            click.echo("\nStopped.", err=True)
            sys.exit(130)


def _cure_for(option: str, command: click.Command) -> str | None:
    """What to type in place of an option that the Python API or the docs' wording leads people to try."""
    takes = {param.name: param.metavar or "" for param in command.params}
    if option in ("--width", "--height", "--depth") and takes.get("size") == "WIDTHxHEIGHT":
        return "Type --size WIDTHxHEIGHT, such as --size 80x50."
    if option in ("--preset", "--recipe") and "PRESET" in takes.get("source", ""):
        return f"Name it straight after the command: cavegen {command.name} NAME."
    return None


@click.group(
    "cavegen", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(__version__)
def main() -> None:
    """Procedural caves for games: always playable, very fast, and ready for your engine.

    \b
    Examples:
      cavegen generate
      cavegen generate halls --size 120x80 --seed 42 -o level.tmx -o level.png
      cavegen convert my-map.csv --repair -o playable.csv
      cavegen generate --help
    """
