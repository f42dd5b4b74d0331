"""Runs, the keys that call on cavegen, endless worlds, and what `cavegen play` accepts: all with no window."""

import math
import os
import subprocess
import sys
from concurrent.futures import BrokenExecutor, Future
from pathlib import Path

import numpy as np
import pytest
from bot import FRAME, AtOnce, finish, keys_toward

import cavegen
from cavegen import Cave, CavegenError, Recipe
from demo_game import launch
from demo_game.rules import jobs
from demo_game.rules.endless import BLOCK
from demo_game.rules.game import FULL_HEALTH, State
from demo_game.rules.levels import LAST_DEPTH, TOUR, Descent
from demo_game.rules.session import Session
from demo_game.rules.terrain import SIGHT, Box

TWO_ROOMS = "############\n#....##....#\n#....##....#\n#....##....#\n############\n"


class Behind(AtOnce):
    """A worker that does nothing until it is told to, and fails the test if the game waits for it."""

    def __init__(self):
        self.queue = []

    def submit(self, job, *arguments):
        future = Future()
        future.result = lambda: Future.result(future, timeout=0)
        self.queue.append((future, job, arguments))
        return future

    def catch_up(self):
        while self.queue:
            future, job, arguments = self.queue.pop(0)
            future.set_result(job(*arguments))


def settle(session):
    for _ in range(2):
        session.update(0, (0, 0))
    return session


def session_of(preset="cavern", seed=1, **overrides):
    return settle(Session(Descent((Recipe.load(preset, **overrides),), seed), AtOnce()))


def take_stairs(session):
    game = session.game
    finish(game)
    settle(session)
    return game


@pytest.fixture
def play(cli, monkeypatch):
    """Runs `cavegen play` up to the window, and returns the session that it would show."""
    sessions = []
    monkeypatch.setattr(launch, "play", lambda descent, modes=(): sessions.append(settle(Session(descent, AtOnce()))))

    def run(*arguments, status=0):
        result = cli("play", *arguments, status=status)
        return result.stderr if status else sessions[-1]

    return run


def test_a_whole_run_keeps_the_score_ends_in_a_win_and_restarts(play):
    session = play("--seed", 7)
    first = str(session.game.level.cave)
    for depth, preset in enumerate(TOUR, 1):
        assert (session.game.depth, session.game.level.cave.recipe.fill) == (depth, Recipe.load(preset).fill)
        game = take_stairs(session)
        assert (session.game.score, session.game.health) == (game.score, game.health)
    assert (game.state, game.depth) == (State.WON, LAST_DEPTH)
    assert game.score > 500
    session.start(session.descent)
    game = settle(session).game
    assert (str(game.level.cave), game.score, game.health) == (first, 0, FULL_HEALTH)


def test_the_next_level_is_made_ahead_so_the_stairs_do_not_wait():
    session = Session(Descent((Recipe.load("cavern"),), 1), worker := Behind())
    for _ in range(2):
        worker.catch_up()
        settle(session)
    take_stairs(session)
    assert (session.game.depth, session.loading) == (2, False)


def test_a_first_run_never_waits_for_the_compiler(tmp_path):
    """With nothing in the cache. A compiler in this process would have imported what numba knows of numpy."""
    script = """if True:
        import sys, cavegen
        from demo_game.rules import game, jobs, levels
        load = cavegen.Recipe.load
        runs = (levels.tour(), False), ((load("shafts"),), False), ((load("tunnels"),), True)
        for recipes, endless in (*runs, ((load("cavern", width=400, height=300),), False)):
            level, _ = jobs.prepare(levels.Descent(recipes, 1, endless=endless), 1)
        sys.exit(any(name in sys.modules for name in ("numba.np.arraymath", "arcade")))
    """
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "CAVEGEN_KERNELS": "auto"}
    assert subprocess.run([sys.executable, "-c", script], env=env).returncode == 0


@pytest.mark.parametrize("preset", ["depths", "cavern"])
def test_the_depths_are_the_levels_of_generate(cli, play, preset):
    cli("generate", preset, "--seed", 42, "--levels", LAST_DEPTH, "-o", "{level}.json")
    descent = play(preset, "--seed", 42).descent
    for depth in (1, 2, LAST_DEPTH):
        played, saved = descent.level(depth).cave, cavegen.load(f"{depth}.json")
        assert (str(played), played.spawn, played.exit) == (str(saved), saved.spawn, saved.exit)


@pytest.mark.parametrize("size", ["4x4", "12x9", "30x20", "60x40", "300x12"])
def test_the_default_run_takes_any_size(play, size):
    descent = play("--size", size, "--seed", 1).descent
    assert "{0.width}x{0.height}".format(descent.level(LAST_DEPTH).cave) == size


def test_the_shown_way_leads_to_the_key_first_and_knows_a_jumper(play):
    for arguments in ((), ("shafts",)):
        session = play(*arguments, "--seed", 1)
        session.toggle_way()
        level = settle(session).game.level
        keys = [(door.key.x + 0.5, door.key.y + 0.5) for door in level.cave.doors if door.key]
        assert session.way[-1] == (level.exit if arguments else keys[0])


def test_an_endless_cave_has_terrain_and_is_dug_up_to_the_edge_of_a_block(play):
    terrain, world = play("--endless", "--seed", 7).game.terrain, cavegen.World("underworld", 7)
    expected = world.cave(-40, -40, 80, 80)
    assert np.array_equal(terrain.cut("terrain", Box(-40, -40, 80, 80)), expected.terrain)
    assert len(np.unique(expected.terrain)) > 3
    assert [terrain.dig(0, y) for y in range(-40, 40)] == expected.rock[:, 40].tolist()


def test_a_pause_stops_the_player():
    session = session_of()
    session.game.body.velocity = (5, 5)
    session.update(1, None)
    assert session.game.place == session.game.level.spawn


def test_a_new_cave_has_the_seed_that_is_shown():
    session = session_of(seed="first")
    session.start(session.descent.reseeded())
    assert session.descent.seed == "first"
    cave = settle(session).game.level.cave
    assert session.descent.seed != "first"
    assert str(cave) == str(cavegen.generate("cavern", seed=session.descent.seed))


@pytest.mark.parametrize("edges", ["alive", "wrap"])
def test_the_shown_way_leads_to_the_exit(edges):
    session = session_of(edges=edges)
    session.toggle_way()
    assert session.searching
    game = settle(session).game
    assert not session.searching
    for _ in range(2000):
        ahead, game.health = game.terrain.nearest((session.way or [game.place])[:2][-1], *game.place), FULL_HEALTH
        session.update(FRAME, keys_toward(game.place, ahead))
    assert game.at_exit
    session.toggle_way()
    assert session.way is None


def test_the_shown_way_goes_round_a_solid_thing():
    cave, solid = Cave(np.zeros((2, 3), bool)), np.array([[0, 1, 0], [0, 0, 0]], bool)
    way = jobs.find_way(cave, solid, (0.5, 0.5), (2.5, 0.5))
    assert way == [(0.5, 0.5), (0.5, 1.5), (1.5, 1.5), (2.5, 1.5), (2.5, 0.5)]


@pytest.mark.parametrize("preset", ["cavern", "grotto", "labyrinth", "depths", "shafts"])
def test_the_film_runs_from_noise_to_this_cave(preset):
    session = session_of(preset)
    session.watch_growth()
    film = settle(session).film
    assert np.array_equal(film[0][1], cavegen.stages(preset, seed=1)[0])
    assert np.array_equal(film[-1][1], session.game.level.cave.walls)


def test_export_saves_this_cave_and_overwrites_nothing(play):
    session = play("halls", "--seed", "../a b")
    Path("cave-_a_b.tmx").write_text("mine")
    session.export()
    assert "cave-_a_b_2.tmx" in settle(session).message
    assert str(cavegen.load("cave-_a_b_2.tmx")) == str(session.game.level.cave)
    assert Path("cave-_a_b.tmx").read_text() == "mine"


@pytest.mark.parametrize("arguments", [["cavern"], ["depths"], ["shafts"], ["--endless"]], ids=str)
def test_export_holds_every_thing_of_the_level(play, arguments):
    session = play(*arguments, "--seed", 3)
    session.export()
    saved, level = cavegen.load("cave-3.tmx"), session.cave_level
    assert {"gem", "potion"} <= {thing.name for thing in saved.things}
    if level:
        assert sorted(saved.things) == sorted(level.things)
        assert (saved.spawn, saved.exit, saved.doors) == (level.cave.spawn, level.cave.exit, level.cave.doors)


def test_a_backup_that_an_export_makes_is_announced(play, monkeypatch):
    session, save = play("cavern", "--seed", 3), Cave.save

    def save_too_late(cave, path, **options):
        path.write_text("<map>another program took the name</map>")
        save(cave, path, **options)

    monkeypatch.setattr(Cave, "save", save_too_late)
    session.export()
    assert "cave-3.tmx.bak" in settle(session).message
    assert "another program" in Path("cave-3.tmx.bak").read_text()


def test_leaving_waits_for_an_export(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    session = session_of()
    session.worker = jobs.Worker()
    session.export()
    session.close()
    assert str(cavegen.load("cave-1.tmx")) == str(session.game.level.cave)


def test_a_map_is_walked_as_it_is_until_a_key_joins_its_parts(play):
    Path("rooms.txt").write_text(TWO_ROOMS)
    session = play("rooms.txt")
    before = session.game.level
    assert (str(before.cave), before.parts) == (TWO_ROOMS.strip(), 2)
    session.watch_growth()
    assert "did not grow from a recipe" in settle(session).message
    session.repair()
    after = settle(session).game.level
    assert after.parts == 1
    assert not (after.cave.walls & ~before.cave.walls).any()
    take_stairs(session)
    assert session.game.depth == 2


@pytest.mark.parametrize("overrides", [{}, {"edges": "wrap"}, {"passage": 5}], ids=str)
def test_repair_joins_a_cave_that_was_left_in_parts(overrides):
    session = session_of(connect="none", steps=1, **overrides)
    before = session.game.level
    session.repair()
    after = settle(session).game.level
    assert (before.parts > 1, after.parts, after.cave.wrap) == (True, 1, before.cave.wrap)


def test_an_exit_out_of_reach_is_explained():
    cave = Cave([[mark == "#" for mark in row] for row in TWO_ROOMS.split()], spawn=(1, 1), exit=(10, 3))
    session = settle(Session(Descent.from_cave(cave), AtOnce()))
    session.toggle_way()
    assert "Press R" in settle(session).message
    session.repair()
    assert take_stairs(settle(session)).state is State.DESCENDING


@pytest.mark.parametrize("suffix", ["tmx", "TMJ", "json", "csv", "txt", "npy", "ldtk"])
def test_saved_maps_are_played(play, suffix):
    cave = cavegen.generate("grotto", width=30, height=20, seed=3)
    cave.save(f"saved.{suffix}")
    level = play(f"saved.{suffix}", "--theme", "lava").game.level
    assert (str(level.cave), level.theme) == (str(cave), "lava")


def test_the_options_of_generate_apply(play):
    Path("mine.toml").write_text("fill = 0.4\nseed = 5\n")
    level = play("mine.toml", "--size", "40x30", "--passage", 3).game.level
    assert str(level.cave) == str(cavegen.generate("mine.toml", width=40, height=30, passage=3))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["solid.txt"], "no floor"),
        (["--fill", 1, "--connect", "none"], "no floor"),
        (["caverns-3d"], "3D"),
        (["--size", "20x20x20"], "3D"),
        (["cube.npy"], "3D"),
        (["caverns-3d", "--endless"], "depth has no meaning"),
        (["--endless", "--connect", "largest"], "largest"),
        (["rooms.txt", "--endless"], "--endless does not apply"),
        (["rooms.txt", "--steps", 0], "--steps does not apply"),
        (["rooms.txt", "--theme", "mud"], "theme"),
        (["--layer", "walls"], "--layer"),
        (["missing.tmx"], "missing.tmx"),
        (["cavren"], "cavern"),
        (["--size", "2x2"], "2x2"),
    ],
    ids=str,
)
def test_what_cannot_be_played_gets_a_message(play, arguments, cause):
    Path("solid.txt").write_text("###\n###\n")
    Path("rooms.txt").write_text(TWO_ROOMS)
    np.save("cube.npy", np.zeros((4, 4, 4), bool))
    assert cause in play(*arguments, status=2)


def test_a_worker_that_dies_gets_a_message():
    session = Session(Descent((Recipe.load("cavern"),), 1), worker := Behind())
    worker.queue[0][0].set_exception(BrokenExecutor())
    with pytest.raises(CavegenError, match="smaller size"):
        settle(session)


def test_the_endless_game_is_the_world_and_holds_play_rather_than_wait_for_the_worker():
    recipe = Recipe.load("cavern")
    session = Session(Descent((recipe,), 7, endless=True), worker := Behind())
    worker.catch_up()
    game, world, pauses = settle(session).game, cavegen.World(recipe, 7), 0
    left, top = -world.chunk_step // 2 - BLOCK, -BLOCK
    strip = Cave(world.window(left, top, BLOCK - left, 2 * BLOCK))
    start = (game.cell[0] - left, game.cell[1] - top)
    for x, y in strip.route(start, np.argwhere(strip.distance_from(start).T >= 0)[0]):
        while math.dist(game.place, goal := (left + x + 0.5, top + y + 0.5)) > 0.45:
            game.health = FULL_HEALTH
            session.update(FRAME, keys_toward(game.place, goal))
            game.terrain.cut("walls", sight := Box.around(*game.place, SIGHT, SIGHT))
            if session.loading:
                pauses += 1
                worker.catch_up()
    assert game.place[0] < -world.chunk_step // 2
    assert np.array_equal(game.terrain.cut("walls", sight), world.window(*sight))
    assert (game.depth, game.exit, game.score > 0) == (2, None, True)
    assert 0 < pauses <= 4  # with a worker that is never ahead, each pause buys two blocks or more


def test_an_endless_game_forgets_far_ground():
    session = settle(Session(Descent((Recipe.load("classic", connect="none"),), 7, endless=True), AtOnce()))
    terrain, home = session.game.terrain, session.game.look().box
    assert terrain.cut("seen", home).any()
    terrain.visit(10**12, -(10**12))
    assert not terrain.cut("seen", home).any()


def test_the_keys_of_an_endless_game_explain_themselves(play):
    session = play("--endless", "--seed", 7)
    for key, message in ((session.toggle_way, "no exit"), (session.watch_growth, "never"), (session.export, "Saved")):
        key()
        assert message in settle(session).message
    around = Box.around(*session.game.place, SIGHT, SIGHT)
    assert np.array_equal(cavegen.load("cave-7.tmx").walls, cavegen.World("underworld", 7).window(*around))


def test_the_worker_stops_while_it_sends_a_large_result():
    script = """if True:
        import time
        from demo_game.rules.jobs import Worker
        for delay in (0.01, 0.05, 0.15):
            worker = Worker()
            worker.submit(int).result()
            for _ in range(9):
                worker.submit(bytes, 30_000_000)
            worker.submit(time.sleep, 1000)
            time.sleep(delay)
            worker.shutdown()
    """
    assert subprocess.run([sys.executable, "-c", script], timeout=60).returncode == 0


def test_the_windows_process_leaves_all_slow_work_to_the_worker(tmp_path):
    (tmp_path / "play.py").write_text("""if __name__ == "__main__":
        import time
        from cavegen.core.kernels import choosing
        from demo_game.rules import jobs, levels, session
        worker = jobs.Worker()
        for mode in levels.modes_beside(levels.Descent(levels.tour(), 1)):
            played = session.Session(mode.descent, worker)
            while played.loading:
                played.update(0, None)
                time.sleep(0.02)
            for _ in range(200):
                played.update(1 / 60, (1, 1))
                played.game.use()
        worker.shutdown()
        print(list(choosing._wanted))
    """)
    env = os.environ | {"CAVEGEN_KERNELS": "auto"}
    assert subprocess.check_output([sys.executable, tmp_path / "play.py"], env=env, text=True) == "[]\n"
