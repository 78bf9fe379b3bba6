// What the operating system shows of a GPU, for when the vendor's libraries find none.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include <regraft/backends/rocm/architecture.hpp>

namespace regraft::rocm {

/// Why the machine under `root` seems to have one, and what may keep it from us. Nothing if it seems to have none, or
/// if the user has hidden them all.
std::optional<std::string> sign_of_gpu(Platform platform, const std::filesystem::path& root = "/");

}  // namespace regraft::rocm
