// What the engine needs to know in order to try a rule only where it can match.
#pragma once

#include <vector>

#include "grammar/plan.hpp"

namespace regraft::grammar {

Reach reach_of(const plan::Rule& rule, const plan::Program& program);

/// The rule's keys, one after another. Their number and length are bounded, so a key may ask for less than the rule.
std::vector<Probe> keys_of(const plan::Rule& rule, const plan::Program& program);

/// The host's functions that the rule may call.
std::vector<int> externals_of(const plan::Rule& rule, const plan::Program& program);

}  // namespace regraft::grammar
