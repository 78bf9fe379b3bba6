// regraft's own rules and dialects, put together.
#pragma once

#include <regraft/engine/rulebook.hpp>

namespace regraft {

enum class Format : std::uint8_t { onnx, pnnx };

/// The standard library, with ONNX's inference and evaluation attached. For pnnx it has that format's dialects too, and
/// its rules hide those of the same name, `default` among them. A rule file may `use pnnx` in either case.
engine::Rulebook standard_rulebook(Format format = Format::onnx);

}  // namespace regraft
