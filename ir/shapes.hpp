// Symbolic dimensions and interned shapes. Equal ids are a proof of equality; different ids prove nothing.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/element_type.hpp"
#include "ir/ids.hpp"
#include "ir/storage.hpp"

namespace regraft::ir {

/// An integer, or an expression over the symbols of one graph's `Shapes`.
class Dim {
 public:
  constexpr Dim() = default;
  constexpr Dim(std::int64_t value) : value_(value) {}  // NOLINT(*-explicit-*): an integer is a dimension

  [[nodiscard]] constexpr bool is_static() const { return expression_ == 0; }
  /// Meaningful when `is_static()`.
  [[nodiscard]] constexpr std::int64_t value() const { return value_; }

  /// Proved equal.
  friend bool operator==(Dim, Dim) = default;

 private:
  friend class Shapes;

  std::int64_t value_ = 0;
  std::uint64_t expression_ = 0;
};

enum class Container : std::uint8_t { tensor, sequence, optional, other };

/// What is known of a value. For a container, `element` and `shape` describe the tensors in it.
struct Type {
  ElementType element = ElementType::unknown;
  Container container = Container::tensor;
  ShapeId shape = ShapeId::none;  ///< `none` stands for "unknown" until a graph gives the value a symbol.
  /// The elements of a small integer tensor, as dimensions, where they are known.
  ShapeId contents = ShapeId::none;

  friend bool operator==(const Type&, const Type&) = default;
};

class Shapes {
 public:
  Shapes();

  /// The dimension that a graph's interface calls `name`.
  Dim symbol(std::string_view name);
  /// The size of one axis of one value. It is the same symbol on every call, so inference reaches a fixed point.
  Dim unknown(OperandId value, std::size_t axis);
  /// The name given to `symbol`, or nothing for any other dimension.
  [[nodiscard]] std::string_view symbol_name(Dim dim) const;

  ShapeId intern(std::span<const Dim> dims);
  ShapeId intern(std::span<const std::int64_t> extents);
  /// The shape of a value whose rank is unknown.
  static constexpr ShapeId unranked(OperandId value) { return ShapeId{kUnranked | index(value)}; }

  static constexpr bool is_ranked(ShapeId shape) { return (index(shape) & kUnranked) == 0; }
  /// Requires a ranked shape. The span lives as long as this table.
  [[nodiscard]] std::span<const Dim> dims(ShapeId shape) const { return shapes_[index(shape)]; }
  /// The sizes, if the shape is ranked and all are static.
  [[nodiscard]] std::optional<std::vector<std::int64_t>> extents(ShapeId shape) const;

  /// NumPy broadcasting, with the unknowns of `result` for what cannot be derived. Nothing if the shapes conflict.
  std::optional<ShapeId> broadcast(ShapeId left, ShapeId right, OperandId result);

  [[nodiscard]] bool proved_different(Dim left, Dim right) const;
  [[nodiscard]] bool proved_different(ShapeId left, ShapeId right) const;

  [[nodiscard]] std::string to_string(Dim dim) const;
  /// As the rule language spells it: `f32[batch, 4]`.
  [[nodiscard]] std::string to_string(const Type& type) const;

 private:
  static constexpr std::uint32_t kUnranked = 1U << 31U;

  Arena arena_;
  std::vector<std::span<const Dim>> shapes_;
  InternTable shape_table_;
  std::vector<std::string_view> symbols_;
  InternTable symbol_table_;
};

}  // namespace regraft::ir
