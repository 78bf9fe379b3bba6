#include "backends/rocm/session.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "ir/error.hpp"

namespace regraft::rocm {
namespace {

std::string describe(ir::ElementType type, const ir::Extents& shape) {
  return fmt::format("{}[{}]", name(type), fmt::join(shape, ", "));
}

}  // namespace

Session::Session(Program program, Device& device) : program_(std::move(program)), device_(device) {
  if (device.architecture().name != program_.architecture) {
    throw Error("the program was compiled for {}, but the device is {}", program_.architecture,
                device.architecture().name);
  }
  memory_ = device.allocate(program_.memory_bytes);
  for (const Weight& weight : program_.weights) device.upload(pointer(weight.address), weight.tensor.bytes());
  // Runs read the inputs' initial values again, when the file that they came from may have changed.
  std::set<Address> initial;
  for (const Binding& input : program_.inputs) initial.insert(input.address);
  for (auto& [address, tensor] : program_.weights) {
    if (initial.contains(address))
      tensor = {tensor.type(), tensor.shape(), std::vector(tensor.bytes().begin(), tensor.bytes().end())};
  }
  Device::Module module;
  for (const Step& step : program_.steps) {
    std::vector<void*> buffers(step.arguments.size());
    std::ranges::transform(step.arguments, buffers.begin(), [&](Address address) { return pointer(address); });
    if (const Gemm* gemm = std::get_if<Gemm>(&step.work)) {
      steps_.push_back(device.multiply(*gemm, std::move(buffers)));
    } else {
      if (!module) module = device.load(program_.code);
      steps_.push_back(module(std::get<Launch>(step.work), std::move(buffers)));
    }
  }
  const Device::Work all = [steps = steps_] {
    for (const Device::Work& step : steps) step();
  };
  replay_ = steps_.empty() ? all : device.record(all);
}

const ir::Tensor& Session::initial_value(const Binding& input) const {
  // An empty weight shares its address with the next.
  return std::ranges::find_if(program_.weights,
                              [&](const Weight& weight) {
                                return weight.address == input.address && weight.tensor.type() == input.type &&
                                       weight.tensor.shape() == input.shape;
                              })
      ->tensor;
}

void Session::upload(const Inputs& inputs) {
  for (const auto& [input_name, tensor] : inputs) {
    const auto input = std::ranges::find(program_.inputs, input_name, &Binding::name);
    if (input == program_.inputs.end()) throw Error("the model has no input `{}`", input_name);
    if (tensor.type() != input->type || tensor.shape() != input->shape) {
      throw Error("the input `{}` is {}, but the program was compiled for {}", input_name,
                  describe(tensor.type(), tensor.shape()), describe(input->type, input->shape));
    }
    if (input->is_fixed && tensor != initial_value(*input)) {
      throw Error("the input `{}` decides shapes, and the program was compiled for another value of it", input_name);
    }
  }
  for (const Binding& input : program_.inputs) {
    if (const auto given = inputs.find(input.name); given != inputs.end()) {
      overridden_.insert(input.name);
      device_.upload(pointer(input.address), given->second.bytes());
    } else if (!input.has_default) {
      throw Error("the input `{}` is missing", input.name);
    } else if (overridden_.erase(input.name) > 0) {
      device_.upload(pointer(input.address), initial_value(input).bytes());
    }
  }
}

std::vector<ir::Tensor> Session::run(const Inputs& inputs) {
  upload(inputs);
  std::array<std::int32_t, 1> fault{};
  if (program_.fault) device_.upload(pointer(*program_.fault), std::as_bytes(std::span(fault)));
  replay_();
  if (program_.fault) device_.download(std::as_writable_bytes(std::span(fault)), pointer(*program_.fault));
  if (fault[0] != 0) throw Error("an index that the model gathers by is out of range");
  std::vector<ir::Tensor> outputs;
  for (const Binding& output : program_.outputs) {
    std::vector<std::byte> bytes(ir::byte_count(output.type, ir::element_count(output.shape)));
    device_.download(bytes, pointer(output.address));
    outputs.emplace_back(output.type, output.shape, std::move(bytes));
  }
  return outputs;
}

double Session::median_seconds(const Device::Work& work) {
  constexpr std::size_t kMostRuns = 31;
  constexpr double kEnoughSeconds = 0.25;
  std::vector<double> times;
  double spent = 0;
  while (times.size() < kMostRuns && spent < kEnoughSeconds) spent += times.emplace_back(device_.seconds(work));
  std::ranges::sort(times);
  return times[times.size() / 2];
}

Timings Session::measure(const Inputs& inputs) {
  run(inputs);
  Timings timings{.whole = median_seconds(replay_)};
  // Starting a replay takes longer than a small kernel does, so a GPU times several at once.
  const int repeats = device_.architecture().platform == Platform::host ? 1 : 16;
  for (const Device::Work& step : steps_) {
    const Device::Work repeated = device_.record([&] {
      for (int repeat = 0; repeat < repeats; ++repeat) step();
    });
    timings.steps.push_back(median_seconds(repeated) / repeats);
  }
  return timings;
}

}  // namespace regraft::rocm
