#include "verify/prover.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "support/shared_library.hpp"
#include "verify/formula.hpp"

namespace regraft::verify {
namespace {

/// In Z3's own steps, so that a verdict does not depend on the machine's speed.
constexpr int kMostSteps = 300'000;

/// From `((input0 #x3f800000))` or `((input0 #b01))`.
std::uint64_t parse_value(const std::string& answer) {
  const std::size_t mark = answer.find('#');
  return mark == std::string::npos ? 0 : std::strtoull(&answer[mark + 2], nullptr, answer[mark + 1] == 'x' ? 16 : 2);
}

}  // namespace

Prover::Prover(const std::string& library) {
  const SharedLibrary z3 = SharedLibrary::resident(library);
  z3.bind(make_config_, "Z3_mk_config");
  z3.bind(delete_config_, "Z3_del_config");
  z3.bind(make_context_, "Z3_mk_context");
  z3.bind(delete_context_, "Z3_del_context");
  z3.bind(set_error_handler_, "Z3_set_error_handler");
  z3.bind(evaluate_, "Z3_eval_smtlib2_string");
}

std::optional<Coverage> Prover::prove(const Instance& form, Trial& trial) const {
  const std::optional<std::string> formula = difference_formula(trial.before.graph, trial.after);
  if (!formula) return std::nullopt;
  const std::unique_ptr<void, void (*)(void*)> config(make_config_(), delete_config_);
  const std::unique_ptr<void, void (*)(void*)> context(make_context_(config.get()), delete_context_);
  // The default handler exits. Without one, an error is part of the answer.
  set_error_handler_(context.get(), nullptr);
  const auto ask = [&](const std::string& commands) -> std::string {
    return evaluate_(context.get(), commands.c_str());
  };

  const std::string answer =
      ask(fmt::format("(set-option :rlimit {})\n(set-logic QF_FPBV)\n{}(check-sat)", kMostSteps, *formula));
  if (answer != "sat\n") return Coverage{.is_complete = answer == "unsat\n"};
  Instance witness = form;
  int input = 0;
  for (Node& node : witness.nodes) {
    if (!node.is_input) continue;
    const std::uint64_t pattern = parse_value(ask(fmt::format("(get-value (input{}))", input++)));
    const bool is_truth = node.value.type() == ElementType::boolean;
    node.value = from_bits(node.value.type(), node.value.shape(),
                           std::array{is_truth ? std::min<std::uint64_t>(pattern, 1) : pattern});
  }
  if (trial.compare(witness).result != Comparison::Result::differ) return Coverage{};
  return Coverage{.counterexample = std::move(witness)};
}

}  // namespace regraft::verify
