#include <regraft/grammar/types.hpp>

#include <algorithm>
#include <array>

namespace regraft::grammar {
namespace {

constexpr auto kNames =
    std::to_array<std::string_view>({"?", "none", "T", "any", "bool", "int", "float", "string", "dtype", "dim", "value",
                                     "operator", "kind", "tensor", "attributes", "graph"});

struct Coercion {
  Base from;
  Base to;
  int cost;
};

// Those that can be undefined cost more than any two that cannot.
constexpr auto kConversions = std::to_array<Coercion>({
    {Base::integer, Base::real, 1},
    {Base::integer, Base::dim, 1},
    {Base::op, Base::value, 1},
    {Base::value, Base::tensor, 3},
    {Base::op, Base::tensor, 4},
    {Base::dim, Base::integer, 4},
    {Base::dim, Base::real, 5},
});

std::optional<int> plus(std::optional<int> cost, int more) { return cost ? std::optional(*cost + more) : cost; }

}  // namespace

std::string to_string(Type type) {
  const std::string_view base =
      type.base == Base::none && type.is_list() ? "" : kNames.at(static_cast<std::size_t>(type.base));
  return std::string(type.depth, '[').append(base).append(type.depth, ']').append(type.optional ? "?" : "");
}

std::optional<Type> type_named(std::string_view name) {
  if (name == "ops") return kKind.list();
  const auto* found = std::find(kNames.begin() + static_cast<int>(Base::boolean), kNames.end(), name);
  if (found == kNames.end()) return std::nullopt;
  return Type{static_cast<Base>(found - kNames.begin())};
}

std::optional<int> conversion_cost(Type from, Type to) {
  if (from == to || from.is_error() || to.is_error()) return 0;
  if (from == kNone) return to.is_nullable() ? std::optional(1) : std::nullopt;
  if (from.optional) return to.optional ? std::nullopt : plus(conversion_cost(from.required(), to), 3);
  if (to.optional) return plus(conversion_cost(from, to.required()), 1);
  if (from.is_list() && to.is_list())
    return from.element() == kNone ? 1 : conversion_cost(from.element(), to.element());
  if (from.is_list() || to.is_list()) return std::nullopt;
  const auto* found = std::ranges::find_if(
      kConversions, [&](const Coercion& entry) { return entry.from == from.base && entry.to == to.base; });
  return found == kConversions.end() ? std::nullopt : std::optional(found->cost);
}

std::optional<Type> common_type(Type left, Type right) {
  if (left.is_error() || right.is_error()) return kError;
  if (left != right && (left == kNone || right == kNone)) return (left == kNone ? right : left).nullable();
  const std::optional<int> rightward = conversion_cost(left, right);
  const std::optional<int> leftward = conversion_cost(right, left);
  if (rightward && (!leftward || *rightward <= *leftward)) return right;
  return leftward ? std::optional(left) : std::nullopt;
}

}  // namespace regraft::grammar
