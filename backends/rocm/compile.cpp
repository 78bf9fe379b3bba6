#include "backends/rocm/compile.hpp"

#include <fmt/ranges.h>

#include "backends/rocm/operators/definition.hpp"
#include "backends/rocm/plan/planner.hpp"
#include "backends/rocm/plan/specialise.hpp"
#include "backends/rocm/runtime/blas.hpp"
#include "backends/rocm/runtime/scratch.hpp"
#include "backends/rocm/tune.hpp"

namespace regraft::rocm {
namespace {

/// Sets the parameters of rules that the caller has not.
engine::Options with_settings(engine::Options options, const Architecture& architecture, const ir::Dialect& onnx) {
  // A Split is only a view here, so merging products pays at any size.
  for (const char* limit : {"merge_linear_layers.most", "merge_products.most"}) {
    options.settings.try_emplace(limit, std::to_string(INT64_MAX));
  }
  // No architecture has arithmetic on fp8, but some convert it fast enough for a product to read it as it is.
  std::vector<std::string_view> arithmetic{"MatMul"};
  for (const std::string& name : definitions() | std::views::keys) {
    const ir::Schema* schema = onnx.newest_named(name);
    if (schema != nullptr && role_of(*schema) >= Role::elementwise) arithmetic.push_back(name);
  }
  std::vector<std::string_view> native(architecture.native_fp8.size());
  std::ranges::transform(architecture.native_fp8, native.begin(), ir::name);
  options.settings.try_emplace("upcast_fp8.unsupported", fmt::to_string(fmt::join(arithmetic, ",")));
  options.settings.try_emplace("keep_fp8_product.native", fmt::to_string(fmt::join(native, ",")));
  return options;
}

BlasUse blas_use(const CompileOptions& options) {
  if (options.use_blas) return *options.use_blas ? BlasUse::wherever_possible : BlasUse::never;
  return Blas::is_usable(options.architecture) ? BlasUse::where_faster : BlasUse::never;
}

/// Gives a smaller method to each problem whose kernel spills its registers. Returns whether any got one.
bool avoid_scratch(const Plan& planned, Choices& choices) {
  const std::set<std::string> spilling = kernels_with_scratch(planned.program.code);
  bool has_changed = false;
  for (const auto& [problem, charge] : planned.steps) {
    const auto spills = [&](const std::string& kernel) { return spilling.contains(kernel); };
    if (std::ranges::any_of(charge.kernels, spills)) has_changed |= choices.save_registers(problem);
  }
  return has_changed;
}

}  // namespace

Compiled compile(ir::Graph& graph, const engine::Rulebook& book, const CompileOptions& options) {
  const auto announce = [&](const std::string& stage) {
    if (options.progress) options.progress(stage);
  };
  const Architecture& architecture = options.architecture;
  fix_shapes(graph, options.inputs);
  const Inputs fixed = fix_structure(graph, options.inputs);

  announce("rewriting");
  engine::Pipeline pipeline = book.pipeline("rocm_fp8");
  pipeline.then(options.simplification.value_or(book.pipeline("default"))).then(book.pipeline("rocm_lower"));
  const engine::Options rewriting = with_settings(options.rewriting, architecture, *book.dialects()->named("onnx"));
  Compiled compiled{.outcome = rewrite(graph, pipeline, rewriting)};
  check_support(graph);

  Choices choices{architecture, blas_use(options)};
  const Compiler compiler = find_compiler(architecture);
  const auto plan_with = [&](Choices& chosen) { return plan(graph, fixed, chosen); };
  if (options.tune_on != nullptr) tune(choices, {*options.tune_on, options.cache, compiler, options.inputs, plan_with, announce});

  // Only the compiler knows whether a tile fits in registers. A choice that was timed stands either way.
  for (bool has_changed = true; has_changed;) {
    announce("generating kernels");
    Plan planned = plan_with(choices);
    announce("compiling kernels for " + architecture.name);
    planned.program.code = options.cache.compile(compiler, planned.program.source);
    has_changed = architecture.platform == Platform::hip && options.tune_on == nullptr && avoid_scratch(planned, choices);
    compiled.program = std::move(planned.program);
  }
  return compiled;
}

}  // namespace regraft::rocm
