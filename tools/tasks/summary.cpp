#include "tools/tasks/summary.hpp"

#include <fmt/format.h>

#include <numeric>

namespace regraft::tasks {
namespace {

struct Figure {
  std::string_view key;
  std::string_view label;
  double onnx::Work::* member;
  std::string_view unit;
  bool is_of_a_run;
};

constexpr auto kFigures = std::to_array<Figure>({
    {"bytes", "size", &onnx::Work::bytes, "B", false},
    {"parameters", "parameters", &onnx::Work::parameters, "", false},
    {"multiply_adds", "multiply-adds", &onnx::Work::multiply_adds, "", true},
    {"bytes_moved", "bytes moved", &onnx::Work::bytes_moved, "B", true},
});

/// Three digits: `1.81 G`.
std::string with_prefix(double number, std::string_view unit) {
  constexpr auto kPrefixes = std::to_array<std::string_view>({"", "k", "M", "G", "T", "P"});
  std::size_t power = 0;
  for (; power + 1 < kPrefixes.size() && number >= 999.5; ++power) number /= 1000;
  return fmt::format("{:.3g}{}{}{}", number, power > 0 || !unit.empty() ? " " : "", kPrefixes.at(power), unit);
}

}  // namespace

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

std::map<std::string, double> figures_of(const onnx::Work& work) {
  std::map<std::string, double> named;
  for (const Figure& figure : kFigures) named.emplace(figure.key, work.*figure.member);
  return named;
}

std::string work_table(std::span<const onnx::Work> columns) {
  constexpr double kFewestParameters = 1000;
  if (std::ranges::all_of(columns, [](const onnx::Work& work) { return work.parameters < kFewestParameters; }))
    return "";
  std::string text = columns.size() == 2 ? fmt::format("{:13} {:>9} {:>9}\n", "", "before", "after") : "";
  for (const Figure& figure : kFigures) {
    text += fmt::format("{:13}", figure.label);
    for (const onnx::Work& work : columns) text += fmt::format(" {:>9}", with_prefix(work.*figure.member, figure.unit));
    text += figure.is_of_a_run && columns.front().is_dynamic ? "  with each dynamic size at 1\n" : "\n";
  }
  return text + '\n';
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
