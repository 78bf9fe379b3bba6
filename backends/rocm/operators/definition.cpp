#include "backends/rocm/operators/definition.hpp"

#include <array>

#include <regraft/support/error.hpp>

namespace regraft::rocm {

Shape shape_of(ir::Graph& graph, ir::OperandId value) {
  ir::Shapes& shapes = graph.shapes();
  if (!ir::Shapes::is_ranked(graph.type(value).shape)) throw Error("a rank is not known before the model runs");
  Shape shape;
  for (const ir::Dim dim : shapes.dims(graph.type(value).shape))
    shape.emplace_back(shapes.without_differences(dim), shapes);
  return shape;
}

Size count_of(ir::Graph& graph, ir::OperandId value) { return count_of(shape_of(graph, value)); }

bool is_made_of_sizes(const ir::Graph& graph, ir::OperandId value) {
  const ir::ShapeId contents = graph.type(value).contents;
  return contents != ir::ShapeId::none && graph.constant(value) == nullptr &&
         std::ranges::none_of(graph.shapes().dims(contents),
                              [&](ir::Dim dim) { return graph.shapes().is_unknown_element(dim); });
}

Size run_number(ir::Dimensions& dimensions) {
  return {dimensions.symbol("run", {0, INT32_MAX}, UINT32_MAX), dimensions};
}

FusionRole role_of(const ir::Schema& schema) {
  static constexpr auto kTraits = std::to_array<std::string_view>(
      {"fuses_as_reshape", "fuses_as_view", "fuses_as_spread", "fuses_as_gather", "fuses_as_conversion",
       "fuses_as_elementwise", "fuses_as_reduction", "fuses_as_window", "fuses_as_product", "fuses_as_attention"});
  const auto* const found = std::ranges::find_first_of(kTraits, schema.tags);
  if (found != kTraits.end()) return static_cast<FusionRole>(found - kTraits.begin());
  if (!schema.traits.has(ir::Trait::elementwise)) throw Error("no trait says how {} fuses", schema.name);
  return FusionRole::elementwise;
}

Expr Site::broadcast_position(Expr at, std::span<const Size> to, std::span<const Size> from) {
  if (count_of(to) == count_of(from)) return at;
  std::vector<Expr> source = coordinates(at, to.last(from.size()));
  // A size that is not known to be the result's is either that or 1.
  for (std::size_t axis = 0; axis < from.size(); ++axis) source[axis] = confine(source[axis], from[axis]);
  return position(*at->table, source, from);
}

const Definitions& definitions() {
  static const Definitions all = [] {
    Definitions table;
    for (const auto define :
         {define_elementwise, define_views, define_gathers, define_reductions, define_windows, define_products,
          define_scatters, define_grids, define_fourier, define_weights, define_random}) {
      define(table);
    }
    table["rocm.IntegerConv"] = table.at("Conv");
    return table;
  }();
  return all;
}

const Definition* find_definition(const ir::Kind& kind) {
  if (kind.schema == nullptr) return nullptr;
  const auto found = definitions().find(kind.domain.empty() ? kind.name() : kind.dialect->name + '.' + kind.name());
  return found == definitions().end() ? nullptr : &found->second;
}

const Definition& Operation::definition() const { return *find_definition(graph().kind_of(id())); }

Structure structure_of(const ir::Graph& graph, ir::OperatorId id, std::size_t input) {
  const ir::Schema* schema = graph.kind_of(id).schema;
  const ir::Port* port = schema != nullptr ? ir::port_at(schema->inputs, input) : nullptr;
  switch (port != nullptr ? port->meaning : ir::Meaning::data) {
    case ir::Meaning::data:
    case ir::Meaning::indices: return Structure::none;
    case ir::Meaning::shape:
    case ir::Meaning::sizes: return Structure::sizes;
    case ir::Meaning::offsets: return Structure::offsets;
    case ir::Meaning::dtype:
    case ir::Meaning::axes:
    case ir::Meaning::permutation:
    case ir::Meaning::form: break;
  }
  return Structure::form;
}

}  // namespace regraft::rocm
