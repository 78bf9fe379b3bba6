#include <regraft/engine/explain.hpp>

#include <fmt/format.h>

#include <climits>

#include "engine/activation.hpp"
#include "engine/partition.hpp"
#include "engine/placement.hpp"
#include "engine/print.hpp"
#include "engine/query.hpp"
#include "engine/transaction.hpp"
#include "grammar/compilation.hpp"

namespace regraft::engine {
namespace {

using grammar::plan::Action;
using grammar::plan::Expression;
using grammar::plan::Op;
using grammar::plan::Step;

/// Puts a failed step into words, from the values that the matcher has just seen.
class Narrator {
 public:
  Narrator(Match& match, Interpreter& interpreter, const grammar::Compilation& compilation)
      : m_(match), interpreter_(interpreter), compilation_(compilation) {}

  std::string narrate(const Step& step) {
    if (m_.reason && !m_.reason->empty()) return *m_.reason;
    // What it built is gone by now, so there is nothing to show.
    if (step.action == Action::rewrite) return "the replacement was turned down";
    if (step.action == Action::loop || step.action == Action::gather)
      return calls(step.value, "_duplicates") ? "no earlier operator equals it" : "nothing else reads the shared value";
    if (std::optional<std::string> mismatch = pattern_mismatch(step)) return *mismatch;
    const Expression& test = step.value;
    std::string text = fmt::format("`{}` is false", source(test));
    for (const Expression& operand : test.op == Op::builtin ? test.operands : std::vector<Expression>{}) {
      const std::string value = shown(operand);
      if (operand.type != grammar::kBool && value != source(operand) && source(operand) != source(test))
        text += fmt::format("; `{}` is {}", source(operand), value);
    }
    return text;
  }

  /// The operator that the step asks about.
  OperatorId subject_of(const Step& step) {
    OperatorId found = OperatorId::none;
    step.value.walk([&](const Expression& part) {
      if (present(found) || part.op != Op::slot || part.type != grammar::kOperator) return;
      found = unpack<OperatorId>(m_, interpreter_.evaluate(part));
    });
    return step.action == Action::rewrite ? OperatorId::none : found;
  }

 private:
  std::optional<std::string> pattern_mismatch(const Step& step) {
    const Expression& test = step.value;
    if (test.op == Op::present && !step.subject.empty()) return step.subject + " is absent";
    if (test.op != Op::builtin) return std::nullopt;
    const auto value = [&] { return unpack<OperandId>(m_, interpreter_.evaluate(test.operands[0])); };
    if (calls(test, "_is") || calls(test, "_is_one_of")) {
      const auto found = unpack<OperatorId>(m_, interpreter_.evaluate(test.operands[0]));
      const std::string what =
          m_.graph[found].output_count > 0 ? m_.describe(m_.graph.output(found)) : m_.graph.describe(found);
      return fmt::format("found {}, the pattern needs {}", what, source(test));
    }
    if (calls(test, "_is_declared")) return "no dialect declares this operator";
    if (calls(test, "is_constant") || (calls(test, "_is_filled_with") && m_.graph.constant(value()) == nullptr)) {
      const bool has_default = present(value()) && m_.graph.default_of(value()) != nullptr;
      return fmt::format("found {}{}, the pattern needs a constant", m_.describe(value()),
                         has_default ? ", whose default the caller may override" : "");
    }
    if (calls(test, "_is_filled_with"))
      return fmt::format("the constant is {}, the pattern needs {}", shown(test.operands[0]), source(test));
    if (step.subject.empty() || test.operands.size() != 2) return std::nullopt;
    if (calls(test, "at_most"))
      return fmt::format("{} is {}, the pattern needs at least {}", step.subject, shown(test.operands[1]),
                         shown(test.operands[0]));
    const std::string found = shown(test.operands[0]);
    return fmt::format("{} is {}, the pattern needs {}", step.subject, found == "none" ? "absent" : found,
                       shown(test.operands[1]));
  }

  std::string shown(const Expression& expression) { return show(m_.graph, interpreter_.evaluate(expression)); }
  [[nodiscard]] std::string_view source(const Expression& expression) const {
    return compilation_.sources.text(expression.span);
  }
  [[nodiscard]] bool calls(const Expression& expression, std::string_view name) const {
    return compilation_.program.calls(expression, name);
  }

  Match& m_;
  Interpreter& interpreter_;
  const grammar::Compilation& compilation_;
};

class Explainer {
 public:
  Explainer(ir::Graph& graph, const Rule& rule, const Options& options, OperatorId only, const Target* target)
      : result_{interpreted(rule.unit)},
        graph_(graph),
        options_(options),
        only_(only),
        m_(graph),
        transaction_(m_, target),
        activation_(m_, options),
        rule_(activation_.activate({result_.unit, rule.index})),
        narrator_(m_, *rule_.interpreter, *result_.unit->compilation) {
    transaction_.set_required(rule.is_required);
    transaction_.rehearse();
    transaction_.keep(options.kept);
    transaction_.reset(0, true);
    m_.rule = &rule_;
  }

  Explanation run() {
    rule_.entry->strategy == grammar::Strategy::placement ? explain_placement() : explain_rule();
    std::ranges::stable_sort(result_.misses, std::greater{}, &Miss::progress);
    return std::move(result_);
  }

 private:
  [[nodiscard]] Miss refusal(OperatorId id, std::string reason, int progress = 0) const {
    return {id, id, progress, rule_.plan->span, std::move(reason)};
  }

  /// Nothing if the rule matches.
  std::optional<Miss> attempt(OperatorId id) {
    if (transaction_.is_pinned(id))
      return refusal(
          id, "it is to be kept, touches a value that is changed in place, or leads up to a subgraph that would fail");
    if (rule_.entry->strategy == grammar::Strategy::partition && !can_outline(graph_, id))
      return refusal(id, "it is a constant, is not pure, has a subgraph, or is outlined already");
    Miss miss{id, id};
    const Interpreter::Observer observer = [&](const Step& step, int progress) {
      if (progress > miss.progress) {
        const OperatorId at = narrator_.subject_of(step);
        miss = {id, present(at) ? at : id, progress, step.span, narrator_.narrate(step)};
      }
      m_.failed();
      m_.reason.emplace();
    };
    m_.reason.emplace();
    transaction_.begin(id);
    return rule_.interpreter->match(*rule_.plan, id, &observer) ? std::nullopt : std::optional(std::move(miss));
  }

  void explain_rule() {
    const std::optional<std::vector<KindId>> kinds = root_kinds(graph_, *rule_.linkage, *rule_.entry);
    for (const OperatorId id : graph_.sorted()) {
      if (graph_[id].kind < KindId::constant) continue;
      if (present(only_) ? id == only_ : !kinds || std::ranges::count(*kinds, graph_[id].kind) > 0) {
        std::optional<Miss> miss = attempt(id);
        miss ? result_.misses.push_back(*std::move(miss)) : result_.matches.push_back(id);
      }
      if (!transaction_.is_pinned(id)) transaction_.duplicates().insert(id);
    }
  }

  /// Each value of the variable is a problem of its own. An operator is explained by the one in which it got farthest.
  void explain_placement() {
    constexpr int kOffered = INT_MAX - 1;
    constexpr int kTaken = INT_MAX;
    std::map<OperatorId, Miss> farthest;
    const auto note = [&](Miss miss) {
      if (present(only_) && miss.root != only_) return;
      Miss& known = farthest[miss.root];
      if (miss.progress > known.progress) known = std::move(miss);
    };
    const Placement::Attempt rehearse = [&](OperatorId id) {
      std::optional<Miss> miss = attempt(id);
      if (miss) note(*miss);
      return !miss;
    };
    Placement placement(m_, transaction_, rule_);
    for (const Placement::Problem& problem : placement.problems()) {
      const std::span<const Placement::Offer> offers = placement.choose(problem, rehearse, options_.takes_every_offer);
      const std::vector<Labelling::Cost> regrets = placement.regrets();
      for (std::size_t at = 0; at < offers.size(); ++at) {
        const OperatorId id = offers[at].op;
        if (offers[at].is_conversion()) {
          note(refusal(id, "it is a conversion, which stays as long as a reader needs its result", kOffered - 1));
        } else if (offers[at].is_taken) {
          note(refusal(id, "", kTaken));
        } else if (regrets[at] > 0) {
          note(refusal(id, fmt::format("it has an offer, but taking that would add {} to the cost", regrets[at]),
                       kOffered));
        } else {
          note(refusal(id, "it has an offer, but no mix with that in it costs less", kOffered));
        }
      }
    }
    if (present(only_) && farthest.empty())
      note(refusal(only_, "no chain of offers leads to it from where the placement starts"));
    for (auto& [id, miss] : farthest)
      miss.progress == kTaken ? result_.matches.push_back(id) : result_.misses.push_back(std::move(miss));
  }

  Explanation result_;
  ir::Graph& graph_;
  const Options& options_;
  OperatorId only_;
  Match m_;
  Transaction transaction_;
  Activation activation_;
  RunnableRule& rule_;
  Narrator narrator_;
};

}  // namespace

Explanation explain(ir::Graph& graph, const Rule& rule, const Options& options, OperatorId only, const Target* target) {
  return Explainer(graph, rule, options, only, target).run();
}

}  // namespace regraft::engine
