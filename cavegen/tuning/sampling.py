"""Measures one recipe over many seeds."""

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavegen.automaton.hashing import Seed
from cavegen.cave import Cave
from cavegen.errors import CavegenError
from cavegen.pipeline import generate
from cavegen.recipe import Recipe

Table = NDArray[np.float64]
Probe = Callable[[Cave], float]


class Samples(NamedTuple):
    """A row for each seed and a column for each probe. A seed that gave no cave has NaN, and `error` says why."""

    values: Table
    error: str | None


def probes_for(names: Sequence[str]) -> list[Probe]:
    """A probe for each metric."""
    return [attrgetter(f"metrics.{name}") for name in names]


def measure(recipe: Recipe, seeds: Sequence[Seed], probes: Sequence[Probe]) -> Samples:
    """What the probes find in the recipe's cave for each seed."""
    values, error = np.full((len(seeds), len(probes)), np.nan), None
    for row, seed in enumerate(seeds):
        try:
            cave = generate(recipe, seed=seed)
        except CavegenError as failure:
            error = str(failure)
        else:
            values[row] = [probe(cave) for probe in probes]
    return Samples(values, error)
