"""The same recipe, size and seed give the same map, everywhere and always."""

import hashlib
import json
import os
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import cavegen
from cavegen import CavegenError

ODD_SEEDS = [0, 256, -1, 1000000, 2**64, 2**200, "deep mine"]
PINNED = Path(__file__).with_name("pinned_maps.json")


def digest(cave):
    marks = repr((cave.spawn, cave.exit, [tuple(thing) for thing in cave.things]))
    return hashlib.sha256(cave.walls.tobytes() + marks.encode()).hexdigest()[:16]


def digests():
    cases = {name: (name, {}) for name in cavegen.cave_presets() if name != "caverns-3d"} | {
        "3d": ("caverns-3d", {"width": 30, "height": 24, "depth": 20, "fill": 0.53}),
        "wrap": ("tunnels", {"edges": "wrap", "passage": 3}),
        "fragments": ("classic", {"width": 260, "height": 200, "fill": 0.56}),
        # Regions reach the main one in mid-run here. A search that went on from there would flood all the rock.
        "specks": ("classic", {"width": 300, "height": 300, "fill": 0.5, "steps": 0, "passage": 1, "min_region": 1}),
        "sketch": ("cavern", {"sketch": "S?#?\n??#E\n????", "entrances": ["top"], "rooms": [{"plan": "#..#\n...."}]}),
    }
    found = {name: digest(cavegen.generate(preset, seed=42, **fields)) for name, (preset, fields) in cases.items()}
    window = cavegen.World("strata", seed=42, gradient=None).window(-(2**40) - 30, 10, 60, 50)
    return found | {"world": hashlib.sha256(window.tobytes()).hexdigest()[:16]}


@pytest.mark.parametrize("mode", ["plain", "compiled"])
def test_maps_are_as_pinned(mode):
    """A change here changes users' maps. If it is meant, run this file, and say so in the changelog."""
    with cavegen.kernel_mode(mode):
        assert digests() == json.loads(PINNED.read_text())


@pytest.mark.parametrize("connect", ["tunnel", "largest"])
def test_threads_do_not_change_a_map(connect, monkeypatch):
    found = set()
    for threads in "125":
        monkeypatch.setenv("CAVEGEN_THREADS", threads)
        found.add(digest(cavegen.generate("classic", width=2100, height=2999, connect=connect, seed=1)))
    assert len(found) == 1


def test_any_seed_gives_its_own_noisy_map():
    first, second = ([digest(cavegen.generate(noise={}, seed=seed)) for seed in ODD_SEEDS] for _ in "12")
    assert first == second
    assert len(set(first)) == len(ODD_SEEDS)


@pytest.mark.parametrize("seed", [*ODD_SEEDS, "007", "", "-0", 10**5000], ids=range(11))
def test_a_seed_survives_a_file(seed, tmp_path):
    cave = cavegen.generate(seed=seed)
    cave.save(tmp_path / "cave.json")
    loaded = cavegen.load(tmp_path / "cave.json")
    assert digest(cavegen.generate(loaded.recipe, seed=loaded.seed)) == digest(cave)


def test_no_global_state_is_read_or_changed():
    expected = digest(cavegen.generate(seed=42))
    random.seed(1)
    np.random.seed(1)
    before = random.getstate(), np.random.get_state()[1].tolist()
    cavegen.generate("grotto").things  # noqa: B018
    assert before == (random.getstate(), np.random.get_state()[1].tolist())
    assert digest(cavegen.generate(seed="42")) == digest(cavegen.generate(seed=np.int64(42))) == expected


def test_other_processes_agree():
    cave = cavegen.generate(seed="deep mine")
    code = "import cavegen; cave = cavegen.generate(seed='deep mine'); print(cave, cave.spawn, cave.exit)"
    for salt in "12":
        printed = subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": salt})
        assert printed.decode().split() == f"{cave} {cave.spawn} {cave.exit}".split()


def test_a_drawn_seed_is_reported():
    cave = cavegen.generate()
    assert digest(cavegen.generate(seed=cave.seed)) == digest(cave)
    assert len({cavegen.generate(width=9, height=9).seed for _ in range(4)}) > 1


@pytest.mark.parametrize("seed", [1.5, True, b"x", [1], "\ud800"])
def test_other_seeds_are_refused(seed):
    with pytest.raises(CavegenError, match="seed"):
        cavegen.generate(seed=seed)


if __name__ == "__main__":
    PINNED.write_text(json.dumps(digests(), indent=2) + "\n")
