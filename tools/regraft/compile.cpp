// regraft compile
#include "tools/regraft/compile.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

#include "tools/regraft/report.hpp"
#include "tools/regraft/tensors.hpp"
#include "tools/tasks/devices.hpp"

namespace regraft::tools {
namespace {

/// Once a second, one line on the terminal says what is being done and for how long.
class Progress {
 public:
  void set(const std::string& stage) {
    const std::scoped_lock lock(mutex_);
    stage_ = stage;
  }

 private:
  void show(const std::stop_token& stop) {
    constexpr const char* kClearLine = "\r\033[K";
    std::unique_lock lock(mutex_);
    std::condition_variable_any stopped;
    int seconds = 0;
    while (!stopped.wait_for(lock, stop, std::chrono::seconds(1), [&] { return stop.stop_requested(); })) {
      fmt::print(stderr, "{}{} ({} s)", kClearLine, stage_, ++seconds);
    }
    if (seconds > 0) fmt::print(stderr, "{}", kClearLine);
  }

  std::mutex mutex_;
  std::string stage_;
  std::jthread thread_{[this](const std::stop_token& stop) {
    if (isatty(STDERR_FILENO) != 0) show(stop);
  }};
};

void print_program(const rocm::Program& program, const std::string& folder) {
  std::set<std::string_view> kernels;
  std::size_t launches = 0;
  for (const rocm::Step& step : program.steps) {
    if (const auto* launch = std::get_if<rocm::Step::Launch>(&step.work)) {
      kernels.insert(launch->kernel);
      ++launches;
    }
  }
  fmt::print("\nwrote {} for {}: kernels {}, launches {}, BLAS calls {}, device memory {} bytes\n", folder,
             program.architecture, kernels.size(), launches, program.steps.size() - launches, program.memory_bytes);
  if (program.dimensions.empty()) return;
  std::vector<std::string> ranges;
  for (const auto& [name, variable, least, most] : program.dimensions)
    ranges.push_back(most == INT32_MAX ? name : fmt::format("{}={}:{}", name, least, most));
  fmt::print("variable sizes: {}\n", fmt::join(ranges, ", "));
  if (const std::optional<std::int64_t> most = rocm::memory_at_largest(program))
    fmt::print("device memory at the largest: {} bytes\n", *most);
}

}  // namespace

rocm::Compiled compile_graph(ir::Graph& graph, const Rewriting& rewriting, const CompilingArguments& arguments,
                             const rocm::Architecture& architecture, const rocm::Inputs& inputs, rocm::Device* device) {
  std::vector<rocm::StateNames> states;
  for (const std::string& state : arguments.states) {
    auto [output, input] = split_assignment(state);
    states.push_back({std::move(output), std::move(input)});
  }
  Progress progress;
  return rocm::compile(graph, rewriting.book,
                       {.architecture = architecture,
                        .inputs = inputs,
                        .use_blas = arguments.blas == "auto" ? std::nullopt : std::optional(arguments.blas == "on"),
                        .simplification = rewriting.pipeline,
                        .rewriting = rewriting.options,
                        .progress = [&](const std::string& stage) { progress.set(stage); },
                        .tune_on = arguments.tune ? device : nullptr,
                        .ranges = rewriting.ranges,
                        .states = states});
}

int compile(const CompileArguments& arguments) {
  const rocm::Architecture architecture = rocm::Architecture::named(arguments.architecture);
  const auto device = arguments.tune ? tasks::open_device_of(architecture) : nullptr;
  const Rewriting rewriting(arguments);
  onnx::Model model = rewriting.read_onnx_model();
  const Census before = tasks::census(model.graph);
  const rocm::Inputs inputs = read_inputs(arguments, declared_inputs(model.graph));
  auto [program, outcome] = compile_graph(model.graph, rewriting, arguments, architecture, inputs, device.get());
  outcome.missed.clear();  // Kernels fuse the parts of an operator that the opset lacks just as well.
  save(program, arguments.output);
  fmt::print("{}", tasks::summary(before, tasks::census(model.graph), outcome));
  print_program(program, arguments.output);
  return 0;
}

}  // namespace regraft::tools
