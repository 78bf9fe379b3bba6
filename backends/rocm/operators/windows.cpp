#include "backends/rocm/operators/windows.hpp"

#include "backends/rocm/operators/folds.hpp"
#include "dialects/onnx/operators/resizing.hpp"
#include <regraft/support/error.hpp>

namespace regraft::rocm {
namespace {

/// The window of a pool for one position of its result.
class PoolWindow {
 public:
  PoolWindow(const Site& site, Expr at)
      : site_(site),
        windows_(site, onnx::operators::pool_windows(site)),
        at_(at),
        plane_(at / windows_.output_plane() * windows_.input_plane()) {}

  [[nodiscard]] Size count() const { return windows_.taps(); }
  [[nodiscard]] Windows::Tap tap(Expr step) const { return windows_.tap(at_ % windows_.output_plane(), step); }
  [[nodiscard]] Expr source(Expr step) const { return plane_ + tap(step).at; }
  /// With the fold's identity for padding.
  [[nodiscard]] Term terms(Fold kind) const {
    return [this, kind](Expr step) {
      const Expr value = widen(site_.read(0, source(step)));
      return select(tap(step).is_inside, value, identity(site_.table, kind, value->type));
    };
  }

 private:
  const Site& site_;
  Windows windows_;
  Expr at_;
  Expr plane_;
};

Expr max_pool(const Site& site, Expr at) {
  const PoolWindow pool(site, at);
  const Expr greatest = fold(site, Fold::max, site.element(0), pool.count(), at, pool.terms(Fold::max));
  if (site.output() == 0) return narrow(greatest, site.element());
  if (site.flag("storage_order")) throw Error("its indices can only be in row-major order");
  // Positions rise with the steps of a window, so the least of those that hold the greatest value is the first.
  return fold(site, Fold::min, site.element(), pool.count(), at, [&](Expr step) {
    const Expr is_found = both(pool.tap(step).is_inside, is_extreme(pool.terms(Fold::max)(step), greatest));
    return select(is_found, cast(pool.source(step), site.element()), identity(site.table, Fold::min, site.element()));
  });
}

Expr norm_pool(const Site& site, Expr at) {
  const PoolWindow pool(site, at);
  const auto power = [&](Expr x, double exponent) { return apply("pow", {x, site.table.number(x->type, exponent)}); };
  const auto order = static_cast<double>(site.integer("p"));
  const Expr total = fold(site, Fold::sum, site.element(), pool.count(), at,
                          [&](Expr step) { return power(apply("abs", {pool.terms(Fold::sum)(step)}), order); });
  return narrow(power(total, 1 / order), site.element());
}

Expr average_pool(const Site& site, Expr at) {
  const PoolWindow pool(site, at);
  const bool is_dilated = std::ranges::any_of(site.integers("dilations"), [](std::int64_t gap) { return gap > 1; });
  if (is_dilated && site.flag("ceil_mode") && site.flag("count_include_pad")) {
    throw Error("the specification and ONNX Runtime differ on `count_include_pad` with `ceil_mode` and `dilations`");
  }
  const Expr total = fold(site, Fold::sum, site.element(), pool.count(), at, pool.terms(Fold::sum));
  const Expr count = fold(site, Fold::sum, total->type, pool.count(), at, [&](Expr step) {
    return cast(site.flag("count_include_pad") ? pool.tap(step).is_padded : pool.tap(step).is_inside, total->type);
  });
  return narrow(apply("div", {total, count}), site.element());
}

/// Each element of the image sums the blocks that cover it.
Expr fold_columns(const Site& site, Expr at) {
  const Shape image(site.shape().begin() + 2, site.shape().end());
  const std::size_t count = image.size();
  const Extents strides = site.integers("strides", Extents(count, 1));
  const Extents dilations = site.integers("dilations", Extents(count, 1));
  const Extents pads = site.integers("pads", Extents(2 * count, 0));
  const auto fits = [](const Extents& list, std::size_t size, std::int64_t least) {
    return list.size() == size && std::ranges::all_of(list, [&](auto n) { return n >= least && n <= INT32_MAX; });
  };
  Extents block;
  for (std::int64_t axis = 0; axis < site.constant(2)->size(); ++axis) block.push_back(site.constant(2)->integer(axis));
  if (!fits(block, count, 1) || !fits(strides, count, 1) || !fits(dilations, count, 1) || !fits(pads, 2 * count, 0)) {
    throw Error("its attributes do not fit its image");
  }
  Shape blocks;
  for (std::size_t axis = 0; axis < count; ++axis) {
    const std::int64_t room =
        image[axis].fixed() + pads[axis] + pads[count + axis] - ((block[axis] - 1) * dilations[axis]) - 1;
    if (room < 0) throw Error("its blocks are larger than its image");
    blocks.emplace_back((room / strides[axis]) + 1);
  }
  const std::int64_t taps = ir::element_count(block);
  if (site.shape(0) != Shape{site.shape()[0], site.shape()[1] * taps, count_of(blocks)}) {
    throw Error("its columns do not fit its image");
  }
  const std::vector<Expr> to = coordinates(at, image);
  const auto term = [&](Expr step) {
    const std::vector<Expr> within = coordinates(step, Shape(block.begin(), block.end()));
    Expr from = (at / count_of(image) * taps) + step;
    Expr is_covered = site.table.truth(true);
    for (std::size_t axis = 0; axis < count; ++axis) {
      const Expr start = to[axis] + pads[axis] - (within[axis] * dilations[axis]);
      from = (from * blocks[axis]) + confine(start / strides[axis], blocks[axis]);
      is_covered =
          both(is_covered, both(inside(start % strides[axis], 1), inside(start / strides[axis], blocks[axis])));
    }
    return select(is_covered, site.read(0, from), site.table.number(site.element(), 0));
  };
  if (site.element() == ElementType::boolean) throw Error("it cannot add truth values");
  return narrow(fold(site, Fold::sum, site.element(), taps, at, term), site.element());
}

/// What Resize reads along one axis, as tables with `taps` entries for each position of the result.
struct Sampling {
  std::size_t axis = 0;
  std::int64_t taps = 1;
  Extents sources;
  std::vector<double> weights;  ///< 0 where a position has fewer taps.
  Extents is_inside;
  bool is_identity = true;

  Sampling(std::size_t resized_axis, const std::vector<onnx::operators::Sample>& samples) : axis(resized_axis) {
    for (const onnx::operators::Sample& sample : samples) taps = std::max(taps, std::ssize(sample.taps));
    for (const onnx::operators::Sample& sample : samples) {
      is_identity &= sample.taps.size() == 1 && sample.taps[0].first == std::ssize(is_inside);
      is_inside.push_back(sample.is_outside ? 0 : 1);
      for (std::int64_t tap = 0; tap < taps; ++tap) {
        sources.push_back(tap < std::ssize(sample.taps) ? sample.taps[tap].first : 0);
        weights.push_back(tap < std::ssize(sample.taps) ? sample.taps[tap].second : 0);
      }
    }
  }
};

Expr lookup(const Site& site, ElementType type, const Extents& table, Expr at) {
  return site.context.lookup(ir::Tensor::from_integers(type, {std::ssize(table)}, table), at);
}

/// Interpolates along the first of the axes between values that are interpolated along the rest.
Expr interpolate(const Site& site, Expr at, std::span<const Sampling> axes, std::vector<Expr> from) {
  if (axes.empty()) return site.read(0, from);
  const Sampling& sampling = axes[0];
  const Size extent = site.shape(0)[sampling.axis];
  const Expr first = from[sampling.axis] * sampling.taps;
  const auto source = [&](Expr tap) {
    const Expr index = lookup(site, site.table.index_type({0, extent}), sampling.sources, first + tap);
    from[sampling.axis] = as_index(index, extent);
    return interpolate(site, at, axes.subspan(1), from);
  };
  if (sampling.taps == 1) return source(site.table.index(0));
  const ElementType type = compute_type(site.element());
  if (!is_float(type)) throw Error("integers can only be resized to their nearest neighbours");
  const ir::Tensor weights = ir::Tensor::from_numbers(type, {std::ssize(sampling.weights)}, sampling.weights);
  return fold(site, Fold::sum, type, sampling.taps, at, [&](Expr tap) {
    const Expr weight = site.context.lookup(weights, first + tap);
    return select(cast(weight, ElementType::boolean), apply("mul", {weight, widen(source(tap))}), weight);
  });
}

Expr resize(const Site& site, Expr at) {
  const std::vector<Expr> to = coordinates(at, site.shape());
  const std::vector<onnx::operators::Scaling> scalings = onnx::operators::scalings(site);
  std::vector<Sampling> axes;
  Expr is_inside = site.table.truth(true);
  for (std::size_t number = 0; number < scalings.size(); ++number) {
    const Size input = site.shape(0)[scalings[number].axis];
    if (!input.is_fixed() && input == site.shape()[scalings[number].axis]) continue;
    if (!input.is_fixed() || !site.shape()[scalings[number].axis].is_fixed())
      throw Error("this form of it needs fixed sizes");
    Sampling sampling(scalings[number].axis, onnx::operators::samples(site, number));
    if (std::ranges::count(sampling.is_inside, 0) > 0) {
      is_inside = both(is_inside, lookup(site, ElementType::boolean, sampling.is_inside, to[sampling.axis]));
    }
    if (!sampling.is_identity) axes.push_back(std::move(sampling));
  }
  const Expr outside = cast(site.table.number(ElementType::f32, site.real("extrapolation_value", 0)), site.element());
  return select(is_inside, narrow(interpolate(site, at, axes, to), site.element()), outside);
}

}  // namespace

Windows::Windows(const Operation& operation, std::vector<onnx::operators::Window> axes) : axes_(std::move(axes)) {
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    kernel_.push_back(operation.size(axes_[axis].kernel));
    before_.push_back(operation.size(axes_[axis].before));
    after_.push_back(operation.size(axes_[axis].after));
    input_.push_back(operation.shape(0)[2 + axis]);
    output_.push_back(operation.shape()[2 + axis]);
  }
  if (input_plane() == 0) throw Error("its input has an empty spatial axis");
}

Windows::Tap Windows::tap(Expr window, Expr step) const {
  Expressions& table = *window->table;
  const std::vector<Expr> starts = coordinates(window, output_);
  const std::vector<Expr> steps = coordinates(step, kernel_);
  Tap tap{table.index(0), table.truth(true), table.truth(true)};
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    const Expr padded = (starts[axis] * axes_[axis].stride) + (steps[axis] * axes_[axis].dilation);
    tap.at = (tap.at * input_[axis]) + confine(padded - before_[axis], input_[axis]);
    tap.is_inside = both(tap.is_inside, inside(padded - before_[axis], input_[axis]));
    tap.is_padded = both(tap.is_padded, inside(padded, before_[axis] + input_[axis] + after_[axis]));
  }
  return tap;
}

Windows::Tap Windows::transposed_tap(Expr window, Expr step) const {
  Expressions& table = *window->table;
  const std::vector<Expr> targets = coordinates(window, output_);
  const std::vector<Expr> steps = coordinates(step, kernel_);
  Tap tap{table.index(0), table.truth(true)};
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    const std::int64_t stride = axes_[axis].stride;
    const Expr start = targets[axis] + before_[axis] - (steps[axis] * axes_[axis].dilation);
    tap.at = (tap.at * input_[axis]) + confine(start / stride, input_[axis]);
    tap.is_inside = both(tap.is_inside, both(inside(start % stride, 1), inside(start / stride, input_[axis])));
  }
  return tap;
}

void define_windows(Definitions& definitions) {
  definitions["MaxPool"] = {max_pool};
  definitions["Col2Im"] = {fold_columns};
  definitions["LpPool"] = {norm_pool};
  definitions["AveragePool"] = {average_pool};
  for (const char* name : {"LegacyResize", "Resize", "Upsample"}) definitions[name] = {resize};
}

}  // namespace regraft::rocm
