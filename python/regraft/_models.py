"""Whole models, in one call."""

from __future__ import annotations

import os
from collections.abc import Mapping
from importlib.util import find_spec
from typing import TYPE_CHECKING, TypedDict, Unpack, overload

from regraft._arguments import Path
from regraft._graph import Explanation, Report, load, read
from regraft._rules import RulesLike

if TYPE_CHECKING:
    from onnx import ModelProto

    from regraft import _core
    from regraft._graph import Model


class Options(TypedDict, total=False):
    opset: int | None
    dims: Mapping[str, int] | None
    trust_shapes: bool
    check: bool


@overload
def optimize(model: Model, rules: RulesLike = None, *, output: Path, **options: Unpack[Options]) -> Report: ...
@overload
def optimize(model: Path | bytes, rules: RulesLike = None, **options: Unpack[Options]) -> bytes: ...
@overload
def optimize(model: ModelProto, rules: RulesLike = None, **options: Unpack[Options]) -> ModelProto: ...
def optimize(
    model: Model,
    rules: RulesLike = None,
    *,
    output: Path | None = None,
    opset: int | None = None,
    dims: Mapping[str, int] | None = None,
    trust_shapes: bool = False,
    check: bool = False,
) -> Report | bytes | ModelProto:
    """Returns a rewritten copy of the model, of the same type, or bytes for a path.

    Args:
        rules: Rules, or one or more sources of them. By default they are the standard ones.
        output: A file to write instead. The result is then a report.
        opset: One to upgrade the model to first.
        dims: The sizes at which to fix dynamic dimensions, by name.
        trust_shapes: Whether to believe the names of dimensions, and the declared shapes of unknown operators.
        check: Whether to compare the results before and after, and raise an Error that names the rule if they differ.
    """
    graph = read(model, rules, opset, dims, lasting=False, trust_shapes=trust_shapes)

    def original(is_upgraded: bool) -> _core.Graph:
        return read(
            model, graph._rules, opset if is_upgraded else None, dims, lasting=False, trust_shapes=trust_shapes
        )._core

    runtime = find_spec("onnxruntime") if check else None
    package = next(iter(runtime.submodule_search_locations or ()), "") if runtime else ""
    report = Report(*graph._core.rewrite(graph._rules._core, None, None, original if check else None, package))
    if output is not None:
        graph.save(output)
        return report
    if isinstance(model, str | os.PathLike | bytes | bytearray | memoryview):
        return graph.to_bytes()
    parsed: ModelProto = type(model).FromString(graph.to_bytes())
    return parsed


def explain(
    model: Model,
    rule: str,
    rules: RulesLike = None,
    *,
    at: str = "",
    opset: int | None = None,
    dims: Mapping[str, int] | None = None,
    trust_shapes: bool = False,
) -> Explanation:
    """Tries a rule on the model as the earlier phases of `rules` leave it, everywhere or at one node or output."""
    graph = load(model, rules, opset=opset, dims=dims, trust_shapes=trust_shapes)
    return Explanation(*graph._core.explain(graph._rules._core, rule, at, False))
