"""Writes a rewrite workload as STEM.onnx and STEM.mlir, and prints how many operators it has and needs.

Each is a core in which no two operators compute the same thing, padded with operators that a complete optimiser
removes: casts there and back, casts to the same type, double negations and recomputations. All of it is live.
"""

import argparse
import json
import random
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import onnx
from onnx import TensorProto, helper

LENGTH = 4
INPUTS = 4
LANES = 48
PADDING = 0.4
SINGLE = f"tensor<{LENGTH}xf32>"
DOUBLE = f"tensor<{LENGTH}xf64>"


class Kind(NamedTuple):
    onnx: str
    mlir: str
    mlir_type: str = SINGLE
    cast_to: int = 0


ADD, SUB, MUL = Kind("Add", "arith.addf"), Kind("Sub", "arith.subf"), Kind("Mul", "arith.mulf")
UNARY = [Kind("Tanh", "math.tanh"), Kind("Sin", "math.sin"), Kind("Cos", "math.cos")]
NO_OPS = [
    [Kind("Neg", "arith.negf")] * 2,
    [Kind("Cast", "arith.bitcast", f"{SINGLE} to {SINGLE}", TensorProto.FLOAT)],
    [
        Kind("Cast", "arith.extf", f"{SINGLE} to {DOUBLE}", TensorProto.DOUBLE),
        Kind("Cast", "arith.truncf", f"{DOUBLE} to {SINGLE}", TensorProto.FLOAT),
    ],
]


class Program:
    """Values are numbered: first the inputs, then one for each operator. The last is the result."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.operators: list[tuple[Kind, tuple[int, ...]]] = []
        self.needed = 0

    def pad(self, kind: Kind, *operands: int) -> int:
        self.operators.append((kind, operands))
        return INPUTS + len(self.operators) - 1

    def core(self, kind: Kind, *operands: int) -> int:
        self.needed += 1
        return self.pad(kind, *operands)

    def lacks_padding(self) -> bool:
        return self.needed > (1 - PADDING) * len(self.operators)

    def disguised(self, value: int) -> int:
        for kind in self.random.choice(NO_OPS):
            value = self.pad(kind, value)
        return value

    def recomputed(self, value: int, depth: int) -> int:
        """Each copy equals its original only once the copy before it has been merged."""
        if depth == 0 or value < INPUTS:
            return value
        kind, (first, *rest) = self.operators[value - INPUTS]
        return self.pad(kind, self.recomputed(first, depth - 1), *rest)


def dag(program: Program, size: int) -> None:
    """Lanes that read each other's past. A core operator is the only one whose newest operand is its lane's head."""
    pick = program.random
    history = [program.core(UNARY[0], value) for value in range(INPUTS)]
    while len(history) < LANES:
        history.append(program.core(UNARY[1], history[-1]))
    history = [program.core(UNARY[2], value) for value in history]
    heads = list(range(LANES))
    while len(program.operators) < size - LANES:
        lane = pick.randrange(LANES)
        age = heads[lane]
        head = history[age]
        if program.lacks_padding() and pick.random() < 0.6:
            head = program.disguised(head)
        if age == 0 or pick.random() < 0.5:
            history.append(program.core(pick.choice(UNARY), head))
        else:
            older = history[pick.randrange(0 if pick.random() < 0.1 else max(0, age - 256), age)]
            if program.lacks_padding():
                older = program.recomputed(older, pick.randint(1, 4))
            history.append(program.core(pick.choice([ADD, SUB, MUL]), head, older))
        heads[lane] = len(history) - 1
    total = history[heads[0]]
    for age in heads[1:]:
        total = program.core(ADD, total, history[age])


def chain(program: Program, size: int) -> None:
    """As deep as it is large."""
    value = 0
    while len(program.operators) < size:
        if program.lacks_padding():
            value = program.disguised(value)
        value = program.core(program.random.choice(UNARY), value)


def fanout(program: Program, size: int) -> None:
    """One removable value that nearly every operator reads."""
    hub = program.disguised(program.core(UNARY[0], 0))
    ends = [program.core(SUB, 1, hub)]
    for _ in range(LANES - 1):
        ends.append(program.core(UNARY[1], ends[-1]))
    for step in range(size - len(program.operators) - LANES + 1):
        ends[step % LANES] = program.core(MUL if step // LANES % 2 else SUB, ends[step % LANES], hub)
    total = ends[0]
    for end in ends[1:]:
        total = program.core(ADD, total, end)


def dups(program: Program, size: int) -> None:
    """Equal operators under a full tree of sums, each level of which merges into one."""
    level = [program.pad(UNARY[0], 0) for _ in range(1 << ((size - 1).bit_length() - 1))]
    program.needed = len(level).bit_length()
    while len(level) > 1:
        level = [program.pad(ADD, *level[at : at + 2]) for at in range(0, len(level), 2)]


SHAPES: dict[str, Callable[[Program, int], None]] = {"dag": dag, "chain": chain, "fanout": fanout, "dups": dups}


def as_onnx(program: Program) -> onnx.ModelProto:
    values = [*range(INPUTS), INPUTS + len(program.operators) - 1]
    *inputs, output = (helper.make_tensor_value_info(f"t{at}", TensorProto.FLOAT, [LENGTH]) for at in values)
    graph = helper.make_graph([], "workload", inputs, [output])
    model = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 18)])
    for at, (kind, operands) in enumerate(program.operators, INPUTS):
        reads = [f"t{operand}" for operand in operands]
        node = model.graph.node.add(op_type=kind.onnx, name=f"o{at}", input=reads, output=[f"t{at}"])
        if kind.cast_to:
            node.attribute.add(name="to", i=kind.cast_to, type=onnx.AttributeProto.INT)
    return model


def as_mlir(program: Program) -> str:
    lines = [f"func.func @workload({', '.join(f'%t{at}: {SINGLE}' for at in range(INPUTS))}) -> {SINGLE} {{"]
    lines += (
        f"  %t{at} = {kind.mlir} {', '.join(f'%t{operand}' for operand in operands)} : {kind.mlir_type}"
        for at, (kind, operands) in enumerate(program.operators, INPUTS)
    )
    return "\n".join([*lines, f"  return %t{INPUTS + len(program.operators) - 1} : {SINGLE}", "}\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shape", choices=SHAPES)
    parser.add_argument("size", type=int, help="about this many operators")
    parser.add_argument("stem")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.size < 8 * LANES:
        parser.error(f"the size must be at least {8 * LANES}")
    program = Program(options.seed)
    SHAPES[options.shape](program, options.size)
    onnx.save(as_onnx(program), f"{options.stem}.onnx")
    Path(f"{options.stem}.mlir").write_text(as_mlir(program))
    print(json.dumps({"operators": len(program.operators), "needed": program.needed}))


if __name__ == "__main__":
    main()
