// The functions that patterns compile to.
#pragma once

#include <regraft/engine/match.hpp>

namespace regraft::engine::pattern {

inline bool is(Match& m, OperatorId y, KindId op) { return present(y) && m.graph[y].kind == op; }
bool is_one_of(Match& m, OperatorId y, List<KindId> ops);
inline bool is_declared(Match& m, OperatorId y) {
  return present(y) && (m.graph[y].kind == KindId::constant || m.graph.kind_of(y).schema != nullptr);
}

/// The operator that computes a value.
OperatorId owner(Match& m, OperandId x);
/// The same, if the value is its one result.
OperatorId producer(Match& m, OperandId x);

inline OperandId input(Match& m, OperatorId y, Int position) { return m.graph.input(y, position); }
/// 0, and 1 as well if the operator commutes.
List<Int> orders(Match& m, OperatorId y);
inline OperandId commuted(Match& m, OperatorId y, Int position, Int order) {
  return input(m, y, order == 0 ? position : 1 - position);
}
OperandId named_input(Match& m, OperatorId y, String name);

/// `none` if it is absent, has no default, or is not of that `ir::AttributeType`.
Value attribute(Match& m, OperatorId y, String name, Int type);
/// Whether all that the pattern leaves out is absent or has its default. An open pattern accepts any attribute.
bool has_only(Match& m, OperatorId y, Int inputs, String named, bool open);
inline Rest rest(Match& /*m*/, OperatorId y, Int inputs, String named) {
  return {y, static_cast<std::uint32_t>(inputs), named};
}
bool same_rest(Match& m, const Rest& a, const Rest& b);

bool is_filled_with(Match& m, OperandId x, Int number);
bool is_filled_with(Match& m, OperandId x, Float number, bool roughly);
bool same_float(Match& m, Float a, Float b);

bool is_sole(Match& m, OperandId x, List<OperatorId> matched);
/// Whether these inputs alone broadcast to the operator's shape.
bool keeps_shape(Match& m, OperatorId y, List<OperandId> kept);

/// The other pure operators that compute the same, and that `y`'s readers can see.
List<OperatorId> duplicates(Match& m, OperatorId y);
/// The operators in the root's region that are at most `depth` steps after a value, in the graph's order.
List<OperatorId> readers(Match& m, OperandId x, Int depth, OperatorId root);
/// Siblings are tried once, not once for each of them.
bool is_new_group(Match& m, OperatorId y, OperandId shared);
bool close_group(Match& m, List<OperatorId> members, OperandId shared);

/// The answer of the library's query of that number.
Value ask(Match& m, Int fact, OperandId x);
inline OperandId subject(Match& m) { return m.subject; }
template <class T>
bool answer(Match& m, const T& value) {
  m.answer = pack(m, value);
  return true;
}

// Each of these changes the region in which operators are built, and returns the one that it was.
Int step_out(Match& m);
Int step_to(Match& m, OperandId x);
/// Into a new subgraph.
Int step_in(Match& m);
/// The same, where that takes over the inputs and the operators of one of the root's.
Int step_in(Match& m, OperatorId taken);

template <class T>
T step_back(Match& m, Int region, const T& result) {
  m.region = static_cast<ir::RegionId>(region);
  return result;
}
OperandId add_argument(Match& m, OperandId like, String name);
OperatorId end_subgraph(Match& m, List<OperandId> results);

/// What a placement already has of `x` in its second form, or `none`.
OperandId second_form(Match& m, OperandId x);
OperandId note_conversion(Match& m, OperandId x, OperandId result, bool is_into);
bool offer(Match& m, bool is_binding);

bool replace(Match& m, OperatorId y, List<OperandId> results, bool prove_shape);
inline bool replace(Match& m, OperatorId y, OperandId result, bool prove_shape) {
  return replace(m, y, List<OperandId>(&result, 1), prove_shape);
}
bool replace(Match& m, OperatorId y, OperatorId other, bool prove_shape);
bool replace(Match& m, List<OperatorId> ys, List<OperandId> results, bool prove_shape);

}  // namespace regraft::engine::pattern
