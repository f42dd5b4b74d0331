"""Life 1.06: the x and y of each live cell, one to a line."""

import re

import numpy as np

from cavegen.automaton.rules import parse_rule
from cavegen.errors import CavegenError
from cavegen.formats.patterns.notes import notes_of, with_notes
from cavegen.formats.patterns.pattern import LIFE, Pattern
from cavegen.formats.patterns.runs import Runs, check_coordinates

_POINT = re.compile(r"([-+]?[0-9]{1,30})(?:\s*[,;]\s*|\s+)([-+]?[0-9]{1,30})")


def point_in(text: str, line: int) -> tuple[int, int]:
    """The x and y on a line."""
    if not (match := _POINT.fullmatch(text)):
        raise CavegenError(f"Line {line} must give an x and a y, such as -3 12, not {text[:40]!r}.")
    x, y = int(match[1]), int(match[2])
    check_coordinates(x, y)
    return x, y


def parse(lines: list[str]) -> Pattern:
    """Read points in any order, however far apart."""
    points = [point_in(line, number) for number, line in enumerate(lines, 1) if line and not line.startswith("#")]
    runs = Runs.of(*np.array(points, np.int64).reshape(-1, 2).T)
    rules = [parse_rule(line[2:]) for line in lines if line.startswith("#R ")]  # some writers borrow this from 1.05
    return with_notes(
        Pattern(runs, rule=rules[-1] if rules else LIFE), (line[2:] for line in lines if line.startswith("#D"))
    )


def text_of(pattern: Pattern) -> str:
    """The live cells in reading order."""
    notes = "".join(f"#D {note}\n" for note in notes_of(pattern, "origin"))
    return "#Life 1.06\n" + notes + "".join(map("{} {}\n".format, *(part.tolist() for part in pattern.runs.points())))
