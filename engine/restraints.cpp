#include "engine/restraints.hpp"

#include <fmt/format.h>

#include "engine/fold.hpp"
#include "engine/query.hpp"
#include "ir/editor.hpp"

namespace regraft::engine {

using grammar::Probe;
using grammar::Stance;

namespace {

bool binds(const Claim& claim, const Proposal& proposal) {
  return claim.stance < Stance::cost && (claim.stance != Stance::slow || !proposal.is_required);
}

}  // namespace

Restraints::Restraints(ir::Graph& graph, Facts& facts, const Target* target)
    : graph_(graph), target_(target != nullptr && !target->claims.empty() ? target : nullptr), m_(graph) {
  m_.facts = &facts;
}

void Restraints::build_index() {
  const auto add = [](Candidates& list, const Linked& linked) {
    if (!list.claims.empty() && list.claims.back().claim == linked.claim) return;
    list.claims.push_back(linked);
    if (linked.claim->stance < Stance::cost) list.depth = std::max(list.depth, linked.claim->entry().reach.depth);
  };
  for (const Claim& claim : target_->claims) {
    const Linked linked{&claim, &linkages_.try_emplace(claim.unit.get(), *claim.unit).first->second};
    for (const Probe& probe : claim.entry().keys) {
      if (probe.position != Probe::kRoot) continue;
      if (probe.value == Probe::kAnyKind) {
        add(at_any_kind_, linked);
        for (Candidates& list : by_kind_) add(list, linked);
        continue;
      }
      const std::uint32_t kind =
          ir::index(probe.value == Probe::kConstant ? KindId::constant : linked.linkage->kind(graph_, probe.value));
      if (by_kind_.size() <= kind) by_kind_.resize(kind + 1, at_any_kind_);
      add(by_kind_[kind], linked);
    }
  }
  for (std::uint32_t kind = 0; kind < by_kind_.size(); ++kind) {
    if (by_kind_[kind].depth > std::max(at_any_kind_.depth, 1)) far_sighted_.push_back(KindId{kind});
  }
}

bool Restraints::matches(const Linked& linked, OperatorId id) {
  return run_query(m_, *linked.linkage, linked.claim->query, id);
}

bool Restraints::matches_any(const Linked& linked, std::span<const OperatorId> ids) {
  return std::ranges::any_of(ids, [&](OperatorId id) { return matches(linked, id); });
}

const Claim* Restraints::first_match(Stance stance, OperatorId id) {
  if (target_ == nullptr) return nullptr;
  if (linkages_.empty()) build_index();
  for (const Linked& linked : candidates(id).claims) {
    if (linked.claim->stance == stance && matches(linked, id)) return linked.claim;
  }
  return nullptr;
}

const Claim* Restraints::objection(const Proposal& proposal) {
  if (target_ == nullptr) return nullptr;
  if (linkages_.empty()) build_index();
  removed_.clear();
  m_.successors.clear();
  for (const auto& [from, to] : proposal.replacements) m_.successors.emplace_back(to, from);
  const Claim* claim = fragile(proposal);
  if (claim == nullptr) claim = built(proposal);
  if (claim == nullptr && !proposal.is_required) claim = taken_away(proposal);
  return claim != nullptr ? claim : joined(proposal);
}

/// The replaced operators, and those of the pattern that nothing else reads.
std::span<const OperatorId> Restraints::removed(const Proposal& proposal) {
  if (!removed_.empty()) return removed_;
  reused_.assign(proposal.reused.begin(), proposal.reused.end());
  std::ranges::sort(reused_);
  for (const Replacement& replacement : proposal.replacements) {
    const OperatorId id = graph_.producer(replacement.from);
    if (removed_.empty() || removed_.back() != id) removed_.push_back(id);
  }
  std::size_t next = 0;
  for (int depth = 0; depth < proposal.rule.reach.depth; ++depth) {
    for (const std::size_t end = removed_.size(); next < end; ++next) {
      for (const OperandId input : graph_.inputs(removed_[next])) {
        if (!present(input) || graph_[input].use_count > 1) continue;
        const OperatorId id = graph_.producer(input);
        if (graph_[id].kind > KindId::constant && !std::ranges::binary_search(reused_, id)) removed_.push_back(id);
      }
    }
  }
  return removed_;
}

const Claim* Restraints::fragile(const Proposal& proposal) {
  if (proposal.rule.fidelity != grammar::Fidelity::rounding || proposal.is_required) return nullptr;
  // A fold does the model's own arithmetic, only earlier.
  const auto is_fold = [&](const Replacement& one) {
    return graph_.constant(one.to) != nullptr && may_fold(graph_, graph_.producer(one.from));
  };
  if (std::ranges::all_of(proposal.replacements, is_fold)) return nullptr;
  for (const OperatorId id : removed(proposal)) {
    if (const Claim* claim = first_match(Stance::fragile, id)) return claim;
  }
  return nullptr;
}

const Claim* Restraints::built(const Proposal& proposal) {
  const auto is_lacking = [&](OperatorId id) { return first_match(Stance::lacks, id) != nullptr; };
  for (const OperatorId id : proposal.added) {
    for (const Linked& linked : candidates(id).claims) {
      if (!binds(*linked.claim, proposal) || !matches(linked, id)) continue;
      const bool is_carried_over = linked.claim->stance == Stance::lacks
                                       ? std::ranges::any_of(removed(proposal), is_lacking)
                                       : matches_any(linked, removed(proposal));
      if (!is_carried_over) return linked.claim;
    }
  }
  return nullptr;
}

/// The model's results are what the target made of it, so what the target computes differently must also stay.
const Claim* Restraints::taken_away(const Proposal& proposal) {
  for (const auto& [from, to] : proposal.replacements) {
    for (const Linked& linked : candidates(graph_.producer(from)).claims) {
      if (linked.claim->stance == Stance::differs && matches(linked, graph_.producer(from)) &&
          !matches(linked, graph_.producer(to)) && !matches_any(linked, proposal.added))
        return linked.claim;
    }
  }
  return nullptr;
}

/// Those from which some claim can see a replaced value, and those in between, in the graph's order.
void Restraints::find_readers(const Proposal& proposal) {
  readers_.clear();
  depth_ = std::max(at_any_kind_.depth, 1);
  for (const KindId kind : far_sighted_) {
    if (graph_.operator_count(kind) > 0) depth_ = std::max(depth_, by_kind_[ir::index(kind)].depth);
  }
  int distance = 1;
  const auto add_readers = [&](OperandId value) {
    graph_.for_each_reader(value, [&](OperatorId reader) {
      if (graph_[reader].kind != KindId::output && (distance < depth_ || candidates(reader).depth >= distance))
        readers_.push_back(reader);
    });
  };
  const auto sort_from = [&](std::size_t first) {
    const auto part = readers_ | std::views::drop(first);
    std::ranges::sort(part, {}, [&](OperatorId id) { return std::pair(graph_[id].rank, id); });
    readers_.erase(std::ranges::unique(part).begin(), readers_.end());
  };
  for (const Replacement& replacement : proposal.replacements) add_readers(replacement.from);
  for (std::size_t next = 0; ++distance <= depth_;) {
    sort_from(next);
    for (const std::size_t end = readers_.size(); next < end; ++next)
      std::ranges::for_each(graph_.outputs(readers_[next]), add_readers);
  }
  if (readers_.size() > 1) sort_from(0);
}

OperatorId Restraints::copy_onto_successors(OperatorId id, std::span<const Replacement> replacements) {
  inputs_.clear();
  for (const OperandId input : graph_.inputs(id)) {
    const auto replaced = std::ranges::lower_bound(replacements, input, {}, &Replacement::from);
    const auto copied = copies_.find(input);
    const OperandId kept = copied != copies_.end() ? copied->second : input;
    inputs_.push_back(replaced != replacements.end() && replaced->from == input ? replaced->to : kept);
  }
  const ir::Operator original = graph_[id];
  const OperatorId copy =
      ir::Editor(graph_).stage({original.kind, inputs_, original.attributes, original.output_count, original.region});
  for (std::uint32_t position = 0; position < original.output_count; ++position) {
    const OperandId old = graph_.output(id, position);
    const OperandId successor = graph_.output(copy, position);
    graph_.set_type(successor, graph_.type(old));
    if (graph_[old].omitted) graph_.omit(successor);
    if (depth_ > 1) copies_.emplace(old, successor);
    m_.successors.emplace_back(successor, old);
  }
  return copy;
}

const Claim* Restraints::joined(const Proposal& proposal) {
  find_readers(proposal);
  if (std::ranges::none_of(readers_, [&](OperatorId reader) { return candidates(reader).depth > 0; })) return nullptr;
  copies_.clear();
  const std::uint32_t first_copy = graph_.operator_limit();
  const Claim* found = nullptr;
  for (auto reader = readers_.begin(); reader != readers_.end() && found == nullptr; ++reader) {
    const OperatorId copy = copy_onto_successors(*reader, proposal.replacements);
    for (const Linked& linked : candidates(copy).claims) {
      if (!binds(*linked.claim, proposal) || linked.claim->entry().reach.depth == 0) continue;
      const bool will_match = matches(linked, copy);
      if ((will_match || linked.claim->stance == Stance::differs) && will_match != matches(linked, *reader))
        found = linked.claim;
    }
  }
  m_.facts->forget_staged();
  ir::Editor(graph_).discard_staged(first_copy);
  return found;
}

std::string describe(const Claim& claim, const Target& target) {
  constexpr auto kPhrases =
      std::to_array<std::string_view>({"lacks this form", "computes this form differently", "runs this form slowly"});
  const grammar::RuleEntry& entry = claim.entry();
  const std::string what = claim.stance == Stance::fragile
                               ? "rounding must not change here"
                               : fmt::format("the target `{}` {}", target.name, kPhrases.at(ir::index(claim.stance)));
  return fmt::format("{} ({}:{}){}{}", what, entry.path, entry.line, entry.doc.empty() ? "" : ": ", entry.doc);
}

std::vector<Lack> find_lacking(ir::Graph& graph, const Target& target) {
  Facts facts(graph);
  Restraints restraints(graph, facts, &target);
  std::vector<Lack> found;
  for (const OperatorId id : graph.sorted()) {
    if (graph[id].kind <= KindId::constant) continue;
    if (const Claim* claim = restraints.first_match(Stance::lacks, id)) found.push_back({id, describe(*claim, target)});
  }
  return found;
}

}  // namespace regraft::engine
