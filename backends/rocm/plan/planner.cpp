#include "backends/rocm/plan/planner.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>
#include <stdexcept>
#include <unordered_map>

#include "backends/rocm/plan/orders.hpp"
#include "backends/rocm/plan/parts.hpp"
#include "backends/rocm/plan/schedules.hpp"
#include "backends/rocm/runtime/compiler.hpp"
#include "ir/error.hpp"

namespace regraft::rocm {
namespace {

using ir::OperandId;

/// The matrix instructions behind a BLAS want each row to start on this many bytes.
constexpr std::int64_t kRowAlignment = 16;

std::int64_t size_of(ElementType type) { return info(type).bits / 8; }

using Traffic = std::map<BufferId, std::uint64_t>;

/// The bytes that a kernel must move: each buffer once, or less of it if the kernel's loops cannot cover it.
Traffic traffic_of(const Kernel& kernel, const Buffers& buffers) {
  std::map<Expr, double> touched;
  const auto touch = [&](Expr address, Expr offset, std::int64_t lanes) {
    auto bytes = static_cast<double>(lanes * size_of(address->type));
    for (const Expr variable : offset->variables) bytes *= static_cast<double>(variable->extent());
    touched[address] += bytes;
  };
  for (const Expr value : kernel.expressions()) {
    if (value->form == Form::load) touch(value->operands[0], value->operands[1], 1);
    if (value->form == Form::pack) touch(value->operands[0], value->operands[1], value->numbers[0]);
  }
  for (const Store& store : kernel.all_stores()) touch(store.address, store.offset, 1);
  Traffic traffic;
  for (const auto& [address, bytes] : touched) {
    const auto whole = static_cast<double>(buffers.bytes(address->buffer()));
    traffic[address->buffer()] = static_cast<std::uint64_t>(std::min(bytes, whole));
  }
  return traffic;
}

/// An operand of a product as a BLAS reads it: `sides` rows of `depth` elements, or the transpose of that.
struct Operand {
  BufferId buffer = BufferId::none;
  Matrix matrix;
};

class Planner {
 public:
  Planner(ir::Graph& graph, const Architecture& architecture)
      : graph_(graph), architecture_(architecture), buffers_(graph) {}

  Plan run(const std::vector<Group>& groups, const std::map<std::string, ir::Tensor>& fixed) {
    orders_ = choose_orders(graph_, groups);
    for (std::size_t at = 0; at < orders_.size(); ++at)
      buffers_.place(static_cast<OperandId>(at), Placement{.order = orders_[at]});
    const ir::Region& main = graph_[ir::RegionId::root];
    for (const OperandId input : main.inputs) bind_input(input, fixed);
    const auto outputs = graph_.outputs(ir::RegionId::root);
    outputs_.insert(outputs.begin(), outputs.end());
    for (const Group& group : groups) add_group(group);
    for (std::size_t at = 0; at < outputs.size(); ++at) {
      if (buffers_.placement(outputs[at]).buffer == BufferId::none) allocate(outputs[at]);  // It is empty.
      program_.outputs.push_back(binding(main.output_names[at], outputs[at]));
    }
    buffers_.lay_out(program_);
    program_.architecture = architecture_.name;
    program_.source = complete_source(program_.source);
    return {std::move(program_), std::move(charges_)};
  }

 private:
  void allocate(OperandId value) {
    const BufferId buffer = buffers_.add(ir::byte_count(graph_.type(value).element, count_of(graph_, value)));
    buffers_.place(value, Placement{.buffer = buffer, .order = orders_[index(value)]});
  }

  Binding binding(std::string_view name, OperandId value) {
    if (buffers_.placement(value).order.moves_anything())
      throw std::logic_error("an input or an output is not row-major");
    return {std::string(name), graph_.type(value).element, shape_of(graph_, value),
            static_cast<Address>(buffers_.placement(value).buffer)};
  }

  void bind_input(OperandId input, const std::map<std::string, ir::Tensor>& fixed) {
    const auto found = fixed.find(std::string(graph_.name(input)));
    const ir::Tensor* contents = found != fixed.end() ? &found->second : graph_.default_of(input);
    if (contents != nullptr && contents->shape() == shape_of(graph_, input)) {
      buffers_.place(input, Placement{buffers_.initialised(*contents)});
    } else {
      contents = nullptr;
      allocate(input);
    }
    Binding& added = program_.inputs.emplace_back(binding(graph_.name(input), input));
    added.has_default = contents != nullptr;
    added.is_fixed = found != fixed.end();
  }

  /// Rows of `width` elements, spaced out as a BLAS likes them.
  Placement padded(ElementType type, std::int64_t count, std::int64_t width) {
    const std::int64_t unit = kRowAlignment / size_of(type);
    const std::int64_t pitch = width < unit ? width : (width + unit - 1) / unit * unit;
    return {buffers_.add(ir::byte_count(type, count / width * pitch)), width, pitch};
  }

  void add_group(const Group& group) {
    const std::size_t first = program_.steps.size();
    group.schedule == Schedule::library ? add_gemm(group) : add_kernel(group);
    for (const Problem& problem : group.problems) ++charges_[problem].count;
    if (group.schedule == Schedule::tiled || group.schedule == Schedule::attention) {
      charges_[group.problems[0]].kernels.insert(std::get<Launch>(program_.steps.back().work).kernel);
    }
    for (std::size_t step = first; step < program_.steps.size(); ++step) {
      for (const Problem& problem : group.problems) charges_[problem].steps.insert(step);
      for (const Problem& problem : group.finishes) charges_[problem].steps.insert(step);
    }
  }

  void add_kernel(const Group& group) {
    const OperandId stored = group.results.empty() ? group.subject() : group.results[0];
    const Swap order = orders_[index(stored)];
    if (group.results.empty()) {
      buffers_.place(stored, allocate_parts(buffers_, Operation(graph_, stored), group.method.splits, order));
    }
    for (const OperandId result : group.results) allocate(result);
    const auto stores = [&](Builder& builder, Expr at) {
      std::vector<Store> all;
      all.reserve(group.results.size());
      for (const OperandId result : group.results) {
        all.push_back(builder.store(buffers_.placement(result), at, builder.element(result, at)));
      }
      return all;
    };
    add_launch(schedule({architecture_, graph_, buffers_, group, group.count, stores, order}));
  }

  void add_launch(const Scheduled& scheduled) {
    const Kernel& kernel = scheduled.kernel;
    const std::string operators = describe(scheduled.computed);
    // HIP counts the threads of a launch in 32 bits.
    if (kernel.blocks > UINT32_MAX / kernel.threads)
      throw Error("the result of {} is too large for one launch", operators);
    const Traffic traffic = traffic_of(kernel, buffers_);
    const std::optional<EarlyStart> early = early_start(kernel, traffic);
    const PrintedKernel printed = print(kernel, early);
    const auto [known, added] = kernels_.try_emplace(fmt::format("{}{}", kernel.threads, printed.text));
    if (added) {
      known->second = fmt::format("{}_{}", scheduled.kind, kernels_.size() - 1);
      program_.source += fmt::format("// {0}\nKERNEL({1}) {2}{3}ENTRY({2})\n\n", operators, kernel.threads,
                                     known->second, printed.text);
    }
    Step& step = program_.steps.emplace_back(
        Launch{known->second, static_cast<std::uint32_t>(kernel.blocks), static_cast<std::uint32_t>(kernel.threads),
               architecture_.platform == Platform::cuda ? static_cast<std::uint32_t>(kernel.shared_bytes) : 0,
               early.has_value()});
    for (const BufferId buffer : printed.arguments) step.arguments.push_back(static_cast<Address>(buffer));
    step.operators = operators;
    for (const std::uint64_t bytes : traffic | std::views::values) step.bytes += bytes;
  }

  /// A kernel whose blocks all start at once spends its wait on fetching the weights that it reads whole.
  [[nodiscard]] std::optional<EarlyStart> early_start(const Kernel& kernel, const Traffic& traffic) const {
    constexpr std::uint64_t kMostPrefetched = 8 << 20;
    const Hardware& hardware = architecture_.hardware;
    if (!hardware.overlaps_kernels) return std::nullopt;
    const bool is_short = kernel.blocks * kernel.threads <= std::int64_t{1024} * hardware.units;
    EarlyStart weights;
    for (const auto& [buffer, bytes] : traffic) {
      if (!buffers_.is_weight(buffer)) continue;
      weights[buffer] = is_short && bytes == buffers_.bytes(buffer) && bytes <= kMostPrefetched ? bytes : 0;
    }
    return weights;
  }

  /// Only the names of operators that have definitions, so that no text from a model reaches the source.
  [[nodiscard]] std::string describe(const std::set<OperandId>& values) const {
    std::vector<std::string_view> names;
    for (const OperandId value : values) {
      const std::string_view name = graph_.kind_of(graph_.producer(value)).name();
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
    return names.empty() ? "copy" : fmt::to_string(fmt::join(names, " "));
  }

  void add_gemm(const Group& group) {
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
    const Placement& result = buffers_.placement(group.subject());
    const std::int64_t pitch = std::max(result.pitch, product.columns);
    const std::int64_t read = product.depth * ((left.matrix.batch_stride != 0 ? product.batch : 1) * product.rows +
                                               (right.matrix.batch_stride != 0 ? product.batch : 1) * product.columns);
    program_.steps.push_back(
        {Gemm{type,
              product.batch,
              product.rows,
              product.columns,
              product.depth,
              product.scale,
              left.matrix,
              right.matrix,
              {.pitch = pitch, .batch_stride = pitch * product.rows}},
         {static_cast<Address>(left.buffer), static_cast<Address>(right.buffer), static_cast<Address>(result.buffer)},
         describe({group.subject()}),
         ir::byte_count(type, read + group.count)});
  }

  /// Where it lies, if that is a strided matrix. Otherwise a kernel first makes it one.
  Operand operand(const Group& group, const Product& product, const Product::Operand& element, std::int64_t sides,
                  bool usually_along_depth) {
    Builder probe(graph_, buffers_, group);
    const Expr batch = probe.table().variable("batch", product.batch);
    const Expr side = probe.table().variable("side", sides);
    const Expr depth = probe.table().variable("depth", product.depth);
    const Expr value = element(probe.site(group.subject()), batch, side, depth);
    if (const std::optional<Operand> found = in_place(value, batch, side, depth)) return *found;

    const bool along_depth = runs_along_depth(value, side, depth, usually_along_depth);
    const Extents shape{value->depends_on(batch) ? product.batch : 1, along_depth ? sides : product.depth,
                        along_depth ? product.depth : sides};
    const Placement packed = padded(value->type, ir::element_count(shape), shape[2]);
    const auto stores = [&](Builder& builder, Expr at) {
      const std::vector<Expr> to = coordinates(at, shape);
      const Site site = builder.site(group.subject());
      return std::vector{
          builder.store(packed, at, element(site, to[0], to[along_depth ? 1 : 2], to[along_depth ? 2 : 1]))};
    };
    add_launch(schedule({architecture_, graph_, buffers_, group, ir::element_count(shape), stores}));
    return {packed.buffer, {0, packed.pitch, shape[0] > 1 ? packed.pitch * shape[1] : 0, !along_depth}};
  }

  static std::optional<Operand> in_place(Expr value, Expr batch, Expr side, Expr depth) {
    if (value->form != Form::load) return std::nullopt;
    const Linear offset(value->operands[1]);
    const auto is_stride = [&](const auto& term) {
      return term.second > 0 && (term.first == batch || term.first == side || term.first == depth);
    };
    const bool column_major = offset.coefficient(depth) != 1;
    const Expr inner = column_major ? side : depth;
    const Expr outer = column_major ? depth : side;
    const std::int64_t pitch = outer->is_constant() ? inner->extent() : offset.coefficient(outer);
    const bool is_adjacent = inner->is_constant() || offset.coefficient(inner) == 1;
    if (!std::ranges::all_of(offset.terms, is_stride) || !is_adjacent || pitch < inner->extent() || pitch > INT32_MAX) {
      return std::nullopt;
    }
    return Operand{value->operands[0]->buffer(), {offset.constant, pitch, offset.coefficient(batch), column_major}};
  }

  ir::Graph& graph_;
  const Architecture& architecture_;
  Buffers buffers_;
  std::vector<Swap> orders_;
  std::map<Problem, Plan::Charge> charges_;
  Program program_;
  std::set<OperandId> outputs_;
  std::unordered_map<std::string, std::string> kernels_;  ///< Their names, by their text.
};

}  // namespace

Plan plan(ir::Graph& graph, const std::map<std::string, ir::Tensor>& fixed, Choices& choices) {
  return Planner(graph, choices.architecture).run(form_groups(graph, choices), fixed);
}

}  // namespace regraft::rocm
