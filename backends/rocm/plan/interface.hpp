// What the caller has settled about a model's inputs and outputs.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "backends/rocm/plan/needs.hpp"
#include <regraft/backends/rocm/compile.hpp>
#include <regraft/ir/graph.hpp>

namespace regraft::rocm {

struct Interface {
  struct Variable {
    std::string name;
    Size symbol;
    bool is_leading = false;  ///< It is the first axis of an input, and so is likely to count a batch.
  };
  struct Link {
    std::size_t input = 0;
    std::size_t output = 0;
  };

  std::vector<Variable> variables;
  bool is_bounded = true;  ///< Whether every variable was given a range.
  Inputs fixed;            ///< The inputs that became constants.
  std::vector<Link> states;
  Needs needs;
};

/// Gives every input a rank and sizes, and infers the rest again. A dimension that has a range, or that no input among
/// `examples` has, stays variable. Each input that decides a shape, such as OneHot's depth, is replaced by its example
/// or its default. Throws if a size contradicts another, or a name is unknown.
Interface settle_interface(ir::Graph& graph, const Inputs& examples, const Ranges& ranges,
                           std::span<const StateNames> states);

/// Some sizes can be worked out only if the inputs are not empty: a Reshape to `2 n - 1` means another thing at `n =
/// 0`. Finds the first operator that is left with such a size, and raises the least value of its variables to 1, unless
/// they were given ranges. Returns whether that changed anything.
bool exclude_empty_inputs(ir::Graph& graph, const Ranges& ranges, Interface& interface);

}  // namespace regraft::rocm
