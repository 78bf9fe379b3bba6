#include "dialects/onnx/file/sharding.hpp"

#include <algorithm>

#include "dialects/onnx/file/fields.hpp"
#include "dialects/onnx/file/node.hpp"

namespace regraft::onnx {
namespace {

std::string_view renamed(std::string_view name, const NodeView& original, const PortName& name_now) {
  for (const bool is_output : {false, true}) {
    const auto& names = is_output ? original.outputs : original.inputs;
    const auto found = std::ranges::find(names, name);
    if (found != names.end()) return name_now(is_output, found - names.begin());
  }
  return name;
}

}  // namespace

void copy_device_configurations(std::string_view original, const PortName& name_now, Encoder& node) {
  for_each_field(original, [&](const Field& configuration) {
    if (configuration.tag != NodeField::kDeviceConfiguration) return;
    NodeView view;
    view.assign(original);
    Encoder copy;
    copy.append_except(configuration.bytes(), {DeviceConfigurationField::kSharding});
    for_each_field(configuration.bytes(), [&](const Field& sharding) {
      if (sharding.tag != DeviceConfigurationField::kSharding) return;
      const std::string_view name =
          renamed(find_field(sharding.bytes(), ShardingField::kTensorName).bytes(), view, name_now);
      if (name.empty()) return;
      Encoder spec;
      spec.add(ShardingField::kTensorName, name);
      spec.append_except(sharding.bytes(), {ShardingField::kTensorName});
      copy.add(DeviceConfigurationField::kSharding, spec);
    });
    node.add(NodeField::kDeviceConfiguration, copy);
  });
}

}  // namespace regraft::onnx
