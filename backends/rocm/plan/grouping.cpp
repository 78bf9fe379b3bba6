#include "backends/rocm/plan/grouping.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "backends/rocm/operators/definition.hpp"
#include "backends/rocm/plan/control.hpp"

namespace regraft::rocm {
namespace {

using ir::OperandId;

/// Bounds the recursion that builds and prints a kernel.
constexpr int kDeepest = 48;

/// How a kernel visits the elements of a value.
enum class Access : std::uint8_t {
  ordered,    ///< In step with its results: at their position, or at a prefix of its coordinates.
  staged,     ///< Likewise, with the row that each of its blocks stages.
  scores,     ///< In step with the scores of its attention.
  scattered,  ///< Each about once.
  repeated,   ///< Each many times.
};

struct GroupUse {
  std::size_t group;
  Access access;
  int depth;
  bool is_staging = false;  ///< It is on the way to the staged operand.
};

/// Whether broadcasting only adds trailing coordinates.
bool is_prefix(Shape part, const Shape& whole) {
  part.insert(part.begin(), whole.size() - part.size(), 1);
  const auto rest = std::ranges::mismatch(part, whole).in1;
  return std::all_of(rest, part.end(), [](Size extent) { return extent == 1; });
}

/// Whether it is better done again by each reader than stored: a view, or else a cast or a choice between two numbers
/// whose input takes less memory than its result.
bool is_free(const Operation& operation) {
  if (operation.role() <= FusionRole::spread) return true;
  const auto is_number = [&](std::size_t input) {
    return operation.constant(input) != nullptr && operation.constant(input)->size() == 1;
  };
  const bool is_choice = operation.role() == FusionRole::elementwise && operation.input_count() == 3 &&
                         operation.element(0) == ElementType::boolean && is_number(1) && is_number(2);
  return (is_choice || operation.role() == FusionRole::conversion) &&
         info(operation.element()).bits > info(operation.element(0)).bits;
}

/// A few rows times one wide matrix, as in a decoder's step.
bool suits_staging(const Group& group, const Operation& operation) {
  constexpr std::int64_t kLongestRowBits = std::int64_t{8} * (32 << 10);
  const Product product = operation.definition().product(operation);
  return !product.weights_are_left && product.batch == 1 && group.count == group.rows && product.depth.is_fixed() &&
         at_most(product.depth * info(operation.element(0)).bits, kLongestRowBits) &&
         at_most(kStagedColumns, product.columns) &&
         operation.graph().input(operation.id(), 0) != operation.graph().input(operation.id(), 1);
}

/// How a value is to be computed.
struct Approach {
  Schedule schedule = Schedule::map;
  std::optional<Problem> problem;
  Method method;
  OperandId scores = OperandId::none;
};

/// Visits values from the outputs back, so that each knows all of its readers' kernels when it chooses its own.
class Grouper {
 public:
  Grouper(ir::Graph& graph, MethodChoices& choices, const Typical& typical, const std::set<OperandId>& appends)
      : graph_(graph),
        choices_(choices),
        typical_(typical),
        appends_(appends),
        uses_(graph.operand_limit()),
        follows_(graph.operand_limit()) {}

  std::vector<Group> run() {
    for (const ir::OperatorId id : graph_.sorted()) {
      mark_epilogue(id);
      members_[graph_[id].region].push_back(id);
    }
    group_region(ir::RegionId::root);
    std::ranges::reverse(groups_);
    return std::move(groups_);
  }

 private:
  [[nodiscard]] bool is_computed(OperandId value) const {
    return value != OperandId::none && find_definition(graph_.kind_of(graph_.producer(value))) != nullptr &&
           !is_made_of_sizes(graph_, value);
  }

  void group_region(ir::RegionId region) {
    const auto outputs = graph_.outputs(ir::RegionId::root);
    const std::set<OperandId> stored(outputs.begin(), region == ir::RegionId::root ? outputs.end() : outputs.begin());
    for (const ir::OperatorId id : members_[region] | std::views::reverse) {
      region_ = region;
      if (control_of(graph_, id) != Control::none) group_control(id);
      for (const OperandId value : graph_.outputs(id)) {
        const bool is_needed = stored.contains(value) || !uses_[index(value)].empty();
        if (!is_needed || !is_computed(value) || count_of(graph_, value) == 0) continue;
        appends_.contains(value) ? place_append(value) : place(Operation(graph_, value), stored.contains(value));
      }
    }
  }

  void group_control(ir::OperatorId id) {
    const auto mark = [&](Mark which, std::span<const OperandId> read) {
      groups_.push_back({.schedule = Schedule::control, .control = id, .mark = which});
      for (const OperandId value : read) add_use(value, {groups_.size() - 1, Access::repeated, 0});
    };
    const std::vector<ir::RegionId> regions = regions_of(graph_, id);
    for (const ir::RegionId region : regions | std::views::reverse) {
      mark(region == regions.back() ? Mark::leave : Mark::turn, graph_.outputs(region));
      group_region(region);
    }
    mark(regions.empty() ? Mark::measure : Mark::enter, graph_.inputs(id));
  }

  /// The keys and the values of a layer share a kernel.
  void place_append(OperandId value) {
    const OperandId added = graph_.input(graph_.producer(value), 1);
    const Size count = count_of(graph_, added);
    if (count == 0) return;
    const auto is_later = [&](const GroupUse& use) { return use.group < last_append_; };
    if (!last_append_ || groups_[*last_append_].count != count || groups_[*last_append_].results.size() > 1 ||
        !std::ranges::all_of(uses_[index(value)], is_later)) {
      last_append_ = groups_.size();
      groups_.push_back({.count = count});
    }
    groups_[*last_append_].results.push_back(value);
    add_use(added, {*last_append_, Access::ordered, 0});
  }

  void mark_epilogue(ir::OperatorId id) {
    if (find_definition(graph_.kind_of(id)) == nullptr) return;
    std::optional<FusionRole>& follows = follows_[index(graph_.output(id))];
    for (const OperandId input : graph_.inputs(id)) {
      if (input != OperandId::none && follows_[index(input)] && count_readers(graph_, input) == 1)
        follows = std::max(follows, follows_[index(input)]);
    }
    if (const FusionRole role = role_of(*graph_.kind_of(id).schema); role > FusionRole::elementwise) follows = role;
  }

  [[nodiscard]] bool has_room(const Operation& operation, const GroupUse& use) const {
    return groups_[use.group].schedule != Schedule::control && use.depth < kDeepest &&
           groups_[use.group].reads + operation.input_count() <= kMostInputs;
  }

  /// The use whose kernel might compute the value. Groups are made last to first, so the highest is the first to need
  /// it, and can store it for the others.
  [[nodiscard]] std::optional<GroupUse> host_among(const std::vector<GroupUse>& uses, const Operation& operation,
                                                   bool is_shared) const {
    if (uses.empty()) return std::nullopt;
    const GroupUse first = std::ranges::max(uses, {}, &GroupUse::group);
    const bool can_share = std::ranges::count(uses, first.group, &GroupUse::group) == 1 &&
                           first.access == Access::ordered && count_of(operation.shape()) == groups_[first.group].count;
    // What a subgraph reads from outside is computed once, outside.
    return has_room(operation, first) && groups_[first.group].region == region_ && (!is_shared || can_share)
               ? std::optional(first)
               : std::nullopt;
  }

  void place(const Operation& operation, bool must_store) {
    const OperandId value = operation.result();
    const std::vector<GroupUse> uses = std::move(uses_[index(value)]);
    const auto fits = [&](const GroupUse& use) { return has_room(operation, use); };
    if (is_free(operation) && !must_store && std::ranges::all_of(uses, fits)) {
      for (const GroupUse& use : uses) read_inputs(operation, use);
      return;
    }
    const bool is_shared = must_store || uses.size() > 1;
    const std::optional<GroupUse> host = host_among(uses, operation, is_shared);
    if (host && host->access == Access::scores && scores_[host->group] == value) {
      groups_[host->group].products.push_back(value);
      read_inputs(operation, *host);
      return;
    }

    // The parts of a split are added up wherever an elementwise operator could go.
    const Approach approach = approach_to(operation, host);
    const bool is_split = approach.method.splits > 1;
    const Schedule schedule = is_split ? Schedule::map : approach.schedule;
    const bool is_fused = host && (host->is_staging ? admit_to_staging(operation, *host)
                                                    : admit(groups_[host->group], operation, schedule, host->access));
    GroupUse own = is_fused ? *host : add_group(operation, schedule);
    if (!is_fused || is_shared) groups_[own.group].results.push_back(value);
    for (const GroupUse& use : uses) {
      if (use.group != own.group || is_split) groups_[use.group].inputs.push_back(value);
    }
    if (approach.problem) {
      const std::size_t joiner = own.group;
      if (is_split) own = add_group(operation, approach.schedule);
      adopt(own.group, operation, approach);
      if (is_split) charge(joiner, *approach.problem);
      if (host && host->group != joiner) charge(host->group, *approach.problem);
    }
    read_inputs(operation, own);
  }

  /// Every block repeats the staging, so it takes only arithmetic that no earlier kernel would, and normalisations.
  [[nodiscard]] bool admit_to_staging(const Operation& operation, const GroupUse& use) const {
    if (operation.role() <= FusionRole::elementwise)
      return use.access != Access::repeated && follows_[index(operation.result())] != FusionRole::product;
    if (operation.role() != FusionRole::reduction || use.access != Access::staged) return false;
    const Reduced reduced = operation.definition().reduced(operation);
    const Group& group = groups_[use.group];
    return reduced.adjacent && reduced.count == group.columns &&
           count_of(operation.shape(0)) == count_of(graph_, group.staged);
  }

  GroupUse add_group(const Operation& operation, Schedule schedule) {
    Group& group = groups_.emplace_back(Group{.count = count_of(operation.shape()), .region = region_});
    if (!admit(group, operation, schedule, Access::ordered)) group.schedule = schedule;  // A BLAS shares nothing.
    return {groups_.size() - 1, Access::ordered, 0};
  }

  void adopt(std::size_t number, const Operation& operation, const Approach& approach) {
    Group& group = groups_[number];
    group.method = approach.method;
    group.problems.push_back(*approach.problem);
    if (approach.schedule == Schedule::attention) {
      group.attention = operation.result();
      scores_[number] = approach.scores;
    } else {
      group.products.push_back(operation.result());
    }
    if (approach.schedule == Schedule::rows && group.products.size() == 1 && suits_staging(group, operation)) {
      group.staged = graph_.input(operation.id(), 0);
    }
  }

  void charge(std::size_t reader, const Problem& problem) {
    if (groups_[reader].schedule <= Schedule::rows) groups_[reader].finishes.push_back(problem);
  }

  Approach approach_to(const Operation& operation, const std::optional<GroupUse>& host) {
    if (operation.role() <= FusionRole::elementwise) return {};
    if (operation.role() == FusionRole::reduction) {
      // Down columns, a thread for each result reads adjacent elements. It takes many results to fill a device.
      const Reduced reduced = operation.definition().reduced(operation);
      const bool is_sparse = typical_(reduced.count) >= 256 && typical_(count_of(operation.shape())) <= 1024;
      return {!at_most(reduced.count, 1) && (reduced.adjacent || is_sparse) ? Schedule::rows : Schedule::serial};
    }
    if (operation.role() == FusionRole::attention) {
      const OperandId scores = find_scores(graph_, operation);
      const Problem problem = attention_problem(graph_, operation, scores, typical_);
      return {Schedule::attention, problem, choices_.method_for(problem), scores};
    }
    if (operation.role() != FusionRole::product) return {Schedule::serial};
    const Schedule next = host && host->access == Access::ordered ? groups_[host->group].schedule : Schedule::tiled;
    const FirstReader reader = next == Schedule::map    ? FirstReader::epilogue
                               : next == Schedule::rows ? FirstReader::rows
                                                        : FirstReader::none;
    const std::optional<Problem> problem = product_problem(graph_, operation, reader, typical_);
    if (!problem) return {Schedule::serial};
    const Method& method = choices_.method_for(*problem);
    static constexpr std::array kSchedules{Schedule::tiled, Schedule::rows, Schedule::library};
    return {kSchedules[static_cast<std::size_t>(method.kind)], problem, method};
  }

  /// Whether the group can compute the value. If so, it takes on the schedule that the value needs.
  static bool admit(Group& group, const Operation& operation, Schedule schedule, Access access) {
    if (schedule == Schedule::map) {
      // What a library can read in place is better stored; what must be rearranged is computed on the way.
      return group.schedule == Schedule::library ? access == Access::scattered : access != Access::repeated;
    }
    const Size count = count_of(operation.shape());
    if (access != Access::ordered || schedule == Schedule::library) return false;
    if (schedule == Schedule::rows) {
      const Definition& definition = operation.definition();
      return admit_rows(
          group, count,
          definition.reduced ? definition.reduced(operation) : Reduced{definition.product(operation).depth, false});
    }
    const bool is_open =
        group.schedule == Schedule::map || (group.schedule == schedule && schedule == Schedule::serial);
    if (!is_open || count != group.count) return false;
    group.schedule = schedule;
    return true;
  }

  static bool admit_rows(Group& group, Size rows, Reduced reduced) {
    if (group.schedule == Schedule::rows) return group.rows == rows && group.columns == reduced.count;
    const bool fits = group.count == rows || (reduced.adjacent && group.count == rows * reduced.count);
    if (group.schedule != Schedule::map || !fits) return false;
    group.schedule = Schedule::rows;
    group.rows = rows;
    group.columns = reduced.count;
    return true;
  }

  void read_inputs(const Operation& operation, GroupUse use) {
    if (operation.definition().needs_only_types) return;
    groups_[use.group].reads += operation.input_count();
    for (std::size_t input = 0; input < operation.input_count(); ++input) {
      if (!operation.has(input) || is_structural(graph_, operation.id(), input)) continue;
      const OperandId value = graph_.input(operation.id(), input);
      const bool is_staged = reads_staged(groups_[use.group], operation, input);
      const Access access =
          is_staged ? Access::staged : std::max(use.access, access_to(operation, input, groups_[use.group]));
      add_use(value, {use.group, access, use.depth + 1, use.is_staging || is_staged});
    }
  }

  [[nodiscard]] Access access_to(const Operation& operation, std::size_t input, const Group& group) const {
    switch (operation.role()) {
      case FusionRole::reshape:
      case FusionRole::conversion: return Access::ordered;
      case FusionRole::view:
      case FusionRole::gather: return Access::scattered;
      case FusionRole::elementwise:
        return is_prefix(operation.shape(input), operation.shape()) ? Access::ordered : Access::repeated;
      case FusionRole::reduction:
        return group.schedule == Schedule::rows && operation.definition().reduced(operation).adjacent
                   ? Access::ordered
                   : Access::scattered;
      case FusionRole::product: return access_to_operand(operation, input, group);
      case FusionRole::attention: return input == 0 ? Access::scores : Access::repeated;
      default: return Access::repeated;
    }
  }

  /// Elementwise operators before a product are its prologue, if it reads their results no more than twice and no
  /// earlier kernel would take them as its epilogue.
  [[nodiscard]] Access access_to_operand(const Operation& operation, std::size_t input, const Group& group) const {
    const Product product = operation.definition().product(operation);
    if (group.schedule == Schedule::library) return input == 0 && product.windows ? Access::scattered : Access::ordered;
    const OperandId operand = graph_.input(operation.id(), input);
    // A few queries are cheaper to make in each block than in a launch of their own.
    if (group.schedule == Schedule::attention && input == 0 && typical_(product.rows) <= kUnitSide)
      return Access::scattered;
    const bool is_tiled = group.schedule == Schedule::tiled;
    if ((!is_tiled && group.schedule != Schedule::rows) || follows_[index(operand)]) return Access::repeated;
    const Tiling tile = is_tiled ? group.method.tiling : Tiling{1, 1};
    const Size lines = (input == 1) == product.weights_are_left
                           ? product.rows * divide_up(product.columns, tile.columns)
                           : product.columns * divide_up(product.rows, tile.rows);
    const double reads =
        static_cast<double>(typical_(lines)) * static_cast<double>(typical_(product.batch * product.depth));
    return reads <= 2.0 * static_cast<double>(typical_(count_of(graph_, operand))) ? Access::scattered
                                                                                   : Access::repeated;
  }

  /// Ordered uses by one kernel are at one position, so they count as one.
  void add_use(OperandId value, GroupUse use) {
    if (!is_computed(value)) return;
    std::vector<GroupUse>& uses = uses_[index(value)];
    const std::size_t at = use.access <= Access::staged
                               ? ordered_uses_.try_emplace({value, use.group, use.access}, uses.size()).first->second
                               : uses.size();
    if (at == uses.size()) uses.push_back(use);
    uses[at].depth = std::max(uses[at].depth, use.depth);
  }

  ir::Graph& graph_;
  MethodChoices& choices_;
  const Typical& typical_;
  const std::set<OperandId>& appends_;
  std::map<ir::RegionId, std::vector<ir::OperatorId>> members_;
  ir::RegionId region_ = ir::RegionId::root;
  std::optional<std::size_t> last_append_;
  std::vector<std::vector<GroupUse>> uses_;
  /// For a value that is all that follows a reduction, a window or a product: which of those.
  std::vector<std::optional<FusionRole>> follows_;
  std::map<std::size_t, OperandId> scores_;  ///< The product that each attention's group expects.
  std::map<std::tuple<OperandId, std::size_t, Access>, std::size_t> ordered_uses_;  ///< Their places in `uses_`.
  std::vector<Group> groups_;
};

}  // namespace

bool reads_staged(const Group& group, const Operation& operation, std::size_t input) {
  return input == 0 && operation.graph().input(operation.id(), 0) == group.staged &&
         std::ranges::count(group.products, operation.result()) > 0 && suits_staging(group, operation);
}

std::vector<Group> form_groups(ir::Graph& graph, MethodChoices& choices, const Typical& typical,
                               const std::set<OperandId>& appends) {
  return Grouper(graph, choices, typical, appends).run();
}

}  // namespace regraft::rocm
