// The equation of an Einsum.
#pragma once

#include <map>

#include "dialects/onnx/operators/call.hpp"

namespace regraft::onnx::infer {

/// An Einsum equation with a label for every axis. Those that an ellipsis stands for are negative, counted from its
/// end.
struct Equation {
  std::vector<std::vector<int>> inputs;
  std::vector<int> output;
  std::map<int, Dim> sizes;
};

/// Requires that every input has a known rank.
Equation parse_equation(const Call& call);

}  // namespace regraft::onnx::infer
