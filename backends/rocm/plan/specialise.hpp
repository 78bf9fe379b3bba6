// Makes a graph's shapes static, from the inputs that the caller gives.
#pragma once

#include "backends/rocm/session.hpp"
#include "ir/error.hpp"
#include "ir/graph.hpp"

namespace regraft::rocm {

/// Its message names the command line's options. Another front can word its own.
class MissingSizes : public Error {
 public:
  MissingSizes(const std::string& message, std::set<std::string> dynamic)
      : Error(message), inputs(std::move(dynamic)) {}

  std::set<std::string> inputs;  ///< Those whose shapes are not settled.
};

/// Gives every input a static shape, and infers the rest again. Throws if a size is missing or contradicts another.
void fix_shapes(ir::Graph& graph, const Inputs& inputs);

/// Replaces by its given or default value each input that decides a shape, such as OneHot's depth, and returns those.
Inputs fix_structure(ir::Graph& graph, const Inputs& inputs);

}  // namespace regraft::rocm
