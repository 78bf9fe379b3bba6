#include "verify/formula.hpp"

#include <fmt/ranges.h>

#include "verify/advisor.hpp"
#include "verify/definition.hpp"
#include <regraft/support/error.hpp>

namespace regraft::verify {
namespace {

using ir::OperandId;

[[noreturn]] void unsupported() { throw Error("the theories do not cover this graph"); }

/// Defines a name for each value that the outputs of one graph depend on. An operator that its dialect has no term for
/// is replaced by its body.
class FormulaBuilder {
 public:
  FormulaBuilder(ir::Graph& graph, char side) : graph_(graph), side_(side) {
    // A body adds to the graph, which may move its list of outputs.
    const std::vector results(graph.outputs(ir::RegionId::root).begin(), graph.outputs(ir::RegionId::root).end());
    for (const OperandId result : results) outputs_.push_back(name(result));
  }

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const std::vector<std::string>& outputs() const { return outputs_; }
  [[nodiscard]] std::string is_defined() const { return fmt::format("(and true {})", fmt::join(conditions_, " ")); }

 private:
  std::string name(OperandId value) {
    if (value == OperandId::none) return "";
    if (const auto known = names_.find(value); known != names_.end()) return known->second;
    const ir::Type type = graph_.type(value);
    const std::optional<Extents> extents = graph_.shapes().extents(type.shape);
    if (!extents || ir::element_count(*extents) != 1) unsupported();
    const std::string definition = term(value);
    const std::string fresh = fmt::format("{}{}", side_, count_++);
    text_ += fmt::format("(define-fun {} () {} {})\n", fresh, smt::sort(type.element), definition);
    return names_[value] = fresh;
  }

  std::string term(OperandId value) {
    if (const Tensor* constant = graph_.constant(value)) return smt::literal(*constant);
    const ir::OperatorId id = graph_.producer(value);
    if (graph_[id].kind == ir::KindId::input) {
      const std::vector<OperandId>& inputs = graph_[ir::RegionId::root].inputs;
      return smt::from_bit_vector(graph_.type(value).element,
                                  fmt::format("input{}", std::ranges::find(inputs, value) - inputs.begin()));
    }
    if (graph_.kind_of(id).schema == nullptr) unsupported();
    std::vector<std::string> inputs;
    while (inputs.size() < graph_[id].input_count) inputs.push_back(name(graph_.input(id, inputs.size())));
    if (std::optional<smt::SmtTerm> known = advisor_of(*graph_.kind_of(id).dialect).term(graph_, id, inputs)) {
      conditions_.insert(conditions_.end(), known->conditions.begin(), known->conditions.end());
      return std::move(known->value);
    }
    return through_body(id, value);
  }

  std::string through_body(ir::OperatorId id, OperandId value) {
    const OperandId first_staged{graph_.operand_limit()};
    const StagedBody body(graph_, id);
    if (body.result_for(value) == OperandId::none) unsupported();
    std::string result = name(body.result_for(value));
    // The next body takes the same ids.
    names_.erase(names_.lower_bound(first_staged), names_.end());
    return result;
  }

  ir::Graph& graph_;
  char side_;
  int count_ = 0;
  std::map<OperandId, std::string> names_;
  std::string text_;
  std::vector<std::string> outputs_;
  std::vector<std::string> conditions_;
};

}  // namespace

std::optional<std::string> difference_formula(ir::Graph& before, ir::Graph& after) {
  try {
    std::string text;
    const std::vector<OperandId>& inputs = before[ir::RegionId::root].inputs;
    for (std::size_t at = 0; at < inputs.size(); ++at) {
      text +=
          fmt::format("(declare-const input{} (_ BitVec {}))\n", at, ir::info(before.type(inputs[at]).element).bits);
    }
    const FormulaBuilder left(before, 'a');
    const FormulaBuilder right(after, 'b');
    // `=` tells the zeros apart, and the theory has one NaN, which is just what `exact` means.
    std::string holds = right.is_defined();
    for (std::size_t at = 0; at < left.outputs().size(); ++at)
      holds += fmt::format(" (= {} {})", left.outputs()[at], right.outputs()[at]);
    return fmt::format("{}{}{}(assert {})\n(assert (not (and {})))\n", text, left.text(), right.text(),
                       left.is_defined(), holds);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace regraft::verify
