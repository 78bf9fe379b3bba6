#include "ir/evaluation/walker.hpp"

#include "ir/editor.hpp"

namespace regraft::eval {
namespace {

using ir::OperandId;
using ir::OperatorId;
using ir::Tensor;

/// Of subgraphs and bodies. A body that needs its own operator would otherwise never end.
constexpr int kDeepest = 200;

/// A body or a hook may give every result that the schema has, though the operator asks for fewer.
void fit_outputs(const ir::Graph& graph, OperatorId id, Values& results) {
  const std::size_t declared = graph.kind_of(id).schema->outputs.size();
  if (results.size() > std::max<std::size_t>(declared, graph[id].output_count))
    throw Refusal(graph, id, Error::Kind::invalid, "it has another number of outputs");
  for (std::size_t at = results.size(); at < graph[id].output_count; ++at) {
    if (!graph[graph.output(id, at)].omitted)
      throw Refusal(graph, id, Error::Kind::invalid, "it has another number of outputs");
  }
  results.resize(graph[id].output_count);
}

}  // namespace

const Tensor& as_tensor(const Value& value) {
  const auto* tensor = std::get_if<Tensor>(&value);
  if (tensor == nullptr) throw Error("a sequence or an empty optional stands where a tensor must");
  return *tensor;
}

Walker::Walker(ir::Graph& graph, Observer observer, Adjust adjust, double stand_in)
    : graph_(&graph),
      observer_(std::move(observer)),
      adjust_(std::move(adjust)),
      stand_in_(stand_in),
      values_(graph.operand_limit()),
      readers_left_(graph.operand_limit()) {
  for (const OperatorId id : graph.sorted()) {
    if (graph[id].kind > ir::KindId::constant) orders_[graph[id].region].push_back(id);
    for (const OperandId value : graph.outputs(id)) readers_left_[index(value)] = graph[value].use_count;
  }
}

Values Walker::run(ir::RegionId region, Values inputs) {
  if ((*graph_)[region].inputs.size() != inputs.size()) throw Error("a subgraph has another number of inputs");
  if ((*graph_)[region].output == OperatorId::none) throw Error("the graph has no outputs");
  for (std::size_t at = 0; at < inputs.size(); ++at) assign((*graph_)[region].inputs[at], std::move(inputs[at]));
  for (const OperatorId id : orders_[region]) {
    execute(id);
    if (region != ir::RegionId::root) continue;
    for (const OperandId value : graph_->inputs(id)) {
      if (value != OperandId::none && --readers_left_[index(value)] == 0) values_[index(value)] = {};
    }
  }
  return take_inputs((*graph_)[region].output);
}

std::vector<Tensor> Walker::fold(ir::Graph& graph, OperatorId id) {
  Walker walker(graph, graph.operand_limit());
  Values values = graph.kind_of(id).schema->evaluate ? walker.evaluate(id, walker.values_of(graph.inputs(id)))
                                                     : walker.run_body(id);
  if (walker.undefined_) throw Refusal(*walker.undefined_);
  fit_outputs(graph, id, values);
  std::vector<Tensor> results;
  for (const OperandId output : graph.outputs(id))
    results.push_back(graph[output].omitted ? Tensor{} : as_tensor(values[results.size()]));
  return results;
}

void Walker::execute(OperatorId id) {
  if (++depth_ > kDeepest) throw Refusal(*graph_, id, Error::Kind::too_large, "it is nested too deeply");
  const ir::Schema* schema = graph_->kind_of(id).schema;
  if (schema == nullptr) throw Refusal(*graph_, id, Error::Kind::not_implemented, "the operator is unknown");
  try {
    if (schema->walk) {
      schema->walk(*this, id);
    } else {
      give(id, schema->evaluate ? evaluate(id, values_of(graph_->inputs(id))) : run_body(id));
    }
  } catch (const Refusal&) {
    throw;  // It names its operator already, which may be in a subgraph or a body.
  } catch (const Error& error) {
    throw Refusal(*graph_, id, error);
  }
  --depth_;
}

Values Walker::evaluate(OperatorId id, const Values& inputs) const {
  std::vector<const Tensor*> tensors;
  for (const Value& input : inputs) {
    const bool is_given = graph_->input(id, tensors.size()) != OperandId::none;
    if (tensors.emplace_back(std::get_if<Tensor>(&input)) == nullptr && is_given)
      throw Error("an input is not a tensor");
  }
  const std::vector<Tensor> results = graph_->kind_of(id).schema->evaluate(*graph_, id, tensors);
  return {results.begin(), results.end()};
}

void Walker::give(OperatorId id, Values results) {
  fit_outputs(*graph_, id, results);
  for (std::size_t at = 0; at < results.size(); ++at) assign(graph_->output(id, at), std::move(results[at]));
}

double Walker::stand_in(const Refusal& refusal) {
  undefined_ = refusal;
  return stand_in_;
}

Values Walker::run_body(OperatorId id) {
  const ir::Schema& schema = *graph_->kind_of(id).schema;
  const std::uint32_t first = graph_->operator_limit();
  try {
    const std::vector<OperandId> outputs = schema.body ? schema.body(*graph_, id) : std::vector<OperandId>{};
    if (outputs.empty()) throw Refusal(*graph_, id, Error::Kind::not_implemented, "the operator is not implemented");
    values_.resize(graph_->operand_limit() - first_operand_);
    for (std::uint32_t staged = first, limit = graph_->operator_limit(); staged < limit; ++staged) {
      if ((*graph_)[OperatorId{staged}].kind != ir::KindId::constant) execute(OperatorId{staged});
    }
    Values results = values_of(outputs);
    ir::Editor(*graph_).discard_staged(first);
    return results;
  } catch (...) {
    ir::Editor(*graph_).discard_staged(first);
    throw;
  }
}

void Walker::assign(OperandId id, Value value) {
  auto* tensor = std::get_if<Tensor>(&value);
  if (adjust_ && tensor != nullptr && !(*graph_)[id].omitted) *tensor = adjust_(id, *tensor);
  if (observer_ && tensor != nullptr && !(*graph_)[id].omitted && graph_->is_live(graph_->producer(id)))
    observer_(id, *tensor);
  slot(id) = std::move(value);
}

Value Walker::value_of(OperandId id) {
  if (const Tensor* constant = graph_->constant(id)) return adjust_ ? adjust_(id, *constant) : *constant;
  return id == OperandId::none ? Value{} : slot(id);
}

Values Walker::values_of(std::span<const OperandId> ids) {
  Values values;
  for (const OperandId id : ids) values.push_back(value_of(id));
  return values;
}

Values Walker::take_inputs(OperatorId reader) {
  Values values;
  for (const OperandId id : graph_->inputs(reader)) {
    const bool is_last = id != OperandId::none && graph_->is_live(reader) && (*graph_)[id].use_count == 1 &&
                         (*graph_)[graph_->producer(id)].region == (*graph_)[reader].region;
    values.push_back(is_last && std::holds_alternative<Sequence>(slot(id)) ? std::move(slot(id)) : value_of(id));
  }
  return values;
}

}  // namespace regraft::eval
