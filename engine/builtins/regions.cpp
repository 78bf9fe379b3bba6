// Reading and building subgraphs, and the conversions of a placement.
#include <fmt/format.h>

#include "engine/transaction.hpp"
#include "ir/editor.hpp"
#include <regraft/engine/builtins/graphs.hpp>
#include <regraft/engine/builtins/patterns.hpp>

namespace regraft::engine::builtin {

List<OperandId> branch(Match& m, OperatorId y, String name) {
  const ir::AttributeValue* held = present(y) ? ir::find(m.graph.attributes(y), name) : nullptr;
  const auto* region = std::get_if<ir::RegionId>(held);
  if (region == nullptr || !m.graph[*region].inputs.empty() || m.transaction == nullptr ||
      !m.transaction->hoist(*region))
    return m.fail<List<OperandId>>("`{}` is not the one subgraph of the root, without inputs, that the rule takes",
                                   name);
  return m.arena.copy(m.graph.outputs(*region));
}

OperatorId subgraph(Match& m, OperatorId y) {
  const bool is_inside = present(y) && m.graph[y].region != ir::RegionId::root;
  return is_inside ? m.graph[m.graph[y].region].output : m.fail<OperatorId>("the operator is in no subgraph");
}

List<OperandId> arguments(Match& m, OperatorId graph) {
  return present(graph) ? m.arena.copy<OperandId>(m.graph[m.graph[graph].region].inputs) : List<OperandId>{};
}

List<OperandId> results(Match& m, OperatorId graph) {
  if (m.is_fact && present(graph)) m.facts->watch(graph);
  return inputs(m, graph);
}

bool is_invariant(Match& m, OperatorId y) {
  const ir::Graph& graph = m.graph;
  if (!present(y) || graph[y].region == ir::RegionId::root || !graph.regions(y).empty()) return false;
  const auto is_inner = [&](OperandId x) { return present(x) && graph[graph.producer(x)].region == graph[y].region; };
  return std::ranges::none_of(graph.inputs(y), is_inner) && graph.is_pure(y);
}

}  // namespace regraft::engine::builtin

namespace regraft::engine::pattern {
namespace {

Int step(Match& m, ir::RegionId region) { return ir::index(std::exchange(m.region, region)); }

}  // namespace

Int step_out(Match& m) {
  if (m.region == ir::RegionId::root) m.fail("the operator is in no subgraph");
  return step(m, m.is_failing() ? m.region : m.graph[m.region].parent);
}

Int step_to(Match& m, OperandId x) { return step(m, m.graph[m.graph.producer(x)].region); }

Int step_in(Match& m) {
  // Nothing else would take the region back.
  if (m.transaction == nullptr && !m.builds_verbatim) m.fail("only a rule or a test can build a subgraph");
  return step(m, m.is_failing() ? m.region : m.graph.add_region(m.region));
}

Int step_in(Match& m, OperatorId taken) {
  if (m.transaction == nullptr || !present(taken)) m.fail("only a rule can give a subgraph other results");
  const Int outer = step_in(m);
  if (m.is_failing()) return outer;
  const ir::RegionId old = m.graph[taken].region;
  ir::Editor(m.graph).region(m.region).inputs = m.graph[old].inputs;
  m.transaction->take_over(old, m.region);
  return outer;
}

OperandId add_argument(Match& m, OperandId like, String name) {
  if (m.is_failing() || !present(like)) return m.fail<OperandId>("a value is absent");
  ir::Type type = m.graph.type(like);
  type.contents = ir::ShapeId::none;
  ir::Editor editor(m.graph);
  const OperandId argument = m.graph.output(editor.stage({.kind = KindId::input, .region = m.region}));
  m.graph.set_type(argument, type);
  m.graph.set_name(argument, m.graph.add_name(name));
  editor.region(m.region).inputs.push_back(argument);
  return argument;
}

OperatorId end_subgraph(Match& m, List<OperandId> results) {
  if (m.is_failing() || std::ranges::count(results, OperandId::none) > 0)
    return m.fail<OperatorId>("a result is absent");
  ir::Editor editor(m.graph);
  const OperatorId output =
      editor.stage({.kind = KindId::output, .inputs = results, .output_count = 0, .region = m.region});
  ir::Region& region = editor.region(m.region);
  region.output = output;
  for (std::size_t at = 0; at < results.size(); ++at)
    region.output_names.push_back(fmt::format("result{}_{}", ir::index(m.region), at));
  return output;
}

OperandId second_form(Match& m, OperandId x) { return m.transaction->conversions().second_form(m.graph, x); }

OperandId note_conversion(Match& m, OperandId x, OperandId result, bool is_into) {
  if (!present(result)) return m.fail<OperandId>("a conversion has no result");
  if (result != x) m.transaction->conversions().notes.push_back({x, result, is_into});
  return result;
}

bool offer(Match& m, bool is_binding) {
  Conversions& conversions = m.transaction->conversions();
  conversions.notes.clear();
  conversions.is_binding = is_binding;
  return true;
}

}  // namespace regraft::engine::pattern
