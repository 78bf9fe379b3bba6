#include "backends/rocm/samples.hpp"

#include <algorithm>
#include <cstring>
#include <random>

namespace regraft::rocm {
namespace {

/// A short run of samples, repeated.
ir::Tensor noise(ir::ElementType type, const ir::Extents& shape) {
  std::mt19937 random(0);  // NOLINT(bugprone-random-generator-seed): timings should repeat
  std::normal_distribution<double> normal;
  std::vector<double> samples(65521);
  if (is_float(type)) std::ranges::generate(samples, [&] { return normal(random); });
  const ir::Tensor run = ir::Tensor::from_numbers(type, {std::ssize(samples)}, samples);
  std::vector<std::byte> bytes(ir::byte_count(type, ir::element_count(shape)));
  for (std::size_t at = 0; at < bytes.size(); at += run.bytes().size()) {
    std::memcpy(&bytes[at], run.bytes().data(), std::min(run.bytes().size(), bytes.size() - at));
  }
  return {type, shape, std::move(bytes)};
}

}  // namespace

void invent_inputs(std::span<const Binding> declared, Inputs& inputs) {
  for (const Binding& input : declared) {
    if (!input.has_default && !inputs.contains(input.name)) inputs.emplace(input.name, noise(input.type, input.shape));
  }
}

}  // namespace regraft::rocm
