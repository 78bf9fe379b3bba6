// The one switch from a run-time element type to a C++ type.
#pragma once

#include <complex>
#include <cstdint>
#include <string>
#include <type_traits>

#include "ir/scalar/narrow.hpp"
#include <regraft/ir/element_type.hpp>
#include <regraft/support/error.hpp>

namespace regraft::ir {

template <class T>
concept NarrowFloat = requires(T value) { T::round(value.widen()); };
template <class T>
concept NarrowInteger = requires(T value) { T::wrap(value.widen()); };
/// Every element type but strings and complex numbers.
template <class T>
concept Real = std::is_arithmetic_v<T> || NarrowFloat<T> || NarrowInteger<T>;

/// The value in a type that C++ can compute with.
template <Real T>
auto widen(T value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return value;
  } else {
    return value.widen();
  }
}

/// Calls `visitor.template operator()<T>()`, and throws if the visitor's constraints exclude that type.
///
///     const auto size = visit<std::size_t>(type, []<Real T>() { return sizeof(T); });
template <class Result = void, class Visitor>
Result visit(ElementType type, const Visitor& visitor) {
  const auto call = [&]<class T>(std::type_identity<T>) -> Result {
    if constexpr (requires { visitor.template operator()<T>(); }) {
      return visitor.template operator()<T>();
    } else {
      throw Error("the element type {} is not supported here", name(type));
    }
  };
  using std::type_identity;
  switch (type) {
    case ElementType::f32: return call(type_identity<float>{});
    case ElementType::u8: return call(type_identity<std::uint8_t>{});
    case ElementType::i8: return call(type_identity<std::int8_t>{});
    case ElementType::u16: return call(type_identity<std::uint16_t>{});
    case ElementType::i16: return call(type_identity<std::int16_t>{});
    case ElementType::i32: return call(type_identity<std::int32_t>{});
    case ElementType::i64: return call(type_identity<std::int64_t>{});
    case ElementType::string: return call(type_identity<std::string>{});
    case ElementType::boolean: return call(type_identity<bool>{});
    case ElementType::f16: return call(type_identity<scalar::F16>{});
    case ElementType::f64: return call(type_identity<double>{});
    case ElementType::u32: return call(type_identity<std::uint32_t>{});
    case ElementType::u64: return call(type_identity<std::uint64_t>{});
    case ElementType::c64: return call(type_identity<std::complex<float>>{});
    case ElementType::c128: return call(type_identity<std::complex<double>>{});
    case ElementType::bf16: return call(type_identity<scalar::BF16>{});
    case ElementType::f8e4m3fn: return call(type_identity<scalar::F8E4M3FN>{});
    case ElementType::f8e4m3fnuz: return call(type_identity<scalar::F8E4M3FNUZ>{});
    case ElementType::f8e5m2: return call(type_identity<scalar::F8E5M2>{});
    case ElementType::f8e5m2fnuz: return call(type_identity<scalar::F8E5M2FNUZ>{});
    case ElementType::u4: return call(type_identity<scalar::U4>{});
    case ElementType::i4: return call(type_identity<scalar::I4>{});
    case ElementType::f4e2m1: return call(type_identity<scalar::F4E2M1>{});
    case ElementType::f8e8m0: return call(type_identity<scalar::F8E8M0>{});
    case ElementType::u2: return call(type_identity<scalar::U2>{});
    case ElementType::i2: return call(type_identity<scalar::I2>{});
    case ElementType::f6e2m3: return call(type_identity<scalar::F6E2M3>{});
    case ElementType::f6e3m2: return call(type_identity<scalar::F6E3M2>{});
    case ElementType::unknown: break;
  }
  throw Error("the element type is unknown");
}

}  // namespace regraft::ir
