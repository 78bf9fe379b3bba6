#include "ir/onnx/library/exports.hpp"

#include <onnx/defs/parser.h>
#include <onnx/defs/schema.h>

namespace {

void give(RegraftSink sink, std::string_view bytes) { sink.take(sink.target, bytes.data(), bytes.size()); }

}  // namespace

bool regraft_onnx_parse_text(const char* text, RegraftSink sink) noexcept {
  onnx::OnnxParser parser(text);
  std::string fault;
  try {
    onnx::ModelProto model;
    const auto status = parser.Parse(model);
    if (status.IsOK()) {
      give(sink, model.SerializeAsString());
      return true;
    }
    // The lines before the last repeat the position and quote the text, which may be megabytes long.
    fault = status.ErrorMessage().substr(status.ErrorMessage().rfind('\n') + 1);
  } catch (const std::logic_error&) {
    fault = "a number is malformed or out of range";
  } catch (const std::exception& error) {
    fault = error.what();
  }
  give(sink, parser.GetCurrentPos() + ": " + fault);
  return false;
}

bool regraft_onnx_document(const char* spelling, RegraftSink sink) noexcept {
  const onnx::OpSchema* schema = onnx::OpSchemaRegistry::Schema(spelling);
  if (schema == nullptr || schema->doc() == nullptr) return false;
  give(sink, schema->doc());
  return true;
}
