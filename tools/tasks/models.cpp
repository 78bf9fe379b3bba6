#include "tools/tasks/models.hpp"

#include "ir/onnx/upgrade.hpp"
#include "ir/specialise.hpp"

namespace regraft::tasks {
namespace {

onnx::Model prepared(onnx::Model model, const Preparation& preparation) {
  if (preparation.opset) onnx::upgrade_opset(model, *preparation.opset);
  if (!preparation.dimensions.empty()) ir::fix_dimensions(model.graph, preparation.dimensions);
  return model;
}

}  // namespace

onnx::Model read_model(const std::filesystem::path& path, const engine::Rulebook& book,
                       const Preparation& preparation) {
  return prepared(onnx::read_model(path, book.dialects(), {.inline_functions = true}), preparation);
}

onnx::Model parse_model(std::string bytes, const engine::Rulebook& book, const Preparation& preparation) {
  return prepared(onnx::parse_model(std::move(bytes), book.dialects(), {.inline_functions = true}), preparation);
}

}  // namespace regraft::tasks
