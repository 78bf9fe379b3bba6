#include "ir/onnx/documentation.hpp"

#include "ir/onnx/library/call.hpp"

namespace regraft::onnx {

std::string documentation_of(const std::string& spelling) {
  return call_library("regraft_onnx_document", spelling).bytes;
}

}  // namespace regraft::onnx
