// The larger parts of ONNX's `verify::Advisor`, whose methods say what each is for.
#pragma once

#include "verify/advisor.hpp"

namespace regraft::onnx {

std::optional<ir::Tensor> likely_argument(const verify::ArgumentSite& site, std::string_view name);
std::optional<ir::Extents> likely_operand_shape(const verify::ArgumentSite& site, std::size_t position,
                                                const ir::Extents& preferred, verify::Proposer& proposer);
std::optional<verify::smt::SmtTerm> elementwise_term(const ir::Graph& graph, ir::OperatorId id,
                                                     std::span<const std::string> inputs);

}  // namespace regraft::onnx
