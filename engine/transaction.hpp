// The one door through which rules change a graph. Nothing changes until every check has passed.
#pragma once

#include <map>
#include <set>
#include <tuple>

#include "engine/conversions.hpp"
#include "engine/duplicates.hpp"
#include "engine/restraints.hpp"
#include "engine/worklist.hpp"
#include <regraft/engine/match.hpp>
#include <regraft/engine/rewrite.hpp>

namespace regraft::engine {

class Transaction {
 public:
  using GroupKey = std::tuple<const ActiveRule*, OperatorId, OperandId>;

  explicit Transaction(Match& match, const Target* target = nullptr);

  /// Prepares for a phase whose deepest pattern has this depth.
  void reset(int depth, bool finds_duplicates);
  /// Starts the attempts at one operator.
  void begin(OperatorId root) {
    root_ = root;
    first_staged_ = graph_.operator_limit();
    first_staged_region_ = graph_.region_limit();
    m_.region = graph_[root].region;
    m_.restart();
  }

  [[nodiscard]] OperatorId root() const { return root_; }

  /// Whether the rule about to be tried is `required`, whatever its own declaration says.
  void set_required(bool is_required) { is_required_ = is_required; }
  /// Whether the target or a `fragile` line has stopped a rewrite since the last call.
  bool was_withheld() { return std::exchange(was_withheld_, false); }

  /// Notes a replacement, or fails the match if the types forbid it.
  bool replace(OperandId from, OperandId to, bool prove_shape);
  /// Notes that the operators of one of the root's subgraphs are to move out of it, so that results may read them.
  bool hoist(ir::RegionId region) {
    return graph_[region].owner == root_ && std::exchange(hoisted_, region) == ir::RegionId::none;
  }
  /// Notes that a staged subgraph is to have the inputs and the operators of one of the root's.
  void take_over(ir::RegionId old, ir::RegionId staged) { takeovers_.push_back({old, staged}); }
  /// Notes that a staged input is to take the place of one of the graph's.
  void exchange_input(Replacement inputs) { new_inputs_.push_back(inputs); }
  /// Lets the value replace an output of the graph that has another type.
  void allow_as_output(OperandId value) { new_outputs_.push_back(value); }
  /// Applies what was noted if that is wanted and safe, and otherwise forgets it.
  bool finish(bool wanted);
  /// What the last `finish` that succeeded did.
  [[nodiscard]] Change last() const { return {m_.rule->entry, root_, moved_, added_, applied_, erased_}; }
  /// `finish` then only says whether it would have succeeded. Returns the old setting.
  bool rehearse(bool is_rehearsal = true) { return std::exchange(is_rehearsal_, is_rehearsal); }
  /// The judge sees each rewrite that has passed every check, while it is still staged, and may refuse it.
  using Judge = std::function<bool(std::span<const Replacement>)>;
  void set_judge(Judge judge) { judge_ = std::move(judge); }

  /// Moves the operators into the subgraph of a new one of that kind, which takes their place. They must be in order
  /// and in one region, and no path between two of them may lead through another operator.
  void outline(std::span<const OperatorId> members, KindId kind);

  /// Removes an operator that nothing needs, and then those that only it needed. Returns them all.
  std::span<const OperatorId> erase_if_dead(OperatorId id) {
    erased_.clear();
    if (is_dead(id)) erase(id);
    return erased_;
  }
  /// Counts rewrites and removals, so that a caller can tell whether anything has happened.
  [[nodiscard]] std::size_t changes() const { return changes_; }

  /// Pins these in every phase from now on.
  void keep(std::span<const OperatorId> ids) { kept_ = ids; }
  /// No pattern matches a pinned operator. See `find_pinned`.
  [[nodiscard]] bool is_pinned(OperatorId id) const { return ir::index(id) < pinned_.size() && pinned_[ir::index(id)]; }

  /// Finds the pinned operators anew, and says whether one has come free, as when a failing operator was dead.
  bool unpin();

  /// The inputs or outputs of a live, wide operator. They are listed once for all attempts, and last until it changes.
  List<OperandId> wide_inputs(OperatorId id);
  List<OperandId> wide_outputs(OperatorId id);

  Restraints& restraints() { return restraints_; }
  Conversions& conversions() { return conversions_; }
  Facts& facts() { return facts_; }
  Worklist& worklist() { return worklist_; }
  DuplicateTable& duplicates() { return duplicates_; }
  std::set<GroupKey>& tried_groups() { return tried_groups_; }
  /// The values that `earlier_equal` was asked about and that had these contents. Some may be gone, or have changed.
  std::vector<OperandId>& with_contents(ir::ShapeId contents) { return with_contents_[contents]; }

 private:
  [[nodiscard]] bool is_staged(OperatorId id) const { return ir::index(id) >= first_staged_; }
  [[nodiscard]] bool is_replaced(OperandId value) const;
  [[nodiscard]] bool is_dead(OperatorId id) const {
    const ir::Operator& op = graph_[id];
    const auto is_read = [&](OperandId value) { return graph_[value].use_count > 0; };
    return std::ranges::none_of(graph_.outputs(id), is_read) && op.state == ir::Operator::State::live &&
           !graph_.has_effects(id);
  }

  [[nodiscard]] bool goes(OperatorId id) const;

  // reshaping.cpp: the changes to subgraphs and to the interface.
  [[nodiscard]] bool is_in_scope(ir::RegionId region, ir::RegionId reader_region) const;
  [[nodiscard]] bool is_new_output(Replacement replacement) const;
  bool collect_subgraph(ir::RegionId region, OperatorId owner, int depth);
  bool check_reshaping();
  void move_regions();
  void change_interface();

  bool check();
  bool collect(OperandId value, ir::RegionId reader_region, int depth = 0);
  bool check_order();
  bool check_restraints();
  void apply();
  void name_added();
  void erase(OperatorId id);
  void release(OperandId value);

  Match& m_;
  ir::Graph& graph_;
  Worklist worklist_;
  DuplicateTable duplicates_;
  Facts facts_;
  const Target* target_;
  Restraints restraints_;
  std::set<GroupKey> tried_groups_;
  std::map<ir::ShapeId, std::vector<OperandId>> with_contents_;
  std::map<OperatorId, std::vector<OperandId>> wide_inputs_;
  std::map<OperatorId, std::vector<OperandId>> wide_outputs_;
  std::vector<bool> pinned_;
  Conversions conversions_;
  Judge judge_;
  std::span<const OperatorId> kept_;
  bool is_rehearsal_ = false;
  bool is_required_ = false;
  bool was_withheld_ = false;
  std::size_t changes_ = 0;

  OperatorId root_ = OperatorId::none;
  ir::RegionId hoisted_ = ir::RegionId::none;
  struct Takeover {
    ir::RegionId old;
    ir::RegionId staged;
  };
  std::vector<Takeover> takeovers_;
  std::vector<ir::RegionId> claimed_;  ///< The root's subgraphs that the results move or take over.
  std::vector<Replacement> new_inputs_;
  std::vector<OperandId> new_outputs_;
  std::uint32_t first_staged_ = 0;
  std::uint32_t first_staged_region_ = 0;
  std::uint32_t rank_ = 0;  ///< Of the earliest operator replaced, where the new ones go.
  std::vector<Replacement> replacements_;
  std::vector<Replacement> applied_;
  std::vector<OperatorId> added_;     ///< The staged operators that the results need, each after its inputs.
  std::vector<bool> is_added_;        ///< By distance from `first_staged_`.
  std::vector<OperatorId> reused_;    ///< The live operators that the results read.
  std::vector<OperatorId> advanced_;  ///< The live operators that must move up to come before the results.
  std::vector<OperatorId> moved_;     ///< Those, and the ones hoisted.
  std::vector<OperatorId> dying_;
  std::vector<OperatorId> erased_;
  std::string name_;
};

/// For each operator, whether it touches a value that some operator changes in place, or leads up to an operator that
/// would fail if its subgraph ran. Empty if none does.
std::vector<bool> find_pinned(ir::Graph& graph, std::span<const OperatorId> kept);

}  // namespace regraft::engine
