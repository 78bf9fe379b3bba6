// The elementwise operators, as calls of the functions in ir/scalar.
#include <array>

#include "backends/rocm/operators/folds.hpp"
#include <regraft/support/error.hpp>

namespace regraft::rocm {
namespace {

enum class Takes : std::uint8_t {
  any,     ///< The function takes them as they are.
  real,    ///< It takes floats only, so integers go through f64.
  folded,  ///< It takes two, and the operator any number.
};

struct ElementwiseRow {
  std::string_view name;
  std::string_view function;
  Takes inputs = Takes::real;
  std::array<std::string_view, 2> attributes;
};

// clang-format off
constexpr auto kRows = std::to_array<ElementwiseRow>({
    {"Abs", "abs", Takes::any}, {"Neg", "neg", Takes::any}, {"Sign", "sign", Takes::any},
    {"Add", "add", Takes::any}, {"Sub", "sub", Takes::any}, {"Mul", "mul", Takes::any}, {"Div", "div", Takes::any},
    {"Pow", "pow", Takes::any}, {"Relu", "relu", Takes::any}, {"PRelu", "prelu", Takes::any},
    {"Sum", "add", Takes::folded}, {"Max", "max", Takes::folded}, {"Min", "min", Takes::folded},
    {"Equal", "equal", Takes::any}, {"Less", "less", Takes::any}, {"LessOrEqual", "less_or_equal", Takes::any},
    {"Greater", "greater", Takes::any}, {"GreaterOrEqual", "greater_or_equal", Takes::any},
    {"And", "logical_and", Takes::any}, {"Or", "logical_or", Takes::any},
    {"Xor", "logical_xor", Takes::any}, {"Not", "logical_not", Takes::any},
    {"BitwiseAnd", "bitwise_and", Takes::any}, {"BitwiseOr", "bitwise_or", Takes::any},
    {"BitwiseXor", "bitwise_xor", Takes::any}, {"BitwiseNot", "bitwise_not", Takes::any},
    {"Acos", "acos"}, {"Acosh", "acosh"}, {"Asin", "asin"}, {"Asinh", "asinh"}, {"Atan", "atan"}, {"Atanh", "atanh"},
    {"Cos", "cos"}, {"Cosh", "cosh"}, {"Sin", "sin"}, {"Sinh", "sinh"}, {"Tan", "tan"}, {"Tanh", "tanh"},
    {"Ceil", "ceil"}, {"Floor", "floor"}, {"Round", "round"}, {"IsNaN", "is_nan"},
    {"Erf", "erf"}, {"Exp", "exp"}, {"Log", "log"}, {"Sqrt", "sqrt"}, {"Reciprocal", "reciprocal"},
    {"Expm1", "expm1"}, {"Log1p", "log1p"},
    {"Sigmoid", "sigmoid"}, {"HardSwish", "hard_swish"}, {"Mish", "mish"},
    {"Softplus", "softplus"}, {"Softsign", "softsign"},
    {"Celu", "celu", Takes::real, {"alpha"}},
    {"Elu", "elu", Takes::real, {"alpha"}},
    {"HardSigmoid", "hard_sigmoid", Takes::real, {"alpha", "beta"}},
    {"LeakyRelu", "leaky_relu", Takes::real, {"alpha"}},
    {"Selu", "selu", Takes::real, {"alpha", "gamma"}},
    {"Shrink", "shrink", Takes::any, {"bias", "lambd"}},
    {"Swish", "swish", Takes::real, {"alpha"}},
    {"ThresholdedRelu", "thresholded_relu", Takes::real, {"alpha"}},
});
// clang-format on

/// The result before it is rounded to its type.
Expr compute(const Site& site, Expr at, const ElementwiseRow& row) {
  std::vector<Expr> arguments;
  for (std::size_t input = 0; input < site.input_count(); ++input) {
    const Expr value = widen(site.broadcast(input, at));
    arguments.push_back(row.inputs == Takes::real && !is_float(value->type) ? cast(value, ElementType::f64) : value);
  }
  const std::string function(row.function);
  if (row.inputs == Takes::folded) {
    Expr total = arguments[0];
    for (const Expr next : std::span(arguments).subspan(1)) total = apply(function, {total, next});
    return total;
  }
  for (const std::string_view attribute : row.attributes) {
    if (!attribute.empty()) arguments.push_back(site.table.number(ElementType::f32, site.real(attribute)));
  }
  return call(function, site.element() == ElementType::boolean ? site.element() : arguments[0]->type, arguments);
}

Expr evaluate(const Site& site, Expr at, const ElementwiseRow& row) {
  return narrow(compute(site, at, row), site.element());
}

Expr is_negative(Expr value) {
  return call("less", ElementType::boolean, {value, value->table->number(value->type, 0)});
}

/// A negative number that moves right keeps its sign.
Expr shift(const Site& site, Expr at) {
  const bool left = site.text("direction") == "LEFT";
  const Expr plain = evaluate(site, at, {.function = left ? "shift_left" : "shift_right", .inputs = Takes::any});
  if (left || info(site.element()).lowest == 0) return plain;
  const Expr value = site.broadcast(0, at);
  const Expr inverted = apply("shift_right", {apply("bitwise_not", {value}), site.broadcast(1, at)});
  return select(is_negative(value), apply("bitwise_not", {inverted}), plain);
}

/// Without `fmod`, the result has the sign of the divisor even if it is 0.
Expr modulo(const Site& site, Expr at) {
  const Expr rest = compute(site, at, {.function = site.flag("fmod") ? "fmod" : "mod", .inputs = Takes::any});
  if (site.flag("fmod") || !is_float(rest->type)) return narrow(rest, site.element());
  const Expr size = apply("abs", {rest});
  return narrow(select(is_negative(widen(site.broadcast(1, at))), apply("neg", {size}), size), site.element());
}

Expr mean(const Site& site, Expr at) {
  const Expr total = compute(site, at, {.function = "add", .inputs = Takes::folded});
  const Expr count = site.table.number(total->type, static_cast<double>(site.input_count()));
  return narrow(apply("div", {total, count}), site.element());
}

/// The bounds were attributes before they were inputs. A missing one is the type's last finite value.
Expr clip(const Site& site, Expr at) {
  const Expr value = widen(site.read(0, at));
  const auto bound = [&](std::size_t input, std::string_view attribute, Fold fold, double last) {
    if (site.has(input)) return widen(site.read(input, site.table.index(0)));
    if (!is_float(value->type)) return identity(site.table, fold, value->type);
    return site.table.number(value->type, site.spells(attribute) ? site.real(attribute) : last);
  };
  const Expr low = bound(1, "min", Fold::max, info(site.element()).lowest);
  const Expr high = bound(2, "max", Fold::min, info(site.element()).largest);
  return narrow(apply("clip", {value, low, high}), site.element());
}

Expr is_inf(const Site& site, Expr at) {
  return call("is_inf", ElementType::boolean,
              {widen(site.read(0, at)), site.table.truth(site.flag("detect_negative")),
               site.table.truth(site.flag("detect_positive"))});
}

Expr convert(const Site& site, Expr at) {
  return cast(site.read(0, at), site.element(), site.integer("saturate", 1) != 0);
}

Expr same_bits(const Site& site, Expr at) {
  if (info(site.element()).bits != info(site.element(0)).bits) throw Error("its types differ in width");
  // Only two patterns of bits are truth values.
  if (site.element() == ElementType::boolean && site.element(0) != site.element())
    throw Error("its result cannot be bool");
  return call("bits_as<" + std::string(name(site.element())) + ">", site.element(), {site.read(0, at)});
}

Expr where(const Site& site, Expr at) {
  const Expr condition = site.broadcast(0, at);
  const Expr when_true = site.broadcast(1, at);
  return select(condition, when_true, site.broadcast(2, at));
}

}  // namespace

void define_elementwise(Definitions& definitions) {
  const auto define = [&](std::string_view name, decltype(Definition::element) element) {
    definitions[std::string(name)] = {std::move(element)};
  };
  for (const ElementwiseRow& row : kRows)
    define(row.name, [&row](const Site& site, Expr at) { return evaluate(site, at, row); });
  define("BitShift", shift);
  define("Gelu", [](const Site& site, Expr at) {
    return evaluate(site, at, {.function = site.text("approximate") == "tanh" ? "gelu_tanh" : "gelu"});
  });
  define("Mod", modulo);
  definitions["Cast"] = {convert};
  define("BitCast", same_bits);
  define("Clip", clip);
  define("IsInf", is_inf);
  define("Mean", mean);
  define("Where", where);
}

}  // namespace regraft::rocm
