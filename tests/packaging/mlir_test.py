"""examples/mlir, built from an installation with the system's compiler."""

import re
from pathlib import Path

import numpy as np
import pytest

from bench.workloads import SHAPES, Program, as_mlir
from tests.packaging import user
from tests.tools.shell import CMAKE

pytestmark = pytest.mark.skipif(
    not all(Path("/usr/lib/llvm-19/lib/cmake", name).exists() for name in ["llvm", "mlir"]),
    reason="needs Debian's libmlir-19-dev and llvm-19-dev",
)

OPERATIONS = {
    "addf": np.add,
    "subf": np.subtract,
    "mulf": np.multiply,
    "negf": np.negative,
    "bitcast": np.asarray,
    "extf": np.float64,
    "truncf": np.float32,
    "tanh": np.tanh,
    "sin": np.sin,
    "cos": np.cos,
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mlir")
    user.run(CMAKE, "--install", user.BUILD, "--prefix", "prefix", folder=folder)
    copy = user.copy_project("examples/mlir", folder)
    assert " out of 2\n" in user.build(copy, f"-DCMAKE_PREFIX_PATH={folder / 'prefix'}")
    return copy


def optimise(project, text, option="--regraft", status=0):
    """MLIR's verifier checks the result."""
    return user.run("build/regraft-opt", option, folder=project, feed=text, status=status)


def evaluate(text):
    """The bits of the function's result, and those of every f32 value on the way."""
    names = re.findall(r"%\w+", re.search(r"func.func.*", text)[0])
    values = dict(zip(names, np.random.default_rng(0).normal(size=(len(names), 4)).astype("f4"), strict=True))
    for name, operation, operands in re.findall(r"(%\w+) = \w+\.(\w+) (.*?) :", text):
        values[name] = OPERATIONS[operation](*(values[operand] for operand in operands.split(", ")))
    return values[re.search(r"return (%\w+)", text)[1]].tobytes(), {value.tobytes() for value in values.values()}


def test_it_prints_what_its_readme_says(project):
    expected = re.search(r"sample.mlir\n(.*?)```", (project / "README.md").read_text(), re.DOTALL)
    assert optimise(project, (project / "sample.mlir").read_text()) == expected[1]


@pytest.mark.parametrize("shape", SHAPES)
@np.errstate(all="ignore")
def test_the_benchmarks_keep_their_results(project, shape):
    program = Program(seed=1)
    SHAPES[shape](program, 20_000)
    before = as_mlir(program)
    after = optimise(project, before)
    assert after.count(" = ") == program.needed
    (old_result, old_values), (new_result, new_values) = evaluate(before), evaluate(after)
    assert new_result == old_result
    assert new_values <= old_values


def test_values_that_other_blocks_read(project):
    before = """
        func.func @f(%x: tensor<2xi32>, %c: i1, %v: vector<2xf32>) -> (tensor<2xi32>, vector<2xf32>) {
          %one = arith.constant dense<1> : tensor<2xi32>
          %same = arith.muli %one, %x : tensor<2xi32>
          %zero = arith.subi %x, %same : tensor<2xi32>
          %chosen = scf.if %c -> tensor<2xi32> {
            %unread = arith.addi %same, %zero : tensor<2xi32>
            scf.yield %zero : tensor<2xi32>
          } else {
            scf.yield %same : tensor<2xi32>
          }
          cf.br ^next
        ^next:
          %sum = arith.addi %chosen, %same overflow<nsw> : tensor<2xi32>
          %a = arith.negf %v : vector<2xf32>
          %b = arith.negf %a : vector<2xf32>
          return %sum, %b : tensor<2xi32>, vector<2xf32>
        }"""
    after = re.sub(r".*%(one|same|unread) = .*", "", before).replace("%same", "%x")
    after = after.replace("arith.subi %x, %x", "arith.constant dense<0>")
    assert optimise(project, before) == optimise(project, after, "--verify-each")


def test_rules_from_a_file(project):
    text = "func.func @f(%x: i8) -> i8 { %y = arith.addi %x, %x : i8\n return %y : i8 }"

    def run(rule, status=0):
        (project / "own.rules").write_text(f"use arith;\nexact rule own {{ {rule}; }}")
        return optimise(project, text, "--regraft=rules=own.rules", status)

    assert "arith.muli %arg0, %c2_i8" in run("addi(x, x) => muli(x, 2)")
    assert "a rule built Mul of type i8[], which has no form here" in run("addi(x, x) => Mul(x, 2)", 1)
    assert "own.rules:2:" in run("addi(x, x) => nothing", 1)
