#include "tools/tasks/surgery.hpp"

#include <fnmatch.h>

#include "dialects/onnx/file/surgery.hpp"
#include "ir/shared_names.hpp"
#include <regraft/grammar/diagnostics.hpp>
#include <regraft/ir/inference.hpp>
#include <regraft/support/error.hpp>

namespace regraft::tasks {
namespace {

using ir::OperandId;
using ir::OperatorId;
using ir::RegionId;

OperandId find_named(const ir::Graph& graph, std::span<const OperandId> values, std::string_view name) {
  const auto found = std::ranges::find(values, name, [&](OperandId value) { return graph.name(value); });
  return found != values.end() ? *found : OperandId::none;
}

OperandId require_named(const ir::Graph& graph, std::span<const OperandId> values, std::string_view name,
                        std::string_view what) {
  if (const OperandId found = find_named(graph, values, name); found != OperandId::none) return found;
  std::vector<std::string_view> names;
  for (const OperandId value : values) names.push_back(graph.name(value));
  throw Error("the model has no {} `{}`{}", what, name, grammar::nearest_names(name, names));
}

/// Each once, from the main graph.
std::vector<OperandId> values_named(ir::Graph& graph, std::span<const std::string> names) {
  std::vector<OperandId> all;
  for (const OperatorId id : graph.sorted()) {
    if (graph[id].region != RegionId::root) continue;
    std::ranges::copy_if(graph.outputs(id), std::back_inserter(all),
                         [&](OperandId value) { return !graph.name(value).empty(); });
  }
  std::vector<OperandId> found;
  for (const std::string& name : names) {
    const OperandId value = require_named(graph, all, name, "value");
    if (std::ranges::count(found, value) == 0) found.push_back(value);
  }
  return found;
}

void set_shape(ir::Graph& graph, OperandId input, std::span<const Size> sizes) {
  ir::Shapes& shapes = graph.shapes();
  ir::Type type = graph.type(input);
  if (type.container != ir::Container::tensor) throw Error("`{}` is not a tensor", graph.name(input));
  if (ir::Shapes::is_ranked(type.shape) && shapes.dims(type.shape).size() != sizes.size())
    throw Error("`{}` is {}, so it cannot have {} axes", graph.name(input), shapes.to_string(type), sizes.size());
  std::vector<ir::Dim> dims;
  for (const Size& size : sizes) {
    const auto* name = std::get_if<std::string>(&size);
    dims.push_back(name != nullptr ? shapes.symbol(*name) : ir::Dim(std::get<std::int64_t>(size)));
  }
  type.shape = shapes.intern(dims);
  if (const ir::Tensor* given = graph.default_of(input);
      given != nullptr && shapes.proved_different(type.shape, shapes.intern(given->shape())))
    throw Error("`{}` has a default of another shape", graph.name(input));
  graph.set_type(input, type);
}

std::vector<OperatorId> misfits(ir::Graph& graph) {
  std::vector<OperatorId> found;
  std::ranges::copy_if(graph.sorted(), std::back_inserter(found), [&](OperatorId id) {
    return !ir::infer(graph, id).valid && graph[id].region == RegionId::root;
  });
  return found;
}

}  // namespace

void operate(onnx::Model& model, const Surgery& surgery, bool trust_shapes) {
  if (surgery.empty()) return;
  ir::Graph& graph = model.graph;
  if (model.envelope.has_training) throw Error("the model has training_info, which needs its interface as it is");
  const std::vector<OperatorId> never_fitted = misfits(graph);
  const std::vector<OperandId>& inputs = graph[RegionId::root].inputs;
  const auto infer = [&] { trust_shapes ? ir::infer_types(graph) : ir::infer_types_doubting_names(graph); };
  model.envelope.has_new_shapes = !surgery.shapes.empty();
  if (surgery.constant_initializers) onnx::freeze_defaults(model);

  // The old inputs come first, since the new ones take their types from them.
  const auto is_new = [&](const std::string& name) { return std::ranges::count(surgery.from, name) > 0; };
  for (const auto& [name, sizes] : surgery.shapes) {
    if (!is_new(name)) set_shape(graph, require_named(graph, inputs, name, "input"), sizes);
  }
  infer();
  if (!surgery.from.empty() || !surgery.to.empty()) {
    onnx::cut(model, values_named(graph, surgery.from), values_named(graph, surgery.to));
    for (const auto& [name, sizes] : surgery.shapes) {
      if (is_new(name)) set_shape(graph, find_named(graph, inputs, name), sizes);
    }
    infer();
  }
  for (const OperatorId id : misfits(graph)) {
    if (std::ranges::count(never_fitted, id) == 0) throw Error("{} does not fit the new inputs", graph.describe(id));
  }
}

std::vector<OperatorId> nodes_matching(ir::Graph& graph, std::span<const std::string> globs) {
  if (globs.empty()) return {};
  std::vector<std::string_view> names;
  std::vector<OperatorId> owners;
  for (const OperatorId id : graph.sorted()) {
    if (graph[id].kind <= ir::KindId::constant) continue;
    if (!graph.name(id).empty()) names.push_back(graph.name(id));
    for (const OperandId value : graph.outputs(id)) {
      if (!graph.name(value).empty()) names.push_back(graph.name(value));
    }
    owners.resize(names.size(), id);
  }
  std::vector<OperatorId> found;
  for (const std::string& glob : globs) {
    const std::size_t before = found.size();
    for (std::size_t at = 0; at < names.size(); ++at) {
      if (names[at] == glob || fnmatch(glob.c_str(), std::string(names[at]).c_str(), 0) == 0)
        found.push_back(owners[at]);
    }
    if (found.size() == before)
      throw Error("no node has a name like `{}`{}", glob, grammar::nearest_names(glob, names));
  }
  return found;
}

}  // namespace regraft::tasks
