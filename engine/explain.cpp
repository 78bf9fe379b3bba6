#include <regraft/engine/explain.hpp>

#include <fmt/format.h>

#include "engine/activation.hpp"
#include "engine/print.hpp"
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
    if (step.action == Action::loop || step.action == Action::gather)
      return calls(step.value, "_twins") ? "no earlier operator equals it" : "nothing else reads the shared value";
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

bool could_be_root(Match& m, OperatorId id) {
  return std::ranges::any_of(m.rule->entry->keys, [&](const grammar::Probe& probe) {
    if (probe.position != grammar::Probe::kRoot) return false;
    return probe.value == grammar::Probe::kAnyKind ||
           m.graph[id].kind == (probe.value == grammar::Probe::kConstant ? KindId::constant : m.kind(probe.value));
  });
}

}  // namespace

Explanation explain(ir::Graph& graph, const Rule& rule, const Options& options, OperatorId only, const Target* target) {
  Explanation result{interpreted(rule.shelf)};
  Match m(graph);
  Transaction transaction(m, target);
  transaction.set_required(rule.is_required);
  transaction.rehearse();
  transaction.keep(options.kept);
  transaction.reset(0, true);
  Activation activation(m, options);
  const RunnableRule& active = activation.activate({result.shelf, rule.index});
  m.rule = &active;
  Narrator narrator(m, *active.interpreter, *result.shelf->compilation);

  for (const OperatorId id : graph.sorted()) {
    if (graph[id].kind < KindId::constant) continue;
    if (present(only) ? id == only : could_be_root(m, id)) {
      Miss miss{id, id};
      const Interpreter::Observer observer = [&](const Step& step, int progress) {
        if (progress > miss.progress) {
          const OperatorId at = narrator.subject_of(step);
          miss = {id, present(at) ? at : id, progress, step.span, narrator.narrate(step)};
        }
        m.failed();
        m.reason.emplace();
      };
      m.reason.emplace();
      transaction.begin(id);
      if (transaction.is_pinned(id)) {
        result.misses.push_back(
            {id, id, 0, active.plan->span,
             "it is to be kept, touches a value that is changed in place, or leads up to a subgraph that would fail"});
      } else if (active.interpreter->match(*active.plan, id, &observer)) {
        result.matches.push_back(id);
      } else {
        result.misses.push_back(std::move(miss));
      }
    }
    if (!transaction.is_pinned(id)) transaction.twins().insert(id);
  }
  std::ranges::stable_sort(result.misses, std::greater{}, &Miss::progress);
  return result;
}

}  // namespace regraft::engine
