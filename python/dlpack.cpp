#include "python/dlpack.hpp"

#include <nanobind/ndarray.h>

#include <array>

namespace regraft::python {
namespace {

using ir::ElementType;

struct Code {
  ElementType type;
  std::uint8_t code;  ///< A `DLDataTypeCode`.
};

// clang-format off
constexpr auto kCodes = std::to_array<Code>({
    {ElementType::i8, 0}, {ElementType::i16, 0}, {ElementType::i32, 0}, {ElementType::i64, 0},
    {ElementType::u8, 1}, {ElementType::u16, 1}, {ElementType::u32, 1}, {ElementType::u64, 1},
    {ElementType::f16, 2}, {ElementType::f32, 2}, {ElementType::f64, 2}, {ElementType::bf16, 4}, {ElementType::boolean, 6},
    {ElementType::f8e4m3fn, 10}, {ElementType::f8e4m3fnuz, 11}, {ElementType::f8e5m2, 12}, {ElementType::f8e5m2fnuz, 13},
});
// clang-format on

nb::dlpack::dtype dtype_of(Code code) { return {code.code, static_cast<std::uint8_t>(info(code.type).bits), 1}; }

}  // namespace

int dlpack_device(rocm::Platform platform) {
  static constexpr std::array kDevices{nb::device::rocm::value, nb::device::cuda::value, nb::device::cpu::value};
  return kDevices[static_cast<std::size_t>(platform)];
}

rocm::DeviceTensor from_dlpack(nb::handle capsule, rocm::Platform platform, const std::string& name) {
  const auto array = std::make_shared<nb::ndarray<nb::ro>>(nb::cast<nb::ndarray<nb::ro>>(capsule, false));
  if (array->device_type() != dlpack_device(platform) || array->device_id() != 0)
    throw Error("the input `{}` is on another device than the session", name);
  const auto* const code = std::ranges::find(kCodes, array->dtype(), dtype_of);
  if (code == kCodes.end()) throw Error("the input `{}` has an element type that kernels lack", name);
  std::int64_t stride = 1;
  for (std::size_t axis = array->ndim(); axis-- > 0 && array->size() > 0; stride *= array->shape_ptr()[axis]) {
    if (array->shape(axis) > 1 && array->stride(axis) != stride) throw Error("the input `{}` is not contiguous", name);
  }
  // NOLINTNEXTLINE(*-const-cast): a session only reads its inputs
  return {
      code->type, {array->shape_ptr(), array->shape_ptr() + array->ndim()}, {array, const_cast<void*>(array->data())}};
}

nb::object to_dlpack(const rocm::DeviceTensor& tensor, rocm::Platform platform, nb::handle owner) {
  const std::vector<std::size_t> shape(tensor.shape.begin(), tensor.shape.end());
  return nb::ndarray<>(tensor.data.get(), shape.size(), shape.data(), owner, nullptr,
                       dtype_of(*std::ranges::find(kCodes, tensor.type, &Code::type)), dlpack_device(platform))
      .cast(nb::rv_policy::reference);
}

}  // namespace regraft::python
