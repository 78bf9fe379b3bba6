// Elements of fewer than 8 bits, which follow each other low bits first. One of 6 bits may lie in two bytes.
#pragma once

#include <cstddef>

namespace regraft::ir {

inline std::byte read_packed(const std::byte* bytes, std::size_t at, unsigned bits) {
  const std::byte* first = bytes + (at * bits / 8);
  const unsigned shift = at * bits % 8;
  const std::byte rest = shift + bits > 8 ? first[1] << (8 - shift) : std::byte{};
  return ((*first >> shift) | rest) & static_cast<std::byte>((1U << bits) - 1);
}

/// The element's bits must still be 0.
inline void write_packed(std::byte* bytes, std::size_t at, unsigned bits, std::byte element) {
  std::byte* first = bytes + (at * bits / 8);
  const unsigned shift = at * bits % 8;
  element &= static_cast<std::byte>((1U << bits) - 1);
  *first |= element << shift;
  if (shift + bits > 8) first[1] |= element >> (8 - shift);
}

}  // namespace regraft::ir
