// The matrix product that every heavy operator comes down to.
#pragma once

#include <cstdint>

namespace regraft::onnx::operators {

struct ProductSizes {
  std::int64_t rows;
  std::int64_t depth;
  std::int64_t columns;
};

/// Adds the product of `left` (rows by depth) and `right` (depth by columns) to `result`. All are row-major.
void add_product(const double* left, const double* right, double* result, ProductSizes sizes);

}  // namespace regraft::onnx::operators
