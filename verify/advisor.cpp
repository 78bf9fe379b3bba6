#include "verify/advisor.hpp"

namespace regraft::verify {

const Advisor& advisor_of(const ir::Dialect& dialect) {
  static const Advisor kIgnorant;
  for (const auto& interface : dialect.interfaces) {
    if (const auto* advisor = dynamic_cast<const Advisor*>(interface.get())) return *advisor;
  }
  return kIgnorant;
}

Behaviour behaviour_of(const ir::Kind& kind) {
  return kind.schema != nullptr ? advisor_of(*kind.dialect).behaviour(*kind.schema) : Behaviour{};
}

}  // namespace regraft::verify
