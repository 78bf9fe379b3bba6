// A node's sharding annotations, which refer to its inputs and outputs by name.
#pragma once

#include <functional>

#include "dialects/onnx/file/wire.hpp"

namespace regraft::onnx {

/// The name that the input or output at a position has now, or an empty one if there is none.
using PortName = std::function<std::string_view(bool is_output, std::size_t position)>;

/// Adds the device configurations of the NodeProto `original` to `node`, with the names that its values have now.
void copy_device_configurations(std::string_view original, const PortName& name_now, Encoder& node);

}  // namespace regraft::onnx
