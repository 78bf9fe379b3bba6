// The loader cannot be left to find ROCm by name. Our run path would win over the user's choice, and it also applies to
// what ROCm's libraries themselves need. So files are found here and opened by path, those that are needed first:
// the loader then satisfies a name with the library that it already has.
#include "backends/rocm/runtime/installation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <span>

#include <regraft/support/error.hpp>

namespace regraft::rocm {
namespace {

namespace fs = std::filesystem;

/// What may follow a library's name, the best first.
using Suffixes = std::array<const char*, 2>;

/// ROCm 7, ROCm 6, and PyTorch's wheels, whose files have no version in their names.
constexpr std::size_t kReleases = 3;

struct RocmLibrary {
  GpuLibrary library;
  std::string_view title;
  std::string_view name;
  std::array<Suffixes, kReleases> suffixes;
};

// hipBLAS is linked to the runtime of its release. hipRTC only hands over code, so either serves.
// clang-format off
constexpr auto kRocm = std::to_array<RocmLibrary>({
    {GpuLibrary::driver,   "HIP",                  "libamdhip64.so",             {{{".7"},       {".6"},       {""}}}},
    {GpuLibrary::compiler, "hipRTC",               "libhiprtc.so",               {{{".7", ".6"}, {".6", ".7"}, {""}}}},
    {GpuLibrary::blas,     "hipBLAS",              "libhipblas.so",              {{{".3"},       {".2"},       {""}}}},
    {GpuLibrary::comgr,    "comgr",                "libamd_comgr.so",            {{{".3", ".2"}, {".3", ".2"}, {""}}}},
    {GpuLibrary::rocblas,  "rocBLAS",              "librocblas.so",              {{{".5"},       {".4"},       {""}}}},
    {GpuLibrary::hsa,      "HSA",                  "libhsa-runtime64.so",        {{{".1"},       {".1"},       {""}}}},
    {GpuLibrary::profiler, "rocprofiler-register", "librocprofiler-register.so", {{{".0"},       {".0"},       {""}}}},
    {GpuLibrary::blaslt,   "hipBLASLt",            "libhipblaslt.so",            {{{".1"},       {".0"},       {""}}}},
    {GpuLibrary::solver,   "rocSOLVER",            "librocsolver.so",            {{{".0"},       {".0"},       {""}}}},
});
// clang-format on

/// Each library, and one that it may load.
constexpr auto kNeeds = std::to_array<std::pair<GpuLibrary, GpuLibrary>>({
    {GpuLibrary::hsa, GpuLibrary::profiler},
    {GpuLibrary::driver, GpuLibrary::hsa},
    {GpuLibrary::driver, GpuLibrary::comgr},
    {GpuLibrary::compiler, GpuLibrary::comgr},
    {GpuLibrary::blaslt, GpuLibrary::driver},
    {GpuLibrary::rocblas, GpuLibrary::driver},
    {GpuLibrary::rocblas, GpuLibrary::blaslt},
    {GpuLibrary::solver, GpuLibrary::rocblas},
    {GpuLibrary::blas, GpuLibrary::rocblas},
    {GpuLibrary::blas, GpuLibrary::solver},
});

struct CudaLibrary {
  GpuLibrary library;
  std::string_view title;
  std::string_view name;
  Suffixes suffixes;
};

constexpr auto kCuda = std::to_array<CudaLibrary>({
    {GpuLibrary::driver, "CUDA", "libcuda.so", {".1"}},
    {GpuLibrary::compiler, "NVRTC", "libnvrtc.so", {".13", ".12"}},
    {GpuLibrary::blas, "cuBLAS", "libcublas.so", {".13", ".12"}},
});

constexpr const char* kAlreadyLoaded = "already loaded";

template <class Row, std::size_t Count>
const Row& row_of(const std::array<Row, Count>& table, GpuLibrary library) {
  return table.at(std::ranges::find(table, library, &Row::library) - table.begin());
}

std::optional<fs::path> find_file(std::span<const fs::path> folders, std::string_view name, const Suffixes& suffixes) {
  for (const fs::path& folder : folders) {
    for (const char* suffix : suffixes) {
      if (suffix == nullptr) continue;
      std::error_code error;
      fs::path file = fs::canonical(folder / fmt::format("{}{}", name, suffix), error);
      // A name with no version is usually the linker's link to a release, which need not be one that we know.
      if (!error && (*suffix != '\0' || file.filename() == name)) return file;
    }
  }
  return std::nullopt;
}

/// The folders of the loaded libraries whose names begin so.
std::vector<fs::path> loaded_from(std::string_view name) {
  std::vector<fs::path> folders;
  for (const fs::path& file : loaded_libraries()) {
    if (file.filename().string().starts_with(name)) folders.push_back(file.parent_path());
  }
  return folders;
}

bool is_loaded(const fs::path& file) {
  std::error_code ignored;
  return std::ranges::any_of(loaded_libraries(),
                             [&](const fs::path& loaded) { return fs::equivalent(loaded, file, ignored); });
}

/// AMD's own wheels split one installation into `_rocm_sdk_core/lib` and `_rocm_sdk_libraries_FAMILY/lib`.
std::vector<fs::path> with_sibling_wheels(const fs::path& folder) {
  std::vector<fs::path> folders{folder};
  std::error_code ignored;
  const fs::path package = fs::canonical(folder, ignored).parent_path();
  if (package.filename() != "_rocm_sdk_core") return folders;
  for (const fs::path& sibling : entries_of(package.parent_path())) {
    if (sibling.filename().string().starts_with("_rocm_sdk_libraries")) folders.push_back(sibling / "lib");
  }
  return folders;
}

}  // namespace

std::vector<Installation> Installation::all_of_rocm() {
  std::vector<Place> places = library_places(Platform::hip);
  for (const GpuLibrary library : {GpuLibrary::driver, GpuLibrary::compiler}) {
    for (const fs::path& folder : loaded_from(row_of(kRocm, library).name)) places.push_back({folder, kAlreadyLoaded});
  }
  std::vector<Installation> all;
  for (const Place& place : places) {
    const std::vector<fs::path> folders = with_sibling_wheels(place.folder);
    std::vector<Installation> releases;
    for (std::size_t release = 0; release < kReleases; ++release) {
      Installation& found = releases.emplace_back(Installation(Platform::hip, place));
      for (const RocmLibrary& row : kRocm) {
        if (auto file = find_file(folders, row.name, row.suffixes[release])) found.files_[row.library] = *file;
      }
    }
    // A folder with no runtime still serves for compiling.
    const bool can_run = std::ranges::any_of(releases, [](const auto& found) { return found.has(GpuLibrary::driver); });
    for (const Installation& found : releases) {
      if (found.has(can_run ? GpuLibrary::driver : GpuLibrary::compiler) &&
          std::ranges::find(all, found.files_, &Installation::files_) == all.end())
        all.push_back(found);
    }
  }
  return all;
}

Installation Installation::find_cuda() {
  Installation found(Platform::cuda);
  const std::vector<Place> places = library_places(Platform::cuda);
  for (const CudaLibrary& row : kCuda) {
    // The driver must match the kernel's module, and only the loader knows which of several copies does.
    if (row.library == GpuLibrary::driver) {
      try {
        found.files_[row.library] = SharedLibrary::resident(fmt::format("{}{}", row.name, row.suffixes[0])).file();
        continue;
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): if there is a file, opening it gives the reason
      }
    }
    std::vector<fs::path> folders = loaded_from(row.name);
    for (const Place& place : places) folders.push_back(place.folder);
    if (auto file = find_file(folders, row.name, row.suffixes)) found.files_[row.library] = *file;
  }
  return found;
}

Installation Installation::find(Platform platform) {
  if (platform == Platform::cuda) return find_cuda();
  const std::vector<Installation> all = all_of_rocm();
  for (const GpuLibrary library : {GpuLibrary::driver, GpuLibrary::compiler}) {
    for (const Installation& found : all) {
      if (found.has(library) && is_loaded(found.file(library))) return found;
    }
  }
  return all.empty() ? Installation(platform) : all.front();
}

std::string_view Installation::title(GpuLibrary library) const {
  return platform_ == Platform::hip ? row_of(kRocm, library).title : row_of(kCuda, library).title;
}

std::string Installation::why_missing(GpuLibrary library) const {
  if (platform_ == Platform::cuda) {
    const CudaLibrary& row = row_of(kCuda, library);
    if (library == GpuLibrary::driver) return fmt::format("{} ({}) is not installed", row.title, row.name);
    return fmt::format(
        "{} ({}) is not installed. Install CUDA 12 or 13, and set CUDA_HOME to its folder unless that is "
        "/usr/local/cuda",
        row.title, row.name);
  }
  const RocmLibrary& row = row_of(kRocm, library);
  if (files_.empty()) {
    return fmt::format(
        "{} ({}) is not installed. Install ROCm 6 or 7 (https://rocm.docs.amd.com), or conda-forge's hip-runtime-amd, "
        "which compiles with no GPU, and set ROCM_PATH to its folder unless that is /opt/rocm",
        row.title, row.name);
  }
  std::string reason =
      fmt::format("the ROCm in {} ({}) has no {} ({})", place_.folder.string(), place_.origin, row.title, row.name);
  for (const Installation& other : all_of_rocm()) {
    if (!other.has(library)) continue;
    return reason + fmt::format(". The one in {} has, but two are never mixed; ROCM_PATH chooses one",
                                other.place_.folder.string());
  }
  return reason;
}

fs::path Installation::file(GpuLibrary library) const {
  if (!has(library)) throw Error(why_missing(library));
  return files_.at(library);
}

SharedLibrary Installation::open(GpuLibrary library) const {
  const fs::path path = file(library);
  for (const auto& [user, needed] : kNeeds) {
    if (user == library && has(needed)) open(needed);
  }
  try {
    return SharedLibrary::resident(path);
  } catch (const Error& error) {
    // The loader names only the file at fault, which may be one that this needs.
    throw Error("{} is at {}, but fails: {}", title(library), path.string(), error.what());
  }
}

}  // namespace regraft::rocm
