#include "dialects/onnx/file/export_plan.hpp"

#include <algorithm>
#include <unordered_map>

#include <regraft/support/error.hpp>

namespace regraft::onnx {
namespace {

using namespace ir;

using Request = NameTable::Request;

/// A constant that was read stays where it was, and a new one goes where shape inference can see its contents. Either
/// moves out as far as its readers need.
RegionId home_of_constant(const Model& model, OperandId value) {
  const Graph& graph = model.graph;
  RegionId home = index(value) < model.envelope.operand_limit ? RegionId::root : RegionId::none;
  if (const auto inner = model.envelope.inner_constants.find(value); inner != model.envelope.inner_constants.end()) {
    home = inner->second;
  }
  graph.all_readers(value, [&](OperatorId reader) {
    if (home == RegionId::none) home = graph[reader].region;
    while (!graph.encloses(home, graph[reader].region)) home = graph[home].parent;
    return home != RegionId::root;
  });
  return home == RegionId::none ? RegionId::root : home;
}

}  // namespace

ExportPlan::ExportPlan(Model& model, bool hoist_constants)
    : graph_(model.graph),
      bodies_(graph_.region_limit()),
      homes_(graph_.operand_limit(), RegionId::none),
      value_names_(graph_.operand_limit()) {
  if (graph_[RegionId::root].output == OperatorId::none) throw Error("the graph has no outputs");
  place_quantization(model.envelope);
  place_operators(model, hoist_constants);
  name_nodes();
  name_values(model.envelope.operand_limit);
}

/// Constants that only a note refers to have been removed as unread, and are brought back.
void ExportPlan::place_quantization(const Envelope& envelope) {
  const auto is_live = [&](OperandId value) {
    return value != OperandId::none && graph_.is_live(graph_.producer(value));
  };
  const auto is_at_hand = [&](OperandId value) { return is_live(value) || graph_.constant(value) != nullptr; };
  for (const auto& [region, carried] : envelope.graphs) {
    for (const QuantizationNote& note : carried.quantization) {
      if (!is_live(note.subject) || !std::ranges::all_of(note.parameters, is_at_hand)) continue;
      bodies_[index(region)].quantization.push_back(&note);
      for (const OperandId value : note.parameters) place_constant(value, RegionId::root);
    }
  }
}

void ExportPlan::place_constant(OperandId value, RegionId region) {
  if (graph_.constant(value) == nullptr || home(value) != RegionId::none) return;
  homes_[index(value)] = region;
  bodies_[index(region)].constants.push_back(value);
}

void ExportPlan::place_operators(const Model& model, bool hoist_constants) {
  bodies_.front().operators.reserve(graph_.operator_count());
  for (const OperatorId id : graph_.sorted()) {
    const Operator& op = graph_[id];
    if (op.kind == KindId::constant) {
      place_constant(op.first_output, hoist_constants ? RegionId::root : home_of_constant(model, op.first_output));
      continue;
    }
    if (op.kind > KindId::constant) bodies_[index(op.region)].operators.push_back(id);
    for (const OperandId value : graph_.outputs(id)) {
      if (!graph_[value].omitted) homes_[index(value)] = op.region;
    }
  }
}

void ExportPlan::bind_outputs(RegionId region, NameTable& names) {
  const Region& held = graph_[region];
  if (held.output == OperatorId::none || !graph_.is_live(held.output)) return;
  std::vector<Output>& outputs = bodies_[index(region)].outputs;
  std::unordered_map<std::string_view, Output> earlier;
  for (std::size_t position = 0; position < held.output_names.size(); ++position) {
    const std::string& wanted = held.output_names[position];
    const OperandId value = graph_.outputs(region)[position];
    if (const auto same = earlier.find(wanted); same != earlier.end() && same->second.value == value) {
      outputs.push_back({value, same->second.name, false});
      continue;
    }
    NameId& own = value_names_[index(value)];
    Output output{value, own, false};
    const bool is_input = graph_[graph_.producer(value)].kind == KindId::input;
    if (!is_input || home(value) != region || graph_.name(value) != wanted) {
      output.name = claim_for_interface(graph_.add_name(wanted), region, names);
      output.is_copy = own != NameId::empty || home(value) != region;
      if (!output.is_copy) own = output.name;
    }
    outputs.push_back(output);
    earlier.emplace(wanted, output);
  }
}

/// A subgraph's inputs and outputs go by position, so they can be renamed.
NameId ExportPlan::claim_for_interface(NameId wanted, RegionId region, NameTable& names) {
  if (region != RegionId::root || wanted == NameId::empty) return names.claim_like(wanted, region);
  if (!names.claim(wanted, region)) throw Error("two inputs or outputs are both named `{}`", graph_.name(wanted));
  return wanted;
}

void ExportPlan::name_interface(RegionId region, NameTable& names) {
  for (const OperandId value : graph_[region].inputs) {
    value_names_[index(value)] = claim_for_interface(graph_[value].name, region, names);
  }
  bind_outputs(region, names);
}

void ExportPlan::name_values(std::uint32_t first_made) {
  std::vector<LargeVector<Request>> read(graph_.region_limit());
  LargeVector<Request> made;
  read.front().reserve(first_made);
  for (std::uint32_t value = 0; value < graph_.operand_limit(); ++value) {
    if (homes_[value] == RegionId::none) continue;
    (value < first_made ? read[index(homes_[value])] : made).push_back({value, homes_[value]});
  }
  NameTable names(graph_, graph_.operator_count());
  const auto claim = [&](LargeVector<Request>& requests) {
    std::erase_if(requests, [&](Request request) { return value_names_[request.index] != NameId::empty; });
    for (const Request request : requests) value_names_[request.index] = graph_[OperandId{request.index}].name;
    names.claim_all(requests, value_names_);
  };
  for (std::uint32_t region = 0; region < graph_.region_limit(); ++region) {
    name_interface(RegionId{region}, names);
    claim(read[region]);
  }
  claim(made);
}

/// Node names are optional, and each graph has its own. Ids grow with time, so the older of two keeps a name.
void ExportPlan::name_nodes() {
  std::vector<LargeVector<Request>> requests(graph_.region_limit());
  requests.front().reserve(graph_.operator_count());
  LargeVector<NameId> names(graph_.operator_limit());
  for (std::uint32_t id = 0; id < graph_.operator_limit(); ++id) {
    const Operator& op = graph_[OperatorId{id}];
    if (op.state != Operator::State::live || op.name == NameId::empty) continue;
    names[id] = op.name;
    requests[index(op.region)].push_back({id, RegionId::root});
  }
  for (const LargeVector<Request>& each : requests) {
    NameTable(graph_, each.size()).claim_all(each, names);
    for (const Request request : each) graph_.set_name(OperatorId{request.index}, names[request.index]);
  }
}

}  // namespace regraft::onnx
