// regraft explain
#include "engine/explain.hpp"

#include <fmt/ranges.h>

#include "tools/front.hpp"
#include "tools/regraft/rewriting.hpp"

namespace regraft::tools {
namespace {

constexpr std::size_t kMostShown = 5;

/// The rule, and the phases that would run before it. A rule that is not in the pipeline sees the model as it is.
std::pair<engine::Rule, engine::Pipeline> locate_rule(const Rewriting& rewriting, const std::string& name) {
  const auto is_it = [&](const engine::Rule& rule) { return rule.entry().name == name; };
  engine::Pipeline earlier;
  for (const engine::Phase& phase : rewriting.pipeline.phases) {
    if (const auto rule = std::ranges::find_if(phase, is_it); rule != phase.end()) return {*rule, earlier};
    earlier.phases.push_back(phase);
  }
  const engine::Phase named = rewriting.book.pipeline(name).phases.front();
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

/// Runs the earlier phases, with the options that concern them.
void run_earlier(ir::Graph& graph, const engine::Pipeline& earlier, engine::Options options, ir::OperatorId watched) {
  const auto is_elsewhere = [&](std::string_view name) {
    return std::ranges::none_of(earlier.phases | std::views::join, [&](const engine::Rule& rule) {
      return rule.entry().name == name.substr(0, name.find('.'));
    });
  };
  std::erase_if(options.disabled, is_elsewhere);
  std::erase_if(options.settings, [&](const auto& setting) { return is_elsewhere(setting.first); });
  options.listener = [&, trace = options.listener](const ir::Graph& changed, const engine::Rewrite& rewrite) {
    if (trace) trace(changed, rewrite);
    if (!engine::present(watched) || changed.is_live(watched)) return;
    fmt::print("In an earlier phase, `{}` rewrites {}.\n", rewrite.rule->name,
               changed.describe(std::exchange(watched, ir::OperatorId::none)));
  };
  rewrite(graph, earlier, options);
}

void print_misses(const ir::Graph& graph, const engine::Explanation& explanation) {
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
  for (const auto& [miss, count] : groups) {
    fmt::print("\nAt {}{}:\n", graph.describe(miss->root), count > 1 ? fmt::format(" and {} more", count - 1) : "");
    grammar::Diagnostic note{grammar::Severity::note, miss->span, miss->reason};
    if (miss->at != miss->root) note.details.push_back("while matching " + graph.describe(miss->at));
    fmt::print("{}", render(note, explanation.shelf->compilation->sources, wants_colour(stdout)));
  }
}

}  // namespace

int explain(const ExplainArguments& arguments) {
  const Rewriting rewriting(arguments);
  const auto [rule, earlier] = locate_rule(rewriting, arguments.rule);
  onnx::Model model = rewriting.read_model();
  ir::Graph& graph = model.graph;
  const auto node = [&] { return arguments.at.empty() ? ir::OperatorId::none : find_node(graph, arguments.at); };
  const ir::OperatorId original = node();
  run_earlier(graph, earlier, rewriting.options, original);
  const ir::OperatorId only = node();
  if (!arguments.at.empty() && !engine::present(only)) {
    if (!engine::present(original)) throw Error("{}: no node or output is called `{}`", arguments.input, arguments.at);
    fmt::print("`{}` is gone by the time that `{}` runs.\n", arguments.at, arguments.rule);
    return 0;
  }

  const engine::Explanation explanation = engine::explain(graph, rule, rewriting.options, only);
  const std::size_t count = explanation.matches.size();
  std::vector<std::string> places;
  for (const ir::OperatorId id : explanation.matches | std::views::take(kMostShown))
    places.push_back(graph.describe(id));
  if (count > 0) {
    fmt::print("`{}` matches at {}{}.\n", arguments.rule, fmt::join(places, ", "),
               count > kMostShown ? fmt::format(" and {} more", count - kMostShown) : "");
  } else {
    fmt::print("`{}` does not match{}.\n", arguments.rule,
               explanation.misses.empty() ? ": the model has no operator of the kind at its root" : "");
  }
  if (rule.entry().fidelity == grammar::Fidelity::lossy && !arguments.lossy)
    fmt::print("It is lossy, so it runs only with --lossy.\n");
  print_misses(graph, explanation);
  return 0;
}

}  // namespace regraft::tools
