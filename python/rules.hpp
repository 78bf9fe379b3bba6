// Rules as Python holds them: with their options, and the callables behind their `extern fn`s.
#pragma once

#include "python/interpreter.hpp"
#include "tools/tasks/rules.hpp"
#include <regraft/engine/rewrite.hpp>

namespace regraft::python {

/// It does not change once made, so threads may share it.
struct Rules {
  /// The options for one run. The callables see the parts of `graph` as its own, and those of any other as on loan.
  [[nodiscard]] engine::Options options_for(nb::handle graph = {}) const;
  /// Those that were compiled from files and text.
  [[nodiscard]] std::vector<std::shared_ptr<const engine::RuleUnit>> loaded() const;

  tasks::Rules rules;
  engine::Options options;
  bool for_pnnx;
  nb::dict held;  ///< The callables, by name.
};

}  // namespace regraft::python
