// Evaluates the test folders named on standard input, and checks every inferred type against the value that it gets.
//
// A folder holds `model.onnx` and `input_N.pb`, and gains `result_N.pb`. If it holds `output_N.pb`, the inferred types
// are checked against those too. Each gets a line: the outputs' types, false claims, and the refusal if there was one.
#include <fmt/ranges.h>

#include <iostream>

#include <regraft/dialects/onnx/model.hpp>
#include <regraft/ir/evaluation.hpp>
#include <regraft/ir/inference.hpp>
#include <regraft/rules/standard.hpp>
#include <regraft/support/error.hpp>

namespace {

using namespace regraft;
using std::filesystem::path;

class Claims {
 public:
  explicit Claims(ir::Graph& graph) : graph_(&graph) {}

  void bind(ir::OperandId input, const ir::Tensor& tensor) {
    if (!ir::Shapes::is_ranked(graph_->type(input).shape)) return;
    const std::span<const ir::Dim> dims = graph_->shapes().dims(graph_->type(input).shape);
    for (std::size_t axis = 0; axis < std::min(dims.size(), tensor.shape().size()); ++axis) {
      sizes_[graph_->shapes().symbol_name(dims[axis])] = tensor.shape()[axis];
    }
  }

  void check(ir::OperandId value, const ir::Tensor& tensor) {
    const ir::Type& type = graph_->type(value);
    if ((type.element == ir::ElementType::unknown || type.element == tensor.type()) &&
        agree(type.shape, tensor.shape()) &&
        (type.contents == ir::ShapeId::none || agree(type.contents, tensor.integers()))) {
      return;
    }
    false_claims_.push_back(fmt::format("{} is {}", graph_->describe(graph_->producer(value)), describe(type)));
  }

  [[nodiscard]] std::string describe(const ir::Type& type) const {
    std::string text = graph_->shapes().to_string(type);
    if (type.contents != ir::ShapeId::none)
      text += graph_->shapes().to_string({.shape = type.contents}).replace(0, 1, " = ");
    return text;
  }
  [[nodiscard]] const std::vector<std::string>& false_claims() const { return false_claims_; }

 private:
  [[nodiscard]] bool agree(ir::ShapeId claimed, const ir::Extents& actual) const {
    const auto size_of = [&](std::string_view symbol) {
      return sizes_.contains(symbol) ? std::optional(sizes_.at(symbol)) : std::nullopt;
    };
    return !ir::Shapes::is_ranked(claimed) ||
           std::ranges::equal(graph_->shapes().dims(claimed), actual, [&](ir::Dim dim, std::int64_t size) {
             return graph_->shapes().evaluate(dim, size_of).value_or(size) == size;
           });
  }

  ir::Graph* graph_;
  std::map<std::string_view, std::int64_t> sizes_;
  std::vector<std::string> false_claims_;
};

path numbered(const path& folder, std::string_view stem, std::size_t number) {
  return folder / fmt::format("{}_{}.pb", stem, number);
}

void evaluate(const path& folder, ir::Graph& graph, Claims& claims) {
  eval::Inputs inputs;
  for (std::size_t at = 0; const ir::OperandId input : graph[ir::RegionId::root].inputs) {
    const path file = numbered(folder, "input", at++);
    if (exists(file)) claims.bind(input, inputs[std::string(graph.name(input))] = onnx::read_tensor(file).tensor);
  }
  for (std::size_t at = 0; const ir::OperandId output : graph.outputs(ir::RegionId::root)) {
    const path file = numbered(folder, "output", at++);
    if (exists(file)) claims.check(output, onnx::read_tensor(file).tensor);
  }
  const auto check = [&](ir::OperandId value, const ir::Tensor& tensor) { claims.check(value, tensor); };
  for (std::size_t at = 0; const ir::Tensor& result : eval::run(graph, inputs, check)) {
    onnx::write_tensor({"", result}, numbered(folder, "result", at++));
  }
}

std::string run_case(const path& folder, const std::shared_ptr<const ir::Dialects>& dialects) {
  onnx::Model model = onnx::read_model(folder / "model.onnx", dialects, {.inline_functions = true});
  Claims claims(model.graph);
  std::vector<std::string> types;
  for (const ir::OperandId output : model.graph.outputs(ir::RegionId::root)) {
    types.push_back(claims.describe(model.graph.type(output)));
  }
  std::string refusal;
  try {
    evaluate(folder, model.graph, claims);
  } catch (const Error& error) {
    refusal = error.what();
  }
  return fmt::format("{}\t{}\t{}", fmt::join(types, ";"), fmt::join(claims.false_claims(), ";"), refusal);
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape): any other exception is a fault, and must fail the test
  const auto dialects = standard_rulebook().dialects();
  for (std::string folder; std::getline(std::cin, folder); std::cout.flush()) {
    try {
      std::cout << run_case(folder, dialects) << '\n';
    } catch (const Error& error) {
      std::cout << "\t\t" << error.what() << '\n';
    }
  }
}
