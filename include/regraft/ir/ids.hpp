// The 32-bit names of everything that a graph holds. An id is never reused once it is part of a graph.
#pragma once

#include <cstdint>
#include <type_traits>

namespace regraft::ir {

enum class OperatorId : std::uint32_t { none = UINT32_MAX };
enum class OperandId : std::uint32_t { none = UINT32_MAX };
enum class RegionId : std::uint32_t { root = 0, none = UINT32_MAX };

// These are interned: equal ids mean equal contents, and the reverse.
enum class TensorId : std::uint32_t { none = UINT32_MAX };
enum class AttributesId : std::uint32_t { empty = 0 };
enum class ShapeId : std::uint32_t { scalar = 0, none = UINT32_MAX };

/// An operator type. Inputs, a region's outputs and constants are operators too, so every value has one producer and
/// every use one reader.
enum class KindId : std::uint32_t { input, output, constant, none = UINT32_MAX };

enum class NameId : std::uint32_t { empty = 0 };

template <class Id>
  requires std::is_enum_v<Id>
constexpr std::uint32_t index(Id id) {
  return static_cast<std::uint32_t>(id);
}

}  // namespace regraft::ir
