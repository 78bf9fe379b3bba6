#include "dialects/onnx/file/surgery.hpp"

#include "ir/editor.hpp"
#include <regraft/support/error.hpp>

namespace regraft::onnx {
namespace {

using namespace ir;

/// An input has fixed sizes, named ones and unknown ones, but no formulas.
OperandId input_like(Graph& graph, OperandId value) {
  Type type = graph.type(value);
  if (type.element == ElementType::unknown || type.container != Container::tensor)
    throw Error("`{}` cannot become an input, as it is not known to be a tensor of some type", graph.name(value));
  const OperandId input = graph.add_input(graph.name(value), {.element = type.element});
  if (!Shapes::is_ranked(type.shape)) return input;
  Shapes& shapes = graph.shapes();
  std::vector<Dim> dims;
  for (const Dim dim : shapes.dims(type.shape))
    dims.push_back(dim.is_static() || !shapes.symbol_name(dim).empty() ? dim : shapes.unknown(input, dims.size()));
  graph.set_type(input, {.element = type.element, .shape = shapes.intern(dims)});
  return input;
}

void replace_outputs(Model& model, std::span<const OperandId> values) {
  Graph& graph = model.graph;
  const std::vector<std::string>& old_names = graph[RegionId::root].output_names;
  std::vector<std::string_view>& declarations = model.envelope.graphs[RegionId::root].outputs;
  std::vector<std::string> names;
  std::vector<std::string_view> kept;
  for (const OperandId value : values) {
    const std::size_t old = std::ranges::find(old_names, graph.name(value)) - old_names.begin();
    names.emplace_back(graph.name(value));
    kept.push_back(old < declarations.size() ? declarations[old] : "");
  }
  declarations = std::move(kept);
  Editor(graph).erase(graph[RegionId::root].output);
  graph.set_outputs(std::move(names), values);
}

/// Unlike the engine, this also removes operators that may have effects.
void remove_unneeded(Graph& graph) {
  std::vector<bool> is_needed(graph.operator_limit());
  for (std::vector pending{graph[RegionId::root].output}; !pending.empty();) {
    const OperatorId id = pending.back();
    pending.pop_back();
    if (is_needed[index(id)]) continue;
    is_needed[index(id)] = true;
    graph.for_each_dependency(id, [&](OperatorId other) { pending.push_back(other); });
  }
  for (std::uint32_t at = 0; at < is_needed.size(); ++at) {
    const OperatorId id{at};
    if (is_needed[at] || !graph.is_live(id)) continue;
    const bool is_input = graph[id].kind == KindId::input && graph[id].region == RegionId::root;
    is_input ? Editor(graph).remove_input(graph.output(id)) : Editor(graph).erase(id);
  }
}

}  // namespace

void freeze_defaults(Model& model) {
  Graph& graph = model.graph;
  for (const OperandId input : std::vector(graph[RegionId::root].inputs)) {
    if (graph.default_of(input) == nullptr) continue;
    const OperandId constant = graph.add_constant(graph.tensors().intern(*graph.default_of(input)));
    graph.set_name(constant, graph[input].name);
    Editor(graph).replace_uses(input, constant);
    Editor(graph).remove_input(input);
  }
}

void cut(Model& model, std::span<const OperandId> from, std::span<const OperandId> to) {
  Graph& graph = model.graph;
  if (!to.empty()) replace_outputs(model, to);
  std::vector<OperandId> inputs;
  for (const OperandId value : from) {
    const bool is_input = graph[graph.producer(value)].kind == KindId::input;
    inputs.push_back(is_input ? value : input_like(graph, value));
    if (!is_input) Editor(graph).replace_uses(value, inputs.back());
  }
  remove_unneeded(graph);
  for (const OperandId input : inputs) {
    if (!graph.is_live(graph.producer(input))) throw Error("no output depends on `{}`", graph.name(input));
  }
}

}  // namespace regraft::onnx
