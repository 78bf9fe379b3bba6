#include "backends/rocm/plan/specialise.hpp"

#include <fmt/ranges.h>

#include <ranges>
#include <set>

#include "backends/rocm/operators/definition.hpp"
#include "ir/error.hpp"
#include "ir/inference.hpp"

namespace regraft::rocm {
namespace {

using ir::OperandId;
using Sizes = std::map<std::string, std::int64_t>;

const ir::Tensor* find_input(const ir::Graph& graph, OperandId input, const Inputs& inputs) {
  const auto found = inputs.find(std::string(graph.name(input)));
  return found == inputs.end() ? nullptr : &found->second;
}

/// Of a ranked input, and otherwise none.
std::span<const ir::Dim> declared_dims(const ir::Graph& graph, OperandId input) {
  const ir::ShapeId shape = graph.type(input).shape;
  return ir::Shapes::is_ranked(shape) ? graph.shapes().dims(shape) : std::span<const ir::Dim>();
}

void learn_sizes(ir::Graph& graph, OperandId input, const ir::Tensor& tensor, Sizes& sizes) {
  const ir::Type& declared = graph.type(input);
  const ir::Type given = ir::type_of(graph.shapes(), tensor);
  if (declared.container != ir::Container::tensor || declared.element != given.element ||
      graph.shapes().proved_different(declared.shape, given.shape)) {
    throw Error("the input `{}` is {}, but the model takes {}", graph.name(input), graph.shapes().to_string(given),
                graph.shapes().to_string(declared));
  }
  std::size_t axis = 0;
  for (const ir::Dim dim : declared_dims(graph, input)) {
    const std::string symbol(graph.shapes().symbol_name(dim));
    const std::int64_t size = tensor.shape()[axis++];
    if (!symbol.empty() && sizes.try_emplace(symbol, size).first->second != size) {
      throw Error("the dimension `{}` is {} in the input `{}`, and {} elsewhere", symbol, size, graph.name(input),
                  sizes[symbol]);
    }
  }
}

/// Adds to `missing` what the caller would have to give.
Extents extents_of(const ir::Graph& graph, OperandId input, const Sizes& sizes, std::set<std::string>& missing) {
  const ir::Tensor* fallback = graph.default_of(input);
  std::set<std::string> own;
  const std::string whole = fmt::format("--input {}=FILE.npy", graph.name(input));
  if (!ir::Shapes::is_ranked(graph.type(input).shape)) own.insert(whole);
  Extents extents;
  for (const ir::Dim dim : declared_dims(graph, input)) {
    const std::string symbol(graph.shapes().symbol_name(dim));
    const auto size = sizes.find(symbol);
    if (!dim.is_static() && size == sizes.end()) own.insert(symbol.empty() ? whole : "--dim " + symbol + "=SIZE");
    extents.push_back(size != sizes.end() ? size->second : dim.value());
  }
  if (!own.empty() && fallback != nullptr) return fallback->shape();
  missing.merge(own);
  return extents;
}

}  // namespace

void fix_shapes(ir::Graph& graph, const Inputs& inputs) {
  Sizes sizes;
  const std::vector<OperandId> all = graph[ir::RegionId::root].inputs;
  for (const OperandId input : all) {
    if (const ir::Tensor* tensor = find_input(graph, input, inputs)) learn_sizes(graph, input, *tensor, sizes);
  }
  std::set<std::string> missing;
  std::set<std::string> dynamic;
  for (const OperandId input : all) {
    ir::Type type = graph.type(input);
    if (type.container != ir::Container::tensor) continue;
    const ir::Tensor* tensor = find_input(graph, input, inputs);
    std::set<std::string> own;
    type.shape = graph.shapes().intern(tensor != nullptr ? tensor->shape() : extents_of(graph, input, sizes, own));
    if (!own.empty()) dynamic.emplace(graph.name(input));
    missing.merge(own);
    graph.set_type(input, type);
  }
  if (!missing.empty())
    throw MissingSizes(fmt::format("kernels are compiled for fixed sizes, so give {}", fmt::join(missing, " ")),
                       dynamic);
  ir::infer_types(graph);
}

Inputs fix_structure(ir::Graph& graph, const Inputs& inputs) {
  std::vector<bool> decides(graph.operand_limit());
  for (const ir::OperatorId id : graph.sorted() | std::views::reverse) {
    const std::string& kind = graph.kind_of(id).name();
    const bool passes_on =
        std::ranges::any_of(graph.outputs(id), [&](OperandId value) { return decides[index(value)]; });
    for (std::size_t at = 0; at < graph.inputs(id).size(); ++at) {
      const OperandId value = graph.input(id, at);
      const bool needs_only_type = kind == "Shape" || kind == "Size" || (kind == "CastLike" && at == 1);
      if (value == OperandId::none || needs_only_type) continue;
      if (passes_on || is_structural(graph, id, at)) decides[index(value)] = true;
    }
  }
  Inputs fixed;
  for (const OperandId input : std::vector(graph[ir::RegionId::root].inputs)) {
    const ir::Tensor* given = find_input(graph, input, inputs);
    const ir::Tensor* value = given != nullptr ? given : graph.default_of(input);
    if (!decides[index(input)] || value == nullptr) continue;
    fixed.emplace(graph.name(input), *value);
    graph.replace_uses(input, graph.add_constant(graph.tensors().intern(*value)));
  }
  if (!fixed.empty()) ir::infer_types(graph);
  return fixed;
}

}  // namespace regraft::rocm
