// Push-relabel, first in first out. All that the source can send starts as an excess at its neighbours, and runs
// downhill towards the nodes that can pass some to the sink. A node that is stuck is lifted. Now and then a search from
// the sink sets every height exactly, without which an excess that has no way out would climb one step at a time. Once
// none can move, the nodes that still reach the sink are one side of a minimum cut. Unlike the methods that augment
// along paths, it does not walk a long chain once for each unit of flow.
#include "engine/min_cut.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace regraft::engine {

void MinCut::add_edge(Node from, Node to, Cost cost) {
  if (from == kSource && to == kSink) return;
  if (from == kSource) {
    excess_[to] += cost;
  } else if (to == kSink) {
    excess_[from] -= cost;
  } else {
    edges_.push_back({from, to, cost});
  }
}

void MinCut::lay_out_arcs() {
  first_arc_.assign(excess_.size() + 1, 0);
  for (const Edge& edge : edges_) ++first_arc_[edge.from + 1], ++first_arc_[edge.to + 1];
  std::partial_sum(first_arc_.begin(), first_arc_.end(), first_arc_.begin());
  next_arc_ = first_arc_;
  arcs_.resize(2 * edges_.size());
  for (const auto& [from, to, cost] : std::exchange(edges_, {})) {
    const std::uint32_t forward = next_arc_[from]++;
    const std::uint32_t backward = next_arc_[to]++;
    arcs_[forward] = {to, backward, cost};
    arcs_[backward] = {from, forward, 0};
  }
}

void MinCut::measure_heights() {
  const auto count = static_cast<std::uint32_t>(excess_.size());
  heights_.assign(count, count);
  next_arc_ = first_arc_;
  std::vector<Node> reached;
  for (Node node = 0; node < count; ++node) {
    if (excess_[node] < 0) heights_[reached.emplace_back(node)] = 0;
  }
  for (std::size_t at = 0; at < reached.size(); ++at) {
    const Node node = reached[at];
    for (std::uint32_t arc = first_arc_[node]; arc < first_arc_[node + 1]; ++arc) {
      const Node other = arcs_[arc].to;
      if (heights_[other] == count && arcs_[arcs_[arc].reverse].room > 0)
        heights_[reached.emplace_back(other)] = heights_[node] + 1;
    }
  }
}

std::size_t MinCut::discharge(Node node, std::vector<Node>& activated) {
  const auto count = static_cast<std::uint32_t>(excess_.size());
  std::size_t work = 0;
  while (excess_[node] > 0 && heights_[node] < count) {
    if (next_arc_[node] == first_arc_[node + 1]) {
      std::uint32_t lowest = count - 1;
      for (std::uint32_t arc = first_arc_[node]; arc < first_arc_[node + 1]; ++arc) {
        if (arcs_[arc].room > 0) lowest = std::min(lowest, heights_[arcs_[arc].to]);
      }
      heights_[node] = lowest + 1;
      next_arc_[node] = first_arc_[node];
      work += first_arc_[node + 1] - first_arc_[node] + 1;
      continue;
    }
    Arc& arc = arcs_[next_arc_[node]];
    if (arc.room == 0 || heights_[arc.to] + 1 != heights_[node]) {
      ++next_arc_[node];
      continue;
    }
    const Cost flow = std::min(excess_[node], arc.room);
    arc.room -= flow;
    arcs_[arc.reverse].room += flow;
    excess_[node] -= flow;
    if (excess_[arc.to] <= 0 && excess_[arc.to] + flow > 0) activated.push_back(arc.to);
    excess_[arc.to] += flow;
  }
  return work;
}

std::vector<bool> MinCut::solve() {
  lay_out_arcs();
  measure_heights();
  std::vector<Node> active;
  for (Node node = 0; node < excess_.size(); ++node) {
    if (excess_[node] > 0) active.push_back(node);
  }
  // A search costs about as much as the lifting between two of them.
  const std::size_t work_between_searches = (excess_.size() + arcs_.size()) / 2;
  std::size_t work = 0;
  for (std::vector<Node> next; !active.empty(); active.swap(next)) {
    next.clear();
    for (const Node node : active) {
      work += discharge(node, next);
      if (work <= work_between_searches) continue;
      measure_heights();
      work = 0;
    }
  }
  measure_heights();
  std::vector<bool> reaches_sink(excess_.size());
  for (Node node = 0; node < excess_.size(); ++node) reaches_sink[node] = heights_[node] < excess_.size();
  return reaches_sink;
}

}  // namespace regraft::engine
