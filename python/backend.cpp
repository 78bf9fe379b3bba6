// Compiles models to kernels, and runs them.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include <bit>
#include <mutex>

#include "python/dlpack.hpp"
#include "tools/tasks/devices.hpp"
#include <regraft/backends/rocm/compile.hpp>

namespace regraft::python {
namespace {

constexpr int kWavefront = 64;

/// What `compile` and `Session` both take.
struct Options {
  nb::dict inputs;
  std::map<std::string, std::pair<std::int64_t, std::int64_t>> ranges;
  std::map<std::string, std::string> states;
  std::optional<bool> blas;
  bool tune = false;
};

/// The inputs are copied, since a program keeps those that decide its shapes.
rocm::Program compile(Graph& graph, const Rules& rules, const rocm::Architecture& architecture, const Options& given,
                      rocm::Device* device) {
  rocm::CompileOptions options{.architecture = architecture,
                               .inputs = to_tensors(given.inputs, true),
                               .use_blas = given.blas,
                               .simplification = rules.rules.pipeline,
                               .rewriting = rules.options_for(),
                               .tune_on = given.tune ? device : nullptr};
  for (const auto& [name, range] : given.ranges) options.ranges[name] = {range.first, range.second};
  for (const auto& [output, input] : given.states) options.states.push_back({output, input});
  return graph.work([&](tasks::Model& model) {
    if (!std::holds_alternative<onnx::Model>(model.contents)) throw Error("the backend runs only ONNX models");
    return rocm::compile(model.graph(), rules.rules.book, options).program;
  });
}

class Session {
 public:
  Session(std::unique_ptr<rocm::Device> device, rocm::Program program)
      : device_(std::move(device)), session_(std::move(program), *device_) {}

  [[nodiscard]] std::string device() const { return device_->name(); }
  [[nodiscard]] rocm::Platform platform() const { return platform_; }
  [[nodiscard]] std::uintptr_t stream() const { return std::bit_cast<std::uintptr_t>(device_->stream()); }

  nb::dict run(const nb::dict& arrays, const nb::dict& capsules) {
    const rocm::MixedInputs inputs = mix(arrays, capsules);
    return to_arrays(names(), in_turn([&] { return session_.run_to_host(inputs); }));
  }

  /// `readers` are the streams that may still use earlier outputs, whose memory may now be used again.
  std::map<std::string, rocm::DeviceTensor> run_on_device(const nb::dict& arrays, const nb::dict& capsules,
                                                          const std::vector<std::uintptr_t>& readers) {
    const rocm::MixedInputs inputs = mix(arrays, capsules);
    const std::vector<rocm::DeviceTensor> outputs = in_turn([&] {
      for (const std::uintptr_t reader : readers) device_->await(std::bit_cast<void*>(reader));
      return session_.run_on_device(inputs);
    });
    std::map<std::string, rocm::DeviceTensor> named;
    for (std::size_t at = 0; at < outputs.size(); ++at) named[session_.program().outputs[at].name] = outputs[at];
    return named;
  }

  nb::object download(const rocm::DeviceTensor& tensor) {
    return to_array(in_turn([&] { return session_.download(tensor); })).attr("copy")();
  }
  nb::object state(const std::string& name) {
    return to_array(in_turn([&] { return session_.state(name); })).attr("copy")();
  }
  void reset() {
    in_turn([&] { session_.reset(); });
  }

 private:
  template <class Work>
  std::invoke_result_t<Work> in_turn(const Work& work) {
    return without_gil([&] {
      const std::scoped_lock lock(mutex_);
      return work();
    });
  }

  [[nodiscard]] rocm::MixedInputs mix(const nb::dict& arrays, const nb::dict& capsules) const {
    rocm::MixedInputs inputs;
    for (auto& [name, tensor] : to_tensors(arrays, false)) inputs[name] = std::move(tensor);
    for (const auto [name, capsule] : capsules)
      inputs[bytes_of(name)] = from_dlpack(capsule, platform_, bytes_of(name));
    return inputs;
  }

  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> all(session_.program().outputs.size());
    std::ranges::transform(session_.program().outputs, all.begin(), &rocm::Binding::name);
    return all;
  }

  std::unique_ptr<rocm::Device> device_;
  rocm::Platform platform_ = device_->architecture().platform;
  rocm::Session session_;
  std::mutex mutex_;
};

std::unique_ptr<Session> compile_session(Graph& graph, const Rules& rules, const std::string& device_name,
                                         const Options& options) {
  auto device = without_gil([&] { return tasks::open_device(device_name, kWavefront); });
  rocm::Program program = compile(graph, rules, device->architecture(), options, device.get());
  return without_gil([&] { return std::make_unique<Session>(std::move(device), std::move(program)); });
}

std::unique_ptr<Session> load_session(const std::filesystem::path& folder, const std::string& device_name) {
  return without_gil([&] {
    rocm::Program program = rocm::load(folder);
    auto device = tasks::open_device(device_name, kWavefront, &program);
    return std::make_unique<Session>(std::move(device), std::move(program));
  });
}

void compile_folder(Graph& graph, const Rules& rules, const std::string& architecture, const Options& options,
                    const std::filesystem::path& folder) {
  const rocm::Architecture named = rocm::Architecture::named(architecture);
  const auto device = without_gil([&] { return options.tune ? tasks::open_device_of(named) : nullptr; });
  const rocm::Program program = compile(graph, rules, named, options, device.get());
  without_gil([&] { save(program, folder); });
}

}  // namespace

void bind_backend(nb::module_& module) {
  nb::class_<Options>(module, "CompileOptions")
      .def(nb::init<nb::dict, decltype(Options::ranges), decltype(Options::states), std::optional<bool>, bool>(),
           nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
  module.def("compile", compile_folder);
  nb::class_<rocm::DeviceTensor>(module, "DeviceTensor")
      .def_prop_ro("dtype", [](const rocm::DeviceTensor& tensor) { return std::string(name(tensor.type)); })
      .def_ro("shape", &rocm::DeviceTensor::shape);
  nb::class_<Session>(module, "Session")
      .def_static("compile", compile_session)
      .def_static("load", load_session)
      .def_prop_ro("device", &Session::device)
      .def_prop_ro("dlpack_device", [](const Session& session) { return dlpack_device(session.platform()); })
      .def_prop_ro("stream", &Session::stream)
      .def("run", &Session::run)
      .def("run_on_device", &Session::run_on_device)
      .def("download", &Session::download)
      .def("export", [](const Session& session, const rocm::DeviceTensor& tensor,
                        nb::handle owner) { return to_dlpack(tensor, session.platform(), owner); })
      .def("state", &Session::state)
      .def("reset", &Session::reset);
}

}  // namespace regraft::python
