// Floating-point arithmetic. The hardware approximates reciprocals, roots, powers and logarithms; here they are rounded
// from the C library's doubles.
#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "tests/backends/rocm/amd/opcodes/lanewise.hpp"

namespace regraft::amd {
namespace {

/// Holds every value of `T`.
template <class T>
using Wide = std::conditional_t<std::is_same_v<T, Half>, double, T>;

template <class T>
T fused(T a, T b, T c) {
  return static_cast<T>(std::fma(Wide<T>{a}, Wide<T>{b}, Wide<T>{c}));
}

/// These ignore a NaN, and put -0 below +0.
template <class T>
T lesser(T a, T b) {
  return std::isnan(Wide<T>{b}) || a < b || (a == b && std::signbit(Wide<T>{a})) ? a : b;
}

template <class T>
T greater(T a, T b) {
  return std::isnan(Wide<T>{b}) || a > b || (a == b && std::signbit(Wide<T>{b})) ? a : b;
}

template <class T>
T median(T a, T b, T c) {
  if (std::isunordered(Wide<T>{a}, Wide<T>{b}) || std::isnan(Wide<T>{c})) return lesser(lesser(a, b), c);
  return greater(lesser(a, b), lesser(greater(a, b), c));
}

template <class T>
T unless_nan(T a, T b, T otherwise) {
  return std::isunordered(Wide<T>{a}, Wide<T>{b}) ? static_cast<T>(a + b) : otherwise;
}

template <class T>
T fraction(T a) {
  constexpr double kBelowOne = 1 - (0.5 / static_cast<double>(u64{1} << kMantissaBits<T>));
  return static_cast<T>(std::min(a - std::floor(double{a}), kBelowOne));
}

/// Of a significand from 0.5 up to 1.
int exponent_of(double a) {
  int exponent = 0;
  if (std::isfinite(a)) std::frexp(a, &exponent);
  return exponent;
}

/// The f32 forms of the approximate functions, and the unfused multiply-add, take and give no subnormals, whatever the
/// mode.
template <class T>
T flushed(T a) {
  return std::is_same_v<T, float> && biased_exponent(a) == 0 ? static_cast<T>(a * 0) : a;
}

template <class T, class Function>
Opcode approximation(Function /*function*/) {
  return lanewise([](T a) { return flushed(static_cast<T>(Function{}(flushed(a)))); });
}

template <class T>
void add_for_type(OpcodeTable& table) {
  const auto add = [&](std::string_view names, const Opcode& opcode) {
    table.add(fmt::format(fmt::runtime(names), fmt::format("f{}", kWidth<T>)), opcode);
  };
  using Exponent = std::conditional_t<sizeof(T) == 2, i16, i32>;
  const auto multiply_add = [](T a, T b, T c) { return fused(a, b, c); };
  add("v_add_{0} s_add_{0}", lanewise([](T a, T b) { return static_cast<T>(a + b); }));
  add("v_sub_{0} s_sub_{0}", lanewise([](T a, T b) { return static_cast<T>(a - b); }));
  add("v_subrev_{0}", lanewise([](T a, T b) { return static_cast<T>(b - a); }));
  add("v_mul_{0} s_mul_{0}", lanewise([](T a, T b) { return static_cast<T>(a * b); }));
  add("v_fma_{0} v_fmaak_{0} v_fmamk_{0} s_fmaak_{0} s_fmamk_{0}", lanewise(multiply_add, kKeepsRest));
  add("v_fmac_{0} s_fmac_{0}", lanewise(multiply_add, kAccumulates));
  add("v_ldexp_{}", lanewise([](T a, Exponent power) { return static_cast<T>(std::ldexp(Wide<T>{a}, power)); }));

  add("v_min_{0} v_min_num_{0} s_min_{0} s_min_num_{0}", lanewise([](T a, T b) { return lesser(a, b); }));
  add("v_max_{0} v_max_num_{0} s_max_{0} s_max_num_{0}", lanewise([](T a, T b) { return greater(a, b); }));
  add("v_minimum_{0} s_minimum_{0}", lanewise([](T a, T b) { return unless_nan(a, b, lesser(a, b)); }));
  add("v_maximum_{0} s_maximum_{0}", lanewise([](T a, T b) { return unless_nan(a, b, greater(a, b)); }));
  add("v_min3_{0} v_min3_num_{0}", lanewise([](T a, T b, T c) { return lesser(lesser(a, b), c); }, kKeepsRest));
  add("v_max3_{0} v_max3_num_{0}", lanewise([](T a, T b, T c) { return greater(greater(a, b), c); }, kKeepsRest));
  add("v_med3_{0} v_med3_num_{0}", lanewise([](T a, T b, T c) { return median(a, b, c); }, kKeepsRest));
  add("v_minmax_{0} v_minmax_num_{0}", lanewise([](T a, T b, T c) { return greater(lesser(a, b), c); }));
  add("v_maxmin_{0} v_maxmin_num_{0}", lanewise([](T a, T b, T c) { return lesser(greater(a, b), c); }));

  add("v_floor_{0} s_floor_{0}", lanewise([](T a) { return static_cast<T>(std::floor(Wide<T>{a})); }));
  add("v_ceil_{0} s_ceil_{0}", lanewise([](T a) { return static_cast<T>(std::ceil(Wide<T>{a})); }));
  add("v_trunc_{0} s_trunc_{0}", lanewise([](T a) { return static_cast<T>(std::trunc(Wide<T>{a})); }));
  add("v_rndne_{0} s_rndne_{0}", lanewise([](T a) { return static_cast<T>(std::rint(Wide<T>{a})); }));
  add("v_fract_{}", lanewise([](T a) { return fraction(a); }));
  add("v_frexp_mant_{}", lanewise([](T a) { return static_cast<T>(std::ldexp(double{a}, -exponent_of(a))); }));
  add(sizeof(T) == 2 ? "v_frexp_exp_i16_{}" : "v_frexp_exp_i32_{}",
      lanewise([](T a) -> Exponent { return exponent_of(a); }));

  add("v_rcp_{0} v_rcp_iflag_{0} v_s_rcp_{0}", approximation<T>([](double a) { return 1 / a; }));
  add("v_sqrt_{0} v_s_sqrt_{0}", approximation<T>([](double a) { return std::sqrt(a); }));
  add("v_rsq_{0} v_s_rsq_{0}", approximation<T>([](double a) { return 1 / std::sqrt(a); }));
  add("v_exp_{0} v_s_exp_{0}", approximation<T>([](double a) { return std::exp2(a); }));
  add("v_log_{0} v_s_log_{0}", approximation<T>([](double a) { return std::log2(a); }));
  add("v_sin_{}", lanewise([](T turns) { return static_cast<T>(std::sin(2 * std::numbers::pi * turns)); }));
  add("v_cos_{}", lanewise([](T turns) { return static_cast<T>(std::cos(2 * std::numbers::pi * turns)); }));
}

Lanes<float> read_mixed(const Wave& wave, const Operand& source, int lanes) {
  if (source.field.width == 32) return wave.read<float>(source, lanes);
  const Lanes<Half> halves = wave.read<Half>(source, lanes);
  Lanes<float> values;
  std::copy_n(halves.begin(), lanes, values.begin());
  return values;
}

/// A fused multiply-add in f32, whose sources may be f16. An f16 result is rounded from that, to the variant's offset.
template <class Result>
void mixed_multiply_add(Wave& wave, const Instruction& instruction) {
  const auto source = [&](int at) { return read_mixed(wave, instruction.sources.at(at), instruction.lanes); };
  const std::array sources{source(0), source(1), source(2)};
  Lanes<Result> values;
  for (int lane = 0; lane < instruction.lanes; ++lane)
    values[lane] = static_cast<Result>(std::fma(sources[0][lane], sources[1][lane], sources[2][lane]));
  Operand result = instruction.result;
  result.field.offset = instruction.variant;
  deliver(wave, instruction, result, values);
}

}  // namespace

void add_floats(OpcodeTable& table) {
  add_for_type<Half>(table);
  add_for_type<float>(table);
  add_for_type<double>(table);
  const auto unfused = [](float a, float b, float c) { return flushed(flushed(flushed(a) * flushed(b)) + flushed(c)); };
  table.add("v_mad_f32 v_madak_f32 v_madmk_f32", lanewise(unfused));
  table.add("v_mac_f32", lanewise(unfused, kAccumulates));
  const auto mixed = [](Handler handler, u32 offset) {
    return Opcode{
        .handler = handler, .variant = offset, .keeps_rest = true, .can_clamp = true, .selection = Selection::mixed};
  };
  table.add("v_fma_mix_f32", mixed(mixed_multiply_add<float>, 0));
  table.add("v_fma_mixlo_f16", mixed(mixed_multiply_add<Half>, 0));
  table.add("v_fma_mixhi_f16", mixed(mixed_multiply_add<Half>, 16));
}

}  // namespace regraft::amd
