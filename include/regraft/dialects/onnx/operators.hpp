// What ONNX's operators give and compute, in every version from opset 7. `standard_rulebook` attaches both.
#pragma once

#include <regraft/ir/dialect.hpp>

namespace regraft::onnx {

/// Sets `Schema::infer` for the operators whose results do not follow from their traits and type variables.
void attach_inference(ir::Dialect& dialect);

}  // namespace regraft::onnx

namespace regraft::eval {

/// Sets `Schema::evaluate` to the reference evaluator. It throws for an operator that has neither an implementation
/// here nor a function body in the standard, where the result is undefined, and where the specification and ONNX
/// Runtime disagree.
void attach_evaluation(ir::Dialect& dialect);

}  // namespace regraft::eval
