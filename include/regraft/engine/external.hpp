// Turns a C++ function into one that rules can call.
#pragma once

#include <regraft/engine/match.hpp>

namespace regraft::engine {

/// The type of the rule language that a C++ type stands for.
template <class T>
constexpr grammar::Type language_type() {
  if constexpr (Sequence<T>) {
    return language_type<typename T::value_type>().list();
  } else if constexpr (Optional<T>) {
    return language_type<typename T::value_type>().nullable();
  } else {
    // `Value` lists its alternatives in the order of `Base`.
    const Value sample{std::conditional_t<std::is_same_v<T, std::string>, String, T>{}};
    return {static_cast<grammar::Base>(ir::index(grammar::Base::boolean) + sample.index() - 1)};
  }
}

template <class Result, class... Parameters>
External external(std::function<Result(const ir::Graph&, Parameters...)> function) {
  const auto call = [function = std::move(function)](Match& m, List<Value> arguments) {
    return [&]<std::size_t... kAt>(std::index_sequence<kAt...>) {
      return pack(m, function(m.graph, unpack<std::decay_t<Parameters>>(m, arguments[kAt])...));
    }(std::index_sequence_for<Parameters...>{});
  };
  return {{language_type<std::decay_t<Parameters>>()...}, language_type<Result>(), call};
}

/// The function takes the graph, and then the types of value.hpp. It may also return a `std::string` or a vector.
///
///     // extern fn is_cheap(y: operator, limit: int) -> bool;
///     options.externals["is_cheap"] = external([](const ir::Graph& graph, OperatorId y, Int limit) { … });
template <class Function>
External external(Function function) {
  return external(std::function(std::move(function)));
}

}  // namespace regraft::engine
