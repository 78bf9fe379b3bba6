#include "dialects/pnnx/export_plan.hpp"

#include "dialects/pnnx/expression.hpp"
#include "dialects/pnnx/operators.hpp"
#include "ir/name_table.hpp"

namespace regraft::pnnx {

using namespace ir;

ExportPlan::ExportPlan(Model& model)
    : graph_(model.graph), envelope_(model.envelope), states_(graph_.operator_limit()) {
  const std::span<const OperatorId> order = graph_.sorted();
  for (std::uint32_t writes = 0; const OperatorId id : order) {
    states_[index(id)].writes_before = writes;
    writes += graph_.kind_of(id).traits.has(Trait::writes) ? 1 : 0;
  }
  for (const OperatorId id : order) place(id);
  for (const OperatorId id : order) {
    const State& state = states_[index(id)];
    const bool has_line =
        graph_[id].kind == KindId::constant ? state.is_named : graph_[id].kind != KindId::output && !state.is_nested;
    if (has_line) operators_.push_back(id);
  }
  name_operators();
  name_operands();
}

bool ExportPlan::is_nested(OperandId value) const {
  const Tensor* constant = graph_.constant(value);
  return constant != nullptr ? constant->shape().empty() : states_[index(graph_.producer(value))].is_nested;
}

std::string_view ExportPlan::line(OperatorId id) const {
  return index(id) < envelope_.lines.size() ? envelope_.lines[index(id)] : "";
}

void ExportPlan::place(OperatorId id) {
  // Python parses at most 200 parentheses, so what rules build or change is cut well before that.
  constexpr std::uint32_t kDeepestMade = 100;
  const bool is_call = is_arithmetic(graph_.kind_of(id).schema);
  State& state = states_[index(id)];
  state.is_intact = reads_what_it_did(id);
  for (std::size_t position = 0; position < graph_[id].input_count; ++position) {
    const OperandId value = graph_.input(id, position);
    if (value == OperandId::none || is_weight(graph_.kind_of(id), position)) continue;
    State& source = states_[index(graph_.producer(value))];
    if (is_call && is_nested(value)) {
      state.depth = std::max(state.depth, source.depth + 1);
      state.is_intact &= source.is_intact;
    } else {
      source.is_named = true;
      state.is_intact &= !line(graph_.producer(value)).empty();
    }
  }
  if (!is_call || !line(id).empty() || graph_[graph_.output(id)].use_count != 1) return;
  // A nested call runs as late as its reader, so it must not pass a write.
  const auto can_hold_it = [&](OperatorId reader) {
    return is_arithmetic(graph_.kind_of(reader).schema) && states_[index(reader)].writes_before == state.writes_before;
  };
  state.is_nested =
      (state.is_intact || state.depth < kDeepestMade) && graph_.all_readers(graph_.output(id), can_hold_it);
}

bool ExportPlan::reads_what_it_did(OperatorId id) const {
  return index(id) < envelope_.lines.size() &&
         std::ranges::equal(graph_.inputs(id),
                            std::span(envelope_.inputs).subspan(graph_[id].first_input, graph_[id].input_count));
}

// A name that occurs twice in a file does harm only where it also names weights.
void ExportPlan::name_operators() {
  NameTable names(graph_, operators_.size());
  std::vector<OperatorId> unnamed;
  const auto has_weights = [&](OperatorId id) {
    return graph_[id].kind == KindId::constant || !weights_of(graph_, id).empty();
  };
  for (const OperatorId id : operators_) {
    if (line(id).empty() || (has_weights(id) && !names.claim(graph_[id].name, RegionId::root))) unnamed.push_back(id);
  }
  for (const OperatorId id : unnamed.empty() ? unnamed : operators_) {
    if (!line(id).empty() && !has_weights(id)) names.claim(graph_[id].name, RegionId::root);
  }
  for (const OperatorId id : unnamed) {
    const bool is_blank = graph_[id].name == NameId::empty && graph_[id].output_count > 0;
    graph_.set_name(id, names.claim_like(is_blank ? graph_[graph_.output(id)].name : graph_[id].name, RegionId::root));
    states_[index(id)].is_intact = false;
  }
}

void ExportPlan::name_operands() {
  if (std::ranges::none_of(operators_, [&](OperatorId id) { return line(id).empty(); })) return;
  NameTable names(graph_, operators_.size());
  for (const bool was_read : {true, false}) {
    for (const OperatorId id : operators_) {
      if (line(id).empty() == was_read) continue;
      for (const OperandId value : graph_.outputs(id))
        graph_.set_name(value, names.claim_like(graph_[value].name, RegionId::root));
    }
  }
}

}  // namespace regraft::pnnx
