#include "verify/trial.hpp"

#include <fmt/ranges.h>

#include "verify/subgraphs.hpp"

namespace regraft::verify {
namespace {

/// Inference assumes some things of tensors that are empty only at run time, and rules may rely on them.
bool breaks_assumptions(const Instance& instance, Realisation& realisation) {
  const auto sizes = symbol_sizes(instance, realisation);
  if (std::ranges::count(sizes | std::views::values, 0) == 0) return false;
  const ir::Shapes& shapes = realisation.graph.shapes();
  const ir::Shapes::Sizes size_of = [&](std::string_view symbol) { return sizes.find(symbol)->second; };
  bool breaks = false;
  eval::run(realisation.graph, instance.samples(), [&](ir::OperandId id, const Tensor& value) {
    const ir::ShapeId shape = realisation.graph.type(id).shape;
    breaks |= ir::Shapes::is_ranked(shape) &&
              !std::ranges::equal(shapes.dims(shape), value.shape(), [&](ir::Dim dim, std::int64_t size) {
                return shapes.evaluate(dim, size_of).value_or(size) == size;
              });
  });
  return breaks;
}

}  // namespace

engine::Options options_for(const Subject& subject, const Instance& instance, const engine::Options& host) {
  // A few rewrites, since the first may be at a dull place, and the rule may apply to its own result for ever.
  constexpr std::size_t kFuel = 3;
  engine::Options options{.lossy = true, .externals = host.externals, .fuel = kFuel, .takes_every_offer = true};
  for (auto [name, text] : instance.parameters) {
    std::erase(text, '"');
    options.settings.emplace(fmt::format("{}.{}", subject.rule.entry().name, name), std::move(text));
  }
  return options;
}

std::optional<Trial> Trial::of(const Subject& subject, const Instance& instance, Realisation& after,
                               const engine::Options& host) {
  if (rewrite(after.graph, {{{subject.rule}}, subject.target}, options_for(subject, instance, host)).fired.empty())
    return std::nullopt;
  std::optional<Realisation> before = realise(instance, subject.book.dialects());
  if (!before) return std::nullopt;
  return Trial{*std::move(before), std::move(after.graph), subject.rule.entry().fidelity};
}

std::optional<Trial> Trial::of(const Subject& subject, const Instance& instance, const engine::Options& host) {
  std::optional<Realisation> after = realise(instance, subject.book.dialects());
  return after ? of(subject, instance, *after, host) : std::nullopt;
}

Comparison Trial::compare(const Instance& instance) {
  if (runs_too_long(instance, before.graph)) return {Comparison::Result::undefined, "a loop runs too long"};
  Comparison comparison = verify::compare(before.graph, after, instance.samples(), claim);
  if (comparison.result == Comparison::Result::differ && breaks_assumptions(instance, before)) {
    return {Comparison::Result::undefined, "an empty tensor has another shape than inference assumes"};
  }
  return comparison;
}

std::string test_line(const Instance& instance, ir::Graph& graph, std::string_view target) {
  std::vector<std::string> settings;
  if (instance.opset) settings.push_back(fmt::format("opset: {}", *instance.opset));
  if (!target.empty()) settings.push_back(fmt::format("target: {}", target));
  for (const auto& [name, value] : instance.parameters) settings.push_back(fmt::format("{}: {}", name, value));
  return fmt::format("test {} unchanged{}{};", show_graph(graph), settings.empty() ? "" : " with ",
                     fmt::join(settings, ", "));
}

void resample(Instance& instance, Style style, Fidelity claim, Random& random) {
  for (Node& node : instance.nodes) {
    // Indices and sizes are seldom valid by chance, so some keep the sample that they have.
    if (!node.is_input || (node.value.type() == ElementType::i64 && random.one_in(3))) continue;
    node.value =
        make_tensor(node.value.type(), node.value.shape(), random.one_in(6) ? Style::normal : style, claim, random);
  }
}

}  // namespace regraft::verify
