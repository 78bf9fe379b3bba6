#include "engine/transaction.hpp"

#include <fmt/format.h>

#include <unordered_set>

#include "engine/broadcasts.hpp"
#include "ir/editor.hpp"
#include <regraft/ir/inference.hpp>

namespace regraft::engine {

using ir::index;

Transaction::Transaction(Match& match, const Target* target)
    : m_(match),
      graph_(match.graph),
      worklist_(match.graph),
      duplicates_(match.graph),
      facts_(match.graph, this),
      target_(target),
      restraints_(match.graph, facts_, target) {
  match.facts = &facts_;
  match.transaction = this;
}

void Transaction::reset(int depth, bool finds_duplicates) {
  worklist_.reset(depth);
  if (finds_duplicates) duplicates_.reset();
  tried_groups_.clear();
  facts_.clear();
  pinned_ = find_pinned(graph_, kept_);
}

bool Transaction::unpin() {
  if (pinned_.empty()) return false;
  const std::vector<bool> before = std::exchange(pinned_, find_pinned(graph_, kept_));
  return std::ranges::any_of(std::views::iota(0U, static_cast<std::uint32_t>(before.size())), [&](std::uint32_t at) {
    return before[at] && graph_.is_live(OperatorId{at}) && !is_pinned(OperatorId{at});
  });
}

List<OperandId> Transaction::wide_inputs(OperatorId id) {
  return wide_inputs_.try_emplace(id, graph_.inputs(id).begin(), graph_.inputs(id).end()).first->second;
}

List<OperandId> Transaction::wide_outputs(OperatorId id) {
  std::vector<OperandId>& outputs = wide_outputs_[id];
  for (auto position = static_cast<std::uint32_t>(outputs.size()); position < graph_[id].output_count; ++position)
    outputs.push_back(m_.output(id, position));
  return outputs;
}

bool Transaction::replace(OperandId from, OperandId to, bool prove_shape) {
  if (from == to || graph_[from].use_count == 0) return true;
  if (!present(to)) return m_.fail("the rule has no value for an output that is read");
  if (!new_outputs_.empty() && is_new_output({from, to})) {
    replacements_.push_back({from, to});
    return true;
  }
  const ir::Type& before = graph_.type(from);
  const ir::Type& after = graph_.type(to);
  const bool both_known = before.element != DType::unknown && after.element != DType::unknown;
  const bool differs =
      (both_known && (before.element != after.element || before.container != after.container)) ||
      (before.shape != after.shape && (prove_shape || graph_.shapes().proved_different(before.shape, after.shape)));
  if (differs) {
    return m_.fail([&] {
      return fmt::format("the result would be {} in place of {}", graph_.shapes().to_string(after),
                         graph_.shapes().to_string(before));
    });
  }
  const OperatorId old = graph_.producer(from);
  if (graph_.has_effects(old))
    return m_.fail([&] { return graph_.describe(old) + " is not known to be free of effects"; });
  if (before.shape != after.shape && graph_.kind_of(old).traits.has(ir::Trait::elementwise) &&
      std::ranges::count(graph_.inputs(old), to) > 0) {
    return m_.fail("the other inputs may broadcast the result to a larger shape");
  }
  // An output that shares its value with something else needs a copy, which older opsets have only for tensors.
  const auto is_no_output = [&](OperatorId reader) { return graph_[reader].kind != KindId::output; };
  if (before.container != ir::Container::tensor && !is_staged(graph_.producer(to)) &&
      !graph_.all_readers(from, is_no_output)) {
    return m_.fail("an output that is not a tensor keeps an operator of its own");
  }
  replacements_.push_back({from, to});
  return true;
}

bool Transaction::finish(bool wanted) {
  const bool is_safe = wanted && check() && (!judge_ || judge_(replacements_));
  facts_.forget_staged();
  if (is_safe && !is_rehearsal_) {
    apply();
    applied_.swap(replacements_);
  } else {
    // A staged loop may have derived the types in the root's body anew.
    const bool may_have_retyped = graph_.operator_limit() > first_staged_ && !graph_.regions(root_).empty();
    ir::Editor(graph_).discard_staged(first_staged_);
    ir::Editor(graph_).discard_regions(first_staged_region_);
    if (may_have_retyped) ir::infer(graph_, root_);
  }
  takeovers_.clear();
  new_inputs_.clear();
  new_outputs_.clear();
  replacements_.clear();
  hoisted_ = ir::RegionId::none;
  return is_safe;
}

bool Transaction::is_replaced(OperandId value) const {
  return std::ranges::binary_search(replacements_, value, {}, &Replacement::from);
}

bool Transaction::goes(OperatorId id) const {
  const auto is_unread = [&](OperandId value) { return graph_[value].use_count == 0 || is_replaced(value); };
  return std::ranges::all_of(graph_.outputs(id), is_unread) && !graph_.has_effects(id);
}

bool Transaction::check() {
  if (replacements_.empty()) return m_.fail("the rule would change nothing");
  if (replacements_.size() > 1) {
    std::ranges::sort(replacements_, {}, &Replacement::from);
    if (std::ranges::adjacent_find(replacements_, {}, &Replacement::from) != replacements_.end())
      return m_.fail("the rule replaces one value twice");
  }
  added_.clear();
  reused_.clear();
  claimed_.clear();
  is_added_.assign(graph_.operator_limit() - first_staged_, false);
  rank_ = UINT32_MAX;
  for (const auto& [from, to] : replacements_) {
    const ir::Operator& old = graph_[graph_.producer(from)];
    rank_ = std::min(rank_, old.rank);
    if (!collect(to, old.region)) return false;
  }
  const int depth = m_.rule->entry->reach.depth;
  const auto keeps_shape = [&](const Replacement& one) {
    return graph_.type(one.from).shape == graph_.type(one.to).shape;
  };
  if (depth > 0 && !std::ranges::all_of(replacements_, keeps_shape) && !keeps_broadcasts(m_, root_, depth, reused_))
    return false;
  return check_reshaping() && check_order() && check_restraints();
}

bool Transaction::check_restraints() {
  const grammar::RuleEntry& rule = *m_.rule->entry;
  const Claim* claim = restraints_.objection({rule, is_required_ || rule.is_required, replacements_, added_, reused_});
  was_withheld_ = claim != nullptr;
  return claim == nullptr || m_.fail([&] { return describe(*claim, *target_); });
}

/// The recursion is as deep as the rule's right-hand side, not as the graph.
bool Transaction::collect(OperandId value, ir::RegionId reader_region, int depth) {
  if (!present(value)) return true;
  const OperatorId id = graph_.producer(value);
  const ir::RegionId region = graph_[id].region;
  if (region != reader_region && !is_in_scope(region, reader_region))
    return m_.fail([&] { return m_.describe(value) + " is not in scope where the result is read"; });
  if (!is_staged(id)) {
    reused_.push_back(id);
    return !is_replaced(value) || m_.fail("the result reads the value that it replaces");
  }
  if (graph_.kind_of(id).traits.has(ir::Trait::writes))
    return m_.fail("a rule cannot build an operator that writes in place");
  if (region != graph_[root_].region && graph_[id].kind > KindId::constant &&
      graph_.encloses(region, graph_[root_].region) && !graph_.is_pure(id))
    return m_.fail("only a pure operator can be built outside the subgraph");
  if (is_added_[index(id) - first_staged_]) return true;
  is_added_[index(id) - first_staged_] = true;
  if (depth == kDeepestBuilt) return m_.fail("a replacement may be at most {} operators deep", kDeepestBuilt);
  const auto collect_input = [&](OperandId input) { return collect(input, region, depth + 1); };
  if (!std::ranges::all_of(graph_.inputs(id), collect_input)) return false;
  for (const ir::RegionId inner : graph_.regions(id)) {
    if (!collect_subgraph(inner, id, depth)) return false;
  }
  added_.push_back(id);
  return true;
}

/// What the results read must be able to come before every replaced operator. Ranks bound the search for a cycle.
bool Transaction::check_order() {
  advanced_.clear();
  const grammar::Reach& reach = m_.rule->entry->reach;
  const bool reads_only_upstream = !reach.sideways && !reach.duplicates && replacements_.size() == 1 &&
                                   graph_.producer(replacements_[0].from) == root_;
  const auto is_earlier = [&](OperatorId id) { return graph_[id].rank < rank_ + (reads_only_upstream ? 1 : 0); };
  if (std::ranges::all_of(reused_, is_earlier)) return true;

  std::unordered_set<OperatorId> seen;
  const auto reach_to = [&](OperatorId id) {
    if (graph_[id].rank >= rank_ && seen.insert(id).second) advanced_.push_back(id);
  };
  std::ranges::for_each(reused_, reach_to);
  for (std::size_t next = 0; next < advanced_.size();) {
    const OperatorId id = advanced_[next++];
    if (std::ranges::any_of(graph_.inputs(id), [&](OperandId input) { return is_replaced(input); })) {
      return m_.fail([&] { return "the result would depend on itself, through " + graph_.describe(id); });
    }
    if (graph_[id].rank > rank_ && graph_[id].kind > KindId::constant && (is_pinned(id) || graph_.has_effects(id))) {
      return m_.fail([&] { return graph_.describe(id) + " has effects, and would have to run earlier"; });
    }
    graph_.for_each_dependency(id, reach_to);
  }
  return true;
}

void Transaction::apply() {
  ++changes_;
  moved_.clear();
  erased_.clear();
  if (hoisted_ != ir::RegionId::none || !takeovers_.empty()) move_regions();
  std::ranges::sort(advanced_, {}, [&](OperatorId id) { return std::pair(graph_[id].rank, id); });
  for (const OperatorId id : advanced_) {
    ir::Editor(graph_).set_rank(id, rank_);
    moved_.push_back(id);
    worklist_.add(id);
  }
  if (!added_.empty()) name_added();
  for (const OperatorId id : added_) {
    ir::Editor(graph_).link(id, rank_);
    ir::Editor(graph_).derive(id, root_);
    for (const OperandId input : graph_.inputs(id)) facts_.readers_changed(input);
    worklist_.add(id);
    if (!graph_.regions(id).empty()) worklist_.touch(id, true);
  }
  if (!new_inputs_.empty() || !new_outputs_.empty()) change_interface();
  for (const auto& [from, to] : replacements_) {
    const ir::Type before = graph_.type(from);
    ir::Type after = graph_.type(to);
    if (is_staged(graph_.producer(to)) && new_outputs_.empty()) {
      // The rule says that they are equal, so what was known of the old value holds for the new.
      if (after.element == DType::unknown)
        std::tie(after.element, after.container) = std::pair(before.element, before.container);
      if (!ir::Shapes::is_ranked(after.shape)) after.shape = before.shape;
      graph_.set_type(to, after);
    }
    const bool retype = before != after || (graph_.constant(to) != nullptr && graph_.constant(from) == nullptr);
    graph_.for_each_reader(from, [&](OperatorId reader) {
      worklist_.touch(reader, retype);
      facts_.changed(reader);
      if (is_wide(graph_[reader])) wide_inputs_.erase(reader);
    });
    facts_.readers_changed(from);
    facts_.readers_changed(to);
    ir::Editor(graph_).replace_uses(from, to);
  }
  for (const Replacement& replacement : replacements_) {
    const OperatorId old = graph_.producer(replacement.from);
    if (is_dead(old)) erase(old);
    if (graph_.is_live(old)) worklist_.touch(old);
  }
  for (const Replacement& inputs : new_inputs_) erase(graph_.producer(inputs.from));
}

/// A result takes the names of what it replaces. An operator on the way to it adds its kind to those of the root.
void Transaction::name_added() {
  bool root_name_is_taken = false;
  for (const auto& [from, to] : replacements_) {
    const OperatorId id = graph_.producer(to);
    if (!is_staged(id) || graph_[to].name != ir::NameId::empty) continue;
    graph_.set_name(to, graph_[from].name);
    const OperatorId old = graph_.producer(from);
    if (graph_[id].name != ir::NameId::empty || (old == root_ && std::exchange(root_name_is_taken, true))) continue;
    graph_.set_name(id, graph_[old].name != ir::NameId::empty ? graph_[old].name : graph_[from].name);
  }
  const OperandId first = replacements_.front().from;
  const ir::NameId operator_stem = graph_[root_].name != ir::NameId::empty ? graph_[root_].name : graph_[first].name;
  const auto derive = [&](ir::NameId stem, OperatorId id) {
    // Names are cut short so that a long chain of rewrites cannot make them grow without end.
    constexpr std::size_t kLongestStem = 160;
    const std::string_view text = graph_.name(stem);
    name_ = text;
    if (text.size() > kLongestStem) name_ = fmt::format("{:.{}}", text, kLongestStem);
    return graph_.add_name(name_.append("_").append(graph_.kind_of(id).name()));
  };
  for (const OperatorId id : added_) {
    if (graph_[id].name == ir::NameId::empty && graph_[id].kind > KindId::constant)
      graph_.set_name(id, derive(operator_stem, id));
    for (const OperandId output : graph_.outputs(id)) {
      if (graph_[output].name == ir::NameId::empty && !graph_[output].omitted)
        graph_.set_name(output, derive(graph_[first].name, id));
    }
  }
}

void Transaction::erase(OperatorId id) {
  ++changes_;
  dying_.push_back(id);
  while (!dying_.empty()) {
    const OperatorId next = dying_.back();
    dying_.pop_back();
    if (!graph_.is_live(next)) continue;
    ir::Editor(graph_).erase(next);
    erased_.push_back(next);
    for (const ir::RegionId region : graph_.regions(next)) {
      if (graph_[region].owner == next)
        dying_.insert(dying_.end(), graph_[region].members.begin(), graph_[region].members.end());
    }
    for (const OperandId input : graph_.inputs(next)) {
      if (present(input)) release(input);
    }
  }
}

/// A value has lost a reader.
void Transaction::release(OperandId value) {
  facts_.readers_changed(value);
  const ir::Operand& operand = graph_[value];
  const OperatorId producer = operand.producer;
  if (operand.use_count == 1) {
    // The last reader may now match `sole`, or be folded without the constant staying behind.
    const bool is_constant = graph_[producer].kind == KindId::constant;
    graph_.for_each_reader(value, [&](OperatorId reader) {
      if (is_constant || worklist_.mark(reader).watched) worklist_.touch(reader);
    });
  } else if (operand.use_count == 0) {
    // Whether one with many outputs is dead is found out when it is next visited.
    const bool has_several = graph_[producer].output_count > 1;
    if (!(has_several && is_wide(graph_[producer])) && is_dead(producer)) {
      dying_.push_back(producer);
    } else if (has_several) {
      worklist_.touch(producer);
    }
  }
}

}  // namespace regraft::engine
