import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from reference import check_guarantees, step

import cavegen
from cavegen import CavegenError, simulate
from cavegen.life import plane, tiles
from cavegen.render.life import ALIVE, DEAD, OUTSIDE

GLIDER = np.array([[0, 1, 0], [0, 0, 1], [1, 1, 1]], bool)


def bits(text):
    return np.array([[symbol == "1" for symbol in row] for row in text.split("/")])


def points(simulation):
    return {(x, y) for x, y in simulation.points.tolist()}


def test_the_gun_has_period_30_and_gains_a_glider_in_each():
    gun = simulate("gosper-gun")
    start = gun.cells
    for period in range(1, 9):
        for generation in range(1, 31):
            gun.step()
            assert np.array_equal(gun.window(0, 0, 36, 9), start) == (generation == 30)
        assert gun.population == 36 + 5 * period


@pytest.mark.parametrize(("name", "generation", "population"), [("r-pentomino", 1103, 116), ("acorn", 5206, 633)])
def test_known_lifespans(name, generation, population):
    simulation = simulate(name)
    simulation.step(generation)
    assert (simulation.generation, simulation.population) == (generation, population)


def test_a_grid_file_is_a_board_with_dead_edges(tmp_path):
    (tmp_path / "a.grid").write_text("001001\r\n101101\r\n111011\r\n110011\r\n")
    board = simulate(tmp_path / "a.grid")
    board.step()
    assert np.array_equal(board.cells, bits("011110/100001/000000/101111"))


@pytest.mark.parametrize("name", cavegen.life_presets())
def test_every_preset_lives(name):
    simulation = simulate(name, seed=1)
    simulation.step(40)
    assert simulation.population >= 5


@pytest.mark.parametrize("mode", ["plain", "compiled"])
@settings(max_examples=25)
@given(
    st.sets(st.integers(1, 8)),
    st.sets(st.integers(0, 8)),
    st.lists(st.integers(0, 19), min_size=1, max_size=5),
    st.tuples(st.integers(-70, 70), st.integers(-70, 70)),
)
def test_the_plane_equals_scipy_on_a_large_board(mode, birth, survival, strides, corner):
    margin = sum(strides)
    soup = np.random.default_rng(margin).random((30, 55)) < 0.3
    simulation = simulate([[0]], rule=f"B{''.join(map(str, birth))}/S{''.join(map(str, survival))}")
    simulation.place(soup, *corner)
    expected = np.pad(soup, margin)
    for stride in strides:
        with cavegen.kernel_mode(mode):
            simulation.step(stride)
        for _ in range(stride):
            expected = step(expected, list(birth), list(survival), "dead")
    assert np.array_equal(simulation.window(corner[0] - margin, corner[1] - margin, *expected.shape[::-1]), expected)
    assert simulation.population == expected.sum()


@pytest.mark.parametrize(
    ("rule", "steps"),
    [("B1/S013V", 110), ("R5,C0,M1,S34..58,B34..45,NM", 25), ("R2,C2,S2-9,B1,NC", 60), ("R50,C2,S,B1-3,NN", 3)],
)
def test_wide_rules_on_the_plane_equal_a_large_board(rule, steps):
    soup = np.random.default_rng(1).random((40, 60)) < 0.5
    simulation = simulate(soup, rule=rule)
    simulation.step(steps)
    expected = cavegen.evolve(np.pad(soup, 160), rule, steps)
    assert expected.any()
    assert np.array_equal(simulation.window(-160, -160, 380, 360), expected)
    scattered = simulate(soup, rule=rule)
    scattered.place(soup, 10**9, -(10**9))
    scattered.step(steps)
    for far in (0, 10**9):
        assert np.array_equal(scattered.window(far - 160, -far - 160, 380, 360), expected)


def test_edits_wake_a_sleeping_plane():
    random, simulation, board = np.random.default_rng(3), simulate([[0]]), np.zeros((400, 400), bool)
    for _ in range(25):
        x, y = random.integers(185, 205, (2, 60))
        alive, steps = random.random() < 0.6, int(random.choice([1, 2, 8, 16]))
        simulation.set(x, y, alive)
        board[y, x] = alive
        simulation.step(steps)
        board = cavegen.evolve(board, steps=steps)
        assert np.array_equal(simulation.window(0, 0, 400, 400), board)


def test_threads_change_nothing(monkeypatch):
    results = []
    for threads in "13":
        monkeypatch.setenv("CAVEGEN_THREADS", threads)
        soup = simulate("life", width=1500, height=1500, edges="plane", seed=2)
        soup.step(20)
        results.append(soup.window(-20, -20, 1540, 1540))
    start = simulate("life", width=1500, height=1500, seed=2).cells
    assert np.array_equal(results[0], results[1])
    assert np.array_equal(results[0], cavegen.evolve(np.pad(start, 20), steps=20))


def test_gliders_flying_apart_need_few_tiles_and_can_be_saved(monkeypatch, tmp_path):
    monkeypatch.setattr(plane, "MAX_TILES", 40)
    pair = simulate("glider")
    pair.place("glider", -10, -10, turns=2)
    pair.step(40_000)
    assert pair.box == (-10_010, -10_010, 20_013, 20_013)
    with pytest.raises(CavegenError, match="smaller window"):
        pair.cells  # noqa: B018
    pair.save(tmp_path / "pair.rle")
    assert points(simulate(tmp_path / "pair.rle")) == points(pair)


def test_growth_past_the_limit_stops_at_a_true_generation(monkeypatch):
    monkeypatch.setattr(plane, "MAX_TILES", 60)
    stopped, replay = simulate("glider", rule="B1/S1"), simulate("glider", rule="B1/S1")
    with pytest.raises(CavegenError, match="Give a size"):
        stopped.step(10_000)
    replay.step(stopped.generation)
    assert stopped.generation > 0
    assert points(stopped) == points(replay)


@pytest.mark.parametrize("calls", [3, 4, 9, 14])
def test_an_interrupt_leaves_a_true_generation(monkeypatch, calls):
    stopped, replay, wake, countdown = simulate("acorn"), simulate("acorn"), tiles._wake, iter(range(20 * calls))

    def wake_until_interrupted(*arguments):
        if next(countdown, None) is None:
            raise KeyboardInterrupt
        wake(*arguments)

    monkeypatch.setattr(tiles, "_wake", wake_until_interrupted)
    with cavegen.kernel_mode("plain"), pytest.raises(KeyboardInterrupt):
        stopped.step(1000)
    monkeypatch.undo()
    assert 0 < stopped.generation < 1000
    stopped.step(1000 - stopped.generation)
    replay.step(1000)
    assert points(stopped) == points(replay)


@pytest.mark.parametrize("edges", ["dead", "alive", "wrap"])
def test_boards_equal_scipy(edges):
    cells = np.random.default_rng(5).random((9, 70)) < 0.4
    board = simulate(cells, edges=edges)
    board.step(2)
    assert np.array_equal(board.cells, step(step(cells, [3], [2, 3], edges), [3], [2, 3], edges))


def test_birth_on_no_neighbours():
    board = simulate(np.zeros((5, 70)), rule="B0/S", edges="dead")
    for population in (350, 0, 350):
        board.step()
        assert board.population == population
    assert board.settle() == ("oscillator", 2, None)
    with pytest.raises(CavegenError, match=r"B0.*Give a size"):
        simulate("glider", rule="B0/S")


def test_a_pattern_is_centred_on_a_board():
    board = simulate("glider", width=9, height=7)
    assert board.edges == "dead"
    assert np.array_equal(board.cells, np.pad(GLIDER, ((2, 2), (3, 3))))


@pytest.mark.parametrize("turns", range(-1, 5))
@pytest.mark.parametrize("flip", [False, True])
def test_place(turns, flip):
    acorn, simulation = simulate("acorn").cells, simulate([[0]])
    simulation.place("acorn", -50, 63, turns=turns, flip=flip)
    assert simulation.origin == (-50, 63)
    assert np.array_equal(simulation.cells, np.rot90(np.fliplr(acorn) if flip else acorn, -turns))


def test_edits_wrap_on_a_torus_and_are_refused_off_a_board():
    torus, board = (simulate(np.zeros((4, 5)), edges=edges) for edges in ("wrap", "dead"))
    torus.set([-1, 7, 0], [-1, 1, 0])
    torus.clear(5, 4)
    assert points(torus) == {(4, 3), (2, 1)}
    with pytest.raises(CavegenError, match=r"\(5, 0\) is off the board"):
        board.set([0, 5], 0)
    assert board.population == 0


@pytest.mark.parametrize(
    ("source", "fields", "generation", "outcome"),
    [
        ([[1, 1]], {}, 1, ("extinct", None, None)),
        ([[1, 1], [1, 0]], {}, 2, ("still life", 1, None)),
        ([[1, 1, 1]], {}, 2, ("oscillator", 2, None)),
        ("pulsar", {}, 3, ("oscillator", 3, None)),
        ([[1] * 10], {}, 17, ("oscillator", 15, None)),
        ("glider", {}, 4, ("spaceship", 4, (1, 1))),
        (GLIDER[::-1, ::-1], {}, 4, ("spaceship", 4, (-1, -1))),
        ("spaceship", {}, 4, ("spaceship", 4, (2, 0))),
        (np.roll(np.pad(GLIDER, 4), 6, (0, 1)), {"edges": "wrap"}, 4, ("spaceship", 4, (1, 1))),
        ("glider", {"width": 9, "height": 9}, 16, ("still life", 1, None)),
        ("gosper-gun", {}, 100, ("not settled", None, None)),
    ],
)
def test_outcomes(source, fields, generation, outcome):
    simulation = simulate(source, **fields)
    assert simulation.settle(100) == outcome
    assert simulation.detect() == outcome
    assert simulation.generation == generation


def test_detect_speaks_only_of_the_present():
    assert not simulate([[1, 1]]).detect().settled
    assert not simulate("glider", width=9, height=9).detect().settled


def test_a_fingerprint_that_recurs_by_chance_is_not_believed():
    fleet = simulate([[1, 1], [1, 1]])
    fleet.place([[1, 1], [1, 1]], 900, 0)
    for x in (100, 164):  # 64 cells apart, so they cancel in the fingerprint
        fleet.place("spaceship", x, 20)
    assert not fleet.settle(50).settled


def test_shades_show_the_board_and_shrink():
    board = simulate(bits("100/000"), edges="dead")
    assert board.shades(-1, 0, 3, 3).tolist() == [[OUTSIDE, ALIVE, DEAD], [OUTSIDE, DEAD, DEAD], [OUTSIDE] * 3]
    assert board.shades(0, 0, 3, 1, shrink=2).tolist() == [[ALIVE, DEAD, OUTSIDE]]
    assert simulate("glider").shades(-(10**9), 0, 2, 1, shrink=10**9).tolist() == [[DEAD, ALIVE]]


def test_a_picture_shows_every_cell(tmp_path):
    soup = simulate("life", seed=4)
    soup.save(tmp_path / "soup.png", scale=1)
    with Image.open(tmp_path / "soup.png") as image:
        assert np.array_equal(np.asarray(image) == ALIVE, soup.cells)


@pytest.mark.parametrize("name", ["life", "division", "glider"])
def test_any_state_becomes_a_playable_cave(name):
    simulation = simulate(name, seed=3)
    simulation.step(30)
    wrap = simulation.edges == "wrap"
    check_guarantees(simulation.to_cave(), 2, int(not wrap), wrap=wrap)


def test_a_toml_file_names_a_pattern_beside_it(tmp_path):
    (tmp_path / "start.cells").write_text("OOO\n")
    (tmp_path / "mine.toml").write_bytes(
        b'\xef\xbb\xbfPattern = "start.cells"\r\nRule = "23/36"\r\nWidth="5"\r\nheight=5'
    )
    simulation = simulate(tmp_path / "mine.toml")
    assert (simulation.rule, simulation.box, simulation.population) == ("B36/S23", (0, 0, 5, 5), 3)


def test_a_map_is_a_board_whose_walls_are_alive(tmp_path):
    cave = cavegen.generate("classic", width=30, height=20, seed=1)
    cave.save(tmp_path / "cave.txt")
    board = simulate(tmp_path / "cave.txt")
    assert board.edges == "dead"
    assert np.array_equal(board.cells, cave.walls)


def test_a_rule_may_bound_the_grid_as_in_golly():
    torus = simulate("glider", rule="B36/S23:T30,20")
    assert (torus.rule, torus.edges, torus.box) == ("B36/S23", "wrap", (0, 0, 30, 20))


@pytest.mark.parametrize(
    ("source", "fields", "message"),
    [
        ("gosper-gum", {}, "gosper-gun"),
        ("missing.rle", {}, "Cannot read"),
        ("glider", {"edges": "wrap"}, "needs a size"),
        ("glider", {"width": 10}, "needs a size"),
        ("glider", {"width": 2, "height": 2}, "too large"),
        ("glider", {"fill": 0.5}, "soup"),
        ("glider", {"rules": "B3/S23"}, "'rule'"),
        ("glider", {"rule": "B2-a/S12"}, "Hensel"),
        ("life", {"width": 10**5, "height": 10**5}, "limit"),
        ("division", {"division_chance": 2}, "division_chance"),
        (np.zeros((2, 2, 2)), {}, "flat"),
    ],
)
def test_mistakes(source, fields, message):
    with pytest.raises(CavegenError, match=message):
        simulate(source, **fields)


def test_mistakes_with_a_running_simulation():
    glider = simulate("glider")
    for mistake in (
        lambda: glider.step(-1),
        lambda: glider.set(0.5, 1),
        lambda: glider.set(10**30, 1),
        lambda: glider.set([1, 2], [1, 2, 3]),
        lambda: glider.place("glider", "left"),
        lambda: glider.window(0, 0, 10**6, 10**6),
        lambda: glider.ages,
    ):
        with pytest.raises(CavegenError):
            mistake()
    assert np.array_equal(glider.cells, GLIDER)
