"""Against pnnx itself and PyTorch: what the converter writes comes back, and rewrites keep its results."""

import random
import runpy
import subprocess
from collections import Counter

import pnnx
import pytest
import torch
from torch import nn
from torch.jit._trace import trace  # pnnx reads TorchScript, and PyTorch 2.16 no longer has `torch.jit.trace`.

from tests.dialects.pnnx.files import body, entries, optimise, write
from tests.dialects.pnnx.interpreter import run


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
