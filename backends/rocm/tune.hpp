// Chooses the method for each product and attention by timing the likeliest on a device.
#pragma once

#include <functional>

#include "backends/rocm/plan/planner.hpp"
#include "backends/rocm/runtime/compiler.hpp"
#include <regraft/backends/rocm/cache.hpp>
#include <regraft/backends/rocm/session.hpp>

namespace regraft::rocm {

struct Tuning {
  Device& device;
  const Cache& cache;
  const Compiler& compiler;
  const Inputs& inputs;                                           ///< Any of them. The rest are made up.
  const std::map<std::string, std::int64_t, std::less<>>& sizes;  ///< Of the variable dimensions.
  /// Plans the whole model with these choices, and adds those that were missing.
  std::function<Plan(MethodChoices&)> plan;
  std::function<void(const std::string&)> progress;
};

/// Sets the method of every problem in the model. The cache keeps each verdict, for any model that has the same problem
/// on the same GPU and compiler.
void tune(MethodChoices& choices, const Tuning& tuning);

}  // namespace regraft::rocm
