// What is read from a machine's own folders, on machines that are made up in a temporary one.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cstdlib>

#include "backends/rocm/runtime/hardware.hpp"
#include "backends/rocm/runtime/places.hpp"
#include "support/output_file.hpp"
#include "support/temporary_folder.hpp"

namespace regraft::rocm {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;
using Names = std::vector<std::string>;

struct Machine {
  Machine() {
    for (const char* variable : {"ROCM_PATH", "CUDA_HOME", "LD_LIBRARY_PATH", "HIP_VISIBLE_DEVICES",
                                 "ROCR_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"})
      unsetenv(variable);
  }

  void add(const std::string& file, std::string_view text = "") const {
    fs::create_directories((root / file).parent_path());
    write_file(root / file, text);
  }

  /// Up to the first that is outside the machine, which is the run path.
  [[nodiscard]] Names places(Platform platform) const {
    Names names;
    for (const Place& place : library_places(platform, root.path())) {
      if (!place.folder.string().starts_with(root.path().string())) break;
      names.push_back(place.folder.lexically_relative(root.path()));
    }
    return names;
  }

  [[nodiscard]] std::string sign(Platform platform) const {
    return sign_of_gpu(platform, root.path()).value_or("none");
  }

  TemporaryFolder root;
};

TEST_CASE_METHOD(Machine, "the user's folders come first, then the machine's, and only then the run path") {
  const Names order{"mine/lib",  "listed",  "opt/rocm/lib",        "configured",        "usr/lib/x86_64-linux-gnu",
                    "usr/lib64", "usr/lib", "opt/rocm-6.10.0/lib", "opt/rocm-6.9.0/lib"};
  for (const std::string& folder : order) add(folder + "/file");
  add("etc/ld.so.conf.d/rocm.conf", "# A comment\n/absent\n/opt/rocm/lib\n/configured\n");
  setenv("ROCM_PATH", (root / "mine").c_str(), 1);
  setenv("LD_LIBRARY_PATH", (":" + (root / "listed").string()).c_str(), 1);
  CHECK(places(Platform::hip) == order);
}

TEST_CASE_METHOD(Machine, "CUDA has its own variable and usual folder") {
  for (const char* folder : {"mine/lib64", "usr/local/cuda/lib64", "opt/rocm/lib"}) add(std::string(folder) + "/file");
  setenv("CUDA_HOME", (root / "mine").c_str(), 1);
  CHECK(places(Platform::cuda) == Names{"mine/lib64", "usr/local/cuda/lib64"});
}

TEST_CASE_METHOD(Machine, "an AMD GPU shows in the kernel's files, with what keeps it from us") {
  CHECK(sign(Platform::hip) == "none");
  add("sys/class/kfd/kfd");
  CHECK_THAT(sign(Platform::hip), ContainsSubstring("--device /dev/kfd"));
  add("dev/kfd");
  CHECK_THAT(sign(Platform::hip), ContainsSubstring("group `render`"));
  add("dev/dri/renderD128");
  CHECK(sign(Platform::hip) == "/dev/kfd shows that there is an AMD GPU");
  CHECK(sign(Platform::cuda) == "none");
}

TEST_CASE_METHOD(Machine, "a GPU that the user hides is not missed, but a wrong choice is pointed out") {
  add("dev/kfd");
  add("dev/nvidiactl");
  setenv("HIP_VISIBLE_DEVICES", "3", 1);
  CHECK_THAT(sign(Platform::hip), ContainsSubstring("HIP_VISIBLE_DEVICES is 3"));
  setenv("HIP_VISIBLE_DEVICES", "-1", 1);
  CHECK(sign(Platform::hip) == "none");
  CHECK_THAT(sign(Platform::cuda), ContainsSubstring("NVIDIA"));
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  CHECK(sign(Platform::cuda) == "none");
}

}  // namespace
}  // namespace regraft::rocm
