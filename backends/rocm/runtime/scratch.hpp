// Which kernels of an AMD code object use scratch memory, as those do that spill their registers.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace regraft::rocm {

/// Of code that hipRTC has just made.
std::set<std::string> kernels_with_scratch(std::string_view code);

}  // namespace regraft::rocm
