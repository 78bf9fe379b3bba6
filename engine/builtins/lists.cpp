#include <regraft/engine/builtins/lists.hpp>

#include <numeric>

#include <regraft/engine/builtins/numbers.hpp>

namespace regraft::engine {

List<Int> builtin::range(Match& m, Int begin, Int end) {
  const std::span<Int> result = new_list<Int>(m, end > begin ? subtract(m, end, begin) : 0);
  std::iota(result.begin(), result.end(), begin);
  return result;
}

List<Int> builtin::sorted(Match& m, List<Int> list) { return pick(m, list, pattern::order_by(m, list)); }

Int builtin::sum(Match& m, List<Int> list) {
  if (!m.spend(list.size())) return 0;
  return std::accumulate(list.begin(), list.end(), Int{0}, [&](Int a, Int b) { return add(m, a, b); });
}

Int builtin::product(Match& m, List<Int> list) {
  if (!m.spend(list.size())) return 0;
  return std::accumulate(list.begin(), list.end(), Int{1}, [&](Int a, Int b) { return multiply(m, a, b); });
}

List<Int> pattern::order_by(Match& m, List<Int> keys) {
  const std::span<Int> order = new_list<Int>(m, keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Int position) { return std::pair(keys[position], position); });
  return order;
}

Int pattern::agree(Match& m, Int a, Int b) {
  return a == b ? a : m.fail<Int>("one list has {} elements, and another {}", a, b);
}

}  // namespace regraft::engine
