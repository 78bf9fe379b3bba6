// How far the outputs of a model have moved, over all the inputs that were tried.
#pragma once

#include "verify/compare.hpp"

namespace regraft::tasks {

struct Loss {
  std::string output;
  double error = 0;         ///< The largest difference in a run, over the original's largest magnitude in that run.
  double cosine = 1;        ///< The least in any run.
  bool is_resized = false;  ///< In some run it had another shape, and could not be compared.
};

class Losses {
 public:
  /// With a tolerance, that alone decides whether results agree.
  Losses(const std::vector<std::string>& outputs, std::optional<double> tolerance);

  /// The comparison under the tolerance.
  [[nodiscard]] verify::Comparison judge(verify::Comparison comparison) const;
  void record(const verify::Comparison& comparison);

  /// Empty until a run has been recorded.
  [[nodiscard]] std::span<const Loss> all() const { return has_run_ ? losses_ : std::span<const Loss>{}; }

 private:
  std::vector<Loss> losses_;
  std::optional<double> tolerance_;
  bool has_run_ = false;
};

std::string to_string(const Loss& loss);

}  // namespace regraft::tasks
