// The C API: making a graph, a part at a time.
#include "dialects/onnx/file/fields.hpp"
#include "dialects/onnx/file/validation.hpp"
#include "ir/editor.hpp"
#include "tools/c/data.hpp"
#include "tools/c/handles.hpp"
#include <regraft/ir/inference.hpp>

using namespace regraft;     // NOLINT(google-build-using-namespace): C's names are global
using namespace regraft::c;  // NOLINT(google-build-using-namespace)

namespace {

std::string_view domain_of(const char* domain) { return domain == nullptr ? "" : onnx::canonical_domain(domain); }

ir::Graph& unfinished(HeldGraph& held) {
  ir::Graph& graph = held.change();
  if (graph[ir::RegionId::root].output != ir::OperatorId::none)
    throw Error("the graph has its outputs, so only rules can change it");
  return graph;
}

template <class Id>
void give(RegraftId* place, Id id) {
  if (place != nullptr) *place = ir::index(id);
}

ir::NameId name_of(ir::Graph& graph, const char* name) { return graph.add_name(name == nullptr ? "" : name); }

ir::OperandId readable(const HeldGraph& held, RegraftId id) {
  const ir::OperandId value = operand_id(held.graph, id);
  if (!held.graph.encloses(held.graph[held.graph.producer(value)].region, held.open_region))
    throw Error("the value {} lies in a subgraph that this is not part of", id);
  return value;
}

ir::AttributesId attributes_of(const RegraftNewOperator& op, ir::KindId kind, HeldGraph& held) {
  ir::Graph& graph = held.graph;
  const ir::Schema* schema = graph[kind].schema;
  std::vector<ir::Attribute> attributes;
  std::set<ir::RegionId> regions;
  for (const RegraftAttribute& given : items_of(op.attributes, op.attribute_count, "`attributes`")) {
    const std::string_view name = text_of(given.name, "an attribute's name");
    const ir::AttributeSchema* declared = schema != nullptr ? schema->attribute(name) : nullptr;
    if (schema != nullptr && declared == nullptr) throw Error("{} has no attribute `{}`", op.type, name);
    if (ir::find(attributes, name) != nullptr) throw Error("`{}` of {} is given twice", name, op.type);
    try {
      attributes.push_back({std::string(name), attribute_of(given.value, declared, graph)});
    } catch (const Error& error) {
      throw Error("`{}` of {}: {}", name, op.type, error.what());
    }
    const auto* region = std::get_if<ir::RegionId>(&attributes.back().value);
    if (region == nullptr) continue;
    const ir::Region& inner = graph[*region];
    if (inner.parent != held.open_region || inner.output == ir::OperatorId::none ||
        inner.owner != ir::OperatorId::none || !regions.insert(*region).second)
      throw Error("`{}` of {} must be a subgraph that was begun here, has its outputs, and has no owner", name,
                  op.type);
  }
  return graph.attribute_table().intern(attributes);
}

/// Stages the operator first, so that one which does not fit its schema leaves no trace.
ir::OperatorId add_checked(ir::Graph& graph, const ir::OperatorSpec& spec, const RegraftType* types) {
  ir::Editor editor(graph);
  const ir::OperatorId id = editor.stage(spec);
  try {
    for (std::uint32_t at = 0; types != nullptr && at < spec.output_count; ++at)
      graph.set_type(graph.output(id, at), type_of(types[at], graph, graph.output(id, at)));
    if (graph[spec.kind].schema != nullptr) {
      onnx::check_ports(graph, id);
      onnx::check_attributes(graph, id);
    }
  } catch (const Error&) {
    editor.discard_staged(ir::index(id));
    throw;
  }
  editor.link(id, ir::index(id));
  graph.set_handle(id, spec.handle);
  return id;
}

}  // namespace

RegraftError* regraft_graph_create(const RegraftRules* rules, RegraftGraph** graph) {
  return attempt([&] {
    required(graph, "the place for the graph") = nullptr;
    const auto held = object_of<HeldRules>(rules);
    ir::Graph empty(held->loaded.book.dialects());
    *graph = open_handle<HeldGraph>(held->recipe.format == Format::pnnx ? tasks::Model{pnnx::Model{std::move(empty)}}
                                                                        : tasks::Model{onnx::Model{std::move(empty)}});
  });
}

void regraft_graph_free(RegraftGraph* graph) { close_handle<HeldGraph>(graph); }

RegraftError* regraft_graph_set_version(RegraftGraph* graph, const char* domain, int version) {
  return attempt_on<HeldGraph>(graph, [&](HeldGraph& held) {
    if (unfinished(held).operator_count() > 0) throw Error("versions must be set before the first operator");
    if (version < 1) throw Error("a version must be positive");
    held.graph.set_version(domain_of(domain), version);
  });
}

RegraftError* regraft_graph_add_input(RegraftGraph* graph, const char* name, const RegraftType* type,
                                      RegraftId* value) {
  return attempt_on<HeldGraph>(graph, [&](HeldGraph& held) {
    ir::Graph& built = unfinished(held);
    const ir::Type known = type_of(required(type, "`type`"), built, ir::OperandId{built.operand_limit()});
    give(value, built.add_input(text_of(name, "`name`"), known, held.open_region));
  });
}

RegraftError* regraft_graph_add_constant(RegraftGraph* graph, const RegraftTensor* tensor, RegraftId* value) {
  return attempt_on<HeldGraph>(graph, [&](HeldGraph& held) {
    ir::Graph& built = unfinished(held);
    const ir::OperandId added = built.add_constant(built.tensors().intern(copy_of(required(tensor, "`tensor`"))));
    built.set_name(added, name_of(built, tensor->name));
    give(value, added);
  });
}

RegraftError* regraft_graph_add_operator(RegraftGraph* graph, const RegraftNewOperator* op, RegraftId* first_output) {
  return attempt_on<HeldGraph>(graph, [&](HeldGraph& held) {
    ir::Graph& built = unfinished(held);
    const std::string_view type = text_of(required(op, "`op`").type, "an operator's type");
    const ir::KindId kind = built.kind(domain_of(op->domain), type);
    constexpr std::size_t kMostOutputs = 1 << 20;
    if (op->output_count > kMostOutputs) throw Error("an operator may have at most {} outputs", kMostOutputs);
    std::vector<ir::OperandId> inputs;
    for (const RegraftId id : items_of(op->inputs, op->input_count, "`inputs`"))
      inputs.push_back(id == REGRAFT_NO_ID ? ir::OperandId::none : readable(held, id));
    const auto outputs = static_cast<std::uint32_t>(op->output_count);
    const ir::OperatorId id = add_checked(
        built, {kind, inputs, attributes_of(*op, kind, held), outputs, held.open_region, op->handle}, op->output_types);
    built.set_name(id, name_of(built, op->name));
    give(first_output, outputs == 0 ? ir::OperandId::none : built.output(id));
  });
}

RegraftError* regraft_graph_begin_region(RegraftGraph* graph, RegraftId* region) {
  return attempt_on<HeldGraph>(graph, [&](HeldGraph& held) {
    ir::Graph& built = unfinished(held);
    constexpr int kDeepest = 100;
    int depth = 0;
    for (ir::RegionId at = held.open_region; at != ir::RegionId::root; at = built[at].parent) ++depth;
    if (depth == kDeepest) throw Error("subgraphs may nest at most {} deep", kDeepest);
    held.open_region = built.add_region(held.open_region);
    give(region, held.open_region);
  });
}

RegraftError* regraft_graph_set_outputs(RegraftGraph* graph, const char* const* names, const RegraftId* values,
                                        size_t count) {
  return attempt_on<HeldGraph>(graph, [&](HeldGraph& held) {
    ir::Graph& built = unfinished(held);
    const ir::RegionId region = held.open_region;
    std::vector<std::string> given;
    std::vector<ir::OperandId> outputs;
    for (const char* name : items_of(names, count, "`names`")) given.emplace_back(text_of(name, "an output's name"));
    for (const RegraftId id : items_of(values, count, "`values`")) outputs.push_back(readable(held, id));
    for (std::uint32_t inner = ir::index(region) + 1; inner < built.region_limit(); ++inner) {
      if (built[ir::RegionId{inner}].owner == ir::OperatorId::none)
        throw Error("the subgraph {} belongs to no operator", inner);
    }
    built.set_outputs(std::move(given), outputs, region);
    if (region == ir::RegionId::root) return infer_types(built);
    held.open_region = built[region].parent;
  });
}
