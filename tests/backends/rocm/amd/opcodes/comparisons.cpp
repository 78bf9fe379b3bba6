// Comparisons, whose result is a lane mask, EXEC or SCC.
#include <fmt/format.h>

#include <cmath>

#include "tests/backends/rocm/amd/opcodes/lanewise.hpp"

namespace regraft::amd {
namespace {

/// A variant is the set of outcomes for which its comparison holds.
constexpr u32 kLess = 1;
constexpr u32 kEqual = 2;
constexpr u32 kGreater = 4;
constexpr u32 kUnordered = 8;
constexpr u32 kSetsExec = 16;

constexpr auto kPredicates = std::to_array<std::pair<std::string_view, u32>>({
    {"lt", kLess},
    {"eq", kEqual},
    {"gt", kGreater},
    {"le", kLess | kEqual},
    {"ge", kGreater | kEqual},
    {"lg", kLess | kGreater},
    {"ne", kLess | kGreater},
    {"o", kLess | kEqual | kGreater},
    {"u", kUnordered},
    {"nge", kUnordered | kLess},
    {"nlg", kUnordered | kEqual},
    {"nle", kUnordered | kGreater},
    {"ngt", kUnordered | kLess | kEqual},
    {"nlt", kUnordered | kGreater | kEqual},
    {"neq", kUnordered | kLess | kGreater},
});

void conclude(Wave& wave, const Instruction& instruction, const Lanes<bool>& holds) {
  const bool sets_exec = (instruction.variant & kSetsExec) != 0;
  if (!sets_exec || instruction.result.kind != Operand::Kind::scc) wave.write(instruction.result, holds);
  if (sets_exec) wave.write({Operand::Kind::scalar, kExec}, holds);
}

template <class Left, class Right = Left>
void compare(Wave& wave, const Instruction& instruction) {
  const Lanes<Left> left = wave.read<Left>(instruction.sources.at(0), instruction.lanes);
  const Lanes<Right> right = wave.read<Right>(instruction.sources.at(1), instruction.lanes);
  Lanes<bool> holds;
  for (int lane = 0; lane < instruction.lanes; ++lane) {
    const Left a = left[lane];
    const Left b = right[lane];
    const u32 ordered = (a < b ? kLess : 0) | (a == b ? kEqual : 0) | (a > b ? kGreater : 0);
    holds[lane] = (instruction.variant & (ordered == 0 ? kUnordered : ordered)) != 0;
  }
  conclude(wave, instruction, holds);
}

/// 0 and 1 are signalling and quiet NaNs. 2 to 9 run from -∞ by normal, subnormal and zero values to +∞.
template <class T>
u32 class_of(T number) {
  const double value = number;
  if (std::isnan(value)) return extract(bits_of(number), kMantissaBits<T> - 1, 1);
  const u32 rank = u32{value != 0} + u32{biased_exponent(number) > 0} + u32{std::isinf(value)};
  return std::signbit(value) ? 5 - rank : 6 + rank;
}

template <class T>
void classify(Wave& wave, const Instruction& instruction) {
  const Lanes<T> values = wave.read<T>(instruction.sources.at(0), instruction.lanes);
  const Lanes<u32> classes = wave.read<u32>(instruction.sources.at(1), instruction.lanes);
  Lanes<bool> holds;
  for (int lane = 0; lane < instruction.lanes; ++lane)
    holds[lane] = extract(classes[lane], class_of(values[lane]), 1) != 0;
  conclude(wave, instruction, holds);
}

Opcode comparison(Handler handler, u32 variant) {
  return {.handler = handler, .variant = variant, .is_comparison = true};
}

void add_forms(OpcodeTable& table, std::string_view predicate, std::string_view type, Handler handler, u32 outcomes) {
  table.add(fmt::format("v_cmp_{0}_{1} s_cmp_{0}_{1}", predicate, type), comparison(handler, outcomes));
  table.add(fmt::format("v_cmpx_{}_{}", predicate, type), comparison(handler, outcomes | kSetsExec));
}

}  // namespace

void add_comparisons(OpcodeTable& table) {
  const auto types = std::to_array<std::pair<std::string_view, Handler>>({
      {"i16", compare<i16>},
      {"u16", compare<u16>},
      {"f16", compare<Half>},
      {"i32", compare<i32>},
      {"u32", compare<u32>},
      {"f32", compare<float>},
      {"i64", compare<i64>},
      {"u64", compare<u64>},
      {"f64", compare<double>},
  });
  for (const auto& [predicate, outcomes] : kPredicates) {
    for (const auto& [type, handler] : types) add_forms(table, predicate, type, handler, outcomes);
    table.add(fmt::format("s_cmpk_{}_i32", predicate), comparison(compare<i32, i16>, outcomes));
    table.add(fmt::format("s_cmpk_{}_u32", predicate), comparison(compare<u32, u16>, outcomes));
  }
  add_forms(table, "class", "f16", classify<Half>, 0);
  add_forms(table, "class", "f32", classify<float>, 0);
  add_forms(table, "class", "f64", classify<double>, 0);
}

}  // namespace regraft::amd
