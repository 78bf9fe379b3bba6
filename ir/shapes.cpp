#include "ir/shapes.hpp"

#include <fmt/ranges.h>

namespace regraft::ir {
namespace {

constexpr std::uint64_t kUnknownBit = std::uint64_t{1} << 63U;

}  // namespace

Shapes::Shapes() { intern(std::span<const Dim>{}); }

Dim Shapes::symbol(std::string_view name) {
  const std::uint64_t hash = hash_bytes(std::as_bytes(std::span(name)));
  std::uint32_t found = symbol_table_.find(hash, [&](std::uint32_t other) { return symbols_[other] == name; });
  if (found == InternTable::kAbsent) {
    found = symbols_.size();
    symbol_table_.insert(hash, found);
    symbols_.push_back(arena_.copy(name));
  }
  Dim dim;
  dim.expression_ = found + 1;
  return dim;
}

Dim Shapes::unknown(OperandId value, std::size_t axis) {
  Dim dim;
  dim.expression_ = kUnknownBit | axis << 32U | index(value);
  return dim;
}

std::string_view Shapes::symbol_name(Dim dim) const {
  return dim.is_static() || (dim.expression_ & kUnknownBit) != 0 ? "" : symbols_[dim.expression_ - 1];
}

ShapeId Shapes::intern(std::span<const Dim> dims) {
  const std::uint64_t hash = hash_bytes(std::as_bytes(dims));
  std::uint32_t found =
      shape_table_.find(hash, [&](std::uint32_t other) { return std::ranges::equal(shapes_[other], dims); });
  if (found == InternTable::kAbsent) {
    found = shapes_.size();
    shape_table_.insert(hash, found);
    shapes_.push_back(arena_.copy(dims));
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
  std::vector<Dim> merged(dims(left).begin(), dims(left).end());
  std::size_t axis = merged.size() - dims(right).size();
  for (const Dim other : dims(right)) {
    Dim& dim = merged[axis];
    if (dim != other && other != 1) {
      if (dim != 1 && dim.is_static() && other.is_static()) return std::nullopt;
      if (dim == 1 || other.is_static()) {
        dim = other;
      } else if (!dim.is_static()) {
        dim = unknown(result, axis);
      }
    }
    ++axis;
  }
  return intern(merged);
}

bool Shapes::proved_different(Dim left, Dim right) const {
  return left.is_static() && right.is_static() && left != right;
}

bool Shapes::proved_different(ShapeId left, ShapeId right) const {
  if (left == right || !is_ranked(left) || !is_ranked(right)) return false;
  return !std::ranges::equal(dims(left), dims(right), [&](Dim a, Dim b) { return !proved_different(a, b); });
}

std::string Shapes::to_string(Dim dim) const {
  if (dim.is_static()) return std::to_string(dim.value());
  return std::string(symbol_name(dim).empty() ? "_" : symbol_name(dim));
}

std::string Shapes::to_string(const Type& type) const {
  if (!is_ranked(type.shape)) return std::string(name(type.element));
  std::vector<std::string> sizes;
  for (const Dim dim : dims(type.shape)) sizes.push_back(to_string(dim));
  return fmt::format("{}[{}]", name(type.element), fmt::join(sizes, ", "));
}

}  // namespace regraft::ir
