// A kernel: what each thread stores, inside which loops. `print` turns it into HIP C++.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backends/rocm/loops/expressions.hpp"

namespace regraft::rocm {

struct Store {
  Expr address;
  Expr offset;
  Expr value;
};

/// A call of the device function `multiply`, which hands each `total` of a matrix product to the kernel's stores.
struct TiledProduct {
  std::string function;
  Expr row;
  Expr column;
  Expr depth;
  Expr total;
  Expr left;   ///< At `row` and `depth`.
  Expr right;  ///< At `depth` and `column`.
};

struct Kernel {
  std::shared_ptr<Expressions> table;
  std::int64_t blocks = 1;
  std::int64_t threads = 1;
  std::vector<Expr> loops;  ///< Around the stores, outermost first. Constants stand for loops that run once.
  Expr condition;           ///< Whether to store. It never depends on a lane.
  std::vector<Store> stores;
  std::optional<TiledProduct> product;

  /// Every expression in it, operands first.
  [[nodiscard]] std::vector<Expr> expressions() const;
};

struct PrintedKernel {
  /// From the parameters on. It names no buffer, so kernels that differ only in their buffers have the same text.
  std::string text;
  std::vector<BufferId> arguments;
};

PrintedKernel print(const Kernel& kernel);

}  // namespace regraft::rocm
