#include "backends/rocm/runtime/rocblas_kernels.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "backends/rocm/runtime/environment.hpp"
#include "backends/rocm/runtime/places.hpp"
#include <regraft/support/error.hpp>

namespace regraft::rocm {
namespace {

namespace fs = std::filesystem;

bool is_readable(const fs::path& path) { return access(path.c_str(), R_OK) == 0; }

fs::path kernel_folder(const fs::path& library) {
  if (std::string chosen = environment("ROCBLAS_TENSILE_LIBPATH"); !chosen.empty()) return chosen;
  const fs::path beside = library.parent_path();
  // Debian keeps those of librocblas.so.5.2 in rocblas/5/library, and those of librocblas.so.5.1 in
  // rocblas/5.1.0/library.
  for (const fs::path& release : entries_of(beside / "rocblas")) {
    const std::string version = release.filename();
    const std::string name = fmt::format("librocblas.so.{}.", version.substr(0, version.find('.')));
    if ((library.filename().string() + '.').starts_with(name)) return release / "library";
  }
  for (const char* folder : {"../../Tensile/library", "../rocblas/library"}) {
    if (is_readable(beside / folder)) return beside / folder;
  }
  return beside / "rocblas/library";
}

/// The `gfx90a` of `Kernels.so-000-gfx90a-xnack-.hsaco`, or nothing.
std::string architecture_in(const std::string& name) {
  const std::size_t start = name.find("gfx");
  return start == std::string::npos ? "" : name.substr(start, name.find_first_of("-_.:", start) - start);
}

/// rocBLAS needs a catalogue: one for the architecture, or one for all, which serves those that have code beside it.
bool has_kernels(fs::path folder, const std::string& architecture) {
  if (is_readable(folder / architecture)) folder /= architecture;
  bool has_common_catalogue = false;
  bool has_code = false;
  for (const fs::path& file : entries_of(folder)) {
    const std::string name = file.filename();
    const std::string stem = name.substr(0, name.find('.'));
    if (name.ends_with("co")) {
      has_code |= architecture_in(name) == architecture;
    } else if (is_readable(file)) {
      if (stem == "TensileLibrary_lazy_" + architecture || stem == "TensileLibrary_" + architecture) return true;
      has_common_catalogue |= stem == "TensileLibrary";
    }
  }
  return has_common_catalogue && has_code;
}

}  // namespace

void require_rocblas_kernels(const fs::path& library, std::string_view architecture) {
  const fs::path folder = kernel_folder(library);
  const std::string processor(architecture.substr(0, architecture.find(':')));
  if (has_kernels(folder, processor)) return;
  std::set<std::string> others;
  for (const fs::path& entry : entries_of(folder)) others.insert(architecture_in(entry.filename()));
  std::erase_if(others, [&](const std::string& other) { return other.empty() || !has_kernels(folder, other); });
  throw Error("rocBLAS has no kernels for {} in {}{}{}", processor, folder.string(),
              others.empty() ? "" : ", only for ", fmt::join(others, ", "));
}

}  // namespace regraft::rocm
