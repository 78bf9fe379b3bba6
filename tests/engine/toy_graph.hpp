// Builds graphs of the dialect in toy.rules, or of another like it.
#pragma once

#include <fmt/format.h>

#include <regraft/engine/rewrite.hpp>
#include <regraft/ir/inference.hpp>

namespace regraft::tests {

inline engine::Rulebook book_of(const engine::Library& library) {
  engine::Rulebook book;
  book.add(library);
  return book;
}

struct ToyGraph {
  explicit ToyGraph(const engine::Rulebook& book, std::string_view dialect = "toy")
      : graph(book.dialects()), domain(dialect) {}

  ir::OperandId input(std::string_view name, ir::Dim size = 2) {
    return graph.add_input(name, {.element = ir::ElementType::f32, .shape = graph.shapes().intern(std::array{size})});
  }

  /// Named `nN`, with the output `tN`.
  ir::OperandId add(std::string_view kind, const std::vector<ir::OperandId>& inputs,
                    std::vector<ir::Attribute> attributes = {}) {
    const ir::OperatorId id =
        graph.add({graph.kind(domain, kind), inputs, graph.attribute_table().intern(attributes), 1, region});
    graph.set_name(id, graph.add_name(fmt::format("n{}", ir::index(id))));
    graph.set_name(graph.output(id), graph.add_name(fmt::format("t{}", ir::index(id))));
    return graph.output(id);
  }

  /// `fill` builds the body, and returns its result.
  ir::OperandId block(const std::function<ir::OperandId()>& fill) {
    const ir::RegionId outer = std::exchange(region, graph.add_region(region));
    graph.set_outputs({"result"}, std::array{fill()}, region);
    return add("Block", {}, {{"body", std::exchange(region, outer)}});
  }

  void finish(const std::vector<ir::OperandId>& outputs) {
    graph.set_outputs(std::vector<std::string>(outputs.size(), "output"), outputs);
    infer_types(graph);
  }

  /// Every operator in order, as `name:Kind(inputs)`, but for the inputs.
  std::string listing() {
    std::string text;
    for (const ir::OperatorId id : graph.sorted()) {
      if (graph[id].kind == ir::KindId::input) continue;
      text += fmt::format("{}:{}(", graph.name(id), graph.kind_of(id).name());
      for (const ir::OperandId value : graph.inputs(id))
        text += fmt::format("{} ", engine::present(value) ? graph.name(value) : "none");
      if (text.back() == ' ') text.pop_back();
      text += ") ";
    }
    return text.substr(0, text.size() - 1);
  }

  ir::Graph graph;
  std::string_view domain;
  ir::RegionId region = ir::RegionId::root;
};

}  // namespace regraft::tests
