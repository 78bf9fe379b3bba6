// Tensors on a device, to and from DLPack's capsules.
#pragma once

#include "python/values.hpp"
#include <regraft/backends/rocm/session.hpp>

namespace regraft::python {

/// As DLPack numbers the kinds of device.
int dlpack_device(rocm::Platform platform);

/// It keeps the capsule's tensor alive. Throws unless that is row-major, and on the platform's first device.
rocm::DeviceTensor from_dlpack(nb::handle capsule, rocm::Platform platform, const std::string& name);
/// `owner` must keep the tensor alive.
nb::object to_dlpack(const rocm::DeviceTensor& tensor, rocm::Platform platform, nb::handle owner);

}  // namespace regraft::python
