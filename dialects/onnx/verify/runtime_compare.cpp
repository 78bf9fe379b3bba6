// The runtime cannot compute in a wider type, as the evaluator does to tell rounding from a fault. So an output may
// differ by a share of its largest magnitude. Past that, it is still tolerated if the original's own result moves about
// as far when the runtime optimises it, or when the inputs move in their last bits. That covers a tie in an ArgMax, a
// sum that cancels, and a random operator. A shape is never tolerated.
#include "dialects/onnx/verify/runtime_compare.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include <regraft/support/error.hpp>

namespace regraft::onnx {
namespace {

using ir::ElementType;
using ir::Tensor;
using verify::Comparison;
using verify::Random;
using Result = Comparison::Result;

constexpr double kFineTolerance = 1e-3;
constexpr double kCoarseTolerance = 2e-2;
constexpr double kMargin = 4;
constexpr int kShakes = 8;

/// Whether some value is rounded more coarsely than in f32, by its type or by a quantisation.
bool is_coarse(const ir::Graph& graph) {
  for (std::uint32_t at = 0; at < graph.operand_limit(); ++at) {
    const ElementType type = graph.type(ir::OperandId{at}).element;
    if (type != ElementType::boolean && ir::info(type).precision > 0 && ir::info(type).bits <= 16) return true;
  }
  return false;
}

struct Gap {
  double size = 0;  ///< Infinite if only one side is finite.
  std::int64_t at = 0;
};

Gap widest_gap(const Tensor& left, const Tensor& right) {
  Gap widest;
  for (std::int64_t at = 0; at < left.size(); ++at) {
    const double x = left.number(at);
    const double y = right.number(at);
    if (ir::is_float(left.type()) ? x == y || (std::isnan(x) && std::isnan(y)) : left.integer(at) == right.integer(at))
      continue;
    const double size =
        std::isfinite(x - y) ? std::max(std::abs(x - y), ir::is_float(left.type()) ? 0.0 : 1.0) : HUGE_VAL;
    if (size > widest.size) widest = {size, at};
  }
  return widest;
}

double magnitude(const Tensor& tensor) {
  double largest = 0;
  for (std::int64_t at = 0; at < tensor.size() && ir::is_float(tensor.type()); ++at) {
    if (std::isfinite(tensor.number(at))) largest = std::max(largest, std::abs(tensor.number(at)));
  }
  return largest;
}

eval::Inputs shaken(eval::Inputs inputs, Random& random) {
  for (Tensor& tensor : inputs | std::views::values) {
    if (!ir::is_float(tensor.type())) continue;
    const double unit = std::ldexp(1, 1 - ir::info(tensor.type()).precision);
    std::vector<double> numbers(tensor.size());
    for (std::int64_t at = 0; at < tensor.size(); ++at) {
      // Shrinking cannot overflow.
      numbers[at] = tensor.number(at) * (1 - (unit * static_cast<double>(random.between(0, 4))));
    }
    tensor = Tensor::from_numbers(tensor.type(), tensor.shape(), numbers);
  }
  return inputs;
}

std::string show_type(const Tensor& tensor) {
  return fmt::format("{}[{}]", ir::name(tensor.type()), fmt::join(tensor.shape(), ", "));
}

}  // namespace

RuntimeComparer::RuntimeComparer(const OnnxRuntime& runtime, const std::filesystem::path& original,
                                 const ir::Graph& graph)
    : runtime_(runtime),
      path_(original),
      outputs_(graph[ir::RegionId::root].output_names),
      tolerance_(is_coarse(graph) ? kCoarseTolerance : kFineTolerance),
      original_(runtime, original, false) {}

const OnnxRuntime::Session* RuntimeComparer::optimised() {
  try {
    if (!std::exchange(has_tried_optimising_, true)) optimised_.emplace(runtime_, path_, true);
  } catch (const Error&) {
    return nullptr;
  }
  return optimised_ ? &*optimised_ : nullptr;
}

RuntimeComparer::Candidate RuntimeComparer::load(const std::filesystem::path& rewritten) {
  try {
    const OnnxRuntime::Session as_users_load_it(runtime_, rewritten, true);
  } catch (const Error& error) {
    if (optimised() != nullptr) return {.fault = error.what()};
  }
  try {
    return {OnnxRuntime::Session(runtime_, rewritten, false)};
  } catch (const Error& error) {
    return {.fault = error.what()};
  }
}

bool RuntimeComparer::repeats(const eval::Inputs& inputs, const std::vector<Tensor>& results) const {
  constexpr int kRuns = 4;
  return std::ranges::all_of(std::views::iota(0, kRuns), [&](int /*run*/) {
    try {
      return original_.run(inputs, outputs_) == results;
    } catch (const Error&) {
      return false;
    }
  });
}

std::vector<double> RuntimeComparer::own_spread(const eval::Inputs& inputs, const std::vector<Tensor>& results) {
  std::vector<double> spread(results.size());
  Random random(0);
  for (int shake = 0; shake <= kShakes; ++shake) {
    const OnnxRuntime::Session* session = shake == 0 ? optimised() : &original_;
    if (session == nullptr) continue;
    std::vector<Tensor> others;
    try {
      others = session->run(shake == 0 ? inputs : shaken(inputs, random), outputs_);
    } catch (const Error&) {
      continue;
    }
    for (std::size_t at = 0; at < results.size(); ++at) {
      if (others[at].shape() == results[at].shape())
        spread[at] = std::max(spread[at], widest_gap(results[at], others[at]).size);
    }
  }
  return spread;
}

Comparison RuntimeComparer::compare(const Candidate& candidate, const eval::Inputs& inputs) {
  Comparison found;
  const auto conclude = [&](Result result, std::string reason) {
    if (result == Result::differ && candidate.session && !repeats(inputs, found.before))
      std::tie(result, reason) = std::pair(Result::undefined, "it draws random numbers");
    return Comparison{result, std::move(reason), std::move(found.before), std::move(found.after)};
  };
  try {
    found.before = original_.run(inputs, outputs_);
  } catch (const Error& error) {
    return conclude(Result::undefined, error.what());
  }
  if (!candidate.session) return conclude(Result::differ, "ONNX Runtime no longer loads the model: " + candidate.fault);
  try {
    found.after = candidate.session->run(inputs, outputs_);
  } catch (const Error& error) {
    return conclude(Result::differ, fmt::format("ONNX Runtime now fails: {}", error.what()));
  }
  std::vector<double> spread;
  for (std::size_t at = 0; at < outputs_.size(); ++at) {
    const Tensor& left = found.before[at];
    const Tensor& right = found.after[at];
    if (left.type() != right.type() || left.shape() != right.shape())
      return conclude(Result::differ,
                      fmt::format("`{}` was {}, and is {}", outputs_[at], show_type(left), show_type(right)));
    const Gap gap = widest_gap(left, right);
    if (gap.size <= tolerance_ * magnitude(left)) continue;
    if (spread.empty()) spread = own_spread(inputs, found.before);
    if (gap.size <= kMargin * spread[at]) continue;
    return conclude(Result::differ, fmt::format("element {} of `{}` was {:g}, and is {:g}, in ONNX Runtime", gap.at,
                                                outputs_[at], left.number(gap.at), right.number(gap.at)));
  }
  return found;
}

}  // namespace regraft::onnx
