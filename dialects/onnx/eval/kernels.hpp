// The implementations of operators, by family.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "dialects/onnx/eval/step.hpp"

namespace regraft::eval {

/// It runs only after inference has accepted the shapes, and only if some result has elements.
struct Kernel {
  std::string_view name;
  void (*run)(Step&);
};

std::span<const Kernel> attention_kernels();
std::span<const Kernel> conversion_kernels();
std::span<const Kernel> elementwise_kernels();
std::span<const Kernel> generator_kernels();
std::span<const Kernel> indexing_kernels();
std::span<const Kernel> normalization_kernels();
std::span<const Kernel> product_kernels();
std::span<const Kernel> recurrent_kernels();
std::span<const Kernel> reduction_kernels();
std::span<const Kernel> view_kernels();
std::span<const Kernel> window_kernels();

}  // namespace regraft::eval
