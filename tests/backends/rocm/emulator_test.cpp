#include "backends/rocm/runtime/emulator.hpp"

#include <algorithm>
#include <array>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers.hpp>

namespace regraft::rocm {
namespace {

constexpr int kThreads = 128;
using Cells = std::array<int, kThreads>;

Cells run(int wavefront, HostEntry kernel) {
  Cells shared{};
  Cells results{};
  const std::array<void*, 2> arguments{shared.data(), results.data()};
  Emulator(wavefront).run(kernel, arguments.data(), 1, kThreads);
  return results;
}

template <bool kWaits>
void reverse(HostThread* self, void* const* arguments) {
  auto* shared = static_cast<int*>(arguments[0]);
  shared[self->thread] = self->thread;
  if (kWaits) self->barrier(self);
  static_cast<int*>(arguments[1])[self->thread] = shared[kThreads - 1 - self->thread];
}

TEST_CASE("a barrier orders the threads of a block, and leaving it out shows") {
  const int wavefront = GENERATE(32, 64);
  CHECK(run(wavefront, reverse<true>)[0] == kThreads - 1);
  CHECK(run(wavefront, reverse<false>)[0] == 0);
}

TEST_CASE("shuffles reach across one wavefront") {
  const int wavefront = GENERATE(32, 64);
  const Cells counts = run(wavefront, [](HostThread* self, void* const* arguments) {
    unsigned count = 1;
    for (int mask = 1; mask < self->wavefront_size; mask *= 2) count += self->shuffle_xor(self, count, mask);
    static_cast<unsigned*>(arguments[1])[self->thread] = count;
  });
  CHECK(std::ranges::count(counts, wavefront) == kThreads);
}

TEST_CASE("a kernel that would hang or assumes a wavefront's size is stopped") {
  const HostEntry half_wait = [](HostThread* self, void* const*) {
    if (self->thread < 32) self->barrier(self);
  };
  CHECK_THROWS_WITH(run(32, half_wait), "only some wavefronts of a block reached a barrier");
  CHECK_THROWS_WITH(run(64, half_wait), "a wavefront diverged");
  CHECK_THROWS_WITH(run(32, [](HostThread* self, void* const*) { self->shuffle_xor(self, 0, 32); }),
                    "a shuffle reached outside its wavefront");
}

}  // namespace
}  // namespace regraft::rocm
