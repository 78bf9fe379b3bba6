// Whether two graphs give the same results on some inputs, in the sense that a fidelity claims.
#pragma once

#include "verify/values.hpp"
#include <regraft/ir/evaluation.hpp>
#include <regraft/support/error.hpp>

namespace regraft::verify {

struct Comparison {
  enum class Result : std::uint8_t {
    agree,
    undefined,  ///< The claim says nothing of these inputs, or the evaluator cannot tell.
    differ,
  };

  Result result = Result::agree;
  std::string reason;  ///< Unless they agree.
  std::vector<Tensor> before;
  std::vector<Tensor> after;
  std::optional<Error::Kind> refusal;  ///< The evaluator's, if it is why they are undefined.
};

/// `after` must have been built as `before` was and then rewritten, so that a random operator has one id in both. It
/// then draws the same numbers in both. docs/verify.md defines the tolerance of `rounding`. The results are
/// undefined if a value of the original has more than `most_elements`.
Comparison compare(ir::Graph& before, ir::Graph& after, const eval::Inputs& inputs, Fidelity claim,
                   std::int64_t most_elements = INT64_MAX);

}  // namespace regraft::verify
