// The built-in functions on numbers, dimensions and element types. grammar/prelude.rules documents them.
#pragma once

#include <cmath>

#include <regraft/engine/match.hpp>

namespace regraft::engine::builtin {

Int add(Match& m, Int a, Int b);
Int subtract(Match& m, Int a, Int b);
Int multiply(Match& m, Int a, Int b);
Int divide(Match& m, Int a, Int b);
Int remainder(Match& m, Int a, Int b);
inline Int negate(Match& m, Int a) { return subtract(m, Int{0}, a); }
inline Int abs(Match& m, Int x) { return x < 0 ? negate(m, x) : x; }

inline Float add(Match& /*m*/, Float a, Float b) { return a + b; }
inline Float subtract(Match& /*m*/, Float a, Float b) { return a - b; }
inline Float multiply(Match& /*m*/, Float a, Float b) { return a * b; }
inline Float divide(Match& /*m*/, Float a, Float b) { return a / b; }
inline Float negate(Match& /*m*/, Float a) { return -a; }
inline Float abs(Match& /*m*/, Float x) { return std::abs(x); }
inline Float sqrt(Match& /*m*/, Float x) { return std::sqrt(x); }
bool near(Match& m, Float a, Float b);
/// Whether two numbers of that type are at most a few units in the last place apart.
bool is_near(Float a, Float b, DType type);

inline Dim add(Match& m, Dim a, Dim b) { return m.graph.shapes().add(a, b); }
inline Dim subtract(Match& m, Dim a, Dim b) { return m.graph.shapes().subtract(a, b); }
inline Dim multiply(Match& m, Dim a, Dim b) { return m.graph.shapes().multiply(a, b); }
Dim divide(Match& m, Dim a, Dim b);
inline bool differ(Match& m, Dim a, Dim b) { return m.graph.shapes().proved_different(a, b); }
bool differ(Match& m, List<Dim> a, List<Dim> b);
inline bool is_static(Match& /*m*/, Dim size) { return size.is_static(); }
inline bool named_alike(Match& m, Dim a, Dim b) { return m.graph.shapes().named_alike(a, b); }
inline bool less(Match& m, Dim a, Dim b) { return m.graph.shapes().proved_less(a, b); }
inline bool at_most(Match& m, Dim a, Dim b) { return m.graph.shapes().proved_at_most(a, b); }

template <class T>
concept Number = std::is_same_v<T, Int> || std::is_same_v<T, Float>;

template <Number T>
bool less(Match& /*m*/, T a, T b) {
  return a < b;
}
template <Number T>
bool at_most(Match& /*m*/, T a, T b) {
  return a <= b;
}
template <Number T>
T min(Match& /*m*/, T a, T b) {
  return std::min(a, b);
}
template <Number T>
T max(Match& /*m*/, T a, T b) {
  return std::max(a, b);
}

inline bool invert(Match& /*m*/, bool a) { return !a; }
inline Int to_int(Match& /*m*/, bool x) { return x ? 1 : 0; }
Int to_int(Match& m, Dim x);
Int to_int(Match& m, Float x);
inline Float to_float(Match& /*m*/, Int x) { return static_cast<Float>(x); }
inline Dim dim(Match& /*m*/, Int x) { return x; }
Int normalized(Match& m, Int axis, Int rank);
List<Int> normalized(Match& m, List<Int> axes, Int rank);

inline bool is_float(Match& /*m*/, DType type) { return ir::is_float(type); }
inline bool is_integer(Match& /*m*/, DType type) { return ir::is_integer(type); }
inline bool is_fp8(Match& /*m*/, DType type) { return ir::is_fp8(type); }
inline Int precision(Match& /*m*/, DType type) { return ir::info(type).precision; }
inline Int bits(Match& /*m*/, DType type) { return ir::info(type).bits; }
inline Float lowest(Match& /*m*/, DType type) { return ir::info(type).lowest; }
inline Float largest(Match& /*m*/, DType type) { return ir::info(type).largest; }
inline bool holds_every_value(Match& /*m*/, DType target, DType source) {
  return ir::holds_every_value(target, source);
}

}  // namespace regraft::engine::builtin
