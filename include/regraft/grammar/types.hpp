// The static types of the expression language.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace regraft::grammar {

enum class Base : std::uint8_t {
  error,    ///< Of an expression already reported. It fits anywhere, so one mistake gives one message.
  none,     ///< Of `none`, and of the elements of `[]`.
  generic,  ///< `T` in the signature of a built-in function.
  any,      ///< The result of a built-in function whose caller knows its type.
  // clang-format off
  boolean, integer, real, string, dtype, dim, value, op, kind, tensor, rest, graph,
  // clang-format on
};

struct Type {
  Base base = Base::error;
  std::uint8_t depth = 0;  ///< How many lists surround the base.
  bool optional = false;   ///< Never set on a value or an operator, which may always be `none`.

  [[nodiscard]] constexpr bool is_list() const { return depth > 0; }
  [[nodiscard]] constexpr bool is_error() const { return base == Base::error; }
  [[nodiscard]] constexpr bool is_node() const { return depth == 0 && (base == Base::value || base == Base::op); }
  [[nodiscard]] constexpr bool is_nullable() const { return optional || is_node(); }
  [[nodiscard]] constexpr Type list() const { return {base, static_cast<std::uint8_t>(depth + 1)}; }
  [[nodiscard]] constexpr Type element() const { return {base, static_cast<std::uint8_t>(depth > 0 ? depth - 1 : 0)}; }
  [[nodiscard]] constexpr Type required() const { return {base, depth}; }
  [[nodiscard]] constexpr Type nullable() const { return {base, depth, !is_node()}; }

  friend bool operator==(Type, Type) = default;
};

inline constexpr Type kError{};
inline constexpr Type kNone{Base::none};
inline constexpr Type kBool{Base::boolean};
inline constexpr Type kInt{Base::integer};
inline constexpr Type kFloat{Base::real};
inline constexpr Type kString{Base::string};
inline constexpr Type kDtype{Base::dtype};
inline constexpr Type kDim{Base::dim};
inline constexpr Type kValue{Base::value};
inline constexpr Type kOperator{Base::op};
inline constexpr Type kKind{Base::kind};
inline constexpr Type kTensor{Base::tensor};
inline constexpr Type kRest{Base::rest};
inline constexpr Type kGraph{Base::graph};  ///< At run time, the operator that reads the subgraph's results.

/// As rules spell it.
std::string to_string(Type type);
std::optional<Type> type_named(std::string_view name);

/// How far an implicit conversion strays, for choosing among overloads. Nothing if there is none.
std::optional<int> conversion_cost(Type from, Type to);
/// The type that both convert to most cheaply.
std::optional<Type> common_type(Type left, Type right);

}  // namespace regraft::grammar
