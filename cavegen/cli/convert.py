"""`cavegen convert`."""

from functools import partial
from typing import TYPE_CHECKING, Any

import click

import cavegen
from cavegen.cli.help import HeadedCommand, cave_sources
from cavegen.cli.options import (
    into_option,
    look_options,
    output_option,
    read_options,
    repair_options,
    take_look,
    take_reading,
    theme_option,
)
from cavegen.cli.output import check_outputs, compute, deliver, tell

if TYPE_CHECKING:
    from cavegen.cave import Cave
    from cavegen.model.recipe import Recipe


@click.command("convert", cls=HeadedCommand, context_settings={"allow_extra_args": True})
@click.argument("source", metavar="MAP", type=click.Path())
@output_option
@into_option
@read_options
@click.option("--repair", is_flag=True, help="Make the map playable first.")
@repair_options()
@click.option("--furnish", metavar="RECIPE", shell_complete=cave_sources, help="Add a recipe's terrain and things.")
@click.option("--seed", metavar="TEXT", help="The seed of --furnish. With none, one is drawn.")
@theme_option
@look_options()
def command(
    source: str,
    outputs: tuple[str, ...],
    into: tuple[str, ...],
    repair: bool,
    furnish: str | None,
    seed: str | None,
    **options: Any,
) -> None:
    """Save a map in another format. With no -o, draw it.

    It reads txt, csv, tsv, grid, cve, json, npy, png, tmx, tmj, tscn and ldtk, and the patterns rle, cells and lif.

    \b
    Examples:
      cavegen convert cave.json -o level.tmx
      cavegen convert my-map.png --repair --passage 3 -o playable.csv
      cavegen convert level.tmx --repair -o level.tmx
      cavegen convert my-map.txt --repair --furnish depths -o level.tmx
    """
    if extra := click.get_current_context().args:
        raise cavegen.CavegenError(f"convert reads one map. To write {extra[0]}, type -o {extra[0]}")
    reading = take_reading(options)
    look = take_look(options) | {"theme": options.pop("theme")}
    settings = {name: value for name, value in options.items() if value is not None}
    if settings and not repair:
        raise cavegen.CavegenError(f"--{next(iter(settings)).replace('_', '-')} says how to repair. Add --repair.")
    if seed is not None and furnish is None:
        raise cavegen.CavegenError("--seed says how to furnish. Add --furnish and a recipe, such as depths.")
    recipe = None if furnish is None else cavegen.Recipe.load(furnish)
    cave = cavegen.load(source, **reading)
    check_outputs(outputs, look, cave.walls.ndim, source, into)
    if repair:
        from cavegen.cave import draft_of
        from cavegen.making.repairing import repair_report

        settings.setdefault("connect", "largest" if cave.depth else "tunnel")
        before = draft_of(cave)
        cave = compute("Repairing", cave.walls.size, partial(cavegen.repair, cave, **settings))
        tell(repair_report(before, draft_of(cave)))
    deliver(_furnished(cave, recipe, seed) if recipe else cave, outputs, look, into)


def _furnished(cave: "Cave", recipe: "Recipe", seed: str | None) -> "Cave":
    from cavegen.cave import draft_of
    from cavegen.core.seeds import as_seed
    from cavegen.making.furnishing import skipped_by_furnishing

    chosen = as_seed(recipe.seed if seed is None else seed)
    done = compute("Furnishing", cave.walls.size, partial(cavegen.furnish, cave, recipe, seed=chosen))
    tell(f"Furnished with seed {chosen}.")
    if skipped := skipped_by_furnishing(recipe, draft_of(cave)):
        tell(f"Furnishing digs nothing, so it skipped: {', '.join(skipped)}.")
    return done
