"""Writes a model of an awkward form, with about SIZE operators, as STEM.onnx and STEM.onnxtxt."""

import sys
from collections.abc import Callable, Iterable
from pathlib import Path

FORMS: dict[str, Callable[[int], str]] = {}
HEADER = '<ir_version: 9, opset_import: ["": 18, "local": 1]>\n'
CONSTANTS = ["int64[1] zero = {0}", "int64[1] one = {1}", "int64[1] last = {-1}", "int64 once = {1}", "bool yes = {1}"]
DEPTH = 30  # Protobuf reads no deeper.


def form(write: Callable[[int], str]) -> Callable[[int], str]:
    FORMS[write.__name__] = write
    return write


def model(lines: Iterable[str], result: str, constants: Iterable[str] = (), inputs: str = "") -> str:
    body, declared = "\n".join(lines), ",\n".join([*CONSTANTS, *constants])
    return f"{HEADER}g (float[n, 4] v0, bool c{inputs}) => (float[?, ?] {result}) <{declared}> {{\n{body}\n}}\n"


def chain(count: int, step: str, constants: Iterable[str] = ()) -> str:
    """In `step`, X is the value so far, Y is the next, and # is the step's number."""
    lines = (step.replace("X", f"v{at}").replace("Y", f"v{at + 1}").replace("#", str(at)) for at in range(count))
    return model(lines, f"v{count}", constants)


def names(prefix: str, count: int) -> str:
    return ", ".join(f"{prefix}{at}" for at in range(count))


@form
def initializers(size: int) -> str:
    return chain(size // 2, "s# = Add(X, k#) Y = Tanh(s#)", (f"float[1] k{at} = {{{at}}}" for at in range(size // 2)))


@form
def interface(size: int) -> str:
    inputs, outputs = (names(f"float[n, 4] {prefix}", size) for prefix in "xy")
    return f"{HEADER}g ({inputs}) => ({outputs}) {{\n" + "".join(f"y{at} = Abs(x{at})\n" for at in range(size)) + "}"


@form
def symbols(size: int) -> str:
    inputs = "".join(f", float[n{at}, 4] x{at}" for at in range(size // 2))
    lines = (f"s{at} = Concat<axis = 0>(v{at}, x{at}) v{at + 1} = Neg(s{at})" for at in range(size // 2))
    return model(lines, f"v{size // 2}", inputs=inputs)


@form
def folding(size: int) -> str:
    lines = [f"k{at + 1} = Sin(k{at})" for at in range(size)]
    return model([*lines, f"y = Add(v0, k{size})"], "y", ["float[4] k0 = {1, 2, 3, 4}"])


@form
def reshapes(size: int) -> str:
    sizes = "s# = Shape(X) n# = Gather(s#, zero) t# = Concat<axis = 0>(n#, last)"
    return chain(size // 5, sizes + " r# = Reshape(X, t#) Y = Tanh(r#)")


@form
def transposes(size: int) -> str:
    lines = [f"t{at + 1} = {('Tanh', 'Sin')[at % 2]}(t{at})" for at in range(size)]
    return model(["t0 = Transpose(v0)", *lines, f"y = Transpose(t{size})"], "y")


@form
def concats(size: int) -> str:
    return chain(size, "Y = Concat<axis = 0>(X, v0)")


@form
def slices(size: int) -> str:
    bounds = (f"int64[1] b{at} = {{{at}}}" for at in range(size + 1))
    lines = [f"p{at} = Slice(x, b{at}, b{at + 1}, one)" for at in range(size)]
    return model([*lines, f"y = Sum({names('p', size)})"], "y", bounds, f", float[n, {size}] x")


@form
def products(size: int) -> str:
    weights = (f"float[4, 1] w{at} = {{1, 2, 3, {at}}}" for at in range(size))
    return model([*(f"p{at} = MatMul(v0, w{at})" for at in range(size)), f"y = Sum({names('p', size)})"], "y", weights)


@form
def sequences(size: int) -> str:
    lines = [f"v{at + 1} = Tanh(v{at}) q{at + 1} = SequenceInsert(q{at}, v{at + 1})" for at in range(size // 2)]
    return model(["q0 = SequenceEmpty()", *lines, f"y = ConcatFromSequence<axis = 0>(q{size // 2})"], "y")


@form
def branches(size: int) -> str:
    both = "<then_branch = t () => (a#) { a# = Tanh(X) }, else_branch = e () => (b#) { b# = Sin(X) }>"
    return chain(size // 6, f"u# = If(yes) {both} Y = If(c) {both.replace('X', 'u#')}")


@form
def nest(size: int) -> str:
    """Loops and Ifs, each inside the last."""
    each, text = size // DEPTH, f"r{DEPTH} = Neg(v{DEPTH})"
    for level in reversed(range(DEPTH)):
        work = "\n".join(f"w{level}_{at + 1} = {('Tanh', 'Neg', 'Neg')[at % 3]}(w{level}_{at})" for at in range(each))
        start, inner = f"w{level}_{each}", level + 1
        if level % 2:
            body = f"b (int64 i{level}, bool go{level}, float[n, 4] v{inner}) => (go{level}, r{inner}) {{ {text} }}"
            text = f"r{level} = Loop(once, yes, {start}) <body = {body}>"
        else:
            taken = f"t () => (r{inner}) {{ v{inner} = Abs({start}) {text} }}"
            text = (
                f"r{level} = If(c) <then_branch = {taken}, else_branch = e () => (s{level}) {{ s{level} = Sin(v0) }}>"
            )
        text = f"w{level}_0 = Add(v{level}, v0)\n{work}\n{text}"
    return model([text], "r0")


@form
def calls(size: int) -> str:
    function = '<domain: "local", opset_import: ["": 18]> f (a) => (b) { t = Tanh(a) b = Identity(t) }'
    return chain(size // 2, "Y = local.f(X)") + function


def main() -> None:
    import onnx

    name, size, stem = sys.argv[1:]
    text = FORMS[name](int(size))
    Path(f"{stem}.onnxtxt").write_text(text)
    onnx.save(onnx.parser.parse_model(text), f"{stem}.onnx")


if __name__ == "__main__":
    main()
