#include "backends/rocm/compile.hpp"

#include "backends/rocm/plan/planner.hpp"
#include "backends/rocm/plan/specialise.hpp"
#include "backends/rocm/runtime/blas.hpp"
#include "backends/rocm/stages.hpp"

namespace regraft::rocm {
namespace {

/// Sets the parameters of rules that the caller has not.
engine::Options with_settings(engine::Options options) {
  // A Split is only a view here, so merging products pays at any size.
  for (const char* limit : {"merge_linear_layers.most", "merge_products.most"}) {
    options.settings.try_emplace(limit, std::to_string(INT64_MAX));
  }
  options.settings.try_emplace("upcast_fp8.lacking", std::string("true"));
  return options;
}

BlasUse blas_use(const CompileOptions& options) {
  if (options.use_blas) return *options.use_blas ? BlasUse::wherever_possible : BlasUse::never;
  return Blas::is_usable(options.architecture) ? BlasUse::where_faster : BlasUse::never;
}

}  // namespace

Lowered lower(ir::Graph& graph, const engine::Rulebook& book, const CompileOptions& options) {
  const Architecture& architecture = options.architecture;
  fix_shapes(graph, options.inputs);
  Lowered lowered{.fixed = fix_structure(graph, options.inputs)};

  if (options.progress) options.progress("rewriting");
  engine::Pipeline pipeline = book.pipeline("rocm_fp8").required();
  pipeline.then(options.simplification.value_or(book.pipeline("default"))).then(book.pipeline("rocm_lower").required());
  pipeline.target = book.target(architecture.target);
  const engine::Options rewriting = with_settings(options.rewriting);
  lowered.outcome = rewrite(graph, pipeline, rewriting);
  check_support(graph);
  return lowered;
}

Compiled compile(ir::Graph& graph, const engine::Rulebook& book, const CompileOptions& options) {
  Lowered lowered = lower(graph, book, options);
  return {generate(graph, lowered.fixed, {options.architecture, blas_use(options)}, options),
          std::move(lowered.outcome)};
}

}  // namespace regraft::rocm
