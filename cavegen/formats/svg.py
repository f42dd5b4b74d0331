"""SVG: the walls as outlines and as collision rectangles, with the spawn, exit and things. One unit is one cell."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from cavegen.cave import Cave
from cavegen.errors import CavegenError
from cavegen.files import writing
from cavegen.formats.options import SaveOptions
from cavegen.formats.record import dump_record
from cavegen.geometry import Points, outlines, rectangles
from cavegen.render.themes import THEMES


def write(cave: Cave, path: Path, options: SaveOptions) -> None:
    """Write one path for each piece of rock, a hidden group of rectangles, and a circle for each mark."""
    with writing(path) as file:
        file.writelines(f"{line}\n".encode() for line in _lines(cave, options))


def _lines(cave: Cave, options: SaveOptions) -> Iterator[str]:
    rock, edge, floor = (f"#{bytes(color).hex()}" for color in THEMES[options.theme or cave.theme][:3])
    width, height, size = cave.width, cave.height, options.tile_size or 16
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width * size}" height="{height * size}" '
        f'viewBox="0 0 {width} {height}">'
    )
    yield f'<metadata id="cavegen">{escape(_checked(dump_record(cave)))}</metadata>'
    yield f'<rect id="floor" width="{width}" height="{height}" fill="{floor}"/>'
    yield f'<g id="walls" fill="{rock}" stroke="{edge}" stroke-width="0.2" stroke-linejoin="round">'
    for outer, holes in outlines(cave.walls, options.smooth):
        yield f'<path d="{" ".join(map(_subpath, (outer, *holes)))}"/>'
    yield '</g>\n<g id="collision" display="none" fill="none" stroke="#ff4060" stroke-width="0.08">'
    for x, y, across, down in rectangles(cave.walls).tolist():
        yield f'<rect x="{x}" y="{y}" width="{across}" height="{down}"/>'
    yield f'</g>\n<g id="marks" stroke="{rock}" stroke-width="0.12">'
    for name, *cell in cave.things:
        circle = _circle(cave.to_pixels(cell, 1, body=False), 0.35, "#dd4458")
        yield f'<circle class="thing" data-name={quoteattr(_checked(name))} {circle}/>'
    if cave.has_room:
        for name, end, color in (("spawn", cave.spawn, "#3fd073"), ("exit", cave.exit, "#ffb02e")):
            yield f'<circle id="{name}" {_circle(cave.to_pixels(end, 1), 0.45 * cave.passage, color)}/>'
    yield "</g>\n</svg>"


def _subpath(ring: Points) -> str:
    return "M" + " ".join(["%.15g,%.15g"] * (len(ring) - 1)) % tuple(ring[:-1].ravel().tolist()) + "Z"


def _circle(centre: tuple[float, float], radius: float, color: str) -> str:
    return f'cx="{centre[0]:.15g}" cy="{centre[1]:.15g}" r="{radius:g}" fill="{color}"'


def _checked(text: str) -> str:
    if found := re.search("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", text):
        raise CavegenError(f"SVG cannot hold the character U+{ord(found[0]):04X}. Take it out of the name or seed.")
    return text
