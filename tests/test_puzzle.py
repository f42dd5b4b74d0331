"""The sliding puzzle, against an exhaustive search and on a real terminal."""

import os
import re
import select
import subprocess
import sys
from collections import Counter
from itertools import permutations, product
from random import Random

import pytest
from bot import reachable_boards, solution

from cavegen import CavegenError
from cavegen.cli.keys import key_names
from demo_game.rules.puzzle import DIRECTIONS, MAX_SIZE, Puzzle, fisher_yates, is_solvable


class OutOfDrawsError(Exception):
    pass


class Draws:
    """Stands in for `Random`, with just enough numbers for one shuffle."""

    def __init__(self, numbers):
        self.numbers = list(numbers)

    def randrange(self, stop):
        if not self.numbers:
            raise OutOfDrawsError
        assert stop == len(self.numbers) + 1
        return self.numbers.pop()


def every_draw(count):
    return map(Draws, product(*(range(stop) for stop in range(2, count + 1))))


def board(*tiles):
    puzzle = Puzzle(round(len(tiles) ** 0.5), Random(0))
    puzzle.tiles = list(tiles)
    return puzzle


@pytest.mark.parametrize(("size", "count"), [(2, 12), (3, 181_440)])
def test_the_solvable_boards_are_those_that_a_search_reaches(size, count):
    solvable = {tiles for tiles in permutations(range(size * size)) if is_solvable(tiles, size)}
    assert solvable == reachable_boards(size).keys()
    assert len(solvable) == count


@pytest.mark.parametrize("size", [2, 3])
def test_all_possible_draws_deal_each_solvable_unsolved_board_exactly_once(size):
    """A rejected shuffle is followed by a fresh one, so this proves that deals are uniform."""
    dealt = Counter()
    for draws in every_draw(size * size):
        try:
            dealt[tuple(Puzzle(size, draws).tiles)] += 1
        except OutOfDrawsError:
            continue
    assert dealt == {tiles: 1 for tiles, step in reachable_boards(size).items() if step}


def test_deals_are_uniform_after_rejections_too():
    random = Random(1)
    dealt = Counter(tuple(Puzzle(2, random).tiles) for _ in range(11_000))
    assert len(dealt) == 11
    assert sum((count - 1000) ** 2 / 1000 for count in dealt.values()) < 29.6  # chi-squared, 10 degrees, p = 0.001


def test_the_shuffle_gives_each_order_once():
    orders = [tuple(fisher_yates(range(5), draws.randrange)) for draws in every_draw(5)]
    assert sorted(orders) == list(permutations(range(5)))


@pytest.mark.parametrize("size", range(4, MAX_SIZE + 1))
def test_large_boards_stay_solvable_under_slides_and_not_under_a_swap(size):
    random = Random(size)
    puzzle = board(*range(1, size * size), 0)
    puzzle.goal = None  # or it would not leave the solved board
    for _ in range(300):
        assert is_solvable(puzzle.tiles, size)
        one, other = random.sample(range(1, size * size), 2)
        assert not is_solvable([{one: other, other: one}.get(tile, tile) for tile in puzzle.tiles], size)
        puzzle.slide(random.choice(list(DIRECTIONS)))
    assert puzzle.moves > 100


def test_only_legal_moves_count_and_the_timer_runs_from_the_first_to_the_last():
    puzzle = board(0, 2, 1, 3)
    puzzle.tick(9)
    assert (puzzle.slide("down"), puzzle.slide("right"), puzzle.tiles) == (False, False, [0, 2, 1, 3])
    assert puzzle.slide("up")
    assert str(puzzle) == "1  2\n_  3"
    puzzle.tick(61.5)
    assert puzzle.slide("left")
    puzzle.tick(9)
    assert puzzle.solved
    assert not puzzle.slide("right")
    assert puzzle.progress == "Moves 2   Time 1:01"


def test_a_click_slides_a_whole_line_and_nothing_else():
    puzzle = board(1, 2, 3, 4, 5, 6, 0, 7, 8)
    assert not any(puzzle.push(*place) for place in [(1, 1), (0, 2), (3, 2), (0, -1)])
    assert puzzle.push(2, 2)
    assert (puzzle.solved, puzzle.moves) == (True, 2)


@pytest.mark.parametrize("size", [-1, 0, 1, 11, 10**9])
def test_a_size_out_of_range_is_refused(size, cli):
    with pytest.raises(CavegenError, match="2 to 10"):
        Puzzle(size, Random())
    assert "2 to 10" in cli("puzzle", "--size", size, status=2).stderr


def test_a_pipe_is_no_keyboard(cli):
    assert "not a terminal" in cli("puzzle", status=2, stdin="wasd").stderr


def test_keys_are_named_as_terminals_send_them():
    typed = "W\x1b[A\x1bOB\x1b[1;5C\x1b[15~ \r\x1b"
    assert key_names(typed) == ["w", "up", "down", "right", "space", "enter", "escape"]


def play_on_a_terminal(typed, *arguments):
    """The exit status and the text shown, with arcade out of reach. The terminal must be left as it was found."""
    termios = pytest.importorskip("termios")
    ours, theirs = os.openpty()
    before, shown = termios.tcgetattr(theirs), b""
    script = "import sys; sys.modules['arcade'] = None; from cavegen.cli import main; main()"
    command = [sys.executable, "-c", script, "puzzle", *arguments]
    with subprocess.Popen(
        command, stdin=theirs, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"}
    ) as game:
        try:
            while (readable := select.select([ours], [], [], 0.1)[0]) or game.poll() is None:
                shown += os.read(ours, 1 << 16) if readable else b""
                if typed and b"Moves" in shown:
                    os.write(ours, typed.encode())
                    typed = ""
                assert shown.count(b"Moves") < 600, shown[-2000:]
        finally:
            game.kill()
    assert termios.tcgetattr(theirs) == before
    for end in (ours, theirs):
        os.close(end)
    return game.returncode, re.sub(r"\x1b\[[0-9;?]*[a-zA-Z]", "", shown.decode())


@pytest.mark.parametrize("keys", ["wsad", "WSAD", ["\x1b[A", "\x1b[B", "\x1b[D", "\x1b[C"]])
def test_the_terminal_puzzle_is_solved_by_its_keys(keys):
    slides, key_of = solution(Puzzle(3, Random("42"))), dict(zip(DIRECTIONS, keys, strict=True))
    status, shown = play_on_a_terminal("x" + "".join(map(key_of.get, slides)), "--size", "3", "--seed", "42")
    assert status == 0
    assert re.search(rf"7  8  _.*Moves {len(slides)} .*Solved!\s*$", shown[-400:], re.DOTALL)


def test_q_gives_up():
    status, shown = play_on_a_terminal("q", "--size", "10")
    assert status == 0
    assert "99" in shown
    assert "Solved" not in shown
