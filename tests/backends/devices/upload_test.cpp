#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cstdlib>
#include <random>

#include "support/shared_library.hpp"
#include <regraft/backends/rocm/device.hpp>

namespace regraft::rocm {
namespace {

TEST_CASE("uploads of any size arrive whole, through pinned memory") {
  SharedLibrary::resident(REGRAFT_FAKES "/libhsa-runtime64.so.1");
  SharedLibrary::resident(REGRAFT_FAKES "/libamdhip64.so.6");
  setenv("FAKE_GPUS", "gfx942", 1);
  const std::unique_ptr<Device> device = open_gpu(Platform::hip);
  REQUIRE(device->name() == "Fake GPU 0");

  constexpr std::size_t kMegabyte = 1U << 20U;
  std::vector<std::uint64_t> words(17 * kMegabyte / sizeof(std::uint64_t));
  std::ranges::generate(words, std::mt19937_64(1));
  for (const std::size_t size : {0UL, 1UL, 4 * kMegabyte, (4 * kMegabyte) + 1, (17 * kMegabyte) - 3}) {
    const std::span<const std::byte> sent = std::as_bytes(std::span(words)).last(size);
    const std::shared_ptr<void> memory = device->allocate(size);
    device->upload(memory.get(), sent);
    std::vector<std::byte> received(size);
    device->download(received, memory.get());
    CAPTURE(size);
    CHECK(std::ranges::equal(received, sent));
  }
}

}  // namespace
}  // namespace regraft::rocm
