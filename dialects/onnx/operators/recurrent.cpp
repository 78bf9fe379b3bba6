// RNN, GRU and LSTM.
#include <array>
#include <cmath>
#include <functional>

#include "dialects/onnx/operators/matrix.hpp"
#include "dialects/onnx/operators/operator.hpp"
#include "dialects/onnx/operators/rows.hpp"
#include "ir/scalar/operations.hpp"

namespace regraft::onnx::operators {
namespace {

void infer_recurrent(Call& call) {
  const bool batch_first = call.flag("layout");
  const Dim steps = call.dims(0, 3)[batch_first ? 1 : 0];
  const Dim batch = call.dims(0)[batch_first ? 0 : 1];
  const Dim directions = call.text("direction") == "bidirectional" ? 2 : 1;
  Dim hidden = call.is_ranked(2) ? call.dims(2, 3)[2] : call.undecided();
  if (call.spells("hidden_size")) hidden = call.unify(hidden, call.integer("hidden_size"));
  for (const std::size_t state : {5, 6})
    require(!call.has(state) || !call.is_ranked(state) || call.rank(state) == 3, "an initial state needs three axes");
  call.set_shape(batch_first ? Dims{batch, steps, directions, hidden} : Dims{steps, directions, batch, hidden});
  for (const std::size_t result : {1, 2}) {
    call.set_shape(batch_first ? Dims{batch, directions, hidden} : Dims{directions, batch, hidden}, result);
  }
}

using Activation = double (*)(double);

/// One direction of a layer.
struct Cell {
  Reals input_weights;
  Reals state_weights;
  Reals biases;  ///< Of the input for every gate, and then of the state.
  Reals peepholes;
  std::vector<Activation> activations;
  double limit;
  bool resets_last;
  std::size_t hidden;

  /// The share that the input, or the state, has in one gate.
  [[nodiscard]] std::vector<double> share(std::size_t gate, Row source, bool of_state) const {
    const Row bias = biases.subspan((of_state ? biases.size() / 2 : 0) + (gate * hidden), hidden);
    std::vector<double> sums(bias.begin(), bias.end());
    add_product((of_state ? state_weights : input_weights).data() + (gate * hidden * source.size()), source.data(),
                sums.data(), {std::ssize(sums), std::ssize(source), 1});
    return sums;
  }
  [[nodiscard]] std::vector<double> gate(std::size_t number, Row input, Row state) const {
    std::vector<double> sums = share(number, input, false);
    std::ranges::transform(sums, share(number, state, true), sums.begin(), std::plus{});
    return sums;
  }
  [[nodiscard]] double activate(std::size_t number, double value) const {
    return activations[number](scalar::clip(value, -limit, limit));
  }
};

struct Layer {
  std::int64_t gates;
  std::array<std::string_view, 3> activations;
  void (*advance)(const Cell&, Row input, std::span<double> state, std::span<double> memory);
};

void advance_plain(const Cell& cell, Row input, std::span<double> state, std::span<double> /*memory*/) {
  std::ranges::transform(cell.gate(0, input, state), state.begin(), [&](double sum) { return cell.activate(0, sum); });
}

void advance_gated(const Cell& cell, Row input, std::span<double> state, std::span<double> /*memory*/) {
  const std::vector<double> update = cell.gate(0, input, state);
  const std::vector<double> reset = cell.gate(1, input, state);
  const std::vector<double> fresh = cell.share(2, input, false);
  std::vector<double> recalled =
      cell.resets_last ? cell.share(2, state, true) : std::vector(state.begin(), state.end());
  for (std::size_t at = 0; at < state.size(); ++at) recalled[at] *= cell.activate(0, reset[at]);
  if (!cell.resets_last) recalled = cell.share(2, recalled, true);
  for (std::size_t at = 0; at < state.size(); ++at) {
    const double kept = cell.activate(0, update[at]);
    state[at] = ((1 - kept) * cell.activate(1, fresh[at] + recalled[at])) + (kept * state[at]);
  }
}

void advance_with_memory(const Cell& cell, Row input, std::span<double> state, std::span<double> memory) {
  enum Gate : std::uint8_t { kInput, kOutput, kForget, kCandidate };
  const std::array sums{cell.gate(kInput, input, state), cell.gate(kOutput, input, state),
                        cell.gate(kForget, input, state), cell.gate(kCandidate, input, state)};
  for (std::size_t at = 0; at < state.size(); ++at) {
    const auto opening = [&](Gate gate) {
      return cell.activate(0, sums[gate][at] + (cell.peepholes[(gate * cell.hidden) + at] * memory[at]));
    };
    memory[at] = (opening(kForget) * memory[at]) + (opening(kInput) * cell.activate(1, sums[kCandidate][at]));
    state[at] = opening(kOutput) * cell.activations[2](memory[at]);
  }
}

Activation activation_named(std::string_view name) {
  if (name == "Sigmoid") return scalar::sigmoid<double>;
  if (name == "Tanh") return scalar::tanh;
  if (name == "Relu") return scalar::relu<double>;
  throw Error(Error::Kind::not_implemented, "the activation `{}` is not implemented", name);
}

/// An input in double precision, or zeros if it is absent.
Tensor shaped_input(const Step& step, std::size_t position, const Extents& shape) {
  if (!step.has(position)) return broadcast(zero(ElementType::f64), shape);
  require(step.input_shape(position) == shape, "an input has the wrong shape");
  return convert(step.input(position), ElementType::f64);
}

Cell make_cell(const Step& step, const Layer& layer, std::int64_t direction, std::int64_t directions) {
  const std::int64_t hidden = step.shape().back();
  const std::int64_t rows = layer.gates * hidden;
  const auto part = [&](std::size_t position, const Extents& shape) {
    return Reals(take(shaped_input(step, position, shape), 0, std::array{direction}));
  };
  const std::vector<std::string> names =
      step.spells("activations") ? step.texts("activations") : std::vector<std::string>{};
  const std::size_t count = std::ranges::find(layer.activations, "") - layer.activations.begin();
  require(names.empty() || names.size() >= count * directions, "there are too few activations");
  std::vector<Activation> activations(count);
  for (std::size_t at = 0; at < count; ++at) {
    activations[at] = activation_named(names.empty() ? layer.activations[at] : names[(direction * count) + at]);
  }
  return {part(1, {directions, rows, step.input_shape(0)[2]}),
          part(2, {directions, rows, hidden}),
          part(3, {directions, 2 * rows}),
          part(7, {directions, 3 * hidden}),
          std::move(activations),
          step.real("clip", HUGE_VALF),
          step.flag("linear_before_reset"),
          static_cast<std::size_t>(hidden)};
}

void recur(Step& step, const Layer& layer) {
  require(!step.flag("input_forget"), Error::Kind::not_implemented, "`input_forget` is not implemented");
  require(step.input_shape(0).size() == 3, "its input must have three axes");
  const bool batch_first = step.flag("layout");
  const auto swapped = [&](const Tensor& tensor) { return batch_first ? permute(tensor, {1, 0, 2}) : tensor; };
  const Tensor input = swapped(convert(step.input(0), ElementType::f64));
  const std::int64_t steps = input.shape()[0];
  const std::int64_t batch = input.shape()[1];
  const std::int64_t width = input.shape()[2];
  const std::int64_t hidden = step.shape().back();
  const std::int64_t directions = step.shape()[batch_first ? 2 : 1];
  const Extents state_shape{directions, batch, hidden};
  const auto initial = [&](std::size_t position) {
    const Reals values(
        swapped(shaped_input(step, position, batch_first ? Extents{batch, directions, hidden} : state_shape)));
    return std::vector(values.begin(), values.end());
  };
  std::vector<double> states = initial(5);
  std::vector<double> memories = initial(6);
  std::vector<double> history(step.size());
  const Reals source(input);
  const Extents lengths = step.has(4) ? step.indices(4) : Extents(batch, steps);
  require(std::ssize(lengths) == batch &&
              std::ranges::all_of(lengths, [&](auto length) { return length > 0 && length <= steps; }),
          "a sequence is empty or too long");

  for (std::int64_t direction = 0; direction < directions; ++direction) {
    const Cell cell = make_cell(step, layer, direction, directions);
    const bool is_reversed = direction == 1 || step.text("direction") == "reverse";
    for (std::int64_t item = 0; item < batch; ++item) {
      const std::int64_t first = ((direction * batch) + item) * hidden;
      const std::span<double> state = std::span(states).subspan(first, hidden);
      for (std::int64_t done = 0; done < lengths[item]; ++done) {
        const std::int64_t time = is_reversed ? lengths[item] - 1 - done : done;
        layer.advance(cell, source.subspan(((time * batch) + item) * width, width), state,
                      std::span(memories).subspan(first, hidden));
        std::ranges::copy(state, history.begin() + (time * std::ssize(states)) + first);
      }
    }
  }
  const Tensor all = flat_tensor(std::move(history)).reshaped({steps, directions, batch, hidden});
  step.give(batch_first ? permute(all, {2, 0, 1, 3}) : all);
  step.give(swapped(flat_tensor(std::move(states)).reshaped(state_shape)), 1);
  step.give(swapped(flat_tensor(std::move(memories)).reshaped(state_shape)), 2);
}

constexpr Layer kPlain{1, {"Tanh"}, advance_plain};
constexpr Layer kGated{3, {"Sigmoid", "Tanh"}, advance_gated};
constexpr Layer kWithMemory{4, {"Sigmoid", "Tanh", "Tanh"}, advance_with_memory};

}  // namespace

std::vector<Operator> recurrent_family() {
  return {
      {"GRU", {infer_recurrent}, [](Step& step) { recur(step, kGated); }},
      {"LSTM", {infer_recurrent}, [](Step& step) { recur(step, kWithMemory); }},
      {"RNN", {infer_recurrent}, [](Step& step) { recur(step, kPlain); }},
  };
}

}  // namespace regraft::onnx::operators
