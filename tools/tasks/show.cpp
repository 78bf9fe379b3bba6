#include "tools/tasks/show.hpp"

#include <fmt/ranges.h>

#include "engine/print.hpp"

namespace regraft::tasks {
namespace {

using ir::KindId;
using ir::OperandId;
using ir::OperatorId;
using ir::RegionId;

class Listing {
 public:
  explicit Listing(ir::Graph& graph) : graph_(graph), members_(graph.region_limit()) {
    for (const OperatorId id : graph.sorted()) members_[index(graph[id].region)].push_back(id);
  }

  void text(RegionId region, int indent) {
    for (const OperatorId id : members_[index(region)]) {
      const KindId kind = graph_[id].kind;
      if (kind == KindId::output) {
        for (std::size_t at = 0; at < graph_.outputs(region).size(); ++at) {
          print("{:{}}output {} = {}\n", "", indent, show_name(graph_[region].output_names[at]),
                reference(graph_.outputs(region)[at]));
        }
      } else if (kind == KindId::input) {
        print("{:{}}input {}\n", "", indent, declaration(graph_.output(id)));
      } else if (kind == KindId::constant) {
        if (!is_inline(graph_.output(id))) print("{:{}}const {}\n", "", indent, declaration(graph_.output(id)));
      } else {
        text(id, indent);
      }
    }
  }

  void dot(RegionId region) {
    for (const OperatorId id : members_[index(region)]) {
      const KindId kind = graph_[id].kind;
      // Constants are written inside their readers, which keeps a weight shared by many from tangling the picture.
      if (kind == KindId::constant) continue;
      const std::string_view shape = kind < KindId::constant ? "ellipse" : "box";
      print("  n{} [shape={}, label=\"{}\"];\n", index(id), shape, label(id));
      for (const OperandId input : graph_.inputs(id)) {
        if (!engine::present(input) || graph_.constant(input) != nullptr) continue;
        edges_ += fmt::format("  n{} -> n{} [label=\"{}\"];\n", index(graph_.producer(input)), index(id),
                              escaped(graph_.shapes().to_string(graph_.type(input))));
      }
      for (const RegionId inner : graph_.regions(id)) {
        print("  subgraph cluster_{} {{\n", index(inner));
        dot(inner);
        print("  }}\n");
        edges_ += fmt::format("  n{} -> n{} [style=dashed];\n", index(graph_[inner].output), index(id));
      }
    }
    // Graphviz puts a node in the cluster that first mentions it, so edges come last.
    if (region == RegionId::root) print("{}", edges_);
  }

  std::string take() { return std::move(printed_); }

 private:
  template <class... Arguments>
  void print(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    fmt::format_to(std::back_inserter(printed_), format, std::forward<Arguments>(arguments)...);
  }

  void text(OperatorId id, int indent) {
    std::vector<std::string> results;
    for (const OperandId output : graph_.outputs(id))
      results.push_back(graph_[output].omitted ? "_" : declaration(output));
    std::vector<std::string> arguments;
    for (const OperandId input : graph_.inputs(id)) arguments.push_back(reference(input));
    std::ranges::move(engine::show_attributes(graph_, id), std::back_inserter(arguments));
    const std::string note = graph_.name(id).empty() ? "" : "  // " + show_name(graph_.name(id));
    print("{:{}}{} = {}({}){}\n", "", indent, fmt::join(results, ", "),
          show_name(graph_.kind_of(id).qualified_spelling()), fmt::join(arguments, ", "), note);
    for (const ir::Attribute& attribute : graph_.attributes(id)) {
      const auto* one = std::get_if<RegionId>(&attribute.value);
      const auto* several = std::get_if<std::vector<RegionId>>(&attribute.value);
      for (const RegionId region : one != nullptr       ? std::vector{*one}
                                   : several != nullptr ? *several
                                                        : std::vector<RegionId>{}) {
        print("{:{}}{}:\n", "", indent + 2, show_name(attribute.name));
        text(region, indent + 4);
      }
    }
  }

  [[nodiscard]] std::string label(OperatorId id) const {
    if (graph_[id].kind == KindId::input) return escaped(graph_.name(graph_.output(id)));
    if (graph_[id].kind == KindId::output)
      return escaped(fmt::format("{}", fmt::join(graph_[graph_[id].region].output_names, ", ")));
    std::string lines = escaped(graph_.kind_of(id).qualified_spelling());
    if (!graph_.name(id).empty()) lines += "\\n" + escaped(graph_.name(id));
    for (const OperandId input : graph_.inputs(id)) {
      if (graph_.constant(input) != nullptr)
        lines += "\\n" + escaped(is_inline(input) ? reference(input) : graph_.shapes().to_string(graph_.type(input)));
    }
    for (const std::string& attribute : engine::show_attributes(graph_, id)) lines += "\\n" + escaped(attribute);
    return lines;
  }

  static std::string escaped(std::string_view text) {
    std::string result;
    for (const char byte : text) {
      if (byte == '"' || byte == '\\') result += '\\';
      result +=
          byte == '&' ? "&amp;" : std::string(1, std::iscntrl(static_cast<unsigned char>(byte)) != 0 ? ' ' : byte);
    }
    return result;
  }

  [[nodiscard]] bool is_inline(OperandId value) const {
    constexpr std::int64_t kMostInline = 8;
    return graph_.constant(value) != nullptr && graph_.constant(value)->size() <= kMostInline;
  }
  [[nodiscard]] std::string reference(OperandId value) const {
    return !engine::present(value) ? "none"
           : is_inline(value)      ? engine::show(graph_, value)
                                   : show_name(graph_.name(value));
  }
  [[nodiscard]] std::string declaration(OperandId value) const {
    return fmt::format("{}: {}", show_name(graph_.name(value)), graph_.shapes().to_string(graph_.type(value)));
  }

  const ir::Graph& graph_;
  std::vector<std::vector<OperatorId>> members_;
  std::string edges_;
  std::string printed_;
};

}  // namespace

std::string show_name(std::string_view name) {
  const auto is_plain = [](unsigned char byte) {
    return std::isalnum(byte) != 0 || std::string_view("_./:-*").find(byte) != std::string_view::npos;
  };
  return !name.empty() && std::ranges::all_of(name, is_plain) ? std::string(name) : fmt::format("{:?}", name);
}

std::string show_text(ir::Graph& graph) {
  Listing printer(graph);
  printer.text(RegionId::root, 0);
  return printer.take();
}

std::string show_dot(ir::Graph& graph) {
  Listing printer(graph);
  printer.dot(RegionId::root);
  return "digraph {\n" + printer.take() + "}\n";
}

}  // namespace regraft::tasks
