"""Runs a pnnx model in PyTorch, giving each line the meaning that pnnx's own generated Python does."""

import ast
import operator
import re

import torch

from tests.dialects.pnnx.files import body, parse, weights

NO_END = 2147483647
INFIX = {"add": "add", "sub": "sub", "mul": "mul", "div": "truediv", "neg": "neg", "floor_divide": "floordiv"}


def literal(text):
    if text.startswith("torch."):
        return getattr(torch, text.removeprefix("torch."))
    if text.startswith("("):
        return tuple(literal(part) for part in text[1:-1].split(",") if part)
    try:
        return float(text) if text.endswith("inf") else ast.literal_eval(text)
    except ValueError:
        return text


def evaluate(node, inputs):
    if isinstance(node, ast.List):
        return [evaluate(element, inputs) for element in node.elts]
    if not isinstance(node, ast.Call):
        return literal(ast.unparse(node))
    name, arguments = node.func.id, [evaluate(argument, inputs) for argument in node.args]
    own = {"input": inputs.__getitem__, "size": torch.Tensor.size, "int": int}
    return (own.get(name) or (getattr(operator, INFIX[name]) if name in INFIX else getattr(torch, name)))(*arguments)


def window(dim, start, end, step, select=NO_END):
    part = select if select != NO_END else slice(start, None if end == NO_END else end, step)
    return (*[slice(None)] * dim, part) if dim >= 0 else (..., part, *[slice(None)] * (-1 - dim))


def call_module(line, inputs, parameters, stored):
    module = getattr(torch.nn, line.type.removeprefix("nn."))(**parameters).eval()
    module.load_state_dict(stored, strict=False, assign=True)
    if line.type == "nn.MultiheadAttention":
        return module(*(inputs + inputs[-1:] * 2)[:3])[0]
    return module(*inputs)


def call(line, inputs, parameters, stored):
    if line.type == "pnnx.Expression":
        text = re.sub(r"@(\d+)", r"input(\1)", line.items["expr"]).replace(",,", ",")
        return evaluate(ast.parse(text, mode="eval").body, inputs)
    if line.type == "pnnx.Attribute":
        return next(iter(stored.values()))
    if line.type in ("prim::TupleConstruct", "prim::ListConstruct"):
        return inputs
    if line.type.startswith("nn."):
        return call_module(line, inputs, parameters, stored)
    # The `$` items name the last inputs, or all.
    names = list(line.prefixed("$"))
    count = max(len(inputs) - len(names), min(len(inputs), 1)) if names[:1] != ["condition"] else 0
    inputs, parameters = inputs[:count], parameters | dict(zip(reversed(names), reversed(inputs[count:]), strict=False))
    if line.type == "Tensor.slice" and "dims" in parameters:
        result = inputs[0]
        for axis in zip(*(parameters[key] for key in ("dims", "starts", "ends", "steps")), strict=True):
            result = result[window(*axis)]
        return result
    if line.type == "Tensor.slice":
        return inputs[0][window(**parameters)]
    if line.type == "Tensor.slice_copy":
        source = parameters.pop("src") if "src" in parameters else inputs[1]
        inputs[0][window(**parameters)] = source
        return inputs[0]
    if line.type in ("Tensor.reshape", "Tensor.view", "Tensor.expand", "Tensor.repeat"):
        return getattr(inputs[0], line.type[7:])(*parameters.values())
    if line.type in ("torch.cat", "torch.stack"):
        inputs = [inputs]
    space, name = line.type.split(".")
    owner = {"F": torch.nn.functional, "torch": torch, "Tensor": torch.Tensor}[space]
    return getattr(owner, name + "_" if line.type == "Tensor.fill" else name)(*inputs, **parameters)


@torch.no_grad()
def run(path, arguments):
    """Returns the outputs as a flat list. Random operators draw the same numbers on each run."""
    torch.manual_seed(0)
    arguments, values, outputs, stored = iter(arguments), {}, [], weights(path)
    for line in map(parse, body(path)):
        inputs = [values[name] for name in line.inputs]
        if line.type == "pnnx.Input":
            values[line.outputs[0]] = next(arguments).clone()
        elif line.type == "pnnx.Output":
            outputs += [tensor for value in inputs for tensor in (value if isinstance(value, list) else [value])]
        else:
            parameters = {key: literal(text) for key, text in line.parameters.items() if key != "expr"}
            own = {key: torch.tensor(stored[f"{line.name}.{key}"]) for key in line.prefixed("@")}
            with torch.random.fork_rng(enabled=line.type.startswith("nn.")):
                result = call(line, inputs, parameters, own)
            values.update(zip(line.outputs, result if len(line.outputs) > 1 else [result], strict=True))
    return outputs
