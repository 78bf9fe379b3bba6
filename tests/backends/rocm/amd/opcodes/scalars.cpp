// The scalar unit's logic and signed arithmetic, which set or read SCC.
#include <fmt/format.h>

#include <cstdlib>

#include "tests/backends/rocm/amd/opcodes/lanewise.hpp"

namespace regraft::amd {
namespace {

template <class T>
Carrying<T> nonzero(T value) {
  return {value, value != 0};
}

Carrying<i32> with_overflow(i64 exact) { return {static_cast<i32>(exact), exact != static_cast<i32>(exact)}; }

Carrying<u32> with_carry(u64 exact) { return {static_cast<u32>(exact), exact > UINT32_MAX}; }

/// An operation, and its form that works on EXEC and returns the old value of that.
template <class T, class Function>
void add_logic(OpcodeTable& table, std::initializer_list<std::string_view> stems, Function /*function*/) {
  const Handler save_exec = [](Wave& wave, const Instruction& instruction) {
    const Operand exec{Operand::Kind::scalar, kExec};
    const T before = wave.read_scalar<T>(exec);
    const T after = Function{}(wave.read_scalar<T>(instruction.sources.at(0)), before);
    wave.write_scalar(exec, after);
    wave.write_scalar(instruction.result, before);
    wave.scc = after != 0;
  };
  for (const std::string_view stem : stems) {
    table.add(fmt::format("s_{}_b{}", stem, kWidth<T>), lanewise([](T a, T b) { return nonzero(Function{}(a, b)); }));
    table.add(fmt::format("s_{}_saveexec_b{}", stem, kWidth<T>), {save_exec});
  }
}

template <class T>
void add_for_width(OpcodeTable& table) {
  add_logic<T>(table, {"and"}, [](T a, T b) { return a & b; });
  add_logic<T>(table, {"or"}, [](T a, T b) { return a | b; });
  add_logic<T>(table, {"xor"}, [](T a, T b) { return a ^ b; });
  add_logic<T>(table, {"nand"}, [](T a, T b) { return ~(a & b); });
  add_logic<T>(table, {"nor"}, [](T a, T b) { return ~(a | b); });
  add_logic<T>(table, {"xnor"}, [](T a, T b) { return ~(a ^ b); });
  add_logic<T>(table, {"andn2", "and_not1"}, [](T a, T b) { return a & ~b; });
  add_logic<T>(table, {"orn2", "or_not1"}, [](T a, T b) { return a | ~b; });

  using Signed = std::make_signed_t<T>;
  const auto add = [&](std::string_view stem, const Opcode& opcode) {
    table.add(fmt::format("{}{}", stem, kWidth<T>), opcode);
  };
  add("s_not_b", lanewise([](T a) { return nonzero(~a); }));
  add("s_lshl_b", lanewise([](T a, u32 count) { return nonzero(shift_left(a, count)); }));
  add("s_lshr_b", lanewise([](T a, u32 count) { return nonzero(shift_right(a, count)); }));
  add("s_ashr_i", lanewise([](Signed a, u32 count) { return nonzero(shift_right(a, count)); }));
  add("s_bfe_u", lanewise([](T a, u32 field) { return nonzero(extract(a, field, extract(field, 16, 7))); }));
  add("s_bfe_i", lanewise([](Signed a, u32 field) { return nonzero(extract(a, field, extract(field, 16, 7))); }));
  add("s_bcnt1_i32_b", lanewise([](T a) { return nonzero(std::popcount(a)); }));
  add("s_cselect_b", lanewise([](T a, T b, bool first) { return first ? a : b; }, kReadsScc));
  add("s_bitcmp0_b", lanewise([](T a, u32 bit) { return extract(a, bit, 1) == 0; }, {.is_comparison = true}));
  add("s_bitcmp1_b", lanewise([](T a, u32 bit) { return extract(a, bit, 1) == 1; }, {.is_comparison = true}));
}

}  // namespace

void add_scalars(OpcodeTable& table) {
  add_for_width<u32>(table);
  add_for_width<u64>(table);
  table.add("s_add_i32 s_add_co_i32", lanewise([](i32 a, i32 b) { return with_overflow(i64{a} + b); }));
  table.add("s_sub_i32 s_sub_co_i32", lanewise([](i32 a, i32 b) { return with_overflow(i64{a} - b); }));
  table.add("s_addk_i32 s_addk_co_i32", lanewise([](i16 a, i32 b) { return with_overflow(i64{a} + b); }, kAccumulates));
  table.add("s_mulk_i32", lanewise([](i16 a, i32 b) -> i32 { return i64{a} * b; }, kAccumulates));
  table.add("s_lshl1_add_u32", lanewise([](u32 a, u32 b) { return with_carry((u64{a} << 1U) + b); }));
  table.add("s_lshl2_add_u32", lanewise([](u32 a, u32 b) { return with_carry((u64{a} << 2U) + b); }));
  table.add("s_lshl3_add_u32", lanewise([](u32 a, u32 b) { return with_carry((u64{a} << 3U) + b); }));
  table.add("s_lshl4_add_u32", lanewise([](u32 a, u32 b) { return with_carry((u64{a} << 4U) + b); }));
  table.add("s_abs_i32", lanewise([](i32 a) { return nonzero<u32>(std::abs(i64{a})); }));
  table.add("s_min_i32", lanewise([](i32 a, i32 b) { return Carrying<i32>{std::min(a, b), a < b}; }));
  table.add("s_min_u32", lanewise([](u32 a, u32 b) { return Carrying<u32>{std::min(a, b), a < b}; }));
  table.add("s_max_i32", lanewise([](i32 a, i32 b) { return Carrying<i32>{std::max(a, b), a > b}; }));
  table.add("s_max_u32", lanewise([](u32 a, u32 b) { return Carrying<u32>{std::max(a, b), a > b}; }));
}

}  // namespace regraft::amd
