#include "dialects/onnx/verify/onnxruntime.hpp"

#include <cstdlib>

#include "support/shared_library.hpp"
#include <regraft/support/error.hpp>

namespace regraft::onnx {
namespace {

namespace fs = std::filesystem;

/// Positions in the table `OrtApi`, which only ever grows at its end. They spare the build the runtime's headers.
enum class ApiSlot : std::uint8_t {
  get_error_message = 2,
  create_env = 3,
  create_session = 7,
  run = 9,
  create_session_options = 10,
  set_session_log_severity_level = 22,
  set_session_graph_optimization_level = 23,
  create_tensor_with_data = 49,
  get_tensor_mutable_data = 51,
  get_tensor_element_type = 60,
  get_dimensions_count = 61,
  get_dimensions = 62,
  get_tensor_type_and_shape = 65,
  create_cpu_memory_info = 69,
  release_env = 92,
  release_status = 93,
  release_memory_info = 94,
  release_session = 95,
  release_value = 96,
  release_tensor_type_and_shape_info = 99,
  release_session_options = 100,
};

constexpr std::uint32_t kApiVersion = 11;
constexpr int kFatalMessagesOnly = 4;
constexpr int kAllOptimisations = 99;

using Function = void (*)();

struct ApiBase {
  const Function* (*get_api)(std::uint32_t version);
  const char* (*get_version_string)();
};

using Handle = std::shared_ptr<void>;

std::vector<fs::path> entries_starting(const fs::path& folder, std::string_view start) {
  std::vector<fs::path> found;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().filename().native().starts_with(start)) found.push_back(entry.path());
  }
  std::ranges::sort(found);
  return found;
}

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing here sets one
  return value != nullptr ? value : "";
}

/// Where the first `python3` on the path would have the package.
std::vector<fs::path> python_packages() {
  std::vector<fs::path> packages;
  for (const auto part : environment("PATH") | std::views::split(':')) {
    const fs::path bin(part.begin(), part.end());
    std::error_code ignored;
    if (!bin.is_absolute() || !fs::exists(bin / "python3", ignored)) continue;
    for (const fs::path& library : entries_starting(bin / "../lib", "python3")) {
      for (const char* folder : {"site-packages", "dist-packages"})
        packages.push_back(library / folder / "onnxruntime");
    }
    break;
  }
  return packages;
}

}  // namespace

class RuntimeApi {
 public:
  explicit RuntimeApi(const SharedLibrary& library) {
    const ApiBase* (*get_base)() = nullptr;
    library.bind(get_base, "OrtGetApiBase");
    version = get_base()->get_version_string();
    table_ = get_base()->get_api(kApiVersion);
    if (table_ == nullptr) throw Error("ONNX Runtime {} is too old", version);
    environment = make(ApiSlot::create_env, ApiSlot::release_env, kFatalMessagesOnly, "regraft");
    memory = make(ApiSlot::create_cpu_memory_info, ApiSlot::release_memory_info, 0, 0);
  }

  /// The arguments must have just the types that the function takes.
  template <class... Arguments>
  void call(ApiSlot entry, Arguments... arguments) const {
    void* status = invoke<void*>(entry, arguments...);
    if (status == nullptr) return;
    const Handle owned = own(status, ApiSlot::release_status);
    std::string message = invoke<const char*>(ApiSlot::get_error_message, status);
    message.erase(message.find_last_not_of(" \n") + 1);
    throw Error(message);
  }

  /// For a function whose last argument receives a new object.
  template <class... Arguments>
  [[nodiscard]] Handle make(ApiSlot entry, ApiSlot release, Arguments... arguments) const {
    void* made = nullptr;
    call(entry, arguments..., &made);
    return own(made, release);
  }

  [[nodiscard]] Handle own(void* object, ApiSlot release) const {
    return {object, reinterpret_cast<void (*)(void*)>(table_[ir::index(release)])};
  }

  [[nodiscard]] ir::Tensor to_tensor(const Handle& value) const {
    const Handle info =
        make(ApiSlot::get_tensor_type_and_shape, ApiSlot::release_tensor_type_and_shape_info, value.get());
    int number = 0;
    std::size_t rank = 0;
    call(ApiSlot::get_tensor_element_type, info.get(), &number);
    call(ApiSlot::get_dimensions_count, info.get(), &rank);
    ir::Extents shape(rank);
    call(ApiSlot::get_dimensions, info.get(), shape.data(), rank);
    const ir::ElementType type = ir::element_type_numbered(number);
    if (ir::info(type).precision == 0) throw Error("an output does not hold real numbers");
    void* data = nullptr;
    call(ApiSlot::get_tensor_mutable_data, value.get(), &data);
    const std::span bytes(static_cast<const std::byte*>(data), ir::byte_count(type, ir::element_count(shape)));
    return {type, shape, std::vector(bytes.begin(), bytes.end())};
  }

  std::string version;
  Handle environment;
  Handle memory;

 private:
  template <class Result, class... Arguments>
  [[nodiscard]] Result invoke(ApiSlot entry, Arguments... arguments) const {
    return reinterpret_cast<Result (*)(Arguments...)>(table_[ir::index(entry)])(arguments...);
  }

  const Function* table_ = nullptr;
};

OnnxRuntime::OnnxRuntime(const std::string& library)
    : api_(std::make_shared<const RuntimeApi>(SharedLibrary::resident(library))) {}

std::optional<OnnxRuntime> OnnxRuntime::find(const fs::path& package) {
  const std::string named(environment("REGRAFT_ONNXRUNTIME"));
  if (!named.empty()) return named == "none" ? std::nullopt : std::optional(OnnxRuntime(named));
  for (const fs::path& folder : package.empty() ? python_packages() : std::vector{package}) {
    const std::vector<fs::path> files = entries_starting(folder / "capi", "libonnxruntime.so");
    if (!files.empty()) return OnnxRuntime(files.front());
  }
  try {
    return OnnxRuntime("libonnxruntime.so.1");
  } catch (const Error&) {
    return std::nullopt;
  }
}

const std::string& OnnxRuntime::version() const { return api_->version; }

OnnxRuntime::Session::Session(const OnnxRuntime& runtime, const fs::path& model, bool optimises) : api_(runtime.api_) {
  const Handle options = api_->make(ApiSlot::create_session_options, ApiSlot::release_session_options);
  api_->call(ApiSlot::set_session_log_severity_level, options.get(), kFatalMessagesOnly);
  api_->call(ApiSlot::set_session_graph_optimization_level, options.get(), optimises ? kAllOptimisations : 0);
  handle_ = api_->make(ApiSlot::create_session, ApiSlot::release_session, api_->environment.get(), model.c_str(),
                       options.get());
}

std::vector<ir::Tensor> OnnxRuntime::Session::run(const eval::Inputs& inputs,
                                                  std::span<const std::string> outputs) const {
  std::vector<std::vector<std::byte>> aligned;
  std::vector<Handle> owned;
  std::vector<const char*> input_names;
  std::vector<void*> values;
  for (const auto& [name, tensor] : inputs) {
    if (ir::info(tensor.type()).precision == 0) throw Error("the input `{}` does not hold real numbers", name);
    std::vector<std::byte>& bytes = aligned.emplace_back(tensor.bytes().begin(), tensor.bytes().end());
    bytes.reserve(1);  // It refuses a null pointer, even to nothing.
    owned.push_back(api_->make(ApiSlot::create_tensor_with_data, ApiSlot::release_value, api_->memory.get(),
                               bytes.data(), bytes.size(), tensor.shape().data(), tensor.shape().size(),
                               static_cast<int>(tensor.type())));
    input_names.push_back(name.c_str());
    values.push_back(owned.back().get());
  }
  std::vector<const char*> output_names(outputs.size());
  std::ranges::transform(outputs, output_names.begin(), &std::string::c_str);
  std::vector<void*> results(outputs.size());
  api_->call(ApiSlot::run, handle_.get(), static_cast<void*>(nullptr), input_names.data(), values.data(), values.size(),
             output_names.data(), output_names.size(), results.data());
  owned.clear();
  for (void* result : results) owned.push_back(api_->own(result, ApiSlot::release_value));
  std::vector<ir::Tensor> tensors(owned.size());
  std::ranges::transform(owned, tensors.begin(), [&](const Handle& value) { return api_->to_tensor(value); });
  return tensors;
}

}  // namespace regraft::onnx
