// A kernel: what each thread stores, inside which loops. `print` turns it into HIP C++.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backends/rocm/loops/expressions.hpp"
#include <regraft/backends/rocm/formulas.hpp>

namespace regraft::rocm {

struct Store {
  Expr address;
  Expr offset;
  Expr value;
};

struct Body {
  std::vector<Expr> loops;  ///< Around the stores, outermost first. Constants stand for loops that run once.
  Expr condition;           ///< Whether to store. It never depends on a lane.
  std::vector<Store> stores;
};

/// What a kernel hands to the device library, to read an operand or to store results. It stores, or else returns
/// - a pack of its `result` at each step of its loops, or
/// - a `Source`, present under its condition, if `result` is itself a pack in memory.
struct Callback : Body {
  std::string name;
  std::vector<Expr> parameters;  ///< Constants stand for those that it ignores.
  Expr result;
};

struct Kernel : Body {
  std::shared_ptr<Expressions> table;
  Size blocks = 1;
  std::int64_t threads = 1;
  std::int64_t shared_bytes = 0;  ///< Of the area for tiles.
  /// What a block stores to its shared memory, before a barrier and the rest.
  Body staging;
  /// Packs that do not wait for earlier kernels or for the staging, so that they are in flight meanwhile.
  std::vector<Expr> early_loads;
  /// In place of stores of its own, it may call this function of the device library, with the arguments and then the
  /// callbacks.
  std::string callee;
  std::vector<Expr> arguments;
  std::vector<Callback> callbacks;

  /// Its own and its callbacks'.
  [[nodiscard]] std::vector<Store> all_stores() const;
  /// Every expression in it, operands first.
  [[nodiscard]] std::vector<Expr> expressions() const;
};

/// For a kernel that may start while earlier ones run: its weights, and how many bytes of each to fetch meanwhile.
using EarlyStart = std::map<BufferId, std::uint64_t>;

struct PrintedKernel {
  /// From the parameters on. It names no buffer, so kernels that differ only in their buffers have the same text.
  std::string text;
  std::vector<BufferId> arguments;
};

/// Where kernels find the sizes that are not fixed.
struct SizeTable {
  std::function<BufferId()> buffer;
  std::function<Number(Size)> entry;
  std::function<Number(Size)> reciprocal;
};

PrintedKernel print(const Kernel& kernel, const std::optional<EarlyStart>& early_start, const SizeTable& sizes);

}  // namespace regraft::rocm
