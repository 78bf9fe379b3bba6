"""What is done to a model as it is read, before any rule runs."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, TypedDict

from regraft import _core
from regraft._arguments import by_name, count, names_of, optional_count


class Preparation(TypedDict, total=False):
    opset: int | None
    """One to move the model to, up or down. By default it is the target's."""
    dims: Mapping[str, int] | None
    """The sizes at which to fix dynamic dimensions, by name."""
    trust_shapes: bool
    """Whether to believe the names of dimensions, and the declared shapes of unknown operators."""
    shapes: Mapping[str, Sequence[int | str]] | None
    """New shapes for inputs. A string names a dynamic dimension."""
    cut_from: str | Iterable[str]
    """Values that become inputs."""
    cut_to: str | Iterable[str]
    """Values that become the outputs."""
    constant_initializers: bool
    """Whether the inputs that have a default become constants."""
    value_info: bool
    """Whether the type and shape of every value is written."""
    external_data: str | os.PathLike[str] | Literal[False] | None
    """The name of a file beside the model for its weights, or False to write them into it."""


def prepare(options: Preparation, kept: Iterable[str] = ()) -> _core.Preparation:
    for name in options.keys() - Preparation.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument '{name}'")
    data = options.get("external_data")
    if not (data is None or data is False or isinstance(data, str | os.PathLike)):
        raise TypeError(f"external_data is a file name or False, not {type(data).__name__}")
    return _core.Preparation.make(
        optional_count(options.get("opset"), "opset"),
        {name: count(size, f"the size of `{name}`") for name, size in by_name(options.get("dims"), "dims").items()},
        bool(options.get("trust_shapes")),
        {name: _shape(name, sizes) for name, sizes in by_name(options.get("shapes"), "shapes").items()},
        names_of(options.get("cut_from", ()), "cut_from"),
        names_of(options.get("cut_to", ()), "cut_to"),
        bool(options.get("constant_initializers")),
        bool(options.get("value_info")),
        None if data is None else os.fspath(data or ""),
        list(kept),
    )


def _shape(name: str, sizes: Sequence[int | str]) -> list[int | str]:
    if isinstance(sizes, str) or not isinstance(sizes, Iterable):
        raise TypeError(f"the shape of `{name}` is a sequence of sizes and names, not {type(sizes).__name__}")
    given = [int(size) if isinstance(size, str) and size.isdecimal() else size for size in sizes]
    if "" in given:
        raise TypeError(f"a size of `{name}` has an empty name")
    return [size if isinstance(size, str) else count(size, f"a size of `{name}`") for size in given]
