"""The stand-in refuses the sequences of calls that HIP would, and is as lazy as HIP may be."""

import ctypes

import numpy as np
import pytest

from tests.backends.rocm.amd.hip import HipError, compiled, device

X = np.arange(64, dtype=np.int32)
INCREMENT = 'extern "C" __global__ __launch_bounds__(64) void kernel(int* y) { ++y[THREAD]; }'


@pytest.fixture
def hip():
    with device("gfx942") as fresh:
        yield fresh


def begin_capture(hip):
    hip.call("StreamBeginCapture", hip.stream, 2)


def end_capture(hip):
    graph = ctypes.c_void_p()
    hip.call("StreamEndCapture", hip.stream, ctypes.byref(graph))
    return graph.value


def test_captured_work_runs_at_each_replay_and_only_then(hip):
    memory, function = hip.upload(X), hip.function(INCREMENT)
    begin_capture(hip)
    hip.launch(function, [memory])
    graph = end_capture(hip)
    instance = hip.make("GraphInstantiateWithFlags", graph, 0)
    hip.call("GraphDestroy", graph)
    np.testing.assert_array_equal(hip.download(memory, X), X)
    for _ in range(2):
        hip.call("GraphLaunch", instance, hip.stream)
    np.testing.assert_array_equal(hip.download(memory, X), X + 2)


def test_a_wait_spoils_a_capture(hip):
    begin_capture(hip)
    with pytest.raises(HipError, match="900: a stream cannot be waited for"):
        hip.wait()
    with pytest.raises(HipError, match="901: an earlier call spoiled"):
        end_capture(hip)
    hip.wait()


def test_copies_happen_only_when_they_are_waited_for(hip):
    memory, pinned, result = hip.make("Malloc", 4), hip.make("HostMalloc", 4, 0), np.zeros(4, np.uint8)
    ctypes.memset(pinned, 1, 4)
    hip.call("MemcpyHtoDAsync", memory, pinned, 4, hip.stream)
    hip.call("MemcpyDtoHAsync", result.ctypes.data, memory, 4, hip.stream)
    ctypes.memset(pinned, 2, 4)
    assert set(result) == {0}
    hip.wait()
    assert set(result) == {2}


def test_events_are_timed_once_recorded_and_waited_for(hip):
    events, elapsed = [hip.make("EventCreateWithFlags", 0) for _ in range(2)], ctypes.c_float()
    with pytest.raises(HipError, match="400: an event has not been recorded"):
        hip.call("EventElapsedTime", ctypes.byref(elapsed), *events)
    for event in events:
        hip.launch(hip.function(INCREMENT), [hip.upload(X)])
        hip.call("EventRecord", event, hip.stream)
    with pytest.raises(HipError, match="600: nothing has waited"):
        hip.call("EventElapsedTime", ctypes.byref(elapsed), *events)
    hip.wait()
    hip.call("EventElapsedTime", ctypes.byref(elapsed), *events)
    assert elapsed.value > 0


def launch_on_freed_memory(hip):
    memory = hip.upload(X)
    hip.call("Free", memory)
    hip.launch(hip.function(INCREMENT), [memory])
    hip.wait()


def unload_before_the_launch_ends(hip):
    module = hip.make("ModuleLoadData", compiled(INCREMENT, "gfx942"))
    hip.launch(hip.make("ModuleGetFunction", module, b"kernel"), [hip.upload(X)])
    hip.call("ModuleUnload", module)
    hip.wait()


MISUSES = {
    "719: there is no such allocation": launch_on_freed_memory,
    "719: there is no such function": unload_before_the_launch_ends,
    "400: there is no such stream": lambda hip: hip.call("StreamSynchronize", hip.make("EventCreateWithFlags", 0)),
    "401: the stream is not being captured": end_capture,
    "401: the stream is being captured already": lambda hip: [begin_capture(hip) for _ in range(2)],
    "1: the copy leaves its allocation": lambda hip: hip.upload(X, hip.make("Malloc", 255)),
    "101: there is one device": lambda hip: hip.call("SetDevice", 1),
    "200: the code is not an ELF file": lambda hip: hip.function(b"text"),
    "209: the code is for another architecture": lambda hip: hip.function(compiled(INCREMENT, "gfx90a")),
    "500: the module has no such kernel": lambda hip: hip.function(INCREMENT, "other"),
    "9: the grid is empty": lambda hip: hip.launch(hip.function(INCREMENT), [0], blocks=0),
    "719: the block exceeds": lambda hip: hip.launch(hip.function(INCREMENT), [0], threads=65),
    "1: the block needs more than 64 KiB": lambda hip: hip.launch(hip.function(INCREMENT), [0], lds=65537),
}


@pytest.mark.parametrize("message", MISUSES)
def test_misuse_is_refused(hip, message):
    with pytest.raises(HipError, match=f"^{message}"):
        MISUSES[message](hip)


def test_leaks_and_failures_to_destroy_are_printed(hip, capfd):
    hip.make("Malloc", 1)
    hip.call("StreamDestroy", hip.stream)
    with pytest.raises(HipError):
        hip.call("StreamDestroy", hip.stream)
    hip.call("DeviceReset")
    assert capfd.readouterr().err == "libamdhip64: there is no such stream\nlibamdhip64: leaked: 1 allocation\n"
