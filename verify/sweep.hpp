// Tries an elementwise instance on every input.
#pragma once

#include "verify/trial.hpp"

namespace regraft::verify {

/// A hash of what the operators compute for each element. Nothing unless they are all elementwise.
std::optional<std::uint64_t> elementwise_hash(const Instance& instance, Realisation& built);

/// The same operators on inputs of one element and on scalar constants. It stands for the instance if the two have the
/// same `elementwise_hash`.
std::optional<Instance> scalar_form(const Instance& instance);

/// Of one element of each input.
int input_bits(const Instance& form);

/// What came of an attempt to cover all the inputs of a scalar form.
struct Coverage {
  bool is_complete = false;
  std::optional<Instance> counterexample;
};

inline constexpr int kMostSweptBits = 16;

/// It stays incomplete if the inputs on which the form is undefined are too many to set apart.
Coverage sweep(const Subject& subject, const Instance& form, const engine::Options& host);

}  // namespace regraft::verify
