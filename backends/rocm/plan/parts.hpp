// The parts of a product or an attention whose depth was split among blocks: where they are stored, and how they join.
#pragma once

#include "backends/rocm/loops/kernel.hpp"
#include "backends/rocm/operators/definition.hpp"
#include "backends/rocm/plan/buffers.hpp"

namespace regraft::rocm {

/// Makes the buffers. Each part's sums are kept in `order`.
Parts allocate_parts(Buffers& buffers, const Operation& operation, std::int64_t count, Swap order);

Store store_sum(const Parts& parts, const Operation& operation, Expr part, Expr at, Expr sum);
/// For one row of an attention, counted through its batch.
std::vector<Store> store_state(const Parts& parts, Expr part, Expr row, Expr greatest, Expr weights);

/// A product with no depth is 0, though the weights of no keys are NaN.
Expr unless_no_keys(const Attention& attention, Expr result);

/// The element of the whole result. `presence` is as an address has it.
Expr join_parts(const Parts& parts, const Site& site, Expr at, Size presence);

}  // namespace regraft::rocm
