#include "engine/index.hpp"

namespace regraft::engine {
namespace {

using grammar::Probe;

KindId kind_of(const Probe& probe, const ActiveRule& rule, ir::Graph& graph) {
  return probe.kind == Probe::kConstant ? KindId::constant : rule.linkage->kind(graph, probe.kind);
}

template <class Visit>
void for_each_key(std::span<const Probe> probes, const Visit& visit) {
  for (auto start = probes.begin(); start != probes.end();) {
    const auto end = std::ranges::find(start + 1, probes.end(), Probe::kRoot, &Probe::position);
    visit(std::span(start, end));
    start = end;
  }
}

void sort_unique(std::vector<std::uint32_t>& rules) {
  std::ranges::sort(rules);
  rules.erase(std::unique(rules.begin(), rules.end()), rules.end());
}

}  // namespace

RuleIndex::RuleIndex(ir::Graph& graph, std::span<const ActiveRule* const> rules) : graph_(graph), rules_(rules) {
  // Every kind gets its id first, so that the tables can be sized once.
  for (const ActiveRule* rule : rules) {
    for (const Probe& probe : rule->entry->keys) {
      if (probe.kind != Probe::kAnyKind) kind_of(probe, *rule, graph);
    }
  }
  rebuild();
}

void RuleIndex::rebuild() {
  nodes_.assign(1, {});
  roots_.assign(graph_.kind_count(), 0);
  awaited_.assign(graph_.kind_count(), false);
  for (std::uint32_t rule = 0; rule < rules_.size(); ++rule) {
    for_each_key(rules_[rule]->entry->keys, [&](std::span<const Probe> key) { insert(rule, key); });
  }
  sort_unique(nodes_[0].rules);
  for (const std::uint32_t root : roots_) {
    if (root == 0) continue;
    std::ranges::copy(nodes_[0].rules, std::back_inserter(nodes_[root].rules));
    sort_unique(nodes_[root].rules);
  }
}

void RuleIndex::insert(std::uint32_t rule, std::span<const Probe> key) {
  const auto kind = [&](const Probe& probe) { return kind_of(probe, *rules_[rule], graph_); };
  for (const Probe& probe : key) {
    if (probe.kind == Probe::kAnyKind || graph_.operator_count(kind(probe)) > 0) continue;
    awaited_[ir::index(kind(probe))] = true;
    return;
  }
  if (key[0].kind == Probe::kAnyKind) return nodes_[0].rules.push_back(rule);

  const auto enter = [&](std::uint32_t& child) {
    const std::uint32_t node = child = child != 0 ? child : nodes_.size();
    if (node == nodes_.size()) nodes_.emplace_back();
    return node;
  };
  std::uint32_t node = enter(roots_[ir::index(kind(key[0]))]);
  for (const Probe& probe : key.subspan(1)) {
    std::vector<Branch>& branches = nodes_[node].branches;
    auto branch = std::ranges::find_if(branches, [&](const Branch& other) { return other.from == probe.from && other.position == probe.position; });
    if (branch == branches.end()) branch = branches.insert(branch, {probe.from, probe.position, {}});
    const std::size_t slot = ir::index(kind(probe));
    branch->children.resize(std::max(branch->children.size(), slot + 1));
    node = enter(branch->children[slot]);
  }
  nodes_[node].rules.push_back(rule);
}

std::span<const std::uint32_t> RuleIndex::search(const Node& root, OperatorId id) {
  found_.clear();
  path_.assign(1, id);
  descend(root);
  if (found_.empty()) return root.rules;
  found_.insert(found_.end(), root.rules.begin(), root.rules.end());
  sort_unique(found_);
  return found_;
}

void RuleIndex::descend(const Node& node) {
  for (const Branch& branch : node.branches) {
    const bool either = branch.position == Probe::kEitherInput;
    for (int position = either ? 0 : branch.position; position <= (either ? 1 : branch.position); ++position) {
      const OperandId input = graph_.input(path_[branch.from], position);
      if (!present(input)) continue;
      const OperatorId producer = graph_.producer(input);
      const std::uint32_t kind = ir::index(graph_[producer].kind);
      if (kind >= branch.children.size() || branch.children[kind] == 0) continue;
      const Node& child = nodes_[branch.children[kind]];
      found_.insert(found_.end(), child.rules.begin(), child.rules.end());
      path_.push_back(producer);
      descend(child);
      path_.pop_back();
    }
  }
}

}  // namespace regraft::engine
