// Changes a graph that is already built. Hosts do not get this header: they change a graph by rules.
#pragma once

#include <regraft/ir/graph.hpp>

namespace regraft::ir {

/// These keep the graph consistent, but not right: that is the job of the engine's transaction.
class Editor {
 public:
  explicit Editor(Graph& graph) : graph_(graph) {}

  OperatorId stage(const OperatorSpec& spec) { return graph_.stage(spec); }
  OperandId stage_constant(TensorId tensor) { return graph_.stage_constant(tensor); }
  /// Makes a staged operator live.
  void link(OperatorId id, std::uint32_t rank) { graph_.link(id, rank); }
  /// Records that `id` was made by a rewrite of `source`.
  void derive(OperatorId id, OperatorId source) { graph_.derive(id, source); }
  /// Forgets the operators from this id on, none of which may have been linked.
  void discard_staged(std::uint32_t from) { graph_.discard_staged(from); }
  /// Moves every use, at a constant cost for each.
  void replace_uses(OperandId from, OperandId to) { graph_.replace_uses(from, to); }
  /// Removes one operator and its uses of others. Its inputs and outputs stay readable.
  void erase(OperatorId id) { graph_.erase(id); }
  void set_rank(OperatorId id, std::uint32_t rank) { graph_.set_rank(id, rank); }
  /// Moves the operators of a subgraph without inputs to the region around it. Only its output stays.
  void hoist(RegionId id) { graph_.hoist(id); }
  /// Says that the value's readers will soon be visited. The first on the list is the latest, which may lie far ahead.
  void prefetch_readers(OperandId id) const {
    if (graph_[id].first_use != Graph::kNoUse) __builtin_prefetch(&graph_.uses_[graph_[id].first_use]);
  }
  /// Takes an unread input out of the main graph's interface.
  void remove_input(OperandId input) {
    std::erase(graph_.regions_.front().inputs, input);
    graph_.erase(graph_.producer(input));
  }

  /// Forgets the regions from this id on, none of which may have a live operator.
  void discard_regions(std::uint32_t from) { graph_.regions_.resize(from); }
  /// For setting the inputs and outputs of a region that is being built.
  Region& region(RegionId id) { return graph_.regions_[index(id)]; }
  /// Puts a live operator into a subgraph. The caller takes it off the list of its old region.
  void move(OperatorId id, RegionId to) {
    graph_.operators_[index(id)].region = to;
    region(to).members.push_back(id);
    for (const RegionId nested : graph_.regions(id)) region(nested).parent = to;
    graph_.order_is_current_ = false;
  }

 private:
  Graph& graph_;
};

}  // namespace regraft::ir
