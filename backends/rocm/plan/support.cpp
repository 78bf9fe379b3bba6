// Finds every operator that has no kernel, before any is generated.
#include <fmt/format.h>

#include <array>
#include <ranges>

#include "backends/rocm/operators/definition.hpp"
#include "backends/rocm/plan/control.hpp"
#include "backends/rocm/plan/grouping.hpp"
#include "backends/rocm/plan/planner.hpp"
#include <regraft/ir/inference.hpp>
#include <regraft/support/error.hpp>

namespace regraft::rocm {
namespace {

using ir::OperandId;
using ir::OperatorId;

/// Stands in for a kernel, so that a definition can be asked whether it covers an operator by running it.
class Rehearsal final : public Context {
 public:
  explicit Rehearsal(ir::Graph& graph) : graph_(graph) {}

  void run(const Definition& definition, OperandId value) {
    const Size count = count_of(graph_, value);
    if (count != 0 && definition.element)
      definition.element({Operation(graph_, value), *this, table_}, table_.variable("at", count));
  }

  Expr element(OperandId value, Expr /*at*/) override { return table_.parameter("x", graph_.type(value).element); }
  Expr lookup(const ir::Tensor& tensor, Expr /*at*/) override { return table_.parameter("x", tensor.type()); }
  Expr checked(Expr /*index*/, Size extent) override { return table_.variable("i", extent); }
  Expr combine(const std::string& /*combiner*/, Expr identity, Size count, Expr /*at*/, const Term& term) override {
    return count == 0 ? identity : term(table_.variable("k", count));
  }

 private:
  ir::Graph& graph_;
  Expressions table_;
};

/// Whether the host can work it out: from the inputs' sizes, measurements, and the sizes that subgraphs hand on.
bool is_computable(const ir::Graph& graph, Size size) {
  return std::ranges::all_of(variables_in(size), [&](Size variable) {
    const auto [form, value, axis] = variable.take_apart();
    if (form != ir::Dimensions::Form::unknown) return form == ir::Dimensions::Form::symbol;
    const OperatorId id = graph.producer(static_cast<OperandId>(value.fixed()));
    const OperatorId owner = graph[id].kind == ir::KindId::input ? graph[graph[id].region].owner : id;
    return owner != OperatorId::none && !regions_of(graph, owner).empty();
  });
}

bool is_settled(ir::Graph& graph, OperandId value) {
  if (value == OperandId::none) return true;
  return graph.type(value).element != ElementType::unknown && ir::Shapes::is_ranked(graph.type(value).shape) &&
         std::ranges::all_of(shape_of(graph, value), [&](Size size) { return is_computable(graph, size); });
}

void check_type(ir::Graph& graph, OperandId value) {
  const ir::Type& type = graph.type(value);
  if (type.container != ir::Container::tensor) throw Error("only tensors are supported");
  if (type.element == ElementType::unknown) throw Error("an element type is not known");
  if (info(type.element).bits < 8 || info(type.element).precision == 0 || type.element == ElementType::f8e8m0) {
    throw Error("the element type {} is not supported", name(type.element));
  }
  static_cast<void>(count_of(graph, value));
  if (!is_settled(graph, value)) throw Error("the sizes of its result cannot be worked out from those of its inputs");
}

/// What the rules that lower an operator leave alone.
struct Limit {
  std::string_view kind;
  std::string_view text;
};

constexpr std::string_view kRecurrentLimit =
    "it is compiled with Sigmoid, Tanh and Relu as activations and no `input_forget`";
constexpr std::string_view kRoundingLimit =
    "it is compiled from opset 11 on, for integers, with one scale for its first input and one for its result";
constexpr auto kLimits = std::to_array<Limit>({
    {"Attention",
     "it is compiled for a fixed number and width of heads, and from opset 24 for a mask of several columns"},
    {"ConvInteger", "it is compiled for tensors that are not empty, with one zero point for its first input"},
    {"Compress", "it is compiled from opset 11 on"},
    {"MatMulNBits", "it is compiled for weights of 2, 4 or 8 bits in whole blocks, with no `g_idx`"},
    {"NonZero", "it is compiled from opset 11 on, for a tensor with at least one axis"},
    {"GRU", kRecurrentLimit},
    {"LSTM", kRecurrentLimit},
    {"QLinearConv", kRoundingLimit},
    {"QLinearMatMul", kRoundingLimit},
    {"QuantizeLinear", "it is compiled from opset 11 on, and with no `precision`"},
    {"RNN", kRecurrentLimit},
    {"TopK", "it is compiled from opset 9 on, for a `k` of 1 to 4096"},
});

std::string why_no_kernel(const ir::Graph& graph, const ir::Kind& kind) {
  if (kind.schema == nullptr && kind.dialect != nullptr && graph.version(*kind.dialect) > kind.dialect->version) {
    return fmt::format("the model has opset {}, and the newest known is {}", graph.version(*kind.dialect),
                       kind.dialect->version);
  }
  const auto* const limit = std::ranges::find(kLimits, kind.name(), &Limit::kind);
  return std::string(kind.schema != nullptr && limit != kLimits.end() ? limit->text : "it has no kernel");
}

/// Inference leaves the size of a window's result open where ONNX Runtime and the specification give different ones.
void check_windows(ir::Graph& graph, OperatorId id) {
  static constexpr auto kWindowed =
      std::to_array<std::string_view>({"AveragePool", "Conv", "ConvTranspose", "LpPool", "MaxPool"});
  const std::string& kind = graph.kind_of(id).name();
  if (std::ranges::count(kWindowed, kind) == 0 || is_settled(graph, graph.output(id))) return;
  throw Error(
      "{}", kind == "ConvTranspose"
                ? "its `auto_pad` asks for more than its windows cover, where ONNX Runtime and the specification differ"
                : "its window is larger than its padded input, or has an `auto_pad` on which ONNX Runtime and the "
                  "specification differ");
}

void check_control(ir::Graph& graph, OperatorId id) {
  for (const ir::RegionId region : regions_of(graph, id)) {
    const bool is_loop = control_of(graph, id) == Control::loop;
    for (const OperandId input : graph[region].inputs | std::views::drop(is_loop ? 2 : 0)) check_type(graph, input);
  }
  for (const OperandId output : graph.outputs(id)) check_type(graph, output);
}

/// What is inside an operator that has no kernel does not matter.
bool is_planned(const ir::Graph& graph, ir::RegionId region) {
  return region == ir::RegionId::root ||
         (control_of(graph, graph[region].owner) != Control::none && is_planned(graph, graph[region].parent));
}

/// `follows_refusal` is set for the values that come from a refused operator, directly or not.
void check_operator(ir::Graph& graph, OperatorId id, const std::vector<bool>& follows_refusal) {
  const ir::Kind& kind = graph.kind_of(id);
  const auto is_free = [&](OperandId value) { return is_made_of_sizes(graph, value); };
  if (graph[id].output_count > 0 && std::ranges::all_of(graph.outputs(id), is_free)) return;
  if (kind.schema == nullptr) throw Error("{}", why_no_kernel(graph, kind));
  const std::span<const OperandId> inputs = graph.inputs(id);
  // The fault then lies with an earlier operator, which is reported. Rules could not lower this one without its shapes.
  if (!std::ranges::all_of(inputs, [&](OperandId input) { return is_settled(graph, input); })) return;
  for (std::size_t at = 0; at < inputs.size(); ++at) {
    if (inputs[at] == OperandId::none || !is_structural(graph, id, at) || graph.constant(inputs[at]) != nullptr)
      continue;
    if (structure_of(graph, id, at) != Structure::form && is_made_of_sizes(graph, inputs[at])) continue;
    if (follows_refusal[index(inputs[at])]) return;
    throw Error("its `{}` is not known before the model runs", ir::port_at(kind.schema->inputs, at)->name);
  }
  if (!ir::infer(graph, id).valid) throw Error("its inputs and attributes do not fit together");
  if (control_of(graph, id) != Control::none) {
    const auto is_refused = [&](ir::RegionId region) {
      return std::ranges::any_of(graph.outputs(region), [&](OperandId value) { return follows_refusal[index(value)]; });
    };
    return std::ranges::any_of(graph.regions(id), is_refused) ? void() : check_control(graph, id);
  }
  const Definition* definition = find_definition(kind);
  if (definition == nullptr) throw Error("{}", why_no_kernel(graph, kind));
  if (inputs.size() > kMostInputs) throw Error("it has more than {} inputs", kMostInputs);
  bool has_fp8 = false;
  for (const OperandId input : inputs) {
    if (input == OperandId::none) continue;
    check_type(graph, input);
    has_fp8 |= is_fp8(graph.type(input).element);
  }
  check_windows(graph, id);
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
      return true;
    } catch (const Error& error) {
      Refusal& refusal = refusals[{kind, error.what()}];
      if (refusal.count++ == 0) refusal.first = subject;
      return false;
    }
  };
  std::vector<bool> follows_refusal(graph.operand_limit());
  const std::span<const OperatorId> order = graph.sorted();
  for (const OperatorId id : std::vector(order.begin(), order.end())) {
    if (graph[id].kind <= ir::KindId::constant || !is_planned(graph, graph[id].region)) continue;
    const auto follows = [&](OperandId input) { return input != OperandId::none && follows_refusal[index(input)]; };
    const bool passes =
        attempt(graph.kind_of(id).name(), graph.describe(id), [&] { check_operator(graph, id, follows_refusal); });
    for (const OperandId output : graph.outputs(id)) {
      follows_refusal[index(output)] = !passes || std::ranges::any_of(graph.inputs(id), follows);
    }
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
