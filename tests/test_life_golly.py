"""Golly as an outside judge: of stepping, of the files that we read, and of those that we write."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

from cavegen import CavegenError, simulate

STEPS = 24
UNSUPPORTED = "hexagonal|Generations|MAP|one-dimensional|Hensel|named table|B0|Klein|cross-|sphere|shifted|endless"


@pytest.fixture
def golly(program, tmp_path):
    def run(path, generation, rule):
        algorithm = "Larger than Life" if rule.startswith("R") else "QuickLife"
        command = [program("bgolly"), "-a", algorithm, "-q", "-q", "-m", str(generation), "-o", "golly.rle", path]
        subprocess.run(command, check=True, capture_output=True, timeout=120, cwd=tmp_path)
        # Golly crops what it writes, so on a bounded grid only the shape can be compared.
        cropped = re.sub(r"rule = .*", "", (tmp_path / "golly.rle").read_text())
        (tmp_path / "golly.rle").write_text(cropped)
        return shape(simulate(tmp_path / "golly.rle"))

    return run


def shape(simulation):
    points = simulation.points
    return points - points.min(axis=0) if len(points) else points


def test_the_collection_agrees_cell_for_cell(golly, program):
    folder = Path(program("bgolly")).resolve().parent.parent / "share/golly/Patterns"
    if not folder.is_dir():
        pytest.skip("Golly's pattern collection is not installed")
    agreed, unexplained = 0, []
    for path in sorted([*folder.rglob("*.rle"), *folder.rglob("*.lif")]):
        try:
            simulation = simulate(path)
        except CavegenError as error:
            unexplained += [] if re.search(UNSUPPORTED, str(error).removeprefix(str(path))) else [str(error)]
            continue
        if not simulation.rule.startswith("B0"):  # Golly only imitates these
            simulation.step(STEPS)
            assert np.array_equal(shape(simulation), golly(path, simulation.generation, simulation.rule)), path
            agreed += 1
    assert not unexplained
    assert agreed >= 140


@pytest.mark.parametrize(
    ("suffix", "name", "fields"),
    [
        ("rle", None, {"edges": "plane"}),
        ("rle", None, {"edges": "wrap", "rule": "B36/S23"}),
        ("rle", None, {"edges": "dead", "rule": "B2/S013V"}),
        ("rle", None, {"edges": "plane", "rule": "R5,C2,S33-57,B34-45", "fill": 0.5}),
        ("rle", None, {"edges": "wrap", "division_chance": 0}),
        ("cells", None, {"edges": "plane"}),
        ("lif", "life105", {"edges": "plane"}),
        ("lif", "life106", {"edges": "plane"}),
        ("lif", None, {"edges": "plane", "rule": "B36/S23"}),
    ],
)
def test_golly_reads_what_we_write(golly, tmp_path, suffix, name, fields):
    simulation = simulate("life", width=101, height=38, seed=9, **fields)
    simulation.step(5)
    simulation.save(tmp_path / f"ours.{suffix}", name)
    simulation.step(STEPS)
    generation = simulation.generation if suffix == "rle" else STEPS
    assert simulation.population
    assert np.array_equal(shape(simulation), golly(tmp_path / f"ours.{suffix}", generation, simulation.rule))
