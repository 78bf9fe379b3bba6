// From a lowered graph to a program that lacks only its compiled code.
#pragma once

#include <map>
#include <set>
#include <string>

#include "backends/rocm/plan/problems.hpp"
#include "backends/rocm/plan/regimes.hpp"
#include <regraft/backends/rocm/program.hpp>
#include <regraft/ir/graph.hpp>

namespace regraft::rocm {

/// Throws one error that names every operator which has no kernel, with the reason.
void check_support(ir::Graph& graph);

struct Plan {
  /// The steps that one problem costs, wherever it occurs.
  struct Charge {
    std::set<std::size_t> steps;
    int count = 0;
    std::set<std::string> kernels;  ///< Those on tiles that compute it.
  };

  struct Source {
    std::string name;
    std::string text;
  };

  Program program;  ///< It lacks only its source and its code.
  std::vector<Source> kernels;
  std::map<Problem, Charge> charges;

  /// All the kernels, as one file.
  [[nodiscard]] std::string source() const;
};

Plan plan(ir::Graph& graph, const Interface& interface, std::span<const Regime> regimes, MethodChoices& choices);

}  // namespace regraft::rocm
