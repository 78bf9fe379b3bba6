// Prints rules/onnx/schemas.rules from the ONNX library's own schemas.
#include <fmt/ranges.h>
#include <onnx/defs/schema.h>

#include <map>
#include <set>

#include "grammar/format.hpp"
#include "ir/element_type.hpp"

namespace {

namespace ir = regraft::ir;
using onnx::AttributeProto;
using onnx::OpSchema;

/// Older versions broadcast in another way, and ONNX Runtime does not run them.
constexpr int kOldestOpset = 7;

std::string real(float number) {
  std::string text = fmt::to_string(number);
  return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

std::string type_of(const OpSchema::Attribute& attribute) {
  static const std::set<std::string> element_types{
      "to", "dtype", "output_dtype", "output_datatype", "softmax_precision", "precision"};
  static const std::map<int, std::string> names{
      {AttributeProto::INT, "int"},        {AttributeProto::FLOAT, "float"},     {AttributeProto::STRING, "string"},
      {AttributeProto::TENSOR, "tensor"},  {AttributeProto::GRAPH, "graph"},     {AttributeProto::INTS, "[int]"},
      {AttributeProto::FLOATS, "[float]"}, {AttributeProto::STRINGS, "[string]"}};
  // A default of 0 means "as the input", which is no element type.
  const bool defaults_to_zero = attribute.default_value.has_i() && attribute.default_value.i() == 0;
  if (attribute.type == AttributeProto::INT && element_types.contains(attribute.name) && !defaults_to_zero)
    return "dtype";
  return names.contains(attribute.type) ? names.at(attribute.type) : "opaque";
}

std::string default_of(const OpSchema::Attribute& attribute) {
  const AttributeProto& value = attribute.default_value;
  switch (value.type()) {
    case AttributeProto::INT:
      return type_of(attribute) == "dtype" ? std::string(ir::name(ir::element_type_numbered(value.i())))
                                           : fmt::to_string(value.i());
    case AttributeProto::FLOAT: return real(value.f());
    case AttributeProto::STRING: return fmt::format("{:?}", value.s());
    case AttributeProto::INTS: return fmt::format("[{}]", fmt::join(value.ints(), ", "));
    case AttributeProto::STRINGS: return fmt::format("[{:?}]", fmt::join(value.strings(), ", "));
    default: return "";
  }
}

/// Gives each distinct set of element types a name, so that it is written once.
class TypeSets {
 public:
  /// Empty if the constraint allows no plain tensor.
  std::string name(const std::vector<std::string>& allowed) {
    std::set<ir::ElementType> types;
    for (int number = 1; number < ir::kElementTypeCount; ++number) {
      std::string spelling = onnx::TensorProto::DataType_Name(static_cast<onnx::TensorProto::DataType>(number));
      for (char& letter : spelling) letter = static_cast<char>(std::tolower(letter));
      if (std::ranges::count(allowed, "tensor(" + spelling + ")") > 0) types.insert(ir::element_type_numbered(number));
    }
    std::vector<std::string_view> names;
    std::ranges::transform(types, std::back_inserter(names), [](ir::ElementType type) { return ir::name(type); });
    std::string list = fmt::format("{}", fmt::join(names, " | "));
    if (names.size() <= 4) return list;
    const auto [entry, is_new] = known_.try_emplace(list, fmt::format("types{}", known_.size()));
    if (is_new) declarations_ += fmt::format("  let {} = [{}];\n", entry->second, fmt::join(names, ", "));
    return entry->second;
  }

  [[nodiscard]] const std::string& declarations() const { return declarations_; }

 private:
  std::map<std::string, std::string> known_;
  std::string declarations_;
};

std::string declare(const OpSchema& schema, TypeSets& sets) {
  if (schema.deprecated())
    return fmt::format("  op {} since {} () {{ removed; }}\n", schema.Name(), schema.since_version());
  std::map<std::string, std::string> constraints;
  for (const auto& constraint : schema.typeConstraintParams())
    constraints[constraint.type_param_str] = sets.name(constraint.allowed_type_strs);
  std::set<std::string> clauses;
  const auto ports = [&](const std::vector<OpSchema::FormalParameter>& formals) {
    std::vector<std::string> parts;
    for (const OpSchema::FormalParameter& port : formals) {
      const bool is_variable = constraints.contains(port.GetTypeStr());
      std::string type = is_variable ? port.GetTypeStr() : sets.name({port.GetTypeStr()});
      if (!port.GetIsHomogeneous() || (is_variable && constraints[type].empty())) {
        type = "value";
      } else if (is_variable) {
        type[0] = static_cast<char>(std::toupper(type[0]));
        clauses.insert(fmt::format(" {} in {};", type, constraints[port.GetTypeStr()]));
      }
      // On their own, these two would declare an attribute.
      if (type == "string" || type == "bool") {
        clauses.insert(fmt::format(" T{0} in {0};", type));
        type.insert(0, "T");
      }
      const std::string_view arity = port.GetOption() == OpSchema::Optional   ? "?"
                                     : port.GetOption() == OpSchema::Variadic ? "..."
                                                                              : "";
      std::string name = port.GetName();
      std::ranges::replace(name, ' ', '_');
      parts.push_back(fmt::format("{}{}: {}", name, arity, type));
    }
    return parts;
  };
  std::vector<std::string> parameters = ports(schema.inputs());
  const std::vector<std::string> results = ports(schema.outputs());
  for (const auto& [name, attribute] : std::map(schema.attributes().begin(), schema.attributes().end())) {
    const std::string fallback = default_of(attribute);
    parameters.push_back(fmt::format("{}{}: {}{}{}", name, attribute.required || !fallback.empty() ? "" : "?",
                                     type_of(attribute), fallback.empty() ? "" : " = ", fallback));
  }
  return fmt::format("  op {} since {} ({}) -> ({}) {{ pure;{} }}\n", schema.Name(), schema.since_version(),
                     fmt::join(parameters, ", "), fmt::join(results, ", "), fmt::join(clauses, ""));
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape): a maintainer's tool, for which a crash is report enough
  const std::vector<OpSchema> schemas = onnx::OpSchemaRegistry::get_all_schemas_with_history();
  std::map<std::string, std::map<int, const OpSchema*>> operators;
  for (const OpSchema& schema : schemas) {
    // A Constant node is read as a constant, not as an operator.
    if (schema.domain().empty() && schema.Name() != "Constant")
      operators[schema.Name()][schema.since_version()] = &schema;
  }
  TypeSets sets;
  std::string text;
  for (const auto& [name, versions] : operators) {
    auto version = versions.upper_bound(kOldestOpset);
    if (version != versions.begin()) --version;
    for (; version != versions.end(); ++version) text += declare(*version->second, sets);
  }
  const int newest = onnx::OpSchemaRegistry::DomainToVersionRange::Instance().LastReleaseVersionMap().at("");
  text = fmt::format(
      "// The signatures of ONNX's operators from opset {} on. Generated by `onnx_schemas`; onnx.rules amends them.\n\n"
      "dialect onnx(domain: \"\", version: {}) {{\n{}\n{}}}\n",
      kOldestOpset, newest, sets.declarations(), text);
  fmt::print("{}", regraft::grammar::format(text, "schemas.rules"));
}
