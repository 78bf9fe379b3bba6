// What a run of the rules did, for programs.
#pragma once

#include <string>

#include "tools/tasks/summary.hpp"

namespace regraft::tools {

using tasks::Census;

struct Seconds {
  double read = 0;
  double rewrite = 0;
  double write = 0;
};

std::string json_report(const ir::Graph& graph, const Census& before, const Census& after,
                        const std::array<onnx::Work, 2>& work, const engine::Outcome& outcome, const Seconds& seconds);

}  // namespace regraft::tools
