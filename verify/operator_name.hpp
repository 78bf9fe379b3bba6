// An operator of a dialect, whatever its version.
#pragma once

#include <regraft/ir/dialect.hpp>

namespace regraft::verify {

struct OperatorName {
  const ir::Dialect* dialect = nullptr;
  std::string name;  ///< In rules.

  friend bool operator==(const OperatorName&, const OperatorName&) = default;
};

}  // namespace regraft::verify
