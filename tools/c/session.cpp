// The C API: running a compiled folder.
#include <regraft/backends/rocm/session.hpp>

#include "tools/c/data.hpp"

using namespace regraft;     // NOLINT(google-build-using-namespace): C's names are global
using namespace regraft::c;  // NOLINT(google-build-using-namespace)

namespace {

struct HeldSession {
  using Handle = RegraftSession;
  static constexpr std::string_view kName = "`session`";

  explicit HeldSession(rocm::Program program)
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
    required(session, "the place for the session") = nullptr;
    *session = open_handle<HeldSession>(rocm::load(text_of(folder, "`folder`")));
  });
}

void regraft_session_close(RegraftSession* session) { close_handle<HeldSession>(session); }

RegraftError* regraft_session_run(RegraftSession* session, const RegraftTensor* inputs, size_t count,
                                  bool keeps_outputs_on_device) {
  return attempt_on<HeldSession>(session, [&](HeldSession& held) {
    rocm::MixedInputs given;
    for (const RegraftTensor& input : items_of(inputs, count, "`inputs`")) add_input(given, input);
    if (keeps_outputs_on_device) {
      held.on_device = held.session.run_on_device(given);
    } else {
      held.on_host = held.session.run_to_host(given);
    }
    held.outputs.clear();
    for (const rocm::Binding& output : held.session.program().outputs) {
      const std::size_t at = held.outputs.size();
      const ir::Extents& shape = keeps_outputs_on_device ? held.on_device[at].shape : held.on_host[at].shape();
      const void* data = keeps_outputs_on_device ? static_cast<const void*>(held.on_device[at].data.get())
                                                 : held.on_host[at].bytes().data();
      // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the names of types are literals
      const char* type = name(output.type).data();
      held.outputs.push_back({output.name.c_str(), type, shape.data(), shape.size(), data, keeps_outputs_on_device});
    }
  });
}

const RegraftTensor* regraft_session_output(const RegraftSession* session, size_t position) {
  const auto held = if_open<HeldSession>(session);
  return held && position < held->outputs.size() ? &held->outputs[position] : nullptr;
}

void regraft_session_reset(RegraftSession* session) {
  if (const auto held = if_open<HeldSession>(session)) held->session.reset();
}

void* regraft_session_stream(const RegraftSession* session) {
  const auto held = if_open<HeldSession>(session);
  return held ? held->device->stream() : nullptr;
}
