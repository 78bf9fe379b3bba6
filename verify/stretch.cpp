#include "verify/stretch.hpp"

#include "verify/mutator.hpp"
#include "verify/nudge.hpp"

namespace regraft::verify {

Stretch::Stretch(Instance start, Random& random) : instance_(std::move(start)), random_(&random) {
  const std::vector<Size> sizes = sizes_before({}, INT32_MAX);
  if (sizes.empty()) throw Error("there is no size to change");
  const Size first = random.pick(sizes);
  from_ = value_of(first);
  to_ = random.pick<std::int64_t>({2 * from_, 2 * from_, from_ + 1, value_of(random.pick(sizes)), 1});
  if (to_ == from_) to_ *= 2;
  scale_alike(first, sizes);
}

Stretch Stretch::followed_at(std::size_t node) const {
  std::vector<Size> sizes = sizes_before(node, random_->pick({1, 2, INT32_MAX, INT32_MAX}));
  if (sizes.empty()) sizes = sizes_before({}, INT32_MAX);
  if (sizes.empty()) throw Error("every size has been changed");
  Size model = random_->pick(sizes);
  for (int attempt = 0; attempt < 2 && value_of(model) != from_; ++attempt) model = random_->pick(sizes);
  Stretch next = *this;
  next.scale_alike(model, sizes);
  return next;
}

std::vector<Stretch::Size> Stretch::sizes_before(std::optional<std::size_t> node, int depth) const {
  const Part part(instance_, node, depth);
  std::vector<Size> sizes;
  for (const std::size_t at : part.leaves) {
    const Tensor& value = instance_.nodes[at].value;
    const bool holds_sizes = std::ranges::count(part.structures, at) > 0 && value.size() <= 8;
    for (Size size{at, 0, holds_sizes}; size.position < (holds_sizes ? value.size() : value.shape().size());
         ++size.position) {
      const std::int64_t old = value_of(size);
      if (old > 0 && old < kMostElements && old * to_ % from_ == 0 && !changed_.contains(size)) sizes.push_back(size);
    }
  }
  return sizes;
}

std::int64_t Stretch::value_of(Size size) const {
  const Tensor& value = instance_.nodes[size.node].value;
  return size.is_entry ? value.integer(static_cast<std::int64_t>(size.position)) : value.shape()[size.position];
}

void Stretch::scale(Size size) {
  Tensor& value = instance_.nodes[size.node].value;
  Extents list = size.is_entry ? value.integers() : value.shape();
  list[size.position] = list[size.position] * to_ / from_;
  value = size.is_entry ? Tensor::from_integers(value.type(), value.shape(), list) : refit(value, list);
  changed_.insert(size);
}

void Stretch::scale_alike(Size model, std::span<const Size> sizes) {
  const auto from_back = [&](Size size) {
    const Tensor& value = instance_.nodes[size.node].value;
    return (size.is_entry ? value.size() : value.shape().size()) - size.position;
  };
  const std::int64_t old = value_of(model);
  const std::size_t likeness = random_->below(5);
  for (const Size size : sizes) {
    const std::array is_alike{false, false, size.position == model.position, from_back(size) == from_back(model),
                              old > 1};
    // A short list more likely holds axes than sizes.
    const bool is_apt = !size.is_entry || instance_.nodes[size.node].value.size() > 1;
    if (size == model || (is_apt && is_alike.at(likeness) && value_of(size) == old)) scale(size);
  }
}

}  // namespace regraft::verify
