#include "backends/rocm/runtime/bounds.hpp"

#include <algorithm>

#include "ir/error.hpp"

namespace regraft::rocm {
namespace {

/// Sizes are reals here, which cannot wrap, and are exact for any memory that can be allocated.
void require_inside(const Program& program, Address address, double bytes) {
  if (static_cast<double>(address) + bytes > static_cast<double>(program.memory_bytes))
    throw Error("the buffer at {} does not lie in the program's memory", address);
}

void check_binding(const Program& program, const Binding& binding) {
  if (info(binding.type).bits == 0) throw Error("`{}` has no element type that a kernel can use", binding.name);
  const std::size_t bytes = ir::byte_count(binding.type, ir::element_count(binding.shape));
  require_inside(program, binding.address, static_cast<double>(bytes));
  const auto is_its_value = [&](const Weight& weight) {
    return weight.address == binding.address && weight.tensor.type() == binding.type &&
           weight.tensor.shape() == binding.shape;
  };
  if ((binding.has_default || binding.is_fixed) && std::ranges::none_of(program.weights, is_its_value))
    throw Error("the value of `{}` is not among the weights", binding.name);
}

void check_product(const Program& program, const Gemm& gemm, const std::vector<Address>& buffers) {
  if (buffers.size() != 3 || info(gemm.type).bits < 8 ||
      std::min({gemm.batch, gemm.rows, gemm.columns, gemm.depth}) < 1)
    throw Error("a product is malformed");
  const auto check = [&](Address address, const Matrix& matrix, std::int64_t rows, std::int64_t columns) {
    if (matrix.column_major) std::swap(rows, columns);
    auto first = static_cast<double>(matrix.start);
    double end = first + static_cast<double>(columns);
    for (const auto& [count, stride] : {std::pair(gemm.batch, matrix.batch_stride), std::pair(rows, matrix.pitch)})
      (stride < 0 ? first : end) += static_cast<double>(count - 1) * static_cast<double>(stride);
    if (first < 0) throw Error("a product reads before its buffer");
    require_inside(program, address, end * info(gemm.type).bits / 8);
  };
  check(buffers[0], gemm.left, gemm.rows, gemm.depth);
  check(buffers[1], gemm.right, gemm.depth, gemm.columns);
  check(buffers[2], gemm.result, gemm.rows, gemm.columns);
}

}  // namespace

void check_bounds(const Program& program) {
  for (const Binding& input : program.inputs) check_binding(program, input);
  for (const Binding& output : program.outputs) check_binding(program, output);
  for (const Weight& weight : program.weights)
    require_inside(program, weight.address, static_cast<double>(weight.tensor.bytes().size()));
  if (program.fault) require_inside(program, *program.fault, sizeof(std::int32_t));
  for (const Step& step : program.steps) {
    for (const Address buffer : step.arguments) require_inside(program, buffer, 0);
    if (const auto* gemm = std::get_if<Gemm>(&step.work)) check_product(program, *gemm, step.arguments);
    if (!step.footprints.empty() && step.footprints.size() != step.arguments.size())
      throw Error("a step has {} arguments but {} footprints", step.arguments.size(), step.footprints.size());
    for (std::size_t at = 0; at < step.footprints.size(); ++at)
      require_inside(program, step.arguments[at], static_cast<double>(step.footprints[at].bytes));
  }
}

}  // namespace regraft::rocm
