// From a lowered graph to compiled code.
#include "backends/rocm/runtime/scratch.hpp"
#include "backends/rocm/stages.hpp"
#include "backends/rocm/tune.hpp"

namespace regraft::rocm {
namespace {

/// Gives a smaller method to each problem whose kernel spills its registers. Returns whether any got one.
bool avoid_scratch(const Plan& planned, Choices& choices) {
  const std::set<std::string> spilling = kernels_with_scratch(planned.program.code);
  bool has_changed = false;
  for (const auto& [problem, charge] : planned.charges) {
    const auto spills = [&](const std::string& kernel) { return spilling.contains(kernel); };
    if (std::ranges::any_of(charge.kernels, spills)) has_changed |= choices.save_registers(problem);
  }
  return has_changed;
}

}  // namespace

Program generate(ir::Graph& graph, const Inputs& fixed, Choices choices, const CompileOptions& options) {
  const auto announce = [&](const std::string& stage) {
    if (options.progress) options.progress(stage);
  };
  const Compiler compiler = find_compiler(options.architecture);
  const auto plan_with = [&](Choices& chosen) { return plan(graph, fixed, chosen); };
  const bool is_timed = options.tune_on != nullptr;
  if (is_timed) tune(choices, {*options.tune_on, options.cache, compiler, options.inputs, plan_with, announce});

  // Only the compiler knows whether a tile fits in registers. A choice that was timed stands either way.
  while (true) {
    announce("generating kernels");
    Plan planned = plan_with(choices);
    announce("compiling kernels for " + options.architecture.name);
    planned.program.code = options.cache.compile(compiler, planned.program.source);
    if (is_timed || options.architecture.platform != Platform::hip || !avoid_scratch(planned, choices)) {
      return std::move(planned.program);
    }
  }
}

}  // namespace regraft::rocm
