// regraft run
#include <fmt/format.h>

#include <algorithm>

#include "backends/rocm/samples.hpp"
#include "tools/regraft/compile.hpp"
#include "tools/regraft/tensors.hpp"
#include "tools/tasks/devices.hpp"
#include <regraft/ir/evaluation.hpp>
#include <regraft/support/error.hpp>

namespace regraft::tools {
namespace {

std::string title(const rocm::Step& step) {
  const auto* gemm = std::get_if<rocm::Step::Gemm>(&step.work);
  if (gemm == nullptr) return std::get<rocm::Step::Launch>(step.work).kernel;
  const auto text = [](rocm::Number size) { return size.is_entry ? "n" : fmt::to_string(size.value); };
  return fmt::format("blas {}x{}x{}x{}", text(gemm->batch), text(gemm->rows), text(gemm->columns), text(gemm->depth));
}

/// A row for each kernel, the costliest first.
void print_timings(const rocm::Program& program, const rocm::Timings& timings, const rocm::Device& device) {
  struct Row {
    std::string title;
    std::string operators;
    int calls = 0;
    double seconds = 0;
    double bytes = 0;
  };
  std::vector<Row> rows;
  for (std::size_t at = 0; at < program.steps.size(); ++at) {
    const rocm::Step& step = program.steps[at];
    const auto [calls, seconds, bytes] = timings.steps[at];
    if (calls == 0) continue;
    const auto known = std::ranges::find(rows, title(step), &Row::title);
    Row& row = known != rows.end() ? *known : rows.emplace_back(title(step), step.operators);
    row.calls += calls;
    row.seconds += calls * seconds;
    row.bytes += calls * static_cast<double>(bytes);
  }
  std::ranges::sort(rows, std::greater{}, &Row::seconds);
  fmt::print("device: {}\nlatency: {:.1f} us\n\n", device.name(), timings.whole * 1e6);
  fmt::print("{:<26} {:>5} {:>10} {:>8}  operators\n", "kernel", "calls", "us each", "GB/s");
  for (const Row& row : rows) {
    fmt::print("{:<26} {:>5} {:>10.1f} {:>8.1f}  {}\n", row.title, row.calls, row.seconds / row.calls * 1e6,
               row.bytes / row.seconds / 1e9, row.operators);
  }
}

void deliver(const RunArguments& arguments, std::span<const std::string> names, std::span<const ir::Tensor> outputs) {
  if (!arguments.output_folder.empty()) {
    write_outputs(names, outputs, arguments.output_folder);
  } else if (!arguments.bench) {
    print_outputs(names, outputs);
  }
}

void run_program(const RunArguments& arguments, rocm::Program program, rocm::Device& device, rocm::Inputs inputs,
                 const std::map<std::string, std::int64_t, std::less<>>& sizes = {}) {
  if (arguments.bench) invent_inputs(program, inputs, sizes);
  std::vector<std::string> names(program.outputs.size());
  std::ranges::transform(program.outputs, names.begin(), &rocm::Binding::name);
  rocm::Session session(std::move(program), device);
  std::vector<ir::Tensor> outputs = session.run(inputs);
  for (const rocm::State& state : session.program().states)
    outputs.push_back(session.state(names.emplace_back(state.output.name)));
  deliver(arguments, names, outputs);
  if (arguments.bench) print_timings(session.program(), session.measure(inputs), device);
}

void run_folder(const RunArguments& arguments) {
  if (arguments.device == "reference") throw Error("the reference evaluator runs models, not compiled folders");
  const bool shapes_program = !arguments.rules.empty() || !arguments.settings.empty() || !arguments.disabled.empty() ||
                              (!arguments.dimensions.empty() && !arguments.bench) || !arguments.states.empty() ||
                              arguments.opset || arguments.lossy || arguments.blas != "auto" || arguments.tune;
  if (shapes_program) throw Error("{} is compiled already, so it takes no options for compiling", arguments.input);
  rocm::Program program = rocm::load(arguments.input);
  rocm::Inputs inputs = read_inputs(arguments, program.inputs);
  std::map<std::string, std::int64_t, std::less<>> sizes;
  for (const std::string& dimension : arguments.dimensions) {
    const auto [name, text] = split_assignment(dimension);
    if (std::ranges::count(program.dimensions, name, &rocm::Dimension::name) == 0)
      throw Error("{} has no variable dimension `{}`", arguments.input, name);
    sizes[name] = read_size(name, text);
  }
  const auto device = tasks::open_device(arguments.device, arguments.wavefront, &program);
  run_program(arguments, std::move(program), *device, std::move(inputs), sizes);
}

void run_model(const RunArguments& arguments) {
  const Rewriting rewriting(arguments);
  onnx::Model model = rewriting.read_onnx_model();
  rocm::Inputs inputs = read_inputs(arguments, declared_inputs(model.graph));
  if (arguments.device == "reference") {
    if (arguments.bench) throw Error("--bench times kernels, and the reference evaluator has none");
    const std::vector<ir::Tensor> outputs = eval::run(model.graph, {inputs.begin(), inputs.end()});
    deliver(arguments, model.graph[ir::RegionId::root].output_names, outputs);
    return;
  }
  const auto device = tasks::open_device(arguments.device, arguments.wavefront);
  if (arguments.device == "auto" && device->architecture().platform == rocm::Platform::host) {
    fmt::print(stderr, "regraft: no GPU can be used, so the kernels are emulated on the host\n");
  }
  rocm::Program program =
      compile_graph(model.graph, rewriting, arguments, device->architecture(), inputs, device.get()).program;
  run_program(arguments, std::move(program), *device, std::move(inputs));
}

}  // namespace

int run(const RunArguments& arguments) {
  std::filesystem::is_directory(arguments.input) ? run_folder(arguments) : run_model(arguments);
  return 0;
}

}  // namespace regraft::tools
