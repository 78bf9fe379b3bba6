// regraft verify
#include "tools/tasks/verify.hpp"

#include <fmt/format.h>

#include "dialects/onnx/verify/runtime_judge.hpp"
#include "tools/front.hpp"
#include "tools/regraft/rewriting.hpp"
#include "verify/prover.hpp"

namespace regraft::tools {
namespace {

using verify::Verdict;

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

/// A rulebook for each file that has rules, so that none has a bearing on the verdicts of another.
std::vector<engine::Rulebook> load_each_file(const VerifyArguments& arguments) {
  std::vector<engine::Rulebook> books;
  for (const std::string& file : rule_files(arguments.paths)) {
    engine::Rulebook book = tasks::rulebook_with(arguments.plugins);
    const auto compilation = tasks::compile_rules(book, std::array{grammar::Root{file}}, load_options(arguments));
    if (compilation->modules.back().file.rules.empty()) continue;
    book.add(compilation);
    books.push_back(std::move(book));
  }
  return books;
}

}  // namespace

int verify_rules(const VerifyArguments& arguments) {
  const std::vector<engine::Rulebook> books = load_each_file(arguments);
  std::vector<std::shared_ptr<const engine::RuleUnit>> libraries;
  libraries.reserve(books.size());
  for (const engine::Rulebook& book : books) libraries.push_back(book.libraries().back());
  const std::vector<engine::Rule> rules = tasks::own_rules(libraries, arguments.rules);
  const std::optional<verify::Prover> prover = find_prover(arguments.z3);
  const std::optional<verify::Runtime> runtime =
      arguments.runtime ? std::optional(onnx::runtime_judge(books.front())) : std::nullopt;
  const verify::Options options{.seed = arguments.seed,
                                .effort = arguments.effort,
                                .prover = prover ? &*prover : nullptr,
                                .runtime = runtime ? &*runtime : nullptr};

  std::size_t width = 0;
  for (const engine::Rule& rule : rules) width = std::max(width, rule.entry().name.size());
  std::map<Verdict::Kind, std::size_t> counts;
  tasks::verify_each(books, rules, options, arguments.jobs, [&](const engine::Rule& rule, Verdict& verdict) {
    const grammar::RuleEntry& entry = rule.entry();
    ++counts[verdict.kind];
    fmt::print("{:{}}  {:8}  {}{}\n", entry.name, width, name(entry.fidelity), to_string(verdict),
               runtime && verdict.passes() ? fmt::format("; {} in ONNX Runtime", verdict.replayed) : "");
    if (verdict.counterexample) fmt::print("{}", tasks::describe(rule, *verdict.counterexample, wants_colour(stdout)));
    if (verdict.counterexample && !arguments.save.empty())
      tasks::save(*verdict.counterexample, std::filesystem::path(arguments.save) / entry.name);
    std::fflush(stdout);
  });
  const std::size_t failed = counts[Verdict::Kind::refuted] + counts[Verdict::Kind::not_checked];
  fmt::print("{} passed, {} refuted, {} not checked\n", rules.size() - failed, counts[Verdict::Kind::refuted],
             counts[Verdict::Kind::not_checked]);
  return failed == 0 ? 0 : kBadInput;
}

}  // namespace regraft::tools
