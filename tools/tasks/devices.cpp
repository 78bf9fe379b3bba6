#include "tools/tasks/devices.hpp"

#include "ir/error.hpp"

namespace regraft::tasks {

std::unique_ptr<rocm::Device> open_device(std::string_view device, int wavefront, const rocm::Program* program) {
  if (device == "auto" && program != nullptr) device = name(rocm::Architecture::named(program->architecture).platform);
  if (device == "auto") return rocm::open_any_device(wavefront);
  if (device == "host") return rocm::open_host(wavefront);
  if (device == "hip") return rocm::open_gpu(rocm::Platform::hip);
  if (device == "cuda") return rocm::open_gpu(rocm::Platform::cuda);
  throw Error("there is no device `{}`; kernels run on hip, cuda or host", device);
}

}  // namespace regraft::tasks
