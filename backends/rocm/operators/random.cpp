// The random operators. Each number is a hash of its operator, its run and its position, so kernels keep no state.
#include <bit>
#include <cmath>
#include <numbers>

#include "backends/rocm/operators/arithmetic.hpp"
#include "backends/rocm/operators/definition.hpp"

namespace regraft::rocm {
namespace {

/// Operators with the same seed still differ, since each is meant to be independent of the others.
Expr stream_of(const Site& site, float seed) {
  const std::uint64_t key = (std::uint64_t{std::bit_cast<std::uint32_t>(seed)} << 32U) | index(site.id());
  return apply("random_bits", {site.table.integer(ElementType::u64, static_cast<std::int64_t>(key)),
                               cast(site.table.index(run_number(site.shapes())), ElementType::u64)});
}

/// From 0 up to 1, with every digit of f32, or of f64 if that is the `type`.
Real uniform(const Site& site, Expr at, ElementType type, float seed) {
  const ElementType real = type == ElementType::f64 ? type : ElementType::f32;
  const int digits = info(real).precision;
  const Expr bits = apply("random_bits", {stream_of(site, seed), cast(at, ElementType::u64)});
  const Expr top = apply("shift_right", {bits, site.table.integer(ElementType::u64, 64 - digits)});
  return Real{cast(top, real)} * std::ldexp(1.0, -digits);
}

Expr random_uniform(const Site& site, Expr at) {
  const double low = site.real("low");
  const Real unit = uniform(site, at, site.element(), site.real("seed", 0));
  return narrow(((unit * (site.real("high") - low)) + low).value, site.element());
}

/// By the Box-Muller transform.
Expr random_normal(const Site& site, Expr at) {
  const auto draw = [&](std::int64_t part) {
    return uniform(site, (at * 2) + part, site.element(), site.real("seed", 0));
  };
  const Real radius = ((1 - draw(0)).map("log") * -2).map("sqrt");
  const Real standard = radius * (draw(1) * (2 * std::numbers::pi)).map("cos");
  return narrow(((standard * site.real("scale")) + site.real("mean")).value, site.element());
}

Expr is_below(Real left, Real right) { return call("less", ElementType::boolean, {left.value, right.value}); }

Expr bernoulli(const Site& site, Expr at) {
  const Real unit = uniform(site, at, site.element(0), site.real("seed", 0));
  return cast(is_below(unit, {widen(site.read(0, at))}), site.element());
}

/// Rules have removed those that are known not to be in training.
Expr dropout(const Site& site, Expr at) {
  const Expr first = site.table.index(0);
  const Real unit = uniform(site, at, site.element(0), static_cast<float>(site.integer("seed", 0)));
  const Expr given = site.has(1) ? cast(site.read(1, first), unit.value->type) : unit.like(0.5).value;
  const Real ratio{select(site.has(2) ? site.read(2, first) : site.table.truth(false), given, unit.like(0).value)};
  const Expr is_kept = apply("logical_not", {is_below(unit, ratio)});
  if (site.output() == 1) return cast(is_kept, site.element());
  const Real kept = Real{widen(site.read(0, at))} * Real{cast(is_kept, unit.value->type)};
  return narrow(kept.with("div", 1 - ratio).value, site.element());
}

}  // namespace

void define_random(Definitions& definitions) {
  definitions["RandomUniform"] = {.element = random_uniform, .needs_only_types = true};
  definitions["RandomUniformLike"] = definitions["RandomUniform"];
  definitions["RandomNormal"] = {.element = random_normal, .needs_only_types = true};
  definitions["RandomNormalLike"] = definitions["RandomNormal"];
  definitions["Bernoulli"] = {bernoulli};
  definitions["Dropout"] = {dropout};
}

}  // namespace regraft::rocm
