"""The library of plugin.cpp, in each command that loads one."""

import onnx
import pytest

from tests.harness import RUNTIME_LIBRARY, optimise, regraft
from tests.tools.protocol import diagnostics
from tests.tools.shell import BIN

PLUGIN = "--plugin", BIN.parent / "tests/bin/libplugin.so"
RULES = """
dialect host { op Offset(x: T, by: int) -> (y: T) { pure; T in u32; } }
extern fn word_size() -> int;

exact rule merge {
  Offset(inner @ Offset(x, by: a), by: b) where a < word_size(), inner.shape == x.shape => Offset(x, by: a + b);

  test (x: u32[2]) Offset(Offset(x, by: 1), by: 2) => Offset(x, by: 3);
}
"""
WRONG = RULES.replace("a + b", "a * b")
MODEL = """<ir_version: 8, opset_import: ["": 18, "host": 1]> g (uint32[2] x) => (uint32[2] y, uint32[2] z)
<uint32[2] c = {1, 2}> { a = host.Offset<by = 1>(x) y = host.Offset<by = 2>(a) z = host.Offset<by = 5>(c) }"""


@pytest.fixture
def rules(tmp_path):
    (tmp_path / "host.rules").write_text(RULES)
    return tmp_path / "host.rules"


def test_tests_run(rules):
    assert "1 skipped" in regraft("test", rules).stdout
    assert regraft("test", rules, *PLUGIN).stdout == "1 passed, 0 failed\n"


def test_verify_evaluates_by_it(rules):
    regraft("verify", rules, *PLUGIN)
    rules.write_text(WRONG)
    assert "merge" in regraft("verify", rules, *PLUGIN, status=1).stdout


def test_opt_calls_infers_and_folds_by_it(rules):
    graph = optimise(MODEL, "--rules", rules, "--rules", "default", *PLUGIN).model.graph
    assert [node.attribute[0].i for node in graph.node if node.op_type == "Offset"] == [3]
    assert [onnx.numpy_helper.to_array(tensor).tolist() for tensor in graph.initializer] == [[6, 7]]


def test_a_result_that_belies_its_type_is_refused(rules):
    rules.write_text("dialect host { op Faulty(x: T) -> (y: T) { pure; same_shape; } }")
    model = """<ir_version: 8, opset_import: ["": 18, "host": 1]> g () => (float[2] y)
    <float[2] c = {1, 2}> { y = host.Faulty(c) }"""
    assert optimise(model, "--rules", rules, "--rules", "default", *PLUGIN).operators == {"Faulty": 1}


def test_the_language_server_runs_tests_with_it(rules):
    assert diagnostics(rules.as_uri(), WRONG) == []
    (message,) = diagnostics(rules.as_uri(), WRONG, *PLUGIN)
    assert message.startswith("this test fails")


def test_what_is_no_plugin(rules):
    assert "cannot load" in regraft("test", rules, "--plugin", rules, status=1).stderr
    assert "has no REGRAFT_PLUGIN" in regraft("test", rules, "--plugin", RUNTIME_LIBRARY, status=1).stderr
