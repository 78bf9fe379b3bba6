// A host's plug-in: a function for rules, and an operator that only C++ can infer and evaluate.
#include <regraft/engine/plugin.hpp>

using namespace regraft;

REGRAFT_PLUGIN(plugin) {
  plugin.externals["word_size"] = engine::external([](const ir::Graph& /*graph*/) -> engine::Int { return 32; });
  auto& [infer, evaluate] = plugin.operators["host.Offset"];
  infer = [](ir::Graph& graph, ir::OperatorId id, std::span<ir::Type> results) {
    results[0].shape = graph.type(graph.input(id, 0)).shape;
    return true;
  };
  evaluate = [](const ir::Graph& graph, ir::OperatorId id, std::span<const ir::Tensor* const> inputs) {
    const auto by = static_cast<std::uint32_t>(std::get<std::int64_t>(graph.attribute(id, "by").value()));
    std::vector<std::int64_t> values = inputs[0]->integers();
    for (std::int64_t& value : values) value = static_cast<std::uint32_t>(value + by);
    return std::vector{ir::Tensor::from_integers(inputs[0]->type(), inputs[0]->shape(), values)};
  };
  plugin.operators["host.Faulty"].evaluate = [](const ir::Graph& /*graph*/, ir::OperatorId /*id*/, auto inputs) {
    return std::vector{inputs[0]->reshaped({1, inputs[0]->size()})};
  };
}
