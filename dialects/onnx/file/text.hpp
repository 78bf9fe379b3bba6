// ONNX's text form, by way of ONNX's own parser.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace regraft::onnx {

/// Whether the name ends in `.onnxtxt`, in any case.
bool names_text_form(const std::filesystem::path& path);

/// The bytes of the binary model that the text describes.
std::string text_to_binary(std::string_view text);

}  // namespace regraft::onnx
