// Small changes to one tensor or list.
#pragma once

#include "verify/proposals.hpp"

namespace regraft::verify {

/// The same elements, repeated or cut short. Throws if the result would be too large.
Tensor refit(const Tensor& tensor, const Extents& shape);

/// For axes, sizes and positions.
Extents nudged(Extents list, Random& random);
Tensor nudged_structure(const Tensor& tensor, Random& random);

/// With about half of its elements replaced by these numbers, their negatives or their neighbours.
Tensor with_some_of(const Tensor& tensor, std::span<const double> numbers, Random& random);

/// With one element changed.
Tensor nudged_data(const Tensor& tensor, Proposer& proposer);

}  // namespace regraft::verify
