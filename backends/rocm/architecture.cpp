#include <regraft/backends/rocm/architecture.hpp>

#include <algorithm>
#include <array>
#include <optional>

#include <regraft/support/error.hpp>

namespace regraft::rocm {
namespace {

using ir::ElementType;
using enum MatrixCores;

/// The formats that have instructions, and the target in rules/targets/gpus.rules that lacks the others.
struct Fp8 {
  std::array<ElementType, 2> formats;
  std::string_view target;
};

constexpr Fp8 kFnuz{{ElementType::f8e4m3fnuz, ElementType::f8e5m2fnuz}, "gpu_fnuz"};
constexpr Fp8 kOcp{{ElementType::f8e4m3fn, ElementType::f8e5m2}, "gpu_ocp"};

struct ArchitectureRow {
  std::string_view prefix;
  Hardware hardware;
  std::optional<Fp8> fp8;
};

/// The first row whose prefix fits is taken. Any other architecture has ordinary arithmetic only.
// clang-format off
constexpr auto kRows = std::to_array<ArchitectureRow>({
    {"gfx90a", {cdna,   104,  64 << 10, 128 << 10,  512,  960}},               // MI210
    {"gfx942", {cdna,   228,  64 << 10, 128 << 10, 1024, 2520},       kFnuz},  // MI300A
    {"gfx950", {cdna,   256, 160 << 10, 128 << 10, 2048, 3330},       kOcp},   // MI355X
    {"gfx110", {rdna3,   48,  64 << 10, 192 << 10,  512,  380}},               // RX 7900 XTX
    {"gfx115", {rdna3,   20,  64 << 10, 192 << 10,  512,   90}},               // Radeon 8060S
    {"gfx120", {rdna4,   32,  64 << 10, 192 << 10, 1024,  220},       kOcp},   // RX 9070 XT
    {"sm_80",  {nvidia, 108, 163 << 10,  64 << 10, 1024, 1400}},               // A100
    {"sm_89",  {nvidia, 128,  99 << 10,  64 << 10,  256,  400},       kOcp},   // RTX 4090
    {"sm_8",   {nvidia,  82,  99 << 10,  64 << 10,  256,  550}},               // RTX 3090
    {"sm_90",  {nvidia, 132, 227 << 10,  64 << 10, 2048, 1700, true}, kOcp},   // H100
    {"sm_10",  {nvidia, 148, 227 << 10,  64 << 10, 4096, 4000, true}, kOcp},   // B200
    {"sm_1",   {nvidia, 170,  99 << 10,  64 << 10,  256,  740, true}, kOcp},   // RTX 5090
    {"gfx",    {.shared_bytes = 64 << 10}},
    {"host",   {.shared_bytes = 64 << 10}},
});
// clang-format on

bool is_numbered(std::string_view name, std::string_view prefix) {
  return name.starts_with(prefix) && name.size() > prefix.size() &&
         name.find_first_not_of("0123456789abcdef", prefix.size()) == std::string_view::npos;
}

/// What follows the processor in one of AMD's target names.
bool are_features(std::string_view rest) {
  for (const std::string_view feature : {":sramecc+", ":sramecc-", ":xnack+", ":xnack-"}) {
    if (rest.starts_with(feature)) return are_features(rest.substr(feature.size()));
  }
  return rest.empty();
}

Platform platform_of(std::string_view name, std::string_view processor) {
  if (is_numbered(processor, "gfx") && name.size() < 64 && are_features(name.substr(processor.size()))) {
    return Platform::hip;
  }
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
  const std::string_view processor = name.substr(0, name.find(':'));
  Architecture result{std::string(processor), platform_of(name, processor)};
  const auto* const row =
      std::ranges::find_if(kRows, [&](const ArchitectureRow& each) { return name.starts_with(each.prefix); });
  if (row == kRows.end()) return result;
  result.hardware = row->hardware;
  if (const std::optional<Fp8>& fp8 = row->fp8) {
    result.native_fp8.assign(fp8->formats.begin(), fp8->formats.end());
    result.target = fp8->target;
  }
  return result;
}

}  // namespace regraft::rocm
