"""Compiles a small layer with the backend, and compares it with eager PyTorch."""

import torch
from regraft_backend import backend


def layer(x: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
    normalised = x * torch.sqrt((x**2).mean(-1, keepdim=True) + 1e-6).reciprocal()
    hidden = normalised @ weight + bias
    return hidden * torch.sigmoid(hidden) + hidden * torch.sigmoid(hidden)


arguments = torch.randn(8, 16), torch.randn(16, 4), torch.randn(4)
compiled = torch.compile(layer, backend=backend(report=print))
torch.testing.assert_close(compiled(*arguments), layer(*arguments))
