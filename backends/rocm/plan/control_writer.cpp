#include "backends/rocm/plan/control_writer.hpp"

#include <fmt/format.h>

#include <ranges>

#include "backends/rocm/plan/control.hpp"
#include <regraft/support/error.hpp>

namespace regraft::rocm {

using ir::OperandId;
using ir::OperatorId;

namespace {

/// A Loop's inputs, and its body's, start with the trip count and the condition.
constexpr std::size_t kFirstCarried = 2;

}  // namespace

void ControlWriter::add(const Group& mark) {
  const OperatorId id = mark.control;
  const bool is_loop = control_of(graph_, id) == Control::loop;
  switch (mark.mark) {
    case Mark::measure: return measure(id);
    case Mark::enter: return is_loop ? enter_loop(id) : enter_branch(id);
    case Mark::turn: return end_branch(id, regions_of(graph_, id)[0], false);
    case Mark::leave: is_loop ? leave_loop(id) : end_branch(id, regions_of(graph_, id)[1], true); return leave(id);
  }
}

Size ControlWriter::fresh_variable(std::string_view name, OperandId owner, ir::Bounds bounds) {
  return {graph_.shapes().symbol(name, bounds, index(owner) + 1), graph_.shapes()};
}

Size ControlWriter::value_of(OperandId scalar) {
  const ir::Type& type = graph_.type(scalar);
  if (count_of(graph_, scalar) != 1)
    throw Error("`{}` controls an If or a Loop, so it must have one element", graph_.name(scalar));
  if (const std::optional<Size> number = buffers_.number(scalar)) return *number;
  if (type.contents != ir::ShapeId::none) return {graph_.shapes().dims(type.contents)[0], graph_.shapes()};
  const Size variable = fresh_variable("value", scalar, {});
  stages_.read(variable, placeholder(buffers_.placement(scalar).buffer), type.element, 0);
  stages_.start_stage();
  return variable;
}

void ControlWriter::measure(OperatorId id) {
  const SizeSet before = stages_.known();
  const OperandId value = graph_.input(id, 0);
  const ir::Type& type = graph_.type(graph_.output(id));
  Shape variables;
  for (const ir::Dim dim : graph_.shapes().dims(type.contents)) variables.emplace_back(dim, graph_.shapes());
  if (buffers_.number(value)) {
    stages_.start_stage();
    stages_.assign(variables[0], *buffers_.number(value));
  } else {
    const BufferLayout read = planning_.buffer_for(value);
    steps_.add_copies({{value, read}});
    for (std::uint32_t at = 0; at < variables.size(); ++at)
      stages_.read(variables[at], placeholder(read.buffer), type.element, at);
    stages_.start_stage();
  }
  const std::string subject =
      fmt::format("`{}` decides a shape while the model runs, and is out of range", graph_.name(value));
  for (const Size variable : variables) {
    // Its bounds are what is to be checked, so another variable stands for it.
    const Size actual = fresh_variable(graph_.shapes().symbol_name(variable.dim()), graph_.output(id), {});
    planning_.formulas.define(actual, planning_.formulas.number(variable));
    stages_.require_at_most(variable.bounds().low, actual, subject);
    stages_.require_at_most(actual, variable.bounds().high, subject);
  }
  stages_.check_region(graph_[id].region, before);
}

BufferId ControlWriter::buffer_like(OperandId value) {
  return count_of(graph_, value).is_fixed() ? planning_.buffer_for(value).buffer : buffers_.add_growing();
}

void ControlWriter::place(OperandId value, BufferId buffer) {
  buffers_.place(value, BufferLayout{buffers_.alias(buffer, graph_.type(value).element, count_of(graph_, value))});
}

std::vector<StepWriter::Copy> ControlWriter::copies_of(std::span<const Move> moves) {
  std::vector<StepWriter::Copy> copies;
  for (const auto& [from, to, buffer] : moves) {
    if (from != to)
      copies.push_back({from, {buffers_.alias(buffer, graph_.type(from).element, count_of(graph_, from))}});
  }
  return copies;
}

void ControlWriter::assign_sizes(std::span<const Size> from, OperandId to) {
  const Shape shape = shape_of(graph_, to);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis].dim() == graph_.shapes().unknown(to, axis)) stages_.assign(shape[axis], from[axis]);
  }
}

void ControlWriter::enter_branch(OperatorId id) {
  Open open{stages_.known(), stages_.jump_unless(value_of(graph_.input(id, 0)))};
  for (const OperandId result : graph_.outputs(id)) open.buffers.push_back(buffer_like(result));
  open_.push_back(std::move(open));
  stages_.check_region(regions_of(graph_, id)[0]);
}

void ControlWriter::end_branch(OperatorId id, ir::RegionId region, bool is_last) {
  Open& open = open_.back();
  std::vector<Move> moves;
  for (std::uint32_t at = 0; at < open.buffers.size(); ++at)
    moves.push_back({graph_.outputs(region)[at], graph_.output(id, at), open.buffers[at]});
  steps_.add_copies(copies_of(moves));
  stages_.start_stage();
  for (const Move& move : moves) assign_sizes(shape_of(graph_, move.from), move.to);
  const std::size_t next = stages_.jump_unless(is_last ? 1 : 0);
  stages_.land(std::exchange(open.jump, next), next + 1);
  if (is_last) return;
  stages_.set_known(open.known);
  stages_.check_region(regions_of(graph_, id)[1]);
}

void ControlWriter::enter_loop(OperatorId id) {
  const ir::RegionId body = regions_of(graph_, id)[0];
  const std::vector<OperandId> inputs = graph_[body].inputs;
  Open open{stages_.known()};
  const Size limit = graph_.input(id, 0) != OperandId::none ? value_of(graph_.input(id, 0)) : INT64_MAX;
  const Size starts = graph_.input(id, 1) != OperandId::none ? value_of(graph_.input(id, 1)) : 1;
  std::vector<Move> moves;
  for (std::size_t at = kFirstCarried; at < inputs.size(); ++at) {
    moves.push_back({graph_.input(id, at), inputs[at], open.buffers.emplace_back(buffer_like(inputs[at]))});
    place(inputs[at], open.buffers.back());
  }
  while (open.buffers.size() < graph_[id].output_count) open.buffers.push_back(buffers_.add_growing());
  steps_.add_copies(copies_of(moves));

  const Size iteration = fresh_variable("iteration", inputs[0], {0, INT32_MAX});
  const Size goes_on = fresh_variable("condition", inputs[1], {});
  buffers_.place(inputs[0], iteration);
  buffers_.place(inputs[1], Size(1));
  stages_.start_stage();
  stages_.assign(iteration, 0);
  stages_.assign(goes_on, starts);
  for (const Move& move : moves) assign_sizes(shape_of(graph_, move.from), move.to);
  SizeSet known = stages_.known();
  // A stack's sizes may be read in the body, and must not be left over from another run if that never starts.
  for (const OperandId part : graph_.outputs(body).subspan(inputs.size() - 1)) {
    for (const Size variable : variables_in(count_of(graph_, part))) {
      if (!stages_.known().contains(variable)) stages_.assign(variable, 0);
    }
  }
  stages_.set_known(std::move(known));
  open.test = stages_.start_stage();
  open.jump = stages_.jump_unless(minimum(limit - iteration, goes_on));
  open.first_step = planning_.plan.program.steps.size();
  open_.push_back(std::move(open));
  stages_.check_region(body);
}

void ControlWriter::require_steady_shape(OperatorId loop, OperandId part, BySize<Size>& earlier_sizes) {
  const OperandId counter = graph_[regions_of(graph_, loop)[0]].inputs[0];
  const Size is_later = minimum(buffers_.number(counter).value(), 1);
  const std::string subject = graph_.describe(loop) + " stacks values of different sizes";
  for (const Size size : shape_of(graph_, part)) {
    if (std::ranges::includes(open_.back().known, variables_in(size), Size::Order{})) continue;
    const Size earlier = fresh_variable(fmt::format("earlier {}", earlier_sizes.size()), counter, {});
    const Size before = earlier_sizes.try_emplace(size, earlier).first->second * is_later;
    stages_.require_at_most(size * is_later, before, subject);
    stages_.require_at_most(before, size * is_later, subject);
  }
}

void ControlWriter::leave_loop(OperatorId id) {
  const Open& open = open_.back();
  const ir::RegionId body = regions_of(graph_, id)[0];
  const std::vector<OperandId> inputs = graph_[body].inputs;
  const std::span<const OperandId> outputs = graph_.outputs(body).subspan(1);
  const std::size_t carried = inputs.size() - kFirstCarried;
  const Size iteration = buffers_.number(inputs[0]).value();
  const Size goes_on = value_of(graph_.outputs(body)[0]);

  // What the body passes on as it got it is saved first, since the copies overwrite it.
  std::vector<StepWriter::Copy> saved;
  std::vector<Move> moves;
  for (std::size_t at = 0; at < outputs.size(); ++at) {
    if (at < carried) moves.push_back({outputs[at], inputs[kFirstCarried + at], open.buffers[at]});
    const bool is_carried = std::ranges::count(inputs | std::views::drop(kFirstCarried), outputs[at]) > 0;
    if (is_carried && (at >= carried || moves.back().to != outputs[at]) &&
        std::ranges::count(saved, outputs[at], &StepWriter::Copy::value) == 0)
      saved.push_back({outputs[at], planning_.buffer_for(outputs[at])});
  }
  steps_.add_copies(saved);
  for (const auto& [value, to] : saved) buffers_.place(value, to);
  std::vector<StepWriter::Copy> copies = copies_of(moves);
  BySize<Size> earlier_sizes;
  for (std::size_t at = carried; at < outputs.size(); ++at) {
    const Size count = count_of(graph_, outputs[at]);
    require_steady_shape(id, outputs[at], earlier_sizes);
    const BufferId stack = buffers_.alias(open.buffers[at], graph_.type(outputs[at]).element, (iteration + 1) * count);
    copies.push_back({outputs[at], {.buffer = stack, .start = iteration * count}});
  }
  steps_.add_copies(copies);

  stages_.start_stage();
  stages_.assign(iteration, iteration + 1);
  for (const auto& [size, earlier] : earlier_sizes) stages_.assign(earlier, size);
  stages_.assign(fresh_variable("condition", inputs[1], {}), goes_on);
  if (const Size run = run_number(graph_.shapes()); planning_.formulas.has(run)) stages_.assign(run, run + 1);
  for (const Move& move : moves) assign_sizes(shape_of(graph_, move.from), move.to);
  stages_.land(stages_.jump_unless(0), open.test);
  stages_.land(open.jump, stages_.start_stage());
  const std::size_t end = planning_.plan.program.steps.size();
  buffers_.repeat(open.first_step, end);
  for (const BufferId buffer : open.buffers) buffers_.keep(buffer, open.first_step, end);
  for (std::uint32_t at = 0; at < outputs.size(); ++at) {
    Shape shape = shape_of(graph_, at < carried ? inputs[kFirstCarried + at] : outputs[at]);
    if (at >= carried) shape.insert(shape.begin(), iteration);
    assign_sizes(shape, graph_.output(id, at));
  }
}

void ControlWriter::leave(OperatorId id) {
  const Open open = std::move(open_.back());
  open_.pop_back();
  SizeSet known = open.known;
  for (std::uint32_t at = 0; at < open.buffers.size(); ++at) {
    place(graph_.output(id, at), open.buffers[at]);
    for (const Size size : shape_of(graph_, graph_.output(id, at))) known.merge(variables_in(size));
  }
  stages_.set_known(std::move(known));
  stages_.check_region(graph_[id].region, open.known);
}

}  // namespace regraft::rocm
