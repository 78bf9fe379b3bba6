#include "engine/build_cache.hpp"

#include "engine/arguments.hpp"
#include "ir/editor.hpp"

namespace regraft::engine {
namespace {

/// `none` unless the arguments start with one input, which is no constant.
OperandId only_input(const Match& m, List<Argument> arguments) {
  const auto* input =
      !arguments.empty() && arguments[0].role == Role::input ? arguments[0].value.as<OperandId>() : nullptr;
  return input != nullptr && m.graph.constant(*input) == nullptr ? *input : OperandId::none;
}

bool is_spelled(const Value& value, const ir::AttributeValue& held) {
  if (const auto* numbers = std::get_if<std::vector<Int>>(&held)) {
    const auto is_equal = [](const Value& element, Int number) {
      return element.as<Int>() != nullptr && *element.as<Int>() == number;
    };
    return value.as<ValueList>() != nullptr && std::ranges::equal(value.elements(), *numbers, is_equal);
  }
  const Int number = std::get<Int>(held);
  return value.as<DType>() != nullptr ? static_cast<Int>(*value.as<DType>()) == number
                                      : value.as<Int>() != nullptr && *value.as<Int>() == number;
}

}  // namespace

OperatorId BuildCache::find(Match& m, KindId kind, List<Argument> arguments) const {
  const OperandId x = only_input(m, arguments);
  const auto is_same = [](const Argument& argument, const auto& given) {
    return argument.role == Role::named && argument.name == given.first && is_spelled(argument.value, given.second);
  };
  for (const Entry& entry : entries_) {
    if (entry.kind != kind || !present(x) || entry.input != m.graph.type(x) ||
        !std::ranges::equal(arguments.subspan(1), entry.given, is_same))
      continue;
    const OperatorId y = ir::Editor(m.graph).stage({kind, {&x, 1}, entry.attributes, 1, m.region});
    m.graph.set_type(m.graph.output(y), entry.result);
    return y;
  }
  return OperatorId::none;
}

void BuildCache::insert(Match& m, OperatorId y, List<Argument> arguments) {
  const ir::Graph& graph = m.graph;
  const OperandId x = only_input(m, arguments);
  if (!present(x) || graph[y].input_count != 1 || graph[y].output_count != 1) return;
  // What is unknown of one result says nothing of another, and one whose elements are known may have been folded.
  const ir::Type result = graph.type(graph.output(y));
  const auto is_older = [&](Dim dim) {
    return dim.is_static() ||
           graph.shapes().all_unknowns(dim, [&](OperandId value) { return value != graph.output(y); });
  };
  if (result.contents != ir::ShapeId::none || !ir::Shapes::is_ranked(result.shape) ||
      !std::ranges::all_of(graph.shapes().dims(result.shape), is_older))
    return;
  Entry entry{graph[y].kind, graph.type(x), result, graph[y].attributes};
  for (const Argument& argument : arguments.subspan(1)) {
    const ir::AttributeSchema* declared =
        argument.role == Role::named ? graph.kind_of(y).schema->attribute(argument.name) : nullptr;
    std::optional<ir::AttributeValue> held =
        declared != nullptr ? to_attribute(argument.value, declared->type) : std::nullopt;
    if (!held || !(std::holds_alternative<Int>(*held) || std::holds_alternative<std::vector<Int>>(*held))) return;
    entry.given.emplace_back(argument.name, *std::move(held));
  }
  entries_.at(next_++ % kEntries) = std::move(entry);
}

}  // namespace regraft::engine
