// The buffers of a program, which values they hold, and their places in memory.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "backends/rocm/loops/indices.hpp"
#include "backends/rocm/plan/formula_table.hpp"
#include <regraft/backends/rocm/program.hpp>
#include <regraft/ir/graph.hpp>

namespace regraft::rocm {

/// Row-major after the swap, with each `width` elements `pitch` apart, from `start` on.
struct BufferLayout {
  BufferId buffer = BufferId::none;
  Size width = 1;
  Size pitch = 1;
  Swap order;
  Size start;

  [[nodiscard]] Expr offset(Expr at) const {
    const Expr kept = order(at);
    return (width == pitch ? kept : (kept / width * pitch) + (kept % width)) + start;
  }
};

/// A product or an attention whose depth was split among blocks. Whichever kernel reads it puts the parts together.
struct Parts {
  std::int64_t count = 0;
  BufferLayout sums;                 ///< Of one part. The others follow it.
  BufferId states = BufferId::none;  ///< For attention, the greatest score and the total weight of each part's rows.
};

/// Until the buffers are laid out, their ids stand for addresses.
inline Address placeholder(BufferId buffer) { return static_cast<std::uint64_t>(buffer); }

class Buffers {
 public:
  explicit Buffers(const ir::Graph& graph) : graph_(graph), placements_(graph.operand_limit()) {}

  BufferId add(ElementType type, Size count);
  /// The same memory, seen with another size.
  BufferId alias(BufferId buffer, ElementType type, Size count);
  /// One that grows to what its aliases need.
  BufferId add_growing();
  /// Equal tensors share a buffer.
  BufferId weight(const ir::Tensor& tensor);
  /// One that starts with the tensor's contents, and may be written.
  BufferId initialised(const ir::Tensor& tensor);
  /// The flag that `Program::fault` describes.
  BufferId fault();
  /// The table that `Program::sizes` describes.
  BufferId sizes();
  [[nodiscard]] Size bytes(BufferId buffer) const { return buffers_[static_cast<std::size_t>(buffer)].bytes; }
  /// Whether no kernel and no caller writes it.
  [[nodiscard]] bool is_weight(BufferId buffer) const { return buffers_[static_cast<std::size_t>(buffer)].is_weight; }

  void place(ir::OperandId value, BufferLayout placement) { placements_[index(value)] = placement; }
  void place(ir::OperandId value, Parts parts) { parts_[value] = parts; }
  /// For a scalar that the host knows, such as the number of a loop's iteration.
  void place(ir::OperandId value, Size number) { numbers_[value] = number; }
  [[nodiscard]] std::optional<Size> number(ir::OperandId value) const;
  /// Forgets where all values are, so that the graph can be planned again. Weights keep their buffers.
  void forget_values();
  /// Null unless the value was split.
  [[nodiscard]] const Parts* parts(ir::OperandId value) const;
  /// Constants get their buffers, in any order that was placed for them, when first asked for. Any other value has none
  /// until it is placed.
  const BufferLayout& placement(ir::OperandId value);

  /// Keeps a buffer from before the step `begin` until the step `end` starts.
  void keep(BufferId buffer, std::size_t begin, std::size_t end) { kept_.push_back({root(buffer), begin, end}); }
  /// The steps may run again, so whatever they find in memory must outlast them.
  void repeat(std::size_t begin, std::size_t end) { loops_.push_back({BufferId::none, begin, end}); }

  /// Replaces the buffer ids that stand for addresses in the program, and fills in its weights and its size. Buffers
  /// that are never needed at the same time share memory.
  void lay_out(Program& program, FormulaTable& formulas, const Typical& typical);

 private:
  struct Buffer {
    Size bytes;
    std::optional<ir::Tensor> contents;
    bool is_weight = false;
    bool grows = false;
    BufferId original = BufferId::none;  ///< Of an alias.
  };
  struct Lifetime {
    BufferId buffer = BufferId::none;
    std::size_t begin = SIZE_MAX;
    std::size_t end = 0;
  };

  Buffer& at(BufferId buffer) { return buffers_[static_cast<std::size_t>(buffer)]; }
  BufferId root(BufferId buffer) { return at(buffer).original == BufferId::none ? buffer : at(buffer).original; }
  std::vector<Lifetime> lifetimes(const Program& program, std::span<Address* const> lasting);

  const ir::Graph& graph_;
  std::vector<Buffer> buffers_;
  std::vector<BufferLayout> placements_;
  std::map<ir::OperandId, Parts> parts_;
  ir::TensorTable tensors_;
  std::map<ir::TensorId, BufferId> weights_;
  std::map<ir::OperandId, Size> numbers_;
  std::vector<Lifetime> kept_;
  std::vector<Lifetime> loops_;
  BufferId fault_ = BufferId::none;
  BufferId sizes_ = BufferId::none;
};

}  // namespace regraft::rocm
