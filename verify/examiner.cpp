#include "verify/examiner.hpp"

#include <fmt/ranges.h>

#include "engine/print.hpp"
#include "verify/prover.hpp"
#include <regraft/engine/explain.hpp>

namespace regraft::verify {
namespace {

using Result = Comparison::Result;
using Stage = Reaction::Stage;

constexpr double kSweeps = 32;
constexpr double kProofs = 32;

std::string show_after(Trial& trial) {
  return engine::show_outputs(trial.after, trial.after.outputs(ir::RegionId::root));
}

bool has_constant_operator(const Instance& instance) {
  return std::ranges::any_of(instance.nodes, [&](const Node& node) {
    const auto is_constant = [&](Use use) {
      return !use || (instance.nodes[use.node].is_leaf() && !instance.nodes[use.node].is_input);
    };
    return !node.is_leaf() && std::ranges::all_of(node.inputs, is_constant);
  });
}

bool is_small(const Instance& instance) { return instance.element_count() < 4096; }

/// One graph with symbols is as many instances as it has sizes.
std::string sample_sizes(const Instance& instance) {
  std::string sizes;
  for (const Node& node : instance.nodes) {
    if (node.is_input) sizes += fmt::format("[{}]", fmt::join(node.value.shape(), ","));
  }
  return sizes;
}

std::string operators_of(ir::Graph& graph) {
  std::string names;
  for (const ir::OperatorId id : graph.sorted()) {
    if (graph[id].kind > ir::KindId::constant) names += graph.kind_of(id).name();
  }
  return names;
}

}  // namespace

void Examiner::allow_like(const Instance& instance, const Realisation& built, bool fires) {
  allows_illegal_ |= !built.is_legal;
  allows_constant_ |= fires && has_constant_operator(instance);
}

/// Two sorts of graph are tried only if a `test` line shows that the rule is meant for them: one with fp8 where ONNX
/// has none, and for `rounding` one whose replacement would be folded whole, in its own types and not in f64.
bool Examiner::admits(const Instance& instance, const Realisation& built) const {
  if (!allows_constant_ && subject_.rule.entry().fidelity == Fidelity::rounding && has_constant_operator(instance))
    return false;
  return built.is_legal || (allows_illegal_ && std::ranges::any_of(instance.nodes, [](const Node& node) {
                              return ir::is_fp8(node.value.type());
                            }));
}

Reaction Examiner::examine(Instance& instance, Care care) {
  spend(instance);
  std::optional<std::size_t> fault;
  std::optional<Realisation> built = realise(instance, subject_.book.dialects(), &fault);
  if (!built || !admits(instance, *built)) return {Stage::invalid, static_cast<int>(fault.value_or(0)), fault};
  annotate(instance, *built);
  std::optional<Trial> trial = Trial::of(subject_, instance, *built, options_.host);
  if (!trial) return care == Care::usual ? Reaction{Stage::missed} : explain_miss(instance, *built);
  if (is_small(instance) && !seen_.insert(test_line(instance, trial->before.graph) + sample_sizes(instance)).second)
    return {Stage::repeated};
  const Stage stage = test(instance, *trial, care);
  if (stage == Stage::undefined) return {stage};
  ++verdict_.instances;
  telling_ += stage == Stage::compared ? 1 : 0;
  const Cover cover = failure ? Cover::none : cover_all_inputs(instance);
  verdict_.swept += cover == Cover::swept ? 1 : 0;
  verdict_.proved += cover == Cover::proved ? 1 : 0;
  return {.stage = stage, .reason = operators_of(trial->after)};
}

bool Examiner::fires(const Instance& instance) {
  spend(instance);
  return Trial::of(subject_, instance, options_.host).has_value();
}

Reaction Examiner::explain_miss(const Instance& instance, Realisation& built) {
  work += std::ssize(instance.nodes) / 2;
  const engine::Explanation why = explain(built.graph, subject_.rule, options_for(subject_, instance, options_.host),
                                          ir::OperatorId::none, subject_.target.get());
  if (why.misses.empty()) return {Stage::missed};
  const engine::Miss& miss = why.misses.front();
  const grammar::plan::Rule& plan = subject_.rule.shelf->compilation->program.rules[subject_.rule.index];
  const bool is_refused = miss.span.begin == plan.steps.back().span.begin;
  Reaction reaction{is_refused ? Stage::refused : Stage::missed, miss.progress, {}, miss.span.begin, miss.reason};
  const auto node = std::ranges::find(built.operators, miss.at) - built.operators.begin();
  if (node < std::ssize(built.operators) && !instance.nodes[node].is_leaf()) reaction.culprit = node;
  if (reaction.rank() > nearest_.rank()) nearest_ = reaction;
  return reaction;
}

/// Folding rounds at every step. It is to blame if the rule holds once a constant is made an input.
bool Examiner::is_due_to_folding(const Instance& instance) {
  if (subject_.rule.entry().fidelity != Fidelity::rounding) return false;
  for (std::size_t at = 0; at < instance.nodes.size(); ++at) {
    if (instance.nodes[at].is_input || !ir::is_float(instance.nodes[at].value.type())) continue;
    Instance opened = instance;
    opened.nodes[at].is_input = true;
    std::optional<Trial> trial = Trial::of(subject_, opened, options_.host);
    if (trial && trial->compare(opened).result == Result::agree) return true;
  }
  return false;
}

/// On its own samples and on new ones.
Stage Examiner::test(Instance instance, Trial& trial, Care care) {
  const bool has_inputs = std::ranges::any_of(instance.nodes, &Node::is_input);
  const bool tries_all = care == Care::thorough || (has_few_instances() && is_small(instance));
  const std::size_t styles = !has_inputs ? 0 : tries_all ? kStyles.size() : is_small(instance) ? 2 : 0;
  Stage stage = Stage::undefined;
  for (std::size_t round = 0; round <= styles; ++round) {
    if (round > 0) resample(instance, kStyles.at(style_++ % kStyles.size()), trial.claim, random_);
    work += std::ssize(instance.nodes) + (instance.element_count() / 200);
    Comparison comparison = trial.compare(instance);
    if (comparison.result == Result::differ && !is_due_to_folding(instance)) {
      failure = std::move(instance);
      return Stage::compared;
    }
    const bool has_elements = std::ranges::any_of(comparison.before, &Tensor::size);
    if (comparison.result == Result::agree && !has_elements) return Stage::vacuous;
    if (comparison.result == Result::agree) stage = Stage::compared;
    if (undefined_.empty()) undefined_ = std::move(comparison.reason);
  }
  return stage;
}

Examiner::Cover Examiner::cover_all_inputs(const Instance& instance) {
  const Fidelity claim = subject_.rule.entry().fidelity;
  const std::optional<Instance> form = claim != Fidelity::lossy ? scalar_form(instance) : std::nullopt;
  std::optional<Trial> trial = form ? Trial::of(subject_, *form, options_.host) : std::nullopt;
  if (!trial) return Cover::none;
  const auto [known, is_new] = forms_.emplace(show_graph(trial->before.graph) + show_after(*trial), Cover::none);
  if (!is_new) return known->second;
  std::optional<Coverage> coverage;
  const int bits = input_bits(*form);
  if (bits <= kMostSweptBits && sweeps_ < kSweeps * options_.effort) {
    sweeps_ += bits > 8 ? 1 : 0.25;
    coverage = sweep(subject_, *form, options_.host);
    if (coverage->is_complete) return known->second = Cover::swept;
  }
  const bool is_open = !coverage || !coverage->counterexample;
  if (is_open && options_.prover != nullptr && claim == Fidelity::exact && proofs_ < kProofs * options_.effort) {
    coverage = options_.prover->prove(*form, *trial);
    proofs_ += coverage ? 1 : 0;
  }
  if (coverage) failure = std::move(coverage->counterexample);
  return known->second = coverage && coverage->is_complete ? Cover::proved : Cover::none;
}

Verdict Examiner::conclude() {
  if (telling_ == 0 && verdict_.instances > 0 && subject_.rule.entry().fidelity == Fidelity::rounding)
    return {.reason = "it fired only where the results are empty"};
  if (verdict_.instances == 0) {
    const std::string miss = nearest_.reason.empty() ? "" : "; the nearest miss: " + nearest_.reason;
    verdict_.reason = undefined_.empty() ? "it never fired" + miss : undefined_;
    return std::move(verdict_);
  }
  const bool is_covered = verdict_.swept + verdict_.proved == verdict_.instances;
  verdict_.kind = !is_covered           ? Verdict::Kind::tested
                  : verdict_.proved > 0 ? Verdict::Kind::proved
                                        : Verdict::Kind::exhaustive;
  return std::move(verdict_);
}

Verdict Examiner::refute(const Instance& instance) {
  std::optional<Trial> trial = Trial::of(subject_, instance, options_.host);
  if (!trial) throw Error("`{}` fired on a graph once, but not again", subject_.rule.entry().name);
  Comparison comparison = trial->compare(instance);
  std::string line = test_line(instance, trial->before.graph);
  verdict_.kind = Verdict::Kind::refuted;
  verdict_.counterexample = {std::move(trial->before.graph), instance.samples(), std::move(comparison.before),
                             std::move(comparison.after),    std::move(line),    show_after(*trial),
                             std::move(comparison.reason)};
  return std::move(verdict_);
}

}  // namespace regraft::verify
