// The operators that sample an image at computed places, and that compute those places.
#include <array>

#include "backends/rocm/operators/arithmetic.hpp"
#include "backends/rocm/operators/folds.hpp"
#include <regraft/support/error.hpp>

namespace regraft::rocm {
namespace {

/// An element that contributes to a sample, along one axis.
struct Neighbour {
  Expr index;
  Expr is_inside;
  Real weight;
};

/// One spatial axis of GridSample's image. Places are measured in elements, with the centre of the first at 0.
class SampledAxis {
 public:
  SampledAxis(const Site& site, std::int64_t extent)
      : extent_(extent), padding_(site.text("padding_mode")), margin_(site.flag("align_corners") ? 0 : 0.5) {
    if (extent == 0) throw Error("its input has an empty spatial axis");
    if (padding_ != "zeros" && padding_ != "border" && padding_ != "reflection") {
      throw Error("the padding mode `{}` is not known", padding_);
    }
  }

  /// The neighbours of a place on the grid, where -1 and 1 are the ends of the image.
  [[nodiscard]] std::vector<Neighbour> neighbours(std::string_view mode, Real on_grid) const {
    const Real place = ((on_grid + 1) * (span() / 2)) - margin_;
    if (mode == "nearest") return {neighbour(padded(place).map("round"), place.like(1))};
    if (mode == "linear" || mode == "bilinear") {
      const Real held = padded(place);
      const Real first = held.map("floor");
      return {neighbour(first, 1 - (held - first)), neighbour(first + 1, held - first)};
    }
    if (mode != "cubic" && mode != "bicubic") throw Error("the mode `{}` is not known", mode);
    constexpr double kSlope = -0.75;
    const auto near = [](Real x) { return (((x * (kSlope + 2)) - (kSlope + 3)) * x * x) + 1; };
    const auto far = [](Real x) { return (((((x - 5) * x) + 8) * x) - 4) * kSlope; };
    const Real first = place.map("floor");
    const Real past = place - first;
    return {neighbour(padded(first - 1), far(past + 1)), neighbour(padded(first), near(past)),
            neighbour(padded(first + 1), near(1 - past)), neighbour(padded(first + 2), far(2 - past))};
  }

 private:
  [[nodiscard]] double span() const { return static_cast<double>(extent_ - 1) + (2 * margin_); }

  /// The place inside the image that padding repeats there.
  [[nodiscard]] Real padded(Real place) const {
    if (padding_ == "zeros") return place;
    if (padding_ == "reflection" && extent_ > 1) {
      const Real phase = (place + margin_).map("abs").with("fmod", place.like(2 * span()));
      place = phase.with("min", (2 * span()) - phase) - margin_;
    }
    return place.with("max", place.like(0)).with("min", place.like(static_cast<double>(extent_ - 1)));
  }

  [[nodiscard]] Neighbour neighbour(Real place, Real weight) const {
    const Expr index = cast(place.value, place.value->table->index_type({0, extent_}));
    return {as_index(index, extent_), is_index(index, extent_), weight};
  }

  std::int64_t extent_;
  std::string_view padding_;
  double margin_;  ///< How far the grid's ends lie outside the centres of the outer elements.
};

/// Mixes along the first of the axes the values that are mixed along the rest.
Expr mixed(const Site& site, std::span<const std::vector<Neighbour>> axes, const std::vector<Expr>& from) {
  if (axes.empty()) return widen(site.read(0, from));
  Expr total;
  for (const Neighbour& neighbour : axes[0]) {
    std::vector<Expr> further = from;
    further.push_back(neighbour.index);
    const Expr inner = mixed(site, axes.subspan(1), further);
    const Expr value = select(neighbour.is_inside, inner, site.table.number(inner->type, 0));
    if (axes[0].size() == 1) return value;
    if (!is_float(value->type)) throw Error("integers can only be sampled at their nearest neighbours");
    const Expr term = apply("mul", {value, cast(neighbour.weight.value, value->type)});
    total = total ? apply("add", {total, term}) : term;
  }
  return total;
}

Expr grid_sample(const Site& site, Expr at) {
  constexpr std::int64_t kMostAxes = 3;
  const Shape image = site.shape(0);
  const std::int64_t count = std::ssize(image) - 2;
  if (site.rank(1) != image.size() || site.shape(1).back() != count) throw Error("its grid does not fit its input");
  if (count > kMostAxes) throw Error("it has more than {} spatial axes", kMostAxes);
  const Size plane = count_of(std::span(site.shape()).subspan(2));
  const std::vector<Expr> to = coordinates(at, Shape{image[0], image[1], plane});
  std::vector<std::vector<Neighbour>> axes;
  for (std::int64_t axis = 0; axis < count; ++axis) {
    // A point of the grid names the last axis first.
    const Real place{widen(site.read(1, (((to[0] * plane) + to[2]) * count) + (count - 1 - axis)))};
    axes.push_back(SampledAxis(site, image[axis + 2].fixed()).neighbours(site.text("mode"), place));
  }
  return narrow(mixed(site, axes, {to[0], to[1]}), site.element());
}

Expr affine_grid(const Site& site, Expr at) {
  const std::int64_t count = std::ssize(site.shape()) - 2;
  if (site.shape(0) != Shape{site.shape()[0], count, count + 1}) throw Error("its matrices do not fit its size");
  const std::vector<Expr> to = coordinates(at, site.shape());
  const auto entry = [&](std::int64_t column) {
    return Real{widen(site.read(0, std::vector{to[0], to.back(), site.table.index(column)}))};
  };
  Real total = entry(count);
  const double margin = site.flag("align_corners") ? 0 : 0.5;
  for (std::int64_t column = 0; column < count; ++column) {
    const double span = static_cast<double>(site.shape()[count - column].fixed() - 1) + (2 * margin);
    const Real place{cast(to[count - column], total.value->type)};
    total = total + (entry(column) * (((place + margin) * (span > 0 ? 2 / span : 0)) - 1));
  }
  return narrow(total.value, site.element());
}

}  // namespace

void define_grids(Definitions& definitions) {
  definitions["AffineGrid"] = {affine_grid};
  definitions["GridSample"] = {grid_sample};
  definitions["LegacyGridSample"] = {grid_sample};
}

}  // namespace regraft::rocm
