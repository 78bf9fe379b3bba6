// Matrix products, convolutions as products of weights and windows, and attention as one of weights and values.
#include <utility>

#include "backends/rocm/operators/folds.hpp"
#include "backends/rocm/operators/windows.hpp"
#include <regraft/support/error.hpp>

namespace regraft::rocm {
namespace {

/// So many adjacent 16-bit floats make the widest load.
constexpr std::int64_t kWideRun = 8;

/// With one matrix on the right, the batch is only more rows, if it has fewer than `most_rows` to a matrix.
Product matrix_product(std::optional<Size> most_rows, const Operation& operation) {
  Shape left = operation.shape(0);
  Shape right = operation.shape(1);
  const std::size_t matrix_axes = (left.size() > 1 ? 1 : 0) + (right.size() > 1 ? 1 : 0);
  if (left.size() == 1) left.insert(left.begin(), 1);
  if (right.size() == 1) right.emplace_back(1);
  const Shape batches(operation.shape().begin(), operation.shape().end() - static_cast<std::ptrdiff_t>(matrix_axes));
  Product product{count_of(batches), left.end()[-2], right.back(), left.back()};
  product.scale = operation.real("scale", 1);
  if (divides(kWideRun, product.depth) || !divides(kWideRun, product.columns)) {
    product.weight_order = {product.depth, product.columns};
  }
  left.resize(left.size() - 2);
  right.resize(right.size() - 2);
  if (count_of(right) == 1 && (!most_rows || less(product.rows, *most_rows)))
    product.rows = product.rows * std::exchange(product.batch, 1);

  const auto matrix = [batches, single = product.batch == 1](Expr batch, const Shape& own) {
    return single ? batch : Site::broadcast_position(batch, batches, own);
  };
  product.left = [=, rows = product.rows, depth = product.depth](const Site& site, Expr batch, Expr row, Expr k) {
    return site.read(0, (((matrix(batch, left) * rows) + row) * depth) + k);
  };
  product.right = [=, columns = product.columns, depth = product.depth](const Site& site, Expr batch, Expr column,
                                                                        Expr k) {
    return site.read(1, (((matrix(batch, right) * depth) + k) * columns) + column);
  };
  return product;
}

/// A product for each image and group: its filters, times the windows on its channels.
Product convolution(bool transposed, const Operation& operation) {
  if (operation.has(2)) throw Error("its bias was not lowered");
  const Windows windows(operation, transposed ? onnx::operators::transposed_windows(operation)
                                              : onnx::operators::convolution_windows(operation, 1));
  const std::int64_t groups = operation.integer("group");
  const Size channels = operation.shape(1)[transposed ? 0 : 1] / (transposed ? groups : 1);
  const Size filters = operation.shape()[1] / groups;
  const Size taps = windows.taps();
  Product product{operation.shape()[0] * groups, filters, windows.output_plane(), channels * taps};
  product.windows = taps != 1 || windows.input_plane() != windows.output_plane();
  product.weights_are_left = true;
  product.images = operation.shape()[0];
  product.walks_channels = divides(kWideRun, channels);
  if (product.walks_channels) product.weight_order = {channels, transposed ? filters * taps : taps};

  const auto channel_and_tap = [=, taps_first = product.walks_channels](Expr k) {
    return taps_first ? std::pair(k % channels, k / channels) : std::pair(k / taps, k % taps);
  };
  product.left = [=](const Site& site, Expr batch, Expr filter, Expr k) {
    const auto [channel, step] = channel_and_tap(k);
    const Expr kernel = transposed ? (channel * filters) + filter : (filter * channels) + channel;
    return site.read(1, (((batch % groups * (filters * channels)) + kernel) * taps) + step);
  };
  product.right = [=](const Site& site, Expr batch, Expr window, Expr k) {
    const auto [channel, step] = channel_and_tap(k);
    const Windows::Tap tap = transposed ? windows.transposed_tap(window, step) : windows.tap(window, step);
    const Expr value = site.read(0, (((batch * channels) + channel) * windows.input_plane()) + tap.at);
    return select(tap.is_inside, value, site.table.number(value->type, 0));
  };
  return product;
}

Attention attention(const Operation& operation) {
  // Matrices that fill a tile stay apart, since each may have its own keys.
  Attention result{matrix_product(16, operation)};
  result.reach = operation.has(3) ? operation.size(operation.scalar(3).value()) : result.depth;
  result.period = operation.has(2) ? operation.size(operation.scalar(2).value()) : 1;
  result.is_causal = !at_most(result.depth, result.reach);
  if (operation.flag("zeroes_hidden")) result.zeroed = Zeroed::hidden;
  if (operation.flag("zeroes_nan")) result.zeroed = Zeroed::nan;
  return result;
}

/// One element by itself, for the products that are too slight for tiles.
Expr dot(const Product& product, const Site& site, Expr at) {
  const std::vector<Expr> to = coordinates(at, Shape{product.batch, product.rows, product.columns});
  const Expr total = fold(site, Fold::sum, site.element(), product.depth, at, [&](Expr k) {
    const ElementType type = compute_type(site.element());
    const Expr left = cast(product.left(site, to[0], to[1], k), type);
    return apply("mul", {left, cast(product.right(site, to[0], to[2], k), type)});
  });
  return product.finish(total, site.element());
}

}  // namespace

Expr Product::finish(Expr total, ElementType type) const {
  return narrow(scale == 1 ? total : apply("mul", {total, total->table->number(total->type, scale)}), type);
}

void define_products(Definitions& definitions) {
  const auto define = [&](const char* name, const auto& product) {
    definitions[name] = {.element = [=](const Site& site, Expr at) { return dot(product(site), site, at); },
                         .product = product};
  };
  define("rocm.MatMul", std::bind_front(matrix_product, std::nullopt));
  define("Conv", std::bind_front(convolution, false));
  define("ConvTranspose", std::bind_front(convolution, true));
  definitions["rocm.Attend"] = {.attention = attention};
}

}  // namespace regraft::rocm
