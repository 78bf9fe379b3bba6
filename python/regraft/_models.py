"""Whole models, in one call."""

from __future__ import annotations

import os
from collections.abc import Iterable
from importlib.util import find_spec
from typing import TYPE_CHECKING, Unpack, overload

from regraft._arguments import Path, names_of
from regraft._graph import Explanation, Report, load, read
from regraft._preparation import Preparation, prepare
from regraft._rules import RulesLike

if TYPE_CHECKING:
    from onnx import ModelProto

    from regraft import _core
    from regraft._graph import Model


class Options(Preparation, total=False):
    keep: str | Iterable[str]
    check: bool
    tolerance: float | None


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
    keep: str | Iterable[str] = (),
    check: bool = False,
    tolerance: float | None = None,
    **preparation: Unpack[Preparation],
) -> Report | bytes | ModelProto:
    """Returns a rewritten copy of the model, of the same type, or bytes for a path.

    Args:
        rules: Rules, or one or more sources of them. By default they are the standard ones.
        output: A file to write instead. The result is then a report.
        keep: Shell patterns for the names or outputs of nodes to leave alone.
        check: Whether to compare the results before and after, and raise an Error that names the rule if they differ.
        tolerance: The error that the check allows, as a share of each output's largest magnitude.
        preparation: As for `load`.
    """
    if tolerance is not None and not (check and tolerance >= 0):
        raise ValueError("a tolerance needs check=True, and cannot be negative")
    if output is None and preparation.get("external_data"):
        raise ValueError("external data needs an output file to lie beside")
    kept = names_of(keep, "keep")
    prepared = prepare(preparation, kept)
    graph = read(model, rules, prepared, lasting=False)

    def original(is_upgraded: bool) -> _core.Graph:
        return read(model, graph._rules, prepared, lasting=False, at_own_opset=not is_upgraded)._core

    runtime = find_spec("onnxruntime") if check else None
    package = next(iter(runtime.submodule_search_locations or ()), "") if runtime else ""
    judge = original if check else None
    report = Report(*graph._core.rewrite(graph._rules._core, None, kept, None, judge, package, tolerance))
    if output is not None:
        graph.save(output)
        return report
    if isinstance(model, str | os.PathLike | bytes | bytearray | memoryview):
        return graph.to_bytes()
    parsed: ModelProto = type(model).FromString(graph.to_bytes())
    return parsed


def explain(
    model: Model, rule: str, rules: RulesLike = None, *, at: str = "", **preparation: Unpack[Preparation]
) -> Explanation:
    """Tries a rule on the model as the earlier phases of `rules` leave it, everywhere or at one node or output."""
    graph = load(model, rules, **preparation)
    return Explanation(*graph._core.explain(graph._rules._core, rule, at, False))
