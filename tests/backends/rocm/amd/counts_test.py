"""Counts of work, on kernels for which they can be worked out."""

import numpy as np
import pytest

from tests.backends.rocm.amd.hip import device

X = np.arange(64, dtype=np.int32)


def waves(hip):
    """In 64 threads."""
    return 1 if hip.architecture.startswith("gfx9") else 2


def test_instructions_are_counted_for_each_wave_without_waits(hip):
    def count(repeats):
        body = 'asm volatile("v_not_b32 %0, %0\\n s_nop 0" : "+v"(a));' * repeats
        hip.run(f"KERNEL kernel(int* y) {{ int a = 5; {body} y[THREAD] = a; }}", X, blocks=3)
        return hip.counts["instructions"]

    assert count(12) - count(2) == 10 * 3 * waves(hip)


def test_traffic_is_that_of_the_active_lanes(hip):
    source = "KERNEL kernel(int* y, const short* x, long n) { y[THREAD] = THREAD < n ? x[THREAD] : 0; }"
    hip.run(source, X, X, 1)
    one = hip.counts
    hip.run(source, X, X, 21)
    assert (hip.counts["global_read_bytes"] - one["global_read_bytes"], one["global_written_bytes"]) == (40, 256)


STRIDED = """
using T = Vector<int, {words}>;
KERNEL kernel(T* y, long stride) {{
  __shared__ T tile[2048];
  for (int at = THREAD; at < 2048; at += 64) {{ tile[at] = at; asm volatile("" ::: "memory"); }}
  __syncthreads();
  y[THREAD] = tile[THREAD * stride];
}}"""


@pytest.mark.parametrize(
    ("words", "stride", "lost"),
    [
        (1, 0, 0),
        (1, 1, 0),
        (1, 2, 2),
        (1, 31, 0),
        (1, 32, 62),
        (2, 1, 0),
        (2, 16, 60),
        (4, 1, 0),
        (4, 8, 56),
        (4, 9, 0),
    ],
)
def test_bank_conflicts_are_the_cycles_lost(hip, words, stride, lost):
    y = hip.run(STRIDED.format(words=words), np.empty((64, words), np.int32), stride)
    np.testing.assert_array_equal(y[:, -1], X * stride)
    assert (hip.counts["lds_bank_conflicts"], hip.counts["lds_bytes"]) == (lost, (2048 + 64) * 4 * words)


@pytest.mark.parametrize(("other", "lost"), [(4, 0), (20, 1)])
def test_cdna_serves_a_wide_read_of_lanes_0_and_20_together(other, lost):
    source = STRIDED.format(words=4).replace(
        "tile[THREAD * stride]", "THREAD % stride || THREAD > stride ? 0 : tile[THREAD * 8]"
    )
    with device("gfx942") as hip:
        hip.run(source, np.empty((64, 4), np.int32), other)
        assert hip.counts["lds_bank_conflicts"] == lost
