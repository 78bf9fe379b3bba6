// regraft verify
#include "verify/verify.hpp"

#include <fmt/ranges.h>

#include <atomic>
#include <future>
#include <thread>

#include "engine/print.hpp"
#include "ir/output_file.hpp"
#include "tools/front.hpp"
#include "tools/regraft/rewriting.hpp"
#include "tools/standard.hpp"
#include "verify/prover.hpp"

namespace regraft::tools {
namespace {

using verify::Counterexample;
using verify::Verdict;

std::vector<engine::Rule> chosen_rules(const std::shared_ptr<const engine::Shelf>& shelf,
                                       const std::vector<std::string>& names) {
  const grammar::Catalog& catalog = shelf->library.catalog;
  std::vector<engine::Rule> rules;
  std::vector<std::string> known;
  for (std::uint32_t index = 0; index < catalog.rules.size(); ++index) {
    if (!engine::is_own(catalog, catalog.rules[index].path)) continue;
    known.emplace_back(catalog.rules[index].name);
    if (names.empty() || std::ranges::count(names, known.back()) > 0) rules.push_back({shelf, index});
  }
  for (const std::string& name : names) {
    if (std::ranges::count(known, name) == 0)
      throw Error("these files have no rule `{}`{}", name, grammar::did_you_mean(name, known));
  }
  if (rules.empty()) throw Error("these files have no rules");
  return rules;
}

std::optional<verify::Prover> find_prover(const std::string& library) {
  if (library == "none") return std::nullopt;
  try {
    return verify::Prover(library);
  } catch (const Error& error) {
    fmt::print(stderr, "regraft: warning: Z3 is absent, so nothing is proved on types over 16 bits: {}\n",
               error.what());
    return std::nullopt;
  }
}

void report(const engine::Rule& rule, Counterexample& found) {
  const auto show = [](const ir::Tensor& tensor) { return engine::show_tensor(tensor, 64); };
  const grammar::Compilation& compilation = *rule.shelf->compilation;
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
  fmt::print("{}", render(diagnostic, compilation.sources, wants_colour(stdout)));
}

/// To the oldest in which its operators mean the same, since runtimes lag behind the newest.
void lower_versions(ir::Graph& graph) {
  constexpr int kOldest = 7;
  std::map<const ir::Dialect*, int> versions;
  for (const ir::OperatorId id : graph.sorted()) {
    const ir::Kind& kind = graph.kind_of(id);
    if (kind.schema != nullptr)
      versions[kind.dialect] = std::max({versions[kind.dialect], kind.schema->since, kOldest});
  }
  for (const auto& [dialect, version] : versions)
    graph.set_version(dialect->domain, std::min(version, graph.version(*dialect)));
}

/// In ONNX's test-data layout, with the original's results.
void save(Counterexample& found, const std::filesystem::path& folder) {
  create_directories(folder.parent_path());
  ir::OutputFolder output(folder, "model.onnx");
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

}  // namespace

int verify_rules(const VerifyArguments& arguments) {
  engine::Rulebook book = standard_rulebook();
  const std::vector<engine::Rule> rules = chosen_rules(load_rule_paths(book, arguments), arguments.rules);
  const std::optional<verify::Prover> prover = find_prover(arguments.z3);
  const verify::Options options{
      .seed = arguments.seed, .effort = arguments.effort, .prover = prover ? &*prover : nullptr};

  std::vector<std::packaged_task<Verdict()>> tasks;
  std::vector<std::future<Verdict>> verdicts;
  for (const engine::Rule& rule : rules)
    verdicts.push_back(tasks.emplace_back([&] { return verify::verify(book, rule, options); }).get_future());
  std::atomic<std::size_t> next = 0;
  std::vector<std::jthread> workers;
  while (workers.size() <
         std::clamp<std::size_t>(arguments.jobs.value_or(std::thread::hardware_concurrency()), 1, rules.size())) {
    workers.emplace_back([&](const std::stop_token& stop) {
      for (std::size_t at = next++; at < tasks.size() && !stop.stop_requested(); at = next++) tasks[at]();
    });
  }

  std::size_t width = 0;
  for (const engine::Rule& rule : rules) width = std::max(width, rule.entry().name.size());
  std::map<Verdict::Kind, std::size_t> counts;
  for (std::size_t at = 0; at < rules.size(); ++at) {
    Verdict verdict = verdicts[at].get();
    const grammar::RuleEntry& entry = rules[at].entry();
    ++counts[verdict.kind];
    fmt::print("{:{}}  {:8}  {}\n", entry.name, width, name(entry.fidelity), to_string(verdict));
    if (verdict.counterexample) report(rules[at], *verdict.counterexample);
    if (verdict.counterexample && !arguments.save.empty())
      save(*verdict.counterexample, std::filesystem::path(arguments.save) / entry.name);
    std::fflush(stdout);
  }
  const std::size_t failed = counts[Verdict::Kind::refuted] + counts[Verdict::Kind::not_checked];
  fmt::print("{} passed, {} refuted, {} not checked\n", rules.size() - failed, counts[Verdict::Kind::refuted],
             counts[Verdict::Kind::not_checked]);
  return failed == 0 ? 0 : kBadInput;
}

}  // namespace regraft::tools
