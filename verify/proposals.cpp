#include "verify/proposals.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <set>

#include "ir/evaluation/elements.hpp"
#include "verify/advisor.hpp"

namespace regraft::verify {
namespace {

using enum ElementType;

/// The input that fixes a type variable, if the operator has one yet.
Use sibling_of_type(const Node& op, std::size_t position, int variable) {
  for (std::size_t other = 0; other < op.inputs.size(); ++other) {
    const ir::Port* port = ir::port_at(op.schema->inputs, other);
    if (other != position && op.inputs[other] && port != nullptr && port->type_variable == variable)
      return op.inputs[other];
  }
  return {};
}

}  // namespace

ElementType Proposer::type(ir::ElementTypeSet allowed) {
  for (int attempt = 0; attempt < 64; ++attempt) {
    ElementType chosen = random.pick({f32, f32, f32, f32, f16, f16, f64, bf16, i32, i32, i64, i8, u8, boolean});
    if (random.one_in(3)) chosen = ir::element_type_numbered(random.between(1, ir::kElementTypeCount - 1));
    if (!subject.mentions.types.empty() && random.one_in(6)) chosen = random.pick(subject.mentions.types);
    if (allowed.contains(chosen) && ir::info(chosen).precision > 0) return chosen;
  }
  return f32;
}

std::int64_t Proposer::size() {
  constexpr double kLargest = 1024;
  if (only_size) return *only_size;
  if (const auto mentioned = random.one_in(24) ? mentioned_number() : std::nullopt;
      mentioned > 4 && mentioned <= kLargest)
    return whole(*mentioned) + random.pick({0, 0, -1, 1});
  return random.one_in(40) ? 0 : random.pick({1, 1, 2, 2, 2, 3, 3, 3, 4, 6});
}

Extents Proposer::shape(std::size_t rank) {
  Extents sizes(rank, size());
  if (!random.one_in(4)) std::ranges::generate(sizes, [&] { return size(); });
  return sizes;
}

std::optional<double> Proposer::mentioned_number(const Node* op) {
  const Mentions* source = &subject.mentions;
  if (source->numbers.empty() || random.one_in(3)) {
    const Mentions* defining = op != nullptr ? &subject.definition_of(*op->dialect, *op->schema) : source;
    if (!source->operators.empty() && (op == nullptr || random.one_in(3))) {
      const auto& [dialect, name] = random.pick(source->operators);
      defining = &subject.definition_of(*dialect, *dialect->newest_named(name));
    }
    if (!defining->numbers.empty()) source = defining;
  }
  return source->numbers.empty() ? std::nullopt : std::optional(random.pick(source->numbers));
}

double Proposer::number() {
  const std::optional<double> mentioned = random.one_in(2) ? mentioned_number() : std::nullopt;
  if (!mentioned) {
    return random.pick<double>(
        {0,    0,    -0.0, 1,    1,          -1,   2,     -2,       0.5,       3,   6,
         1e-9, 1e-5, 0.1,  1000, 0x1p24 + 1, 3e38, -3e38, HUGE_VAL, -HUGE_VAL, NAN, random.normal()});
  }
  const double n = *mentioned;
  return random.pick({n, n, n, -n, n + 1, n - 1, n * 1.001, n / 2});
}

std::optional<int> Proposer::version() {
  const ir::Dialect* longest = subject.home;
  for (const OperatorName& op : subject.mentions.operators)
    longest = op.dialect->version > longest->version ? op.dialect : longest;
  const int oldest = advisor_of(*longest).oldest_version();
  if (oldest >= longest->version || random.one_in(2)) return std::nullopt;
  return static_cast<int>(random.between(oldest, longest->version));
}

OperatorName Proposer::operator_name() {
  if (!subject.mentions.operators.empty() && random.one_in(2)) return random.pick(subject.mentions.operators);
  const ir::Dialect& dialect = *(random.one_in(8) ? random.pick(subject.names.dialects()) : subject.home);
  return {&dialect, dialect.operators.empty() ? "" : random.pick(random.pick(dialect.operators).second).name};
}

Tensor Proposer::constant(const ConcreteType& layout) {
  if (layout.type == string || random.one_in(2)) {
    const Style style = random.one_in(3) ? random.pick(kStyles) : random.pick({Style::normal, Style::positive});
    return make_tensor(layout.type, layout.shape, style, subject.rule.entry().fidelity, random);
  }
  return Tensor::from_numbers(layout.type, layout.shape, std::vector(ir::element_count(layout.shape), number()));
}

Node Proposer::leaf(const ConcreteType& layout, bool is_input) {
  if (ir::element_count(layout.shape) > kMostElements) throw Error("a leaf is too large");
  if (!is_input) return {.value = constant(layout)};
  return {.value = make_tensor(layout.type, layout.shape, Style::normal, Fidelity::rounding, random), .is_input = true};
}

Extents Proposer::broadcastable(Extents shape) {
  if (random.one_in(3)) return shape;
  if (random.one_in(3)) return {};
  const std::size_t kept = random.one_in(2) ? 1 : random.below(shape.size());
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (axis != kept && !random.one_in(4)) shape[axis] = shape[axis] == 1 ? size() : 1;
  }
  if (random.one_in(5)) shape.insert(shape.begin(), random.between(1, 2));
  if (random.one_in(2)) shape.erase(shape.begin(), shape.begin() + random.between(0, std::ssize(shape) - 1));
  return shape;
}

Extents Proposer::operand_shape(const ArgumentSite& site, std::size_t position, const Extents& preferred) {
  if (auto advised = advisor_of(*site.op.dialect).operand_shape(site, position, preferred, *this)) return *advised;
  const bool is_elementwise = site.op.schema->traits.has(ir::Trait::elementwise);
  const std::optional<Extents> other = site.shape_besides(position);
  if (!other) return is_elementwise || random.one_in(2) ? preferred : shape(random.between(1, 4));
  return is_elementwise ? broadcastable(*other) : guess_operand_shape(site, position, *other);
}

/// The ways in which the operands of tensor operators usually relate.
Extents Proposer::guess_operand_shape(const ArgumentSite& site, std::size_t position, const Extents& other) {
  const Extents previous = position > 0 ? site.shape_of(position - 1) : other;
  if (position > 1 && random.one_in(2))
    return random.pick({previous, previous, Extents{size_at(previous, 0)}, Extents{size_at(previous, -1)}});
  switch (random.below(8)) {
    case 0: return other;
    case 1: return broadcastable(other);
    case 2: return {size_at(other, random.pick({0, 1, 1, -1}))};
    case 3: return {size_at(other, -1)};
    case 4: return {size_at(previous, -1), size()};
    case 5: return {size(), size_at(other, position == 0 ? -2 : -1)};
    case 6: {
      Extents filters = site.draw(std::max<std::int64_t>(std::ssize(other), 2), {1, 2});
      filters[random.pick({0, 1, 1})] = size_at(other, 1);
      return filters;
    }
    default: return shape(random.below(3));
  }
}

ConcreteType Proposer::operand_layout(const Instance& instance, const Node& op, std::size_t position,
                                      const ConcreteType& preferred) {
  ConcreteType layout{preferred.type, operand_shape({instance, op, random}, position, preferred.shape)};
  const ir::Port* port = ir::port_at(op.schema->inputs, position);
  if (port == nullptr || port->type_variable < 0) return layout;
  const ir::ElementTypeSet allowed = op.schema->type_variables[port->type_variable].allowed;
  const bool is_free = op.schema->outputs.empty() || op.schema->outputs[0].type_variable != port->type_variable;
  if (const Use sibling = sibling_of_type(op, position, port->type_variable)) {
    layout.type = instance.layout(sibling).type;
  } else if (port->meaning != ir::Meaning::data && allowed.contains(i64) && !random.one_in(4)) {
    layout.type = i64;
  } else if (!allowed.contains(layout.type) || (is_free && random.one_in(2))) {
    layout.type = type(allowed);
  }
  return layout;
}

Node Proposer::operand(const Instance& instance, const Node& op, std::size_t position, const ConcreteType& layout,
                       bool is_input) {
  const ir::Port* port = ir::port_at(op.schema->inputs, position);
  if (port == nullptr || port->meaning == ir::Meaning::data || ir::info(layout.type).precision == 0)
    return leaf(layout, is_input);
  const ArgumentSite site(instance, op, random);
  std::optional<Tensor> value = advisor_of(*op.dialect).argument(site, port->name);
  if (!value) {
    const Extents list = site.list_of(port->meaning);
    value =
        Tensor::from_integers(i64, list.size() == 1 && random.one_in(2) ? Extents{} : Extents{std::ssize(list)}, list);
  }
  return {.value = port->type_variable < 0 ? *value : eval::convert(*value, layout.type),
          .is_input = is_input && random.one_in(4)};
}

void Proposer::set_parameters(Instance& instance) {
  std::set<std::string> kinds;
  std::set<std::string_view> types;
  for (const Node& node : instance.nodes) {
    if (node.is_leaf()) types.insert(ir::name(node.value.type()));
    if (!node.is_leaf() && node.dialect == subject.home) kinds.insert(node.schema->name);
  }
  for (const grammar::ParameterEntry& parameter : subject.rule.entry().parameters) {
    std::string& value = instance.parameters[std::string(parameter.name)];
    const grammar::Base base = parameter.type.base;
    if (parameter.type.is_list() && base == grammar::Base::kind) value = fmt::format("[{}]", fmt::join(kinds, ", "));
    if (parameter.type.is_list() && base == grammar::Base::dtype) value = fmt::format("[{}]", fmt::join(types, ", "));
    if (!value.empty() || !parameter.required) continue;
    const std::vector<std::string>& words = subject.mentions.strings;
    const std::map<grammar::Base, std::string> values{
        {grammar::Base::boolean, fmt::to_string(random.one_in(2))},
        {grammar::Base::dtype, std::string(ir::name(type()))},
        {grammar::Base::kind, operator_name().name},
        {grammar::Base::string, fmt::format("{:?}", words.empty() ? "" : random.pick(words))}};
    value = values.contains(base) ? values.at(base) : fmt::to_string(size());
    if (parameter.type.is_list()) value = fmt::format("[{}]", value);
  }
  std::erase_if(instance.parameters, [](const auto& parameter) { return parameter.second.empty(); });
}

}  // namespace regraft::verify
