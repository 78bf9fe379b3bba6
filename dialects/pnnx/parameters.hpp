// Parameters and Python numbers, between their text and their values.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <regraft/ir/dialect.hpp>

namespace regraft::pnnx {

/// Whether pnnx reads it as None.
inline bool is_none(std::string_view text) { return text == "None" || text == "()" || text == "[]"; }

/// The value at its declared type. What is not declared, or is of another type as `padding=same` is, stays text.
ir::AttributeValue parse_parameter(std::string_view text, const ir::AttributeSchema* declared);
/// Throws if a file cannot hold the value.
std::string parameter_text(const ir::AttributeValue& value, const ir::AttributeSchema* declared);

/// A literal of an expression, as a tensor of rank 0.
std::optional<ir::Tensor> parse_literal(std::string_view text);
std::string literal_text(const ir::Tensor& number);

/// Throws unless the text can stand in a line as one word.
std::string_view require_word(std::string_view text);

}  // namespace regraft::pnnx
