#include "verify/proposals.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <set>

#include "verify/structure.hpp"

namespace regraft::verify {
namespace {

using enum ElementType;

constexpr auto kWords = std::to_array<std::pair<std::string_view, std::string_view>>({
    // clang-format off
    {"approximate", "none"}, {"approximate", "tanh"},
    {"auto_pad", "NOTSET"}, {"auto_pad", "VALID"}, {"auto_pad", "SAME_UPPER"}, {"auto_pad", "SAME_LOWER"},
    {"direction", "LEFT"}, {"direction", "RIGHT"},
    {"mode", "constant"}, {"mode", "reflect"}, {"mode", "edge"}, {"mode", "wrap"}, {"mode", "DCR"}, {"mode", "CRD"},
    {"mode", "nearest"}, {"mode", "linear"},
    {"reduction", "none"}, {"reduction", "add"}, {"reduction", "mul"},
    // clang-format on
});

/// The input that fixes a type variable, if the operator has one yet.
Use sibling_of_type(const Node& op, std::size_t position, int variable) {
  for (std::size_t other = 0; other < op.inputs.size(); ++other) {
    const ir::Port* port = ir::port_at(op.schema->inputs, other);
    if (other != position && op.inputs[other] && port != nullptr && port->type_variable == variable)
      return op.inputs[other];
  }
  return {};
}

std::int64_t size_at(const Extents& shape, std::int64_t axis) {
  if (axis < 0) axis += std::ssize(shape);
  return axis >= 0 && axis < std::ssize(shape) ? shape[axis] : 1;
}

}  // namespace

ElementType Proposer::type(ir::ElementTypeSet allowed) {
  for (int attempt = 0; attempt < 64; ++attempt) {
    ElementType chosen = random.pick({f32, f32, f32, f32, f16, f16, f64, bf16, i32, i32, i64, i8, u8, boolean});
    if (random.one_in(3)) chosen = ir::element_type_numbered(random.between(1, ir::kElementTypeCount - 1));
    if (!subject.types.empty() && random.one_in(6)) chosen = random.pick(subject.types);
    if (allowed.contains(chosen) && ir::info(chosen).precision > 0) return chosen;
  }
  return f32;
}

std::int64_t Proposer::size() {
  if (only_size) return *only_size;
  return random.one_in(40) ? 0 : random.pick({1, 1, 2, 2, 2, 3, 3, 3, 4, 6});
}

Extents Proposer::shape(std::size_t rank) {
  Extents sizes(rank, size());
  if (!random.one_in(4)) std::ranges::generate(sizes, [&] { return size(); });
  return sizes;
}

double Proposer::number() {
  if (subject.numbers.empty() || random.one_in(2)) {
    return random.pick<double>(
        {0,    0,    -0.0, 1,    1,          -1,   2,     -2,       0.5,       3,   6,
         1e-9, 1e-5, 0.1,  1000, 0x1p24 + 1, 3e38, -3e38, HUGE_VAL, -HUGE_VAL, NAN, random.normal()});
  }
  const double mentioned = random.pick(subject.numbers);
  return random.pick(
      {mentioned, mentioned, mentioned, -mentioned, mentioned + 1, mentioned - 1, mentioned * 1.001, mentioned / 2});
}

std::optional<int> Proposer::opset() {
  constexpr int kOldest = 7;
  int newest = 1;
  for (const ir::Dialect* dialect : subject.dialects) newest = std::max(newest, dialect->version);
  if (random.one_in(2)) return std::nullopt;
  return static_cast<int>(random.between(std::min(kOldest, newest), newest));
}

OperatorName Proposer::operator_name() {
  if (!subject.operators.empty() && random.one_in(2)) return random.pick(subject.operators);
  const ir::Dialect& dialect = *(random.one_in(8) ? random.pick(subject.dialects) : subject.dialects.front());
  return {&dialect, dialect.operators.empty() ? "" : random.pick(random.pick(dialect.operators).second).name};
}

std::string Proposer::text(std::string_view attribute) {
  std::vector<std::string> words;
  for (const auto& [name, word] : kWords) {
    if (name == attribute) words.emplace_back(word);
  }
  if (words.empty()) words = subject.strings;
  return words.empty() ? "" : random.pick(words);
}

Tensor Proposer::constant(const Layout& layout) {
  if (layout.type == string || random.one_in(2)) {
    const Style style = random.one_in(3) ? random.pick(kStyles) : random.pick({Style::normal, Style::positive});
    return make_tensor(layout.type, layout.shape, style, subject.rule.entry().fidelity, random);
  }
  return Tensor::from_numbers(layout.type, layout.shape, std::vector(ir::element_count(layout.shape), number()));
}

Node Proposer::leaf(const Layout& layout, bool is_input) {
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

Extents Proposer::operand_shape(const Instance& instance, const Node& op, std::size_t position,
                                const Extents& preferred) {
  const std::string& name = op.schema->spelling;
  const auto other =
      std::ranges::find_if(op.inputs, [&](const Use& use) { return use && &use != op.inputs.data() + position; });
  if (other == op.inputs.end()) {
    const bool is_image = op.schema->argument("kernel_shape") != nullptr;
    return name == "Gemm" ? shape(2) : is_image && preferred.size() < 3 ? shape(random.between(3, 4)) : preferred;
  }
  Extents sizes = instance.layout(*other).shape;
  Extents second = instance.layout(op.input(1)).shape;
  if (name == "Concat") return sizes;
  if (name == "Clip" || name == "Pad" || name == "Dropout" || name == "Range") return {};
  if (name == "OneHot") return {2};
  if (op.schema->traits.has(ir::Trait::elementwise)) return broadcastable(sizes);
  if (name == "MatMul" || name == "Gemm") {
    if (position == 0) return {size(), size_at(sizes, -2)};
    return position == 1 ? Extents{size_at(sizes, -1), size()} : broadcastable({size_at(sizes, 0), size_at(second, 1)});
  }
  if (name == "Conv" || name == "ConvTranspose") {
    if (position == 2) return {size_at(second, name == "Conv" ? 0 : 1)};
    const std::int64_t channels = size_at(sizes, 1);
    sizes.resize(std::max<std::size_t>(sizes.size(), 2));
    std::ranges::generate(sizes, [&] { return random.between(1, 2); });
    sizes[name == "Conv" ? 1 : 0] = channels;
    return sizes;
  }
  if (position > 1 && random.one_in(2)) return second;
  if (op.schema->attribute("block_size") != nullptr && !sizes.empty() && random.one_in(3)) {
    std::int64_t& blocked = random.pick(sizes);
    blocked = (blocked + 1) / 2;
    return sizes;
  }
  return random.pick({Extents{}, Extents{size_at(sizes, 0)}, Extents{size_at(sizes, 1)}, Extents{size_at(sizes, -1)},
                      broadcastable(sizes)});
}

Layout Proposer::operand_layout(const Instance& instance, const Node& op, std::size_t position,
                                const Layout& preferred) {
  Layout layout{preferred.type, operand_shape(instance, op, position, preferred.shape)};
  const ir::Port* port = ir::port_at(op.schema->inputs, position);
  if (port == nullptr || port->type_variable < 0) return layout;
  const ir::ElementTypeSet allowed = op.schema->type_variables[port->type_variable].allowed;
  const bool is_free = op.schema->outputs.empty() || op.schema->outputs[0].type_variable != port->type_variable;
  if (const Use sibling = sibling_of_type(op, position, port->type_variable)) {
    layout.type = instance.layout(sibling).type;
  } else if (!allowed.contains(layout.type) || (is_free && random.one_in(2))) {
    layout.type = type(allowed);
  }
  return layout;
}

Node Proposer::operand(const Instance& instance, const Node& op, std::size_t position, const Layout& layout,
                       bool is_input) {
  const ir::Port* port = ir::port_at(op.schema->inputs, position);
  if (port == nullptr || !is_structural(port->name)) return leaf(layout, is_input);
  return {.value = propose_structure(port->name, instance, op, random), .is_input = is_input && random.one_in(4)};
}

std::optional<Setting> Proposer::attribute(const Instance& instance, const Node& op,
                                           const ir::AttributeSchema& declared) {
  using enum ir::AttributeType;
  const bool is_known = is_structural(declared.name);
  const Extents list =
      is_known ? propose_structure(declared.name, instance, op, random).integers() : shape(random.below(3));
  const bool names_type =
      declared.name.ends_with("dtype") || declared.name.ends_with("precision") || declared.name == "stash_type";
  switch (names_type ? element_type : declared.type) {
    case boolean: return ir::AttributeValue(random.between(0, 1));
    case integer: return ir::AttributeValue(is_known && !list.empty() ? list[0] : random.between(0, 1));
    case integers: return ir::AttributeValue(list);
    case element_type: return ir::AttributeValue(static_cast<std::int64_t>(type()));
    case string: return ir::AttributeValue(text(declared.name));
    case tensor: return constant({type(), {1}});
    case real: {
      const double value = number();
      return ir::AttributeValue(static_cast<float>(std::isfinite(value) || declared.name == "value" ? value : 0.25));
    }
    default: return std::nullopt;
  }
}

void Proposer::set_parameters(Instance& instance) {
  std::set<std::string> kinds;
  std::set<std::string_view> types;
  for (const Node& node : instance.nodes) {
    if (node.is_leaf()) types.insert(ir::name(node.value.type()));
    if (!node.is_leaf() && node.dialect == subject.dialects.front()) kinds.insert(node.schema->name);
  }
  for (const grammar::ParameterEntry& parameter : subject.rule.entry().parameters) {
    std::string& value = instance.parameters[std::string(parameter.name)];
    const grammar::Base base = parameter.type.base;
    if (parameter.type.is_list() && base == grammar::Base::kind) value = fmt::format("[{}]", fmt::join(kinds, ", "));
    if (parameter.type.is_list() && base == grammar::Base::dtype) value = fmt::format("[{}]", fmt::join(types, ", "));
    if (!value.empty() || !parameter.required) continue;
    const std::map<grammar::Base, std::string> values{{grammar::Base::boolean, fmt::to_string(random.one_in(2))},
                                                      {grammar::Base::dtype, std::string(ir::name(type()))},
                                                      {grammar::Base::kind, operator_name().name},
                                                      {grammar::Base::string, fmt::format("{:?}", text(""))}};
    value = values.contains(base) ? values.at(base) : fmt::to_string(size());
    if (parameter.type.is_list()) value = fmt::format("[{}]", value);
  }
  std::erase_if(instance.parameters, [](const auto& parameter) { return parameter.second.empty(); });
}

}  // namespace regraft::verify
