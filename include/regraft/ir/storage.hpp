// The containers behind a graph: large arrays, an arena, and a table that interns by hash.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace regraft::ir {

void* allocate_large(std::size_t bytes);
void free_large(void* memory, std::size_t bytes) noexcept;

/// Asks for huge pages: on a graph of a million operators, page faults and TLB misses otherwise outweigh matching.
template <class T>
struct LargeAllocator {
  using value_type = T;
  LargeAllocator() = default;
  template <class U>
  explicit LargeAllocator(const LargeAllocator<U>& /*other*/) {}
  T* allocate(std::size_t count) { return static_cast<T*>(allocate_large(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t count) noexcept { free_large(static_cast<void*>(memory), count * sizeof(T)); }
  friend bool operator==(LargeAllocator, LargeAllocator) = default;
};

/// An array with an element for each operator, operand or use.
template <class T>
using LargeVector = std::vector<T, LargeAllocator<T>>;

/// Storage for trivially destructible values that never move and are all released at once.
class Arena {
 public:
  template <class T>
  std::span<T> make(std::size_t count) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= kAlignment);
    T* first = static_cast<T*>(allocate(count * sizeof(T)));
    std::uninitialized_default_construct_n(first, count);
    return {first, count};
  }

  template <class T>
  std::span<const T> copy(std::span<const T> values) {
    const std::span<T> result = make<T>(values.size());
    std::ranges::copy(values, result.begin());
    return result;
  }

  std::string_view copy(std::string_view text) { return {copy(std::span(text)).data(), text.size()}; }

  /// Releases every value, and keeps the newest block for those to come.
  void clear() {
    if (blocks_.size() > 1) blocks_.erase(blocks_.begin(), blocks_.end() - 1);
    used_ = 0;
  }

 private:
  static constexpr std::size_t kAlignment = 8;

  void* allocate(std::size_t bytes) {
    bytes = (bytes + kAlignment - 1) & ~(kAlignment - 1);
    if (blocks_.empty() || used_ + bytes > blocks_.back().size()) grow(bytes);
    used_ += bytes;
    return blocks_.back().data() + used_ - bytes;
  }
  void grow(std::size_t bytes);

  std::vector<std::vector<std::byte>> blocks_;
  std::size_t used_ = 0;
};

std::uint64_t hash_bytes(std::span<const std::byte> bytes, std::uint64_t seed = 0);

constexpr std::uint64_t hash_mix(std::uint64_t hash, std::uint64_t value) {
  const std::uint64_t product = (hash ^ value) * 0x9e3779b97f4a7c15U;
  return product ^ (product >> 32U);
}

/// Finds the index of a value that its owner stores elsewhere.
class InternTable {
 public:
  static constexpr std::uint32_t kAbsent = UINT32_MAX;

  /// The first index stored under `hash` that `equal` accepts, or `kAbsent`.
  template <class Equal>
  [[nodiscard]] std::uint32_t find(std::uint64_t hash, Equal equal) const {
    const auto key = static_cast<std::uint32_t>(hash);
    for (std::size_t at = key & mask(); slots_[at].index != kAbsent; at = (at + 1) & mask()) {
      if (slots_[at].key == key && equal(slots_[at].index)) return slots_[at].index;
    }
    return kAbsent;
  }

  /// Starts to load what a `find` of this hash will read.
  void prefetch(std::uint64_t hash) const { __builtin_prefetch(&slots_[static_cast<std::uint32_t>(hash) & mask()]); }

  void insert(std::uint64_t hash, std::uint32_t index);
  void reserve(std::size_t count);

 private:
  struct Slot {
    std::uint32_t key = 0;
    std::uint32_t index = kAbsent;
  };

  [[nodiscard]] std::size_t mask() const { return slots_.size() - 1; }
  void place(Slot slot);

  LargeVector<Slot> slots_ = LargeVector<Slot>(16);
  std::size_t size_ = 0;
};

}  // namespace regraft::ir
