// A pnnx model, as its text, a zero byte and its archive: reads it, rewrites it and writes it back.
#include "tests/fuzz/target.hpp"
#include <regraft/dialects/pnnx/model.hpp>
#include <regraft/engine/rewrite.hpp>
#include <regraft/rules/standard.hpp>

void regraft::fuzz::consume(std::string_view input) {
  static const engine::Rulebook kBook = standard_rulebook(Format::pnnx);
  static const engine::Pipeline kPipeline = kBook.pipeline("default");
  const auto write_and_read = [](pnnx::Model& model) {
    const pnnx::Files files = pnnx::serialize_model(model);
    must([&] { return pnnx::parse_model(files, kBook.dialects()); });
  };

  const std::string_view text = input.substr(0, input.find('\0'));
  const std::string_view archive = input.substr(std::min(text.size() + 1, input.size()));
  pnnx::Model model = pnnx::parse_model({std::string(text), std::string(archive)}, kBook.dialects());
  write_and_read(model);
  rewrite(model.graph, kPipeline);
  write_and_read(model);
}
