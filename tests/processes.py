"""The command line as a process of its own, to be stopped midway, and what it leaves on disk."""

import errno
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import pytest

PATIENCE = 180  # seconds; only a hang takes so long
posix_only = pytest.mark.skipif(os.name != "posix", reason="it needs POSIX signals")


def contents(folder):
    """The bytes of each file that a user would see."""
    files = (path for path in Path(folder).rglob("[!.]*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@contextmanager
def running(*arguments):
    """The command, in a process group of its own as in a shell, with temporary files in `scratch`."""
    (scratch := Path("scratch").absolute()).mkdir(exist_ok=True)
    command, environment = (
        [sys.executable, "-m", "cavegen", *map(str, arguments)],
        os.environ | {"TMPDIR": str(scratch)},
    )
    with subprocess.Popen(
        command, env=environment, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def disk_that_fills(folder, writes):
    """After so many files, whatever is written in the folder meets a full disk."""
    sync, replace, calls = os.fsync, os.replace, count()

    def use_room(inode):
        if any(path.stat().st_ino == inode for path in Path(folder).rglob("*")) and next(calls) >= writes:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def fsync(descriptor):
        use_room(os.fstat(descriptor).st_ino)
        sync(descriptor)

    def publish(draft, target):
        """A batch does not sync a new map."""
        if str(target).endswith(".tmx") and not Path(target).exists():
            use_room(Path(draft).stat().st_ino)
        replace(draft, target)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        patch.setattr(os, "replace", publish)
        yield
