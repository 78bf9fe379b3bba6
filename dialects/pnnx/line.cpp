#include "dialects/pnnx/line.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "ir/rank.hpp"
#include <regraft/support/error.hpp>

namespace regraft::pnnx {
namespace {

using ir::ElementType;

struct TypeName {
  ElementType element;
  std::size_t bytes;
  std::string_view suffix;
  std::string_view dtype;
};

constexpr auto kTypes = std::to_array<TypeName>({
    {ElementType::f32, 4, "f32", "torch.float"},
    {ElementType::f64, 8, "f64", "torch.double"},
    {ElementType::f16, 2, "f16", "torch.half"},
    {ElementType::bf16, 2, "bf16", "torch.bfloat16"},
    {ElementType::i8, 1, "i8", "torch.int8"},
    {ElementType::i16, 2, "i16", "torch.short"},
    {ElementType::i32, 4, "i32", "torch.int"},
    {ElementType::i64, 8, "i64", "torch.long"},
    {ElementType::u8, 1, "u8", "torch.uint8"},
    {ElementType::boolean, 1, "bool", "torch.bool"},
    {ElementType::c64, 8, "c64", "torch.complex64"},
    {ElementType::c128, 16, "c128", "torch.complex128"},
    {ElementType::unknown, 0, "null", "None"},
    {ElementType::unknown, 4, "c32", "torch.complex32"},
});

const TypeName& name_of(ElementType type) {
  const auto* found = std::ranges::find(kTypes, type, &TypeName::element);
  if (found == kTypes.end()) throw Error("pnnx has no type {}", ir::name(type));
  return *found;
}

template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::size_t take_count(std::string_view& text) {
  const std::string_view word = take_word(text);
  const std::optional<std::size_t> count = parse_number<std::size_t>(word);
  if (!count) throw Error("expected a type, a name and the numbers of inputs and outputs, but found {:.40?}", word);
  return *count;
}

void take_operands(std::string_view& text, std::size_t count, std::vector<std::string_view>& operands) {
  operands.clear();
  while (operands.size() < count) {
    const std::string_view word = take_word(text);
    if (word.empty() || word.find('=') != std::string_view::npos) throw Error("it has fewer operands than it counts");
    operands.push_back(word);
  }
}

/// One operand may fill several slots, whose names come in order.
void name_inputs(Line& line, const std::vector<KeyValue>& names) {
  constexpr std::size_t kMostNames = 1000;
  if (names.size() > kMostNames) throw Error("it names more than {} inputs", kMostNames);
  line.input_names.assign(line.inputs.size(), {});
  for (const auto& [name, operand] : names) {
    std::size_t slot = 0;
    while (slot < line.inputs.size() && (line.inputs[slot] != operand || !line.input_names[slot].empty())) ++slot;
    if (slot == line.inputs.size()) throw Error("`${}` names `{}`, which is not among its inputs", name, operand);
    line.input_names[slot] = name;
  }
}

}  // namespace

std::string_view take_word(std::string_view& text) {
  const auto is_blank = [](char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); };
  const auto* const first = std::ranges::find_if_not(text, is_blank);
  const auto* const last = std::find_if(first, text.end(), is_blank);
  text = {last, text.end()};
  return {first, last};
}

void Line::parse(std::string_view text) {
  type = take_word(text);
  name = take_word(text);
  const std::size_t input_count = take_count(text);
  const std::size_t output_count = take_count(text);
  take_operands(text, input_count, inputs);
  take_operands(text, output_count, outputs);

  std::vector<KeyValue> names;
  for (std::vector<KeyValue>* items : {&parameters, &weights, &annotations}) items->clear();
  for (std::string_view word = take_word(text); !word.empty(); word = take_word(text)) {
    std::vector<KeyValue>& items = word[0] == '@'   ? weights
                                   : word[0] == '#' ? annotations
                                   : word[0] == '$' ? names
                                                    : parameters;
    const std::size_t start = &items == &parameters ? 0 : 1;
    const std::size_t equals = word.find('=');
    if (equals == std::string_view::npos || equals == start) throw Error("expected key=value, but found {:.40?}", word);
    items.push_back({word.substr(start, equals - start), word.substr(equals + 1)});
  }
  name_inputs(*this, names);
}

std::optional<std::int64_t> parse_integer(std::string_view text) { return parse_number<std::int64_t>(text); }

std::optional<double> parse_real(std::string_view text) { return parse_number<double>(text); }

std::optional<std::vector<std::string_view>> parse_list(std::string_view text) {
  if (!(text.starts_with('(') && text.ends_with(')')) && !(text.starts_with('[') && text.ends_with(']')))
    return std::nullopt;
  std::vector<std::string_view> elements;
  for (std::size_t start = 1, end = 0; start < text.size() - 1; start = end + 1) {
    end = std::min(text.find(',', start), text.size() - 1);
    elements.push_back(text.substr(start, end - start));
  }
  return elements;
}

Annotation Annotation::parse(std::string_view text) {
  const std::size_t end = text.rfind(')') + 1;
  const auto sizes = parse_list(text.substr(0, end));
  const auto* type = std::ranges::find(kTypes, text.substr(end), &TypeName::suffix);
  if (!sizes || type == kTypes.end())
    throw Error("expected a shape and a type, such as (1,3)f32, but found {:.40?}", text);
  ir::require_rank(sizes->size());
  Annotation annotation{.element = type->element, .element_bytes = type->bytes};
  for (const std::string_view size : *sizes) {
    const std::optional<std::int64_t> number = size == "?" ? kDynamic : parse_integer(size);
    if (!number || *number < kDynamic) throw Error("{:.40?} is not a size", size);
    annotation.sizes.push_back(*number);
  }
  return annotation;
}

std::string Annotation::to_string() const {
  std::string text = "(";
  for (const std::int64_t size : sizes) {
    if (text.size() > 1) text += ',';
    text += size == kDynamic ? "?" : std::to_string(size);
  }
  return text.append(")").append(name_of(element).suffix);
}

std::optional<ElementType> parse_dtype(std::string_view text) {
  const auto* found = std::ranges::find(kTypes, text, &TypeName::dtype);
  return found != kTypes.end() && found->element != ElementType::unknown ? std::optional(found->element) : std::nullopt;
}

std::string_view dtype_text(ElementType type) { return name_of(type).dtype; }

}  // namespace regraft::pnnx
