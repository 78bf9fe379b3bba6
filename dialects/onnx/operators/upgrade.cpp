#include <regraft/dialects/onnx/upgrade.hpp>

#include <algorithm>

#include "dialects/onnx/file/functions.hpp"
#include "dialects/onnx/file/validation.hpp"
#include "dialects/onnx/file/versions.hpp"
#include "dialects/onnx/operators/operator.hpp"
#include "ir/editor.hpp"
#include <regraft/ir/inference.hpp>
#include <regraft/support/error.hpp>

namespace regraft::onnx {
namespace {

using namespace ir;
using operators::Draft;

/// ONNX has dropped some operators of older opsets, so no dialect lists them.
constexpr int kOldestOpset = 10;

}  // namespace

void operators::refuse_carried_graphs(const Envelope& envelope, int version) {
  if (envelope.has_training) throw Error("cannot upgrade a model with training_info");
  for (const std::string& function : envelope.functions) {
    for_each_field(function, [&](const Field& field) {
      if (field.tag != FunctionField::kOpsetImport || !decode_import(field.bytes()).first.empty()) return;
      throw Error("cannot upgrade the function `{}` to opset {}, as it was not inlined",
                  find_field(function, FunctionField::kName).bytes(), version);
    });
  }
}

void operators::hand_over(Model& model, OperandId from, OperandId to) {
  Graph& graph = model.graph;
  if (graph[from].omitted) graph.omit(to);
  graph.set_name(to, graph[from].name);
  graph.set_type(to, graph.type(from));
  ir::Editor(graph).replace_uses(from, to);
  Envelope& envelope = model.envelope;
  if (const std::string_view given = envelope.declarations[from]; !given.empty()) envelope.declarations.set(to, given);
  const auto carried = envelope.graphs.find(graph[graph.producer(from)].region);
  if (carried == envelope.graphs.end()) return;
  for (QuantizationNote& note : carried->second.quantization) {
    if (note.subject == from) note.subject = to;
    std::ranges::replace(note.parameters, from, to);
  }
}

void operators::replace(Model& model, Draft& draft) {
  Graph& graph = model.graph;
  while (!draft.inputs.empty() && draft.inputs.back() == OperandId::none) draft.inputs.pop_back();
  const OperatorId id = draft.add(draft.spelling, draft.inputs, draft.attributes, draft.output_count);
  graph.set_name(id, graph[draft.original].name);
  if (const std::string_view node = model.envelope.nodes[draft.original]; !node.empty())
    model.envelope.nodes.set(id, node);
  for (std::uint32_t position = 0; position < draft.output_count; ++position) {
    const OperandId result = graph.output(id, position);
    hand_over(model, graph.output(draft.original, position),
              position == 0 && draft.finish ? draft.finish(result) : result);
  }
  ir::Editor(graph).erase(draft.original);
}

namespace {

void upgrade_operator(Model& model, OperatorId id, int from, int to, const operators::Table& table) {
  Graph& graph = model.graph;
  const Kind& kind = graph.kind_of(id);
  // A runtime's own operator, which no opset has, does not change with the opset.
  if (!kind.dialect->operators.contains(kind.spelling) && kind.schema == nullptr && from >= kOldestOpset) return;
  if (kind.schema == nullptr) throw Error("its form at opset {} is not known", from);
  const std::span<const OperandId> inputs = graph.inputs(id);
  const Attributes attributes = graph.attributes(id);
  Draft draft{graph,
              id,
              to,
              kind.spelling,
              {inputs.begin(), inputs.end()},
              {attributes.begin(), attributes.end()},
              graph[id].output_count};
  bool has_changed = false;
  const Schema* schema = kind.schema;
  for (int version = from + 1; version <= to; ++version) {
    const Schema* next = kind.dialect->find(draft.spelling, version);
    if (next == schema) continue;
    if (const operators::Operator* row = table.find(draft.spelling)) {
      const auto step = std::ranges::find(row->upgrades, version, &operators::Upgrade::version);
      if (step != row->upgrades.end()) step->apply(draft);
      has_changed |= step != row->upgrades.end();
    }
    schema = kind.dialect->find(draft.spelling, version);
    if (schema == nullptr) continue;
    const std::size_t count = draft.attributes.size();
    move_attributes_to_inputs(draft, *schema);
    has_changed |= draft.attributes.size() != count;
  }
  if (schema == nullptr) throw Error("it no longer exists");
  if (has_changed) replace(model, draft);
}

}  // namespace

void upgrade_opset(Model& model, int version) {
  Graph& graph = model.graph;
  const Dialect* dialect = graph.dialects()->of_domain("");
  const int newest = dialect == nullptr ? 0 : dialect->version;
  if (version < 1 || version > newest) throw Error("there is no opset {}; the newest known is {}", version, newest);
  const auto imported = graph.versions().find("");
  const int current = imported == graph.versions().end() ? 1 : imported->second;
  if (version < current) throw Error("cannot go back from opset {} to {}", current, version);
  if (version == current) return;
  operators::refuse_carried_graphs(model.envelope, version);

  const operators::Table table;
  const std::uint32_t limit = graph.operator_limit();
  for (std::uint32_t at = 0; at < limit; ++at) {
    const OperatorId id{at};
    const bool is_amended = graph.kind_of(id).domain.empty() && graph.kind_of(id).overload == kWithUnknownAttribute;
    if (!graph.is_live(id) || (graph.kind_of(id).dialect != dialect && !is_amended)) continue;
    try {
      if (is_amended) throw Error("it has an attribute that ONNX does not define");
      upgrade_operator(model, id, current, version, table);
    } catch (const Error& error) {
      throw Error("cannot upgrade {} to opset {}: {}", graph.describe(id), version, error.what());
    }
  }
  graph.set_version("", version);
  if (std::int64_t& ir_version = model.envelope.ir_version; ir_version != 0) {
    ir_version = std::max(ir_version, ir_version_for(version));
  }
  infer_types(graph);
}

}  // namespace regraft::onnx
