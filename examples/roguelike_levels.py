"""The levels of a roguelike: one seed for the whole run, a different cave at each depth, and loot in the dead ends.

python examples/roguelike_levels.py [SEED]
"""

import sys

import cavegen

PRESETS = ["cavern", "roguebasin", "brogue"]
GLYPHS = {"gold": "$", "goblin": "g"}


def level(run: str, depth: int) -> cavegen.Cave:
    """The same run and depth always give the same level, so a saved game need not store it."""
    things = [
        cavegen.Scatter(name="gold", count=4, where="dead_end", spacing=6),
        cavegen.Scatter(name="goblin", count=2 + 2 * depth, min_distance=15, spacing=4),
    ]
    preset = PRESETS[depth % len(PRESETS)]
    return cavegen.generate(preset, width=72, height=22, passage=1, things=things, seed=f"{run}/{depth}")


def drawing(cave: cavegen.Cave) -> str:
    """The level in a roguelike's glyphs."""
    rows = [list(row) for row in str(cave).splitlines()]
    for name, x, y in cave.things:
        rows[y][x] = GLYPHS[name]
    for glyph, (x, y) in (("@", cave.spawn), (">", cave.exit)):
        rows[y][x] = glyph
    return "\n".join(map("".join, rows))


if __name__ == "__main__":
    for depth in range(3):
        cave = level(sys.argv[1] if len(sys.argv) > 1 else "42", depth)
        print(f"Depth {depth + 1}: {cave.metrics.path} steps to the stairs\n{drawing(cave)}\n")
