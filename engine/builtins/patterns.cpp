#include <regraft/engine/builtins/patterns.hpp>

#include <fmt/format.h>

#include <array>
#include <bit>

#include "engine/transaction.hpp"
#include <regraft/engine/builtins/graphs.hpp>
#include <regraft/engine/builtins/lists.hpp>
#include <regraft/engine/builtins/numbers.hpp>

namespace regraft::engine::pattern {
namespace {

const ir::Tensor* uniform_constant(Match& m, OperandId x) {
  const ir::Tensor* held = m.graph.constant(x);
  return held != nullptr && builtin::is_uniform(*held) ? held : nullptr;
}

/// Besides its root, a pattern sees only what can be merged or computed again without a change of meaning.
bool is_open_to_rules(const Match& m, OperatorId y) {
  return (m.graph[y].kind <= KindId::constant || m.graph.is_pure(y)) &&
         (m.transaction == nullptr || !m.transaction->is_pinned(y));
}

}  // namespace

bool is_one_of(Match& m, OperatorId y, List<KindId> ops) {
  return present(y) && builtin::contains(m, ops, m.graph[y].kind);
}

OperatorId owner(Match& m, OperandId x) {
  if (!present(x)) return m.fail<OperatorId>("the input is absent");
  const OperatorId y = m.graph.producer(x);
  if (m.is_fact) m.facts->watch(y);
  if (is_open_to_rules(m, y)) return y;
  return m.fail<OperatorId>(
      [&] { return m.graph.describe(y) + " is not pure, or touches a value that is changed in place"; });
}

OperatorId producer(Match& m, OperandId x) {
  const OperatorId y = owner(m, x);
  if (!present(y) || m.graph[y].output_count == 1 || builtin::result(m, y) == x) return y;
  return m.fail<OperatorId>([&] { return "this is not the first output of " + m.graph.describe(y); });
}

List<Int> orders(Match& m, OperatorId y) {
  static constexpr std::array<Int, 2> kOrders{0, 1};
  const ir::Traits traits = m.graph.kind_of(y).traits;
  const List<OperandId> inputs = m.graph.inputs(y);
  const auto ignores_sign_of_zero = [&] {
    return m.rule->entry->fidelity != grammar::Fidelity::exact ||
           ir::is_integer(m.graph.type(m.graph.output(y)).element);
  };
  const bool commutes =
      traits.has(ir::Trait::commutative) || (traits.has(ir::Trait::commutative_in_value) && ignores_sign_of_zero());
  return List<Int>(kOrders).first(commutes && inputs.size() == 2 && inputs[0] != inputs[1] ? 2 : 1);
}

OperandId named_input(Match& m, OperatorId y, String name) {
  const ir::Schema* schema = m.graph.kind_of(y).schema;
  const std::optional<std::size_t> position = schema != nullptr ? schema->input_position(name) : std::nullopt;
  return position ? m.graph.input(y, *position) : OperandId::none;
}

bool is_filled_with(Match& m, OperandId x, Int number) {
  const ir::Tensor* held = uniform_constant(m, x);
  if (held == nullptr) return false;
  return ir::is_float(held->type()) ? is_filled_with(m, x, static_cast<Float>(number), false)
                                    : builtin::to_int(m, builtin::tensor(m, x)) == number;
}

bool is_filled_with(Match& m, OperandId x, Float number, bool roughly) {
  const ir::Tensor* held = uniform_constant(m, x);
  if (held == nullptr) return false;
  const Float actual = held->number(0);
  if (!ir::is_float(held->type())) return actual == number;
  const Float rounded = ir::Tensor::from_numbers(held->type(), {}, {&number, 1}).number(0);
  // A number out of the type's range is not the zero or the infinity that it rounds to.
  if ((rounded == 0) != (number == 0) || std::isinf(rounded) != std::isinf(number)) return false;
  return roughly ? builtin::is_near(actual, rounded, held->type())
                 : actual == rounded && std::signbit(actual) == std::signbit(rounded);
}

bool same_float(Match& /*m*/, Float a, Float b) {
  // An attribute is an f32, which a decimal literal is rounded to. What came from an f64 constant is not.
  const Float rounded = static_cast<float>(a) == a ? static_cast<float>(b) : b;
  return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(rounded) && (a != 0 || b == 0);
}

bool is_sole(Match& m, OperandId x, List<OperatorId> matched) {
  if (m.is_fact && present(x)) m.facts->watch_readers(x);
  return !present(x) || m.graph.all_readers(x, [&](OperatorId reader) {
    return builtin::contains(m, matched, reader) || m.fail([&] {
      const bool is_output = m.graph[reader].kind == KindId::output;
      return fmt::format("{} is also {}", m.describe(x),
                         is_output ? "an output of the graph" : "read by " + m.graph.describe(reader));
    });
  });
}

bool keeps_shape(Match& m, OperatorId y, List<OperandId> kept) {
  if (!m.graph.kind_of(y).traits.has(ir::Trait::elementwise)) return true;
  const OperandId result = m.graph.output(y);
  const auto broadcast = [&](List<OperandId> values) {
    std::optional shape = ir::ShapeId::scalar;
    for (const OperandId value : values) {
      if (present(value) && shape) shape = m.graph.shapes().broadcast(*shape, m.graph.type(value).shape, result);
    }
    return shape;
  };
  const std::optional<ir::ShapeId> without = broadcast(kept);
  // An unknown rank made up for the result stands for any shape, so it proves nothing.
  if (without && without != ir::Shapes::unranked(result) && without == broadcast(m.graph.inputs(y))) return true;
  return m.fail([&] {
    return fmt::format("the rule drops an input of {} that may broadcast the result to a larger shape",
                       m.graph.describe(y));
  });
}

List<OperatorId> duplicates(Match& m, OperatorId y) { return m.transaction->duplicates().find(y, m.arena); }

List<OperatorId> readers(Match& m, OperandId x, Int depth, OperatorId root) {
  if (!present(x) || !present(root)) return {};
  const ir::Graph& graph = m.graph;
  const auto in_order = [&](std::vector<OperatorId>& ops) {
    std::ranges::sort(ops, {}, [&](OperatorId y) { return std::pair(graph[y].rank, y); });
    ops.erase(std::ranges::unique(ops).begin(), ops.end());
  };
  std::vector<OperatorId> found;
  std::vector<OperandId> values{x};
  for (Int step = 0; step < depth; ++step) {
    std::vector<OperatorId> next;
    for (const OperandId value : values)
      graph.for_each_reader(value, [&](OperatorId reader) { next.push_back(reader); });
    in_order(next);
    values.clear();
    for (const OperatorId y : next) {
      if (!is_open_to_rules(m, y)) continue;
      if (graph[y].region == graph[root].region && graph[y].kind != KindId::output) found.push_back(y);
      std::ranges::copy(graph.outputs(y), std::back_inserter(values));
    }
  }
  if (depth > 1) in_order(found);
  return m.arena.copy<OperatorId>(found);
}

bool is_new_group(Match& m, OperatorId y, OperandId shared) {
  return !m.transaction->tried_groups().contains({m.rule, y, shared}) || m.fail("it was tried with an earlier sibling");
}

bool close_group(Match& m, List<OperatorId> members, OperandId shared) {
  for (const OperatorId member : members) m.transaction->tried_groups().insert({m.rule, member, shared});
  return !members.empty() || m.fail("no reader of the shared value fits the pattern");
}

Value ask(Match& m, Int fact, OperandId x) {
  return m.facts != nullptr ? m.facts->ask(m, fact, x) : Facts(m.graph).ask(m, fact, x);
}

bool replace(Match& m, OperatorId y, List<OperandId> results, bool prove_shape) {
  if (m.is_failing() || !present(y)) return false;
  const std::uint32_t count = m.graph[y].output_count;
  if (results.size() > count) return m.fail("the rule gives {} results for {} outputs", results.size(), count);
  if (results.size() < count && !builtin::can_drop_outputs(m, y, results.size())) return false;
  for (std::uint32_t position = 0; position < results.size(); ++position) {
    if (!m.transaction->replace(m.graph.output(y, position), results[position], prove_shape)) return false;
  }
  return true;
}

bool replace(Match& m, OperatorId y, OperatorId other, bool prove_shape) {
  if (m.is_failing() || !present(y) || !present(other)) return m.fail("an operator is absent");
  return replace(m, y, builtin::slice(m, builtin::outputs(m, other), 0, m.graph[y].output_count), prove_shape);
}

bool replace(Match& m, List<OperatorId> ys, List<OperandId> results, bool prove_shape) {
  if (ys.size() != results.size())
    return m.fail("the rule gives {} results for {} siblings", results.size(), ys.size());
  return std::ranges::equal(ys, results,
                            [&](OperatorId y, OperandId result) { return replace(m, y, result, prove_shape); });
}

}  // namespace regraft::engine::pattern
