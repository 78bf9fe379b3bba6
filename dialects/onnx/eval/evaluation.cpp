#include <regraft/dialects/onnx/evaluation.hpp>

#include <new>
#include <utility>

#include "dialects/onnx/eval/definitions.hpp"
#include "dialects/onnx/eval/interpreter.hpp"
#include "dialects/onnx/eval/kernels.hpp"
#include "dialects/onnx/infer/rules.hpp"
#include <regraft/ir/inference.hpp>

namespace regraft::eval {
namespace {

const Kernel* find_kernel(std::string_view name) {
  for (const std::span<const Kernel> family :
       {attention_kernels(), conversion_kernels(), elementwise_kernels(), generator_kernels(), indexing_kernels(),
        normalization_kernels(), product_kernels(), recurrent_kernels(), reduction_kernels(), view_kernels(),
        window_kernels()}) {
    const auto found = std::ranges::find(family, name, &Kernel::name);
    if (found != family.end()) return &*found;
  }
  return nullptr;
}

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
std::vector<Tensor> evaluate(const Kernel& kernel, const infer::Rule* rule, const ir::Graph& graph, ir::OperatorId id,
                             std::span<const Tensor* const> inputs) {
  ir::Shapes shapes;
  const std::vector<ir::Type> types = input_types(graph, id, shapes, inputs);
  std::vector<ir::Type> results(graph[id].output_count);
  if (results.empty()) return {};
  require(ir::infer_by_declaration(graph, id, shapes, types, results), "the shapes do not broadcast");
  infer::Call call(graph, id, shapes, inputs, types, results);
  if (rule != nullptr) rule->apply(call);
  Step step(call);
  if (step.has_elements()) kernel.run(step);
  return step.take_results();
}

}  // namespace

void attach_evaluation(ir::Dialect& dialect) {
  for (auto& [spelling, versions] : dialect.operators) {
    const Kernel* kernel = find_kernel(spelling);
    const infer::Rule* rule = infer::find_rule(spelling);
    for (ir::Schema& schema : versions) {
      if (kernel == nullptr && (schema.body || find_control(spelling) != nullptr)) continue;
      schema.evaluate = [kernel, rule](const ir::Graph& graph, ir::OperatorId id,
                                       std::span<const Tensor* const> inputs) {
        try {
          return kernel != nullptr ? evaluate(*kernel, rule, graph, id, inputs)
                                   : evaluate_by_definition(graph, id, inputs);
        } catch (const Error& error) {
          throw Refusal(graph, id, error);
        } catch (const std::bad_alloc&) {
          throw Refusal(graph, id, Error::Kind::too_large, "there is not enough memory");
        }
      };
    }
  }
}

}  // namespace regraft::eval
