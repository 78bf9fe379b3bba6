// Exporters give different sizes one name, and runtimes accept that. So each axis starts with a symbol of its own, and
// inference reports the pairs that an operator needs to agree. With `src[height, 4]`, `tgt[height, 4]` and
// `extra[height, 4]`, a Concat of `src` and `extra` along the columns ties two of them. A Resize of `src` to the shape
// of `tgt` ties nothing, and neither does their sum, since either may have one row. Tied axes get one symbol, which may
// show further ties, so inference runs again.
#include "ir/shared_names.hpp"

#include <map>

#include <regraft/ir/inference.hpp>

namespace regraft::ir {
namespace {

/// The named axes of the inputs, in groups that are known to have one size.
class AxisGroups {
 public:
  explicit AxisGroups(Graph& graph) : graph_(graph) {
    for (const OperandId input : graph[RegionId::root].inputs) {
      const ShapeId shape = graph.type(input).shape;
      for (std::size_t at = 0; Shapes::is_ranked(shape) && at < graph.shapes().dims(shape).size(); ++at) {
        const std::string_view name = graph.shapes().symbol_name(graph.shapes().dims(shape)[at]);
        if (name.empty()) continue;
        std::vector<Axis>& named = by_name_[name];
        untied_ += named.empty() ? 0 : 1;
        named.push_back({input, at, static_cast<std::uint32_t>(named.size())});
      }
    }
  }

  /// Whether some name still stands for several groups.
  [[nodiscard]] bool has_untied() const { return untied_ > 0; }

  /// Gives each group its symbol, whose variant is the place of its first axis among those of that name.
  void apply() {
    for (auto& [name, named] : by_name_) {
      for (const Axis& axis : named) {
        Type type = graph_.type(axis.input);
        const std::span<const Dim> old = graph_.shapes().dims(type.shape);
        std::vector<Dim> dims(old.begin(), old.end());
        dims[axis.position] = graph_.shapes().symbol(name, leader(named, axis.leader));
        type.shape = graph_.shapes().intern(dims);
        graph_.set_type(axis.input, type);
      }
    }
  }

  /// Returns whether they were apart.
  bool join(const Dimensions::Tie& tie) {
    std::vector<Axis>& named = by_name_.at(tie.name);
    const auto [low, high] = std::minmax({leader(named, tie.first), leader(named, tie.second)});
    if (low == high) return false;
    named[high].leader = low;
    --untied_;
    return true;
  }

 private:
  struct Axis {
    OperandId input;
    std::size_t position;
    std::uint32_t leader;
  };

  static std::uint32_t leader(std::vector<Axis>& named, std::uint32_t at) {
    while (named[at].leader != at) {
      named[at].leader = named[named[at].leader].leader;
      at = named[at].leader;
    }
    return at;
  }

  Graph& graph_;
  std::map<std::string_view, std::vector<Axis>> by_name_;
  std::size_t untied_ = 0;
};

/// Infers all types, and returns whether that tied anything.
bool infer_and_tie(Graph& graph, AxisGroups& axes) {
  const std::size_t absorbed = graph.shapes().absorbed_count();
  bool has_tied = false;
  for (const OperatorId id : graph.sorted()) {
    // A subgraph may never run, so what it needs says nothing of the inputs.
    if (graph[id].region != RegionId::root || !graph.regions(id).empty()) {
      infer(graph, id);
      continue;
    }
    for (const Dimensions::Tie& tie : graph.shapes().find_ties([&] { infer(graph, id); })) has_tied |= axes.join(tie);
  }
  return has_tied || graph.shapes().absorbed_count() > absorbed;
}

}  // namespace

void infer_types_doubting_names(Graph& graph) {
  // Stopping early only leaves less proved.
  constexpr int kMostRounds = 8;
  AxisGroups axes(graph);
  for (int round = 0; round < kMostRounds && axes.has_untied(); ++round) {
    axes.apply();
    if (!infer_and_tie(graph, axes)) return;
  }
  axes.apply();
  infer_types(graph);
}

}  // namespace regraft::ir
