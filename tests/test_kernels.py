"""When kernels are compiled, who waits for that, and what happens without numba. Timings are in the benchmarks."""

import ast
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from processes import PATIENCE, posix_only, wait_until

import cavegen

# A kernel that is quick to compile. It adds 1 when it runs compiled, since `lanes` is then a real loop.
TOY = """
import numpy as np
from cavegen.core.kernels import choose, kernel
from cavegen.core.kernels.words import lanes

@kernel
def turns(cells):
    count = -1
    for _ in lanes(2):
        count += 1
    return count

def is_compiled(plain_seconds=0, dtype=np.uint8):
    return bool(choose(turns, 1e6 * plain_seconds)(np.zeros(1, dtype)))
"""
PRELUDE = """
import os, sys, time, cavegen, numpy, psutil
from cavegen.core.kernels import choosing
from toy import is_compiled

def hurry():
    choosing.IMPORT_SECONDS = choosing.LASTING_SECONDS = -1
    choosing.LONG_SECONDS = 1

def until(condition):
    while not condition():
        time.sleep(0.01)

def has_compiled_here():
    return "numba.np.arraymath" in sys.modules
"""


@pytest.fixture
def python(tmp_path):
    """Runs a script that has no `__main__` guard, with a cache that starts empty. It gives what was printed."""
    (tmp_path / "toy.py").write_text(TOY)

    def run(code, stderr=subprocess.STDOUT, status=0, **settings):
        (tmp_path / "game.py").write_text(PRELUDE + code)
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "CAVEGEN_KERNELS": "auto"} | settings
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": stderr}
        done = subprocess.run([sys.executable, "game.py"], cwd=tmp_path, env=environment, timeout=PATIENCE, **pipes)
        assert done.returncode == status, done.stdout.decode()
        return done.stdout.decode().split()

    return run


def test_a_child_compiles_while_calls_go_on_and_a_second_process_hits_the_cache(python):
    first = """
hurry()
print("once", is_compiled())
until(is_compiled)
print(is_compiled(dtype=float))  # new types must not wait either
until(lambda: is_compiled(dtype=float))
print(has_compiled_here())
until(lambda: not psutil.Process().children())
"""
    assert python(first) == ["once", "False", "False", "False"]
    second = "print(is_compiled(0.5), is_compiled(0.5, float), has_compiled_here(), psutil.Process().children())"
    assert python(second) == ["True", "True", "False", "[]"]


@pytest.mark.parametrize(("ending", "status"), [("pass", 0), ("os._exit(3)", 3)])
def test_nothing_is_left_running(python, ending, status):
    code = f"""
hurry()
is_compiled()
from cavegen.core.kernels import child
until(lambda: child._running)
print(*(process.pid for process in child._running), flush=True)
{ending}
"""

    def has_ended(pid):
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    (child,) = map(int, python(code, status=status))
    assert status or has_ended(child)
    wait_until(lambda: has_ended(child))


def test_a_game_that_is_closed_on_its_loading_screen_ends_its_compilers(python, tmp_path):
    code = """
import threading
from cavegen.core.kernels import child
threading.Thread(target=cavegen.warm_up, daemon=True).start()
until(lambda: child._running)
threading.Event().wait(1)  # Wine leaves a console host behind, with our pipes, if a child is ended while it starts
print(*(process.pid for process in list(child._running)))
"""
    assert not any(psutil.pid_exists(int(child)) for child in python(code))
    assert len(list((tmp_path / "cache").rglob("*.nbc"))) < 5


def test_a_short_program_compiles_nothing(python, tmp_path):
    code = """
cavegen.generate(seed=1).exit
print("numba" in sys.modules)
print(is_compiled(0.5))  # worth a look in the cache, but not the wait for the compiler
time.sleep(0.3)
print(psutil.Process().children(), has_compiled_here())
"""
    assert python(code) == ["False", "False", "[]", "False"]
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


@posix_only
def test_forked_workers_share_one_child(python):
    code = """
hurry()
is_compiled()  # so the forks come while the thread imports numba
for _ in range(2):
    if os.fork() == 0:
        until(is_compiled)
        os._exit(int(has_compiled_here()))
compilers = set()
while not is_compiled():
    for process in psutil.Process().children(recursive=True):
        try:
            compilers |= {process.pid} if "-c" in process.cmdline() else set()
        except psutil.Error:
            pass
    time.sleep(0.02)
print(len(compilers))
"""
    assert python(code, PYTHONWARNINGS="ignore::DeprecationWarning") == ["1"]


@posix_only
def test_a_job_that_is_worth_the_wait_says_so_on_a_terminal_and_only_there(python):
    ours, theirs = os.openpty()
    assert python("print(is_compiled(60), is_compiled(60, float))", stderr=theirs) == ["True", "True"]
    assert os.read(ours, 999).count(b"compiling") == 1
    os.close(ours), os.close(theirs)
    assert python("print(is_compiled(60, bool))") == ["True"]


def test_a_program_that_is_not_python_is_never_started_again(python):
    code = """
sys.executable = "editor.exe"
sys.addaudithook(lambda event, details: event == "subprocess.Popen" and "editor.exe" in str(details) and os._exit(1))
hurry()
until(is_compiled)
print(has_compiled_here())
"""
    assert python(code) == ["True"]


@pytest.mark.parametrize(
    ("numba", "warns"), [("raise ModuleNotFoundError", False), ("raise OSError('no LLVM')", True)], ids=["none", "bad"]
)
def test_without_a_working_numba_everything_runs_plain(python, tmp_path, numba, warns):
    (tmp_path / "numba.py").write_text(numba)
    code = """
with cavegen.kernel_mode("compiled"):
    print(is_compiled(), is_compiled(60), cavegen.warm_up(), cavegen.generate(seed=1).path)
"""
    printed = python(code)
    assert printed[-4:] == ["False", "False", "False", str(cavegen.generate(seed=1).path)]
    assert printed.count("LLVM") == warns


def test_a_kernel_that_numba_refuses_runs_plain_and_spares_the_others(python):
    code = """
from cavegen.core.kernels import choose, kernel
refused = kernel(lambda: os.getpid() > 0)
with cavegen.kernel_mode("compiled"):
    print(choose(refused, 0)(), choose(refused, 0)(), is_compiled())
"""
    printed = python(code)
    assert (printed[-3:], printed.count("CompileWarning:")) == (["True"] * 3, 1)


def test_warm_up_reaches_every_kernel():
    """A new kernel needs a preset that uses it, or else a line in `cavegen/shipping/warming.py`."""
    code = """
from cavegen.core.kernels import choosing, listing
from cavegen.shipping.warming import rehearse
reached = set()
choosing._wait_for = lambda function, *_: reached.update(listing.family_of(function))
with choosing.noting():
    rehearse()
print(*(f"{function.__module__}.{function.__name__}" for function in reached))
"""
    reached = subprocess.check_output([sys.executable, "-c", code], text=True, timeout=PATIENCE).split()
    package = Path(cavegen.__file__).parent
    listed = {
        ".".join((*path.relative_to(package.parent).with_suffix("").parts, node.name))
        for path in package.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.FunctionDef) and {"kernel", "itemwise"} & set(map(ast.unparse, node.decorator_list))
    }
    assert len(listed) > 40
    assert sorted(listed - set(reached)) == []
