// The values of the rule language: as C++ types for generated code, and as one dynamic type for the interpreter.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <variant>

#include <regraft/ir/shapes.hpp>

namespace regraft::engine {

using Int = std::int64_t;
using Float = double;
using String = std::string_view;
using DType = ir::ElementType;
using ir::Dim;
using ir::KindId;
using ir::OperandId;
using ir::OperatorId;
using ir::TensorId;
using Nothing = std::monostate;

/// Lists and strings own nothing. They point into the graph's tables, or into an arena that lasts for one match.
template <class T>
using List = std::span<const T>;
template <class T>
using Maybe = std::optional<T>;

/// What `..rest` binds: the attributes of an operator that its pattern did not name.
struct Rest {
  OperatorId source = OperatorId::none;
  std::uint32_t inputs = 0;  ///< How many the pattern gave by position.
  String named;              ///< Separated by spaces.

  [[nodiscard]] bool names(String attribute) const;
  friend bool operator==(const Rest&, const Rest&) = default;
};

class Value;

struct ValueList {
  const Value* first = nullptr;
  std::size_t size = 0;
};

/// `none` is always the empty state, never an id that names nothing.
class Value : public std::variant<Nothing, bool, Int, Float, String, DType, Dim, OperandId, OperatorId, KindId,
                                  TensorId, Rest, ValueList> {
 public:
  using variant::variant;

  [[nodiscard]] bool is_none() const { return index() == 0; }
  template <class T>
  [[nodiscard]] const T* as() const {
    return std::get_if<T>(this);
  }
  /// Empty unless it is a list.
  [[nodiscard]] List<Value> elements() const {
    const auto* list = as<ValueList>();
    return list != nullptr ? List<Value>(list->first, list->size) : List<Value>{};
  }
};

bool operator==(ValueList left, ValueList right);

template <class T>
concept Id = std::is_enum_v<T> && requires { T::none; };

/// `none`, and what an undefined expression yields on the way to failing its step.
template <class T>
constexpr T nothing() {
  if constexpr (Id<T>) {
    return T::none;
  } else {
    return T{};
  }
}

template <Id T>
bool present(T id) {
  return id != T::none;
}

template <class T>
bool present(const Maybe<T>& value) {
  return value.has_value();
}

}  // namespace regraft::engine
