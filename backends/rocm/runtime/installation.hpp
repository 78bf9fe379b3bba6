// Which copy of ROCm or CUDA the process uses, and the one door through which its libraries are loaded.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "backends/rocm/runtime/places.hpp"
#include "support/shared_library.hpp"

namespace regraft::rocm {

/// CUDA has the first three.
enum class GpuLibrary : std::uint8_t { driver, compiler, blas, comgr, rocblas, hsa, profiler, blaslt, solver };

/// Two releases of ROCm do not work in one process, so all its libraries come from one folder, and one that the folder
/// lacks is missing even if another has it. CUDA's libraries are independent, and pip gives each a folder of its own,
/// so each comes from the first place that has it.
class Installation {
 public:
  /// The one whose libraries the process has loaded, or else the first of `library_places`. It may have no libraries.
  static Installation find(Platform platform);
  /// Every ROCm that could be chosen.
  static std::vector<Installation> all_of_rocm();

  /// For ROCm, if there is one.
  [[nodiscard]] const Place& place() const { return place_; }
  /// Such as `hipRTC`.
  [[nodiscard]] std::string_view title(GpuLibrary library) const;
  [[nodiscard]] bool has(GpuLibrary library) const { return files_.contains(library); }
  /// That it is not installed, and what to do about it.
  [[nodiscard]] std::string why_missing(GpuLibrary library) const;
  /// With links resolved. Throws if it is missing.
  [[nodiscard]] std::filesystem::path file(GpuLibrary library) const;
  /// Loads it for good. Throws if it is missing, or with the loader's reason.
  SharedLibrary open(GpuLibrary library) const;  // NOLINT(modernize-use-nodiscard): loading is an effect

 private:
  explicit Installation(Platform platform, Place place = {}) : platform_(platform), place_(std::move(place)) {}
  static Installation find_cuda();

  Platform platform_;
  Place place_;
  std::map<GpuLibrary, std::filesystem::path> files_;
};

}  // namespace regraft::rocm
