// The operators that must be looked at again, earliest first.
#pragma once

#include <queue>
#include <utility>

#include <regraft/ir/graph.hpp>

namespace regraft::engine {

/// Looking at such an operator costs too much to be done once for each of its inputs or outputs.
inline bool is_wide(const ir::Operator& op) {
  constexpr std::uint32_t kMostPorts = 64;
  return op.input_count + op.output_count > kMostPorts;
}

/// The driver sweeps the graph once, in order. Only what lies behind the sweep ever needs to be queued. A wide
/// operator waits until the others are done, so that it is seen once for many changes.
class Worklist {
 public:
  struct Mark {
    enum class State : std::uint8_t { ahead, queued, settled };

    State state : 2 = State::ahead;
    bool stale : 1 = false;    ///< The type of an input has changed.
    bool watched : 1 = false;  ///< A rule that depends on its surroundings failed here.
    /// How many more readers down the change that queued it can be seen from.
    std::uint8_t reach = 0;
  };

  explicit Worklist(const ir::Graph& graph) : graph_(graph) {}

  /// Puts every operator ahead of the sweep. `depth` is that of the deepest pattern.
  void reset(int depth) {
    depth_ = static_cast<std::uint8_t>(std::min(depth, UINT8_MAX));
    marks_.reserve(2 * std::size_t{graph_.operator_limit()});
    if (!std::exchange(is_deferred_, false)) marks_.clear();
    marks_.resize(graph_.operator_limit());
  }

  /// Until the next `reset` nothing is queued, as a sweep will follow. It still learns whose types are stale.
  void defer() { is_deferred_ = true; }

  /// Something that a pattern could see has changed at this operator.
  void touch(ir::OperatorId id, bool retype = false) { touch(id, depth_, retype); }
  void touch(ir::OperatorId id, std::uint8_t reach, bool retype) {
    Mark& own = mark(id);
    own.stale |= retype;
    if (own.state == Mark::State::ahead) return;
    own.reach = std::max(own.reach, reach);
    if (own.state == Mark::State::queued) return;
    own.state = Mark::State::queued;
    is_wide(graph_[id]) ? wide_.push_back(id) : enqueue(id);
  }

  /// Queues the wide operators that wait, and returns whether there were any.
  bool recall_wide() {
    for (const ir::OperatorId id : wide_) enqueue(id);
    return !std::exchange(wide_, {}).empty();
  }

  /// For an operator that is new, or that has been moved behind the sweep.
  void add(ir::OperatorId id) {
    if (marks_.size() <= ir::index(id)) marks_.resize(graph_.operator_limit());
    if (is_deferred_) return;
    if (mark(id).state == Mark::State::ahead) mark(id).state = Mark::State::settled;
    touch(id, 0, false);
  }

  [[nodiscard]] bool empty() const { return queue_.empty(); }
  ir::OperatorId pop() {
    const ir::OperatorId id = queue_.top().second;
    queue_.pop();
    return id;
  }

  Mark& mark(ir::OperatorId id) { return marks_[ir::index(id)]; }

 private:
  using Item = std::pair<std::uint64_t, ir::OperatorId>;

  void enqueue(ir::OperatorId id) { queue_.emplace(std::uint64_t{graph_[id].rank} << 32U | sequence_++, id); }

  const ir::Graph& graph_;
  ir::LargeVector<Mark> marks_;
  std::priority_queue<Item, std::vector<Item>, std::greater<>> queue_;
  std::vector<ir::OperatorId> wide_;
  std::uint32_t sequence_ = 0;
  std::uint8_t depth_ = 0;
  bool is_deferred_ = false;
};

}  // namespace regraft::engine
