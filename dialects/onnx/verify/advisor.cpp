#include "dialects/onnx/verify/advisor.hpp"

#include "dialects/onnx/verify/knowledge.hpp"

namespace regraft::onnx {
namespace {

using verify::Behaviour;

constexpr auto kBehaviours = std::to_array<std::pair<std::string_view, Behaviour>>({
    {"Cast", {.converts = true}},
    {"CastLike", {.converts = true}},
    {"Clip", {.maps_first_input = true}},
    {"Concat", {.rearranges = true}},
    {"Div", {.restricted_input = 1}},
    {"Expand", {.rearranges = true}},
    {"Log", {.restricted_input = 0}},
    {"Pow", {.restricted_input = 0}},
    {"Reciprocal", {.restricted_input = 0}},
    {"Reshape", {.rearranges = true}},
    {"Slice", {.rearranges = true}},
    {"Split", {.rearranges = true}},
    {"Sqrt", {.restricted_input = 0}},
    {"Squeeze", {.rearranges = true}},
    {"Transpose", {.rearranges = true}},
    {"Unsqueeze", {.rearranges = true}},
});

constexpr auto kSequenceReaders =
    std::to_array<verify::SequenceReader>({{"SequenceLength"}, {"SequenceAt", 0}, {"SequenceAt", -1}});

class OnnxAdvisor final : public verify::Advisor {
 public:
  [[nodiscard]] int oldest_version() const override { return 7; }

  [[nodiscard]] std::optional<ir::Extents> operand_shape(const verify::ArgumentSite& site, std::size_t position,
                                                         const ir::Extents& preferred,
                                                         verify::Proposer& proposer) const override {
    return likely_operand_shape(site, position, preferred, proposer);
  }

  [[nodiscard]] std::optional<ir::Tensor> argument(const verify::ArgumentSite& site,
                                                   std::string_view name) const override {
    return likely_argument(site, name);
  }

  [[nodiscard]] Behaviour behaviour(const ir::Schema& schema) const override {
    const auto* row = std::ranges::find_if(kBehaviours, [&](const auto& one) { return one.first == schema.name; });
    return row != kBehaviours.end() ? row->second : Behaviour{};
  }

  [[nodiscard]] std::span<const verify::SequenceReader> sequence_readers() const override { return kSequenceReaders; }

  [[nodiscard]] std::optional<verify::smt::SmtTerm> term(const ir::Graph& graph, ir::OperatorId id,
                                                         std::span<const std::string> inputs) const override {
    return elementwise_term(graph, id, inputs);
  }
};

}  // namespace

void attach_advisor(ir::Dialect& dialect) { dialect.interfaces.push_back(std::make_shared<const OnnxAdvisor>()); }

}  // namespace regraft::onnx
