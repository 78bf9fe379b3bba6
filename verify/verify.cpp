// The search. Several ways of making instances share the work, and each draws on what the others have found.
#include <regraft/verify/verify.hpp>

#include <fmt/ranges.h>

#include "grammar/compilation.hpp"
#include "verify/corpus.hpp"
#include "verify/examiner.hpp"
#include "verify/generate.hpp"
#include "verify/mutate.hpp"
#include "verify/replay.hpp"
#include "verify/shrink.hpp"
#include "verify/stretch.hpp"
#include <regraft/engine/testing.hpp>

namespace regraft::verify {
namespace {

using Depth = Examiner::Depth;
using Stage = Reaction::Stage;

/// For each node of the largest `test` line, within bounds, since a large graph has more to vary.
constexpr double kWork = 14'000;
constexpr std::size_t kFewestNodes = 7;
constexpr std::size_t kMostNodes = 24;
/// A rule that has seldom fired gets this many times the work.
constexpr int kPatience = 3;
/// The last tries at each argument that is still unvaried, and at each that would leave the rule not checked.
constexpr int kLastTries = 24;
constexpr int kLastTriesIfUnchecked = 400;
/// The instances offered to a runtime, besides the `test` lines.
constexpr double kReplays = 200;

class Search {
 public:
  Search(const Subject& subject, const Options& options)
      : subject_(subject),
        options_(options),
        random_(options.seed),
        proposer_(subject, random_),
        examiner_(proposer_, options) {}

  Verdict run() {
    start_from_tests();
    std::size_t nodes = kFewestNodes;
    for (const Instance& instance : written_) nodes = std::clamp(instance.nodes.size(), nodes, kMostNodes);
    const double budget = kWork * static_cast<double>(nodes) * options_.effort;
    while (!examiner_.failure &&
           static_cast<double>(examiner_.work) < budget * (examiner_.has_few_instances() ? kPatience : 1)) {
      take_turn();
    }
    if (!fired_.empty()) {
      insist_on(&Variety::unvaried, kLastTries);
      insist_on(&Variety::unchecked, kLastTriesIfUnchecked);
    }
    if (!examiner_.failure) return confirmed(examiner_.conclude());
    const Admission admits = std::bind_front(&Examiner::admits, &examiner_);
    return examiner_.refute(options_.shrinks ? shrink(*examiner_.failure, proposer_, options_.host, admits)
                                             : *examiner_.failure);
  }

 private:
  struct Strategy {
    void (Search::*apply)();
    double share;
    double spent = 0;
  };

  /// By the runtime, if there is one. A lossy rule makes no claim that it could test.
  Verdict confirmed(Verdict verdict) {
    if (options_.runtime == nullptr || !verdict.passes() || subject_.rule.entry().fidelity == Fidelity::lossy)
      return verdict;
    const auto count = written_.size() + (fired_.empty() ? 0 : static_cast<std::size_t>(kReplays * options_.effort));
    for (std::size_t at = 0; at < count && !verdict.counterexample; ++at) {
      Replay found = replay(subject_, at < written_.size() ? written_[at] : fired_.pick(random_), options_, random_);
      verdict.replayed += found.is_compared ? 1 : 0;
      verdict.counterexample = std::move(found.counterexample);
    }
    if (verdict.counterexample) verdict.kind = Verdict::Kind::refuted;
    return verdict;
  }

  /// The strategy that is furthest behind its share goes next. One with nothing to start from passes.
  void take_turn() {
    Strategy& strategy =
        *std::ranges::min_element(strategies_, {}, [](const Strategy& one) { return one.spent / one.share; });
    const std::int64_t before = examiner_.work;
    try {
      (this->*strategy.apply)();
    } catch (const Error&) {
      examiner_.work += 8;
    }
    strategy.spent += static_cast<double>(examiner_.work > before ? examiner_.work - before : 20);
  }

  /// Whatever the effort, since a low one should not make a rule fail.
  void insist_on(std::vector<Opening> (Variety::*list)() const, int tries) {
    for (; tries > 0 && !examiner_.failure; --tries) {
      for (const Opening& opening : (examiner_.variety().*list)()) {
        try {
          probe(opening);
        } catch (const Error&) {
          continue;
        }
      }
    }
  }

  /// Those of the rule's own file.
  void start_from_tests() {
    const grammar::Compilation& compilation = *subject_.rule.unit->compilation;
    for (const grammar::plan::Test& test : compilation.program.tests) {
      if (examiner_.failure || std::ranges::count(test.rules, static_cast<int>(subject_.rule.index)) == 0) continue;
      if (compilation.sources.locate(test.span).file != subject_.names.module().source) continue;
      try {
        ir::Graph graph = build_test_graph(subject_.book, *subject_.rule.unit, test, test.before);
        Instance instance = capture(graph, random_);
        instance.version = test.opset;
        for (const grammar::plan::Function& setting : test.settings) {
          if (std::ranges::count(subject_.rule.entry().parameters, setting.name, &grammar::ParameterEntry::name) == 0)
            continue;
          const std::string_view text = compilation.sources.text(setting.span);
          instance.parameters.emplace(setting.name, text.substr(text.find_first_not_of(" \n", text.find(':') + 1)));
        }
        const std::optional<Realisation> built = realise(instance, subject_.book.dialects());
        if (!built) continue;
        annotate(instance, *built);
        examiner_.allow_like(instance, *built, test.after.has_value());
        if (test.rules.size() == 1) written_.push_back(instance);
        attempt(instance, Depth::thorough);
      } catch (const Error&) {
        continue;
      }
    }
  }

  Reaction attempt(Instance& instance, Depth depth) {
    if (examiner_.failure) return {Stage::repeated};
    examiner_.work += 2;
    if (depth == Depth::usual && (examiner_.has_few_instances() || random_.one_in(3))) depth = Depth::explains;
    Reaction reaction = examiner_.examine(instance, depth);
    if (reaction.stage == Stage::compared) {
      std::vector<Trait> traits = traits_of(instance);
      traits.push_back(trait_of(reaction.reason));
      fired_.add(instance, traits, random_);
    } else if (reaction.stage == Stage::vacuous) {
      // Empty results hide most faults, so together they count for no more than one trait does.
      fired_.add(instance, std::array{trait_of("vacuous")}, random_);
    } else if (reaction.stage == Stage::refused) {
      std::erase_if(reaction.reason, [](char letter) { return letter < 'A' || letter > 'z'; });
      refused_.add(instance, std::array{trait_of(reaction.reason.substr(0, 24))}, random_);
    }
    if (reaction.stage == Stage::undefined || reaction.place != 0)
      near_.add(instance, std::array{ir::hash_mix(reaction.place, reaction.progress)}, random_);
    return reaction;
  }

  /// One that fires, or a `test` line, which may be a near miss.
  std::optional<Instance> parent() {
    if (!written_.empty() && (fired_.empty() || random_.one_in(examiner_.has_few_instances() ? 2 : 4)))
      return random_.pick(written_);
    return fired_.empty() ? std::nullopt : std::optional(fired_.pick(random_));
  }

  /// Changes the instance where it stopped, for as long as that gets it further.
  void climb(Instance instance) {
    constexpr int kTries = 6;
    Reaction best = attempt(instance, Depth::explains);
    for (int left = kTries; left > 0 && (!best.has_fired() || best.stage == Stage::undefined); --left) {
      Instance next = instance;
      if (best.stage == Stage::refused && random_.one_in(2)) {
        hide_sizes(next, proposer_);
      } else {
        mutate(next, proposer_, best.culprit);
      }
      Reaction reaction = attempt(next, Depth::explains);
      // Mutations renumber the nodes, so to be invalid at a later one may be no gain.
      if (reaction.rank() <= best.rank() || reaction.stage == Stage::invalid) continue;
      instance = std::move(next), best = std::move(reaction), left = kTries;
    }
  }

  void build_from_pattern() {
    Instance instance = generate(proposer_);
    examiner_.work += 2 * std::ssize(instance.nodes);
    if (random_.one_in(4)) return climb(std::move(instance));
    attempt(instance, Depth::usual);
  }

  void vary() {
    std::optional<Instance> instance = parent();
    if (!instance) return;
    for (int steps = random_.pick({1, 1, 1, 2, 2, 3}); steps > 0; --steps) mutate(*instance, proposer_);
    attempt(*instance, Depth::usual);
  }

  void vary_and_repair() {
    std::optional<Instance> instance = parent();
    if (!instance) return;
    mutate(*instance, proposer_);
    climb(*std::move(instance));
  }

  /// Gives a new value to something that the pattern leaves open.
  void probe(const Opening& opening) {
    std::optional<Instance> instance = parent();
    const bool has_it =
        instance && std::ranges::any_of(instance->nodes, [&](const Node& node) { return node.is(opening.op); });
    if (!has_it && !(instance && random_.one_in(2) && substitute(*instance, random_, opening.op)))
      instance = generate(proposer_);
    if (has_it && opening.argument.empty()) mutate(*instance, proposer_);
    vary_argument(*instance, proposer_, opening.op, opening.argument);
    examiner_.work += 2 * std::ssize(instance->nodes);
    if (random_.one_in(2)) return climb(*std::move(instance));
    attempt(*instance, Depth::usual);
  }

  void probe_opening() {
    std::vector<Opening> openings = examiner_.variety().unvaried();
    if (openings.empty() || random_.one_in(2)) openings = examiner_.variety().all();
    if (!openings.empty()) probe(random_.pick(openings));
  }

  void pursue_near_miss() {
    if (!near_.empty()) climb(near_.pick(random_));
  }

  /// The engine refuses a replacement that it can prove wrong, which a user's graph need not let it do.
  void evade_inference() {
    if (refused_.empty()) return;
    Instance instance = refused_.pick(random_);
    hide_sizes(instance, proposer_);
    attempt(instance, Depth::usual);
  }

  void stretch() {
    constexpr int kTries = 10;
    std::optional<Instance> start = parent();
    if (!start) return;
    const auto reaction_to = [&](const Stretch& candidate) {
      Instance instance = candidate.instance();
      return attempt(instance, Depth::explains);
    };
    Stretch current(*std::move(start), random_);
    Reaction best = reaction_to(current);
    for (int left = kTries; left > 0 && best.stage < Stage::refused; --left) {
      Stretch next = current.followed_at(best.culprit.value_or(current.instance().nodes.size() - 1));
      Reaction reaction = reaction_to(next);
      if (reaction.rank() > best.rank()) current = std::move(next), best = std::move(reaction), left = kTries;
    }
  }

  /// Bisects between a constant on which the rule fires and one on which it does not, to test the very last.
  void approach_threshold() {
    constexpr int kHalvings = 14;
    std::optional<Instance> instance = parent();
    if (!instance) return;
    std::vector<Node*> constants;
    for (Node& node : instance->nodes) {
      if (node.is_leaf() && !node.is_input && node.value.size() > 0 && ir::is_float(node.value.type()))
        constants.push_back(&node);
    }
    if (constants.empty()) return;
    Node& leaf = *random_.pick(constants);
    const auto fires_with = [&](double number) {
      leaf.value = Tensor::from_numbers(leaf.value.type(), leaf.value.shape(), std::vector(leaf.value.size(), number));
      return examiner_.fires(*instance);
    };
    double inside = leaf.value.number(0);
    double outside = random_.pick({-inside, inside * 1e6, inside * 1e-6, inside + 1000, inside - 1000});
    // A pattern that names the number has no range to search.
    if (!std::isfinite(inside) || fires_with(outside) || !(fires_with(inside * 1.01) || fires_with(inside * 0.99)))
      return;
    for (int step = 0; step < kHalvings; ++step) {
      const double middle = inside * outside > 0 ? inside * std::sqrt(outside / inside) : (inside + outside) / 2;
      (fires_with(middle) ? inside : outside) = middle;
    }
    if (fires_with(inside)) attempt(*instance, Depth::thorough);
  }

  const Subject& subject_;
  const Options& options_;
  Random random_;
  Proposer proposer_;
  Examiner examiner_;

  std::vector<Instance> written_;  ///< From `test` lines.
  Corpus fired_;
  Corpus near_;     ///< By where the matcher stopped.
  Corpus refused_;  ///< By the engine's reason.
  std::array<Strategy, 8> strategies_{{
      {&Search::build_from_pattern, 4},
      {&Search::vary, 10},
      {&Search::vary_and_repair, 3},
      {&Search::probe_opening, 3},
      {&Search::pursue_near_miss, 2},
      {&Search::evade_inference, 1.5},
      {&Search::stretch, 3},
      {&Search::approach_threshold, 1.5},
  }};
};

}  // namespace

Verdict verify(const engine::Rulebook& book, const engine::Rule& rule, const Options& options) {
  for (const int index : rule.entry().externals) {
    const std::string_view name = rule.unit->library.catalog.externals[index].name;
    if (find_external(*rule.unit, options.host, name) == nullptr)
      return {.reason = fmt::format("it calls `extern fn {}`, which only its host has", name)};
  }
  const Subject subject(book, rule);
  return Search(subject, options).run();
}

std::string to_string(const Verdict& verdict) {
  const std::string instances = fmt::format("{} instance{}", verdict.instances, verdict.instances == 1 ? "" : "s");
  const int covered = verdict.swept + verdict.proved;
  const std::string unvaried =
      verdict.unvaried.empty() ? "" : fmt::format("; never varied: {}", fmt::join(verdict.unvaried, ", "));
  switch (verdict.kind) {
    case Verdict::Kind::proved: return "proved on " + instances + unvaried;
    case Verdict::Kind::exhaustive: return "exhaustive on " + instances + unvaried;
    case Verdict::Kind::tested:
      return "tested on " + instances + (covered > 0 ? fmt::format(", {} of them for every input", covered) : "") +
             unvaried;
    case Verdict::Kind::not_checked: return "not checked: " + verdict.reason;
    default: return "refuted";
  }
}

}  // namespace regraft::verify
