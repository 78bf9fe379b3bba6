// Small models, one for each kind of kernel, that show whether a device computes what the reference evaluator does.
#pragma once

#include <span>
#include <string>

#include <regraft/backends/rocm/device.hpp>
#include <regraft/engine/rulebook.hpp>

namespace regraft::tasks {

struct SelfTest {
  std::string_view name;
  std::string_view type;   ///< As ONNX's text form names it.
  std::string_view graph;  ///< In that form, with `$` for the type.
  double tolerance = 0;    ///< As a part of the largest result.
  bool uses_blas = false;
};

std::span<const SelfTest> self_tests();

/// Compiles without the user's cache, so that the compiler is tested too. Throws if that fails.
rocm::Program compile_self_test(const SelfTest& test, const engine::Rulebook& book,
                                const rocm::Architecture& architecture);
/// Returns the largest error, as a part of the largest result. Throws if it passes the tolerance, or if anything fails.
double run_self_test(const SelfTest& test, const engine::Rulebook& book, rocm::Device& device);

}  // namespace regraft::tasks
