#include "dialects/onnx/operators/contents.hpp"

namespace regraft::onnx::operators {
namespace {

/// What an exact integer becomes in a type of limited width.
Element narrowed(const Shapes& shapes, Dim value, ElementType type) {
  const ir::ElementInfo& info = ir::info(type);
  if (type == ElementType::boolean) {
    return value == 0 ? Element(0) : shapes.proved_different(value, 0) ? Element(1) : std::nullopt;
  }
  if (!value.is_static() && !shapes.is_modest(value)) return std::nullopt;
  if (info.bits == 64) return info.lowest < 0 || shapes.proved_at_most(0, value) ? Element(value) : std::nullopt;
  const auto lowest = static_cast<std::int64_t>(info.lowest);
  const auto largest = static_cast<std::int64_t>(info.largest);
  if (!value.is_static()) {
    const ir::Bounds bounds = shapes.bounds(value);
    return bounds.low >= lowest && bounds.high <= largest ? Element(value) : std::nullopt;
  }
  const std::int64_t span = largest - lowest + 1;
  const std::int64_t low_bits = value.value() & (span - 1);
  return low_bits > largest ? low_bits - span : low_bits;
}

}  // namespace

std::vector<Dims> operands(const Call& call, std::size_t count) {
  std::vector<Dims> all;
  if (!call.can_hold_contents()) return all;
  for (std::size_t position = 0; position < count; ++position) {
    std::optional<Dims> own = call.elements(position);
    if (!own) return {};
    const bool is_spread = call.type(position).shape != call.results()[0].shape;
    all.push_back(is_spread ? rearranged(call, position, broadcast_layout(call, position)) : *std::move(own));
  }
  return all;
}

void set_narrowed(Call& call, std::span<const Element> elements) {
  Dims contents;
  for (Element element : elements) {
    if (element) element = narrowed(call.shapes(), *element, call.results()[0].element);
    contents.push_back(element ? *element : call.unknown_element(contents.size()));
  }
  call.set_contents(contents);
}

void combine(Call& call, Operation operation, bool is_unary) {
  const std::vector<Dims> inputs = operands(call, is_unary ? 1 : call.input_count());
  if (inputs.empty()) return;
  std::vector<Element> results(inputs.front().begin(), inputs.front().end());
  for (const Dims& input : std::span(inputs).subspan(is_unary ? 0 : 1)) {
    for (std::size_t at = 0; at < results.size(); ++at) {
      Element& result = results[at];
      const bool is_known = result && !call.is_undecided(*result) && !call.is_undecided(input[at]);
      result = is_known ? operation(call, *result, input[at]) : std::nullopt;
    }
  }
  set_narrowed(call, results);
}

Element same(const Call& /*call*/, Dim value, Dim /*unused*/) { return value; }

bool moves_contents(const Call& call) { return call.type(0).contents != ShapeId::none && call.can_hold_contents(); }

Extents static_extents(const Call& call, ShapeId shape) {
  std::optional<Extents> extents = call.shapes().extents(shape);
  if (!extents)
    throw Error(Error::Kind::shapes_differ, "the specification and ONNX Runtime do not settle the shape of its result");
  return std::move(*extents);
}

StridedView broadcast_layout(const Call& call, std::size_t position) {
  return StridedView::broadcast(static_extents(call, call.type(position).shape),
                                static_extents(call, call.results()[0].shape));
}

Dims rearranged(const Call& call, std::size_t position, const StridedView& layout) {
  const Dims source = call.elements(position).value_or(Dims{});
  Dims result(ir::element_count(layout.extents));
  for (std::int64_t at = 0; at < std::ssize(result); ++at) result[at] = source.at(layout.locate(at));
  return result;
}

}  // namespace regraft::onnx::operators
