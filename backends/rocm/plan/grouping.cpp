#include "backends/rocm/plan/grouping.hpp"

#include <algorithm>
#include <ranges>

#include "backends/rocm/operators/definition.hpp"

namespace regraft::rocm {
namespace {

using ir::OperandId;

/// Bounds the recursion that builds and prints a kernel.
constexpr int kDeepest = 48;

/// How a kernel visits the elements of a value.
enum class Access : std::uint8_t {
  ordered,    ///< In step with its results: at their position, or at a prefix of its coordinates.
  scattered,  ///< Each about once.
  repeated,   ///< Each many times.
};

struct Use {
  std::size_t group;
  Access access;
  int depth;
};

/// Whether broadcasting only adds trailing coordinates.
bool is_prefix(Extents part, const Extents& whole) {
  part.insert(part.begin(), whole.size() - part.size(), 1);
  const auto rest = std::ranges::mismatch(part, whole).in1;
  return std::all_of(rest, part.end(), [](std::int64_t extent) { return extent == 1; });
}

/// Whether it is better done again by each reader than stored: a view, or a cast whose input takes less memory.
bool is_free(const Operation& operation) {
  if (operation.role() != Role::conversion) return operation.role() <= Role::spread;
  return info(operation.element()).bits > info(operation.element(0)).bits;
}

/// Visits values from the outputs back, so that each knows all of its readers' kernels when it chooses its own.
class Grouper {
 public:
  Grouper(ir::Graph& graph, bool use_blas) : graph_(graph), use_blas_(use_blas), uses_(graph.operand_limit()) {}

  std::vector<Group> run() {
    std::vector<bool> is_output(graph_.operand_limit());
    for (const OperandId output : graph_.outputs(ir::RegionId::root)) is_output[index(output)] = true;
    for (const ir::OperatorId id : graph_.sorted() | std::views::reverse) {
      const Definition* definition = find_definition(graph_.kind_of(id));
      if (definition == nullptr) continue;
      for (const OperandId value : graph_.outputs(id)) {
        const bool is_needed = is_output[index(value)] || !uses_[index(value)].empty();
        if (is_needed && count_of(graph_, value) > 0) place(value, *definition, is_output[index(value)]);
      }
    }
    std::ranges::reverse(groups_);
    return std::move(groups_);
  }

 private:
  void place(OperandId value, const Definition& definition, bool must_store) {
    const Operation operation(graph_, value);
    const std::vector<Use> uses = std::move(uses_[index(value)]);
    const auto has_room = [&](const Use& use) {
      return use.depth < kDeepest && groups_[use.group].reads + operation.input_count() <= kMostInputs;
    };
    if (is_free(operation) && !must_store && std::ranges::all_of(uses, has_room)) {
      for (const Use& use : uses) read_inputs(operation, definition, use);
      return;
    }
    // Groups are made last to first, so the highest is the first to need the value. It can store it for the others.
    if (!uses.empty()) {
      const Use first = std::ranges::max(uses, {}, &Use::group);
      Group& group = groups_[first.group];
      const bool is_shared = must_store || uses.size() > 1;
      const bool can_share = std::ranges::count(uses, first.group, &Use::group) == 1 &&
                             first.access == Access::ordered && count_of(graph_, value) == group.count;
      if (has_room(first) && (!is_shared || can_share) && admit(group, value, definition, first.access)) {
        if (is_shared) group.results.push_back(value);
        read_inputs(operation, definition, first);
        return;
      }
    }
    Group& group = groups_.emplace_back(Group{.results = {value}, .count = count_of(graph_, value)});
    if (!admit(group, value, definition, Access::ordered)) {
      group.schedule = Schedule::library;  // An empty kernel admits all else.
      group.product = value;
    }
    read_inputs(operation, definition, {groups_.size() - 1, Access::ordered, 0});
  }

  /// Whether the group can compute the value. If so, it takes on the schedule that the value needs.
  bool admit(Group& group, OperandId value, const Definition& definition, Access access) const {
    const Operation operation(graph_, value);
    if (operation.role() <= Role::elementwise) {
      // What a library can read in place is better stored; what must be rearranged is computed on the way.
      return group.schedule == Schedule::library ? access == Access::scattered : access != Access::repeated;
    }
    const std::int64_t count = count_of(graph_, value);
    const Schedule schedule = schedule_for(operation, definition);
    if (access != Access::ordered || schedule == Schedule::library) return false;
    if (schedule == Schedule::rows) return admit_rows(group, count, definition.reduced(operation));
    const bool is_open =
        group.schedule == Schedule::map || (group.schedule == schedule && schedule == Schedule::serial);
    if (!is_open || count != group.count) return false;
    group.schedule = schedule;
    if (schedule == Schedule::tiled) group.product = value;
    return true;
  }

  static bool admit_rows(Group& group, std::int64_t rows, Reduced reduced) {
    if (group.schedule == Schedule::rows) return group.rows == rows && group.columns == reduced.count;
    const bool fits = group.count == rows || (reduced.adjacent && group.count == rows * reduced.count);
    if (group.schedule != Schedule::map || !fits) return false;
    group.schedule = Schedule::rows;
    group.rows = rows;
    group.columns = reduced.count;
    return true;
  }

  [[nodiscard]] Schedule schedule_for(const Operation& operation, const Definition& definition) const {
    if (operation.role() == Role::reduction) {
      // Down columns, a thread for each result reads adjacent elements. It takes many results to fill a device.
      const Reduced reduced = definition.reduced(operation);
      const bool is_sparse = reduced.count >= 256 && ir::element_count(operation.shape()) <= 1024;
      return reduced.count > 1 && (reduced.adjacent || is_sparse) ? Schedule::rows : Schedule::serial;
    }
    return operation.role() == Role::product ? schedule_for(definition.product(operation), operation.element())
                                             : Schedule::serial;
  }

  [[nodiscard]] Schedule schedule_for(const Product& product, ElementType type) const {
    constexpr std::int64_t kLongest = INT32_MAX / 2;
    constexpr std::int64_t kMostWindowElements = std::int64_t{1} << 28U;
    const bool is_slight =
        product.depth < 8 || product.rows * product.columns < 16 || (product.windows && product.rows < 4);
    if (is_slight || std::max({product.batch, product.rows, product.columns, product.depth}) > kLongest) {
      return Schedule::serial;
    }
    const bool fits = !product.windows || product.batch * product.columns <= kMostWindowElements / product.depth;
    // With a scale of 0, a BLAS skips its operands, and so their NaNs.
    return use_blas_ && is_float(type) && !is_fp8(type) && fits && product.scale != 0 ? Schedule::library
                                                                                      : Schedule::tiled;
  }

  void read_inputs(const Operation& operation, const Definition& definition, Use use) {
    groups_[use.group].reads += operation.input_count();
    for (std::size_t input = 0; input < operation.input_count(); ++input) {
      if (!operation.has(input) || is_structural(graph_, operation.id(), input)) continue;
      const Access access = std::max(use.access, access_to(operation, definition, input, groups_[use.group]));
      add_use(graph_.input(operation.id(), input), {use.group, access, use.depth + 1});
    }
  }

  static Access access_to(const Operation& operation, const Definition& definition, std::size_t input,
                          const Group& group) {
    switch (operation.role()) {
      case Role::reshape:
      case Role::conversion: return Access::ordered;
      case Role::view:
      case Role::gather: return Access::scattered;
      case Role::elementwise:
        return is_prefix(operation.shape(input), operation.shape()) ? Access::ordered : Access::repeated;
      case Role::reduction:
        return group.schedule == Schedule::rows && definition.reduced(operation).adjacent ? Access::ordered
                                                                                          : Access::scattered;
      case Role::product:
        if (group.schedule != Schedule::library) return Access::repeated;
        return input == 0 && definition.product(operation).windows ? Access::scattered : Access::ordered;
      default: return Access::repeated;
    }
  }

  /// Ordered uses by one kernel are at one position, so they count as one.
  void add_use(OperandId value, Use use) {
    if (find_definition(graph_.kind_of(graph_.producer(value))) == nullptr) return;
    std::vector<Use>& uses = uses_[index(value)];
    const std::size_t at = use.access == Access::ordered
                               ? ordered_uses_.try_emplace({value, use.group}, uses.size()).first->second
                               : uses.size();
    if (at == uses.size()) uses.push_back(use);
    uses[at].depth = std::max(uses[at].depth, use.depth);
  }

  ir::Graph& graph_;
  bool use_blas_;
  std::vector<std::vector<Use>> uses_;
  std::map<std::pair<OperandId, std::size_t>, std::size_t> ordered_uses_;  ///< Their places, by value and group.
  std::vector<Group> groups_;
};

}  // namespace

std::vector<Group> form_groups(ir::Graph& graph, bool use_blas) { return Grouper(graph, use_blas).run(); }

}  // namespace regraft::rocm
