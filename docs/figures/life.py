"""Draws the pictures of life.md and division.md."""

from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

import cavegen
from cavegen.render.life import NEWBORN, OUTSIDE, PALETTE, READY, YOUNGEST, picture

IMAGES = Path(__file__).resolve().parent.parent / "images"
FONT, INK = ImageFont.load_default(15), (200, 208, 224)
GAP, LINE = 8, 26
LEGEND = {"newborn": NEWBORN, "young": YOUNGEST, "old": len(PALETTE) - 1, "ready to divide": READY}


def panel(name, generation, width, height, scale):
    simulation = cavegen.simulate(name, seed=7)
    simulation.step(generation)
    box = simulation.box
    return picture(
        simulation.shades(box.x + (box.width - width) // 2, box.y + (box.height - height) // 2, width, height), scale
    )


def sheet(path, panels, legend):
    """Captioned pictures of one size in a row."""
    width, height = next(iter(panels.values())).size
    image = Image.new("RGB", (len(panels) * (width + GAP) + GAP, GAP + height + LINE * (1 + legend)), PALETTE[OUTSIDE])
    draw = ImageDraw.Draw(image)
    for index, (caption, cells) in enumerate(panels.items()):
        left = GAP + index * (width + GAP)
        image.paste(cells, (left, GAP))
        draw.text((left + width // 2, GAP + height + LINE // 2), caption, INK, FONT, "mm")
    left, middle = image.width // 2 - 190, image.height - LINE // 2 - 2
    for name, shade in LEGEND.items() if legend else ():
        draw.rectangle((left, middle - 5, left + 10, middle + 5), PALETTE[shade])
        draw.text((left + 16, middle), name, INK, FONT, "lm")
        left += 40 + FONT.getlength(name)
    image.save(IMAGES / path, optimize=True)


def main():
    gun = cavegen.simulate("gosper-gun")
    gun.step(300)
    gun.save(IMAGES / "life-gun.gif", steps=29, scale=9, view=(-6, -3, 66, 32))  # one period, so the loop has no seam
    small = ("glider", "spaceship", "pulsar", "r-pentomino", "acorn")
    sheet("life-presets.png", {name: panel(name, 0, 17, 17, 9) for name in small}, legend=False)
    growth = {f"generation {generation}": panel("division", generation, 56, 56, 5) for generation in (6, 80, 200)}
    sheet("division.png", growth, legend=True)
    others = {name: panel(name, 120, 80, 44, 5) for name in ("division-life", "division-b2")}
    sheet("division-rules.png", others, legend=False)


if __name__ == "__main__":
    main()
