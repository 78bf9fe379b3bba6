"""The benchmark's workloads, at a small size: their stated optimum is reached, and with the same results."""

import pytest

from bench import workloads
from tests.harness import assert_equivalent, optimise


@pytest.mark.parametrize("shape", workloads.SHAPES)
def test_the_optimal_count_is_reached(shape):
    program = workloads.Program(seed=1)
    workloads.SHAPES[shape](program, 1000)
    model = workloads.as_onnx(program)
    result = optimise(model)
    assert result.operators.total() == program.needed < len(program.operators)
    assert_equivalent(model, result.model, trials=1)
