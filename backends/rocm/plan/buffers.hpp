// The buffers of a program, which values they hold, and their places in memory.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "backends/rocm/loops/indices.hpp"
#include "backends/rocm/program.hpp"
#include "ir/graph.hpp"

namespace regraft::rocm {

/// Row-major after the swap, with each `width` elements `pitch` apart.
struct Placement {
  BufferId buffer = BufferId::none;
  std::int64_t width = 1;
  std::int64_t pitch = 1;
  Swap order;

  [[nodiscard]] Expr offset(Expr at) const {
    const Expr kept = order(at);
    return width == pitch ? kept : (kept / width * pitch) + (kept % width);
  }
};

/// A product or an attention whose depth was split among blocks. Whichever kernel reads it puts the parts together.
struct Parts {
  std::int64_t count = 0;
  Placement sums;                    ///< Of one part. The others follow it.
  BufferId states = BufferId::none;  ///< For attention, the greatest score and the total weight of each part's rows.
};

class Buffers {
 public:
  explicit Buffers(const ir::Graph& graph) : graph_(graph), placements_(graph.operand_limit()) {}

  BufferId add(std::uint64_t bytes);
  /// Equal tensors share a buffer.
  BufferId weight(const ir::Tensor& tensor);
  /// One that starts with the tensor's contents, and may be written.
  BufferId initialised(const ir::Tensor& tensor);
  /// The flag that `Program::fault` describes.
  BufferId fault();
  [[nodiscard]] std::uint64_t bytes(BufferId buffer) const { return buffers_[static_cast<std::size_t>(buffer)].bytes; }
  /// Whether no kernel and no caller writes it.
  [[nodiscard]] bool is_weight(BufferId buffer) const { return buffers_[static_cast<std::size_t>(buffer)].is_weight; }

  void place(ir::OperandId value, Placement placement) { placements_[index(value)] = placement; }
  void place(ir::OperandId value, Parts parts) { parts_[value] = parts; }
  /// Null unless the value was split.
  [[nodiscard]] const Parts* parts(ir::OperandId value) const;
  /// Constants get their buffers, in any order that was placed for them, when first asked for. Any other value has none
  /// until it is placed.
  const Placement& placement(ir::OperandId value);

  /// Replaces the buffer ids that stand for addresses in the program, and fills in its weights and its size. Buffers
  /// that are never needed at the same time share memory.
  void lay_out(Program& program) const;

 private:
  struct Buffer {
    std::uint64_t bytes = 0;
    std::optional<ir::Tensor> contents;
    bool is_weight = false;
  };

  const ir::Graph& graph_;
  std::vector<Buffer> buffers_;
  std::vector<Placement> placements_;
  std::map<ir::OperandId, Parts> parts_;
  ir::TensorTable tensors_;
  std::map<ir::TensorId, BufferId> weights_;
  BufferId fault_ = BufferId::none;
};

}  // namespace regraft::rocm
