// The driver: one sweep of the graph for each phase, and a worklist for what changes behind it.
#include <regraft/engine/rewrite.hpp>

#include <fmt/ranges.h>

#include <set>

#include "engine/activation.hpp"
#include "engine/index.hpp"
#include "engine/partition.hpp"
#include "engine/placement.hpp"
#include "engine/spent_tensors.hpp"
#include "engine/transaction.hpp"
#include <regraft/ir/inference.hpp>
#include <regraft/support/error.hpp>

namespace regraft::engine {
namespace {

using grammar::Strategy;
using State = Worklist::Mark::State;

class Driver {
 public:
  Driver(ir::Graph& graph, const Target* target, const Options& options)
      : graph_(graph),
        options_(options),
        match_(graph),
        transaction_(match_, target),
        worklist_(transaction_.worklist()),
        activation_(match_, options),
        spent_tensors_(graph),
        fuel_(options.fuel.value_or(SIZE_MAX)) {}

  Outcome run(const Pipeline& pipeline) {
    activation_.check_names(pipeline);
    transaction_.keep(options_.kept);
    std::vector<std::vector<RunnableRule*>> phases;
    for (const Phase& phase : pipeline.phases) {
      std::vector<RunnableRule*>& enabled = phases.emplace_back();
      for (const Rule& rule : phase) {
        if (activation_.is_enabled(rule.entry())) enabled.push_back(&activation_.activate(rule));
      }
    }
    for (const std::vector<RunnableRule*>& phase : phases) {
      if (is_settled(phase)) continue;
      run_phase(phase);
      while (transaction_.unpin()) run_phase(phase);
      for (RunnableRule* rule : phase) rule->settled_at = transaction_.changes();
    }
    remove_dead_code();
    for (const auto& [key, rule] : activation_.rules()) {
      if (rule.fired > 0) outcome_.fired[std::string(rule.entry->name)] += rule.fired;
    }
    for (auto& [rule, places] : outcome_.withheld)
      std::erase_if(places, [&](OperatorId id) { return !graph_.is_live(id); });
    std::erase_if(outcome_.withheld, [](const auto& entry) { return entry.second.empty(); });
    std::erase_if(outcome_.created, [&](const auto& made) { return !graph_.is_live(made.first); });
    outcome_.out_of_fuel = fuel_ == 0;
    return std::move(outcome_);
  }

 private:
  /// A rule that has run to its end has nothing to do until the graph changes. So a phase has nothing to do if each of
  /// its other rules asks for something that the graph lacks.
  bool is_settled(const std::vector<RunnableRule*>& phase) {
    std::vector<const ActiveRule*> others;
    for (const RunnableRule* rule : phase) {
      if (rule->settled_at == transaction_.changes()) continue;
      if (rule->entry->strategy != Strategy::rule) return false;
      others.push_back(rule);
    }
    return others.size() < phase.size() && RuleIndex(match_, others).is_empty();
  }

  /// The ordinary rules run first, and again after each placement or partition that has changed the graph.
  void run_phase(const std::vector<RunnableRule*>& phase) {
    const auto is_ordinary = [](const RunnableRule* rule) { return rule->entry->strategy == Strategy::rule; };
    std::vector<RunnableRule*> rules;
    std::ranges::copy_if(phase, std::back_inserter(rules), is_ordinary);
    if (!rules.empty()) run_rules(rules, !has_swept_);
    for (RunnableRule* rule : phase) {
      if (is_ordinary(rule) || fuel_ == 0) continue;
      const std::size_t changes_seen = transaction_.changes();
      rule->entry->strategy == Strategy::placement ? place(*rule) : partition(*rule);
      if (transaction_.changes() != changes_seen) run_rules(rules, true);
    }
  }

  /// Any sweep does that too.
  void remove_dead_code() {
    if (!has_swept_) run_rules({}, true);
  }

  /// Neither can loop, so they need no budget.
  void prepare_for_whole_graph(const RunnableRule& rule) {
    remove_dead_code();
    transaction_.reset(0, false);
    transaction_.set_required(rule.is_required);
    worklist_.defer();
    spent_ = 0;
    budget_ = SIZE_MAX;
  }

  bool attempt(RunnableRule& rule, OperatorId id) {
    transaction_.begin(id);
    const bool matches = !transaction_.is_pinned(id) && rule.attempt(match_, id);
    match_.missed_opset = 0;
    if (transaction_.was_withheld() && !matches) outcome_.withheld[std::string(rule.entry->name)].insert(id);
    return matches;
  }

  void place(RunnableRule& rule) {
    Placement placement(match_, transaction_, rule);
    if (!placement.may_apply()) return;
    prepare_for_whole_graph(rule);
    const Placement::Attempt rehearse = [&](OperatorId id) { return attempt(rule, id); };
    for (const Placement::Problem& problem : placement.problems()) {
      for (const Placement::Offer& offer : placement.choose(problem, rehearse, options_.takes_every_offer)) {
        if (fuel_ > 0 && placement.carry_out(offer)) record(rule);
      }
    }
    match_.missed_opset = 0;
    transaction_.was_withheld();
  }

  void partition(RunnableRule& rule) {
    prepare_for_whole_graph(rule);
    std::vector<bool> is_accepted(graph_.operator_limit());
    KindId holder = KindId::none;
    for (const OperatorId id : graph_.sorted()) {
      if (!can_outline(graph_, id) || !attempt(rule, id)) continue;
      is_accepted[ir::index(id)] = true;
      holder = unpack<KindId>(match_, match_.answer);
    }
    if (!present(holder) || graph_[holder].schema == nullptr) return;
    for (const std::vector<OperatorId>& group : find_groups(graph_, is_accepted)) {
      if (fuel_ == 0) break;
      transaction_.outline(group, holder);
      record(rule);
    }
    graph_.sorted();
  }

  /// A phase that `must_sweep` runs even with no rule to try, to remove dead code and to derive types anew.
  void run_rules(const std::vector<RunnableRule*>& rules, bool must_sweep) {
    spent_ = 0;
    witnesses_.clear();
    while (sweep_until_settled(rules, must_sweep)) must_sweep = false;
  }

  /// Returns whether a rule has come into play too late for that.
  bool sweep_until_settled(const std::vector<RunnableRule*>& rules, bool must_sweep) {
    const std::vector<const ActiveRule*> active(rules.begin(), rules.end());
    RuleIndex index(match_, active);
    if (!must_sweep && (index.is_empty() || fuel_ == 0)) return false;
    has_swept_ = true;
    rules_ = rules;
    index_ = &index;
    int depth = 0;
    finds_duplicates_ = false;
    for (const RunnableRule* rule : rules) {
      depth = std::max(depth, rule->entry->reach.depth);
      finds_duplicates_ |= rule->entry->reach.duplicates;
    }
    transaction_.reset(depth, finds_duplicates_);
    constexpr std::size_t kFewestOperators = 100;
    const std::size_t size =
        std::max(graph_.operator_count() + graph_.operator_count(KindId::constant), kFewestOperators);
    budget_ = std::min(options_.budget, SIZE_MAX / size) * size;
    watched_.clear();

    std::size_t changes_seen = transaction_.changes();
    sweep();
    // No change upstream announces that a sibling has appeared or that another reader has gone.
    while (!watched_.empty() && std::exchange(changes_seen, transaction_.changes()) != transaction_.changes()) {
      transaction_.tried_groups().clear();
      for (const OperatorId id : std::exchange(watched_, std::vector<OperatorId>{})) {
        worklist_.mark(id).watched = false;
        worklist_.touch(id, 0, false);
      }
      settle();
    }
    return index.has_missed_operators();
  }

  void sweep() {
    const std::span<const OperatorId> sorted = graph_.sorted();
    const ir::LargeVector<OperatorId> order(sorted.begin(), sorted.end());
    constexpr std::size_t kLookahead = 8;
    for (std::size_t at = 0; at < order.size(); ++at) {
      if (finds_duplicates_ && at + kLookahead < order.size())
        transaction_.duplicates().prefetch(order[at + kLookahead]);
      if (worklist_.mark(order[at]).state == State::ahead) visit(order[at]);
      drain();
    }
    settle();
  }

  /// Drains the worklist, wide operators included.
  void settle() {
    drain();
    while (worklist_.recall_wide()) drain();
  }

  void drain() {
    while (!worklist_.empty()) visit(worklist_.pop());
  }

  void visit(OperatorId id) {
    const Worklist::Mark mark =
        std::exchange(worklist_.mark(id), Worklist::Mark{State::settled, false, worklist_.mark(id).watched});
    const ir::Operator& op = graph_[id];
    if (op.state != ir::Operator::State::live) return;
    if (op.kind == KindId::input) return index_->notice(id);
    if (op.kind == KindId::output) {
      if (mark.stale && op.region != ir::RegionId::root) worklist_.touch(graph_[op.region].owner, true);
      return;
    }
    if (const auto erased = transaction_.erase_if_dead(id); !erased.empty())
      return announce({.root = id, .erased = erased});
    const auto for_each_reader = [&](const auto& touch) {
      for (const OperandId output : graph_.outputs(id)) graph_.for_each_reader(output, touch);
    };
    if (mark.stale && ir::infer(graph_, id).changed) {
      announce({.root = id, .retyped = {&id, 1}});
      transaction_.facts().changed(id);
      for_each_reader([&](OperatorId reader) {
        worklist_.touch(reader, true);
        transaction_.facts().changed(reader);
      });
    }
    index_->notice(id);
    if (!transaction_.is_pinned(id)) {
      if (fuel_ > 0 && try_rules(id) && !graph_.is_live(id)) return;
      if (finds_duplicates_) transaction_.duplicates().insert(id);
    }
    if (mark.reach > 0) for_each_reader([&](OperatorId reader) { worklist_.touch(reader, mark.reach - 1, false); });
  }

  bool try_rules(OperatorId id) {
    transaction_.begin(id);
    for (const std::uint32_t candidate : index_->candidates(id)) {
      RunnableRule& rule = *rules_[candidate];
      transaction_.set_required(rule.is_required);
      if (rule.attempt(match_, id)) {
        record(rule);
        if (graph_.is_live(id)) worklist_.touch(id);
        return true;
      }
      if (match_.missed_opset > 0) [[unlikely]] {
        outcome_.missed[{std::exchange(match_.missed_opset, 0), std::string(rule.entry->name)}].insert(id);
      }
      const bool is_withheld = transaction_.was_withheld();
      if (is_withheld) outcome_.withheld[std::string(rule.entry->name)].insert(id);
      const grammar::Reach& reach = rule.entry->reach;
      if ((reach.readers || reach.sideways || is_withheld) && !worklist_.mark(id).watched) {
        worklist_.mark(id).watched = true;
        watched_.push_back(id);
      }
    }
    return false;
  }

  void announce(const Change& change) {
    if (options_.listener) options_.listener(graph_, change);
    spent_tensors_.note(change);
  }

  void record(RunnableRule& rule) {
    match_.missed_opset = 0;
    const Change done = transaction_.last();
    for (const OperatorId id : done.added) {
      if (graph_[id].kind > KindId::constant) outcome_.created.emplace_back(id, rule.entry->name);
    }
    announce(done);
    ++rule.fired;
    --fuel_;
    // The rules to blame are those still firing at the very end.
    constexpr std::size_t kWitnesses = 200;
    if (++spent_ + kWitnesses > budget_) witnesses_.insert(rule.entry);
    if (spent_ > budget_) throw over_budget(done.root);
  }

  [[nodiscard]] Error over_budget(OperatorId at) const {
    std::vector<std::string> names;
    for (const grammar::RuleEntry* rule : witnesses_)
      names.push_back(fmt::format("`{}` ({}:{})", rule->name, rule->path, rule->line));
    return {"the rules did not stop within their budget of {} rewrites; still firing, near {}: {}", budget_,
            graph_.describe(at), fmt::join(names, ", ")};
  }

  ir::Graph& graph_;
  const Options& options_;
  Match match_;
  Transaction transaction_;
  Worklist& worklist_;
  Activation activation_;
  SpentTensors spent_tensors_;
  Outcome outcome_;
  std::size_t fuel_;
  bool has_swept_ = false;

  // Of the phase that is running.
  std::span<RunnableRule* const> rules_;
  RuleIndex* index_ = nullptr;
  bool finds_duplicates_ = false;
  std::size_t budget_ = 0;
  std::size_t spent_ = 0;
  std::vector<OperatorId> watched_;
  std::set<const grammar::RuleEntry*> witnesses_;
};

}  // namespace

Outcome rewrite(ir::Graph& graph, const Pipeline& pipeline, const Options& options) {
  return Driver(graph, pipeline.target.get(), options).run(pipeline);
}

}  // namespace regraft::engine
