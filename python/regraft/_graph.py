"""Graphs: loading, building, reading and rewriting them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, TypeAlias, Unpack

from regraft import _core
from regraft._arguments import Path, by_name, count, names_of, optional_count, path_of
from regraft._core import Operator, Value
from regraft._errors import Error
from regraft._preparation import Preparation, prepare
from regraft._rules import RulesLike, as_rules

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike, NDArray
    from onnx import ModelProto

    Model: TypeAlias = Path | bytes | ModelProto
    Types: TypeAlias = Sequence[tuple[DTypeLike | None, "Shape | None"]]
    Input: TypeAlias = Value | ArrayLike | None

Shape: TypeAlias = Sequence[int | str | None]


@dataclass(frozen=True)
class Report:
    """What a run of the rules did. As a string, it is the table that `regraft opt` prints."""

    before: dict[str, int]
    """The number of operators of each kind."""
    after: dict[str, int]
    fired: dict[str, int]
    """How often, by rule."""
    needs_opset: dict[str, int]
    """The rules that matched but whose result the model's opset lacks, and the opset that has it."""
    text: str = field(repr=False)
    work_before: dict[str, float]
    """`bytes` and `parameters`, and for a run with each dynamic size at 1, `multiply_adds` and `bytes_moved`."""
    work_after: dict[str, float]
    errors: dict[str, float]
    """After a check of lossy rules, each output's largest difference over its largest magnitude."""

    def __str__(self) -> str:
        return self.text.rstrip("\n")


@dataclass(frozen=True)
class Explanation:
    """It is true if the rule matches. As a string, it says where, and what stops it elsewhere."""

    matches: list[Operator]
    text: str = field(repr=False)

    def __bool__(self) -> bool:
        return bool(self.matches)

    def __str__(self) -> str:
        return self.text.rstrip("\n")


class Change(NamedTuple):
    """One change to a graph, just after it. To mirror it, apply the parts in this order."""

    rule: str | None
    """None where dead code was removed, or types were derived anew."""
    root: Operator
    moved: list[Operator]
    added: list[Operator]
    replacements: list[tuple[Value, Value]]
    erased: list[Operator]
    retyped: list[Operator]


class Graph:
    """Operators and the values between them. `load` reads one, and this makes an empty one to build:

        graph = Graph(opset=18)
        x = graph.input("x", "f32", ["n", 4])
        graph.set_outputs(y=graph.add("Softmax", graph.add("Mul", x, 0.5), axis=1))

    It knows the dialects of `rules`, which are also what `rewrite` runs by default. The default opset is one that
    runtimes have, which lag behind the newest.
    """

    def __init__(self, rules: RulesLike = None, *, opset: int = 23) -> None:
        self._rules = as_rules(rules)
        self._core = _core.Graph.empty(self._rules._core, count(opset, "opset", 2**31))
        self._names: set[str] = set()

    def input(self, name: str, dtype: DTypeLike | None = None, shape: Shape | None = None) -> Value:
        """`dtype` is a name such as "f32", or NumPy's. A size is a number, a name, or None if it is unknown."""
        if not name:
            raise Error("an input needs a name")
        if name in self._names:
            raise Error(f"another input has the name `{name}`")
        added = self._core.add_input(name, dtype, shape)
        self._names.add(name)
        return added

    def constant(self, array: ArrayLike) -> Value:
        return self._core.add_constant(array)

    def add(self, kind: str, /, *inputs: Input, **attributes: object) -> Value:
        """Adds an operator as the right of a rule would, and returns its first result.

        An array becomes a constant, and so does a number or a list of them, of the type that is needed there.
        """
        return self._core.add_operator(kind, inputs, attributes, None, (), "").outputs[0]

    def add_operator(
        self,
        kind: str,
        inputs: Sequence[Input] = (),
        attributes: Mapping[str, object] | None = None,
        *,
        outputs: int | None = None,
        types: Types = (),
        name: str = "",
        handle: object = None,
    ) -> Operator:
        """The same in full. In an `annotated` dialect, `types` say of the outputs what inference cannot."""
        added = self._core.add_operator(
            kind, list(inputs), by_name(attributes, "attributes"), optional_count(outputs, "outputs"), types, name
        )
        added.handle = handle
        return added

    def add_opaque(
        self,
        kind: str,
        inputs: Sequence[Value | None] = (),
        attributes: Mapping[str, object] | None = None,
        *,
        types: Types = ((None, None),),
        domain: str = "host",
        handle: object = None,
    ) -> Operator:
        """Adds an operator that no dialect declares, with a result for each element type and shape in `types`.

        It is taken to have effects, so it keeps its order and is never removed.
        """
        added = self._core.add_opaque(domain, kind, list(inputs), by_name(attributes, "attributes"), types)
        added.handle = handle
        return added

    def set_outputs(self, outputs: Mapping[str, Value] | None = None, /, **named: Value) -> None:
        """Finishes the graph. From then on, only rules change it."""
        named = by_name(outputs, "outputs") | named
        if "" in named:
            raise Error("an output needs a name")
        for name, value in named.items():
            if not isinstance(value, Value):
                raise TypeError(f"the output `{name}` must be a Value, not {type(value).__name__}")
        self._core.set_outputs(named)

    @property
    def inputs(self) -> list[Value]:
        return self._core.inputs()

    @property
    def outputs(self) -> dict[str, Value]:
        return self._core.outputs()

    @property
    def operators(self) -> list[Operator]:
        """Each after those that it depends on. Inputs, constants and the insides of subgraphs are not among them."""
        return self._core.operators()

    def rewrite(
        self,
        rules: RulesLike = None,
        *,
        listener: Callable[[Change], object] | None = None,
        fuel: int | None = None,
        keep: str | Iterable[str] = (),
    ) -> Report:
        """Rewrites the graph in place, at most `fuel` times. The listener hears of every change.

        The nodes whose name or output fits a shell pattern in `keep` are left alone.
        """
        chosen = self._rules if rules is None else as_rules(rules, self._rules._format)
        tell = None if listener is None else lambda *parts: listener(Change(*parts))
        return Report(
            *self._core.rewrite(
                chosen._core, optional_count(fuel, "fuel"), names_of(keep, "keep"), tell, None, "", None
            )
        )

    def explain(self, rule: str, *, at: str = "") -> Explanation:
        """Tries one of its rules on the graph as it is, everywhere or at one node or output, and changes nothing."""
        return Explanation(*self._core.explain(self._rules._core, rule, at, True))

    def summary(self) -> str:
        """The model on one screen, as `regraft show --summary` prints it."""
        return self._core.summary().rstrip("\n")

    def evaluate(self, inputs: Mapping[str, ArrayLike]) -> dict[str, NDArray[Any]]:
        """Computes the outputs with the reference evaluator."""
        return self._core.evaluate(by_name(inputs, "inputs"))

    def save(self, path: Path) -> None:
        """Writes the model whole or not at all. The path may be the one that it was read from."""
        self._core.write(path_of(path, "the file to write"))

    def to_bytes(self) -> bytes:
        """An ONNX model, with its weights inside."""
        return self._core.serialize()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Graph cannot be copied or pickled; save it and load it again")

    def __repr__(self) -> str:
        return f"<Graph from {self.inputs} to {list(self.outputs)}>"

    def __str__(self) -> str:
        return self._core.show()


def load(model: Model, rules: RulesLike = None, **preparation: Unpack[Preparation]) -> Graph:
    """Reads an .onnx, .onnxtxt or .pnnx.param file, an ONNX model's bytes or a ModelProto.

    The graph owns its weights, so the files may then be changed or removed.
    """
    return read(model, rules, prepare(preparation), lasting=True)


def read(
    model: Model, rules: RulesLike, preparation: _core.Preparation, *, lasting: bool, at_own_opset: bool = False
) -> Graph:
    """A graph that lasts only for the caller's call leaves the weights in their files."""
    graph = Graph.__new__(Graph)
    graph._names = set()
    if isinstance(model, str | os.PathLike):
        path = path_of(model, "the model")
        graph._rules = as_rules(rules, "pnnx" if _core.is_pnnx(path) else "onnx")
        # An `extern fn` may keep what it is shown.
        copies = lasting or graph._rules._has_externs
        graph._core = _core.Graph.read(path, graph._rules._core, preparation, at_own_opset, copies)
    else:
        graph._rules = as_rules(rules, "onnx")
        graph._core = _core.Graph.parse(_bytes_of(model), graph._rules._core, preparation, at_own_opset)
    return graph


def _bytes_of(model: bytes | ModelProto) -> bytes:
    if isinstance(model, bytes | bytearray | memoryview):
        return bytes(model)
    if type(model).__name__ != "ModelProto":
        advice = "; a Graph has `rewrite` and `explain` of its own" if isinstance(model, Graph) else ""
        raise TypeError(f"a model is a path, bytes or an onnx.ModelProto, not {type(model).__name__}{advice}")
    serialized: bytes = model.SerializeToString()
    return serialized
