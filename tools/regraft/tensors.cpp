#include "tools/regraft/tensors.hpp"

#include <fmt/ranges.h>

#include "support/output_file.hpp"
#include "tools/regraft/npy.hpp"
#include <regraft/dialects/onnx/model.hpp>
#include <regraft/support/error.hpp>

namespace regraft::tools {
namespace {

namespace fs = std::filesystem;

fs::path numbered(const fs::path& folder, std::string_view side, std::size_t number) {
  return folder / fmt::format("{}_{}.pb", side, number);
}

/// As in ONNX's own runner, the files stand for the inputs without defaults, in order. A tensor that has the name of
/// an input is that input.
rocm::Inputs read_folder(const fs::path& folder, std::span<const rocm::Binding> declared) {
  if (!fs::is_directory(folder)) throw Error("{} is not a folder", folder.string());
  std::vector<rocm::Binding> order(declared.begin(), declared.end());
  std::ranges::stable_sort(order, {}, [](const rocm::Binding& input) { return input.has_default && !input.is_fixed; });
  rocm::Inputs inputs;
  for (std::size_t at = 0; fs::exists(numbered(folder, "input", at)); ++at) {
    const fs::path path = numbered(folder, "input", at);
    if (at >= order.size()) throw Error("{}: the model has only {} inputs", path.string(), order.size());
    auto [name, tensor] = onnx::read_tensor(path);
    if (std::ranges::count(order, name, &rocm::Binding::name) == 0) name = order[at].name;
    if (!inputs.emplace(name, std::move(tensor)).second) throw Error("{}: `{}` is given twice", path.string(), name);
  }
  return inputs;
}

std::string show(const ir::Tensor& tensor, std::int64_t at) {
  if (tensor.type() == ir::ElementType::string) return fmt::format("{:?}", tensor.strings()[at]);
  const bool is_exact = is_integer(tensor.type()) && tensor.number(at) < 0x1p63;
  return is_exact ? fmt::to_string(tensor.integer(at)) : fmt::format("{:g}", tensor.number(at));
}

}  // namespace

std::vector<rocm::Binding> declared_inputs(const ir::Graph& graph) {
  std::vector<rocm::Binding> declared;
  for (const ir::OperandId input : graph[ir::RegionId::root].inputs) {
    declared.push_back({.name = std::string(graph.name(input)),
                        .type = graph.type(input).element,
                        .has_default = graph.default_of(input) != nullptr});
  }
  return declared;
}

rocm::Inputs read_inputs(const CompilingArguments& arguments, std::span<const rocm::Binding> declared) {
  rocm::Inputs inputs = arguments.input_folder.empty() ? rocm::Inputs() : read_folder(arguments.input_folder, declared);
  for (const std::string& assignment : arguments.input_files) {
    const std::string name = assignment.substr(0, assignment.find('='));
    const auto input = std::ranges::find(declared, name, &rocm::Binding::name);
    if (input == declared.end()) throw Error("the model has no input `{}`", name);
    inputs.insert_or_assign(name, read_npy(assignment.substr(name.size() + 1), input->type));
  }
  return inputs;
}

void write_outputs(std::span<const std::string> names, std::span<const ir::Tensor> outputs, const std::string& folder) {
  const bool exists = fs::is_directory(folder);
  OutputFolder staging(exists ? fs::path(folder) / ".outputs" : fs::path(folder), "output_0.pb");
  for (std::size_t at = 0; at < outputs.size(); ++at) {
    onnx::write_tensor({names[at], outputs[at]}, numbered(staging.draft(), "output", at));
  }
  if (!exists) return staging.commit();
  // The folder may hold the inputs too, so only its outputs are replaced.
  std::size_t at = 0;
  for (; at < outputs.size(); ++at) fs::rename(numbered(staging.draft(), "output", at), numbered(folder, "output", at));
  while (fs::remove(numbered(folder, "output", at))) ++at;
}

void print_outputs(std::span<const std::string> names, std::span<const ir::Tensor> outputs) {
  constexpr std::int64_t kShown = 8;
  for (std::size_t at = 0; at < outputs.size(); ++at) {
    const ir::Tensor& tensor = outputs[at];
    fmt::print("{}: {}[{}]", names[at], name(tensor.type()), fmt::join(tensor.shape(), ", "));
    for (std::int64_t shown = 0; shown < std::min(tensor.size(), kShown); ++shown)
      fmt::print(" {}", show(tensor, shown));
    fmt::print("{}\n", tensor.size() > kShown ? " ..." : "");
  }
}

}  // namespace regraft::tools
