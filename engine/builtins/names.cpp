// Strings, names, metadata and the graph's interface.
#include "engine/transaction.hpp"
#include "ir/editor.hpp"
#include <regraft/engine/builtins/graphs.hpp>
#include <regraft/engine/builtins/lists.hpp>

namespace regraft::engine::builtin {
namespace {

bool may_change_interface(Match& m) {
  return (m.transaction != nullptr && m.rule->entry->fidelity == grammar::Fidelity::lossy) ||
         m.fail("only a lossy rule may change the graph's inputs and outputs");
}

}  // namespace

String add(Match& m, String a, String b) {
  const List<char> joined = add(m, List<char>(a), List<char>(b));
  return {joined.data(), joined.size()};
}

/// The parts between the stars are each taken as early as they fit, which leaves the most room for the others.
bool fits_glob(Match& m, String text, String glob) {
  const std::size_t first_star = glob.find('*');
  if (first_star == String::npos) return text == glob;
  if (!m.spend(text.size()) || !text.starts_with(glob.substr(0, first_star))) return false;
  text.remove_prefix(first_star);
  glob.remove_prefix(first_star + 1);
  for (std::size_t star = glob.find('*'); star != String::npos; star = glob.find('*')) {
    const std::size_t found = text.find(glob.substr(0, star));
    if (found == String::npos) return false;
    text.remove_prefix(found + star);
    glob.remove_prefix(star + 1);
  }
  return text.ends_with(glob);
}

// Copies, since naming what is built may move the graph's own text.
String name(Match& m, OperandId x) {
  return present(x) ? m.arena.copy(m.graph.name(x)) : m.fail<String>("a value is absent");
}

String name(Match& m, OperatorId y) {
  return present(y) ? m.arena.copy(m.graph.name(y)) : m.fail<String>("an operator is absent");
}

String metadata(Match& m, OperatorId y, String key) {
  return present(y) ? m.graph.metadata(y, key) : m.fail<String>("an operator is absent");
}

bool is_input(Match& m, OperandId x) {
  if (!present(x)) return false;
  const ir::Operator& source = m.graph[m.graph.producer(x)];
  return source.kind == KindId::input && source.region == ir::RegionId::root;
}

bool is_output(Match& m, OperandId x) {
  if (!present(x)) return false;
  if (m.is_fact) m.facts->watch_readers(x);
  return !m.graph.all_readers(x, [&](OperatorId reader) { return reader != m.graph[ir::RegionId::root].output; });
}

OperandId new_input(Match& m, OperandId x, OperandId like) {
  if (m.is_failing() || !may_change_interface(m)) return OperandId::none;
  if (!is_input(m, x) || m.graph.default_of(x) != nullptr || !has_dtype(m, like))
    return m.fail<OperandId>("`new_input` takes an input without a default, and a tensor of a known type");
  const ir::Type type{.element = m.graph.type(like).element, .shape = m.graph.type(like).shape};
  const OperandId input = m.graph.output(ir::Editor(m.graph).stage({.kind = KindId::input}));
  m.graph.set_type(input, type);
  m.graph.set_name(input, m.graph[x].name);
  m.transaction->exchange_input({x, input});
  return input;
}

OperandId new_output(Match& m, OperandId x) {
  if (may_change_interface(m)) m.transaction->allow_as_output(x);
  return x;
}

}  // namespace regraft::engine::builtin
