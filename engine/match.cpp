#include <regraft/engine/match.hpp>

#include <fmt/format.h>

#include "engine/transaction.hpp"
#include <regraft/support/error.hpp>

namespace regraft::engine {

KindId kind_named(ir::Graph& graph, const ir::Dialect& dialect, std::string_view name) {
  const ir::Schema* any_version = dialect.newest_named(name);
  const KindId kind = any_version != nullptr ? graph.kind(dialect.domain, any_version->spelling) : KindId::none;
  const bool is_available = present(kind) && graph[kind].schema != nullptr && graph[kind].schema->name == name;
  return is_available ? kind : graph.unknown_kind(dialect.domain, name, "unavailable");
}

Linkage::Linkage(const RuleUnit& linked)
    : unit(linked),
      catalog(linked.library.catalog),
      kinds(catalog.kinds.size(), KindId::none),
      externals(catalog.externals.size()) {}

KindId Linkage::resolve(ir::Graph& graph, std::uint32_t index) {
  const auto [dialect_name, name] = catalog.kinds[index];
  const ir::Dialect* dialect = graph.dialects()->named(dialect_name);
  if (dialect == nullptr)
    throw Error("the rules need the dialect `{}`, which the graph was not made with", dialect_name);
  return kinds[index] = kind_named(graph, *dialect, name);
}

bool Match::commit(bool wanted) {
  const bool done = transaction->finish(wanted && !is_failing());
  folded.clear();
  failed();
  return done;
}

bool Match::give_up() { return fail("one attempt may take at most {} steps", kMostSteps); }

Value Match::call_external(std::uint32_t index, List<Value> arguments) {
  const External* function = rule->linkage->externals[index];
  if (function == nullptr) return fail<Value>("a dialect cannot call the host");
  // The host must not see the stand-ins that an undefined argument leaves.
  return is_failing() ? Value{} : function->call(*this, arguments);
}

OperandId Match::output(OperatorId op, std::uint32_t position) const {
  const OperandId value = graph.output(op, position);
  for (const auto& [result, constant] : folded) {
    if (result == value) return constant;
  }
  return graph[value].omitted ? OperandId::none : value;
}

std::string Match::describe(OperandId value) const {
  if (!present(value)) return "nothing";
  const OperatorId producer = graph.producer(value);
  if (graph[producer].kind > KindId::constant) return graph.describe(producer);
  const std::string_view what = graph[producer].kind == KindId::input ? "input" : "constant";
  return graph.name(value).empty() ? fmt::format("a {}", what) : fmt::format("the {} `{}`", what, graph.name(value));
}

void Match::describe(fmt::string_view format, fmt::format_args arguments) {
  if (reason && !failing_) *reason = fmt::vformat(format, arguments);
}

}  // namespace regraft::engine
