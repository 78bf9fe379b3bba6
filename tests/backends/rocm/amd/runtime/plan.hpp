// Tells a launch's tensors from the one allocation that holds them all, which is as much as HIP is told.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "tests/backends/rocm/amd/dispatch.hpp"
#include <regraft/backends/rocm/program.hpp>

namespace regraft::amd {

class Plan {
 public:
  explicit Plan(const std::filesystem::path& folder) : steps_(rocm::load(folder).steps) {}

  /// Narrows each argument to its tensor, and marks as unwritten those that the step is the first to use. Returns the
  /// step's operators. Throws if the plan has no such launch.
  std::string confine(const std::string& kernel, std::span<Argument> arguments);

 private:
  std::vector<rocm::Step> steps_;
  std::size_t next_ = 0;  ///< Layers may repeat a launch exactly, so the search starts after the last one found.
};

}  // namespace regraft::amd
