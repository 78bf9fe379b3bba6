#include <regraft/ir/storage.hpp>

#include <sys/mman.h>

#include <bit>
#include <new>
#include <utility>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace regraft::ir {
namespace {

constexpr std::size_t kHugePage = std::size_t{2} << 20U;

std::align_val_t alignment_for(std::size_t bytes) {
  return std::align_val_t{bytes >= kHugePage ? kHugePage : alignof(std::max_align_t)};
}

}  // namespace

void* allocate_large(std::size_t bytes) {
  void* memory = ::operator new(bytes, alignment_for(bytes));
#ifdef MADV_HUGEPAGE
  if (bytes >= kHugePage) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

void free_large(void* memory, std::size_t bytes) noexcept { ::operator delete(memory, alignment_for(bytes)); }

void Arena::grow(std::size_t bytes) {
  constexpr std::size_t kSmallestBlock = 1024;
  const std::size_t doubled = blocks_.empty() ? kSmallestBlock : 2 * blocks_.back().size();
  blocks_.emplace_back(std::max(bytes, std::min(doubled, kHugePage)));
  used_ = 0;
}

std::uint64_t hash_bytes(std::span<const std::byte> bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

void InternTable::insert(std::uint64_t hash, std::uint32_t index) {
  reserve(++size_);
  place({static_cast<std::uint32_t>(hash), index});
}

void InternTable::reserve(std::size_t count) {
  if (2 * count <= slots_.size()) return;
  for (const Slot slot : std::exchange(slots_, LargeVector<Slot>(std::bit_ceil(2 * count)))) {
    if (slot.index != kAbsent) place(slot);
  }
}

void InternTable::place(Slot slot) {
  std::size_t at = slot.key & mask();
  while (slots_[at].index != kAbsent) at = (at + 1) & mask();
  slots_[at] = slot;
}

}  // namespace regraft::ir
