#include "tools/tasks/verify.hpp"

#include <fmt/ranges.h>

#include <atomic>
#include <future>
#include <thread>

#include "engine/print.hpp"
#include "grammar/compilation.hpp"
#include "support/output_file.hpp"
#include "verify/advisor.hpp"
#include <regraft/dialects/onnx/model.hpp>

namespace regraft::tasks {
namespace {

using verify::Counterexample;
using verify::Verdict;

/// To the oldest in which its operators mean the same, since runtimes lag behind the newest.
void lower_versions(ir::Graph& graph) {
  std::map<const ir::Dialect*, int> versions;
  for (const ir::OperatorId id : graph.sorted()) {
    const ir::Kind& kind = graph.kind_of(id);
    if (kind.schema != nullptr)
      versions[kind.dialect] =
          std::max({versions[kind.dialect], kind.schema->since, verify::advisor_of(*kind.dialect).oldest_version()});
  }
  for (const auto& [dialect, version] : versions)
    graph.set_version(dialect->domain, std::min(version, graph.version(*dialect)));
}

}  // namespace

std::vector<engine::Rule> own_rules(std::span<const std::shared_ptr<const engine::RuleUnit>> libraries,
                                    const std::vector<std::string>& names) {
  std::vector<engine::Rule> rules;
  std::vector<std::string> known;
  for (const auto& unit : libraries) {
    const grammar::Catalog& catalog = unit->library.catalog;
    for (std::uint32_t index = 0; index < catalog.rules.size(); ++index) {
      if (!engine::is_own(catalog, catalog.rules[index].path)) continue;
      known.emplace_back(catalog.rules[index].name);
      if (names.empty() || std::ranges::count(names, known.back()) > 0) rules.push_back({unit, index});
    }
  }
  for (const std::string& name : names) {
    if (std::ranges::count(known, name) == 0)
      throw Error("these files have no rule `{}`{}", name, grammar::did_you_mean(name, known));
  }
  if (rules.empty()) throw Error("these files have no rules");
  return rules;
}

void verify_each(std::span<const engine::Rulebook> books, std::span<const engine::Rule> rules,
                 const verify::Options& options, std::optional<std::size_t> jobs,
                 const std::function<void(const engine::Rule&, Verdict&)>& receive) {
  std::vector<std::packaged_task<Verdict()>> tasks;
  std::vector<std::future<Verdict>> verdicts;
  for (const engine::Rule& rule : rules) {
    const auto has_it = [&](const engine::Rulebook& one) { return std::ranges::count(one.libraries(), rule.unit) > 0; };
    const engine::Rulebook& book = *std::ranges::find_if(books, has_it);
    verdicts.push_back(tasks.emplace_back([&] { return verify::verify(book, rule, options); }).get_future());
  }
  std::atomic<std::size_t> next = 0;
  std::vector<std::jthread> workers;
  const std::size_t wanted = std::max<std::size_t>(jobs.value_or(std::thread::hardware_concurrency()), 1);
  while (workers.size() < std::min(wanted, rules.size())) {
    workers.emplace_back([&] {
      for (std::size_t at = next++; at < tasks.size(); at = next++) tasks[at]();
    });
  }
  try {
    for (std::size_t at = 0; at < rules.size(); ++at) {
      Verdict verdict = verdicts[at].get();
      receive(rules[at], verdict);
    }
  } catch (...) {
    next = tasks.size();  // The workers stop after the rules that they have begun.
    throw;
  }
}

std::string describe(const engine::Rule& rule, const Counterexample& found, bool colour) {
  const auto show = [](const ir::Tensor& tensor) { return engine::show_tensor(tensor, 64); };
  const grammar::Compilation& compilation = *rule.unit->compilation;
  grammar::Diagnostic diagnostic{
      .span = compilation.program.rules[rule.index].span,
      .message = fmt::format("this rule's claim, `{}`, is false: {}", name(rule.entry().fidelity), found.reason),
      .details = {found.test_line, "becomes: " + found.rewritten}};
  for (const auto& [input, value] : found.inputs)
    diagnostic.details.push_back(fmt::format("with:    {} = {}", input, show(value)));
  diagnostic.details.push_back(fmt::format("before:  {}", fmt::join(found.before | std::views::transform(show), ", ")));
  if (!found.after.empty())
    diagnostic.details.push_back(
        fmt::format("after:   {}", fmt::join(found.after | std::views::transform(show), ", ")));
  return render(diagnostic, compilation.sources, colour);
}

void save(Counterexample& found, const std::filesystem::path& folder) {
  create_directories(folder.parent_path());
  OutputFolder output(folder, "model.onnx");
  const std::filesystem::path data = output.draft() / "test_data_set_0";
  create_directory(data);
  const ir::Region& interface = found.graph[ir::RegionId::root];
  for (std::size_t at = 0; at < interface.inputs.size(); ++at) {
    const std::string input(found.graph.name(interface.inputs[at]));
    onnx::write_tensor({input, found.inputs.at(input)}, data / fmt::format("input_{}.pb", at));
  }
  for (std::size_t at = 0; at < found.before.size(); ++at) {
    onnx::write_tensor({interface.output_names[at], found.before[at]}, data / fmt::format("output_{}.pb", at));
  }
  lower_versions(found.graph);
  onnx::Model model{std::move(found.graph)};
  onnx::write_model(model, output.draft() / "model.onnx");
  output.commit();
}

}  // namespace regraft::tasks
