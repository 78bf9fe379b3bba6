#include "tools/tasks/summary.hpp"

#include <fmt/format.h>

#include <numeric>

namespace regraft::tasks {

std::size_t total(const Census& counts) {
  return std::accumulate(counts.begin(), counts.end(), std::size_t{0},
                         [](std::size_t sum, const auto& entry) { return sum + entry.second; });
}

Census census(const ir::Graph& graph) {
  Census counts;
  for (std::uint32_t id = ir::index(ir::KindId::constant) + 1; id < graph.kind_count(); ++id) {
    const ir::Kind& kind = graph[ir::KindId{id}];
    const std::size_t count = graph.operator_count(ir::KindId{id});
    if (count > 0) counts[kind.qualified_spelling()] += count;
  }
  return counts;
}

std::string unknown_versions(const ir::Graph& graph) {
  std::string text;
  for (const auto& [domain, version] : graph.versions()) {
    const ir::Dialect* dialect = graph.dialects()->of_domain(domain);
    if (dialect == nullptr || version <= dialect->version) continue;
    text += fmt::format(
        "\nopset {} of `{}` is newer than {}, the last that regraft knows, so its operators were left alone\n", version,
        dialect->name, dialect->version);
  }
  return text;
}

std::string kept_opset(const ir::Graph& graph, std::optional<int> asked) {
  const auto own = graph.versions().find("");
  if (!asked || own == graph.versions().end() || own->second <= *asked) return "";
  return fmt::format("\nthe model keeps opset {}, which is already newer than {}\n", own->second, *asked);
}

std::string summary(const Census& before, const Census& after, const engine::Outcome& outcome) {
  std::map<std::string, std::pair<std::size_t, std::size_t>> rows;
  for (const auto& [kind, count] : before) rows[kind].first = count;
  for (const auto& [kind, count] : after) rows[kind].second = count;
  std::erase_if(rows, [](const auto& row) { return row.second.first == row.second.second; });
  std::size_t width = std::string_view("all operators").size();
  for (const auto& [kind, counts] : rows) width = std::max(width, kind.size());
  for (const auto& [rule, count] : outcome.fired) width = std::max(width, rule.size());
  for (const auto& [need, places] : outcome.missed) width = std::max(width, need.second.size());
  for (const auto& [rule, places] : outcome.withheld) width = std::max(width, rule.size());

  constexpr std::string_view kRow = "{:<{}} {:>9} {:>9}\n";
  std::string text = fmt::format(kRow, "operator", width, "before", "after");
  for (const auto& [kind, counts] : rows) text += fmt::format(kRow, kind, width, counts.first, counts.second);
  text += fmt::format(kRow, "all operators", width, total(before), total(after));
  text += fmt::format("\n{}\n",
                      outcome.fired.empty() ? "no rule fired" : fmt::format("{:<{}} {:>9}", "rule", width, "fired"));
  for (const auto& [rule, count] : outcome.fired) text += fmt::format("{:<{}} {:>9}\n", rule, width, count);
  if (!outcome.withheld.empty()) text += fmt::format("\n{:<{}} {:>9}\n", "held back", width, "matches");
  for (const auto& [rule, places] : outcome.withheld) text += fmt::format("{:<{}} {:>9}\n", rule, width, places.size());
  if (!outcome.missed.empty())
    text += fmt::format("\n{:<{}} {:>9} {:>9}\n", "needs --opset", width, "at least", "matches");
  for (const auto& [need, places] : outcome.missed)
    text += fmt::format(kRow, need.second, width, need.first, places.size());
  if (outcome.out_of_fuel) text += "\nstopped: the fuel is used up\n";
  return text;
}

}  // namespace regraft::tasks
