// Likely values for the arguments that hold axes, sizes and positions, by the names that ONNX gives them.
#pragma once

#include "verify/instance.hpp"

namespace regraft::verify {

/// Whether an input or an attribute of this name is one of those.
bool is_structural(std::string_view name);

/// Requires a structural name. The result is a scalar, a vector or, for indices, of any rank.
Tensor propose_structure(std::string_view name, const Instance& instance, const Node& op, Random& random);

}  // namespace regraft::verify
