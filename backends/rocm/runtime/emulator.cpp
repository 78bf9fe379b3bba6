#include "backends/rocm/runtime/emulator.hpp"

#include <algorithm>
#include <bit>
#include <span>

#include <regraft/support/error.hpp>

namespace regraft::rocm {
namespace {

constexpr std::size_t kStackBytes = std::size_t{256} << 10U;

}  // namespace

Emulator::Emulator(int wavefront) : HostThread{.wavefront_size = wavefront} {
  barrier = [](HostThread* self) { static_cast<Emulator*>(self)->suspend(State::at_barrier); };
  shuffle_xor = [](HostThread* self, unsigned value, int mask) {
    auto& emulator = *static_cast<Emulator*>(self);
    Thread& own = emulator.threads_[emulator.thread];
    own.offered = value;
    own.mask = mask;
    emulator.suspend(State::at_shuffle);
    return own.received;
  };
}

void Emulator::run(HostEntry entry, void* const* arguments, int blocks, int threads) {
  entry_ = entry;
  arguments_ = arguments;
  for (block = 0; block < blocks; ++block) {
    threads_.assign(threads, {});
    run_block();
  }
}

void Emulator::run_block() {
  const auto count = static_cast<int>(threads_.size());
  while (true) {
    const State state = run_wavefront(0, std::min(wavefront_size, count));
    for (int first = wavefront_size; first < count; first += wavefront_size) {
      if (run_wavefront(first, std::min(first + wavefront_size, count)) != state) {
        throw Error("only some wavefronts of a block reached a barrier");
      }
    }
    if (state == State::finished) return;
    for (Thread& waiting : threads_) waiting.state = State::ready;
  }
}

Emulator::State Emulator::run_wavefront(int first, int last) {
  const auto lanes = std::span(threads_).subspan(first, last - first);
  while (true) {
    for (int index = first; index < last; ++index) {
      if (threads_[index].state <= State::ready) resume(index);
    }
    const State state = lanes[0].state;
    if (std::ranges::count(lanes, state, &Thread::state) != last - first) throw Error("a wavefront diverged");
    if (state != State::at_shuffle) return state;
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
      const std::size_t partner = lane ^ static_cast<std::size_t>(lanes[lane].mask);
      if (partner >= lanes.size()) throw Error("a shuffle reached outside its wavefront");
      lanes[lane].received = lanes[partner].offered;
      lanes[lane].state = State::ready;
    }
  }
}

void Emulator::resume(int index) {
  Thread& next = threads_[index];
  if (next.state == State::unstarted) {
    if (idle_.empty()) add_fiber();
    next.fiber = idle_.back();
    idle_.pop_back();
  }
  thread = index;
  swapcontext(&scheduler_, &next.fiber->context);
}

void Emulator::suspend(State state) {
  threads_[thread].state = state;
  swapcontext(&threads_[thread].fiber->context, &scheduler_);
}

void Emulator::add_fiber() {
  idle_.push_back(&fibers_.emplace_back(std::make_unique_for_overwrite<std::byte[]>(kStackBytes)));
  getcontext(&idle_.back()->context);
  Fiber& fiber = fibers_.back();
  fiber.context.uc_stack = {.ss_sp = fiber.stack.get(), .ss_size = kStackBytes};
  // Only int arguments can be passed.
  const auto halves = std::bit_cast<std::array<unsigned, 2>>(this);
  makecontext(&fiber.context, reinterpret_cast<void (*)()>(fiber_main), 2, halves[0], halves[1]);
}

/// A fiber goes straight on to the next thread while it can, so a kernel that never waits costs no switches.
void Emulator::fiber_main(unsigned first_half, unsigned second_half) {
  Emulator& self = *std::bit_cast<Emulator*>(std::array{first_half, second_half});
  while (true) {
    self.entry_(&self, self.arguments_);
    Thread& done = self.threads_[self.thread];
    const std::size_t next = self.thread + 1;
    if (next < self.threads_.size() && self.threads_[next].state == State::unstarted) {
      done.state = State::finished;
      self.threads_[++self.thread].fiber = done.fiber;
    } else {
      self.idle_.push_back(done.fiber);
      self.suspend(State::finished);
    }
  }
}

}  // namespace regraft::rocm
