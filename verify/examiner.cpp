#include "verify/examiner.hpp"

#include <fmt/ranges.h>

#include "engine/print.hpp"
#include "verify/definition.hpp"
#include "verify/nudge.hpp"
#include "verify/prover.hpp"
#include <regraft/engine/explain.hpp>

namespace regraft::verify {
namespace {

using Result = Comparison::Result;
using Fate = Variety::Fate;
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

/// A body may pass it on to an operator for which an empty list means the default.
bool has_empty_permutation(const Instance& instance) {
  return std::ranges::any_of(instance.nodes, [&](const Node& node) {
    return std::ranges::any_of(node.attributes, [&](const auto& attribute) {
      const ir::AttributeSchema* declared = node.schema->attribute(attribute.first);
      const auto* list = std::get_if<Extents>(std::get_if<ir::AttributeValue>(&attribute.second));
      return node.schema->body && declared != nullptr && declared->meaning == ir::Meaning::permutation &&
             list != nullptr && list->empty() && !instance.layout(node.input(0)).shape.empty();
    });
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

auto all_types() {
  return std::views::iota(1, int{ir::kElementTypeCount}) | std::views::transform(ir::element_type_numbered);
}

std::vector<std::string> names_of(const std::vector<Opening>& openings) {
  std::vector<std::string> names(openings.size());
  std::ranges::transform(openings, names.begin(), [](const Opening& opening) { return to_string(opening); });
  return names;
}

}  // namespace

void Examiner::allow_like(const Instance& instance, const Realisation& built, bool fires) {
  for (const ElementType shown : all_types()) {
    for (const ElementType type : all_types()) {
      const bool is_alike = type == shown || (ir::is_fp8(type) && ir::is_fp8(shown));
      if (is_alike && built.foreign_types.contains(shown)) allowed_foreign_types_.insert(type);
    }
  }
  most_elements_ = std::clamp(4 * std::min(instance.largest_value(), kMostElements), most_elements_, kMostElements);
  allows_constant_ |= fires && has_constant_operator(instance);
}

/// Two sorts of graph are tried only if a `test` line shows that the rule is meant for them: one with an element
/// type that a schema does not list, and for `rounding` one whose replacement would be folded whole, in its own types
/// and not in f64.
bool Examiner::admits(const Instance& instance, const Realisation& built) const {
  if (!allows_constant_ && subject_.rule.entry().fidelity == Fidelity::rounding && has_constant_operator(instance))
    return false;
  if (built.is_valid()) return true;
  ir::ElementTypeSet both = allowed_foreign_types_;
  both.insert(built.foreign_types);
  return built.meets_conditions && built.foreign_types != ir::ElementTypeSet() && both == allowed_foreign_types_;
}

Reaction Examiner::examine(Instance& instance, Depth depth) {
  spend(instance);
  std::optional<std::size_t> fault;
  std::optional<Realisation> built = realise(instance, subject_.book.dialects(), &fault);
  if (!built || !admits(instance, *built)) return {Stage::invalid, static_cast<int>(fault.value_or(0)), fault};
  annotate(instance, *built);
  if (instance.largest_value() > most_elements_ || has_empty_permutation(instance)) return {Stage::invalid};
  const Variety::Values values = variety_.values_in(instance, *built);
  std::optional<Trial> trial = Trial::of(subject_, instance, *built, options_.host);
  if (!trial) variety_.record(values, Fate::harmless);
  if (!trial) return depth == Depth::usual ? Reaction{Stage::missed} : explain_miss(instance, *built);
  if (is_small(instance) && !seen_.insert(test_line(instance, trial->before.graph) + sample_sizes(instance)).second)
    return {Stage::repeated};
  // The values inside a body may be larger than its results.
  trial->most_elements = 4 * most_elements_;
  const Stage stage = test(instance, *trial, depth, values);
  if (stage == Stage::undefined) {
    if (gap_.empty()) note_gap(instance, *trial, depth == Depth::thorough);
    return {stage};
  }
  ++verdict_.instances;
  telling_ += stage == Stage::compared ? 1 : 0;
  const Cover cover = failure ? Cover::none : cover_all_inputs(instance, trial->before);
  verdict_.swept += cover == Cover::swept ? 1 : 0;
  verdict_.proved += cover == Cover::proved ? 1 : 0;
  return {.stage = stage, .reason = operators_of(trial->after)};
}

/// An operator without a definition is no gap if it merely lies beside the rewrite. What a `$op` takes counts only in a
/// `test` line, as the rule may be meant for any operator at all.
void Examiner::note_gap(const Instance& instance, Trial& trial, bool is_written) {
  const auto note = [&](ir::Graph& graph, ir::OperatorId id) {
    if (const ir::Schema* schema = find_undefined(graph, id))
      gap_ = fmt::format("it also fires where `{}` is needed, which has no body", schema->name);
  };
  for (std::size_t at = 0; at < instance.nodes.size(); ++at) {
    const auto is_it = [&](const OperatorName& op) { return instance.nodes[at].is(op); };
    const bool is_meant =
        std::ranges::any_of(subject_.mentions.operators, is_it) || (is_written && subject_.mentions.has_open_operator);
    if (is_meant && !trial.after.is_live(trial.before.operators[at]))
      note(trial.before.graph, trial.before.operators[at]);
  }
  for (std::uint32_t id = trial.before.graph.operator_limit(); id < trial.after.operator_limit(); ++id) {
    const ir::OperatorId made{id};
    const auto is_it = [&](const OperatorName& op) { return op.name == trial.after.kind_of(made).name(); };
    if (trial.after.is_live(made) && (is_written || std::ranges::any_of(subject_.mentions.operators, is_it)))
      note(trial.after, made);
  }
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
  const grammar::plan::Rule& plan = subject_.rule.unit->compilation->program.rules[subject_.rule.index];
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

/// Sets some elements of the inputs to numbers at which the graph may behave otherwise: those of the rule and the
/// bodies, and the instance's own constants and attributes.
void Examiner::plant_numbers(Instance& instance) {
  std::vector<double> numbers;
  for (const Node& node : instance.nodes) {
    if (!node.is_input && node.value.size() > 0 && ir::info(node.value.type()).precision > 0)
      numbers.push_back(node.value.number(random_.between(0, node.value.size() - 1)));
    for (const Setting& setting : node.attributes | std::views::values) {
      const auto* value = std::get_if<ir::AttributeValue>(&setting);
      if (const auto* real = std::get_if<float>(value)) numbers.push_back(*real);
      if (const auto* integer = std::get_if<std::int64_t>(value)) numbers.push_back(static_cast<double>(*integer));
    }
    if (const auto mentioned = proposer_.mentioned_number(node.is_leaf() ? nullptr : &node))
      numbers.push_back(*mentioned);
  }
  const double largest =
      subject_.rule.entry().fidelity == Fidelity::exact ? HUGE_VAL : ir::info(ElementType::f32).largest;
  std::erase_if(numbers, [&](double number) { return std::abs(number) > largest; });
  for (std::size_t at = 0; at < instance.nodes.size() && !numbers.empty(); ++at) {
    Node& node = instance.nodes[at];
    if (node.is_input && !instance.decides_shape(at)) node.value = with_some_of(node.value, numbers, random_);
  }
}

/// On its own samples and on new ones.
Stage Examiner::test(Instance instance, Trial& trial, Depth depth, const Variety::Values& values) {
  const bool has_inputs = std::ranges::any_of(instance.nodes, &Node::is_input);
  const bool tries_all = depth == Depth::thorough || (has_few_instances() && is_small(instance));
  const std::size_t styles = !has_inputs ? 0 : tries_all ? kStyles.size() : is_small(instance) ? 2 : 0;
  Stage stage = Stage::undefined;
  for (std::size_t round = 0; round <= styles; ++round) {
    if (round > 0) resample(instance, kStyles.at(style_++ % kStyles.size()), trial.claim, random_);
    if (round > 0 && is_small(instance) && random_.one_in(4)) plant_numbers(instance);
    work += std::ssize(instance.nodes) + (instance.element_count() / 200);
    Comparison comparison = trial.compare(instance);
    if (comparison.result == Result::differ && !is_due_to_folding(instance)) {
      failure = std::move(instance);
      return Stage::compared;
    }
    const bool has_elements = std::ranges::any_of(comparison.before, &Tensor::size);
    if (comparison.refusal != Error::Kind::invalid) {
      variety_.record(values, comparison.refusal == Error::Kind::not_implemented   ? Fate::unevaluated
                              : comparison.result == Result::agree && has_elements ? Fate::compared
                                                                                   : Fate::harmless);
    }
    if (comparison.result == Result::agree && !has_elements) return Stage::vacuous;
    if (comparison.result == Result::agree) stage = Stage::compared;
    if (undefined_.empty()) undefined_ = std::move(comparison.reason);
  }
  return stage;
}

/// A scalar form has scalar constants, and a dialect may want the operands of an operator to have one shape.
std::optional<Instance> Examiner::made_valid(Instance form) {
  const auto is_admitted = [&] {
    const std::optional<Realisation> built = realise(form, subject_.book.dialects());
    return built && built->meets_conditions;
  };
  if (is_admitted()) return form;
  for (const Extents& shape : {Extents{}, Extents{1}}) {
    for (Node& node : form.nodes) node.value = node.is_leaf() ? node.value.reshaped(shape) : node.value;
    std::optional<Trial> trial = is_admitted() ? Trial::of(subject_, form, options_.host) : std::nullopt;
    if (trial && trial->compare(form).result == Result::differ) return form;
  }
  return std::nullopt;
}

Examiner::Cover Examiner::cover_all_inputs(const Instance& instance, Realisation& built) {
  const Fidelity claim = subject_.rule.entry().fidelity;
  const std::optional<std::uint64_t> hash = claim != Fidelity::lossy ? elementwise_hash(instance, built) : std::nullopt;
  const std::optional<Instance> form = hash ? scalar_form(instance) : std::nullopt;
  std::optional<Trial> trial = form ? Trial::of(subject_, *form, options_.host) : std::nullopt;
  if (!trial || elementwise_hash(*form, trial->before) != hash) return Cover::none;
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
  if (coverage && coverage->counterexample) failure = made_valid(*std::move(coverage->counterexample));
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
  if (telling_ > 0) verdict_.unvaried = names_of(variety_.unvaried());
  if (const std::vector<std::string> open = names_of(variety_.unchecked()); !open.empty()) {
    verdict_.reason = fmt::format("the pattern lets through what was never varied: {}", fmt::join(open, ", "));
    return std::move(verdict_);
  }
  if (!gap_.empty()) {
    verdict_.reason = gap_;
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
