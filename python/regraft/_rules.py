"""Rules, and the ways to check them."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from regraft import _core
from regraft._arguments import Path, by_name, count, optional_count, path_of
from regraft._errors import Diagnostic, Error, RuleError, RuleWarning

if TYPE_CHECKING:
    from numpy.typing import NDArray

Format: TypeAlias = Literal["onnx", "pnnx"]
Setting: TypeAlias = bool | int | float | str | Sequence[bool | int | float | str]


class Rules:
    """Compiled rules with their options. Make them once; any number of models and threads may use them.

    Each source is the name of a standard rule, set or pipeline, or a file, or the text of one. They run in turn, and
    no source means "default".

    Args:
        externs: The callable for each `extern fn`.
        settings: Values for the parameters of rules, by "rule.parameter".
        disable: Rules that are not to run.
        lossy: Whether the rules that change results run too.
        include: Folders in which `use` looks.
        format: That of the models to rewrite, which decides what the standard names mean.
        target: Who runs the results: "onnxruntime", "onnx", one that the sources declare, or a file or text with one.
        plugins: Shared libraries with functions, inference and evaluation in C++.
    """

    def __init__(
        self,
        *sources: Path,
        externs: Mapping[str, Callable[..., Any]] | None = None,
        settings: Mapping[str, Setting] | None = None,
        disable: Iterable[str] = (),
        lossy: bool = False,
        include: Iterable[Path] = (),
        format: Format = "onnx",
        target: Path = "default",
        plugins: Iterable[Path] = (),
    ) -> None:
        if format not in ("onnx", "pnnx"):
            raise ValueError(f'the format is "onnx" or "pnnx", not {format!r}')
        remarks: list[object] = []

        def review(diagnostics: list[Diagnostic]) -> None:
            if any(diagnostic.severity == "error" for diagnostic in diagnostics):
                raise RuleError(diagnostics)
            remarks.extend(diagnostics)

        self._format = format
        self._has_externs = bool(externs)
        self._core = _core.Rules.load(
            [_source(source) for source in sources],
            format == "pnnx",
            [path_of(folder, "include") for folder in _several(include)],
            review,
            by_name(externs, "externs"),
            {name: _spell(value) for name, value in by_name(settings, "settings").items()},
            _several(disable),
            bool(lossy),
            _source(target),
            [path_of(file, "plugins") for file in _several(plugins)],
        )
        if not lossy:
            remarks += [f"`{name}` is lossy, so it runs only with lossy=True" for name in self._core.all_lossy]
        for remark in remarks:
            warnings.warn(str(remark), RuleWarning, stacklevel=2)


RulesLike: TypeAlias = Rules | Path | Sequence[Path] | None


def as_rules(rules: RulesLike, format: Format | None = None) -> Rules:
    if isinstance(rules, Rules):
        if format not in (None, rules._format):
            raise Error(f'a model of this format needs Rules(..., format="{format}")')
        return rules
    sources = () if rules is None else tuple(_several(rules))
    if rules is not None and not sources:
        sources = ("none",)
    # A file may have changed since it was last read.
    if all(isinstance(source, str) and source.isidentifier() for source in sources):
        return _standard(sources, format or "onnx")
    return Rules(*sources, format=format or "onnx")


@lru_cache(maxsize=16)
def _standard(names: tuple[str, ...], format: Format) -> Rules:
    return Rules(*names, format=format)


def _several(given: Any) -> list[Any]:  # noqa: ANN401
    return [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)


def _source(source: Path) -> str | tuple[str, str | None]:
    if not isinstance(source, str):
        return path_of(source, "a source of rules that is no name or text"), None
    return ("<rules>", source) if any(mark in source for mark in ";{\n") else source


def _spell(value: Setting) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return ",".join(map(_spell, value)) if isinstance(value, list | tuple) else str(value)


@dataclass(frozen=True)
class TestReport:
    """It is true if no test failed."""

    __test__ = False  # For pytest, which goes by the name.

    passed: int
    skipped: int
    """Those that need an `extern fn` that was not supplied."""
    failures: list[Diagnostic]
    untested: list[Diagnostic]
    """A warning for each rule that no test fires."""

    def __bool__(self) -> bool:
        return not self.failures

    def __str__(self) -> str:
        counts = f"{self.passed} passed, {len(self.failures)} failed, {self.skipped} skipped"
        return "\n".join(map(str, [*self.failures, *self.untested, counts]))


def test(rules: Rules | Path | Sequence[Path]) -> TestReport:
    """Runs the `test` lines of rules."""
    passed, skipped, failures, untested = zip(*as_rules(rules)._core.test(), strict=True)
    return TestReport(sum(passed), sum(skipped), [*chain(*failures)], [*chain(*untested)])


test.__test__ = False  # type: ignore[attr-defined]


@dataclass(frozen=True)
class Counterexample:
    test_line: str
    """The graph, as a `test` line that fails for as long as the rule fires on it."""
    inputs: dict[str, NDArray[Any]]
    before: list[NDArray[Any]]
    after: list[NDArray[Any]]
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text.rstrip("\n")


@dataclass(frozen=True)
class Verdict:
    """It is true if the rule's claim was checked, and held."""

    rule: str
    status: Literal["proved", "exhaustive", "tested", "not checked", "refuted"]
    summary: str
    counterexample: Counterexample | None

    def __bool__(self) -> bool:
        return self.status not in ("not checked", "refuted")

    def __str__(self) -> str:
        return f"{self.rule}: {self.summary}" + (f"\n{self.counterexample}" if self.counterexample else "")


def verify(
    rules: Rules | Path | Sequence[Path],
    *,
    only: Iterable[str] = (),
    seed: int = 0,
    effort: float = 1,
    jobs: int | None = None,
    z3: Path | None = "libz3.so",
) -> list[Verdict]:
    """Looks for a counterexample to each rule, or to those in `only`. `all(verify(rules))` says that there is none.

    Args:
        effort: Scales the search.
        jobs: Rules at a time; by default one for each core.
        z3: The library to prove with, or None. $REGRAFT_Z3 takes the place of the default.
    """
    if not 0.01 <= effort <= 1e6:
        raise ValueError("the effort must be from 0.01 to 1e6")
    if z3 == "libz3.so":
        z3 = os.environ.get("REGRAFT_Z3", z3)
    prover = None
    try:
        prover = None if z3 in (None, "none") else _core.Prover(str(z3))
    except Error as error:
        warnings.warn(f"Z3 is absent, so nothing is proved on types over 16 bits: {error}", stacklevel=2)
    verdicts = as_rules(rules)._core.verify(
        _several(only), count(seed, "seed", 2**64), effort, prover, optional_count(jobs, "jobs")
    )
    return [
        Verdict(rule, status, summary, Counterexample(*found) if found else None)
        for rule, status, summary, found in verdicts
    ]
