// Types and interned shapes. Equal ids are a proof of equality; different ids prove nothing.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <regraft/ir/dimensions.hpp>
#include <regraft/ir/element_type.hpp>
#include <regraft/ir/ids.hpp>
#include <regraft/ir/storage.hpp>

namespace regraft::ir {

enum class Container : std::uint8_t { tensor, sequence, optional, other };

/// What is known of a value. For a container, `element` and `shape` describe the tensors in it.
struct Type {
  ElementType element = ElementType::unknown;
  Container container = Container::tensor;
  ShapeId shape = ShapeId::none;  ///< `none` stands for "unknown" until a graph gives the value a symbol.
  /// The elements of a small integer or bool tensor of static shape, in row-major order, if any is known.
  ShapeId contents = ShapeId::none;

  friend bool operator==(const Type&, const Type&) = default;
};

/// The most elements that `Type::contents` follows.
inline constexpr std::int64_t kMostContents = 64;

class Shapes : public Dimensions {
 public:
  Shapes();

  ShapeId intern(std::span<const Dim> dims);
  ShapeId intern(std::span<const std::int64_t> extents);
  /// The shape of a value whose rank is unknown.
  static constexpr ShapeId unranked(OperandId value) { return ShapeId{kUnranked | index(value)}; }

  static constexpr bool is_ranked(ShapeId shape) { return (index(shape) & kUnranked) == 0; }
  /// Requires a ranked shape. The span lives as long as this table.
  [[nodiscard]] std::span<const Dim> dims(ShapeId shape) const { return shapes_[index(shape)]; }
  /// The sizes, if the shape is ranked and all are static.
  [[nodiscard]] std::optional<std::vector<std::int64_t>> extents(ShapeId shape) const;

  using Dimensions::broadcast;
  /// NumPy broadcasting. Nothing if the shapes conflict, and the unranked shape of `result` if a rank is unknown.
  std::optional<ShapeId> broadcast(ShapeId left, ShapeId right, OperandId result);

  using Dimensions::proved_different;
  [[nodiscard]] bool proved_different(ShapeId left, ShapeId right) const;

  /// A loop that never runs stacks nothing, and runtimes then give that result a 0 for each size that is not static.
  /// Under this, it has the sizes that an iteration would have given.
  void keep_sizes_of_empty_stacks() { keeps_sizes_of_empty_stacks_ = true; }
  [[nodiscard]] bool keeps_sizes_of_empty_stacks() const { return keeps_sizes_of_empty_stacks_; }

  using Dimensions::to_string;
  /// As the rule language spells it: `f32[batch, 4]`.
  [[nodiscard]] std::string to_string(const Type& type) const;

 private:
  static constexpr std::uint32_t kUnranked = 1U << 31U;

  Arena dims_;
  std::vector<std::span<const Dim>> shapes_;
  InternTable shape_table_;
  bool keeps_sizes_of_empty_stacks_ = false;
};

}  // namespace regraft::ir
