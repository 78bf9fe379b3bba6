"""The GPU workloads, each as a PyTorch module with its inputs, and as the same computation in ONNX."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import onnx
import torch
import torchvision
import transformers
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

ROWS, COLUMNS = 32768, 4096
MATRIX = f"[{ROWS},{COLUMNS}]"
FP8 = torch.float8_e4m3fn


@dataclass
class Workload:
    function: Callable[..., Any]
    inputs: list[torch.Tensor]
    text: str | None = None  # Without it, the function is a module and is exported.
    options: tuple[str, ...] = ()  # For `regraft compile`.
    operations: float = 0  # If it is bound by arithmetic. Its peer is then one kernel, which torch.compile only calls.
    variable: dict[int, str] | None = None  # The axes of its one input that are compiled as variables.

    def save(self, path: Path) -> None:
        if self.text is None:
            # The exporter would take a size of 1 for a fixed one.
            inputs = (torch.cat(2 * self.inputs),) if self.variable else tuple(self.inputs)
            axes = (self.variable,) if self.variable else None
            torch.onnx.export(
                self.function, inputs, path, dynamic_shapes=axes, opset_version=20, optimize=False, verbose=False
            )
        else:
            onnx.save(onnx.parser.parse_model(f'<ir_version: 11, opset_import: ["": 23]> workload {self.text}'), path)


def noise(*shape: int) -> torch.Tensor:
    return torch.randn(shape, dtype=torch.float16)


def fp8_arithmetic() -> Workload:
    return Workload(
        lambda x, y: functional.relu(x.float() * y.float() + x.float()).to(FP8),
        [noise(ROWS, COLUMNS).to(FP8), noise(ROWS, COLUMNS).to(FP8)],
        f"""(float8e4m3fn{MATRIX} x, float8e4m3fn{MATRIX} y) => (float8e4m3fn{MATRIX} z) {{
            a = Cast<to = 1>(x)  b = Cast<to = 1>(y)  c = Mul(a, b)  d = Add(c, a)  e = Relu(d)  z = Cast<to = 17>(e)
        }}""",
    )


def bias_gelu() -> Workload:
    return Workload(
        lambda x, bias: functional.gelu(x + bias),
        [noise(ROWS, COLUMNS), noise(COLUMNS)],
        f"(float16{MATRIX} x, float16[{COLUMNS}] bias) => (float16{MATRIX} z) {{ a = Add(x, bias)  z = Gelu(a) }}",
    )


def residual_layer_norm() -> Workload:
    return Workload(
        lambda x, y, scale, bias: functional.layer_norm(x + y, [COLUMNS], scale, bias),
        [noise(ROWS, COLUMNS), noise(ROWS, COLUMNS), noise(COLUMNS), noise(COLUMNS)],
        f"""(float16{MATRIX} x, float16{MATRIX} y, float16[{COLUMNS}] scale, float16[{COLUMNS}] bias)
            => (float16{MATRIX} z) {{ a = Add(x, y)  z = LayerNormalization(a, scale, bias) }}""",
    )


def scaled_softmax() -> Workload:
    return Workload(
        lambda x: functional.softmax(x / 8, dim=-1),
        [noise(ROWS, COLUMNS)],
        f"""(float16{MATRIX} x) => (float16{MATRIX} z) <float eighth = {{0.125}}> {{
            scale = Cast<to = 10>(eighth)  a = Mul(x, scale)  z = Softmax(a)
        }}""",
    )


def transpose_add() -> Workload:
    turned = f"float16[{COLUMNS},{ROWS}]"
    return Workload(
        lambda x, y: (x.T + y).contiguous(),
        [noise(ROWS, COLUMNS), noise(COLUMNS, ROWS)],
        f"(float16{MATRIX} x, {turned} y) => ({turned} z) {{ a = Transpose(x)  z = Add(a, y) }}",
    )


def product(side: int) -> Workload:
    square = f"float16[{side},{side}]"
    text = f"({square} a, {square} b) => ({square} y) {{ y = MatMul(a, b) }}"
    return Workload(torch.matmul, [noise(side, side), noise(side, side)], text, ("--blas", "off"), 2 * side**3)


def attention(tokens: int, width: int, causal: bool) -> Workload:
    """8,192 tokens in all, with 2,048 features each."""

    def flash(*inputs: torch.Tensor) -> torch.Tensor:
        with sdpa_kernel(SDPBackend.FLASH_ATTENTION):
            return functional.scaled_dot_product_attention(*inputs, is_causal=causal)

    shape = [8192 // tokens, 2048 // width, tokens, width]
    heads = f"float16{shape}"
    text = f"({heads} q, {heads} k, {heads} v) => ({heads} y) {{ y = Attention<is_causal = {causal:d}>(q, k, v) }}"
    return Workload(flash, [noise(*shape) for _ in "qkv"], text, operations=(2 if causal else 4) * 8192 * 2048 * tokens)


class Bert(torch.nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.model = transformers.BertModel(transformers.BertConfig())

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        return self.model(tokens).last_hidden_state


def as_if_trained(module: torch.nn.Module) -> torch.nn.Module:
    """A new model's biases are all 0 and its scales all 1, which an optimiser would remove."""
    for parameter in module.parameters():
        if parameter.ndim == 1:
            parameter.data += 0.02 * torch.randn_like(parameter)
    return module.half().eval()


def bert(batch: int, variable: dict[int, str] | None = None) -> Workload:
    return Workload(as_if_trained(Bert()), [torch.randint(30000, (batch, 128))], variable=variable)


def resnet() -> Workload:
    return Workload(as_if_trained(torchvision.models.resnet50()), [noise(1, 3, 224, 224)])


WORKLOADS: dict[str, Callable[[], Workload]] = {
    "fp8": fp8_arithmetic,
    "gelu": bias_gelu,
    "layernorm": residual_layer_norm,
    "softmax": scaled_softmax,
    "transpose": transpose_add,
    "product": partial(product, 4096),
    **{
        f"{'causal' if causal else 'attention'}-{tokens}x{width}": partial(attention, tokens, width, causal)
        for tokens in (2048, 8192)
        for width in (64, 128)
        for causal in (False, True)
    },
    "bert-1": lambda: bert(1),
    "bert-32": lambda: bert(32),
    **{f"bert-{batch}-variable": partial(bert, batch, {0: "batch", 1: "seq"}) for batch in (1, 32)},
    "resnet": resnet,
}
