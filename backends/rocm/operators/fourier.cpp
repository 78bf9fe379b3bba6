// The Fourier transforms, as plain sums over a table of the roots of unity, and their window functions.
#include <cmath>
#include <numbers>

#include "backends/rocm/operators/arithmetic.hpp"
#include "backends/rocm/operators/folds.hpp"
#include <regraft/support/error.hpp>

namespace regraft::rocm {
namespace {

/// Each result has a term for each sample, so the cost is quadratic in this.
constexpr std::int64_t kLongest = 8192;

double angle(std::int64_t step, std::int64_t period) {
  return 2 * std::numbers::pi * static_cast<double>(step) / static_cast<double>(period);
}

/// What a real part of 1 and an imaginary part of 1 contribute to each part of a result, for each root of unity.
ir::Tensor rotations(ElementType type, std::int64_t length, bool is_inverse) {
  std::vector<double> table;
  for (std::int64_t root = 0; root < length; ++root) {
    // The zeros are exact, so that a real signal has real sums where it should.
    const double cosine = 4 * root == length || 4 * root == 3 * length ? 0 : std::cos(angle(root, length));
    const double sine = 2 * root == length ? 0 : std::sin(angle(root, length)) * (is_inverse ? 1 : -1);
    table.insert(table.end(), {cosine, sine, -sine, cosine});
  }
  return ir::Tensor::from_numbers(type, {std::ssize(table)}, table);
}

struct Transform {
  std::int64_t length = 0;
  std::int64_t samples = 0;  ///< Those after them are 0.
  bool is_inverse = false;
  std::function<Real(Expr step, Expr part)> sample;
  std::int64_t parts = 1;  ///< 2 if the samples are complex.
};

/// The real or the imaginary part at one frequency.
Real transformed(const Site& site, Expr at, const Transform& transform, Expr frequency, Expr part) {
  const std::int64_t parts = transform.parts;
  if (parts != 1 && parts != 2) throw Error("its last axis must have 1 or 2 elements");
  if (transform.length < 1 || transform.length > kLongest) throw Error("its length must be from 1 to {}", kLongest);
  const ElementType type = compute_type(site.element());
  const ir::Tensor table = rotations(type, transform.length, transform.is_inverse);
  return {fold(site, Fold::sum, type, transform.samples * parts, at, [&](Expr term) {
    const Expr step = term / parts;
    const Expr turns = index_call("mul<i32>", {step, frequency}, transform.length * transform.length);
    const Expr entry = (turns % transform.length * 4) + (term % parts * 2) + part;
    return (transform.sample(step, term % parts) * Real{site.context.lookup(table, entry)}).value;
  })};
}

Expr fourier(const Site& site, Expr at) {
  const Shape input = site.shape(0);
  const std::size_t axis = onnx::operators::normalize_axis(
      site.has(2) ? site.constant(2)->integer(0) : site.integer("axis", -2), input.size());
  if (axis + 1 == input.size()) throw Error("its axis is that of the real and imaginary parts");
  const bool is_inverse = site.flag("inverse");
  const bool is_half = is_inverse && site.flag("onesided");
  const std::int64_t length =
      site.has(1) ? site.constant(1)->integer(0) : (is_half ? site.shape() : input)[axis].fixed();
  const std::vector<Expr> to = coordinates(at, site.shape());
  const auto sample = [&](Expr step, Expr part) {
    std::vector<Expr> from = to;
    from[axis] = step;
    from.back() = part;
    const Real value{widen(site.read(0, from))};
    // Half of a spectrum also stands for its mirror image, which the constant and the highest frequency lack.
    return is_half ? Real{select(inside(step - 1, (length - 1) / 2), (value + value).value, value.value)} : value;
  };
  const Transform transform{length, std::min(input[axis].fixed(), is_half ? (length / 2) + 1 : length), is_inverse,
                            sample, input.back().fixed()};
  const Real total = transformed(site, at, transform, to[axis], to.back());
  return narrow((is_inverse ? total.with("div", total.like(static_cast<double>(length))) : total).value,
                site.element());
}

Expr short_time_fourier(const Site& site, Expr at) {
  const std::int64_t hop = site.constant(1)->integer(0);
  const std::int64_t length = site.has(3) ? site.constant(3)->integer(0) : site.shape(2)[0].fixed();
  if ((site.rank(0) != 2 && site.rank(0) != 3) || hop < 1 || (site.has(2) && site.shape(2) != Shape{length})) {
    throw Error("its frames do not fit its signal and its window");
  }
  site.table.require({length, site.shape(0)[1], "its signal is shorter than a frame"});
  // PyTorch leaves out the last axis of a real signal, and ONNX Runtime allows that.
  const std::int64_t parts = site.rank(0) == 3 ? site.shape(0)[2].fixed() : 1;
  const std::vector<Expr> to = coordinates(at, site.shape());
  const auto sample = [&](Expr step, Expr part) {
    const Real value{widen(site.read(0, (((to[0] * site.shape(0)[1]) + (to[1] * hop) + step) * parts) + part))};
    return site.has(2) ? value * Real{widen(site.read(2, step))} : value;
  };
  return narrow(transformed(site, at, {length, length, false, sample, parts}, to[2], to[3]).value, site.element());
}

/// `a - b cos t + c cos 2t`, over one period.
Expr cosine_window(const Site& site, Expr at, double a, double b, double c) {
  const std::int64_t period = site.shape()[0].fixed() - (site.flag("periodic") ? 0 : 1);
  if (period == 0) throw Error("a symmetric window needs two elements");
  const Real t = Real{cast(at, ElementType::f64)} * angle(1, period);
  return cast(((a - (t.map("cos") * b)) + ((t + t).map("cos") * c)).value, site.element());
}

Expr hamming_window(const Site& site, Expr at) {
  return cosine_window(site, at, site.real("alpha", 25.0F / 46), site.real("beta", 21.0F / 46), 0);
}

}  // namespace

void define_fourier(Definitions& definitions) {
  definitions["DFT"] = {fourier};
  definitions["LegacyDFT"] = {fourier};
  definitions["STFT"] = {short_time_fourier};
  definitions["BlackmanWindow"] = {[](const Site& site, Expr at) { return cosine_window(site, at, 0.42, 0.5, 0.08); }};
  definitions["HammingWindow"] = {hamming_window};
  definitions["HannWindow"] = {[](const Site& site, Expr at) { return cosine_window(site, at, 0.5, 0.5, 0); }};
}

}  // namespace regraft::rocm
