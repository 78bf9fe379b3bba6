// The values that a session keeps on the device from one run to the next.
#pragma once

#include "backends/rocm/runtime/memory.hpp"

namespace regraft::rocm {

/// One of a program's states. It lies where its input does. One that grows has room to spare along its axis, so a cache
/// of `[2, 3]` with a capacity of 4 is
///
///     a b c . d e f .
class HeldState {
 public:
  /// They must outlive it.
  HeldState(const Program& program, const State& state, Device& device, Memory& memory)
      : state_(state), input_(program.inputs[state.input]), device_(device), memory_(memory) {}

  [[nodiscard]] const Binding& input() const { return input_; }
  [[nodiscard]] const Binding& output() const { return state_.output; }
  /// Nothing until a run has left a value.
  [[nodiscard]] const std::optional<ir::Extents>& shape() const { return shape_; }
  void forget() { shape_.reset(); }

  /// Writes so many bytes of a row-major value, from an offset in it, to the device.
  using Source = std::function<void(void* to, std::size_t offset, std::size_t bytes)>;
  /// These two make it ready for a run at these sizes, with another value or with the one that it has.
  void replace(const Source& source, std::span<const std::int64_t> sizes);
  void prepare(std::span<const std::int64_t> sizes);
  /// Takes the output of a run that succeeded.
  void advance(std::span<const std::int64_t> sizes);
  /// It must have a value.
  [[nodiscard]] ir::Tensor download() const;

 private:
  /// In bytes. A state that does not grow is one row.
  struct Rows {
    std::int64_t count = 1;
    std::int64_t width = 0;
    std::int64_t pitch = 0;
  };
  [[nodiscard]] Rows rows_of(const ir::Extents& shape, std::int64_t capacity) const;

  const State& state_;
  const Binding& input_;
  Device& device_;
  Memory& memory_;
  std::optional<ir::Extents> shape_;
  std::int64_t capacity_ = 0;
};

}  // namespace regraft::rocm
