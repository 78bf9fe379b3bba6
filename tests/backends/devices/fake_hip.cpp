// A HIP runtime whose kernels do nothing. FAKE_GPUS lists its architectures, and FAKE_STATUS is what hipInit returns.
// As on a GPU, an upload reads its source only later. It refuses memory that is not pinned.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <iterator>
#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace {

constexpr int kInvalidValue = 1;
constexpr int kNoDevice = 100;

struct State {
  std::map<const char*, std::size_t> pinned;
  std::vector<std::function<void()>> queue;
};

State& state() {
  static State only;
  return only;
}

std::string setting(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

std::vector<std::string> gpus() {
  std::istringstream names(setting("FAKE_GPUS"));
  return {std::istream_iterator<std::string>(names), {}};
}

void write(char* target, const std::string& text) { std::memcpy(target, text.c_str(), text.size() + 1); }

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are HIP's
extern "C" {

const char* fake_gpu_name();

int hipInit(unsigned /*flags*/) { return gpus().empty() ? kNoDevice : std::stoi("0" + setting("FAKE_STATUS")); }
int hipSetDevice(int /*device*/) { return 0; }
const char* hipGetErrorString(int /*status*/) { return "a fake fault"; }

int hipRuntimeGetVersion(int* version) {
  *version = 60'443'482;
  return 0;
}

int hipGetDeviceCount(int* count) {
  *count = static_cast<int>(gpus().size());
  return 0;
}

int hipDeviceGetName(char* name, int /*size*/, int device) {
  write(name, fake_gpu_name() + (' ' + std::to_string(device)));
  return 0;
}

int hipGetDevicePropertiesR0600(char* properties, int device) {
  constexpr std::size_t kArchitectureOffset = 1160;
  write(properties + kArchitectureOffset, gpus().at(device));
  return 0;
}

int hipMalloc(void** memory, std::size_t bytes) {
  *memory = std::calloc(bytes, 1);
  return 0;
}

int hipFree(void* memory) {
  std::free(memory);
  return 0;
}

int hipHostMalloc(void** memory, std::size_t bytes, unsigned /*flags*/) {
  hipMalloc(memory, bytes);
  state().pinned[static_cast<char*>(*memory)] = bytes;
  return 0;
}

int hipHostFree(void* memory) {
  state().pinned.erase(static_cast<char*>(memory));
  return hipFree(memory);
}

int hipMemcpyHtoDAsync(void* to, const char* from, std::size_t bytes, void* /*stream*/) {
  const auto holds = [&](const auto& block) {
    return block.first <= from && from + bytes <= block.first + block.second;
  };
  if (std::ranges::none_of(state().pinned, holds)) return kInvalidValue;
  state().queue.emplace_back([=] { std::memcpy(to, from, bytes); });
  return 0;
}

int hipMemcpyDtoHAsync(void* to, void* from, std::size_t bytes, void* /*stream*/) {
  state().queue.emplace_back([=] { std::memcpy(to, from, bytes); });
  return 0;
}

int hipStreamSynchronize(void* /*stream*/) {
  for (const auto& copy : state().queue) copy();
  state().queue.clear();
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
