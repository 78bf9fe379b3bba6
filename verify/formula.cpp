#include "verify/formula.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <cstring>

#include <regraft/ir/tensor.hpp>
#include <regraft/support/error.hpp>

namespace regraft::verify {
namespace {

using ir::Category;
using ir::ElementType;
using ir::OperandId;

/// How an operator is written for each class of its last input, or empty if it is not. `{0}` to `{2}` are the inputs,
/// and `{3}` is the zero of that type. They follow ir/scalar/.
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
    {"Relu", "(ite (fp.lt {0} {3}) {3} {0})", "(ite (bvslt {0} {3}) {3} {0})"},
    {"Round", "(fp.roundToIntegral RNE {0})"},
    {"Sqrt", "(fp.sqrt RNE {0})"},
    {"Sub", "(fp.sub RNE {0} {1})", "(bvsub {0} {1})", "(bvsub {0} {1})"},
    {"Where", kIte, kIte, kIte, kIte},
    {"Xor", {}, {}, {}, "(xor {0} {1})"},
});

[[noreturn]] void unsupported() { throw Error("the theories do not cover this graph"); }

std::string float_format(ElementType type) {
  const ir::ElementInfo& facts = ir::info(type);
  if (facts.bits <= 8) unsupported();
  return fmt::format("{} {}", facts.bits - facts.precision, facts.precision);
}

std::string sort(ElementType type) {
  if (ir::is_float(type)) return fmt::format("(_ FloatingPoint {})", float_format(type));
  if (ir::is_integer(type)) return fmt::format("(_ BitVec {})", ir::info(type).bits);
  if (type != ElementType::boolean) unsupported();
  return "Bool";
}

std::string from_bit_vector(ElementType type, const std::string& bits) {
  if (ir::is_float(type)) return fmt::format("((_ to_fp {}) {})", float_format(type), bits);
  return type == ElementType::boolean ? fmt::format("(distinct {} #x00)", bits) : bits;
}

std::string literal(const ir::Tensor& tensor) {
  const int bits = ir::info(tensor.type()).bits;
  if (tensor.size() != 1 || bits > 64 || tensor.bytes().empty()) unsupported();
  std::uint64_t pattern = 0;
  std::memcpy(&pattern, tensor.bytes().data(), tensor.bytes().size());
  return from_bit_vector(tensor.type(), fmt::format("(_ bv{} {})", bits < 8 ? pattern % (1U << bits) : pattern, bits));
}

std::string literal(ElementType type, double number) {
  return literal(ir::Tensor::from_numbers(type, {}, std::array{number}));
}

/// Defines a name for each value of one graph.
class Encoder {
 public:
  Encoder(ir::Graph& graph, char side) : graph_(graph), side_(side) {
    for (const ir::OperatorId id : graph.sorted()) {
      if (graph[id].kind == ir::KindId::output) continue;
      const OperandId result = graph.output(id);
      const auto extents = graph.shapes().extents(graph.type(result).shape);
      if (graph[id].output_count != 1 || !extents || ir::element_count(*extents) != 1) unsupported();
      text_ += fmt::format("(define-fun {} () {} {})\n", name(result), sort(type(result)), term(id));
    }
  }

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::string name(OperandId value) const { return fmt::format("{}{}", side_, ir::index(value)); }
  [[nodiscard]] std::string is_defined() const { return fmt::format("(and true {})", fmt::join(conditions_, " ")); }

 private:
  [[nodiscard]] ElementType type(OperandId value) const { return graph_.type(value).element; }

  std::string term(ir::OperatorId id) {
    const OperandId result = graph_.output(id);
    if (const ir::Tensor* constant = graph_.constant(result)) return literal(*constant);
    if (graph_[id].kind == ir::KindId::input) {
      const std::vector<OperandId>& inputs = graph_[ir::RegionId::root].inputs;
      return from_bit_vector(type(result), fmt::format("input{}", std::ranges::find(inputs, result) - inputs.begin()));
    }
    const ir::Kind& kind = graph_.kind_of(id);
    const std::span<const OperandId> inputs = graph_.inputs(id);
    if (!kind.domain.empty() || inputs.empty()) unsupported();
    if (kind.name() == "Cast") return cast(name(inputs[0]), type(inputs[0]), type(result));
    const auto* spelling = std::ranges::find(kSpellings, kind.name(), &Spelling::name);
    if (spelling == kSpellings.end() || ((kind.name() == "Max" || kind.name() == "Min") && inputs.size() != 2))
      unsupported();
    const ElementType operand = type(inputs.back());
    const Category category = ir::info(operand).category;
    const std::string_view form = category == Category::floating           ? spelling->floating
                                  : category == Category::signed_integer   ? spelling->signed_integer
                                  : category == Category::unsigned_integer ? spelling->unsigned_integer
                                                                           : spelling->boolean;
    if (form.empty()) unsupported();
    if (kind.name() == "Div" && ir::is_integer(operand)) require_quotient(name(inputs[0]), name(inputs[1]), operand);
    return fmt::format(fmt::runtime(form), name(inputs[0]), name(graph_.input(id, 1)), name(graph_.input(id, 2)),
                       literal(operand, 0));
  }

  void require_quotient(const std::string& dividend, const std::string& divisor, ElementType type) {
    conditions_.push_back(fmt::format("(distinct {} {})", divisor, literal(type, 0)));
    if (ir::info(type).lowest == 0) return;
    conditions_.push_back(fmt::format("(not (and (= {} {}) (= {} {})))", dividend, literal(type, ir::info(type).lowest),
                                      divisor, literal(type, -1)));
  }

  std::string cast(const std::string& value, ElementType from, ElementType to) {
    const ir::ElementInfo& source = ir::info(from);
    const ir::ElementInfo& target = ir::info(to);
    if (from == to) return value;
    if (from == ElementType::boolean) return fmt::format("(ite {} {} {})", value, literal(to, 1), literal(to, 0));
    if (to == ElementType::boolean)
      return fmt::format("(not ({} {} {}))", ir::is_float(from) ? "fp.eq" : "=", value, literal(from, 0));
    if (ir::is_float(to))
      return fmt::format("((_ to_fp{} {}) RNE {})", source.lowest == 0 ? "_unsigned" : "", float_format(to), value);
    if (ir::is_float(from)) {
      const std::string whole = fmt::format("(fp.roundToIntegral RTZ ((_ to_fp 11 53) RNE {}))", value);
      conditions_.push_back(
          fmt::format("(fp.geq {0} {1}) (fp.lt {0} {2})", whole, literal(ElementType::f64, target.lowest),
                      literal(ElementType::f64, std::ldexp(1, target.bits - (target.lowest < 0 ? 1 : 0)))));
      return fmt::format("((_ fp.to_{}bv {}) RTZ {})", target.lowest < 0 ? 's' : 'u', target.bits, value);
    }
    if (target.bits <= source.bits) return fmt::format("((_ extract {} 0) {})", target.bits - 1, value);
    return fmt::format("((_ {}_extend {}) {})", source.lowest < 0 ? "sign" : "zero", target.bits - source.bits, value);
  }

  ir::Graph& graph_;
  char side_;
  std::string text_;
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
    const Encoder left(before, 'a');
    const Encoder right(after, 'b');
    // `=` tells the zeros apart, and the theory has one NaN, which is just what `exact` means.
    std::string holds = right.is_defined();
    for (std::size_t at = 0; at < before.outputs(ir::RegionId::root).size(); ++at) {
      holds += fmt::format(" (= {} {})", left.name(before.outputs(ir::RegionId::root)[at]),
                           right.name(after.outputs(ir::RegionId::root)[at]));
    }
    return fmt::format("{}{}{}(assert {})\n(assert (not (and {})))\n", text, left.text(), right.text(),
                       left.is_defined(), holds);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace regraft::verify
