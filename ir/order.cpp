// Restores a topological order, in linear time and without recursion.
#include <numeric>

#include <regraft/ir/graph.hpp>
#include <regraft/support/error.hpp>

namespace regraft::ir {
namespace {

/// A counting sort, which leaves operators of one rank in the order of their ids.
LargeVector<OperatorId> live_by_rank(const LargeVector<Operator>& operators, std::uint32_t rank_limit) {
  LargeVector<std::uint32_t> starts(rank_limit + 1);
  for (const Operator& op : operators) {
    if (op.state == Operator::State::live) ++starts[op.rank + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  LargeVector<OperatorId> result(starts.back());
  for (std::uint32_t id = 0; id < operators.size(); ++id) {
    if (operators[id].state == Operator::State::live) result[starts[operators[id].rank]++] = OperatorId{id};
  }
  return result;
}

}  // namespace

std::span<const OperatorId> Graph::sorted() {
  if (order_is_current_) return order_;

  enum class Mark : std::uint8_t { unseen, open, placed };
  LargeVector<Mark> marks(operators_.size());
  std::vector<OperatorId> stack;
  order_.clear();
  for (const OperatorId start : live_by_rank(operators_, next_rank_)) {
    stack.push_back(start);
    while (!stack.empty()) {
      const OperatorId id = stack.back();
      const std::size_t height = stack.size();
      if (marks[index(id)] == Mark::unseen) {
        marks[index(id)] = Mark::open;
        for_each_dependency(id, [&](OperatorId needed) {
          if (marks[index(needed)] == Mark::open) throw Error("the graph has a cycle through {}", describe(needed));
          if (marks[index(needed)] == Mark::unseen) stack.push_back(needed);
        });
        std::reverse(stack.begin() + static_cast<std::ptrdiff_t>(height), stack.end());
        if (stack.size() > height) continue;
      }
      stack.pop_back();
      if (marks[index(id)] == Mark::open) {
        marks[index(id)] = Mark::placed;
        operators_[index(id)].rank = order_.size();
        order_.push_back(id);
      }
    }
  }
  next_rank_ = order_.size();
  order_is_current_ = true;
  return order_;
}

}  // namespace regraft::ir
