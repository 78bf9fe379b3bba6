#include "verify/check.hpp"

#include <fmt/ranges.h>

#include <bit>
#include <map>
#include <set>

#include <regraft/support/error.hpp>

namespace regraft::verify {
namespace {

using Result = Comparison::Result;
using Shapes = std::vector<Extents>;

/// A model does not declare which sizes and integers it accepts, so they are found by trying.
constexpr int kMostAttempts = 96;
constexpr std::size_t kWantedShapes = 3;
constexpr std::array<std::pair<int, int>, 6> kIntegerRanges{{{-3, 3}, {0, 99}, {0, 3}, {0, 1}, {1, 1}, {0, 0}}};
constexpr std::array kModelStyles{Style::normal, Style::positive, Style::constant,
                                  Style::zero,   Style::tiny,     Style::large};

/// Different sizes come first, then ones. Strided layers need larger ones, and tied axes equal ones.
std::int64_t size_for(int attempt, std::size_t symbol, Random& random) {
  constexpr std::array<std::int64_t, 7> kEqual{1, 4, 8, 16, 32, 64, 224};
  if (attempt == 0) return 2 + static_cast<std::int64_t>(symbol % 6);
  if (attempt % 4 != 1 || attempt / 4 >= std::ssize(kEqual)) return random.between(1, 5);
  return symbol == 0 ? 1 + (attempt / 4 % 2) : kEqual.at(attempt / 4);
}

Shapes choose_shapes(const ir::Graph& graph, int attempt, Random& random) {
  using Bits = std::array<std::uint64_t, 2>;
  std::map<std::variant<Bits, std::string_view>, std::int64_t> sizes;
  const auto size_of = [&](ir::Dim dim) {
    // Some attempts give different sizes to axes that share only a name.
    const std::string_view name = attempt % 3 == 2 ? "" : graph.shapes().symbol_name(dim);
    const auto [entry, is_new] = name.empty() ? sizes.try_emplace(std::bit_cast<Bits>(dim)) : sizes.try_emplace(name);
    if (is_new) entry->second = size_for(attempt, sizes.size() - 1, random);
    return entry->second;
  };
  Shapes shapes;
  for (const ir::OperandId input : graph[ir::RegionId::root].inputs) {
    Extents& shape = shapes.emplace_back();
    if (!ir::Shapes::is_ranked(graph.type(input).shape)) {
      shape.assign(attempt % 5, 2);
      continue;
    }
    for (const ir::Dim dim : graph.shapes().dims(graph.type(input).shape))
      shape.push_back(dim.is_static() ? dim.value() : size_of(dim));
  }
  return shapes;
}

struct ComparedRun {
  eval::Inputs inputs;
  Comparison comparison;
};

class RunChecker {
 public:
  RunChecker(const ir::Graph& before, const Judge& judge) : before_(before), judge_(judge) {}

  /// The first trial on which the graphs differ, or else the first of all.
  ComparedRun search(const eval::Inputs& given) {
    if (!given.empty() && !runs(given)) return *std::move(kept_);
    std::set<Shapes> tried;
    std::size_t accepted = 0;
    for (int attempt = 0; attempt < kMostAttempts && accepted < kWantedShapes && !has_failed(); ++attempt) {
      const Shapes shapes = choose_shapes(before_, attempt, random_);
      if (tried.insert(shapes).second && try_shapes(shapes, accepted == 0)) ++accepted;
    }
    return *std::move(kept_);
  }

  [[nodiscard]] int agreed() const { return agreed_; }

 private:
  [[nodiscard]] bool has_failed() const { return kept_ && kept_->comparison.result == Result::differ; }

  bool try_shapes(const Shapes& shapes, bool in_every_style) {
    const auto range =
        std::ranges::find_if(kIntegerRanges, [&](auto one) { return runs(shapes, Style::normal, one, true); });
    if (range == kIntegerRanges.end()) return false;
    if (!in_every_style || shapes.empty()) return true;
    for (const Style style : kModelStyles) {
      // Ones and zeros are what masks hold, and the range may have been accepted only by luck.
      const bool has_run = has_failed() || runs(shapes, style, *range, false);
      if (!has_failed() && (!has_run || style == Style::normal)) runs(shapes, style, {0, 1}, false);
    }
    return true;
  }

  /// Whether the original could be evaluated.
  bool runs(const Shapes& shapes, Style style, std::pair<int, int> range, bool keeps_defaults) {
    eval::Inputs inputs;
    const std::vector<ir::OperandId>& declared = before_[ir::RegionId::root].inputs;
    for (std::size_t at = 0; at < declared.size(); ++at) {
      if (keeps_defaults && before_.default_of(declared[at]) != nullptr) continue;
      inputs.emplace(before_.name(declared[at]),
                     make_input(before_.type(declared[at]).element, shapes[at], style, range));
    }
    return runs(inputs);
  }

  bool runs(const eval::Inputs& inputs) {
    ComparedRun trial{inputs, judge_.compare(inputs)};
    const bool has_run = !trial.comparison.before.empty();
    agreed_ += trial.comparison.result == Result::agree ? 1 : 0;
    if (!kept_ || trial.comparison.result == Result::differ || (has_run && kept_->comparison.before.empty()))
      kept_ = std::move(trial);
    return has_run;
  }

  Tensor make_input(ElementType type, const Extents& shape, Style style, std::pair<int, int> range) {
    if (!ir::is_integer(type) || style == Style::zero)
      return make_tensor(type, shape, style, Fidelity::rounding, random_);
    std::vector<std::int64_t> elements(ir::element_count(shape), range.second);
    if (style != Style::constant)
      std::ranges::generate(elements, [&] { return random_.between(range.first, range.second); });
    return Tensor::from_integers(type, shape, elements);
  }

  const ir::Graph& before_;
  const Judge& judge_;
  Random random_{0};
  std::optional<ComparedRun> kept_;
  int agreed_ = 0;
};

/// Results are compared even after a lossy rule, since that is what was asked for.
Fidelity claim_of(const engine::Outcome& outcome, const engine::Pipeline& pipeline) {
  const bool is_exact = std::ranges::all_of(pipeline.phases | std::views::join, [&](const engine::Rule& rule) {
    return rule.entry().fidelity == Fidelity::exact || !outcome.fired.contains(std::string(rule.entry().name));
  });
  return is_exact ? Fidelity::exact : Fidelity::rounding;
}

std::string show_inputs(const eval::Inputs& inputs) {
  std::vector<std::string> parts;
  for (const auto& [name, tensor] : inputs) {
    parts.push_back(fmt::format("{}: {}[{}]", name, ir::name(tensor.type()), fmt::join(tensor.shape(), ", ")));
  }
  return fmt::format("({})", fmt::join(parts, ", "));
}

}  // namespace

int check(const std::function<ir::Graph()>& read, ir::Graph& rewritten, const engine::Outcome& outcome,
          const engine::Pipeline& pipeline, const engine::Options& options, const eval::Inputs& given) {
  ir::Graph original = read();
  const Fidelity claim = claim_of(outcome, pipeline);
  const Judge evaluator{[&](const eval::Inputs& inputs) { return compare(original, rewritten, inputs, claim); },
                        [&](const eval::Inputs& inputs, const engine::Options& partial) {
                          ir::Graph graph = read();
                          rewrite(graph, pipeline, partial);
                          return compare(original, graph, inputs, claim);
                        }};
  return check(original, evaluator, outcome, options, given);
}

int check(const ir::Graph& original, const Judge& judge, const engine::Outcome& outcome, const engine::Options& options,
          const eval::Inputs& given) {
  RunChecker checker(original, judge);
  ComparedRun trial;
  try {
    trial = checker.search(given);
  } catch (const Error& error) {
    trial.comparison = {Result::undefined, error.what()};
  }
  if (trial.comparison.result != Result::differ) {
    if (checker.agreed() == 0)
      throw Error(Error::Kind::not_implemented, "the model cannot be checked: {}", trial.comparison.reason);
    return checker.agreed();
  }

  // The results agree after `good` rewrites, and differ after `bad`.
  std::size_t good = 0;
  std::size_t bad = 0;
  for (const std::size_t count : outcome.fired | std::views::values) bad += count;
  std::string last;
  engine::Options partial = options;
  partial.listener = [&](const ir::Graph& graph, const engine::Change& rewrite) {
    if (rewrite.rule == nullptr) return;
    last = fmt::format("the {} rule `{}` ({}:{}) at {}", name(rewrite.rule->fidelity), rewrite.rule->name,
                       rewrite.rule->path, rewrite.rule->line, graph.describe(rewrite.root));
  };
  const auto compare_after = [&](std::size_t rewrites) {
    partial.fuel = rewrites;
    return judge.compare_run(trial.inputs, partial);
  };
  if (const Comparison unchanged = compare_after(0); unchanged.result == Result::differ || bad == 0) {
    throw Error(
        "the results change before any rule runs, in upgrading, inlining or removing what nothing reads\n  on inputs "
        "{}, {}",
        show_inputs(trial.inputs), trial.comparison.reason);
  }
  while (bad - good > 1) {
    const std::size_t middle = good + ((bad - good) / 2);
    (compare_after(middle).result == Result::differ ? bad : good) = middle;
  }
  const std::string reason = compare_after(bad).reason;
  throw Error("rewrite {} changes the results: {}\n  on inputs {}, {}", bad, last, show_inputs(trial.inputs), reason);
}

}  // namespace regraft::verify
