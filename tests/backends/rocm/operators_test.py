"""The operators that rules take apart or that kernels search for, at sizes that ONNX's node tests do not reach."""

import json
import re

import numpy as np
import onnx
import pytest

from tests.backends.rocm.cases import DEVICES, EMULATED, GPU, mismatches, run, text_case, write
from tests.harness import assert_close, regraft, session

RANDOM = np.random.default_rng(0)
SOME_DEVICES = DEVICES if GPU else [DEVICES[0], next(one for one in EMULATED if one.architecture == "gfx942")]


def floats(*shape, scale=1.0):
    return RANDOM.normal(0, scale, shape).astype(np.float32)


def integers(dtype, *shape, low=None, high=None):
    limits = np.iinfo(dtype)
    return RANDOM.integers(limits.min if low is None else low, limits.max + 1 if high is None else high, shape, dtype)


def case(body, outputs="y", opset=21, **values):
    """A graph of these nodes. The values whose names are in capitals are constants, and the others are inputs."""
    made = text_case(f"{body} {[np.shape(value) for value in values.values()]}", f"() => () {{ {body} }}", opset, [])
    graph = made.model.graph
    for name, value in values.items():
        tensor = onnx.numpy_helper.from_array(np.asarray(value), name)
        if name.isupper():
            graph.initializer.append(tensor)
        else:
            graph.input.append(onnx.helper.make_tensor_value_info(name, tensor.data_type, tensor.dims))
            made.inputs.append(np.asarray(value))
    graph.output.extend(onnx.helper.make_empty_tensor_value_info(name) for name in outputs.split())
    return made


def assert_like_onnx_runtime(cases, tolerance=1e-5):
    expected = []
    for number, one in enumerate(cases):
        one.name = f"{number}: {one.name}"
        names = [value.name for value in one.model.graph.input]
        expected.append(session(one.model).run(None, dict(zip(names, one.inputs, strict=True))))
    for actual in run(cases, SOME_DEVICES):
        assert mismatches(cases, actual, expected, lambda *pair: assert_close(*pair, tolerance)) == {}, actual.device


def compiled(one, folder):
    """The steps of its plan, and its kernels' source."""
    regraft("compile", write([one], folder), "--arch", "gfx942", "--blas", "off", "-o", folder / "out")
    return json.loads((folder / "out/plan.json").read_text())["steps"], (folder / "out/kernels.hip").read_text()


def refusal(one, folder):
    message = regraft("compile", write([one], folder), "--arch", "host", "-o", folder / "out", status=1).stderr
    return re.findall(r"^  (\S+) .*?: (.*)$", message.replace(one.name, ""), re.MULTILINE)


u8, i8, f32 = np.uint8, np.int8, np.float32


def test_integer_products_are_exact():
    image = {"x": integers(u8, 2, 16, 9, 7), "p": u8(131)}
    assert_like_onnx_runtime(
        [
            case("y = MatMulInteger(a, b, p)", a=integers(u8, 40), b=integers(u8, 2, 40, 9), p=u8(7)),
            case("y = MatMulInteger(a, b)", a=integers(u8, 5, 40), b=integers(u8, 40)),
            case("y = ConvInteger<pads = [1, 0, 2, 1]>(x, W, p, Q)", **image, W=integers(u8, 24, 16, 3, 3), Q=u8(99)),
            case("y = ConvInteger<group = 2, dilations = [2, 1]>(x, w, p)", **image, w=integers(u8, 10, 8, 2, 3)),
            case("y = ConvInteger<group = 16, pads = [1, 1, 1, 1]>(x, w, p)", **image, w=integers(u8, 16, 1, 3, 3)),
            *(
                case(
                    f'y = ConvInteger<auto_pad = "{mode}", strides = [2, 1]>(x, w, p)',
                    **image,
                    w=integers(u8, 8, 16, 2, 2),
                )
                for mode in ("SAME_UPPER", "SAME_LOWER")
            ),
            case("y, s, z = DynamicQuantizeLinear(x)", "y s z", x=floats(37, 50)),
            case("y, s, z = DynamicQuantizeLinear(x)", "y s z", x=np.zeros(5, f32)),
        ],
        tolerance=0,
    )


def test_requantised_products_are_exact():
    # Scales that are powers of two leave nothing to the order of rounding.
    grids = {
        "S": f32(2**-4),
        "P": u8(120),
        "T": f32(2.0) ** -integers(i8, 12, low=5, high=8),
        "Q": np.full(12, 128, u8),
        "U": f32(0.5),
    }
    assert_like_onnx_runtime(
        [
            case(
                "y = QLinearMatMul(a, S, P, B, T, Q, U, P)", a=integers(u8, 2, 9, 32), B=integers(u8, 32, 12), **grids
            ),
            case(
                "y = QLinearConv<pads = [1, 1]>(x, S, P, W, T, Q, U, P, B)",
                x=integers(u8, 2, 8, 21),
                W=integers(u8, 12, 8, 3),
                B=integers(np.int32, 12, low=-9999, high=9999),
                **grids,
            ),
        ]
    )


def dequantised(product, left, right, axis):
    scales = np.abs(floats(right[axis])) + f32(0.1)
    return case(
        f"a = DequantizeLinear(x, S, P)  b = DequantizeLinear<axis = {axis}>(W, T, Q)  y = {product}",
        x=integers(u8, *left),
        S=f32(0.03),
        P=u8(100),
        W=integers(i8, *right),
        T=scales,
        Q=np.zeros(right[axis], i8),
    )


DEQUANTISED = [
    ("MatMul(a, b)", (2, 24, 64), (64, 48), 1),
    ("Gemm<transB = 1>(a, b, T)", (48, 64), (48, 64), 0),
    ("Conv<pads = [1, 1, 1, 1]>(a, b, T)", (1, 16, 8, 8), (32, 16, 3, 3), 0),
]


def test_products_of_dequantised_bytes_match():
    along_depth = dequantised("MatMul(a, b)", (24, 64), (64, 48), 0)
    assert_like_onnx_runtime([*(dequantised(*form) for form in DEQUANTISED), along_depth])


@pytest.mark.parametrize("form", DEQUANTISED, ids=lambda form: form[0])
def test_products_of_dequantised_bytes_run_on_integer_matrix_cores(form, tmp_path):
    _, source = compiled(dequantised(*form), tmp_path)
    assert re.search(r"Mfma<i8", source[source.index("\nKERNEL(") :])


def test_what_depends_only_on_weights_is_not_launched(tmp_path):
    one = case("y = MatMulInteger(a, B, p, Q)", a=integers(i8, 64, 64), B=integers(u8, 64, 512), p=i8(3), Q=u8(9))
    steps, _ = compiled(one, tmp_path)
    # The zero point of `a` times the sums of the weights, the sums of the rows, and the product.
    assert len(steps) <= 4


def test_running_sums_of_any_length_match():
    assert_like_onnx_runtime(
        [
            case("y = CumSum(x, A)", x=integers(np.int64, 40001, low=-(2**40), high=2**40), A=0),
            case("y = CumSum<exclusive = 1, reverse = 1>(x, A)", x=integers(np.int32, 2, 2100, 3, low=-9, high=9), A=1),
            case("y = CumSum<reverse = 1>(x, A)", x=floats(3, 65), A=-1),
        ]
    )


def recurrent(kind, options="", *, steps=5, ways=1, lengths=None):
    gates, batch, hidden = {"RNN": 1, "GRU": 3, "LSTM": 4}[kind], 3, 8
    values = {
        "x": floats(steps, batch, 9),
        "W": floats(ways, gates * hidden, 9, scale=0.3),
        "R": floats(ways, gates * hidden, hidden, scale=0.3),
        "B": floats(ways, 2 * gates * hidden),
        "h": floats(ways, batch, hidden),
    }
    if lengths:
        values["n"] = np.array(lengths, np.int32)
    if kind == "LSTM":
        values |= {"c": floats(ways, batch, hidden), "P": floats(ways, 3 * hidden)}
    inputs = f"x, W, R, B, {'n' if lengths else ''}, h{', c, P' if kind == 'LSTM' else ''}"
    outputs = ["y", "state", "memory"][: 3 if kind == "LSTM" else 2]
    return case(
        f"{', '.join(outputs)} = {kind}<hidden_size = {hidden}{options}>({inputs})", " ".join(outputs), **values
    )


def test_recurrent_layers_match():
    both = ', direction = "bidirectional"'
    assert_like_onnx_runtime(
        [
            recurrent("LSTM", steps=19),
            recurrent("LSTM", both, ways=2, lengths=[5, 1, 3]),
            recurrent("GRU", ", linear_before_reset = 1, clip = 0.8"),
            recurrent("GRU", ', direction = "reverse"', lengths=[2, 0, 5]),
            recurrent("RNN", both + ', activations = ["Relu", "Tanh"]', ways=2),
        ],
        tolerance=1e-4,
    )


def test_time_steps_take_two_launches_each_and_share_their_kernels(tmp_path):
    steps, source = compiled(recurrent("LSTM", steps=100), tmp_path)
    assert len(steps) <= 2 * 100 + 10
    assert source.count("\nKERNEL(") < 12


def test_top_k_matches_with_ties():
    def top(options, x, k):
        return case(f"y, i = TopK<{options}>(x, K)", "y i", x=x, K=[k])

    assert_like_onnx_runtime(
        [
            top("axis = -1", floats(2, 5003), 10),
            top("axis = 1, largest = 0", integers(np.int64, 2, 300, 3, low=0, high=20), 40),
            top("axis = 0", integers(np.int32, 100, low=0, high=9), 100),
        ]
    )


def test_scatters_match():
    data = floats(6, 50, 4)
    repeated = {"i": integers(np.int64, 5, 70, 3, low=-50, high=50), "u": floats(5, 70, 3)}
    tuples = np.stack(np.unravel_index(RANDOM.permutation(300)[:80], (6, 50)), axis=-1).reshape(8, 10, 2) - [6, 0]
    assert_like_onnx_runtime(
        [
            *(
                case(f'y = ScatterElements<axis = 1, reduction = "{kind}">(x, i, u)', x=data, **repeated)
                for kind in ("none", "add", "mul", "max", "min")
            ),
            case("y = ScatterND(x, i, u)", x=data, i=tuples, u=floats(8, 10, 4)),
            case("y = ScatterND(x, I, u)", x=data, I=tuples, u=floats(8, 10, 4)),
            case('y = ScatterND<reduction = "add">(x, i, u)', x=data, i=[[1], [4], [1]], u=floats(3, 50, 4)),
        ]
    )


@pytest.mark.parametrize(
    "one",
    [
        case("y = ScatterElements(x, i, u)", x=floats(4), i=[4], u=floats(1)),
        case("y = TensorScatter<axis = 1>(x, u, i)", opset=24, x=floats(1, 4), u=floats(1, 2), i=[3]),
    ],
    ids=["elements", "run"],
)
def test_a_scatter_out_of_range_fails_the_run(one, tmp_path):
    done = regraft("run", write([one], tmp_path), *DEVICES[0], "--inputs", tmp_path, status=1)
    assert "out of range" in done.stderr


def test_fourier_transforms_match():
    assert_like_onnx_runtime(
        [
            case("w = HannWindow(N)  y = STFT(x, H, w, N)", x=floats(2, 700, 1), N=100, H=40),
            case("y = DFT<inverse = 1>(x, N, A)", x=floats(2, 30, 3, 2), N=45, A=1),
            case("y = DFT<onesided = 1>(x, N)", x=floats(2, 64, 1), N=51),
        ],
        tolerance=1e-4,
    )


def test_samples_far_outside_the_image_match():
    assert_like_onnx_runtime(
        [
            case(
                f'y = GridSample<mode = "{mode}", padding_mode = "{padding}", align_corners = {corners}>(x, grid)',
                x=floats(2, 2, 5, 7),
                grid=floats(2, 6, 6, 2, scale=2),
            )
            for mode in ("nearest", "linear", "cubic")
            for padding in ("zeros", "border", "reflection")
            for corners in (0, 1)
        ],
        tolerance=1e-4,
    )


def test_the_operators_that_the_reference_lacks_agree_in_every_float_type():
    def cases(dtype):
        x = (np.arange(64).reshape(2, 4, 4, 2) * 7 % 17 / 8 - 1).astype(dtype)
        made = [
            case('y = GridSample<mode = "cubic">(x, x)', x=x),
            case("y = DFT(x)", x=x),
            case("y = STFT(x, H, w)", x=x.reshape(2, 16, 2), H=3, w=x[0, 0].ravel()),
            case("y = Col2Im(x, I, B)", x=x.reshape(2, 8, 4), I=[3, 3], B=[2, 2]),
        ]
        for one in made:
            one.name += dtype.__name__
        return made

    for results in run([*cases(f32), *cases(np.float16), *cases(np.float64)], SOME_DEVICES):
        for (single,), (half,), (double,) in zip(results[:4], results[4:8], results[8:], strict=True):
            assert_close(half, single.astype(np.float16), 2e-3)
            assert_close(double, single.astype(np.float64), 1e-6)


REFUSALS = {
    "bits of another width": (case("y = BitCast<to = 7>(x)", opset=26, x=floats(2)), ("BitCast", "differ in width")),
    "what follows an unknown operator": (
        case("m = other.Mystery(x)  s = Softmax(m)  n = Shape(s)  r = Reshape(x, n)  y = Gemm(r, r)", x=floats(2, 2)),
        ("Mystery", "it has no kernel"),
    ),
    "a newer opset": (case("y = Relu(x)", opset=99, x=floats(2)), ("Relu", "the model has opset 99")),
    "a disputed size": (
        case(
            't = ConvTranspose<auto_pad = "SAME_UPPER", strides = [3]>(x, w)  y = Softmax(t)',
            x=floats(1, 1, 4),
            w=floats(1, 1, 2),
        ),
        ("ConvTranspose", "its `auto_pad` asks for more than its windows cover"),
    ),
    "coupled gates": (recurrent("LSTM", ", input_forget = 1"), ("LSTM", "no `input_forget`")),
    "a large k": (case("y, i = TopK(x, K)", x=floats(5000), K=[4097]), ("TopK", "1 to 4096")),
    "a variable k": (case("y, i = TopK(x, k)", x=floats(5), k=[2]), ("TopK", "is not known before the model runs")),
    "a long transform": (case("y = DFT(x)", x=floats(1, 8193, 1)), ("DFT", "from 1 to 8192")),
    "a long search": (
        case("y = ScatterElements(x, i, x)", x=floats(70000), i=np.arange(70000)),
        ("ScatterElements", "would search its updates"),
    ),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_a_refusal_names_only_its_cause(name, tmp_path):
    one, (operator, reason) = REFUSALS[name]
    if "other." in one.name:
        one.model.opset_import.append(onnx.helper.make_opsetid("other", 1))
    ((subject, message),) = refusal(one, tmp_path)
    assert subject == operator
    assert reason in message
