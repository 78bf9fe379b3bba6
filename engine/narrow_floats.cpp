// Real weights always have a few elements near 0, whose lost digits vanish beside the others in their sum. So underflow
// is judged by channel: each slice along the first axis, and each along the last, is held to its own largest element.
// In f16, the row `[0.5, 1e-7]` is fine, and `[1e-7, 1e-7]` is 19% off. Only if some channel has no normal element is
// the operator computed again in f64, to tell a true 0 from a lost number.
#include "engine/narrow_floats.hpp"

#include <cmath>

#include <regraft/support/error.hpp>

namespace regraft::engine {
namespace {

using ir::Graph;
using ir::OperandId;
using ir::OperatorId;
using ir::Tensor;

double share_not_finite(const Tensor* tensor) {
  if (tensor == nullptr || tensor->all_finite()) return 0;
  const auto is_not_finite = [&](std::int64_t at) { return !std::isfinite(tensor->number(at)); };
  const auto count = std::ranges::count_if(std::views::iota(std::int64_t{0}, tensor->size()), is_not_finite);
  return static_cast<double>(count) / static_cast<double>(tensor->size());
}

double least_normal(ir::ElementType type) {
  return ir::is_float(type) ? std::ldexp(ir::info(type).smallest, ir::info(type).precision - 1) : 0;
}

/// Some of a tensor's elements, at even distances.
struct Channel {
  std::int64_t first;
  std::int64_t stride;
  std::int64_t count;

  [[nodiscard]] auto positions() const {
    return std::views::iota(std::int64_t{0}, count) |
           std::views::transform([*this](std::int64_t at) { return first + (at * stride); });
  }
};

/// The channels without a normal element. In a vector, each element is a channel.
std::vector<Channel> faint_channels(const Tensor& tensor) {
  std::vector<Channel> faint;
  const double least = least_normal(tensor.type());
  const auto consider = [&](const Channel& channel) {
    if (std::ranges::all_of(channel.positions(), [&](std::int64_t at) { return std::abs(tensor.number(at)) < least; }))
      faint.push_back(channel);
  };
  const ir::Extents& shape = tensor.shape();
  const std::int64_t rows = shape.empty() ? 1 : shape.front();
  const std::int64_t length = tensor.size() / rows;
  for (std::int64_t row = 0; row < rows; ++row) consider({row * length, 1, length});
  for (std::int64_t column = 0; shape.size() > 1 && column < shape.back(); ++column)
    consider({column, shape.back(), tensor.size() / shape.back()});
  return faint;
}

Tensor widened(const Tensor& tensor) {
  if (!ir::is_float(tensor.type())) return tensor;
  std::vector<double> numbers(tensor.size());
  for (std::int64_t at = 0; at < tensor.size(); ++at) numbers[at] = tensor.number(at);
  return Tensor::from_numbers(ir::ElementType::f64, tensor.shape(), numbers);
}

std::optional<Tensor> evaluate_in_f64(const Graph& graph, OperatorId id) {
  std::deque<Tensor> wide;
  std::vector<const Tensor*> inputs;
  for (const OperandId input : graph.inputs(id)) {
    const Tensor* given = graph.constant(input);
    inputs.push_back(given != nullptr ? &wide.emplace_back(widened(*given)) : nullptr);
  }
  try {
    return graph.kind_of(id).schema->evaluate(graph, id, inputs).at(0);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

bool is_subnormal(double number, ir::ElementType type) { return number != 0 && std::abs(number) < least_normal(type); }

bool is_inaccurate(double error, double magnitude, ir::ElementType type) {
  constexpr int kSpareBits = 2;
  return error > std::ldexp(magnitude, kSpareBits - ir::info(type).precision);
}

bool has_overflowed(const Graph& graph, OperatorId id, const Tensor& result) {
  const double made = share_not_finite(&result);
  if (made == 0) return false;
  double given = 0;
  for (const OperandId input : graph.inputs(id)) given += share_not_finite(graph.constant(input));
  // Broadcasting keeps the shares, while a Slice or a Gather may pick just those elements.
  return graph.kind_of(id).traits.has(ir::Trait::elementwise) ? made > given : given == 0;
}

bool has_underflowed(const Graph& graph, OperatorId id, const Tensor& result) {
  const ir::ElementType type = result.type();
  if (!graph.kind_of(id).traits.has(ir::Trait::elementwise) || graph[id].output_count != 1 || !ir::is_float(type) ||
      type == ir::ElementType::f64 || result.size() == 0)
    return false;
  // The operators of a body are judged as it is built.
  if (!graph.kind_of(id).schema->evaluate) return false;
  const std::vector<Channel> faint = faint_channels(result);
  const std::optional<Tensor> exact = faint.empty() ? std::nullopt : evaluate_in_f64(graph, id);
  return exact && exact->shape() == result.shape() && std::ranges::any_of(faint, [&](const Channel& channel) {
           double error = 0;
           double magnitude = 0;
           for (const std::int64_t at : channel.positions()) {
             error = std::max(error, std::abs(result.number(at) - exact->number(at)));
             magnitude = std::max(magnitude, std::abs(exact->number(at)));
           }
           return is_inaccurate(error, magnitude, type);
         });
}

}  // namespace regraft::engine
