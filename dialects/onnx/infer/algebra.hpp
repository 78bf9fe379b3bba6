// The axes over which reductions and products sum.
#pragma once

#include <map>
#include <string>

#include "dialects/onnx/infer/call.hpp"

namespace regraft::onnx::infer {

/// For each axis, whether a Reduce operator reduces it. Nothing if that is unknown.
std::optional<std::vector<bool>> reduced_axes(const Call& call);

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
