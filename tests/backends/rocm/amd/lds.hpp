// A block's local data share, which notices races between its waves.
//
// Nothing orders two waves but a barrier. So each byte remembers which waves have read it and which have written it
// since the last one, and an access fails if its outcome would depend on which wave came first. If wave 0 reads a
// tile and wave 1 then overwrites it with no barrier between, the write fails, although this order gave the intended
// result. Waves that all store the same value do not race.
#pragma once

#include <span>
#include <vector>

#include "tests/backends/rocm/amd/target.hpp"

namespace regraft::amd {

class Lds {
 public:
  explicit Lds(u32 size) : bytes_(size), written_(size), readers_(size), writers_(size) {}

  /// For the next block, which must write what it reads.
  void forget();
  void pass_barrier();

  /// These throw on a race, on a byte outside the LDS, and on reading one that the block has not written.
  void read(int wave, u32 address, std::span<u8> bytes);
  void write(int wave, u32 address, std::span<const u8> bytes);

 private:
  void require_inside(const char* verb, u64 address, u64 size) const;

  std::vector<u8> bytes_;
  std::vector<u8> written_;
  std::vector<u32> readers_;  ///< A bit for each wave.
  std::vector<u32> writers_;
};

/// The cycles that an access of `size` bytes at each active lane's address loses.
u64 bank_conflicts(const Target& target, std::span<const u32> addresses, u64 active, u32 size, bool is_read);

}  // namespace regraft::amd
