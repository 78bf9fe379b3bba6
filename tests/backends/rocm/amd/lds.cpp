#include "tests/backends/rocm/amd/lds.hpp"

#include <algorithm>

#include <regraft/support/error.hpp>

namespace regraft::amd {
namespace {

[[noreturn]] void report_race(const char* verb, u32 byte, u32 others, const char* their_verb) {
  throw Error("a barrier is missing: it {} byte {} of the LDS, which wave {} has {} since the last one", verb, byte,
              std::countr_zero(others), their_verb);
}

}  // namespace

void Lds::forget() { std::ranges::fill(written_, 0); }

void Lds::pass_barrier() {
  std::ranges::fill(readers_, 0);
  std::ranges::fill(writers_, 0);
}

void Lds::require_inside(const char* verb, u64 address, u64 size) const {
  if (address + size > bytes_.size())
    throw Error("it {} {} bytes at offset {}, outside the {} bytes of the LDS", verb, size, address, bytes_.size());
}

void Lds::read(int wave, u32 address, std::span<u8> bytes) {
  require_inside("reads", address, bytes.size());
  const u32 self = 1U << wave;
  for (u32 at = address; u8& byte : bytes) {
    if (written_[at] == 0)
      throw Error("it reads byte {} of the LDS, which nothing has written, or not before a barrier", at);
    if (writers_[at] != 0 && (writers_[at] & self) == 0) report_race("reads", at, writers_[at], "written");
    readers_[at] |= self;
    byte = bytes_[at++];
  }
}

void Lds::write(int wave, u32 address, std::span<const u8> bytes) {
  require_inside("writes", address, bytes.size());
  const u32 self = 1U << wave;
  for (u32 at = address; const u8 byte : bytes) {
    if (writers_[at] == 0 || bytes_[at] != byte) {
      if (const u32 others = readers_[at] & ~self; others != 0) report_race("writes", at, others, "read");
      if (const u32 others = writers_[at] & ~self; others != 0) report_race("writes", at, others, "written");
    }
    writers_[at] |= self;
    written_[at] = 1;
    bytes_[at++] = byte;
  }
}

// There are 32 banks of 4 bytes, so an access is served in phases of as many lanes as ask for 128 bytes. A phase takes
// as many cycles as its busiest bank has different words to serve. Phases are of consecutive lanes, but for CDNA's
// reads of 16 bytes, where lanes 0-3 go with 20-23, 4-7 with 16-19, 8-11 with 28-31, and 12-15 with 24-27.
u64 bank_conflicts(const Target& target, std::span<const u32> addresses, u64 active, u32 size, bool is_read) {
  constexpr u32 kBanks = 32;
  const u32 words = (size + 3) / 4;
  const u32 together = kBanks / std::bit_ceil(words);
  const bool is_interleaved = is_read && words > 2 && target.family == Family::cdna;
  u64 lost = 0;
  for (u32 first = 0; first < addresses.size(); first += together) {
    std::array<std::array<u32, kBanks>, kBanks> served;
    std::array<u8, kBanks> cycles{};
    for (u32 slot = first; slot < first + together; ++slot) {
      const u32 interleaved = (slot & 0x23U) | ((slot >> 1U & 0xCU) ^ ((slot & 4U) != 0 ? 0x14U : 0));
      const u32 lane = is_interleaved ? interleaved : slot;
      if ((active >> lane & 1U) == 0) continue;
      for (u32 word = addresses[lane] / 4; word < (addresses[lane] / 4) + words; ++word) {
        u32* bank = served[word % kBanks].data();
        u8& count = cycles[word % kBanks];
        if (std::find(bank, bank + count, word) == bank + count) bank[count++] = word;
      }
    }
    lost += std::max<u8>(std::ranges::max(cycles), 1) - 1;
  }
  return lost;
}

}  // namespace regraft::amd
