// Integer arithmetic.
#include <fmt/format.h>

#include "tests/backends/rocm/amd/opcodes/lanewise.hpp"

namespace regraft::amd {
namespace {

template <class T>
void add_for_type(OpcodeTable& table, std::string_view type) {
  const auto add = [&](std::string_view names, const Opcode& opcode) {
    table.add(fmt::format(fmt::runtime(names), type), opcode);
  };
  using std::max;
  using std::min;
  const Opcode signed_keeps_rest{.keeps_rest = std::is_signed_v<T>};
  add("v_add_{0} v_add_nc_{0}", lanewise([](T a, T b) { return Exact<T>{i64{a} + b}; }, signed_keeps_rest));
  add("v_sub_{0} v_sub_nc_{0}", lanewise([](T a, T b) { return Exact<T>{i64{a} - b}; }, signed_keeps_rest));
  add("v_subrev_{0} v_subrev_nc_{0}", lanewise([](T a, T b) { return Exact<T>{i64{b} - a}; }));
  add("v_min_{}", lanewise([](T a, T b) { return min(a, b); }));
  add("v_max_{}", lanewise([](T a, T b) { return max(a, b); }));
  add("v_min3_{}", lanewise([](T a, T b, T c) { return min(min(a, b), c); }, kKeepsRest));
  add("v_max3_{}", lanewise([](T a, T b, T c) { return max(max(a, b), c); }, kKeepsRest));
  add("v_med3_{}", lanewise([](T a, T b, T c) { return max(min(a, b), min(max(a, b), c)); }, kKeepsRest));
  add("v_minmax_{}", lanewise([](T a, T b, T c) { return max(min(a, b), c); }));
  add("v_maxmin_{}", lanewise([](T a, T b, T c) { return min(max(a, b), c); }));
}

Carrying<u32> with_carry(i64 exact) { return {static_cast<u32>(exact), exact >> 32U != 0}; }

void add_carries(OpcodeTable& table) {
  table.add("v_add_co_u32", lanewise([](u32 a, u32 b) { return with_carry(i64{a} + b); }, kCarriesOut));
  table.add("v_sub_co_u32", lanewise([](u32 a, u32 b) { return with_carry(i64{a} - b); }, kCarriesOut));
  table.add("v_subrev_co_u32", lanewise([](u32 a, u32 b) { return with_carry(i64{b} - a); }, kCarriesOut));
  const auto add = [](u32 a, u32 b, bool carry) { return with_carry(i64{a} + b + i64{carry}); };
  const auto subtract = [](u32 a, u32 b, bool borrow) { return with_carry(i64{a} - b - i64{borrow}); };
  table.add("v_addc_co_u32 v_add_co_ci_u32", lanewise(add, kCarriesOut));
  table.add("v_subb_co_u32 v_sub_co_ci_u32", lanewise(subtract, kCarriesOut));
  table.add("v_subbrev_co_u32 v_subrev_co_ci_u32",
            lanewise([](u32 a, u32 b, bool borrow) { return with_carry(i64{b} - a - i64{borrow}); }, kCarriesOut));
  table.add("s_add_u32 s_add_co_u32", lanewise([](u32 a, u32 b) { return with_carry(i64{a} + b); }));
  table.add("s_sub_u32 s_sub_co_u32", lanewise([](u32 a, u32 b) { return with_carry(i64{a} - b); }));
  table.add("s_addc_u32 s_add_co_ci_u32", lanewise(add, kReadsScc));
  table.add("s_subb_u32 s_sub_co_ci_u32", lanewise(subtract, kReadsScc));
}

template <class T>
i64 product_of_24_bits(T a, T b) {
  return i64{extract(a, 0, 24)} * extract(b, 0, 24);
}

Carrying<u64> multiply_add_unsigned(u32 a, u32 b, u64 c) {
  const u64 sum = (u64{a} * b) + c;
  return {sum, sum < c};
}

/// The carry is bit 64 of the exact sum.
Carrying<i64> multiply_add_signed(i32 a, i32 b, i64 c) {
  const __int128 sum = static_cast<__int128>(i64{a} * b) + c;
  return {static_cast<i64>(sum), sum < 0};
}

void add_products(OpcodeTable& table) {
  table.add("v_mul_lo_u16", lanewise([](u16 a, u16 b) -> u16 { return u32{a} * b; }));
  table.add("v_mul_lo_u32 s_mul_i32", lanewise([](u32 a, u32 b) { return a * b; }));
  table.add("s_mul_u64", lanewise([](u64 a, u64 b) { return a * b; }));
  table.add("v_mul_hi_u32 s_mul_hi_u32", lanewise([](u32 a, u32 b) -> u32 { return u64{a} * b >> 32U; }));
  table.add("v_mul_hi_i32 s_mul_hi_i32", lanewise([](i32 a, i32 b) -> i32 { return i64{a} * b >> 32U; }));
  table.add("v_mul_u32_u24", lanewise([](u32 a, u32 b) { return Exact<u32>{product_of_24_bits(a, b)}; }));
  table.add("v_mul_i32_i24", lanewise([](i32 a, i32 b) { return Exact<i32>{product_of_24_bits(a, b)}; }));
  table.add("v_mul_hi_u32_u24", lanewise([](u32 a, u32 b) -> u32 { return product_of_24_bits(a, b) >> 32U; }));
  table.add("v_mul_hi_i32_i24", lanewise([](i32 a, i32 b) -> i32 { return product_of_24_bits(a, b) >> 32U; }));
  table.add("v_mad_u32_u24", lanewise([](u32 a, u32 b, u32 c) { return Exact<u32>{product_of_24_bits(a, b) + c}; }));
  table.add("v_mad_i32_i24", lanewise([](i32 a, i32 b, i32 c) { return Exact<i32>{product_of_24_bits(a, b) + c}; }));
  const auto short_unsigned = [](u16 a, u16 b, u16 c) { return Exact<u16>{(i64{a} * b) + c}; };
  const auto short_signed = [](i16 a, i16 b, i16 c) { return Exact<i16>{(i64{a} * b) + c}; };
  table.add("v_mad_u16", lanewise(short_unsigned, kKeepsRest));
  table.add("v_mad_i16", lanewise(short_signed, kKeepsRest));
  table.add("v_mad_legacy_u16", lanewise(short_unsigned));
  table.add("v_mad_legacy_i16", lanewise(short_signed));
  table.add("v_mad_u32_u16", lanewise([](u16 a, u16 b, u32 c) { return Exact<u32>{(i64{a} * b) + c}; }));
  table.add("v_mad_i32_i16", lanewise([](i16 a, i16 b, i32 c) { return Exact<i32>{(i64{a} * b) + c}; }));
  table.add("v_mad_u64_u32 v_mad_co_u64_u32",
            lanewise([](u32 a, u32 b, u64 c) { return multiply_add_unsigned(a, b, c); }, kCarriesOut));
  table.add("v_mad_i64_i32 v_mad_co_i64_i32",
            lanewise([](i32 a, i32 b, i64 c) { return multiply_add_signed(a, b, c); }, kCarriesOut));
}

}  // namespace

void add_integers(OpcodeTable& table) {
  add_for_type<u16>(table, "u16");
  add_for_type<i16>(table, "i16");
  add_for_type<u32>(table, "u32");
  add_for_type<i32>(table, "i32");
  add_carries(table);
  add_products(table);
  table.add("s_add_nc_u64", lanewise([](u64 a, u64 b) { return a + b; }));
  table.add("s_sub_nc_u64", lanewise([](u64 a, u64 b) { return a - b; }));
  table.add("v_add3_u32", lanewise([](u32 a, u32 b, u32 c) { return a + b + c; }));
  table.add("v_xad_u32", lanewise([](u32 a, u32 b, u32 c) { return (a ^ b) + c; }));
  table.add("v_sad_u32", lanewise([](u32 a, u32 b, u32 c) { return (a > b ? a - b : b - a) + c; }));
  table.add("v_add_lshl_u32", lanewise([](u32 a, u32 b, u32 count) { return shift_left(a + b, count); }));
  table.add("v_lshl_add_u32", lanewise([](u32 a, u32 count, u32 c) { return shift_left(a, count) + c; }));
  table.add("v_lshl_add_u64", lanewise([](u64 a, u32 count, u64 c) { return shift_left(a, count % 8) + c; }));
}

}  // namespace regraft::amd
