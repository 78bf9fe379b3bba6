// The operators that read or write at positions which other inputs give.
#include <array>

#include "dialects/onnx/infer/rules.hpp"

namespace regraft::onnx::infer {
namespace {

/// `dims` with `middle` in the place of `count` axes.
Dims spliced(std::span<const Dim> dims, std::size_t axis, std::size_t count, std::span<const Dim> middle) {
  Dims result;
  for (const std::span<const Dim> part : {dims.first(axis), middle, dims.subspan(axis + count)}) {
    result.insert(result.end(), part.begin(), part.end());
  }
  return result;
}

void gather(Call& call) {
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

void gather_elements(Call& call) {
  call.results()[0].shape = call.type(1).shape;
  check_axis(call, call.integer("axis"));
}

void gather_nd(Call& call) {
  const std::span<const Dim> data = call.dims(0, 1);
  const std::span<const Dim> indices = call.dims(1, 1);
  if (!indices.back().is_static()) return;
  const std::int64_t batches = call.integer("batch_dims", 0);
  const std::int64_t depth = indices.back().value();
  require(batches >= 0 && batches < std::ssize(indices) && depth >= 1 && depth <= std::ssize(data) - batches,
          "the indices do not fit the data");
  call.set_shape(spliced(data, 0, batches + depth, indices.first(indices.size() - 1)));
}

void one_hot(Call& call) {
  Dim depth = call.scalar(1).value_or(call.undecided());
  if (const Tensor* given = call.constant(1)) {
    require(given->size() == 1, "the depth must have one element");
    depth = given->integer(0);
  }
  call.set_shape(spliced(call.dims(0), call.axis(call.rank(0) + 1), 0, std::array{depth}));
}

void top_k(Call& call) {
  Dims dims = call.copy_dims(0);
  Dim& size = dims[call.axis(dims.size())];
  const Dim count = call.has(1) ? call.scalar(1).value_or(call.undecided()) : call.integer("k");
  require(!call.shapes().proved_less(size, count), "k exceeds the size of the axis");
  size = count;
  call.set_shape(std::move(dims));
  if (call.results().size() > 1) call.results()[1].shape = call.results()[0].shape;
}

/// The number of elements that are not zero, if the input is a constant.
Dim count_set(const Call& call, std::size_t position) {
  const Tensor* tensor = call.constant(position);
  if (tensor == nullptr || ir::info(tensor->type()).precision == 0) return call.undecided();
  std::int64_t count = 0;
  for (std::int64_t at = 0; at < tensor->size(); ++at) count += tensor->number(at) != 0 ? 1 : 0;
  return count;
}

void non_zero(Call& call) {
  // Of a scalar, the specification gives no rows and ONNX Runtime one.
  const bool has_axes = call.is_ranked(0) && call.rank(0) > 0;
  call.set_shape({has_axes ? std::ssize(call.dims(0)) : call.undecided(), count_set(call, 0)});
}

void compress(Call& call) {
  if (!call.spells("axis")) return call.set_shape({count_set(call, 1)});
  call.set_shape(spliced(call.dims(0), call.axis(call.rank(0)), 1, std::array{count_set(call, 1)}));
}

void unique(Call& call) {
  for (std::size_t result = 0; result < call.results().size(); ++result) call.set_rank(1, result);
  if (call.spells("axis"))
    call.set_shape(spliced(call.dims(0), call.axis(call.rank(0)), 1, std::array{call.undecided()}));
}

void non_max_suppression(Call& call) { call.set_shape({call.undecided(), 3}); }

void like_data(Call& call) { call.results()[0].shape = call.type(0).shape; }

void scatter(Call& call) {
  like_data(call);
  check_axis(call, call.integer("axis"));
}

void reverse_sequence(Call& call) {
  like_data(call);
  for (const char* name : {"batch_axis", "time_axis"}) check_axis(call, call.integer(name));
}

constexpr auto kRules = std::to_array<Rule>({
    {"Compress", compress},
    {"Gather", gather, 2},
    {"GatherElements", gather_elements, 0},
    {"GatherND", gather_nd, 2},
    {"NonMaxSuppression", non_max_suppression, 0, [](Call& call) { call.set_element(ElementType::i64); }},
    {"NonZero", non_zero, 0, [](Call& call) { call.set_element(ElementType::i64); }},
    {"OneHot", one_hot},
    {"ReverseSequence", reverse_sequence, 0},
    {"Scatter", scatter, 0},
    {"ScatterElements", scatter, 0},
    {"ScatterND", like_data, 0},
    {"TensorScatter", scatter, 0},
    {"TopK", top_k},
    {"Trilu", like_data, 0},
    {"Unique", unique},
});

}  // namespace

std::span<const Rule> indexing_rules() { return kRules; }

}  // namespace regraft::onnx::infer
