#include "backends/rocm/operators/definition.hpp"

#include <array>

#include "ir/error.hpp"

namespace regraft::rocm {

Extents shape_of(const ir::Graph& graph, ir::OperandId value) {
  std::optional<Extents> extents = graph.shapes().extents(graph.type(value).shape);
  if (!extents) throw Error("a shape is not known before the model runs");
  return *std::move(extents);
}

std::int64_t count_of(const ir::Graph& graph, ir::OperandId value) { return ir::element_count(shape_of(graph, value)); }

Role role_of(const ir::Schema& schema) {
  static constexpr auto kTraits = std::to_array<std::string_view>(
      {"fuses_as_reshape", "fuses_as_view", "fuses_as_spread", "fuses_as_gather", "fuses_as_conversion",
       "fuses_as_elementwise", "fuses_as_reduction", "fuses_as_window", "fuses_as_product", "fuses_as_attention"});
  const auto* const found = std::ranges::find_first_of(kTraits, schema.tags);
  if (found != kTraits.end()) return static_cast<Role>(found - kTraits.begin());
  if (!schema.traits.has(ir::Trait::elementwise)) throw Error("no trait says how {} fuses", schema.name);
  return Role::elementwise;
}

Expr Site::broadcast_position(Expr at, std::span<const std::int64_t> to, std::span<const std::int64_t> from) {
  if (ir::element_count(to) == ir::element_count(from)) return at;
  std::vector<Expr> source = coordinates(at, to.last(from.size()));
  for (std::size_t axis = 0; axis < from.size(); ++axis) {
    if (from[axis] == 1) source[axis] = at->table->index(0);
  }
  return position(*at->table, source, from);
}

const Definitions& definitions() {
  static const Definitions all = [] {
    Definitions table;
    for (const auto define : {define_elementwise, define_views, define_gathers, define_reductions, define_windows,
                              define_products, define_scatters, define_grids, define_fourier}) {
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

bool is_structural(const ir::Graph& graph, ir::OperatorId id, std::size_t input) {
  static constexpr auto kPorts = std::to_array<std::string_view>(
      {"axes",       "axis",        "block_shape", "delta", "depth",   "dft_length", "ends",   "frame_length",
       "frame_step", "image_shape", "limit",       "pads",  "repeats", "roi",        "scales", "shape",
       "size",       "sizes",       "split",       "start", "starts",  "steps"});
  const ir::Kind& kind = graph.kind_of(id);
  const ir::Port* port = kind.schema != nullptr ? ir::port_at(kind.schema->inputs, input) : nullptr;
  return port != nullptr && (std::ranges::count(kPorts, port->name) > 0 || kind.name() == "ConstantOfShape" ||
                             (kind.name() == "TopK" && input == 1));
}

}  // namespace regraft::rocm
