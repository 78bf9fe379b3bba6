#include "backends/rocm/runtime/hardware.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <span>

#include "backends/rocm/runtime/places.hpp"

namespace regraft::rocm {
namespace {

namespace fs = std::filesystem;

bool is_there(const fs::path& path) { return access(path.c_str(), F_OK) == 0; }
bool may_open(const fs::path& path) { return access(path.c_str(), R_OK | W_OK) == 0; }

std::optional<std::string> sign_of_amd_gpu(const fs::path& root) {
  if (!is_there(root / "dev/kfd")) {
    if (!is_there(root / "sys/class/kfd")) return std::nullopt;
    return "the kernel has AMD's GPU driver. A container needs `--device /dev/kfd --device /dev/dri`";
  }
  const auto is_usable = [](const fs::path& node) {
    return node.filename().string().starts_with("renderD") && may_open(node);
  };
  if (may_open(root / "dev/kfd") && std::ranges::any_of(entries_of(root / "dev/dri"), is_usable))
    return "/dev/kfd shows that there is an AMD GPU";
  return "/dev/kfd shows that there is an AMD GPU. This user must be able to open it and /dev/dri/renderD*, usually by "
         "being in the group `render`";
}

std::optional<std::string> sign_of_nvidia_gpu(const fs::path& root) {
  if (!is_there(root / "dev/nvidiactl")) return std::nullopt;
  return "/dev/nvidiactl shows that there is an NVIDIA GPU";
}

}  // namespace

std::optional<std::string> sign_of_gpu(Platform platform, const fs::path& root) {
  const bool is_hip = platform == Platform::hip;
  std::optional<std::string> sign = is_hip ? sign_of_amd_gpu(root) : sign_of_nvidia_gpu(root);
  // HIP obeys all three.
  static constexpr std::array kSelectors{"CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES"};
  for (const char* variable : std::span(kSelectors).first(is_hip ? kSelectors.size() : 1)) {
    const char* value = std::getenv(variable);
    if (value == nullptr || !sign) continue;
    if (*value == '\0' || *value == '-') return std::nullopt;
    *sign += fmt::format(". {} is {}", variable, value);
  }
  return sign;
}

}  // namespace regraft::rocm
