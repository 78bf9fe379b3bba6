// A compiled model: its kernels, the order to launch them in, and where in one block of device memory everything lies.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "ir/tensor.hpp"

namespace regraft::rocm {

/// A byte offset into the program's memory.
using Address = std::uint64_t;

struct Launch {
  std::string kernel;
  std::uint32_t blocks = 1;
  std::uint32_t threads = 1;
  std::uint32_t shared_bytes = 0;  ///< Besides what the kernel declares.
  bool starts_early = false;       ///< The kernel itself waits for those before it.
};

/// In elements from the start of its buffer. Either its rows or its columns are adjacent, and `pitch` steps the others.
struct Matrix {
  std::int64_t start = 0;
  std::int64_t pitch = 0;
  std::int64_t batch_stride = 0;
  bool column_major = false;
};

/// A batch of products by the vendor's BLAS. Its arguments are the left operand, the right one and the result.
struct Gemm {
  ir::ElementType type = ir::ElementType::f32;
  std::int64_t batch = 1;
  std::int64_t rows = 1;
  std::int64_t columns = 1;
  std::int64_t depth = 1;
  float scale = 1;
  Matrix left;
  Matrix right;
  Matrix result;  ///< Never column-major.
};

/// The tensor behind an argument. Running needs none of this, but a checker of kernels does.
struct Footprint {
  std::uint64_t bytes = 0;
  bool is_new = false;  ///< Its memory held other tensors until this step.
};

struct Step {
  std::variant<Launch, Gemm> work;
  std::vector<Address> arguments;
  std::string operators;    ///< What it computes, for people.
  std::uint64_t bytes = 0;  ///< The least that it reads and writes.
  /// One for each argument, or none in a folder from an earlier release.
  std::vector<Footprint> footprints;
};

/// An input or an output.
struct Binding {
  std::string name;
  ir::ElementType type = ir::ElementType::unknown;
  ir::Extents shape;
  Address address = 0;
  bool has_default = false;  ///< An input that may be left out.
  bool is_fixed = false;     ///< An input for whose value, which is among the weights, the program was built.
};

struct Weight {
  Address address = 0;
  ir::Tensor tensor;
};

struct Program {
  std::string architecture;
  std::string source;
  std::string code;  ///< A code object, or for the host a shared library.
  std::vector<Binding> inputs;
  std::vector<Binding> outputs;
  std::vector<Weight> weights;  ///< In order of address, at the start of memory.
  std::vector<Step> steps;
  std::uint64_t memory_bytes = 0;
  /// An i32 that kernels set when an index that they read from a tensor is out of range.
  std::optional<Address> fault;
};

/// Writes the folder whole or not at all. Refuses to replace anything but an empty folder or an earlier program.
void save(const Program& program, const std::filesystem::path& folder);
/// Throws if the folder is damaged, or of another format version.
Program load(const std::filesystem::path& folder);

}  // namespace regraft::rocm
