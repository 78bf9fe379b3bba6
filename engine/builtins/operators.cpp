// What rules can ask of an operator.
#include <fmt/format.h>

#include "engine/fold.hpp"
#include "engine/narrow_floats.hpp"
#include "engine/transaction.hpp"
#include <regraft/engine/builtins/graphs.hpp>
#include <regraft/ir/inference.hpp>

namespace regraft::engine::builtin {
namespace {

bool exists(Match& m, OperatorId y) { return present(y) || m.fail("an operator is absent"); }

bool is_listed_once(const Match& m, OperatorId y) {
  return present(y) && is_wide(m.graph[y]) && m.transaction != nullptr && m.graph.is_live(y);
}

}  // namespace

KindId kind(Match& m, OperatorId y) { return exists(m, y) ? m.graph[y].kind : KindId::none; }

// A copy, since building may move the graph's own array.
List<OperandId> inputs(Match& m, OperatorId y) {
  if (is_listed_once(m, y)) return m.transaction->wide_inputs(y);
  return exists(m, y) ? m.arena.copy(m.graph.inputs(y)) : List<OperandId>{};
}

List<OperandId> outputs(Match& m, OperatorId y) {
  if (is_listed_once(m, y)) return m.transaction->wide_outputs(y);
  const std::uint32_t count = exists(m, y) ? m.graph[y].output_count : 0;
  return map(m, std::views::iota(0U, count), [&](std::uint32_t position) { return m.output(y, position); });
}

bool can_drop_outputs(Match& m, OperatorId y, std::size_t count) {
  const ir::Kind& kind = m.graph.kind_of(y);
  for (auto position = static_cast<std::uint32_t>(count); position < m.graph[y].output_count; ++position) {
    if (m.is_fact) m.facts->watch_readers(m.graph.output(y, position));
    const ir::Operand& extra = m.graph[m.graph.output(y, position)];
    const ir::Port* port = kind.schema != nullptr ? ir::port_at(kind.schema->outputs, position) : nullptr;
    const bool is_idle = extra.use_count == 0 && port != nullptr && port->arity == ir::Arity::optional &&
                         !kind.traits.has(ir::Trait::modal_outputs);
    if (!extra.omitted && !is_idle)
      return m.fail([&] { return fmt::format("{} also has an output {}", m.graph.describe(y), position); });
  }
  return true;
}

OperandId result(Match& m, OperatorId y) {
  if (!present(y)) return OperandId::none;
  const std::uint32_t count = m.graph[y].output_count;
  if (count == 0) return m.fail<OperandId>("an operator has no result");
  return count == 1 || can_drop_outputs(m, y, 1) ? m.output(y, 0) : OperandId::none;
}

OperatorId parent(Match& m, OperatorId y) { return exists(m, y) ? m.graph[m.graph[y].region].owner : OperatorId::none; }

bool is_pure(Match& m, OperatorId y) { return exists(m, y) && m.graph.is_pure(y); }

bool uses_fp8(Match& m, OperatorId y) {
  const auto is_fp8 = [&](OperandId value) { return present(value) && ir::is_fp8(m.graph.type(value).element); };
  return exists(m, y) &&
         (std::ranges::any_of(m.graph.outputs(y), is_fp8) || std::ranges::any_of(m.graph.inputs(y), is_fp8));
}

bool is_legal(Match& m, OperatorId y) { return exists(m, y) && ir::accepts_types(m.graph, y); }

bool is_lacking(Match& m, OperatorId y) {
  if (m.transaction == nullptr) return m.fail("only a rule can ask what the target lacks");
  return exists(m, y) && m.transaction->restraints().first_match(grammar::Stance::lacks, y) != nullptr;
}

bool has_trait(Match& m, KindId op, String trait) {
  if (!present(op)) return false;
  const ir::Kind& kind = m.graph[op];
  const std::optional<ir::Trait> standard = ir::trait_named(trait);
  return standard ? kind.traits.has(*standard) : kind.schema != nullptr && kind.schema->has_tag(trait);
}

Int opset(Match& m, KindId op) {
  const ir::Dialect* dialect = present(op) ? m.graph[op].dialect : nullptr;
  if (dialect == nullptr && present(op)) dialect = m.graph.dialects()->of_domain(m.graph[op].domain);
  return dialect != nullptr ? m.graph.version(*dialect) : m.fail<Int>("the operator is of no dialect");
}

bool is_foldable(Match& m, OperatorId y) { return exists(m, y) && may_fold(m.graph, y); }

List<OperandId> folded(Match& m, OperatorId y) {
  const std::optional<std::vector<TensorId>> results = is_foldable(m, y) ? fold(m.graph, y) : std::nullopt;
  if (!results) return m.fail<List<OperandId>>("it cannot be folded, or its results would make the model larger");
  return map(m, *results, [&](TensorId value) { return constant(m, value); });
}

OperandId precomputed(Match& m, OperandId x) {
  if (!present(x) || m.is_failing() || is_constant(m, x)) return x;
  const OperatorId y = m.graph.producer(x);
  const std::optional<std::vector<TensorId>> results = may_fold(m.graph, y) ? fold(m.graph, y, true) : std::nullopt;
  if (!results) return m.fail<OperandId>([&] { return m.describe(x) + " cannot be folded"; });
  const OperandId value = constant(m, (*results)[output_index(m, x)]);
  if (has_overflowed(m.graph, y, *m.graph.constant(value)) || has_underflowed(m.graph, y, *m.graph.constant(value)))
    return m.fail<OperandId>("folding {} would make constants too large or too small for their type",
                             m.graph.kind_of(y).name());
  return value;
}

bool computes_the_same(Match& m, OperatorId a, OperatorId b) {
  return exists(m, a) && exists(m, b) && m.graph.is_pure(a) && m.graph[a].kind == m.graph[b].kind &&
         m.graph[a].attributes == m.graph[b].attributes && m.graph[a].output_count == m.graph[b].output_count &&
         std::ranges::equal(m.graph.inputs(a), m.graph.inputs(b));
}

List<OperandId> expanded(Match& m, OperatorId y) {
  const ir::Schema* schema = exists(m, y) ? m.graph.kind_of(y).schema : nullptr;
  const std::vector<OperandId> results =
      schema != nullptr && schema->body ? schema->body(m.graph, y) : std::vector<OperandId>{};
  return results.empty() ? m.fail<List<OperandId>>("it has no body, or that cannot be built")
                         : m.arena.copy<OperandId>(results);
}

}  // namespace regraft::engine::builtin
