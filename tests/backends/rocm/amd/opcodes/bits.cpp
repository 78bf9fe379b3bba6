// Moves, logic, shifts and bit fields that leave SCC alone.
#include "tests/backends/rocm/amd/opcodes/lanewise.hpp"

namespace regraft::amd {
namespace {

/// Selectors 0 to 7 take a byte, 8 to 11 spread the sign of a 16-bit word, 12 is zero, and the rest are all ones.
u32 permute(u32 high, u32 low, u32 selectors) {
  const u64 both = u64{high} << 32U | low;
  u32 result = 0;
  for (u32 at = 0; at < 32; at += 8) {
    const u32 selector = extract(selectors, at, 8);
    u32 byte = selector == 12 ? 0 : 0xFF;
    if (selector < 12)
      byte = selector < 8 ? extract(both, 8 * selector, 8) : extract(both, (16 * selector) + 15, 1) * 0xFF;
    result |= byte << at;
  }
  return result;
}

template <class T>
T reversed(T value) {
  T result = 0;
  for (u32 bit = 0; bit < kWidth<T>; ++bit) result = result << 1U | (value >> bit & 1U);
  return result;
}

template <class T>
i32 leading_zeros(T value) {
  return value == 0 ? -1 : std::countl_zero(value);
}

template <class T>
i32 trailing_zeros(T value) {
  return value == 0 ? -1 : std::countr_zero(value);
}

void add_shifts(OpcodeTable& table) {
  table.add("v_lshlrev_b16", lanewise([](u32 count, u16 a) { return shift_left(a, count); }));
  table.add("v_lshlrev_b32", lanewise([](u32 count, u32 a) { return shift_left(a, count); }));
  table.add("v_lshlrev_b64", lanewise([](u32 count, u64 a) { return shift_left(a, count); }));
  table.add("v_lshrrev_b16", lanewise([](u32 count, u16 a) { return shift_right(a, count); }));
  table.add("v_lshrrev_b32", lanewise([](u32 count, u32 a) { return shift_right(a, count); }));
  table.add("v_lshrrev_b64", lanewise([](u32 count, u64 a) { return shift_right(a, count); }));
  table.add("v_ashrrev_i16", lanewise([](u32 count, i16 a) { return shift_right(a, count); }));
  table.add("v_ashrrev_i32", lanewise([](u32 count, i32 a) { return shift_right(a, count); }));
  table.add("v_ashrrev_i64", lanewise([](u32 count, i64 a) { return shift_right(a, count); }));
  table.add("v_lshl_or_b32", lanewise([](u32 a, u32 count, u32 c) { return shift_left(a, count) | c; }));
  table.add("v_alignbit_b32",
            lanewise([](u32 a, u32 b, u32 count) -> u32 { return (u64{a} << 32U | b) >> count % 32; }));
  table.add("v_alignbyte_b32",
            lanewise([](u32 a, u32 b, u32 count) -> u32 { return (u64{a} << 32U | b) >> (count % 4 * 8); }));
}

void add_fields(OpcodeTable& table) {
  table.add("v_bfe_u32", lanewise([](u32 a, u32 offset, u32 width) { return extract(a, offset, width % 32); }));
  table.add("v_bfe_i32", lanewise([](i32 a, u32 offset, u32 width) { return extract(a, offset, width % 32); }));
  table.add("v_bfi_b32", lanewise([](u32 mask, u32 a, u32 b) { return (mask & a) | (~mask & b); }));
  table.add("v_bfm_b32 s_bfm_b32",
            lanewise([](u32 width, u32 offset) { return shift_left<u32>(low_bits(width % 32), offset); }));
  table.add("s_bfm_b64", lanewise([](u32 width, u32 offset) { return shift_left(low_bits(width % 64), offset); }));
  table.add("v_perm_b32", lanewise([](u32 a, u32 b, u32 selectors) { return permute(a, b, selectors); }));
  table.add("v_bfrev_b32 s_brev_b32", lanewise([](u32 a) { return reversed(a); }));
  table.add("s_brev_b64", lanewise([](u64 a) { return reversed(a); }));
  table.add("v_bcnt_u32_b32", lanewise([](u32 a, u32 b) -> u32 { return std::popcount(a) + b; }));
  table.add("v_ffbh_u32 v_clz_i32_u32 s_flbit_i32_b32 s_clz_i32_u32", lanewise([](u32 a) { return leading_zeros(a); }));
  table.add("s_flbit_i32_b64 s_clz_i32_u64", lanewise([](u64 a) { return leading_zeros(a); }));
  table.add("v_ffbh_i32 v_cls_i32 s_flbit_i32 s_cls_i32",
            lanewise([](i32 a) { return leading_zeros<u32>(a < 0 ? ~a : a); }));
  table.add("v_ffbl_b32 v_ctz_i32_b32 s_ff1_i32_b32 s_ctz_i32_b32", lanewise([](u32 a) { return trailing_zeros(a); }));
  table.add("s_ff1_i32_b64 s_ctz_i32_b64", lanewise([](u64 a) { return trailing_zeros(a); }));
  table.add("s_bitset0_b32", lanewise([](u32 bit, u32 a) { return a & ~shift_left(1U, bit); }, kAccumulates));
  table.add("s_bitset1_b32", lanewise([](u32 bit, u32 a) { return a | shift_left(1U, bit); }, kAccumulates));
  table.add("s_sext_i32_i8", lanewise([](i32 a) { return extract(a, 0, 8); }));
  table.add("s_sext_i32_i16 s_movk_i32", lanewise([](i32 a) { return extract(a, 0, 16); }));
  table.add("v_pack_b32_f16", lanewise([](Half a, Half b) -> u32 { return bits_of(a) | u32{bits_of(b)} << 16U; }));
  table.add("s_pack_ll_b32_b16", lanewise([](u32 a, u32 b) { return (a & 0xFFFFU) | b << 16U; }));
  table.add("s_pack_lh_b32_b16", lanewise([](u32 a, u32 b) { return (a & 0xFFFFU) | (b & 0xFFFF0000U); }));
  table.add("s_pack_hl_b32_b16", lanewise([](u32 a, u32 b) { return a >> 16U | b << 16U; }));
  table.add("s_pack_hh_b32_b16", lanewise([](u32 a, u32 b) { return a >> 16U | (b & 0xFFFF0000U); }));
}

}  // namespace

void add_bits(OpcodeTable& table) {
  table.add("v_mov_b16", lanewise([](u16 a) { return a; }));
  table.add("v_mov_b32 s_mov_b32 v_accvgpr_read_b32 v_accvgpr_write_b32 v_accvgpr_mov_b32",
            lanewise([](u32 a) { return a; }));
  table.add("v_mov_b64 s_mov_b64", lanewise([](u64 a) { return a; }));
  table.add("v_cndmask_b16", lanewise([](u16 a, u16 b, bool second) { return second ? b : a; }, kReadsVcc));
  table.add("v_cndmask_b32", lanewise([](u32 a, u32 b, bool second) { return second ? b : a; }, kReadsVcc));
  table.add("v_not_b32", lanewise([](u32 a) { return ~a; }));
  table.add("v_and_b32", lanewise([](u32 a, u32 b) { return a & b; }));
  table.add("v_or_b32", lanewise([](u32 a, u32 b) { return a | b; }));
  table.add("v_xor_b32", lanewise([](u32 a, u32 b) { return a ^ b; }));
  table.add("v_xnor_b32", lanewise([](u32 a, u32 b) { return ~(a ^ b); }));
  table.add("v_and_b16", lanewise([](u16 a, u16 b) -> u16 { return a & b; }));
  table.add("v_or_b16", lanewise([](u16 a, u16 b) -> u16 { return a | b; }));
  table.add("v_xor_b16", lanewise([](u16 a, u16 b) -> u16 { return a ^ b; }));
  table.add("v_or3_b32", lanewise([](u32 a, u32 b, u32 c) { return a | b | c; }));
  table.add("v_xor3_b32", lanewise([](u32 a, u32 b, u32 c) { return a ^ b ^ c; }));
  table.add("v_and_or_b32", lanewise([](u32 a, u32 b, u32 c) { return (a & b) | c; }));
  add_shifts(table);
  add_fields(table);
}

}  // namespace regraft::amd
