// Holds rewrites to what the target claims, and keeps `rounding` rules off what is fragile.
#pragma once

#include <map>

#include "engine/facts.hpp"
#include <regraft/engine/rewrite.hpp>

namespace regraft::engine {

/// A rewrite that has passed every other check, and is not yet applied.
struct Proposal {
  const grammar::RuleEntry& rule;
  bool is_required = false;
  std::span<const Replacement> replacements;  ///< Sorted by `from`.
  std::span<const OperatorId> added;          ///< Staged.
  std::span<const OperatorId> reused;         ///< The live operators that the results read.
};

/// A rewrite can bring a form about in two ways. It may build the form's root, which is then among the staged operators
/// and can be matched as it is. Or it may give an old operator a new input: without the Identity,
/// `Cast(Identity(Cast(x)))` is a cast of a cast. For that, the readers are copied onto the new values, as staged
/// operators, and each copy is matched beside its original.
///
/// A form that the rewrite only carries over is no objection, so a model that the target never ran is still simplified.
class Restraints {
 public:
  /// With no target, everything is allowed.
  Restraints(ir::Graph& graph, Facts& facts, const Target* target);

  /// The claim that stands against it, or null.
  const Claim* objection(const Proposal& proposal);
  /// The first claim with this stance that matches at the operator, or null.
  const Claim* first_match(grammar::Stance stance, OperatorId id);
  /// What the operator costs there, if the target says.
  std::optional<Int> cost(OperatorId id) {
    return first_match(grammar::Stance::cost, id) != nullptr ? unpack<Maybe<Int>>(m_, m_.answer) : std::nullopt;
  }

 private:
  struct Linked {
    const Claim* claim;
    Linkage* linkage;
  };

  /// The claims that can match at operators of one kind.
  struct Candidates {
    std::vector<Linked> claims;
    int depth = 0;  ///< Of the deepest.
  };

  void build_index();
  [[nodiscard]] const Candidates& candidates(OperatorId id) const {
    const std::uint32_t kind = ir::index(graph_[id].kind);
    return kind < by_kind_.size() ? by_kind_[kind] : at_any_kind_;
  }
  bool matches(const Linked& linked, OperatorId id);
  bool matches_any(const Linked& linked, std::span<const OperatorId> ids);

  const Claim* fragile(const Proposal& proposal);
  const Claim* built(const Proposal& proposal);
  const Claim* taken_away(const Proposal& proposal);
  const Claim* joined(const Proposal& proposal);
  std::span<const OperatorId> removed(const Proposal& proposal);
  void find_readers(const Proposal& proposal);
  OperatorId copy_onto_successors(OperatorId id, std::span<const Replacement> replacements);

  ir::Graph& graph_;
  const Target* target_;
  Match m_;
  std::map<const RuleUnit*, Linkage> linkages_;
  std::vector<Candidates> by_kind_;
  Candidates at_any_kind_;
  std::vector<KindId> far_sighted_;  ///< Those with a claim that sees past the producers of the inputs.
  int depth_ = 0;                    ///< Of the deepest claim whose root is of a kind that the graph has.
  std::vector<OperatorId> removed_;
  std::vector<OperatorId> readers_;
  std::vector<OperatorId> reused_;
  std::vector<OperandId> inputs_;
  std::map<OperandId, OperandId> copies_;  ///< Of the readers' results, for the readers of those.
};

/// Such as "the target `npu` lacks this form (npu.rules:3): It has no kernel."
std::string describe(const Claim& claim, const Target& target);

}  // namespace regraft::engine
