#include <regraft/tools/html_report.hpp>

#include <nlohmann/json.hpp>
#include <unordered_map>
#include <unordered_set>

#include "engine/print.hpp"
#include "tools/tasks/summary.hpp"

namespace regraft {
namespace {

using ir::OperandId;
using ir::OperatorId;
using Json = nlohmann::json;

constexpr std::string_view kTemplate =
#include "tools/page.inc"
    ;

/// The operators that `is_inside` accepts, from some values back to the values that they read. A box is
/// `[role, title, name, type, attributes, inputs]`, and comes after its inputs.
class Drawing {
 public:
  Drawing(const ir::Graph& graph, std::function<bool(OperatorId)> is_inside)
      : graph_(graph), is_inside_(std::move(is_inside)) {}

  std::size_t add(OperandId value) {
    constexpr std::size_t kMostOperators = 48;
    const OperatorId id = graph_.producer(value);
    const ir::Tensor* constant = graph_.constant(value);
    const bool is_operator = constant == nullptr && is_inside_(id);
    const OperandId key = is_operator ? graph_.output(id) : value;
    if (const auto known = boxes_.find(key); known != boxes_.end()) return known->second;
    const std::string type = graph_.shapes().to_string(graph_.type(value));
    if (constant != nullptr) {
      json.push_back({"constant", constant->size() <= 4 ? engine::show(graph_, value) : type, graph_.name(value), "",
                      Json::array(), Json::array()});
    } else if (!is_operator || ++operators_ > kMostOperators) {
      json.push_back({"value", graph_.name(value), graph_.name(value), type, Json::array(), Json::array()});
    } else {
      std::vector<std::size_t> inputs;
      for (const OperandId input : graph_.inputs(id) | std::views::take(kMostOperators)) {
        if (engine::present(input)) inputs.push_back(add(input));
      }
      const std::string_view name = graph_.name(id).empty() ? graph_.name(value) : graph_.name(id);
      json.push_back({"operator", graph_.kind_of(id).qualified_spelling(), name, type,
                      engine::show_attributes(graph_, id), inputs});
    }
    return boxes_[key] = json.size() - 1;
  }

  Json json = Json::array();

 private:
  const ir::Graph& graph_;
  std::function<bool(OperatorId)> is_inside_;
  std::unordered_map<OperandId, std::size_t> boxes_;
  std::size_t operators_ = 0;
};

std::string source_of(const engine::Rule& rule) {
  const grammar::RuleEntry& entry = rule.entry();
  const auto source = std::ranges::find(rule.unit->library.catalog.sources, entry.path, &grammar::SourceEntry::path);
  std::string text;
  for (const auto line :
       source->text | std::views::split('\n') | std::views::take(entry.last_line) | std::views::drop(entry.line - 1)) {
    text.append(line.begin(), line.end()).push_back('\n');
  }
  return entry.last_line > entry.line ? text + "}" : text;
}

}  // namespace

struct HtmlReport::State {
  tasks::Census before;
  engine::Pipeline pipeline;
  Json rewrites = Json::array();
};

HtmlReport::HtmlReport(const ir::Graph& graph, const engine::Pipeline& pipeline)
    : state_(std::make_unique<State>(State{tasks::census(graph), pipeline})) {}

HtmlReport::~HtmlReport() = default;

void HtmlReport::record(const ir::Graph& graph, const engine::Change& rewrite) {
  if (rewrite.rule == nullptr || state_->rewrites.size() == kMostRewrites) return;
  // What died with the replaced values is what the rule consumed.
  std::unordered_set<OperatorId> replaced;
  for (const engine::Replacement& replacement : rewrite.replacements) replaced.insert(graph.producer(replacement.from));
  Drawing before(graph, [&](OperatorId id) { return replaced.contains(id) || !graph.is_live(id); });
  Drawing after(graph, [&](OperatorId id) { return std::ranges::count(rewrite.added, id) > 0; });
  for (const engine::Replacement& replacement : rewrite.replacements) {
    before.add(replacement.from);
    after.add(replacement.to);
  }
  const std::string root =
      graph[rewrite.root].kind == ir::KindId::constant ? "a constant" : graph.describe(rewrite.root);
  state_->rewrites.push_back({{"rule", rewrite.rule->name},
                              {"root", root},
                              {"before", std::move(before.json)},
                              {"after", std::move(after.json)}});
}

std::string HtmlReport::html(const std::string& title, const ir::Graph& graph, const engine::Outcome& outcome) const {
  Json rules = Json::object();
  for (const engine::Rule& rule : state_->pipeline.phases | std::views::join) {
    const grammar::RuleEntry& entry = rule.entry();
    const auto fired = outcome.fired.find(std::string(entry.name));
    if (fired == outcome.fired.end()) continue;
    rules[entry.name] = {{"count", fired->second},
                         {"doc", entry.doc},
                         {"place", std::string(entry.path) + ":" + std::to_string(entry.line)},
                         {"source", source_of(rule)}};
  }
  const Json data{{"title", title},
                  {"before", state_->before},
                  {"after", tasks::census(graph)},
                  {"rules", rules},
                  {"rewrites", state_->rewrites}};
  const std::size_t place = kTemplate.find("{{data}}");
  std::string page(kTemplate.substr(0, place));
  // With no `<` in it, no name can end the script element that holds the data.
  for (const char byte : data.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    if (byte == '<') {
      page += "\\u003c";
    } else {
      page += byte;
    }
  }
  return page.append(kTemplate.substr(place + std::string_view("{{data}}").size()));
}

}  // namespace regraft
