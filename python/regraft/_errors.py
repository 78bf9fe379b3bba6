"""What goes wrong, as exceptions and as data."""

from collections.abc import Iterable
from typing import Literal, NamedTuple


class Error(Exception):
    """Bad input or a refused request. The message is fit to show to a user."""

    __module__ = "regraft"


class Diagnostic(NamedTuple):
    """A remark on a place in some rules. As a string, it has the source line and a caret."""

    severity: Literal["error", "warning"]
    message: str
    path: str
    line: int
    column: int
    text: str

    def __str__(self) -> str:
        return self.text.rstrip("\n")


class RuleError(Error):
    """Rules that do not compile."""

    __module__ = "regraft"

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class RuleWarning(UserWarning):
    """Rules that compile, but may not do what was meant."""

    __module__ = "regraft"
