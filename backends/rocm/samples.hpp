// Inputs to time a program on, where the caller has none.
#pragma once

#include <span>

#include "backends/rocm/session.hpp"

namespace regraft::rocm {

/// Adds those that are missing. Floats are random, since matrix units run faster on zeros. Integers may be indices, and
/// are 0.
void invent_inputs(std::span<const Binding> declared, Inputs& inputs);

}  // namespace regraft::rocm
