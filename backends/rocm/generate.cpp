// From a lowered graph to compiled code.
#include <future>

#include "backends/rocm/runtime/compiler.hpp"
#include "backends/rocm/runtime/scratch.hpp"
#include "backends/rocm/stages.hpp"
#include "backends/rocm/tune.hpp"

namespace regraft::rocm {
namespace {

/// Gives a smaller method to each problem whose kernel spills its registers. Returns whether any got one.
bool avoid_scratch(const Plan& planned, MethodChoices& choices) {
  const std::set<std::string> spilling = kernels_with_scratch(planned.program.code[0]);
  bool has_changed = false;
  for (const auto& [problem, charge] : planned.charges) {
    const auto spills = [&](const std::string& kernel) { return spilling.contains(kernel); };
    if (std::ranges::any_of(charge.kernels, spills)) has_changed |= choices.save_registers(problem);
  }
  return has_changed;
}

/// Each parses the device library again. hipRTC compiles one program at a time, so it gets them all in one.
std::size_t module_count(Platform platform, std::size_t kernels) {
  if (platform == Platform::hip) return 1;
  return platform == Platform::cuda ? std::clamp<std::size_t>(kernels / 2, 1, 16)
                                    : std::clamp<std::size_t>(kernels / 16, 1, 4);
}

/// Deals the kernels out to code objects, which are compiled side by side.
void compile_kernels(Plan& planned, const Compiler& compiler, const CompileOptions& options) {
  Program& program = planned.program;
  std::vector<std::string> sources(module_count(options.architecture.platform, planned.kernels.size()));
  std::map<std::string_view, std::uint32_t> modules;
  for (const auto& [name, text] : planned.kernels) {
    const std::size_t module = modules.size() % sources.size();
    modules[name] = module;
    sources[module] += text;
  }
  for (Step& step : program.steps) {
    if (auto* launch = std::get_if<Step::Launch>(&step.work)) launch->module = modules.at(launch->kernel);
  }
  program.source = planned.source();
  std::vector<std::future<std::string>> codes;
  codes.reserve(sources.size());
  for (const std::string& source : sources) {
    codes.push_back(std::async(codes.empty() ? std::launch::deferred : std::launch::async,
                               [&] { return options.cache.compile(compiler, complete_source(source)); }));
  }
  for (std::future<std::string>& code : codes) program.code.push_back(code.get());
}

}  // namespace

Program generate(ir::Graph& graph, const Interface& interface, MethodChoices choices, const CompileOptions& options) {
  const auto announce = [&](const std::string& stage) {
    if (options.progress) options.progress(stage);
  };
  const Compiler compiler = find_compiler(options.architecture);
  // The host is for checking, and gains nothing from more.
  const std::vector<Regime> regimes =
      choose_regimes(graph, interface, options.architecture.platform == Platform::host ? 2 : SIZE_MAX);
  const bool is_timed = options.tune_on != nullptr;
  for (const Regime& regime : std::span(regimes).first(is_timed ? regimes.size() : 0)) {
    const auto plan_with = [&](MethodChoices& chosen) { return plan(graph, interface, {&regime, 1}, chosen); };
    const Inputs& inputs = interface.variables.empty() ? options.inputs : interface.fixed;
    tune(choices, {*options.tune_on, options.cache, compiler, inputs, regime.sizes, plan_with, announce});
  }

  // Only the compiler knows whether a tile fits in registers. A choice that was timed stands either way.
  while (true) {
    announce("generating kernels");
    Plan planned = plan(graph, interface, regimes, choices);
    announce("compiling kernels for " + options.architecture.name);
    compile_kernels(planned, compiler, options);
    if (is_timed || options.architecture.platform != Platform::hip || !avoid_scratch(planned, choices)) {
      return std::move(planned.program);
    }
  }
}

}  // namespace regraft::rocm
