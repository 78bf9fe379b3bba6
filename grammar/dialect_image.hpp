// A checked dialect as bytes, which generated code carries so that a program need not parse ONNX's schemas to start.
#pragma once

#include <string>
#include <string_view>

#include "grammar/plan.hpp"

namespace regraft::grammar {

/// Only the version of regraft that wrote an image can read it. It is no file format.
std::string to_image(const plan::Dialect& dialect);
plan::Dialect from_image(std::string_view image);

}  // namespace regraft::grammar
