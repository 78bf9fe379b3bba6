// The C API: describing a graph's parts.
#include "tools/c/data.hpp"
#include "tools/c/handles.hpp"

using namespace regraft;     // NOLINT(google-build-using-namespace): C's names are global
using namespace regraft::c;  // NOLINT(google-build-using-namespace)

namespace {

Exporter exporter_of(const HeldGraph& held) { return {held.graph, held.described}; }

RegraftRole role_of(ir::KindId kind) {
  switch (kind) {
    case ir::KindId::input: return REGRAFT_ROLE_INPUT;
    case ir::KindId::constant: return REGRAFT_ROLE_CONSTANT;
    case ir::KindId::output: return REGRAFT_ROLE_OUTPUTS;
    default: return REGRAFT_ROLE_OPERATOR;
  }
}

}  // namespace

RegraftError* regraft_graph_operators(RegraftGraph* graph, const RegraftId** ids, size_t* count) {
  return attempt_on<HeldGraph>(graph, [&](HeldGraph& held) {
    Exporter exporter = exporter_of(held);
    if (held.is_rewriting) throw Error("a callback cannot list the operators");
    held.require_outputs();
    const std::span<const ir::OperatorId> sorted = held.graph.sorted();
    required(ids, "the place for the ids") = exporter.ids(sorted);
    required(count, "the place for the count") = sorted.size();
  });
}

RegraftError* regraft_graph_operator(const RegraftGraph* graph, RegraftId id, RegraftOperator* op) {
  return attempt_on<HeldGraph>(graph, [&](HeldGraph& held) {
    Exporter exporter = exporter_of(held);
    const ir::Graph& read = held.graph;
    const ir::OperatorId at = operator_id(read, id);
    const ir::Kind& kind = read.kind_of(at);
    const RegraftRole role = role_of(read[at].kind);
    const ir::Attributes attributes = role == REGRAFT_ROLE_OPERATOR ? read.attributes(at) : ir::Attributes{};
    const auto describe = [&](const ir::Attribute& attribute) {
      const ir::AttributeSchema* declared = kind.schema != nullptr ? kind.schema->attribute(attribute.name) : nullptr;
      return RegraftAttribute{exporter.text(attribute.name), exporter.datum(attribute.value, declared)};
    };
    required(op, "the place for the operator") = {
        .role = role,
        .domain = kind.domain.c_str(),
        .type = kind.spelling.c_str(),
        .name = exporter.text(read.name(at)),
        .inputs = exporter.ids(read.inputs(at)),
        .input_count = read[at].input_count,
        .attributes = exporter.array(attributes, describe),
        .attribute_count = attributes.size(),
        .first_output = read[at].output_count == 0 ? REGRAFT_NO_ID : ir::index(read.output(at)),
        .output_count = read[at].output_count,
        .region = ir::index(read[at].region),
        .handle = read.handle(at),
        .origin = ir::index(read.origin(at)),
    };
  });
}

RegraftError* regraft_graph_value(const RegraftGraph* graph, RegraftId id, RegraftValue* value) {
  return attempt_on<HeldGraph>(graph, [&](HeldGraph& held) {
    Exporter exporter = exporter_of(held);
    const ir::Graph& read = held.graph;
    const ir::OperandId at = operand_id(read, id);
    const ir::Tensor* constant = read.constant(at);
    required(value, "the place for the value") = {exporter.text(read.name(at)), ir::index(read.producer(at)),
                                                  exporter.type(read.type(at)),
                                                  constant != nullptr ? exporter.tensor(*constant) : nullptr};
  });
}

RegraftError* regraft_graph_region(const RegraftGraph* graph, RegraftId id, RegraftRegion* region) {
  return attempt_on<HeldGraph>(graph, [&](HeldGraph& held) {
    Exporter exporter = exporter_of(held);
    const ir::RegionId at = region_id(held.graph, id);
    const ir::Region& read = held.graph[at];
    if (read.output == ir::OperatorId::none) throw Error("the region {} has no outputs yet", id);
    required(region, "the place for the region") = {
        exporter.ids(std::span(read.inputs)), read.inputs.size(), exporter.ids(held.graph.outputs(at)),
        exporter.array(read.output_names, [&](const std::string& name) { return exporter.text(name); }),
        read.output_names.size()};
  });
}
