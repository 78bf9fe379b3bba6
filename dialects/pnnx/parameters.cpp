#include "dialects/pnnx/parameters.hpp"

#include <fmt/ranges.h>

#include <cfloat>
#include <cmath>
#include <ranges>

#include "dialects/pnnx/line.hpp"
#include <regraft/support/error.hpp>

namespace regraft::pnnx {
namespace {

using ir::AttributeType;
using ir::AttributeValue;

/// pnnx holds a float in 32 bits. It holds an integer exactly, so one that would be rounded is no float.
std::optional<float> parse_float(std::string_view text) {
  const std::optional<double> number = parse_real(text);
  if (!number) return std::nullopt;
  const auto rounded = static_cast<float>(*number);
  return rounded == *number || !parse_integer(text) ? std::optional(rounded) : std::nullopt;
}

template <class Element>
std::optional<AttributeValue> parse_elements(std::string_view text, std::optional<Element> (*parse)(std::string_view)) {
  const auto parts = parse_list(text);
  if (!parts) return std::nullopt;
  std::vector<Element> elements;
  for (const std::string_view part : *parts) {
    const std::optional<Element> element = parse(part);
    if (!element) return std::nullopt;
    elements.push_back(*element);
  }
  return elements;
}

std::optional<AttributeValue> parse_as(std::string_view text, AttributeType type) {
  switch (type) {
    case AttributeType::integer: return parse_integer(text);
    case AttributeType::real: return parse_float(text);
    case AttributeType::integers: return parse_elements(text, parse_integer);
    case AttributeType::reals: return parse_elements(text, parse_float);
    case AttributeType::boolean:
      if (text != "True" && text != "False") return std::nullopt;
      return std::int64_t{text == "True" ? 1 : 0};
    case AttributeType::element_type:
      if (const auto element = parse_dtype(text)) return static_cast<std::int64_t>(*element);
      return std::nullopt;
    default: return std::nullopt;
  }
}

/// The point or the exponent is what tells it from an integer.
template <class Real>
std::string real_text(Real number) {
  const std::string text = fmt::to_string(number);
  return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

/// pnnx reads a number with `std::stoi` or `std::stof`, and aborts if that throws: on one that 32 bits cannot hold, and
/// on a float that is both subnormal and inexact. So 1e-40 is written with all the digits of the nearest float.
std::string loadable_number(std::string_view text) {
  const std::optional<double> number = parse_real(text);
  if (!number || !std::isfinite(*number)) return std::string(text);
  if (text.find_first_of(".e") == std::string_view::npos) {
    // The ends of 64 bits stand for "no bound", and pnnx turns them into those of 32.
    if (std::abs(*number) >= 0x1p63) return std::to_string(*number < 0 ? INT32_MIN : INT32_MAX);
    if (*number < INT32_MIN || *number > INT32_MAX) throw Error("pnnx holds integers in 32 bits, too few for {}", text);
    return std::string(text);
  }
  const auto held = static_cast<float>(*number);
  if (std::isinf(held)) throw Error("pnnx holds floats in 32 bits, too few for {}", text);
  if (*number == 0 || std::abs(*number) >= FLT_MIN) return std::string(text);
  constexpr int kDigitsOfAnySubnormal = 112;
  return held == 0 ? real_text(held) : fmt::format("{:.{}g}", double{held}, kDigitsOfAnySubnormal);
}

std::string loadable(const std::string& text) {
  const auto parts = parse_list(text);
  if (!parts) return loadable_number(text);
  const auto numbers = *parts | std::views::transform(loadable_number);
  return std::ranges::equal(numbers, *parts) ? text : fmt::format("({})", fmt::join(numbers, ","));
}

struct Speller {
  AttributeType type;

  std::string operator()(std::int64_t number) const {
    if (type == AttributeType::boolean) return number != 0 ? "True" : "False";
    if (type == AttributeType::element_type) return std::string(dtype_text(ir::element_type_numbered(number)));
    return std::to_string(number);
  }
  std::string operator()(float number) const { return real_text(number); }
  std::string operator()(const std::string& text) const { return text.empty() ? "" : std::string(require_word(text)); }
  template <class Element>
  std::string operator()(const std::vector<Element>& elements) const {
    return fmt::format("({})", fmt::join(elements | std::views::transform(*this), ","));
  }
  template <class Other>
  std::string operator()(const Other& /*other*/) const {
    throw Error("a parameter can hold only numbers and text");
  }
};

}  // namespace

AttributeValue parse_parameter(std::string_view text, const ir::AttributeSchema* declared) {
  std::optional<AttributeValue> value = declared != nullptr ? parse_as(text, declared->type) : std::nullopt;
  return value ? *std::move(value) : std::string(text);
}

std::string parameter_text(const AttributeValue& value, const ir::AttributeSchema* declared) {
  return loadable(std::visit(Speller{declared != nullptr ? declared->type : AttributeType::opaque}, value));
}

std::optional<ir::Tensor> parse_literal(std::string_view text) {
  if (const auto whole = parse_integer(text)) return ir::Tensor::from_integers(ir::ElementType::i64, {}, {&*whole, 1});
  const std::optional<double> real = parse_real(text);
  // Digits alone are an integer too large to hold.
  if (!real || text.find_first_of(".en") == std::string_view::npos) return std::nullopt;
  return ir::Tensor::from_numbers(ir::ElementType::f64, {}, {&*real, 1});
}

std::string literal_text(const ir::Tensor& number) {
  if (number.type() == ir::ElementType::boolean) return number.integer(0) != 0 ? "True" : "False";
  if (ir::is_integer(number.type())) return std::to_string(number.integer(0));
  if (number.type() == ir::ElementType::f32) return real_text(static_cast<float>(number.number(0)));
  return real_text(number.number(0));
}

std::string_view require_word(std::string_view text) {
  if (text.empty() || text.find_first_of(kBlanks) != std::string_view::npos)
    throw Error("pnnx has no quoting, so it cannot hold {:.40?}", text);
  return text;
}

}  // namespace regraft::pnnx
