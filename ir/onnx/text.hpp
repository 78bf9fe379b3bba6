// ONNX's text form, by way of ONNX's own parser.
#pragma once

#include <string>
#include <string_view>

namespace regraft::onnx {

inline constexpr std::string_view kTextExtension = ".onnxtxt";

/// The bytes of the binary model that the text describes.
std::string text_to_binary(std::string_view text);

}  // namespace regraft::onnx
