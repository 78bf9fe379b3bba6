"""The random operators: their distributions, and which draws repeat."""

import numpy as np

from tests.backends.rocm.cases import run
from tests.backends.rocm.operators_test import SOME_DEVICES, case

f32 = np.float32
COUNT = 20000
# Five standard errors of a mean of numbers whose deviation is 1.
MARGIN = 5 / np.sqrt(COUNT)


def test_draws_have_their_distributions_and_are_independent():
    ones = np.ones(COUNT, f32)
    cases = [
        case(f"y = RandomUniform<shape = [{COUNT}], low = 2.0, high = 5.0, seed = 1.0>()"),
        case("y = RandomUniformLike<dtype = 11, seed = 1.0>(x)", x=ones),
        case(f"y = RandomNormal<shape = [{COUNT}], mean = 1.0, scale = 2.0, seed = 1.0>()"),
        case("y = RandomNormalLike<seed = 1.0>(x)", x=ones.astype(np.float16)),
        case("y = Bernoulli<seed = 1.0>(x)", x=np.stack([0 * ones, ones / 4, ones])),
        case("y, m = Dropout<seed = 1>(x, R, T)", "y m", x=ones, R=f32(0.75), T=True),
    ]
    for results in run(cases, SOME_DEVICES):
        (uniform,), (unit,), (normal,), (half,), (trials,), (dropped, mask) = results
        assert (unit.dtype, half.dtype) == (np.float64, np.float16)
        flat = [(uniform - 2) / 3, unit]
        bells = [(normal - 1) / 2, half.astype(f32)]
        for draws in flat:
            assert np.abs(np.sort(draws) - np.linspace(0, 1, COUNT)).max() < MARGIN / 2
        for draws in bells:
            below = [(draws < bound).mean() for bound in (-2, -1, 0, 1, 2)]
            np.testing.assert_allclose(below, [0.0228, 0.1587, 0.5, 0.8413, 0.9772], atol=MARGIN / 2)
        np.testing.assert_array_equal(trials[[0, 2]], [0 * ones, ones])
        np.testing.assert_array_equal(dropped, 4 * mask)
        np.testing.assert_allclose([trials[1].mean(), mask.mean()], 0.25, atol=MARGIN / 2)
        streams = [*flat, *bells, trials[1], mask, np.roll(unit, 1)]
        assert np.abs(np.corrcoef(streams) - np.eye(len(streams))).max() < MARGIN


def test_every_reader_sees_the_same_draw():
    body = "r = RandomNormalLike(x)  t = Transpose(r)  y = Neg(t)  z = ReduceMax(r)"
    ((negated, greatest),) = next(run([case(body, "y z", x=np.ones((9, 70), f32))], SOME_DEVICES))
    assert -negated.min() == greatest.item() > 1


def test_each_iteration_of_a_loop_draws_anew():
    body = "step (int64 i, bool c) => (bool d, float[4] r) { d = Identity(c)  r = RandomUniform<shape = [4]>() }"
    one = case(f"y = Loop<body = {body}>(N, C)", N=3, C=True)
    one.name = "loop"
    for ((draws,),) in run([one], SOME_DEVICES):
        assert len(np.unique(draws)) == 12
