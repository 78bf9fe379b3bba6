// The operators that read or write at positions which other inputs give.
#include <array>
#include <cmath>
#include <utility>

#include "dialects/onnx/operators/contents.hpp"
#include "dialects/onnx/operators/operator.hpp"
#include "ir/scalar/operations.hpp"

namespace regraft::onnx::operators {
namespace {

void infer_where(Call& call) {
  if (call.type(0).contents == ShapeId::none) return;
  std::vector<Dims> inputs = operands(call, 3);
  if (inputs.empty()) return;
  Dims& chosen = inputs[1];
  for (std::size_t at = 0; at < chosen.size(); ++at) {
    if (inputs[0][at] == 0) chosen[at] = inputs[2][at];
    if (inputs[0][at] != 1 && chosen[at] != inputs[2][at]) chosen[at] = call.unknown_element(at);
  }
  call.set_contents(chosen);
}

/// `dims` with `middle` in the place of `count` axes.
Dims spliced(std::span<const Dim> dims, std::size_t axis, std::size_t count, std::span<const Dim> middle) {
  Dims result;
  for (const std::span<const Dim> part : {dims.first(axis), middle, dims.subspan(axis + count)}) {
    result.insert(result.end(), part.begin(), part.end());
  }
  return result;
}

void infer_gather(Call& call) {
  const std::span<const Dim> data = call.dims(0);
  call.set_shape(spliced(data, call.axis(data.size()), 1, call.dims(1)));
  if (data.size() != 1 || call.type(0).contents == ShapeId::none || call.type(1).contents == ShapeId::none) return;
  const std::span<const Dim> source = call.shapes().dims(call.type(0).contents);
  Dims picked;
  for (const Dim index : call.shapes().dims(call.type(1).contents)) {
    picked.push_back(index.is_static() ? source[normalize_axis(index.value(), source.size())]
                                       : call.unknown_element(picked.size()));
  }
  call.set_contents(picked);
}

void infer_gather_elements(Call& call) {
  call.results()[0].shape = call.type(1).shape;
  check_axis(call, call.integer("axis"));
}

void infer_gather_nd(Call& call) {
  const std::span<const Dim> data = call.dims(0, 1);
  const std::span<const Dim> indices = call.dims(1, 1);
  if (!indices.back().is_static()) return;
  const std::int64_t batches = call.integer("batch_dims");
  const std::int64_t depth = indices.back().value();
  require(batches >= 0 && batches < std::ssize(indices) && depth >= 1 && depth <= std::ssize(data) - batches,
          "the indices do not fit the data");
  call.set_shape(spliced(data, 0, batches + depth, indices.first(indices.size() - 1)));
}

void infer_one_hot(Call& call) {
  Dim depth = call.scalar(1).value_or(call.undecided());
  if (const Tensor* given = call.constant(1)) {
    require(given->size() == 1, "the depth must have one element");
    depth = given->integer(0);
  }
  call.set_shape(spliced(call.dims(0), call.axis(call.rank(0) + 1), 0, std::array{depth}));
}

/// The number of elements that are not zero, if the input is a constant.
Dim count_set(const Call& call, std::size_t position) {
  const Tensor* tensor = call.constant(position);
  if (tensor == nullptr || ir::info(tensor->type()).precision == 0) return call.undecided();
  std::int64_t count = 0;
  for (std::int64_t at = 0; at < tensor->size(); ++at) count += tensor->number(at) != 0 ? 1 : 0;
  return count;
}

void infer_non_zero(Call& call) {
  // Of a scalar, the specification gives no rows and ONNX Runtime one.
  const bool has_axes = call.is_ranked(0) && call.rank(0) > 0;
  call.set_shape({has_axes ? std::ssize(call.dims(0)) : call.undecided(), count_set(call, 0)});
}

void infer_compress(Call& call) {
  if (!call.spells("axis")) return call.set_shape({count_set(call, 1)});
  call.set_shape(spliced(call.dims(0), call.axis(call.rank(0)), 1, std::array{count_set(call, 1)}));
}

void infer_unique(Call& call) {
  for (std::size_t result = 0; result < call.results().size(); ++result) call.set_rank(1, result);
  if (call.spells("axis"))
    call.set_shape(spliced(call.dims(0), call.axis(call.rank(0)), 1, std::array{call.undecided()}));
}

void infer_non_max_suppression(Call& call) { call.set_shape({call.undecided(), 3}); }

void infer_scatter(Call& call) {
  like_input(call);
  check_axis(call, call.integer("axis"));
}

void infer_reverse_sequence(Call& call) {
  like_input(call);
  for (const char* name : {"batch_axis", "time_axis"}) check_axis(call, call.integer(name));
}

/// The elements of two tensors, one after the other, for positions to choose from.
Tensor end_to_end(const Tensor& first, const Tensor& second) {
  return concatenate(std::array{first.reshaped({first.size()}), second.reshaped({second.size()})}, 0);
}

void gather(Step& step) {
  const std::size_t axis = step.axis(step.rank(0));
  Extents positions = step.indices(1);
  for (std::int64_t& position : positions) position = normalize_index(position, step.input_shape(0)[axis]);
  step.give(take(step.cells(0), axis, positions));
}

/// What the indices of GatherElements or ScatterElements name.
Extents element_positions(const Step& step) {
  const Extents& data = step.input_shape(0);
  const std::size_t axis = step.axis(data.size());
  StridedView layout{step.input_shape(1), StridedView::dense(data).strides};
  require(layout.extents.size() == data.size(), "the indices and the data differ in rank");
  for (std::size_t other = 0; other < data.size(); ++other) {
    require(other == axis || layout.extents[other] <= data[other], "the indices are larger than the data");
  }
  const std::int64_t stride = std::exchange(layout.strides[axis], 0);
  Extents positions = step.indices(1);
  for (std::int64_t at = 0; at < std::ssize(positions); ++at) {
    positions[at] = layout.locate(at) + (normalize_index(positions[at], data[axis]) * stride);
  }
  return positions;
}

/// What the indices of GatherND or ScatterND name.
Extents slice_positions(const Step& step) {
  const Extents& data = step.input_shape(0);
  const Extents& shape = step.input_shape(1);
  const std::size_t batches = step.integer("batch_dims", 0);  // ScatterND has none.
  require(!shape.empty() && shape.back() > 0 && batches + shape.back() <= data.size() &&
              std::ranges::equal(std::span(data).first(batches), std::span(shape).first(batches)),
          "the indices do not fit the data");
  const std::size_t depth = shape.back();
  const std::int64_t per_batch = count_between(shape, batches);
  const std::int64_t length = count_between(data, batches + depth);
  const Extents indices = step.indices(1);
  Extents positions;
  positions.reserve(bounded_count(std::array{std::ssize(indices) / shape.back(), length}));
  for (std::int64_t first = 0; first < std::ssize(indices); first += shape.back()) {
    std::int64_t start = first / per_batch;
    for (std::size_t axis = 0; axis < depth; ++axis) {
      start = (start * data[batches + axis]) + normalize_index(indices[first + axis], data[batches + axis]);
    }
    for (std::int64_t at = 0; at < length; ++at) positions.push_back((start * length) + at);
  }
  return positions;
}

void accumulate(Step& step, const Extents& positions, std::string_view reduction) {
  using Operation = std::pair<std::string_view, double (*)(double, double)>;
  constexpr auto kOperations = std::to_array<Operation>({{"add", scalar::add<double>},
                                                         {"mul", scalar::mul<double>},
                                                         {"max", scalar::max<double>},
                                                         {"min", scalar::min<double>}});
  const auto* operation = std::ranges::find(kOperations, reduction, &Operation::first);
  require(operation != kOperations.end(), "`reduction` is unknown");
  const Reals data = step.input_reals(0);
  const Reals updates = step.input_reals(2);
  std::vector<double> results(data.begin(), data.end());
  for (std::size_t at = 0; at < positions.size(); ++at) {
    require(!std::isnan(results[positions[at]]) && !std::isnan(updates[at]), Error::Kind::runtimes_differ,
            "implementations differ on NaN here");
    results[positions[at]] = operation->second(results[positions[at]], updates[at]);
  }
  step.give(std::move(results));
}

/// Writes the elements of `updates` at the positions.
void overwrite(Step& step, const Tensor& updates, const Extents& positions) {
  const std::int64_t size = step.size();
  Extents sources = first_integers(size);
  for (std::int64_t at = 0; at < std::ssize(positions); ++at) {
    require(std::exchange(sources[positions[at]], size + at) < size, "an element is written twice");
  }
  step.give(pick(end_to_end(step.cells(0), updates), sources));
}

template <auto kPositions>
void scatter(Step& step) {
  const Extents positions = kPositions(step);
  require(step.input(2).size() == std::ssize(positions), "the updates do not fit the indices");
  const std::string_view reduction = step.text("reduction", "none");  // Scatter has none.
  reduction == "none" ? overwrite(step, step.cells(2), positions) : accumulate(step, positions, reduction);
}

void tensor_scatter(Step& step) {
  const Extents& shape = step.shape();
  const std::size_t axis = step.axis(shape.size());
  Extents fitted = step.input_shape(1);
  require(axis > 0 && fitted.size() == shape.size(), "the update does not fit the cache");
  const std::int64_t length = std::exchange(fitted[axis], shape[axis]);
  const Extents starts = step.has(2) ? step.indices(2) : Extents(shape[0], 0);
  require(fitted == shape && std::ssize(starts) == shape[0], "the update does not fit the cache");
  const std::int64_t inner = count_between(shape, axis + 1);
  Extents positions = first_integers(step.input(1).size());
  for (std::int64_t& at : positions) {
    const std::int64_t row = at / inner / length;
    const std::int64_t start = starts[row / count_between(shape, 1, axis)];
    require(start >= 0 && (step.text("mode") == "circular" || start <= shape[axis] - length), Error::Kind::undefined,
            "a write is out of range");
    at = (((row * shape[axis]) + (((start % shape[axis]) + (at / inner % length)) % shape[axis])) * inner) +
         (at % inner);
  }
  overwrite(step, step.cells(1), positions);
}

void where(Step& step) {
  const Extents& shape = step.shape();
  const Elements<std::uint8_t> conditions(step.input(0));
  const std::int64_t offset = step.input(1).size();
  Extents positions(step.size());
  for_each_run({StridedView::broadcast(step.input_shape(0), shape), StridedView::broadcast(step.input_shape(1), shape),
                StridedView::broadcast(step.input_shape(2), shape)},
               [&](const Run& run) {
                 for (std::int64_t at = 0; at < run.length; ++at) {
                   positions[run.first + at] = conditions[run.at(0, at)] != 0 ? run.at(1, at) : offset + run.at(2, at);
                 }
               });
  step.give(pick(end_to_end(step.cells(1), step.cells(2)), positions));
}

void triangle(Step& step) {
  const Extents& shape = step.shape();
  require(shape.size() >= 2, "the input has too few axes");
  const double diagonal = step.number(1, 0);
  const bool is_upper = step.flag("upper");
  const std::int64_t size = step.size();
  Extents positions = first_integers(size);
  for (std::int64_t& at : positions) {
    const std::int64_t row = at / shape.back() % shape[shape.size() - 2];
    const auto distance = static_cast<double>((at % shape.back()) - row);
    if (is_upper ? distance < diagonal : distance > diagonal) at = size;
  }
  const Tensor input = step.cells(0);
  step.give(pick(end_to_end(input, zero(input.type())), positions));
}

void one_hot(Step& step) {
  require(step.input(2).size() == 2, "`values` must have two elements");
  const std::size_t axis = step.axis(step.shape().size());
  const std::int64_t depth = step.shape()[axis];
  const std::int64_t inner = count_between(step.shape(), axis + 1);
  const Reals indices(step.input(0));
  Extents choices(step.size());
  for (std::int64_t at = 0; at < std::ssize(indices); ++at) {
    const double index = indices[at];
    require(index == std::trunc(index) && (index >= 0 || step.since() >= 11), Error::Kind::runtimes_differ,
            "the specification and ONNX Runtime differ on an index");
    if (index < -static_cast<double>(depth) || index >= static_cast<double>(depth)) continue;
    choices[(((at / inner * depth) + normalize_index(static_cast<std::int64_t>(index), depth)) * inner) +
            (at % inner)] = 1;
  }
  step.give(pick(step.cells(2), choices));
}

Extents set_positions(const Tensor& tensor) {
  const Reals values(tensor);
  Extents positions = first_integers(values.size());
  std::erase_if(positions, [&](std::int64_t at) { return values[at] == 0; });
  return positions;
}

void non_zero(Step& step) {
  const StridedView layout = StridedView::dense(step.input_shape(0));
  const Extents positions = set_positions(step.input(0));
  Extents coordinates;
  for (std::size_t axis = 0; axis < layout.extents.size(); ++axis) {
    for (const std::int64_t at : positions) coordinates.push_back(at / layout.strides[axis] % layout.extents[axis]);
  }
  step.give(std::move(coordinates));
}

void compress(Step& step) {
  const Tensor data = step.spells("axis") ? step.cells(0) : step.cells(0).reshaped({step.input(0).size()});
  const std::size_t axis = step.axis(data.shape().size(), 0);
  const Extents positions = set_positions(step.input(1));
  require(positions.back() < data.shape()[axis], "the condition is longer than the data");
  step.give(take(data, axis, positions));
}

void reverse_sequence(Step& step) {
  const StridedView layout = StridedView::dense(step.shape());
  const std::int64_t time = step.integer("time_axis");
  const Extents lengths = step.indices(1);
  require(step.rank(0) >= 2 && (time == 0 || time == 1) && step.integer("batch_axis") == 1 - time &&
              std::ssize(lengths) == layout.extents[1 - time],
          "the axes or the lengths do not fit the input");
  Extents positions = first_integers(step.size());
  for (std::int64_t& at : positions) {
    const std::int64_t moment = at / layout.strides[time] % layout.extents[time];
    const std::int64_t length = lengths[at / layout.strides[1 - time] % layout.extents[1 - time]];
    require(length >= 0 && length <= layout.extents[time], Error::Kind::undefined, "a length is out of range");
    if (moment < length) at += (length - 1 - (2 * moment)) * layout.strides[time];
  }
  step.give(pick(step.cells(0), positions));
}

}  // namespace

std::vector<Operator> indexing_family() {
  return {
      {"Compress", {infer_compress}, compress},
      {"Gather", {infer_gather, 2}, gather},
      {"GatherElements",
       {infer_gather_elements, 0},
       [](Step& step) { step.give(pick(step.cells(0), element_positions(step))); }},
      {"GatherND", {infer_gather_nd, 2}, [](Step& step) { step.give(pick(step.cells(0), slice_positions(step))); }},
      {"NonMaxSuppression", {infer_non_max_suppression, 0, [](Call& call) { call.set_element(ElementType::i64); }}},
      {"NonZero", {infer_non_zero, 0, [](Call& call) { call.set_element(ElementType::i64); }}, non_zero},
      {"OneHot", {infer_one_hot}, one_hot},
      {"ReverseSequence", {infer_reverse_sequence, 0}, reverse_sequence},
      {"Scatter",
       {infer_scatter, 0},
       scatter<element_positions>,
       {{11, [](Draft& draft) { draft.spelling = "ScatterElements"; }}}},
      {"ScatterElements", {infer_scatter, 0}, scatter<element_positions>},
      {"ScatterND", {like_input, 0}, scatter<slice_positions>},
      {"TensorScatter", {infer_scatter, 0}, tensor_scatter},
      {"Trilu", {}, triangle},
      {"Unique", {infer_unique}},
      {"Where", {infer_where, 0}, where},
  };
}

}  // namespace regraft::onnx::operators
