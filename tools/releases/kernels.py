"""Prints rules/targets/kernels.rules, unformatted.  usage: python -m tools.releases.kernels PYTHON...

Each PYTHON has a release of ONNX Runtime. An operator runs at an opset if it does in all those that load the opset.
"""

import json
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import onnx

from tools.releases.element_types import element_types
from tools.releases.schemas import OLDEST_OPSET, Schema, versions_by_operator

OPEN_ENDED = 2**31 - 1
# What an operator that the runtime replaces by its function body can count on.
INLINED_TYPES = {"f32", "f16", "i32", "i64", "bool"}
# Their bodies are a Cast, or hold the subgraph that they are given.
INLINED_FOR_ALL_TYPES = {"CastLike", "SequenceMap"}
# The name that rules have for an operator before some opset.
RENAMED = {
    name: (older, int(opset))
    for name, opset, older in re.findall(
        r"extend (\w+) before (\d+) { \1 as (\w+); }", (Path(__file__).parents[2] / "rules/onnx.rules").read_text()
    )
}

Types = dict[str, set[str]]
Gap = tuple[str, tuple[str, ...]]  # A port and the types that it may have. With no port, the whole operator is missing.


class Runtime:
    def __init__(self, python: str) -> None:
        registry = json.loads(subprocess.check_output([python, "-m", "tools.releases.registry"]))
        self.release, self.newest_opset = registry["release"], registry["newest_opset"]
        self.kernels = defaultdict(list)
        for kernel in registry["kernels"]:
            self.kernels[kernel["operator"]].append(kernel)

    def kernel_types(self, schema: Schema) -> Types | None:
        """By type variable, where the kernels restrict it. An open range covers only its own first version."""
        types: Types | None = None
        for kernel in self.kernels[schema.name]:
            first, last = kernel["versions"]
            if first == schema.since_version or first < schema.since_version <= last < OPEN_ENDED:
                types = types or {}
                for variable, allowed in kernel["types"].items():
                    types.setdefault(variable, set()).update(element_types(allowed))
        # It runs f16 in f32 where it has no kernel of its own.
        return types and {name: given | {"f16"} if "f32" in given else given for name, given in types.items()}

    def types(self, schema: Schema, opset: int) -> Types | None:
        found = self.kernel_types(schema)
        if found is not None or not (schema.has_function or schema.has_context_dependent_function):
            return found
        if schema.name in INLINED_FOR_ALL_TYPES:
            return {}
        parts = [node.op_type for node in schema.function_body.node] if schema.has_function else []
        known = [
            onnx.defs.get_schema(part, opset) for part in parts if part != "Constant" and onnx.defs.has(part, opset)
        ]
        if any(self.types(part, opset) is None for part in known):
            return None
        return {constraint.type_param_str: INLINED_TYPES for constraint in schema.type_constraints}


def port_of(schema: Schema, variable: str) -> str | None:
    for side, ports in (("input", schema.inputs), ("output", schema.outputs)):
        for position, port in enumerate(ports):
            if port.type_str == variable and port.is_homogeneous:
                return f"y.{side}s, {position}"
    return None


def gaps(schema: Schema, opset: int, runtimes: list[Runtime]) -> Iterator[Gap]:
    found = [runtime.types(schema, opset) for runtime in runtimes if opset <= runtime.newest_opset]
    if None in found:
        yield "", ()
        return
    for constraint in schema.type_constraints:
        allowed = element_types(constraint.allowed_type_strs)
        offered = [types[constraint.type_param_str] for types in found if types and constraint.type_param_str in types]
        present = tuple(name for name in allowed if all(name in types for types in offered))
        if present != allowed and (port := port_of(schema, constraint.type_param_str)):
            yield port, present


def spans(opsets: list[int]) -> Iterator[tuple[int, int]]:
    for _, run in groupby(enumerate(opsets), lambda pair: pair[1] - pair[0]):
        numbers = [opset for _, opset in run]
        yield numbers[0], numbers[-1]


def claims(runtimes: list[Runtime], newest: int) -> Iterator[str]:
    """Operators with the same gap over the same opsets share a line."""
    operators = defaultdict(list)
    for versions in versions_by_operator().values():
        opsets = defaultdict(list)
        for opset in range(max(OLDEST_OPSET, versions[0].since_version), newest + 1):
            schema = onnx.defs.get_schema(versions[0].name, opset)
            for gap in () if schema.deprecated else gaps(schema, opset, runtimes):
                opsets[gap].append(opset)
        for gap, numbers in opsets.items():
            for span in spans(numbers):
                operators[gap, span].append(versions[0].name)
    for ((port, types), (first, last)), names in sorted(operators.items(), key=lambda entry: (entry[1], entry[0])):
        condition = f", is_outside({port}, [{', '.join(types)}])" if port else ""
        yield f"lacks y @ {head(names, first, last)}(_..., ..) where is_at(y, {first}, {last}){condition};"


def head(names: list[str], first: int, last: int) -> str:
    older = [RENAMED[name][0] for name in names if name in RENAMED and first < RENAMED[name][1]]
    kinds = older + [name for name in names if name not in RENAMED or last >= RENAMED[name][1]]
    return kinds[0] if len(kinds) == 1 else f"{{{' | '.join(kinds)}}}"


def main() -> None:
    runtimes = [Runtime(python) for python in sys.argv[1:]]
    newest = max(runtime.newest_opset for runtime in runtimes)
    releases = " and ".join(runtime.release for runtime in runtimes)
    lines = "\n".join(claims(runtimes, newest))
    print(f"""// What ONNX Runtime {releases} have no CPU kernel for. Generated by `./dev releases`.
use onnx;

fn is_at(y: operator, first: int, last: int) -> bool = opset(y.kind) >= first && opset(y.kind) <= last;
fn is_outside(ports: [value], at: int, types: [dtype]) -> bool = !(ports[at].dtype in types);

/// Just the gaps in ONNX Runtime's kernel registry.
target onnxruntime_kernels {{
/// It loads no model past opset {newest}.
lacks $_(_..., ..) where opset(Relu) > {newest};

{lines}
}}""")


if __name__ == "__main__":
    main()
