"""Wide operators and long chains of folds take time and memory in proportion to their size."""

import pytest

from tests.fuzz.limits_test import cap, each
from tests.harness import regraft

WIDTH = 20_000


def names(prefix, count):
    return ", ".join(f"{prefix}{at}" for at in range(count))


def slices_of_concat():
    constants = ", ".join(f"int64[1] c{at} = {{{at}}}" for at in range(WIDTH + 1))
    body = each(WIDTH, "v{1} = Sin(v{0})") + f"whole = Concat<axis=0>({names('v', WIDTH)})"
    return 1, constants, body + each(WIDTH, "s{0} = Slice(whole, c{0}, c{1})") + f"y = Sum({names('s', WIDTH)})"


def unbind():
    body = f"{names('p', WIDTH)} = Split<num_outputs={WIDTH}>(v0)" + each(WIDTH, "s{0} = Squeeze(p{0}, axes)")
    return WIDTH, "int64[1] axes = {0}", body + f"y = Sum({names('s', WIDTH)})"


def concat_of_concats():
    body = each(WIDTH, "v{1} = Sin(v{0})  c{0} = Concat<axis=0>(v{0}, v{0})")
    return 1, "", body + f"y = Concat<axis=0>({names('c', WIDTH)})"


def folds():
    table = ", ".join(["0"] * 100_000)
    return (
        1,
        f"float[100000] t0 = {{{table}}}, float one = {{1}}",
        each(3000, "t{1} = Add(t{0}, one)") + "y = Mul(v0, t3000)",
    )


@pytest.mark.parametrize(
    ("form", "gone"), [(slices_of_concat, "Slice"), (unbind, "Split"), (concat_of_concats, "Sin"), (folds, "Add")]
)
def test_it_fits_in_seconds_and_a_gigabyte(form, gone, tmp_path):
    size, constants, body = form()
    text = f'<ir_version: 10, opset_import: ["" : 21]> g (float[{size}] v0) => (y) <{constants}> {{ {body} }}'
    (tmp_path / "in.onnxtxt").write_text(text.replace("<> ", ""))
    summary = regraft("opt", tmp_path / "in.onnxtxt", "-o", tmp_path / "out.onnx", preexec_fn=cap).stdout
    assert gone in [line.split()[0] for line in summary.splitlines() if line]
