// regraft's own rules and dialects, put together.
#pragma once

#include "engine/rulebook.hpp"

namespace regraft {

/// The standard library, with ONNX's inference and evaluation attached.
engine::Rulebook standard_rulebook();

}  // namespace regraft
