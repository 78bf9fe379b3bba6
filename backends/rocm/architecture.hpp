// The processors that kernels are compiled for, and what each can do natively.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ir/element_type.hpp"

namespace regraft::rocm {

enum class Platform : std::uint8_t { hip, cuda, host };

std::string_view name(Platform platform);

struct Architecture {
  std::string name;
  Platform platform = Platform::host;
  /// The 8-bit floats that it converts in hardware. None has elementwise arithmetic on them.
  std::vector<ir::ElementType> native_fp8;

  /// `gfx942`, `sm_90` or `host`. Throws for a name of any other form.
  static Architecture named(std::string_view name);
};

}  // namespace regraft::rocm
