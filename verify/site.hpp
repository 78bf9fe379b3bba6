// An operator for which an argument is wanted, and likely lists of integers by what they mean.
#pragma once

#include "verify/instance.hpp"

namespace regraft::verify {

struct ArgumentSite {
  ArgumentSite(const Instance& whole, const Node& node, Random& source)
      : instance(whole), op(node), random(source), shape(whole.layout(node.input(0)).shape) {}

  [[nodiscard]] std::int64_t rank() const { return std::ssize(shape); }
  [[nodiscard]] Extents shape_of(std::size_t input) const { return instance.layout(op.input(input)).shape; }
  /// That of the first input that it has already, but for this one.
  [[nodiscard]] std::optional<Extents> shape_besides(std::size_t input) const;
  /// An argument that it has already, whether as an attribute or as an input.
  [[nodiscard]] std::optional<Extents> given(const std::string& name) const;

  [[nodiscard]] Extents draw(std::int64_t count, std::initializer_list<std::int64_t> choices) const;
  [[nodiscard]] Extents permutation(std::int64_t count) const;
  /// Different ones, some of them counted from the back.
  [[nodiscard]] Extents axes(std::int64_t count, std::int64_t of_rank) const;
  /// Positions along an axis of this size, often adjacent.
  [[nodiscard]] Extents indices(std::int64_t size) const;
  /// A shape with the elements of the first input, in which a size may be left open as -1 or 0.
  [[nodiscard]] Extents regrouped() const;
  /// A shape that broadcasts with that of the first input.
  [[nodiscard]] Extents broadened() const;
  [[nodiscard]] Extents list_of(ir::Meaning meaning) const;

  const Instance& instance;
  const Node& op;
  Random& random;
  Extents shape;  ///< Of the first input.
};

/// 1 if there is no such axis. A negative one counts from the back.
std::int64_t size_at(const Extents& shape, std::int64_t axis);

}  // namespace regraft::verify
