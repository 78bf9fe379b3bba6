#include "verify/nudge.hpp"

#include <cmath>

#include "ir/evaluation/elements.hpp"

namespace regraft::verify {

Tensor refit(const Tensor& tensor, const Extents& shape) {
  const std::int64_t count = ir::element_count(shape);
  if (count > kMostElements || ir::info(tensor.type()).precision == 0) throw Error("this tensor cannot be resized");
  const auto cycle = [&](auto element) {
    std::vector<decltype(element(0))> elements(count, 1);
    for (std::int64_t at = 0; at < count && tensor.size() > 0; ++at) elements[at] = element(at % tensor.size());
    return elements;
  };
  if (ir::is_float(tensor.type()))
    return Tensor::from_numbers(tensor.type(), shape, cycle([&](std::int64_t at) { return tensor.number(at); }));
  return Tensor::from_integers(tensor.type(), shape, cycle([&](std::int64_t at) { return tensor.integer(at); }));
}

Extents nudged(Extents list, Random& random) {
  if (list.empty()) return {random.between(-1, 1)};
  const auto at = list.begin() + random.between(0, std::ssize(list) - 1);
  const std::int64_t near = std::clamp<std::int64_t>(*at, -kMostElements, kMostElements);
  switch (random.below(10)) {
    case 0: random.shuffle(list); break;
    case 1: list.erase(at); break;
    case 2: list.insert(at, random.between(-1, 2)); break;
    case 3: *at = near + (random.between(1, 4) * (near < 0 ? 1 : -1)); break;
    case 4: *at = random.between(-1, 1); break;
    case 5: std::ranges::fill(list, random.between(-1, 2)); break;
    case 6:
      *at = near - 1;
      if (std::int64_t& other = random.pick(list); other < kMostElements) ++other;
      break;
    default: *at = near + random.pick({-1, 1});
  }
  return list;
}

Tensor nudged_structure(const Tensor& tensor, Random& random) {
  const Extents list = nudged(tensor.integers(), random);
  Extents shape = std::ssize(list) == tensor.size() ? tensor.shape() : Extents{std::ssize(list)};
  if (random.one_in(8)) shape = list.size() == 1 && shape.size() == 1 ? Extents{} : Extents{1, std::ssize(list)};
  return Tensor::from_integers(tensor.type(), shape, list);
}

Tensor with_some_of(const Tensor& tensor, std::span<const double> numbers, Random& random) {
  const ir::ElementInfo& type = ir::info(tensor.type());
  if (type.precision == 0) return tensor;
  const eval::Elements<double> old(tensor);
  std::vector<double> elements(old.begin(), old.end());
  for (double& element : elements) {
    const double n = random.pick(numbers);
    const double step = ir::is_float(tensor.type()) ? n * std::ldexp(1, 1 - type.precision) : 1;
    if (random.one_in(2)) element = random.pick({n, n, n, -n, n + step, n - step});
  }
  return Tensor::from_numbers(tensor.type(), tensor.shape(), elements);
}

Tensor nudged_data(const Tensor& tensor, Proposer& proposer) {
  Random& random = proposer.random;
  const eval::Elements<double> old(tensor);
  std::vector<double> elements(old.begin(), old.end());
  if (elements.empty()) return tensor;
  double& element = random.pick(elements);
  const double other = proposer.number();
  element = random.pick({-element, element + 1, element - 1, element * 1.001, element * (1 + (random.uniform() / 64)),
                         element * (1 + (random.uniform() / 2)), other});
  return Tensor::from_numbers(tensor.type(), tensor.shape(), elements);
}

}  // namespace regraft::verify
