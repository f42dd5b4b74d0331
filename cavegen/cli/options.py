"""Options that several commands share. It imports nothing heavy, so that help is quick."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

import click

from cavegen.errors import CavegenError

Command = TypeVar("Command", bound=Callable[..., Any])
LOOK_NAMES = ("format", "tile_size", "tiling", "tileset", "smooth")


def _group(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


repair_options = _group(
    click.option("--connect", metavar="tunnel|largest|none", help="How to make the cave one piece."),
    click.option("--passage", type=int, help="The width, in cells, of a body that reaches all floor."),
    click.option("--border", type=int, help="How many outer cells are wall."),
    click.option("--min-region", type=int, help="Pockets of fewer floor cells are filled, not joined."),
    click.option("--extra-tunnels", type=int, help="How many more tunnels to dig, to make loops."),
)
theme_option = click.option("--theme", help="The art: stone, moss, ice, lava, sand, crystal or islands.")
recipe_options = _group(
    click.option("--size", metavar="WIDTHxHEIGHT", help="In cells. Add xDEPTH for 3D."),
    click.option("--seed", help="A whole number or any text. With none, one is drawn."),
    click.option("--fill", metavar="CHANCE", help="The chance that a cell starts as wall: 0.45 or 45%."),
    click.option("--birth-limit", type=int, help="Floor becomes wall with at least this many wall neighbours."),
    click.option("--death-limit", type=int, help="Wall stays with at least this many wall neighbours."),
    click.option("--steps", type=int, help="How many times the rule is applied."),
    click.option("--rule", help="A rule such as B5678/S45678, in place of the limits."),
    click.option("--edges", metavar="alive|dead|wrap", help="What lies outside the map."),
    repair_options,
    click.option("--sketch", type=click.Path(), help="A .txt or .png that pins cells to wall or floor."),
    click.option("--entrances", metavar="SIDES", help="Openings in the border, such as left,right."),
    theme_option,
    click.option("--set", "settings", multiple=True, metavar="FIELD=VALUE", help="Any other field: noise.scale=30."),
)
look_options = _group(
    click.option("--format", help="The format to write, if not the suffix's: tiles-csv, mask-png, ..."),
    click.option("--tile-size", type=int, help="Pixels a cell, in pictures and tilemaps."),
    click.option("--tiling", metavar="blob|corner", help="47-tile blob art, or 16-tile corner art."),
    click.option("--tileset", type=click.Path(), help="Your own tiles: a Tiled .tsx with a wang set, or an image."),
    click.option("--smooth", type=int, help="How many times to round an .svg or a .glb."),
)
output_option = click.option(
    "-o", "--output", "outputs", multiple=True, type=click.Path(), help="A file to write. Repeat it for several."
)
layer_option = click.option("--layer", help="The layer of a tilemap that holds the walls.")


def preset_names(ctx: click.Context, param: click.Parameter, typed: str) -> list[Any]:
    """Shell completion for a preset or a file."""
    from click.shell_completion import CompletionItem

    from cavegen.presets import cave_presets

    return [name for name in cave_presets() if name.startswith(typed)] or [CompletionItem(typed, type="file")]


def parse_size(text: str) -> dict[str, int]:
    """The fields `width`, `height` and perhaps `depth` of a size typed WIDTHxHEIGHT."""
    sides = re.split(r"\s*[xX\u00d7*,]\s*", text.strip())
    if len(sides) not in (2, 3) or not all(re.fullmatch("[0-9]{1,18}", side) for side in sides):
        raise CavegenError(f"Cannot read the size {text!r}. Type WIDTHxHEIGHT, such as 80x50.")
    return dict(zip(("width", "height", "depth"), map(int, sides), strict=False))


def parse_value(text: str) -> Any:
    """A typed value as TOML reads it, or else as text. `none` unsets a field."""
    import msgspec.toml

    try:
        return None if text.lower() == "none" else msgspec.toml.decode(f"value = {text}")["value"]
    except (msgspec.DecodeError, ValueError):
        return text


def take_look(options: dict[str, Any]) -> dict[str, Any]:
    """Remove the values of `look_options` from a command's options, as keywords for `Cave.save`."""
    return {name: options.pop(name) for name in LOOK_NAMES}


def overrides_of(options: dict[str, Any]) -> dict[str, Any]:
    """The values of `recipe_options` that were given, as keywords for `generate` or `Recipe.load`."""
    overrides = {name: value for name, value in options.items() if value is not None}
    if size := overrides.pop("size", None):
        overrides |= parse_size(size)
    if "entrances" in overrides:
        overrides["entrances"] = re.findall(r"[^\s,]+", overrides["entrances"].lower())
    for setting in overrides.pop("settings", ()):
        name, equals, value = setting.partition("=")
        if not equals:
            raise CavegenError(f"Cannot read --set {setting}. Type FIELD=VALUE, such as noise.scale=30.")
        name = name.strip().replace("-", "_")
        overrides[name] = value.strip() if name == "connect" else parse_value(value.strip())
    return overrides
