#include <regraft/backends/rocm/compile.hpp>

#include "backends/rocm/plan/control.hpp"
#include "backends/rocm/plan/interface.hpp"
#include "backends/rocm/plan/loops.hpp"
#include "backends/rocm/plan/planner.hpp"
#include "backends/rocm/runtime/blas.hpp"
#include "backends/rocm/stages.hpp"
#include <regraft/ir/inference.hpp>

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

/// Without what only the other pipeline's rules take. A name that neither knows stays, and is reported.
engine::Options options_for(const engine::Pipeline& pipeline, const engine::Pipeline& other, engine::Options options) {
  const auto is_foreign = [&](std::string_view setting) {
    const auto has_rule = [&](const engine::Pipeline& each) {
      return std::ranges::any_of(each.phases | std::views::join, [&](const engine::Rule& rule) {
        return rule.entry().name == setting.substr(0, setting.find('.'));
      });
    };
    return has_rule(other) && !has_rule(pipeline);
  };
  std::erase_if(options.disabled, is_foreign);
  std::erase_if(options.settings, [&](const auto& setting) { return is_foreign(setting.first); });
  return options;
}

void rewrite_further(ir::Graph& graph, const engine::Pipeline& pipeline, engine::Options options,
                     engine::Outcome& outcome) {
  for (const std::size_t count : outcome.fired | std::views::values) {
    if (options.fuel) *options.fuel -= std::min(*options.fuel, count);
  }
  engine::Outcome further = rewrite(graph, pipeline, options);
  for (const auto& [rule, count] : further.fired) outcome.fired[rule] += count;
  std::erase_if(outcome.created, [&](const auto& made) { return !graph.is_live(made.first); });
  outcome.created.insert(outcome.created.end(), further.created.begin(), further.created.end());
  outcome.out_of_fuel |= further.out_of_fuel;
}

BlasUse blas_use(const CompileOptions& options) {
  if (options.use_blas) return *options.use_blas ? BlasUse::wherever_possible : BlasUse::never;
  return Blas::is_usable(options.architecture) ? BlasUse::where_faster : BlasUse::never;
}

}  // namespace

Lowered lower(ir::Graph& graph, const engine::Rulebook& book, const CompileOptions& options) {
  const Architecture& architecture = options.architecture;
  Lowered lowered{settle_interface(graph, options.inputs, options.ranges, options.states)};

  if (options.progress) options.progress("rewriting");
  engine::Pipeline pipeline = book.pipeline("rocm_fp8").required();
  pipeline.then(options.simplification.value_or(book.pipeline("default")));
  engine::Pipeline lowering = book.pipeline("rocm_lower").required();
  pipeline.target = book.target(architecture.target);
  lowering.target = book.target("onnx");
  const engine::Options rewriting = with_settings(options.rewriting);
  lowered.outcome = rewrite(graph, pipeline, options_for(pipeline, lowering, rewriting));
  stack_sequences(graph);
  measure_sizes(graph);
  // Lowered operators take more than the model's own do.
  find_needs(graph, lowered.interface.needs);
  std::vector<ir::Type> outputs;
  for (const ir::OperandId output : graph.outputs(ir::RegionId::root)) outputs.push_back(graph.type(output));
  // Rules make new sizes that come from data, and leave long recurrent layers, whose steps are then more work for them.
  for (bool has_changed = true; has_changed;) {
    rewrite_further(graph, lowering, options_for(lowering, pipeline, rewriting), lowered.outcome);
    ir::infer_types(graph);
    has_changed = measure_sizes(graph);
    has_changed |= loop_over_time(graph);
    has_changed = has_changed || exclude_empty_inputs(graph, options.ranges, lowered.interface);
  }
  check_support(graph);
  find_needs(graph, lowered.interface.needs);
  need_same_outputs(graph, outputs, lowered.interface.needs);
  return lowered;
}

Compiled compile(ir::Graph& graph, const engine::Rulebook& book, const CompileOptions& options) {
  Lowered lowered = lower(graph, book, options);
  return {generate(graph, lowered.interface, {options.architecture, blas_use(options)}, options),
          std::move(lowered.outcome)};
}

}  // namespace regraft::rocm
