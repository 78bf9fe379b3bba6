"""Times `regraft opt` on pnnx files of two sizes, a tenth apart, to show that its cost is linear."""

import json
import struct
import zipfile
from pathlib import Path

from bench.process import run

SHAPE = "(1,2,8,8)"
WINDOW = "dilation=(1,1) groups=1 in_channels=2 kernel_size=(1,1) out_channels=2 padding=(0,0) stride=(1,1)"
WEIGHTS = {"conv.weight": 4, "norm.running_mean": 2, "norm.running_var": 2}

# A type, the inputs, a name that is also the output's, and the rest. `last` is the result of the block before.
BLOCK = [
    ("nn.Conv2d", ["last"], "conv", f"bias=False {WINDOW} @weight=(2,2,1,1)f32"),
    ("nn.BatchNorm2d", ["conv"], "norm", "affine=False eps=1e-5 @running_mean=(2)f32 @running_var=(2)f32"),
    ("F.relu", ["norm"], "relu", ""),
    ("F.relu", ["norm"], "twin", ""),
    ("nn.Dropout", ["twin"], "drop", ""),
    ("Tensor.to", ["relu"], "wide", "copy=False dtype=torch.double"),
    ("Tensor.to", ["wide"], "back", "copy=False dtype=torch.float"),
    ("pnnx.Expression", ["back", "drop", "last"], "sum", "expr=add(mul(mul(@0,1),@1),@2)"),
    ("F.sigmoid", ["sum"], "gate", ""),
    ("pnnx.Expression", ["sum", "gate"], "end", "expr=mul(@0,@1)"),
]


def write_model(path: Path, size: int) -> None:
    blocks = size // len(BLOCK)
    lines = [
        "7767517",
        f"{blocks * len(BLOCK) + 2} {blocks * len(BLOCK) + 1}",
        f"pnnx.Input in 0 1 end0 #end0={SHAPE}f32",
    ]
    with zipfile.ZipFile(path.with_suffix(".bin"), "w") as archive:
        for at in range(1, blocks + 1):
            for kind, inputs, name, rest in BLOCK:
                reads = " ".join(f"end{at - 1}" if value == "last" else f"{value}{at}" for value in inputs)
                shape = f"#{name}{at}={SHAPE}{'f64' if name == 'wide' else 'f32'}"
                lines.append(f"{kind} {name}{at} {len(inputs)} 1 {reads} {name}{at} {rest} {shape}")
            for name, count in WEIGHTS.items():
                archive.writestr(name.replace(".", f"{at}."), struct.pack(f"{count}f", *range(at, at + count)))
    path.write_text("\n".join([*lines, f"pnnx.Output out 1 0 end{blocks}", ""]))


def measure_pnnx(program: str, size: int, repeats: int, folder: Path) -> None:
    source, report = folder / "model.pnnx.param", folder / "report.json"
    print()
    for count in size // 10, size:
        write_model(source, count)
        command = program, "opt", source, "-o", folder / "out.pnnx.param", "--report", report
        best = min((run(*command) for _ in range(repeats)), key=lambda process: process.seconds)
        fired = sum(json.loads(report.read_text())["rules"].values())
        print(f"pnnx, {count} lines, {fired} rewrites: {best.seconds:.3f} s, {best.megabytes:.0f} MB")
