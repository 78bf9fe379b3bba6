#include "backends/rocm/architecture.hpp"

#include <algorithm>
#include <array>

#include "ir/error.hpp"

namespace regraft::rocm {
namespace {

using ir::ElementType;
using Fp8 = std::array<ElementType, 2>;

constexpr Fp8 kFnuz{ElementType::f8e4m3fnuz, ElementType::f8e5m2fnuz};
constexpr Fp8 kOcp{ElementType::f8e4m3fn, ElementType::f8e5m2};

/// Any other, gfx90a and gfx1100 among them, has none.
constexpr auto kNativeFp8 = std::to_array<std::pair<std::string_view, Fp8>>({
    {"gfx942", kFnuz},
    {"sm_89", kOcp},
    {"sm_90", kOcp},
});

bool is_numbered(std::string_view name, std::string_view prefix) {
  return name.starts_with(prefix) && name.size() > prefix.size() &&
         name.find_first_not_of("0123456789abcdef", prefix.size()) == std::string_view::npos;
}

Platform platform_of(std::string_view name) {
  if (is_numbered(name, "gfx")) return Platform::hip;
  if (is_numbered(name, "sm_")) return Platform::cuda;
  if (name == "host") return Platform::host;
  throw Error("`{}` is not an architecture: expected a name such as gfx942, sm_90 or host", name);
}

}  // namespace

std::string_view name(Platform platform) {
  static constexpr std::array<std::string_view, 3> kNames{"hip", "cuda", "host"};
  return kNames[static_cast<std::size_t>(platform)];
}

Architecture Architecture::named(std::string_view name) {
  Architecture result{std::string(name), platform_of(name)};
  for (const auto& [known, formats] : kNativeFp8) {
    if (known == name) result.native_fp8.assign(formats.begin(), formats.end());
  }
  return result;
}

}  // namespace regraft::rocm
