// Compiles models to kernels, and runs them.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/unique_ptr.h>

#include <mutex>

#include "backends/rocm/compile.hpp"
#include "python/values.hpp"
#include "tools/tasks/devices.hpp"

namespace regraft::python {
namespace {

constexpr int kWavefront = 64;

/// The inputs are copied, since a program keeps those that decide its shapes.
rocm::Program compile(Graph& graph, const Rules& rules, const rocm::Architecture& architecture, const nb::dict& inputs,
                      std::optional<bool> blas, rocm::Device* tune_on) {
  const rocm::CompileOptions options{.architecture = architecture,
                                     .inputs = to_tensors(inputs, true),
                                     .use_blas = blas,
                                     .simplification = rules.rules.pipeline,
                                     .rewriting = rules.options_for(),
                                     .tune_on = tune_on};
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

  nb::dict run(const nb::dict& given) {
    const rocm::Inputs inputs = to_tensors(given, false);
    const std::vector<ir::Tensor> outputs = without_gil([&] {
      const std::scoped_lock lock(mutex_);
      return session_.run(inputs);
    });
    std::vector<std::string> names(outputs.size());
    std::ranges::transform(session_.program().outputs, names.begin(), &rocm::Binding::name);
    return to_arrays(names, outputs);
  }

 private:
  std::unique_ptr<rocm::Device> device_;
  rocm::Session session_;
  std::mutex mutex_;
};

std::unique_ptr<Session> compile_session(Graph& graph, const Rules& rules, const std::string& device_name,
                                         const nb::dict& inputs, std::optional<bool> blas, bool tune) {
  auto device = without_gil([&] { return tasks::open_device(device_name, kWavefront); });
  rocm::Program program = compile(graph, rules, device->architecture(), inputs, blas, tune ? device.get() : nullptr);
  return without_gil([&] { return std::make_unique<Session>(std::move(device), std::move(program)); });
}

std::unique_ptr<Session> load_session(const std::filesystem::path& folder, const std::string& device_name) {
  return without_gil([&] {
    rocm::Program program = rocm::load(folder);
    auto device = tasks::open_device(device_name, kWavefront, &program);
    return std::make_unique<Session>(std::move(device), std::move(program));
  });
}

void compile_folder(Graph& graph, const Rules& rules, const std::string& architecture, const nb::dict& inputs,
                    std::optional<bool> blas, bool tune, const std::filesystem::path& folder) {
  const rocm::Architecture named = rocm::Architecture::named(architecture);
  const auto device = without_gil([&] { return tune ? tasks::open_device_of(named) : nullptr; });
  const rocm::Program program = compile(graph, rules, named, inputs, blas, device.get());
  without_gil([&] { save(program, folder); });
}

}  // namespace

void bind_backend(nb::module_& module) {
  module.def("compile", compile_folder, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(),
             nb::arg());
  nb::class_<Session>(module, "Session")
      .def_static("compile", compile_session, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg())
      .def_static("load", load_session)
      .def_prop_ro("device", &Session::device)
      .def("run", &Session::run);
}

}  // namespace regraft::python
