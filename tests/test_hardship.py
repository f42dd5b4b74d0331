"""Full disks, kills, damaged caches, read-only installs, threads and forks."""

import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import cavegen
from cavegen.formats import FORMATS

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits, signals and forks")

# Saves everything twice in each folder. The second time, the system lets no file grow past 100 bytes.
SAVE_UNDER_A_LIMIT = """
import os, resource, signal, sys, cavegen
from cavegen.formats import FORMATS

def savers(seed):
    flat, solid = cavegen.generate(seed=seed), cavegen.generate("caverns-3d", width=24, height=24, depth=24, seed=seed)
    soup = cavegen.simulate(flat.walls)
    for name, entry in FORMATS.items():
        if entry.writer:
            cave = flat if 2 in entry.dimensions else solid
            yield f"map.{name}", lambda path, cave=cave, name=name: cave.save(path, name)
    yield "recipe.toml", flat.recipe.replace(seed=seed).save
    for suffix in ("rle", "cells", "lif"):
        yield f"soup.{suffix}", soup.save

with cavegen.kernel_mode("plain"):
    for name, save in savers(1):
        for folder in ("before", "after"):
            save(f"{folder}/{name}")
    for name, save in savers(2):
        if os.fork() == 0:
            signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv[1]))
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
            try:
                save(f"after/{name}")
            except cavegen.CavegenError as error:
                os._exit(2 if "Cannot write" in str(error) else 1)
            os._exit(0)
        print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""
COMPILE_TWO_KERNELS = """
import cavegen
with cavegen.kernel_mode("compiled"):
    print(cavegen.generate(steps=0, connect="none", seed=1))
"""
EXPECTED = f"{cavegen.generate(steps=0, connect='none', seed=1)}\n"


def start(code, *arguments, cwd=None, **settings):
    environment = {name: value for name, value in (os.environ | settings).items() if value is not None}
    return subprocess.Popen(
        [sys.executable, "-c", code, *arguments], stdout=subprocess.PIPE, text=True, cwd=cwd, env=environment
    )


def output_of(process):
    output = process.communicate(timeout=600)[0]
    assert process.returncode == 0
    return output


@pytest.mark.parametrize("killed", [False, True], ids=["full disk", "killed"])
def test_a_write_that_is_cut_short_leaves_the_old_file(killed, tmp_path):
    endings = output_of(start(SAVE_UNDER_A_LIMIT, "SIG_DFL" if killed else "SIG_IGN", cwd=tmp_path)).split()
    assert set(endings) == {str(-signal.SIGXFSZ if killed else 2)}
    assert len(endings) == sum(bool(entry.writer) for entry in FORMATS.values()) + 4
    before, after = (
        {path.name: path.read_bytes() for path in (tmp_path / folder).iterdir()} for folder in ("before", "after")
    )
    assert {name: data for name, data in after.items() if not (killed and name.endswith(".part"))} == before


def test_a_write_keeps_links_and_modes(tmp_path):
    (tmp_path / "real.txt").touch(0o640)
    (tmp_path / "link.txt").symlink_to("real.txt")
    cavegen.Cave([[1, 0]]).save(tmp_path / "link.txt")
    assert (tmp_path / "real.txt").read_text() == "#.\n"
    assert (tmp_path / "real.txt").stat().st_mode & 0o777 == 0o640


def test_processes_share_a_cold_cache_and_survive_a_damaged_one(tmp_path):
    racers = [start(COMPILE_TWO_KERNELS, NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(3)]
    assert [output_of(racer) for racer in racers] == [EXPECTED] * 3
    for pattern, damage in (("*.nbc", lambda data: data[: len(data) // 2]), ("*.nbi", lambda data: b"")):
        broken = {path: damage(path.read_bytes()) for path in tmp_path.rglob(pattern)}
        assert len(broken) == 2
        for path, data in broken.items():
            path.write_bytes(data)
        assert output_of(start(COMPILE_TWO_KERNELS, NUMBA_CACHE_DIR=str(tmp_path))) == EXPECTED
        assert all(path.read_bytes() != data for path, data in broken.items()), "the cache did not mend itself"


def test_an_install_and_a_home_that_cannot_be_written(tmp_path):
    # Permissions do not stop root, but a file in the place of each folder does.
    shutil.copytree(Path(cavegen.__file__).parent, tmp_path / "cavegen", ignore=shutil.ignore_patterns("__pycache__"))
    for module in tmp_path.rglob("__init__.py"):
        module.with_name("__pycache__").touch()
    (tmp_path / "home").touch()
    settings = {"HOME": str(tmp_path / "home"), "XDG_CACHE_HOME": None, "NUMBA_CACHE_DIR": None}
    check = f"assert cavegen.__file__.startswith({str(tmp_path)!r})"
    assert output_of(start(COMPILE_TWO_KERNELS + check, cwd=tmp_path, **settings)) == EXPECTED


def test_many_threads_make_the_same_caves():
    def make(seed):
        cave = cavegen.generate("tunnels", width=200, height=150, seed=seed % 6)
        return str(cave), cave.exit

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(make, range(48))) == [make(seed) for seed in range(6)] * 8


def test_a_forked_child_uses_threads_of_its_own():
    code = """
import multiprocessing, cavegen
def floor(seed):
    return cavegen.generate("classic", width=2200, height=2200, connect="largest", passage=1, seed=seed).metrics.open
expected = [floor(1), floor(2)]
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map(floor, [1, 2]) == expected)
"""
    assert output_of(start(code, CAVEGEN_THREADS="2")) == "True\n"


def test_a_cache_whose_entries_were_crossed_in_a_race(tmp_path):
    code = """
import cavegen, numpy
with cavegen.kernel_mode("compiled"):
    print([cavegen.Cave(numpy.zeros((5,) * axes, bool), spawn=(0,) * axes).path for axes in (3, 2)])
"""
    assert output_of(start(code, NUMBA_CACHE_DIR=str(tmp_path))) == "[12, 8]\n"
    first, second = tmp_path.rglob("*flood*.nbc")
    for path, data in ((first, second.read_bytes()), (second, first.read_bytes())):
        path.write_bytes(data)
    assert output_of(start(code, NUMBA_CACHE_DIR=str(tmp_path))) == "[12, 8]\n"


def test_numba_may_be_switched_off():
    code = "import cavegen; print(cavegen.generate(seed=1))"
    output = output_of(start(code, NUMBA_DISABLE_JIT="1", CAVEGEN_KERNELS="compiled"))
    assert output == f"{cavegen.generate(seed=1)}\n"


def test_a_misspelt_kernel_mode_is_refused():
    code = "import cavegen\ntry: cavegen.generate()\nexcept cavegen.CavegenError as error: print(error)"
    assert "CAVEGEN_KERNELS 'plane'. Did you mean 'plain'?" in output_of(start(code, CAVEGEN_KERNELS="plane"))


def test_a_link_to_itself_is_refused(tmp_path):
    (tmp_path / "loop.txt").symlink_to("loop.txt")
    with pytest.raises(cavegen.CavegenError, match="Cannot write"):
        cavegen.Cave([[1, 0]]).save(tmp_path / "loop.txt")
