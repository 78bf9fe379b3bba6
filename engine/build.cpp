#include <regraft/engine/build.hpp>

#include <fmt/ranges.h>

#include "engine/arguments.hpp"
#include "engine/fold.hpp"
#include "engine/narrow_floats.hpp"
#include "engine/print.hpp"
#include "engine/transaction.hpp"
#include "ir/editor.hpp"
#include <regraft/engine/builtins/graphs.hpp>
#include <regraft/engine/builtins/lists.hpp>
#include <regraft/engine/builtins/numbers.hpp>
#include <regraft/ir/inference.hpp>

namespace regraft::engine {
namespace {

using ir::Schema;

/// The first later opset in which `accepts` allows the operator, or 0.
template <class Accepts>
int later_opset(const ir::Graph& graph, const ir::Kind& kind, const Accepts& accepts) {
  const ir::Dialect* dialect = graph.dialects()->of_operator(kind.domain, kind.spelling);
  const Schema* newest = dialect != nullptr ? dialect->newest_named(kind.name()) : nullptr;
  if (newest == nullptr) return 0;
  for (const Schema& schema : dialect->operators.find(newest->spelling)->second) {
    if (schema.name == newest->name && schema.since > graph.version(*dialect) && !schema.removed && accepts(schema)) {
      return schema.since;
    }
  }
  return 0;
}

template <class Accepts>
std::string needs_opset(const ir::Graph& graph, const ir::Kind& kind, std::string what, const Accepts& accepts) {
  const ir::Dialect* dialect = graph.dialects()->of_operator(kind.domain, kind.spelling);
  if (dialect == nullptr || dialect->newest_named(kind.name()) == nullptr) return what + " is not declared";
  const int current = graph.version(*dialect);
  const int later = later_opset(graph, kind, accepts);
  return later > 0 ? fmt::format("{} needs opset {}, the model has {}", what, later, current)
                   : fmt::format("{} does not exist in opset {}", what, current);
}

class OperatorBuilder {
 public:
  OperatorBuilder(Match& match, KindId kind, const Schema& schema)
      : m_(match), graph_(match.graph), kind_(kind), schema_(schema) {}

  OperatorId build(List<Argument> arguments) {
    for (const Argument& argument : arguments) add(argument);
    // What is named wins over what `..rest` carries, wherever it stands.
    if (rest_ != nullptr) add_rest(*rest_, arguments);
    const List<OperandId> inputs = make_inputs();
    if (m_.is_failing() || !is_complete(inputs)) return OperatorId::none;
    constexpr std::size_t kStepsForAValue = 32;
    const std::uint32_t outputs = output_count();
    if (!m_.spend(kStepsForAValue * outputs)) return OperatorId::none;
    const OperatorId y =
        ir::Editor(graph_).stage({kind_, inputs, graph_.attribute_table().intern(attributes_), outputs, m_.region});
    omit_like_model(y);
    const bool is_valid = ir::infer(graph_, y).valid;
    for (const auto& [declared, value] : fixed_) {
      if (!is_default(m_, y, *declared, value)) return lacks<OperatorId>(declared->name);
    }
    if (m_.builds_verbatim) return y;
    if (!ir::meets_conditions(graph_, y)) return refuse(y, "does not allow these attributes or shapes on");
    if (!is_valid) return refuse(y, "is not valid on");
    return fold_now(y) || ir::accepts_types(graph_, y) ? y : refuse(y, "does not accept");
  }

 private:
  void add(const Argument& argument) {
    const Value& value = argument.value;
    switch (argument.role) {
      case Role::input: return set_input(inputs_.size(), value);
      case Role::spread:
        for (const Value& element : value.elements()) set_input(inputs_.size(), element);
        return;
      case Role::named: return add_named(argument.name, value);
      case Role::rest: rest_ = value.as<Rest>(); return;
      case Role::outputs: outputs_ = unpack<Int>(m_, value); return;
      case Role::replaces: model_ = unpack<OperatorId>(m_, value); return;
    }
  }

  void set_input(std::size_t position, const Value& value) {
    while (inputs_.size() <= position) inputs_ = pattern::push(m_, inputs_, Value{});
    const_cast<Value&>(inputs_[position]) = value;  // NOLINT(*-const-cast): the list is this builder's own
  }

  void add_named(String name, const Value& value) {
    if (value.is_none()) return;
    if (const ir::AttributeSchema* declared = schema_.attribute(name)) {
      if (declared->type == ir::AttributeType::graph) return add_subgraph(name, value);
      std::optional<ir::AttributeValue> held = to_attribute(value, declared->type);
      if (!held || overflows(value)) {
        m_.fail([&] { return fmt::format("`{}` of {} cannot be {}", name, schema_.name, show(graph_, value)); });
      } else if (!declared->default_value || !ir::identical(*held, *declared->default_value)) {
        attributes_.push_back({std::string(name), *std::move(held)});
      }
    } else if (const std::optional<std::size_t> position = schema_.input_position(name)) {
      if (*position < inputs_.size() && !inputs_[*position].is_none())
        m_.fail("`{}` of {} is given twice", name, schema_.name);
      const ir::AttributeSchema* implied = schema_.argument(name);
      if (implied != nullptr && implied->default_value && is_default(m_, OperatorId::none, *implied, value)) return;
      const bool as_vector = schema_.traits.has(ir::Trait::vector_inputs) && value.as<Int>() != nullptr;
      set_input(*position, as_vector ? pack(m_, list(m_, {value})) : value);
    } else if (const ir::AttributeSchema* implied = schema_.argument(name)) {
      fixed_.emplace_back(implied, value);
    } else {
      lacks<bool>(name);
    }
  }

  void add_subgraph(String name, const Value& value) {
    const auto* results = value.as<OperatorId>();
    if (results == nullptr || graph_[*results].kind != KindId::output) {
      m_.fail("`{}` of {} must be a subgraph", name, schema_.name);
      return;
    }
    attributes_.push_back({std::string(name), graph_[*results].region});
  }

  static bool overflows(const Value& value) {
    const auto* real = value.as<Float>();
    return real != nullptr && std::isfinite(*real) &&
           (std::isinf(static_cast<float>(*real)) || (*real != 0 && static_cast<float>(*real) == 0));
  }

  template <class T>
  T lacks(String name) {
    return m_.fail<T>([&] {
      return needs_opset(
          graph_, graph_[kind_], fmt::format("`{}` of {}", name, schema_.name),
          [&](const Schema& later) { return later.attribute(name) != nullptr || later.input_position(name); });
    });
  }

  void add_rest(const Rest& rest, List<Argument> arguments) {
    const Schema* source = present(rest.source) ? graph_.kind_of(rest.source).schema : nullptr;
    if (source == nullptr) {
      m_.fail("a constant cannot be built anew");
      return;
    }
    const auto is_carried = [&](String name) {
      return !rest.names(name) && std::ranges::count(arguments, name, &Argument::name) == 0;
    };
    const ir::Attributes given = graph_.attributes(rest.source);
    // A rule for any operator would give a loop new inputs, which its body does not expect.
    for (const auto& [name, value] : given) {
      const bool has_regions =
          std::holds_alternative<ir::RegionId>(value) || std::holds_alternative<std::vector<ir::RegionId>>(value);
      if (has_regions && is_carried(name)) m_.fail("only a rule that names the subgraph `{}` can move it", name);
    }
    if (source == &schema_) {
      std::ranges::copy_if(given, std::back_inserter(attributes_), is_carried, &ir::Attribute::name);
      if (!present(model_)) model_ = rest.source;
    } else {
      for (const ir::Attribute& attribute : given) {
        if (is_carried(attribute.name) && source->attribute(attribute.name) == nullptr) lacks<bool>(attribute.name);
      }
      for (const ir::AttributeSchema& declared : source->attributes) {
        if (is_carried(declared.name) && (ir::find(given, declared.name) != nullptr || declared.default_value))
          carry(rest.source, declared);
      }
    }
    for (std::size_t position = rest.inputs; position < source->inputs.size(); ++position) {
      const ir::Port& port = source->inputs[position];
      const OperandId input = graph_.input(rest.source, position);
      if (!present(input) || !port.is_attribute_elsewhere || !is_carried(port.name)) continue;
      if (schema_.input_position(port.name)) {
        add_named(port.name, input);
      } else {
        carry(rest.source, *source->argument(port.name));
      }
    }
  }

  /// To an operator of another kind, which may lack the attribute as long as it has its default.
  void carry(OperatorId source, const ir::AttributeSchema& declared) {
    const Value value = read_argument(m_, source, declared);
    if (schema_.argument(declared.name) != nullptr || !is_default(m_, source, declared, value))
      add_named(declared.name, value);
  }

  List<OperandId> make_inputs() {
    // A variadic input left absent would be a hole, but trailing optional ones just end the list.
    while (!inputs_.empty() && inputs_.back().is_none()) inputs_ = inputs_.first(inputs_.size() - 1);
    return map(m_, std::views::iota(std::size_t{0}, inputs_.size()), [&](std::size_t position) {
      const Value& value = inputs_[position];
      if (value.is_none() || value.as<OperandId>() != nullptr) return unpack<OperandId>(m_, value);
      return builtin::constant(m_, value.as<TensorId>() != nullptr ? *value.as<TensorId>() : make_tensor(position));
    });
  }

  TensorId make_tensor(std::size_t position) {
    const Value& value = inputs_[position];
    List<Value> elements(&value, 1);
    List<Int> shape;
    while (!elements.empty() && elements[0].as<ValueList>() != nullptr) {
      shape = pattern::push(m_, shape, Int{std::ssize(elements[0].elements())});
      elements = joined(elements);
    }
    if (!elements.empty() && elements[0].as<Float>() != nullptr) {
      return builtin::tensor(m_, type_for(position, DType::f32), shape, unpack<List<Float>>(m_, pack(m_, elements)));
    }
    const bool is_boolean = !elements.empty() && elements[0].as<bool>() != nullptr;
    return builtin::tensor(m_, type_for(position, is_boolean ? DType::boolean : DType::i64), shape,
                           map(m_, elements, [&](const Value& element) {
                             if (element.as<Dim>() != nullptr) return builtin::to_int(m_, *element.as<Dim>());
                             return is_boolean ? builtin::to_int(m_, unpack<bool>(m_, element))
                                               : unpack<Int>(m_, element);
                           }));
  }

  List<Value> joined(List<Value> rows) {
    if (rows.size() == 1) return rows[0].elements();
    std::vector<Value> all;
    for (const Value& row : rows) {
      if (row.elements().size() != rows[0].elements().size()) return m_.fail<List<Value>>("the rows differ in length");
      all.insert(all.end(), row.elements().begin(), row.elements().end());
    }
    return m_.arena.copy(List<Value>(all));
  }

  /// A number takes the type of the inputs that must agree with it.
  DType type_for(std::size_t position, DType natural) {
    const ir::Port* port = ir::port_at(schema_.inputs, position);
    if (port == nullptr || port->type_variable < 0) return natural;
    for (std::size_t other = 0; other < inputs_.size(); ++other) {
      const ir::Port* other_port = ir::port_at(schema_.inputs, other);
      if (other_port == nullptr || other_port->type_variable != port->type_variable) continue;
      if (const auto* value = inputs_[other].as<OperandId>()) return builtin::dtype(m_, *value);
      if (const auto* tensor = inputs_[other].as<TensorId>()) return builtin::dtype(m_, *tensor);
    }
    const ir::ElementTypeSet allowed = schema_.type_variables[port->type_variable].allowed;
    if (allowed.only() != DType::unknown) return allowed.only();
    return allowed.contains(natural) ? natural : DType::f32;
  }

  bool is_complete(List<OperandId> inputs) {
    if (!inputs.empty() && ir::port_at(schema_.inputs, inputs.size() - 1) == nullptr) {
      return m_.fail([&] {
        return needs_opset(graph_, graph_[kind_], fmt::format("{} with {} inputs", schema_.name, inputs.size()),
                           [&](const Schema& later) { return later.inputs.size() >= inputs.size(); });
      });
    }
    for (std::size_t position = 0; position < std::max(inputs.size(), schema_.inputs.size()); ++position) {
      const ir::Port& port = *ir::port_at(schema_.inputs, position);
      const bool is_given = position < inputs.size() && present(inputs[position]);
      if (!is_given && port.arity != ir::Arity::optional)
        return m_.fail("{} needs its input `{}`", schema_.name, port.name);
    }
    return std::ranges::all_of(schema_.attributes, [&](const ir::AttributeSchema& declared) {
      return !declared.required || ir::find(attributes_, declared.name) != nullptr ||
             m_.fail("{} needs its attribute `{}`", schema_.name, declared.name);
    });
  }

  std::uint32_t output_count() {
    const std::vector<ir::Port>& ports = schema_.outputs;
    const Int required = std::ranges::count(ports, ir::Arity::one, &ir::Port::arity);
    const Int fewest = std::max<Int>(required, ports.empty() ? 0 : 1);
    const Int most = ir::port_at(ports, SIZE_MAX) != nullptr ? Int{kMostListElements} : std::ssize(ports);
    if (outputs_ && (*outputs_ < fewest || *outputs_ > most))
      m_.fail("{} cannot have {} outputs", schema_.name, *outputs_);
    // Extra outputs change what a modal operator computes, so it does not take them over from another kind.
    if (present(model_) && graph_[model_].kind != kind_ && schema_.traits.has(ir::Trait::modal_outputs))
      model_ = OperatorId::none;
    return std::clamp<Int>(outputs_.value_or(present(model_) ? graph_[model_].output_count : 0), fewest, most);
  }

  void omit_like_model(OperatorId y) {
    if (outputs_ || !present(model_) || graph_[model_].kind != kind_) return;
    for (std::uint32_t position = 0; position < std::min(graph_[y].output_count, graph_[model_].output_count);
         ++position) {
      if (graph_[graph_.output(model_, position)].omitted) graph_.omit(graph_.output(y, position));
    }
  }

  /// An operator on constants is still there since folding it would grow the model, as a Transpose of tied weights
  /// would. That holds for its second form too.
  [[nodiscard]] bool is_second_form_of_unfolded() const {
    if (m_.transaction == nullptr || m_.rule->entry->strategy != grammar::Strategy::placement) return false;
    const OperatorId root = m_.transaction->root();
    return graph_[root].kind == kind_ && may_fold(graph_, root);
  }

  bool fold_now(OperatorId y) {
    const std::optional<std::vector<TensorId>> results =
        may_fold(graph_, y) && !is_second_form_of_unfolded() ? fold(graph_, y) : std::nullopt;
    if (!results) return false;
    for (std::uint32_t position = 0; position < results->size(); ++position) {
      const OperandId constant = builtin::constant(m_, (*results)[position]);
      if (present(constant) && has_overflowed(graph_, y, *graph_.constant(constant)))
        m_.fail("folding {} would make finite constants infinite or NaN", schema_.name);
      if (present(constant) && has_underflowed(graph_, y, *graph_.constant(constant)))
        m_.fail("folding {} would make constants too small for their type", schema_.name);
      if (present(constant)) m_.spend_on(*graph_.constant(constant));
      m_.folded.emplace_back(graph_.output(y, position), constant);
    }
    return true;
  }

  OperatorId refuse(OperatorId y, String verb) {
    return m_.fail<OperatorId>([&] {
      const auto type = [&](OperandId value) {
        return present(value) ? graph_.shapes().to_string(graph_.type(value)) : "none";
      };
      return fmt::format("at this opset, {} {} ({}) -> ({})", schema_.name, verb,
                         fmt::join(graph_.inputs(y) | std::views::transform(type), ", "),
                         fmt::join(graph_.outputs(y) | std::views::transform(type), ", "));
    });
  }

  Match& m_;
  ir::Graph& graph_;
  KindId kind_;
  const Schema& schema_;
  List<Value> inputs_;
  std::vector<ir::Attribute> attributes_;
  std::vector<std::pair<const ir::AttributeSchema*, Value>> fixed_;  ///< What this version has no way to set.
  const Rest* rest_ = nullptr;
  std::optional<Int> outputs_;
  OperatorId model_ = OperatorId::none;  ///< The operator whose outputs it copies.
};

}  // namespace

OperatorId build(Match& m, KindId kind, List<Argument> arguments) {
  if (m.is_failing() || !present(kind)) return OperatorId::none;
  const ir::Kind& wanted = m.graph[kind];
  if (wanted.schema == nullptr) {
    const auto any = [](const Schema& /*later*/) { return true; };
    m.missed_opset = later_opset(m.graph, wanted, any);
    return m.fail<OperatorId>([&] { return needs_opset(m.graph, wanted, wanted.name(), any); });
  }
  const bool is_offer = m.transaction != nullptr && m.rule->entry->strategy == grammar::Strategy::placement;
  if (!is_offer) return OperatorBuilder(m, kind, *wanted.schema).build(arguments);
  BuildCache& cache = m.transaction->conversions().cache;
  if (const OperatorId copy = cache.find(m, kind, arguments); present(copy)) return copy;
  const OperatorId y = OperatorBuilder(m, kind, *wanted.schema).build(arguments);
  if (present(y) && !m.is_failing()) cache.insert(m, y, arguments);
  return y;
}

}  // namespace regraft::engine
