// Describes the products and attentions of a graph as problems, and remembers the method for each.
#pragma once

#include <map>

#include "backends/rocm/operators/definition.hpp"
#include "backends/rocm/plan/formula_table.hpp"
#include "backends/rocm/tiles/methods.hpp"

namespace regraft::rocm {

enum class BlasUse : std::uint8_t { never, where_faster, wherever_possible };

struct MethodChoices {
  Architecture architecture;
  BlasUse blas = BlasUse::never;
  std::map<Problem, Method> methods;

  /// Those that are allowed, the fastest first.
  [[nodiscard]] std::vector<Estimate> candidates(const Problem& problem) const;
  /// A problem that has no method yet gets its first candidate.
  const Method& method_for(const Problem& problem);
  /// Changes to the fastest method that needs clearly fewer registers, or else to the one that needs the fewest. False
  /// if it has that already.
  bool save_registers(const Problem& problem);
};

/// The uses that need its elements, as that of a Shape does not.
int count_readers(const ir::Graph& graph, ir::OperandId value);

/// Nothing if the product is too slight for anything but a loop in each thread.
std::optional<Problem> product_problem(ir::Graph& graph, const Operation& operation, FirstReader reader,
                                       const Typical& typical);

/// The product from which an attention's scores follow element by element, if its kernel can compute that too.
ir::OperandId find_scores(ir::Graph& graph, const Operation& attention);
Problem attention_problem(ir::Graph& graph, const Operation& attention, ir::OperandId scores, const Typical& typical);

}  // namespace regraft::rocm
