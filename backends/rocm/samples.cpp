#include "backends/rocm/samples.hpp"

#include <algorithm>
#include <cstring>
#include <random>

#include <regraft/support/error.hpp>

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

void invent_inputs(const Program& program, Inputs& inputs, std::map<std::string, std::int64_t, std::less<>> sizes) {
  const auto name_of = [&](Number size) {
    return std::ranges::find(program.dimensions, size, &Dimension::variable)->name;
  };
  for (const Binding& input : program.inputs) {
    const auto given = inputs.find(input.name);
    if (given == inputs.end() || given->second.shape().size() != input.shape.size()) continue;
    for (std::size_t axis = 0; axis < input.shape.size(); ++axis) {
      if (input.shape[axis].is_entry) sizes.try_emplace(name_of(input.shape[axis]), given->second.shape()[axis]);
    }
  }
  for (const Binding& input : program.inputs) {
    if (input.has_default || inputs.contains(input.name)) continue;
    ir::Extents shape;
    for (const Number size : input.shape) {
      if (size.is_entry && !sizes.contains(name_of(size)))
        throw Error("to make up the input `{}`, give --dim {}=SIZE", input.name, name_of(size));
      shape.push_back(size.is_entry ? sizes.at(name_of(size)) : size.value);
    }
    inputs.emplace(input.name, noise(input.type, shape));
  }
}

}  // namespace regraft::rocm
