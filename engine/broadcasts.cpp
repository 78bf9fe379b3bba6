#include "engine/broadcasts.hpp"

#include <unordered_map>

#include <regraft/engine/builtins/patterns.hpp>

namespace regraft::engine {
namespace {

class BroadcastWalk {
 public:
  BroadcastWalk(Match& match, std::span<const OperatorId> reused) : m_(match) {
    for (const OperatorId id : reused) is_kept_.emplace(id, true);
  }

  /// Whether the result still depends on something that the operator reads.
  bool visit(OperatorId id, int depth, bool is_root = false) {
    const auto known = is_kept_.find(id);
    if (known != is_kept_.end() && !is_root) return known->second;
    if (depth < 0) return false;
    std::vector<OperandId> kept;
    const std::span<const OperandId> inputs = m_.graph.inputs(id);
    for (const OperandId input : inputs) {
      if (present(input) && visit(m_.graph.producer(input), depth - 1)) kept.push_back(input);
    }
    if (!is_root && !kept.empty() && kept.size() < inputs.size()) pattern::keeps_shape(m_, id, kept);
    return is_kept_[id] = !kept.empty();
  }

 private:
  Match& m_;
  std::unordered_map<OperatorId, bool> is_kept_;
};

}  // namespace

bool keeps_broadcasts(Match& m, OperatorId root, int depth, std::span<const OperatorId> reused) {
  BroadcastWalk(m, reused).visit(root, std::min(depth, kDeepestBuilt), true);
  return !m.is_failing();
}

}  // namespace regraft::engine
