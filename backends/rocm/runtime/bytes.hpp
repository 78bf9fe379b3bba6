// Bytes as text and back, and the digest that names and guards them on disk.
#pragma once

#include <fmt/format.h>

#include <span>
#include <string>
#include <string_view>

#include <regraft/ir/storage.hpp>

namespace regraft::rocm {

inline std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline std::span<const std::byte> as_bytes(std::string_view text) { return std::as_bytes(std::span(text)); }

/// 128 bits, in hexadecimal.
inline std::string digest(std::string_view bytes) {
  return fmt::format("{:016x}{:016x}", ir::hash_bytes(as_bytes(bytes), 1), ir::hash_bytes(as_bytes(bytes), 2));
}

}  // namespace regraft::rocm
