// Turns the expressions of a dialect into the functions of its schemas.
#pragma once

#include "grammar/plan.hpp"
#include <regraft/engine/rulebook.hpp>

namespace regraft::engine {

void install_hook(ir::Schema& schema, const grammar::plan::Hook& hook, const std::shared_ptr<const RuleUnit>& unit);

}  // namespace regraft::engine
