#include "dialects/onnx/file/graph_writer.hpp"

#include <algorithm>

#include "dialects/onnx/file/node.hpp"
#include "dialects/onnx/file/sharding.hpp"
#include "dialects/onnx/file/tensors.hpp"
#include "dialects/onnx/file/types.hpp"
#include "dialects/onnx/file/validation.hpp"
#include "support/overloaded.hpp"

namespace regraft::onnx {
namespace {

using namespace ir;

struct Encoding {
  Tag tag;
  AttributeCode code;
};

/// In the order of `AttributeValue`'s alternatives, but for the last.
constexpr auto kEncodings = std::to_array<Encoding>({
    {AttributeField::kInt, AttributeCode::integer},
    {AttributeField::kFloat, AttributeCode::real},
    {AttributeField::kString, AttributeCode::string},
    {AttributeField::kTensor, AttributeCode::tensor},
    {AttributeField::kGraph, AttributeCode::graph},
    {AttributeField::kInts, AttributeCode::integers},
    {AttributeField::kFloats, AttributeCode::reals},
    {AttributeField::kStrings, AttributeCode::strings},
    {AttributeField::kGraphs, AttributeCode::graphs},
});
static_assert(kEncodings.size() + 1 == std::variant_size_v<AttributeValue>);

const GraphEnvelope& envelope_of(const Envelope& envelope, RegionId region) {
  static const GraphEnvelope kNew{.other_fields = [] {
    Encoder fields;
    fields.add(GraphField::kName, "graph");
    return fields.flatten();
  }()};
  const auto found = envelope.graphs.find(region);
  return found == envelope.graphs.end() ? kNew : found->second;
}

/// Of the node that a rule has replaced.
void inherit_notes(std::string_view original, Encoder& node) {
  for_each_field(original, [&](const Field& field) {
    if (field.tag == NodeField::kDocString || field.tag == NodeField::kMetadata) node.append(field.whole());
  });
}

}  // namespace

GraphWriter::GraphWriter(Model& model, std::int64_t ir_version)
    : graph_(model.graph),
      envelope_(model.envelope),
      lists_initializers_(ir_version < kUnlistedInitializersSince),
      plan_(model, lists_initializers_) {
  find_true_declarations();
  find_custom_results();
}

/// No other tool can derive their types.
void GraphWriter::find_custom_results() {
  for (std::uint32_t at = envelope_.operand_limit; at < graph_.operand_limit(); ++at) {
    const OperandId value{at};
    const OperatorId id = graph_.producer(value);
    if (plan_.home(value) != RegionId::none && graph_[id].kind > KindId::constant &&
        !graph_.kind_of(id).domain.empty() && graph_.type(value).element != ElementType::unknown &&
        envelope_.declarations[value].empty())
      declared_[plan_.home(value)].push_back(value);
  }
}

/// One that is proved wrong shows that they are left from another version of the model, so none is believed, except
/// those of unknown operators, for which there is no other source.
void GraphWriter::find_true_declarations() {
  std::vector<OperandId> values;
  bool are_stale = envelope_.has_new_shapes;
  for (std::uint32_t at = 0; at < envelope_.declarations.limit(); ++at) {
    const OperandId value{at};
    if (envelope_.declarations[value].empty() || plan_.home(value) == RegionId::none) continue;
    if (graph_[graph_.producer(value)].kind == KindId::input) continue;
    values.push_back(value);
    are_stale = are_stale || is_contradicted(envelope_.declarations[value], graph_, value);
  }
  for (const OperandId value : values) {
    const bool is_unknown =
        graph_.kind_of(graph_.producer(value)).schema == nullptr && graph_.constant(value) == nullptr;
    if (!are_stale || is_unknown) declared_[plan_.home(value)].push_back(value);
  }
}

Encoder GraphWriter::write(ExternalWriter* external) {
  external_ = external;
  identities_ = 0;
  functions_.clear();
  return write_graph(RegionId::root);
}

Encoder GraphWriter::write_graph(RegionId region) {
  const ExportPlan::Body& body = plan_[region];
  Encoder graph;
  Encoder node;
  // Growing would copy it. Room that is not used costs no memory.
  if (region == RegionId::root) graph.reserve(128 * (body.operators.size() + body.constants.size()));
  for (const OperatorId id : body.operators) {
    if (graph_[id].output_count == 1 && envelope_.sparse_values.contains(graph_.output(id))) {
      write_sparse(graph_.output(id), graph);
      continue;
    }
    node.clear();
    write_node(id, node);
    graph.add(GraphField::kNode, node);
  }
  for (const ExportPlan::Output& output : body.outputs) {
    if (output.is_copy) write_copy(output, graph);
  }
  for (const OperandId value : body.constants) write_constant(value, plan_.name(value), graph);
  write_inputs(region, graph);
  write_outputs(region, graph);
  for (const QuantizationNote* note : body.quantization) write_quantization(*note, graph);
  graph.append(envelope_of(envelope_, region).other_fields);
  return graph;
}

void GraphWriter::write_node(OperatorId id, Encoder& node) {
  const Kind& kind = graph_.kind_of(id);
  if (kind.traits.has(Trait::local_function) && graph_.regions(id).size() == 1) return write_call(id, node);
  for (const OperandId value : graph_.inputs(id)) node.add(NodeField::kInput, plan_.name(value));
  for (const OperandId value : graph_.outputs(id)) node.add(NodeField::kOutput, plan_.name(value));
  if (const std::string_view name = graph_.name(id); !name.empty()) node.add(NodeField::kName, name);
  node.add(NodeField::kOpType, kind.spelling);
  const std::string_view original = envelope_.nodes[id];
  for (const Attribute& attribute : graph_.attributes(id)) write_attribute(attribute, original, node);
  if (!kind.domain.empty()) node.add(NodeField::kDomain, kind.domain);
  if (!kind.overload.empty() && kind.overload != kWithUnknownAttribute) node.add(NodeField::kOverload, kind.overload);
  if (original.empty()) return inherit_notes(envelope_.nodes[graph_.origin(id)], node);
  node.append_except(
      original, {NodeField::kInput, NodeField::kOutput, NodeField::kName, NodeField::kOpType, NodeField::kAttribute,
                 NodeField::kDomain, NodeField::kOverload, NodeField::kDeviceConfiguration});
  const auto name_now = [&](bool is_output, std::size_t position) {
    if (!is_output) return plan_.name(graph_.input(id, position));
    return position < graph_[id].output_count ? plan_.name(graph_.output(id, position)) : std::string_view();
  };
  copy_device_configurations(original, name_now, node);
}

/// A function sees nothing around it, so what its subgraph reads from there, constants above all, is passed to it too.
void GraphWriter::write_call(OperatorId id, Encoder& node) {
  const RegionId region = graph_.regions(id).front();
  const Kind& kind = graph_.kind_of(id);
  std::string name = kind.spelling + "_" + std::to_string(index(region));
  const auto has_name = [&](std::string_view other) { return find_field(other, FunctionField::kName).bytes() == name; };
  while (std::ranges::any_of(envelope_.functions, has_name)) name += '_';

  Encoder function;
  function.add(FunctionField::kName, name);
  for (const OperandId value : graph_.inputs(id)) node.add(NodeField::kInput, plan_.name(value));
  for (const OperandId value : graph_[region].inputs) function.add(FunctionField::kInput, plan_.name(value));
  std::unordered_set<OperandId> passed;
  for (std::vector regions{region}; !regions.empty();) {
    const RegionId next = regions.back();
    regions.pop_back();
    for (const OperatorId member : graph_[next].members) {
      if (!graph_.is_live(member)) continue;
      std::ranges::copy(graph_.regions(member), std::back_inserter(regions));
      for (const OperandId value : graph_.inputs(member)) {
        if (value == OperandId::none || graph_.encloses(region, plan_.home(value)) || !passed.insert(value).second)
          continue;
        node.add(NodeField::kInput, plan_.name(value));
        function.add(FunctionField::kInput, plan_.name(value));
      }
    }
  }
  const ExportPlan::Body& body = plan_[region];
  for (const ExportPlan::Output& output : body.outputs) function.add(FunctionField::kOutput, graph_.name(output.name));
  for (const OperandId value : body.constants) {
    Encoder constant;
    constant.add(NodeField::kOutput, plan_.name(value));
    constant.add(NodeField::kOpType, "Constant");
    write_attribute(graph_.attributes(graph_.producer(value)).front(), {}, constant);
    function.add(FunctionField::kNode, constant);
  }
  for (const OperatorId member : body.operators) {
    Encoder inner;
    write_node(member, inner);
    function.add(FunctionField::kNode, inner);
  }
  for (const ExportPlan::Output& output : body.outputs) {
    if (output.is_copy) function.add(FunctionField::kNode, identity(output));
  }
  function.add(FunctionField::kDomain, kind.domain);
  functions_.push_back(std::move(function));

  for (const OperandId value : graph_.outputs(id)) node.add(NodeField::kOutput, plan_.name(value));
  node.add(NodeField::kName, graph_.name(id));
  node.add(NodeField::kOpType, name);
  node.add(NodeField::kDomain, kind.domain);
  inherit_notes(envelope_.nodes[graph_.origin(id)], node);
}

void GraphWriter::write_attribute(const Attribute& attribute, std::string_view original, Encoder& node) {
  Encoder message;
  message.add(AttributeField::kName, attribute.name);
  if (const auto* opaque = std::get_if<OpaqueAttribute>(&attribute.value)) {
    message.append_except(opaque->bytes, {AttributeField::kName});
    node.add(NodeField::kAttribute, message);
    return;
  }
  const Encoding encoding = kEncodings[attribute.value.index()];
  const Overloaded add{
      [&](std::int64_t value) { message.add(encoding.tag, value); },
      [&](float value) { message.add_float(encoding.tag, value); },
      [&](const std::string& text) { message.add_view(encoding.tag, {text}); },
      [&](TensorId tensor) { message.add(encoding.tag, encode_tensor(graph_.tensors()[tensor], "", external_)); },
      [&](RegionId region) { message.add(encoding.tag, write_graph(region)); },
      [](const OpaqueAttribute&) {},
  };
  std::visit(Overloaded{add, [&]<class T>(const std::vector<T>& list) { std::ranges::for_each(list, add); }},
             attribute.value);
  message.add(AttributeField::kType, index(encoding.code));
  for_each_field(original, [&](const Field& field) {
    if (field.tag != NodeField::kAttribute || AttributeView(field.bytes()).name != attribute.name) return;
    for_each_field(field.bytes(), [&](const Field& part) {
      if (!is_decoded_attribute_field(part.tag)) message.append(part.whole());
    });
  });
  node.add(NodeField::kAttribute, message);
}

void GraphWriter::write_constant(OperandId value, std::string_view name, Encoder& graph) {
  const Tensor* tensor = graph_.constant(value) != nullptr ? graph_.constant(value) : graph_.default_of(value);
  Encoder message = encode_tensor(*tensor, name, external_, envelope_.tensors[value]);
  for_each_field(envelope_.nodes[graph_.producer(value)], [&](const Field& field) {
    if (field.tag == NodeField::kDocString) message.add(TensorField::kDocString, field.bytes());
    if (field.tag == NodeField::kMetadata) message.add(TensorField::kMetadata, field.bytes());
  });
  graph.add(GraphField::kInitializer, message);
}

void GraphWriter::write_copy(const ExportPlan::Output& output, Encoder& graph) {
  // A small constant is stored again, which leaves nothing to run.
  constexpr std::int64_t kLargestRepeated = 64;
  const Tensor* constant = graph_.constant(output.value);
  if (constant != nullptr && constant->size() <= kLargestRepeated && !lists_initializers_) {
    write_constant(output.value, graph_.name(output.name), graph);
    return;
  }
  graph.add(GraphField::kNode, identity(output));
}

Encoder GraphWriter::identity(const ExportPlan::Output& output) {
  Encoder node;
  node.add(NodeField::kInput, plan_.name(output.value));
  node.add(NodeField::kOutput, graph_.name(output.name));
  node.add(NodeField::kOpType, "Identity");
  ++identities_;
  return node;
}

void GraphWriter::write_sparse(OperandId value, Encoder& graph) {
  const std::string& original = envelope_.sparse_values.at(value);
  Encoder values;
  values.add(TensorField::kName, plan_.name(value));
  values.append_except(find_field(original, SparseField::kValues).bytes(), {TensorField::kName});
  Encoder message;
  message.add(SparseField::kValues, values);
  message.append_except(original, {SparseField::kValues});
  graph.add(GraphField::kSparseInitializer, message);
}

/// As when a symbolic dimension was given a size.
/// A size that keeps its old name would tell a runtime that it equals others, which it may no longer.
bool GraphWriter::is_restated(OperandId value) const {
  const Type& type = graph_.type(value);
  return envelope_.has_new_shapes && type.element != ElementType::unknown && Shapes::is_ranked(type.shape);
}

bool GraphWriter::was_retyped(OperandId input) {
  if (plan_.home(input) != RegionId::root) return false;
  ir::Shapes& shapes = graph_.shapes();
  const Type declared = declared_type(envelope_.declarations[input], shapes, input, Trust::sizes_and_symbols);
  Type own = graph_.type(input);
  if (ir::Shapes::is_ranked(own.shape)) {
    // Which axes of one name share a size is not written.
    std::vector<Dim> dims;
    for (const Dim dim : shapes.dims(own.shape))
      dims.push_back(shapes.symbol_name(dim).empty() ? dim : shapes.symbol(shapes.symbol_name(dim)));
    own.shape = shapes.intern(dims);
  }
  return own != declared;
}

void GraphWriter::write_inputs(RegionId region, Encoder& graph) {
  const auto add_input = [&](OperandId value, bool as_declared) {
    const std::string_view name = plan_.name(value);
    const std::string_view declaration = envelope_.declarations[value];
    graph.add(GraphField::kInput, as_declared && !declaration.empty()
                                      ? encode_declaration(name, declaration)
                                      : encode_declaration(name, declaration, graph_.shapes(), graph_.type(value)));
  };
  for (const OperandId value : graph_[region].inputs) {
    add_input(value, !was_retyped(value) && (region == RegionId::root || !is_restated(value)));
    if (graph_.default_of(value) != nullptr) write_constant(value, plan_.name(value), graph);
    if (envelope_.sparse_values.contains(value)) write_sparse(value, graph);
  }
  if (!lists_initializers_) return;
  for (const OperandId value : plan_[region].constants) add_input(value, false);
}

void GraphWriter::write_outputs(RegionId region, Encoder& graph) {
  const std::vector<ExportPlan::Output>& outputs = plan_[region].outputs;
  const std::vector<std::string_view>& declarations = envelope_of(envelope_, region).outputs;
  const bool has_new_inputs = std::ranges::any_of(graph_[region].inputs, [&](OperandId id) { return was_retyped(id); });
  std::unordered_set<std::string_view> names;
  for (std::size_t position = 0; position < outputs.size(); ++position) {
    const std::string_view name = *names.insert(graph_.name(outputs[position].name)).first;
    const std::string_view declaration = declarations.size() == outputs.size() ? declarations[position] : "";
    const Type& type = graph_.type(outputs[position].value);
    const bool is_better_known = type.container == Container::tensor && type.element != ElementType::unknown &&
                                 ((has_new_inputs && (graph_.shapes().extents(type.shape) ||
                                                      is_contradicted(declaration, graph_, outputs[position].value))) ||
                                  (region == RegionId::root && envelope_.restates_outputs &&
                                   fixes_more(declaration, graph_, outputs[position].value)));
    const bool is_retyped = std::ranges::count(graph_[region].retyped_outputs, position) > 0;
    // ONNX's checker takes a missing type to contradict that of an initializer.
    const bool lacks_type = graph_.constant(outputs[position].value) != nullptr &&
                            find_field(declaration, ValueField::kType).bytes().empty();
    graph.add(GraphField::kOutput,
              declaration.empty() || is_better_known || lacks_type || is_retyped || is_restated(outputs[position].value)
                  ? encode_declaration(name, declaration, graph_.shapes(), type)
                  : encode_declaration(name, declaration));
  }
  if (envelope_.declares_values) write_inferred_types(region, names, graph);
  for (const OperandId value : declared_[region]) {
    if (names.contains(plan_.name(value))) continue;
    const std::string_view declaration = envelope_.declarations[value];
    graph.add(GraphField::kValueInfo, declaration.empty() ? encode_declaration(plan_.name(value), declaration,
                                                                               graph_.shapes(), graph_.type(value))
                                                          : encode_declaration(plan_.name(value), declaration));
  }
}

void GraphWriter::write_inferred_types(RegionId region, std::unordered_set<std::string_view>& declared,
                                       Encoder& graph) {
  for (const OperatorId id : plan_[region].operators) {
    for (const OperandId value : graph_.outputs(id)) {
      const Type& type = graph_.type(value);
      const bool is_known = graph_.kind_of(id).schema != nullptr && type.container == Container::tensor &&
                            type.element != ElementType::unknown;
      if (graph_[value].omitted || !is_known || !declared.insert(plan_.name(value)).second) continue;
      graph.add(GraphField::kValueInfo,
                encode_declaration(plan_.name(value), envelope_.declarations[value], graph_.shapes(), type));
    }
  }
}

void GraphWriter::write_quantization(const QuantizationNote& note, Encoder& graph) {
  Encoder message;
  message.add(QuantizationField::kSubject, plan_.name(note.subject));
  auto parameter = note.parameters.begin();
  for_each_field(note.message, [&](const Field& field) {
    if (field.tag != QuantizationField::kParameter) return;
    Encoder entry;
    entry.append_except(field.bytes(), {EntryField::kValue});
    entry.add(EntryField::kValue, plan_.name(*parameter++));
    message.add(field.tag, entry);
  });
  graph.add(GraphField::kQuantization, message);
}

}  // namespace regraft::onnx
