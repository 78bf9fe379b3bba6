"""Compiling models to kernels, and running them."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from regraft import _core
from regraft._arguments import Path, by_name, path_of
from regraft._errors import Error
from regraft._graph import Graph, read
from regraft._rules import RulesLike

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from regraft._graph import Model

Device: TypeAlias = Literal["auto", "hip", "cuda", "host"]


def _scratch(model: Model | Graph, rules: RulesLike, dims: Mapping[str, int] | None) -> Graph:
    """One that compiling may use up."""
    if isinstance(model, Graph):
        if model._rules._format != "onnx":
            raise Error("the backend runs only ONNX models")
        return read(model.to_bytes(), model._rules if rules is None else rules, None, dims, lasting=False)
    return read(model, rules, None, dims, lasting=False)


class Session:
    """A model, or a folder that `compile` wrote, loaded on a device to run as often as wanted.

    Args:
        inputs: Examples of any of them. Kernels have fixed shapes, which these or `dims` settle.
        device: "auto" is a GPU if there is one, and otherwise their slow emulation on the host.
        blas: Whether matrix products go to hipBLAS or cuBLAS. By default each does if that should be faster.
        tune: Times the ways to compute each product on the device, and caches the best.
    """

    def __init__(
        self,
        model: Model | Graph,
        inputs: Mapping[str, ArrayLike] | None = None,
        *,
        device: Device = "auto",
        rules: RulesLike = None,
        dims: Mapping[str, int] | None = None,
        blas: bool | None = None,
        tune: bool = False,
    ) -> None:
        if isinstance(model, str | os.PathLike) and os.path.isdir(model):  # noqa: PTH112
            if (rules, dims, blas, tune) != (None, None, None, False):
                raise Error(f"{model} is compiled already, so it takes no options for compiling")
            self._core = _core.Session.load(os.fspath(model), device)
        else:
            graph = _scratch(model, rules, dims)
            self._core = _core.Session.compile(
                graph._core, graph._rules._core, device, by_name(inputs, "inputs"), blas, tune
            )

    @property
    def device(self) -> str:
        """Its name, for people."""
        return self._core.device

    def run(self, inputs: Mapping[str, ArrayLike]) -> dict[str, NDArray[Any]]:
        """Threads take turns."""
        return self._core.run(by_name(inputs, "inputs"))


def run(
    model: Model | Graph,
    inputs: Mapping[str, ArrayLike],
    *,
    device: Device | Literal["reference"] = "auto",
    rules: RulesLike = None,
) -> dict[str, NDArray[Any]]:
    """Runs a model once. The device "reference" is the evaluator, with no rewriting and no kernels."""
    if device == "reference":
        return (model if isinstance(model, Graph) else _scratch(model, rules, None)).evaluate(inputs)
    return Session(model, inputs, device=device, rules=rules).run(inputs)


def compile(
    model: Model | Graph,
    output: Path,
    *,
    arch: str,
    inputs: Mapping[str, ArrayLike] | None = None,
    rules: RulesLike = None,
    dims: Mapping[str, int] | None = None,
    blas: bool | None = None,
    tune: bool = False,
) -> None:
    """Writes a folder of kernels for an architecture such as "gfx942", "sm_90" or "host". Only `tune` needs the GPU."""
    graph = _scratch(model, rules, dims)
    _core.compile(
        graph._core, graph._rules._core, arch, by_name(inputs, "inputs"), blas, tune, path_of(output, "output")
    )
