"""Against pnnx itself and PyTorch: what the converter writes comes back, and rewrites keep its results."""

import random
import re
import runpy
import subprocess
from collections import Counter

import pnnx
import pytest
import torch
from torch import nn
from torch.jit._trace import trace  # pnnx reads TorchScript, and PyTorch 2.16 no longer has `torch.jit.trace`.

from tests.dialects.pnnx.every_call import EveryCall
from tests.dialects.pnnx.files import body, entries, optimise, parse, write
from tests.dialects.pnnx.interpreter import run
from tests.harness import regraft


class Layers(nn.Module):  # type: ignore[misc]
    def __init__(self):
        super().__init__()
        self.branches = nn.ModuleList(
            nn.Sequential(*layers)
            for layers in [
                [nn.Conv2d(4, 6, 3), nn.BatchNorm2d(6), nn.ReLU(inplace=True)],
                [
                    nn.Conv2d(4, 6, 3, 2, 1, groups=2, bias=False, padding_mode="reflect"),
                    nn.Dropout(),
                    nn.BatchNorm2d(6, affine=False),
                ],
                [nn.ConvTranspose2d(4, 6, 2, 2, groups=2), nn.BatchNorm2d(6, eps=0.1)],
                [nn.Flatten(2), nn.Conv1d(4, 3, 3), nn.BatchNorm1d(3)],
                [nn.Flatten(), nn.Linear(256, 5), nn.BatchNorm1d(5)],
            ]
        )
        for name, tensor in self.state_dict().items():
            if not name.endswith("tracked"):
                tensor.uniform_(0.5 if name.endswith("var") else -1, 1)

    def forward(self, x):
        return tuple(branch(x) for branch in self.branches)


class Arithmetic(nn.Module):  # type: ignore[misc]
    def __init__(self):
        super().__init__()
        self.gain = nn.Parameter(torch.randn(4, 1, 1))

    def forward(self, x):
        twice = torch.sqrt(x.abs() + 1e-5) * self.gain + x * self.gain
        casts = x.double().float().to(torch.int32).to(torch.int64).double()
        return (
            twice,
            casts,
            torch.neg(-x.sin()) ** 2,
            torch.add(x, twice, alpha=2).view(x.size(0), -1),
            x.relu() * x.relu(),
        )


def converted(module, folder, *options):
    trace(module, torch.randn(2, 4, 8, 8)).save(folder / "model.pt")
    # Below its default level, it goes on to fail at writing ncnn's files.
    subprocess.run(
        [pnnx.EXEC_PATH, "model.pt", "inputshape=[2,4,8,8]", *options], cwd=folder, capture_output=True, check=False
    )
    return folder / "model.pnnx.param"


@pytest.mark.parametrize("kind", [Layers, Arithmetic])
@pytest.mark.parametrize("options", [[], ["optlevel=1"], ["optlevel=1", "inputshape2=[3,4,8,8]"]], ids=str)
def test_converted_models(kind, options, tmp_path):
    torch.manual_seed(0)
    module, x = kind().eval(), torch.randn(2, 4, 8, 8)
    source = converted(module, tmp_path, *options)
    same, _ = optimise(source, "--rules", "none")
    assert (same.read_bytes(), entries(same)) == (source.read_bytes(), entries(source))

    result, fired = optimise(source)
    if options and kind is Layers:
        assert (fired["batch_norm_into_layer"], fired["batch_norm_into_transposed"]) == (4, 1)
    if options and kind is Arithmetic:
        assert {"merge_duplicates", "nested_convert", "nop_arithmetic"} <= fired.keys()
    for path in source, result:
        torch.testing.assert_close(run(path, [x]), list(module(x)), atol=1e-4, rtol=1e-4)


def test_the_code_that_pnnx_generates_reads_our_weights(tmp_path, monkeypatch):
    """Its package cannot load a .pnnx.param, so this is as far as its own reading goes."""
    module, x = Layers().eval(), torch.randn(2, 4, 8, 8)
    source = converted(module, tmp_path)
    optimise(source, "--rules", "none")[0].with_suffix(".bin").replace(source.with_suffix(".bin"))
    monkeypatch.chdir(tmp_path)
    generated = runpy.run_path("model_pnnx.py")["Model"]().eval()
    torch.testing.assert_close(generated(x), module(x), atol=1e-4, rtol=1e-4)


def test_rules_can_read_every_parameter_that_pnnx_writes(tmp_path):
    trace(EveryCall().eval(), tuple(map(torch.randn, EveryCall.SHAPES)), check_trace=False).save(tmp_path / "model.pt")
    shapes = ",".join(str(list(shape)).replace(" ", "") for shape in EveryCall.SHAPES)
    subprocess.run([pnnx.EXEC_PATH, "model.pt", f"inputshape={shapes}"], cwd=tmp_path, capture_output=True, check=False)
    source = tmp_path / "model.pnnx.param"
    assert len({line.type for line in map(parse, body(source)) if line.parameters}) > 130
    # What rules cannot read is kept as text.
    assert re.findall(r'.*: "(?:[-(\d]|True|False|torch\.).*', regraft("show", source, "--all").stdout) == []
    assert optimise(source, "--rules", "none")[0].read_bytes() == source.read_bytes()


CONVOLUTION = "bias=False dilation=(1,1) groups=1 in_channels=6 kernel_size=(3,3) out_channels=2 stride=(1,1)"
SPELLED_OUT = {
    "fuse_channel_shuffle": """
        Tensor.view a 1 1 x a shape=(2,2,3,4,5)
        torch.transpose b 1 1 a b dim0=1 dim1=2
        Tensor.contiguous c 1 1 b c
        Tensor.view y 1 1 c y shape=(2,-1,4,5)""",
    "selects_as_unbind": """
        Tensor.select a 1 1 x a dim=0 index=-1
        Tensor.select b 1 1 x b dim=0 index=0
        pnnx.Expression y 2 1 a b y expr=sub(@0,@1)""",
    "slices_as_split": """
        Tensor.slice a 1 1 x a dim=1 end=2147483647 start=2 step=1
        Tensor.slice b 1 1 x b dim=1 end=2 start=0 step=1
        torch.cat y 2 1 a b y dim=1""",
    "squeezed_slice_as_select": """
        Tensor.slice a 1 1 x a dim=2 end=3 start=2 step=1
        torch.squeeze y 1 1 a y dim=-2""",
    "merge_slices": """
        Tensor.slice a 1 1 x a dim=1 end=-1 start=1 step=2
        Tensor.slice b 1 1 a b dim=2 end=2147483647 start=-3 step=1
        Tensor.slice y 1 1 b y dim=-1 end=4 start=0 step=3""",
    "pad_into_convolution": f"""
        F.pad a 1 1 x a mode=constant pad=(2,2) value=None
        nn.Conv2d b 1 1 a b {CONVOLUTION} padding=(1,0) padding_mode=zeros @weight=(2,6,3,3)f32
        nn.ReflectionPad2d c 1 1 x c padding=(2,2,1,1)
        nn.Conv2d d 1 1 c d {CONVOLUTION} padding=(0,0) padding_mode=zeros @weight=(2,6,3,3)f32
        nn.ReplicationPad2d e 1 1 x e padding=(2,2,1,1)
        nn.Conv2d f 1 1 e f {CONVOLUTION} padding=(0,0) padding_mode=zeros @weight=(2,6,3,3)f32
        torch.stack y 3 1 b d f y dim=0""",
    "batch_norm_as_module": """
        pnnx.Attribute mean 0 1 m @data=(6)f32 #m=(6)f32
        pnnx.Attribute variance 0 1 v @data=(6)f32 #v=(6)f32
        F.batch_norm a 3 1 x m v a bias=None eps=1.000000e-03 weight=None $input=x $running_mean=m $running_var=v
        F.batch_norm y 5 1 a v m v m y eps=0.5 $input=a $running_mean=v $running_var=m $weight=v $bias=m""",
}


@pytest.mark.parametrize("rule", SPELLED_OUT)
def test_layers_and_slices_that_are_spelled_out(rule, tmp_path):
    text = f"pnnx.Input x 0 1 x #x=(2,6,4,5)f32{SPELLED_OUT[rule]}\npnnx.Output out 1 0 y"
    source, x = write(tmp_path / "model.pnnx.param", text), torch.randn(2, 6, 4, 5)
    result, fired = optimise(source, "--check")
    assert rule in fired
    assert len(body(result)) < len(body(source))
    torch.testing.assert_close(run(result, [x]), run(source, [x]), atol=1e-4, rtol=1e-4)


DTYPES = ["float", "double", "half", "int", "long", "bool"]
STEPS = [
    *(f"Tensor.to 1 copy=False dtype=torch.{name}" for name in DTYPES),
    *(f"pnnx.Expression 1 expr={text}" for text in ["mul(@0,1)", "mul(1.0,@0)", "div(@0,1)", "add(mul(@0,2),0)"]),
    *(
        f"pnnx.Expression 2 expr={text}"
        for text in ["mul(add(@0,@1),1)", "add(mul(@0,@1),mul(@0,@1))", "mul(mul(@0,1.0),@1)"]
    ),
    "Tensor.to 1 copy=True dtype=torch.float",
    "Tensor.type_as 2",
    "torch.clone 1",
    "nn.Identity 1",
    "nn.Dropout 1",
    "Tensor.reshape 1 shape=(-1,3)",
    "Tensor.contiguous 1",
    "Tensor.permute 1 dims=(0,1)",
    "Tensor.repeat 1 sizes=(1,1)",
    "torch.transpose 1 dim0=0 dim1=1",
    "Tensor.slice 1 dim=0 end=2147483647 start=0 step=1",
    "F.pad 1 mode=constant pad=(0,0) value=None",
    "torch.zeros_like 1",
]
WRITES = ["Tensor.fill 1 value=3", "Tensor.slice_copy 2 dim=0 end=3 start=0 step=1"]


def random_model(pick):
    """Few steps on few values, so that duplicates, aliases and writes meet. Every value is 3 by 3."""
    lines, steps = ["pnnx.Input in 0 1 0 #0=(3,3)f32"], [*pick.sample(STEPS, 5), pick.choice(WRITES)]
    for at in range(1, 13):
        kind, count, *items = pick.choices(steps, [4, 4, 4, 4, 4, 1])[0].split()
        inputs = [str(pick.choice([0, at - 1, pick.randrange(at)])) for _ in range(int(count))]
        lines.append(" ".join([kind, f"op{at}", count, "1", *inputs, str(at), *items]))
    outputs = pick.sample(range(13), 6)
    return "\n".join([*lines, f"pnnx.Output out 6 0 {' '.join(map(str, outputs))}"])


def test_random_models_with_aliases_and_writes(tmp_path):
    total, x = Counter(), torch.randn(3, 3, generator=torch.Generator().manual_seed(0)) * 3
    for seed in range(600):
        source = write(tmp_path / "model.pnnx.param", random_model(random.Random(seed)))
        try:
            expected = run(source, [x])
        except RuntimeError:  # PyTorch refuses a copy between overlapping views.
            continue
        result, fired = optimise(source)
        total.update(fired)
        torch.testing.assert_close(
            run(result, [x]), expected, atol=0, rtol=0, equal_nan=True, msg="\n".join(body(source))
        )
    assert len(total) >= 10
