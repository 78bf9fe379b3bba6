// Runs a compiled program on a device, as often as wanted.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "backends/rocm/device.hpp"
#include "backends/rocm/program.hpp"

namespace regraft::rocm {

/// By name.
using Inputs = std::map<std::string, ir::Tensor>;

/// Medians, in seconds.
struct Timings {
  double whole = 0;
  std::vector<double> steps;  ///< Each run by itself, again and again, so with whatever of its data fits in caches.
};

/// Loads the code and uploads the weights once, and records the launches so that each run replays them as one:
///
///     const std::unique_ptr<Device> device = open_any_device();
///     Session session(load("compiled"), *device);
///     const std::vector<ir::Tensor> outputs = session.run({{"x", x}});
class Session {
 public:
  /// The device must outlive the session. Throws if the program is for another architecture.
  Session(Program program, Device& device);

  [[nodiscard]] const Program& program() const { return program_; }

  /// In the order of `Program::outputs`. Throws if an input is missing, unknown, or not what the program was built for.
  std::vector<ir::Tensor> run(const Inputs& inputs);
  /// Times the device's work on these inputs, without the copies to and from it.
  Timings measure(const Inputs& inputs);

 private:
  [[nodiscard]] void* pointer(Address address) const { return static_cast<std::byte*>(memory_.get()) + address; }
  [[nodiscard]] const ir::Tensor& initial_value(const Binding& input) const;
  void upload(const Inputs& inputs);
  double median_seconds(const Device::Work& work);

  Program program_;
  Device& device_;
  std::shared_ptr<void> memory_;
  std::vector<Device::Work> steps_;
  Device::Work replay_;
  std::set<std::string> overridden_;  ///< The inputs whose defaults are no longer on the device.
};

}  // namespace regraft::rocm
