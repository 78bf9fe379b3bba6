#include "backends/rocm/plan/problems.hpp"

#include "backends/rocm/plan/schedules.hpp"
#include <regraft/support/error.hpp>

namespace regraft::rocm {
namespace {

using ir::OperandId;

/// Of the operators between a product and its softmax, or between an operand and its tensor.
constexpr int kLongestChain = 16;
constexpr std::int64_t kWidestKeys = 256;
/// Of an axis, so that a block counts along it in 32 bits.
constexpr std::int64_t kLongest = INT32_MAX / 2;

bool has_definition(const ir::Graph& graph, OperandId value) {
  return find_definition(graph.kind_of(graph.producer(value))) != nullptr;
}

/// Reads through views, and takes everything else as stored, to show how an operand lies in memory.
class ViewProbe final : public Context {
 public:
  explicit ViewProbe(ir::Graph& graph) : graph_(graph) {}

  bool is_along_depth(const Operation& operation, const Product::Operand& operand, Size sides, Size depths) {
    const Expr side = table_.variable("side", sides);
    const Expr depth = table_.variable("depth", depths);
    return runs_along_depth(operand({operation, *this, table_}, table_.index(0), side, depth), side, depth, sides == 1);
  }

  Expr element(OperandId value, Expr at) override {
    if (has_definition(graph_, value) && views_++ < kLongestChain) {
      const Site site(Operation(graph_, value), *this, table_);
      if (site.role() <= FusionRole::spread || site.role() == FusionRole::conversion)
        return site.definition().element(site, at);
    }
    return stored(graph_.type(value).element, at);
  }
  Expr lookup(const ir::Tensor& tensor, Expr at) override { return stored(tensor.type(), at); }
  Expr checked(Expr index, Size /*extent*/) override { return index; }
  Expr combine(const std::string& /*combiner*/, Expr identity, Size /*count*/, Expr /*at*/,
               const Term& /*term*/) override {
    return identity;
  }

 private:
  Expr stored(ElementType type, Expr at) { return load(table_.address(BufferId::none, type), at); }

  ir::Graph& graph_;
  Expressions table_;
  int views_ = 0;
};

/// Whether it is a view of quantised weights. A BLAS could only read those once they had been widened in memory.
bool is_compact(ir::Graph& graph, OperandId value) {
  while (has_definition(graph, value)) {
    const Operation operation(graph, value);
    if (operation.definition().expands) return true;
    if ((operation.role() > FusionRole::spread && operation.role() != FusionRole::conversion) || !operation.has(0))
      break;
    value = graph.input(operation.id(), 0);
  }
  return false;
}

/// The operands of a convolution are put in the order that suits it, as are weights that nothing else reads.
void probe_operands(Problem& problem, ir::Graph& graph, const Operation& operation, const Product& product) {
  constexpr std::int64_t kThin = 4;
  if (product.weights_are_left) return;
  const OperandId weights = graph.input(operation.id(), 1);
  const bool can_reorder =
      graph.constant(weights) != nullptr && count_readers(graph, weights) == 1 && product.weight_order.moves_anything();
  problem.left_is_across = !ViewProbe(graph).is_along_depth(operation, product.left, product.rows, product.depth);
  problem.right_is_across =
      !can_reorder && !ViewProbe(graph).is_along_depth(operation, product.right, product.columns, product.depth);
  problem.suits_rows = std::min(problem.rows, problem.columns) <= kThin &&
                       !(problem.rows > problem.columns ? problem.left_is_across : problem.right_is_across);
}

bool makes_scores(const Operation& candidate, const Operation& operation) {
  const Attention attention = operation.definition().attention(operation);
  const Product product = candidate.definition().product(candidate);
  // All the rows of a block must have the same keys.
  return !product.weights_are_left && candidate.element(0) == operation.element(1) &&
         product.columns == attention.depth &&
         count_of(candidate.shape()) == attention.batch * attention.rows * attention.depth &&
         divides(attention.rows, product.rows) && product.depth.is_fixed() && product.depth != 0 &&
         at_most(product.depth, kWidestKeys);
}

OperandId search_scores(ir::Graph& graph, const Operation& attention, OperandId value, int chain) {
  if (value == OperandId::none || chain > kLongestChain || count_readers(graph, value) > 1 ||
      !has_definition(graph, value) || count_of(graph, value) != count_of(attention.shape(0))) {
    return OperandId::none;
  }
  const Operation operation(graph, value);
  const FusionRole role = operation.role();
  if (role == FusionRole::product && makes_scores(operation, attention)) return value;
  if (role != FusionRole::reshape && role != FusionRole::conversion && role != FusionRole::elementwise)
    return OperandId::none;
  for (const OperandId input : graph.inputs(operation.id())) {
    if (const OperandId found = search_scores(graph, attention, input, chain + 1); found != OperandId::none)
      return found;
  }
  return OperandId::none;
}

}  // namespace

std::vector<Estimate> MethodChoices::candidates(const Problem& problem) const {
  std::vector<Estimate> all = rank_methods(architecture, problem);
  if (problem.suits_blas && blas != BlasUse::where_faster) {
    std::erase_if(all, [&](const Estimate& estimate) {
      return (estimate.method.kind == Method::Kind::blas) == (blas == BlasUse::never);
    });
  }
  return all;
}

const Method& MethodChoices::method_for(const Problem& problem) {
  const auto [found, added] = methods.try_emplace(problem);
  if (added) found->second = candidates(problem).at(0).method;
  return found->second;
}

bool MethodChoices::save_registers(const Problem& problem) {
  Method& method = methods.at(problem);
  const std::vector<Estimate> all = candidates(problem);
  const std::int64_t present = std::ranges::find(all, method, &Estimate::method)->registers;
  const std::int64_t most = std::max(present * 3 / 4, std::ranges::min(all, {}, &Estimate::registers).registers);
  if (most >= present) return false;
  method = std::ranges::find_if(all, [&](const Estimate& estimate) { return estimate.registers <= most; })->method;
  return true;
}

int count_readers(const ir::Graph& graph, OperandId value) {
  int count = 0;
  graph.for_each_reader(value, [&](ir::OperatorId reader) {
    count += graph[reader].output_count == 1 && is_made_of_sizes(graph, graph.output(reader)) ? 0 : 1;
  });
  return count;
}

std::optional<Problem> product_problem(ir::Graph& graph, const Operation& operation, FirstReader reader,
                                       const Typical& typical) {
  constexpr std::int64_t kMostWindowElements = std::int64_t{1} << 28U;
  const Product product = operation.definition().product(operation);
  const ElementType type = operation.element(0);
  Problem problem{.type = type,
                  .batch = typical(product.batch),
                  .rows = typical(product.rows),
                  .columns = typical(product.columns),
                  .depth = typical(product.depth),
                  .depth_varies = !product.depth.is_fixed(),
                  .images = typical(product.images),
                  .windows = product.windows,
                  .reader = reader};
  const bool is_slight = problem.depth < 8 || (problem.rows * problem.columns < 16 && problem.depth < 256) ||
                         (product.weights_are_left && problem.rows < 4);
  if (is_slight || std::max({problem.batch, problem.rows, problem.columns, problem.depth}) > kLongest) {
    return std::nullopt;
  }
  const bool fits = !product.windows || problem.batch * problem.columns <= kMostWindowElements / problem.depth;
  // With a scale or a depth of 0, a BLAS skips its operands, and so their NaNs, or its result.
  problem.suits_blas = is_float(type) && !is_fp8(type) && type == operation.element() && fits && product.scale != 0 &&
                       is_positive_with(product.depth, count_of(operation.shape()));
  for (const OperandId operand : graph.inputs(operation.id())) problem.suits_blas &= !is_compact(graph, operand);
  probe_operands(problem, graph, operation, product);
  return problem;
}

OperandId find_scores(ir::Graph& graph, const Operation& attention) {
  return search_scores(graph, attention, graph.input(attention.id(), 0), 0);
}

Problem attention_problem(ir::Graph& graph, const Operation& attention, OperandId scores, const Typical& typical) {
  const Attention shape = attention.definition().attention(attention);
  if (std::max(typical(shape.rows), typical(shape.depth)) > kLongest)
    throw Error("an attention has more than {} queries or keys", kLongest);
  return {.type = attention.element(1),
          .batch = typical(shape.batch),
          .rows = typical(shape.rows),
          .columns = shape.columns.fixed(),
          .depth = typical(shape.depth),
          .is_attention = true,
          .is_causal = shape.is_causal,
          .key_width = scores == OperandId::none ? 0 : Operation(graph, scores).shape(0).back().fixed()};
}

}  // namespace regraft::rocm
