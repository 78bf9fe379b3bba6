#include "backends/rocm/runtime/compiler.hpp"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <sstream>

#include "backends/rocm/runtime/driver.hpp"
#include "backends/rocm/runtime/environment.hpp"
#include "backends/rocm/runtime/installation.hpp"
#include "support/output_file.hpp"
#include "support/temporary_folder.hpp"
#include <regraft/support/mapped_file.hpp>

namespace regraft::rocm {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr std::string_view kPrelude =
#include "backends/rocm/prelude.inc"
    ;

/// Ends with a null.
std::vector<const char*> pointers_to(const Words& words) {
  std::vector<const char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), &std::string::c_str);
  return pointers;
}

class DeviceCompiler {
 public:
  DeviceCompiler(const SharedLibrary& library, Platform platform) { REGRAFT_COMPILER_FUNCTIONS(REGRAFT_BIND_FUNCTION) }

  [[nodiscard]] std::string release() const {
    int major = 0;
    int minor = 0;
    version.call(&major, &minor);
    return fmt::format("{}.{}", major, minor);
  }

  [[nodiscard]] std::string run(const std::string& source, const Words& options) const {
    Handle program = nullptr;
    create.call(&program, source.c_str(), "kernels.hip", 0, nullptr, nullptr);
    const std::shared_ptr<void> owner(program, [this](Handle handle) { destroy.unchecked(&handle); });
    const bool failed = compile.unchecked(program, options.size(), pointers_to(options).data()) != 0;
    std::size_t size = 0;
    (failed ? log_size : code_size).call(program, &size);
    std::string text(size, '\0');
    if (size > 0) (failed ? log : code).call(program, text.data());
    if (failed) throw Error("{} failed with {}:\n{}", compile.name, options.back(), text.c_str());
    return text;
  }

  REGRAFT_COMPILER_FUNCTIONS(REGRAFT_DECLARE_FUNCTION)
};

/// Without contraction into fused multiply-adds, every device rounds each operation as the reference does.
Words device_options(const Architecture& architecture) {
  const bool is_hip = architecture.platform == Platform::hip;
  Words options = is_hip
                      ? Words{"-std=c++20", "-O3", "-ffp-contract=off"}
                      : Words{"-std=c++20", "--fmad=false", "--device-as-default-execution-space", "--split-compile=0"};
  for (const ir::ElementType type : architecture.native_fp8) options.push_back(fmt::format("-DNATIVE_{}", name(type)));
  options.push_back((is_hip ? "--offload-arch=" : "--gpu-architecture=") + architecture.name);
  return options;
}

/// hipRTC crashes on an architecture that it does not know, so the library behind it is asked first.
void check_hip_architecture(const SharedLibrary& comgr, const std::string& architecture) {
  LoadedFunction<std::size_t*> count_targets;
  LoadedFunction<std::size_t, const char**> name_target;
  count_targets.bind(comgr, "amd_comgr_get_isa_count");
  name_target.bind(comgr, "amd_comgr_get_isa_name");
  std::size_t count = 0;
  count_targets.call(&count);
  for (std::size_t at = 0; at < count; ++at) {
    const char* target = nullptr;
    name_target.call(at, &target);
    if (std::string_view(target).ends_with("--" + architecture)) return;
  }
  throw Error("the hipRTC in {} does not know the architecture {}", fs::path(comgr.file()).parent_path().string(),
              architecture);
}

Compiler device_compiler(const Architecture& architecture) {
  const Installation installation = Installation::find(architecture.platform);
  const SharedLibrary library = installation.open(GpuLibrary::compiler);
  if (architecture.platform == Platform::hip)
    check_hip_architecture(installation.open(GpuLibrary::comgr), architecture.name);
  const DeviceCompiler compiler(library, architecture.platform);
  const Words options = device_options(architecture);
  return {fmt::format("{} {} {}", library.file(), compiler.release(), fmt::join(options, " ")),
          [=](const std::string& source) { return compiler.run(source, options); }};
}

/// Runs a command with no shell. Returns what it printed, or nothing if it could not be started. Throws if it fails.
std::optional<std::string> execute(const Words& command) {
  const TemporaryFolder folder;
  const fs::path log = folder / "log";
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, command[0].c_str(), &actions, nullptr,
                                   const_cast<char* const*>(pointers_to(command).data()), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) return std::nullopt;
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  std::string printed(MappedFile(log).bytes());
  if (status != 0) throw Error("{} failed:\n{}", command[0], printed);
  return printed;
}

Words operator+(Words left, const Words& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

Compiler host_compiler() {
  std::istringstream chosen(environment("CXX", "c++"));
  const Words compiler{std::istream_iterator<std::string>(chosen), {}};
  const Words options{"-std=c++20",          "-O1", "-ffp-contract=off", "-fno-strict-aliasing",
                      "-fvisibility=hidden", "-w",  "-shared",           "-fPIC"};
  const auto release = compiler.empty() ? std::nullopt : execute(compiler + Words{"--version"});
  if (!release)
    throw Error("running on the host needs a C++ compiler, and `{}` cannot be started: set CXX", chosen.str());
  const auto compile = [command = compiler + options](const std::string& source) {
    const TemporaryFolder folder;
    write_file(folder / "kernels.cpp", source);
    execute(command + Words{folder / "kernels.cpp", "-o", folder / "kernels.so"});
    return std::string(MappedFile(folder / "kernels.so").bytes());
  };
  return {fmt::format("{} {}", *release, fmt::join(compiler + options, " ")), compile};
}

}  // namespace

std::string complete_source(std::string_view kernels) {
  return fmt::format("{}\nnamespace regraft::scalar {{\n\n{}}}  // namespace regraft::scalar\n", kPrelude, kernels);
}

Compiler find_compiler(const Architecture& architecture) {
  return architecture.platform == Platform::host ? host_compiler() : device_compiler(architecture);
}

}  // namespace regraft::rocm
