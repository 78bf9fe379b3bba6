"""Compiling models to kernels, and running them."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from regraft import _core
from regraft._errors import Error
from regraft._graph import load
from regraft._rules import Path, RulesLike

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from regraft._graph import Model

Device: TypeAlias = Literal["auto", "hip", "cuda", "host"]


class Session:
    """A model, or a folder that `compile` wrote, loaded on a device to run as often as wanted.

    Args:
        inputs: Examples of any of them. Kernels have fixed shapes, which these or `dims` settle.
        device: "auto" is a GPU if there is one, and otherwise their slow emulation on the host.
        blas: Whether matrix products go to hipBLAS or cuBLAS. By default they do if it is installed.
    """

    def __init__(
        self,
        model: Model,
        inputs: Mapping[str, ArrayLike] | None = None,
        *,
        device: Device = "auto",
        rules: RulesLike = None,
        dims: Mapping[str, int] | None = None,
        blas: bool | None = None,
    ) -> None:
        if isinstance(model, str | os.PathLike) and os.path.isdir(model):  # noqa: PTH112
            if (rules, dims, blas) != (None, None, None):
                raise Error(f"{model} is compiled already, so it takes no options for compiling")
            self._core = _core.Session.load(model, device)
        else:
            graph = load(model, rules, dims=dims)
            self._core = _core.Session.compile(graph._core, graph._rules._core, device, dict(inputs or {}), blas)

    @property
    def device(self) -> str:
        """Its name, for people."""
        return self._core.device

    def run(self, inputs: Mapping[str, ArrayLike]) -> dict[str, NDArray[Any]]:
        """Threads take turns."""
        return self._core.run(dict(inputs))


def run(
    model: Model,
    inputs: Mapping[str, ArrayLike],
    *,
    device: Device | Literal["reference"] = "auto",
    rules: RulesLike = None,
) -> dict[str, NDArray[Any]]:
    """Runs a model once. The device "reference" is the evaluator, with no rewriting and no kernels."""
    if device == "reference":
        return load(model, rules).evaluate(inputs)
    return Session(model, inputs, device=device, rules=rules).run(inputs)


def compile(
    model: Model,
    output: Path,
    *,
    arch: str,
    inputs: Mapping[str, ArrayLike] | None = None,
    rules: RulesLike = None,
    dims: Mapping[str, int] | None = None,
    blas: bool | None = None,
) -> None:
    """Writes a folder of kernels for an architecture such as "gfx942", "sm_90" or "host". It needs no GPU."""
    graph = load(model, rules, dims=dims)
    _core.compile(graph._core, graph._rules._core, arch, dict(inputs or {}), blas, output)
