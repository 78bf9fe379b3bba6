#include <regraft/backends/rocm/session.hpp>

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <ranges>

#include "backends/rocm/runtime/executor.hpp"
#include "backends/rocm/runtime/states.hpp"
#include <regraft/support/error.hpp>

namespace regraft::rocm {
namespace {

using Given = MixedInputs::mapped_type;

constexpr std::array<std::byte, sizeof(std::int32_t)> kNoFault{};

ir::ElementType type_of(const Given& given) {
  return given.index() == 0 ? std::get<ir::Tensor>(given).type() : std::get<DeviceTensor>(given).type;
}

const ir::Extents& shape_of(const Given& given) {
  return given.index() == 0 ? std::get<ir::Tensor>(given).shape() : std::get<DeviceTensor>(given).shape;
}

/// The program's dimensions, as the inputs of one run settle them.
class Settlement {
 public:
  explicit Settlement(const Program& program) : dimensions_(program.dimensions), known_(dimensions_.size()) {}

  void learn(const Binding& input, ir::ElementType type, const ir::Extents& shape) {
    const auto fits = [](Number declared, std::int64_t size) { return declared.is_entry || declared.value == size; };
    if (type != input.type || !std::ranges::equal(input.shape, shape, fits)) {
      std::vector<std::string> sizes;
      for (const Number size : input.shape)
        sizes.push_back(size.is_entry ? dimensions_[position(size)].name : fmt::to_string(size.value));
      throw Error("the input `{}` is {}[{}], but the program was compiled for {}[{}]", input.name, name(type),
                  fmt::join(shape, ", "), name(input.type), fmt::join(sizes, ", "));
    }
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (!input.shape[axis].is_entry) continue;
      const std::size_t at = position(input.shape[axis]);
      if (known_[at].input == nullptr) known_[at] = {&input, shape[axis]};
      if (known_[at].size == shape[axis]) continue;
      throw Error("the dimension `{}` is {} in the input `{}`, and {} in `{}`", dimensions_[at].name, shape[axis],
                  input.name, known_[at].size, known_[at].input->name);
    }
  }

  void apply(Executor& executor) const {
    for (std::size_t at = 0; at < known_.size(); ++at) {
      const auto& [dimension, variable, least, most] = dimensions_[at];
      if (known_[at].size < least || known_[at].size > most)
        throw Error("the dimension `{}` is {}, but the program was compiled for {} to {}", dimension, known_[at].size,
                    least, most);
      executor.set(variable, known_[at].size);
    }
  }

 private:
  struct Known {
    const Binding* input = nullptr;
    std::int64_t size = 0;
  };

  [[nodiscard]] std::size_t position(Number variable) const {
    return std::ranges::find(dimensions_, variable, &Dimension::variable) - dimensions_.begin();
  }

  const std::vector<Dimension>& dimensions_;
  std::vector<Known> known_;
};

}  // namespace

Session::Session(Program program, Device& device)
    : program_(std::make_unique<Program>(std::move(program))), device_(device) {
  if (device.architecture().name != program_->architecture) {
    throw Error("the program was compiled for {}, but the device is {}", program_->architecture,
                device.architecture().name);
  }
  memory_ = std::make_unique<Memory>(*program_, device);
  if (program_->fault) device.upload(memory_->pointer(*program_->fault), kNoFault);
  // Runs read the inputs' initial values again, when the file that they came from may have changed.
  std::set<Address> initial;
  for (const Binding& input : program_->inputs) {
    initial.insert(input.address);
    inputs_[input.name] = &input;
  }
  for (auto& [offset, tensor] : program_->weights) {
    if (initial.contains(offset))
      tensor = {tensor.type(), tensor.shape(), std::vector(tensor.bytes().begin(), tensor.bytes().end())};
  }
  for (const State& state : program_->states)
    states_.try_emplace(&program_->inputs[state.input],
                        std::make_unique<HeldState>(*program_, state, device, *memory_));
  executor_ = std::make_unique<Executor>(*program_, device, *memory_);
  device.finish();
}

Session::Session(Session&&) noexcept = default;

Session::~Session() {
  try {
    // A run that failed may have left work that uses the code and the memory.
    if (executor_) device_.finish();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): that run has reported the failure
  }
}

const ir::Tensor& Session::initial_value(const Binding& input) const {
  // An empty weight shares its address with the next.
  return std::ranges::find_if(program_->weights,
                              [&](const Weight& weight) {
                                return Address(weight.offset) == input.address && weight.tensor.type() == input.type &&
                                       weight.tensor.shape() == evaluate(input.shape, {});
                              })
      ->tensor;
}

void Session::set_sizes(const MixedInputs& inputs) {
  Settlement settlement(*program_);
  for (const auto& [input_name, given] : inputs) {
    const auto found = inputs_.find(input_name);
    if (found == inputs_.end()) throw Error("the model has no input `{}`", input_name);
    const Binding& input = *found->second;
    settlement.learn(input, type_of(given), shape_of(given));
    if (input.is_fixed && (given.index() == 0 ? std::get<ir::Tensor>(given)
                                              : download(std::get<DeviceTensor>(given))) != initial_value(input)) {
      throw Error("the input `{}` decides shapes, and the program was compiled for another value of it", input_name);
    }
  }
  for (const Binding& input : program_->inputs) {
    if (inputs.contains(input.name)) continue;
    const auto state = states_.find(&input);
    if (state == states_.end() && !input.has_default) throw Error("the input `{}` is missing", input.name);
    if (state != states_.end() && state->second->shape()) settlement.learn(input, input.type, *state->second->shape());
  }
  settlement.apply(*executor_);
  if (program_->runs) executor_->set(*program_->runs, (program_->runs->in(executor_->sizes()) + 1) % (1 << 30));
  executor_->update();
}

void Session::upload(const MixedInputs& inputs) {
  set_sizes(inputs);
  for (const Binding& input : program_->inputs) {
    const auto found = inputs.find(input.name);
    const auto state = states_.find(&input);
    const auto source = [&](void* to, std::size_t offset, std::size_t bytes) {
      if (const auto* tensor = std::get_if<ir::Tensor>(&found->second))
        return device_.upload(to, tensor->bytes().subspan(offset, bytes));
      device_.copy(to, static_cast<const std::byte*>(std::get<DeviceTensor>(found->second).data.get()) + offset, bytes);
    };
    if (state != states_.end()) {
      found != inputs.end() ? state->second->replace(source, executor_->sizes())
                            : state->second->prepare(executor_->sizes());
    } else if (found != inputs.end()) {
      if (input.has_default) overridden_.insert(input.name);
      const std::int64_t bytes = bytes_of(input.type, shape_of(found->second));
      memory_->reserve(input.address, bytes);
      source(memory_->pointer(input.address), 0, bytes);
    } else if (overridden_.erase(input.name) > 0) {
      device_.upload(memory_->pointer(input.address), initial_value(input).bytes());
    }
  }
}

void Session::execute(const MixedInputs& inputs) {
  // A first run that fails must not settle the shapes of the states.
  std::vector<HeldState*> fresh;
  for (auto& [input, state] : states_) {
    if (!state->shape()) fresh.push_back(state.get());
  }
  try {
    upload(inputs);
    executor_->run();
    std::array fault = kNoFault;
    if (program_->fault) device_.download(fault, memory_->pointer(*program_->fault));
    if (fault != kNoFault) throw Error("an index that the model gathers by is out of range");
  } catch (const Error&) {
    for (HeldState* state : fresh) state->forget();
    if (program_->fault) device_.upload(memory_->pointer(*program_->fault), kNoFault);
    device_.finish();
    throw;
  }
}

DeviceTensor Session::view(const Binding& output) {
  const ir::Extents shape = evaluate(output.shape, executor_->sizes());
  memory_->reserve(output.address, bytes_of(output.type, shape));
  return {output.type, shape, {std::shared_ptr<void>(), memory_->pointer(output.address)}};
}

ir::Tensor Session::download(const DeviceTensor& tensor) const {
  std::vector<std::byte> bytes(ir::byte_count(tensor.type, ir::element_count(tensor.shape)));
  device_.download(bytes, tensor.data.get());
  return {tensor.type, tensor.shape, std::move(bytes)};
}

void Session::advance_states() {
  for (const auto& state : states_ | std::views::values) state->advance(executor_->sizes());
}

std::vector<ir::Tensor> Session::run(const Inputs& inputs) { return run_to_host({inputs.begin(), inputs.end()}); }

std::vector<ir::Tensor> Session::run_to_host(const MixedInputs& inputs) {
  execute(inputs);
  std::vector<ir::Tensor> outputs;
  for (const Binding& output : program_->outputs) outputs.push_back(download(view(output)));
  advance_states();
  if (outputs.empty()) device_.finish();
  return outputs;
}

std::vector<DeviceTensor> Session::run_on_device(const MixedInputs& inputs) {
  execute(inputs);
  const auto is_free = [](const auto& entry) { return entry.second.use_count() == 1; };
  std::vector<DeviceTensor> outputs;
  for (const Binding& output : program_->outputs) {
    DeviceTensor& tensor = outputs.emplace_back(view(output));
    const std::int64_t bytes = bytes_of(tensor.type, tensor.shape);
    auto piece = std::find_if(handed_out_.lower_bound(bytes), handed_out_.end(), is_free);
    if (piece == handed_out_.end()) {
      std::erase_if(handed_out_, is_free);
      piece = handed_out_.emplace(bytes, device_.allocate(bytes));
    }
    device_.copy(piece->second.get(), tensor.data.get(), bytes);
    tensor.data = piece->second;
  }
  advance_states();
  device_.finish();
  return outputs;
}

ir::Tensor Session::state(std::string_view name) const {
  for (const auto& state : states_ | std::views::values) {
    if (state->input().name != name && state->output().name != name) continue;
    if (!state->shape()) throw Error("the state `{}` has no value until the first run", name);
    return state->download();
  }
  throw Error("the program has no state `{}`", name);
}

void Session::reset() {
  for (const auto& state : states_ | std::views::values) state->forget();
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
  execute({inputs.begin(), inputs.end()});
  // Starting a replay takes longer than a small kernel does, so a GPU times several at once.
  const int repeats = device_.architecture().platform == Platform::host ? 1 : 16;
  if (repeats > 1) executor_->run();
  Timings timings{median_seconds([&] { executor_->run(); }), std::vector<Timings::Step>(program_->steps.size())};
  executor_->trace([&](std::size_t step, const Device::Work& work) {
    if (timings.steps[step].calls++ > 0) return;
    const Device::Work repeated = device_.record([&] {
      for (int repeat = 0; repeat < repeats; ++repeat) work();
    });
    timings.steps[step].seconds = median_seconds(repeated) / repeats;
    timings.steps[step].bytes = program_->steps[step].bytes.in(executor_->sizes());
  });
  device_.finish();
  return timings;
}

}  // namespace regraft::rocm
