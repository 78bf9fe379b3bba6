// The search: instances that fire, or that fail somewhere new in the matcher, become the parents of further ones.
#include "verify/verify.hpp"

#include <fmt/ranges.h>

#include <set>

#include "engine/explain.hpp"
#include "engine/print.hpp"
#include "engine/testing.hpp"
#include "verify/generate.hpp"
#include "verify/mutate.hpp"
#include "verify/prover.hpp"
#include "verify/shrink.hpp"

namespace regraft::verify {
namespace {

using Result = Comparison::Result;

/// Work is counted, not timed, so that runs repeat. Its unit is about one operator built or evaluated.
constexpr double kWork = 110'000;
constexpr double kSweeps = 32;
constexpr double kProofs = 32;
/// A rule that has seldom fired gets this many times the work.
constexpr int kPatience = 4;
constexpr int kFewInstances = 30;

enum class Cover : std::uint8_t { none, swept, proved };

std::string show_after(Trial& trial) {
  return engine::show_outputs(trial.after, trial.after.outputs(ir::RegionId::root));
}

std::string test_line(const Instance& instance, ir::Graph& graph) {
  std::vector<std::string> settings;
  if (instance.opset) settings.push_back(fmt::format("opset: {}", *instance.opset));
  for (const auto& [name, value] : instance.parameters) settings.push_back(fmt::format("{}: {}", name, value));
  return fmt::format("test {} unchanged{}{};", show_graph(graph), settings.empty() ? "" : " with ",
                     fmt::join(settings, ", "));
}

bool has_empty_input(const Instance& instance) {
  return std::ranges::any_of(instance.nodes, [](const Node& node) { return node.is_input && node.value.size() == 0; });
}

/// The operators, the names of their arguments, and the ranks of the leaves.
std::string outline(const Instance& instance) {
  std::string text;
  for (const Node& node : instance.nodes) {
    text += node.is_leaf() ? fmt::format(" {}{}", node.value.shape().size(), node.hides_rank ? "?" : "")
                           : fmt::format(" {}{}{}", node.schema->name, node.inputs.size(),
                                         fmt::join(node.attributes | std::views::keys, ""));
  }
  return text;
}

bool has_constant_operator(const Instance& instance) {
  return std::ranges::any_of(instance.nodes, [&](const Node& node) {
    const auto is_constant = [&](Use use) {
      return !use || (instance.nodes[use.node].is_leaf() && !instance.nodes[use.node].is_input);
    };
    return !node.is_leaf() && std::ranges::all_of(node.inputs, is_constant);
  });
}

class Search {
 public:
  Search(const Subject& subject, const Options& options)
      : subject_(subject), options_(options), random_(options.seed), proposer_(subject, random_) {}

  Verdict run() {
    start_from_tests();
    while (!failure_ && static_cast<double>(work_) <
                            kWork * options_.effort * (verdict_.instances < kFewInstances ? kPatience : 1)) {
      try {
        work_ += 2;
        attempt(next());
      } catch (const Error&) {
        work_ += 8;
      }
    }
    const Admission admits = std::bind_front(&Search::is_acceptable, this);
    if (failure_) return refute(options_.shrinks ? shrink(*failure_, proposer_, options_.host, admits) : *failure_);
    if (verdict_.instances == 0) {
      verdict_.reason =
          undefined_.empty() ? "it never fired" + (miss_.empty() ? "" : "; the nearest miss: " + miss_) : undefined_;
      return std::move(verdict_);
    }
    const bool is_covered = verdict_.swept + verdict_.proved == verdict_.instances;
    verdict_.kind = !is_covered           ? Verdict::Kind::tested
                    : verdict_.proved > 0 ? Verdict::Kind::proved
                                          : Verdict::Kind::exhaustive;
    return std::move(verdict_);
  }

 private:
  void start_from_tests() {
    const grammar::Compilation& compilation = *subject_.rule.shelf->compilation;
    for (const grammar::plan::Test& test : compilation.program.tests) {
      if (failure_ || std::ranges::count(test.rules, static_cast<int>(subject_.rule.index)) == 0) continue;
      try {
        ir::Graph graph = build_test_graph(subject_.book, *subject_.rule.shelf, test, test.before);
        Instance instance = capture(graph, random_);
        instance.opset = test.opset;
        for (const grammar::plan::Function& setting : test.settings) {
          if (std::ranges::count(subject_.rule.entry().parameters, setting.name, &grammar::ParameterEntry::name) == 0)
            continue;
          const std::string_view text = compilation.sources.text(setting.span);
          instance.parameters.emplace(setting.name, text.substr(text.find_first_not_of(" \n", text.find(':') + 1)));
        }
        const std::optional<Realisation> built = realise(instance, subject_.book.dialects());
        if (!built) continue;
        annotate(instance, *built);
        allows_illegal_ |= !built->is_legal;
        allows_constant_ |= test.after && has_constant_operator(instance);
        if (test.rules.size() == 1) written_.push_back(instance);
        attempt(std::move(instance));
      } catch (const Error&) {
        continue;
      }
    }
  }

  /// Early parents are favoured, since chains of changes drift toward the degenerate.
  const Instance& early(const std::vector<Instance>& parents) {
    return parents[random_.below(random_.below(parents.size()) + 1)];
  }

  Instance next() {
    const std::size_t source = random_.below(16);
    Instance instance;
    if (source < 9 && !fired_.empty()) {
      instance = random_.one_in(2) ? early(fired_) : early(distinct_);
    } else if (source < 13 && source >= 7 && !written_.empty()) {
      instance = random_.pick(written_);
    } else if (source < 15 && (source >= 13 || source % 2 == 0) && !near_.empty()) {
      instance = near_[near_.size() - 1 - random_.below(random_.below(near_.size()) + 1)];
    } else {
      instance = generate(proposer_);
      work_ += 2 * std::ssize(instance.nodes);
      return instance;
    }
    for (int steps = random_.pick({1, 1, 1, 2, 2, 3}); steps > 0; --steps) mutate(instance, proposer_);
    return instance;
  }

  void spend(const Instance& instance) { work_ += std::ssize(instance.nodes) + (instance.element_count() / 100); }

  /// Two sorts of graph are tried only if a `test` line shows that the rule is meant for them: one with fp8 where ONNX
  /// has none, and for `rounding` one whose replacement would be folded whole, in its own types and not in f64.
  [[nodiscard]] bool is_acceptable(const Instance& instance, const Realisation& built) const {
    if (!allows_constant_ && subject_.rule.entry().fidelity == Fidelity::rounding && has_constant_operator(instance))
      return false;
    return built.is_legal || (allows_illegal_ && std::ranges::any_of(instance.nodes, [](const Node& node) {
                                return ir::is_fp8(node.value.type());
                              }));
  }

  void attempt(Instance instance) {
    spend(instance);
    std::optional<Realisation> built = realise(instance, subject_.book.dialects());
    if (!built || !is_acceptable(instance, *built)) return;
    annotate(instance, *built);
    std::optional<Trial> trial = Trial::of(subject_, instance, *built, options_.host);
    if (!trial) return note_miss(std::move(instance), built->graph);
    const bool is_small = instance.element_count() < 4096;
    if (is_small && !seen_.insert(test_line(instance, trial->before.graph)).second) return;
    if (!test(instance, *trial)) {
      // It fires, so it may be one change away from a graph that is defined too.
      if (outlines_.insert("undefined" + outline(instance)).second) near_.push_back(std::move(instance));
      return;
    }
    ++verdict_.instances;
    const Cover cover = failure_ ? Cover::none : cover_all_inputs(instance);
    verdict_.swept += cover == Cover::swept ? 1 : 0;
    verdict_.proved += cover == Cover::proved ? 1 : 0;
    if (has_empty_input(instance) && !fired_.empty()) return;
    if (outlines_.insert(outline(instance)).second) distinct_.push_back(instance);
    fired_.push_back(std::move(instance));
  }

  void note_miss(Instance instance, ir::Graph& graph) {
    if (verdict_.instances >= kFewInstances && !random_.one_in(4)) return;
    const engine::Explanation why = explain(graph, subject_.rule, options_for(subject_, instance, options_.host));
    if (why.misses.empty()) return;
    const engine::Miss& miss = why.misses.front();
    if (miss.progress > progress_) progress_ = miss.progress, miss_ = miss.reason;
    const bool is_new = places_.emplace(miss.span.begin, miss.progress).second;
    if (is_new || (fired_.empty() && miss.progress == progress_)) near_.push_back(std::move(instance));
  }

  /// Folding rounds at every step. It is to blame if the rule holds once a constant is made an input.
  bool is_due_to_folding(const Instance& instance) {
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

  /// On its own samples and on new ones. Returns whether anything could be compared.
  bool test(Instance instance, Trial& trial) {
    const bool has_inputs = std::ranges::any_of(instance.nodes, &Node::is_input);
    const std::size_t styles = !has_inputs ? 0 : verdict_.instances < kFewInstances ? kStyles.size() : 2;
    bool is_compared = false;
    for (std::size_t round = 0; round <= styles; ++round) {
      if (round > 0) resample(instance, kStyles.at(style_++ % kStyles.size()), trial.claim, random_);
      spend(instance);
      Comparison comparison = trial.compare(instance);
      if (comparison.result == Result::differ && !is_due_to_folding(instance)) {
        failure_ = std::move(instance);
        return true;
      }
      is_compared |= comparison.result == Result::agree;
      if (undefined_.empty()) undefined_ = std::move(comparison.reason);
    }
    return is_compared;
  }

  Cover cover_all_inputs(const Instance& instance) {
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
    if (coverage) failure_ = std::move(coverage->counterexample);
    return known->second = coverage && coverage->is_complete ? Cover::proved : Cover::none;
  }

  Verdict refute(const Instance& instance) {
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

  const Subject& subject_;
  const Options& options_;
  Random random_;
  Proposer proposer_;
  Verdict verdict_;
  std::optional<Instance> failure_;

  std::vector<Instance> written_;  ///< From `test` lines.
  std::vector<Instance> fired_;
  std::vector<Instance> distinct_;  ///< The first of those with each outline.
  std::vector<Instance> near_;
  bool allows_illegal_ = false;
  bool allows_constant_ = false;
  std::set<std::string> seen_;
  std::set<std::string> outlines_;
  std::set<std::pair<std::uint32_t, int>> places_;  ///< Where the matcher has failed.
  std::map<std::string, Cover> forms_;

  std::int64_t work_ = 0;
  double sweeps_ = 0;
  double proofs_ = 0;
  std::size_t style_ = 0;
  int progress_ = -1;
  std::string miss_;
  std::string undefined_;
};

}  // namespace

Verdict verify(const engine::Rulebook& book, const engine::Rule& rule, const Options& options) {
  for (const int index : rule.entry().externals) {
    const std::string_view name = rule.shelf->library.catalog.externals[index].name;
    if (!options.host.externals.contains(name))
      return {.reason = fmt::format("it calls `extern fn {}`, which only its host has", name)};
  }
  const Subject subject(book, rule);
  return Search(subject, options).run();
}

std::string to_string(const Verdict& verdict) {
  const std::string instances = fmt::format("{} instance{}", verdict.instances, verdict.instances == 1 ? "" : "s");
  const int covered = verdict.swept + verdict.proved;
  switch (verdict.kind) {
    case Verdict::Kind::proved: return "proved on " + instances;
    case Verdict::Kind::exhaustive: return "exhaustive on " + instances;
    case Verdict::Kind::tested:
      return "tested on " + instances + (covered > 0 ? fmt::format(", {} of them for every input", covered) : "");
    case Verdict::Kind::not_checked: return "not checked: " + verdict.reason;
    default: return "refuted";
  }
}

}  // namespace regraft::verify
