#include "backends/rocm/runtime/bounds.hpp"

#include <algorithm>
#include <utility>

#include <regraft/support/error.hpp>

namespace regraft::rocm {
namespace {

class BoundsChecker {
 public:
  explicit BoundsChecker(const Program& program) : program_(program) {}

  void run() const {
    check_formulas();
    if (program_.areas == 0 || program_.areas > 1 << 20) throw Error("it has {} areas of memory", program_.areas);
    for (const Binding& input : program_.inputs) check_input(input);
    for (const Binding& output : program_.outputs) check_binding(output);
    for (const State& state : program_.states) check_state(state);
    for (const Weight& weight : program_.weights) require_inside(weight.offset, weight.tensor.bytes().size());
    if (program_.fault) require_fixed(*program_.fault, sizeof(std::int32_t));
    if (program_.sizes) require_fixed(*program_.sizes, program_.formulas.size() * sizeof(std::int64_t));
    for (const Step& step : program_.steps) check_step(step);
    std::size_t begin = 0;
    for (const Stage& stage : program_.stages) check_stage(stage, std::exchange(begin, stage.end));
  }

 private:
  static void check_number(Number number, std::size_t entries) {
    if (number.is_entry && (number.value < 0 || std::cmp_greater_equal(number.value, entries)))
      throw Error("size {} is used before its formula", number.value);
  }
  void check_numbers(std::initializer_list<Number> numbers) const {
    for (const Number number : numbers) check_number(number, program_.formulas.size());
  }
  void check_variable(Number number) const {
    check_numbers({number});
    if (!number.is_entry || program_.formulas[number.value].kind != Formula::Kind::variable)
      throw Error("a size that is not a variable is set");
  }

  void check_formulas() const {
    for (std::size_t at = 0; at < program_.formulas.size(); ++at) {
      check_number(program_.formulas[at].left, at);
      check_number(program_.formulas[at].right, at);
    }
    for (const Dimension& dimension : program_.dimensions) check_variable(dimension.variable);
    if (program_.runs) check_variable(*program_.runs);
  }

  /// The other areas grow to fit.
  void require_inside(Address address, std::uint64_t bytes) const {
    const std::uint64_t room = address.area == 0 ? program_.memory_bytes : UINT64_MAX;
    if (address.area >= program_.areas || address.offset > room || bytes > room - address.offset)
      throw Error("the buffer at {} does not lie in the program's memory", address.offset);
  }
  void require_fixed(Address address, std::uint64_t bytes) const {
    if (address.area != 0) throw Error("a buffer of fixed size is in an area that grows");
    require_inside(address, bytes);
  }

  void check_binding(const Binding& binding) const {
    if (info(binding.type).bits == 0) throw Error("`{}` has no element type that a kernel can use", binding.name);
    for (const Number size : binding.shape) check_numbers({size});
    if (std::ranges::any_of(binding.shape, &Number::is_entry)) return require_inside(binding.address, 0);
    require_inside(binding.address, ir::byte_count(binding.type, ir::element_count(evaluate(binding.shape, {}))));
  }

  void check_input(const Binding& input) const {
    check_binding(input);
    for (const Number size : input.shape) {
      if (size.is_entry && std::ranges::count(program_.dimensions, size, &Dimension::variable) == 0)
        throw Error("a size of `{}` is not a dimension", input.name);
    }
    const auto is_its_value = [&](const Weight& weight) {
      return Address(weight.offset) == input.address && weight.tensor.type() == input.type &&
             std::ranges::equal(weight.tensor.shape(), input.shape, {}, [](std::int64_t size) { return Number(size); });
    };
    if ((input.has_default || input.is_fixed) && std::ranges::none_of(program_.weights, is_its_value))
      throw Error("the value of `{}` is not among the weights", input.name);
  }

  void check_state(const State& state) const {
    check_binding(state.output);
    check_numbers({state.capacity});
    const Binding* input = state.input < program_.inputs.size() ? &program_.inputs[state.input] : nullptr;
    if (input == nullptr || input->type != state.output.type || input->shape.size() != state.output.shape.size() ||
        (state.axis && (*state.axis >= input->shape.size() || input->address.area == 0)))
      throw Error("the state `{}` does not fit its input", state.output.name);
  }

  void check_step(const Step& step) const {
    const bool has_footprints = step.footprints.size() == step.arguments.size();
    if (!has_footprints && (!step.footprints.empty() || program_.areas > 1))
      throw Error("a step has {} arguments but {} footprints", step.arguments.size(), step.footprints.size());
    check_numbers({step.bytes});
    std::vector<std::uint64_t> room;
    for (std::size_t at = 0; at < step.arguments.size(); ++at) {
      const Number bytes = has_footprints ? step.footprints[at].bytes : 0;
      check_numbers({bytes});
      require_inside(step.arguments[at], bytes.is_entry ? 0 : bytes.value);
      room.push_back(program_.memory_bytes - step.arguments[at].offset);
    }
    if (const auto* launch = std::get_if<Step::Launch>(&step.work)) {
      check_numbers({launch->blocks});
      if (launch->module >= program_.code.size()) throw Error("the kernel `{}` has no code object", launch->kernel);
      return;
    }
    const auto& gemm = std::get<Step::Gemm>(step.work);
    check_numbers({gemm.batch, gemm.rows, gemm.columns, gemm.depth});
    for (const auto& matrix : {gemm.left, gemm.right, gemm.result})
      check_numbers({matrix.start, matrix.pitch, matrix.batch_stride});
    if (program_.formulas.empty()) check_product(evaluate(gemm, {}), room);
  }

  void check_stage(const Stage& stage, std::size_t begin) const {
    if (stage.end < begin || stage.end > program_.steps.size() || stage.otherwise > program_.stages.size())
      throw Error("a stage leaves the program");
    check_numbers({stage.goes_on});
    for (const auto& [variable, value] : stage.assignments) {
      check_variable(variable);
      check_numbers({value});
    }
    for (const Requirement& requirement : stage.requirements) check_numbers({requirement.left, requirement.right});
    for (const Reading& reading : stage.readings) {
      check_variable(reading.variable);
      if (info(reading.type).bits < 8 || (!is_integer(reading.type) && reading.type != ir::ElementType::boolean))
        throw Error("a size is read from a tensor of {}", name(reading.type));
      require_fixed(reading.address, ir::byte_count(reading.type, std::int64_t{reading.element} + 1));
    }
  }

  const Program& program_;
};

}  // namespace

void check_bounds(const Program& program) { BoundsChecker(program).run(); }

/// Sizes are reals here, which cannot wrap, and are exact for any memory that can be allocated.
void check_product(const Gemm& gemm, std::span<const std::uint64_t> room) {
  const auto [least, most] = std::minmax({gemm.batch, gemm.rows, gemm.columns, gemm.depth});
  if (room.size() != 3 || info(gemm.type).bits < 8 || least < 1) throw Error("a product is malformed");
  if (most > INT32_MAX) throw Error("a product with a side of {} is too large for a BLAS", most);
  const auto check = [&](std::uint64_t bytes, const Matrix& matrix, std::int64_t rows, std::int64_t columns) {
    if (matrix.column_major) std::swap(rows, columns);
    auto first = static_cast<double>(matrix.start);
    double end = first + static_cast<double>(columns);
    for (const auto& [count, stride] : {std::pair(gemm.batch, matrix.batch_stride), std::pair(rows, matrix.pitch)})
      (stride < 0 ? first : end) += static_cast<double>(count - 1) * static_cast<double>(stride);
    if (first < 0 || end * info(gemm.type).bits / 8 > static_cast<double>(bytes))
      throw Error("a product does not lie in the program's memory");
  };
  check(room[0], gemm.left, gemm.rows, gemm.depth);
  check(room[1], gemm.right, gemm.depth, gemm.columns);
  check(room[2], gemm.result, gemm.rows, gemm.columns);
}

}  // namespace regraft::rocm
