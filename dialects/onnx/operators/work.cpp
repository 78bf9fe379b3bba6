#include "dialects/onnx/operators/work.hpp"

#include <algorithm>

namespace regraft::onnx {
namespace {

using namespace ir;

/// The sizes around one operator.
class OperatorSizes {
 public:
  OperatorSizes(const Graph& graph, Work& work) : graph_(graph), work_(work) {}

  void visit(OperatorId id) { id_ = id; }

  [[nodiscard]] double input(std::size_t position) { return elements(graph_.input(id_, position)); }
  [[nodiscard]] double result() { return elements(graph_.output(id_)); }
  /// A negative axis counts from the back. 0 if the input or the axis is absent.
  [[nodiscard]] double along(std::size_t position, std::ptrdiff_t axis) {
    const std::span<const Dim> all = dims(graph_.input(id_, position));
    const std::ptrdiff_t at = axis < 0 ? axis + std::ssize(all) : axis;
    return at >= 0 && at < std::ssize(all) ? size(all[at]) : 0;
  }
  [[nodiscard]] double attribute(std::string_view name) const {
    const auto* given = std::get_if<std::int64_t>(find(graph_.attributes(id_), name));
    return given != nullptr ? static_cast<double>(*given) : 0;
  }

  double elements(OperandId value) {
    if (value == OperandId::none || graph_[value].omitted) return 0;
    const ShapeId shape = graph_.type(value).shape;
    if (!Shapes::is_ranked(shape)) return unknown();
    if (counts_.size() <= index(shape)) counts_.resize(index(shape) + 1, -1);
    double& count = counts_[index(shape)];
    if (count >= 0) return count;
    count = 1;
    for (const Dim dim : dims(value)) count *= size(dim);
    return count;
  }
  double bytes(OperandId value) {
    return value == OperandId::none ? 0 : elements(value) * info(graph_.type(value).element).bits / 8;
  }

 private:
  [[nodiscard]] std::span<const Dim> dims(OperandId value) const {
    const bool is_known = value != OperandId::none && Shapes::is_ranked(graph_.type(value).shape);
    return is_known ? graph_.shapes().dims(graph_.type(value).shape) : std::span<const Dim>{};
  }
  double unknown() {
    work_.is_dynamic = true;
    return 1;
  }
  double size(Dim dim) {
    if (dim.is_static()) return static_cast<double>(dim.value());
    const auto value = graph_.shapes().evaluate(dim, [](std::string_view /*symbol*/) { return 1; });
    return std::max(unknown(), static_cast<double>(value.value_or(1)));
  }

  const Graph& graph_;
  Work& work_;
  OperatorId id_ = OperatorId::none;
  std::vector<double> counts_;  ///< By shape, or -1.
};

double ratio(double dividend, double divisor) { return divisor > 0 ? dividend / divisor : 0; }

double product(OperatorSizes& s) { return s.result() * s.along(0, -1); }
template <std::size_t kWeights>
double convolution(OperatorSizes& s) {
  return s.result() * ratio(s.input(kWeights), s.along(kWeights, 0));
}
double attention(OperatorSizes& s) { return (s.input(0) + s.result()) * (s.along(1, -2) + s.along(4, -2)); }
double recurrence(OperatorSizes& s) { return ratio(s.input(0), s.along(0, -1)) * (s.input(1) + s.input(2)); }

enum class Traffic : std::uint8_t {
  all,
  part,     ///< Of its first input, as much as it writes.
  nothing,  ///< It makes a view, or looks at the shape.
};

struct WorkRow {
  std::string_view spelling;
  double (*multiply_adds)(OperatorSizes&) = nullptr;
  Traffic reading = Traffic::all;
};

constexpr auto kRows = std::to_array<WorkRow>({
    {"Attention", attention},
    {"Conv", convolution<1>},
    {"ConvInteger", convolution<1>},
    {"ConvTranspose", [](OperatorSizes& s) { return s.input(0) * ratio(s.input(1), s.along(1, 0)); }},
    {"Flatten", nullptr, Traffic::nothing},
    {"GRU", recurrence},
    {"Gather", nullptr, Traffic::part},
    {"GatherElements", nullptr, Traffic::part},
    {"GatherND", nullptr, Traffic::part},
    {"Gemm", [](OperatorSizes& s) { return s.result() * s.along(0, s.attribute("transA") != 0 ? 0 : 1); }},
    {"Identity", nullptr, Traffic::nothing},
    {"LSTM", recurrence},
    {"MatMul", product},
    {"MatMulInteger", product},
    {"QLinearConv", convolution<3>},
    {"QLinearMatMul", product},
    {"RNN", recurrence},
    {"Reshape", nullptr, Traffic::nothing},
    {"Shape", nullptr, Traffic::nothing},
    {"Size", nullptr, Traffic::nothing},
    {"Slice", nullptr, Traffic::part},
    {"Squeeze", nullptr, Traffic::nothing},
    {"Unsqueeze", nullptr, Traffic::nothing},
    {"com.microsoft.DynamicQuantizeMatMul", product},
    {"com.microsoft.MatMulIntegerToFloat", product},
    {"com.microsoft.MatMulNBits", product},
});

WorkRow row_of(const Kind& kind) {
  const auto* found = std::ranges::find(kRows, kind.qualified_spelling(), &WorkRow::spelling);
  return found != kRows.end() ? *found : WorkRow{};
}

/// The bytes of a MatMulNBits hold several weights each.
double numbers_in(const Graph& graph, OperandId value, const Tensor& tensor) {
  std::int64_t bits = 8;
  if (tensor.type() == ElementType::u8) {
    graph.for_each_reader(value, [&](OperatorId reader) {
      if (graph.kind_of(reader).spelling != "MatMulNBits") return;
      const std::optional<AttributeValue> given = graph.attribute(reader, "bits");
      if (given && std::holds_alternative<std::int64_t>(*given)) bits = std::get<std::int64_t>(*given);
    });
  }
  return static_cast<double>(tensor.size()) * ratio(8, static_cast<double>(bits));
}

}  // namespace

Work measure_work(const Graph& graph) {
  Work work;
  OperatorSizes sizes(graph, work);
  std::vector<WorkRow> rows;
  rows.reserve(graph.kind_count());
  for (std::uint32_t at = 0; at < graph.kind_count(); ++at) rows.push_back(row_of(graph[KindId{at}]));
  for (std::uint32_t at = 0; at < graph.operator_limit(); ++at) {
    const OperatorId id{at};
    if (!graph.is_live(id) || graph[id].output_count == 0) continue;
    const OperandId first = graph.output(id);
    if (graph[id].kind <= KindId::constant) {
      const Tensor* tensor = graph[id].kind == KindId::constant ? graph.constant(first) : graph.default_of(first);
      if (tensor == nullptr) continue;
      work.bytes += static_cast<double>(byte_count(tensor->type(), tensor->size()));
      if (tensor->type() != ElementType::i64) work.parameters += numbers_in(graph, first, *tensor);
      continue;
    }
    const WorkRow& row = rows[index(graph[id].kind)];
    if (row.reading == Traffic::nothing) continue;
    sizes.visit(id);
    if (row.multiply_adds != nullptr) work.multiply_adds += row.multiply_adds(sizes);
    for (const OperandId output : graph.outputs(id)) work.bytes_moved += sizes.bytes(output);
    for (std::size_t position = 0; position < graph[id].input_count; ++position)
      work.bytes_moved +=
          sizes.bytes(position == 0 && row.reading == Traffic::part ? first : graph.input(id, position));
  }
  return work;
}

}  // namespace regraft::onnx
