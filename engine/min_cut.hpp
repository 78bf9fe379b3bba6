// The minimum cut of a directed graph.
#pragma once

#include <cstdint>
#include <vector>

namespace regraft::engine {

class MinCut {
 public:
  using Node = std::uint32_t;
  using Cost = std::int64_t;

  static constexpr Node kSource = UINT32_MAX;
  static constexpr Node kSink = UINT32_MAX - 1;
  static constexpr Cost kInfinite = Cost{1} << 61U;

  explicit MinCut(std::size_t nodes) : excess_(nodes) {}

  Node add_node() {
    excess_.push_back(0);
    return excess_.size() - 1;
  }
  /// It costs that much if `from` ends up on the side of the source and `to` on that of the sink. Only an edge between
  /// two nodes may be infinite.
  void add_edge(Node from, Node to, Cost cost);

  /// For each node, whether it is on the side of the sink. Of all the cheapest cuts, this one has the fewest there.
  std::vector<bool> solve();

 private:
  struct Edge {
    Node from;
    Node to;
    Cost cost;
  };

  struct Arc {
    Node to;
    std::uint32_t reverse;
    Cost room;
  };

  void lay_out_arcs();
  void measure_heights();
  /// Returns how many arcs it looked at to lift the node.
  std::size_t discharge(Node node, std::vector<Node>& activated);

  std::vector<Edge> edges_;
  std::vector<Cost> excess_;  ///< Below 0, what the node can still pass to the sink.
  std::vector<std::uint32_t> first_arc_;
  std::vector<std::uint32_t> next_arc_;
  std::vector<Arc> arcs_;
  std::vector<std::uint32_t>
      heights_;  ///< At most the distance to the sink, and the number of nodes if there is no way.
};

}  // namespace regraft::engine
