#include "engine/print.hpp"

#include <fmt/ranges.h>

#include <cctype>
#include <map>
#include <utility>

#include "engine/arguments.hpp"
#include <regraft/engine/builtins/graphs.hpp>
#include <regraft/support/error.hpp>

namespace regraft::engine {
namespace {

std::string show_real(double number, bool is_single) {
  const std::string text = is_single ? fmt::to_string(static_cast<float>(number)) : fmt::to_string(number);
  return text == "-0" ? "-0.0" : text;
}

std::string show_kind(const ir::Graph& graph, const ir::Kind& kind) {
  // A name in lower case may be that of a function, as `add` is.
  if (kind.schema != nullptr && std::islower(static_cast<unsigned char>(kind.name()[0])) != 0)
    return fmt::format("{}.{}", kind.dialect->name, kind.name());
  // A name stands for the operator of the first dialect that has it.
  for (const ir::Dialect& dialect : graph.dialects()->all()) {
    if (kind.dialect == nullptr || &dialect == kind.dialect) break;
    if (!dialect.fallback && dialect.newest_named(kind.name()) != nullptr)
      return fmt::format("{}.{}", kind.dialect->name, kind.name());
  }
  return kind.name();
}

struct ValuePrinter {
  const ir::Graph& graph;
  std::int64_t most_elements;

  std::string operator()(Nothing /*none*/) const { return "none"; }
  std::string operator()(bool truth) const { return fmt::to_string(truth); }
  std::string operator()(Int number) const { return fmt::to_string(number); }
  std::string operator()(Float number) const { return show_real(number, static_cast<float>(number) == number); }
  std::string operator()(String text) const { return fmt::format("{:?}", text); }
  std::string operator()(DType type) const { return std::string(ir::name(type)); }
  std::string operator()(Dim dim) const { return graph.shapes().to_string(dim); }
  std::string operator()(OperatorId id) const { return graph.describe(id); }
  std::string operator()(KindId kind) const { return show_kind(graph, graph[kind]); }
  std::string operator()(TensorId tensor) const { return show_tensor(graph.tensors()[tensor], most_elements); }
  std::string operator()(const Rest& /*rest*/) const { return ".."; }
  std::string operator()(OperandId value) const {
    const ir::Tensor* constant = graph.constant(value);
    return constant != nullptr ? show_tensor(*constant, most_elements) : fmt::format("`{}`", graph.name(value));
  }
  std::string operator()(ValueList list) const {
    std::vector<std::string> parts;
    for (std::size_t at = 0; at < list.size && std::cmp_less(at / 4, most_elements); ++at) {
      const bool is_nested = list.first[at].as<ValueList>() != nullptr;
      parts.push_back(std::visit(ValuePrinter{graph, is_nested ? most_elements / 2 : most_elements}, list.first[at]));
    }
    if (parts.size() < list.size) parts.emplace_back("…");
    return fmt::format("[{}]", fmt::join(parts, ", "));
  }
};

class GraphPrinter {
 public:
  explicit GraphPrinter(ir::Graph& graph) : m_(graph), values_{graph, INT64_MAX} {}

  std::string print(List<OperandId> outputs) {
    for (const OperandId output : outputs) count_uses(output, 0);
    const std::vector<std::string> results = expressions(outputs);
    return lets_[ir::RegionId::root] +
           (results.size() == 1 ? results[0] : fmt::format("({})", fmt::join(results, ", ")));
  }

 private:
  void count_uses(OperandId value, int depth) {
    if (!present(value) || uses_[m_.graph.producer(value)]++ > 0) return;
    if (depth > kDeepestBuilt) throw Error("a graph more than {} operators deep is not printed", kDeepestBuilt);
    for (const OperandId input : m_.graph.inputs(m_.graph.producer(value))) count_uses(input, depth + 1);
    for (const ir::RegionId region : m_.graph.regions(m_.graph.producer(value))) {
      for (const OperandId result : m_.graph.outputs(region)) count_uses(result, depth + 1);
    }
  }

  std::vector<std::string> expressions(List<OperandId> values) {
    std::vector<std::string> parts;
    for (const OperandId value : values) parts.push_back(expression(value));
    return parts;
  }

  std::string expression(OperandId value) {
    if (!present(value)) return "none";
    const ir::Graph& graph = m_.graph;
    const OperatorId id = graph.producer(value);
    if (graph[id].kind == KindId::constant) return values_(value);
    if (graph[id].kind == KindId::input) return names_.contains(value) ? names_[value] : std::string(graph.name(value));
    // What a subgraph reads from outside has a name, so that it shows where each operator is.
    if (uses_[id] == 1 && graph[id].output_count == 1 && graph[id].region == region_) return call(id);
    if (!names_.contains(value)) {
      const ir::RegionId reader_region = std::exchange(region_, graph[id].region);
      const std::string text = call(id);
      region_ = reader_region;
      std::vector<std::string> names;
      for (const OperandId output : graph.outputs(id))
        names.push_back(names_.emplace(output, fmt::format("t{}", names_.size())).first->second);
      lets_[graph[id].region] += names.size() == 1 ? fmt::format("let {} = {}, ", names[0], text)
                                                   : fmt::format("let ({}) = {}, ", fmt::join(names, ", "), text);
    }
    return names_[value];
  }

  /// Its arguments are named by their order, and shown by their element types.
  std::string subgraph(ir::RegionId region) {
    std::vector<std::string> arguments;
    for (const OperandId argument : m_.graph[region].inputs) {
      const std::string& name = names_.emplace(argument, fmt::format("t{}", names_.size())).first->second;
      arguments.push_back(fmt::format("{}: {}(0)", name, ir::name(m_.graph.type(argument).element)));
    }
    const ir::RegionId outer = std::exchange(region_, region);
    const std::vector<std::string> results = expressions(m_.graph.outputs(region));
    region_ = outer;
    return (arguments.empty() ? "" : fmt::format("({}) => ", fmt::join(arguments, ", "))) + lets_[region] +
           (results.size() == 1 ? results[0] : fmt::format("[{}]", fmt::join(results, ", ")));
  }

  std::string call(OperatorId id) {
    const ir::Kind& kind = m_.graph.kind_of(id);
    std::vector<std::string> parts = expressions(m_.graph.inputs(id));
    for (const ir::Attribute& attribute : m_.graph.attributes(id)) {
      if (const auto* region = std::get_if<ir::RegionId>(&attribute.value)) {
        parts.push_back(fmt::format("{}: {}", attribute.name, subgraph(*region)));
        continue;
      }
      const ir::AttributeSchema* declared = kind.schema != nullptr ? kind.schema->attribute(attribute.name) : nullptr;
      const Value value = declared != nullptr ? to_value(m_, attribute.value, declared->type) : Value{};
      if (value.is_none() || !is_default(m_, id, *declared, value))
        parts.push_back(fmt::format("{}: {}", attribute.name, std::visit(values_, value)));
    }
    return fmt::format("{}({})", show_kind(m_.graph, kind), fmt::join(parts, ", "));
  }

  Match m_;
  ValuePrinter values_;
  std::map<OperatorId, int> uses_;
  std::map<OperandId, std::string> names_;
  std::map<ir::RegionId, std::string> lets_;
  ir::RegionId region_ = ir::RegionId::root;
};

}  // namespace

std::string show_tensor(const ir::Tensor& tensor, std::int64_t most) {
  const DType type = tensor.type();
  const std::int64_t count = builtin::is_uniform(tensor) ? 1 : tensor.size();
  std::vector<std::string> elements;
  for (std::int64_t at = 0; at < std::min(count, most); ++at) {
    if (type == DType::string) {
      elements.push_back(fmt::format("{:?}", tensor.strings()[at]));
    } else if (ir::info(type).precision > 0) {
      elements.push_back(ir::is_float(type) ? show_real(tensor.number(at), type != DType::f64)
                                            : fmt::to_string(tensor.integer(at)));
    }
  }
  if (std::ssize(elements) < count) elements.emplace_back("…");
  const std::string shape = tensor.shape().empty() ? "" : fmt::format("[{}]", fmt::join(tensor.shape(), ", "));
  return fmt::format("{}{}({})", ir::name(type), shape, fmt::join(elements, ", "));
}

std::string show(const ir::Graph& graph, const Value& value) {
  constexpr std::int64_t kMostElements = 8;
  return std::visit(ValuePrinter{graph, kMostElements}, value);
}

std::vector<std::string> show_attributes(const ir::Graph& graph, OperatorId id) {
  const ir::Schema* schema = graph.kind_of(id).schema;
  std::vector<std::string> lines;
  for (const auto& [name, value] : graph.attributes(id)) {
    const ir::AttributeSchema* declared = schema != nullptr ? schema->attribute(name) : nullptr;
    const auto spell = [&]<class T>(const T& held) -> std::string {
      if constexpr (std::is_same_v<T, Int>) {
        if (declared != nullptr && declared->type == ir::AttributeType::boolean) return show(graph, held != 0);
        const bool is_type = declared != nullptr && declared->type == ir::AttributeType::element_type;
        return is_type ? show(graph, ir::element_type_numbered(held)) : show(graph, held);
      } else if constexpr (std::is_same_v<T, TensorId>) {
        return show(graph, held);
      } else if constexpr (std::is_same_v<T, std::string>) {
        return show(graph, String(held));
      } else if constexpr (fmt::formattable<T>) {
        return fmt::format("{}", held);
      } else {
        return std::is_same_v<T, ir::OpaqueAttribute> ? "…" : "";
      }
    };
    if (const std::string text = std::visit(spell, value); !text.empty())
      lines.push_back(fmt::format("{}: {}", name, text));
  }
  return lines;
}

std::string show_outputs(ir::Graph& graph, List<OperandId> outputs) { return GraphPrinter(graph).print(outputs); }

}  // namespace regraft::engine
