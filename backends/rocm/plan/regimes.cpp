#include "backends/rocm/plan/regimes.hpp"

#include <array>
#include <cmath>

#include "backends/rocm/operators/definition.hpp"

namespace regraft::rocm {
namespace {

using Variable = Interface::Variable;

/// The results of a typical layer, in each regime: a part of a GPU, all of it once, and all of it many times.
constexpr std::array<std::int64_t, 3> kResults{1 << 17, 1 << 20, 1 << 22};
/// Other sizes grow to this before a batch does.
constexpr std::int64_t kUsualLength = 128;
constexpr std::int64_t kUsualCache = 512;
/// So many times the least work still suits the kernels for a single row.
constexpr std::int64_t kFewRows = 4;

struct Workload {
  Size results;
  std::int64_t layers = 0;
};

/// That of the products with weights, or in a model that has none, of its outputs.
Workload work_of(ir::Graph& graph, const Interface& interface) {
  Workload work;
  const auto add = [&](ir::OperandId value) {
    const Size count = count_of(graph, value);
    const auto is_given = [&](Size size) {
      return std::ranges::count(interface.variables, size, &Variable::symbol) > 0;
    };
    if (count.is_fixed() || !std::ranges::all_of(variables_in(count), is_given)) return;
    work = {work.results + count, work.layers + 1};
  };
  for (const ir::OperatorId id : graph.sorted()) {
    const Definition* definition = find_definition(graph.kind_of(id));
    if (definition != nullptr && definition->product && graph.constant(graph.input(id, 1)) != nullptr)
      add(graph.output(id));
  }
  if (work.layers == 0) std::ranges::for_each(graph.outputs(ir::RegionId::root), add);
  return work;
}

/// Walks from the least sizes to large ones, a doubling at a time.
class SizeWalk {
 public:
  /// A variable that the work does not depend on, as it does not on the length of a cache, stays at a usual size.
  SizeWalk(const Interface& interface, const SizeSet& growing) : variables_(interface.variables), growing_(growing) {
    for (const Variable& variable : variables_)
      set(variable, variable.is_leading || growing.contains(variable.symbol) ? 1 : kUsualCache);
  }

  [[nodiscard]] Regime regime() const {
    Regime regime{.typical = Typical(sizes_)};
    for (const Variable& variable : variables_) regime.sizes[variable.name] = sizes_.at(variable.symbol);
    return regime;
  }

  /// False if all are at the ends of their ranges.
  bool advance() {
    return double_each([&](const Variable& each) { return !each.is_leading && sizes_[each.symbol] < kUsualLength; }) ||
           double_each(&Variable::is_leading) || double_each([](const Variable&) { return true; });
  }

 private:
  void set(const Variable& variable, std::int64_t size) {
    sizes_[variable.symbol] = std::clamp(size, variable.symbol.bounds().low, variable.symbol.bounds().high);
  }

  bool double_each(const std::function<bool(const Variable&)>& is_chosen) {
    const BySize<std::int64_t> before = sizes_;
    for (const Variable& variable : variables_) {
      if (growing_.contains(variable.symbol) && is_chosen(variable)) set(variable, 2 * sizes_[variable.symbol]);
    }
    return sizes_ != before;
  }

  const std::vector<Variable>& variables_;
  const SizeSet& growing_;
  BySize<std::int64_t> sizes_;
};

}  // namespace

std::vector<Regime> choose_regimes(ir::Graph& graph, const Interface& interface, std::size_t most) {
  if (interface.variables.empty()) return {Regime{}};
  const Workload work = work_of(graph, interface);
  const SizeSet growing = variables_in(work.results);
  SizeWalk walk(interface, growing);
  std::vector<Regime> regimes;
  const auto amount = [&](const Regime& regime) { return regime.typical(work.results); };

  // A model with a state, or with a batch alone, is often run for a single row.
  const bool has_least = !interface.states.empty() || std::ranges::all_of(interface.variables, &Variable::is_leading);
  if (has_least) regimes.push_back(walk.regime());
  for (const std::int64_t results : kResults) {
    while (amount(walk.regime()) < results * work.layers && walk.advance()) {
    }
    if (regimes.size() < most && (regimes.empty() || amount(walk.regime()) > amount(regimes.back())))
      regimes.push_back(walk.regime());
  }
  for (std::size_t at = 0; at + 1 < regimes.size(); ++at) {
    const double between =
        std::sqrt(static_cast<double>(amount(regimes[at])) * static_cast<double>(amount(regimes[at + 1])));
    const double limit =
        at == 0 && has_least ? std::min(between, static_cast<double>(amount(regimes[0])) * kFewRows) : between;
    regimes[at].room = static_cast<std::int64_t>(limit) + 1 - work.results;
  }
  return regimes;
}

}  // namespace regraft::rocm
