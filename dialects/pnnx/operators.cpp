#include "dialects/pnnx/operators.hpp"

#include <fmt/format.h>

#include <utility>

#include "dialects/pnnx/expression.hpp"
#include "dialects/pnnx/parameters.hpp"
#include "ir/editor.hpp"
#include <regraft/support/error.hpp>

namespace regraft::pnnx {

using namespace ir;

struct OperatorReader::Draft {
  std::vector<OperandId> inputs;
  std::vector<Attribute> attributes;
};

namespace {

/// The attribute with the `$` names of an operator whose ports do not give them.
constexpr std::string_view kInputNames = "$";
/// The parameter `bias` is the attribute `has_bias` where a weight has that name too.
constexpr std::string_view kFlag = "has_";
/// PyTorch tells `min=0` from `min=0.0`, so the first is the attribute `min_as_int`, where that is declared.
constexpr std::string_view kInteger = "_as_int";

/// Such an operator takes whatever a line gives it.
bool is_open(const Schema& schema) { return schema.inputs.empty() || port_at(schema.inputs, SIZE_MAX) != nullptr; }

const AttributeSchema* declaration_of(const Schema& schema, std::string_view key, std::string_view text) {
  const AttributeSchema* whole = parse_integer(text) ? schema.attribute(std::string(key).append(kInteger)) : nullptr;
  if (whole != nullptr) return whole;
  return schema.input_position(key) ? schema.attribute(std::string(kFlag).append(key)) : schema.attribute(key);
}

/// What a file calls the attribute.
std::string_view key_of(const Schema& schema, std::string_view name) {
  if (name.starts_with(kFlag) && schema.input_position(name.substr(kFlag.size()))) name.remove_prefix(kFlag.size());
  const std::string_view stem = name.substr(0, name.size() - std::min(name.size(), kInteger.size()));
  return name.ends_with(kInteger) && schema.attribute(stem) != nullptr ? stem : name;
}

KindId declared_kind(Graph& graph, std::string_view type) {
  const std::size_t end = type.find_last_of(".:");
  if (end == std::string_view::npos || end < 1) return KindId::none;
  const std::string_view domain = type.substr(0, type[end] == ':' ? end - 1 : end);
  const KindId kind = domain.empty() ? KindId::none : graph.kind(domain, type.substr(end + 1));
  return kind != KindId::none && graph[kind].schema != nullptr && !is_arithmetic(graph[kind].schema) ? kind
                                                                                                     : KindId::none;
}

/// Whether the line asks for more than its declaration knows of: to write in place, or to update statistics. One
/// without results can be there for nothing else.
bool asks_to_write(const Line& line, const Schema& schema) {
  const auto is_switch = [&](std::string_view key) {
    return (key == "inplace" || key == "out" || key == "training") && schema.attribute(key) == nullptr;
  };
  return line.outputs.empty() || std::ranges::any_of(line.input_names, is_switch) ||
         std::ranges::any_of(line.parameters, [&](const KeyValue& item) {
           return is_switch(item.key) && item.value != "False" && !is_none(item.value);
         });
}

Traits effects_of(const Schema* schema) {
  Traits effects;
  const bool is_understood = schema != nullptr && !schema->has_tag("sees_strides");
  if (!is_understood) effects.add(Trait::writes);
  for (const Trait trait : {Trait::pure, Trait::random, Trait::view, Trait::writes}) {
    if (is_understood && schema->traits.has(trait)) effects.add(trait);
  }
  return effects;
}

Attribute attribute_of(const Weight& weight) {
  return {fmt::format("@{}{}{}", weight.key, weight.foreign_type.empty() ? "" : "=", weight.foreign_type),
          weight.tensor};
}

void keep_names_and_weights(const Line& line, std::span<const Weight> weights, std::vector<Attribute>& attributes) {
  std::ranges::transform(weights, std::back_inserter(attributes), attribute_of);
  const std::span names(line.input_names);
  // A first input called `input` is what it would be without a name.
  if (std::ranges::all_of(names.subspan(!names.empty() && names[0] == "input" ? 1 : 0), &std::string_view::empty))
    return;
  attributes.push_back({std::string(kInputNames), std::vector<std::string>(names.begin(), names.end())});
}

bool inputs_fit(const Kind& kind, const Line& line) {
  const std::vector<Port>& ports = kind.schema->inputs;
  for (std::size_t position = 0; position < line.inputs.size(); ++position) {
    const std::string_view name = line.input_names[position];
    if (position >= ports.size() || is_weight(kind, position) || (!name.empty() && name != ports[position].name))
      return false;
  }
  return true;
}

bool is_complete(const Schema& schema, const OperatorSpec& spec, Attributes attributes) {
  for (std::size_t position = 0; position < schema.inputs.size(); ++position) {
    const bool is_given = position < spec.inputs.size() && spec.inputs[position] != OperandId::none;
    if (!is_given && schema.inputs[position].arity == Arity::one) return false;
  }
  return std::cmp_greater_equal(spec.output_count, std::ranges::count(schema.outputs, Arity::one, &Port::arity)) &&
         port_at(schema.outputs, spec.output_count - 1) != nullptr &&
         std::ranges::all_of(schema.attributes, [&](const AttributeSchema& declared) {
           return !declared.required || find(attributes, declared.name) != nullptr;
         });
}

}  // namespace

bool is_weight(const Kind& kind, std::size_t position) {
  return position > 0 && kind.domain == "nn" && kind.schema != nullptr && !is_open(*kind.schema);
}

OperandId OperatorReader::shared_constant(TensorId tensor) {
  const auto [entry, is_new] = constants_.try_emplace(tensor);
  if (is_new) entry->second = graph_.add_constant(tensor);
  return entry->second;
}

OperatorId OperatorReader::add(const Line& line, std::span<const OperandId> inputs, std::span<const Weight> weights) {
  const KindId kind = declared_kind(graph_, line.type);
  const Schema* schema =
      kind != KindId::none && !asks_to_write(line, *graph_[kind].schema) ? graph_[kind].schema : nullptr;
  Draft draft{{inputs.begin(), inputs.end()}};
  if (schema != nullptr) {
    if (const OperatorId id = add_declared(kind, line, draft, weights); id != OperatorId::none) return id;
  }
  for (const auto& [key, text] : line.parameters) draft.attributes.push_back({std::string(key), std::string(text)});
  keep_names_and_weights(line, weights, draft.attributes);
  const KindId unknown =
      graph_.unknown_kind("", line.type, schema != nullptr ? "misfit" : "undeclared", effects_of(schema));
  return graph_.add(spec(unknown, line, draft));
}

OperatorId OperatorReader::add_declared(KindId kind, const Line& line, Draft draft, std::span<const Weight> weights) {
  const Schema& schema = *graph_[kind].schema;
  if (is_open(schema)) {
    keep_names_and_weights(line, weights, draft.attributes);
  } else if (!inputs_fit(graph_[kind], line) || !place_weights(graph_[kind], line, weights, draft)) {
    return OperatorId::none;
  }
  // What follows from the weights, as `out_channels` does, is left to follow from those that a rule gives it.
  std::vector<Attribute> derived;
  for (const auto& [key, text] : line.parameters) {
    const AttributeSchema* declared = declaration_of(schema, key, text);
    if (declared == nullptr && is_none(text) && schema.input_position(key) && !is_open(schema)) continue;
    if (declared == nullptr && !is_open(schema)) return OperatorId::none;
    if (declared != nullptr && is_none(text) && !declared->required && !declared->default_value) continue;
    (declared != nullptr && declared->computed_default ? derived : draft.attributes)
        .push_back({declared != nullptr ? declared->name : std::string(key), parse_parameter(text, declared)});
  }
  const OperatorSpec made = spec(kind, line, draft);
  if (!is_complete(schema, made, graph_.attribute_table()[made.attributes])) return OperatorId::none;
  const OperatorId trial = ir::Editor(graph_).stage(made);
  const bool agrees = std::ranges::all_of(derived, [&](const Attribute& given) {
    const std::optional<AttributeValue> implied = graph_.attribute(trial, given.name);
    return implied && identical(*implied, given.value);
  });
  ir::Editor(graph_).discard_staged(index(trial));
  return agrees ? graph_.add(made) : OperatorId::none;
}

bool OperatorReader::place_weights(const Kind& kind, const Line& line, std::span<const Weight> weights, Draft& draft) {
  for (const Weight& weight : weights) {
    const std::size_t position = kind.schema->input_position(weight.key).value_or(0);
    if (!is_weight(kind, position) || !weight.foreign_type.empty()) return false;
    draft.inputs.resize(std::max(draft.inputs.size(), position + 1), OperandId::none);
    if (draft.inputs[position] != OperandId::none) return false;
    const OperandId value = draft.inputs[position] = shared_constant(weight.tensor);
    if (graph_[value].name == NameId::empty)
      graph_.set_name(value, graph_.add_name(fmt::format("{}.{}", line.name, weight.key)));
  }
  return true;
}

OperatorSpec OperatorReader::spec(KindId kind, const Line& line, Draft& draft) {
  return {kind, draft.inputs, graph_.attribute_table().intern(draft.attributes),
          static_cast<std::uint32_t>(line.outputs.size())};
}

std::string type_of(const Kind& kind) {
  if (kind.dialect != nullptr && (kind.domain.empty() || kind.dialect->internal))
    throw Error("it belongs to the dialect `{}`, which pnnx files cannot hold", kind.dialect->name);
  return kind.domain == "prim" || kind.domain == "aten" ? kind.domain + "::" + kind.spelling
                                                        : kind.qualified_spelling();
}

std::vector<std::pair<std::string, std::string>> parameters_of(const Graph& graph, OperatorId id) {
  const Schema* schema = graph.kind_of(id).schema;
  std::vector<std::pair<std::string, std::string>> parameters;
  for (const auto& [name, value] : graph.attributes(id)) {
    if (name != kInputNames && !name.starts_with('@') && (schema == nullptr || schema->attribute(name) == nullptr))
      parameters.emplace_back(require_word(name), parameter_text(value, nullptr));
  }
  for (const AttributeSchema& declared : schema != nullptr ? schema->attributes : std::span<const AttributeSchema>{}) {
    if (const std::optional<AttributeValue> value = graph.attribute(id, declared.name))
      parameters.emplace_back(key_of(*schema, declared.name), parameter_text(*value, &declared));
  }
  // A function's line says `bias=None` for an input that it lacks.
  for (std::size_t position = 0; schema != nullptr && position < schema->inputs.size(); ++position) {
    const Port& port = schema->inputs[position];
    if (port.arity == Arity::optional && graph.input(id, position) == OperandId::none &&
        graph.kind_of(id).domain == "F")
      parameters.emplace_back(port.name, "None");
  }
  std::ranges::sort(parameters);
  return parameters;
}

std::vector<Weight> weights_of(const Graph& graph, OperatorId id) {
  std::vector<Weight> weights;
  const Kind& kind = graph.kind_of(id);
  for (std::size_t position = 1; position < graph[id].input_count && is_weight(kind, position); ++position) {
    const OperandId value = graph.input(id, position);
    if (value == OperandId::none) continue;
    const std::string& key = kind.schema->inputs[position].name;
    if (graph.constant(value) == nullptr) throw Error("its `{}` must be a constant", key);
    weights.push_back({key, std::get<TensorId>(graph.attributes(graph.producer(value)).front().value)});
  }
  for (const auto& [name, value] : graph.attributes(id)) {
    if (!name.starts_with('@')) continue;
    const std::string_view item = std::string_view(name).substr(1);
    const std::size_t equals = std::min(item.find('='), item.size());
    weights.push_back(
        {item.substr(0, equals), std::get<TensorId>(value), item.substr(std::min(equals + 1, item.size()))});
  }
  std::ranges::sort(weights, {}, &Weight::key);
  return weights;
}

std::string_view input_name(const Graph& graph, OperatorId id, std::size_t position) {
  if (const auto* names = std::get_if<std::vector<std::string>>(find(graph.attributes(id), kInputNames)))
    return position < names->size() ? std::string_view((*names)[position]) : "";
  const Kind& kind = graph.kind_of(id);
  if (kind.schema == nullptr || is_open(*kind.schema) || kind.domain == "nn") return "";
  return kind.schema->inputs[position].name;
}

}  // namespace regraft::pnnx
