// ONNX's elementwise operators as terms for Z3.
#include <fmt/format.h>

#include "dialects/onnx/verify/knowledge.hpp"

namespace regraft::onnx {
namespace {

using ir::Category;
using ir::ElementType;
using verify::smt::literal;
using verify::smt::SmtTerm;

/// How an operator is written for each class of its last input, or empty if it is not. `{0}` to `{2}` are the inputs,
/// and `{3}` and `{4}` are the zero and the one of that type. They follow ir/scalar/.
struct Spelling {
  std::string_view name;
  std::string_view floating;
  std::string_view signed_integer;
  std::string_view unsigned_integer;
  std::string_view boolean;
};

constexpr std::string_view kIte = "(ite {0} {1} {2})";
constexpr std::string_view kEqual = "(= {0} {1})";
constexpr auto kSpellings = std::to_array<Spelling>({
    {"Abs", "(fp.abs {0})", "(ite (bvslt {0} {3}) (bvneg {0}) {0})", "{0}"},
    {"Add", "(fp.add RNE {0} {1})", "(bvadd {0} {1})", "(bvadd {0} {1})"},
    {"And", {}, {}, {}, "(and {0} {1})"},
    {"BitwiseAnd", {}, "(bvand {0} {1})", "(bvand {0} {1})"},
    {"BitwiseNot", {}, "(bvnot {0})", "(bvnot {0})"},
    {"BitwiseOr", {}, "(bvor {0} {1})", "(bvor {0} {1})"},
    {"BitwiseXor", {}, "(bvxor {0} {1})", "(bvxor {0} {1})"},
    {"Ceil", "(fp.roundToIntegral RTP {0})"},
    {"Div", "(fp.div RNE {0} {1})", "(bvsdiv {0} {1})", "(bvudiv {0} {1})"},
    {"Equal", "(fp.eq {0} {1})", kEqual, kEqual, kEqual},
    {"Floor", "(fp.roundToIntegral RTN {0})"},
    {"Greater", "(fp.gt {0} {1})", "(bvsgt {0} {1})", "(bvugt {0} {1})"},
    {"GreaterOrEqual", "(fp.geq {0} {1})", "(bvsge {0} {1})", "(bvuge {0} {1})"},
    {"Identity", "{0}", "{0}", "{0}", "{0}"},
    {"IsNaN", "(fp.isNaN {0})"},
    {"Less", "(fp.lt {0} {1})", "(bvslt {0} {1})", "(bvult {0} {1})"},
    {"LessOrEqual", "(fp.leq {0} {1})", "(bvsle {0} {1})", "(bvule {0} {1})"},
    {"Max", "(ite (or (fp.lt {0} {1}) (fp.isNaN {1})) {1} {0})", "(ite (bvslt {0} {1}) {1} {0})",
     "(ite (bvult {0} {1}) {1} {0})"},
    {"Min", "(ite (or (fp.lt {1} {0}) (fp.isNaN {1})) {1} {0})", "(ite (bvslt {1} {0}) {1} {0})",
     "(ite (bvult {1} {0}) {1} {0})"},
    {"Mul", "(fp.mul RNE {0} {1})", "(bvmul {0} {1})", "(bvmul {0} {1})"},
    {"Neg", "(fp.neg {0})", "(bvneg {0})"},
    {"Not", {}, {}, {}, "(not {0})"},
    {"Or", {}, {}, {}, "(or {0} {1})"},
    {"Reciprocal", "(fp.div RNE {4} {0})"},
    {"Relu", "(ite (fp.lt {0} {3}) {3} {0})", "(ite (bvslt {0} {3}) {3} {0})"},
    {"Round", "(fp.roundToIntegral RNE {0})"},
    {"Sqrt", "(fp.sqrt RNE {0})"},
    {"Sub", "(fp.sub RNE {0} {1})", "(bvsub {0} {1})", "(bvsub {0} {1})"},
    {"Where", kIte, kIte, kIte, kIte},
    {"Xor", {}, {}, {}, "(xor {0} {1})"},
});

std::string_view form_for(const Spelling& spelling, ElementType type) {
  switch (ir::info(type).category) {
    case Category::floating: return spelling.floating;
    case Category::signed_integer: return spelling.signed_integer;
    case Category::unsigned_integer: return spelling.unsigned_integer;
    default: return spelling.boolean;
  }
}

std::vector<std::string> has_quotient(const std::string& dividend, const std::string& divisor, ElementType type) {
  std::vector conditions{fmt::format("(distinct {} {})", divisor, literal(type, 0))};
  if (const double lowest = ir::info(type).lowest; lowest < 0) {
    conditions.push_back(
        fmt::format("(not (and (= {} {}) (= {} {})))", dividend, literal(type, lowest), divisor, literal(type, -1)));
  }
  return conditions;
}

/// Before opset 28, a shift by the width or more is undefined.
SmtTerm shift(const ir::Graph& graph, ir::OperatorId id, std::span<const std::string> inputs, ElementType type) {
  const ir::AttributeValue* direction = ir::find(graph.attributes(id), "direction");
  const bool is_left = direction != nullptr && ir::identical(*direction, std::string("LEFT"));
  const std::string_view right = ir::info(type).lowest < 0 ? "bvashr" : "bvlshr";
  SmtTerm term{fmt::format("({} {} {})", is_left ? "bvshl" : right, inputs[0], inputs[1])};
  if (graph.kind_of(id).schema->since < 28)
    term.conditions = {fmt::format("(bvult {} {})", inputs[1], literal(type, ir::info(type).bits))};
  return term;
}

}  // namespace

std::optional<SmtTerm> elementwise_term(const ir::Graph& graph, ir::OperatorId id,
                                        std::span<const std::string> inputs) {
  if (inputs.empty() || graph.inputs(id).back() == ir::OperandId::none) return std::nullopt;
  const std::string& name = graph.kind_of(id).name();
  const ElementType type = graph.type(graph.inputs(id).back()).element;
  if (name == "Cast") return verify::smt::convert(inputs[0], type, graph.type(graph.output(id)).element);
  if (name == "BitShift") return shift(graph, id, inputs, type);
  const auto* spelling = std::ranges::find(kSpellings, name, &Spelling::name);
  if (spelling == kSpellings.end() || form_for(*spelling, type).empty()) return std::nullopt;
  if ((name == "Max" || name == "Min") && inputs.size() != 2) return std::nullopt;
  const auto input = [&](std::size_t position) { return position < inputs.size() ? inputs[position] : ""; };
  SmtTerm term{fmt::format(fmt::runtime(form_for(*spelling, type)), input(0), input(1), input(2), literal(type, 0),
                           literal(type, 1))};
  if (name == "Div" && ir::is_integer(type)) term.conditions = has_quotient(inputs[0], inputs[1], type);
  return term;
}

}  // namespace regraft::onnx
