"""What rules make of pnnx files."""

import numpy as np
import pytest

from tests.dialects.pnnx.files import body, optimise, parse, weights, write
from tests.harness import regraft

INPUTS = ["pnnx.Input x 0 1 x #x=(2,4)f32", "pnnx.Input y 0 1 y #y=(2,4)f32"]


def source_of(folder, lines, outputs, given=None):
    text = "\n".join([*INPUTS, *lines, f"pnnx.Output out {len(outputs.split())} 0 {outputs}"])
    return write(folder / "model.pnnx.param", text, given)


def rewritten(folder, lines, outputs, *options, given=None):
    """The lines after the inputs, without their shapes."""
    result, _ = optimise(source_of(folder, lines, outputs, given), *options)
    return [" ".join(word for word in line.split() if word[0] != "#") for line in body(result)[len(INPUTS) :]]


def own_rules(folder, text):
    (folder / "own.rules").write_text(f"use pnnx;\n{text}")
    return "--rules", folder / "own.rules"


def test_a_chain_of_conversions(tmp_path):
    lines = [
        "Tensor.to a 1 1 x a copy=False dtype=torch.double $input=x #a=(2,4)f64",
        "Tensor.to b 1 1 a b copy=False dtype=torch.half $input=a #b=(2,4)f16",
    ]
    result, _ = optimise(source_of(tmp_path, lines, "b"), "--check")
    assert body(result)[2:] == [
        "Tensor.to b 1 1 x b copy=False dtype=torch.half $input=x #x=(2,4)f32 #b=(2,4)f16",
        "pnnx.Output out 1 0 b #b=(2,4)f16",
    ]


def test_duplicates_merge_only_if_their_weights_agree(tmp_path):
    lines = [f"nn.PReLU {name} 1 1 x {name} num_parameters=1 @weight=(1)f32" for name in "abc"]
    given = {"a.weight": np.float32([1]), "b.weight": np.float32([2]), "c.weight": np.float32([1])}
    assert rewritten(tmp_path, lines, "a b c", given=given) == [*lines[:2], "pnnx.Output out 3 0 a b a"]


def test_parameters_that_rules_cannot_read_still_merge(tmp_path):
    conv = "bias=False dilation=(1) groups=1 padding={} stride=(1) @weight=(1,2,3)f32"
    lines = [
        f"nn.Conv1d {name} 1 1 x {name} {conv.format(mode)}"
        for name, mode in zip("abc", ["same", "valid", "same"], strict=True)
    ]
    given = {f"{name}.weight": np.ones(6, "f4") for name in "abc"}
    assert rewritten(tmp_path, lines, "a b c", given=given)[-1] == "pnnx.Output out 3 0 a b a"


@pytest.mark.parametrize(
    "lines",
    [
        ["torch.clone a 1 1 x a", "torch.clone b 1 1 x b"],
        ["Tensor.clone a 1 1 x a", "Tensor.clone b 1 1 x b"],
        ["torch.randn_like a 1 1 x a dtype=None", "torch.randn_like b 1 1 x b dtype=None"],
        ["F.dropout a 1 1 x a p=0.5 training=True", "F.dropout b 1 1 x b p=0.5 training=True"],
        ["nn.LeakyReLU a 1 1 x a inplace=True", "nn.LeakyReLU b 1 1 x b inplace=True"],
        [
            "nn.Linear a 1 1 x a bias=True @weight=(4,4)f32",
            "nn.BatchNorm1d b 1 1 a b @running_mean=(4)f32 @running_var=(4)f32",
        ],
        ["my.Custom a 1 1 x a", "my.Custom b 1 1 x b"],
        ["torch.clamp a 2 1 x y a $input=x $min=y", "torch.clamp b 2 1 x y b $input=x $max=y"],
        ["pnnx.Expression a 1 1 x a expr=mul(@0,0.0)", "pnnx.Expression b 1 1 x b expr=mul(@0,-0.0)"],
        ["F.relu a 1 1 x a", "Tensor.fill w 1 1 x w value=1", "F.relu b 1 1 x b"],
        ["F.relu a 1 1 x a", "my.Custom w 1 1 x w", "F.relu b 1 1 x b"],
        ["F.relu a 1 1 x a", "F.relu b 1 1 x b", "Tensor.select s 1 1 b s dim=0 index=0", "Tensor.copy w 2 1 s y w"],
        [
            "F.relu a 1 1 x a",
            "torch.transpose t 2 1 x y t $dim0=y",
            "Tensor.fill w 1 1 t w value=1",
            "F.relu b 1 1 x b",
        ],
        ["pnnx.Expression a 1 1 x a expr=mul(@0,1)", "Tensor.slice_copy b 2 1 a y b dim=0 end=2 start=0 step=1"],
        ["pnnx.Expression a 1 1 x a expr=mul(@0,1)", "torch.as_strided b 1 1 a b size=(8) stride=(1)"],
        ["Tensor.to a 1 1 x a copy=False dtype=torch.float memory_format=torch.channels_last", "F.relu b 1 1 a b"],
    ],
    ids=lambda lines: "-".join(line.split()[0] for line in lines),
)
def test_what_must_stay(tmp_path, lines):
    source = source_of(tmp_path, lines, "b" if "BatchNorm" in lines[1] else "a b")
    result, fired = optimise(source)
    assert (fired, body(result)) == ({}, body(source))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("add(mul(@0,1),mul(@1,1.000000e-5))", ["e 2 1 x y e expr=add(@0,mul(@1,1e-05))"]),
        ("sub(div(@1,1.0),mul(neg(neg(@0)),2.0))", ["e 2 1 y x e expr=sub(@0,mul(@1,2.0))"]),
        ("mul(div(@0,size(@1,-1)),mul(@0,1))", ["e 2 1 x y e expr=mul(div(@0,size(@1,-1)),@0)"]),
        ("add(mul(@0,@1),mul(@0,@1))", ["e_mul0 2 1 x y e_mul0 expr=mul(@0,@1)", "e 1 1 e_mul0 e expr=add(@0,@0)"]),
        ("unheard(mul(@0,1),@1)", ["e 2 1 x y e expr=unheard(mul(@0,1),@1)"]),
        ("add(size(@0,0),add(size(@1,0),0))", ["e 2 1 x y e expr=add(size(@0,0),add(size(@1,0),0))"]),
    ],
)
def test_arithmetic_inside_expressions(tmp_path, before, after):
    lines = rewritten(tmp_path, [f"pnnx.Expression e 2 1 x y e expr={before}"], "e")
    assert lines[:-1] == [f"pnnx.Expression {line}" for line in after]


def test_arithmetic_does_not_move_past_a_write(tmp_path):
    write_and_read = ["Tensor.fill w 1 1 x w value=1", "pnnx.Expression b 1 1 {} b expr=cos(@0)"]
    lines = ["pnnx.Expression a 1 1 x a expr=mul(sin(@0),1)", write_and_read[0], write_and_read[1].format("a")]
    assert rewritten(tmp_path, lines, "b")[:-1] == [
        "pnnx.Expression a_sin0 1 1 x a_sin0 expr=sin(@0)",
        write_and_read[0],
        write_and_read[1].format("a_sin0"),
    ]


def test_a_deep_expression_is_cut_only_if_it_changes(tmp_path):
    deep = "pnnx.Expression e 1 1 x e expr=" + "sin(" * 999 + "mul(@0,{})" + ")" * 999
    assert rewritten(tmp_path, [deep.format(2)], "e")[:-1] == [deep.format(2)]
    depths = [line.count("(") for line in rewritten(tmp_path, [deep.format(1)], "e")]
    assert sum(depths) == 999
    assert max(depths) < 200


def test_batch_norm_goes_into_the_convolution(tmp_path):
    text = """
        pnnx.Input in 0 1 0 #0=(?,2,5,5)f32
        nn.Conv2d conv 1 1 0 1 bias=False dilation=(1,1) groups=1 in_channels=2 kernel_size=(3,3) out_channels=3 \
            padding=(1,1) padding_mode=reflect stride=(2,2) @weight=(3,2,3,3)f32
        nn.BatchNorm2d norm 1 1 1 2 affine=True eps=1.000000e-01 num_features=3 \
            @bias=(3)f32 @running_mean=(3)f32 @running_var=(3)f32 @weight=(3)f32
        pnnx.Output out 1 0 2
    """
    source = write(tmp_path / "model.pnnx.param", text)
    result, _ = optimise(source, "--check")
    [fused] = map(parse, body(result)[1:-1])
    assert fused.parameters == parse(body(source)[1]).parameters | {"bias": "True"}
    assert fused.items["#2"] == "(?,3,3,3)f32"
    old, new = weights(source), weights(result)
    factors = old["norm.weight"] / np.sqrt(old["norm.running_var"] + 0.1)
    np.testing.assert_allclose(new["norm.weight"], old["conv.weight"] * factors[:, None, None, None], rtol=1e-6)
    np.testing.assert_allclose(new["norm.bias"], old["norm.bias"] - old["norm.running_mean"] * factors, atol=1e-6)


def test_rules_of_ones_own(tmp_path):
    rules = own_rules(
        tmp_path,
        """
        rounding rule silu { pnnx.mul(x, F.sigmoid(x)) => F.silu(x); }
        lossy rule leak { nn.ReLU(x) => nn.LeakyReLU(pnnx.add(pnnx.mul(x, f32[4](2)), 0.1), negative_slope: 0.25); }
        lossy rule two { torch.sum(_) => constant(i64(2)); }
        """,
    )
    lines = [
        "F.sigmoid s 1 1 x s",
        "pnnx.Expression e 2 1 s x e expr=mul(@0,@1)",
        "nn.ReLU r 1 1 e r",
        "torch.sum t 1 1 y t",
    ]
    assert rewritten(tmp_path, lines, "r t", *rules, "--lossy") == [
        "F.silu e 1 1 x e $input=x",
        "pnnx.Attribute r_Constant 0 1 r_Constant @data=(4)f32",
        "pnnx.Expression r_add 2 1 e r_Constant r_add expr=add(mul(@0,@1),0.1)",
        "nn.LeakyReLU r 1 1 r_add r negative_slope=0.25",
        "pnnx.Expression t 0 1 t expr=2",
        "pnnx.Output out 2 0 r t",
    ]


def test_operators_of_ones_own(tmp_path):
    rules = own_rules(
        tmp_path,
        """
        dialect my(domain: "my.ops", annotated) { op Shift(input: T, by: int) -> (output: T) { pure; same_shape; } }
        exact rule join { Shift(Shift(x, by: a), by: b) => Shift(x, by: a + b); }
        """,
    )
    lines = ["my.ops.Shift a 1 1 x a by=1", "my.ops.Shift b 1 1 a b by=2"]
    assert rewritten(tmp_path, lines, "b", *rules)[0] == "my.ops.Shift b 1 1 x b by=3 $input=x"


@pytest.mark.parametrize(
    ("result", "message"),
    [
        ("Neg(x)", "it belongs to the dialect `onnx`"),
        ("nn.Linear(x, x)", "its `weight` must be a constant"),
        ('F.gelu(x, approximate: "a b")', "pnnx has no quoting"),
    ],
)
def test_what_a_file_cannot_hold_is_refused(tmp_path, result, message):
    source = write(
        tmp_path / "model.pnnx.param", "pnnx.Input x 0 1 x #x=(4,4)f32\nF.relu r 1 1 x r\npnnx.Output out 1 0 r"
    )
    rules = own_rules(tmp_path, f"lossy rule spoil {{ F.relu(x) => {result}; }}")
    assert message in regraft("opt", source, "-o", tmp_path / "out.pnnx.param", "--lossy", *rules, status=1).stderr
    assert not list(tmp_path.glob("out.*"))
