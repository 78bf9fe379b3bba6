#include "engine/fold.hpp"

#include <cmath>
#include <unordered_set>

#include "ir/evaluation/walker.hpp"
#include <regraft/support/error.hpp>

namespace regraft::engine {
namespace {

using ir::Graph;
using ir::OperandId;
using ir::OperatorId;
using ir::Tensor;

/// About what the operator itself takes in a file, and enough for any shape or list of axes.
constexpr std::size_t kFreeBytes = 1024;
/// A large constant may also grow by a hundredth, as a table does when a shared row is put before it.
constexpr std::size_t kGrowthDivisor = 100;

std::size_t size_of(const Tensor& tensor) {
  std::size_t bytes = ir::byte_count(tensor.type(), tensor.size());
  for (const std::string& text : tensor.strings()) bytes += text.size() + 1;
  return bytes;
}

/// Whether inference has found every element of its result.
bool is_inferred(const Graph& graph, OperatorId id) {
  const ir::Type& type = graph.type(graph.output(id));
  const auto is_static = [&](ir::ShapeId list) {
    return ir::Shapes::is_ranked(list) && std::ranges::all_of(graph.shapes().dims(list), &ir::Dim::is_static);
  };
  return type.contents != ir::ShapeId::none && graph[id].output_count == 1 && is_static(type.contents) &&
         is_static(type.shape);
}

Tensor inferred_result(const Graph& graph, OperatorId id) {
  const ir::Type& type = graph.type(graph.output(id));
  return Tensor::from_integers(type.element, graph.shapes().extents(type.shape).value(),
                               graph.shapes().extents(type.contents).value());
}

/// The size of the results, counting one element for a shape that is not static. Infinite if a rank is unknown.
double expected_bytes(const Graph& graph, OperatorId id) {
  double bytes = 0;
  for (const OperandId output : graph.outputs(id)) {
    const ir::Type& type = graph.type(output);
    if (graph[output].omitted) continue;
    if (type.container != ir::Container::tensor || !ir::Shapes::is_ranked(type.shape)) return HUGE_VAL;
    double own = std::max(ir::info(type.element).bits, 1) / 8.0;
    for (const std::int64_t extent : graph.shapes().extents(type.shape).value_or(ir::Extents{}))
      own *= static_cast<double>(extent);
    bytes += own;
  }
  return bytes;
}

/// Whether the constant goes once `id` is folded, or once all its readers are, as when they cut it into parts.
bool is_used_up(const Graph& graph, OperandId input, OperatorId id) {
  if (graph.all_readers(input, [&](OperatorId reader) { return reader == id; })) return true;
  constexpr std::uint32_t kMostParts = 64;
  auto left = static_cast<double>(size_of(*graph.constant(input)));
  return graph[input].use_count <= kMostParts && graph.all_readers(input, [&](OperatorId reader) {
    return may_fold(graph, reader) && (left -= expected_bytes(graph, reader)) >= 0;
  });
}

/// An input that others read too stays in the model, and one given twice is there once. For an operator that a rule
/// builds, the rule decides that.
std::size_t allowance(const Graph& graph, OperatorId id) {
  std::size_t bytes = kFreeBytes;
  std::unordered_set<const Tensor*> counted;
  for (const OperandId input : graph.inputs(id)) {
    if (input == OperandId::none) continue;
    const Tensor* tensor = graph.constant(input);
    if (!counted.insert(tensor).second) continue;
    if (!graph.is_live(id) || is_used_up(graph, input, id))
      bytes += size_of(*tensor) + (size_of(*tensor) / kGrowthDivisor);
  }
  return bytes;
}

}  // namespace

bool may_fold(const Graph& graph, OperatorId id) {
  const ir::Operator& op = graph[id];
  if (op.kind <= ir::KindId::constant || op.output_count == 0) return false;
  const auto is_constant = [&](OperandId value) {
    return value == OperandId::none || graph[graph.producer(value)].kind == ir::KindId::constant;
  };
  const bool is_known = is_inferred(graph, id);
  if (!is_known && !std::ranges::all_of(graph.inputs(id), is_constant)) return false;
  const ir::Kind& kind = graph[op.kind];
  return graph.is_pure(id) && (is_known || (eval::can_evaluate(*kind.schema) && !kind.traits.has(ir::Trait::unfolded) &&
                                            graph.regions(id).empty()));
}

std::optional<std::vector<ir::TensorId>> fold(Graph& graph, OperatorId id, bool may_grow) {
  if (is_inferred(graph, id)) return std::vector{graph.tensors().intern(inferred_result(graph, id))};
  constexpr std::size_t kMostGrownBytes = std::size_t{1} << 31U;
  const std::size_t allowed = allowance(graph, id) + (may_grow ? kMostGrownBytes : 0);
  if (expected_bytes(graph, id) > static_cast<double>(allowed)) return std::nullopt;
  std::vector<Tensor> results;
  try {
    results = eval::Walker::fold(graph, id);
  } catch (const Error&) {
    return std::nullopt;  // It is undefined, or runtimes disagree on it, so it is left for the runtime to decide.
  }
  std::size_t bytes = 0;
  for (const Tensor& result : results) bytes += size_of(result);
  if (bytes > allowed) return std::nullopt;
  std::vector<ir::TensorId> interned;
  for (const OperandId output : graph.outputs(id)) {
    interned.push_back(graph[output].omitted ? ir::TensorId::none
                                             : graph.tensors().intern(std::move(results[interned.size()])));
  }
  return interned;
}

}  // namespace regraft::engine
