#include "tools/tasks/losses.hpp"

#include <fmt/format.h>

#include <cmath>

namespace regraft::tasks {
namespace {

Loss measure(const ir::Tensor& before, const ir::Tensor& after) {
  if (before.shape() != after.shape() || before.type() != after.type()) return {.is_resized = true};
  if (before == after) return {};
  if (ir::info(before.type()).precision == 0) return {.error = HUGE_VAL, .cosine = 0};
  double gap = 0;
  double largest = 0;
  double product = 0;
  double old_squares = 0;
  double new_squares = 0;
  for (std::int64_t at = 0; at < before.size(); ++at) {
    const double x = before.number(at);
    const double y = after.number(at);
    if (!std::isfinite(x) || !std::isfinite(y)) {
      if (x != y && !(std::isnan(x) && std::isnan(y))) gap = HUGE_VAL;
      continue;
    }
    gap = std::max(gap, std::abs(x - y));
    largest = std::max(largest, std::abs(x));
    product += x * y;
    old_squares += x * x;
    new_squares += y * y;
  }
  if (gap == 0) return {};
  return {.error = gap / largest, .cosine = product != 0 ? product / std::sqrt(old_squares * new_squares) : 0};
}

bool has_both_sides(const verify::Comparison& comparison, std::size_t outputs) {
  return comparison.result != verify::Comparison::Result::undefined && comparison.before.size() == outputs &&
         comparison.after.size() == outputs;
}

}  // namespace

Losses::Losses(const std::vector<std::string>& outputs, std::optional<double> tolerance) : tolerance_(tolerance) {
  for (const std::string& name : outputs) losses_.push_back({name});
}

verify::Comparison Losses::judge(verify::Comparison comparison) const {
  if (!tolerance_ || !has_both_sides(comparison, losses_.size())) return comparison;
  bool has_compared = false;
  for (std::size_t at = 0; at < losses_.size(); ++at) {
    const Loss loss = measure(comparison.before[at], comparison.after[at]);
    has_compared = has_compared || !loss.is_resized;
    if (loss.error <= *tolerance_) continue;
    comparison.result = verify::Comparison::Result::differ;
    comparison.reason = fmt::format("`{}` is off by {:.2g}, which is over the tolerance of {:g}", losses_[at].output,
                                    loss.error, *tolerance_);
    return comparison;
  }
  comparison.result = has_compared ? verify::Comparison::Result::agree : verify::Comparison::Result::undefined;
  if (!has_compared) comparison.reason = "every output has another shape, so none can be compared";
  return comparison;
}

void Losses::record(const verify::Comparison& comparison) {
  if (!has_both_sides(comparison, losses_.size())) return;
  has_run_ = true;
  for (std::size_t at = 0; at < losses_.size(); ++at) {
    const Loss loss = measure(comparison.before[at], comparison.after[at]);
    Loss& worst = losses_[at];
    worst.error = std::max(worst.error, loss.error);
    worst.cosine = std::min(worst.cosine, loss.cosine);
    worst.is_resized = worst.is_resized || loss.is_resized;
  }
}

std::string to_string(const Loss& loss) {
  if (loss.is_resized) return fmt::format("`{}` has another shape, and is not compared", loss.output);
  return fmt::format("`{}` is off by {:.2g} of its largest magnitude, at a cosine of {:.5f}", loss.output, loss.error,
                     loss.cosine);
}

}  // namespace regraft::tasks
