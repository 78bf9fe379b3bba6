"""pnnx models as the tests write and read them, with nothing of regraft's."""

import json
import re
import zipfile
from dataclasses import dataclass

import numpy as np

from tests.harness import regraft

TYPES = {"f32": "<f4", "f64": "<f8", "f16": "<f2", "i32": "<i4", "i64": "<i8", "u8": "u1", "bool": "?"}


@dataclass
class Line:
    type: str
    name: str
    inputs: list[str]
    outputs: list[str]
    items: dict[str, str]

    def prefixed(self, mark):
        return {key[1:]: value for key, value in self.items.items() if key[0] == mark}

    @property
    def parameters(self):
        return {key: value for key, value in self.items.items() if key[0] not in "@$#"}


def parse(text):
    kind, name, reads, writes, *rest = text.split()
    middle, end = int(reads), int(reads) + int(writes)
    return Line(kind, name, rest[:middle], rest[middle:end], dict(item.split("=", 1) for item in rest[end:]))


def body(path):
    """The operators' lines, with single spaces."""
    return [" ".join(line.split()) for line in path.read_text().splitlines()[2:]]


def layout(annotation):
    sizes, element = re.fullmatch(r"\((.*)\)(\w+)", annotation).groups()
    return [int(size) for size in sizes.split(",") if size], TYPES[element]


def entries(path):
    with zipfile.ZipFile(path.with_suffix(".bin")) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def weights(path):
    stored = entries(path)
    return {
        f"{line.name}.{key}": np.frombuffer(stored[f"{line.name}.{key}"], layout(kind)[1]).reshape(layout(kind)[0])
        for line in map(parse, body(path))
        for key, kind in line.prefixed("@").items()
    }


def write(path, text, given=None):
    """Adds the header, and random positive weights where none are given."""
    texts = [line.strip() for line in text.strip().splitlines()]
    lines = [parse(line) for line in texts]
    path.write_text("\n".join(["7767517", f"{len(lines)} {sum(len(line.outputs) for line in lines)}", *texts, ""]))
    random = np.random.default_rng(0)
    with zipfile.ZipFile(path.with_suffix(".bin"), "w") as archive:
        for line in lines:
            for key, kind in line.prefixed("@").items():
                name = f"{line.name}.{key}"
                data = (given or {}).get(name)
                if data is None:
                    data = random.uniform(0.5, 2, layout(kind)[0]).astype(layout(kind)[1])
                with archive.open(name, "w", force_zip64=True) as entry:
                    entry.write(bytes(data))
    return path


def optimise(source, *options):
    """Returns the result's path, and how often each rule fired."""
    result, report = source.with_name(f"out.{source.name}"), source.with_name("report.json")
    regraft("opt", source, "-o", result, "--report", report, *options)
    lines = [parse(line) for line in body(result)]
    assert result.read_text().split()[:3] == ["7767517", str(len(lines)), str(sum(len(x.outputs) for x in lines))]
    return result, json.loads(report.read_text())["rules"]
