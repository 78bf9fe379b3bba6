#include "dialects/onnx/file/library/exports.hpp"

#include <onnx/defs/parser.h>
#include <onnx/defs/schema.h>

#include <stdexcept>

namespace {

std::string parse_text(const std::string& text) {
  onnx::OnnxParser parser(text.c_str());
  std::string fault;
  try {
    onnx::ModelProto model;
    const auto status = parser.Parse(model);
    if (status.IsOK()) return model.SerializeAsString();
    // The lines before the last repeat the position and quote the text, which may be megabytes long.
    fault = status.ErrorMessage().substr(status.ErrorMessage().rfind('\n') + 1);
  } catch (const std::logic_error&) {
    fault = "a number is malformed or out of range";
  } catch (const std::runtime_error& error) {
    fault = error.what();
  }
  throw std::runtime_error("cannot parse the text at " + parser.GetCurrentPos() + ": " + fault);
}

std::string document(const std::string& spelling) {
  const onnx::OpSchema* schema = onnx::OpSchemaRegistry::Schema(spelling);
  return schema != nullptr && schema->doc() != nullptr ? schema->doc() : "";
}

onnx::FunctionProto definition(const onnx::OpSchema& schema, const onnx::GraphProto& graph, int opset) {
  if (const onnx::FunctionProto* fixed = schema.GetFunction(opset)) return *fixed;
  std::vector<onnx::TypeProto> types;
  auto given = graph.input().begin();
  for (const std::string& input : graph.node(0).input())
    types.push_back(input.empty() ? onnx::TypeProto{} : (given++)->type());
  onnx::FunctionProto built;
  if (schema.HasContextDependentFunction() &&
      schema.BuildContextDependentFunction(onnx::FunctionBodyBuildContextImpl(graph.node(0), types), built, opset)) {
    return built;
  }
  throw std::runtime_error("the operator is not implemented");
}

std::string define(const std::string& bytes) {
  onnx::ModelProto model;
  if (!model.ParseFromString(bytes)) throw std::runtime_error("the operator is malformed");
  onnx::NodeProto& node = *model.mutable_graph()->mutable_node(0);
  const int opset = static_cast<int>(model.opset_import(0).version());
  const onnx::OpSchema* schema = onnx::OpSchemaRegistry::Schema(node.op_type(), opset);
  if (opset > onnx::OpSchemaRegistry::DomainToVersionRange::Instance().LastReleaseVersionMap().at(""))
    throw std::runtime_error("the operator is not implemented at this opset");
  if (schema == nullptr) throw std::runtime_error("the operator is unknown");

  onnx::FunctionProto& function = *model.add_functions() = definition(*schema, model.graph(), opset);
  function.clear_attribute();
  for (const auto& [name, attribute] : schema->attributes()) {
    if (attribute.default_value.has_name()) *function.add_attribute_proto() = attribute.default_value;
  }
  // The body is written for an opset of its own, and a function in ONNX's domain would not be inlined.
  for (const onnx::OperatorSetIdProto& import : function.opset_import()) {
    if (import.domain().empty()) model.mutable_opset_import(0)->set_version(import.version());
  }
  function.set_domain("definition");
  node.set_domain(function.domain());
  onnx::OperatorSetIdProto& own = *model.add_opset_import();
  own.set_domain(function.domain());
  own.set_version(1);
  return model.SerializeAsString();
}

bool answer(std::string (*function)(const std::string&), std::string_view argument, RegraftSink sink) noexcept {
  const auto give = [&](std::string_view bytes) { sink.take(sink.target, bytes.data(), bytes.size()); };
  try {
    give(function(std::string(argument)));
    return true;
  } catch (const std::exception& error) {
    give(error.what());
    return false;
  }
}

}  // namespace

bool regraft_onnx_parse_text(const char* bytes, std::size_t size, RegraftSink sink) noexcept {
  return answer(parse_text, {bytes, size}, sink);
}

bool regraft_onnx_document(const char* bytes, std::size_t size, RegraftSink sink) noexcept {
  return answer(document, {bytes, size}, sink);
}

bool regraft_onnx_define(const char* bytes, std::size_t size, RegraftSink sink) noexcept {
  return answer(define, {bytes, size}, sink);
}
