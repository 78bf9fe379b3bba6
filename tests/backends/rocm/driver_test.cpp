// The table of driver functions, against HIP's own headers and library.
#if __has_include(<hip/hip_runtime_api.h>)

#include "backends/rocm/runtime/driver.hpp"

#include <catch2/catch_test_macros.hpp>
#include <string>
#include <type_traits>

#include "backends/rocm/runtime/blas.hpp"

#define __HIP_PLATFORM_AMD__
#define __HIP_DISABLE_CPP_FUNCTIONS__
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>
#include <hip/library_types.h>

namespace regraft::rocm {
namespace {

/// How a type is passed. Any handle is a pointer to something opaque, and an enumeration is an int.
template <class Qualified, class T = std::remove_cv_t<Qualified>>
std::string passing() {
  if constexpr (std::is_pointer_v<T>) {
    return passing<std::remove_pointer_t<T>>() + '*';
  } else if constexpr (std::is_void_v<T> || std::is_class_v<T>) {
    return "opaque";
  } else {
    return (std::is_floating_point_v<T> ? "f" : std::is_unsigned_v<T> ? "u" : "i") + std::to_string(8 * sizeof(T));
  }
}

template <class Result, class... Parameters>
std::string signature(Result (* /*function*/)(Parameters...)) {
  return (passing<Result>() + ... + (' ' + passing<Parameters>()));
}

#define DECLARED(function) signature(static_cast<decltype(&(function))>(nullptr))
#define CHECK_ROW(member, hip, cuda, ...) CHECK(signature(LoadedFunction<__VA_ARGS__>().unchecked) == DECLARED(hip));

TEST_CASE("each function has the parameters that HIP declares") {
  REGRAFT_DRIVER_FUNCTIONS(CHECK_ROW)
  REGRAFT_COMPILER_FUNCTIONS(CHECK_ROW)
  CHECK(DECLARED(hipSetDevice) == "i32 i32");
  CHECK(DECLARED(hipGetErrorString) == "i8* i32");
  CHECK(DECLARED(hipGetDeviceProperties) == "i32 opaque* i32");
}

TEST_CASE("the constants are HIP's") {
  CHECK(hipSuccess == 0);
  CHECK(HIPRTC_SUCCESS == 0);
  CHECK(hipStreamNonBlocking == kNonBlockingStream);
  CHECK(hipEventDefault == kDefaultEvent);
  CHECK(hipStreamCaptureModeRelaxed == kRelaxedCapture);
  CHECK(HIP_R_32F == blas_type(ir::ElementType::f32));
  CHECK(HIP_R_64F == blas_type(ir::ElementType::f64));
  CHECK(HIP_R_16F == blas_type(ir::ElementType::f16));
  CHECK(offsetof(hipDeviceProp_t, name) + sizeof(hipDeviceProp_t::name) == kDeviceNameBytes);
  CHECK(sizeof(hipDeviceProp_t) < kDevicePropertiesBytes);
}

TEST_CASE("HIP's library has every function in the table") {
  CHECK(GpuDriver(Platform::hip).launch.unchecked != nullptr);
}

}  // namespace
}  // namespace regraft::rocm

#endif
