#include "verify/trial.hpp"

#include <fmt/ranges.h>

#include "verify/advisor.hpp"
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

/// Whether an operator would be refused if the empty axes of its data had one element.
bool is_invalid_when_filled(const ir::Graph& graph, ir::OperatorId id, const std::map<ir::OperandId, Tensor>& values) {
  const ir::Schema* schema = graph.kind_of(id).schema;
  if (schema == nullptr || !schema->evaluate || behaviour_of(graph.kind_of(id)).rearranges) return false;
  std::deque<Tensor> filled;
  std::vector<const Tensor*> inputs;
  try {
    for (const ir::OperandId input : graph.inputs(id)) {
      const ir::Port* port = ir::port_at(schema->inputs, inputs.size());
      const auto value = values.find(input);
      if (value == values.end() && input != ir::OperandId::none) return false;
      inputs.push_back(value == values.end() ? nullptr : &value->second);
      if (inputs.back() == nullptr || inputs.back()->size() > 0 || port->meaning > ir::Meaning::indices) continue;
      Extents shape = inputs.back()->shape();
      std::ranges::replace(shape, 0, 1);
      Random unused(0);
      inputs.back() = &filled.emplace_back(make_tensor(inputs.back()->type(), shape, Style::zero, {}, unused));
    }
    schema->evaluate(graph, id, inputs);
  } catch (const Error& error) {
    return error.kind() == Error::Kind::invalid;
  }
  return false;
}

/// The evaluator does not look at the operands of an operator whose result is empty, so it would run a dequantisation
/// of a tensor [0, 1] with two scales for its last axis. Runtimes refuse such a model.
bool hides_invalid_operator(const Instance& instance, ir::Graph& graph) {
  std::map<ir::OperandId, Tensor> values;
  bool is_found = false;
  eval::run(graph, instance.samples(), {}, [&](ir::OperandId id, const Tensor& value) {
    is_found = is_found || (value.size() == 0 && is_invalid_when_filled(graph, graph.producer(id), values));
    return values[id] = value;
  });
  return is_found;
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
  Comparison comparison = verify::compare(before.graph, after, instance.samples(), claim, most_elements);
  const bool differs = comparison.result == Comparison::Result::differ;
  const bool is_empty = std::ranges::count(comparison.before, 0, &Tensor::size) > 0;
  if ((differs || is_empty) && hides_invalid_operator(instance, before.graph))
    return {Comparison::Result::undefined, "the graph is valid only since it is empty", {}, {}, Error::Kind::invalid};
  if (differs && breaks_assumptions(instance, before)) {
    return {Comparison::Result::undefined, "an empty tensor has another shape than inference assumes"};
  }
  return comparison;
}

std::string test_line(const Instance& instance, ir::Graph& graph, std::string_view target) {
  std::vector<std::string> settings;
  if (instance.version) settings.push_back(fmt::format("opset: {}", *instance.version));
  if (!target.empty()) settings.push_back(fmt::format("target: {}", target));
  for (const auto& [name, value] : instance.parameters) settings.push_back(fmt::format("{}: {}", name, value));
  return fmt::format("test {} unchanged{}{};", show_graph(graph), settings.empty() ? "" : " with ",
                     fmt::join(settings, ", "));
}

void resample(Instance& instance, Style style, Fidelity claim, Random& random) {
  for (std::size_t at = 0; at < instance.nodes.size(); ++at) {
    Node& node = instance.nodes[at];
    // Indices and sizes are seldom valid by chance, so some keep the sample that they have.
    if (!node.is_input || (node.value.type() == ElementType::i64 && random.one_in(3))) continue;
    const Style own = instance.decides_shape(at) ? random.pick({Style::normal, Style::ties, Style::positive})
                      : random.one_in(6)         ? Style::normal
                                                 : style;
    node.value = make_tensor(node.value.type(), node.value.shape(), own, claim, random);
  }
}

}  // namespace regraft::verify
