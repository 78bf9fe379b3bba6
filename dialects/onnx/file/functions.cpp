#include "dialects/onnx/file/functions.hpp"

#include <algorithm>

#include <regraft/support/error.hpp>

namespace regraft::onnx {
namespace {

LocalFunction decode_function(std::string_view message) {
  LocalFunction function{.message = message};
  for_each_field(message, [&](const Field& field) {
    switch (field.tag) {
      case FunctionField::kName: function.name = field.bytes(); break;
      case FunctionField::kInput: function.inputs.push_back(field.bytes()); break;
      case FunctionField::kOutput: function.outputs.push_back(field.bytes()); break;
      case FunctionField::kAttributeDefault: function.defaults.emplace_back(field.bytes()); break;
      case FunctionField::kOpsetImport: function.versions.insert(decode_import(field.bytes())); break;
      default: break;
    }
  });
  return function;
}

/// In these domains a runtime prefers its own kernel to a function of the same name.
bool belongs_to_runtimes(std::string_view domain) {
  return domain.empty() || domain.starts_with("ai.onnx.") || domain == "com.microsoft";
}

}  // namespace

std::pair<std::string_view, int> decode_import(std::string_view message) {
  const std::string_view domain = canonical_domain(find_field(message, OpsetField::kDomain).bytes());
  const std::int64_t version = find_field(message, OpsetField::kVersion).integer;
  if (version < 0 || version > INT32_MAX) throw Error("the domain \"{}\" is imported at version {}", domain, version);
  return {domain, static_cast<int>(version)};
}

Functions::Functions(std::span<const std::string_view> messages, ir::Graph& graph) : graph_(graph) {
  for (const std::string_view message : messages) {
    const std::string_view domain = canonical_domain(find_field(message, FunctionField::kDomain).bytes());
    const std::string_view overload = find_field(message, FunctionField::kOverload).bytes();
    LocalFunction function = decode_function(message);
    const std::string_view name = function.name;
    function.can_inline = !belongs_to_runtimes(domain);
    for (const auto& [imported, version] : function.versions) {
      if (!graph.versions().contains(imported)) graph.set_version(imported, version);
    }
    graph.unknown_kind(domain, name, overload);
    if (!functions_.try_emplace({domain, name, overload}, std::move(function)).second) {
      throw Error("the function `{}` is defined twice", name);
    }
  }
  for (auto& [key, function] : functions_) measure(function, 0);
}

const LocalFunction* Functions::called_by(const NodeView& node) const {
  const auto found = functions_.find({node.domain, node.op_type, node.overload});
  return found == functions_.end() ? nullptr : &found->second;
}

void Functions::measure(LocalFunction& function, int depth) {
  if (function.state == LocalFunction::State::open) throw Error("the function `{}` calls itself", function.name);
  if (function.state == LocalFunction::State::measured) return;
  function.state = LocalFunction::State::open;
  measure_nodes(function, function.message, FunctionField::kNode, depth);
  function.state = LocalFunction::State::measured;
}

void Functions::measure_nodes(LocalFunction& function, std::string_view body, Tag node_tag, int depth) {
  if (depth > kDeepestNesting) throw Error("functions and subgraphs are nested more than {} deep", kDeepestNesting);
  NodeView node;
  for_each_field(body, [&](const Field& field) {
    if (field.tag != node_tag) return;
    node.assign(field.bytes());
    ++function.size;
    if (const auto callee = functions_.find({node.domain, node.op_type, node.overload}); callee != functions_.end()) {
      measure(callee->second, depth + 1);
      function.size = std::min(function.size + callee->second.size, kMostInlinedNodes + 1);
    } else if (!means_the_same(function, node)) {
      function.can_inline = false;
    }
    for (const AttributeView& attribute : node.attributes) {
      for_each_field(attribute.message, [&](const Field& part) {
        if (part.tag != AttributeField::kGraph && part.tag != AttributeField::kGraphs) return;
        measure_nodes(function, part.bytes(), GraphField::kNode, depth + 1);
      });
    }
  });
}

/// Whether the node is the same operator at the model's version of its domain as at the function's.
bool Functions::means_the_same(const LocalFunction& function, const NodeView& node) const {
  const auto inner = function.versions.find(node.domain);
  if (inner == function.versions.end() || (node.domain.empty() && node.op_type == "Constant")) return true;
  const int outer = graph_.versions().find(node.domain)->second;
  if (inner->second == outer) return true;
  const ir::Dialect* dialect = graph_.dialects()->of_operator(node.domain, node.op_type);
  const ir::Schema* schema = dialect == nullptr ? nullptr : dialect->find(node.op_type, outer);
  return schema != nullptr && schema == dialect->find(node.op_type, inner->second);
}

}  // namespace regraft::onnx
