// Makes an opcode of a function on one lane's values. Its parameter types say how to read the sources:
//
//   table.add("v_ldexp_f32", lanewise([](float value, i32 power) { return std::ldexp(value, power); }));
//
// Inactive lanes are computed too, so the function must be defined for any bits.
#pragma once

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

#include "tests/backends/rocm/amd/opcodes/table.hpp"
#include "tests/backends/rocm/amd/wave.hpp"

namespace regraft::amd {

/// A result, and a bit for a lane mask or for SCC.
template <class T>
struct Carrying {
  T value;
  bool carry;
};

/// An integer result, which wraps unless the instruction says `clamp`.
template <class T>
struct Exact {
  i64 value;
};

template <class T>
void deliver(Wave& wave, const Instruction& instruction, const Operand& result, Lanes<T>& values) {
  if constexpr (kIsFloat<T>) {
    for (int lane = 0; instruction.clamps && lane < instruction.lanes; ++lane)
      values[lane] = static_cast<T>(values[lane] > 0 ? std::min<double>(values[lane], 1) : 0);
  }
  wave.write(result, values);
}

template <class T>
void deliver(Wave& wave, const Instruction& instruction, const Operand& result, Lanes<Carrying<T>>& pairs) {
  Lanes<T> values;
  Lanes<bool> carries;
  for (int lane = 0; lane < instruction.lanes; ++lane) {
    values[lane] = pairs[lane].value;
    carries[lane] = pairs[lane].carry;
  }
  wave.write(result, values);
  wave.write(instruction.carry, carries);
}

template <class T>
void deliver(Wave& wave, const Instruction& instruction, const Operand& result, Lanes<Exact<T>>& exact) {
  using Limits = std::numeric_limits<T>;
  Lanes<T> values;
  for (int lane = 0; lane < instruction.lanes; ++lane) {
    const i64 value = exact[lane].value;
    values[lane] = instruction.clamps ? std::clamp<i64>(value, Limits::min(), Limits::max()) : value;
  }
  wave.write(result, values);
}

template <class T>
inline constexpr bool kCanClamp = kIsFloat<T>;
template <class T>
inline constexpr bool kCanClamp<Exact<T>> = true;

template <class Function, class Result, class... Sources, std::size_t... At>
void apply(Wave& wave, const Instruction& instruction, std::index_sequence<At...> /*places*/) {
  const int lanes = instruction.lanes;
  [&](const Lanes<Sources>&... sources) {
    Lanes<Result> results;
    for (int lane = 0; lane < lanes; ++lane) results[lane] = Function{}(sources[lane]...);
    deliver(wave, instruction, instruction.result, results);
  }(wave.read<Sources>(instruction.sources.at(At), lanes)...);
}

template <class Function, class Result, class... Sources>
Opcode with_handler(Opcode opcode, Result (* /*signature*/)(Sources...)) {
  opcode.handler = [](Wave& wave, const Instruction& instruction) {
    apply<Function, Result, Sources...>(wave, instruction, std::index_sequence_for<Sources...>());
  };
  opcode.can_clamp = kCanClamp<Result>;
  return opcode;
}

template <class Function>
Opcode lanewise(Function function, const Opcode& traits = {}) {
  return with_handler<Function>(traits, +function);
}

inline constexpr Opcode kAccumulates{.reads_result = true};
inline constexpr Opcode kCarriesOut{.results = 2};
inline constexpr Opcode kKeepsRest{.keeps_rest = true};
inline constexpr Opcode kReadsScc{.implicit = {Operand::Kind::scc}};
inline constexpr Opcode kReadsVcc{.implicit = {Operand::Kind::scalar, kVcc}};

/// Only as many bits of a count as the width needs are used.
template <class T>
T shift_left(T value, u32 count) {
  return static_cast<u64>(value) << (count % kWidth<T>);
}

template <class T>
T shift_right(T value, u32 count) {
  return value >> (count % kWidth<T>);
}

/// Sign-extended if `T` is signed.
template <class T>
T extract(T value, u32 offset, u32 width) {
  const u64 field = shift_right(value, offset) & low_bits(width);
  const u64 sign = std::is_signed_v<T> && width > 0 && width < 64 ? u64{1} << (width - 1) : 0;
  return (field ^ sign) - sign;
}

}  // namespace regraft::amd
