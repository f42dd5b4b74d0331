"""Decides what a source is: a recipe to edit, or a simulation to watch."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import cavegen
from cavegen import CavegenError
from demo_game.studio import drafts
from demo_game.studio.culture import Culture
from demo_game.studio.document import Document

Work = Document | Culture


def open_work(source: str | Path, life: bool = False, /, **overrides: Any) -> Work:
    """The work in a preset or a file. A TOML file that could be either kind is a recipe, unless `life` is set."""
    name, suffix = str(source), Path(source).suffix.lower()
    if life or name.lower() in cavegen.life_presets() or suffix not in ("", ".toml"):
        return Culture(name, **overrides)
    try:
        cavegen.Recipe.load(name)
    except CavegenError as error:
        if not suffix:
            raise CavegenError(f"{error} Simulations: {', '.join(cavegen.life_presets())}.") from None
        with suppress(CavegenError):
            return Culture(name, **overrides)
        raise CavegenError(f"{error} If it is meant as a simulation, add --life.") from None
    return Document(name, **overrides)


def resume() -> tuple[Work, str]:
    """The work last left unsaved, or else a new cave, and what to tell the user about it."""
    earlier = drafts.drafts()
    try:
        return (open_work(earlier[0]), "This is the work that you left unsaved.") if earlier else (Document(), "")
    except CavegenError as error:
        return Document(), f"Your unsaved work could not be opened, and is left as it is. {error}"
