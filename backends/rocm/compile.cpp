#include "backends/rocm/compile.hpp"

#include <fmt/ranges.h>

#include "backends/rocm/operators/definition.hpp"
#include "backends/rocm/plan/planner.hpp"
#include "backends/rocm/plan/specialise.hpp"
#include "backends/rocm/runtime/blas.hpp"
#include "backends/rocm/stages.hpp"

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

}  // namespace

Lowered lower(ir::Graph& graph, const engine::Rulebook& book, const CompileOptions& options) {
  const Architecture& architecture = options.architecture;
  fix_shapes(graph, options.inputs);
  Lowered lowered{.fixed = fix_structure(graph, options.inputs)};

  if (options.progress) options.progress("rewriting");
  engine::Pipeline pipeline = book.pipeline("rocm_fp8").required();
  pipeline.then(options.simplification.value_or(book.pipeline("default"))).then(book.pipeline("rocm_lower").required());
  pipeline.target = book.target("onnx");
  const engine::Options rewriting = with_settings(options.rewriting, architecture, *book.dialects()->named("onnx"));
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
