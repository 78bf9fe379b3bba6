#include "verify/smt.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include <regraft/support/error.hpp>

namespace regraft::verify::smt {
namespace {

using ir::ElementType;

[[noreturn]] void unsupported() { throw Error("the theories do not cover this type"); }

std::string float_format(ElementType type) {
  const ir::ElementInfo& facts = ir::info(type);
  if (facts.bits <= 8) unsupported();
  return fmt::format("{} {}", facts.bits - facts.precision, facts.precision);
}

}  // namespace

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

SmtTerm convert(const std::string& value, ElementType from, ElementType to) {
  const ir::ElementInfo& source = ir::info(from);
  const ir::ElementInfo& target = ir::info(to);
  if (from == to) return {value};
  if (from == ElementType::boolean) return {fmt::format("(ite {} {} {})", value, literal(to, 1), literal(to, 0))};
  if (to == ElementType::boolean)
    return {fmt::format("(not ({} {} {}))", ir::is_float(from) ? "fp.eq" : "=", value, literal(from, 0))};
  if (ir::is_float(to))
    return {fmt::format("((_ to_fp{} {}) RNE {})", source.lowest == 0 ? "_unsigned" : "", float_format(to), value)};
  if (ir::is_float(from)) {
    const std::string whole = fmt::format("(fp.roundToIntegral RTZ ((_ to_fp 11 53) RNE {}))", value);
    const double past = std::ldexp(1, target.bits - (target.lowest < 0 ? 1 : 0));
    return {fmt::format("((_ fp.to_{}bv {}) RTZ {})", target.lowest < 0 ? 's' : 'u', target.bits, value),
            {fmt::format("(fp.geq {} {})", whole, literal(ElementType::f64, target.lowest)),
             fmt::format("(fp.lt {} {})", whole, literal(ElementType::f64, past))}};
  }
  if (target.bits <= source.bits) return {fmt::format("((_ extract {} 0) {})", target.bits - 1, value)};
  return {fmt::format("((_ {}_extend {}) {})", source.lowest < 0 ? "sign" : "zero", target.bits - source.bits, value)};
}

}  // namespace regraft::verify::smt
