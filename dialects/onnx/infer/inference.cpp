#include <regraft/dialects/onnx/inference.hpp>

#include "dialects/onnx/infer/rules.hpp"
#include <regraft/support/error.hpp>

namespace regraft::onnx {

const infer::Rule* infer::find_rule(std::string_view name) {
  for (const std::span<const Rule> family :
       {algebra_rules(), container_rules(), contents_rules(), control_rules(), generator_rules(), indexing_rules(),
        layer_rules(), resizing_rules(), view_rules(), window_rules()}) {
    const auto found = std::ranges::find(family, name, &Rule::name);
    if (found != family.end()) return &*found;
  }
  return nullptr;
}

void attach_inference(ir::Dialect& dialect) {
  for (auto& [spelling, versions] : dialect.operators) {
    const infer::Rule* rule = infer::find_rule(spelling);
    if (rule == nullptr) continue;
    for (ir::Schema& schema : versions) {
      schema.infer = [rule](ir::Graph& graph, ir::OperatorId id, std::span<ir::Type> results) {
        try {
          infer::Call call(graph, id, results);
          rule->apply(call);
          return true;
        } catch (const Error&) {
          return false;
        }
      };
    }
  }
}

}  // namespace regraft::onnx
