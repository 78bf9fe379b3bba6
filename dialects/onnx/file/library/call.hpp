// The functions of exports.hpp, from this side. Each loads their library, and throws an `Error` if it fails.
#pragma once

#include <string>
#include <string_view>

namespace regraft::onnx::library {

std::string parse_text(std::string_view text);
std::string document(std::string_view spelling);
std::string define(std::string_view model);

}  // namespace regraft::onnx::library
