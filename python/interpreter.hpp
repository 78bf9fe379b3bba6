// Leaving the interpreter for long work, and coming back to it.
#pragma once

#include <cxxabi.h>
#include <unistd.h>

#include <chrono>
#include <memory>

#include "python/bindings.hpp"

namespace regraft::python {

[[noreturn]] inline void sleep_until_exit() {
  for (;;) pause();
}

/// While Python exits, it ends a daemon thread that asks for the GIL by unwinding it. Our destructors would then run
/// without the GIL, so the thread sleeps instead, as Python 3.14 has it do.
template <class Step>
auto or_sleep(const Step& step) {
  try {
    return step();
  } catch (const abi::__forced_unwind&) {
    sleep_until_exit();
  }
}

template <class... Arguments>
nb::object call(nb::handle function, Arguments&&... arguments) {
  return or_sleep([&] { return function(std::forward<Arguments>(arguments)...); });
}

template <class Work>
auto without_gil(const Work& work) {
  const auto retake = [](PyThreadState* state) { or_sleep([&] { PyEval_RestoreThread(state); }); };
  const std::unique_ptr<PyThreadState, decltype(retake)> released(PyEval_SaveThread());
  return work();
}

/// Holds the GIL, on any thread.
class Gil {
 public:
  Gil() : state_(take()) {}
  Gil(const Gil&) = delete;
  Gil& operator=(const Gil&) = delete;
  ~Gil() { PyGILState_Release(state_); }

 private:
  static PyGILState_STATE take() {
    if (Py_IsInitialized() == 0 && PyGILState_GetThisThreadState() == nullptr) sleep_until_exit();
    return or_sleep(PyGILState_Ensure);
  }

  PyGILState_STATE state_;
};

/// Call it often during work without the GIL. Now and then it runs Python's signal handlers, and throws what they
/// raise.
class Signals {
 public:
  void operator()() {
    if (Clock::now() - last_ < std::chrono::milliseconds(100)) return;
    const Gil gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    last_ = Clock::now();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point last_ = Clock::now();
};

}  // namespace regraft::python
