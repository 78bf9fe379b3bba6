// regraft verify
#include "tools/tasks/verify.hpp"

#include <fmt/format.h>

#include "tools/front.hpp"
#include "tools/regraft/rewriting.hpp"
#include "tools/tasks/runtime_judge.hpp"
#include "verify/prover.hpp"
#include <regraft/rules/standard.hpp>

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

}  // namespace

int verify_rules(const VerifyArguments& arguments) {
  engine::Rulebook book = tasks::rulebook_with(arguments.plugins);
  const std::vector<engine::Rule> rules =
      tasks::own_rules(std::array{load_rule_paths(book, arguments)}, arguments.rules);
  const std::optional<verify::Prover> prover = find_prover(arguments.z3);
  const std::optional<verify::Runtime> runtime =
      arguments.runtime ? std::optional(tasks::onnx_runtime(book)) : std::nullopt;
  const verify::Options options{.seed = arguments.seed,
                                .effort = arguments.effort,
                                .prover = prover ? &*prover : nullptr,
                                .runtime = runtime ? &*runtime : nullptr};

  std::size_t width = 0;
  for (const engine::Rule& rule : rules) width = std::max(width, rule.entry().name.size());
  std::map<Verdict::Kind, std::size_t> counts;
  tasks::verify_each(book, rules, options, arguments.jobs, [&](const engine::Rule& rule, Verdict& verdict) {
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
