// Inputs to time a program on, where the caller has none.
#pragma once

#include <regraft/backends/rocm/session.hpp>

namespace regraft::rocm {

/// Adds those that are missing. Floats are random, since matrix units run faster on zeros. Integers may be indices, and
/// are 0. Throws if a dimension has no size, in `sizes` or from another input.
void invent_inputs(const Program& program, Inputs& inputs, std::map<std::string, std::int64_t, std::less<>> sizes = {});

}  // namespace regraft::rocm
