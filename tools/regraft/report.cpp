#include "tools/regraft/report.hpp"

#include <nlohmann/json.hpp>

namespace regraft::tools {

std::string json_report(const ir::Graph& graph, const Census& before, const Census& after,
                        const std::array<onnx::Work, 2>& work, const engine::Outcome& outcome, const Seconds& seconds) {
  nlohmann::json created = nlohmann::json::object();
  for (const auto& [id, rule] : outcome.created) created[graph.name(id)] = rule;
  const nlohmann::json report{
      {"operators_before", tasks::total(before)},
      {"operators_after", tasks::total(after)},
      {"work_before", tasks::figures_of(work.front())},
      {"work_after", tasks::figures_of(work.back())},
      {"rules", outcome.fired},
      {"seconds", {{"read", seconds.read}, {"rewrite", seconds.rewrite}, {"write", seconds.write}}},
      {"created", std::move(created)},
  };
  return report.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

}  // namespace regraft::tools
