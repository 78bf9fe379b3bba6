#include "backends/rocm/plan/interface.hpp"

#include <fmt/ranges.h>

#include <ranges>
#include <set>

#include "backends/rocm/operators/definition.hpp"
#include "backends/rocm/plan/control.hpp"
#include "backends/rocm/plan/formula_table.hpp"
#include "ir/editor.hpp"
#include <regraft/ir/inference.hpp>
#include <regraft/support/error.hpp>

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

void learn_sizes(ir::Graph& graph, OperandId input, const ir::Tensor& tensor, const Ranges& ranges, Sizes& sizes) {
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
    if (!symbol.empty() && !ranges.contains(symbol) && sizes.try_emplace(symbol, size).first->second != size) {
      throw Error("the dimension `{}` is {} in the input `{}`, and {} elsewhere", symbol, size, graph.name(input),
                  sizes[symbol]);
    }
  }
}

/// Axes that share a name share a variable, and a run checks that they agree.
ir::Dim variable(ir::Graph& graph, const std::string& name, bool is_leading, const Ranges& ranges,
                 Interface& interface) {
  const auto range = ranges.find(name);
  interface.is_bounded &= range != ranges.end();
  const ir::Bounds bounds = range != ranges.end() ? range->second : ir::Bounds{0, INT32_MAX};
  if (bounds.low < 0 || bounds.low > bounds.high || bounds.high > INT32_MAX)
    throw Error("the range of `{}` is {} to {}, and must be a part of 0 to {}", name, bounds.low, bounds.high,
                INT32_MAX);
  if (bounds.low == bounds.high) return bounds.low;
  const ir::Dim symbol = graph.shapes().symbol(name, bounds);
  auto known = std::ranges::find(interface.variables, name, &Interface::Variable::name);
  if (known == interface.variables.end()) known = interface.variables.insert(known, {name, {symbol, graph.shapes()}});
  known->is_leading |= is_leading;
  return symbol;
}

/// A file need not give the ranks of a loop's iteration and condition.
void declare_loop_scalars(ir::Graph& graph) {
  for (const ir::OperatorId id : graph.sorted()) {
    if (control_of(graph, id) != Control::loop || graph.regions(id).empty()) continue;
    for (const OperandId input : graph[graph.regions(id)[0]].inputs | std::views::take(2)) {
      if (!ir::Shapes::is_ranked(graph.type(input).shape))
        graph.set_type(input, {graph.type(input).element, {}, ir::ShapeId::scalar});
    }
  }
}

/// A mask of `total` columns is added to scores of `past + new`, and their broadcast must then fit `past + new` values.
/// So it is that size, which lets the scores fuse.
void narrow_broadcasts(ir::Graph& graph) {
  const std::size_t before = graph.shapes().absorbed_count();
  for (const ir::OperatorId id : graph.sorted()) {
    if (graph[id].region == ir::RegionId::root && graph.regions(id).empty())
      graph.shapes().find_ties([&] { ir::infer(graph, id); });
  }
  if (graph.shapes().absorbed_count() > before) ir::infer_types(graph);
}

Sizes default_sizes(const ir::Graph& graph, const Ranges& ranges) {
  Sizes sizes;
  for (const OperandId input : graph[ir::RegionId::root].inputs) {
    const ir::Tensor* value = graph.default_of(input);
    const std::span<const ir::Dim> dims = declared_dims(graph, input);
    for (std::size_t axis = 0; value != nullptr && axis < std::min(dims.size(), value->shape().size()); ++axis) {
      const std::string_view name = graph.shapes().symbol_name(dims[axis]);
      if (!ranges.contains(name)) sizes.try_emplace(std::string(name), value->shape()[axis]);
    }
  }
  return sizes;
}

void settle_shapes(ir::Graph& graph, const Inputs& examples, const Ranges& ranges, Interface& interface) {
  Sizes sizes;
  const std::vector<OperandId> all = graph[ir::RegionId::root].inputs;
  for (const OperandId input : all) {
    if (const ir::Tensor* tensor = find_input(graph, input, examples))
      learn_sizes(graph, input, *tensor, ranges, sizes);
  }
  const Sizes usual = default_sizes(graph, ranges);
  std::set<std::string> names;
  for (const OperandId input : all) {
    ir::Type type = graph.type(input);
    if (type.container != ir::Container::tensor) continue;
    const ir::Tensor* given = find_input(graph, input, examples);
    const ir::Tensor* example = given != nullptr ? given : graph.default_of(input);
    std::vector<ir::Dim> dims;
    for (const ir::Dim dim : declared_dims(graph, input)) {
      std::string name(graph.shapes().symbol_name(dim));
      const bool is_named = !name.empty();
      if (!is_named) name = fmt::format("{}[{}]", graph.name(input), dims.size());
      if (!dim.is_static()) names.insert(name);
      if (dim.is_static() || (is_named && sizes.contains(name))) {
        dims.push_back(dim.is_static() ? dim : sizes[name]);
      } else if (example != nullptr && dims.size() < example->shape().size() && !ranges.contains(name)) {
        dims.emplace_back(example->shape()[dims.size()]);
      } else if (is_named && usual.contains(name)) {
        dims.emplace_back(usual.at(name));
      } else {
        dims.push_back(variable(graph, name, dims.empty(), ranges, interface));
      }
    }
    if (!ir::Shapes::is_ranked(type.shape)) {
      if (example == nullptr) throw Error("the input `{}` has no rank, so give an example of it", graph.name(input));
      dims.assign(example->shape().begin(), example->shape().end());
    }
    type.shape = graph.shapes().intern(dims);
    graph.set_type(input, type);
  }
  for (const std::string& name : ranges | std::views::keys) {
    if (names.contains(name)) continue;
    throw Error("no input has a dimension `{}`; {}", name,
                names.empty() ? "none has a variable one" : fmt::format("they have {}", fmt::join(names, ", ")));
  }
  declare_loop_scalars(graph);
  graph.shapes().keep_sizes_of_empty_stacks();
  ir::infer_types(graph);
  if (!interface.variables.empty()) narrow_broadcasts(graph);
}

bool is_small(const ir::Graph& graph, OperandId value) {
  const std::optional<ir::Extents> extents = graph.shapes().extents(graph.type(value).shape);
  return !extents || ir::element_count(*extents) <= ir::kMostContents;
}

/// A shape that comes from the data by way of a large tensor, as a length of speech does, is left to the run.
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
      if ((passes_on && is_small(graph, value)) || is_structural(graph, id, at)) decides[index(value)] = true;
    }
  }
  const std::vector<OperandId> all = graph[ir::RegionId::root].inputs;
  Inputs fixed;
  for (const OperandId input : all) {
    const ir::Tensor* given = find_input(graph, input, inputs);
    const ir::Tensor* value = given != nullptr ? given : graph.default_of(input);
    if (!decides[index(input)] || value == nullptr || graph.shapes().extents(graph.type(input).shape) != value->shape())
      continue;
    fixed.emplace(graph.name(input), *value);
    ir::Editor(graph).replace_uses(input, graph.add_constant(graph.tensors().intern(*value)));
  }
  if (!fixed.empty()) ir::infer_types(graph);
  return fixed;
}

/// Whether inference had to make up a size of its result.
bool is_undecided(const ir::Graph& graph, ir::OperatorId id) {
  if (find_definition(graph.kind_of(id)) == nullptr) return false;
  const OperandId result = graph.output(id);
  return std::ranges::any_of(declared_dims(graph, result), [&](ir::Dim dim) {
    return !graph.shapes().all_unknowns(dim, [&](OperandId owner) { return owner != result; });
  });
}

/// Those in the sizes and the known elements of its inputs.
SizeSet variables_read_by(ir::Graph& graph, ir::OperatorId id) {
  SizeSet found;
  for (const OperandId input : graph.inputs(id)) {
    if (input == OperandId::none) continue;
    for (const ir::ShapeId list : {graph.type(input).shape, graph.type(input).contents}) {
      if (!ir::Shapes::is_ranked(list)) continue;
      for (const ir::Dim dim : graph.shapes().dims(list)) found.merge(variables_in({dim, graph.shapes()}));
    }
  }
  return found;
}

void replace_size(ir::Graph& graph, ir::Dim from, ir::Dim to) {
  for (const OperandId input : graph[ir::RegionId::root].inputs) {
    std::vector<ir::Dim> dims(declared_dims(graph, input).begin(), declared_dims(graph, input).end());
    if (std::ranges::count(dims, from) == 0) continue;
    std::ranges::replace(dims, from, to);
    ir::Type type = graph.type(input);
    type.shape = graph.shapes().intern(dims);
    graph.set_type(input, type);
  }
}

/// The name of the input, if the output's fits.
std::optional<std::string> input_for(std::string_view output, const StateNames& names) {
  const std::size_t star = names.output.find('*');
  if (output == names.output) return names.input;
  if (star == std::string::npos || names.input.find('*') == std::string::npos ||
      output.size() + 1 < names.output.size() || !output.starts_with(names.output.substr(0, star)) ||
      !output.ends_with(names.output.substr(star + 1))) {
    return std::nullopt;
  }
  return std::string(names.input)
      .replace(names.input.find('*'), 1, output.substr(star, output.size() + 1 - names.output.size()));
}

std::vector<Interface::Link> link_states(const ir::Graph& graph, std::span<const StateNames> states) {
  const ir::Region& main = graph[ir::RegionId::root];
  std::vector<Interface::Link> links;
  for (const StateNames& names : states) {
    const std::size_t before = links.size();
    for (std::size_t output = 0; output < main.output_names.size(); ++output) {
      const std::optional<std::string> name = input_for(main.output_names[output], names);
      if (!name) continue;
      const auto found = std::ranges::find(main.inputs, *name, [&](OperandId input) { return graph.name(input); });
      if (found == main.inputs.end())
        throw Error("the model has no input `{}` to bind `{}` to", *name, main.output_names[output]);
      if (graph.default_of(*found) != nullptr)
        throw Error("the input `{}` has a default, so it cannot be bound", *name);
      const auto input = static_cast<std::size_t>(found - main.inputs.begin());
      if (std::ranges::any_of(links, [&](const auto& link) { return link.input == input || link.output == output; }))
        throw Error("`{}` or `{}` is bound twice", main.output_names[output], *name);
      links.push_back({input, output});
    }
    if (links.size() == before) throw Error("the model has no output `{}` to bind", names.output);
  }
  return links;
}

}  // namespace

Interface settle_interface(ir::Graph& graph, const Inputs& examples, const Ranges& ranges,
                           std::span<const StateNames> states) {
  Interface interface{.states = link_states(graph, states)};
  // A state's example is only its first value.
  Inputs settling = examples;
  for (const Interface::Link& state : interface.states)
    settling.erase(std::string(graph.name(graph[ir::RegionId::root].inputs[state.input])));
  settle_shapes(graph, settling, ranges, interface);
  interface.fixed = fix_structure(graph, settling);
  return interface;
}

bool exclude_empty_inputs(ir::Graph& graph, const Ranges& ranges, Interface& interface) {
  const std::span<const ir::OperatorId> order = graph.sorted();
  const auto first = std::ranges::find_if(order, [&](ir::OperatorId id) { return is_undecided(graph, id); });
  if (first == order.end()) return false;
  SizeSet read = variables_read_by(graph, *first);
  // A size that only states have starts at 0.
  std::erase_if(read, [&](Size variable) {
    const std::vector<OperandId>& inputs = graph[ir::RegionId::root].inputs;
    for (std::size_t at = 0; at < inputs.size(); ++at) {
      if (std::ranges::count(interface.states, at, &Interface::Link::input) == 0 &&
          std::ranges::count(declared_dims(graph, inputs[at]), variable.dim()) > 0)
        return false;
    }
    return true;
  });
  bool has_changed = false;
  for (Interface::Variable& variable : interface.variables) {
    if (!read.contains(variable.symbol) || variable.symbol.bounds().low > 0 || ranges.contains(variable.name)) continue;
    const ir::Dim positive = graph.shapes().symbol(variable.name, {1, INT32_MAX});
    replace_size(graph, variable.symbol.dim(), positive);
    variable.symbol = {positive, graph.shapes()};
    has_changed = true;
  }
  if (has_changed) ir::infer_types(graph);
  return has_changed;
}

}  // namespace regraft::rocm
