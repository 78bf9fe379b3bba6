// Elementwise graphs as SMT-LIB formulas over bit vectors and IEEE floats.
#pragma once

#include <optional>
#include <string>

#include <regraft/ir/graph.hpp>

namespace regraft::verify {

/// Declarations and assertions that can be satisfied exactly if, on some input for which `before` is defined, `after`
/// is undefined or gives other bits. The inputs are the bit vectors `input0` and so on. Nothing unless every value has
/// one element, and the theories cover every type, and every operator or else its body.
std::optional<std::string> difference_formula(ir::Graph& before, ir::Graph& after);

}  // namespace regraft::verify
