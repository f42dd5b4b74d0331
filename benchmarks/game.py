"""The demo game beside arcade's procedural_caves_cellular example: start-up, frame time, and stalls.

It needs a display. With none: xvfb-run -s "-screen 0 1280x720x24" python benchmarks/game.py
"""

import json
import statistics
import subprocess
import sys
import time
import tracemalloc

from timing import header, milliseconds, row

FRAMES = 90
STEP = 1 / 60


def frame(window, view):
    """Seconds to update and draw, until the picture is finished."""
    start = time.perf_counter()
    view.on_update(STEP)
    view.on_draw()
    window.ctx.finish()
    return time.perf_counter() - start


def open_peer():
    import arcade
    from arcade.examples import procedural_caves_cellular as example

    example.GRID_WIDTH, example.GRID_HEIGHT = 400, 300
    window = arcade.Window(example.WINDOW_WIDTH, example.WINDOW_HEIGHT, antialiasing=False)
    view = example.GameView()
    view.setup()
    window.show_view(view)
    frame(window, view)
    return window, view


def measure(window, view, job):
    """Called at the first frame that can be played."""
    figures = {"ready": time.time()}
    if job == "frames":
        import arcade

        time.sleep(2)  # the game is still making its next level
        times = []
        for index in range(FRAMES):
            key = (arcade.key.RIGHT, arcade.key.DOWN, arcade.key.LEFT, arcade.key.UP)[4 * index // FRAMES]
            view.on_key_press(key, 0)
            times.append(frame(window, view))
            view.on_key_release(key, 0)
        tracemalloc.start()
        frame(window, view)
        figures |= {"frame": statistics.median(times), "bytes": tracemalloc.get_traced_memory()[1]}
    elif job != "start":
        figures["times"] = {"stairs": take_stairs, "borders": cross_borders}[job](window, view)
    print(json.dumps(figures))


def take_stairs(window, view):
    time.sleep(2)
    game = view.session.game
    game.state = type(game.state).DESCENDING
    times = []
    while view.session.game is game:
        times.append(frame(window, view))
    return [*times, frame(window, view)]


def cross_borders(window, view):
    """Fly east through the rock for 400 cells, at five times the speed of walking."""
    game, times = view.session.game, []
    for _ in range(600):
        game.place = (game.place[0] + 40 * STEP, game.place[1])
        game.health = 5
        times.append(frame(window, view))
        time.sleep(max(0, STEP - times[-1]))
    return times


def run_game(job, arguments):
    """Run `cavegen play` itself, with our loop in place of arcade's."""
    from cavegen.cli import main
    from demo_game import launch

    open_window = launch.open_window

    def run(view):
        view.window.show_view(view)
        while not view.session.game:
            time.sleep(max(0, STEP - frame(view.window, view)))
        measure(view.window, view, job)

    def open_measured(title):
        window = open_window(title)
        window.run = run
        return window

    launch.open_window = open_measured
    main(["play", "--seed", "1", *arguments])


def child(job, *arguments):
    start = time.time()
    done = subprocess.run([sys.executable, __file__, job, *arguments], check=True, stdout=subprocess.PIPE)
    figures = json.loads(done.stdout)
    return figures | {"ready": figures["ready"] - start}


def main():
    contenders = (["--size", "400x300"], ["peer"])
    starts = [[child("start", *arguments)["ready"] for arguments in contenders] for _ in range(3)]
    ours, peer = map(min, zip(*starts, strict=True))
    frames = {size: child("frames", "--size", size) for size in ("80x50", "400x300", "4096x4096")}
    header("400x300", "cavegen play", "arcade's example", "ratio", "target")
    row("Ready to play, whole process", milliseconds(ours), milliseconds(peer), f"{ours / peer:.2f}", "under 0.5")
    ours, peer = frames["400x300"]["frame"], child("frames", "peer")["frame"]
    row("Median frame", milliseconds(ours), milliseconds(peer), f"{ours / peer:.2f}", "at most 1")

    header("size", "median frame", "against 80x50 (target 1.5)", "Python memory for a frame", "ready to play")
    for size, got in frames.items():
        ratio = f"{got['frame'] / frames['80x50']['frame']:.2f}"
        row(size, milliseconds(got["frame"]), ratio, f"{got['bytes'] >> 10} KiB", milliseconds(got["ready"]))

    header("moment", "frames", "median frame", "longest frame")
    for name, job in (
        ("Going down, 400x300", ["stairs", "--size", "400x300"]),
        ("400 cells of --endless", ["borders", "--endless"]),
    ):
        times = child(*job)["times"]
        row(name, len(times), milliseconds(statistics.median(times)), milliseconds(max(times)))


if __name__ == "__main__":
    if len(sys.argv) == 1:
        main()
    elif sys.argv[2] == "peer":
        measure(*open_peer(), sys.argv[1])
    else:
        run_game(sys.argv[1], sys.argv[2:])
