// The nodes' part of `GraphReader`: operators, constants and calls.
#include <algorithm>
#include <utility>

#include "dialects/onnx/file/graph_reader.hpp"
#include "dialects/onnx/file/validation.hpp"
#include <regraft/support/error.hpp>

namespace regraft::onnx {
namespace {

using namespace ir;

constexpr std::size_t kBatch = 16;

/// No set of attributes has this id.
constexpr AttributesId kNothingChecked{UINT32_MAX};

/// Leaves out those at the end that are optional and not asked for.
std::uint32_t output_count(const NodeView& node, const Schema* schema) {
  std::size_t count = node.outputs.size();
  while (schema != nullptr && count > 1 && node.outputs[count - 1].empty()) {
    const Port* port = port_at(schema->outputs, count - 1);
    if (port != nullptr && port->arity != Arity::optional) break;
    --count;
  }
  return count;
}

}  // namespace

void GraphReader::read_nodes(std::string_view body, Tag tag, const Place& place) {
  if (place.depth > kDeepestNesting) throw Error("subgraphs are nested more than {} deep", kDeepestNesting);
  // Nodes are split a batch ahead, so that the entries for their names are in the cache when they are wanted.
  std::array<Field, kBatch> fields;
  std::array<Scratch, kBatch> batch;
  while (!body.empty()) {
    std::size_t count = 0;
    for (const Field& field : take_fields(body, fields)) {
      if (field.tag != tag) continue;
      NodeView& node = batch[count++].node;
      node.assign(field.bytes());
      for (const std::string_view name : node.inputs) place.scope->expect(name);
      for (const std::string_view name : node.outputs) place.scope->expect(name);
    }
    for (Scratch& scratch : std::span(batch).first(count)) read_node(scratch, place);
  }
}

void GraphReader::read_node(Scratch& scratch, const Place& place) {
  scratch.inputs.clear();
  for (const std::string_view name : scratch.node.inputs) scratch.inputs.push_back(place.scope->use(name));
  gather_arguments(scratch, place);
  const LocalFunction* function = functions_ == nullptr ? nullptr : functions_->called_by(scratch.node);
  if (place.is_inlined) ++inlined_;
  if (inlined_ + (function == nullptr ? 0 : function->size) > kMostInlinedNodes) {
    throw Error("its functions expand to more than {} nodes", kMostInlinedNodes);
  }
  if (function != nullptr && function->can_inline) {
    inline_call(*function, scratch, place);
  } else if (!read_constant(scratch, place)) {
    left_calls_ |= function != nullptr;
    read_operator(scratch, place);
  }
}

/// A reference to an attribute that the call does not give is left out.
void GraphReader::gather_arguments(Scratch& scratch, const Place& place) {
  scratch.arguments.clear();
  for (const AttributeView& attribute : scratch.node.attributes) {
    if (attribute.reference.empty()) {
      scratch.arguments.push_back({attribute.name, attribute, &place});
      continue;
    }
    if (place.call == nullptr)
      throw Error("the attribute `@{}` is referred to outside a function", attribute.reference);
    const auto given = std::ranges::find(place.call->arguments, attribute.reference, &Argument::name);
    if (given != place.call->arguments.end()) scratch.arguments.push_back({attribute.name, given->value, given->place});
  }
}

void GraphReader::read_operator(Scratch& scratch, const Place& place) {
  const NodeView& node = scratch.node;
  scratch.attributes.clear();
  for (const Argument& argument : scratch.arguments) {
    scratch.attributes.emplace_back(std::string(argument.name), read_value(argument, place));
  }
  const AttributesId attributes = graph_.attribute_table().intern(scratch.attributes);
  KindId kind = kind_of(node);
  if (graph_[kind].schema != nullptr && checked_[index(kind)] != attributes &&
      has_unknown(*graph_[kind].schema, graph_.attribute_table()[attributes]))
    kind = graph_.unknown_kind(node.domain, node.op_type, kWithUnknownAttribute);
  if (graph_[kind].schema != nullptr && graph_[kind].dialect->fallback &&
      !fits_schema(graph_, {kind, scratch.inputs, attributes, output_count(node, graph_[kind].schema), place.region},
                   node.outputs))
    kind = graph_.unknown_kind(node.domain, node.op_type, kWithUnknownAttribute);
  const Schema* schema = graph_[kind].schema;
  // ONNX counts the optional inputs before a variadic one as required, so `Loop(n, "")` must keep its blank.
  const bool may_shorten = schema != nullptr && ir::port_at(schema->inputs, SIZE_MAX) == nullptr;
  while (may_shorten && !scratch.inputs.empty() && scratch.inputs.back() == OperandId::none) {
    scratch.inputs.pop_back();
  }
  const std::uint32_t count = output_count(node, schema);
  const OperatorId id = graph_.add({kind, scratch.inputs, attributes, count, place.region});
  graph_.set_name(id, add_name(node.name, place));
  if (node.has_other_fields) envelope_.nodes.set(id, node.message);
  for (std::uint32_t position = 0; position < count; ++position) {
    const std::string_view name = node.outputs[position];
    name.empty() ? graph_.omit(graph_.output(id, position)) : define_result(name, graph_.output(id, position), place);
  }

  if (schema == nullptr) return;
  check_ports(graph_, id);
  if (std::exchange(checked_[index(kind)], attributes) != attributes) check_attributes(graph_, id);
}

/// False if the node is not a Constant, or holds a sparse tensor.
bool GraphReader::read_constant(const Scratch& scratch, const Place& place) {
  const NodeView& node = scratch.node;
  if (node.op_type != "Constant" || !node.domain.empty()) return false;
  if (!node.inputs.empty() || node.outputs.size() != 1 || node.outputs[0].empty() || scratch.arguments.size() != 1) {
    throw Error("Constant `{}` must have one attribute, one output and no inputs",
                node.outputs.empty() ? node.name : node.outputs[0]);
  }
  const AttributeValue held = read_value(scratch.arguments[0], place);
  if (std::holds_alternative<OpaqueAttribute>(held)) {
    graph_.unknown_kind(node.domain, node.op_type);
    return false;
  }
  const auto* tensor = std::get_if<TensorId>(&held);
  const OperandId value = add_constant(tensor != nullptr ? *tensor : graph_.tensors().intern(tensor_from(held)), place);
  define_result(node.outputs[0], value, place);
  if (node.has_other_fields) envelope_.nodes.set(graph_.producer(value), node.message);
  return true;
}

void GraphReader::inline_call(const LocalFunction& function, const Scratch& scratch, const Place& place) {
  const NodeView& node = scratch.node;
  if (node.inputs.size() > function.inputs.size() || node.outputs.size() > function.outputs.size()) {
    throw Error("a call of the function `{}` has too many inputs or outputs", function.name);
  }
  Scope scope(graph_, nullptr);
  Call call{place.call == nullptr ? "" : place.call->prefix, scratch.arguments};
  const Place body{place.region, &scope, &call, place.depth + 1, true};
  call.prefix.append(node.name.empty() ? function.name : node.name).push_back('/');
  for (const AttributeView& fallback : function.defaults) call.arguments.push_back({fallback.name, fallback, &body});
  for (std::size_t position = 0; position < function.inputs.size(); ++position) {
    scope.define(function.inputs[position], position < node.inputs.size() ? scratch.inputs[position] : OperandId::none);
  }

  const std::uint32_t first_made = graph_.operand_limit();
  read_nodes(function.message, FunctionField::kNode, body);
  for_each_field(function.message, [&](const Field& field) {
    if (field.tag == FunctionField::kValueInfo) read_declaration(field.bytes(), body, true);
  });
  scope.close();

  for (std::size_t position = 0; position < node.outputs.size(); ++position) {
    if (node.outputs[position].empty()) continue;
    const OperandId* result = scope.find(function.outputs[position]);
    if (result == nullptr || *result == OperandId::none) {
      throw Error("the function `{}` never defines its output `{}`", function.name, function.outputs[position]);
    }
    // An input that is handed back keeps its own name.
    const OperatorSpec copy{.kind = graph_.kind("", "Identity"), .inputs = {result, 1}, .region = place.region};
    define_result(node.outputs[position], index(*result) < first_made ? graph_.output(graph_.add(copy)) : *result,
                  place);
  }
}

AttributeValue GraphReader::read_value(const Argument& argument, const Place& owner) {
  const AttributeView& view = argument.value;
  switch (view.code) {
    case AttributeCode::tensor: return graph_.tensors().intern(tensors_.decode(view.single.bytes()).tensor);
    case AttributeCode::graph: return read_subgraph(view.single.bytes(), *argument.place, owner);
    case AttributeCode::graphs: {
      std::vector<RegionId> regions;
      for_each_field(view.message, [&](const Field& field) {
        if (field.tag == AttributeField::kGraphs)
          regions.push_back(read_subgraph(field.bytes(), *argument.place, owner));
      });
      return regions;
    }
    case AttributeCode::tensors:
    case AttributeCode::other: return OpaqueAttribute{tensors_.embed(view.message, Holder::attribute)};
    default: return view.plain_value();
  }
}

KindId GraphReader::kind_of(const NodeView& node) {
  const KindId kind = graph_.kind(node.domain, node.op_type, node.overload);
  if (index(kind) < checked_.size()) return kind;
  checked_.resize(index(kind) + 1, kNothingChecked);
  if (graph_[kind].dialect != nullptr && !graph_.versions().contains(node.domain)) {
    throw Error("it uses {} without importing the domain \"{}\"", node.op_type, node.domain);
  }
  return kind;
}

NameId GraphReader::add_name(std::string_view name, const Place& place) {
  if (place.call == nullptr || name.empty()) return graph_.add_name(name);
  return graph_.add_name(place.call->prefix + std::string(name));
}

void GraphReader::define_result(std::string_view name, OperandId value, const Place& place) {
  if (place.scope->is_inherited(name)) throw Error("the value `{}` is defined twice", name);
  place.scope->define(name, value);
  graph_.set_name(value, add_name(name, place));
}

}  // namespace regraft::onnx
