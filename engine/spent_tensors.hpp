// Frees the large tensors that rules made and that no operator holds any more.
#pragma once

#include <regraft/engine/rewrite.hpp>

namespace regraft::engine {

/// A chain of folds would otherwise keep every step in memory. The tensors that the graph came with are left alone, as
/// its owner may hold their ids.
class SpentTensors {
 public:
  explicit SpentTensors(ir::Graph& graph) : graph_(graph), first_(graph.tensors().limit()) {}

  /// Call it once all have heard of the change.
  void note(const Change& change) {
    if (graph_.tensors().limit() > first_) update(change);
  }

 private:
  void update(const Change& change);
  void release_if_unheld(std::uint32_t at);

  ir::Graph& graph_;
  std::uint32_t first_;
  std::vector<int> reference_counts_;  ///< By distance from `first_`.
};

}  // namespace regraft::engine
