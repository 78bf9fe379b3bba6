// Opens the device that a user names.
#pragma once

#include <regraft/backends/rocm/device.hpp>

namespace regraft::tasks {

/// `hip`, `cuda` or `host`. `auto` is the one that `program` was compiled for, or with no program a GPU if there is
/// one.
std::unique_ptr<rocm::Device> open_device(std::string_view device, int wavefront,
                                          const rocm::Program* program = nullptr);
/// Throws unless the first device of its platform has this architecture.
std::unique_ptr<rocm::Device> open_device_of(const rocm::Architecture& architecture);

}  // namespace regraft::tasks
