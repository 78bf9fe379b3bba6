// A binary ONNX model: reads it, writes it back, and then does what `regraft opt --opset` does.
#include "tests/fuzz/target.hpp"
#include <regraft/dialects/onnx/model.hpp>
#include <regraft/dialects/onnx/upgrade.hpp>
#include <regraft/engine/rewrite.hpp>
#include <regraft/rules/standard.hpp>

void regraft::fuzz::consume(std::string_view input) {
  static const engine::Rulebook kBook = standard_rulebook();
  static const engine::Pipeline kPipeline = kBook.pipeline("default");
  const auto write_and_read = [](onnx::Model& model) {
    const std::string bytes = onnx::serialize_model(model);
    must([&] { return onnx::parse_model(bytes, kBook.dialects()); });
  };

  // The input's length chooses the options, so that seeds are plain models.
  onnx::Model model =
      onnx::parse_model(std::string(input), kBook.dialects(), {.inline_functions = input.size() % 4 > 0});
  write_and_read(model);
  if (input.size() % 4 == 1) onnx::upgrade_opset(model, kBook.dialects()->all().front().version);
  rewrite(model.graph, kPipeline);
  write_and_read(model);
}
