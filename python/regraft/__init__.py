"""Rewrites graphs by declarative rules: ONNX and pnnx models, or a compiler's own operators.

smaller = regraft.optimize(model)
regraft.optimize("in.onnx", ["default", "mine.rules"], output="out.onnx")
"""

from regraft._backend import DeviceArray, Session, compile, run
from regraft._core import Operator, Value
from regraft._core import version as __version__
from regraft._errors import Diagnostic, Error, RuleError, RuleWarning
from regraft._graph import Change, Explanation, Graph, Report, load
from regraft._models import explain, optimize
from regraft._preparation import Preparation
from regraft._rules import Counterexample, Rules, TestReport, Verdict, test, verify

__all__ = [
    "Change",
    "Counterexample",
    "DeviceArray",
    "Diagnostic",
    "Error",
    "Explanation",
    "Graph",
    "Operator",
    "Preparation",
    "Report",
    "RuleError",
    "RuleWarning",
    "Rules",
    "Session",
    "TestReport",
    "Value",
    "Verdict",
    "__version__",
    "compile",
    "explain",
    "load",
    "optimize",
    "run",
    "test",
    "verify",
]
