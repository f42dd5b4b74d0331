"""A private X display on which a test runs a real program, presses its keys and looks at its window.

with Screen(tmp_path) as screen:
    screen.start("play", "--seed", 1)
    before = screen.shot()
    screen.press("m")
    screen.wait_for_change(before)
"""

import os
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
from PIL import ImageGrab

PATIENCE = 60  # seconds; only a failing test waits this long


class Screen:
    def __init__(self, folder, size=(1280, 720)):
        for name in ("Xvfb", "xdotool"):
            if not shutil.which(name):
                pytest.skip(f"{name} is not installed")
        self.folder, self.process, self.window = folder, None, None
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", "{}x{}x24".format(*size), "-nolisten", "tcp", "-noreset"]
        self._server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self.display = f":{int(self._server.stdout.readline())}"
        self.env = os.environ | {"DISPLAY": self.display}

    def __enter__(self):
        return self

    def __exit__(self, *error):
        if self.process:
            self.process.kill()
            self.process.wait()
        self._server.terminate()
        self._server.communicate()

    def run_python(self, *arguments, **env):
        """Run Python on this display to its end."""
        command = [sys.executable, *map(str, arguments)]
        return subprocess.run(
            command, env=self.env | env, cwd=self.folder, capture_output=True, text=True, timeout=PATIENCE
        )

    def start(self, *arguments):
        """Start `cavegen` with these arguments, and wait for its first frame."""
        self.start_python("-m", "cavegen", *arguments)

    def start_python(self, *arguments):
        with (self.folder / "screen.log").open("w") as log:
            command = [sys.executable, *map(str, arguments)]
            self.process = subprocess.Popen(command, env=self.env, cwd=self.folder, stdout=log, stderr=log)
        self.wait_until(lambda: np.ptp(self.shot(), axis=(0, 1)).any(), "the first frame")
        self.window = self.xdotool("search", "--onlyvisible", "--name", ".").split()[-1]
        self.xdotool("windowmove", self.window, 0, 0, "windowfocus", self.window)

    @property
    def output(self):
        """All that the program has printed."""
        return (self.folder / "screen.log").read_text()

    @property
    def title(self):
        return self.xdotool("getwindowname", self.window)

    def xdotool(self, *arguments):
        command = ["xdotool", *map(str, arguments)]
        return subprocess.run(command, env=self.env, capture_output=True, text=True, check=True).stdout.strip()

    def press(self, *keys):
        """Tap keys by their X names: "a", "Up", "space", "Escape", "ctrl+s"."""
        self.xdotool("key", *keys)

    def hold(self, key, seconds):
        self.xdotool("keydown", key, "sleep", seconds, "keyup", key)

    def click(self, x, y, button=1):
        """Click a pixel, counted from the top left. Buttons 4 and 5 turn the wheel."""
        self.xdotool("mousemove", round(x), round(y), "click", button)

    def drag(self, start, end, button=1):
        start, end = map(round, start), map(round, end)
        self.xdotool("mousemove", *start, "mousedown", button, "sleep", 0.1, "mousemove", *end, "mouseup", button)

    def resize(self, width, height):
        self.xdotool("windowsize", self.window, width, height)

    def picture(self):
        return ImageGrab.grab(xdisplay=self.display).convert("RGB")

    def shot(self):
        """The screen as `int[y, x, rgb]`."""
        return np.asarray(self.picture(), int)

    def wait_until(self, condition, what="the condition"):
        """The first true value of `condition()`. Fails with the program's output if it ends or takes too long."""
        deadline = time.monotonic() + PATIENCE
        while True:
            ended = self.process.poll() is not None
            if result := condition():
                return result
            assert not ended, f"The program ended before {what}:\n{self.output}"
            assert time.monotonic() < deadline, f"Gave up waiting for {what}:\n{self.output}"
            time.sleep(0.05)

    def wait_for_change(self, before, share=0.01):
        """Wait until this share of the pixels clearly differ from an earlier shot."""
        self.wait_until(lambda: changed(before, self.shot()) > share, "the picture changed")

    def wait_for_exit(self):
        """The program's exit status."""
        return self.process.wait(PATIENCE)


def changed(before, after):
    """The share of pixels that clearly differ."""
    return (abs(before - after).max(axis=-1) > 24).mean()
