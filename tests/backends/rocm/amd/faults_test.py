"""Each fault is planted in a kernel that is right without it."""

import json

import numpy as np
import pytest

from tests.backends.rocm.amd.emulator import Emulated
from tests.backends.rocm.amd.hip import HipError, device
from tests.backends.rocm.cases import text_case, write

X = np.arange(128, dtype=np.int32)

# Reverses a block's values twice through the LDS. A bit of `fault` switches each fault on.
REVERSALS = """
KERNEL kernel(int* y, const int* x, long fault) {
  __shared__ int tile[128];
  const auto pause = [](bool is_barrier) { if (is_barrier) __syncthreads(); asm volatile("" ::: "memory"); };
  const int last = 127 + (fault >> 2 & 1);
  if (THREAD > 0 || blockIdx.x == 0 || !(fault & 8)) tile[THREAD] = x[THREAD];
  if (fault & 16) tile[THREAD % 64] = THREAD;
  pause(!(fault & 1));
  const int value = tile[last - THREAD];
  pause(!(fault & 2));
  tile[THREAD] = value;
  pause(true);
  y[THREAD] = tile[127 - THREAD];
}"""


def test_a_kernel_with_its_barriers_passes(hip):
    np.testing.assert_array_equal(hip.run(REVERSALS, X, X, 0, blocks=2, threads=128), X)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (
            1,
            "block 0, wave 0: `ds_.*`: it reads byte 508 of the LDS, which nothing has written",
        ),
        (2, r"a barrier is missing: it reads byte \d+ of the LDS, which wave . has written"),
        (4, "it reads 4 bytes at offset 512, outside the 512 bytes of the LDS"),
        (8, "block 1, .* it reads byte 0 of the LDS, which nothing has written"),
        (16, "a barrier is missing: it writes byte 0 of the LDS, which wave 0 has written since the last one"),
    ],
)
def test_a_fault_in_the_lds_is_caught(hip, fault, message):
    with pytest.raises(HipError, match=message):
        hip.run(REVERSALS, X, X, fault, blocks=2, threads=128)


# After a barrier, one set of 64 threads reads a word, and one overwrites it.
RACE = """
KERNEL kernel(int* y, long reader, long writer) {
  __shared__ int words[2];
  words[0] = 7;
  __syncthreads();
  y[THREAD] = THREAD / 64 == reader ? words[0] : 0;
  asm volatile("" ::: "memory");
  if (THREAD / 64 == writer) words[0] = 8;
  __syncthreads();
  y[THREAD] += words[0] == 9;
}"""


@pytest.mark.parametrize(
    ("reader", "writer", "message"),
    [(0, 1, "it writes byte 0 of the LDS, which wave 0 has read"), (1, 0, "it reads byte 0 .* wave 0 has written")],
)
def test_a_race_is_caught_whichever_wave_comes_first(hip, reader, writer, message):
    assert hip.run(RACE, X, 0, 2, threads=128).sum() == 7 * 64
    with pytest.raises(HipError, match=f"a barrier is missing: {message}"):
        hip.run(RACE, X, reader, writer, threads=128)


COPY = "KERNEL kernel(int* y, const int* x, long to, long from) { y[THREAD + to] = x[THREAD + from]; }"


@pytest.mark.parametrize(
    ("target", "source", "threads", "message"),
    [
        (0, 1, 128, "it reads 4 bytes at offset 512, outside the 512 bytes of argument 1"),
        (-1, 0, 128, "it writes 4 bytes at offset -4, outside the 512 bytes of argument 0"),
        (0, 2**50, 128, "which is outside every tensor"),
        (0, 0, 127, "nothing has written byte 508 of the 512 that are copied to the host"),
    ],
)
def test_a_fault_in_global_memory_is_caught(hip, target, source, threads, message):
    np.testing.assert_array_equal(hip.run(COPY, X, X, 0, 0, threads=128), X)
    with pytest.raises(HipError, match=message):
        hip.run(COPY, X, X, target, source, threads=threads)


def test_a_read_of_unwritten_memory_is_caught(hip):
    half_written = hip.upload(X[:64], hip.make("Malloc", X.nbytes))
    with pytest.raises(HipError, match="it reads byte 256 of argument 1, which nothing has written"):
        hip.run(COPY, X, half_written, 0, 0, threads=128)


@pytest.fixture
def layers(tmp_path):
    """A compiled folder of five equal layers, whose results take turns in the same memory."""
    links = " ".join(f"v{at + 1} = CumSum(v{at}, axis)" for at in range(5))
    text = f"(int32[64] v0) => (int32[64] v5) <int64 axis = {{0}}> {{ {links} }}"
    Emulated("gfx942").compile(write([text_case("case", text)], tmp_path), tmp_path / "out")
    return tmp_path / "out"


def run_plan(folder, statements):
    """Follows the plan, with a statement of our own for each step. They write `y` and read `x`."""
    plan = json.loads((folder / "plan.json").read_text())
    with device("gfx942", plan=folder) as hip:
        memory = hip.make("Malloc", plan["memory_bytes"])
        source = plan["inputs"][0]["address"]
        hip.upload(X[:64], memory + source)
        parameters = "int* x, int* y" if plan["steps"][0]["arguments"][0] == source else "int* y, int* x"
        for step, statement in zip(plan["steps"], statements, strict=True):
            name = step["launch"]["kernel"]
            function = hip.function(f"KERNEL {name}({parameters}) {{ {statement}; }}", name)
            hip.launch(function, [memory + address for address in step["arguments"]])
        return hip.download(memory + plan["outputs"][0]["address"], X[:64])


INCREMENT = "y[THREAD] = x[THREAD] + 1"


def test_an_access_of_another_argument_is_outside_the_tensor(layers):
    np.testing.assert_array_equal(run_plan(layers, [INCREMENT] * 5), X[:64] + 5)
    with pytest.raises(HipError, match="it reads 4 bytes at offset 256, outside the 256 bytes of argument"):
        run_plan(layers, [INCREMENT, "y[THREAD] = x[THREAD + 1]", *[INCREMENT] * 3])


def test_what_an_earlier_tensor_left_in_the_memory_is_unwritten(layers):
    with pytest.raises(HipError, match=r"it reads byte 0 of argument ., which nothing has written"):
        run_plan(layers, [*[INCREMENT] * 2, f"if (THREAD > 0) {INCREMENT}", *[INCREMENT] * 2])


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("atomicAdd(y + THREAD, 1)", r"`global_atomic_add\w* .*`: the opcode global_atomic_add\w* is not modelled"),
        ("y[THREAD] = __builtin_amdgcn_mov_dpp(THREAD, 0x111, 15, 15, false)", "v_mov_b32_dpp is not modelled"),
        ('asm("v_add_f32 %0, 1.0, 1.0 mul:2" : "=v"(y[THREAD]))', "the modifier `mul` is not modelled"),
        ("volatile int a[128]; a[THREAD] = 1; y[THREAD] = a[y[0]]", "`kernel`: scratch memory is not modelled"),
    ],
)
def test_what_is_not_modelled_is_refused_by_name(hip, statement, message):
    with pytest.raises(HipError, match=message):
        hip.run(f"KERNEL kernel(int* y) {{ {statement}; }}", X[:64])


WMMA = """
KERNEL kernel(Vector<float, 8>* y, const Vector<_Float16, 16>* x, long rows, long active) {
  if (THREAD < active) y[THREAD] = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(x[THREAD % rows], x[THREAD % 16], {});
}"""


@pytest.mark.parametrize(
    ("rows", "active", "message"), [(32, 32, "halves of the wave hold different"), (16, 31, "needs every lane")]
)
def test_a_matrix_instruction_needs_its_whole_wave(rows, active, message):
    x, y = np.arange(512, dtype=np.float16), np.empty(256, np.float32)
    with device("gfx1100") as hip:
        assert hip.run(WMMA, y, x, 16, 32, threads=32)[0] == sum(at * at for at in range(16))
        with pytest.raises(HipError, match=message):
            hip.run(WMMA, y, x, rows, active, threads=32)
