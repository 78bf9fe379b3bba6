"""The operators that rules take apart, compiled once and run at several sizes."""

import json

import numpy as np
import onnx
import pytest

from tests.backends.rocm.amd.emulator import Emulated
from tests.backends.rocm.cases import GPU, merge, mismatches, text_case
from tests.backends.rocm.operators_test import SOME_DEVICES, floats, integers
from tests.harness import assert_close, random_inputs, read_test_data, regraft, session

f32, i8, u8 = np.float32, np.int8, np.uint8


def graph(inputs, body, outputs="y", opset=21, **constants):
    made = text_case(body, f"({inputs}) => () {{ {body} }}", opset, [])
    made.model.graph.initializer.extend(onnx.numpy_helper.from_array(np.asarray(v), k) for k, v in constants.items())
    made.model.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, outputs.split()))
    return made


def runs(cases, device, folder, all_inputs):
    """Compiles the cases as one model with no sizes given, and yields their outputs for each list of inputs."""
    onnx.save(merge(cases), folder / "model.onnx")
    if isinstance(device, Emulated):
        device.compile(folder / "model.onnx", folder / "compiled")
    elif not GPU:
        regraft("compile", folder / "model.onnx", "--arch", "host", "-o", folder / "compiled")
    for inputs in all_inputs:
        for at, array in enumerate(array for own in inputs for array in own.values()):
            onnx.save_tensor(onnx.numpy_helper.from_array(array), folder / f"input_{at}.pb")
        files = ["--inputs", folder, "--outputs", folder / "out"]
        if isinstance(device, Emulated):
            device.run(folder / "compiled", *files)
        else:
            regraft("run", folder / ("model.onnx" if GPU else "compiled"), *device, *files)
        outputs = iter(read_test_data(folder / "out", "output"))
        yield [[next(outputs) for _ in one.model.graph.output] for one in cases]


@pytest.fixture
def check(tmp_path):
    """Compares with ONNX Runtime at each pair of sizes `n` and `m`."""

    def compare(cases, sizes, tolerance=1e-5):
        for number, one in enumerate(cases):
            one.name = f"{number}: {one.name}"
        inputs = [[random_inputs(one.model, sizes={"n": n, "m": m}) for one in cases] for n, m in sizes]
        sessions = [session(one.model) for one in cases]
        expected = [[own.run(None, given) for own, given in zip(sessions, row, strict=True)] for row in inputs]
        for device in SOME_DEVICES:
            for size, actual, wanted in zip(sizes, runs(cases, device, tmp_path, inputs), expected, strict=True):
                found = mismatches(cases, actual, wanted, lambda *pair: assert_close(*pair, tolerance))
                assert found == {}, (device, size)

    return compare


def test_normalisations_and_layouts_match(check):
    image = "float[n, 8, m, 3] x"
    channels = {"W": floats(8), "B": floats(8)}
    check(
        [
            graph(image, "y = GroupNormalization<num_groups = 2>(x, W, B)", **channels),
            graph(image, "y = BatchNormalization(x, W, B, W, V)", **channels, V=np.abs(floats(8))),
            graph(image, "y = LRN<size = 3, alpha = 0.5>(x)"),
            graph(image, "y = LpNormalization<axis = 2>(x)"),
            graph(image, "y = ReduceLogSumExp<keepdims = 0>(x, A)", A=[1]),
            graph(image, "y = Hardmax<axis = 2>(x)"),
            graph(image, 'd = DepthToSpace<blocksize = 2, mode = "CRD">(x)  y = SpaceToDepth<blocksize = 2>(d)', "d y"),
            graph(image, "y = CenterCropPad<axes = [2]>(x, S)", S=[4]),
            graph(
                "float[n, 5] x, uint8[n] t", "c = Cast<to = 7>(t)  y = SoftmaxCrossEntropyLoss(x, c, W)", W=floats(5)
            ),
        ],
        [(1, 1), (3, 7)],
        tolerance=1e-4,
    )


def test_quantised_operators_match(check):
    filters = {"W": integers(u8, 8, 8, 3), "P": u8(3)}
    check(
        [
            graph("float[n, m, 64] x", "y, s, z = DynamicQuantizeLinear(x)", "y s z"),
            graph("uint8[n, 8, m] x", "y = ConvInteger<pads = [1, 1]>(x, W, P, P)", **filters),
            graph("uint8[n, 8, m] x", 'y = ConvInteger<auto_pad = "SAME_UPPER">(x, W, P)', **filters),
            graph("uint8[n, m, 8] x", "y = MatMulInteger(x, W, P)", W=integers(u8, 8), P=u8(3)),
            graph("int8[m, 6] x, float[m, 2] s", "y = DequantizeLinear<block_size = 4>(x, s)"),
        ],
        [(1, 1), (3, 37)],
        tolerance=0,
    )


def test_packed_weights_serve_any_number_of_rows(check, tmp_path):
    options = "K = 256, N = 512, block_size = 32"
    weights = {"W": integers(u8, 512, 8, 16), "S": floats(512, 8)}
    one = graph("float[n, m, 256] x", f"y = com.microsoft.MatMulNBits<{options}>(x, W, S)", **weights)
    one.model.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
    check([one], [(1, 1), (2, 9)])
    regraft("compile", tmp_path / "model.onnx", "--arch", "gfx942", "--blas", "on", "-o", tmp_path / "amd")
    plan = json.loads((tmp_path / "amd/plan.json").read_text())
    assert all("launch" in step for step in plan["steps"])
    assert plan["memory_bytes"] < 256 * 512


def test_running_sums_and_selections_match(check):
    check(
        [
            graph("int64[n] x", "y = CumSum(x, A)", A=0),
            graph("int32[m, n, 2] x", "y = CumSum<exclusive = 1, reverse = 1>(x, A)", A=1),
            graph("int32[n] x", "y = NonZero(x)"),
            graph("bool[m, 2, n] x", "y = NonZero(x)"),
            graph("float[m, n] x, bool[n] c", "y = Compress<axis = 1>(x, c)"),
            graph("float[n] x", "s = Size(x)  f = Cast<to = 1>(s)  y = Range(A, f, D)", A=f32(2.5), D=f32(1.5)),
        ],
        [(0, 2), (1, 1), (33, 3), (4200, 1)],
    )


def test_top_k_matches_with_ties(check):
    check(
        [
            graph("float[m, n] x", "y, i = TopK(x, K)", "y i", K=[2]),
            graph("int64[n, m] x", "y, i = TopK<axis = 0, largest = 0>(x, K)", "y i", K=[2]),
            graph("float[m, n] x", "y, i = TopK<largest = 0>(x, K)", "y i", K=[1]),
            graph("int32[m, 300] x", "y, i = TopK(x, K)", "y i", K=[3]),
            graph("int32[m, 9] x", "k = Shape<end = 1>(x)  y, i = TopK(x, k)", "y i"),
        ],
        [(2, 1), (301, 3)],
    )


def test_resizes_match(check):
    def scaled(options, scale):
        return graph("float[n, 2, m] x", f"y = Resize<{options}>(x, , S)", S=f32([1, 1, scale]))

    def sized(options):
        body = f"s = Shape(x)  t = Add(s, G)  y = Resize<{options}>(x, , , t)"
        return graph("float[1, 2, n, m] x", body, G=[0, 0, 2, -2])

    modes = ["half_pixel", "asymmetric", "pytorch_half_pixel", "half_pixel_symmetric", "align_corners"]
    coordinates = [f'coordinate_transformation_mode = "{mode}"' for mode in modes]
    roundings = ["floor", "ceil", "round_prefer_floor", "round_prefer_ceil"]
    check(
        [
            *(scaled(f'{coordinates[1]}, nearest_mode = "{rounding}"', 2) for rounding in roundings),
            *(scaled(f'{mode}, mode = "linear"', 0.7) for mode in coordinates[:4]),
            *(sized(f'{mode}, mode = "linear"') for mode in coordinates),
            sized('mode = "nearest"'),
            sized('mode = "cubic"'),
            graph("float[n, 1, 4] x", 'y = Resize<mode = "linear">(x, , S)', S=f32([1, 1, 1.5])),
            graph(
                "float[1, 1, m] x",
                'u = Resize(x, , U)  y = Resize<mode = "linear">(u, , D)',
                U=f32([1, 1, 300]),
                D=f32([1, 1, 1 / 300]),
            ),
        ],
        [(1, 3), (3, 10)],
    )


def test_signals_of_any_length_match(check):
    check(
        [
            graph("float[n, m, 1] x", "y = STFT(x, H, W)", H=5, W=floats(20)),
            graph("float[n, m] x", "y = STFT(x, H, W)", H=5, W=floats(20)),
            graph("float[n, 8, m] x", "y = ConvTranspose<strides = [4], pads = [2, 2]>(x, W)", W=floats(8, 4, 8)),
            graph(
                "float[n, 3, m] x",
                "y = ConvTranspose<group = 3, strides = [2], pads = [1, 1], output_padding = [1]>(x, W)",
                W=floats(3, 1, 3),
            ),
        ],
        [(1, 20), (2, 47)],
        tolerance=1e-4,
    )


def test_sizes_that_mean_nothing_for_empty_inputs_exclude_them(check, tmp_path):
    # The skew by which relative positions become absolute ones: [m, 2 m] and m - 1 more make [m + 1, 2 m - 1].
    body = """s = Shape(x)  m = Gather(s, I)  a = Mul(m, A)  pads = Sub(a, A)  b = Mul(s, C)  shape = Add(b, D)
        c = Concat<axis = 2>(x, x)  f = Flatten(c)  p = Pad(f, pads)  y = Reshape(p, shape)"""
    skew = graph("float[n, m, m] x", body, I=[1], A=[0, 0, 0, 1], C=[1, 1, 2], D=[0, 1, -1])
    check([skew], [(1, 1), (2, 6)])
    onnx.save_tensor(onnx.numpy_helper.from_array(np.zeros((1, 0, 0), f32)), tmp_path / "input_0.pb")
    regraft("compile", tmp_path / "model.onnx", "--arch", "host", "-o", tmp_path / "host")
    done = regraft("run", tmp_path / "host", "--inputs", tmp_path, status=1)
    assert "`m`" in done.stderr


def test_recurrent_layers_match(check):
    def layer(kind, time, options, ways=1):
        gates = {"RNN": 1, "GRU": 3, "LSTM": 4}[kind]
        weights = {"W": floats(ways, gates * 8, 9, scale=0.3), "R": floats(ways, gates * 8, 8, scale=0.3)}
        return graph(f"float[{time}, n, 9] x", f"y, h = {kind}<hidden_size = 8{options}>(x, W, R)", "y h", **weights)

    check(
        [
            layer("LSTM", "m", ', direction = "bidirectional"', ways=2),
            layer("GRU", "m", ', direction = "reverse"'),
            layer("RNN", 3, ""),
        ],
        [(1, 1), (3, 5)],
        tolerance=1e-4,
    )
