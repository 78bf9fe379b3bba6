#include "verify/replay.hpp"

#include <cmath>

#include "engine/print.hpp"
#include "verify/trial.hpp"

namespace regraft::verify {
namespace {

using Result = Comparison::Result;

bool are_close(const Tensor& left, const Tensor& right) {
  constexpr double kShare = 1e-2;
  double largest = 0;
  double gap = 0;
  for (std::int64_t at = 0; at < left.size(); ++at) {
    largest = std::max(largest, std::abs(left.number(at)));
    gap = std::max(gap, std::abs(left.number(at) - right.number(at)));
  }
  return gap <= largest * kShare * (ir::info(left.type()).bits < 32 ? 1 : kShare);
}

/// A runtime cannot compute in a wider type, so what the evaluator tolerates would pass for a fault of the rule:
/// overflow, cancellation and the shape of an empty result.
bool is_telling(const Comparison& comparison) {
  const auto is_plain = [](const Tensor& left, const Tensor& right) {
    return left.size() > 0 && left.size() == right.size() && ir::info(left.type()).precision > 0 && left.all_finite() &&
           right.all_finite() && are_close(left, right);
  };
  return comparison.result == Result::agree && std::ranges::equal(comparison.before, comparison.after, is_plain);
}

}  // namespace

Replay replay(const Subject& subject, Instance instance, const Options& options, Random& random) {
  const Runtime& runtime = *options.runtime;
  Subject aimed = subject;
  aimed.aim_at(runtime.target);
  instance.version = std::min(instance.version.value_or(INT32_MAX), random.pick(runtime.versions));
  for (Node& node : instance.nodes) {
    node.hides_type = false;
    if (!node.is_input || !ir::is_float(node.value.type())) continue;
    node.value = make_tensor(node.value.type(), node.value.shape(), Style::normal, Fidelity::rounding, random);
  }
  std::optional<Trial> trial = Trial::of(aimed, instance, options.host);
  if (!trial || !trial->before.is_valid() || !is_telling(trial->compare(instance))) return {};
  std::string rewritten = engine::show_outputs(trial->after, trial->after.outputs(ir::RegionId::root));
  Comparison found = runtime.compare(std::move(trial->before.graph), std::move(trial->after), instance.samples());
  if (!std::ranges::all_of(found.before, &Tensor::all_finite)) return {};
  if (found.result != Result::differ) return {.is_compared = found.result == Result::agree};

  std::optional<Realisation> again = realise(instance, subject.book.dialects());
  if (!again) return {};
  std::string line = test_line(instance, again->graph, runtime.target);
  return {true, Counterexample{std::move(again->graph), instance.samples(), std::move(found.before),
                               std::move(found.after), std::move(line), std::move(rewritten), std::move(found.reason)}};
}

}  // namespace regraft::verify
