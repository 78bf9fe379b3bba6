#include "dialects/onnx/operators/matrix.hpp"

#include <Eigen/Core>

namespace regraft::onnx::operators {

// NOLINTNEXTLINE(readability-non-const-parameter): written through the map
void add_product(const double* left, const double* right, double* result, ProductSizes sizes) {
  using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  using View = Eigen::Map<const Matrix>;
  Eigen::Map<Matrix>(result, sizes.rows, sizes.columns).noalias() +=
      View(left, sizes.rows, sizes.depth) * View(right, sizes.depth, sizes.columns);
}

}  // namespace regraft::onnx::operators
