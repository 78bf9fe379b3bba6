#include "engine/arguments.hpp"

#include <fmt/format.h>

#include <bit>

#include "engine/print.hpp"
#include <regraft/engine/builtins/graphs.hpp>
#include <regraft/engine/builtins/patterns.hpp>

namespace regraft::engine {
namespace {

using ir::AttributeType;

Value from_constant(Match& m, OperandId input, const ir::AttributeSchema& declared) {
  if (!builtin::is_constant(m, input))
    return m.fail<Value>(
        [&] { return fmt::format("`{}` comes from {}, which is not a constant", declared.name, m.describe(input)); });
  const TensorId tensor = builtin::tensor(m, input);
  switch (declared.type) {
    case AttributeType::integer: return builtin::to_int(m, tensor);
    case AttributeType::boolean: return builtin::to_int(m, tensor) != 0;
    case AttributeType::real: return builtin::to_float(m, tensor);
    case AttributeType::integers: return pack(m, builtin::ints(m, tensor));
    case AttributeType::reals: return pack(m, builtin::floats(m, tensor));
    default: return tensor;
  }
}

template <class Stored, class Held>
std::optional<ir::AttributeValue> scalar(const Value& value) {
  const Held* held = value.as<Held>();
  return held != nullptr ? std::optional<ir::AttributeValue>(static_cast<Stored>(*held)) : std::nullopt;
}

template <class Stored, class Held>
std::optional<ir::AttributeValue> vector(const Value& value) {
  if (value.as<ValueList>() == nullptr) return std::nullopt;
  std::vector<Stored> elements;
  for (const Value& element : value.elements()) {
    if (element.as<Held>() == nullptr) return std::nullopt;
    elements.push_back(static_cast<Stored>(*element.as<Held>()));
  }
  return elements;
}

/// Reads an argument in a way that leaves the match as it was, and returns nothing where that would fail.
template <class Read>
std::optional<Value> quietly(Match& m, const Read& read) {
  if (m.is_failing()) return std::nullopt;
  const Value value = read();
  if (!m.failed()) return value;
  if (m.reason) m.reason->clear();
  return std::nullopt;
}

bool report_unnamed(Match& m, OperatorId y, const ir::AttributeSchema& declared, const Value& value) {
  return m.fail([&] {
    const Value fallback = quietly(m, [&] { return default_of(m, y, declared); }).value_or(Value{});
    const std::string needed = fallback.is_none() ? "it absent" : "its default, " + show(m.graph, fallback);
    return fmt::format("`{}` is {}; the pattern does not name it, so it needs {}", declared.name, show(m.graph, value),
                       needed);
  });
}

/// Whether everything in `a` that `b` does not name is the same in `b`.
bool is_within(Match& m, const Rest& a, const Rest& b) {
  const ir::Schema* own = m.graph.kind_of(a.source).schema;
  const ir::Schema* other = m.graph.kind_of(b.source).schema;
  const auto agrees = [&](const std::string& name) {
    if (a.names(name)) return true;
    const ir::AttributeSchema* here = own != nullptr ? own->argument(name) : nullptr;
    const ir::AttributeSchema* there = other != nullptr && !b.names(name) ? other->argument(name) : nullptr;
    if (here == nullptr) return m.graph[a.source].attributes == m.graph[b.source].attributes;
    // Values that rules cannot read may still be the same.
    const ir::AttributeValue* given = ir::find(m.graph.attributes(a.source), name);
    const ir::AttributeValue* also = here == there ? ir::find(m.graph.attributes(b.source), name) : nullptr;
    if (given != nullptr && also != nullptr && ir::identical(*given, *also)) return true;
    const OperandId input = pattern::named_input(m, a.source, name);
    if (present(input) && input == pattern::named_input(m, b.source, name)) return true;
    const Value value = read_argument(m, a.source, *here);
    return there != nullptr ? identical(value, read_argument(m, b.source, *there))
                            : is_default(m, a.source, *here, value);
  };
  if (!std::ranges::all_of(m.graph.attributes(a.source), agrees, &ir::Attribute::name)) return false;
  if (own == nullptr) return true;
  for (std::size_t position = a.inputs; position < own->inputs.size(); ++position) {
    if (own->inputs[position].is_attribute_elsewhere && !agrees(own->inputs[position].name)) return false;
  }
  // Two kinds may give one attribute different defaults.
  return own == other || std::ranges::all_of(own->attributes, agrees, &ir::AttributeSchema::name);
}

}  // namespace

Value to_value(Match& m, const ir::AttributeValue& held, AttributeType type) {
  if (const auto* number = std::get_if<Int>(&held)) {
    if (type == AttributeType::element_type) return ir::element_type_numbered(*number);
    return type == AttributeType::boolean   ? Value{*number != 0}
           : type == AttributeType::integer ? Value{*number}
                                            : Value{};
  }
  const auto as = [&]<class T>(const T* stored, const auto& convert) {
    return stored != nullptr ? convert(*stored) : Value{};
  };
  const auto packed = [&](const auto& stored) { return pack(m, stored); };
  switch (type) {
    case AttributeType::real: return as(std::get_if<float>(&held), [](float real) { return Value{Float{real}}; });
    case AttributeType::string: return as(std::get_if<std::string>(&held), packed);
    case AttributeType::tensor: return as(std::get_if<TensorId>(&held), packed);
    case AttributeType::graph:
      return as(std::get_if<ir::RegionId>(&held), [&](ir::RegionId region) { return pack(m, m.graph[region].output); });
    case AttributeType::integers: return as(std::get_if<std::vector<Int>>(&held), packed);
    case AttributeType::strings: return as(std::get_if<std::vector<std::string>>(&held), packed);
    case AttributeType::reals:
      return as(std::get_if<std::vector<float>>(&held),
                [&](const auto& reals) { return pack(m, map(m, reals, [](float real) { return Float{real}; })); });
    default: return {};
  }
}

std::optional<ir::AttributeValue> to_attribute(const Value& value, AttributeType type) {
  switch (type) {
    case AttributeType::integer: return scalar<Int, Int>(value);
    case AttributeType::boolean: return scalar<Int, bool>(value);
    case AttributeType::element_type: return scalar<Int, DType>(value);
    case AttributeType::real: return scalar<float, Float>(value);
    case AttributeType::string: return scalar<std::string, String>(value);
    case AttributeType::tensor: return scalar<TensorId, TensorId>(value);
    case AttributeType::integers: return vector<Int, Int>(value);
    case AttributeType::reals: return vector<float, Float>(value);
    case AttributeType::strings: return vector<std::string, String>(value);
    default: return std::nullopt;
  }
}

Value default_of(Match& m, OperatorId y, const ir::AttributeSchema& declared) {
  if (!declared.computed_default)
    return declared.default_value ? to_value(m, *declared.default_value, declared.type) : Value{};
  const std::optional<ir::AttributeValue> computed = declared.computed_default(m.graph, y);
  return computed ? to_value(m, *computed, declared.type)
                  : m.fail<Value>("the default of `{}` depends on something that is unknown", declared.name);
}

Value read_argument(Match& m, OperatorId y, const ir::AttributeSchema& declared) {
  Value value;
  if (const ir::AttributeValue* given = ir::find(m.graph.attributes(y), declared.name)) {
    value = to_value(m, *given, declared.type);
    if (value.is_none()) return m.fail<Value>("`{}` is of a type that rules cannot read", declared.name);
  } else if (const OperandId input = pattern::named_input(m, y, declared.name); present(input)) {
    value = from_constant(m, input, declared);
  }
  // An empty list of axes means what no list means.
  const bool is_blank =
      value.is_none() || (declared.computed_default && value.as<ValueList>() != nullptr && value.elements().empty());
  return is_blank ? default_of(m, y, declared) : value;
}

bool is_default(Match& m, OperatorId y, const ir::AttributeSchema& declared, const Value& value) {
  const std::optional<Value> fallback = quietly(m, [&] { return default_of(m, y, declared); });
  const auto* real = value.as<Float>();
  if (fallback && real != nullptr && fallback->as<Float>() != nullptr)
    return pattern::same_float(m, *fallback->as<Float>(), *real);
  return fallback && identical(*fallback, value);
}

bool identical(const Value& left, const Value& right) {
  if (left.index() != right.index()) return false;
  if (left.as<Float>() != nullptr)
    return std::bit_cast<std::uint64_t>(*left.as<Float>()) == std::bit_cast<std::uint64_t>(*right.as<Float>());
  return left.as<ValueList>() != nullptr
             ? std::ranges::equal(left.elements(), right.elements(),
                                  [](const Value& a, const Value& b) { return identical(a, b); })
             : left == right;
}

Value pattern::attribute(Match& m, OperatorId y, String name, Int type) {
  const ir::Schema* schema = m.graph.kind_of(y).schema;
  const ir::AttributeSchema* declared = schema != nullptr ? schema->argument(name) : nullptr;
  return declared != nullptr && static_cast<Int>(declared->type) == type ? read_argument(m, y, *declared) : Value{};
}

bool pattern::has_only(Match& m, OperatorId y, Int inputs, String named, bool open) {
  const ir::Operator& op = m.graph[y];
  if (op.input_count <= inputs && (open || op.attributes == ir::AttributesId::empty)) return true;
  const ir::Schema* schema = m.graph.kind_of(y).schema;
  const Rest left_out{y, 0, named};
  const auto has_default = [&](const std::string& name) {
    const ir::AttributeSchema* declared = schema != nullptr ? schema->argument(name) : nullptr;
    if (declared == nullptr) return m.fail("it has `{}`, which the pattern does not name", name);
    const Value value = read_argument(m, y, *declared);
    return is_default(m, y, *declared, value) || report_unnamed(m, y, *declared, value);
  };
  for (auto position = static_cast<std::size_t>(inputs); position < op.input_count; ++position) {
    const ir::Port* port = schema != nullptr ? ir::port_at(schema->inputs, position) : nullptr;
    if (!present(m.graph.input(y, position)) || (port != nullptr && left_out.names(port->name))) continue;
    if (port == nullptr || !port->is_attribute_elsewhere)
      return m.fail("it has {} inputs, and the pattern {}", op.input_count, inputs);
    if (!open && !has_default(port->name)) return false;
  }
  return open || std::ranges::all_of(m.graph.attributes(y), [&](const ir::Attribute& given) {
           return left_out.names(given.name) || has_default(given.name);
         });
}

bool pattern::same_rest(Match& m, const Rest& a, const Rest& b) {
  return (present(a.source) && present(b.source) && is_within(m, a, b) && is_within(m, b, a)) ||
         m.fail("their other attributes differ");
}

}  // namespace regraft::engine
