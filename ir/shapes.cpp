#include <regraft/ir/shapes.hpp>

#include <fmt/ranges.h>

namespace regraft::ir {

Shapes::Shapes() { intern(std::span<const Dim>{}); }

ShapeId Shapes::intern(std::span<const Dim> dims) {
  const std::uint64_t hash = hash_bytes(std::as_bytes(dims));
  std::uint32_t found =
      shape_table_.find(hash, [&](std::uint32_t other) { return std::ranges::equal(shapes_[other], dims); });
  if (found == InternTable::kAbsent) {
    found = shapes_.size();
    shape_table_.insert(hash, found);
    shapes_.push_back(dims_.copy(dims));
  }
  return ShapeId{found};
}

ShapeId Shapes::intern(std::span<const std::int64_t> extents) {
  return intern(std::vector<Dim>(extents.begin(), extents.end()));
}

std::optional<std::vector<std::int64_t>> Shapes::extents(ShapeId shape) const {
  if (!is_ranked(shape)) return std::nullopt;
  std::vector<std::int64_t> sizes;
  for (const Dim dim : dims(shape)) {
    if (!dim.is_static()) return std::nullopt;
    sizes.push_back(dim.value());
  }
  return sizes;
}

std::optional<ShapeId> Shapes::broadcast(ShapeId left, ShapeId right, OperandId result) {
  if (left == right || right == ShapeId::scalar) return left;
  if (left == ShapeId::scalar) return right;
  if (!is_ranked(left) || !is_ranked(right)) return unranked(result);
  if (dims(left).size() < dims(right).size()) std::swap(left, right);
  const std::span<const Dim> wide = dims(left);
  std::vector<Dim> merged;  // Empty for as long as the result is `left`.
  std::size_t axis = wide.size() - dims(right).size();
  for (const Dim other : dims(right)) {
    const std::optional<Dim> dim = broadcast(wide[axis], other);
    if (!dim) return std::nullopt;
    if (*dim != wide[axis]) {
      if (merged.empty()) merged.assign(wide.begin(), wide.end());
      merged[axis] = *dim;
    }
    ++axis;
  }
  return merged.empty() ? left : intern(merged);
}

bool Shapes::proved_different(ShapeId left, ShapeId right) const {
  if (left == right || !is_ranked(left) || !is_ranked(right)) return false;
  return !std::ranges::equal(dims(left), dims(right), [&](Dim a, Dim b) { return !proved_different(a, b); });
}

std::string Shapes::to_string(const Type& type) const {
  if (!is_ranked(type.shape)) return std::string(name(type.element));
  std::vector<std::string> sizes;
  for (const Dim dim : dims(type.shape)) sizes.push_back(to_string(dim));
  return fmt::format("{}[{}]", name(type.element), fmt::join(sizes, ", "));
}

}  // namespace regraft::ir
