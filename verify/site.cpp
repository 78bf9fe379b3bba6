#include "verify/site.hpp"

#include <numeric>

namespace regraft::verify {

std::int64_t size_at(const Extents& shape, std::int64_t axis) {
  if (axis < 0) axis += std::ssize(shape);
  return axis >= 0 && axis < std::ssize(shape) ? shape[axis] : 1;
}

std::optional<Extents> ArgumentSite::shape_besides(std::size_t input) const {
  for (std::size_t other = 0; other < op.inputs.size(); ++other) {
    if (other != input && op.inputs[other]) return shape_of(other);
  }
  return std::nullopt;
}

std::optional<Extents> ArgumentSite::given(const std::string& name) const {
  if (const auto found = op.attributes.find(name); found != op.attributes.end()) {
    const auto* value = std::get_if<ir::AttributeValue>(&found->second);
    if (const auto* list = std::get_if<Extents>(value)) return *list;
    if (const auto* one = std::get_if<std::int64_t>(value)) return Extents{*one};
  }
  const Use use = op.input(op.schema->input_position(name).value_or(SIZE_MAX));
  if (!use || !ir::is_integer(instance.nodes[use.node].value.type())) return std::nullopt;
  return instance.nodes[use.node].value.integers();
}

Extents ArgumentSite::draw(std::int64_t count, std::initializer_list<std::int64_t> choices) const {
  Extents list(std::max<std::int64_t>(count, 0));
  for (std::int64_t& element : list) element = random.pick(choices);
  return list;
}

Extents ArgumentSite::permutation(std::int64_t count) const {
  Extents order(count);
  std::iota(order.begin(), order.end(), 0);
  if (!random.one_in(8)) random.shuffle(order);
  return order;
}

Extents ArgumentSite::axes(std::int64_t count, std::int64_t of_rank) const {
  Extents list = permutation(of_rank);
  list.erase(list.begin(), list.end() - std::min(count, of_rank));
  for (std::int64_t& axis : list) axis -= random.one_in(3) ? of_rank : 0;
  return list;
}

Extents ArgumentSite::indices(std::int64_t size) const {
  Extents list(random.pick<std::int64_t>({1, 1, 2, std::min<std::int64_t>(size, 8)}));
  std::iota(list.begin(), list.end(), random.pick({0, 0, 1, -1}));
  if (random.one_in(2)) std::ranges::generate(list, [&] { return random.between(-size, size - 1); });
  return list;
}

Extents ArgumentSite::regrouped() const {
  Extents sizes = shape;
  if (random.one_in(3)) sizes.insert(sizes.begin() + random.between(0, rank()), 1);
  if (random.one_in(3)) random.shuffle(sizes);
  if (sizes.size() > 1 && random.one_in(2)) {
    const auto merged = sizes.begin() + random.between(1, std::ssize(sizes) - 1);
    *(merged - 1) *= *merged;
    sizes.erase(merged);
  }
  if (!sizes.empty() && random.one_in(3)) random.pick(sizes) = -1;
  if (!sizes.empty() && random.one_in(4)) random.pick(sizes) = 0;
  return sizes;
}

Extents ArgumentSite::broadened() const {
  Extents sizes = shape;
  if (random.one_in(3)) sizes.insert(sizes.begin(), 1);
  for (std::int64_t& size : sizes) size = random.one_in(3) ? (size == 1 ? 2 : 1) : size;
  return sizes;
}

Extents ArgumentSite::list_of(ir::Meaning meaning) const {
  // One for each axis, or for each but the batch and the channels, or for both ends of those.
  const auto length = random.pick<std::int64_t>({1, 2, rank(), rank(), rank() - 2, 2 * rank(), 2 * (rank() - 2)});
  switch (meaning) {
    case ir::Meaning::axes:
      return axes(random.one_in(2) ? 1 : random.between(1, rank()), rank() + random.pick({0, 0, 0, 1}));
    case ir::Meaning::permutation: return permutation(rank());
    case ir::Meaning::indices: return indices(size_at(shape, random.between(0, rank() - 1)));
    case ir::Meaning::shape: return random.one_in(3) ? broadened() : regrouped();
    case ir::Meaning::offsets: return draw(length, {0, 0, 0, 1, 1, 2, 3, -1});
    default: return draw(length, {1, 1, 1, 2, 2, 3});
  }
}

}  // namespace regraft::verify
