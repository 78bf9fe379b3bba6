// The C API: running a compiled folder.
#include <regraft/backends/rocm/session.hpp>

#include "tools/c/data.hpp"

using namespace regraft;     // NOLINT(google-build-using-namespace): C's names are global
using namespace regraft::c;  // NOLINT(google-build-using-namespace)

struct RegraftSession {
  explicit RegraftSession(rocm::Program program)
      : device(open(rocm::Architecture::named(program.architecture).platform)), session(std::move(program), *device) {}

  static std::unique_ptr<rocm::Device> open(rocm::Platform platform) {
    return platform == rocm::Platform::host ? rocm::open_host() : rocm::open_gpu(platform);
  }

  std::unique_ptr<rocm::Device> device;
  rocm::Session session;
  std::vector<ir::Tensor> on_host;
  std::vector<rocm::DeviceTensor> on_device;
  std::vector<RegraftTensor> outputs;
};

namespace {

void add_input(rocm::MixedInputs& inputs, const RegraftTensor& input) {
  const std::string name(text_of(input.name, "an input's name"));
  if (inputs.contains(name)) throw Error("the input `{}` is given twice", name);
  const ir::Tensor view = view_of(input);
  if (input.is_on_device) {
    // NOLINTNEXTLINE(*-const-cast): a session only reads its inputs
    inputs[name] =
        rocm::DeviceTensor{view.type(), view.shape(), {std::shared_ptr<void>(), const_cast<void*>(input.data)}};
  } else {
    inputs[name] = view;
  }
}

}  // namespace

RegraftError* regraft_session_open(const char* folder, RegraftSession** session) {
  return attempt([&] {
    if (folder == nullptr || session == nullptr) throw Error("the folder or the place for the session is null");
    *session = nullptr;
    *session = new RegraftSession(rocm::load(folder));
  });
}

void regraft_session_close(RegraftSession* session) { delete session; }

RegraftError* regraft_session_run(RegraftSession* session, const RegraftTensor* inputs, size_t count,
                                  bool keeps_outputs_on_device) {
  return attempt([&] {
    if (session == nullptr || (inputs == nullptr && count > 0)) throw Error("the session or the inputs are null");
    rocm::MixedInputs given;
    for (const RegraftTensor& input : std::span(inputs, count)) add_input(given, input);
    if (keeps_outputs_on_device) {
      session->on_device = session->session.run_on_device(given);
    } else {
      session->on_host = session->session.run_to_host(given);
    }
    session->outputs.clear();
    for (const rocm::Binding& output : session->session.program().outputs) {
      const std::size_t at = session->outputs.size();
      const ir::Extents& shape = keeps_outputs_on_device ? session->on_device[at].shape : session->on_host[at].shape();
      const void* data = keeps_outputs_on_device ? static_cast<const void*>(session->on_device[at].data.get())
                                                 : session->on_host[at].bytes().data();
      // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the names of types are literals
      const char* type = name(output.type).data();
      session->outputs.push_back(
          {output.name.c_str(), type, shape.data(), shape.size(), data, keeps_outputs_on_device});
    }
  });
}

const RegraftTensor* regraft_session_output(const RegraftSession* session, size_t position) {
  return session != nullptr && position < session->outputs.size() ? &session->outputs[position] : nullptr;
}

void regraft_session_reset(RegraftSession* session) {
  if (session != nullptr) session->session.reset();
}

void* regraft_session_stream(const RegraftSession* session) {
  return session == nullptr ? nullptr : session->device->stream();
}
