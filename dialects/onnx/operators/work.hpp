// How large a model is, and how much one run of it does.
#pragma once

#include <regraft/ir/graph.hpp>

namespace regraft::onnx {

/// Sizes that are not fixed count as 1, and a subgraph as if it ran once.
struct Work {
  double bytes = 0;  ///< Of the constants and defaults.
  double parameters = 0;
  double multiply_adds = 0;  ///< Of products, convolutions, attention and recurrent layers.
  double bytes_moved = 0;    ///< What each operator reads and writes, with nothing fused or cached.
  bool is_dynamic = false;   ///< Whether some size was not fixed.
};

Work measure_work(const ir::Graph& graph);

}  // namespace regraft::onnx
