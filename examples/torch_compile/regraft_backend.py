"""A torch.compile backend that rewrites the FX graph by a .rules file."""

from collections.abc import Callable
from operator import getitem
from pathlib import Path
from typing import Any

import numpy as np
import regraft
import torch
from functorch.compile import make_boxed_func
from torch import fx
from torch._dynamo.backends.common import aot_autograd

RULES = Path(__file__).with_name("aten.rules")
aten = torch.ops.aten
# The overload that each operator of the dialect stands for.
TARGETS = {
    "Add": aten.add.Tensor,
    "Addmm": aten.addmm.default,
    "Mm": aten.mm.default,
    "Mul": aten.mul.Tensor,
    "Pow": aten.pow.Tensor_Scalar,
    "Reciprocal": aten.reciprocal.default,
    "Rsqrt": aten.rsqrt.default,
    "Sigmoid": aten.sigmoid.default,
    "Silu": aten.silu.default,
    "Sqrt": aten.sqrt.default,
}
KINDS = {target: kind for kind, target in TARGETS.items()}
DTYPES = {torch.float16: "f16", torch.bfloat16: "bf16", torch.float32: "f32", torch.float64: "f64"}


def type_of(node: fx.Node) -> tuple[str | None, list[int | str] | None]:
    value = node.meta.get("val")
    if not isinstance(value, torch.Tensor):
        return None, None
    return DTYPES.get(value.dtype), [size if isinstance(size, int) else str(size) for size in value.shape]


def add_declared(graph: regraft.Graph, node: fx.Node, values: dict[fx.Node, regraft.Value]) -> regraft.Operator | None:
    """None unless the dialect says all that the call does."""
    if node.target not in KINDS or not all(type_of(argument)[0] for argument in node.all_input_nodes):
        return None
    parameters = node.target._schema.arguments
    given = dict(zip((parameter.name for parameter in parameters), node.args, strict=False)) | dict(node.kwargs)
    tensors = [given.pop(parameter.name) for parameter in parameters if isinstance(parameter.type, torch.TensorType)]
    # A rule's float attribute has 32 bits.
    is_exact = all(isinstance(number, int | float) and float(np.float32(number)) == number for number in given.values())
    if not is_exact or not all(isinstance(tensor, fx.Node) for tensor in tensors):
        return None
    inputs = [values[tensor] for tensor in tensors]
    try:
        added = graph.add_operator(KINDS[node.target], inputs, given, types=[type_of(node)])
    except regraft.Error:  # Such as mixed element types, or an attribute that is not declared.
        return None
    added.handle = node, tensors
    return added


def to_regraft(source: fx.Graph, rules: regraft.Rules) -> regraft.Graph:
    """Each operator's handle is its FX node, and the nodes that its inputs stand for."""
    graph = regraft.Graph(rules)
    values: dict[fx.Node, regraft.Value] = {}
    for node in source.nodes:
        inputs = [values[argument] for argument in node.all_input_nodes]
        if node.op == "placeholder":
            values[node] = graph.input(node.name, *type_of(node))
        elif node.op == "output":
            graph.set_outputs({argument.name: values[argument] for argument in node.all_input_nodes})
        else:
            added = add_declared(graph, node, values) or graph.add_opaque(
                str(node.target), inputs, types=[type_of(node)], handle=(node, node.all_input_nodes)
            )
            values[node] = added.outputs[0]
    return graph


def to_fx(graph: regraft.Graph, source: fx.Graph) -> fx.Graph:
    result = fx.Graph()
    placeholders = source.find_nodes(op="placeholder")
    nodes = {value: result.node_copy(node) for value, node in zip(graph.inputs, placeholders, strict=True)}
    for operator in graph.operators:
        inputs = tuple(nodes[value] for value in operator.inputs if value)
        if operator.handle is None:
            node = result.call_function(TARGETS[operator.kind], inputs, operator.attributes)
            node.meta["stack_trace"] = operator.origin.handle[0].meta.get("stack_trace")
        else:
            original, arguments = operator.handle
            node = result.node_copy(original, dict(zip(arguments, inputs, strict=True)).__getitem__)
        if node.target in (aten.view.default, aten._unsafe_view.default):
            node.target = aten.reshape.default  # A rule's result may have other strides.
        nodes[operator.outputs[0]] = node
    before = source.output_node().args[0]
    after = list(fx.map_arg(before, lambda node: nodes[graph.outputs[node.name]]))
    # A caller may write to an output, so merging must not make it share memory with an input or another output.
    for at, (did, does) in enumerate(zip(shares_memory(before), shares_memory(after), strict=True)):
        if does and not did:
            after[at] = result.call_function(aten.clone.default, (after[at],))
    result.output(after)
    return result


def shares_memory(outputs: list[Any]) -> list[bool]:
    """For each output, whether it is a view of an input or of what an earlier output is a view of."""
    bases, answers = set(), []
    for node in outputs:
        while isinstance(node, fx.Node) and (node.target is getitem or getattr(node.target, "is_view", False)):
            node = node.args[0]
        answers.append(isinstance(node, fx.Node) and (node.op == "placeholder" or node in bases))
        bases.add(node)
    return answers


def backend(rules: Path = RULES, report: Callable[[regraft.Report], object] = lambda _: None) -> Callable[..., Any]:
    """For `torch.compile(model, backend=backend())`. AOTAutograd first makes the graphs free of in-place writes."""
    compiled = regraft.Rules(rules)

    def rewrite(module: fx.GraphModule, _examples: list[torch.Tensor]) -> Callable[..., Any]:
        graph = to_regraft(module.graph, compiled)
        report(graph.rewrite())
        rewritten: Callable[..., Any] = make_boxed_func(fx.GraphModule(module, to_fx(graph, module.graph)))
        return rewritten

    compiler: Callable[..., Any] = aot_autograd(fw_compiler=rewrite)
    return compiler
