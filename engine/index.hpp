// The tree of shared prefixes that leads from an operator to the few rules that could match there.
#pragma once

#include "engine/match.hpp"

namespace regraft::engine {

/// The tree only narrows the choice; each rule then runs its own matcher. So prefixes can be shared freely without
/// upsetting priorities, and compiled and interpreted rules can stand in one phase.
class RuleIndex {
 public:
  /// `rules` is in the order in which they are tried.
  RuleIndex(ir::Graph& graph, std::span<const ActiveRule* const> rules);

  /// Positions in `rules`, ascending. The span lasts until the next call.
  std::span<const std::uint32_t> candidates(OperatorId id) {
    const std::uint32_t kind = ir::index(graph_[id].kind);
    if (kind >= roots_.size()) return nodes_[0].rules;
    if (awaited_[kind]) [[unlikely]] rebuild();
    const Node& root = nodes_[roots_[kind]];
    return root.branches.empty() ? root.rules : search(root, id);
  }
  /// Whether no rule can match anywhere in the graph as it is.
  [[nodiscard]] bool is_empty() const { return nodes_.size() == 1 && nodes_[0].rules.empty(); }

 private:
  struct Branch {
    int from;
    int position;
    std::vector<std::uint32_t> children;  ///< By kind. Node 0 is no child.
  };

  struct Node {
    std::vector<std::uint32_t> rules;
    std::vector<Branch> branches;
  };

  void rebuild();
  void insert(std::uint32_t rule, std::span<const grammar::Probe> key);
  std::span<const std::uint32_t> search(const Node& root, OperatorId id);
  void descend(const Node& node);

  ir::Graph& graph_;
  std::span<const ActiveRule* const> rules_;
  std::vector<Node> nodes_;  ///< The first holds the rules that may match at any operator.
  std::vector<std::uint32_t> roots_;
  /// The kinds that the graph lacks. Keys that need one are left out until a rule builds it.
  std::vector<bool> awaited_;
  std::vector<OperatorId> path_;
  std::vector<std::uint32_t> found_;
};

}  // namespace regraft::engine
