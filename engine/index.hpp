// The tree of shared prefixes that leads from an operator to the few rules that could match there.
#pragma once

#include <regraft/engine/match.hpp>

namespace regraft::engine {

/// A discrimination tree. Each rule has keys (see grammar/reach.hpp), and keys that start with the same questions share
/// a path. `Neg(Neg(x))`, `Neg(Sub(a, b))` and `Cast(x, to: f16)` give
///
///     root is Neg ── input 0 is ─┬─ Neg: the first rule
///                                └─ Sub: the second
///     root is Cast ── `to` is ───── f16: the third
///
/// A lookup answers each question from the graph, follows every branch that fits, and gathers the rules on the way.
///
/// The tree only narrows the choice; each rule then runs its own matcher. So prefixes can be shared freely without
/// upsetting priorities, and compiled and interpreted rules can stand in one phase.
///
/// A key stays out of the tree until everything that it asks for has been seen somewhere in the graph. That is soon
/// enough, as a pattern's root is visited after the rest of it, and it makes a rule for another kind of model free.
class RuleIndex {
 public:
  /// `rules` is in the order in which they are tried.
  RuleIndex(Match& match, std::span<const ActiveRule* const> rules);

  /// Call it on every operator that is visited, inputs included.
  void notice(OperatorId id) {
    const ir::Operator& op = graph_[id];
    if (ir::index(op.kind) >= kinds_.seen.size() || !kinds_.seen[ir::index(op.kind)]) [[unlikely]]
      wake(kinds_, ir::index(op.kind));
    if (!watches_.empty()) notice_facets(id);
  }

  /// Positions in `rules`, ascending. The span lasts until the next call.
  std::span<const std::uint32_t> candidates(OperatorId id) {
    const std::uint32_t kind = ir::index(graph_[id].kind);
    const Node& root = nodes_[kind < roots_.size() ? roots_[kind] : 0];
    return root.branches.empty() ? root.rules : search(root, id);
  }

  /// Whether a rule that waited for a kind anywhere in the graph has woken, and so may match behind the sweep.
  [[nodiscard]] bool has_missed_operators() const { return has_missed_operators_; }

  /// Whether no rule can match anywhere in the graph as it is.
  [[nodiscard]] bool is_empty() const { return nodes_.size() == 1 && nodes_[0].rules.empty() && watches_.empty(); }

 private:
  struct Key {
    std::uint32_t rule;
    std::span<const grammar::Probe> probes;
  };

  struct Branch {
    grammar::Probe question;
    std::vector<std::uint32_t> children;  ///< By answer. Node 0 is no child.
  };

  struct Node {
    std::vector<std::uint32_t> rules;  ///< Ascending.
    std::vector<Branch> branches;
  };

  /// The keys that wait for each answer to one question.
  struct Watch {
    grammar::Probe question;
    KindId kind = KindId::none;  ///< Of the operators that have the attribute in question.
    std::vector<bool> seen;
    std::vector<std::vector<Key>> waiting;
  };

  void insert(const Key& key);
  bool postpone(const Key& key);
  void wake(Watch& watch, std::size_t answer);
  void notice_facets(OperatorId id);
  std::size_t expected_answer(const Key& key, const grammar::Probe& probe);
  std::size_t ask(const grammar::Probe& question, OperatorId op, OperandId value);
  std::span<const std::uint32_t> search(const Node& root, OperatorId id);
  void descend(const Node& node);

  Match& m_;
  ir::Graph& graph_;
  std::span<const ActiveRule* const> rules_;
  std::vector<Node> nodes_ = std::vector<Node>(1);  ///< The first holds the rules that may match at any operator.
  std::vector<std::uint32_t> roots_;
  Watch kinds_;
  std::vector<std::unique_ptr<Watch>> watches_;
  bool is_sweeping_ = false;
  bool has_missed_operators_ = false;
  std::vector<OperatorId> path_;
  std::vector<std::uint32_t> found_;
};

}  // namespace regraft::engine
