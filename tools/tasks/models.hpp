// Reads a model, ready for rules to run on it.
#pragma once

#include <optional>

#include "engine/rulebook.hpp"
#include "ir/onnx/model.hpp"

namespace regraft::tasks {

struct Preparation {
  std::optional<int> opset;                                     ///< To upgrade to.
  std::map<std::string, std::int64_t, std::less<>> dimensions;  ///< The sizes at which to fix dynamic ones.
};

/// Its functions are inlined too.
onnx::Model read_model(const std::filesystem::path& path, const engine::Rulebook& book, const Preparation& preparation);
/// The same from the bytes of an ONNX model.
onnx::Model parse_model(std::string bytes, const engine::Rulebook& book, const Preparation& preparation);

}  // namespace regraft::tasks
