// The element types by their short names, and the conversions that a device has an instruction for. Each gives the
// same value as the portable one that it replaces.

namespace regraft::scalar {

using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long long;
using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;
using f16 = F16;
using bf16 = BF16;
using f32 = float;
using f64 = double;
using f8e4m3fn = F8E4M3FN;
using f8e4m3fnuz = F8E4M3FNUZ;
using f8e5m2 = F8E5M2;
using f8e5m2fnuz = F8E5M2FNUZ;

#define CONVERSION(To, From) \
  template <>                \
  REGRAFT_SCALAR To cast<To, From>(From value, bool saturate)

CONVERSION(f32, bf16) { return bits_as<f32>(u32{value.bits} << 16U); }

#if defined(__HIP__)

CONVERSION(f32, f16) { return bits_as<_Float16>(value.bits); }

// The empty statement hides where the value came from. Otherwise the compiler does that arithmetic in f16, with
// instructions that lose the sign of a zero product and misround some quotients.
CONVERSION(f16, f32) {
  asm("" : "+v"(value));
  return {bits_as<u16>(static_cast<_Float16>(value))};
}

CONVERSION(bf16, f32) {
  const u32 bits = bits_as<u32>(value);
  return {static_cast<u16>((is_nan(value) ? bits | 0x7fffffffU : bits + 0x7fffU + (bits >> 16U & 1U)) >> 16U)};
}

#ifdef NATIVE_f8e4m3fnuz
CONVERSION(f32, f8e4m3fnuz) { return __builtin_amdgcn_cvt_f32_fp8(value.bits, 0); }
CONVERSION(f32, f8e5m2fnuz) { return __builtin_amdgcn_cvt_f32_bf8(value.bits, 0); }
#endif

// The same instructions, on the architectures that read the OCP formats.
#ifdef NATIVE_f8e4m3fn
CONVERSION(f32, f8e4m3fn) { return __builtin_amdgcn_cvt_f32_fp8(value.bits, 0); }
CONVERSION(f32, f8e5m2) { return __builtin_amdgcn_cvt_f32_bf8(value.bits, 0); }
#endif

#elif defined(__CUDACC__)

#define PTX(Result, instruction, result_register, ...) \
  Result result;                                       \
  asm(instruction : "=" result_register(result) : __VA_ARGS__)

CONVERSION(f32, f16) {
  PTX(f32, "cvt.f32.f16 %0, %1;", "f", "h"(value.bits));
  return result;
}

#if __CUDA_ARCH__ >= 800
// The instructions that convert a pair run at four times the rate of those that convert one value.
CONVERSION(f16, f32) {
  PTX(u32, "cvt.rn.f16x2.f32 %0, 0f00000000, %1;", "r", "f"(value));
  return {static_cast<u16>(result)};
}

CONVERSION(bf16, f32) {
  PTX(u32, "cvt.rn.bf16x2.f32 %0, 0f00000000, %1;", "r", "f"(value));
  return {static_cast<u16>(result)};
}
#endif

#ifdef NATIVE_f8e4m3fn
CONVERSION(f32, f8e4m3fn) {
  PTX(u32, "cvt.rn.f16x2.e4m3x2 %0, %1;", "r", "h"(u16{value.bits}));
  return cast<f32>(f16{static_cast<u16>(result)});
}

CONVERSION(f32, f8e5m2) { return cast<f32>(f16{static_cast<u16>(value.bits << 8U)}); }

CONVERSION(f8e4m3fn, f32) {
  PTX(u16, "cvt.rn.satfinite.e4m3x2.f32 %0, 0f00000000, %1;", "h", "f"(value));
  return saturate ? f8e4m3fn{static_cast<u8>(result)} : f8e4m3fn::round(value);
}

CONVERSION(f8e5m2, f32) {
  PTX(u16, "cvt.rn.satfinite.e5m2x2.f32 %0, 0f00000000, %1;", "h", "f"(value));
  return saturate ? f8e5m2{static_cast<u8>(result)} : f8e5m2::round(value);
}
#endif

#endif

}  // namespace regraft::scalar
