// Tries an elementwise instance on every input.
#pragma once

#include "verify/trial.hpp"

namespace regraft::verify {

/// The same operators on inputs of one element and on scalar constants, if each result element of the instance is
/// that function of the elements of its inputs.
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
