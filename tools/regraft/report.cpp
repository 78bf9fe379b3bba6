#include "tools/regraft/report.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <numeric>

namespace regraft::tools {
namespace {

std::size_t total(const Census& counts) {
  return std::accumulate(counts.begin(), counts.end(), std::size_t{0},
                         [](std::size_t sum, const auto& entry) { return sum + entry.second; });
}

}  // namespace

Census census(const ir::Graph& graph) {
  Census counts;
  for (std::uint32_t id = ir::index(ir::KindId::constant) + 1; id < graph.kind_count(); ++id) {
    const ir::Kind& kind = graph[ir::KindId{id}];
    const std::size_t count = graph.operator_count(ir::KindId{id});
    if (count > 0) counts[kind.qualified_spelling()] += count;
  }
  return counts;
}

void print_summary(const Census& before, const Census& after, const engine::Outcome& outcome) {
  std::map<std::string, std::pair<std::size_t, std::size_t>> rows;
  for (const auto& [kind, count] : before) rows[kind].first = count;
  for (const auto& [kind, count] : after) rows[kind].second = count;
  std::erase_if(rows, [](const auto& row) { return row.second.first == row.second.second; });
  std::size_t width = std::string_view("all operators").size();
  for (const auto& [kind, counts] : rows) width = std::max(width, kind.size());
  for (const auto& [rule, count] : outcome.fired) width = std::max(width, rule.size());
  for (const auto& [need, places] : outcome.missed) width = std::max(width, need.second.size());

  constexpr std::string_view kRow = "{:<{}} {:>9} {:>9}\n";
  fmt::print(kRow, "operator", width, "before", "after");
  for (const auto& [kind, counts] : rows) fmt::print(kRow, kind, width, counts.first, counts.second);
  fmt::print(kRow, "all operators", width, total(before), total(after));
  fmt::print("\n{}\n", outcome.fired.empty() ? "no rule fired" : fmt::format("{:<{}} {:>9}", "rule", width, "fired"));
  for (const auto& [rule, count] : outcome.fired) fmt::print("{:<{}} {:>9}\n", rule, width, count);
  if (!outcome.missed.empty()) fmt::print("\n{:<{}} {:>9} {:>9}\n", "needs --opset", width, "at least", "matches");
  for (const auto& [need, places] : outcome.missed) fmt::print(kRow, need.second, width, need.first, places.size());
  if (outcome.out_of_fuel) fmt::print("\nstopped: the fuel is used up\n");
}

std::string json_report(const ir::Graph& graph, const Census& before, const Census& after,
                        const engine::Outcome& outcome, const Seconds& seconds) {
  nlohmann::json created = nlohmann::json::object();
  for (const auto& [id, rule] : outcome.created) created[graph.name(id)] = rule;
  const nlohmann::json report{
      {"operators_before", total(before)},
      {"operators_after", total(after)},
      {"rules", outcome.fired},
      {"seconds", {{"read", seconds.read}, {"rewrite", seconds.rewrite}, {"write", seconds.write}}},
      {"created", std::move(created)},
  };
  return report.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

}  // namespace regraft::tools
