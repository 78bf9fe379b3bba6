// A compiled model: its kernels, the order to launch them in, and where in device memory everything lies.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <regraft/backends/rocm/formulas.hpp>
#include <regraft/ir/tensor.hpp>

namespace regraft::rocm {

/// Tensors of fixed size lie in area 0, of `Program::memory_bytes`. Every other area holds one tensor at a time, and
/// grows to fit it.
struct Address {
  Address() = default;
  // NOLINTNEXTLINE(*-explicit-*): an offset is an address in area 0
  Address(std::uint64_t byte, std::uint32_t number = 0) : offset(byte), area(number) {}

  std::uint64_t offset = 0;
  std::uint32_t area = 0;

  friend auto operator<=>(const Address&, const Address&) = default;
};

// A program's work has sizes that are `Number`s, and a device's has their values.

template <class Count>
struct BasicLaunch {
  std::string kernel;
  Count blocks = 1;
  std::uint32_t threads = 1;
  std::uint32_t shared_bytes = 0;  ///< Besides what the kernel declares.
  bool starts_early = false;       ///< The kernel itself waits for those before it.
  std::uint32_t module = 0;        ///< Which of the program's code objects has the kernel.
};
using Launch = BasicLaunch<std::uint32_t>;

/// In elements from the start of its buffer. Either its rows or its columns are adjacent, and `pitch` steps the others.
template <class Count>
struct BasicMatrix {
  Count start = 0;
  Count pitch = 0;
  Count batch_stride = 0;
  bool column_major = false;
};
using Matrix = BasicMatrix<std::int64_t>;

/// A batch of products by the vendor's BLAS. Its arguments are the left operand, the right one and the result.
template <class Count>
struct BasicGemm {
  ir::ElementType type = ir::ElementType::f32;
  Count batch = 1;
  Count rows = 1;
  Count columns = 1;
  Count depth = 1;
  float scale = 1;
  BasicMatrix<Count> left;
  BasicMatrix<Count> right;
  BasicMatrix<Count> result;  ///< Never column-major.
};
using Gemm = BasicGemm<std::int64_t>;

Gemm evaluate(const BasicGemm<Number>& gemm, std::span<const std::int64_t> sizes);

/// The tensor behind an argument.
struct Footprint {
  Number bytes;
  bool is_new = false;  ///< Its memory held other tensors until this step.
};

/// One with no blocks, or with an empty result, is left out.
struct Step {
  using Launch = BasicLaunch<Number>;
  using Gemm = BasicGemm<Number>;

  std::variant<Launch, Gemm> work;
  std::vector<Address> arguments;
  std::string operators;  ///< What it computes, for people.
  Number bytes;           ///< The least that it reads and writes.
  /// One for each argument, or none in a folder of format 1.
  std::vector<Footprint> footprints;
};

/// What the sizes must satisfy for the kernels to be right. The run fails otherwise.
struct Requirement {
  enum class Relation : std::uint8_t {
    equal,
    broadcast,  ///< The left one is 1, or equal to the right one.
    at_most,
  };

  Relation relation = Relation::equal;
  Number left;
  Number right;
  std::string subject;  ///< Whose sizes they are, for people.
};

struct Assignment {
  Number variable;
  Number value;
};

/// Sets a variable to an integer or a truth value that kernels have computed.
struct Reading {
  Number variable;
  Address address;
  ir::ElementType type = ir::ElementType::i64;
  std::uint32_t element = 0;
};

/// Steps between which the host has nothing to do, so that they can be one launch graph. Its parts come in this order.
/// A loop of `n` iterations is these stages:
///
///     0: i = 0
///     1: unless n - i > 0, go to 4
///     2: the body's steps
///     3: i = i + 1; go to 1
struct Stage {
  std::vector<Assignment> assignments;  ///< Made all at once.
  std::vector<Requirement> requirements;
  std::size_t end = 0;  ///< Of its steps, which begin where the last stage's end.
  std::vector<Reading> readings;
  Number goes_on = 1;  ///< Unless it is positive, the next stage is `otherwise`.
  std::size_t otherwise = 0;
};

/// A size of the inputs that is not fixed.
struct Dimension {
  std::string name;
  Number variable;
  std::int64_t least = 0;
  std::int64_t most = 0;
};

/// An input or an output. Each size of an input is an integer or a `Dimension`'s variable.
struct Binding {
  std::string name;
  ir::ElementType type = ir::ElementType::unknown;
  std::vector<Number> shape;
  Address address;
  bool has_default = false;  ///< An input that may be left out.
  bool is_fixed = false;     ///< An input for whose value, which is among the weights, the program was built.
};

/// An output that stays on the device, and is an input's value in the next run.
struct State {
  std::size_t input = 0;
  Binding output;
  /// If the output is the input with more along this axis, the two share an area, and that axis has room for
  /// `capacity`.
  std::optional<std::size_t> axis;
  Number capacity;
};

struct Weight {
  std::uint64_t offset = 0;
  ir::Tensor tensor;
};

struct Program {
  std::string architecture;
  std::string source;
  std::vector<std::string> code;  ///< Code objects, or for the host shared libraries.
  std::vector<Binding> inputs;
  std::vector<Binding> outputs;
  std::vector<Weight> weights;  ///< In order, at the start of area 0.
  std::vector<Step> steps;
  std::uint64_t memory_bytes = 0;
  /// An i32 that kernels set when an index that they read from a tensor is out of range.
  std::optional<Address> fault;

  // A program for fixed shapes, with no control flow, has none of the rest.

  std::vector<Formula> formulas;
  std::vector<Dimension> dimensions;
  std::optional<Address> sizes;  ///< Where kernels find the formulas' values.
  std::optional<Number> runs;    ///< A variable that counts the session's runs, and their loops' iterations.
  std::uint32_t areas = 1;
  std::vector<Stage> stages;  ///< With none, all the steps run in order.
  std::vector<State> states;
};

/// What the tensors take when each dimension is at the top of its range. Nothing if one has no range, or if sizes come
/// from data or from loops.
std::optional<std::int64_t> memory_at_largest(const Program& program);

/// Writes the folder whole or not at all. Refuses to replace anything but an empty folder or an earlier program.
void save(const Program& program, const std::filesystem::path& folder);
/// Throws if the folder is damaged, or of another format version.
Program load(const std::filesystem::path& folder);

}  // namespace regraft::rocm
