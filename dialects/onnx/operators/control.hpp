// How Loop and Scan fit their bodies.
#pragma once

#include "dialects/onnx/operators/call.hpp"

namespace regraft::onnx::infer {

/// The type of a value that may have either type. What they do not share becomes an unknown of `value`.
Type either(Shapes& shapes, const Type& left, const Type& right, ir::OperandId value);

/// Scan's inputs are its states and then what it scans; its results are the states and then what it stacks.
struct ScanParts {
  ir::RegionId body = ir::RegionId::none;
  std::size_t states = 0;
  Extents input_axes;
  Extents input_directions;
  Extents output_axes;
  Extents output_directions;
};

/// From opset 9 on. Throws unless the operator and its body fit each other.
ScanParts scan_parts(const Call& call);
/// Throws unless the operator and its body fit each other.
ir::RegionId loop_body(const Call& call);

}  // namespace regraft::onnx::infer
