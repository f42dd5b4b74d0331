from fractions import Fraction

import numpy as np
import pytest

import cavegen
from cavegen import CavegenError
from cavegen.automaton.noise import UNIT, add_perlin, axis_of


def filled(seed=1, **fields):
    return cavegen.generate(steps=0, connect="none", seed=seed, **fields).walls


@pytest.mark.parametrize("fill", [0, 0.001, 0.25, 0.45, 0.5, 0.999, 1])
def test_the_share_of_wall_is_the_fill(fill):
    assert filled(width=1000, height=1000, fill=fill).mean() == pytest.approx(fill, abs=0.002 if 0 < fill < 1 else 0)


def test_cells_and_seeds_are_independent():
    signs = filled(width=1024, height=1024, fill=0.45) - 0.45
    others = [np.roll(signs, shift, (0, 1)) for shift in [(0, 1), (1, 0), (1, 1), (0, 13), (0, 24), (0, 64), (64, 0)]]
    for other in [*others, filled(2, width=1024, height=1024, fill=0.45) - 0.45]:
        assert abs((signs * other).mean()) < 0.0012  # five standard deviations
    assert np.abs(signs.reshape(-1, 64).mean(axis=0)).max() < 0.02


def test_a_larger_map_starts_alike_and_more_fill_only_adds():
    assert np.array_equal(filled(width=300, height=200)[:37, :70], filled(width=70, height=37))
    maps = [filled(fill=fill / 20) for fill in range(21)]
    assert (np.diff(np.array(maps, int), axis=0) >= 0).all()


@pytest.mark.parametrize("fill", [0, 0.3, 0.4501, 1])
def test_an_even_array_equals_its_number(fill):
    assert np.array_equal(filled(fill=np.full((50, 80), fill)), filled(fill=fill))


def test_an_array_sets_each_cell_and_the_size():
    chances = np.zeros((30, 200))
    chances[:, 100:], chances[3, 4] = 0.5, 1
    walls = filled(fill=chances)
    assert np.argwhere(walls[:, :100]).tolist() == [[3, 4]]
    assert np.array_equal(walls[:, 100:], filled(width=200, height=30, fill=0.5)[:, 100:])
    with pytest.raises(CavegenError, match="rows come first"):
        filled(fill=chances, width=30, height=200)


@pytest.mark.parametrize("chances", [[[0.5, 45]], [[np.nan, 0]], [[-0.1, 0]], [0.5, 0.5], [[0.5], [0.5, 0.5]], [["a"]]])
def test_bad_arrays_are_refused(chances):
    with pytest.raises(CavegenError, match="fill array"):
        filled(fill=chances)


def test_gradients_lead_to_more_wall():
    def shares(direction):
        walls = filled(width=300, height=300, fill=0.5, gradient={"direction": direction, "strength": 0.3})
        return walls.reshape(3, 100, 3, 100).mean(axis=(1, 3))

    assert shares("down")[:, 1] == pytest.approx([0.3, 0.5, 0.7], abs=0.02)
    assert shares("up")[:, 1] == pytest.approx([0.7, 0.5, 0.3], abs=0.02)
    assert shares("right")[1] == pytest.approx([0.3, 0.5, 0.7], abs=0.02)
    assert shares("left")[1] == pytest.approx([0.7, 0.5, 0.3], abs=0.02)
    assert shares("outward")[1, 1] < 0.3 < 0.7 < shares("outward")[0, 0]
    assert shares("inward")[0, 0] < 0.3 < 0.7 < shares("inward")[1, 1]


def test_perlin_noise_equals_the_noise_package():
    noise = pytest.importorskip("noise")
    # Just beside a lattice point the noise is the gradient times the offset, which tells the package's gradients.
    near = 2**-8
    gradients = np.array(
        [[(noise.pnoise2(x + near, y), noise.pnoise2(x, y + near)) for x in range(9)] for y in range(7)]
    )
    ours = np.zeros((65, 90), np.int32)
    rows, columns = axis_of(0, 65, Fraction(1, 11)), axis_of(0, 90, Fraction(1, 13))
    add_perlin(ours, np.rint(gradients / near).astype(np.int32), rows, columns, Fraction(1))
    theirs = np.array([[noise.pnoise2(x / 13, y / 11) for x in range(90)] for y in range(65)])
    assert theirs.std() > 0.15
    assert np.abs(ours / UNIT - theirs).max() < 1e-3


def test_noise_has_its_scale_and_stretch():
    def changes(**noise):
        walls = cavegen.generate(width=400, height=400, steps=5, connect="none", seed=1, noise=noise).walls
        return np.array([np.diff(walls, axis=axis).mean() for axis in (0, 1)])

    assert (changes(scale=10, strength=1) > 2 * changes(scale=40, strength=1)).all()
    down, across = changes(scale=10, strength=1, stretch=6)
    assert down > 2 * across
    assert np.array_equal(filled(noise={"strength": 0}), filled())


def test_a_large_noisy_map_has_no_bands():
    fields = {"noise": {"scale": 31.7, "octaves": 3}, "height": 3000}
    assert np.array_equal(filled(width=2000, **fields)[:, :90], filled(width=90, **fields))
