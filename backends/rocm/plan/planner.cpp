#include "backends/rocm/plan/planner.hpp"

#include <ranges>

#include "backends/rocm/plan/control_writer.hpp"
#include "backends/rocm/plan/orders.hpp"
#include "backends/rocm/runtime/compiler.hpp"
#include <regraft/support/error.hpp>

namespace regraft::rocm {
namespace {

using ir::OperandId;

/// The least room in a cache. It doubles from there.
constexpr std::int64_t kLeastCapacity = 256;

class Planner {
 public:
  Planner(ir::Graph& graph, const Interface& interface, MethodChoices& choices)
      : graph_(graph), interface_(interface), choices_(choices), planning_{graph, choices.architecture, interface} {}

  Plan run(std::span<const Regime> regimes) {
    program_.architecture = choices_.architecture.name;
    bind_variables();
    for (const OperandId input : graph_[ir::RegionId::root].inputs) bind_input(input);
    bind_outputs();
    const SizeSet given = stages_.known();
    stages_.check_region(ir::RegionId::root);
    std::vector<std::size_t> exits;
    for (const Regime& regime : regimes) {
      const bool is_last = &regime == &regimes.back();
      const std::size_t skip = is_last ? 0 : stages_.jump_unless(regime.room);
      stages_.set_known(given);
      add_steps(regime);
      if (is_last) break;
      exits.push_back(stages_.jump_unless(0));
      stages_.land(skip, exits.back() + 1);
    }
    for (const std::size_t exit : exits) stages_.land(exit, program_.stages.size());
    stages_.finish();
    if (const Size run = run_number(graph_.shapes()); formulas_.has(run)) program_.runs = formulas_.number(run);
    buffers_.lay_out(program_, formulas_, planning_.typical);
    return std::move(planning_.plan);
  }

 private:
  void bind_variables() {
    SizeSet given{run_number(graph_.shapes())};
    for (const auto& [name, symbol, is_leading] : interface_.variables) {
      program_.dimensions.push_back({name, formulas_.number(symbol), symbol.bounds().low, symbol.bounds().high});
      given.insert(symbol);
    }
    stages_.set_known(std::move(given));
  }

  Binding binding(std::string_view name, OperandId value, const BufferLayout& placement) {
    return {std::string(name), graph_.type(value).element, formulas_.numbers(shape_of(graph_, value)),
            placeholder(placement.buffer)};
  }

  void bind_input(OperandId input) {
    const auto found = interface_.fixed.find(std::string(graph_.name(input)));
    const ir::Tensor* contents = found != interface_.fixed.end() ? &found->second : graph_.default_of(input);
    const bool has_default =
        contents != nullptr && contents->shape() == graph_.shapes().extents(graph_.type(input).shape);
    given_[input] = has_default ? BufferLayout{buffers_.initialised(*contents)} : planning_.buffer_for(input);
    Binding& added = program_.inputs.emplace_back(binding(graph_.name(input), input, given_[input]));
    added.has_default = has_default;
    added.is_fixed = found != interface_.fixed.end();
  }

  void bind_outputs() {
    const std::span<const OperandId> outputs = graph_.outputs(ir::RegionId::root);
    for (std::size_t at = 0; at < outputs.size(); ++at) {
      const std::string& name = graph_[ir::RegionId::root].output_names[at];
      const auto link = std::ranges::find(interface_.states, at, &Interface::Link::output);
      if (link != interface_.states.end()) {
        bind_state(name, outputs[at], link->input);
      } else {
        if (const ir::Tensor* constant = graph_.constant(outputs[at]))
          given_[outputs[at]] = {buffers_.weight(*constant)};
        const bool is_given = given_.contains(outputs[at]);
        program_.outputs.push_back(
            binding(name, outputs[at], is_given ? given_[outputs[at]] : destination(outputs[at])));
      }
    }
  }

  const BufferLayout& destination(OperandId output) {
    if (!destinations_.contains(output))
      steps_.direct(output, destinations_[output] = planning_.buffer_for(output), false);
    return destinations_[output];
  }

  void bind_state(const std::string& name, OperandId output, std::size_t position) {
    const OperandId input = graph_[ir::RegionId::root].inputs[position];
    const ir::Type& from = graph_.type(output);
    const ir::Type& to = graph_.type(input);
    const std::optional<std::size_t> axis = appended_axis(output, input);
    const auto may_fit = [](Size made, Size taken) {
      return !taken.is_fixed() || (!less(made, taken) && !less(taken, made));
    };
    if (from.element != to.element || !std::ranges::equal(shape_of(graph_, output), shape_of(graph_, input), may_fit)) {
      throw Error("the output `{}` is {}, so it cannot be bound to `{}`, which is {}", name,
                  graph_.shapes().to_string(from), graph_.name(input), graph_.shapes().to_string(to));
    }
    if (!axis) return program_.states.push_back({position, binding(name, output, destination(output))});

    const Shape shape = shape_of(graph_, output);
    const Size inner = count_of(std::span(shape).subspan(*axis + 1));
    const Size capacity = capacity_for(shape[*axis]);
    const Size held = shape_of(graph_, input)[*axis] * inner;
    const Size pitch = capacity * inner;
    const BufferId buffer = buffers_.add(to.element, count_of(std::span(shape).first(*axis)) * pitch);
    given_[input] = {buffer, held, pitch};
    given_[output] = {buffer, shape[*axis] * inner, pitch};
    steps_.direct(output, {buffer, (shape[*axis] * inner) - held, pitch, {}, held}, true);
    appends_.insert(output);
    program_.inputs[position].address = placeholder(buffer);
    program_.states.push_back({position, binding(name, output, given_[output]), axis, formulas_.number(capacity)});
  }

  /// If the output is the input with something after it, and no other output shares either.
  std::optional<std::size_t> appended_axis(OperandId output, OperandId input) {
    const ir::OperatorId id = graph_.producer(output);
    const std::span<const OperandId> outputs = graph_.outputs(ir::RegionId::root);
    if (find_definition(graph_.kind_of(id)) != &definitions().at("Concat") || graph_.inputs(id).size() != 2 ||
        graph_.input(id, 0) != input || std::ranges::count(outputs, output) > 1 ||
        std::ranges::count(outputs, input) > 0) {
      return std::nullopt;
    }
    const Operation concat(graph_, output);
    const std::size_t axis = concat.axis(concat.shape().size());
    const bool is_early = std::ranges::includes(stages_.known(), variables_in(count_of(concat.shape())), Size::Order{});
    return is_early && !concat.shape(0)[axis].is_fixed() ? std::optional(axis) : std::nullopt;
  }

  /// States of one length share a symbol, so that their kernels have one text.
  Size capacity_for(Size length) {
    const auto [found, added] = capacities_.try_emplace(length);
    if (added) {
      found->second = {
          graph_.shapes().symbol("capacity", {kLeastCapacity, std::max(kLeastCapacity, 2 * length.bounds().high)},
                                 capacities_.size()),
          graph_.shapes()};
      formulas_.define(found->second,
                       formulas_.add({Formula::Kind::capacity, formulas_.number(length), kLeastCapacity}));
    }
    return found->second;
  }

  void add_steps(const Regime& regime) {
    planning_.typical = regime.typical;
    const std::vector<Group> groups = form_groups(graph_, choices_, regime.typical, appends_);
    const std::vector<Swap> orders = choose_orders(graph_, groups);
    buffers_.forget_values();
    for (std::size_t at = 0; at < orders.size(); ++at)
      buffers_.place(static_cast<OperandId>(at), BufferLayout{.order = orders[at]});
    for (const auto& [value, placement] : given_) buffers_.place(value, placement);
    for (const Group& group : groups)
      group.schedule == Schedule::control ? control_.add(group) : steps_.add_group(group);

    // These are sizes, the results of subgraphs, and states that no operator computes.
    std::vector<StepWriter::Copy> copies;
    for (const auto& [output, placement] : destinations_) {
      if (buffers_.placement(output).buffer != placement.buffer) copies.push_back({output, placement});
    }
    steps_.add_copies(std::move(copies));
  }

  ir::Graph& graph_;
  const Interface& interface_;
  MethodChoices& choices_;
  Planning planning_;
  Program& program_ = planning_.plan.program;
  Buffers& buffers_ = planning_.buffers;
  FormulaTable& formulas_ = planning_.formulas;
  StageWriter& stages_ = planning_.stages;
  StepWriter steps_{planning_};
  ControlWriter control_{planning_, steps_};
  std::map<OperandId, BufferLayout> given_;         ///< The inputs, and the states that grow.
  std::map<OperandId, BufferLayout> destinations_;  ///< Of the other outputs.
  std::set<OperandId> appends_;
  BySize<Size> capacities_;
};

}  // namespace

std::string Plan::source() const {
  std::string all;
  for (const Source& kernel : kernels) all += kernel.text;
  return complete_source(all);
}

Plan plan(ir::Graph& graph, const Interface& interface, std::span<const Regime> regimes, MethodChoices& choices) {
  return Planner(graph, interface, choices).run(regimes);
}

}  // namespace regraft::rocm
