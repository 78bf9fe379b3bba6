// Which IR version an operator set or an element type needs.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include <regraft/ir/element_type.hpp>

namespace regraft::onnx {

/// That of the release which brought the operator set.
constexpr std::int64_t ir_version_for(int opset) {
  constexpr std::array kFirstOpsets{9, 10, 11, 12, 15, 19, 21, 23, 24, 25, 28};  // From IR version 4 on.
  return 3 + std::ranges::count_if(kFirstOpsets, [&](int first) { return first <= opset; });
}

constexpr std::int64_t ir_version_for(ir::ElementType type) {
  using enum ir::ElementType;
  constexpr std::array kFirstTypes{f8e4m3fn, u4, f4e2m1, f8e8m0, u2, f6e2m3};  // From IR version 9 on.
  if (type <= bf16) return type == bf16 ? 4 : 1;
  return 8 + std::ranges::count_if(kFirstTypes, [&](ir::ElementType first) { return first <= type; });
}

}  // namespace regraft::onnx
