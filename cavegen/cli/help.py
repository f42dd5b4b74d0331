"""What a command says about itself: help under headings, and shell completion."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import click

import cavegen

Completer = Callable[[click.Context, click.Parameter, str], list[Any]]


class SharedOption(click.Option):
    """An option that is listed under a heading, after the command's own."""

    def __init__(self, *args: Any, heading: str, **settings: Any) -> None:
        super().__init__(*args, **settings)
        self.heading = heading


class HeadedCommand(click.Command):
    """A command whose help shows the headings of its shared options."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """List the command's own options, and then each heading's."""
        sections: dict[str, list[tuple[str, str]]] = defaultdict(list, Options=[])
        for param in self.get_params(ctx):
            if isinstance(param, click.Option) and (row := param.get_help_record(ctx)):
                sections[param.heading if isinstance(param, SharedOption) else "Options"].append(row)
        for heading, rows in sections.items():
            with formatter.section(heading):
                formatter.write_dl(rows)


def one_of(*names: str) -> dict[str, Any]:
    """Settings that show and complete an option's values. The library checks them, and suggests the nearest."""
    return {"metavar": "|".join(names), "shell_complete": completing(lambda: names)}


def completing(names: Callable[[], Any], files: bool = False) -> Completer:
    """Shell completion for names that are looked up only when needed, or else for a file."""

    def complete(ctx: click.Context, param: click.Parameter, typed: str) -> list[Any]:
        from click.shell_completion import CompletionItem

        return [name for name in names() if name.startswith(typed)] or [CompletionItem(typed, type="file")] * files

    return complete


cave_sources = completing(lambda: cavegen.cave_presets(), files=True)
life_sources = completing(lambda: cavegen.life_presets(), files=True)
any_source = completing(lambda: cavegen.cave_presets() + cavegen.life_presets(), files=True)
