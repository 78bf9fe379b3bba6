"""The emulator's arithmetic against NumPy's, and the faults of AMD's compiler that it must not hide."""

import ml_dtypes
import numpy as np
import pytest

from tests.backends.rocm.amd.hip import device

RANDOM = np.random.default_rng(0)
HALVES = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
NAMES = {"float16": "_Float16", "float32": "float", "float64": "double", "uint32": "unsigned", "uint8": "unsigned char"}
NAMES |= {"int32": "int", "int64": "long", "uint64": "unsigned long", "int16": "short", "uint16": "unsigned short"}


@pytest.fixture(autouse=True)
def _quiet():
    with np.errstate(all="ignore"):
        yield


def evaluate(hip, expression, result, a, b=None, before=""):
    """The expression of `a` and `b`, for each element."""
    b = a if b is None else b
    result, left, right = np.empty(a.shape, result), NAMES[a.dtype.name], NAMES[b.dtype.name]
    source = f"""KERNEL kernel({NAMES[result.dtype.name]}* y, {left}* x, {right}* w) {{
        {left} a = x[AT]; {right} b = w[AT]; {before}; y[AT] = {expression}; }}"""
    return hip.run(source, result, a, b, blocks=a.size // 256, threads=256)


def differences(actual, expected):
    """Where they differ in value or in the sign of a zero."""
    actual, expected = actual.astype(np.float64), expected.astype(np.float64)
    return ~(np.isnan(actual) & np.isnan(expected)) & (actual.view(np.uint64) != expected.view(np.uint64))


def any_bits(kind, count=1 << 16):
    return RANDOM.integers(0, 256, count * np.dtype(kind).itemsize, np.uint8).view(kind)


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_division_and_square_roots_are_exact_at_every_exponent(hip, kind):
    """Only if the helpers scale and unscale as the hardware's do, since nothing here divides for them."""
    info = np.finfo(kind)
    edges = np.array([0, info.smallest_subnormal, info.tiny, 1, info.max / 3, info.max, np.inf, np.nan], kind)
    edges = np.concatenate([edges, -edges])
    near_edges = (RANDOM.choice(edges, (2, 1 << 14)) * np.exp2(RANDOM.normal(0, 12, (2, 1 << 14)))).astype(kind)
    a, b = (
        np.concatenate([grid.ravel(), near_edges[at], any_bits(kind)])
        for at, grid in enumerate(np.meshgrid(edges, edges))
    )
    assert not differences(evaluate(hip, "a / b", kind, a, b), a / b).any()
    assert not differences(evaluate(hip, "sqrt(a)", kind, a), np.sqrt(a)).any()


@pytest.mark.parametrize("kind", [np.int16, np.uint16, np.int32, np.uint32, np.int64, np.uint64])
def test_integer_division_is_exact(hip, kind):
    a, b = any_bits(kind, 4096), any_bits(kind, 4096) >> RANDOM.integers(0, np.iinfo(kind).bits, 4096).astype(kind) | 2
    np.testing.assert_array_equal(evaluate(hip, "a / b", kind, a, b), (a - np.fmod(a, b)) // b)


def test_conversions_of_f16_are_exact(hip):
    assert not differences(evaluate(hip, "a", np.float32, HALVES), HALVES).any()
    ties = (np.arange(1 << 20, dtype=np.uint32) << 12)[1::14][: 1 << 16]
    floats = np.concatenate([ties - 1, ties, ties + 1, ties + 4096]).view(np.float32)
    assert not differences(evaluate(hip, "a", np.float16, floats), floats.astype(np.float16)).any()


@pytest.mark.parametrize(("architecture", "suffixes"), [("gfx942", ["fnuz", "fnuz"]), ("gfx1201", ["fn", ""])])
@pytest.mark.parametrize("at", range(2))
def test_conversions_of_fp8_are_exact(architecture, suffixes, at):
    name, kind = ["fp8", "bf8"][at], getattr(ml_dtypes, f"float8_{['e4m3', 'e5m2'][at]}{suffixes[at]}")
    words = any_bits(np.uint32, 4096)
    expected = words.view(kind).reshape(-1, 4)
    with device(architecture) as hip:
        for byte in range(4):
            single = f"__builtin_amdgcn_cvt_f32_{name}(a, {byte})"
            paired = f"__builtin_amdgcn_cvt_pk_f32_{name}(a, {byte // 2})[{byte % 2}]"
            for expression in (single, paired):
                assert not differences(evaluate(hip, expression, np.float32, words), expected[:, byte]).any()
        floats = HALVES.astype(np.float32)
        narrow = f"__builtin_amdgcn_cvt_pk_{name}_f32"
        packed = evaluate(hip, f"{narrow}(b, a, {narrow}(a, b, 0, false), true)", np.uint32, floats, floats * 1.0001)
        pairs = np.stack([floats, floats * 1.0001, floats * 1.0001, floats], 1)
        assert not differences(packed.view(kind), pairs.astype(kind).ravel()).any()


# The compiler cannot see through this, so the operation stays in f32 and is rounded afterwards.
OPAQUE = 'float c = {}; asm("" : "+v"(c))'


def test_a_mixed_multiply_add_loses_the_sign_of_zero():
    """A product that is cast to f16 becomes `v_fma_mixlo_f16` with an addend of +0."""
    a, b = any_bits(np.float32, 256), np.zeros(256, np.float32)
    expected = (a * b).astype(np.float16)
    with device("gfx942") as hip:
        wrong = differences(evaluate(hip, "a * b", np.float16, a, b), expected)
        np.testing.assert_array_equal(wrong, np.signbit(a) & np.isfinite(a))
        assert not differences(evaluate(hip, "c", np.float16, a, b, OPAQUE.format("a * b")), expected).any()


def test_a_division_of_f16_by_a_reciprocal_is_rarely_misrounded():
    a, b = any_bits(np.float16, 1 << 20), any_bits(np.float16, 1 << 20)
    with device("gfx942") as hip:
        assert 0 < differences(evaluate(hip, "a / b", np.float16, a, b), a / b).mean() < 1e-3
        assert not differences(evaluate(hip, "c", np.float16, a, b, OPAQUE.format("float(a) / b")), a / b).any()


@pytest.mark.parametrize("kind", [np.float16, np.float32])
def test_packed_arithmetic_crosses_and_negates_halves(hip, kind):
    a, b = (RANDOM.integers(-9, 9, (64, 2)).astype(kind) for _ in range(2))
    source = f"""using Pair = Vector<{NAMES[a.dtype.name]}, 2>;
        KERNEL kernel(Pair* y, Pair* a, Pair* b) {{
          y[AT] = __builtin_elementwise_fma(a[AT].yx, -b[AT].xx, b[AT]) * 2 + a[AT] * Pair{{3, 5}}; }}"""
    np.testing.assert_array_equal(hip.run(source, a, a, b), (a[:, ::-1] * -b[:, :1] + b) * 2 + a * [3, 5])


@pytest.mark.parametrize(("architecture", "expected"), [("gfx90a", 0), ("gfx942", 16 * 2.0**-20)])
def test_only_gfx90a_flushes_the_operands_of_a_matrix_instruction(architecture, expected):
    source = """KERNEL kernel(Vector<float, 4>* y, Vector<_Float16, 4>* x) {
        y[THREAD] = __builtin_amdgcn_mfma_f32_16x16x16f16(x[THREAD], {1, 1, 1, 1}, {}, 0, 0, 0); }"""
    with device(architecture) as hip:
        assert set(hip.run(source, np.empty(256, np.float32), np.full(256, 2.0**-20, np.float16))) == {expected}
