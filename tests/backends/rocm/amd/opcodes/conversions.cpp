// Conversions between integers and floats of every width.
#include <fmt/format.h>

#include <cmath>

#include "tests/backends/rocm/amd/opcodes/lanewise.hpp"

namespace regraft::amd {
namespace {

/// A float becomes an integer by truncation, clamped, with 0 for NaN.
template <class To, class From>
Opcode conversion() {
  return lanewise([](From from) {
    const double value = from;
    if constexpr (kIsFloat<To>) {
      return static_cast<To>(value);
    } else {
      using Limits = std::numeric_limits<To>;
      return static_cast<To>(std::isnan(value) ? 0 : std::clamp<double>(value, Limits::min(), Limits::max()));
    }
  });
}

u32 towards_zero(float value) {
  const Half nearest(value);
  return bits_of(nearest) - (std::abs(nearest) > std::abs(value) ? 1 : 0);
}

/// The variant is the format's place in `Target::fp8`.
template <u32 Count>
void widen_fp8(Wave& wave, const Instruction& instruction) {
  const Format& format = wave.machine.target.fp8[instruction.variant];
  const Lanes<u32> bytes = wave.read<u32>(instruction.sources.at(0), instruction.lanes);
  for (u32 at = 0; at < Count; ++at) {
    Lanes<float> values;
    for (int lane = 0; lane < instruction.lanes; ++lane) values[lane] = format.decode(extract(bytes[lane], 8 * at, 8));
    wave.write(instruction.result.after(at), values);
  }
}

void narrow_to_fp8(Wave& wave, const Instruction& instruction) {
  const Format& format = wave.machine.target.fp8[instruction.variant];
  const Lanes<float> low = wave.read<float>(instruction.sources.at(0), instruction.lanes);
  const Lanes<float> high = wave.read<float>(instruction.sources.at(1), instruction.lanes);
  Lanes<u16> pairs;
  for (int lane = 0; lane < instruction.lanes; ++lane)
    pairs[lane] = format.encode(low[lane]) | format.encode(high[lane]) << 8U;
  wave.write(instruction.result, pairs);
}

}  // namespace

void add_conversions(OpcodeTable& table) {
  table.add("v_cvt_f16_f32 s_cvt_f16_f32", conversion<Half, float>());
  table.add("v_cvt_f16_i16", conversion<Half, i16>());
  table.add("v_cvt_f16_u16", conversion<Half, u16>());
  table.add("v_cvt_f32_f16 s_cvt_f32_f16", conversion<float, Half>());
  table.add("v_cvt_f32_f64", conversion<float, double>());
  table.add("v_cvt_f32_i32 s_cvt_f32_i32", conversion<float, i32>());
  table.add("v_cvt_f32_u32 s_cvt_f32_u32", conversion<float, u32>());
  table.add("v_cvt_f64_f32", conversion<double, float>());
  table.add("v_cvt_f64_i32", conversion<double, i32>());
  table.add("v_cvt_f64_u32", conversion<double, u32>());
  table.add("v_cvt_i16_f16", conversion<i16, Half>());
  table.add("v_cvt_u16_f16", conversion<u16, Half>());
  table.add("v_cvt_i32_f32 s_cvt_i32_f32", conversion<i32, float>());
  table.add("v_cvt_u32_f32 s_cvt_u32_f32", conversion<u32, float>());
  table.add("v_cvt_i32_f64", conversion<i32, double>());
  table.add("v_cvt_u32_f64", conversion<u32, double>());
  table.add("s_cvt_hi_f32_f16", lanewise([](u32 a) { return kF16.decode(a >> 16U); }));
  table.add("v_cvt_f32_ubyte0", lanewise([](u32 a) -> float { return extract(a, 0, 8); }));
  table.add("v_cvt_f32_ubyte1", lanewise([](u32 a) -> float { return extract(a, 8, 8); }));
  table.add("v_cvt_f32_ubyte2", lanewise([](u32 a) -> float { return extract(a, 16, 8); }));
  table.add("v_cvt_f32_ubyte3", lanewise([](u32 a) -> float { return extract(a, 24, 8); }));
  table.add("v_cvt_pkrtz_f16_f32 v_cvt_pk_rtz_f16_f32 s_cvt_pk_rtz_f16_f32",
            lanewise([](float a, float b) { return towards_zero(a) | towards_zero(b) << 16U; }));
  for (const auto& [name, format] : {std::pair("fp8", 0U), {"bf8", 1U}}) {
    table.add(fmt::format("v_cvt_f32_{}", name),
              {.handler = widen_fp8<1>, .variant = format, .selection = Selection::byte});
    table.add(fmt::format("v_cvt_pk_f32_{}", name), {widen_fp8<2>, format});
    table.add(fmt::format("v_cvt_pk_{}_f32", name), {.handler = narrow_to_fp8, .variant = format, .keeps_rest = true});
  }
}

}  // namespace regraft::amd
