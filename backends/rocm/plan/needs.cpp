#include "backends/rocm/plan/needs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <regraft/ir/inference.hpp>

namespace regraft::rocm {
namespace {

using Relation = Requirement::Relation;

void add(std::vector<Need>& needs, Need need) {
  const auto is_same = [&](const Need& other) {
    return other.relation == need.relation && other.left == need.left && other.right == need.right;
  };
  if (need.left != need.right && std::ranges::none_of(needs, is_same)) needs.push_back(std::move(need));
}

void find_needs(ir::Graph& graph, ir::OperatorId id, std::vector<Need>& needs) {
  ir::Shapes& shapes = graph.shapes();
  const auto note = [&](Relation relation, ir::Dim left, ir::Dim right, const char* remark = "") {
    add(needs, {relation, {left, shapes}, {right, shapes}, graph.describe(id) + remark});
  };
  for (const auto& [left, right, broadcasts] : shapes.find_assumptions([&] { ir::infer(graph, id); })) {
    if (broadcasts) {
      for (const ir::Dim side : {left, right}) note(Relation::broadcast, side, shapes.broadcast(left, right).value());
    } else {
      note(Relation::equal, left, right);
    }
  }
  for (const ir::OperandId output : graph.outputs(id)) {
    if (!ir::Shapes::is_ranked(graph.type(output).shape)) continue;
    for (const ir::Dim dim : shapes.dims(graph.type(output).shape)) {
      if (!shapes.proved_at_most(0, dim)) note(Relation::at_most, 0, dim, " would have a negative size");
    }
  }
}

}  // namespace

void find_needs(ir::Graph& graph, Needs& needs) {
  const std::span<const ir::OperatorId> order = graph.sorted();
  for (const ir::OperatorId id : std::vector(order.begin(), order.end())) {
    // Inferring an operator with subgraphs would find their assumptions too.
    if (graph.regions(id).empty()) find_needs(graph, id, needs[graph[id].region]);
  }
}

void need_same_outputs(ir::Graph& graph, std::span<const ir::Type> before, Needs& needs) {
  ir::Shapes& shapes = graph.shapes();
  for (std::size_t at = 0; at < before.size(); ++at) {
    if (!ir::Shapes::is_ranked(before[at].shape)) continue;
    const std::span<const ir::Dim> old = shapes.dims(before[at].shape);
    const std::span<const ir::Dim> now = shapes.dims(graph.type(graph.outputs(ir::RegionId::root)[at]).shape);
    const std::string subject = fmt::format("the output `{}`", graph[ir::RegionId::root].output_names[at]);
    for (std::size_t axis = 0; axis < std::min(old.size(), now.size()); ++axis)
      add(needs[ir::RegionId::root], {Relation::equal, {old[axis], shapes}, {now[axis], shapes}, subject});
  }
}

}  // namespace regraft::rocm
