"""Checks on arguments, so that a mistake is reported by the name that the caller knows."""

import operator
import os
from collections.abc import Iterable, Mapping
from typing import SupportsIndex, TypeAlias, TypeVar

Path: TypeAlias = str | os.PathLike[str]
T = TypeVar("T")


def count(value: SupportsIndex, name: str, limit: int = 2**63) -> int:
    if not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if not 0 <= operator.index(value) < limit:
        raise ValueError(f"{name} is negative or too large: {value}")
    return operator.index(value)


def optional_count(value: SupportsIndex | None, name: str) -> int | None:
    return None if value is None else count(value, name, 2**31)


def path_of(value: Path, name: str) -> str:
    if not isinstance(value, str | os.PathLike):
        raise TypeError(f"{name} must be a path, not {type(value).__name__}")
    if "\0" in os.fspath(value):
        raise ValueError(f"{name} has a null byte")
    return os.fspath(value)


def by_name(values: Mapping[str, T] | None, name: str) -> dict[str, T]:
    if values is None:
        return {}
    if not isinstance(values, Mapping) or not all(isinstance(key, str) for key in values):
        raise TypeError(f"{name} must be a mapping whose keys are names")
    return dict(values)


def names_of(given: str | Iterable[str], what: str) -> list[str]:
    names = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not all(isinstance(name, str) for name in names):
        raise TypeError(f"{what} takes a name, or several")
    return names
