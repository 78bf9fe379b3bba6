// The text of a `pnnx.Expression`, taken apart so that each call can be an operator.
#pragma once

#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include <regraft/ir/dialect.hpp>

namespace regraft::pnnx {

inline constexpr std::size_t kDeepestExpression = 1000;

/// Whether the operator is written as a call inside an expression.
inline bool is_arithmetic(const ir::Schema* schema) { return schema != nullptr && schema->has_tag("arithmetic"); }

/// The position of an input, a number, or a call of the terms before it.
using Term = std::variant<std::size_t, ir::Tensor, const ir::Schema*>;

/// The terms in postfix order, the last being a call. Nothing unless it is arithmetic on tensors that `functions`
/// declares, and reads every input. Throws if the text is malformed or nests too deeply.
std::optional<std::vector<Term>> parse_expression(std::string_view text, std::size_t input_count,
                                                  const ir::Dialect& functions);

}  // namespace regraft::pnnx
