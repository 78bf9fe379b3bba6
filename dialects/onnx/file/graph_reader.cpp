// The graphs' own part of `GraphReader`: inputs, initializers, outputs and annotations.
#include "dialects/onnx/file/graph_reader.hpp"

#include <unordered_map>

#include "dialects/onnx/file/types.hpp"
#include <regraft/support/error.hpp>

namespace regraft::onnx {
namespace {

using namespace ir;

std::string_view name_in(std::string_view declaration) { return find_field(declaration, ValueField::kName).bytes(); }

void resolve(QuantizationNote& note, const Scope& scope) {
  const auto value_named = [&](std::string_view name) {
    const OperandId* value = scope.find(name);
    return value == nullptr ? OperandId::none : *value;
  };
  for_each_field(note.message, [&](const Field& field) {
    if (field.tag == QuantizationField::kSubject) note.subject = value_named(field.bytes());
    if (field.tag != QuantizationField::kParameter) return;
    note.parameters.push_back(value_named(find_field(field.bytes(), EntryField::kValue).bytes()));
  });
}

}  // namespace

void GraphReader::read(std::string_view message) {
  Scope scope(graph_, nullptr);
  read_graph(message, {RegionId::root, &scope, nullptr, 0, false});
}

RegionId GraphReader::read_subgraph(std::string_view message, const Place& names, const Place& owner) {
  Scope scope(graph_, names.scope);
  const RegionId region = graph_.add_region(owner.region);
  read_graph(message, {region, &scope, names.call, owner.depth + 1, owner.is_inlined});
  return region;
}

void GraphReader::read_graph(std::string_view message, const Place& place) {
  GraphEnvelope& carried = envelope_.graphs[place.region];
  Parts parts;
  std::size_t node_bytes = 0;
  for_each_field(message, [&](const Field& field) {
    switch (field.tag) {
      case GraphField::kNode: ++parts.node_count, node_bytes += field.bytes().size(); break;
      case GraphField::kInput: parts.inputs.push_back(field.bytes()); break;
      case GraphField::kInitializer: parts.initializers.push_back(field.bytes()); break;
      case GraphField::kSparseInitializer: parts.sparse_initializers.push_back(field.bytes()); break;
      case GraphField::kValueInfo: parts.declarations.push_back(field.bytes()); break;
      case GraphField::kOutput: carried.outputs.push_back(field.bytes()); break;
      case GraphField::kQuantization: carried.quantization.push_back({.message = field.bytes()}); break;
      default: carried.other_fields.append(field.whole());
    }
  });
  const std::size_t values = parts.node_count + parts.inputs.size() + parts.initializers.size();
  if (place.region == RegionId::root) graph_.reserve(values + 1, std::min(node_bytes, 64 * values));
  place.scope->reserve(values);

  read_inputs(parts, place);
  for (const std::string_view sparse : parts.sparse_initializers) read_sparse_initializer(sparse, place);
  read_nodes(message, GraphField::kNode, place);
  for (const std::string_view declaration : parts.declarations) read_declaration(declaration, place, true);
  for (QuantizationNote& note : carried.quantization) resolve(note, *place.scope);
  read_outputs(place);
  place.scope->close();
}

void GraphReader::read_inputs(const Parts& parts, const Place& place) {
  struct Initializer {
    std::string_view name;
    TensorId tensor;
    std::string_view message;  ///< Empty unless it has more to say.
  };
  std::unordered_map<std::string_view, Initializer> listed;
  for (const std::string_view input : parts.inputs) listed[name_in(input)].tensor = TensorId::none;
  const bool can_override = envelope_.ir_version >= kUnlistedInitializersSince;

  std::vector<Initializer> constants;
  for (const std::string_view message : parts.initializers) {
    DecodedTensor decoded = tensors_.decode(message);
    const Initializer initializer{decoded.name, graph_.tensors().intern(std::move(decoded.tensor)),
                                  decoded.has_other_fields ? message : ""};
    const auto input = listed.find(initializer.name);
    const bool is_first_listed = input != listed.end() && input->second.tensor == TensorId::none;
    if (is_first_listed) input->second = initializer;
    if (!is_first_listed || !can_override) constants.push_back(initializer);
  }
  const auto define = [&](const Initializer& initializer, OperandId value) {
    place.scope->define(initializer.name, value);
    graph_.set_name(value, add_name(initializer.name, place));
    if (!initializer.message.empty()) envelope_.tensors.set(value, initializer.message);
  };

  // A loop may change the sizes of what it carries, whatever its body declares.
  const Trust trust = place.region == RegionId::root ? Trust::sizes_and_symbols : Trust::nothing;
  for (const std::string_view declaration : parts.inputs) {
    const std::string_view name = name_in(declaration);
    const Initializer& given = listed[name];
    if (given.tensor != TensorId::none && !can_override) continue;
    const OperandId value = graph_.add_input("", {}, place.region, given.tensor);
    graph_.set_type(value, declared_type(declaration, graph_.shapes(), value, trust));
    envelope_.declarations.set(value, declaration);
    define({name, given.tensor, given.message}, value);
  }
  for (const Initializer& constant : constants) define(constant, add_constant(constant.tensor, place));
}

OperandId GraphReader::add_constant(TensorId tensor, const Place& place) {
  const OperandId value = graph_.add_constant(tensor);
  if (place.region != RegionId::root) envelope_.inner_constants.emplace(value, place.region);
  return value;
}

/// Its dense form may be far larger than the file, so it is the result of an unknown operator, not a constant.
void GraphReader::read_sparse_initializer(std::string_view message, const Place& place) {
  const std::string_view name =
      find_field(find_field(message, SparseField::kValues).bytes(), TensorField::kName).bytes();
  const OperandId* input = place.scope->find(name);
  OperandId value = input == nullptr ? OperandId::none : *input;
  if (input == nullptr || graph_[graph_.producer(value)].kind != KindId::input) {
    value = graph_.output(graph_.add({.kind = graph_.unknown_kind("", "SparseInitializer"), .region = place.region}));
    define_result(name, value, place);
  }
  envelope_.sparse_values.emplace(value, tensors_.embed(message, Holder::sparse_tensor));
}

void GraphReader::read_outputs(const Place& place) {
  std::vector<std::string> names;
  std::vector<OperandId> values;
  for (const std::string_view declaration : envelope_.graphs[place.region].outputs) {
    const std::string_view name = name_in(declaration);
    names.emplace_back(name);
    values.push_back(place.scope->use(name));
    if (values.back() == OperandId::none) throw Error("the output `{}` has no value", name);
    // Damage is found now, and not by the next reader, to whom a rewrite may have made this type matter.
    declared_type(declaration, graph_.shapes(), values.back(), Trust::sizes);
    read_declaration(declaration, place, false);
  }
  graph_.set_outputs(std::move(names), values, place.region);
}

void GraphReader::read_declaration(std::string_view message, const Place& place, bool keep) {
  const OperandId* value = place.scope->find(name_in(message));
  if (value == nullptr || *value == OperandId::none) return;
  const OperatorId producer = graph_.producer(*value);
  if (graph_[producer].kind == KindId::input) return;
  const bool is_unknown = graph_[producer].kind != KindId::constant && graph_.kind_of(producer).schema == nullptr;
  const bool is_annotated = graph_.kind_of(producer).schema != nullptr && graph_.kind_of(producer).dialect->annotated;
  if ((is_unknown || is_annotated) && graph_.type(*value).element == ElementType::unknown) {
    // In a subgraph or a function, a symbol may stand for another size on each run.
    const Trust trust = place.depth == 0 ? Trust::sizes_and_symbols : Trust::sizes;
    graph_.set_type(*value, declared_type(message, graph_.shapes(), *value, trusts_shapes_ ? trust : Trust::rank));
  }
  if (keep && (is_unknown || place.call == nullptr)) envelope_.declarations.set(*value, message);
}

}  // namespace regraft::onnx
