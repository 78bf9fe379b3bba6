// Attention and rotary embeddings.
#include <array>
#include <cmath>
#include <functional>

#include "dialects/onnx/operators/control.hpp"
#include "dialects/onnx/operators/matrix.hpp"
#include "dialects/onnx/operators/operator.hpp"
#include "dialects/onnx/operators/rows.hpp"

namespace regraft::onnx::infer {
namespace {

/// The angles are given for each batch and position, by the positions or else by the tables.
void rotary_embedding(Call& call) {
  like_input(call);
  if (!call.is_ranked(0) || call.rank(0) < 3) return;
  const std::array wanted{call.dims(0)[0], call.dims(0)[call.rank(0) - 2]};
  for (std::size_t input = call.has(3) ? 3 : 1; input < call.input_count(); ++input) {
    for (std::size_t axis = 0; axis < wanted.size() && call.has(input) && call.is_ranked(input); ++axis) {
      const Dim given = call.dims(input, 2)[axis];
      require(!call.shapes().proved_different(given, 1) || !call.shapes().proved_different(given, wanted[axis]),
              "the table does not fit the input");
    }
  }
}

/// An input of Attention as batch, heads, sequence and head size.
Dims by_heads(const Call& call, std::size_t position, std::string_view heads) {
  const std::span<const Dim> dims = call.dims(position, 3);
  require(dims.size() == call.rank(0) && dims.size() <= 4, "Q, K and V must all have three axes or all four");
  if (dims.size() == 4) return call.copy_dims(position);
  return {dims[0], call.integer(heads), dims[1], call.divide_evenly(dims[2], call.integer(heads))};
}

Dims with_past(const Call& call, Dims present, std::size_t position) {
  if (!call.has(position)) return present;
  const Dims past = call.is_ranked(position) ? call.copy_dims(position) : Dims(4, call.undecided());
  require(past.size() == 4, "a cache must have four axes");
  for (const std::size_t axis : {0, 1, 3}) present[axis] = call.unify(present[axis], past[axis]);
  present[2] = call.is_undecided(past[2]) ? past[2] : call.shapes().add(past[2], present[2]);
  return present;
}

void attention(Call& call) {
  const Dims query = by_heads(call, 0, "q_num_heads");
  const Dims key = with_past(call, by_heads(call, 1, "kv_num_heads"), 4);
  const Dims value = with_past(call, by_heads(call, 2, "kv_num_heads"), 5);
  call.unify(by_heads(call, 1, "kv_num_heads")[2], by_heads(call, 2, "kv_num_heads")[2]);
  for (const std::size_t axis : {0, 3}) call.unify(query[axis], key[axis]);
  for (const std::size_t axis : {0, 1, 2}) call.unify(key[axis], value[axis]);
  require(call.divide_evenly(query[1], key[1]) != 0, "there are no query heads");
  call.set_shape(call.rank(0) == 4 ? Dims{query[0], query[1], query[2], value[3]}
                                   : Dims{query[0], query[2], call.shapes().multiply(query[1], value[3])});
  call.set_shape(key, 1);
  call.set_shape(value, 2);
  call.set_shape({query[0], query[1], query[2], key[2]}, 3);
}

}  // namespace
}  // namespace regraft::onnx::infer

namespace regraft::onnx::operators {
namespace {

/// An input as batch, heads, sequence and head size.
Tensor by_heads(const Step& step, std::size_t position, std::string_view heads) {
  Tensor input = convert(step.input(position), ElementType::f64);
  const Extents& shape = input.shape();
  if (shape.size() == 4) return input;
  const std::int64_t count = step.integer(heads);
  require(shape.size() == 3 && count > 0, "an input needs four axes, or three and a number of heads");
  return permute(input.reshaped({shape[0], shape[1], count, shape[2] / count}), {0, 2, 1, 3});
}

/// The reverse, for the first result.
void give_heads(Step& step, std::vector<double> values, const Extents& shape) {
  const Tensor result = flat_tensor(std::move(values)).reshaped(shape);
  step.give(step.rank(0) == 4 ? result : permute(result, {0, 2, 1, 3}));
}

Tensor with_past(const Step& step, std::size_t position, std::size_t past) {
  const Tensor present = by_heads(step, position, "kv_num_heads");
  return step.has(past) ? concatenate(std::array{convert(step.input(past), ElementType::f64), present}, 2) : present;
}

/// The mask as what it adds to the scores, for every key.
Tensor additive_mask(const Step& step, std::int64_t keys) {
  if (!step.has(3)) return zero(ElementType::f64);
  const Reals given = step.input_reals(3);
  std::vector<double> values(given.begin(), given.end());
  if (step.input(3).type() == ElementType::boolean) {
    for (double& value : values) value = value != 0 ? 0 : -HUGE_VAL;
  }
  Extents shape = step.input_shape(3);
  Tensor mask = flat_tensor(std::move(values)).reshaped(shape);
  if (shape.empty() || shape.back() >= keys || step.since() < 24) return mask;
  require(shape.back() != 1, "a mask with one column may either broadcast or be padded");
  shape.back() = keys - shape.back();
  return concatenate(std::array{mask, broadcast(flat_tensor(std::vector{-HUGE_VAL}), shape)}, shape.size() - 1);
}

/// What is added to each score: the mask, and minus infinity for the keys in the future, in the padding or outside the
/// window.
std::vector<double> biases(const Step& step, const Extents& shape) {
  const Reals mask(broadcast(additive_mask(step, shape[3]), shape));
  const Reals lengths = step.spread(6, {shape[0]}, HUGE_VAL);
  const std::int64_t past = step.has(4) ? step.input_shape(4)[2] : 0;
  const bool is_causal = step.flag("is_causal");
  require(!is_causal || shape[2] > 1 || shape[3] == past + 1 || step.has(6), Error::Kind::runtimes_differ,
          "ONNX Runtime hides nothing from a single query");
  const std::int64_t behind = step.integer("left_window_size", -1);
  const std::int64_t ahead = is_causal ? 0 : step.integer("right_window_size", -1);
  std::vector<double> added(mask.begin(), mask.end());
  for (std::int64_t at = 0; at < std::ssize(added); ++at) {
    const auto key = static_cast<double>(at % shape[3]);
    const std::int64_t row = at / shape[3];
    const double length = lengths[row / shape[2] / shape[1]];
    // The queries are the last of the keys that count.
    const double first =
        step.has(6) && !step.has(4) ? length - static_cast<double>(shape[2]) : static_cast<double>(past);
    const double distance = key - first - static_cast<double>(row % shape[2]);
    if (key >= length || (ahead >= 0 && distance > static_cast<double>(ahead)) ||
        (behind >= 0 && -distance > static_cast<double>(behind)))
      added[at] -= HUGE_VAL;
  }
  return added;
}

/// Multiplies each head's matrix on the left by the one on the right that its group of heads shares.
std::vector<double> multiply_heads(Row left, const Extents& shape, const Tensor& right) {
  const ProductSizes sizes{shape[2], shape[3], right.shape()[3]};
  const std::int64_t group = shape[1] / right.shape()[1];
  const Reals shared(right);
  std::vector<double> results(bounded_count(Extents{shape[0], shape[1], sizes.rows, sizes.columns}));
  for (std::int64_t head = 0; head < shape[0] * shape[1]; ++head) {
    add_product(left.data() + (head * sizes.rows * sizes.depth),
                shared.data() + (head / group * sizes.depth * sizes.columns),
                results.data() + (head * sizes.rows * sizes.columns), sizes);
  }
  return results;
}

void attention(Step& step) {
  const Tensor query = by_heads(step, 0, "q_num_heads");
  const Tensor key = with_past(step, 1, 4);
  const Tensor value = with_past(step, 2, 5);
  Extents shape{query.shape()[0], query.shape()[1], query.shape()[2], key.shape()[2]};
  require(shape[3] > 0, Error::Kind::not_implemented, "it is not implemented for no keys");
  std::vector<double> scores = multiply_heads(Reals(query), query.shape(), permute(key, {0, 1, 3, 2}));
  const auto show_scores = [&](std::int64_t stage) {
    if (step.wants(3) && step.integer("qk_matmul_output_mode") == stage) step.give(scores, 3);
  };
  const double scale = step.spells("scale") ? step.real("scale") : 1 / std::sqrt(query.shape()[3]);
  require(scale > 0, "the specification takes the square root of the scale, which must be positive");
  for (double& score : scores) score *= scale;
  show_scores(0);
  if (const double cap = step.real("softcap"); cap > 0) {
    for (double& score : scores) score = cap * std::tanh(score / cap);
  }
  show_scores(1);
  const std::vector<double> added = biases(step, shape);
  std::ranges::transform(scores, added, scores.begin(), std::plus{});
  show_scores(2);
  for (std::int64_t first = 0; first < std::ssize(scores); first += shape[3]) {
    const std::span<double> row = std::span(scores).subspan(first, shape[3]);
    if (std::ranges::count(std::span(added).subspan(first, shape[3]), -HUGE_VAL) == shape[3]) {
      std::ranges::fill(row, 0);
      continue;
    }
    require(std::ranges::count(row, -HUGE_VAL) < shape[3], Error::Kind::runtimes_differ,
            "scores of minus infinity throughout give 0 in some runtimes, and NaN in others");
    softmax(row, row);
  }
  show_scores(3);
  std::vector<double> results = multiply_heads(scores, shape, value);
  shape[3] = value.shape()[3];
  give_heads(step, std::move(results), shape);
  step.give(key, 1);
  step.give(value, 2);
}

/// A table of cosines or sines, with a row for each batch and position.
Reals angles(const Step& step, std::size_t position, const Extents& shape) {
  Tensor table = convert(step.input(position), ElementType::f64);
  if (step.has(3)) {
    require(table.shape().size() == 2 && step.rank(3) == 2, "the table and the positions must have two axes");
    const Extents rows = step.indices(3);
    require(std::ranges::all_of(rows, [&](std::int64_t row) { return row >= 0 && row < table.shape()[0]; }),
            Error::Kind::undefined, "a position is out of range");
    table = take(table, 0, rows).reshaped({step.input_shape(3)[0], step.input_shape(3)[1], table.shape()[1]});
  }
  require(table.shape() == shape, "the table does not fit the input");
  return Reals(table);
}

void rotary_embedding(Step& step) {
  const Tensor input = by_heads(step, 0, "num_heads");
  const Extents& shape = input.shape();
  const std::int64_t rotated = step.flag("rotary_embedding_dim") ? step.integer("rotary_embedding_dim") : shape[3];
  require(rotated > 0 && rotated <= shape[3] && rotated % 2 == 0, "the rotated size must be even, and fit a head");
  const std::int64_t half = rotated / 2;
  const Reals cosines = angles(step, 1, {shape[0], shape[2], half});
  const Reals sines = angles(step, 2, {shape[0], shape[2], half});
  const bool is_interleaved = step.flag("interleaved");
  const Reals source(input);
  std::vector<double> results(source.begin(), source.end());
  for (std::int64_t row = 0; row < count_between(shape, 0, 3); ++row) {
    const std::int64_t token = (row / shape[2] / shape[1] * shape[2]) + (row % shape[2]);
    for (std::int64_t pair = 0; pair < half; ++pair) {
      const std::int64_t first = (row * shape[3]) + (is_interleaved ? 2 * pair : pair);
      const std::int64_t second = first + (is_interleaved ? 1 : half);
      const std::int64_t angle = (token * half) + pair;
      results[first] = (cosines[angle] * source[first]) - (sines[angle] * source[second]);
      results[second] = (sines[angle] * source[first]) + (cosines[angle] * source[second]);
    }
  }
  give_heads(step, std::move(results), shape);
}

}  // namespace

std::vector<Operator> attention_family() {
  return {
      {"Attention", {infer::attention, 3}, attention},
      {"RotaryEmbedding", {infer::rotary_embedding, 0}, rotary_embedding},
  };
}

}  // namespace regraft::onnx::operators
