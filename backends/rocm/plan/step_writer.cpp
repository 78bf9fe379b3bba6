#include "backends/rocm/plan/step_writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

#include "backends/rocm/plan/parts.hpp"
#include <regraft/support/error.hpp>

namespace regraft::rocm {
namespace {

using ir::OperandId;

/// The matrix instructions behind a BLAS want each row to start on this many bytes.
constexpr std::int64_t kRowAlignment = 16;

std::int64_t size_of(ElementType type) { return info(type).bits / 8; }

using Traffic = std::map<BufferId, Size>;

/// The bytes that a kernel must move: each buffer once, or less of it if the kernel's loops cannot cover it.
Traffic traffic_of(const Kernel& kernel, const Buffers& buffers, const Typical& typical) {
  Traffic traffic;
  const auto touch = [&](Expr address, Expr offset, Size lanes) {
    if (address->buffer() == BufferId::shared) return;
    Size bytes = lanes * size_of(address->type);
    for (const Expr variable : offset->variables) bytes = bytes * variable->extent();
    Size& total = traffic[address->buffer()];
    const Size whole = buffers.bytes(address->buffer());
    total = typical(total + bytes) < typical(whole) ? total + bytes : whole;
  };
  for (const Expr value : kernel.expressions()) {
    if (value->form == Form::load) touch(value->operands[0], value->operands[1], 1);
    if (value->form == Form::pack) touch(value->operands[0], value->operands[1], value->numbers[0]);
  }
  for (const Store& store : kernel.all_stores()) touch(store.address, store.offset, 1);
  return traffic;
}

/// A kernel whose blocks all start at once spends its wait on fetching the weights that it reads whole.
std::optional<EarlyStart> early_start(const Planning& planning, const Kernel& kernel, const Traffic& traffic) {
  constexpr std::int64_t kMostPrefetched = 8 << 20;
  const Hardware& hardware = planning.architecture.hardware;
  if (!hardware.overlaps_kernels) return std::nullopt;
  const bool is_short = planning.typical(kernel.blocks) * kernel.threads <= std::int64_t{1024} * hardware.units;
  EarlyStart weights;
  for (const auto& [buffer, bytes] : traffic) {
    if (!planning.buffers.is_weight(buffer)) continue;
    weights[buffer] =
        is_short && bytes == planning.buffers.bytes(buffer) && at_most(bytes, kMostPrefetched) ? bytes.fixed() : 0;
  }
  return weights;
}

/// Where the operand lies, if that is a strided matrix.
std::optional<BasicMatrix<Size>> strided_matrix(Expr value, Expr batch, Expr side, Expr depth) {
  if (value->form != Form::load) return std::nullopt;
  const Linear offset(value->operands[1]);
  const auto is_stride = [&](const auto& term) {
    return at_most(0, term.second) && (term.first == batch || term.first == side || term.first == depth);
  };
  const bool column_major = offset.coefficient(depth) != 1;
  const Expr inner = column_major ? side : depth;
  const Expr outer = column_major ? depth : side;
  const Size pitch = outer->is_constant() ? inner->extent() : offset.coefficient(outer);
  const bool is_adjacent = inner->is_constant() || offset.coefficient(inner) == 1;
  if (!std::ranges::all_of(offset.terms, is_stride) || !is_adjacent || !at_most(inner->extent(), pitch) ||
      less(INT32_MAX, pitch)) {
    return std::nullopt;
  }
  return BasicMatrix<Size>{offset.constant, pitch, offset.coefficient(batch), column_major};
}

}  // namespace

/// An operand of a product as a BLAS reads it: `sides` rows of `depth` elements, or the transpose of that.
struct StepWriter::Operand {
  BufferId buffer = BufferId::none;
  BasicMatrix<Size> matrix;
};

Task StepWriter::task(const Group& group, Size count, Stores stores, Swap order) {
  return {planning_.architecture,  graph_, buffers_,          group, planning_.typical,
          planning_.trusts_bounds, count,  std::move(stores), order};
}

void StepWriter::allocate(OperandId value) {
  const auto output = outputs_.find(value);
  if (output != outputs_.end() && output->second.appends) return;
  BufferLayout placement = output != outputs_.end() ? output->second.placement : planning_.buffer_for(value);
  placement.order = buffers_.placement(value).order;
  if (output != outputs_.end() && placement.order.moves_anything())
    throw std::logic_error("an output is not row-major");
  buffers_.place(value, placement);
}

/// Rows of `width` elements, spaced out as a BLAS likes them.
BufferLayout StepWriter::padded(ElementType type, Size count, Size width) {
  const std::int64_t unit = kRowAlignment / size_of(type);
  const Size pitch = less(width, unit) ? width : divide_up(width, unit) * unit;
  return {buffers_.add(type, count / width * pitch), width, pitch};
}

void StepWriter::add_group(const Group& group) {
  std::vector<Step>& steps = planning_.plan.program.steps;
  std::map<Problem, Plan::Charge>& charges = planning_.plan.charges;
  const std::size_t first = steps.size();
  group.schedule == Schedule::library ? add_gemm(group) : add_kernel(group);
  for (const Problem& problem : group.problems) ++charges[problem].count;
  if (group.schedule == Schedule::tiled || group.schedule == Schedule::attention) {
    charges[group.problems[0]].kernels.insert(std::get<Step::Launch>(steps.back().work).kernel);
  }
  for (std::size_t step = first; step < steps.size(); ++step) {
    for (const Problem& problem : group.problems) charges[problem].steps.insert(step);
    for (const Problem& problem : group.finishes) charges[problem].steps.insert(step);
  }
}

void StepWriter::add_kernel(const Group& group) {
  const OperandId stored = group.results.empty() ? group.subject() : group.results[0];
  const Swap order = buffers_.placement(stored).order;
  if (group.results.empty()) {
    buffers_.place(stored, allocate_parts(buffers_, Operation(graph_, stored), group.method.splits, order));
  }
  for (const OperandId result : group.results) allocate(result);
  const auto stores = [&](Builder& builder, Expr at) {
    std::vector<Store> all;
    for (const OperandId result : group.results) {
      const auto output = outputs_.find(result);
      const bool appends = output != outputs_.end() && output->second.appends;
      all.push_back(builder.store(appends ? output->second.placement : buffers_.placement(result), at,
                                  builder.element(appends ? graph_.input(graph_.producer(result), 1) : result, at)));
    }
    return all;
  };
  add_launch(schedule(task(group, group.count, stores, order)));
}

void StepWriter::add_copies(std::vector<Copy> copies) {
  constexpr std::ptrdiff_t kMostAtOnce = 16;
  while (!copies.empty()) {
    const Size count = count_of(graph_, copies[0].value);
    const auto others =
        std::ranges::stable_partition(copies, [&](const Copy& copy) { return count_of(graph_, copy.value) == count; });
    const std::span now(copies.begin(), std::min(others.begin() - copies.begin(), kMostAtOnce));
    const auto stores = [&](Builder& builder, Expr at) {
      std::vector<Store> all;
      for (const auto& [value, to] : now) all.push_back(builder.store(to, at, builder.element(value, at)));
      return all;
    };
    if (count != 0) add_launch(schedule(task({.count = count}, count, stores)));
    copies.erase(copies.begin(), copies.begin() + std::ssize(now));
  }
}

void StepWriter::add_launch(const Scheduled& scheduled) {
  const Kernel& kernel = scheduled.kernel;
  FormulaTable& formulas = planning_.formulas;
  const std::string operators = describe(scheduled.computed);
  // HIP counts the threads of a launch in 32 bits.
  if (less(UINT32_MAX / kernel.threads, kernel.blocks))
    throw Error("the result of {} is too large for one launch", operators);
  require_limits(kernel, operators);
  const Traffic traffic = traffic_of(kernel, buffers_, planning_.typical);
  const std::optional<EarlyStart> early = early_start(planning_, kernel, traffic);
  const SizeTable sizes{[&] { return buffers_.sizes(); }, [&](Size size) { return formulas.number(size); },
                        [&](Size size) { return formulas.add({Formula::Kind::reciprocal, formulas.number(size)}); }};
  const PrintedKernel printed = print(kernel, early, sizes);
  const auto [known, added] = kernels_.try_emplace(fmt::format("{}{}", kernel.threads, printed.text));
  if (added) {
    known->second = fmt::format("{}_{}", scheduled.kind, kernels_.size() - 1);
    planning_.plan.kernels.push_back({known->second, fmt::format("// {0}\nKERNEL({1}) {2}{3}ENTRY({2})\n\n", operators,
                                                                 kernel.threads, known->second, printed.text)});
  }
  const bool is_cuda = planning_.architecture.platform == Platform::cuda;
  Step step{Step::Launch{known->second, formulas.number(kernel.blocks), static_cast<std::uint32_t>(kernel.threads),
                         is_cuda ? static_cast<std::uint32_t>(kernel.shared_bytes) : 0, early.has_value()}};
  for (const BufferId buffer : printed.arguments) step.arguments.push_back(placeholder(buffer));
  step.operators = operators;
  Size total;
  for (const Size bytes : traffic | std::views::values) total = total + bytes;
  step.bytes = formulas.number(total);
  planning_.plan.program.steps.push_back(std::move(step));
}

void StepWriter::require_limits(const Kernel& kernel, const std::string& operators) {
  for (const auto& [size, most, reason] : kernel.table->limits())
    planning_.stages.require_at_most(size, most, fmt::format("{}: {}", operators, reason));
  if (planning_.trusts_bounds) return;
  SizeSet magnitudes;
  for (const Expr value : kernel.expressions()) {
    if (value->type == ElementType::i32 && !(value->range.high.is_fixed() && value->range.low.is_fixed()))
      magnitudes.insert(magnitude(value));
  }
  const std::string subject =
      fmt::format("an index of {} has 32 bits, since not every dimension was given a range", operators);
  for (const Size size : magnitudes) {
    const auto covers = [&](Size other) { return other != size && at_most(size, other) && !at_most(other, size); };
    if (std::ranges::none_of(magnitudes, covers)) planning_.stages.require_at_most(size, INT32_MAX, subject);
  }
}

/// Only the names of operators that have definitions, so that no text from a model reaches the source.
std::string StepWriter::describe(const std::set<OperandId>& values) const {
  std::vector<std::string_view> names;
  for (const OperandId value : values) {
    const std::string_view name = graph_.kind_of(graph_.producer(value)).name();
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return names.empty() ? "copy" : fmt::to_string(fmt::join(names, " "));
}

void StepWriter::add_gemm(const Group& group) {
  const Operation operation(graph_, group.subject());
  const Product product = operation.definition().product(operation);
  const ElementType type = operation.element();
  const Operand left = operand(group, product, product.left, product.rows, true);
  Operand right = operand(group, product, product.right, product.columns, false);
  right.matrix.column_major = !right.matrix.column_major;
  if (outputs_.contains(group.subject())) {
    allocate(group.subject());
  } else {
    buffers_.place(group.subject(), padded(type, group.count, product.columns));
  }
  const BufferLayout& result = buffers_.placement(group.subject());
  const Size pitch = result.pitch == result.width ? product.columns : result.pitch;
  const Size read = product.depth * ((left.matrix.batch_stride != 0 ? product.batch : 1) * product.rows +
                                     (right.matrix.batch_stride != 0 ? product.batch : 1) * product.columns);
  const auto number = [&](Size size) { return planning_.formulas.number(size); };
  const auto matrix = [&](const BasicMatrix<Size>& each) {
    return BasicMatrix<Number>{number(each.start), number(each.pitch), number(each.batch_stride), each.column_major};
  };
  planning_.plan.program.steps.push_back(
      {Step::Gemm{type, number(product.batch), number(product.rows), number(product.columns), number(product.depth),
                  product.scale, matrix(left.matrix), matrix(right.matrix),
                  matrix({.pitch = pitch, .batch_stride = pitch * product.rows})},
       {placeholder(left.buffer), placeholder(right.buffer), placeholder(result.buffer)},
       describe({group.subject()}),
       number((read + group.count) * size_of(type))});
}

/// Where it lies, if that is a strided matrix. Otherwise a kernel first makes it one.
StepWriter::Operand StepWriter::operand(const Group& group, const Product& product, const Product::Operand& element,
                                        Size sides, bool usually_along_depth) {
  Builder probe = task(group, group.count, {}).builder();
  const Expr batch = probe.table().variable("batch", product.batch);
  const Expr side = probe.table().variable("side", sides);
  const Expr depth = probe.table().variable("depth", product.depth);
  const Expr value = element(probe.site(group.subject()), batch, side, depth);
  if (const auto found = strided_matrix(value, batch, side, depth)) return {value->operands[0]->buffer(), *found};

  const bool along_depth = runs_along_depth(value, side, depth, usually_along_depth);
  const Shape shape{value->depends_on(batch) ? product.batch : 1, along_depth ? sides : product.depth,
                    along_depth ? product.depth : sides};
  const BufferLayout packed = padded(value->type, count_of(shape), shape[2]);
  const auto stores = [&](Builder& builder, Expr at) {
    const std::vector<Expr> to = coordinates(at, shape);
    const Site site = builder.site(group.subject());
    return std::vector{
        builder.store(packed, at, element(site, to[0], to[along_depth ? 1 : 2], to[along_depth ? 2 : 1]))};
  };
  add_launch(schedule(task(group, count_of(shape), stores)));
  return {packed.buffer, {0, packed.pitch, shape[0] != 1 ? packed.pitch * shape[1] : 0, !along_depth}};
}

}  // namespace regraft::rocm
