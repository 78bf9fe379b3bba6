// The built-in functions on values, constants and operators. grammar/prelude.rules documents them.
#pragma once

#include <regraft/engine/match.hpp>

namespace regraft::engine::builtin {

DType dtype(Match& m, OperandId x);
bool has_dtype(Match& m, OperandId x);
Int rank(Match& m, OperandId x);
bool has_rank(Match& m, OperandId x);
List<Dim> shape(Match& m, OperandId x);
bool same_shape(Match& m, OperandId a, OperandId b);
List<Dim> contents(Match& m, OperandId x);
bool has_contents(Match& m, OperandId x);
inline bool is_constant(Match& m, OperandId x) {
  return present(x) && m.graph[m.graph.producer(x)].kind == KindId::constant;
}
Int uses(Match& m, OperandId x);
OperatorId producer(Match& m, OperandId x);
Int output_index(Match& m, OperandId x);
List<OperatorId> readers(Match& m, OperandId x);
OperandId input_with(Match& m, Dim size);
OperandId input_named(Match& m, String name);
OperandId stored_transpose(Match& m, OperandId x);
OperandId earlier_equal(Match& m, OperandId x);

String name(Match& m, OperandId x);
String name(Match& m, OperatorId y);
String metadata(Match& m, OperatorId y, String key);
bool is_input(Match& m, OperandId x);
bool is_output(Match& m, OperandId x);
OperandId new_input(Match& m, OperandId x, OperandId like);
OperandId new_output(Match& m, OperandId x);

TensorId tensor(Match& m, OperandId x);
DType dtype(Match& m, TensorId x);
Int size(Match& m, TensorId x);
Int to_int(Match& m, TensorId x);
Float to_float(Match& m, TensorId x);
List<Int> ints(Match& m, TensorId x);
List<Float> floats(Match& m, TensorId x);
bool all_finite(Match& m, TensorId x);
List<Float> row_maxima(Match& m, TensorId x);
TensorId packed(Match& m, TensorId x);
TensorId hadamard(Match& m, TensorId x, Int axis, Int block);
TensorId block_scales(Match& m, TensorId x, Int block, DType type);
TensorId quantised(Match& m, TensorId x, TensorId scales, DType type);
TensorId tensor(Match& m, DType type, List<Int> shape, List<Int> elements);
TensorId tensor(Match& m, DType type, List<Int> shape, List<Float> elements);
OperandId constant(Match& m, TensorId x);
Float largest_magnitude(Match& m, TensorId x);
OperandId precomputed(Match& m, OperandId x);

KindId kind(Match& m, OperatorId y);
List<OperandId> inputs(Match& m, OperatorId y);
List<OperandId> outputs(Match& m, OperatorId y);
OperandId result(Match& m, OperatorId y);
OperatorId parent(Match& m, OperatorId y);
bool is_pure(Match& m, OperatorId y);
bool uses_fp8(Match& m, OperatorId y);
bool is_legal(Match& m, OperatorId y);
bool is_lacking(Match& m, OperatorId y);
bool has_trait(Match& m, KindId op, String trait);
Int opset(Match& m, KindId op);
bool is_foldable(Match& m, OperatorId y);
List<OperandId> folded(Match& m, OperatorId y);
List<OperandId> expanded(Match& m, OperatorId y);
bool computes_the_same(Match& m, OperatorId a, OperatorId b);

// A subgraph is known by the operator that reads its results.
List<OperandId> branch(Match& m, OperatorId y, String name);
OperatorId subgraph(Match& m, OperatorId y);
List<OperandId> arguments(Match& m, OperatorId graph);
List<OperandId> results(Match& m, OperatorId graph);
bool is_invariant(Match& m, OperatorId y);

/// Whether the operator would compute the same without its outputs from `count` on, and nothing reads those.
bool can_drop_outputs(Match& m, OperatorId y, std::size_t count);
/// Whether all elements have the same bits. False for an empty tensor, and one that is not of real numbers.
bool is_uniform(const ir::Tensor& tensor);

}  // namespace regraft::engine::builtin
