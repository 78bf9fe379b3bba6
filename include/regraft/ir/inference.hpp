// Derives the types of values from the graph's inputs.
#pragma once

#include <regraft/ir/graph.hpp>

namespace regraft::ir {

/// The type of a constant.
Type type_of(Shapes& shapes, const Tensor& tensor);

struct Inferred {
  bool valid = true;     ///< False if the inputs and attributes are proved not to fit the operator.
  bool changed = false;  ///< Whether a result's type differs from what it was.
};

/// Sets the types of one operator's results: by its traits and type variables, and then by its schema's own `infer`.
/// The results of an unknown operator keep the types that they were given.
Inferred infer(Graph& graph, OperatorId id);

/// The same, for every operator in order.
void infer_types(Graph& graph);

/// What a known operator's traits and type variables say of its results, if its inputs had the given types, whose
/// shapes belong to `shapes`. False if those conflict.
bool infer_by_declaration(const Graph& graph, OperatorId id, Shapes& shapes, std::span<const Type> inputs,
                          std::span<Type> results);

/// Whether the schema allows the element types of the operator's inputs and results. Unknown ones pass.
bool accepts_types(const Graph& graph, OperatorId id);

/// Whether each attribute has one of the values that the schema lists for it, and its `valid if` clauses hold.
bool meets_conditions(const Graph& graph, OperatorId id);

}  // namespace regraft::ir
