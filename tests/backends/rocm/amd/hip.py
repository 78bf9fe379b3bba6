"""Calls hipRTC and the stand-in for HIP directly, for kernels and sequences of calls that regraft would never make."""

import ctypes
import functools
import os
import tempfile
from contextlib import contextmanager
from ctypes import byref, c_char_p, c_size_t, c_void_p
from pathlib import Path
from unittest import mock

import numpy as np

from tests.backends.rocm.amd.emulator import INSTALLATION, Emulated, read_launches

PRELUDE = """
#define KERNEL extern "C" __global__ void
#define THREAD threadIdx.x
#define AT (blockIdx.x * blockDim.x + threadIdx.x)
template <class T, int N> using Vector = T __attribute__((ext_vector_type(N)));
"""


@functools.cache
def compiled(source, architecture):
    """The code object, by regraft's options."""
    ctypes.CDLL(INSTALLATION / "lib/libamd_comgr.so")
    hiprtc = ctypes.CDLL(INSTALLATION / "lib/libhiprtc.so")
    program, size = c_void_p(), c_size_t()
    assert hiprtc.hiprtcCreateProgram(byref(program), (PRELUDE + source).encode(), b"test.hip", 0, None, None) == 0
    options = [b"-std=c++20", b"-O3", b"-ffp-contract=off", f"--offload-arch={architecture}".encode()]
    failed = hiprtc.hiprtcCompileProgram(program, len(options), (c_char_p * len(options))(*options))
    part = "ProgramLog" if failed else "Code"
    getattr(hiprtc, f"hiprtcGet{part}Size")(program, byref(size))
    text = ctypes.create_string_buffer(size.value)
    getattr(hiprtc, f"hiprtcGet{part}")(program, text)
    hiprtc.hiprtcDestroyProgram(byref(program))
    assert not failed, text.value.decode()
    return text.raw


class HipError(Exception):
    pass


class Hip:
    """`hip.call("Free", memory)` is hipFree. Handles and addresses are integers."""

    def __init__(self, architecture, counts_file):
        self.architecture, self.counts_file = architecture, counts_file
        self.library = ctypes.CDLL(INSTALLATION / "lib/libamdhip64.so.6")
        self.library.hipGetErrorString.restype = c_char_p
        self.stream = self.make("StreamCreateWithFlags", 1)

    def call(self, name, *arguments):
        wide = [c_void_p(argument) if isinstance(argument, int) else argument for argument in arguments]
        if status := getattr(self.library, f"hip{name}")(*wide):
            raise HipError(f"{status}: {self.library.hipGetErrorString(status).decode()}")

    def make(self, name, *arguments):
        handle = c_void_p()
        self.call(name, byref(handle), *arguments)
        return handle.value

    def wait(self):
        self.call("StreamSynchronize", self.stream)

    def upload(self, array, to=None):
        to = to or self.make("Malloc", array.nbytes)
        self.call("MemcpyHtoDAsync", to, array.tobytes(), array.nbytes, self.stream)
        return to

    def download(self, memory, like):
        array = np.empty_like(like)
        self.call("MemcpyDtoHAsync", array.ctypes.data, memory, array.nbytes, self.stream)
        self.wait()
        return array

    def function(self, code, name="kernel"):
        """`code` is a code object, or HIP source."""
        code = compiled(code, self.architecture) if isinstance(code, str) else code
        return self.make("ModuleGetFunction", self.make("ModuleLoadData", code), name.encode())

    def launch(self, function, arguments, blocks=1, threads=64, lds=0):
        values = [c_void_p(argument) for argument in arguments]
        pointers = (c_void_p * len(values))(*map(ctypes.addressof, values))
        self.call("ModuleLaunchKernel", function, blocks, 1, 1, threads, 1, 1, lds, self.stream, pointers, None)

    def run(self, code, output, *inputs, name="kernel", **grid):
        """Runs `kernel(output, inputs...)`, and returns what it writes. `output` only gives the shape and the type."""
        result = self.make("Malloc", output.nbytes)
        arguments = [self.upload(value) if isinstance(value, np.ndarray) else value for value in inputs]
        self.launch(self.function(code, name), [result, *arguments], **grid)
        return self.download(result, output)

    @property
    def counts(self):
        """Of the last launch."""
        return read_launches(self.counts_file)[-1].counts


@contextmanager
def device(architecture, **settings):
    with tempfile.TemporaryDirectory() as scratch:
        counts = Path(scratch, "counts")
        with mock.patch.dict(os.environ, Emulated(architecture).environment(counts=counts, **settings)):
            hip = Hip(architecture, counts)
            try:
                yield hip
            finally:
                hip.call("DeviceReset")
