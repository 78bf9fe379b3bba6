// The operators that combine the elements along some axes.
#include "dialects/onnx/operators/reductions.hpp"

#include "backends/rocm/operators/folds.hpp"
#include "dialects/onnx/operators/products.hpp"
#include <regraft/support/error.hpp>

namespace regraft::rocm {
namespace {

/// The input's shape, as the axes that stay and those that are reduced. Each has 1 in the other's places.
struct ReducedShape {
  Shape kept;
  Shape reduced;

  ReducedShape(const Operation& operation, const std::vector<bool>& is_reduced)
      : kept(operation.shape(0)), reduced(kept) {
    for (std::size_t axis = 0; axis < kept.size(); ++axis) (is_reduced[axis] ? kept : reduced)[axis] = 1;
  }

  [[nodiscard]] Reduced describe() const {
    const auto first = std::ranges::find_if(reduced, [](Size extent) { return extent != 1; }) - reduced.begin();
    return {count_of(reduced), count_of(std::span(kept).subspan(first)) == 1};
  }

  [[nodiscard]] Term terms(const Site& site, Expr at) const {
    return [this, &site, at](Expr step) {
      const auto [count, adjacent] = describe();
      if (adjacent) return site.read(0, (at * count) + step);
      std::vector<Expr> from = coordinates(at, kept);
      std::ranges::transform(from, coordinates(step, reduced), from.begin(), std::plus{});
      return site.read(0, from);
    };
  }
};

ReducedShape listed_axes(const Operation& operation) {
  return {operation, onnx::operators::reduced_axes(operation).value()};
}

ReducedShape single_axis(const Operation& operation) {
  std::vector<bool> is_reduced(operation.rank(0));
  is_reduced[operation.axis(is_reduced.size())] = true;
  return {operation, is_reduced};
}

Expr reduce_by(Fold kind, const Site& site, Expr at) {
  const ReducedShape axes = listed_axes(site);
  return narrow(fold(site, kind, site.element(), axes.describe().count, at, axes.terms(site, at)), site.element());
}

Expr mean(const Site& site, Expr at) {
  const ReducedShape axes = listed_axes(site);
  const Size count = axes.describe().count;
  // A sum of integers can overflow where their mean does not.
  const ElementType type =
      is_integer(site.element()) && info(site.element()).bits < 64 ? ElementType::i64 : site.element();
  const Expr total =
      fold(site, Fold::sum, type, count, at, [&](Expr step) { return narrow(axes.terms(site, at)(step), type); });
  return narrow(
      apply("div", {total, count.is_fixed() ? site.table.number(total->type, static_cast<double>(count.fixed()))
                                            : cast(site.table.index(count), total->type)}),
      site.element());
}

Expr argument(Fold kind, const Site& site, Expr at) {
  const ReducedShape axes = single_axis(site);
  const Size count = axes.describe().count;
  site.table.require({1, count, "its axis is empty"});
  const Term term = axes.terms(site, at);
  const Expr extreme = fold(site, kind, site.element(0), count, at, term);
  const Fold choice = site.flag("select_last_index") ? Fold::max : Fold::min;
  return fold(site, choice, site.element(), count, at, [&](Expr step) {
    return select(is_extreme(term(step), extreme), cast(step, site.element()),
                  identity(site.table, choice, site.element()));
  });
}

/// Each result combines its own terms, so rules leave only short axes to this.
Expr running_total(Fold kind, const Site& site, Expr at) {
  const std::size_t axis = onnx::operators::normalize_axis(site.constant(1)->integer(0), site.rank(0));
  const Size count = site.shape()[axis];
  const std::vector<Expr> to = coordinates(at, site.shape());
  const auto term = [&](Expr step) {
    std::vector<Expr> from = to;
    from[axis] = site.flag("reverse") ? (step * -1) + (count - 1) : step;
    const Expr ahead = site.flag("reverse") ? from[axis] - to[axis] : to[axis] - step;
    return select(inside(ahead - (site.flag("exclusive") ? 1 : 0), count), site.read(0, from),
                  identity(site.table, kind, site.element()));
  };
  return narrow(fold(site, kind, site.element(), count, at, term), site.element());
}

Expr einsum(const Site& site, Expr at) {
  const onnx::operators::Equation equation = onnx::operators::parse_equation(site);
  std::vector<int> labels = equation.output;
  Shape summed;
  for (const auto& [label, size] : equation.sizes) {
    if (std::ranges::count(equation.output, label) > 0) continue;
    labels.push_back(label);
    summed.push_back(site.size(site.shapes().without_differences(size)));
  }
  const auto term = [&](Expr step) {
    std::vector<Expr> all = coordinates(at, site.shape());
    std::ranges::copy(coordinates(step, summed), std::back_inserter(all));
    Expr product;
    for (std::size_t input = 0; input < site.input_count(); ++input) {
      const Shape shape = site.shape(input);
      std::vector<Expr> from;
      for (const int label : equation.inputs[input]) {
        const Size first = shape[std::ranges::find(equation.inputs[input], label) - equation.inputs[input].begin()];
        site.table.require_equal(first, shape[from.size()], "the axes of a diagonal differ");
        from.push_back(confine(all[std::ranges::find(labels, label) - labels.begin()], shape[from.size()]));
      }
      const Expr factor = widen(site.read(input, from));
      product = product ? apply("mul", {product, factor}) : factor;
    }
    return product;
  };
  return narrow(fold(site, Fold::sum, site.element(), count_of(summed), at, term), site.element());
}

}  // namespace

void define_reductions(Definitions& definitions) {
  const auto listed = [](const Operation& operation) { return listed_axes(operation).describe(); };
  const auto single = [](const Operation& operation) { return single_axis(operation).describe(); };
  definitions["ReduceSum"] = {std::bind_front(reduce_by, Fold::sum), listed};
  definitions["ReduceProd"] = {std::bind_front(reduce_by, Fold::product), listed};
  definitions["ReduceMax"] = {std::bind_front(reduce_by, Fold::max), listed};
  definitions["ReduceMin"] = {std::bind_front(reduce_by, Fold::min), listed};
  definitions["ReduceMean"] = {mean, listed};
  definitions["ArgMax"] = {std::bind_front(argument, Fold::max), single};
  definitions["ArgMin"] = {std::bind_front(argument, Fold::min), single};
  definitions["CumSum"] = definitions["rocm.CumSum"] = {std::bind_front(running_total, Fold::sum)};
  definitions["CumProd"] = definitions["rocm.CumProd"] = {std::bind_front(running_total, Fold::product)};
  definitions["Einsum"] = {einsum};
}

}  // namespace regraft::rocm
