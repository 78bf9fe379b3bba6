// Z3, bound while the program runs, so that nothing else needs it.
#pragma once

#include "verify/sweep.hpp"

namespace regraft::verify {

/// It may be shared among threads.
class Prover {
 public:
  /// Throws with the loader's reason.
  explicit Prover(const std::string& library);

  /// Whether a scalar form keeps its bits on every input. A counterexample has been confirmed in the evaluator.
  /// Nothing if the theories do not cover it.
  [[nodiscard]] std::optional<Coverage> prove(const Instance& form, Trial& trial) const;

 private:
  void* (*make_config_)() = nullptr;
  void (*delete_config_)(void*) = nullptr;
  void* (*make_context_)(void*) = nullptr;
  void (*delete_context_)(void*) = nullptr;
  void (*set_error_handler_)(void*, void*) = nullptr;
  const char* (*evaluate_)(void*, const char*) = nullptr;
};

}  // namespace regraft::verify
