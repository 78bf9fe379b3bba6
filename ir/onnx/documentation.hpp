// What the ONNX library says of its operators.
#pragma once

#include <string>

namespace regraft::onnx {

/// Markdown for the newest version of a standard operator, or nothing. The first call loads all of ONNX's schemas.
std::string documentation_of(const std::string& spelling);

}  // namespace regraft::onnx
