// Runs a compiled program on a device, as often as wanted.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include <regraft/backends/rocm/device.hpp>
#include <regraft/backends/rocm/program.hpp>

namespace regraft::rocm {

class Executor;
class HeldState;
class Memory;

/// By name.
using Inputs = std::map<std::string, ir::Tensor>;

/// A row-major tensor in a device's memory, which `data` keeps alive. For memory that is the caller's own, use a
/// pointer that owns nothing.
struct DeviceTensor {
  ir::ElementType type = ir::ElementType::unknown;
  ir::Extents shape;
  std::shared_ptr<void> data;
};
/// By name, each on the host or on the session's device.
using MixedInputs = std::map<std::string, std::variant<ir::Tensor, DeviceTensor>>;

struct Timings {
  struct Step {
    int calls = 0;       ///< In one run.
    double seconds = 0;  ///< Run by itself, again and again, so with whatever of its data fits in caches.
    std::int64_t bytes = 0;
  };

  double whole = 0;  ///< A median in seconds, as each step's is.
  std::vector<Step> steps;
};

/// Loads the code and uploads the weights once. Launches that repeat are recorded, and replayed as one:
///
///     const std::unique_ptr<Device> device = open_any_device();
///     Session session(load("compiled"), *device);
///     const std::vector<ir::Tensor> outputs = session.run({{"x", x}});
///
/// The input of a state may be left out. It is then the last run's output, or at first zeros, with a size of 0 for
/// each dimension that no other input has.
class Session {
 public:
  /// The device must outlive the session. Throws if the program is for another architecture.
  Session(Program program, Device& device);
  Session(Session&&) noexcept;
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  Session& operator=(Session&&) = delete;
  ~Session();

  [[nodiscard]] const Program& program() const { return *program_; }

  /// In the order of `Program::outputs`. Throws if an input is missing, unknown, or not what the program was built for.
  /// States that were not given are then as they were.
  std::vector<ir::Tensor> run(const Inputs& inputs);
  /// The same, with outputs that stay on the device. They are complete when it returns, and no later run changes them.
  /// Whatever writes an input must have finished, or be ordered before the device's stream.
  std::vector<DeviceTensor> run_on_device(const MixedInputs& inputs);
  /// The same, with outputs on the host.
  std::vector<ir::Tensor> run_to_host(const MixedInputs& inputs);
  [[nodiscard]] ir::Tensor download(const DeviceTensor& tensor) const;

  /// A copy of a state, by the name of its input or its output. Throws if it has no value yet.
  [[nodiscard]] ir::Tensor state(std::string_view name) const;
  /// Forgets the states.
  void reset();

  /// Times the device's work on these inputs, without the copies to and from it. The states do not advance.
  Timings measure(const Inputs& inputs);

 private:
  [[nodiscard]] const ir::Tensor& initial_value(const Binding& input) const;
  void set_sizes(const MixedInputs& inputs);
  void upload(const MixedInputs& inputs);
  void execute(const MixedInputs& inputs);
  /// An output where the kernels left it.
  DeviceTensor view(const Binding& output);
  void advance_states();
  double median_seconds(const Device::Work& work);

  // These are apart so that a session can move.
  std::unique_ptr<Program> program_;
  std::unique_ptr<Memory> memory_;
  std::unique_ptr<Executor> executor_;

  Device& device_;
  std::map<std::string, const Binding*, std::less<>> inputs_;
  std::map<const Binding*, std::unique_ptr<HeldState>> states_;
  std::set<std::string> overridden_;  ///< The inputs whose defaults are no longer on the device.
  /// Memory for outputs, by its size. A piece that only this holds is free.
  std::multimap<std::int64_t, std::shared_ptr<void>> handed_out_;
};

}  // namespace regraft::rocm
