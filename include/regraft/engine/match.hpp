// The state of one attempt to match a rule, which every built-in function receives.
#pragma once

#include <fmt/base.h>

#include <functional>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include <regraft/engine/value.hpp>
#include <regraft/grammar/catalog.hpp>
#include <regraft/ir/graph.hpp>

namespace regraft::engine {

class Facts;
class Match;
class Transaction;
struct RuleUnit;

/// A function that the host supplies for an `extern fn`. Make one with `external`.
struct External {
  std::vector<grammar::Type> parameters;
  grammar::Type result;
  std::function<Value(Match&, List<Value>)> call;
};

/// An operator that the graph's version lacks gets a kind of its own, which nothing has and nothing can build.
KindId kind_named(ir::Graph& graph, const ir::Dialect& dialect, std::string_view name);

/// Ties the names in one library to one graph.
struct Linkage {
  explicit Linkage(const RuleUnit& linked);

  KindId kind(ir::Graph& graph, std::uint32_t index) {
    return present(kinds[index]) ? kinds[index] : resolve(graph, index);
  }

  const RuleUnit& unit;
  const grammar::Catalog& catalog;
  std::vector<KindId> kinds;
  std::vector<const External*> externals;

 private:
  KindId resolve(ir::Graph& graph, std::uint32_t index);
};

/// A rule as one run of the engine uses it.
struct ActiveRule {
  const grammar::RuleEntry* entry = nullptr;
  Linkage* linkage = nullptr;
  std::vector<Value> parameters;  ///< `none` where the default holds.
};

/// Undefined expressions do not throw, since most attempts fail and must be cheap. They call `fail`, and the step
/// that holds them asks `failed`.
class Match {
 public:
  /// What one attempt may cost. A step is about one element of a list.
  static constexpr std::int64_t kMostSteps = std::int64_t{1} << 24U;
  static constexpr std::size_t kStepsForAChoice = 16;

  explicit Match(ir::Graph& searched) : graph(searched) {}

  ir::Graph& graph;
  ir::Arena arena;
  const ActiveRule* rule = nullptr;
  Transaction* transaction = nullptr;                   ///< Null outside a run of the engine.
  ir::RegionId region = ir::RegionId::root;             ///< Where new operators go.
  bool builds_verbatim = false;                         ///< No folding and no check of types, as a test's graphs need.
  int missed_opset = 0;                                 ///< Set when an operator cannot be built before that opset.
  std::optional<std::string> reason;                    ///< If set, the first failure describes itself here.
  std::vector<std::pair<OperandId, OperandId>> folded;  ///< The results of staged operators, and their constants.
  Facts* facts = nullptr;  ///< Where answers are remembered. Null outside a run of the engine.

  // Of a query.
  OperandId subject = OperandId::none;  ///< What a fact is about.
  Value answer;
  bool is_fact = false;  ///< What it looks at is then reported to `facts`.
  /// Staged values, each with the live one whose readers it would get.
  std::vector<std::pair<OperandId, OperandId>> successors;

  template <class T = bool, class... Arguments>
  T fail(fmt::format_string<const Arguments&...> why, const Arguments&... arguments) {
    if (reason) [[unlikely]]
      describe(why.get(), fmt::make_format_args(arguments...));
    failing_ = true;
    return nothing<T>();
  }
  /// For a reason that takes work to put into words.
  template <class T = bool, std::invocable Why>
  T fail(const Why& why) {
    return reason ? fail<T>("{}", why()) : fail<T>("");
  }

  [[nodiscard]] bool is_failing() const { return failing_; }
  /// Whether anything was undefined since the last call.
  bool failed() { return std::exchange(failing_, is_exhausted()); }
  bool holds(bool condition) { return !failed() && condition; }
  template <class T>
  List<T> defined(List<T> list) {
    spend(kStepsForAChoice + list.size());
    return failed() ? List<T>{} : list;
  }

  /// Starts an attempt. The lists of the last one are gone.
  void restart() {
    arena.clear();
    steps_left_ = kMostSteps;
    failing_ = false;
  }
  /// Once this has returned false, everything is undefined until `restart`.
  bool spend(std::size_t steps) { return (steps_left_ -= static_cast<std::int64_t>(steps)) >= 0 || give_up(); }
  /// The interpreter's values are large, and count for several steps so that memory is bounded alike.
  template <class T>
  bool spend_on(std::size_t elements) {
    return spend(elements * ((sizeof(T) + 15) / 16));
  }
  /// For reading or making all its elements. However large it is, an attempt may do that many times.
  void spend_on(const ir::Tensor& tensor) { spend(std::min(tensor.size() / 4, kMostSteps / 64)); }
  [[nodiscard]] bool is_exhausted() const { return steps_left_ < 0; }

  /// Applies the replacements asked for so far, or else leaves the graph as it was.
  bool commit(bool wanted);

  KindId kind(std::uint32_t index) { return rule->linkage->kind(graph, index); }
  [[nodiscard]] const Value& parameter(std::size_t index) const { return rule->parameters[index]; }
  Value call_external(std::uint32_t index, List<Value> arguments);
  Value call_external(std::uint32_t index, std::initializer_list<Value> arguments) {
    return call_external(index, List<Value>(arguments));
  }

  /// An operator's result, or the constant that it was folded to.
  [[nodiscard]] OperandId output(OperatorId op, std::uint32_t position) const;
  /// For reasons: ``Add `node_3` ``, or the name of an input.
  [[nodiscard]] std::string describe(OperandId value) const;

 private:
  void describe(fmt::string_view format, fmt::format_args arguments);
  bool give_up();

  bool failing_ = false;
  std::int64_t steps_left_ = kMostSteps;
};

/// Lengths that rules compute are bounded, so that a strange model cannot make a guard exhaust the memory.
inline constexpr std::size_t kMostListElements = std::size_t{1} << 22U;
/// The longest chain of operators in a replacement or a test, which are walked by recursion.
inline constexpr int kDeepestBuilt = 1000;

template <class T>
std::span<T> new_list(Match& m, std::size_t size) {
  if (size > kMostListElements) return m.fail<std::span<T>>("a list may have at most {} elements", kMostListElements);
  return m.spend_on<T>(size) ? m.arena.make<T>(size) : std::span<T>{};
}

template <class T>
List<T> list(Match& m, std::initializer_list<T> elements) {
  m.spend_on<T>(elements.size());
  return m.arena.copy(List<T>(elements));
}

template <class Source, class Function>
auto map(Match& m, const Source& source, const Function& function) {
  using T = decltype(function(*source.begin()));
  const std::span<T> result = new_list<T>(m, source.size());
  auto next = source.begin();
  for (T& element : result) {
    if (m.is_exhausted()) return List<T>{};
    element = function(*next++);
  }
  return List<T>(result);
}

template <class T, class Test>
List<T> filter(Match& m, List<T> source, const Test& test) {
  const std::span<T> result = m.arena.make<T>(source.size());
  const auto keeps = [&](const T& element) { return m.spend_on<T>(1) && test(element); };
  return result.first(std::copy_if(source.begin(), source.end(), result.begin(), keeps) - result.begin());
}

template <class T>
T unwrap(Match& m, const Maybe<T>& value) {
  return value ? *value : m.fail<T>("an optional attribute is absent");
}

template <class T>
concept Sequence = std::ranges::sized_range<T> && !std::is_convertible_v<T, String>;
template <class T>
concept Optional = std::is_same_v<T, Maybe<typename T::value_type>>;

template <class T>
Value pack(Match& m, const T& value) {
  if constexpr (std::is_same_v<T, List<Value>>) {
    return ValueList{value.data(), value.size()};
  } else if constexpr (Sequence<T>) {
    return pack(m, map(m, value, [&](const auto& element) { return pack(m, element); }));
  } else if constexpr (Optional<T>) {
    return value ? pack(m, *value) : Value{};
  } else if constexpr (Id<T>) {
    return present(value) ? Value{value} : Value{};
  } else if constexpr (std::is_same_v<T, std::string>) {
    return m.arena.copy(String(value));
  } else {
    return value;
  }
}

template <class T>
T unpack(Match& m, const Value& value) {
  if constexpr (std::is_same_v<T, Value>) {
    return value;
  } else if constexpr (std::is_same_v<T, List<Value>>) {
    return value.elements();
  } else if constexpr (Sequence<T>) {
    return map(m, value.elements(), [&](const Value& element) { return unpack<typename T::value_type>(m, element); });
  } else if constexpr (Optional<T>) {
    return value.is_none() ? T{} : T{unpack<typename T::value_type>(m, value)};
  } else {
    const T* held = value.as<T>();
    return held != nullptr ? *held : nothing<T>();
  }
}

}  // namespace regraft::engine
