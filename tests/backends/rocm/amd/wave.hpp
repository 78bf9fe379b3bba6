// One wavefront: its registers, and reading and writing them as operands.
#pragma once

#include <array>
#include <vector>

#include "tests/backends/rocm/amd/counts.hpp"
#include "tests/backends/rocm/amd/instruction.hpp"
#include "tests/backends/rocm/amd/lds.hpp"
#include "tests/backends/rocm/amd/memory.hpp"

namespace regraft::amd {

template <class T>
using Lanes = std::array<T, 64>;

/// What the waves of a launch share.
struct Machine {
  const Target& target;
  AddressSpace memory;
  u64 code_address = 0;
  Lds lds;
  Counts counts;
};

class Wave {
 public:
  enum class State { running, at_barrier, ended };

  Wave(Machine& shared, int number) : machine(shared), index(number) {}

  /// An operand in the first `lanes` lanes. `T` is a number of 16 to 64 bits, or `bool` for a lane mask or SCC.
  template <class T>
  [[nodiscard]] Lanes<T> read(const Operand& operand, int lanes) const;
  template <class T>
  [[nodiscard]] T read_scalar(const Operand& operand) const {
    return read<T>(operand, 1)[0];
  }
  /// Inactive lanes keep their values, and are zero in a lane mask.
  template <class T>
  void write(const Operand& operand, const Lanes<T>& values);
  template <class T>
  void write_scalar(const Operand& operand, T value) {
    Lanes<T> values;
    values[0] = value;
    write(operand, values);
  }

  /// A bit for each lane, from one scalar register or two.
  [[nodiscard]] u64 mask(u32 first) const;
  void set_mask(u32 first, u64 bits);
  [[nodiscard]] u64 active() const { return mask(kExec); }

  void execute(const Instruction& instruction);

  Machine& machine;
  int index;  ///< In its block.
  State state = State::running;
  u64 next = 0;  ///< The offset in the image of the next instruction.
  bool scc = false;
  std::array<u32, kExec + 2> scalars{};
  std::vector<Lanes<u32>> vectors = std::vector<Lanes<u32>>(std::size_t{2} * kAccumulators);

 private:
  void merge(u32 vector, const Lanes<u32>& words, u32 changed);
};

template <>
Lanes<bool> Wave::read(const Operand& operand, int lanes) const;
template <>
void Wave::write(const Operand& operand, const Lanes<bool>& values);

}  // namespace regraft::amd
