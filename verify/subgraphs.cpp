#include "verify/subgraphs.hpp"

#include <fmt/format.h>

#include "ir/editor.hpp"
#include <regraft/support/error.hpp>

namespace regraft::verify {
namespace {

using ir::OperandId;
using ir::OperatorId;
using ir::RegionId;

/// Marks all that the nodes read, directly or not, except through `skipped`.
std::vector<bool> needed_by(const Instance& instance, std::vector<Use> pending, const Subgraph* skipped) {
  std::vector<bool> is_needed(instance.nodes.size());
  while (!pending.empty()) {
    const Use use = pending.back();
    pending.pop_back();
    if (!use || is_needed[use.node]) continue;
    is_needed[use.node] = true;
    const Node& node = instance.nodes[use.node];
    pending.insert(pending.end(), node.inputs.begin(), node.inputs.end());
    for (const auto& [name, subgraph] : node.branches) {
      if (&subgraph != skipped) pending.insert(pending.end(), subgraph.results.begin(), subgraph.results.end());
    }
  }
  return is_needed;
}

}  // namespace

OperandId add_argument(const Node& node, ir::Graph& graph) {
  const OperandId argument = graph.output(graph.add({.kind = ir::KindId::input}));
  graph.set_type(argument, {.element = node.value.type(), .shape = graph.shapes().intern(node.value.shape())});
  return argument;
}

OperatorId enclose(const Instance& instance, const Subgraph& subgraph, Realisation& made) {
  ir::Graph& graph = made.graph;
  const auto operand = [&](Use use) { return graph.output(made.operators[use.node], use.output); };
  // While an instance is being made it has no outputs yet, so the owner and all after it count as some.
  std::vector<Use> outer = instance.outputs;
  for (auto node = std::ssize(made.operators); node < std::ssize(instance.nodes); ++node)
    outer.push_back({static_cast<int>(node)});
  const std::vector<bool> is_outside = needed_by(instance, std::move(outer), &subgraph);
  const std::vector<bool> is_needed = needed_by(instance, subgraph.results, nullptr);

  ir::Editor editor(graph);
  const RegionId region = graph.add_region(RegionId::root);
  for (const Use use : subgraph.arguments) {
    const ir::Operator& argument = graph[made.operators[use.node]];
    if (is_outside[use.node] || !instance.nodes[use.node].is_argument || instance.nodes[use.node].is_input ||
        argument.kind != ir::KindId::input || argument.region != RegionId::root)
      return OperatorId::none;
    editor.move(made.operators[use.node], region);
    editor.region(region).inputs.push_back(operand(use));
  }
  for (std::size_t node = 0; node < made.operators.size(); ++node) {
    const OperatorId id = made.operators[node];
    if (is_needed[node] && !is_outside[node] && !instance.nodes[node].is_leaf() && graph[id].region == RegionId::root)
      editor.move(id, region);
  }
  std::vector<OperandId> results;
  std::vector<std::string> names;
  for (const Use use : subgraph.results) {
    results.push_back(operand(use));
    names.push_back(fmt::format("result{}_{}", ir::index(region), names.size()));
  }
  graph.set_outputs(std::move(names), results, region);
  return graph[region].output;
}

bool has_stray_arguments(const Instance& instance, const Realisation& made) {
  for (std::size_t at = 0; at < instance.nodes.size(); ++at) {
    const Node& node = instance.nodes[at];
    if (node.is_argument && !node.is_input && made.graph[made.operators[at]].region == RegionId::root) return true;
  }
  return false;
}

bool runs_too_long(const Instance& instance, ir::Graph& graph) {
  if (std::ranges::none_of(instance.nodes, &Node::is_argument)) return false;
  constexpr int kMostValues = 500;
  int values = 0;
  try {
    eval::run(graph, instance.samples(), [&](OperandId /*id*/, const Tensor& /*value*/) {
      if (++values > kMostValues) throw Error("it runs too long");
    });
  } catch (const Error&) {
    return values > kMostValues;
  }
  return false;
}

}  // namespace regraft::verify
