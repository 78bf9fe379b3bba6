#include "ir/onnx/documentation.hpp"

#include <onnx/defs/schema.h>

namespace regraft::onnx {

std::string documentation_of(const std::string& spelling) {
  const ::onnx::OpSchema* schema = ::onnx::OpSchemaRegistry::Schema(spelling);
  return schema != nullptr && schema->doc() != nullptr ? schema->doc() : "";
}

}  // namespace regraft::onnx
