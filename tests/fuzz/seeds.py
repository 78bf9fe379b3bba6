"""The valid inputs that each fuzzer starts from, and the words that it splices in."""

import io
import json
import re
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import onnx

from tests.dialects.pnnx.files import entries, write
from tests.dialects.pnnx.files_test import FOREIGN, MODEL
from tests.harness import NODE_TESTS, ROOT, TRAPS, load

MOST_BYTES = 4096
ITEM = re.compile(r"^(?=(?:exact|rounding|lossy) rule |fn |extern |pattern |set |pipeline |dialect )", re.MULTILINE)


def declarations(path: Path) -> list[str]:
    return ITEM.split(re.sub(r"^ *//.*\n", "", path.read_text(), flags=re.MULTILINE))[1:]


def rules() -> Iterator[bytes]:
    """Each rule with just the functions, patterns and operators that it names. `use onnx` is slow, so few have it."""
    schemas = (ROOT / "rules/onnx/schemas.rules").read_text()
    signatures = re.findall(r"op (\w+)(?: since \d+ )?(\([^{]*)\{", schemas)
    onnx_operators = {name: f"op {name}{' '.join(ports.split())} {{ pure; }}" for name, ports in signatures}
    toy = ROOT / "tests/engine/toy.rules"
    toy_operators = {name: line for line, name in re.findall(r"(op (\w+).*\})\n", toy.read_text())}
    for path in [toy, ROOT / "tests/engine/guarantees.rules", *sorted(ROOT.glob("rules/*.rules"))]:
        items = declarations(ROOT / "rules/parts.rules") + declarations(path)
        named = [(re.findall(r"\w+(?= *[({=])", item)[0], item) for item in items if item.startswith(("fn", "pattern"))]
        for number, text in enumerate(item for item in items if " rule " in item):
            for name, item in reversed(named):
                text = item + text if re.search(rf"\b{name}\(", text) and item not in text else text
            operators = (toy_operators if path == toy else onnx_operators).items()
            used = "\n".join(line for name, line in operators if re.search(rf"\b{name}\b", text))
            yield f"dialect d(version: 3) {{ trait cheap; let floats = f16 | f32;\n{used} }}\n{text}".encode()
            if number == 0 and path != toy:
                yield f"use onnx;\n{text}".encode()
    yield declarations(toy)[0].encode()
    yield from (path.read_bytes() for path in ROOT.glob("tests/grammar/diagnostics/*.rules"))


def models() -> Iterator[bytes]:
    yield from (load(path).SerializeToString() for path in TRAPS)
    for case in NODE_TESTS:
        model = onnx.load(case / "model.onnx")
        yield model.SerializeToString()
        # With constants for inputs, inference reads their contents and the evaluator folds them.
        if all(value.type.HasField("tensor_type") for value in model.graph.input):
            for at, value in enumerate(model.graph.input):
                model.graph.initializer.append(onnx.load_tensor(case / f"test_data_set_0/input_{at}.pb"))
                model.graph.initializer[-1].name = value.name
            del model.graph.input[:]
            yield model.SerializeToString()


def pnnx_models() -> Iterator[bytes]:
    """The tests' largest model, and each of these lines between an input and an output."""
    norm = "eps=1e-5 num_features=2 affine=True " + " ".join(
        f"@{name}=(2)f32" for name in ("bias", "running_mean", "running_var", "weight")
    )
    conv = "bias=True dilation=(1,1) groups=1 padding=(0,0) stride=(1,1) @bias=(2)f32 @weight=(2,2,1,1)f32"
    bodies = [
        f"nn.Conv2d a 1 1 x a {conv} #a=(1,2,2,2)f32\nnn.BatchNorm2d y 1 1 a y {norm}",
        f"nn.Linear a 1 1 x a bias=False @weight=(2,2)f32\nnn.BatchNorm1d y 1 1 a y {norm}",
        "Tensor.to a 1 1 x a copy=False dtype=torch.double $input=x\nTensor.to y 1 1 a y copy=False dtype=torch.half",
        "F.relu a 1 1 x a\nF.relu b 1 1 x b\ntorch.cat y 2 1 a b y dim=-1",
        "nn.Identity a 1 1 x a\nF.dropout y 1 1 a y p=0.5 training=False",
        "pnnx.Expression y 1 1 x y expr=mul(neg(neg(@0)),add(1.0,2))",
        "aten::add_ a 2 1 x x a\ntorch.chunk y 1 2 a y z chunks=2 dim=1",
    ]
    texts = [f"pnnx.Input x 0 1 x #x=(1,2,2,2)f32\n{body}\npnnx.Output out 1 0 y" for body in bodies]
    with tempfile.TemporaryDirectory() as folder:
        for text in [MODEL, *texts]:
            path = write(Path(folder) / "model.pnnx.param", text, FOREIGN)
            yield path.read_bytes() + (b"\0" + path.with_suffix(".bin").read_bytes() if entries(path) else b"")


def tensors() -> Iterator[bytes]:
    for case in NODE_TESTS:
        yield from (path.read_bytes() for path in case.glob("test_data_set_0/input_0.pb"))
    for dtype in ("?", "u1", "i2", "f2", "f4", "i8", "f8", "V2", ">f4"):
        for shape in ((), (0,), (3,), (2, 3), (2, 1, 2)):
            for order in ("C", "F"):
                file = io.BytesIO()
                np.save(file, np.zeros(shape, dtype, order))
                yield file.getvalue()


def programs() -> Iterator[bytes]:
    def binding(name, address, **flags):
        defaults = {"has_default": False, "is_fixed": False}
        return {"name": name, "type": "f32", "shape": [2, 2], "address": address} | defaults | flags

    matrix = {"start": 0, "pitch": 2, "batch_stride": 0, "column_major": False}
    sizes = {"batch": 1, "rows": 2, "columns": 2, "depth": 2}
    gemm = {"type": "f32", "scale": 1, "left": matrix, "right": matrix, "result": matrix} | sizes
    step = {"arguments": [0, 256, 512], "operators": "MatMul", "bytes": 48}
    for architecture in ("host", "gfx942", "sm_90"):
        for work in ({"gemm": gemm}, {"launch": {"kernel": "k", "blocks": 1, "threads": 64}}):
            plan = {
                "format": 1,
                "architecture": architecture,
                "memory_bytes": 1024,
                "fault": 768,
                "inputs": [binding("w", 0, has_default=True, is_fixed="gemm" in work), binding("x", 256)],
                "outputs": [binding("y", 512)],
                "weights": [{"address": 0, "type": "f32", "shape": [2, 2]}],
                "steps": [step | work],
            }
            yield json.dumps(plan, separators=(",", ":")).encode()

    rows, size, area = {"size": 0}, {"size": 1}, {"area": 1}
    footprints = [{"bytes": count, "is_new": False} for count in (size, 16, size)]
    stage = {"assignments": [], "requirements": [], "end": 1, "readings": [], "goes_on": 1, "otherwise": 0}
    plan |= {
        "format": 3,
        "formulas": [{"kind": "variable", "left": 0, "right": 0}, {"kind": "multiply", "left": rows, "right": 8}],
        "dimensions": [{"name": "n", "variable": rows, "least": 0, "most": 9}],
        "areas": 3,
        "sizes": 800,
        "inputs": [binding("w", 0, has_default=True), binding("x", area, shape=[rows, 2])],
        "outputs": [binding("y", {"area": 2}, shape=[rows, 2])],
        "steps": [
            step | {"gemm": gemm | {"rows": rows}, "arguments": [area, 0, {"area": 2}], "footprints": footprints}
        ],
        "stages": [stage],
    }
    for states in [], [{"input": 1, "output": binding("z", area, shape=[rows, 2]), "axis": 0, "capacity": 9}]:
        yield json.dumps(plan | {"states": states}, separators=(",", ":")).encode()


def words() -> list[str]:
    """Of the rule language and of pnnx, and the numbers at which arithmetic goes wrong."""
    text = (ROOT / "grammar/prelude.rules").read_text() + (ROOT / "grammar/lexer.re").read_text()
    kinds = re.findall(r"\b(?:nn|F|torch|Tensor)\.\w+", "".join(map(Path.read_text, ROOT.glob("rules/pnnx/*.rules"))))
    limits = [str(2**power + step) for power in (31, 32, 62, 63, 64) for step in (-1, 0)]
    return sorted({*re.findall(r'(?:fn |")([a-z_]{2,})[("]', text), *kinds, *limits, "-1", "1e999", "1e-999"})


SEEDS: dict[str, Callable[[], Iterator[bytes]]] = {
    "rules": rules,
    "onnx": models,
    "pnnx": pnnx_models,
    "tensors": tensors,
    "program": programs,
}
