// The built-in functions on lists and strings, and equality. Generated code uses the templates at each type, the
// interpreter at `Value`.
#pragma once

#include <bit>

#include <regraft/engine/match.hpp>

namespace regraft::engine::builtin {

template <class T>
bool equal(Match& m, const T& a, const T& b) {
  if constexpr (Sequence<T>) {
    const auto is_equal = [&](const auto& left, const auto& right) { return m.spend(1) && equal(m, left, right); };
    return std::ranges::equal(a, b, is_equal);
  } else if constexpr (std::is_same_v<T, Value>) {
    return a.elements().empty() ? a == b : equal(m, a.elements(), b.elements());
  } else if constexpr (Optional<T>) {
    return a && b ? equal(m, *a, *b) : !a && !b;
  } else {
    return a == b;
  }
}

template <class T>
bool differ(Match& m, const T& a, const T& b) {
  return !equal(m, a, b);
}

template <class T>
Int len(Match& /*m*/, List<T> list) {
  return std::ssize(list);
}

template <class T>
T at(Match& m, List<T> list, Int position) {
  const Int size = len(m, list);
  if (position < -size || position >= size) return m.fail<T>("there is no element {} in a list of {}", position, size);
  return list[position < 0 ? position + size : position];
}

template <class T>
bool contains(Match& m, List<T> list, const T& item) {
  return m.spend(list.size()) && std::ranges::any_of(list, [&](const T& element) { return equal(m, element, item); });
}

template <class T>
Int find(Match& m, List<T> list, const T& item) {
  if (!m.spend(list.size())) return 0;
  const auto found = std::ranges::find_if(list, [&](const T& element) { return equal(m, element, item); });
  return found != list.end() ? found - list.begin() : m.fail<Int>("`find` finds nothing");
}

template <class T>
List<T> flatten(Match& m, List<List<T>> lists) {
  std::size_t size = 0;
  for (const List<T> part : lists) size += part.size();
  const std::span<T> result = new_list<T>(m, size);
  if (result.size() < size) return {};
  auto next = result.begin();
  for (const List<T> part : lists) next = std::copy(part.begin(), part.end(), next);
  return result;
}

template <class T>
List<T> add(Match& m, List<T> a, List<T> b) {
  return flatten(m, list<List<T>>(m, {a, b}));
}

template <class T>
List<T> repeat(Match& m, const T& item, Int count) {
  const std::span<T> result = new_list<T>(m, std::max<Int>(count, 0));
  std::fill(result.begin(), result.end(), item);
  return result;
}

template <class T>
List<T> reverse(Match& m, List<T> list) {
  const std::span<T> result = new_list<T>(m, list.size());
  std::copy_n(list.rbegin(), result.size(), result.begin());
  return result;
}

template <class T>
List<T> slice(Match& m, List<T> list, Int begin, Int end) {
  const auto clamped = [size = len(m, list)](Int bound) {
    return std::clamp<Int>(bound < 0 ? bound + size : bound, 0, size);
  };
  return list.subspan(clamped(begin), std::max<Int>(clamped(end) - clamped(begin), 0));
}

template <class T>
List<T> pick(Match& m, List<T> list, List<Int> positions) {
  return map(m, positions, [&](Int position) { return at(m, list, position); });
}

List<Int> range(Match& m, Int begin, Int end);
inline List<Int> range(Match& m, Int end) { return range(m, 0, end); }
List<Int> sorted(Match& m, List<Int> list);
inline bool all(Match& m, List<bool> list) { return !contains(m, list, false); }
inline bool any(Match& m, List<bool> list) { return contains(m, list, true); }
inline Float max(Match& m, List<Float> list) {
  return list.empty() ? m.fail<Float>("an empty list has no `max`") : std::ranges::max(list);
}
Int sum(Match& m, List<Int> list);
Int product(Match& m, List<Int> list);
inline Dim product(Match& m, List<Dim> list) { return m.spend(list.size()) ? m.graph.shapes().product(list) : Dim(0); }

String add(Match& m, String a, String b);
inline Int len(Match& /*m*/, String text) { return std::ssize(text); }
inline bool contains(Match& /*m*/, String text, String part) { return text.find(part) != String::npos; }
inline bool starts_with(Match& /*m*/, String text, String start) { return text.starts_with(start); }
inline bool ends_with(Match& /*m*/, String text, String end) { return text.ends_with(end); }
bool fits_glob(Match& m, String text, String glob);

}  // namespace regraft::engine::builtin

namespace regraft::engine::pattern {

/// Appends in place. The list must have been made by this function alone, whose storage doubles as it fills.
template <class T>
List<T> push(Match& m, List<T> list, const T& item) {
  T* first = const_cast<T*>(list.data());  // NOLINT(*-const-cast): it came from the arena, just below
  if (list.empty() || std::has_single_bit(list.size())) {
    first = m.arena.make<T>(std::max<std::size_t>(2 * list.size(), 1)).data();
    std::copy(list.begin(), list.end(), first);
  }
  first[list.size()] = item;
  return {first, list.size() + 1};
}

/// The positions of the keys in ascending order, and of equal keys as they come.
List<Int> order_by(Match& m, List<Int> keys);
Int agree(Match& m, Int a, Int b);

}  // namespace regraft::engine::pattern
