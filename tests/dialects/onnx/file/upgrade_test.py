"""`--opset`: each change of an operator's form or meaning keeps the results that ONNX Runtime gives."""

import pytest
from onnx import helper

from tests.harness import TRAPS, assert_equivalent, load, optimise, regraft

NEWEST = 23
REDUCTIONS = ["L1", "L2", "LogSum", "LogSumExp", "Max", "Mean", "Min", "Prod", "Sum", "SumSquare"]


def model(opset, body, output="float[?,?,?,?]", constants=""):
    ir_version = max(4, helper.find_min_ir_version_for([helper.make_opsetid("", opset)]))
    return f"""<ir_version: {ir_version}, opset_import: ["" : {opset}]>
        g (float[N,4,3,5] x) => ({output} y) <{constants}> {{ {body} }}"""


def scales(height, width):
    return f"float[4] s = {{1.0, 1.0, {height}, {width}}}"


NORMALISATION = "float[4] a = {1.0, 2.0, 3.0, 4.0}, float[4] b = {0.5, 0.1, 0.2, 0.3}"
CASES = {
    "batch-norm": model(7, "y = BatchNormalization<spatial = 1>(x, a, b, b, a)", constants=NORMALISATION),
    "batch-norm-training": model(9, "y, m, v, p, q = BatchNormalization(x, a, b, b, a)", constants=NORMALISATION),
    "clip": model(7, "t = Clip<max = 0.5>(x) y = Clip<min = -0.25>(t)"),
    "dft": model(17, "r = Slice(x, z, t, e) y = DFT(r)", constants="int64[1] z={0}, int64[1] t={2}, int64[1] e={3}"),
    "dropout": model(7, "y, mask = Dropout<ratio = 0.25>(x)"),
    "grid-sample": model(
        16,
        'r = Slice(x, z, t, e) y = GridSample<mode = "bicubic">(x, r)',
        constants="int64[1] z={0}, int64[1] t={2}, int64[1] e={3}",
    ),
    "hardmax": model(11, "y = Hardmax<axis = 2>(x)"),
    "log-softmax": model(11, "y = LogSoftmax<axis = -3>(x)"),
    "pad": model(7, "y = Pad<pads = [0, 0, 1, 0, 0, 1, 0, 2], value = 1.5>(x)"),
    "resize-linear": model(10, 'y = Resize<mode = "linear">(x, s)', constants=scales(1.7, 0.7)),
    "resize-down": model(10, "y = Resize(x, s)", constants=scales(0.7, 0.6)),
    "resize-up": model(10, "y = Resize(x, s)", constants=scales(1.7, 2.0)),
    "resize-sizes": model(11, "y = Resize(x, e, e, n)", constants="float[0] e = {}, int64[4] n = {1, 4, 7, 4}"),
    "roi-align": model(
        10,
        "y = RoiAlign<output_height = 2, output_width = 2>(x, r, i)",
        constants="float[1,4] r = {0.2, 0.4, 3.0, 2.0}, int64[1] i = {0}",
    ),
    "scatter": model(9, "y = Scatter<axis = 1>(x, i, u)", constants="int64[1,1,1,1] i = {2}, float[1,1,1,1] u = {9.0}"),
    "slice": model(7, "y = Slice<starts = [1, -2], ends = [3, 99], axes = [1, 3]>(x)"),
    "softmax": model(7, "y = Softmax(x)"),
    "softmax-last": model(11, "y = Softmax<axis = 3>(x)"),
    "softmax-pooled": model(11, "t = GlobalMaxPool(x) y = Softmax(t)"),
    "split-even": model(7, "a, b = Split<axis = 1>(x) y = Sub(a, b)"),
    "split-sizes": model(11, "a, b = Split<axis = 1, split = [1, 3]>(x) y = Sub(a, b)"),
    "squeeze": model(7, "t = Unsqueeze<axes = [0, 2]>(x) y = Squeeze<axes = [0, 2]>(t)"),
    "subgraph": model(
        11,
        """y = If(c) <then_branch = a () => (float[?,?,?,?] r) { r = Softmax(x) },
                      else_branch = b () => (float[?,?,?,?] r) { r = ReduceMax<axes = [1]>(x) }>""",
        constants="bool c = {1}",
    ),
    "top-k": model(7, "y, i = TopK<k = 2, axis = 1>(x)"),
    "upsample": model(7, "y = Upsample<scales = [1.0, 1.0, 1.5, 2.0]>(x)"),
    "upsample-linear": model(9, 'y = Upsample<mode = "linear">(x, s)', constants=scales(1.5, 2.0)),
    **{name: model(11, f"t = Abs(x) y = Reduce{name}<axes = [1, -1]>(t)") for name in REDUCTIONS},
}


@pytest.mark.parametrize("name", CASES)
def test_results_are_kept_at_every_later_opset(name):
    before = load(CASES[name])
    # ONNX Runtime has no RoiAlign after opset 21.
    for target in (9, 10, 11, 12, 13, 14, 18, 21 if name == "roi-align" else NEWEST):
        if target > before.opset_import[0].version:
            after = optimise(before, "--rules", "none", "--opset", target).model
            assert after.opset_import[0].version == target
            assert after.ir_version >= helper.find_min_ir_version_for(after.opset_import)
            assert_equivalent(before, after, trials=2)


@pytest.mark.parametrize("trap", TRAPS, ids=lambda path: path.stem)
def test_traps_keep_their_results(trap):
    # ONNX Runtime has no random operators after opset 21.
    target = 21 if "random" in trap.stem else NEWEST
    assert_equivalent(trap, optimise(trap, "--opset", target).model, scale=100)


def test_names_and_annotations_are_kept():
    before = load(model(11, "[mine] t = ReduceSum<axes = [1]>(x) y = Neg(t)", constants="float[N,1,3,5] t"))
    before.graph.node[0].doc_string = "about"
    graph = optimise(before, "--rules", "none", "--opset", NEWEST).model.graph
    assert (graph.node[0].name, graph.node[0].doc_string, graph.node[0].output) == ("mine", "about", ["t"])
    assert graph.value_info == before.graph.value_info


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        (model(13, "y = Neg(x)"), 999, "there is no opset 999"),
        (model(6, "y = Add(x, x)"), 13, "Add `y` to opset 13: its form at opset 6 is not known"),
        (model(7, "t, y = Dropout(x)"), 13, "its mask now has another type"),
        (model(7, "y = BatchNormalization<spatial = 0>(x, x, x, x, x)"), 9, "`spatial = 0` no longer exists"),
        (model(10, "y = Resize(x, s)", constants=scales(0.5, 2.0)), 13, "both grow and shrink"),
    ],
)
def test_what_has_no_equal_is_refused(source, target, message, tmp_path):
    (tmp_path / "m.onnxtxt").write_text(source)
    done = regraft("opt", tmp_path / "m.onnxtxt", "-o", tmp_path / "out.onnx", "--opset", target, status=1)
    assert message in done.stderr
