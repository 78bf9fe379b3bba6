#include "engine/index.hpp"

#include "engine/arguments.hpp"

namespace regraft::engine {
namespace {

using grammar::Probe;
using Facet = Probe::Facet;

constexpr std::size_t kNoAnswer = SIZE_MAX;

/// Small numbers of either sign get small indices.
std::size_t answer_for(Int number) {
  if (number < -Probe::kMostValue || number > Probe::kMostValue) return kNoAnswer;
  return number < 0 ? (-2 * number) - 1 : 2 * number;
}

template <class Vector>
decltype(auto) grown_to(Vector& items, std::size_t at) {
  if (items.size() <= at) items.resize(at + 1);
  return items[at];
}

void insert_sorted(std::vector<std::uint32_t>& rules, std::uint32_t rule) {
  const auto place = std::ranges::lower_bound(rules, rule);
  if (place == rules.end() || *place != rule) rules.insert(place, rule);
}

}  // namespace

RuleIndex::RuleIndex(Match& match, std::span<const ActiveRule* const> rules)
    : m_(match), graph_(match.graph), rules_(rules) {
  for (std::uint32_t kind = 0; kind < graph_.kind_count(); ++kind)
    kinds_.seen.push_back(graph_.operator_count(KindId{kind}) > 0);
  for (std::uint32_t rule = 0; rule < rules.size(); ++rule) {
    const std::span<const Probe> probes = rules[rule]->entry->keys;
    for (auto start = probes.begin(); start != probes.end();) {
      const auto end = std::ranges::find(start + 1, probes.end(), Probe::kRoot, &Probe::position);
      insert({rule, {start, end}});
      start = end;
    }
  }
}

std::size_t RuleIndex::expected_answer(const Key& key, const Probe& probe) {
  if (probe.facet != Facet::kind) return answer_for(probe.value);
  if (probe.value == Probe::kAnyKind) return ir::index(KindId::none);
  return ir::index(probe.value == Probe::kConstant ? KindId::constant
                                                   : rules_[key.rule]->linkage->kind(graph_, probe.value));
}

bool RuleIndex::postpone(const Key& key) {
  const auto waits = [&](Watch& watch, const Probe& probe) {
    const std::size_t answer = expected_answer(key, probe);
    if (grown_to(watch.seen, answer)) return false;
    grown_to(watch.waiting, answer).push_back(key);
    return true;
  };
  // Kinds come first, since waiting for one costs nothing.
  for (const Probe& probe : key.probes) {
    if (probe.facet == Facet::kind && probe.value != Probe::kAnyKind && waits(kinds_, probe)) return true;
  }
  return std::ranges::any_of(key.probes, [&](const Probe& probe) {
    if (probe.facet == Facet::kind) return false;
    const Probe question{.facet = probe.facet, .attribute = probe.attribute};
    const KindId kind = probe.facet == Facet::attribute
                            ? static_cast<KindId>(expected_answer(key, key.probes[probe.from]))
                            : KindId::none;
    const auto watch = std::ranges::find_if(
        watches_, [&](const auto& other) { return other->question == question && other->kind == kind; });
    if (watch != watches_.end()) return waits(**watch, probe);
    // A question first asked in mid-sweep has missed the answers behind it.
    return !is_sweeping_ && waits(*watches_.emplace_back(std::make_unique<Watch>(Watch{question, kind})), probe);
  });
}

void RuleIndex::wake(Watch& watch, std::size_t answer) {
  is_sweeping_ = true;
  grown_to(watch.seen, answer) = true;
  for (const Key& key : std::exchange(grown_to(watch.waiting, answer), {})) {
    const Probe& last = key.probes.back();
    has_missed_operators_ |=
        &watch == &kinds_ && last.position == Probe::kAnywhere && expected_answer(key, last) == answer;
    insert(key);
  }
}

void RuleIndex::notice_facets(OperatorId id) {
  for (const std::unique_ptr<Watch>& watch : watches_) {
    if (present(watch->kind) && watch->kind != graph_[id].kind) continue;
    const auto consider = [&](OperandId value) {
      const std::size_t answer = ask(watch->question, id, value);
      if (answer != kNoAnswer && (answer >= watch->seen.size() || !watch->seen[answer])) wake(*watch, answer);
    };
    if (graph_[id].output_count == 0) consider(OperandId::none);
    std::ranges::for_each(graph_.outputs(id), consider);
  }
}

void RuleIndex::insert(const Key& key) {
  if (postpone(key)) return;
  if (key.probes[0].value == Probe::kAnyKind) {
    insert_sorted(nodes_[0].rules, key.rule);
    for (const std::uint32_t root : roots_) insert_sorted(nodes_[root].rules, key.rule);
    return;
  }
  const auto enter = [&](std::uint32_t& child, std::vector<std::uint32_t> rules) {
    const std::uint32_t node = child = child != 0 ? child : nodes_.size();
    if (node == nodes_.size()) nodes_.push_back({std::move(rules), {}});
    return node;
  };
  std::uint32_t node = enter(grown_to(roots_, expected_answer(key, key.probes[0])), nodes_[0].rules);
  for (const Probe& probe : key.probes.subspan(1)) {
    if (probe.position == Probe::kAnywhere) break;
    std::vector<Branch>& branches = nodes_[node].branches;
    Probe question = probe;
    question.value = 0;
    auto branch = std::ranges::find(branches, question, &Branch::question);
    if (branch == branches.end()) branch = branches.insert(branch, {question, {}});
    node = enter(grown_to(branch->children, expected_answer(key, probe)), {});
  }
  insert_sorted(nodes_[node].rules, key.rule);
}

std::span<const std::uint32_t> RuleIndex::search(const Node& root, OperatorId id) {
  found_.clear();
  path_.assign(1, id);
  descend(root);
  if (found_.empty()) return root.rules;
  found_.insert(found_.end(), root.rules.begin(), root.rules.end());
  std::ranges::sort(found_);
  found_.erase(std::ranges::unique(found_).begin(), found_.end());
  return found_;
}

void RuleIndex::descend(const Node& node) {
  for (const auto& [question, children] : node.branches) {
    const auto follow = [&](OperatorId op, OperandId value) {
      const std::size_t answer = ask(question, op, value);
      if (answer >= children.size() || children[answer] == 0) return;
      const Node& child = nodes_[children[answer]];
      for (const std::uint32_t rule : child.rules) found_.push_back(rule);
      path_.push_back(op);
      descend(child);
      path_.pop_back();
    };
    const OperatorId from = path_[question.from];
    if (question.position == Probe::kItself) {
      follow(from, graph_[from].output_count > 0 ? graph_.output(from) : OperandId::none);
      continue;
    }
    const bool either = question.position == Probe::kEitherInput;
    for (int position = either ? 0 : question.position; position <= (either ? 1 : question.position); ++position) {
      if (const OperandId input = graph_.input(from, position); present(input)) follow(graph_.producer(input), input);
    }
  }
}

std::size_t RuleIndex::ask(const Probe& question, OperatorId op, OperandId value) {
  if (question.facet == Facet::kind) return ir::index(graph_[op].kind);
  const ir::Type type = present(value) ? graph_.type(value) : ir::Type{};
  if (question.facet == Facet::element_type) return answer_for(ir::index(type.element));
  if (question.facet == Facet::rank)
    return ir::Shapes::is_ranked(type.shape) ? answer_for(std::ssize(graph_.shapes().dims(type.shape))) : kNoAnswer;
  const ir::Schema* schema = graph_.kind_of(op).schema;
  const ir::AttributeSchema* declared = schema != nullptr ? schema->argument(question.attribute) : nullptr;
  const Value held = declared != nullptr ? read_argument(m_, op, *declared) : Value{};
  if (m_.failed()) return kNoAnswer;
  if (const auto* element = held.as<DType>()) return answer_for(ir::index(*element));
  return held.as<Int>() != nullptr ? answer_for(*held.as<Int>()) : kNoAnswer;
}

}  // namespace regraft::engine
