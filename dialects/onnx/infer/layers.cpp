// Normalisations, quantisation, attention, recurrent layers and losses.
#include <array>

#include "dialects/onnx/infer/rules.hpp"

namespace regraft::onnx::infer {
namespace {

void like_input(Call& call) { call.results()[0].shape = call.type(0).shape; }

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

void along_axis(Call& call) {
  like_input(call);
  check_axis(call, call.integer("axis"));
}

void along_axes(Call& call) {
  like_input(call);
  for (const std::int64_t axis : call.integers("axes")) check_axis(call, axis);
}

void running_total(Call& call) {
  like_input(call);
  const std::optional<Dim> axis = call.scalar(1);
  if (axis && axis->is_static()) check_axis(call, axis->value());
}

/// With one scale for the whole tensor, the axis is ignored.
void on_grid(Call& call) {
  const auto is_several = [](Dim size) { return size.is_static() && size != 1; };
  (call.is_ranked(1) && std::ranges::any_of(call.dims(1), is_several) ? along_axis : like_input)(call);
}

void dropout(Call& call) {
  for (Type& result : call.results()) result.shape = call.type(0).shape;
}

void batch_normalization(Call& call) {
  for (Type& result : call.results()) result.shape = call.type(3).shape;
  like_input(call);
}

void layer_normalization(Call& call) {
  along_axis(call);
  for (Type& result : call.results().subspan(1))
    result = {.element = call.element_type("stash_type", ElementType::f32)};
  if (call.results().size() == 1 || !call.is_ranked(0)) return;
  Dims dims = call.copy_dims(0);
  std::ranges::fill(std::span(dims).subspan(call.axis(dims.size())), 1);
  for (const std::size_t result : {1, 2}) call.set_shape(dims, result);
}

void quantize(Call& call) {
  call.set_element(call.has(2) ? call.type(2).element : call.element_type("output_dtype", ElementType::u8));
  on_grid(call);
}

void dequantize(Call& call) {
  call.set_element(call.element_type("output_dtype", call.type(1).element));
  on_grid(call);
}

void dynamic_quantize(Call& call) {
  for (Type& result : call.results()) result.shape = ShapeId::scalar;
  like_input(call);
}

void bit_cast(Call& call) {
  like_input(call);
  call.set_element(call.element_type("to", ElementType::unknown));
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

void recurrent(Call& call) {
  const bool batch_first = call.flag("layout");
  const Dim steps = call.dims(0, 3)[batch_first ? 1 : 0];
  const Dim batch = call.dims(0)[batch_first ? 0 : 1];
  const Dim directions = call.text("direction") == "bidirectional" ? 2 : 1;
  Dim hidden = call.is_ranked(2) ? call.dims(2, 3)[2] : call.undecided();
  if (call.spells("hidden_size")) hidden = call.unify(hidden, call.integer("hidden_size"));
  call.set_shape(batch_first ? Dims{batch, steps, directions, hidden} : Dims{steps, directions, batch, hidden});
  for (const std::size_t result : {1, 2}) {
    call.set_shape(batch_first ? Dims{batch, directions, hidden} : Dims{directions, batch, hidden}, result);
  }
}

void loss(Call& call) {
  call.results()[0].shape = call.text("reduction") == "none" ? call.type(1).shape : ShapeId::scalar;
  if (call.results().size() > 1) call.results()[1].shape = call.type(0).shape;
}

constexpr auto kRules = std::to_array<Rule>({
    {"Attention", attention, 3},
    {"BatchNormalization", batch_normalization, 0},
    {"BitCast", bit_cast, 0},
    {"CumProd", running_total, 0},
    {"CumSum", running_total, 0},
    {"DequantizeLinear", dequantize, 0},
    {"Dropout", dropout, 0},
    {"DynamicQuantizeLinear", dynamic_quantize, 0},
    {"GRU", recurrent},
    {"GroupNormalization", like_input, 0},
    {"Hardmax", along_axis, 0},
    {"InstanceNormalization", like_input, 0},
    {"LRN", like_input, 0},
    {"LSTM", recurrent},
    {"LayerNormalization", layer_normalization, 0},
    {"LogSoftmax", along_axis, 0},
    {"LpNormalization", along_axis, 0},
    {"MeanVarianceNormalization", along_axes, 0},
    {"NegativeLogLikelihoodLoss", loss, 0},
    {"QuantizeLinear", quantize, 0},
    {"RMSNormalization", along_axis, 0},
    {"RNN", recurrent},
    {"RotaryEmbedding", rotary_embedding, 0},
    {"Softmax", along_axis, 0},
    {"SoftmaxCrossEntropyLoss", loss, 0},
});

}  // namespace

std::span<const Rule> layer_rules() { return kRules; }

}  // namespace regraft::onnx::infer
