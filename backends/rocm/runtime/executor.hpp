// Runs a program's stages, once its inputs are in place.
//
// Kernels read their sizes from a table on the device, so a launch graph depends only on grids and addresses. A
// decoder's sizes change with every token, but its grids only every few dozen. Steps are launched one by one the first
// time that their grids and addresses are seen, and are recorded as a graph the second.
#pragma once

#include <map>
#include <vector>

#include "backends/rocm/runtime/memory.hpp"

namespace regraft::rocm {

/// The bytes of a tensor, or the most that an integer holds if that is less.
std::int64_t bytes_of(ir::ElementType type, std::span<const std::int64_t> shape);

class Executor {
 public:
  /// They must outlive it.
  Executor(const Program& program, Device& device, Memory& memory);

  /// The values of the program's formulas.
  [[nodiscard]] std::span<const std::int64_t> sizes() const { return sizes_; }
  void set(Number variable, std::int64_t value);
  /// Brings the formulas up to date with the variables.
  void update();

  /// Starts the work, and waits only where it needs a value. Throws if a requirement fails.
  void run();
  /// Told of each step that is about to be started, with its work, while the sizes are that step's.
  using Observer = std::function<void(std::size_t step, const Device::Work&)>;
  void trace(const Observer& observer);

 private:
  /// A stage's work for some grids and addresses.
  struct Recording {
    Device::Work work;
    bool is_graph = false;
    std::uint64_t last_use = 0;
  };
  using Key = std::vector<std::int64_t>;

  void walk(const std::function<void(std::size_t stage, std::size_t begin, std::size_t end)>& start);
  void prepare(std::size_t begin, std::size_t end);
  void replay(std::size_t stage, std::size_t begin, std::size_t end);
  void read(const Reading& reading);
  [[nodiscard]] Key key_of(std::size_t begin, std::size_t end) const;
  /// Empty if the step has nothing to do.
  Device::Work work_of(const Step& step);

  const Program& program_;
  Device& device_;
  Memory& memory_;
  std::vector<Stage> stages_;
  std::vector<Device::Module> modules_;
  std::vector<std::int64_t> sizes_;
  std::vector<std::int64_t> uploaded_;
  std::vector<std::map<Key, Recording>> recordings_;
  std::uint64_t clock_ = 0;
};

}  // namespace regraft::rocm
