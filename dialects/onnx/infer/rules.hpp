// The inference rules, by family. The evaluator runs the same rules to check its inputs and size its results.
#pragma once

#include <span>
#include <string_view>

#include "dialects/onnx/infer/call.hpp"

namespace regraft::onnx::infer {

/// A rule throws `Error` on an operator that it proves invalid. What it cannot derive it leaves unknown, as it does
/// whatever the specification and ONNX Runtime disagree on.
struct Rule {
  std::string_view name;
  void (*shapes)(Call&) = nullptr;
  std::size_t ranked_inputs = 1;   ///< `shapes` runs only if this many leading inputs have a known rank.
  void (*types)(Call&) = nullptr;  ///< Runs first, for the element types that no type variable fixes.

  void apply(Call& call) const {
    if (types != nullptr) types(call);
    for (std::size_t position = 0; position < ranked_inputs; ++position) {
      if (!call.is_ranked(position)) return;
    }
    if (shapes != nullptr) shapes(call);
  }
};

/// Throws if the first input is known not to have this axis.
inline void check_axis(const Call& call, std::int64_t axis) {
  if (call.is_ranked(0)) normalize_axis(axis, call.rank(0));
}

/// Null for an operator that needs none, or has none.
const Rule* find_rule(std::string_view name);

std::span<const Rule> algebra_rules();
std::span<const Rule> container_rules();
std::span<const Rule> contents_rules();
std::span<const Rule> control_rules();
std::span<const Rule> generator_rules();
std::span<const Rule> indexing_rules();
std::span<const Rule> layer_rules();
std::span<const Rule> resizing_rules();
std::span<const Rule> view_rules();
std::span<const Rule> window_rules();

}  // namespace regraft::onnx::infer
