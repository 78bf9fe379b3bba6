"""Each trap keeps its results in ONNX Runtime, by default and at opset 23.

Those in this folder's traps/ may have these lines: `# feed: JSON` for the inputs, where a shape alone is filled at
random; `# may refuse: WORD` at opset 23; `# at most: N` operators; `# runs as: OPERATOR` once the runtime has optimised
the result.
"""

import json
import re
from pathlib import Path

import numpy as np
import onnx
import pytest

from tests.harness import TRAPS, assert_close, assert_same_interface, load, optimise, random_inputs, session
from tests.rules.runtime import can_load, optimised_operators


def remarks(trap, key):
    lines = trap.read_text().splitlines()
    return [line.removeprefix(f"# {key}: ") for line in lines if line.startswith(f"# {key}: ")]


def feeds(trap, model):
    random = np.random.default_rng(0)
    types = {
        one.name: onnx.helper.tensor_dtype_to_np_dtype(one.type.tensor_type.elem_type) for one in model.graph.input
    }
    given = [
        {
            name: np.asarray(random.normal(size=data["shape"]) if isinstance(data, dict) else data).astype(types[name])
            for name, data in json.loads(text).items()
        }
        for text in remarks(trap, "feed")
    ]
    return given or [random_inputs(model, seed) for seed in range(4)]


@pytest.mark.parametrize("upgrades", [False, True], ids=["default", "opset23"])
@pytest.mark.parametrize("trap", [*TRAPS, *sorted(Path(__file__).parent.glob("traps/*"))], ids=lambda path: path.stem)
def test_a_trap_keeps_its_results(trap, upgrades, tmp_path):
    before = load(trap)
    if not can_load(before) or (upgrades and before.opset_import[0].version > 23):
        pytest.skip("it is too new, or has a type that this runtime lacks")
    onnx.save(before, tmp_path / "in.onnx")
    if upgrades and (words := remarks(trap, "may refuse") or re.findall("Random(?:Normal|Uniform)", trap.read_text())):
        with pytest.raises(AssertionError, match=rf"the newest that works is \d+\s+at .*{words[0]}"):
            optimise(tmp_path / "in.onnx", "--opset", 23)
        return
    after = optimise(tmp_path / "in.onnx", *(["--opset", 23] if upgrades else []))

    assert_same_interface(before, after.model)
    assert can_load(after.model, optimises=True) or not can_load(before, optimises=True)
    is_coarse = "float16" in trap.read_text() or "QuantizeLinear" in after.operators
    original, rewritten = session(before), session(after.model)
    for inputs in feeds(trap, before):
        assert_close(rewritten.run(None, inputs), original.run(None, inputs), 1e-2 if is_coarse else 1e-4)
    for most in remarks(trap, "at most"):
        assert after.operators.total() <= int(most)
    for fused in remarks(trap, "runs as"):
        assert fused in optimised_operators(after.model, tmp_path)
