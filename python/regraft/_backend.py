"""Compiling models to kernels, and running them."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from regraft import _core
from regraft._arguments import Path, by_name, count, path_of
from regraft._errors import Error
from regraft._graph import Graph, read
from regraft._preparation import prepare
from regraft._rules import RulesLike

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from regraft._graph import Model

Device: TypeAlias = Literal["auto", "hip", "cuda", "host"]
Dims: TypeAlias = Mapping[str, int | tuple[int, int]]

_CPU = 1  # As DLPack numbers it.


def _scratch(model: Model | Graph, rules: RulesLike, dims: Mapping[str, int] | None) -> Graph:
    """One that compiling may use up."""
    if isinstance(model, Graph):
        if model._rules._format != "onnx":
            raise Error("the backend runs only ONNX models")
        return read(
            model.to_bytes(),
            model._rules if rules is None else rules,
            prepare({"dims": dims}),
            lasting=False,
            at_own_opset=True,
        )
    return read(model, rules, prepare({"dims": dims}), lasting=False, at_own_opset=True)


def _prepare(
    model: Model | Graph,
    rules: RulesLike,
    inputs: Mapping[str, ArrayLike] | None,
    dims: Dims | None,
    bind: Mapping[str, str] | None,
    *,
    blas: bool | None,
    tune: bool,
) -> tuple[Graph, _core.CompileOptions]:
    sizes, ranges = {}, {}
    for name, size in by_name(dims, "dims").items():
        if isinstance(size, tuple | list):
            least, most = (count(end, f"the range of `{name}`") for end in size)
            ranges[name] = least, most
        else:
            sizes[name] = size
    options = _core.CompileOptions(by_name(inputs, "inputs"), ranges, by_name(bind, "bind"), blas, tune)
    return _scratch(model, rules, sizes), options


class DeviceArray:
    """An output on a session's device. `torch.from_dlpack` takes it with no copy, and any run takes it as an input."""

    def __init__(self, session: Session, tensor: _core.DeviceTensor) -> None:
        self._tensor, self._session = tensor, session

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._tensor.shape)

    @property
    def dtype(self) -> str:
        """As rules spell it."""
        return self._tensor.dtype

    def numpy(self) -> NDArray[Any]:
        """A copy on the host."""
        return self._session._core.download(self._tensor)

    def _export(self) -> object:
        return self._session._core.export(self._tensor, self)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._session._core.dlpack_device, 0

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        place = self.__dlpack_device__()
        if copy or dl_device not in (None, place):
            raise BufferError("a DeviceArray is only shared where it is")
        if place[0] != _CPU and stream != -1:
            self._session._readers.add(stream or 0)
        return self._export()


class Session:
    """A model, or a folder that `compile` wrote, loaded on a device to run as often as wanted.

    Args:
        inputs: Examples of any of them. They fix the dimensions that have no range.
        dims: A size, or the least and the most, by the name of the dimension. Any other stays variable.
        bind: The input that takes an output in the next run: `{"present.*": "past.*"}`. Both stay on the device.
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
        dims: Dims | None = None,
        bind: Mapping[str, str] | None = None,
        blas: bool | None = None,
        tune: bool = False,
    ) -> None:
        if isinstance(model, str | os.PathLike) and os.path.isdir(model):  # noqa: PTH112
            if (rules, dims, bind, blas, tune) != (None, None, None, None, False):
                raise Error(f"{model} is compiled already, so it takes no options for compiling")
            self._core = _core.Session.load(os.fspath(model), device)
        else:
            graph, options = _prepare(model, rules, inputs, dims, bind, blas=blas, tune=tune)
            self._core = _core.Session.compile(graph._core, graph._rules._core, device, options)
        self._readers: set[int] = set()

    @property
    def device(self) -> str:
        """Its name, for people."""
        return self._core.device

    def run(self, inputs: Mapping[str, Any]) -> dict[str, NDArray[Any]]:
        """Each input is an array, or a tensor on the session's device that has DLPack. Threads take turns."""
        return self._core.run(*self._by_place(inputs))

    def run_on_device(self, inputs: Mapping[str, Any]) -> dict[str, DeviceArray]:
        """The same, with outputs that stay on the device."""
        outputs = self._core.run_on_device(*self._by_place(inputs), list(self._readers))
        return {name: DeviceArray(self, tensor) for name, tensor in outputs.items()}

    def state(self, name: str) -> NDArray[Any]:
        """A copy of what a bound output, or its input, now holds."""
        return self._core.state(name)

    def reset(self) -> None:
        """Forgets what the bound inputs hold."""
        self._core.reset()

    def _by_place(self, inputs: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        arrays, capsules = {}, {}
        for name, value in by_name(inputs, "inputs").items():
            place = value.__dlpack_device__()[0] if hasattr(value, "__dlpack_device__") else _CPU
            if isinstance(value, DeviceArray):
                capsules[name] = value._export()
            elif place == _CPU:
                arrays[name] = value
            elif place == self._core.dlpack_device:
                capsules[name] = value.__dlpack__(stream=self._core.stream)
            else:
                raise Error(f"the input `{name}` is on another device than the session")
        return arrays, capsules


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
    dims: Dims | None = None,
    bind: Mapping[str, str] | None = None,
    blas: bool | None = None,
    tune: bool = False,
) -> None:
    """Writes a folder of kernels for an architecture such as "gfx942", "sm_90" or "host". Only `tune` needs the GPU."""
    graph, options = _prepare(model, rules, inputs, dims, bind, blas=blas, tune=tune)
    _core.compile(graph._core, graph._rules._core, arch, options, path_of(output, "output"))
