#include "tools/tasks/devices.hpp"

#include <regraft/support/error.hpp>

namespace regraft::tasks {

std::unique_ptr<rocm::Device> open_device(std::string_view device, int wavefront, const rocm::Program* program) {
  if (device == "auto" && program != nullptr) device = name(rocm::Architecture::named(program->architecture).platform);
  if (device == "auto") return rocm::open_any_device(wavefront);
  if (device == "host") return rocm::open_host(wavefront);
  if (device == "hip") return rocm::open_gpu(rocm::Platform::hip);
  if (device == "cuda") return rocm::open_gpu(rocm::Platform::cuda);
  throw Error("there is no device `{}`; kernels run on hip, cuda or host", device);
}

std::unique_ptr<rocm::Device> open_device_of(const rocm::Architecture& architecture) {
  std::unique_ptr<rocm::Device> device =
      architecture.platform == rocm::Platform::host ? rocm::open_host() : rocm::open_gpu(architecture.platform);
  if (device->architecture().name != architecture.name) {
    throw Error("this needs a GPU of {}, but the device is {}", architecture.name, device->architecture().name);
  }
  return device;
}

}  // namespace regraft::tasks
