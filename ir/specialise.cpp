#include "ir/specialise.hpp"

#include <fmt/ranges.h>

#include <set>

#include <regraft/ir/inference.hpp>
#include <regraft/support/error.hpp>

namespace regraft::ir {

void fix_dimensions(Graph& graph, const std::map<std::string, std::int64_t, std::less<>>& sizes) {
  Shapes& shapes = graph.shapes();
  std::set<std::string_view> symbols;
  std::vector<std::pair<OperandId, Type>> fixed;
  for (const OperandId input : graph[RegionId::root].inputs) {
    Type type = graph.type(input);
    if (!Shapes::is_ranked(type.shape)) continue;
    std::vector<Dim> dims;
    for (const Dim dim : shapes.dims(type.shape)) {
      const std::string_view name = shapes.symbol_name(dim);
      if (!name.empty()) symbols.insert(name);
      const auto size = name.empty() ? sizes.end() : sizes.find(name);
      dims.push_back(size != sizes.end() ? size->second : dim);
    }
    type.shape = shapes.intern(dims);
    fixed.emplace_back(input, type);
  }
  for (const auto& [name, size] : sizes) {
    if (symbols.contains(name)) continue;
    throw Error("no input has a dimension `{}`; {}", name,
                symbols.empty() ? "none has a named one" : fmt::format("they have {}", fmt::join(symbols, ", ")));
  }
  for (const auto& [input, type] : fixed) graph.set_type(input, type);
  infer_types(graph);
}

}  // namespace regraft::ir
