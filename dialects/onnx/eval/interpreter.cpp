#include "dialects/onnx/eval/interpreter.hpp"

#include <array>
#include <bit>
#include <unordered_set>

#include "ir/editor.hpp"
#include <regraft/ir/inference.hpp>

namespace regraft::eval {
namespace {

using ir::OperandId;
using ir::OperatorId;

/// Of subgraphs and bodies. A body that needs its own operator would otherwise never end.
constexpr int kDeepest = 200;

bool can_discard(const ir::Graph& graph) {
  return std::ranges::any_of(
      std::views::iota(0U, static_cast<std::uint32_t>(graph.kind_count())), [&](std::uint32_t at) {
        return graph[ir::KindId{at}].qualified_spelling() == "Where" && graph.operator_count(ir::KindId{at}) > 0;
      });
}

/// Checks the tensors against the graph's inputs, and that one symbol stands for one size.
class Binder {
 public:
  explicit Binder(ir::Graph& graph) : graph_(&graph) {}

  Tensor bind(OperandId input, const Inputs& given) {
    const std::string_view name = graph_->name(input);
    const auto found = given.find(name);
    const Tensor* tensor = found == given.end() ? graph_->default_of(input) : &found->second;
    if (tensor == nullptr) throw Error("the input `{}` has no value", name);
    if (!fits(*tensor, graph_->type(input))) {
      ir::Shapes& shapes = graph_->shapes();
      throw Error("the input `{}` must be {}, but is {}", name, shapes.to_string(graph_->type(input)),
                  shapes.to_string(ir::type_of(shapes, *tensor)));
    }
    return *tensor;
  }

 private:
  using Symbol = std::array<std::uint64_t, 2>;

  bool fits(const Tensor& tensor, const ir::Type& type) {
    if (type.container == ir::Container::sequence) return false;
    if (type.element != ElementType::unknown && type.element != tensor.type()) return false;
    if (!ir::Shapes::is_ranked(type.shape)) return true;
    return std::ranges::equal(graph_->shapes().dims(type.shape), tensor.shape(), [&](ir::Dim dim, std::int64_t size) {
      return dim.is_static() ? dim == size : sizes_.emplace(std::bit_cast<Symbol>(dim), size).first->second == size;
    });
  }

  ir::Graph* graph_;
  std::map<Symbol, std::int64_t> sizes_;
};

}  // namespace

const Tensor& as_tensor(const Value& value) {
  const auto* tensor = std::get_if<Tensor>(&value);
  if (tensor == nullptr) throw Error("a sequence or an empty optional stands where a tensor must");
  return *tensor;
}

Interpreter::Interpreter(ir::Graph& graph, const Observer& observer, const Adjust& adjust, double stand_in)
    : graph_(&graph),
      observer_(&observer),
      adjust_(&adjust),
      stand_in_(stand_in),
      values_(graph.operand_limit()),
      readers_left_(graph.operand_limit()) {
  for (const OperatorId id : graph.sorted()) {
    if (graph[id].kind > ir::KindId::constant) orders_[graph[id].region].push_back(id);
    for (const OperandId value : graph.outputs(id)) readers_left_[index(value)] = graph[value].use_count;
  }
}

Values Interpreter::run(ir::RegionId region, Values inputs) {
  require((*graph_)[region].inputs.size() == inputs.size(), "a subgraph has another number of inputs");
  require((*graph_)[region].output != OperatorId::none, "the graph has no outputs");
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

void Interpreter::execute(OperatorId id) {
  if (++depth_ > kDeepest) throw Refusal(*graph_, id, Error::Kind::too_large, "it is nested too deeply");
  Values results = compute(id);
  --depth_;
  if (results.size() != (*graph_)[id].output_count)
    throw Refusal(*graph_, id, Error::Kind::invalid, "it has another number of outputs");
  for (std::size_t at = 0; at < results.size(); ++at) assign(graph_->output(id, at), std::move(results[at]));
}

Values Interpreter::compute(OperatorId id) {
  const ir::Kind& kind = graph_->kind_of(id);
  if (kind.schema == nullptr) throw Refusal(*graph_, id, Error::Kind::not_implemented, "the operator is unknown");
  if (const Control control = kind.domain.empty() ? find_control(kind.spelling) : nullptr) {
    try {
      Values inputs = take_inputs(id);
      return control(*this, infer::Call(*graph_, id), inputs);
    } catch (const Refusal&) {
      throw;  // It comes from a subgraph, and names its own operator already.
    } catch (const Error& error) {
      throw Refusal(*graph_, id, error);
    }
  }
  if (!kind.schema->evaluate) return run_body(id);
  const Values inputs = values_of(graph_->inputs(id));
  std::vector<const Tensor*> tensors;
  for (const Value& input : inputs) tensors.push_back(std::get_if<Tensor>(&input));
  const bool is_cast = kind.domain.empty() && kind.spelling == "Cast" && tensors.size() == 1 && tensors[0] != nullptr;
  const std::vector<Tensor> results = is_cast ? cast(id, *tensors[0]) : kind.schema->evaluate(*graph_, id, tensors);
  return {results.begin(), results.end()};
}

std::vector<Tensor> Interpreter::cast(OperatorId id, const Tensor& input) {
  const auto evaluate = [&](const Tensor& x) {
    return graph_->kind_of(id).schema->evaluate(*graph_, id, std::array{&x});
  };
  try {
    return evaluate(input);
  } catch (const Refusal& error) {
    const ElementType target = graph_->type(graph_->output(id)).element;
    if (!ir::is_float(input.type()) || !ir::is_integer(target) || !can_discard(*graph_)) throw;
    excuse_ = error;
    return evaluate(replace_out_of_range(input, target, stand_in_));
  }
}

Values Interpreter::run_body(OperatorId id) {
  const ir::Schema& schema = *graph_->kind_of(id).schema;
  const std::uint32_t first = graph_->operator_limit();
  try {
    const std::vector<OperandId> outputs = schema.body ? schema.body(*graph_, id) : std::vector<OperandId>{};
    if (outputs.empty()) throw Refusal(*graph_, id, Error::Kind::not_implemented, "the operator is not implemented");
    values_.resize(graph_->operand_limit());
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

void Interpreter::assign(OperandId id, Value value) {
  auto* tensor = std::get_if<Tensor>(&value);
  if (*adjust_ && tensor != nullptr && !(*graph_)[id].omitted) *tensor = (*adjust_)(id, *tensor);
  if (*observer_ && tensor != nullptr && !(*graph_)[id].omitted && graph_->is_live(graph_->producer(id)))
    (*observer_)(id, *tensor);
  values_[index(id)] = std::move(value);
}

Value Interpreter::value_of(OperandId id) const {
  if (const Tensor* constant = graph_->constant(id)) return *adjust_ ? (*adjust_)(id, *constant) : *constant;
  return id == OperandId::none ? Value{} : values_[index(id)];
}

Values Interpreter::values_of(std::span<const OperandId> ids) const {
  Values values;
  for (const OperandId id : ids) values.push_back(value_of(id));
  return values;
}

Values Interpreter::take_inputs(OperatorId reader) {
  Values values;
  for (const OperandId id : graph_->inputs(reader)) {
    const bool is_last = id != OperandId::none && graph_->is_live(reader) && (*graph_)[id].use_count == 1 &&
                         (*graph_)[graph_->producer(id)].region == (*graph_)[reader].region;
    values.push_back(is_last && std::holds_alternative<Sequence>(values_[index(id)]) ? std::move(values_[index(id)])
                                                                                     : value_of(id));
  }
  return values;
}

std::vector<Tensor> run(ir::Graph& graph, const Inputs& inputs, const Observer& observer, const Adjust& adjust) {
  const std::vector<OperandId>& declared = graph[ir::RegionId::root].inputs;
  std::unordered_set<std::string_view> names;
  for (const OperandId input : declared) names.insert(graph.name(input));
  for (const std::string& name : std::views::keys(inputs)) {
    if (!names.contains(name)) throw Error("the graph has no input `{}`", name);
  }
  Binder binder(graph);
  Values bound;
  for (const OperandId input : declared) bound.emplace_back(binder.bind(input, inputs));

  Interpreter interpreter(graph, observer, adjust, 0);
  Values values;
  try {
    values = interpreter.run(ir::RegionId::root, bound);
    // T5 casts the logarithm of 0 to an integer, and then discards it. That is harmless if nothing depends on it.
    const auto depends_on = [&](double stand_in) {
      return Interpreter(graph, {}, adjust, stand_in).run(ir::RegionId::root, bound) != values;
    };
    if (interpreter.excuse() && (depends_on(100) || depends_on(-100))) throw Refusal(*interpreter.excuse());
  } catch (const Error&) {
    const std::optional<Refusal>& excuse = interpreter.excuse();
    if (!excuse) throw;
    throw Refusal(*excuse);
  }
  std::vector<Tensor> outputs;
  for (const Value& value : values) {
    if (!std::holds_alternative<Tensor>(value)) {
      throw Error("the output `{}` is not a tensor", graph[ir::RegionId::root].output_names[outputs.size()]);
    }
    outputs.push_back(std::get<Tensor>(value));
  }
  return outputs;
}

}  // namespace regraft::eval
