// Finds every operator that has no kernel, before any is generated.
#include <fmt/format.h>

#include "backends/rocm/operators/definition.hpp"
#include "backends/rocm/plan/grouping.hpp"
#include "backends/rocm/plan/planner.hpp"
#include "ir/error.hpp"
#include "ir/inference.hpp"

namespace regraft::rocm {
namespace {

using ir::OperandId;
using ir::OperatorId;

/// Stands in for a kernel, so that a definition can be asked whether it covers an operator by running it.
class Rehearsal final : public Context {
 public:
  explicit Rehearsal(ir::Graph& graph) : graph_(graph) {}

  void run(const Definition& definition, OperandId value) {
    const std::int64_t count = count_of(graph_, value);
    if (count > 0 && definition.element)
      definition.element({Operation(graph_, value), *this, table_}, table_.variable("at", count));
  }

  Expr element(OperandId value, Expr /*at*/) override { return table_.parameter("x", graph_.type(value).element); }
  Expr lookup(const ir::Tensor& tensor, Expr /*at*/) override { return table_.parameter("x", tensor.type()); }
  Expr checked(Expr /*index*/, std::int64_t extent) override { return table_.variable("i", extent); }
  Expr combine(const std::string& /*combiner*/, Expr identity, std::int64_t count, Expr /*at*/,
               const Term& term) override {
    return count == 0 ? identity : term(table_.variable("k", count));
  }

 private:
  ir::Graph& graph_;
  Expressions table_;
};

void check_type(const ir::Graph& graph, OperandId value) {
  const ir::Type& type = graph.type(value);
  if (type.container != ir::Container::tensor) throw Error("only tensors are supported");
  if (type.element == ElementType::unknown) throw Error("an element type is not known");
  if (info(type.element).bits < 8 || info(type.element).precision == 0 || type.element == ElementType::f8e8m0) {
    throw Error("the element type {} is not supported", name(type.element));
  }
  static_cast<void>(count_of(graph, value));
}

bool is_settled(const ir::Graph& graph, OperandId value) {
  return value == OperandId::none ||
         (graph.type(value).element != ElementType::unknown && graph.shapes().extents(graph.type(value).shape));
}

void check_operator(ir::Graph& graph, OperatorId id) {
  const Definition* definition = find_definition(graph.kind_of(id));
  if (definition == nullptr) throw Error("it has no kernel");
  const std::span<const OperandId> inputs = graph.inputs(id);
  // The fault lies with an earlier operator, which is reported.
  if (!std::ranges::all_of(inputs, [&](OperandId input) { return is_settled(graph, input); })) return;
  if (inputs.size() > kMostInputs) throw Error("it has more than {} inputs", kMostInputs);
  bool has_fp8 = false;
  for (std::size_t at = 0; at < inputs.size(); ++at) {
    if (inputs[at] == OperandId::none) continue;
    check_type(graph, inputs[at]);
    has_fp8 |= is_fp8(graph.type(inputs[at]).element);
    if (is_structural(graph, id, at) && graph.constant(inputs[at]) == nullptr) {
      throw Error("its `{}` is not known before the model runs",
                  ir::port_at(graph.kind_of(id).schema->inputs, at)->name);
    }
  }
  if (!ir::infer(graph, id).valid) throw Error("its inputs and attributes do not fit together");
  if (!has_fp8 && !ir::accepts_types(graph, id)) throw Error("it does not take these element types");
  for (const OperandId value : graph.outputs(id)) {
    if (graph[value].omitted) continue;
    check_type(graph, value);
    if (graph[value].use_count > 0) Rehearsal(graph).run(*definition, value);
  }
}

}  // namespace

void check_support(ir::Graph& graph) {
  struct Refusal {
    std::string first;
    int count = 0;
  };
  std::map<std::pair<std::string, std::string>, Refusal> refusals;
  const auto attempt = [&](const std::string& kind, const std::string& subject, const auto& check) {
    try {
      check();
    } catch (const Error& error) {
      Refusal& refusal = refusals[{kind, error.what()}];
      if (refusal.count++ == 0) refusal.first = subject;
    }
  };
  for (const OperatorId id : graph.sorted()) {
    if (graph[id].region != ir::RegionId::root || graph[id].kind <= ir::KindId::constant) continue;
    attempt(graph.kind_of(id).name(), graph.describe(id), [&] { check_operator(graph, id); });
  }
  const ir::Region& main = graph[ir::RegionId::root];
  for (const OperandId input : main.inputs) {
    attempt("", fmt::format("the input `{}`", graph.name(input)), [&] { check_type(graph, input); });
  }
  for (std::size_t at = 0; at < main.output_names.size() && refusals.empty(); ++at) {
    attempt("", fmt::format("the output `{}`", main.output_names[at]),
            [&] { check_type(graph, graph.outputs(ir::RegionId::root)[at]); });
  }
  if (refusals.empty()) return;
  std::string message = "the model cannot be compiled:";
  for (const auto& [key, refusal] : refusals) {
    const std::string others = refusal.count > 1 ? fmt::format(" and {} more", refusal.count - 1) : "";
    message += fmt::format("\n  {}{}: {}", refusal.first, others, key.second);
  }
  throw Error(message);
}

}  // namespace regraft::rocm
