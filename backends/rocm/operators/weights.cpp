// Quantised weights, widened one element at a time by the kernel that reads them.
#include "backends/rocm/operators/arithmetic.hpp"
#include "backends/rocm/operators/definition.hpp"

namespace regraft::rocm {
namespace {

Expr unpack(const Site& site, Expr at) {
  const std::int64_t width = site.integer("width");
  const auto word = [&](std::int64_t number) { return site.table.integer(ElementType::i32, number); };
  const Expr byte = cast(site.read(0, at / (8 / width)), ElementType::i32);
  const Expr shifted = apply("shift_right", {byte, cast(at % (8 / width) * width, ElementType::i32)});
  const Expr field = apply("bitwise_and", {shifted, word((1 << width) - 1)});
  const Expr sign = word(1 << (width - 1));
  return cast(site.flag("is_signed") ? apply("sub", {apply("bitwise_xor", {field, sign}), sign}) : field,
              site.element());
}

Expr dequantize(const Site& site, Expr at) {
  std::vector<Expr> block = coordinates(at, site.shape());
  const std::size_t axis = site.axis(block.size());
  block[axis] = block[axis] / site.integer("block");
  const auto parameter = [&](std::size_t input) {
    std::vector<Expr> from = block;
    for (std::size_t other = 0; other < from.size(); ++other) {
      if (site.shape(input)[other] == 1) from[other] = site.table.index(0);
    }
    return Real{cast(site.read(input, from), ElementType::f32)};
  };
  const Real steps{cast(site.read(0, at), ElementType::f32)};
  return cast(((site.has(2) ? steps - parameter(2) : steps) * parameter(1)).value, site.element());
}

}  // namespace

void define_weights(Definitions& definitions) {
  definitions["rocm.Unpack"] = {unpack};
  definitions["rocm.Dequantize"] = {.element = dequantize, .expands = true};
}

}  // namespace regraft::rocm
