"""The extension. Only Operator and Value are public."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeAlias

from numpy.typing import NDArray

from regraft._errors import Diagnostic

_Arrays: TypeAlias = dict[str, NDArray[Any]]
_Counts: TypeAlias = dict[str, int]
_Status: TypeAlias = Literal["proved", "exhaustive", "tested", "not checked", "refuted"]
_Found: TypeAlias = tuple[str, _Arrays, list[NDArray[Any]], list[NDArray[Any]], str]

version: str

class Operator:
    """An operator of a graph. It can still be read once a rewrite has erased it."""

    handle: Any
    """Whatever the host attaches. None on an operator that a rule made."""
    @property
    def origin(self) -> Operator:
        """For an operator that a rule made, the one at which its chain of rewrites began. Otherwise itself."""
    @property
    def kind(self) -> str:
        """What rules call it."""
    @property
    def domain(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def inputs(self) -> list[Value | None]:
        """None for one that is left out."""
    @property
    def outputs(self) -> list[Value]: ...
    @property
    def attributes(self) -> dict[str, Any]:
        """As a rule sees them: with defaults, and with the constant inputs that other opsets have as attributes."""
    @property
    def is_live(self) -> bool: ...

class Value:
    """An input, a constant or a result."""

    @property
    def name(self) -> str: ...
    @property
    def dtype(self) -> str | None:
        """As rules spell it, such as "f32"."""
    @property
    def shape(self) -> tuple[int | str | None, ...] | None:
        """A size is a number, the name of a dynamic one, or else None. The shape is None if the rank is unknown."""
    @property
    def constant(self) -> NDArray[Any] | None: ...
    @property
    def producer(self) -> Operator | None:
        """None for an input or a constant."""
    @property
    def readers(self) -> list[Operator]: ...

class Prover:
    def __init__(self, library: str, /) -> None: ...

class Rules:
    @staticmethod
    def load(
        sources: list[str | tuple[str, str | None]],
        for_pnnx: bool,
        folders: list[str],
        review: Callable[[list[Diagnostic]], None],
        externs: dict[str, Callable[..., Any]],
        settings: dict[str, str],
        disabled: list[str],
        lossy: bool,
        target: str | tuple[str, str | None],
        plugins: list[str],
        /,
    ) -> Rules: ...
    @property
    def all_lossy(self) -> list[str]: ...
    def test(self) -> list[tuple[int, int, list[Diagnostic], list[Diagnostic]]]: ...
    def verify(
        self, names: list[str], seed: int, effort: float, prover: Prover | None, jobs: int | None, /
    ) -> list[tuple[str, _Status, str, _Found | None]]: ...

class Preparation:
    @staticmethod
    def make(
        opset: int | None,
        sizes: _Counts,
        trust_shapes: bool,
        shapes: dict[str, list[int | str]],
        cut_from: list[str],
        cut_to: list[str],
        constant_initializers: bool,
        value_info: bool,
        external_data: str | None,
        kept: list[str],
        /,
    ) -> Preparation: ...

class Graph:
    @staticmethod
    def empty(rules: Rules, opset: int, /) -> Graph: ...
    @staticmethod
    def read(path: str, rules: Rules, preparation: Preparation, at_own_opset: bool, copies: bool, /) -> Graph: ...
    @staticmethod
    def parse(model: bytes, rules: Rules, preparation: Preparation, at_own_opset: bool, /) -> Graph: ...
    def add_input(self, name: str, dtype: object, shape: object, /) -> Value: ...
    def add_constant(self, array: object, /) -> Value: ...
    def add_operator(
        self,
        kind: str,
        inputs: Sequence[object],
        attributes: dict[str, object],
        outputs: int | None,
        types: Sequence[object],
        name: str,
        /,
    ) -> Operator: ...
    def add_opaque(
        self, domain: str, kind: str, inputs: object, attributes: dict[str, object], types: Sequence[object], /
    ) -> Operator: ...
    def set_outputs(self, outputs: dict[str, Value], /) -> None: ...
    def inputs(self) -> list[Value]: ...
    def outputs(self) -> dict[str, Value]: ...
    def operators(self) -> list[Operator]: ...
    def rewrite(
        self,
        rules: Rules,
        fuel: int | None,
        kept: list[str],
        listener: Callable[..., object] | None,
        original: Callable[[bool], Graph] | None,
        runtime: str,
        tolerance: float | None,
        /,
    ) -> tuple[_Counts, _Counts, _Counts, _Counts, str, dict[str, float], dict[str, float], dict[str, float]]: ...
    def summary(self) -> str: ...
    def explain(self, rules: Rules, rule: str, at: str, as_it_is: bool, /) -> tuple[list[Operator], str]: ...
    def evaluate(self, inputs: dict[str, Any], /) -> _Arrays: ...
    def show(self) -> str: ...
    def serialize(self) -> bytes: ...
    def write(self, path: str, /) -> None: ...

class CompileOptions:
    def __init__(
        self,
        inputs: dict[str, Any],
        ranges: dict[str, tuple[int, int]],
        states: dict[str, str],
        blas: bool | None,
        tune: bool,
        /,
    ) -> None: ...

class DeviceTensor:
    @property
    def dtype(self) -> str: ...
    @property
    def shape(self) -> list[int]: ...

class Session:
    @staticmethod
    def compile(graph: Graph, rules: Rules, device: str, options: CompileOptions, /) -> Session: ...
    @staticmethod
    def load(folder: str, device: str, /) -> Session: ...
    @property
    def device(self) -> str: ...
    @property
    def dlpack_device(self) -> int: ...
    @property
    def stream(self) -> int: ...
    def run(self, arrays: dict[str, Any], capsules: dict[str, Any], /) -> _Arrays: ...
    def run_on_device(
        self, arrays: dict[str, Any], capsules: dict[str, Any], readers: list[int], /
    ) -> dict[str, DeviceTensor]: ...
    def download(self, tensor: DeviceTensor, /) -> NDArray[Any]: ...
    def export(self, tensor: DeviceTensor, owner: object, /) -> object: ...
    def state(self, name: str, /) -> NDArray[Any]: ...
    def reset(self) -> None: ...

def compile(graph: Graph, rules: Rules, architecture: str, options: CompileOptions, folder: str, /) -> None: ...
def is_pnnx(path: str, /) -> bool: ...
