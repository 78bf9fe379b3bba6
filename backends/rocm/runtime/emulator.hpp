// Runs the threads of a block as fibers, so that barriers and shuffles mean on the host what they do on a GPU.
#pragma once

#include <ucontext.h>

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "backends/rocm/device/host.hpp"

namespace regraft::rocm {

/// Each wavefront runs as far as it can before the next starts, so a missing barrier gives a wrong result.
class Emulator : private HostThread {
 public:
  explicit Emulator(int wavefront);

  /// Throws if only some threads of a block or a wavefront reach a barrier or a shuffle.
  void run(HostEntry entry, void* const* arguments, int blocks, int threads);

 private:
  enum class State : std::uint8_t { unstarted, ready, at_shuffle, at_barrier, finished };

  struct Fiber {
    std::unique_ptr<std::byte[]> stack;
    ucontext_t context{};
  };

  struct Thread {
    State state = State::unstarted;
    Fiber* fiber = nullptr;
    unsigned offered = 0;
    unsigned received = 0;
    int mask = 0;
  };

  void run_block();
  State run_wavefront(int first, int last);
  void resume(int index);
  void suspend(State state);
  void add_fiber();
  static void fiber_main(unsigned first_half, unsigned second_half);

  HostEntry entry_ = nullptr;
  void* const* arguments_ = nullptr;
  std::vector<Thread> threads_;
  std::deque<Fiber> fibers_;
  std::vector<Fiber*> idle_;
  ucontext_t scheduler_{};
};

}  // namespace regraft::rocm
