// Gives the schemas of a dialect the functions of the table.
#include <new>
#include <utility>

#include "dialects/onnx/operators/definitions.hpp"
#include "dialects/onnx/operators/operator.hpp"
#include <regraft/dialects/onnx/operators.hpp>
#include <regraft/ir/inference.hpp>

namespace regraft::onnx::operators {
namespace {

/// Which types the schema allows is not checked, so that an operator can be run in one that it must be moved out of.
std::vector<ir::Type> input_types(const ir::Graph& graph, ir::OperatorId id, ir::Shapes& shapes,
                                  std::span<const Tensor* const> inputs) {
  const ir::Schema& schema = *graph.kind_of(id).schema;
  require(inputs.size() == graph[id].input_count, "it has another number of inputs");
  std::vector<ir::Type> types(inputs.size());
  std::vector<ElementType> bound(schema.type_variables.size());
  for (std::size_t position = 0; position < inputs.size(); ++position) {
    if (graph.input(id, position) == ir::OperandId::none) continue;
    const ir::Port* port = ir::port_at(schema.inputs, position);
    require(port != nullptr, "it has too many inputs");
    require(inputs[position] != nullptr, "an input has no value");
    types[position] = ir::type_of(shapes, *inputs[position]);
    if (port->type_variable < 0) continue;
    const ElementType other = std::exchange(bound[port->type_variable], types[position].element);
    require(other == ElementType::unknown || other == types[position].element, "its inputs differ in type");
  }
  return types;
}

/// Inference on the actual inputs checks their shapes and sizes the results, so kernels need do neither.
std::vector<Tensor> evaluate(void (*kernel)(Step&), const Inference& inference, const ir::Graph& graph,
                             ir::OperatorId id, std::span<const Tensor* const> inputs) {
  ir::Shapes shapes;
  const std::vector<ir::Type> types = input_types(graph, id, shapes, inputs);
  std::vector<ir::Type> results(graph[id].output_count);
  if (results.empty()) return {};
  require(ir::infer_by_declaration(graph, id, shapes, types, results), "the shapes do not broadcast");
  infer::Call call(graph, id, shapes, inputs, types, results);
  inference.apply(call);
  Step step(call);
  if (step.has_elements()) kernel(step);
  return step.take_results();
}

ir::Evaluate evaluation_by(const Operator& row) {
  return [kernel = row.evaluate, inference = row.inference](const ir::Graph& graph, ir::OperatorId id,
                                                            std::span<const Tensor* const> inputs) {
    try {
      return kernel != nullptr ? evaluate(kernel, inference, graph, id, inputs)
                               : evaluate_by_definition(graph, id, inputs);
    } catch (const Error& error) {
      throw Refusal(graph, id, error);
    } catch (const std::bad_alloc&) {
      throw Refusal(graph, id, Error::Kind::too_large, "there is not enough memory");
    }
  };
}

void attach(ir::Schema& schema, const Operator& row) {
  if (row.evaluate != nullptr || (!schema.body && row.walk == nullptr)) schema.evaluate = evaluation_by(row);
  if (row.walk == nullptr) return;
  schema.walk = [walk = row.walk](Walker& walker, ir::OperatorId id) {
    Values inputs = walker.take_inputs(id);
    walker.give(id, walk(walker, Call(walker.graph(), id), inputs));
  };
}

}  // namespace
}  // namespace regraft::onnx::operators

void regraft::onnx::attach_inference(ir::Dialect& dialect) {
  const operators::Table table;
  for (auto& [spelling, versions] : dialect.operators) {
    const operators::Operator* row = table.find(spelling);
    if (row == nullptr || row->inference.shapes == nullptr) continue;
    for (ir::Schema& schema : versions) {
      schema.infer = [inference = row->inference](ir::Graph& graph, ir::OperatorId id, std::span<ir::Type> results) {
        try {
          infer::Call call(graph, id, results);
          inference.apply(call);
          return true;
        } catch (const Error&) {
          return false;
        }
      };
    }
  }
}

void regraft::eval::attach_evaluation(ir::Dialect& dialect) {
  const onnx::operators::Table table;
  const onnx::operators::Operator without_row;
  for (auto& [spelling, versions] : dialect.operators) {
    const onnx::operators::Operator* row = table.find(spelling);
    for (ir::Schema& schema : versions) onnx::operators::attach(schema, row != nullptr ? *row : without_row);
  }
}
