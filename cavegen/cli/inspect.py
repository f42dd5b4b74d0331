"""`cavegen inspect`."""

import json
from typing import Any

import click

import cavegen
from cavegen.cli.options import layer_option


@click.command("inspect")
@click.argument("source", metavar="MAP", type=click.Path())
@layer_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with the whole recipe.")
def command(source: str, layer: str | None, as_json: bool) -> None:
    """Measure a map.

    \b
    Examples:
      cavegen inspect level.tmx
      cavegen inspect my-map.csv --json
    """
    from cavegen.recipe_io import recipe_fields

    cave = cavegen.load(source, layer=layer)
    facts: dict[str, Any] = {
        **dict(zip(("width", "height", "depth"), reversed(cave.walls.shape), strict=False)),
        "seed": None if cave.seed is None else str(cave.seed),
        "passage": cave.passage,
        "spawn": cave.spawn if cave.has_room else None,
        "exit": cave.exit if cave.has_room else None,
        **cave.metrics.as_dict(),
    }
    if as_json:
        click.echo(json.dumps(facts | {"recipe": cave.recipe and recipe_fields(cave.recipe)}))
        return
    for name, value in facts.items():
        if value is not None:
            click.echo(f"{name:<12}{f'{value:.3f}' if isinstance(value, float) else value}")
