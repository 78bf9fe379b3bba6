// Says what the machine has for running kernels, and tests it.
#pragma once

#include <functional>
#include <string_view>

namespace regraft::tasks {

/// `device` is `auto`, `hip`, `cuda` or `host`. The report goes to `write` in pieces, each test's name before it runs,
/// so that it shows where a driver hangs or crashes. Returns whether nothing failed.
bool doctor(std::string_view device, const std::function<void(std::string_view)>& write);

}  // namespace regraft::tasks
