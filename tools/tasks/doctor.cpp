#include "tools/tasks/doctor.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>

#include "backends/rocm/runtime/blas.hpp"
#include "backends/rocm/runtime/compiler.hpp"
#include "backends/rocm/runtime/environment.hpp"
#include "backends/rocm/runtime/versions.hpp"
#include "tools/tasks/self_test.hpp"
#include <regraft/backends/rocm/cache.hpp>
#include <regraft/rules/standard.hpp>

namespace regraft::tasks {
namespace {

using rocm::GpuLibrary;
using rocm::Installation;
using rocm::Platform;

/// The first three are CUDA's too.
constexpr std::array kLibraries{GpuLibrary::driver,  GpuLibrary::compiler, GpuLibrary::blas,
                                GpuLibrary::rocblas, GpuLibrary::comgr,    GpuLibrary::hsa};
constexpr std::size_t kCudaLibraries = 3;

/// Those that change what is found.
constexpr std::array kVariables{"ROCM_PATH",
                                "CUDA_HOME",
                                "LD_LIBRARY_PATH",
                                "LD_PRELOAD",
                                "HIP_VISIBLE_DEVICES",
                                "ROCR_VISIBLE_DEVICES",
                                "CUDA_VISIBLE_DEVICES",
                                "HSA_OVERRIDE_GFX_VERSION",
                                "ROCBLAS_TENSILE_LIBPATH"};

/// What hipRTC is tried on where there is no GPU. Every release that we load knows it.
constexpr std::string_view kSampleArchitecture = "gfx942";

class Doctor {
 public:
  explicit Doctor(const std::function<void(std::string_view)>& write) : write_(write) {}

  void describe_settings() {
    write_("Settings\n");
    for (const char* variable : kVariables) {
      if (const char* value = std::getenv(variable)) row(variable, value);
    }
    row("cache", describe_cache());
  }

  /// Returns its first GPU, if that can be used.
  std::unique_ptr<rocm::Device> examine(Platform platform, bool is_required) {
    const bool is_hip = platform == Platform::hip;
    write_(is_hip ? "\nROCm\n" : "\nCUDA\n");
    const Installation installation = Installation::find(platform);
    if (is_hip) describe_choice(installation);
    for (const GpuLibrary library : std::span(kLibraries).first(is_hip ? kLibraries.size() : kCudaLibraries)) {
      check(installation.title(library), [&] { return describe_library(platform, installation, library); });
    }
    std::unique_ptr<rocm::Device> device;
    check("GPUs", [&]() -> std::string {
      try {
        device = rocm::open_gpu(platform);
      } catch (const rocm::NoDevice&) {
        if (is_required) throw;
        return "none";
      }
      return describe_gpus(platform);
    });
    if (!device && is_hip && installation.has(GpuLibrary::compiler)) {
      check("compiling", [&] {
        compile_self_test(self_tests().front(), book_, rocm::Architecture::named(kSampleArchitecture));
        return fmt::format("ok, for {}", kSampleArchitecture);
      });
    }
    return device;
  }

  void test(rocm::Device& device) {
    const rocm::Architecture architecture = device.architecture();
    write_(fmt::format("\nSelf-test on {}\n", device.name()));
    // Without a compiler every test would fail for the one reason.
    const int failures_before = failures_;
    check("compiler", [&] {
      rocm::find_compiler(architecture);
      return "ok";
    });
    if (failures_ > failures_before) return;
    const bool has_blas = rocm::Blas::is_usable(architecture);
    for (const SelfTest& test : self_tests()) {
      check(test.name, [&]() -> std::string {
        if (test.uses_blas && !has_blas) return "skipped";
        return fmt::format("ok, error {:.1e}", run_self_test(test, book_, device));
      });
    }
  }

  [[nodiscard]] int failures() const { return failures_; }

 private:
  static std::string label(std::string_view name) { return fmt::format("  {:<19} ", name); }
  void row(std::string_view name, std::string_view text) { write_(fmt::format("{}{}\n", label(name), text)); }

  void check(std::string_view name, const std::function<std::string()>& find_out) {
    write_(label(name));
    try {
      write_(find_out() + '\n');
    } catch (const Error& error) {
      ++failures_;
      write_(fmt::format("FAILED: {}\n", error.what()));
    }
  }

  static std::string describe_cache() {
    const std::filesystem::path folder = rocm::default_cache_folder();
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (!error && access(folder.c_str(), W_OK) == 0) return folder;
    return folder.string() + " cannot be written, so kernels are compiled on every run";
  }

  void describe_choice(const Installation& chosen) {
    const auto describe = [](const rocm::Place& place) {
      return fmt::format("{} ({})", place.folder.string(), place.origin);
    };
    const std::vector<Installation> all = Installation::all_of_rocm();
    row("installation", all.empty() ? chosen.why_missing(GpuLibrary::compiler) : describe(chosen.place()));
    const char* variable = rocm::prefix_variable(Platform::hip);
    bool is_variable_idle = !rocm::environment(variable).empty();
    for (const Installation& other : all) {
      if (other.place().origin == variable) is_variable_idle = false;
      if (other.place().folder != chosen.place().folder) row("not used", describe(other.place()));
    }
    if (is_variable_idle) row("not used", fmt::format("{}, since it leads to no ROCm 6 or 7", variable));
  }

  static std::string describe_library(Platform platform, const Installation& installation, GpuLibrary library) {
    if (!installation.has(library))
      return installation.place().folder.empty() ? "not installed" : "not in this installation";
    const SharedLibrary loaded = installation.open(library);
    const std::string version = version_of(platform, library, loaded);
    return version.empty() ? loaded.file() : fmt::format("{}, version {}", loaded.file(), version);
  }

  static std::string describe_gpus(Platform platform) {
    const rocm::GpuDriver driver(platform);
    const int count = driver.count();
    std::string text = count == 1 ? "1" : fmt::format("{}, of which the first is used", count);
    for (int at = 0; at < count; ++at) {
      const rocm::Architecture architecture = rocm::Architecture::named(driver.architecture_of(at));
      const std::optional<std::string> obstacle = rocm::Blas::obstacle(architecture);
      text += fmt::format("\n{}{}, {}", label(fmt::format("GPU {}", at)), driver.name_of(at), architecture.name);
      text += fmt::format("\n{}{}", label(fmt::format("BLAS on GPU {}", at)),
                          obstacle ? "not used: " + *obstacle : "usable");
    }
    return text;
  }

  const std::function<void(std::string_view)>& write_;
  engine::Rulebook book_ = standard_rulebook();
  int failures_ = 0;
};

}  // namespace

bool doctor(std::string_view device, const std::function<void(std::string_view)>& write) {
  Doctor doctor(write);
  doctor.describe_settings();
  std::unique_ptr<rocm::Device> gpu;
  for (const Platform platform : {Platform::hip, Platform::cuda}) {
    if (device != "auto" && device != name(platform)) continue;
    std::unique_ptr<rocm::Device> found = doctor.examine(platform, device != "auto");
    if (!gpu) gpu = std::move(found);
  }
  if (gpu) {
    doctor.test(*gpu);
  } else if (device == "auto" || device == "host") {
    doctor.test(*rocm::open_host());
  }
  const int failures = doctor.failures();
  write(fmt::format("\n{}{}\n", failures == 0 ? "Nothing failed." : fmt::format("Checks that failed: {}.", failures),
                    gpu ? "" : " No GPU was tested."));
  return failures == 0;
}

}  // namespace regraft::tasks
