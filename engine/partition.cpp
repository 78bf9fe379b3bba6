// A first pass gives each operator a stage: how often a path to it has left the accepted operators. Neighbours in one
// stage can be merged without a cycle, since any path between them that left the group would raise the stage. That does
// nearly all the work in linear time, but it leaves an operator that is ready early, such as the transposition of an
// input, apart from the later group that reads it. So a second pass tries each edge that is left between two groups. It
// looks for another path between them, only among the nodes that lie between the two in a topological order, which it
// keeps up as Pearce and Kelly do.
#include "engine/partition.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace regraft::engine {
namespace {

using ir::Graph;
using ir::index;
using ir::OperatorId;

/// A node is an operator's place in the graph's order, and stands for its group if it is the first of that.
using Node = std::uint32_t;
using Edge = std::pair<Node, Node>;

/// The second pass can be quadratic. Stopping it leaves groups that are right, but smaller than they could be.
constexpr std::int64_t kStepsForAnOperator = 1000;

class Grouping {
 public:
  Grouping(Graph& graph, const std::vector<bool>& is_accepted)
      : graph_(graph),
        order_(graph.sorted()),
        is_accepted_(is_accepted),
        leaders_(order_.size()),
        stages_(order_.size()),
        epochs_(order_.size()) {
    std::iota(leaders_.begin(), leaders_.end(), 0U);
  }

  std::vector<std::vector<OperatorId>> groups() {
    assign_stages();
    std::vector<Edge> open;
    for (const auto& [from, to] : edges_) {
      if (!accepts(from) || !accepts(to) || epochs_[from] != epochs_[to]) continue;
      if (stages_[from] == stages_[to]) {
        unite(from, to);
      } else {
        open.emplace_back(from, to);
      }
    }
    if (!open.empty()) merge_across_stages(std::move(open));

    std::vector<std::vector<OperatorId>> found;
    std::vector<std::uint32_t> group_of(order_.size());
    for (Node node = 0; node < order_.size(); ++node) {
      if (!accepts(node)) continue;
      if (leader(node) == node) group_of[node] = found.size(), found.emplace_back();
      found[group_of[leader(node)]].push_back(order_[node]);
    }
    return found;
  }

 private:
  using Neighbours = std::vector<std::vector<Node>>;

  [[nodiscard]] bool accepts(Node node) const { return is_accepted_[index(order_[node])]; }

  Node leader(Node node) {
    while (leaders_[node] != node) node = leaders_[node] = leaders_[leaders_[node]];
    return node;
  }

  void unite(Node a, Node b) {
    const auto [low, high] = std::minmax({leader(a), leader(b)});
    leaders_[high] = low;
  }

  /// An operator with effects starts an epoch, so that no group can change their order.
  void assign_stages() {
    std::uint32_t epoch = 0;
    std::uint32_t lowest = 0;
    std::uint32_t highest = 0;
    for (Node node = 0; node < order_.size(); ++node) {
      const ir::Operator& op = graph_[order_[node]];
      if (op.kind <= ir::KindId::constant) continue;
      if (graph_.has_effects(order_[node])) ++epoch, lowest = highest + 1;
      epochs_[node] = epoch;
      stages_[node] = std::max(stages_[node], lowest);
      highest = std::max(highest, stages_[node]);
      for (const ir::OperandId value : graph_.outputs(order_[node])) {
        graph_.for_each_reader(value, [&](OperatorId reader) {
          // What a subgraph reads, its owner does.
          while (graph_[reader].region != op.region) reader = graph_[graph_[reader].region].owner;
          const Node next = graph_[reader].rank;
          edges_.emplace_back(node, next);
          const bool leaves = accepts(node) && !accepts(next);
          stages_[next] = std::max(stages_[next], stages_[node] + (leaves ? 1 : 0));
        });
      }
    }
  }

  void merge_across_stages(std::vector<Edge> open) {
    std::vector<Node> nodes(order_.size());
    std::iota(nodes.begin(), nodes.end(), 0U);
    std::ranges::stable_sort(nodes, {}, [&](Node node) { return std::tuple(stages_[node], accepts(node)); });
    positions_.resize(nodes.size());
    for (std::uint32_t at = 0; at < nodes.size(); ++at) positions_[nodes[at]] = at;
    readers_.resize(nodes.size());
    sources_.resize(nodes.size());
    seen_in_.resize(nodes.size());
    for (const auto& [from, to] : between_groups(std::move(edges_))) {
      readers_[from].push_back(to);
      sources_[to].push_back(from);
    }
    // A merge may take away the path that stood against another.
    for (bool has_merged = true; has_merged;) {
      has_merged = false;
      open = between_groups(std::move(open));
      for (const auto& [from, to] : open) has_merged |= try_merge(leader(from), leader(to));
    }
  }

  std::vector<Edge> between_groups(std::vector<Edge> edges) {
    for (Edge& edge : edges) edge = {leader(edge.first), leader(edge.second)};
    std::erase_if(edges, [](Edge edge) { return edge.first == edge.second; });
    std::ranges::sort(edges);
    edges.erase(std::ranges::unique(edges).begin(), edges.end());
    return edges;
  }

  /// Adds what `start` leads to, short of the position of `end`. False if one of those leads on to `end`.
  bool search(Node start, Node end, const Neighbours& neighbours, std::vector<Node>& found) {
    const auto [low, high] = std::minmax(positions_[start], positions_[end]);
    ++searches_;
    for (std::size_t next = 0, node = start;; node = found[next++]) {
      steps_left_ -= std::ssize(neighbours[node]) + 1;
      if (steps_left_ < 0) return false;
      for (const Node neighbour : neighbours[node]) {
        const Node other = leader(neighbour);
        if (other == end && node != start) return false;
        if (positions_[other] > low && positions_[other] < high &&
            std::exchange(seen_in_[other], searches_) != searches_)
          found.push_back(other);
      }
      if (next == found.size()) return true;
    }
  }

  bool try_merge(Node from, Node to) {
    std::vector<Node> later;
    std::vector<Node> earlier;
    if (from == to || !search(from, to, readers_, later) || !search(to, from, sources_, earlier)) return false;
    std::vector free{positions_[from], positions_[to]};
    for (std::vector<Node>* side : {&earlier, &later}) {
      std::ranges::sort(*side, {}, [&](Node node) { return positions_[node]; });
      for (const Node node : *side) free.push_back(positions_[node]);
    }
    std::ranges::sort(free);
    unite(from, to);
    const Node merged = leader(from);
    for (std::size_t at = 0; at < earlier.size(); ++at) positions_[earlier[at]] = free[at];
    positions_[merged] = free[earlier.size()];
    for (std::size_t at = 0; at < later.size(); ++at) positions_[later[at]] = free[earlier.size() + 2 + at];
    for (Neighbours* neighbours : {&readers_, &sources_}) {
      std::vector<Node>& kept = (*neighbours)[merged];
      std::vector<Node> other = std::move((*neighbours)[merged == from ? to : from]);
      if (other.size() > kept.size()) kept.swap(other);
      kept.insert(kept.end(), other.begin(), other.end());
    }
    return true;
  }

  const Graph& graph_;
  std::span<const OperatorId> order_;
  const std::vector<bool>& is_accepted_;
  std::vector<Node> leaders_;
  std::vector<std::uint32_t> stages_;
  std::vector<std::uint32_t> epochs_;
  std::vector<Edge> edges_;

  // Of the second pass.
  std::vector<std::uint32_t> positions_;
  Neighbours readers_;
  Neighbours sources_;
  std::vector<std::uint32_t> seen_in_;
  std::uint32_t searches_ = 0;
  std::int64_t steps_left_ = kStepsForAnOperator * std::ssize(order_);
};

}  // namespace

bool can_outline(const Graph& graph, OperatorId id) {
  for (OperatorId owner = graph[graph[id].region].owner; owner != OperatorId::none;
       owner = graph[graph[owner].region].owner) {
    if (graph.kind_of(owner).traits.has(ir::Trait::calls_subgraph)) return false;
  }
  return graph[id].kind > ir::KindId::constant && graph.regions(id).empty() && graph.is_pure(id);
}

std::vector<std::vector<OperatorId>> find_groups(Graph& graph, const std::vector<bool>& is_accepted) {
  return Grouping(graph, is_accepted).groups();
}

}  // namespace regraft::engine
