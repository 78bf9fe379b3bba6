#include "tools/tasks/overview.hpp"

#include <fmt/ranges.h>

#include "tools/tasks/show.hpp"
#include "tools/tasks/summary.hpp"

namespace regraft::tasks {
namespace {

/// `past.12.key` as `past.*.key`.
std::string without_numbers(std::string_view name) {
  std::string glob;
  for (const char byte : name) {
    const bool is_digit = byte >= '0' && byte <= '9';
    if (!is_digit || !glob.ends_with('*')) glob += is_digit ? '*' : byte;
  }
  return glob;
}

class InterfaceTable {
 public:
  explicit InterfaceTable(const ir::Graph& graph) : graph_(graph) {}

  void add(std::string_view role, std::string_view name, ir::OperandId value) {
    const std::string type = graph_.shapes().to_string(graph_.type(value));
    const auto [place, is_new] = places_.try_emplace({role, without_numbers(name), type}, lines_.size());
    if (is_new) lines_.push_back({role, name, type});
    ++lines_[place->second].count;
  }

  [[nodiscard]] std::string text() const {
    std::string text;
    for (const Line& line : lines_) {
      const std::string name = line.count > 1 ? without_numbers(line.name) : std::string(line.name);
      text += fmt::format("{:6} {}: {}{}\n", line.role, show_name(name), line.type,
                          line.count > 1 ? fmt::format("  ({} of them)", line.count) : "");
    }
    return text;
  }

 private:
  struct Line {
    std::string_view role;
    std::string_view name;
    std::string type;
    std::size_t count = 0;
  };

  const ir::Graph& graph_;
  std::vector<Line> lines_;
  std::map<std::tuple<std::string_view, std::string, std::string>, std::size_t> places_;
};

/// The most frequent first, in lines that fit a terminal.
std::string list_kinds(const Census& counts) {
  constexpr std::size_t kWidth = 100;
  std::vector<std::pair<std::string, std::size_t>> kinds(counts.begin(), counts.end());
  std::ranges::stable_sort(kinds, std::greater{}, [](const auto& kind) { return kind.second; });
  std::string text = fmt::format("{} operators:", total(counts));
  std::size_t line_start = 0;
  for (const auto& [kind, count] : kinds) {
    const std::string item = fmt::format(" {} {},", count, show_name(kind));
    if (text.size() - line_start + item.size() > kWidth) {
      line_start = text.size() + 1;
      text += "\n ";
    }
    text += item;
  }
  text.back() = '\n';
  return text;
}

}  // namespace

std::string overview(const ir::Graph& graph) {
  std::string text;
  for (const auto& [domain, version] : graph.versions())
    text += fmt::format("opset  {}{}\n", version, domain.empty() ? "" : " of " + show_name(domain));
  const ir::Region& main = graph[ir::RegionId::root];
  InterfaceTable interface(graph);
  std::size_t defaults = 0;
  for (const ir::OperandId input : main.inputs) {
    if (graph.default_of(input) == nullptr) interface.add("input", graph.name(input), input);
    defaults += graph.default_of(input) != nullptr ? 1 : 0;
  }
  for (std::size_t at = 0; at < main.output_names.size(); ++at)
    interface.add("output", main.output_names[at], graph.outputs(ir::RegionId::root)[at]);
  text += interface.text();
  if (defaults > 0) text += fmt::format("and {} input{} with a default\n", defaults, defaults == 1 ? "" : "s");
  return fmt::format("{}\n{}{}", text, work_table(std::array{onnx::measure_work(graph)}), list_kinds(census(graph)));
}

}  // namespace regraft::tasks
