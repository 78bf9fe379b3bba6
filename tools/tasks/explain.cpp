#include "tools/tasks/explain.hpp"

#include <fmt/ranges.h>

#include <regraft/engine/explain.hpp>

namespace regraft::tasks {
namespace {

constexpr std::size_t kMostShown = 5;

/// The rule, and the phases that would run before it.
std::pair<engine::Rule, engine::Pipeline> locate_rule(const Rules& rules, const std::string& name) {
  const auto is_it = [&](const engine::Rule& rule) { return rule.entry().name == name; };
  engine::Pipeline earlier{.target = rules.pipeline.target};
  for (const engine::Phase& phase : rules.pipeline.phases) {
    if (const auto rule = std::ranges::find_if(phase, is_it); rule != phase.end()) return {*rule, earlier};
    earlier.phases.push_back(phase);
  }
  const engine::Phase named = rules.book.pipeline(name).phases.front();
  if (named.size() != 1 || !is_it(named.front()))
    throw Error("`{}` is a set; name one of its rules, which `regraft rules {}` lists", name, name);
  return {named.front(), {}};
}

ir::OperatorId find_node(ir::Graph& graph, const std::string& name) {
  const std::span<const ir::OperatorId> all = graph.sorted();
  auto found = std::ranges::find_if(all, [&](ir::OperatorId id) { return graph.name(id) == name; });
  if (found == all.end()) {
    found = std::ranges::find_if(all, [&](ir::OperatorId id) {
      return graph[id].kind != ir::KindId::input &&
             std::ranges::any_of(graph.outputs(id), [&](ir::OperandId value) { return graph.name(value) == name; });
    });
  }
  return found == all.end() ? ir::OperatorId::none : *found;
}

/// Runs the earlier phases, with the options that concern them. Says which rule takes `watched` away, if one does.
std::string run_earlier(ir::Graph& graph, const engine::Pipeline& earlier, engine::Options options,
                        ir::OperatorId watched) {
  const auto is_elsewhere = [&](std::string_view name) {
    return std::ranges::none_of(earlier.phases | std::views::join, [&](const engine::Rule& rule) {
      return rule.entry().name == name.substr(0, name.find('.'));
    });
  };
  std::erase_if(options.disabled, is_elsewhere);
  std::erase_if(options.settings, [&](const auto& setting) { return is_elsewhere(setting.first); });
  std::string text;
  options.listener = [&, trace = options.listener](const ir::Graph& changed, const engine::Change& rewrite) {
    if (trace) trace(changed, rewrite);
    if (rewrite.rule == nullptr || !engine::present(watched) || changed.is_live(watched)) return;
    text = fmt::format("In an earlier phase, `{}` rewrites {}.\n", rewrite.rule->name,
                       changed.describe(std::exchange(watched, ir::OperatorId::none)));
  };
  rewrite(graph, earlier, options);
  return text;
}

std::string describe_misses(const ir::Graph& graph, const engine::Explanation& explanation, bool colour) {
  // The layers of a model miss in the same way, which is worth saying once.
  std::vector<std::pair<const engine::Miss*, std::size_t>> groups;
  for (const engine::Miss& miss : explanation.misses) {
    const auto alike = std::ranges::find_if(groups, [&](const auto& group) {
      return group.first->span.begin == miss.span.begin && group.first->reason == miss.reason;
    });
    if (alike != groups.end()) {
      ++alike->second;
    } else if (groups.size() < kMostShown) {
      groups.emplace_back(&miss, 1);
    }
  }
  std::string text;
  for (const auto& [miss, count] : groups) {
    text += fmt::format("\nAt {}{}:\n", graph.describe(miss->root),
                        count > 1 ? fmt::format(" and {} more", count - 1) : "");
    grammar::Diagnostic note{grammar::Severity::note, miss->span, miss->reason};
    if (miss->at != miss->root) note.details.push_back("while matching " + graph.describe(miss->at));
    text += render(note, explanation.unit->compilation->sources, colour);
  }
  return text;
}

std::string describe_matches(const ir::Graph& graph, const engine::Explanation& explanation, const std::string& rule) {
  const std::size_t count = explanation.matches.size();
  if (count == 0) {
    return fmt::format("`{}` does not match{}.\n", rule,
                       explanation.misses.empty() ? ": the model has no operator of the kind at its root" : "");
  }
  std::vector<std::string> places;
  for (const ir::OperatorId id : explanation.matches | std::views::take(kMostShown))
    places.push_back(graph.describe(id));
  return fmt::format("`{}` matches at {}{}.\n", rule, fmt::join(places, ", "),
                     count > kMostShown ? fmt::format(" and {} more", count - kMostShown) : "");
}

}  // namespace

Answer explain(ir::Graph& graph, const Rules& rules, const engine::Options& options, const Question& question) {
  const auto [rule, earlier] = locate_rule(rules, question.rule);
  const auto node = [&] { return question.at.empty() ? ir::OperatorId::none : find_node(graph, question.at); };
  const ir::OperatorId original = node();
  std::string text = question.as_it_is ? "" : run_earlier(graph, earlier, options, original);
  const ir::OperatorId only = node();
  if (!question.at.empty() && !engine::present(only)) {
    if (!engine::present(original)) throw Error("no node or output is called `{}`", question.at);
    return {.text = text + fmt::format("`{}` is gone by the time that `{}` runs.\n", question.at, question.rule)};
  }

  const engine::Explanation explanation = engine::explain(graph, rule, options, only, rules.pipeline.target.get());
  text += describe_matches(graph, explanation, question.rule);
  if (rule.entry().fidelity == grammar::Fidelity::lossy && !options.lossy)
    text += "It is lossy, so it runs only with --lossy.\n";
  return {explanation.matches, text + describe_misses(graph, explanation, question.colour)};
}

}  // namespace regraft::tasks
