// Mutations of constants, attributes, operands, operators, outputs and the version.
#include <utility>

#include "verify/mutate.hpp"
#include "verify/mutator.hpp"
#include "verify/nudge.hpp"

namespace regraft::verify {
namespace {

bool is_same(const Setting& left, const Setting& right) {
  const auto* first = std::get_if<ir::AttributeValue>(&left);
  const auto* second = std::get_if<ir::AttributeValue>(&right);
  return first != nullptr && second != nullptr && ir::identical(*first, *second);
}

/// Whether the schema needs nothing that the operator lacks.
bool can_take(const ir::Schema& schema, const Node& op) {
  const auto is_missing = [&](const ir::AttributeSchema& declared) {
    return declared.required && !op.attributes.contains(declared.name);
  };
  return std::ranges::count(schema.inputs, ir::Arity::one, &ir::Port::arity) <= std::ssize(op.inputs) &&
         ir::port_at(schema.inputs, op.inputs.size() - 1) != nullptr &&
         std::ranges::none_of(schema.attributes, is_missing);
}

bool has_same_arguments(const ir::Schema& left, const ir::Schema& right) {
  return left.inputs.size() == right.inputs.size() &&
         std::ranges::equal(left.attributes, right.attributes, {}, &ir::AttributeSchema::name,
                            &ir::AttributeSchema::name);
}

void change_kind(Node& op, const ir::Dialect& dialect, const ir::Schema& schema) {
  op.dialect = &dialect;
  op.schema = &schema;
  op.branches.clear();
  std::erase_if(op.attributes, [&](const auto& attribute) { return schema.argument(attribute.first) == nullptr; });
}

Use any_use(const Mutator& m, std::size_t node) {
  return {static_cast<int>(node), static_cast<std::uint32_t>(m.random.below(m.instance.nodes[node].results.size()))};
}

bool toggle_constant(const Mutator& m) {
  if (m.leaves.empty()) return false;
  Node& node = m.any(m.leaves);
  node.is_input = !node.is_input;
  return true;
}

bool change_constant(const Mutator& m) {
  if (m.leaves.empty()) return false;
  const std::size_t chosen = m.random.pick(m.leaves);
  const Tensor old = m.instance.nodes[chosen].value;
  const bool is_structure = std::ranges::count(m.structures, chosen) > 0;
  if (!is_structure && (m.instance.nodes[chosen].is_input || m.instance.decides_shape(chosen))) return false;
  const Tensor changed = is_structure         ? nudged_structure(old, m.random)
                         : m.random.one_in(2) ? nudged_data(old, m.proposer)
                                              : m.proposer.constant({old.type(), old.shape()});
  for (const std::size_t at : m.random.one_in(2) ? m.leaves : std::vector{chosen}) {
    if (m.instance.nodes[at].value == old) m.instance.nodes[at].value = changed;
  }
  return true;
}

/// Other operators with the same attribute may follow, since patterns often want them equal.
bool change_attribute(const Mutator& m) {
  Node& op = m.any(m.operators);
  const std::vector<ir::AttributeSchema>& choices =
      !op.schema->implied.empty() && m.random.one_in(4) ? op.schema->implied : op.schema->attributes;
  if (choices.empty()) return false;
  const bool changes_given = !op.attributes.empty() && m.random.one_in(2);
  const ir::AttributeSchema* declared =
      changes_given ? op.schema->argument(m.random.pick(op.attributes).first) : &m.random.pick(choices);
  if (declared == nullptr) return false;
  const std::optional<Setting> old =
      op.attributes.contains(declared->name) ? std::optional(op.attributes[declared->name]) : std::nullopt;
  std::optional<Setting> changed = m.proposer.attribute(m.instance, op, *declared);
  if (!changed) return false;
  if (const auto* list = old ? std::get_if<Extents>(std::get_if<ir::AttributeValue>(&*old)) : nullptr;
      list != nullptr && m.random.one_in(2)) {
    changed = ir::AttributeValue(nudged(*list, m.random));
  }
  if (const auto* number = old ? std::get_if<std::int64_t>(std::get_if<ir::AttributeValue>(&*old)) : nullptr;
      number != nullptr && declared->type == ir::AttributeType::integer && m.random.one_in(4)) {
    changed = ir::AttributeValue(std::clamp(*number, INT64_MIN + 1, INT64_MAX - 1) + m.random.pick({-1, 1}));
  }
  if (old && m.random.one_in(2) && std::holds_alternative<ir::AttributeValue>(*changed)) {
    m.for_each_attribute([&](const ir::AttributeSchema& other, ir::AttributeValue& value) {
      if (other.name == declared->name && is_same(value, *old)) value = std::get<ir::AttributeValue>(*changed);
    });
  }
  op.attributes[declared->name] = *changed;
  return true;
}

bool drop_attribute(const Mutator& m) {
  Node& op = m.any(m.operators);
  return !op.attributes.empty() && op.attributes.erase(std::string(m.random.pick(op.attributes).first)) > 0;
}

bool new_operand(const Mutator& m) {
  const std::size_t chosen = m.random.pick(m.operators);
  const Node& op = m.instance.nodes[chosen];
  const std::size_t position = m.random.below(std::max(op.schema->inputs.size(), op.inputs.size() + 1));
  const Use old = op.input(position);
  if (ir::port_at(op.schema->inputs, position) == nullptr || (old && !m.instance.nodes[old.node].is_leaf()))
    return false;
  const ConcreteType layout = m.proposer.operand_layout(m.instance, op, position, m.instance.layout(op.input(0)));
  Node leaf = m.proposer.operand(m.instance, op, position, layout,
                                 old ? m.instance.nodes[old.node].is_input : m.random.one_in(2));
  if (old && m.random.one_in(2)) {
    m.instance.nodes[old.node] = std::move(leaf);
  } else {
    const Use added = m.instance.add(std::move(leaf));
    m.instance.nodes[chosen].set_input(position, added);
  }
  return true;
}

/// One reader of a value gets an input of its own.
bool cut_operand(const Mutator& m) {
  const std::size_t chosen = m.random.pick(m.operators);
  const std::size_t position = m.random.below(m.instance.nodes[chosen].inputs.size());
  const Use old = m.instance.nodes[chosen].input(position);
  if (!old) return false;
  const Use added = m.instance.add(m.proposer.leaf(m.instance.layout(old), true));
  m.instance.nodes[chosen].set_input(position, added);
  return true;
}

/// One of several readers gets a copy of all that lies between the value and the inputs.
bool copy_operand(const Mutator& m) {
  const std::size_t chosen = m.random.pick(m.operators);
  const std::size_t position = m.random.below(m.instance.nodes[chosen].inputs.size());
  Use copy = m.instance.nodes[chosen].input(position);
  std::int64_t readers = 0;
  for (const Node& node : m.instance.nodes) readers += std::ranges::count(node.inputs, copy);
  if (!copy || readers < 2 || m.instance.nodes.size() > 64) return false;
  const Part before(m.instance, copy.node);
  Nodes copied;
  std::ranges::merge(before.operators, before.leaves, std::back_inserter(copied));
  std::map<int, int> copies;
  for (const std::size_t at : copied) {
    Node node = m.instance.nodes[at];
    if (node.is_leaf() && !node.is_input) continue;
    if (node.is_input && ir::is_float(node.value.type()))
      node.value = m.proposer.leaf({node.value.type(), node.value.shape()}, true).value;
    for (Use& input : node.inputs) input.node = copies.contains(input.node) ? copies[input.node] : input.node;
    copies[static_cast<int>(at)] = m.instance.add(std::move(node)).node;
  }
  copy.node = copies.contains(copy.node) ? copies[copy.node] : m.instance.add(m.instance.nodes[copy.node]).node;
  m.instance.nodes[chosen].set_input(position, copy);
  return true;
}

bool drop_operand(const Mutator& m) {
  Node& op = m.any(m.operators);
  if (op.inputs.size() < 2) return false;
  const std::size_t position = m.random.below(op.inputs.size());
  if (ir::port_at(op.schema->inputs, SIZE_MAX) != nullptr) {
    op.inputs.erase(op.inputs.begin() + static_cast<std::ptrdiff_t>(position));
    return true;
  }
  op.set_input(position, {});
  return position < op.schema->inputs.size() && op.schema->inputs[position].arity == ir::Arity::optional;
}

bool swap_operands(const Mutator& m) {
  Node& op = m.any(m.operators);
  if (op.inputs.size() < 2) return false;
  const std::size_t first = m.random.below(op.inputs.size() - 1);
  std::swap(op.inputs[first], op.inputs[first + 1]);
  return true;
}

bool rewire(const Mutator& m) {
  const std::size_t chosen = m.random.pick(m.operators);
  std::vector<Use>& inputs = m.instance.nodes[chosen].inputs;
  if (inputs.empty() || chosen == 0) return false;
  m.random.pick(inputs) = any_use(m, m.random.below(chosen));
  return true;
}

bool change_operator(const Mutator& m) {
  const Node& example = m.any(m.operators);
  const ir::Schema* old = example.schema;
  const bool wants_alike = m.random.one_in(2);
  const auto suits = [&](const ir::Schema& other) {
    return &other != old && can_take(other, example) && (!wants_alike || has_same_arguments(other, *old));
  };
  OperatorName name;
  const ir::Schema* schema = nullptr;
  for (int attempt = 0; schema == nullptr || !suits(*schema); ++attempt) {
    if (attempt == 100) return false;
    name = m.proposer.operator_name();
    schema = schema_at(*name.dialect, name.name, m.instance.version);
  }
  for (const std::size_t at : m.one_or_all(m.operators)) {
    Node& op = m.instance.nodes[at];
    if (op.schema == old) change_kind(op, *name.dialect, *schema);
  }
  return true;
}

bool change_open_operator(const Mutator& m) {
  return m.proposer.subject.mentions.has_open_operator && change_operator(m);
}

/// An inner value gets another reader, or an operator gives one more of its optional results.
bool add_output(const Mutator& m) {
  const std::size_t chosen = m.random.pick(m.operators);
  Node& op = m.instance.nodes[chosen];
  if (ir::port_at(op.schema->outputs, op.results.size()) != nullptr && m.random.one_in(2)) op.results.emplace_back();
  const Use use{static_cast<int>(chosen), static_cast<std::uint32_t>(op.results.size() - 1)};
  if (std::ranges::count(m.instance.outputs, use) > 0) return false;
  m.instance.outputs.push_back(use);
  return true;
}

/// An operator gives more of its optional results, of which only some are read.
bool add_results(const Mutator& m) {
  const std::size_t chosen = m.random.pick(m.operators);
  Node& op = m.instance.nodes[chosen];
  const std::size_t old = op.results.size();
  for (std::int64_t left = m.random.between(1, 3); left > 0; --left) {
    const Use use{static_cast<int>(chosen), static_cast<std::uint32_t>(op.results.size())};
    if (ir::port_at(op.schema->outputs, use.output) == nullptr) break;
    op.results.emplace_back();
    if (m.random.one_in(2)) m.instance.outputs.push_back(use);
  }
  return op.results.size() > old;
}

bool drop_output(const Mutator& m) {
  std::vector<Use>& outputs = m.instance.outputs;
  if (outputs.size() > 1 && m.random.one_in(2)) {
    outputs.erase(outputs.begin() + m.random.between(0, std::ssize(outputs) - 1));
  } else {
    outputs = {any_use(m, m.random.pick(m.operators))};
  }
  return true;
}

bool change_version(const Mutator& m) {
  const std::optional<int> version = m.proposer.version();
  return std::exchange(m.instance.version, version) != version;
}

bool change_parameters(const Mutator& m) {
  m.proposer.set_parameters(m.instance);
  return !m.instance.parameters.empty();
}

constexpr auto kMutations = std::to_array<Mutation>({
    {toggle_constant, 2, 1},
    {change_constant, 14, 2},
    {change_attribute, 14, 2},
    {drop_attribute, 1, 3},
    {new_operand, 10, 2},
    {cut_operand, 1, 2},
    {copy_operand, 10, 0},
    {drop_operand, 2, 2},
    {swap_operands, 2, 0},
    {rewire, 1, 2},
    {change_operator, 5, 0},
    {change_open_operator, 20, 0},
    {add_output, 2, 0},
    {add_results, 8, 0},
    {drop_output, 1, 2},
    {change_version, 3, 2},
    {change_parameters, 2, 0},
});

}  // namespace

bool substitute(Instance& instance, Random& random, const OperatorName& op) {
  const ir::Schema* schema = schema_at(*op.dialect, op.name, instance.version);
  if (schema == nullptr) return false;
  Nodes candidates = Part(instance).operators;
  std::erase_if(candidates,
                [&](std::size_t at) { return instance.nodes[at].is(op) || !can_take(*schema, instance.nodes[at]); });
  random.shuffle(candidates);
  const auto is_alike = [&](std::size_t at) { return has_same_arguments(*schema, *instance.nodes[at].schema); };
  std::ranges::stable_partition(candidates, is_alike);
  if (candidates.empty()) return false;
  const ir::Schema* old = instance.nodes[candidates[0]].schema;
  for (const std::size_t at : random.one_in(2) ? candidates : Nodes{candidates[0]}) {
    if (instance.nodes[at].schema == old) change_kind(instance.nodes[at], *op.dialect, *schema);
  }
  return true;
}

std::span<const Mutation> operator_mutations() { return kMutations; }

}  // namespace regraft::verify
